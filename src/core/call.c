#include "core/call.h"

#include "core/bins.h"

#define PRIMITIVE_ROW(name, family) {"cprim_" #name, CPRIM_FAMILY_##family},
static const struct {
    const char *name;
    cprim_family family;
} primitives[] = {CPRIM_PRIMITIVES(PRIMITIVE_ROW)};

const char *cprim_primitive_name(cprim_primitive primitive)
{
    return primitives[primitive].name;
}

cprim_family cprim_family_of(cprim_primitive primitive)
{
    return primitives[primitive].family;
}

cprim_length cprim_view_length(const cprim_call *call, cprim_role input)
{
    cprim_role role = cprim_live_role_of(call, input);
    const cprim_operand *live = &call->operands[role];
    uint64_t capacity = call->operands[input].count;
    if (!role || !cprim_has(call, role))
        return (cprim_length){.capacity = capacity};
    return (cprim_length){cprim_lesser(capacity, cprim_highest(live->type)), live->data,
                          cprim_size_of(live->type) == 8};
}

/* Completes a view of rows with the offsets in a role, if there are any. Their ends have the next role. */
static cprim_segment_view with_offsets(cprim_segment_view view, const cprim_call *call, cprim_role role)
{
    const cprim_operand *offsets = &call->operands[role];
    if (!cprim_has(call, role))
        return view;
    view.has_gaps = cprim_has(call, role + 1);
    view.wide = cprim_size_of(offsets->type) == 8;
    view.limit = cprim_lesser(view.limit, cprim_highest(offsets->type));
    view.begins = offsets->data;
    view.ends =
        view.has_gaps ? call->operands[role + 1].data : (char *)offsets->data + cprim_size_of(offsets->type);
    return view;
}

cprim_segment_view cprim_view_segments(const cprim_call *call)
{
    cprim_segment_view view = {.count = call->segmented ? call->segment_count : 1,
                               .row_length =
                                   call->segmented ? call->row_length : call->operands[CPRIM_ROLE_IN].count,
                               .row_pitch = call->row_pitch,
                               .limit = call->operands[CPRIM_ROLE_IN].count};
    return with_offsets(view, call, CPRIM_ROLE_OFFSETS);
}

cprim_segment_view cprim_view_segments_b(const cprim_call *call)
{
    cprim_segment_view view = {.count = call->segment_count,
                               .row_length = call->row_length_b,
                               .row_pitch = call->row_pitch_b,
                               .limit = call->operands[CPRIM_ROLE_IN_B].count};
    return with_offsets(view, call, CPRIM_ROLE_OFFSETS_B);
}

cprim_length_view cprim_view_lengths(const cprim_call *call)
{
    const cprim_operand *lengths = &call->operands[CPRIM_ROLE_LENGTHS];
    uint64_t scale = cprim_greater(call->item_bytes, 1);
    return (cprim_length_view){lengths->data,
                               cprim_lesser(cprim_highest(lengths->type), CPRIM_LONGEST / scale), scale,
                               cprim_size_of(lengths->type) == 8};
}

cprim_index_output cprim_view_index_output(const cprim_call *call)
{
    const cprim_operand *indices = &call->operands[CPRIM_ROLE_OUT_INDICES];
    bool all_ones_is_taken = call->segmented && !call->one_based && !cprim_is_signed_integer(indices->type);
    return (cprim_index_output){.indices = indices->data,
                                .keys = call->operands[CPRIM_ROLE_OUT].data,
                                .highest = cprim_highest(indices->type) - all_ones_is_taken - call->one_based,
                                .wide = cprim_size_of(indices->type) == 8,
                                .absolute = call->absolute_indices};
}

cprim_count_output cprim_view_count_output(const cprim_call *call, cprim_role role)
{
    const cprim_operand *out = &call->operands[role];
    return (cprim_count_output){out->data, cprim_highest(out->type), cprim_size_of(out->type) == 8};
}

void cprim_view_bins(const cprim_call *call, cprim_bin_rule *rule)
{
    const cprim_operand *edges = &call->operands[CPRIM_ROLE_EDGES];
    *rule = (cprim_bin_rule){.bins = (uint32_t)call->count / call->active_channels,
                             .type = (uint8_t)call->operands[CPRIM_ROLE_IN].type,
                             .edge_type = (uint8_t)edges->type,
                             .closed = call->closed,
                             .edges = edges->data};
}

cprim_order cprim_view_order(const cprim_call *call)
{
    cprim_type type = call->operands[CPRIM_ROLE_IN].type;
    cprim_order order = cprim_sort_order(type, call->descending);
    bool keys_alone = !cprim_has(call, CPRIM_ROLE_VALUES) && !cprim_has(call, CPRIM_ROLE_OUT_INDICES);
    order.zero_gap = keys_alone && cprim_family_of(call->primitive) == CPRIM_FAMILY_SORT;
    return order;
}
