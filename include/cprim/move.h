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

/** An array of count pointers of any one type. To cprim they are unsigned integers of a pointer's width, so
 *  other calls can compute them. */
#define CPRIM_POINTERS(array, count)                                                                         \
    ((void)sizeof(1 ? *(array) : (const void *)0),                                                           \
     cprim_make_in(array, count, sizeof(void *) == 8 ? CPRIM_U64 : CPRIM_U32))

typedef struct cprim_batch_copy_options {
    uint64_t item_bytes; /**< sizes count items of this many bytes; 0 means 1 */
    uint64_t reserved[7];
} cprim_batch_copy_options;

/** Copies sizes[i] bytes from sources[i] to destinations[i], for each i. Those two come from CPRIM_POINTERS,
 *  and sizes are 32- or 64-bit integers. Buffers have any size and alignment, and empty ones any pointers.
 *  No destination may overlap a source, another destination or the three arrays: that is not checked.
 *  Fails with CPRIM_ERROR_DATA if a size is negative or passes 2^48 bytes, or if a buffer is NULL.
 *
 *  The buffers count among the call's arrays: each may lie in any memory, and is staged if need be. But a
 * call that is only queued cannot look at its pointers, so then the GPU must reach every buffer. That is a
 * call whose three arrays all lie in device memory, or any during capture or in a device_only context. */
CPRIM_API cprim_status cprim_batch_copy(cprim_context *ctx, cprim_in sources, cprim_in destinations,
                                        cprim_in sizes, const cprim_batch_copy_options *options);

#endif
