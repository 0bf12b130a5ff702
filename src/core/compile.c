/* Compiling users' functions ahead of their use. */
#include "core/route.h"

/* The plan runs as for a call that has already failed, so it queues nothing. It still asks for its kernels.
 */
void cprim_compile_call(cprim_context *ctx, const cprim_call *call)
{
    if (!call->duties || !call->count)
        return;
    const cprim_backend_vtable *home = cprim_home(ctx);
    if (!cprim_check_duties(ctx, home, call) || !home->gpu || !cprim_enter(ctx, home))
        return;
    ctx->job.is_rehearsal = true;
    cprim_run_family(ctx, home, call);
    ctx->job.is_rehearsal = false;
    cprim_leave(ctx, home);
}

cprim_status cprim_compile_begin(cprim_context *ctx)
{
    if (cprim_begin(ctx, __func__) && cprim_check_not_querying(ctx))
        ctx->only_compiles = true;
    return cprim_result(ctx);
}

cprim_status cprim_compile_end(cprim_context *ctx)
{
    if (cprim_begin(ctx, __func__) &&
        (ctx->only_compiles || cprim_refuse(ctx, "cprim_compile_begin has not been called")))
        ctx->only_compiles = false;
    return cprim_result(ctx);
}
