/* Invalid calls are refused with a message that names the argument, and change nothing. */
#include "harness/harness.h"

enum { COUNT = 1000 };

/* Refuses c with one argument replaced; the message may name the culprit or what it disagrees with. */
static void refuse_with(call *c, slot s, array replacement, slot partner)
{
    char words[100];
    const char *const *names = c->primitive->arg_names;
    snprintf(words, sizeof words, "%s %s", names[s], names[partner]);
    array *original = c->arg[s];
    upload(c);
    c->arg[s] = &replacement;
    if (EXPECT_STATUS(run(c), CPRIM_ERROR_ARGUMENT))
        expect_message(context, words);
    c->arg[s] = original;
    compare(c);
}

/* The closing check shows that the context is still usable, and that the call was otherwise valid. */
static void spoil_each_argument(void (*spoil)(call *c, slot s))
{
    for (EACH_SAMPLE(sample)) {
        call spec = sized(*sample, COUNT);
        spec.flags |= ALIGNED;
        call *c = prepare(spec);
        for (slot s = 0; s < SLOTS; s++)
            if (c->arg[s] && !c->arg[s]->is_indirect)
                spoil(c, s);
        check(c);
        release(c);
    }
}

static void spoil_descriptor(call *c, slot s)
{
    array null = *c->arg[s], unknown = null, misaligned = null, too_short = null, too_long = null;
    null.data = nullptr;
    refuse_with(c, s, null, s);
    unknown.type = CPRIM_F64 + 50;
    refuse_with(c, s, unknown, s);
    misaligned.data = (char *)misaligned.data + 1;
    if (alignment_of(misaligned.type) > 1)
        refuse_with(c, s, misaligned, s);

    bool any_length = c->primitive == &fill || c->primitive == &iota || c->primitive == &scatter ||
                      c->primitive == &histogram_even;
    too_short.count--;
    if (s == SCALAR || s == STEP || (s >= OUT && !any_length && !c->arg[s]->bounded))
        refuse_with(c, s, too_short, s);
    too_long.count++;
    if (s == SCALAR || s == STEP)
        refuse_with(c, s, too_long, s);
}

static void descriptors(void)
{
    spoil_each_argument(spoil_descriptor);
}

static void spoil_by_overlap(call *c, slot s)
{
    for (slot o = OUT; o < SLOTS; o++) {
        if (o == s || !c->arg[o] || c->arg[o]->is_indirect)
            continue;
        bool may_be_out = o == OUT ? c->primitive->variations & IN_PLACE && (s == IN || s == IN2)
                                   : c->primitive->variations & VALUES_IN_PLACE && s == VALUES;
        array moved = *c->arg[s];
        const array *out = c->arg[o];
        size_t step = alignment_of(moved.type);
        moved.data = (char *)out->data + (bytes_of(out) - 1) / step * step;
        refuse_with(c, s, moved, o);
        moved.data = out->data;
        if (!may_be_out || size_of(moved.type) != size_of(out->type))
            refuse_with(c, s, moved, o);
    }
}

static void overlaps(void)
{
    spoil_each_argument(spoil_by_overlap);

    call *c = prepare((call){&inclusive_scan, CPRIM_U8, CPRIM_U64, .op = CPRIM_SUM, .count = COUNT});
    array in = *c->arg[IN];
    in.data = c->arg[OUT]->data;
    refuse_with(c, IN, in, OUT);
    release(c);
}

/* Neither inputs that overlap each other nor an output that just touches an input is an error. */
static void neighbours(void)
{
    array *a = new_array(CPRIM_U32, 3 * COUNT + 2, HOME, 0, false);
    uint32_t *base = a->data;
    upload_array(a);
    EXPECT_OK(cprim_transform(context, CPRIM_IN(base + COUNT, COUNT), CPRIM_IN(base + COUNT + 1, COUNT),
                              CPRIM_OUT(base, COUNT), CPRIM_XOR, nullptr));
    EXPECT_OK(cprim_transform(context, CPRIM_IN(base + COUNT, COUNT), CPRIM_IN(base + COUNT + 1, COUNT),
                              CPRIM_OUT(base + 2 * COUNT + 1, COUNT), CPRIM_XOR, nullptr));
    EXPECT_OK(cprim_synchronize(context));
    for (uint64_t i = 0; i < COUNT; i++) {
        put_bits(a, i, get_bits(a, COUNT + i) ^ get_bits(a, COUNT + i + 1));
        copy_item(a, 2 * COUNT + 1 + i, a, i);
    }
    compare_array(a, "the shared array");
    free_array(a);
}

static void disagreements(void)
{
    static const struct {
        const primitive *primitive;
        slot spoilt, partner;
        cprim_type type; /* its new type; without one, it loses an item */
    } rows[] = {
        {&reduce, OUT, IN, CPRIM_I16},
        {&reduce, SCALAR, OUT, CPRIM_I32},
        {&reduce, IN, IN, CPRIM_OPAQUE(4)},
        {&argmin, OUT, OUT, CPRIM_I16},
        {&argmin, OUT, OUT, CPRIM_F64},
        {&argmin, OUT2, IN, CPRIM_I32},
        {&segmented_reduce, OFFSETS, OFFSETS, CPRIM_U16},
        {&segmented_reduce, OFFSETS, OFFSETS, CPRIM_F32},
        {&segmented_argmin, ENDS, OFFSETS, CPRIM_I64},
        {&segmented_argmin, ENDS, OFFSETS, 0},
        {&segmented_argmax, IN, IN, CPRIM_OPAQUE(8)},
        {&inclusive_scan, OUT, IN, CPRIM_F16},
        {&exclusive_scan, SCALAR, OUT, CPRIM_I64},
        {&adjacent_difference, OUT, IN, CPRIM_I16},
        {&sort, IN, IN, CPRIM_OPAQUE(4)},
        {&sort, OUT, IN, CPRIM_U32},
        {&sort_pairs, VALUES, IN, 0},
        {&sort_pairs, OUT2, VALUES, CPRIM_OPAQUE(11)},
        {&argsort, OUT2, OUT2, CPRIM_U16},
        {&topk, OUT, IN, CPRIM_I32},
        {&topk, OUT2, OUT2, CPRIM_F64},
        {&topk_pairs, VALUES, IN, 0},
        {&merge, IN2, IN, CPRIM_I32},
        {&merge, OUT, IN, CPRIM_I32},
        {&merge_pairs, VALUES, IN, 0},
        {&merge_pairs, VALUES2, IN2, 0},
        {&merge_pairs, VALUES2, VALUES, CPRIM_OPAQUE(11)},
        {&merge_pairs, OUT2, VALUES, CPRIM_OPAQUE(11)},
        {&transform, IN2, IN, 0},
        {&transform, OUT, OUT, CPRIM_OPAQUE(4)},
        {&fill, SCALAR, OUT, CPRIM_I32},
        {&iota, STEP, OUT, CPRIM_F64},
        {&gather, IN2, IN2, CPRIM_F32},
        {&gather, OUT, IN, CPRIM_I64},
        {&scatter, IN2, IN2, CPRIM_U8},
        {&scatter, IN2, IN, 0},
    };
    for (EACH(row, rows)) {
        call *c = prepare(sample_of(row->primitive, COUNT));
        array replacement = *c->arg[row->spoilt];
        if (row->type)
            replacement.type = row->type;
        else
            replacement.count--;
        refuse_with(c, row->spoilt, replacement, row->partner);
        release(c);
    }
}

static void operators_and_options(void)
{
    static const struct {
        const primitive *primitive;
        cprim_op op;
    } rows[] = {
        {&reduce, CPRIM_DEFAULT_OP},       {&reduce, CPRIM_SUBTRACT},      {&reduce, (cprim_op)99},
        {&segmented_reduce, CPRIM_OR},     {&inclusive_scan, CPRIM_AND},   {&exclusive_scan, CPRIM_DIVIDE},
        {&adjacent_difference, CPRIM_ABS}, {&transform, CPRIM_DEFAULT_OP}, {&transform, CPRIM_XOR},
    };
    for (EACH(row, rows)) {
        call *c = prepare(sample_of(row->primitive, COUNT));
        c->op = row->op;
        check_refused(c, CPRIM_ERROR_ARGUMENT, "op");
        release(c);
    }
    for (EACH_SAMPLE(sample)) {
        call *c = prepare(sized(*sample, COUNT));
        EXPECT_STATUS(c->primitive->run(nullptr, c), CPRIM_ERROR_ARGUMENT);
        expect_message(nullptr, "ctx context");
        c->flags |= RESERVED;
        check_refused(c, CPRIM_ERROR_ARGUMENT, "options reserved");
        release(c);
    }
}

#define EXPECT_REFUSED(status, words)                                                                        \
    (EXPECT_STATUS(status, CPRIM_ERROR_ARGUMENT) ? expect_message(context, words) : (void)0)

static void odd_descriptions(void)
{
    int32_t x[6] = {0}, y[6] = {1, 2, 3, 4, 5, 6};
    cprim_in in = CPRIM_IN(x, 6);
    cprim_out out = CPRIM_OUT(y, 6);
    EXPECT(!strcmp(cprim_last_error(context), ""));
    EXPECT_REFUSED(cprim_reduce(context, CPRIM_NO_IN, out, CPRIM_SUM, nullptr), "in");
    EXPECT_REFUSED(cprim_reduce(context, CPRIM_IN(x, UINT64_MAX / 2), out, CPRIM_SUM, nullptr), "in");
    EXPECT_REFUSED(cprim_argmin(context, in, CPRIM_NO_OUT, out, nullptr), "index");
    EXPECT_REFUSED(cprim_transform(context, in, CPRIM_NO_IN, out, CPRIM_SUM, nullptr), "b");
    EXPECT_REFUSED(cprim_transform(context, in, in, out, CPRIM_ABS, nullptr), "b");
    EXPECT_REFUSED(cprim_transform(context, in, CPRIM_NO_IN, out, CPRIM_DEFAULT_OP, nullptr), "op");
    EXPECT_REFUSED(cprim_transform(context, in, CPRIM_NO_IN, out, (cprim_op)99, nullptr), "op");
    EXPECT_REFUSED(cprim_copy(context, in, CPRIM_OUT(y, 5)), "out");
    EXPECT_REFUSED(cprim_copy(context, in, CPRIM_OUT_AS(y, 6, CPRIM_U32)), "in out");

    EXPECT_REFUSED(cprim_sort(context, in, out, &(cprim_sort_options){.begin_bit = 3, .end_bit = 2}),
                   "begin_bit");
    EXPECT_REFUSED(cprim_sort(context, in, out, &(cprim_sort_options){.end_bit = 33}), "end_bit");
    EXPECT_REFUSED(cprim_sort(context, CPRIM_IN_AS(x, 6, CPRIM_F32), CPRIM_OUT_AS(y, 6, CPRIM_F32),
                              &(cprim_sort_options){.end_bit = 8}),
                   "end_bit");
    EXPECT_REFUSED(cprim_topk(context, in, CPRIM_NO_OUT, CPRIM_NO_OUT, 1, nullptr), "indices");
    EXPECT_REFUSED(
        cprim_segmented_topk(context, in, cprim_rows(2, 3, 0), out, CPRIM_NO_OUT, 1ull << 63, nullptr), "k");

    /* Rows that pass the end, overlap, or wrap round 2^64. */
    const cprim_segments invalid[] = {cprim_rows(2, 3, 4), cprim_rows(2, 3, 2), cprim_rows(3, 1, 1ull << 63)};
    for (EACH(segments, invalid))
        EXPECT_REFUSED(cprim_segmented_reduce(context, in, *segments, out, CPRIM_SUM, nullptr), "segments");
    EXPECT(!memcmp(y, (int32_t[]){1, 2, 3, 4, 5, 6}, sizeof y));
}

static void odd_compactions(void)
{
    int32_t x[4] = {0}, y[4] = {1, 2, 3, 4}, z[4], counts[2] = {77, 77};
    uint8_t bytes[4] = {1, 1, 1, 1};
    cprim_in in = CPRIM_IN(x, 4), opaque = CPRIM_IN_AS(x, 4, CPRIM_OPAQUE(4)), keys = CPRIM_IN(bytes, 4);
    cprim_out out = CPRIM_OUT(y, 4), more = CPRIM_OUT(z, 4), count = CPRIM_OUT(counts, 1),
              none = CPRIM_NO_OUT;
    cprim_out floats = CPRIM_OUT_AS(z, 4, CPRIM_F32), opaque_out = CPRIM_OUT_AS(y, 4, CPRIM_OPAQUE(4));
    cprim_condition flagged = cprim_flagged(keys), less = cprim_compared(CPRIM_LESS, CPRIM_IN(x, 1));

    const cprim_condition invalid[] = {cprim_flagged(in),
                                       cprim_flagged(CPRIM_IN(bytes, 3)),
                                       cprim_flagged(CPRIM_NO_IN),
                                       cprim_compared(CPRIM_LESS, in),
                                       cprim_compared(CPRIM_LESS, CPRIM_IN(bytes, 1)),
                                       cprim_compared((cprim_test)99, CPRIM_IN(x, 1))};
    for (EACH(condition, invalid)) {
        EXPECT_REFUSED(cprim_select(context, in, *condition, out, none, count, nullptr), "condition");
        EXPECT_REFUSED(
            cprim_partition3(context, in, less, *condition, out, none, none, CPRIM_OUT(counts, 2), nullptr),
            "second");
    }
    EXPECT_REFUSED(cprim_select(context, opaque, less, opaque_out, none, count, nullptr), "in");
    EXPECT_REFUSED(cprim_select(context, in, less, floats, none, count, nullptr), "out");
    EXPECT_REFUSED(cprim_select(context, in, less, out, floats, count, nullptr), "indices");
    EXPECT_REFUSED(cprim_select(context, in, less, out, none, none, nullptr), "count");
    EXPECT_REFUSED(cprim_select(context, in, less, out, none, floats, nullptr), "count");
    EXPECT_REFUSED(cprim_partition(context, in, flagged, CPRIM_OUT(y, 3), none, count, nullptr), "out");
    EXPECT_REFUSED(cprim_partition(context, in, flagged, CPRIM_OUT(x, 4), more, count, nullptr), "overlaps");
    EXPECT_REFUSED(
        cprim_partition3(context, in, less, flagged, out, more, none, CPRIM_OUT(counts, 2), nullptr), "rest");
    EXPECT_REFUSED(cprim_partition3(context, in, less, flagged, out, none, none, count, nullptr), "counts");
    EXPECT_REFUSED(cprim_unique(context, opaque, opaque_out, count, nullptr), "in");
    EXPECT_REFUSED(cprim_unique_by_key(context, in, CPRIM_IN(x, 3), out, more, count, nullptr), "values");
    EXPECT_REFUSED(cprim_unique_by_key(context, in, in, out, floats, count, nullptr), "out_values");
    EXPECT_REFUSED(cprim_run_length_encode(context, in, out, floats, none, count, nullptr), "lengths");
    EXPECT_REFUSED(cprim_run_length_encode(context, in, CPRIM_OUT(x, 4), more, none, count, nullptr),
                   "overlaps");

    EXPECT_REFUSED(cprim_reduce_by_key(context, opaque, in, none, out, count, CPRIM_SUM, nullptr), "keys");
    EXPECT_REFUSED(cprim_reduce_by_key(context, keys, in, more, out, count, CPRIM_SUM, nullptr), "out_keys");
    EXPECT_REFUSED(cprim_reduce_by_key(context, keys, in, none, out, count, CPRIM_DIVIDE, nullptr), "op");
    EXPECT_REFUSED(cprim_scan_by_key(context, CPRIM_IN(bytes, 3), in, out, CPRIM_SUM, nullptr), "values");
    EXPECT_REFUSED(cprim_scan_by_key(context, CPRIM_IN(y, 4), in, out, CPRIM_SUM, nullptr), "overlaps");
    EXPECT_REFUSED(
        cprim_segmented_scan(context, in, cprim_rows(1, 2, 0), CPRIM_OUT(y, 3), CPRIM_SUM, nullptr), "out");
    cprim_scan_options with_total = {.with_total = true};
    EXPECT_REFUSED(cprim_exclusive_scan(context, in, out, CPRIM_SUM, &with_total), "out");
    EXPECT_REFUSED(cprim_inclusive_scan(context, CPRIM_IN(x, 3), out, CPRIM_SUM, &with_total), "with_total");
    EXPECT(!memcmp(y, (int32_t[]){1, 2, 3, 4}, sizeof y) && counts[0] == 77);
}

/* A query checks arguments, so it reaches sizes that could not be allocated here. */
static void narrow_indices(void)
{
    EXPECT_OK(cprim_workspace_query_begin(context));
    for (cprim_type type = CPRIM_I32; type <= CPRIM_U32; type++) {
        uint64_t most = type == CPRIM_I32 ? 1ull << 31 : 1ull << 32;
        call *c = create((call){&argmax, CPRIM_U8, type, .count = most, .where = NOWHERE});
        EXPECT_OK(run(c));
        c->arg[IN]->count++;
        EXPECT_REFUSED(run(c), "index");
        release(c);
    }
    EXPECT_OK(cprim_workspace_query_end(context, &(size_t){0}));
}

static const point points[] = {
    {"null, misaligned, untyped and short arrays", descriptors, 0},
    {"overlap with an output", overlaps, 0},
    {"inputs may overlap, and outputs may touch them", neighbours, 0},
    {"types and counts that disagree", disagreements, NO_KERNELS},
    {"operators, reserved options and a null context", operators_and_options, NO_KERNELS},
    {"missing arrays and impossible rows", odd_descriptions, NO_KERNELS},
    {"invalid conditions, keys and outputs of results", odd_compactions, NO_KERNELS},
    {"an index type too narrow for the count", narrow_indices, NO_KERNELS},
};
TEST_MAIN(points)
