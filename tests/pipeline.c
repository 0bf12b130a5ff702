/* Select, sort pairs, reduce-by-key and top-k chained by live counts: in one workspace of the queried size,
 * and on the GPU as one graph, which is replayed on new data. */
#include "harness/harness.h"

enum { CAPACITY = 70001, GROUPS = 9000, K = 50 };
enum {
    KEYS,
    AMOUNTS,
    FLAGS,
    KEPT_KEYS,
    KEPT_AMOUNTS,
    GROUP_KEYS,
    SUMS,
    TOP_SUMS,
    TOP_KEYS,
    KEPT,
    FOUND,
    ARRAYS
};

static array *at[ARRAYS];

static void run_pipeline(void)
{
    cprim_condition flagged = cprim_flagged(in_of(at[FLAGS]));
    cprim_in keys = in_of(at[KEPT_KEYS]), amounts = in_of(at[KEPT_AMOUNTS]);
    cprim_out out_keys = out_of(at[KEPT_KEYS]), out_amounts = out_of(at[KEPT_AMOUNTS]);
    EXPECT_OK(
        cprim_select(context, in_of(at[KEYS]), flagged, out_keys, CPRIM_NO_OUT, out_of(at[KEPT]), nullptr));
    EXPECT_OK(cprim_select(context, in_of(at[AMOUNTS]), flagged, out_amounts, CPRIM_NO_OUT, out_of(at[KEPT]),
                           nullptr));
    EXPECT_OK(cprim_sort_pairs(context, keys, amounts, out_keys, out_amounts, nullptr));
    EXPECT_OK(cprim_reduce_by_key(context, keys, amounts, out_of(at[GROUP_KEYS]), out_of(at[SUMS]),
                                  out_of(at[FOUND]), CPRIM_SUM, nullptr));
    EXPECT_OK(cprim_topk_pairs(context, in_of(at[SUMS]), in_of(at[GROUP_KEYS]), out_of(at[TOP_SUMS]),
                               out_of(at[TOP_KEYS]), K, nullptr));
}

/* One row in `odds` is kept, or none. Amounts are positive. */
static void generate_rows(uint64_t odds)
{
    for (uint64_t i = 0; i < CAPACITY; i++) {
        put_bits(at[KEYS], i, random_below(GROUPS));
        put_bits(at[AMOUNTS], i, 1 + random_below(1000));
        put_bits(at[FLAGS], i, odds && one_in(odds));
    }
}

static void model_pipeline(void)
{
    uint64_t sums[GROUPS] = {0}, places[GROUPS] = {0}, kept = 0, found = 0;
    for (uint64_t i = 0; i < CAPACITY; i++)
        places[get_bits(at[KEYS], i)] += get_bits(at[FLAGS], i);
    for (uint64_t key = 0; key < GROUPS; key++) {
        kept += places[key];
        places[key] = kept - places[key];
    }
    for (uint64_t i = 0; i < CAPACITY; i++)
        if (get_bits(at[FLAGS], i)) {
            uint64_t key = get_bits(at[KEYS], i);
            sums[key] += get_bits(at[AMOUNTS], i);
            copy_item(at[KEPT_KEYS], places[key], at[KEYS], i);
            copy_item(at[KEPT_AMOUNTS], places[key]++, at[AMOUNTS], i);
        }
    for (uint64_t key = 0; key < GROUPS; key++)
        if (sums[key]) {
            put_bits(at[GROUP_KEYS], found, key);
            put_bits(at[SUMS], found++, sums[key]);
        }
    for (uint64_t rank = 0; rank < K && rank < found; rank++) {
        uint64_t top = 0;
        for (uint64_t key = 1; key < GROUPS; key++)
            top = sums[key] > sums[top] ? key : top;
        put_bits(at[TOP_KEYS], rank, top);
        put_bits(at[TOP_SUMS], rank, sums[top]);
        sums[top] = 0;
    }
    put_bits(at[KEPT], 0, kept);
    put_bits(at[FOUND], 0, found);
}

static const struct {
    const char *name;
    cprim_type type;
    uint64_t count;
} layout[ARRAYS] = {{"keys", CPRIM_U32, CAPACITY},
                    {"amounts", CPRIM_U32, CAPACITY},
                    {"flags", CPRIM_U8, CAPACITY},
                    {"kept keys", CPRIM_U32, CAPACITY},
                    {"kept amounts", CPRIM_U32, CAPACITY},
                    {"group keys", CPRIM_U32, CAPACITY},
                    {"sums", CPRIM_U64, CAPACITY},
                    {"top sums", CPRIM_U64, K},
                    {"top keys", CPRIM_U32, K},
                    {"kept", CPRIM_I32, 1},
                    {"found", CPRIM_U64, 1}};

static void check_round(uint64_t odds, void *graph, void *stream)
{
    generate_rows(odds);
    for (EACH(a, at))
        upload_array(*a);
    if (graph)
        driver.launch_graph(graph, stream);
    else
        run_pipeline();
    EXPECT_OK(cprim_synchronize(context));
    model_pipeline();
    for (int i = 0; i < ARRAYS; i++)
        compare_array(at[i], layout[i].name);
}

static void check_pipeline(void *stream)
{
    static const uint64_t odds[] = {2, 5000, 0, 1, 12};
    for (int i = 0; i < ARRAYS; i++)
        at[i] = new_array(layout[i].type, layout[i].count, HOME, 0, false);
    at[KEPT_KEYS]->live = at[KEPT];
    at[SUMS]->live = at[FOUND];
    size_t need = 0;
    EXPECT_OK(cprim_workspace_query_begin(context));
    run_pipeline();
    EXPECT_OK(cprim_workspace_query_end(context, &need));
    array *workspace = new_workspace(need, 1);
    EXPECT_OK(cprim_workspace_set(context, workspace->data, need));

    void *graph = nullptr;
    if (stream) {
        driver.begin_capture(stream);
        run_pipeline();
        graph = driver.end_capture(stream);
    }
    for (EACH(round, odds))
        check_round(*round, graph, stream);
    if (graph)
        driver.free_graph(graph);

    EXPECT_OK(cprim_workspace_set(context, nullptr, 0));
    compare_array(workspace, "the workspace");
    free_array(workspace);
    for (EACH(a, at))
        free_array(*a);
}

static void direct(void)
{
    check_pipeline(nullptr);
}

static void captured(void)
{
    void *stream = driver.new_stream();
    EXPECT_OK(cprim_set_stream(context, stream));
    check_pipeline(stream);
    EXPECT_OK(cprim_set_stream(context, nullptr));
    driver.free_stream(stream);
}

static const point points[] = {
    {"a group-by query", direct, 0},
    {"a group-by query as one graph", captured, GPU_ONLY},
};
TEST_MAIN(points)
