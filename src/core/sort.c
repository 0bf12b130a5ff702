/* Sort, argsort and top-k, whole and by segment. */
#include <inttypes.h>
#include <stdckdint.h>

#include "core/route.h"

/* The arrays of any of them. Those that the function does not take are zero. */
typedef struct ordering {
    cprim_primitive primitive;
    cprim_in keys, values;
    const cprim_segments *segments;
    cprim_out out_keys, out_values, indices;
    bool has_values, needs_keys, needs_indices;
} ordering;

static bool add_inputs(cprim_context *ctx, cprim_call *call, const ordering *arrays)
{
    call->followers[0] |= arrays->segments ? 0 : CPRIM_ROLE(IN) | CPRIM_ROLE(VALUES);
    return cprim_add_input(ctx, call, CPRIM_ROLE_IN, "keys", arrays->keys, CPRIM_NUMBERS) &&
           cprim_add_segments(ctx, call, arrays->segments) &&
           (!arrays->has_values ||
            (cprim_add_input(ctx, call, CPRIM_ROLE_VALUES, "values", arrays->values, CPRIM_ANY_ITEMS) &&
             cprim_check_same_count(ctx, call, CPRIM_ROLE_VALUES, CPRIM_ROLE_IN)));
}

static bool add_outputs(cprim_context *ctx, cprim_call *call, const ordering *arrays, uint64_t count)
{
    const char *keys_name = arrays->needs_keys && !arrays->has_values ? "out" : "out_keys";
    if ((arrays->needs_keys || cprim_is_given(arrays->out_keys)) &&
        !(cprim_add_output(ctx, call, CPRIM_ROLE_OUT, keys_name, arrays->out_keys, CPRIM_NUMBERS, count) &&
          cprim_check_same_type(ctx, call, CPRIM_ROLE_OUT, CPRIM_ROLE_IN)))
        return false;
    if (arrays->has_values)
        return cprim_add_output(ctx, call, CPRIM_ROLE_OUT_VALUES, "out_values", arrays->out_values,
                                CPRIM_ANY_ITEMS, count) &&
               cprim_check_same_type(ctx, call, CPRIM_ROLE_OUT_VALUES, CPRIM_ROLE_VALUES);
    return !(arrays->needs_indices || cprim_is_given(arrays->indices)) ||
           (cprim_add_output(ctx, call, CPRIM_ROLE_OUT_INDICES, "indices", arrays->indices, CPRIM_INDICES,
                             count) &&
            cprim_check_indices_fit(ctx, call));
}

static bool add_bit_range(cprim_context *ctx, cprim_call *call, unsigned begin, unsigned end)
{
    cprim_type type = call->operands[CPRIM_ROLE_IN].type;
    unsigned width = 8 * (unsigned)cprim_size_of(type);
    if (call->functions[CPRIM_DUTY_ORDER])
        return (begin == 0 && end == 0) ||
               cprim_refuse(ctx, "options->begin_bit and end_bit do not go with options->less");
    if (begin == 0 && end == 0)
        end = width;
    else if (cprim_is_float(type))
        return cprim_refuse(ctx, "options->begin_bit and end_bit need integer keys, not %s",
                            cprim_type_name(type));
    if (begin > end || end > width)
        return cprim_refuse(ctx,
                            "options->begin_bit and end_bit are [%u, %u), which is no range of %u-bit keys",
                            begin, end, width);
    call->begin_bit = (uint8_t)begin;
    call->end_bit = (uint8_t)end;
    return true;
}

static cprim_status sort(cprim_context *ctx, const ordering *arrays, const cprim_sort_options *options)
{
    static const cprim_sort_options defaults;
    options = options ? options : &defaults;
    cprim_call call = {
        .primitive = arrays->primitive,
        .descending = options->descending,
        .absolute_indices = options->absolute_indices,
        .followers = {CPRIM_OUTPUT_ROLES | CPRIM_WORK},
        .may_replace = {[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT, [CPRIM_ROLE_VALUES] = CPRIM_ROLE_OUT_VALUES}};
    if (!CPRIM_BEGIN_CALL(ctx, &call, options) || !cprim_add_comparator(ctx, &call, options->less) ||
        !add_inputs(ctx, &call, arrays) || !add_outputs(ctx, &call, arrays, arrays->keys.count) ||
        !add_bit_range(ctx, &call, options->begin_bit, options->end_bit))
        return cprim_end_call(ctx, &call);
    /* Offsets are checked even if there are no items. */
    call.count = arrays->keys.count + (cprim_has(&call, CPRIM_ROLE_OFFSETS) ? call.segment_count : 0);
    cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

static cprim_status topk(cprim_context *ctx, const ordering *arrays, uint64_t k,
                         const cprim_topk_options *options)
{
    static const cprim_topk_options defaults;
    options = options ? options : &defaults;
    cprim_call call = {.primitive = arrays->primitive,
                       .descending = !options->smallest,
                       .unsorted = options->unsorted,
                       .absolute_indices = options->absolute_indices,
                       .partial = CPRIM_BIT(CPRIM_ROLE_OUT) | CPRIM_BIT(CPRIM_ROLE_OUT_VALUES),
                       .k = k};
    if (!CPRIM_BEGIN_CALL(ctx, &call, options) || !add_inputs(ctx, &call, arrays) ||
        !add_bit_range(ctx, &call, 0, 0))
        return cprim_end_call(ctx, &call);
    if (ckd_mul(&call.count, call.segment_count, k))
        cprim_refuse(ctx, "k is %" PRIu64 ", too many results for %" PRIu64 " segments", k,
                     call.segment_count);
    else if (!arrays->has_values && !cprim_is_given(arrays->out_keys) && !cprim_is_given(arrays->indices))
        cprim_refuse(ctx, "one of out_keys and indices is required");
    else if (add_outputs(ctx, &call, arrays, call.count))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_sort(cprim_context *ctx, cprim_in keys, cprim_out out, const cprim_sort_options *options)
{
    ordering arrays = {CPRIM_CALL_sort, keys, .out_keys = out, .needs_keys = true};
    return sort(ctx, &arrays, options);
}

cprim_status cprim_segmented_sort(cprim_context *ctx, cprim_in keys, cprim_segments segments, cprim_out out,
                                  const cprim_sort_options *options)
{
    ordering arrays = {CPRIM_CALL_segmented_sort, keys, .segments = &segments, .out_keys = out,
                       .needs_keys = true};
    return sort(ctx, &arrays, options);
}

cprim_status cprim_sort_pairs(cprim_context *ctx, cprim_in keys, cprim_in values, cprim_out out_keys,
                              cprim_out out_values, const cprim_sort_options *options)
{
    ordering arrays = {CPRIM_CALL_sort_pairs,    keys,
                       .values = values,         .out_keys = out_keys,
                       .out_values = out_values, .has_values = true,
                       .needs_keys = true};
    return sort(ctx, &arrays, options);
}

cprim_status cprim_segmented_sort_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                        cprim_segments segments, cprim_out out_keys, cprim_out out_values,
                                        const cprim_sort_options *options)
{
    ordering arrays = {CPRIM_CALL_segmented_sort_pairs,
                       keys,
                       .segments = &segments,
                       .values = values,
                       .out_keys = out_keys,
                       .out_values = out_values,
                       .has_values = true,
                       .needs_keys = true};
    return sort(ctx, &arrays, options);
}

cprim_status cprim_argsort(cprim_context *ctx, cprim_in keys, cprim_out indices, cprim_out out_keys,
                           const cprim_sort_options *options)
{
    ordering arrays = {CPRIM_CALL_argsort, keys, .out_keys = out_keys, .indices = indices,
                       .needs_indices = true};
    return sort(ctx, &arrays, options);
}

cprim_status cprim_segmented_argsort(cprim_context *ctx, cprim_in keys, cprim_segments segments,
                                     cprim_out indices, cprim_out out_keys, const cprim_sort_options *options)
{
    ordering arrays = {CPRIM_CALL_segmented_argsort, keys,
                       .segments = &segments,        .out_keys = out_keys,
                       .indices = indices,           .needs_indices = true};
    return sort(ctx, &arrays, options);
}

cprim_status cprim_topk(cprim_context *ctx, cprim_in keys, cprim_out out_keys, cprim_out indices, uint64_t k,
                        const cprim_topk_options *options)
{
    ordering arrays = {CPRIM_CALL_topk, keys, .out_keys = out_keys, .indices = indices};
    return topk(ctx, &arrays, k, options);
}

cprim_status cprim_segmented_topk(cprim_context *ctx, cprim_in keys, cprim_segments segments,
                                  cprim_out out_keys, cprim_out indices, uint64_t k,
                                  const cprim_topk_options *options)
{
    ordering arrays = {CPRIM_CALL_segmented_topk, keys, .segments = &segments, .out_keys = out_keys,
                       .indices = indices};
    return topk(ctx, &arrays, k, options);
}

cprim_status cprim_topk_pairs(cprim_context *ctx, cprim_in keys, cprim_in values, cprim_out out_keys,
                              cprim_out out_values, uint64_t k, const cprim_topk_options *options)
{
    ordering arrays = {CPRIM_CALL_topk_pairs,    keys,
                       .values = values,         .out_keys = out_keys,
                       .out_values = out_values, .has_values = true};
    return topk(ctx, &arrays, k, options);
}

cprim_status cprim_segmented_topk_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                        cprim_segments segments, cprim_out out_keys, cprim_out out_values,
                                        uint64_t k, const cprim_topk_options *options)
{
    ordering arrays = {CPRIM_CALL_segmented_topk_pairs,
                       keys,
                       .segments = &segments,
                       .values = values,
                       .out_keys = out_keys,
                       .out_values = out_values,
                       .has_values = true};
    return topk(ctx, &arrays, k, options);
}
