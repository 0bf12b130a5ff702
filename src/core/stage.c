#include "core/stage.h"

/* The copy of the input that an output lies on top of, if there is one. */
static void *replaced_copy(const cprim_stage *stage, const cprim_call *call, cprim_role output)
{
    CPRIM_FOR_EACH_ROLE (input, stage->owned & ~CPRIM_OUTPUT_ROLES)
        if (call->operands[input].data == call->operands[output].data &&
            call->operands[input].count >= call->operands[output].count)
            return stage->call.operands[input].data;
    return nullptr;
}

bool cprim_stage_in(cprim_context *ctx, cprim_stage *stage, const cprim_call *call, cprim_roles roles,
                    cprim_stage_kind kind)
{
    const cprim_backend_vtable *gpu = ctx->gpu.backend;
    *stage = (cprim_stage){.call = *call, .kind = kind, .roles = roles};
    CPRIM_FOR_EACH_ROLE (role, roles) {
        cprim_operand *copy = &stage->call.operands[role];
        size_t bytes = cprim_operand_bytes(copy);
        bool is_output = role >= CPRIM_ROLE_OUT;
        if (bytes == 0) /* after a live count of 0 */
            continue;
        if (kind != CPRIM_STAGE_SNAPSHOT) {
            ctx->stats.staged_bytes += bytes;
            if (is_output && (copy->data = replaced_copy(stage, call, role)))
                continue;
        }
        copy->data =
            kind == CPRIM_STAGE_TO_GPU ? gpu->pool_take(ctx, bytes) : cprim_cpu_backend.alloc(ctx, bytes);
        if (!copy->data)
            return false;
        stage->owned |= CPRIM_BIT(role);
        if ((!is_output || (call->partial & CPRIM_BIT(role))) &&
            !gpu->gpu->copy(ctx, copy->data, call->operands[role].data, bytes))
            return false;
    }
    return true;
}

bool cprim_stage_out(cprim_context *ctx, const cprim_stage *stage, const cprim_call *call)
{
    CPRIM_FOR_EACH_ROLE (role, stage->roles & CPRIM_OUTPUT_ROLES) {
        const cprim_operand *copy = &stage->call.operands[role];
        if (copy->count && !ctx->gpu.backend->gpu->copy(ctx, call->operands[role].data, copy->data,
                                                        cprim_operand_bytes(copy)))
            return false;
    }
    return true;
}

void cprim_stage_free(cprim_context *ctx, cprim_stage *stage)
{
    CPRIM_FOR_EACH_ROLE (role, stage->owned)
        (stage->kind == CPRIM_STAGE_TO_GPU ? ctx->gpu.backend->pool_return
                                           : cprim_cpu_backend.free)(ctx, stage->call.operands[role].data);
}
