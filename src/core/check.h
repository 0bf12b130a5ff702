/* Building a call's description, and checking it. Each function returns false once it has refused the call.
 */
#ifndef CPRIM_CORE_CHECK_H
#define CPRIM_CORE_CHECK_H

#include "core/function.h"
#include "core/trace.h"

/* Which types an array may have, unless a user's function takes it. */
typedef enum cprim_accepts { CPRIM_ANY_ITEMS, CPRIM_NUMBERS, CPRIM_INDICES } cprim_accepts;

bool cprim_check_pointer(cprim_context *ctx, const void *pointer, const char *name);
bool cprim_check_not_querying(cprim_context *ctx);
bool cprim_check_not_capturing(cprim_context *ctx);

static inline bool cprim_check_reserved(cprim_context *ctx, const char *name, const uint64_t *words,
                                        size_t bytes)
{
    uint64_t set_bits = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes / sizeof *words; i++)
        set_bits |= words[i];
    return !set_bits ||
           cprim_refuse(ctx,
                        "%s has a reserved field that is not zero: it is uninitialised, or for a newer cprim",
                        name);
}
#define CPRIM_CHECK_RESERVED(ctx, options)                                                                   \
    cprim_check_reserved(ctx, "options", (options)->reserved, sizeof(options)->reserved)

/* cprim_begin_call for a primitive, whose options are not NULL. */
#define CPRIM_BEGIN_CALL(ctx, call, options)                                                                 \
    (cprim_begin_call(ctx, call) && CPRIM_CHECK_RESERVED(ctx, options))

/* An optional array with data but no type counts as given, so that it is refused rather than ignored. */
#define cprim_is_given(array) ((array).type != CPRIM_NO_TYPE || (array).data || (array).count)

/* Keeps every byte count, tile number and fault position inside its type. */
#define CPRIM_MOST_ITEMS ((uint64_t)1 << 40)
#define CPRIM_MOST_BYTES ((uint64_t)1 << 48)

static inline void cprim_set_operand(cprim_call *call, cprim_role role, const char *name, const void *data,
                                     uint64_t count, cprim_type type)
{
    call->operands[role] = (cprim_operand){name, (void *)data, count, type};
    call->present |= CPRIM_BIT(role);
}

/* Most arrays are plain numbers. They are passed inline, for calls would take much of a small primitive's
 * time. */
static inline bool cprim_is_plain(uint64_t count, cprim_type type, cprim_accepts accepts)
{
    return count <= CPRIM_MOST_ITEMS &&
           (accepts == CPRIM_INDICES ? cprim_is_index(type) : cprim_is_number(type));
}

bool cprim_check_input(cprim_context *ctx, cprim_call *call, cprim_role role, cprim_in in,
                       cprim_accepts accepts);
bool cprim_check_output(cprim_context *ctx, const cprim_call *call, cprim_role role, uint64_t capacity,
                        cprim_accepts accepts);

static inline __attribute__((always_inline)) bool cprim_add_input(cprim_context *ctx, cprim_call *call,
                                                                  cprim_role role, const char *name,
                                                                  cprim_in in, cprim_accepts accepts)
{
    cprim_set_operand(call, role, name, in.data, in.count, in.type);
    return (cprim_is_plain(in.count, in.type, accepts) && !in.computation && !in.live && !in.live_type) ||
           cprim_check_input(ctx, call, role, in, accepts);
}

/* An output of which the call writes count items. */
static inline __attribute__((always_inline)) bool cprim_add_output(cprim_context *ctx, cprim_call *call,
                                                                   cprim_role role, const char *name,
                                                                   cprim_out out, cprim_accepts accepts,
                                                                   uint64_t count)
{
    cprim_set_operand(call, role, name, out.data, count, out.type);
    return (cprim_is_plain(out.count, out.type, accepts) && out.count >= count) ||
           cprim_check_output(ctx, call, role, out.count, accepts);
}

/* An output whose number of results, up to most, only the data shows. The backend checks that they fit. */
bool cprim_add_bounded_output(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name,
                              cprim_out out, cprim_accepts accepts, uint64_t most);

/* On the items of the input, as CONDITION or CONDITION_B. */
bool cprim_add_condition(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name,
                         cprim_condition condition);

/* One item of the output's type. If in is left out, *fallback takes its place; NULL makes it required. */
bool cprim_add_scalar(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name, cprim_in in,
                      const void *fallback);

/* Segments of the input, or NULL for the whole of it. */
bool cprim_add_segments(cprim_context *ctx, cprim_call *call, const cprim_segments *segments);

/* That an input is one item of the model's type, which may then go by value. */
bool cprim_check_scalar(cprim_context *ctx, cprim_call *call, cprim_role role, cprim_role model);

/* As many segments of IN_B. */
bool cprim_add_needle_segments(cprim_context *ctx, cprim_call *call, const cprim_segments *segments);

bool cprim_check_same_type(cprim_context *ctx, const cprim_call *call, cprim_role role, cprim_role model);
bool cprim_check_same_count(cprim_context *ctx, const cprim_call *call, cprim_role role, cprim_role model);

/* That the operator is no later than last in cprim_op's list, and suits the output's type. */
bool cprim_check_op(cprim_context *ctx, const cprim_call *call, cprim_op last);

/* That the output's items are at least as wide as the input's. */
bool cprim_check_not_narrowing(cprim_context *ctx, const cprim_call *call);

/* That the index output can hold the place of any input item. */
bool cprim_check_indices_fit(cprim_context *ctx, const cprim_call *call);

/* The checks that look at addresses, which a workspace query skips: NULL, alignment and overlap. */
bool cprim_check_addresses(cprim_context *ctx, const cprim_call *call);

static inline bool cprim_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    return a_bytes && b_bytes &&
           ((uintptr_t)a - (uintptr_t)b < b_bytes || (uintptr_t)b - (uintptr_t)a < a_bytes);
}

#endif
