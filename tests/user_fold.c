/* Users' operators in every fold. */
#include "harness/user.h"

#include <stdatomic.h>

static call fold_of(const primitive *p, const user_item *item)
{
    return (call){p, item->type, .other = CPRIM_U16, .function = item->combine};
}

static void reductions(void)
{
    for (EACH_ITEM(item, KIND(WORD) | KIND(BYTES_12) | KIND(BYTES_128)))
        sweep_user(fold_of(&user_reduce, item));
}

static void scans(void)
{
    for (EACH_ITEM(item, KIND(BYTES_3) | KIND(BYTES_128)))
        sweep_user(fold_of(&user_scan, item));
}

static void segmented_reductions(void)
{
    for (EACH_ITEM(item, KIND(BYTES_12)))
        sweep_user_segments(fold_of(&user_segmented_reduce, item));
}

static void segmented_scans(void)
{
    for (EACH_ITEM(item, KIND(BYTES_12)))
        sweep_user_segments(fold_of(&user_segmented_scan, item));
}

static void by_key(void)
{
    for (EACH_ITEM(item, KIND(BYTES_24)))
        sweep_user(fold_of(&user_reduce_by_key, item));
    for (EACH_ITEM(item, KIND(BYTES_3)))
        sweep_user(fold_of(&user_scan_by_key, item));
}

static void too_many_runs(void)
{
    static const uint64_t rooms[] = {0, 1, 9000};
    for (EACH(room, rooms)) {
        call *c = prepare(sized(fold_of(&user_reduce_by_key, &user_items[BYTES_24]), 20011));
        for (uint64_t i = 0; i < c->count; i++)
            put_bits(c->arg[IN2], i, i / 2);
        c->arg[OUT]->count = *room;
        check_fault_once(c);
        release(c);
    }
}

static void differences(void)
{
    for (EACH_ITEM(item, KIND(BYTES_3) | KIND(BYTES_128)))
        sweep_user(fold_of(&user_difference, item));
}

/* clang-format off */
CPRIM_CODE(examples,
    typedef struct { int32_t a, b; } affine;
    static affine compose(affine f, affine g)
    {
        affine h = {f.a * g.a, f.b * g.a + g.b};
        return h;
    }

    enum { ONES = 1000003 };
    static int32_t add_ones(int32_t a, int32_t b)
    {
        return a < 1 || a > ONES || b < 1 || b > ONES ? -1 : a + b;
    }

    static float add_floats(float a, float b) { return a + b; }

    typedef struct { uint8_t flags; double sum; float weight; } padded;
    static padded add_padded(padded a, padded b)
    {
        padded c = {(uint8_t)(a.flags ^ b.flags), a.sum + b.sum, a.weight + b.weight};
        return c;
    }
);
/* clang-format on */
CPRIM_OPERATOR(examples, compose, affine, {1, 0});
CPRIM_OPERATOR(examples, add_ones, int32_t, 0);
CPRIM_OPERATOR(examples, add_floats, float, 0);
CPRIM_OPERATOR(examples, add_padded, padded, {0, 0, 0});

static void composed_maps(void)
{
    const affine maps[] = {{2, 1}, {3, 0}, {1, 5}}, running[] = {{2, 1}, {6, 3}, {6, 8}};
    affine got[3], total;
    EXPECT_OK(cprim_inclusive_scan(context, CPRIM_IN_STRUCTS(maps, 3), CPRIM_OUT_STRUCTS(got, 3),
                                   CPRIM_USER_OP,
                                   &(cprim_scan_options){.function = CPRIM_FUNCTION(compose)}));
    EXPECT(memcmp(got, running, sizeof got) == 0);
    EXPECT_OK(cprim_reduce(context, CPRIM_IN_STRUCTS(maps, 3), CPRIM_OUT_STRUCTS(&total, 1), CPRIM_USER_OP,
                           &(cprim_reduce_options){.function = CPRIM_FUNCTION(compose)}));
    EXPECT(total.a == 6 && total.b == 8);
}

static atomic_int noted;

static void add_and_note(void *result, const void *const *arguments)
{
    CPRIM_FUNCTION(add_ones)->call(result, arguments);
    if (*(int32_t *)result < 0)
        noted++;
}

/* On the GPU, a stray operand can only show in the results. */
static void only_real_operands(void)
{
    cprim_function noting = without_loops(CPRIM_FUNCTION(add_ones));
    noting.call = add_and_note;
    int32_t *items = allocate(ONES * sizeof *items);
    for (int32_t i = 0; i < ONES; i++)
        items[i] = 1;
    array *ones = home_copy(CPRIM_IN(items, ONES));
    for (int32_t i = 0; i < ONES; i++)
        items[i] = i + 1;
    EXPECT_OK(cprim_inclusive_scan(context, in_of(ones), out_of(ones), CPRIM_USER_OP,
                                   &(cprim_scan_options){.function = &noting}));
    expect_items(ones, items);
    EXPECT(noted == 0);
    free(items);
}

static void bindings(void)
{
    static const primitive *const folds[] = {&user_reduce, &user_scan, &user_difference, &user_transform};
    for (EACH_ITEM(item, 0))
        for (EACH(fold, folds)) {
            cprim_function bound = without_loops(item->combine);
            sweep_user_sizes((call){*fold, item->type, .function = &bound});
        }
}

enum { FLOATS = 300007 };

/* A whole scan, then the sums of four rows. */
static void sum_floats(const float *items, float *sums)
{
    EXPECT_OK(cprim_inclusive_scan(context, CPRIM_IN(items, FLOATS), CPRIM_OUT(sums, FLOATS), CPRIM_USER_OP,
                                   &(cprim_scan_options){.function = CPRIM_FUNCTION(add_floats)}));
    EXPECT_OK(cprim_segmented_reduce(context, CPRIM_IN(items, FLOATS), cprim_rows(4, FLOATS / 4, 0),
                                     CPRIM_OUT(sums + FLOATS, 4), CPRIM_USER_OP,
                                     &(cprim_reduce_options){.function = CPRIM_FUNCTION(add_floats)}));
}

static void floats_repeat(void)
{
    static const uint32_t thread_counts[] = {1, 2, 7};
    const size_t bytes = (FLOATS + 4) * sizeof(float);
    float *items = allocate(bytes), *first = allocate(bytes), *again = allocate(bytes);
    for (size_t i = 0; i < FLOATS; i++)
        items[i] = (float)random_unit();
    sum_floats(items, first);
    double sum = 0, worst = 0;
    for (size_t i = 0; i < FLOATS; i++) {
        sum += items[i];
        worst = fmax(worst, fabs(first[i] - sum) / sum);
    }
    EXPECT(worst < 1e-5);
    for (EACH(threads, thread_counts)) {
        use_context((cprim_context_options){.backend = backend, .threads = *threads});
        sum_floats(items, again);
        EXPECT(memcmp((char *)first, (char *)again, bytes) == 0);
    }
    free(items);
    free(first);
    free(again);
}

/* A host function that is not its text: one field of its results is off by this much. */
static padded error;

static void add_padded_wrongly(void *result, const void *const *arguments)
{
    CPRIM_FUNCTION(add_padded)->call(result, arguments);
    *(padded *)result = add_padded(*(padded *)result, error);
}

static void verifying(void)
{
    enum { COUNT = 20002 }; /* even, so that an odd number of operations flips the flags */
    static const padded errors[] = {{.flags = 1}, {.sum = 1e-3}, {.weight = 1e-2F}};
    use_context((cprim_context_options){.backend = backend, .verify = true});
    padded *items = allocate(COUNT * sizeof *items), total;
    random_bytes(items, COUNT * sizeof *items);
    /* The sum climbs and then cancels; the weights all round the same way. */
    for (size_t i = 0; i < COUNT; i++) {
        items[i].sum = i < COUNT / 2 ? random_unit() / 3 : -items[i - COUNT / 2].sum;
        items[i].weight = 0.1F;
    }
    cprim_function function = *CPRIM_FUNCTION(add_padded);
    cprim_reduce_options options = {.function = &function};
    for (int bound = 0; bound < 2; bound++) {
        EXPECT_OK(cprim_reduce(context, CPRIM_IN_STRUCTS(items, COUNT), CPRIM_OUT_STRUCTS(&total, 1),
                               CPRIM_USER_OP, &options));
        function = without_loops(&function);
    }
    EXPECT(stats().verified_calls == 2);
    function.call = add_padded_wrongly;
    for (EACH(next, errors)) {
        error = *next;
        /* Unless the padding is known, a byte beside it may be taken for the end of a float. */
        function.clear_padding = error.flags ? CPRIM_FUNCTION(add_padded)->clear_padding : nullptr;
        if (error.flags && !function.clear_padding)
            continue;
        EXPECT_STATUS(cprim_reduce(context, CPRIM_IN_STRUCTS(items, COUNT), CPRIM_OUT_STRUCTS(&total, 1),
                                   CPRIM_USER_OP, &options),
                      CPRIM_ERROR_MISMATCH);
    }
    free(items);
}

static const point points[] = {
    {"reduce", reductions, 0},
    {"scan", scans, 0},
    {"segmented reduce", segmented_reductions, 0},
    {"segmented scan", segmented_scans, 0},
    {"reduce and scan by key", by_key, 0},
    {"an output too short for the runs", too_many_runs, 0},
    {"adjacent difference", differences, 0},
    {"affine maps compose from the left", composed_maps, 0},
    {"an operator sees only real items", only_real_operands, 0},
    {"functions without loops, as bindings give them", bindings, CPU_ONLY},
    {"float sums are accurate, and the same on any number of threads", floats_repeat, CPU_ONLY},
    {"verify mode allows rounding and padding, and nothing else", verifying, GPU_ONLY},
};
TEST_MAIN(points, FUNCTIONS)
