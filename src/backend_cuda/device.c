#include "backend_cuda/device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool make_current(cprim_context *ctx)
{
    return CPRIM_DRIVE(ctx, make_current, &cprim_cuda_of(ctx)->hold);
}

void cprim_cuda_leave(cprim_context *ctx)
{
    CPRIM_DRIVE(ctx, restore_current, &cprim_cuda_of(ctx)->hold);
}

bool cprim_cuda_enter(cprim_context *ctx)
{
    if (!make_current(ctx))
        return false;
    uint64_t id = 0;
    cprim_outcome code = cprim_driver_of(ctx)->query_stream(ctx->gpu.stream, &ctx->gpu.capturing, &id);
    cprim_cuda_of(ctx)->capture_id = ctx->gpu.capturing ? id : 0;
    if (cprim_cuda_check(ctx, code, "a query of the context's stream"))
        return true;
    cprim_cuda_leave(ctx);
    return false;
}

static bool make_resources(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    const size_t fault_bytes = CPRIM_FAULT_WORDS * sizeof *ctx->gpu.faults;
    void *faults = nullptr;
    if (!CPRIM_DRIVE(ctx, allocate_pinned, &faults, fault_bytes))
        return false;
    ctx->gpu.faults = memset(faults, 0, fault_bytes);
    if (!CPRIM_DRIVE(ctx, read_limits, cuda->hold.device, &cuda->limits))
        return false;
    cprim_cuda_choose_tuning(cuda->tuning, &cuda->limits, ctx->gpu.has_safe_tuning);
    return CPRIM_DRIVE(ctx, create_pool, &cuda->pool, cuda->hold.device) &&
           CPRIM_DRIVE(ctx, create_event, &cuda->buffer_uses[0].event) &&
           CPRIM_DRIVE(ctx, create_event, &cuda->buffer_uses[1].event);
}

/* Nothing can be done about a failure here, so none is checked. */
static void release_resources(cprim_context *ctx)
{
    const cprim_driver *driver = cprim_driver_of(ctx);
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    /* Not the stream, which its owner may have destroyed, and which is not the only one that we have used. */
    if (ctx->stats.kernel_launches)
        driver->synchronize_device();
    for (unsigned i = 0; i < cuda->control_count; i++)
        driver->free_memory(cuda->controls[i].memory);
    for (int i = 0; i < CPRIM_MODULE_COUNT; i++)
        if (cuda->modules[i])
            driver->unload_module(cuda->modules[i]);
    for (unsigned i = 0; i < cuda->user_module_count; i++)
        driver->unload_module(cuda->user_modules[i].module);
    for (int i = 0; i < 2; i++)
        if (cuda->buffer_uses[i].event)
            driver->destroy_event(cuda->buffer_uses[i].event);
    cprim_cuda_free_buffers(ctx);
    if (cuda->pool)
        driver->destroy_pool(cuda->pool);
    if (ctx->gpu.faults)
        driver->free_pinned(ctx->gpu.faults);
}

static void forget_device(cprim_context *ctx)
{
    free(cprim_cuda_of(ctx)->user_modules);
    free(ctx->gpu.state);
    ctx->gpu.state = nullptr;
    ctx->gpu.faults = nullptr;
}

void cprim_cuda_close(cprim_context *ctx)
{
    const cprim_driver *driver = cprim_driver_of(ctx);
    int mode = driver->allow_set_up();
    if (make_current(ctx)) {
        release_resources(ctx);
        cprim_cuda_leave(ctx);
    }
    driver->release_device(&cprim_cuda_of(ctx)->hold);
    driver->end_set_up(mode);
    forget_device(ctx);
}

bool cprim_cuda_open(cprim_context *ctx)
{
    const cprim_driver *driver = cprim_driver_of(ctx);
    uint32_t devices = 0, *number = &ctx->options.device;
    if (!driver->vendor.count_devices(ctx, &devices))
        return false;
    if (!ctx->options.has_device && !driver->vendor.current_device(number))
        *number = 0;
    if (*number >= devices)
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "no device %" PRIu32 ": there are %" PRIu32, *number,
                          devices);
    cprim_cuda_device *cuda = ctx->gpu.state = calloc(1, sizeof *cuda);
    if (!cuda)
        return cprim_fail(ctx, CPRIM_ERROR_MEMORY, "no host memory for a context");

    int mode = driver->allow_set_up();
    bool is_held = CPRIM_DRIVE(ctx, hold_device, &cuda->hold, (int)*number);
    bool is_open = is_held && make_current(ctx);
    if (is_open) {
        is_open = make_resources(ctx);
        cprim_cuda_leave(ctx);
    }
    driver->end_set_up(mode);
    if (!is_open)
        (is_held ? cprim_cuda_close : forget_device)(ctx);
    return is_open;
}

void cprim_cuda_describe(cprim_context *ctx, char *text, size_t capacity)
{
    CPRIM_DRIVE(ctx, describe, cprim_cuda_of(ctx)->hold.device, &cprim_cuda_of(ctx)->limits, text, capacity);
}
