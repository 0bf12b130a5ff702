/* The contract's worked cases. Their answers are written out, so they check the serial models too. */
#include "harness/harness.h"

typedef struct example {
    call spec;
    double values[SLOTS][5]; /* of the inputs, and the answers in the outputs */
} example;

static const example examples[] = {
    {{&segmented_reduce, CPRIM_I32, .other = CPRIM_I32, .op = CPRIM_SUM, .other_count = 2,
      .flags = INITIAL | ALIGNED},
     {[OFFSETS] = {0, 0, 0}, [SCALAR] = {7}, [OUT] = {7, 7}}},
    {{&segmented_argmax, CPRIM_I32, CPRIM_I32, CPRIM_I32, .count = 3, .other_count = 4, .flags = NO_KEYS},
     {[IN] = {7, 4, 9}, [OFFSETS] = {0, 1, 1, 3, 3}, [OUT] = {0, -1, 1, -1}}},
    {{&merge, CPRIM_I32, .count = 1, .other_count = 1, .flags = AT_END},
     {[IN] = {2}, [IN2] = {1}, [OUT] = {1, 2}}},
    {{&reduce, CPRIM_F32, .op = CPRIM_MIN, .count = 2}, {[IN] = {INFINITY, INFINITY}, [OUT] = {INFINITY}}},
    {{&argmin, CPRIM_F32, CPRIM_I64, .count = 1}, {[IN] = {INFINITY}, [OUT] = {0}, [OUT2] = {INFINITY}}},
    {{&argmax, CPRIM_I32, CPRIM_I64, .count = 2},
     {[IN] = {INT_MIN, INT_MIN}, [OUT] = {0}, [OUT2] = {INT_MIN}}},
    {{&inclusive_scan, CPRIM_U8, CPRIM_U32, .op = CPRIM_SUM, .count = 3},
     {[IN] = {200, 200, 200}, [OUT] = {200, 400, 600}}},
    {{&inclusive_scan, CPRIM_F16, .op = CPRIM_SUM, .count = 3},
     {[IN] = {60000, 60000, -60000}, [OUT] = {60000, INFINITY, 60000}}},
    {{&segmented_sort, CPRIM_I32, .other = CPRIM_I32, .count = 5, .other_count = 2, .form = BY_RANGES},
     {[IN] = {5, 4, 9, 3, 2}, [OFFSETS] = {0, 3}, [ENDS] = {2, 5}, [OUT] = {4, 5, 9, 2, 3}}},
    {{&argsort, CPRIM_F32, CPRIM_I32, .count = 3},
     {[IN] = {0.0, -0.0, 0.0}, [OUT] = {0.0, -0.0, 0.0}, [OUT2] = {0, 1, 2}}},
    {{&topk, CPRIM_F32, CPRIM_I32, .count = 4, .k = 3, .flags = SMALLEST | NO_KEYS},
     {[IN] = {INFINITY, 1, INFINITY, INFINITY}, [OUT2] = {1, 0, 2}}},
    {{&segmented_topk, CPRIM_I32, CPRIM_I32, CPRIM_I32, .count = 4, .other_count = 2, .k = 2,
      .flags = NO_KEYS},
     {[IN] = {5, 1, 2, 3}, [OFFSETS] = {0, 1, 4}, [OUT2] = {0, -1, 2, 1}}},
    {{&selection, CPRIM_I32, CPRIM_I32, .flags = ALIGNED}, {[OUT_COUNT] = {0}}},
    {{&unique, CPRIM_I32, .flags = ALIGNED}, {[OUT_COUNT] = {0}}},
    {{&run_length_encode, CPRIM_I32, CPRIM_I32, CPRIM_I32, .flags = ALIGNED}, {[OUT_COUNT] = {0}}},
    {{&run_length_encode, CPRIM_F32, CPRIM_I32, CPRIM_I32, .count = 5},
     {[IN] = {-0.0, 0.0, 0.0, NAN, NAN},
      [OUT] = {-0.0, NAN},
      [OUT2] = {3, 2},
      [OUT3] = {0, 3},
      [OUT_COUNT] = {2}}},
    {{&selection, CPRIM_I32, CPRIM_I32, .count = 4},
     {[IN] = {10, 20, 30, 40}, [IN2] = {0, 2, 255, 0}, [OUT] = {20, 30}, [OUT2] = {1, 2}, [OUT_COUNT] = {2}}},
    {{&partition, CPRIM_I32, .count = 5, .left_out = JOINT},
     {[IN] = {1, 2, 3, 4, 5}, [IN2] = {0, 1, 0, 1, 0}, [OUT] = {2, 4, 1, 3, 5}, [OUT_COUNT] = {2}}},

    /* From the rules: both zeros, denormals, saturation and division. */
    {{&inclusive_scan, CPRIM_F32, .op = CPRIM_MIN, .count = 3},
     {[IN] = {0.0, -0.0, 0.0}, [OUT] = {0.0, -0.0, -0.0}}},
    {{&inclusive_scan, CPRIM_F64, .op = CPRIM_MAX, .count = 3},
     {[IN] = {-0.0, 0.0, -0.0}, [OUT] = {-0.0, 0.0, 0.0}}},
    {{&sort, CPRIM_F32, .count = 4}, {[IN] = {0.0, NAN, -0.0, -1}, [OUT] = {-1, -0.0, 0.0, NAN}}},
    {{&sort, CPRIM_F16, .count = 3, .flags = DESCENDING},
     {[IN] = {-0.0, 0.0, NAN}, [OUT] = {NAN, 0.0, -0.0}}},
    {{&sort, CPRIM_I8, .count = 4, .begin_bit = 4, .end_bit = 8},
     {[IN] = {17, 16, -1, 3}, [OUT] = {-1, 3, 17, 16}}},
    {{&argmin, CPRIM_F32, CPRIM_I32, .count = 2}, {[IN] = {0.0, -0.0}, [OUT] = {0}, [OUT2] = {0.0}}},
    {{&reduce, CPRIM_F32, .op = CPRIM_SUM, .count = 2}, {[IN] = {0x1p-149, 0x1p-148}, [OUT] = {0x3p-149}}},
    {{&transform, CPRIM_F32, CPRIM_I8, .op = CPRIM_CONVERT, .count = 5},
     {[IN] = {-1.9, 1.9, 300, -INFINITY, NAN}, [OUT] = {-1, 1, 127, -128, 0}}},
    {{&transform, CPRIM_I32, .op = CPRIM_DIVIDE, .count = 3},
     {[IN] = {-7, 5, INT_MIN}, [IN2] = {2, 0, -1}, [OUT] = {-3, 0, INT_MIN}}},
    {{&transform, CPRIM_I8, .op = CPRIM_ABS, .count = 2}, {[IN] = {-128, -5}, [OUT] = {-128, 5}}},

    /* From the headers. */
    {{&partition3, CPRIM_F32, .count = 5, .tests = {CPRIM_LESS, CPRIM_LESS_EQUAL}, .left_out = JOINT},
     {[IN] = {NAN, 3, -0.0, -1, 4},
      [SCALAR] = {0.0},
      [STEP] = {3},
      [OUT] = {-1, 3, -0.0, NAN, 4},
      [OUT_COUNT] = {1, 2}}},
    {{&run_length_encode, CPRIM_U8, CPRIM_U32, CPRIM_I64, .count = 5, .repeats_only = true},
     {[IN] = {7, 8, 8, 8, 7}, [OUT] = {8}, [OUT2] = {3}, [OUT3] = {1}, [OUT_COUNT] = {1}}},
    {{&reduce_by_key, CPRIM_I32, .other = CPRIM_U8, .op = CPRIM_SUM, .count = 4, .flags = INITIAL},
     {[IN2] = {5, 5, 6, 5},
      [IN] = {1, 2, 3, 4},
      [SCALAR] = {10},
      [OUT] = {13, 13, 14},
      [OUT2] = {5, 6, 5},
      [OUT_COUNT] = {3}}},
    {{&scan_by_key, CPRIM_I32, .other = CPRIM_U8, .op = CPRIM_SUM, .count = 4, .exclusive = true},
     {[IN2] = {5, 5, 5, 6}, [IN] = {1, 2, 3, 4}, [OUT] = {0, 1, 3, 0}}},
    {{&segmented_scan, CPRIM_I32, .other = CPRIM_I32, .op = CPRIM_SUM, .count = 4, .other_count = 3},
     {[IN] = {1, 2, 3, 4}, [OFFSETS] = {0, 2, 2, 4}, [OUT] = {1, 3, 3, 7}}},
    {{&exclusive_scan, CPRIM_I32, .op = CPRIM_SUM, .count = 3, .with_total = true},
     {[IN] = {2, 0, 3}, [OUT] = {0, 2, 2, 5}}},
};

static bool expect_item(const array *a, uint64_t i, double want)
{
    double got = get(a, i, CPRIM_F64).real;
    bool same = isnan(want) ? isnan(got) : got == want && !signbit(got) == !signbit(want);
    if (!same)
        fail("item %" PRIu64 " is %g, not %g", i, got, want);
    return same;
}

static void worked_examples(void)
{
    for (EACH(e, examples)) {
        call *c = create(e->spec);
        for (slot s = 0; s < OUT; s++)
            for (uint64_t i = 0; c->arg[s] && i < c->arg[s]->count; i++)
                put_real(c->arg[s], i, e->values[s][i]);
        if (c->arg[OUT_COUNT])
            put_bits(c->arg[OUT_COUNT], 0, 77);
        check(c);
        for (slot s = OUT; s < SLOTS; s++)
            for (uint64_t i = 0; c->arg[s] && i < c->arg[s]->count; i++)
                if (!c->arg[s]->bounded || i < (uint64_t)e->values[OUT_COUNT][0])
                    expect_item(c->arg[s], i, e->values[s][i]);
        release(c);
    }
}

static void check_nan_at(call spec, uint64_t at)
{
    call *c = create(spec);
    for (uint64_t i = 0; i < c->count; i++) {
        bool later_nan = c->count > 3 && i == c->count - 1;
        put_real(c->arg[IN], i, i == at ? NAN : later_nan ? -NAN : (i - (i > at)) % 2 ? 7.0f : 3.0f);
    }
    check(c);
    expect_item(c->arg[OUT], 0, c->primitive == &reduce ? NAN : (double)at);
    release(c);
}

static void nan_positions(void)
{
    static const call finders[] = {{&reduce, .op = CPRIM_MIN},
                                   {&reduce, .op = CPRIM_MAX},
                                   {&argmin, .result = CPRIM_I32},
                                   {&argmax, .result = CPRIM_I64}};
    for (EACH(finder, finders)) {
        call spec = *finder;
        for (spec.type = CPRIM_F16; spec.type <= CPRIM_F64; spec.type++)
            for (uint64_t at = 0; at < 3; at++)
                check_nan_at(sized(spec, 3), at);
        for (uint64_t boundary = 32; boundary <= 1 << 16; boundary *= 2)
            for (uint64_t at = boundary - 1; at <= boundary; at++) {
                spec.type = CPRIM_F16 + random_below(4);
                check_nan_at(sized(spec, boundary + 1 + random_below(boundary)), at);
            }
    }
}

static void initial_applied_once(void)
{
    call *c = create((call){&inclusive_scan, CPRIM_I32, .op = CPRIM_SUM, .count = 100000, .flags = INITIAL});
    put_real(c->arg[SCALAR], 0, 10);
    for (uint64_t i = 0; i < c->count; i++)
        put_real(c->arg[IN], i, 1);
    check(c);
    for (uint64_t i = 0; i < c->count; i++)
        expect_item(c->arg[OUT], i, 11 + (double)i);
    release(c);
}

static void difference_in_place(void)
{
    call *c = create((call){&adjacent_difference, CPRIM_U32, .count = 4000000, .flags = IN_PLACE});
    for (uint64_t i = 0; i < c->count; i++)
        put_bits(c->arg[IN], i, i);
    check(c);
    for (uint64_t i = 0; i < c->count; i++)
        expect_item(c->arg[OUT], i, i > 0);
    release(c);
}

static void sort_in_place(void)
{
    call *c = create((call){&sort, CPRIM_U32, .count = 4000000, .flags = IN_PLACE});
    for (uint64_t i = 0; i < c->count; i++)
        put_bits(c->arg[IN], i, c->count - 1 - i);
    check(c);
    for (uint64_t i = 0; i < c->count; i++)
        expect_item(c->arg[OUT], i, (double)i);
    release(c);
}

static void one_short_segment(void)
{
    enum { COUNT = 1 << 20 };
    call *c =
        prepare((call){&segmented_sort, CPRIM_I32, .other = CPRIM_I32, .count = COUNT, .other_count = 1});
    put_bits(c->arg[OFFSETS], 0, COUNT - 3);
    put_bits(c->arg[OFFSETS], 1, COUNT);
    for (int i = 0; i < 3; i++)
        put_real(c->arg[IN], COUNT - 3 + i, (i + 2) % 3 + 1);
    check(c);
    for (int i = 0; i < 3; i++)
        expect_item(c->arg[OUT], COUNT - 3 + i, i + 1);
    release(c);
}

static void empty_bit_range(void)
{
    call *c = prepare((call){&sort_pairs, CPRIM_U32, .count = 100000, .begin_bit = 5, .end_bit = 5});
    check(c);
    EXPECT(!memcmp(c->arg[OUT]->model, c->arg[IN]->model, bytes_of(c->arg[IN])));
    EXPECT(!memcmp(c->arg[OUT2]->model, c->arg[VALUES]->model, bytes_of(c->arg[VALUES])));
    release(c);
}

static void nans_sort_last(void)
{
    static const double keys[] = {1, -NAN, -INFINITY, NAN}, indices[] = {2, 0, 1, 3};
    static const uint64_t counts[] = {4, 33, 129, 5000};
    for (EACH(count, counts)) {
        call *c = create((call){&argsort, CPRIM_F32, CPRIM_I64, .count = *count, .flags = NO_KEYS});
        for (uint64_t i = 0; i < c->count; i++)
            put_real(c->arg[IN], i, keys[i < 4 ? i : 3]);
        check(c);
        for (uint64_t i = 0; i < 4; i++)
            expect_item(c->arg[OUT2], i, indices[i]);
        release(c);
    }
}

static void topk_of_neighbours(void)
{
    call *c = create((call){&topk, CPRIM_F32, CPRIM_I32, .count = 32768, .k = 2048});
    for (uint64_t i = 0; i < c->count; i++) {
        uint64_t place = random_below(i + 1);
        put_bits(c->arg[IN], i, get_bits(c->arg[IN], place));
        put_real(c->arg[IN], place, 1 + (double)i * 0x1p-23);
    }
    check(c);
    for (uint64_t i = 0; i < c->k; i++)
        expect_item(c->arg[OUT], i, 1 + (double)(32767 - i) * 0x1p-23);
    release(c);
}

static void topk_of_zeros(void)
{
    call *c = create((call){&topk, CPRIM_F32, CPRIM_I32, .count = 10000, .k = 2048});
    memset(c->arg[IN]->model, 0, bytes_of(c->arg[IN]));
    check(c);
    for (uint64_t i = 0; i < c->k; i++)
        expect_item(c->arg[OUT2], i, (double)i);
    release(c);
}

/* This also covers the macros that infer types. */
static void local_variables(void)
{
    int32_t x[5] = {3, 1, 4, 1, 5}, running[5];
    int64_t total = 0;
    EXPECT_OK(cprim_inclusive_scan(context, CPRIM_IN(x, 5), CPRIM_OUT(running, 5), CPRIM_SUM, nullptr));
    EXPECT_OK(cprim_reduce(context, CPRIM_IN(x, 5), CPRIM_OUT(&total, 1), CPRIM_SUM, nullptr));
    EXPECT(!memcmp(running, (int32_t[]){3, 4, 8, 9, 14}, sizeof running) && total == 14);
}

static void pending_error(void)
{
    call *c = prepare(sample_of(&inclusive_scan, 10007));
    driver.provoke_error();
    check(c);
    release(c);
}

static const point points[] = {
    {"small worked examples", worked_examples, 0},
    {"min, max, argmin and argmax find a NaN in each position", nan_positions, 0},
    {"an initial value is applied once", initial_applied_once, 0},
    {"left difference of 0, 1, 2, ... in place", difference_in_place, 0},
    {"descending keys sort in place", sort_in_place, 0},
    {"one segment over the last three keys", one_short_segment, 0},
    {"an empty bit range leaves pairs in order", empty_bit_range, 0},
    {"NaNs of either sign sort last, in order", nans_sort_last, 0},
    {"top-k tells neighbouring floats apart", topk_of_neighbours, 0},
    {"top-k of equal keys takes the first", topk_of_zeros, 0},
    {"results land in local variables", local_variables, 0},
    {"an error that the caller left pending is ignored", pending_error, GPU_ONLY},
};
TEST_MAIN(points)
