/* Scans, and their inverse, adjacent difference. */
#include "core/route.h"

/* One result for each item, which may replace it. */
static bool add_arrays(cprim_context *ctx, cprim_call *call, cprim_in in, cprim_out out)
{
    call->count = in.count + call->with_total;
    call->may_replace[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT;
    call->followers[0] = CPRIM_ROLE(IN) | CPRIM_ROLE(OUT) | CPRIM_WORK;
    return cprim_add_input(ctx, call, CPRIM_ROLE_IN, "in", in, CPRIM_NUMBERS) &&
           cprim_add_output(ctx, call, CPRIM_ROLE_OUT, "out", out, CPRIM_NUMBERS, call->count);
}

static cprim_status scan(cprim_context *ctx, cprim_primitive primitive, cprim_in in, cprim_out out,
                         cprim_op op, const cprim_scan_options *options)
{
    static const cprim_scan_options defaults;
    options = options ? options : &defaults;
    cprim_call call = {.primitive = primitive,
                       .op = op,
                       .exclusive = primitive == CPRIM_CALL_exclusive_scan,
                       .with_total = options->with_total};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_user_op(ctx, &call, options->function) &&
        (call.exclusive || !call.with_total ||
         cprim_refuse(ctx, "options->with_total is for exclusive scans")) &&
        add_arrays(ctx, &call, in, out))
        cprim_dispatch_fold(ctx, &call, options->initial, !call.exclusive);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_inclusive_scan(cprim_context *ctx, cprim_in in, cprim_out out, cprim_op op,
                                  const cprim_scan_options *options)
{
    return scan(ctx, CPRIM_CALL_inclusive_scan, in, out, op, options);
}

cprim_status cprim_exclusive_scan(cprim_context *ctx, cprim_in in, cprim_out out, cprim_op op,
                                  const cprim_scan_options *options)
{
    return scan(ctx, CPRIM_CALL_exclusive_scan, in, out, op, options);
}

cprim_status cprim_adjacent_difference(cprim_context *ctx, cprim_in in, cprim_out out,
                                       const cprim_adjacent_difference_options *options)
{
    static const cprim_adjacent_difference_options defaults;
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_adjacent_difference,
                       .op = options->op == CPRIM_DEFAULT_OP ? CPRIM_SUBTRACT : options->op,
                       .right = options->right};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_user_op(ctx, &call, options->function) &&
        add_arrays(ctx, &call, in, out) && cprim_check_op(ctx, &call, CPRIM_DIVIDE) &&
        cprim_check_not_narrowing(ctx, &call))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}
