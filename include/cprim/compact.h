/* Select, partition and runs. Include <cprim/cprim.h>, which has the rules that all calls share. */
#ifndef CPRIM_COMPACT_H
#define CPRIM_COMPACT_H

#include <cprim/function.h>

/* The number of results depends on the data, so these functions write it to count: one 32- or 64-bit integer,
 * which can be the live count of a later call. An output need only be as long as its results, and the rest of
 * it is left untouched. If it is shorter, or if a count or a length is too large for its type, the call fails
 * with CPRIM_ERROR_DATA. Items keep their order and their bits. */

typedef struct cprim_compact_options {
    const cprim_function *equal; /**< an equality, for cprim_unique and cprim_unique_by_key */
    uint64_t reserved[7];
} cprim_compact_options;

/** out takes the items that pass, and may be in. indices takes their places, as 32- or 64-bit integers that
 * can hold n - 1. Either or both may be CPRIM_NO_OUT. */
CPRIM_API cprim_status cprim_select(cprim_context *ctx, cprim_in in, cprim_condition condition, cprim_out out,
                                    cprim_out indices, cprim_out count, const cprim_compact_options *options);

/** out takes the items that pass, count their number, and rest the others. If rest is CPRIM_NO_OUT, they
 * follow in out, which must then be as long as in; that form tests every item twice, and so is slower. */
CPRIM_API cprim_status cprim_partition(cprim_context *ctx, cprim_in in, cprim_condition condition,
                                       cprim_out out, cprim_out rest, cprim_out count,
                                       const cprim_compact_options *options);

/** Three ways: out takes the items that pass first, middle those of the others that pass second, and rest the
 *  remainder. counts takes two items: the sizes of the first two parts. If middle and rest are both
 * CPRIM_NO_OUT, all three parts go to out in turn. */
CPRIM_API cprim_status cprim_partition3(cprim_context *ctx, cprim_in in, cprim_condition first,
                                        cprim_condition second, cprim_out out, cprim_out middle,
                                        cprim_out rest, cprim_out counts,
                                        const cprim_compact_options *options);

/** index takes the place of the first item that passes, or -1: one 32- or 64-bit integer that can hold n - 1
 * as well as -1. The search stops early, so its time follows the place found. */
CPRIM_API cprim_status cprim_find(cprim_context *ctx, cprim_in in, cprim_condition condition, cprim_out index,
                                  const cprim_compact_options *options);

/** out takes the first item of each run of equal items, and may be in. */
CPRIM_API cprim_status cprim_unique(cprim_context *ctx, cprim_in in, cprim_out out, cprim_out count,
                                    const cprim_compact_options *options);

/** The same, and each key's value goes with it. Values may be opaque. Each output may be its input. */
CPRIM_API cprim_status cprim_unique_by_key(cprim_context *ctx, cprim_in keys, cprim_in values,
                                           cprim_out out_keys, cprim_out out_values, cprim_out count,
                                           const cprim_compact_options *options);

typedef struct cprim_run_length_options {
    bool repeats_only;           /**< leave out runs of one item */
    const cprim_function *equal; /**< an equality, in place of that of numbers */
    uint64_t reserved[6];
} cprim_run_length_options;

/** For each run of equal items: out takes its first item, lengths its length, and offsets its place in in.
 * Any of the three may be CPRIM_NO_OUT. lengths and offsets are 32- or 64-bit integers; offsets must be able
 * to hold n - 1. */
CPRIM_API cprim_status cprim_run_length_encode(cprim_context *ctx, cprim_in in, cprim_out out,
                                               cprim_out lengths, cprim_out offsets, cprim_out count,
                                               const cprim_run_length_options *options);

/** out takes lengths[i] copies of in[i], for each i in turn. The items may be opaque. lengths are 32- or
 * 64-bit integers, and may be 0; a negative one fails with CPRIM_ERROR_DATA. count may be CPRIM_NO_OUT. */
CPRIM_API cprim_status cprim_run_length_decode(cprim_context *ctx, cprim_in in, cprim_in lengths,
                                               cprim_out out, cprim_out count,
                                               const cprim_compact_options *options);

#endif
