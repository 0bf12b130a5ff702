/* Calls that misuse a user's function are refused, and change nothing. */
#include "harness/user.h"

static const user_item *const word = &user_items[WORD], *const triple = &user_items[BYTES_12];

static void expect_refusal(cprim_status status, const char *words)
{
    if (EXPECT_STATUS(status, CPRIM_ERROR_ARGUMENT))
        expect_message(context, words);
}

/* A valid call of the primitive, until its function is replaced. */
static void refuse_function(const primitive *p, const cprim_function *function, const char *words)
{
    call *c = prepare((call){p, triple->type, .count = 100, .function = triple->combine});
    c->function = function;
    check_refused(c, CPRIM_ERROR_ARGUMENT, words);
    release(c);
}

static void descriptors(void)
{
    const cprim_function good = *triple->combine;
    cprim_function bad;
#define REFUSE(change, words) (bad = good, change, refuse_function(&user_reduce, &bad, words))
    REFUSE(bad.name = nullptr, "name");
    REFUSE(bad.code = nullptr, "text");
    REFUSE(bad.call = nullptr, "call");
    REFUSE(bad.identity = nullptr, "identity");
    REFUSE(bad.kind = (cprim_function_kind)99, "kind");
    REFUSE(bad.reserved[2] = 1, "reserved");
    REFUSE(bad.result.type = 77, "unknown");
    REFUSE(bad.result.type = CPRIM_OPAQUE(132), "limit");
    REFUSE(bad.result.type = CPRIM_U32, "result");
    REFUSE(bad.parameters[1].type = CPRIM_NO_TYPE, "parameters");
    REFUSE(bad.parameters[1].is_array = true, "array");
    REFUSE(bad.parameters[0].alignment = 0, "alignment");
    REFUSE(bad.parameters[0].alignment = 8, "alignment");
}

static void kinds_and_types(void)
{
    refuse_function(&user_reduce, triple->less, "comparator");
    refuse_function(&user_scan, word->combine, "declares");
    refuse_function(&user_transform, triple->is_low, "predicate");
    refuse_function(&user_select, triple->follows, "equality");
    refuse_function(&user_select, word->is_low, "declares");
    refuse_function(&user_select, nullptr, "function");
    refuse_function(&user_reduce, nullptr, "opaque");

    uint32_t x[8] = {0}, y[8], count;
    uint64_t wide;
    cprim_in in = CPRIM_IN(x, 4);
    cprim_out out = CPRIM_OUT(y, 8), counted = CPRIM_OUT(&count, 1);
    cprim_reduce_options combining = {.function = word->combine};
    expect_refusal(cprim_reduce(context, in, out, CPRIM_USER_OP, nullptr), "NULL");
    expect_refusal(cprim_reduce(context, in, out, CPRIM_SUM, &combining), "CPRIM_USER_OP");
    expect_refusal(cprim_reduce(context, in, CPRIM_OUT(&wide, 1), CPRIM_USER_OP, &combining), "out");
    expect_refusal(cprim_reduce(context, CPRIM_IN_AS(x, 4, CPRIM_I32), out, CPRIM_USER_OP, &combining), "in");
    expect_refusal(cprim_reduce(context, in, out, CPRIM_SUM, &(cprim_reduce_options){.equal = word->follows}),
                   "equal");
    expect_refusal(cprim_reduce(context, CPRIM_IN_AS((char *)x + 1, 1, triple->type),
                                CPRIM_OUT_AS(y, 1, triple->type), CPRIM_USER_OP,
                                &(cprim_reduce_options){.function = triple->combine}),
                   "aligned");
    expect_refusal(cprim_sort(context, in, out, &(cprim_sort_options){.less = word->follows}), "equality");
    expect_refusal(cprim_sort(context, in, out, &(cprim_sort_options){.end_bit = 8, .less = word->less}),
                   "end_bit");
    expect_refusal(cprim_unique(context, in, out, counted, &(cprim_compact_options){.equal = word->less}),
                   "comparator");
    expect_refusal(cprim_select(context, in, cprim_satisfying(word->is_low), out, CPRIM_NO_OUT, counted,
                                &(cprim_compact_options){.equal = word->follows}),
                   "equal");
    cprim_move_options mapping = {.function = word->combine};
    expect_refusal(cprim_transform(context, in, CPRIM_NO_IN, out, CPRIM_USER_OP, &mapping), "b");
    expect_refusal(cprim_fill(context, CPRIM_IN(x, 1), out, &mapping), "function");
}

static void computed_inputs(void)
{
    uint32_t x[4] = {0}, y[8];
    uint64_t last[] = {3, 3};
    const cprim_computation good = {word->reversed, {CPRIM_IN(x, 4), CPRIM_IN(last, 1)}};
    cprim_computation bad = good;
    cprim_in in = cprim_computed(&bad, 4), with_data = in;
    cprim_out out = CPRIM_OUT(y, 8);
#undef REFUSE
#define REFUSE(change, words)                                                                                \
    (change, expect_refusal(cprim_inclusive_scan(context, in, out, CPRIM_SUM, nullptr), words), bad = good)
    REFUSE(bad.function = nullptr, "function");
    expect_refusal(
        cprim_inclusive_scan(context, cprim_computed(&(cprim_computation){0}, 4), out, CPRIM_SUM, nullptr),
        "in");
    expect_refusal(cprim_inclusive_scan(context, cprim_computed(nullptr, 4), out, CPRIM_SUM, nullptr), "in");
    REFUSE(bad.function = word->combine, "operator");
    REFUSE(bad.function = reversed_floats, "declares");
    REFUSE(bad.arguments[0].type = CPRIM_I32, "declares");
    REFUSE(bad.arguments[0].data = nullptr, "NULL");
    REFUSE(bad.arguments[0].data = y, "overlaps");
    REFUSE(bad.arguments[0] = CPRIM_LIVE(x, 4, last), "live");
    REFUSE(bad.arguments[0] = in, "one");
    REFUSE(bad.arguments[1] = CPRIM_NO_IN, "required");
    REFUSE(bad.arguments[1].count = 2, "one");
    REFUSE(bad.arguments[2] = CPRIM_IN(x, 1), "parameter");
    with_data.data = x;
    expect_refusal(cprim_reduce(context, with_data, out, CPRIM_SUM, nullptr), "data");
    expect_refusal(cprim_merge(context, in, in, out, nullptr), "one");
    expect_refusal(cprim_fill(context, cprim_computed(&good, 1), out, nullptr), "scalar");
    void *buffers[4] = {y, y, y, y};
    expect_refusal(
        cprim_batch_copy(context, CPRIM_POINTERS(buffers, 4), CPRIM_POINTERS(buffers, 4), in, nullptr),
        "computed");
    expect_refusal(cprim_copy(context, in, out), "computed");
    expect_refusal(cprim_transform(context, in, CPRIM_IN(x, 3), out, CPRIM_SUM, nullptr), "items");
}

static const point points[] = {
    {"invalid descriptors", descriptors, NO_KERNELS},
    {"functions of the wrong kind or type, or out of place", kinds_and_types, NO_KERNELS},
    {"invalid computed inputs", computed_inputs, NO_KERNELS},
};
TEST_MAIN(points, FUNCTIONS)
