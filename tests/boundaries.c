/* Every primitive just below and above 2^31 and 2^32 items. The first size only tests the rules. */
#include "periodic.h"

static const uint64_t sizes[] = {3 * PERIOD, (1ULL << 31) - 2, (1ULL << 31) - 2 + PERIOD, (1ULL << 32) - 4,
                                 (1ULL << 32) - 4 + PERIOD};

#define BYTE CPRIM_U8
#define BY_SEGMENT .other = PLACE, .other_count = SEGMENTS
#define AS_ONE_ROW .form = BY_ROWS, .other_count = 1
#define SEGMENTED [IN] = REPEATED, [OFFSETS] = CHAINED
#define COUNTED [OUT_COUNT] = SCALED
#define REPEATED_PAIRS [VALUES] = REPEATED, [OUT] = REPEATED, [OUT2] = REPEATED

static const struct row {
    const char *variant;
    call spec;
    rule rules[SLOTS];
} rows[] = {
    {"", {&reduce, BYTE, CPRIM_U64, .op = CPRIM_SUM}, {[IN] = REPEATED, [OUT] = SCALED}},
    {"", {&argmin, CPRIM_I8, .result = PLACE}, {[IN] = LAST, [OUT] = SHIFTED}},
    {"", {&argmax, BYTE, .result = PLACE}, {[IN] = LAST, [OUT] = SHIFTED}},
    {"", {&segmented_reduce, BYTE, CPRIM_U32, BY_SEGMENT, .op = CPRIM_SUM}, {SEGMENTED, [OUT] = REPEATED}},
    {" of as many rows",
     {&segmented_reduce, BYTE, .op = CPRIM_SUM, .other_count = PERIOD, .form = BY_ROWS},
     {[IN] = REPEATED, [OUT] = REPEATED}},
    {"",
     {&segmented_argmin, BYTE, CPRIM_I32, BY_SEGMENT, .form = BY_RANGES},
     {[IN] = REPEATED, [OFFSETS] = ADVANCING, [ENDS] = ADVANCING, [OUT] = REPEATED, [OUT2] = REPEATED}},
    {"",
     {&segmented_argmax, BYTE, PLACE, BY_SEGMENT, .flags = ABSOLUTE, .shape = EVEN},
     {SEGMENTED, [OUT] = ADVANCING, [OUT2] = REPEATED}},
    {"",
     {&reduce_by_key, BYTE, .other = BYTE, .op = CPRIM_SUM, .marks = ALL_MARKED, .left_out = SLOT(OUT2)},
     {[IN] = REPEATED, [IN2] = SEAMED, [OUT] = REPEATED, COUNTED}},

    {"", {&inclusive_scan, BYTE, .op = CPRIM_SUM}, {[IN] = REPEATED, [OUT] = ACCUMULATING}},
    {"",
     {&exclusive_scan, BYTE, .op = CPRIM_SUM, .flags = IN_PLACE},
     {[IN] = REPEATED, [OUT] = ACCUMULATING}},
    {"", {&segmented_scan, BYTE, BY_SEGMENT, .op = CPRIM_SUM}, {SEGMENTED, [OUT] = REPEATED}},
    {"",
     {&scan_by_key, BYTE, .other = BYTE, .op = CPRIM_SUM, .flags = IN_PLACE, .marks = FEW_MARKED},
     {[IN] = REPEATED, [IN2] = SEAMED, [OUT] = REPEATED}},
    {"", {&adjacent_difference, .type = BYTE}, {[IN] = SEAMED, [OUT] = REPEATED}},

    {"", {&sort, BYTE, .flags = IN_PLACE, .keys = UNIFORM}, {[IN] = REPEATED, [OUT] = STRETCHED}},
    {"",
     {&sort_pairs, BYTE, .flags = IN_PLACE | VALUES_IN_PLACE, .keys = UNIFORM},
     {[IN] = REPEATED, [VALUES] = REPEATED, [OUT] = STRETCHED, [OUT2] = TIED}},
    {"",
     {&argsort, BYTE, PLACE, .flags = IN_PLACE, .keys = UNIFORM},
     {[IN] = REPEATED, [OUT] = STRETCHED, [OUT2] = TIED_PLACES}},
    {"", {&segmented_sort, BYTE, BY_SEGMENT, .flags = IN_PLACE}, {SEGMENTED, [OUT] = REPEATED}},
    {" of one row",
     {&segmented_sort, BYTE, AS_ONE_ROW, .flags = IN_PLACE, .keys = UNIFORM},
     {[IN] = REPEATED, [OUT] = STRETCHED}},
    {"",
     {&segmented_sort_pairs, BYTE, BY_SEGMENT, .flags = IN_PLACE | VALUES_IN_PLACE},
     {SEGMENTED, REPEATED_PAIRS}},
    {"", {&segmented_argsort, BYTE, PLACE, BY_SEGMENT, .flags = IN_PLACE}, {SEGMENTED, REPEATED_PAIRS}},
    {"", {&topk, BYTE, PLACE, .k = 100}, {[IN] = LAST, [OUT2] = SHIFTED}},
    {"", {&topk_pairs, BYTE, .k = 3000}, {[IN] = LAST, [VALUES] = LAST}},
    {"", {&segmented_topk, BYTE, PLACE, BY_SEGMENT, .k = 2}, {SEGMENTED, REPEATED_PAIRS}},
    {" of one row", {&segmented_topk, BYTE, PLACE, AS_ONE_ROW, .k = 9000}, {[IN] = LAST, [OUT2] = SHIFTED}},
    {"", {&segmented_topk_pairs, BYTE, BY_SEGMENT, .k = 2}, {SEGMENTED, REPEATED_PAIRS}},
    {"",
     {&merge, BYTE, .count = PERIOD - 999, .other_count = 999},
     {[IN] = STRETCHED, [IN2] = STRETCHED, [OUT] = STRETCHED}},
    {"",
     {&merge_pairs, BYTE, .other = BYTE, .count = 20000, .other_count = PERIOD - 20000},
     {STRETCHED, STRETCHED, STRETCHED, STRETCHED, [OUT] = STRETCHED, [OUT2] = STRETCHED}},

    {"",
     {&lower_bound, BYTE, PLACE, .count = 999, .other_count = PERIOD, .keys = UNIFORM},
     {[IN] = STRETCHED, [OUT] = SCALED}},
    {"",
     {&upper_bound, BYTE, PLACE, .count = 999, .other_count = PERIOD, .keys = UNIFORM},
     {[IN] = STRETCHED, [OUT] = SCALED}},
    {" of as many needles",
     {&lower_bound, BYTE, CPRIM_U32, .other_count = 9},
     {[IN2] = REPEATED, [OUT] = REPEATED}},
    {"",
     {&segmented_lower_bound, BYTE, PLACE, BY_SEGMENT, .count = SEGMENTS, .needle_form = BY_ROWS,
      .k = PERIOD},
     {SEGMENTED, [IN2] = REPEATED, [OUT] = REPEATED}},
    {"",
     {&segmented_upper_bound, BYTE, PLACE, BY_SEGMENT, .count = SEGMENTS, .flags = ABSOLUTE,
      .needle_form = BY_ROWS, .k = PERIOD},
     {SEGMENTED, [IN2] = REPEATED, [OUT] = ADVANCING}},

    {"",
     {&selection, BYTE, .tests = {CPRIM_NOT_EQUAL}, .marks = ALL_MARKED, .left_out = SLOT(OUT2)},
     {[IN] = REPEATED, [OUT] = REPEATED, COUNTED}},
    {" of places",
     {&selection, BYTE, PLACE, .marks = FEW_MARKED},
     {[IN] = REPEATED, [IN2] = REPEATED, [OUT] = REPEATED, [OUT2] = ADVANCING, COUNTED}},
    {"",
     {&partition, BYTE, .tests = {CPRIM_EQUAL}, .marks = NONE_MARKED},
     {[IN] = REPEATED, REPEATED_PAIRS, COUNTED}},
    {"",
     {&partition3, BYTE, .tests = {CPRIM_EQUAL, CPRIM_LESS}, .marks = EIGHTH_MARKED},
     {[IN] = REPEATED, REPEATED_PAIRS, [OUT3] = REPEATED, COUNTED}},
    {"", {&unique, BYTE, .marks = ALL_MARKED}, {[IN] = SEAMED, [OUT] = REPEATED, COUNTED}},
    {"",
     {&unique_by_key, BYTE, .other = BYTE, .marks = EIGHTH_MARKED},
     {[IN] = SEAMED, REPEATED_PAIRS, COUNTED}},
    {"",
     {&run_length_encode, BYTE, CPRIM_U32, PLACE, .marks = FEW_MARKED},
     {[IN] = SEAMED, REPEATED_PAIRS, [OUT3] = ADVANCING, COUNTED}},
    {"",
     {&run_length_decode, BYTE, .other = CPRIM_I32, .other_count = SEGMENTS},
     {[IN] = REPEATED, [IN2] = REPEATED, [OUT] = REPEATED, COUNTED}},
    {" of as many runs",
     {&run_length_decode, BYTE, .other = CPRIM_I32, .count = 999, .other_count = PERIOD},
     {[IN] = REPEATED, [IN2] = REPEATED, [OUT] = REPEATED, COUNTED}},
    {"", {&find, BYTE, PLACE, .marks = FEW_MARKED}, {[IN] = LAST, [IN2] = LAST, [OUT_COUNT] = SHIFTED}},

    {"", {&histogram_even, BYTE, PLACE, CPRIM_I32, .k = 100}, {[IN] = REPEATED, [OUT] = SCALED}},
    {"", {&histogram_edges, BYTE, PLACE, CPRIM_I32, .k = 100}, {[IN] = REPEATED, [OUT] = SCALED}},

    {"",
     {&transform, BYTE, .op = CPRIM_SUM, .flags = IN_PLACE},
     {[IN] = REPEATED, [IN2] = REPEATED, [OUT] = REPEATED}},
    {"", {&fill, .type = BYTE}, {[OUT] = REPEATED}},
    {"", {&iota, .type = BYTE}, {[OUT] = ADVANCING}},
    {"",
     {&gather, BYTE, .other = PLACE, .count = 999, .other_count = PERIOD},
     {[IN] = LAST, [IN2] = SHIFTED}},
    {" of as many indices",
     {&gather, BYTE, .other = CPRIM_U32, .other_count = 999},
     {[IN2] = REPEATED, [OUT] = REPEATED}},
    {"",
     {&scatter, BYTE, .other = PLACE, .count = 9999, .other_count = PERIOD - 9999},
     {[IN2] = SHIFTED, [OUT] = LAST}},
    {" of as many indices", {&scatter, BYTE, .other = CPRIM_U32}, {[IN] = REPEATED, [IN2] = REPEATED}},
    {"",
     {&batch_copy, BYTE, .other = CPRIM_U32, .other_count = SEGMENTS},
     {POINTING, POINTING, REPEATED, REPEATED, [OUT] = REPEATED}},
    {" of as many buffers",
     {&batch_copy, BYTE, .other = CPRIM_U32, .other_count = PERIOD},
     {POINTING, POINTING, REPEATED, REPEATED, [OUT] = REPEATED}},
};

static point points[LENGTH(rows) * LENGTH(sizes)];

static void check_point(void)
{
    const size_t i = (size_t)(running_point - points);
    const struct row *row = &rows[i / LENGTH(sizes)];
    check_periodic(row->spec, row->rules, sizes[i % LENGTH(sizes)]);
}

int main(int argc, char **argv)
{
    (void)argc;
    static char names[LENGTH(points)][80];
    for (size_t i = 0; i < LENGTH(points); i++) {
        const struct row *row = &rows[i / LENGTH(sizes)];
        snprintf(names[i], sizeof names[i], "%s%s, %" PRIu64 " items", row->spec.primitive->name,
                 row->variant, sizes[i % LENGTH(sizes)]);
        points[i] = (point){names[i], check_point, i % LENGTH(sizes) ? HEAVY : 0};
    }
    for (EACH_SAMPLE(sample)) {
        bool has_row = false;
        for (EACH(row, rows))
            has_row |= row->spec.primitive == sample->primitive;
        if (!has_row)
            bail_out("%s has no row", sample->primitive->name);
    }
    int status = run_points(points, LENGTH(points), 0, argv);
    free_kept_memory();
    return status;
}
