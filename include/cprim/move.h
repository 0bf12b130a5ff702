/* Transform, fill and copy. Include <cprim/cprim.h>, which has the rules that all calls share. */
#ifndef CPRIM_MOVE_H
#define CPRIM_MOVE_H

#include <cprim/function.h>

typedef struct cprim_move_options {
    const cprim_function *function; /**< a map or an operator, for cprim_transform with CPRIM_USER_OP */
    uint64_t reserved[7];
} cprim_move_options;

/** out[i] = a[i] op b[i], where a one-item a or b is broadcast; or, with CPRIM_CONVERT or CPRIM_ABS and
 *  CPRIM_NO_IN for b, op(a[i]). The three may have any number types. out may be a or b. */
CPRIM_API cprim_status cprim_transform(cprim_context *ctx, cprim_in a, cprim_in b, cprim_out out, cprim_op op,
                                       const cprim_move_options *options);

/** Sets all of out to value, which is one item of out's type. The type may be opaque. */
CPRIM_API cprim_status cprim_fill(cprim_context *ctx, cprim_in value, cprim_out out,
                                  const cprim_move_options *options);

typedef struct cprim_iota_options {
    cprim_in start, step; /**< one item of out's type each; by default 0 and 1 */
    uint64_t reserved[4];
} cprim_iota_options;

/** out[i] = start + i * step, for all of out. */
CPRIM_API cprim_status cprim_iota(cprim_context *ctx, cprim_out out, const cprim_iota_options *options);

/** out[i] = in[indices[i]], for 32- or 64-bit indices. in and out have one type, which may be opaque.
 *  Fails with CPRIM_ERROR_DATA if an index lies outside in. */
CPRIM_API cprim_status cprim_gather(cprim_context *ctx, cprim_in in, cprim_in indices, cprim_out out,
                                    const cprim_move_options *options);

/** out[indices[i]] = in[i], and the rest of out is left untouched. Where indices repeat, one whole item wins.
 *  Fails with CPRIM_ERROR_DATA if an index lies outside out. */
CPRIM_API cprim_status cprim_scatter(cprim_context *ctx, cprim_in in, cprim_in indices, cprim_out out,
                                     const cprim_move_options *options);

#endif
