/* Sort, top-k, merge and search. Include <cprim/cprim.h>, which has the rules that all calls share. */
#ifndef CPRIM_ORDER_H
#define CPRIM_ORDER_H

#include <cprim/function.h>

typedef struct cprim_sort_options {
    bool descending;
    bool absolute_indices; /**< count from the array's start, not the segment's */
    /** Integer keys compare by bits [begin_bit, end_bit) alone, a signed key's top bit counting as negative.
     *  Both 0 means all bits. */
    uint16_t begin_bit, end_bit;
    const cprim_function *less; /**< a comparator, in place of the order of numbers */
    uint64_t reserved[6];
} cprim_sort_options;

/** Sorts keys into out, which has their type and may be keys itself. Every sort is stable, descending too,
 * and changes no key's bits. But with no values or indices, equal floats are ordered too: -0 before +0, and
 * NaNs by their bits as unsigned integers; descending is the mirror of that. */
CPRIM_API cprim_status cprim_sort(cprim_context *ctx, cprim_in keys, cprim_out out,
                                  const cprim_sort_options *options);

/** The same, and each key's value goes with it. Values may be opaque. Each output may be its input. */
CPRIM_API cprim_status cprim_sort_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                        cprim_out out_keys, cprim_out out_values,
                                        const cprim_sort_options *options);

/** indices[i] = where the key that sorts to place i lies. indices are 32- or 64-bit integers that can hold
 *  n - 1. out_keys takes the sorted keys and may be keys, or is CPRIM_NO_OUT. */
CPRIM_API cprim_status cprim_argsort(cprim_context *ctx, cprim_in keys, cprim_out indices, cprim_out out_keys,
                                     const cprim_sort_options *options);

/** The same three inside each segment. An item outside every segment counts as a segment of its own, so gaps
 *  are copied. Fails with CPRIM_ERROR_DATA if offsets descend or pass the end of keys. */
CPRIM_API cprim_status cprim_segmented_sort(cprim_context *ctx, cprim_in keys, cprim_segments segments,
                                            cprim_out out, const cprim_sort_options *options);
CPRIM_API cprim_status cprim_segmented_sort_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                                  cprim_segments segments, cprim_out out_keys,
                                                  cprim_out out_values, const cprim_sort_options *options);
CPRIM_API cprim_status cprim_segmented_argsort(cprim_context *ctx, cprim_in keys, cprim_segments segments,
                                               cprim_out indices, cprim_out out_keys,
                                               const cprim_sort_options *options);

typedef struct cprim_topk_options {
    bool smallest;         /**< by default the largest win, and NaN is largest */
    bool unsorted;         /**< the same k items, in any order */
    bool absolute_indices; /**< count from the array's start, not the segment's */
    uint64_t reserved[7];
} cprim_topk_options;

/** The first k items of a stable descending (or, for the smallest, ascending) sort, so ties go to the lowest
 *  index. One of out_keys and indices may be CPRIM_NO_OUT. indices are 32- or 64-bit integers that can hold
 *  n - 1. With fewer than k items, the remaining indices are -1 (all ones) and those keys are left untouched.
 */
CPRIM_API cprim_status cprim_topk(cprim_context *ctx, cprim_in keys, cprim_out out_keys, cprim_out indices,
                                  uint64_t k, const cprim_topk_options *options);

/** The same with each key's value, which may be opaque, in place of its index. out_keys may be CPRIM_NO_OUT.
 */
CPRIM_API cprim_status cprim_topk_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                        cprim_out out_keys, cprim_out out_values, uint64_t k,
                                        const cprim_topk_options *options);

/** The same for each segment, whose results are items [s * k, s * k + k) of the outputs.
 *  Fails with CPRIM_ERROR_DATA if offsets descend or pass the end of keys. */
CPRIM_API cprim_status cprim_segmented_topk(cprim_context *ctx, cprim_in keys, cprim_segments segments,
                                            cprim_out out_keys, cprim_out indices, uint64_t k,
                                            const cprim_topk_options *options);
CPRIM_API cprim_status cprim_segmented_topk_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                                  cprim_segments segments, cprim_out out_keys,
                                                  cprim_out out_values, uint64_t k,
                                                  const cprim_topk_options *options);

typedef struct cprim_merge_options {
    bool descending;            /**< the inputs descend, and so does the output */
    const cprim_function *less; /**< a comparator, in place of the order of numbers */
    uint64_t reserved[6];
} cprim_merge_options;

/** Merges two sorted arrays of one type, taking ties from a. Unsorted inputs give unspecified contents. */
CPRIM_API cprim_status cprim_merge(cprim_context *ctx, cprim_in a, cprim_in b, cprim_out out,
                                   const cprim_merge_options *options);

/** The same, and each key's value goes with it. The values have one type, which may be opaque. */
CPRIM_API cprim_status cprim_merge_pairs(cprim_context *ctx, cprim_in a_keys, cprim_in a_values,
                                         cprim_in b_keys, cprim_in b_values, cprim_out out_keys,
                                         cprim_out out_values, const cprim_merge_options *options);

typedef struct cprim_search_options {
    bool descending;            /**< the sorted array descends */
    bool absolute_indices;      /**< count from the array's start, not the segment's */
    const cprim_function *less; /**< a comparator, in place of the order of numbers */
    uint64_t reserved[6];
} cprim_search_options;

/** indices[i] = how many items of sorted go before needles[i]: the first place where it could be inserted.
 *  needles have sorted's type, and may come in any order; neighbours that are close in value, as sorted
 * needles are, are found fastest. indices are 32- or 64-bit integers that can hold sorted's count. Each input
 * may have a live count of its own. If sorted is not sorted, the indices are unspecified. */
CPRIM_API cprim_status cprim_lower_bound(cprim_context *ctx, cprim_in sorted, cprim_in needles,
                                         cprim_out indices, const cprim_search_options *options);

/** The same, counting the items that equal the needle too: the last place where it could be inserted. */
CPRIM_API cprim_status cprim_upper_bound(cprim_context *ctx, cprim_in sorted, cprim_in needles,
                                         cprim_out indices, const cprim_search_options *options);

/** The same two, with the needles of each of needle_segments sought in that segment of sorted. Both have the
 * same number of segments, in any forms. A needle outside every segment gets -1 (all ones). Fails with
 * CPRIM_ERROR_DATA if offsets descend or pass the end of their array. */
CPRIM_API cprim_status cprim_segmented_lower_bound(cprim_context *ctx, cprim_in sorted,
                                                   cprim_segments segments, cprim_in needles,
                                                   cprim_segments needle_segments, cprim_out indices,
                                                   const cprim_search_options *options);
CPRIM_API cprim_status cprim_segmented_upper_bound(cprim_context *ctx, cprim_in sorted,
                                                   cprim_segments segments, cprim_in needles,
                                                   cprim_segments needle_segments, cprim_out indices,
                                                   const cprim_search_options *options);

#endif
