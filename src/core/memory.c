/* The caller's memory: alloc, free and copy. */
#include <string.h>

#include "core/route.h"

cprim_status cprim_alloc(cprim_context *ctx, void **pointer, size_t bytes)
{
    if (!cprim_begin(ctx, __func__) || !cprim_check_pointer(ctx, pointer, "pointer"))
        return cprim_result(ctx);
    *pointer = nullptr;
    const cprim_backend_vtable *home = cprim_home(ctx);
    if (bytes && cprim_enter(ctx, home)) {
        if (!home->gpu || cprim_check_not_capturing(ctx))
            *pointer = home->alloc(ctx, bytes);
        cprim_leave(ctx, home);
    }
    return ctx->status;
}

cprim_status cprim_free(cprim_context *ctx, void *pointer)
{
    if (!cprim_begin(ctx, __func__) || !pointer)
        return cprim_result(ctx);
    const cprim_backend_vtable *home = cprim_home(ctx);
    if (cprim_enter(ctx, home)) {
        if (!home->gpu || cprim_check_not_capturing(ctx))
            home->free(ctx, pointer);
        cprim_leave(ctx, home);
    }
    return ctx->status;
}

static size_t bytes_to_copy(const cprim_call *call)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN];
    return in->data == call->operands[CPRIM_ROLE_OUT].data ? 0 : cprim_operand_bytes(in);
}

static bool fetch_live_count(cprim_context *ctx, cprim_call *call)
{
    const cprim_gpu_runtime *gpu = ctx->gpu.backend->gpu;
    cprim_operand *live = &call->operands[CPRIM_ROLE_LIVE];
    cprim_scalar count;
    if (!gpu->copy(ctx, &count, live->data, cprim_operand_bytes(live)) || !gpu->synchronize(ctx))
        return false;
    live->data = &count;
    bool is_valid = cprim_apply_live_counts(ctx, call, CPRIM_ROLE(LIVE));
    live->data = nullptr;
    return is_valid;
}

static void copy_with_gpu(cprim_context *ctx, cprim_call *call, const cprim_places *places)
{
    const cprim_gpu_runtime *gpu = ctx->gpu.backend->gpu;
    if ((places->host || call->by_value) && !cprim_check_not_capturing(ctx))
        return;
    bool waits = cprim_must_wait(ctx, places);
    ctx->trace.run = (cprim_run_record){ctx->gpu.backend, .is_queued = !waits};
    if (cprim_has(call, CPRIM_ROLE_LIVE) && !waits && !places->host) {
        cprim_run_on_gpu(ctx, call, 0, false);
        return;
    }
    if (cprim_has(call, CPRIM_ROLE_LIVE) && !fetch_live_count(ctx, call))
        return;
    size_t bytes = bytes_to_copy(call);
    if (bytes &&
        gpu->copy(ctx, call->operands[CPRIM_ROLE_OUT].data, call->operands[CPRIM_ROLE_IN].data, bytes) &&
        waits)
        gpu->synchronize(ctx);
}

cprim_status cprim_copy(cprim_context *ctx, cprim_in in, cprim_out out)
{
    cprim_call call = {.primitive = CPRIM_CALL_copy,
                       .count = in.count,
                       .may_replace[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT,
                       .followers = {CPRIM_ROLE(IN) | CPRIM_ROLE(OUT) | CPRIM_WORK}};
    if (!cprim_begin_call(ctx, &call) || !cprim_check_not_querying(ctx) ||
        (in.computation && !cprim_refuse(ctx, "in cannot be computed: use cprim_transform")) ||
        !cprim_add_input(ctx, &call, CPRIM_ROLE_IN, "in", in, CPRIM_ANY_ITEMS) ||
        !cprim_add_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ANY_ITEMS, in.count) ||
        !cprim_check_same_type(ctx, &call, CPRIM_ROLE_OUT, CPRIM_ROLE_IN) ||
        !cprim_check_addresses(ctx, &call))
        return cprim_end_call(ctx, &call);
    cprim_places places;
    if ((!in.live && !bytes_to_copy(&call)) || !cprim_locate_operands(ctx, &call, &places) ||
        !cprim_apply_live_counts(ctx, &call, call.by_value))
        return cprim_end_call(ctx, &call);
    if (!places.shared && !places.device) {
        ctx->trace.run.backend = &cprim_cpu_backend;
        if (bytes_to_copy(&call))
            memcpy(out.data, in.data, bytes_to_copy(&call));
    } else if (cprim_enter(ctx, ctx->gpu.backend)) {
        copy_with_gpu(ctx, &call, &places);
        cprim_leave(ctx, ctx->gpu.backend);
    }
    return cprim_end_call(ctx, &call);
}
