/* Lower and upper bound. */
#include <inttypes.h>

#include "core/route.h"

/* An index may be the count itself. All ones marks a needle outside the segments. */
static bool check_bounds_fit(cprim_context *ctx, const cprim_call *call)
{
    bool by_rows = call->segmented && !cprim_has(call, CPRIM_ROLE_OFFSETS) && !call->absolute_indices;
    uint64_t highest = by_rows ? call->row_length : call->operands[CPRIM_ROLE_IN].count;
    return highest <= cprim_view_index_output(call).highest ||
           cprim_refuse(ctx, "indices is %s, too small a type for the index %" PRIu64,
                        cprim_type_name(call->operands[CPRIM_ROLE_OUT_INDICES].type), highest);
}

/* segments is NULL, or those of sorted and then of needles. */
static cprim_status search(cprim_context *ctx, cprim_primitive primitive, cprim_in sorted, cprim_in needles,
                           const cprim_segments *segments, cprim_out indices,
                           const cprim_search_options *options)
{
    static const cprim_search_options defaults;
    options = options ? options : &defaults;
    cprim_call call = {.primitive = primitive,
                       .count = needles.count,
                       .right = primitive == CPRIM_CALL_upper_bound ||
                                primitive == CPRIM_CALL_segmented_upper_bound,
                       .descending = options->descending,
                       .absolute_indices = options->absolute_indices};
    if (!segments) {
        call.followers[0] = CPRIM_ROLE(IN);
        call.followers[1] = CPRIM_ROLE(IN_B) | CPRIM_ROLE(OUT_INDICES) | CPRIM_WORK;
    }
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && cprim_add_comparator(ctx, &call, options->less) &&
        cprim_add_input(ctx, &call, CPRIM_ROLE_IN, "sorted", sorted, CPRIM_NUMBERS) &&
        cprim_add_input(ctx, &call, CPRIM_ROLE_IN_B, "needles", needles, CPRIM_NUMBERS) &&
        cprim_check_same_type(ctx, &call, CPRIM_ROLE_IN_B, CPRIM_ROLE_IN) &&
        cprim_add_segments(ctx, &call, segments) &&
        (!segments || cprim_add_needle_segments(ctx, &call, segments + 1)) &&
        cprim_add_output(ctx, &call, CPRIM_ROLE_OUT_INDICES, "indices", indices, CPRIM_INDICES,
                         needles.count) &&
        check_bounds_fit(ctx, &call)) {
        /* Offsets are checked even if there are no needles. Empty rows need no look, and may be countless. */
        if (call.present & (CPRIM_ROLE(OFFSETS) | CPRIM_ROLE(OFFSETS_B)))
            call.count = cprim_greater(call.count, call.segment_count);
        else if (segments && !call.row_length_b)
            call.segment_count = 0;
        cprim_dispatch(ctx, &call);
    }
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_lower_bound(cprim_context *ctx, cprim_in sorted, cprim_in needles, cprim_out indices,
                               const cprim_search_options *options)
{
    return search(ctx, CPRIM_CALL_lower_bound, sorted, needles, nullptr, indices, options);
}

cprim_status cprim_upper_bound(cprim_context *ctx, cprim_in sorted, cprim_in needles, cprim_out indices,
                               const cprim_search_options *options)
{
    return search(ctx, CPRIM_CALL_upper_bound, sorted, needles, nullptr, indices, options);
}

cprim_status cprim_segmented_lower_bound(cprim_context *ctx, cprim_in sorted, cprim_segments segments,
                                         cprim_in needles, cprim_segments needle_segments, cprim_out indices,
                                         const cprim_search_options *options)
{
    const cprim_segments both[] = {segments, needle_segments};
    return search(ctx, CPRIM_CALL_segmented_lower_bound, sorted, needles, both, indices, options);
}

cprim_status cprim_segmented_upper_bound(cprim_context *ctx, cprim_in sorted, cprim_segments segments,
                                         cprim_in needles, cprim_segments needle_segments, cprim_out indices,
                                         const cprim_search_options *options)
{
    const cprim_segments both[] = {segments, needle_segments};
    return search(ctx, CPRIM_CALL_segmented_upper_bound, sorted, needles, both, indices, options);
}
