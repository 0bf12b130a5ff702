#include "graph.h"

#include <stdlib.h>
#include <string.h>

#include "context.h"

/* In [0, 1), from a linear congruential generator. */
static double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 11) * 0x1p-53;
}

edge_list power_law_edges(void)
{
    enum { NODES = 100000, EDGES = 1000000 };
    edge_list list = {resize(nullptr, EDGES, sizeof(edge)), EDGES, EDGES};
    uint64_t state = 1;
    for (size_t i = 0; i < EDGES; i++) {
        double from = next_random(&state), to = next_random(&state);
        list.edges[i] = (edge){(uint64_t)(NODES * from), (uint64_t)(NODES * to * to * to)};
    }
    return list;
}

/* Lists the distinct ids in ends, and replaces each by its node's number. */
static void number_nodes(graph *g, uint64_t *ends, size_t count)
{
    uint64_t *order = resize(nullptr, count, sizeof *order), *ids = resize(nullptr, count, sizeof *ids);
    check(cprim_argsort(ctx, CPRIM_IN(ends, count), CPRIM_OUT(order, count), CPRIM_OUT(ids, count), nullptr));
    size_t node = 0;
    for (size_t i = 0; i < count; i++) {
        if (ids[i] != ids[node])
            ids[++node] = ids[i];
        ends[order[i]] = node;
    }
    g->node_count = node + 1;
    g->ids = resize(ids, g->node_count, sizeof *ids);
    free(order);
}

static void sort_in_place(uint64_t *keys, uint64_t *values, size_t count)
{
    check(cprim_sort_pairs(ctx, CPRIM_IN(keys, count), CPRIM_IN(values, count), CPRIM_OUT(keys, count),
                           CPRIM_OUT(values, count), nullptr));
}

/* From edges in order of target, then source. */
static void fill_rows(graph *g, const uint64_t *sources, const uint64_t *targets, size_t count)
{
    g->offsets = resize(nullptr, g->node_count + 1, sizeof *g->offsets);
    g->sources = resize(nullptr, count, sizeof *g->sources);
    g->out_degrees = resize(nullptr, g->node_count, sizeof *g->out_degrees);
    memset(g->out_degrees, 0, g->node_count * sizeof *g->out_degrees);
    g->offsets[0] = 0;
    for (size_t node = 0, e = 0; node < g->node_count; node++) {
        for (size_t first = e; e < count && targets[e] == node; e++)
            if (e == first || sources[e] != sources[e - 1]) {
                g->sources[g->edge_count++] = sources[e];
                g->out_degrees[sources[e]]++;
            }
        g->offsets[node + 1] = g->edge_count;
    }
}

graph build_graph(edge_list list)
{
    size_t count = list.count;
    uint64_t *ends = resize(nullptr, 2 * count, sizeof *ends), *sources = ends, *targets = ends + count;
    for (size_t e = 0; e < count; e++) {
        sources[e] = list.edges[e].source;
        targets[e] = list.edges[e].target;
    }
    free(list.edges);

    graph g = {0};
    number_nodes(&g, ends, 2 * count);
    /* Sorts are stable, so the second keeps each target's sources in order. */
    sort_in_place(sources, targets, count);
    sort_in_place(targets, sources, count);
    fill_rows(&g, sources, targets, count);
    free(ends);
    return g;
}

void free_graph(graph *g)
{
    free(g->ids);
    free(g->offsets);
    free(g->sources);
    free(g->out_degrees);
}
