#include "core/check.h"

#include <inttypes.h>
#include <stdckdint.h>

bool cprim_check_pointer(cprim_context *ctx, const void *pointer, const char *name)
{
    return pointer || cprim_refuse(ctx, "%s is NULL", name);
}

bool cprim_check_not_querying(cprim_context *ctx)
{
    if (ctx->only_compiles)
        return cprim_refuse(ctx, "calls are only being compiled: call cprim_compile_end first");
    return !ctx->workspace.querying ||
           cprim_refuse(ctx, "a workspace query is open: call cprim_workspace_query_end first");
}

bool cprim_check_not_capturing(cprim_context *ctx)
{
    return !ctx->gpu.capturing || cprim_refuse(ctx, "the stream is being captured into a graph");
}

static bool check_array(cprim_context *ctx, const cprim_call *call, cprim_role role, uint64_t count,
                        cprim_accepts accepts)
{
    const char *name = call->operands[role].name;
    cprim_type type = call->operands[role].type;
    size_t size = cprim_size_of(type);
    if (type == CPRIM_NO_TYPE)
        return cprim_refuse(ctx, "%s is required, but has no type", name);
    if (!cprim_is_number(type) && (size == 0 || type != CPRIM_OPAQUE(size)))
        return cprim_refuse(ctx, "%s has the unknown type %" PRIu64, name, type);
    if (accepts == CPRIM_NUMBERS && !cprim_is_number(type) && !cprim_is_interpreted(call, role))
        return cprim_refuse(ctx, "%s must have a number type, not an opaque one", name);
    if (accepts == CPRIM_INDICES && !cprim_is_index(type))
        return cprim_refuse(ctx, "%s must have a 32- or 64-bit integer type, not %s", name,
                            cprim_type_name(type));
    uint64_t bytes;
    if (count > CPRIM_MOST_ITEMS || ckd_mul(&bytes, count, size) || bytes > CPRIM_MOST_BYTES)
        return cprim_refuse(ctx, "%s has %" PRIu64 " items, past the limit of 2^40 items and 2^48 bytes",
                            name, count);
    return true;
}

static bool add_live_count(cprim_context *ctx, cprim_call *call, cprim_role input, cprim_in in)
{
    const char *name = call->operands[input].name;
    cprim_role role = cprim_live_role_of(call, input);
    if (!role)
        return cprim_refuse(ctx, "%s cannot have a live count", name);
    if (!cprim_is_index(in.live_type))
        return cprim_refuse(ctx, "the live count of %s must have a 32- or 64-bit integer type", name);
    if (cprim_has(call, role) &&
        (call->operands[role].data != in.live || call->operands[role].type != in.live_type))
        return cprim_refuse(ctx, "%s has another live count than the array that it goes with", name);
    cprim_set_operand(call, role, "the live count", in.live, 1, in.live_type);
    call->scalars |= CPRIM_BIT(role);
    return true;
}

bool cprim_check_input(cprim_context *ctx, cprim_call *call, cprim_role role, cprim_in in,
                       cprim_accepts accepts)
{
    return (!in.computation || cprim_add_computation(ctx, call, role, in.computation)) &&
           check_array(ctx, call, role, in.count, accepts) &&
           ((!in.live && !in.live_type) || add_live_count(ctx, call, role, in));
}

bool cprim_check_output(cprim_context *ctx, const cprim_call *call, cprim_role role, uint64_t capacity,
                        cprim_accepts accepts)
{
    const cprim_operand *out = &call->operands[role];
    return check_array(ctx, call, role, capacity, accepts) &&
           (capacity >= out->count ||
            cprim_refuse(ctx, "%s holds %" PRIu64 " items, but the result has %" PRIu64, out->name, capacity,
                         out->count));
}

bool cprim_check_scalar(cprim_context *ctx, cprim_call *call, cprim_role role, cprim_role model)
{
    const cprim_operand *scalar = &call->operands[role];
    call->scalars |= CPRIM_BIT(role);
    return cprim_check_same_type(ctx, call, role, model) &&
           (scalar->count == 1 ||
            cprim_refuse(ctx, "%s must be one item, not %" PRIu64, scalar->name, scalar->count));
}

bool cprim_add_bounded_output(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name,
                              cprim_out out, cprim_accepts accepts, uint64_t most)
{
    call->partial |= CPRIM_BIT(role);
    return cprim_add_output(ctx, call, role, name, out, accepts, cprim_lesser(out.count, most));
}

bool cprim_add_condition(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name,
                         cprim_condition condition)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN];
    if ((unsigned)condition.test > CPRIM_SATISFYING)
        return cprim_refuse(ctx, "%s has the unknown test %d", name, (int)condition.test);
    call->tests[role - CPRIM_ROLE_CONDITION] = (uint8_t)condition.test;
    if (condition.test == CPRIM_SATISFYING)
        return cprim_add_predicate(ctx, call, role, name, condition.predicate);
    if (condition.test == CPRIM_FLAGGED)
        call->followers[0] |= CPRIM_BIT(role);
    else if (!cprim_is_number(in->type))
        return cprim_refuse(ctx, "%s must have a number type to be compared, not an opaque one", in->name);
    if (!cprim_add_input(ctx, call, role, name, condition.operand, CPRIM_NUMBERS))
        return false;
    if (condition.test == CPRIM_FLAGGED)
        return cprim_check_same_count(ctx, call, role, CPRIM_ROLE_IN) &&
               (cprim_size_of(condition.operand.type) == 1 ||
                cprim_refuse(ctx, "%s must have 8-bit flags, not %s", name,
                             cprim_type_name(condition.operand.type)));
    return cprim_check_scalar(ctx, call, role, CPRIM_ROLE_IN);
}

bool cprim_add_scalar(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name, cprim_in in,
                      const void *fallback)
{
    if (fallback && !cprim_is_given(in)) {
        cprim_set_operand(call, role, name, fallback, 1, call->operands[CPRIM_ROLE_OUT].type);
        call->by_value |= CPRIM_BIT(role);
        return true;
    }
    return cprim_add_input(ctx, call, role, name, in, CPRIM_ANY_ITEMS) &&
           cprim_check_scalar(ctx, call, role, CPRIM_ROLE_OUT);
}

/* Where a call keeps one description of segments. The ends have the role after the offsets. */
typedef struct segment_fields {
    const char *name, *offsets_name, *ends_name;
    cprim_role items, offsets;
    uint64_t *count, *row_length, *row_pitch;
} segment_fields;

static bool add_rows(cprim_context *ctx, const cprim_call *call, const segment_fields *to,
                     const cprim_segments *rows)
{
    uint64_t pitch = rows->row_pitch ? rows->row_pitch : rows->row_length;
    uint64_t items = call->operands[to->items].count;
    if (pitch < rows->row_length)
        return cprim_refuse(ctx, "%s: the pitch %" PRIu64 " is less than the row length %" PRIu64, to->name,
                            pitch, rows->row_length);
    *to->count = rows->row_count;
    *to->row_length = rows->row_length;
    /* Where an empty row lies shows only in the absolute result of a search in it. */
    bool shows_places =
        call->absolute_indices && to->items == CPRIM_ROLE_IN && cprim_has(call, CPRIM_ROLE_IN_B);
    *to->row_pitch = rows->row_length || shows_places ? pitch : 0;
    if (rows->row_count == 0 || *to->row_pitch == 0 ||
        (rows->row_length <= items && rows->row_count - 1 <= (items - rows->row_length) / pitch))
        return true;
    return cprim_refuse(
        ctx,
        "%s: %" PRIu64 " rows of %" PRIu64 " at pitch %" PRIu64 " pass the end of %s (%" PRIu64 " items)",
        to->name, rows->row_count, rows->row_length, pitch, call->operands[to->items].name, items);
}

static bool add_segments(cprim_context *ctx, cprim_call *call, const segment_fields *to,
                         const cprim_segments *segments)
{
    if (!cprim_is_given(segments->offsets) && !cprim_is_given(segments->ends))
        return add_rows(ctx, call, to, segments);
    if (segments->row_count || segments->row_length || segments->row_pitch)
        return cprim_refuse(ctx, "%s has both offsets and rows", to->name);
    if (!cprim_add_input(ctx, call, to->offsets, to->offsets_name, segments->offsets, CPRIM_INDICES))
        return false;
    if (!cprim_is_given(segments->ends)) {
        *to->count = cprim_greater(segments->offsets.count, 1) - 1;
        return true;
    }
    *to->count = segments->offsets.count;
    return cprim_add_input(ctx, call, to->offsets + 1, to->ends_name, segments->ends, CPRIM_INDICES) &&
           cprim_check_same_type(ctx, call, to->offsets + 1, to->offsets) &&
           cprim_check_same_count(ctx, call, to->offsets + 1, to->offsets);
}

bool cprim_add_segments(cprim_context *ctx, cprim_call *call, const cprim_segments *segments)
{
    segment_fields to = {"segments",         "segments.offsets",   "segments.ends",   CPRIM_ROLE_IN,
                         CPRIM_ROLE_OFFSETS, &call->segment_count, &call->row_length, &call->row_pitch};
    call->segment_count = 1;
    call->segmented = segments != nullptr;
    return !segments || add_segments(ctx, call, &to, segments);
}

bool cprim_add_needle_segments(cprim_context *ctx, cprim_call *call, const cprim_segments *segments)
{
    uint64_t count = 0;
    segment_fields to = {"needle_segments",   "needle_segments.offsets", "needle_segments.ends",
                         CPRIM_ROLE_IN_B,     CPRIM_ROLE_OFFSETS_B,      &count,
                         &call->row_length_b, &call->row_pitch_b};
    return add_segments(ctx, call, &to, segments) &&
           (count == call->segment_count ||
            cprim_refuse(ctx, "needle_segments has %" PRIu64 " segments, but segments has %" PRIu64, count,
                         call->segment_count));
}

bool cprim_check_same_type(cprim_context *ctx, const cprim_call *call, cprim_role role, cprim_role model)
{
    const cprim_operand *a = &call->operands[role], *b = &call->operands[model];
    return a->type == b->type ||
           cprim_refuse(ctx, "%s (%s, %zu-byte items) must have the type of %s (%s, %zu-byte items)", a->name,
                        cprim_type_name(a->type), cprim_size_of(a->type), b->name, cprim_type_name(b->type),
                        cprim_size_of(b->type));
}

bool cprim_check_same_count(cprim_context *ctx, const cprim_call *call, cprim_role role, cprim_role model)
{
    const cprim_operand *a = &call->operands[role], *b = &call->operands[model];
    return a->count == b->count || cprim_refuse(ctx, "%s has %" PRIu64 " items, but %s has %" PRIu64, a->name,
                                                a->count, b->name, b->count);
}

bool cprim_check_op(cprim_context *ctx, const cprim_call *call, cprim_op last)
{
    const cprim_operand *out = &call->operands[CPRIM_ROLE_OUT];
    if (call->functions[CPRIM_DUTY_OP])
        return true;
    if (call->op < CPRIM_SUM || call->op > last)
        return cprim_refuse(ctx, "op %d is not %s", (int)call->op,
                            last == CPRIM_XOR      ? "an associative operator"
                            : last == CPRIM_DIVIDE ? "an operator of two operands"
                                                   : "an operator");
    bool bitwise = call->op >= CPRIM_AND && call->op <= CPRIM_XOR;
    return !(bitwise && cprim_is_float(out->type)) ||
           cprim_refuse(ctx, "op is bitwise, so %s must be an integer, not %s", out->name,
                        cprim_type_name(out->type));
}

bool cprim_check_not_narrowing(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN], *out = &call->operands[CPRIM_ROLE_OUT];
    return cprim_size_of(out->type) >= cprim_size_of(in->type) ||
           cprim_refuse(ctx, "%s (%s) is narrower than %s (%s)", out->name, cprim_type_name(out->type),
                        in->name, cprim_type_name(in->type));
}

bool cprim_check_indices_fit(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *indices = &call->operands[CPRIM_ROLE_OUT_INDICES];
    uint64_t items = call->operands[CPRIM_ROLE_IN].count;
    return cprim_index_bound(indices->type, items + call->one_based) == items + call->one_based ||
           cprim_refuse(ctx, "%s is %s, too small a type for %" PRIu64 " items", indices->name,
                        cprim_type_name(indices->type), items);
}

static bool check_address(cprim_context *ctx, const cprim_operand *operand, size_t size)
{
    if (!operand->data)
        return cprim_refuse(ctx, "%s is NULL, but has %" PRIu64 " items", operand->name, operand->count);
    size_t alignment = cprim_is_number(operand->type) ? size : 1;
    return ((uintptr_t)operand->data & (alignment - 1)) == 0 ||
           cprim_refuse(ctx, "%s is not aligned to its %zu-byte items", operand->name, alignment);
}

/* Of two arrays that overlap. */
static bool check_in_place(cprim_context *ctx, const cprim_call *call, cprim_role output, cprim_role other)
{
    const cprim_operand *a = &call->operands[output], *b = &call->operands[other];
    if (call->may_replace[other] != output)
        return cprim_refuse(ctx, "%s overlaps %s", a->name, b->name);
    bool is_broadcast = call->scalars & CPRIM_BIT(other) && a->count > 1;
    return (a->data == b->data && !is_broadcast && cprim_size_of(a->type) == cprim_size_of(b->type)) ||
           cprim_refuse(ctx, "%s overlaps %s without lying exactly on top of it", a->name, b->name);
}

/* Roles ascend, and the outputs come last, so each output meets all that went before it. */
bool cprim_check_addresses(cprim_context *ctx, const cprim_call *call)
{
    struct {
        const void *data;
        size_t bytes;
        cprim_role role;
    } seen[CPRIM_ROLE_COUNT], *next = seen;
    CPRIM_FOR_EACH_ROLE (role, call->present & ~call->computed) {
        const cprim_operand *operand = &call->operands[role];
        size_t size = cprim_size_of(operand->type), bytes = operand->count * size;
        if (!bytes)
            continue;
        if (!check_address(ctx, operand, size))
            return false;
        for (size_t i = 0; role >= CPRIM_ROLE_OUT && seen + i < next; i++)
            if (cprim_overlap(operand->data, bytes, seen[i].data, seen[i].bytes) &&
                !check_in_place(ctx, call, role, seen[i].role))
                return false;
        next->data = operand->data;
        next->bytes = bytes;
        next++->role = role;
    }
    return true;
}
