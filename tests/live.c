/* Live counts. The sweeps of each primitive draw them too, as one of its variations. */
#include "harness/harness.h"

static void sweep_samples(const primitive *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sweep_live(sample_of(list[i], 0));
}

static void folds(void)
{
    static const primitive *const list[] = {&reduce, &argmin, &inclusive_scan, &exclusive_scan};
    sweep_samples(list, LENGTH(list));
}

static void orderings(void)
{
    static const primitive *const list[] = {&sort, &sort_pairs, &argsort, &topk, &topk_pairs, &merge_pairs};
    sweep_samples(list, LENGTH(list));
}

static void moves(void)
{
    static const primitive *const list[] = {&adjacent_difference, &transform, &gather, &scatter};
    sweep_samples(list, LENGTH(list));
}

/* Algorithms that only large capacities choose, with few items and with enough to need them. */
static void large_capacities(void)
{
    static const call specs[] = {
        {&reduce, CPRIM_U64, .op = CPRIM_SUM, .count = 1100000},
        {&merge, CPRIM_U8, .count = 1 << 22, .other_count = 1 << 22},
        {&merge, CPRIM_U8, .count = 100, .other_count = 5000, .slack = 1 << 23},
        {&sort, CPRIM_U32, .count = 30011, .slack = 1 << 23},
        {&topk, CPRIM_U32, CPRIM_U32, .count = 30011, .k = 40000, .slack = 1 << 20},
    };
    for (EACH(spec, specs)) {
        call live = *spec;
        live.flags = LIVE;
        check_case(live);
    }
}

static void same_bits(void)
{
    static const primitive *const list[] = {&reduce, &inclusive_scan};
    static const uint64_t counts[] = {100, 8193, 300007};
    for (EACH(p, list))
        for (EACH(count, counts)) {
            call *c = prepare((call){*p, CPRIM_F32, .op = CPRIM_SUM, .count = *count,
                                     .flags = LIVE | CANCELLING, .slack = 5000000});
            check(c); /* the model of out is now what came out */
            c->arg[IN]->live = nullptr;
            c->arg[IN]->slack = 0;
            EXPECT_OK(run(c));
            compare(c);
            release(c);
        }
}

static array *new_number(uint64_t value, memory where)
{
    array *a = new_array(CPRIM_U32, 1, where, 0, false);
    put_bits(a, 0, value);
    upload_array(a);
    return a;
}

static cprim_status awaited(cprim_status status)
{
    return status == CPRIM_OK ? cprim_synchronize(context) : status;
}

static void copy_once(cprim_type type, memory from, memory to, memory count_in, uint64_t count)
{
    enum { CAPACITY = 30011 };
    array *in = new_array(type, CAPACITY, from, 0, true), *out = new_array(type, CAPACITY, to, 0, false);
    array *live = new_number(count, count_in);
    in->live = live;
    upload_array(in);
    upload_array(out);
    EXPECT_STATUS(awaited(cprim_copy(context, in_of(in), out_of(out))),
                  count > CAPACITY ? CPRIM_ERROR_DATA : CPRIM_OK);
    if (count <= CAPACITY)
        memcpy(out->model, in->model, count * size_of(type));
    compare_array(out, "out");
    free_array(in);
    free_array(out);
    free_array(live);
}

static void copies(void)
{
    static const uint64_t counts[] = {0, 100, 30011, 30012};
    memory last = backend == CPRIM_BACKEND_CPU ? HOST : PINNED;
    for (memory from = HOST; from <= last; from++)
        for (memory to = HOST; to <= last; to++)
            for (memory count_in = HOST; count_in <= last; count_in++)
                for (EACH(count, counts))
                    copy_once(one_in(2) ? CPRIM_U32 : CPRIM_OPAQUE(3), from, to, count_in, *count);
}

static void capacities_of_one_and_none(void)
{
    array *zero = new_number(0, HOME), *one = new_number(1, HOME), *x = new_number(7, HOME);
    array *many = new_array(CPRIM_U32, 5, HOME, 0, false);
    upload_array(many);
    x->live = zero;
    EXPECT_STATUS(cprim_transform(context, in_of(many), in_of(x), out_of(many), CPRIM_SUM, nullptr),
                  CPRIM_ERROR_ARGUMENT);
    EXPECT_OK(awaited(cprim_transform(context, in_of(one), in_of(x), out_of(many), CPRIM_SUM, nullptr)));
    compare_array(many, "out");
    x->live = one;
    EXPECT_OK(awaited(cprim_transform(context, in_of(x), in_of(one), out_of(many), CPRIM_SUM, nullptr)));
    put_bits(many, 0, 8);
    compare_array(many, "out");

    /* A call without work still looks at its count. */
    x->count = 0;
    EXPECT_STATUS(awaited(cprim_sort(context, in_of(x), out_of(many), nullptr)), CPRIM_ERROR_DATA);
    x->live = zero;
    EXPECT_OK(awaited(cprim_sort(context, in_of(x), out_of(many), nullptr)));
    compare_array(many, "out");
    free_array(zero);
    free_array(one);
    free_array(x);
    free_array(many);
}

static void expect_refusal(cprim_status status, const char *words)
{
    if (EXPECT_STATUS(status, CPRIM_ERROR_ARGUMENT))
        expect_message(context, words);
}

static void refusals(void)
{
    uint32_t x[4] = {0}, y[4] = {0}, count = 2, other = 2;
    cprim_in live = CPRIM_LIVE(x, 4, &count);
    cprim_out out = CPRIM_OUT(y, 4);
    expect_refusal(cprim_reduce(context, live, CPRIM_OUT(&count, 1), CPRIM_SUM, nullptr), "overlaps");
    expect_refusal(cprim_sort(context, live, CPRIM_OUT(y, 2), nullptr), "out");
    expect_refusal(cprim_sort(context, cprim_live(live, &count, CPRIM_F32), out, nullptr), "live");
    expect_refusal(cprim_sort(context, cprim_live(live, nullptr, CPRIM_U32), out, nullptr), "live");
    expect_refusal(cprim_sort(context, cprim_live(live, &count, CPRIM_NO_TYPE), out, nullptr), "live");
    expect_refusal(cprim_transform(context, live, CPRIM_LIVE(x, 4, &other), out, CPRIM_SUM, nullptr), "live");
    expect_refusal(cprim_segmented_sort(context, live, cprim_rows(2, 2, 2), out, nullptr), "live");
    expect_refusal(cprim_fill(context, CPRIM_LIVE(x, 1, &count), out, nullptr), "live");
}

static void host_count_in_capture(void)
{
    call *c = prepare((call){&reduce, CPRIM_U32, .op = CPRIM_SUM, .count = 9, .flags = LIVE | HOST_SCALARS});
    void *stream = driver.new_stream();
    EXPECT_OK(cprim_set_stream(context, stream));
    driver.begin_capture(stream);
    expect_refusal(run(c), "live");
    driver.free_graph(driver.end_capture(stream));
    EXPECT_OK(cprim_set_stream(context, nullptr));
    driver.free_stream(stream);
    release(c);
}

static const point points[] = {
    {"reductions and scans", folds, 0},
    {"sorts, top-k and merge", orderings, BOTH_TUNINGS},
    {"differences and moves", moves, 0},
    {"large capacities", large_capacities, GPU_ONLY},
    {"floats round as in a plain call", same_bits, 0},
    {"copy between any memories", copies, 0},
    {"capacities of one and none", capacities_of_one_and_none, 0},
    {"refusals", refusals, NO_KERNELS},
    {"a count on the host is refused during capture", host_count_in_capture, GPU_ONLY | NO_KERNELS},
};
TEST_MAIN(points)
