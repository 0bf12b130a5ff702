/* Reduce, argmin and argmax, whole and by segment. */
#include "core/route.h"

/* segments is NULL for the whole array, which has one result. */
static bool add_items(cprim_context *ctx, cprim_call *call, cprim_in in, const cprim_segments *segments)
{
    call->followers[0] = segments ? 0 : CPRIM_ROLE(IN);
    bool added = cprim_add_input(ctx, call, CPRIM_ROLE_IN, "in", in, CPRIM_NUMBERS) &&
                 cprim_add_segments(ctx, call, segments);
    call->count = call->segment_count;
    return added;
}

static cprim_status reduce(cprim_context *ctx, cprim_primitive primitive, cprim_in in,
                           const cprim_segments *segments, cprim_out out, cprim_op op,
                           const cprim_reduce_options *options)
{
    static const cprim_reduce_options defaults;
    options = options ? options : &defaults;
    cprim_call call = {.primitive = primitive, .op = op};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_user_op(ctx, &call, options->function) &&
        cprim_check_unused(ctx, options->equal, "equal") && add_items(ctx, &call, in, segments) &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_NUMBERS, call.count))
        cprim_dispatch_fold(ctx, &call, options->initial, false);
    return cprim_end_call(ctx, &call);
}

static bool add_index_outputs(cprim_context *ctx, cprim_call *call, cprim_out indices, cprim_out keys)
{
    if (!cprim_add_output(ctx, call, CPRIM_ROLE_OUT_INDICES, call->segmented ? "indices" : "index", indices,
                          CPRIM_INDICES, call->count) ||
        (!call->segmented && !cprim_check_indices_fit(ctx, call)))
        return false;
    call->partial = CPRIM_BIT(CPRIM_ROLE_OUT);
    return !cprim_is_given(keys) ||
           (cprim_add_output(ctx, call, CPRIM_ROLE_OUT, call->segmented ? "keys" : "key", keys, CPRIM_NUMBERS,
                             call->count) &&
            cprim_check_same_type(ctx, call, CPRIM_ROLE_OUT, CPRIM_ROLE_IN));
}

static cprim_status find_extremum(cprim_context *ctx, cprim_primitive primitive, cprim_op op, cprim_in in,
                                  const cprim_segments *segments, cprim_out indices, cprim_out keys,
                                  const cprim_arg_options *options)
{
    static const cprim_arg_options defaults;
    options = options ? options : &defaults;
    cprim_call call = {.primitive = primitive, .op = op, .absolute_indices = options->absolute_indices};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && add_items(ctx, &call, in, segments) &&
        add_index_outputs(ctx, &call, indices, keys))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_reduce(cprim_context *ctx, cprim_in in, cprim_out out, cprim_op op,
                          const cprim_reduce_options *options)
{
    return reduce(ctx, CPRIM_CALL_reduce, in, nullptr, out, op, options);
}

cprim_status cprim_segmented_reduce(cprim_context *ctx, cprim_in in, cprim_segments segments, cprim_out out,
                                    cprim_op op, const cprim_reduce_options *options)
{
    return reduce(ctx, CPRIM_CALL_segmented_reduce, in, &segments, out, op, options);
}

cprim_status cprim_argmin(cprim_context *ctx, cprim_in in, cprim_out index, cprim_out key,
                          const cprim_arg_options *options)
{
    return find_extremum(ctx, CPRIM_CALL_argmin, CPRIM_MIN, in, nullptr, index, key, options);
}

cprim_status cprim_argmax(cprim_context *ctx, cprim_in in, cprim_out index, cprim_out key,
                          const cprim_arg_options *options)
{
    return find_extremum(ctx, CPRIM_CALL_argmax, CPRIM_MAX, in, nullptr, index, key, options);
}

cprim_status cprim_segmented_argmin(cprim_context *ctx, cprim_in in, cprim_segments segments,
                                    cprim_out indices, cprim_out keys, const cprim_arg_options *options)
{
    return find_extremum(ctx, CPRIM_CALL_segmented_argmin, CPRIM_MIN, in, &segments, indices, keys, options);
}

cprim_status cprim_segmented_argmax(cprim_context *ctx, cprim_in in, cprim_segments segments,
                                    cprim_out indices, cprim_out keys, const cprim_arg_options *options)
{
    return find_extremum(ctx, CPRIM_CALL_segmented_argmax, CPRIM_MAX, in, &segments, indices, keys, options);
}
