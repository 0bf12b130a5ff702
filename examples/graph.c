#include "graph.h"

#include <stdlib.h>
#include <string.h>

/* In [0, 1), from a linear congruential generator. */
static double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 11) * 0x1p-53;
}

edge_list power_law_edges(void)
{
    enum { NODES = 100000, EDGES = 1000000 };
    edge_list list = {resize(NULL, EDGES, sizeof(edge)), EDGES, EDGES};
    uint64_t state = 1;
    for (size_t i = 0; i < EDGES; i++) {
        double from = next_random(&state), to = next_random(&state);
        list.edges[i] = (edge){(uint64_t)(NODES * from), (uint64_t)(NODES * to * to * to)};
    }
    return list;
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static int compare_edges(const void *a, const void *b)
{
    const edge *x = a, *y = b;
    return x->target != y->target ? compare_ids(&x->target, &y->target) : compare_ids(&x->source, &y->source);
}

/* Sorts the items, drops repeats, and returns how many are left. */
static size_t sort_unique(void *items, size_t count, size_t bytes, int (*compare)(const void *, const void *))
{
    qsort(items, count, bytes, compare);
    char *base = items;
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (compare(base + i * bytes, base + (kept - 1) * bytes) != 0)
            memmove(base + kept++ * bytes, base + i * bytes, bytes);
    return kept;
}

graph build_graph(edge_list list)
{
    graph g = {.edge_count = sort_unique(list.edges, list.count, sizeof(edge), compare_edges)};
    g.ids = resize(NULL, 2 * g.edge_count, sizeof *g.ids);
    for (size_t e = 0; e < g.edge_count; e++) {
        g.ids[2 * e] = list.edges[e].source;
        g.ids[2 * e + 1] = list.edges[e].target;
    }
    g.node_count = sort_unique(g.ids, 2 * g.edge_count, sizeof *g.ids, compare_ids);
    g.ids = resize(g.ids, g.node_count, sizeof *g.ids);

    g.offsets = resize(NULL, g.node_count + 1, sizeof *g.offsets);
    g.sources = resize(NULL, g.edge_count, sizeof *g.sources);
    g.out_degrees = resize(NULL, g.node_count, sizeof *g.out_degrees);
    memset(g.out_degrees, 0, g.node_count * sizeof *g.out_degrees);
    g.offsets[0] = 0;
    for (size_t node = 0, e = 0; node < g.node_count; node++) {
        for (; e < g.edge_count && list.edges[e].target == g.ids[node]; e++) {
            uint64_t *source =
                bsearch(&list.edges[e].source, g.ids, g.node_count, sizeof *g.ids, compare_ids);
            g.sources[e] = (uint64_t)(source - g.ids);
            g.out_degrees[g.sources[e]]++;
        }
        g.offsets[node + 1] = e;
    }
    free(list.edges);
    return g;
}

void free_graph(graph *g)
{
    free(g->ids);
    free(g->offsets);
    free(g->sources);
    free(g->out_degrees);
}
