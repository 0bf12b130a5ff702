/* Reductions. Include <cprim/cprim.h>, which has the rules that all calls share. */
#ifndef CPRIM_REDUCE_H
#define CPRIM_REDUCE_H

#include <cprim/function.h>

typedef struct cprim_reduce_options {
    cprim_in initial;               /**< one item of out's type; by default op's identity */
    const cprim_function *function; /**< the operator, with CPRIM_USER_OP */
    const cprim_function *equal;    /**< an equality of keys, for cprim_reduce_by_key */
    uint64_t reserved[4];
} cprim_reduce_options;

/** out[0] = initial op in[0] op ... op in[n - 1]. out's items are at least as wide as in's.
 *  The identities are 0 (sum, or, xor), 1 (product), all ones (and), and the type's highest (min) or lowest
 *  (max) value, which for floats is an infinity. */
CPRIM_API cprim_status cprim_reduce(cprim_context *ctx, cprim_in in, cprim_out out, cprim_op op,
                                    const cprim_reduce_options *options);

/** out[s] = the reduction of segment s, each from the initial value.
 *  Fails with CPRIM_ERROR_DATA if offsets descend or pass the end of in. */
CPRIM_API cprim_status cprim_segmented_reduce(cprim_context *ctx, cprim_in in, cprim_segments segments,
                                              cprim_out out, cprim_op op,
                                              const cprim_reduce_options *options);

typedef struct cprim_arg_options {
    bool absolute_indices; /**< count from the array's start, not the segment's */
    uint64_t reserved[7];
} cprim_arg_options;

/** index[0] = where the first NaN is, or else the first smallest (largest) item; key[0] = that item's bits.
 *  index is a 32- or 64-bit integer that can hold n - 1. key has in's type, or is CPRIM_NO_OUT.
 *  With no items the index is -1 (all ones) and the key is left untouched. */
CPRIM_API cprim_status cprim_argmin(cprim_context *ctx, cprim_in in, cprim_out index, cprim_out key,
                                    const cprim_arg_options *options);
CPRIM_API cprim_status cprim_argmax(cprim_context *ctx, cprim_in in, cprim_out index, cprim_out key,
                                    const cprim_arg_options *options);

/** The same for each segment. Fails with CPRIM_ERROR_DATA if offsets descend or pass the end of in, or if an
 *  index found is too large for its type. */
CPRIM_API cprim_status cprim_segmented_argmin(cprim_context *ctx, cprim_in in, cprim_segments segments,
                                              cprim_out indices, cprim_out keys,
                                              const cprim_arg_options *options);
CPRIM_API cprim_status cprim_segmented_argmax(cprim_context *ctx, cprim_in in, cprim_segments segments,
                                              cprim_out indices, cprim_out keys,
                                              const cprim_arg_options *options);

/** For each run of equal keys, in order: out_keys takes its first key, and out_values the reduction of its
 *  values, each from the initial value. count takes the number of runs. out_keys may be CPRIM_NO_OUT.
 *  The outputs and count follow the rules of <cprim/compact.h>. */
CPRIM_API cprim_status cprim_reduce_by_key(cprim_context *ctx, cprim_in keys, cprim_in values,
                                           cprim_out out_keys, cprim_out out_values, cprim_out count,
                                           cprim_op op, const cprim_reduce_options *options);

#endif
