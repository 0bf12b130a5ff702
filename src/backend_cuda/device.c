#include "backend_cuda/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_current(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    CUcontext current = NULL;
    if (!CPRIM_CU(ctx, CtxGetCurrent, &current))
        return false;
    cuda->was_pushed = current != cuda->primary;
    return !cuda->was_pushed || CPRIM_CU(ctx, CtxPushCurrent, cuda->primary);
}

void cprim_cuda_leave(cprim_context *ctx)
{
    CUcontext popped;
    if (cprim_cuda_of(ctx)->was_pushed)
        CPRIM_CU(ctx, CtxPopCurrent, &popped);
}

bool cprim_cuda_enter(cprim_context *ctx)
{
    if (!make_current(ctx))
        return false;
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    cuuint64_t id = 0;
    CUresult result = cprim_cu.StreamGetCaptureInfo(ctx->gpu.stream, &capture, &id, NULL, NULL, NULL);
    /* The legacy stream answers so while a stream that it orders with is captured. */
    bool is_blocked = result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    ctx->gpu.capturing = is_blocked || capture != CU_STREAM_CAPTURE_STATUS_NONE;
    cprim_cuda_of(ctx)->capture_id = ctx->gpu.capturing ? id : 0;
    if (is_blocked || cprim_cuda_check(ctx, result, "the context's stream: cuStreamGetCaptureInfo"))
        return true;
    cprim_cuda_leave(ctx);
    return false;
}

static bool read_capability(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    int major = 0, minor = 0;
    if (!CPRIM_CU(ctx, DeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                  cuda->device) ||
        !CPRIM_CU(ctx, DeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                  cuda->device))
        return false;
    cuda->capability = 10 * major + minor;
    return true;
}

static bool make_resources(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    const size_t fault_bytes = CPRIM_FAULT_WORDS * sizeof *ctx->gpu.faults;
    void *faults = NULL;
    if (!CPRIM_CU(ctx, MemHostAlloc, &faults, fault_bytes, CU_MEMHOSTALLOC_DEVICEMAP))
        return false;
    ctx->gpu.faults = memset(faults, 0, fault_bytes);

    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = cuda->device}};
    cuuint64_t keep_everything = UINT64_MAX; /* by default a pool empties at each synchronisation */
    return read_capability(ctx) &&
           CPRIM_CU(ctx, DeviceGetAttribute, &cuda->processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                    cuda->device) &&
           CPRIM_CU(ctx, DeviceGetAttribute, &cuda->shared_bytes,
                    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, cuda->device) &&
           CPRIM_CU(ctx, MemPoolCreate, &cuda->pool, &properties) &&
           CPRIM_CU(ctx, MemPoolSetAttribute, cuda->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                    &keep_everything) &&
           CPRIM_CU(ctx, EventCreate, &cuda->buffer_uses[0].event, CU_EVENT_DISABLE_TIMING) &&
           CPRIM_CU(ctx, EventCreate, &cuda->buffer_uses[1].event, CU_EVENT_DISABLE_TIMING);
}

/* Nothing can be done about a failure here, so none is checked. */
static void release_resources(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    /* Not the stream, which its owner may have destroyed, and which is not the only one that we have used. */
    if (ctx->stats.kernel_launches)
        cprim_cu.CtxSynchronize();
    for (unsigned i = 0; i < cuda->control_count; i++)
        cprim_cu.MemFree(cuda->controls[i].memory);
    for (int i = 0; i < CPRIM_MODULE_COUNT; i++)
        if (cuda->modules[i])
            cprim_cu.ModuleUnload(cuda->modules[i]);
    for (unsigned i = 0; i < cuda->user_module_count; i++)
        cprim_cu.ModuleUnload(cuda->user_modules[i].module);
    for (int i = 0; i < 2; i++)
        if (cuda->buffer_uses[i].event)
            cprim_cu.EventDestroy(cuda->buffer_uses[i].event);
    if (cuda->pool)
        cprim_cu.MemPoolDestroy(cuda->pool);
    if (ctx->gpu.faults)
        cprim_cu.MemFreeHost(ctx->gpu.faults);
}

void cprim_cuda_close(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    if (cuda->primary) {
        CUstreamCaptureMode mode = cprim_cuda_allow_set_up();
        if (make_current(ctx)) {
            release_resources(ctx);
            cprim_cuda_leave(ctx);
        }
        cprim_cu.DevicePrimaryCtxRelease(cuda->device);
        cprim_cuda_end_set_up(mode);
    }
    free(cuda->user_modules);
    free(cuda);
    ctx->gpu.state = NULL;
    ctx->gpu.faults = NULL;
}

bool cprim_cuda_open(cprim_context *ctx)
{
    uint32_t devices = 0, *number = &ctx->options.device;
    if (!cprim_cuda_count_devices(ctx, &devices))
        return false;
    if (!ctx->options.has_device && !cprim_cuda_current_device(number))
        *number = 0;
    if (*number >= devices)
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "no device %" PRIu32 ": there are %" PRIu32, *number,
                          devices);
    cprim_cuda_device *cuda = ctx->gpu.state = calloc(1, sizeof *cuda);
    if (!cuda)
        return cprim_fail(ctx, CPRIM_ERROR_MEMORY, "no host memory for a context");

    CUstreamCaptureMode mode = cprim_cuda_allow_set_up();
    bool is_open = CPRIM_CU(ctx, DeviceGet, &cuda->device, (int)*number) &&
                   CPRIM_CU(ctx, DevicePrimaryCtxRetain, &cuda->primary, cuda->device) && make_current(ctx);
    if (is_open) {
        is_open = make_resources(ctx);
        cprim_cuda_leave(ctx);
    }
    cprim_cuda_end_set_up(mode);
    if (!is_open)
        cprim_cuda_close(ctx);
    return is_open;
}

void cprim_cuda_describe(cprim_context *ctx, char *text, size_t capacity)
{
    CUdevice device = cprim_cuda_of(ctx)->device;
    char name[128];
    int driver;
    size_t memory;
    if (CPRIM_CU(ctx, DeviceGetName, name, sizeof name, device) &&
        CPRIM_CU(ctx, DeviceTotalMem, &memory, device) && CPRIM_CU(ctx, DriverGetVersion, &driver))
        snprintf(text, capacity, "%s, sm_%d, %d multiprocessors, %zu MiB, driver for CUDA %d.%d", name,
                 cprim_cuda_of(ctx)->capability, cprim_cuda_of(ctx)->processors, memory >> 20, driver / 1000,
                 driver % 1000 / 10);
}
