/* A typical call of each primitive. The runtime tests put every one of them through every situation. */
#include "harness.h"

const call samples[] = {
    {&reduce, CPRIM_I32, CPRIM_I64, .op = CPRIM_SUM, .flags = INITIAL},
    {&argmin, CPRIM_F32, .result = CPRIM_I64},
    {&argmax, CPRIM_U16, .result = CPRIM_U32},
    {&segmented_reduce, CPRIM_F32, .other = CPRIM_I32, .op = CPRIM_SUM, .flags = INITIAL, .shape = POWER_LAW},
    {&segmented_argmin, CPRIM_I64, CPRIM_I32, CPRIM_U64, .form = BY_RANGES, .shape = MOSTLY_EMPTY},
    {&segmented_argmax, CPRIM_F64, CPRIM_I64, .form = BY_PITCHED_ROWS},
    {&inclusive_scan, CPRIM_F32, .op = CPRIM_SUM},
    {&exclusive_scan, CPRIM_U64, .op = CPRIM_SUM, .flags = INITIAL},
    {&adjacent_difference, .type = CPRIM_I32},
    {&sort, CPRIM_F32, .keys = SPECIAL_VALUES},
    {&sort_pairs, CPRIM_U32, CPRIM_OPAQUE(12), .keys = ZIPF},
    {&argsort, CPRIM_I64, CPRIM_U32, .flags = DESCENDING},
    {&segmented_sort, CPRIM_U32, .other = CPRIM_I32, .shape = POWER_LAW},
    {&segmented_sort_pairs, CPRIM_I16, CPRIM_U64, CPRIM_U64, .form = BY_RANGES, .shape = ONE_GIANT},
    {&segmented_argsort, CPRIM_F64, CPRIM_I64, .form = BY_PITCHED_ROWS},
    {&topk, CPRIM_F32, CPRIM_I64, .keys = NORMAL, .k = 100},
    {&topk_pairs, CPRIM_U64, CPRIM_OPAQUE(3), .flags = SMALLEST, .k = 3000},
    {&segmented_topk, CPRIM_BF16, CPRIM_I32, CPRIM_I32, .shape = POWER_LAW, .k = 3},
    {&segmented_topk_pairs, CPRIM_I32, CPRIM_F32, .form = BY_ROWS, .k = 2},
    {&merge, .type = CPRIM_F32},
    {&merge_pairs, CPRIM_U32, .other = CPRIM_OPAQUE(12)},
    {&selection, CPRIM_F32, CPRIM_I32, .tests = {CPRIM_LESS}, .marks = HALF_MARKED},
    {&partition, CPRIM_OPAQUE(12), .marks = HALF_MARKED, .left_out = JOINT},
    {&partition3, CPRIM_I16, .tests = {CPRIM_FLAGGED, CPRIM_GREATER}, .marks = EIGHTH_MARKED},
    {&unique, CPRIM_F64, .marks = EIGHTH_MARKED},
    {&unique_by_key, CPRIM_U32, .other = CPRIM_OPAQUE(3), .marks = HALF_MARKED},
    {&run_length_encode, CPRIM_U8, CPRIM_U32, CPRIM_I64, .marks = PATCHY},
    {&reduce_by_key, CPRIM_F32, .other = CPRIM_U32, .op = CPRIM_SUM, .marks = EIGHTH_MARKED},
    {&scan_by_key, CPRIM_I32, CPRIM_I64, CPRIM_F32, .op = CPRIM_SUM, .flags = INITIAL, .marks = PATCHY},
    {&segmented_scan, CPRIM_F32, .other = CPRIM_I32, .op = CPRIM_SUM, .shape = POWER_LAW, .exclusive = true},
    {&find, CPRIM_F64, CPRIM_I64, .tests = {CPRIM_GREATER}, .marks = HARDLY_ANY_MARKED},
    {&histogram_even, CPRIM_F32, CPRIM_U32, CPRIM_F64, .k = 300},
    {&histogram_edges, CPRIM_I16, CPRIM_I64, CPRIM_I32, .k = 1000,
     .histogram = {.channels = 4, .active_channels = 3}},
    {&lower_bound, CPRIM_F32, CPRIM_I64, .keys = SPECIAL_VALUES},
    {&upper_bound, CPRIM_U64, CPRIM_I32, .flags = DESCENDING, .keys = FEW_DISTINCT},
    {&segmented_lower_bound, CPRIM_F64, CPRIM_I64, CPRIM_U64, .shape = POWER_LAW},
    {&segmented_upper_bound, CPRIM_I16, CPRIM_U32, CPRIM_I32, .needle_form = BY_RANGES},
    {&run_length_decode, CPRIM_U32, .other = CPRIM_I32, .shape = ONE_GIANT},
    {&batch_copy, CPRIM_U8, .other = CPRIM_U64, .form = BY_RANGES, .shape = ONE_GIANT},
    {&transform, CPRIM_F32, .other = CPRIM_I16, .op = CPRIM_PRODUCT},
    {&fill, .type = CPRIM_U32},
    {&iota, CPRIM_I64, .flags = INITIAL | STEPPED},
    {&gather, CPRIM_F64, .other = CPRIM_U32},
    {&scatter, CPRIM_OPAQUE(3), .other = CPRIM_I64},
    {0},
};

size_t sample_count(void)
{
    return LENGTH(samples) - 1;
}

call sample_of(const primitive *p, uint64_t count)
{
    for (EACH_SAMPLE(sample))
        if (sample->primitive == p)
            return sized(*sample, count);
    bail_out("%s has no sample", p->name);
}
