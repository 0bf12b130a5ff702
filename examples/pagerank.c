/* PageRank with cprim: prints the five best nodes of an edge list, or of a generated graph.
 * The arrays live wherever the context does, so the same code runs on the GPU and on the CPU. */
#include "context.h"
#include "graph.h"

#include <cprim/define.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define DAMPING 0.85
#define TOLERANCE 1e-12 /* on the sum of all changes, which shrinks by DAMPING or more in each iteration */
enum { MOST_ITERATIONS = 1000, BEST = 5 };

/* What flows along edge e. cprim computes it as it sums, so the flows are never stored, except on HIP, which
 * takes no functions. */
/* clang-format off */
CPRIM_CODE(code,
    static double flow(uint64_t e, const uint64_t *sources, const double *sent) { return sent[sources[e]]; }
);
/* clang-format on */
CPRIM_INPUT(code, flow, double, CPRIM_ARRAY(uint64_t), CPRIM_ARRAY(double));

/* Every array here has 8-byte items. */
static cprim_out allocate(size_t count, cprim_type type)
{
    void *data;
    check(cprim_alloc(ctx, &data, count * 8));
    return CPRIM_OUT_AS(data, count, type);
}

static cprim_out upload(cprim_in host)
{
    cprim_out array = allocate(host.count, host.type);
    check(cprim_copy(ctx, host, array));
    return array;
}

static cprim_in in(cprim_out array)
{
    return CPRIM_IN_AS(array.data, array.count, array.type);
}

static double sum(cprim_out array)
{
    double total;
    check(cprim_reduce(ctx, in(array), CPRIM_OUT(&total, 1), CPRIM_SUM, nullptr));
    return total;
}

/* The part of its rank that each node sends along each of its edges. */
static cprim_out upload_weights(const graph *g)
{
    double *weights = resize(nullptr, g->node_count, sizeof *weights);
    for (size_t i = 0; i < g->node_count; i++)
        weights[i] = g->out_degrees[i] ? DAMPING / (double)g->out_degrees[i] : 0;
    cprim_out array = upload(CPRIM_IN(weights, g->node_count));
    free(weights);
    return array;
}

/* Returns the ranks, which the caller frees. */
static cprim_out pagerank(const graph *g, bool can_compute, int *iterations)
{
    size_t n = g->node_count;
    cprim_out offsets = upload(CPRIM_IN(g->offsets, n + 1)), weights = upload_weights(g);
    cprim_out sources = upload(CPRIM_IN(g->sources, g->edge_count));
    cprim_out ranks = allocate(n, CPRIM_F64), next = allocate(n, CPRIM_F64), work = allocate(n, CPRIM_F64);
    cprim_computation flows = {CPRIM_FUNCTION(flow), {in(sources), in(work)}};
    cprim_out stored_flows = allocate(can_compute ? 0 : g->edge_count, CPRIM_F64);

    double even = 1 / (double)n;
    check(cprim_fill(ctx, CPRIM_IN(&even, 1), ranks, nullptr));
    *iterations = 0;
    do {
        if (++*iterations > MOST_ITERATIONS)
            errx(EXIT_FAILURE, "the ranks did not converge in %d iterations", MOST_ITERATIONS);
        /* The sparse matrix times the ranks: each node adds up what flows in along its edges. */
        check(cprim_transform(ctx, in(ranks), in(weights), work, CPRIM_PRODUCT, nullptr));
        if (!can_compute)
            check(cprim_gather(ctx, in(work), in(sources), stored_flows, nullptr));
        check(cprim_segmented_reduce(ctx,
                                     can_compute ? cprim_computed(&flows, g->edge_count) : in(stored_flows),
                                     cprim_offsets(in(offsets)), next, CPRIM_SUM, nullptr));

        /* What did not flow, through damping or from nodes without out-edges, is spread evenly. */
        double spread = (1 - sum(next)) * even;
        check(cprim_transform(ctx, in(next), CPRIM_IN(&spread, 1), next, CPRIM_SUM, nullptr));

        check(cprim_transform(ctx, in(next), in(ranks), work, CPRIM_SUBTRACT, nullptr));
        check(cprim_transform(ctx, in(work), CPRIM_NO_IN, work, CPRIM_ABS, nullptr));
        cprim_out old = ranks;
        ranks = next;
        next = old;
    } while (!(sum(work) < TOLERANCE));

    void *spent[] = {offsets.data, weights.data, sources.data, next.data, work.data, stored_flows.data};
    for (size_t i = 0; i < sizeof spent / sizeof *spent; i++)
        check(cprim_free(ctx, spent[i]));
    return ranks;
}

static void print_best(const graph *g, cprim_out ranks)
{
    int64_t nodes[BEST];
    double best[BEST];
    check(cprim_topk(ctx, in(ranks), CPRIM_OUT(best, BEST), CPRIM_OUT(nodes, BEST), BEST, nullptr));
    for (size_t i = 0; i < BEST && nodes[i] >= 0; i++)
        printf("%" PRIu64 " %.6g\n", g->ids[nodes[i]], best[i]);
    if (fflush(stdout) != 0)
        err(EXIT_FAILURE, "standard output");
}

static double milliseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fputs("usage: pagerank [FILE]\n"
              "Prints the five best nodes of FILE, which has one \"source target\" pair of node ids a line,\n"
              "or of a generated graph.\n",
              stderr);
        return 2;
    }
    edge_list edges = argc == 2 ? read_edge_list(argv[1]) : power_law_edges();

    cprim_info info;
    check(cprim_create(&ctx, nullptr));
    check(cprim_get_info(ctx, &info));
    graph g = build_graph(edges);
    int iterations;
    double start = milliseconds();
    cprim_out ranks = pagerank(&g, info.backend != CPRIM_BACKEND_HIP, &iterations);
    double elapsed = milliseconds() - start;
    print_best(&g, ranks);

    cprim_stats stats;
    check(cprim_synchronize(ctx));
    check(cprim_get_stats(ctx, &stats));
    fprintf(stderr, "%s (%s): %zu nodes, %zu edges, %d iterations in %.1f ms",
            cprim_backend_name(info.backend), info.description, g.node_count, g.edge_count, iterations,
            elapsed);
    if (stats.verified_calls)
        fprintf(stderr, ", %" PRIu64 " calls verified", stats.verified_calls);
    fputc('\n', stderr);

    check(cprim_free(ctx, ranks.data));
    cprim_destroy(ctx);
    free_graph(&g);
    return 0;
}
