#include "core/route.h"

static const cprim_merge_options defaults;

/* Two inputs and their output, all of one type: the keys, or the values. */
static bool add_triple(cprim_context *ctx, cprim_call *call, bool values, const char *const names[3],
                       cprim_in a, cprim_in b, cprim_out out)
{
    cprim_role a_role = values ? CPRIM_ROLE_VALUES : CPRIM_ROLE_IN;
    cprim_role b_role = values ? CPRIM_ROLE_VALUES_B : CPRIM_ROLE_IN_B;
    cprim_role out_role = values ? CPRIM_ROLE_OUT_VALUES : CPRIM_ROLE_OUT;
    cprim_accepts accepts = values ? CPRIM_ANY_ITEMS : CPRIM_NUMBERS;
    call->followers[0] |= CPRIM_BIT(a_role) | CPRIM_BIT(out_role) | CPRIM_WORK;
    call->followers[1] |= CPRIM_BIT(b_role) | CPRIM_BIT(out_role) | CPRIM_WORK;
    return cprim_add_input(ctx, call, a_role, names[0], a, accepts) &&
           cprim_add_input(ctx, call, b_role, names[1], b, accepts) &&
           cprim_add_output(ctx, call, out_role, names[2], out, accepts, call->count) &&
           cprim_check_same_type(ctx, call, b_role, a_role) &&
           cprim_check_same_type(ctx, call, out_role, a_role);
}

cprim_status cprim_merge(cprim_context *ctx, cprim_in a, cprim_in b, cprim_out out,
                         const cprim_merge_options *options)
{
    static const char *const names[] = {"a", "b", "out"};
    options = options ? options : &defaults;
    cprim_call call = {
        .primitive = CPRIM_CALL_merge, .count = a.count + b.count, .descending = options->descending};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_comparator(ctx, &call, options->less) &&
        add_triple(ctx, &call, false, names, a, b, out))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_merge_pairs(cprim_context *ctx, cprim_in a_keys, cprim_in a_values, cprim_in b_keys,
                               cprim_in b_values, cprim_out out_keys, cprim_out out_values,
                               const cprim_merge_options *options)
{
    static const char *const key_names[] = {"a_keys", "b_keys", "out_keys"};
    static const char *const value_names[] = {"a_values", "b_values", "out_values"};
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_merge_pairs,
                       .count = a_keys.count + b_keys.count,
                       .descending = options->descending};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_comparator(ctx, &call, options->less) &&
        add_triple(ctx, &call, false, key_names, a_keys, b_keys, out_keys) &&
        add_triple(ctx, &call, true, value_names, a_values, b_values, out_values) &&
        cprim_check_same_count(ctx, &call, CPRIM_ROLE_VALUES, CPRIM_ROLE_IN) &&
        cprim_check_same_count(ctx, &call, CPRIM_ROLE_VALUES_B, CPRIM_ROLE_IN_B))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}
