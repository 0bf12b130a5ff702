/* Scans and adjacent difference. Include <cprim/cprim.h>, which has the rules that all calls share. */
#ifndef CPRIM_SCAN_H
#define CPRIM_SCAN_H

#include <cprim/function.h>

typedef struct cprim_scan_options {
    cprim_in initial; /**< one item of out's type; an exclusive scan's default is op's identity */
    bool with_total;  /**< an exclusive scan also writes out[n], the total: counts become offsets */
    const cprim_function *function; /**< the operator, with CPRIM_USER_OP */
    uint64_t reserved[4];
} cprim_scan_options;

/** out[i] = initial op in[0] op ... op in[i]. out's items are at least as wide as in's; out may be in. */
CPRIM_API cprim_status cprim_inclusive_scan(cprim_context *ctx, cprim_in in, cprim_out out, cprim_op op,
                                            const cprim_scan_options *options);

/** out[i] = initial op in[0] op ... op in[i - 1]. out's items are at least as wide as in's; out may be in. */
CPRIM_API cprim_status cprim_exclusive_scan(cprim_context *ctx, cprim_in in, cprim_out out, cprim_op op,
                                            const cprim_scan_options *options);

typedef struct cprim_segmented_scan_options {
    cprim_in initial; /**< one item of out's type; an exclusive scan's default is op's identity */
    bool exclusive;
    const cprim_function *function; /**< the operator, with CPRIM_USER_OP */
    const cprim_function *equal;    /**< an equality of keys, for cprim_scan_by_key */
    uint64_t reserved[3];
} cprim_segmented_scan_options;

/** An inclusive or exclusive scan of each segment, each from the initial value. out is as long as in and may
 * be in; its items outside every segment are left untouched. Fails with CPRIM_ERROR_DATA if offsets descend
 * or pass the end of in. */
CPRIM_API cprim_status cprim_segmented_scan(cprim_context *ctx, cprim_in in, cprim_segments segments,
                                            cprim_out out, cprim_op op,
                                            const cprim_segmented_scan_options *options);

/** The same for each run of equal keys. out may be values. */
CPRIM_API cprim_status cprim_scan_by_key(cprim_context *ctx, cprim_in keys, cprim_in values, cprim_out out,
                                         cprim_op op, const cprim_segmented_scan_options *options);

typedef struct cprim_adjacent_difference_options {
    cprim_op op;                    /**< any operator of two operands; by default CPRIM_SUBTRACT */
    bool right;                     /**< out[i] = in[i] op in[i + 1], and the last item is copied */
    const cprim_function *function; /**< an operator or a map T f(T, T), with CPRIM_USER_OP */
    uint64_t reserved[6];
} cprim_adjacent_difference_options;

/** out[0] = in[0] and out[i] = in[i] - in[i - 1]. out's items are at least as wide as in's; out may be in. */
CPRIM_API cprim_status cprim_adjacent_difference(cprim_context *ctx, cprim_in in, cprim_out out,
                                                 const cprim_adjacent_difference_options *options);

#endif
