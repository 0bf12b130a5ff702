/* Select, partition, unique, and run-length encode and decode. */
#include "core/route.h"

static const cprim_compact_options defaults;

/* Counts are written even for no items, so there is always work. */
static bool add_items(cprim_context *ctx, cprim_call *call, const char *name, cprim_in in,
                      cprim_accepts accepts)
{
    call->count = 1;
    call->followers[0] = CPRIM_ROLE(IN) | CPRIM_ROLE(VALUES);
    return cprim_add_input(ctx, call, CPRIM_ROLE_IN, name, in, accepts);
}

/* An output for some of the items of an input. */
static bool add_kept(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name, cprim_out out,
                     cprim_role input)
{
    return cprim_add_bounded_output(ctx, call, role, name, out, CPRIM_ANY_ITEMS,
                                    call->operands[input].count) &&
           cprim_check_same_type(ctx, call, role, input);
}

/* An optional output of places or lengths. */
static bool add_numbers(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name,
                        cprim_out out)
{
    return !cprim_is_given(out) || (cprim_add_bounded_output(ctx, call, role, name, out, CPRIM_INDICES,
                                                             call->operands[CPRIM_ROLE_IN].count) &&
                                    (role != CPRIM_ROLE_OUT_INDICES || cprim_check_indices_fit(ctx, call)));
}

static bool add_count(cprim_context *ctx, cprim_call *call, cprim_out count)
{
    return cprim_add_output(ctx, call, CPRIM_ROLE_OUT_COUNT, "count", count, CPRIM_INDICES, 1);
}

cprim_status cprim_select(cprim_context *ctx, cprim_in in, cprim_condition condition, cprim_out out,
                          cprim_out indices, cprim_out count, const cprim_compact_options *options)
{
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_select, .may_replace[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_check_unused(ctx, options->equal, "equal") &&
        add_items(ctx, &call, "in", in, CPRIM_ANY_ITEMS) &&
        cprim_add_condition(ctx, &call, CPRIM_ROLE_CONDITION, "condition", condition) &&
        (!cprim_is_given(out) || add_kept(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ROLE_IN)) &&
        add_numbers(ctx, &call, CPRIM_ROLE_OUT_INDICES, "indices", indices) && add_count(ctx, &call, count))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

/* For all the parts of a partition, one after another. */
static bool add_joint_output(cprim_context *ctx, cprim_call *call, cprim_out out)
{
    call->followers[0] |= CPRIM_ROLE(OUT);
    return cprim_add_output(ctx, call, CPRIM_ROLE_OUT, "out", out, CPRIM_ANY_ITEMS,
                            call->operands[CPRIM_ROLE_IN].count) &&
           cprim_check_same_type(ctx, call, CPRIM_ROLE_OUT, CPRIM_ROLE_IN);
}

cprim_status cprim_partition(cprim_context *ctx, cprim_in in, cprim_condition condition, cprim_out out,
                             cprim_out rest, cprim_out count, const cprim_compact_options *options)
{
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_partition};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_check_unused(ctx, options->equal, "equal") &&
        add_items(ctx, &call, "in", in, CPRIM_ANY_ITEMS) &&
        cprim_add_condition(ctx, &call, CPRIM_ROLE_CONDITION, "condition", condition) &&
        (cprim_is_given(rest) ? add_kept(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ROLE_IN) &&
                                    add_kept(ctx, &call, CPRIM_ROLE_OUT_B, "rest", rest, CPRIM_ROLE_IN)
                              : add_joint_output(ctx, &call, out)) &&
        add_count(ctx, &call, count))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_partition3(cprim_context *ctx, cprim_in in, cprim_condition first, cprim_condition second,
                              cprim_out out, cprim_out middle, cprim_out rest, cprim_out counts,
                              const cprim_compact_options *options)
{
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_partition3};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_check_unused(ctx, options->equal, "equal") &&
        add_items(ctx, &call, "in", in, CPRIM_ANY_ITEMS) &&
        cprim_add_condition(ctx, &call, CPRIM_ROLE_CONDITION, "first", first) &&
        cprim_add_condition(ctx, &call, CPRIM_ROLE_CONDITION_B, "second", second) &&
        (cprim_is_given(middle) || cprim_is_given(rest)
             ? add_kept(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ROLE_IN) &&
                   add_kept(ctx, &call, CPRIM_ROLE_OUT_B, "middle", middle, CPRIM_ROLE_IN) &&
                   add_kept(ctx, &call, CPRIM_ROLE_OUT_C, "rest", rest, CPRIM_ROLE_IN)
             : add_joint_output(ctx, &call, out)) &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT_COUNT, "counts", counts, CPRIM_INDICES, 2))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_find(cprim_context *ctx, cprim_in in, cprim_condition condition, cprim_out index,
                        const cprim_compact_options *options)
{
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_find};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_check_unused(ctx, options->equal, "equal") &&
        add_items(ctx, &call, "in", in, CPRIM_ANY_ITEMS) &&
        cprim_add_condition(ctx, &call, CPRIM_ROLE_CONDITION, "condition", condition) &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT_INDICES, "index", index, CPRIM_INDICES, 1) &&
        cprim_check_indices_fit(ctx, &call) &&
        (in.count <= cprim_all_bits(index.type) ||
         cprim_refuse(ctx, "index is u32, in which the last of 2^32 places would look like -1")))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_unique(cprim_context *ctx, cprim_in in, cprim_out out, cprim_out count,
                          const cprim_compact_options *options)
{
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_unique, .may_replace[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_equality(ctx, &call, options->equal) &&
        add_items(ctx, &call, "in", in, CPRIM_NUMBERS) &&
        add_kept(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ROLE_IN) && add_count(ctx, &call, count))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_unique_by_key(cprim_context *ctx, cprim_in keys, cprim_in values, cprim_out out_keys,
                                 cprim_out out_values, cprim_out count, const cprim_compact_options *options)
{
    options = options ? options : &defaults;
    cprim_call call = {
        .primitive = CPRIM_CALL_unique_by_key,
        .may_replace = {[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT, [CPRIM_ROLE_VALUES] = CPRIM_ROLE_OUT_VALUES}};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_equality(ctx, &call, options->equal) &&
        add_items(ctx, &call, "keys", keys, CPRIM_NUMBERS) &&
        cprim_add_input(ctx, &call, CPRIM_ROLE_VALUES, "values", values, CPRIM_ANY_ITEMS) &&
        cprim_check_same_count(ctx, &call, CPRIM_ROLE_VALUES, CPRIM_ROLE_IN) &&
        add_kept(ctx, &call, CPRIM_ROLE_OUT, "out_keys", out_keys, CPRIM_ROLE_IN) &&
        add_kept(ctx, &call, CPRIM_ROLE_OUT_VALUES, "out_values", out_values, CPRIM_ROLE_VALUES) &&
        add_count(ctx, &call, count))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_run_length_encode(cprim_context *ctx, cprim_in in, cprim_out out, cprim_out lengths,
                                     cprim_out offsets, cprim_out count,
                                     const cprim_run_length_options *options)
{
    static const cprim_run_length_options run_defaults;
    options = options ? options : &run_defaults;
    cprim_call call = {.primitive = CPRIM_CALL_run_length_encode, .repeats_only = options->repeats_only};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_equality(ctx, &call, options->equal) &&
        add_items(ctx, &call, "in", in, CPRIM_NUMBERS) &&
        (!cprim_is_given(out) || add_kept(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ROLE_IN)) &&
        add_numbers(ctx, &call, CPRIM_ROLE_OUT_VALUES, "lengths", lengths) &&
        add_numbers(ctx, &call, CPRIM_ROLE_OUT_INDICES, "offsets", offsets) && add_count(ctx, &call, count))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_run_length_decode(cprim_context *ctx, cprim_in in, cprim_in lengths, cprim_out out,
                                     cprim_out count, const cprim_compact_options *options)
{
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_run_length_decode,
                       .count = 1,
                       .followers = {CPRIM_ROLE(IN) | CPRIM_ROLE(LENGTHS)}};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_check_unused(ctx, options->equal, "equal") &&
        cprim_add_input(ctx, &call, CPRIM_ROLE_IN, "in", in, CPRIM_ANY_ITEMS) &&
        cprim_add_input(ctx, &call, CPRIM_ROLE_LENGTHS, "lengths", lengths, CPRIM_INDICES) &&
        cprim_check_same_count(ctx, &call, CPRIM_ROLE_LENGTHS, CPRIM_ROLE_IN) &&
        cprim_add_bounded_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ANY_ITEMS, UINT64_MAX) &&
        cprim_check_same_type(ctx, &call, CPRIM_ROLE_OUT, CPRIM_ROLE_IN) &&
        (!cprim_is_given(count) || add_count(ctx, &call, count)))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}
