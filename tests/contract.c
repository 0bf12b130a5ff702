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

    /* From the rules: both zeros, denormals, saturation and division. */
    {{&inclusive_scan, CPRIM_F32, .op = CPRIM_MIN, .count = 3},
     {[IN] = {0.0, -0.0, 0.0}, [OUT] = {0.0, -0.0, -0.0}}},
    {{&inclusive_scan, CPRIM_F64, .op = CPRIM_MAX, .count = 3},
     {[IN] = {-0.0, 0.0, -0.0}, [OUT] = {-0.0, 0.0, 0.0}}},
    {{&argmin, CPRIM_F32, CPRIM_I32, .count = 2}, {[IN] = {0.0, -0.0}, [OUT] = {0}, [OUT2] = {0.0}}},
    {{&reduce, CPRIM_F32, .op = CPRIM_SUM, .count = 2}, {[IN] = {0x1p-149, 0x1p-148}, [OUT] = {0x3p-149}}},
    {{&transform, CPRIM_F32, CPRIM_I8, .op = CPRIM_CONVERT, .count = 5},
     {[IN] = {-1.9, 1.9, 300, -INFINITY, NAN}, [OUT] = {-1, 1, 127, -128, 0}}},
    {{&transform, CPRIM_I32, .op = CPRIM_DIVIDE, .count = 3},
     {[IN] = {-7, 5, INT_MIN}, [IN2] = {2, 0, -1}, [OUT] = {-3, 0, INT_MIN}}},
    {{&transform, CPRIM_I8, .op = CPRIM_ABS, .count = 2}, {[IN] = {-128, -5}, [OUT] = {-128, 5}}},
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
        check(c);
        for (slot s = OUT; s < SLOTS; s++)
            for (uint64_t i = 0; c->arg[s] && i < c->arg[s]->count; i++)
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

/* This also covers the macros that infer types. */
static void local_variables(void)
{
    int32_t x[5] = {3, 1, 4, 1, 5}, running[5];
    int64_t total = 0;
    EXPECT_OK(cprim_inclusive_scan(context, CPRIM_IN(x, 5), CPRIM_OUT(running, 5), CPRIM_SUM, NULL));
    EXPECT_OK(cprim_reduce(context, CPRIM_IN(x, 5), CPRIM_OUT(&total, 1), CPRIM_SUM, NULL));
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
    {"results land in local variables", local_variables, 0},
    {"an error that the caller left pending is ignored", pending_error, GPU_ONLY},
};
TEST_MAIN(points)
