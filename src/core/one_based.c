#include "core/one_based.h"

#include "core/route.h"
#include "core/workspace.h"

#define INDEX_INPUTS                                                                                         \
    (CPRIM_ROLE(INDICES) | CPRIM_ROLE(OFFSETS) | CPRIM_ROLE(ENDS) | CPRIM_ROLE(OFFSETS_B) |                  \
     CPRIM_ROLE(ENDS_B))

bool cprim_check_one_based(cprim_context *ctx, const cprim_call *call)
{
    return !(call->computed & INDEX_INPUTS) ||
           cprim_refuse(ctx, "%s cannot be computed in a one_based context",
                        call->operands[__builtin_ctz(call->computed)].name);
}

size_t cprim_one_based_need(const cprim_call *call)
{
    size_t need = 0;
    CPRIM_FOR_EACH_ROLE (role, call->present & INDEX_INPUTS)
        need += cprim_scratch_piece(cprim_operand_bytes(&call->operands[role]));
    return need;
}

/* The role of the count that says how much of an array is in use, or 0 if all is. */
static cprim_role counter_of(const cprim_call *call, cprim_role array)
{
    cprim_role counter = call->partial & CPRIM_BIT(array) && cprim_has(call, CPRIM_ROLE_OUT_COUNT)
                             ? CPRIM_ROLE_OUT_COUNT
                             : cprim_live_role_of(call, array);
    return counter && cprim_has(call, counter) ? counter : 0;
}

/* to[i] = array[i] op 1, for the items in use. */
static void shift(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call,
                  cprim_role array, cprim_op op, void *to)
{
    const cprim_operand *from = &call->operands[array];
    cprim_scalar one = cprim_identity(CPRIM_PRODUCT, from->type, false);
    cprim_call transform = {.primitive = CPRIM_CALL_transform,
                            .op = op,
                            .count = from->count,
                            .scalars = CPRIM_ROLE(IN_B),
                            .by_value = CPRIM_ROLE(IN_B),
                            .followers = {CPRIM_ROLE(IN) | CPRIM_ROLE(OUT) | CPRIM_WORK}};
    cprim_set_operand(&transform, CPRIM_ROLE_IN, from->name, from->data, from->count, from->type);
    cprim_set_operand(&transform, CPRIM_ROLE_IN_B, "1", &one, 1, from->type);
    cprim_set_operand(&transform, CPRIM_ROLE_OUT, from->name, to, from->count, from->type);
    const cprim_operand *counter = &call->operands[counter_of(call, array)];
    if (counter_of(call, array))
        cprim_set_operand(&transform, CPRIM_ROLE_LIVE, counter->name, counter->data, 1, counter->type);

    uint64_t *faults = ctx->job.faults.word;
    if (backend->gpu) /* An invalid count is the family's to report, and in its own words. */
        ctx->job.faults.word = &ctx->gpu.faults[CPRIM_FAULTS_IGNORED];
    else if (*faults || !cprim_apply_live_counts(ctx, &transform, transform.present))
        return;
    if (transform.count && cprim_is_ok(ctx))
        cprim_run_family(ctx, backend, &transform);
    ctx->job.faults.word = faults;
}

__attribute__((noinline)) void cprim_run_one_based(cprim_context *ctx, const cprim_backend_vtable *backend,
                                                   const cprim_call *call)
{
    cprim_call from_zero = *call;
    CPRIM_FOR_EACH_ROLE (role, call->present & INDEX_INPUTS) {
        cprim_operand *copy = &from_zero.operands[role];
        if (copy->count && (copy->data = cprim_take_scratch(ctx, cprim_operand_bytes(copy))))
            shift(ctx, backend, call, role, CPRIM_SUBTRACT, copy->data);
    }
    if (cprim_is_ok(ctx))
        cprim_run_family(ctx, backend, &from_zero);
    /* Integers wrap, so the -1 of no item becomes 0. */
    if (cprim_has(call, CPRIM_ROLE_OUT_INDICES))
        shift(ctx, backend, call, CPRIM_ROLE_OUT_INDICES, CPRIM_SUM,
              call->operands[CPRIM_ROLE_OUT_INDICES].data);
}
