/* Reduce and scan by key, and segmented scan. In all three the input is the values, as in any other fold. */
#include "core/route.h"

static const cprim_segmented_scan_options scan_defaults;

static bool add_keys_and_values(cprim_context *ctx, cprim_call *call, cprim_in keys, cprim_in values)
{
    call->followers[0] |= CPRIM_ROLE(IN) | CPRIM_ROLE(KEYS);
    return cprim_add_input(ctx, call, CPRIM_ROLE_KEYS, "keys", keys, CPRIM_NUMBERS) &&
           cprim_add_input(ctx, call, CPRIM_ROLE_IN, "values", values, CPRIM_NUMBERS) &&
           cprim_check_same_count(ctx, call, CPRIM_ROLE_IN, CPRIM_ROLE_KEYS);
}

cprim_status cprim_reduce_by_key(cprim_context *ctx, cprim_in keys, cprim_in values, cprim_out out_keys,
                                 cprim_out out_values, cprim_out count, cprim_op op,
                                 const cprim_reduce_options *options)
{
    static const cprim_reduce_options defaults;
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_reduce_by_key, .op = op, .count = 1};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_user_op(ctx, &call, options->function) &&
        cprim_add_equality(ctx, &call, options->equal) && add_keys_and_values(ctx, &call, keys, values) &&
        (!cprim_is_given(out_keys) ||
         (cprim_add_bounded_output(ctx, &call, CPRIM_ROLE_OUT_KEYS, "out_keys", out_keys, CPRIM_NUMBERS,
                                   keys.count) &&
          cprim_check_same_type(ctx, &call, CPRIM_ROLE_OUT_KEYS, CPRIM_ROLE_KEYS))) &&
        cprim_add_bounded_output(ctx, &call, CPRIM_ROLE_OUT, "out_values", out_values, CPRIM_NUMBERS,
                                 keys.count) &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT_COUNT, "count", count, CPRIM_INDICES, 1))
        cprim_dispatch_fold(ctx, &call, options->initial, true);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_scan_by_key(cprim_context *ctx, cprim_in keys, cprim_in values, cprim_out out, cprim_op op,
                               const cprim_segmented_scan_options *options)
{
    options = options ? options : &scan_defaults;
    cprim_call call = {.primitive = CPRIM_CALL_scan_by_key,
                       .op = op,
                       .count = keys.count,
                       .may_replace[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT,
                       .followers = {CPRIM_ROLE(OUT) | CPRIM_WORK},
                       .exclusive = options->exclusive};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_user_op(ctx, &call, options->function) &&
        cprim_add_equality(ctx, &call, options->equal) && add_keys_and_values(ctx, &call, keys, values) &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_NUMBERS, keys.count))
        cprim_dispatch_fold(ctx, &call, options->initial, !call.exclusive);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_segmented_scan(cprim_context *ctx, cprim_in in, cprim_segments segments, cprim_out out,
                                  cprim_op op, const cprim_segmented_scan_options *options)
{
    options = options ? options : &scan_defaults;
    cprim_call call = {.primitive = CPRIM_CALL_segmented_scan,
                       .op = op,
                       .partial = CPRIM_ROLE(OUT),
                       .may_replace[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT,
                       .exclusive = options->exclusive};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_user_op(ctx, &call, options->function) &&
        cprim_check_unused(ctx, options->equal, "equal") &&
        cprim_add_input(ctx, &call, CPRIM_ROLE_IN, "in", in, CPRIM_NUMBERS) &&
        cprim_add_segments(ctx, &call, &segments) &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_NUMBERS, in.count)) {
        /* Offsets are checked even if there are no items. */
        call.count = cprim_has(&call, CPRIM_ROLE_OFFSETS) || call.row_length ? call.segment_count : 0;
        cprim_dispatch_fold(ctx, &call, options->initial, !call.exclusive);
    }
    return cprim_end_call(ctx, &call);
}
