/* A directed graph as a sparse matrix with one row for each target. Nodes are numbered in order of their ids.
 */
#ifndef EXAMPLES_GRAPH_H
#define EXAMPLES_GRAPH_H

#include "edge_list.h"

typedef struct graph {
    size_t node_count, edge_count;
    uint64_t *ids;
    uint64_t *offsets,
        *sources; /* node i's in-edges come from sources[offsets[i]] to before offsets[i + 1] */
    uint64_t *out_degrees;
} graph;

/* The same edges every time, with in-degrees that follow a power law. */
edge_list power_law_edges(void);

/* Frees the list, which must not be empty. Its nodes are the ids in it, and a repeated edge counts once. */
graph build_graph(edge_list list);

void free_graph(graph *g);

#endif
