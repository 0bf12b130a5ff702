/* Contexts that count from 1. Each sample with indices or offsets is held to its own model, shifted by 1. */
#include "harness/user.h"

static const primitive *from_zero;

static bool holds_places(const call *c, slot s)
{
    const char *name = c->primitive->arg_names[s];
    return c->arg[s] && (strstr(name, "ind") || strstr(name, "offsets") || strstr(name, "ends"));
}

static void shift(array *a, uint64_t count, int by)
{
    for (uint64_t i = 0; i < count; i++)
        put_bits(a, i, get_bits(a, i) + (uint64_t)by);
}

static void shift_inputs(call *c, int by)
{
    for (slot s = 0; s < OUT; s++)
        if (holds_places(c, s))
            shift(c->arg[s], c->arg[s]->count, by);
}

/* A primitive's steps tell it from its siblings by c->primitive. */
static void take_step(call *c, void (*step)(call *c))
{
    const primitive *shifted = c->primitive;
    c->primitive = from_zero;
    step(c);
    c->primitive = shifted;
}

static void create_shifted(call *c)
{
    take_step(c, from_zero->create);
}

static void generate_shifted(call *c)
{
    take_step(c, from_zero->generate);
    shift_inputs(c, 1);
}

static cprim_status run_shifted(cprim_context *ctx, const call *c)
{
    call plain = *c;
    plain.primitive = from_zero;
    return from_zero->run(ctx, &plain);
}

static void model_shifted(call *c)
{
    shift_inputs(c, -1);
    take_step(c, from_zero->model);
    shift_inputs(c, 1);
    for (slot s = OUT; s < SLOTS; s++)
        if (holds_places(c, s))
            shift(c->arg[s], c->arg[s]->bounded ? get_bits(c->arg[OUT_COUNT], 0) : c->arg[s]->count, 1);
}

static call shifted(call spec)
{
    static primitive wrapper;
    from_zero = spec.primitive;
    wrapper = (primitive){from_zero->name, from_zero->arg_names, from_zero->variations & ~(SPARE | UNSORTED),
                          create_shifted,  generate_shifted,     run_shifted,
                          model_shifted};
    spec.primitive = &wrapper;
    return spec;
}

static void use_one_based(bool verify)
{
    use_context((cprim_context_options){.backend = backend, .verify = verify, .one_based = true});
}

static void for_indexed_samples(void (*try)(call spec))
{
    for (EACH_SAMPLE(sample)) {
        call *c = create(sized(*sample, 1));
        bool is_indexed = false;
        for (slot s = 0; s < SLOTS; s++)
            is_indexed |= holds_places(c, s);
        release(c);
        if (is_indexed)
            try(shifted(*sample));
    }
}

static void try_sizes(call spec)
{
    static const uint64_t counts[] = {0, 1, 2, 300, 9001};
    for (EACH(count, counts))
        check_varied(sized(spec, *count));
    spec.flags |= WORKSPACE | (spec.primitive->variations & LIVE);
    check_case(sized(spec, 700));
    spec.where = gpu == NO_GPU ? HOST : ANYWHERE;
    check_varied(sized(spec, 500));
}

static void sizes(void)
{
    use_one_based(false);
    for_indexed_samples(try_sizes);
}

/* A call that waited, or allocated outside its stream, could not be captured. */
static void try_graph(call spec)
{
    spec.flags |= spec.primitive->variations & LIVE;
    call *c = prepare(sized(spec, 2000));
    void *stream = driver.new_stream();
    EXPECT_OK(cprim_set_stream(context, stream));
    driver.begin_capture(stream);
    EXPECT_OK(run(c));
    void *graph = driver.end_capture(stream);
    upload(c);
    driver.synchronize();
    driver.launch_graph(graph, stream);
    expect_results(c);
    driver.free_graph(graph);
    EXPECT_OK(cprim_set_stream(context, nullptr));
    driver.free_stream(stream);
    release(c);
}

static void graphs(void)
{
    use_one_based(false);
    for_indexed_samples(try_graph);
}

static void try_verified(call spec)
{
    uint64_t before = stats().verified_calls;
    check_varied(sized(spec, 2000));
    EXPECT(stats().verified_calls == before + 1);
}

static void verify_mode(void)
{
    use_one_based(true);
    for_indexed_samples(try_verified);
    call repeats = sample_of(&scatter, 0);
    repeats.flags |= REPEATS;
    try_verified(shifted(repeats));
}

static void iota_starts_at_one(void)
{
    use_one_based(false);
    float out[3];
    EXPECT_OK(cprim_iota(context, CPRIM_OUT(out, 3), nullptr));
    EXPECT(out[0] == 1 && out[1] == 2 && out[2] == 3);
}

static void expect_fault(cprim_status status, const char *text)
{
    EXPECT_STATUS(status, CPRIM_ERROR_DATA);
    if (!strstr(cprim_last_error(context), text))
        fail("\"%s\" lacks \"%s\"", cprim_last_error(context), text);
}

static void faults(void)
{
    use_one_based(false);
    int32_t x[] = {5, 6, 7}, low[] = {1, 0}, high[] = {3, 4}, offsets[] = {0, 2}, out[2], count;
    expect_fault(cprim_gather(context, CPRIM_IN(x, 3), CPRIM_IN(low, 2), CPRIM_OUT(out, 2), nullptr),
                 "indices[2]");
    expect_fault(cprim_gather(context, CPRIM_IN(x, 3), CPRIM_IN(high, 2), CPRIM_OUT(out, 2), nullptr),
                 "indices[2]");
    expect_fault(cprim_segmented_reduce(context, CPRIM_IN(x, 3), cprim_offsets(CPRIM_IN(offsets, 2)),
                                        CPRIM_OUT(out, 1), CPRIM_SUM, nullptr),
                 "segment 1 ");
    expect_fault(cprim_select(context, CPRIM_IN(x, 3), cprim_compared(CPRIM_GREATER, CPRIM_IN(low, 1)),
                              CPRIM_NO_OUT, CPRIM_OUT(out, 2), CPRIM_OUT(&count, 1), nullptr),
                 "too short for its 3 results");
}

static cprim_status query_argsort(uint64_t count)
{
    return cprim_argsort(context, CPRIM_IN_AS(nullptr, count, CPRIM_U8),
                         CPRIM_OUT_AS(nullptr, count, CPRIM_I32), CPRIM_NO_OUT, nullptr);
}

static cprim_status query_search(uint64_t count)
{
    return cprim_upper_bound(context, CPRIM_IN_AS(nullptr, count, CPRIM_U8),
                             CPRIM_IN_AS(nullptr, 1, CPRIM_U8), CPRIM_OUT_AS(nullptr, 1, CPRIM_U32), nullptr);
}

static void refusals(void)
{
    use_one_based(false);
    call spec = sample_of(&gather, 10);
    spec.computation = user_items[WORD].reversed;
    spec.computed_slot = IN2;
    call *c = prepare(spec);
    check_refused(c, CPRIM_ERROR_ARGUMENT, "one_based");
    release(c);

    EXPECT_OK(cprim_workspace_query_begin(context));
    EXPECT_OK(query_argsort(INT32_MAX));
    EXPECT_STATUS(query_argsort((uint64_t)INT32_MAX + 1), CPRIM_ERROR_ARGUMENT);
    EXPECT_OK(query_search(UINT32_MAX - 1));
    EXPECT_STATUS(query_search(UINT32_MAX), CPRIM_ERROR_ARGUMENT);
    EXPECT_OK(cprim_workspace_query_end(context, &(size_t){0}));
}

static const point points[] = {
    {"indices and offsets count from 1, and no item is 0", sizes, 0},
    {"calls can be captured", graphs, GPU_ONLY},
    {"verify mode", verify_mode, GPU_ONLY},
    {"iota starts at 1", iota_starts_at_one, 0},
    {"index 0 is a fault, and messages count from 1", faults, 0},
    {"computed indices, and types too small for the last index, are refused", refusals, NO_KERNELS},
};

TEST_MAIN(points)
