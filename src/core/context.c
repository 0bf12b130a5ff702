/* A context's life: choosing its home, and its stream. */
#include <stdlib.h>
#include <string.h>

#include "core/check.h"
#include "core/vendors.h"

const char *cprim_backend_name(cprim_backend backend)
{
    static const char *const names[] = {"default", "cpu", "cuda", "hip"};
    return (unsigned)backend <= CPRIM_BACKEND_HIP ? names[backend] : nullptr;
}

bool cprim_enter(cprim_context *ctx, const cprim_backend_vtable *backend)
{
    return !backend->gpu || ((ctx->gpu.state || backend->gpu->open(ctx)) && backend->gpu->enter(ctx));
}

void cprim_leave(cprim_context *ctx, const cprim_backend_vtable *backend)
{
    if (backend->gpu)
        backend->gpu->leave(ctx);
}

const cprim_backend_vtable *cprim_home(cprim_context *ctx)
{
    if (ctx->home)
        return ctx->home;
    /* Falling back is no failure, so it leaves no message. */
    char earlier_message[CPRIM_MESSAGE_BYTES];
    memcpy(earlier_message, ctx->message, sizeof earlier_message);
    if (!cprim_make_gpu_home(ctx))
        ctx->home = &cprim_cpu_backend;
    ctx->status = CPRIM_OK;
    memcpy(ctx->message, earlier_message, sizeof earlier_message);
    return ctx->home;
}

/* A variable can turn a switch on, but not off. */
static bool apply_switch(cprim_context *ctx, const char *variable, bool *is_on)
{
    const char *value = getenv(variable);
    if (!value || !*value || strcmp(value, "0") == 0)
        return true;
    *is_on = true;
    return strcmp(value, "1") == 0 || cprim_refuse(ctx, "%s is \"%.40s\", not 0 or 1", variable, value);
}

static bool apply_environment(cprim_context *ctx)
{
    if (!apply_switch(ctx, "CPRIM_VERIFY", &ctx->options.verify) ||
        !apply_switch(ctx, "CPRIM_SAFE_TUNING", &ctx->gpu.has_safe_tuning) ||
        !apply_switch(ctx, "CPRIM_LOG", &ctx->trace.logs))
        return false;
    const char *name = getenv("CPRIM_BACKEND");
    if (!name || !*name || ctx->options.backend != CPRIM_BACKEND_DEFAULT)
        return true;
    for (cprim_backend backend = CPRIM_BACKEND_DEFAULT; cprim_backend_name(backend); backend++)
        if (strcmp(name, cprim_backend_name(backend)) == 0) {
            ctx->options.backend = backend;
            return true;
        }
    return cprim_refuse(ctx, "CPRIM_BACKEND is \"%.40s\", not cpu, cuda or hip", name);
}

static bool choose_home(cprim_context *ctx)
{
    cprim_context_options *options = &ctx->options;
    bool names_gpu = options->backend == CPRIM_BACKEND_CUDA || options->backend == CPRIM_BACKEND_HIP;
    if (names_gpu && !cprim_choose_gpu(ctx, options->backend))
        return false;
    if (!options->has_device)
        cprim_adopt_current_device(ctx);
    switch (options->backend) {
    case CPRIM_BACKEND_DEFAULT: return !options->device_only || cprim_make_gpu_home(ctx);
    case CPRIM_BACKEND_CPU:
        ctx->home = &cprim_cpu_backend;
        return !options->device_only ||
               cprim_refuse(ctx, "options->device_only needs a GPU backend, not cpu");
    case CPRIM_BACKEND_CUDA:
    case CPRIM_BACKEND_HIP: return cprim_make_gpu_home(ctx);
    }
    return cprim_refuse(ctx, "options->backend is %d, which names no backend", (int)options->backend);
}

static void release(cprim_context *ctx)
{
    if (ctx->gpu.state)
        ctx->gpu.backend->gpu->close(ctx);
    cprim_cpu_backend.pool_trim(ctx);
}

static bool set_up(cprim_context *ctx, cprim_context **result)
{
    if (!cprim_check_pointer(ctx, result, "ctx"))
        return false;
    *result = nullptr;
    if (!CPRIM_CHECK_RESERVED(ctx, &ctx->options) || !apply_environment(ctx) || !cprim_cpu_choose_isa(ctx) ||
        !choose_home(ctx))
        return false;
    cprim_trace_set_up(ctx);
    *result = malloc(sizeof *ctx);
    if (!*result)
        return cprim_fail(ctx, CPRIM_ERROR_MEMORY, "no host memory for a context");
    **result = *ctx;
    return true;
}

cprim_status cprim_create(cprim_context **ctx, const cprim_context_options *options)
{
    cprim_context draft = {.function = __func__};
    if (options)
        draft.options = *options;
    if (!set_up(&draft, ctx)) {
        cprim_keep_for_thread(&draft);
        release(&draft);
    }
    return draft.status;
}

void cprim_destroy(cprim_context *ctx)
{
    if (ctx)
        release(ctx);
    free(ctx);
}

static bool count_devices(cprim_context *ctx, cprim_backend backend, uint32_t *count)
{
    if (!cprim_check_pointer(ctx, count, "count"))
        return false;
    *count = backend == CPRIM_BACKEND_CPU;
    if (backend == CPRIM_BACKEND_DEFAULT || !cprim_backend_name(backend))
        return cprim_refuse(ctx, "backend is %d, which names no backend", (int)backend);
    return *count || (cprim_choose_gpu(ctx, backend) && ctx->gpu.backend->vendor->count_devices(ctx, count));
}

cprim_status cprim_device_count(cprim_backend backend, uint32_t *count)
{
    cprim_context draft = {.function = __func__};
    if (!count_devices(&draft, backend, count))
        cprim_keep_for_thread(&draft);
    return draft.status;
}

cprim_status cprim_get_info(cprim_context *ctx, cprim_info *info)
{
    if (cprim_begin(ctx, __func__) && cprim_check_pointer(ctx, info, "info")) {
        const cprim_backend_vtable *home = cprim_home(ctx);
        *info = (cprim_info){.backend = home->id,
                             .device = home->gpu ? ctx->options.device : 0,
                             .threads = cprim_cpu_threads(ctx)};
        home->describe(ctx, info->description, sizeof info->description);
    }
    return cprim_result(ctx);
}

cprim_status cprim_get_stats(cprim_context *ctx, cprim_stats *stats)
{
    if (cprim_begin(ctx, __func__) && cprim_check_pointer(ctx, stats, "stats"))
        *stats = ctx->stats;
    return cprim_result(ctx);
}

cprim_status cprim_set_stream(cprim_context *ctx, void *stream)
{
    if (cprim_begin(ctx, __func__))
        ctx->gpu.stream = stream;
    return cprim_result(ctx);
}

cprim_status cprim_synchronize(cprim_context *ctx)
{
    if (!cprim_begin(ctx, __func__) || !cprim_check_not_querying(ctx))
        return cprim_result(ctx);
    /* The caller's own work may be on the stream even if the context has queued none. */
    bool has_stream = ctx->gpu.state || (cprim_has_current_device(ctx) && cprim_home(ctx)->gpu);
    const cprim_backend_vtable *gpu = ctx->gpu.backend;
    if (has_stream && cprim_enter(ctx, gpu)) {
        if (cprim_check_not_capturing(ctx) && gpu->gpu->synchronize(ctx))
            cprim_collect_fault(ctx, &ctx->gpu.faults[CPRIM_FAULTS_OF_QUEUED_WORK]);
        cprim_leave(ctx, gpu);
    }
    return ctx->status;
}
