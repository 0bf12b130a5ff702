/* Transform, fill, iota, gather and scatter. */
#include "core/route.h"

static const cprim_move_options defaults;

static bool takes_two(const cprim_call *call)
{
    return call->op == CPRIM_USER_OP ? cprim_parameter_count(call->functions[CPRIM_DUTY_OP]) == 2
                                     : call->op != CPRIM_CONVERT && call->op != CPRIM_ABS;
}

/* One item stands for all, unless it is computed or has a live count. */
static bool add_operand(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name, cprim_in in,
                        bool may_broadcast)
{
    if (may_broadcast && in.count == 1 && !in.computation && !in.live && !in.live_type) {
        call->scalars |= CPRIM_BIT(role);
    } else {
        call->followers[0] |= CPRIM_BIT(role);
        call->count = in.count;
    }
    return cprim_add_input(ctx, call, role, name, in, CPRIM_NUMBERS);
}

static bool add_operands(cprim_context *ctx, cprim_call *call, cprim_in a, cprim_in b)
{
    /* An unknown operator is refused later, and b must not take the blame. */
    bool is_known = call->op >= CPRIM_SUM && call->op <= CPRIM_USER_OP;
    bool is_binary = is_known ? takes_two(call) : cprim_is_given(b);
    if (!add_operand(ctx, call, CPRIM_ROLE_IN, "a", a, is_binary))
        return false;
    if (!is_binary)
        return !cprim_is_given(b) ||
               cprim_refuse(ctx, "b must be CPRIM_NO_IN for an operator of one operand");
    return add_operand(ctx, call, CPRIM_ROLE_IN_B, "b", b, true) &&
           (call->scalars & (CPRIM_ROLE(IN) | CPRIM_ROLE(IN_B)) ||
            cprim_check_same_count(ctx, call, CPRIM_ROLE_IN_B, CPRIM_ROLE_IN));
}

cprim_status cprim_transform(cprim_context *ctx, cprim_in a, cprim_in b, cprim_out out, cprim_op op,
                             const cprim_move_options *options)
{
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_transform,
                       .op = op,
                       .count = 1,
                       .followers = {CPRIM_ROLE(OUT) | CPRIM_WORK},
                       .may_replace = {[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT, [CPRIM_ROLE_IN_B] = CPRIM_ROLE_OUT}};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_user_op(ctx, &call, options->function) &&
        add_operands(ctx, &call, a, b) &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_NUMBERS, call.count) &&
        cprim_check_op(ctx, &call, CPRIM_ABS))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_fill(cprim_context *ctx, cprim_in value, cprim_out out, const cprim_move_options *options)
{
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_fill, .count = out.count};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_check_unused(ctx, options->function, "function") &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ANY_ITEMS, out.count) &&
        cprim_add_scalar(ctx, &call, CPRIM_ROLE_IN, "value", value, nullptr))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_iota(cprim_context *ctx, cprim_out out, const cprim_iota_options *options)
{
    static const cprim_iota_options iota_defaults;
    options = options ? options : &iota_defaults;
    cprim_call call = {.primitive = CPRIM_CALL_iota, .op = CPRIM_SUM, .count = out.count};
    if (!CPRIM_BEGIN_CALL(ctx, &call, options) ||
        !cprim_add_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_NUMBERS, out.count))
        return cprim_end_call(ctx, &call);
    cprim_scalar zero = cprim_identity(CPRIM_SUM, out.type, false);
    cprim_scalar one = cprim_identity(CPRIM_PRODUCT, out.type, false);
    if (cprim_add_scalar(ctx, &call, CPRIM_ROLE_INITIAL, "options->start", options->start,
                         call.one_based ? &one : &zero) &&
        cprim_add_scalar(ctx, &call, CPRIM_ROLE_IN, "options->step", options->step, &one))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

static cprim_status move_by_index(cprim_context *ctx, cprim_primitive primitive, cprim_in in,
                                  cprim_in indices, cprim_out out, const cprim_move_options *options)
{
    options = options ? options : &defaults;
    bool scatter = primitive == CPRIM_CALL_scatter;
    cprim_call call = {
        .primitive = primitive,
        .count = indices.count,
        .partial = scatter ? CPRIM_BIT(CPRIM_ROLE_OUT) : 0,
        .followers = {CPRIM_ROLE(INDICES) | CPRIM_WORK | (scatter ? CPRIM_ROLE(IN) : CPRIM_ROLE(OUT)),
                      scatter ? 0 : CPRIM_ROLE(IN)}};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_check_unused(ctx, options->function, "function") &&
        cprim_add_input(ctx, &call, CPRIM_ROLE_IN, "in", in, CPRIM_ANY_ITEMS) &&
        cprim_add_input(ctx, &call, CPRIM_ROLE_INDICES, "indices", indices, CPRIM_INDICES) &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ANY_ITEMS,
                         scatter ? out.count : call.count) &&
        cprim_check_same_type(ctx, &call, CPRIM_ROLE_OUT, CPRIM_ROLE_IN) &&
        (!scatter || cprim_check_same_count(ctx, &call, CPRIM_ROLE_INDICES, CPRIM_ROLE_IN)))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_gather(cprim_context *ctx, cprim_in in, cprim_in indices, cprim_out out,
                          const cprim_move_options *options)
{
    return move_by_index(ctx, CPRIM_CALL_gather, in, indices, out, options);
}

cprim_status cprim_scatter(cprim_context *ctx, cprim_in in, cprim_in indices, cprim_out out,
                           const cprim_move_options *options)
{
    return move_by_index(ctx, CPRIM_CALL_scatter, in, indices, out, options);
}
