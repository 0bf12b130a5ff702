/* The caller's memory: alloc, free and copy. */
#include <string.h>

#include "core/route.h"

cprim_status cprim_alloc(cprim_context *ctx, void **pointer, size_t bytes)
{
    if (!cprim_begin(ctx, __func__) || !cprim_check_pointer(ctx, pointer, "pointer"))
        return cprim_result(ctx);
    *pointer = NULL;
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

static void copy_with_gpu(cprim_context *ctx, void *to, const void *from, size_t bytes,
                          const cprim_places *places)
{
    const cprim_gpu_runtime *gpu = ctx->gpu.backend->gpu;
    if (places->host && !cprim_check_not_capturing(ctx))
        return;
    if (gpu->copy(ctx, to, from, bytes) && cprim_must_wait(ctx, places))
        gpu->synchronize(ctx);
}

cprim_status cprim_copy(cprim_context *ctx, cprim_in in, cprim_out out)
{
    cprim_call call = {.may_replace[CPRIM_ROLE_IN] = CPRIM_ROLE_OUT};
    if (!cprim_begin(ctx, __func__) || !cprim_check_not_querying(ctx) ||
        (in.computation && !cprim_refuse(ctx, "in cannot be computed: use cprim_transform")) ||
        !cprim_add_input(ctx, &call, CPRIM_ROLE_IN, "in", in, CPRIM_ANY_ITEMS) ||
        !cprim_add_output(ctx, &call, CPRIM_ROLE_OUT, "out", out, CPRIM_ANY_ITEMS, in.count) ||
        !cprim_check_same_type(ctx, &call, CPRIM_ROLE_OUT, CPRIM_ROLE_IN) ||
        !cprim_check_addresses(ctx, &call))
        return cprim_result(ctx);
    cprim_places places;
    size_t bytes = cprim_operand_bytes(&call.operands[CPRIM_ROLE_IN]);
    if (bytes == 0 || in.data == out.data || !cprim_locate_operands(ctx, &call, &places))
        return ctx->status;
    if (!places.shared && !places.device) {
        memcpy(out.data, in.data, bytes);
    } else if (cprim_enter(ctx, ctx->gpu.backend)) {
        copy_with_gpu(ctx, out.data, in.data, bytes, &places);
        cprim_leave(ctx, ctx->gpu.backend);
    }
    return ctx->status;
}
