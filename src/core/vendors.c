#include "config.h"

#include "core/vendors.h"

#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

/* In order of preference. */
static const cprim_backend_vtable *const built[] = {
#ifdef CPRIM_WITH_CUDA
    &cprim_cuda_backend,
#endif
#ifdef CPRIM_WITH_HIP
    &cprim_hip_backend,
#endif
    nullptr};

enum { ALL_BUILT = (1U << (sizeof built / sizeof(void *) - 1)) - 1 };

bool cprim_choose_gpu(cprim_context *ctx, cprim_backend id)
{
    for (unsigned i = 0; built[i]; i++)
        if (built[i]->id == id)
            ctx->gpu.backend = built[i];
    return ctx->gpu.backend ||
           cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "the %s backend was not built into this library",
                      cprim_backend_name(id));
}

static int read_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

bool cprim_driver_is_loaded(cprim_context *ctx)
{
    if (ctx->gpu.loaded == ALL_BUILT)
        return ctx->gpu.loaded;
    /* A search that fails takes microseconds, so it is repeated only when some library has been loaded. */
    unsigned long long loads = 0;
    dl_iterate_phdr(read_load_count, &loads);
    if (loads != ctx->gpu.libraries_seen) {
        ctx->gpu.libraries_seen = loads;
        for (unsigned i = 0; built[i]; i++)
            ctx->gpu.loaded |= (unsigned)built[i]->vendor->is_loaded() << i;
    }
    return ctx->gpu.loaded;
}

static bool may_use(const cprim_context *ctx, const cprim_backend_vtable *backend)
{
    return !ctx->gpu.backend || ctx->gpu.backend == backend;
}

static bool find_current_device(cprim_context *ctx, unsigned i, uint32_t *device)
{
    return cprim_driver_is_loaded(ctx) && ctx->gpu.loaded >> i & 1 && may_use(ctx, built[i]) &&
           built[i]->vendor->current_device(device);
}

/* HIP always has a current device, so that is no reason to pass over a preferred backend. */
void cprim_adopt_current_device(cprim_context *ctx)
{
    for (unsigned i = 0; built[i]; i++)
        if ((i == 0 || ctx->gpu.backend) && find_current_device(ctx, i, &ctx->options.device)) {
            ctx->gpu.backend = built[i];
            ctx->options.has_device = true;
        }
}

bool cprim_has_current_device(cprim_context *ctx)
{
    for (unsigned i = 0; built[i]; i++)
        if (find_current_device(ctx, i, &(uint32_t){0}))
            return true;
    return false;
}

static bool try_as_home(cprim_context *ctx)
{
    if (!cprim_enter(ctx, ctx->gpu.backend))
        return false;
    if (ctx->gpu.backend->gpu->has_kernels(ctx))
        ctx->home = ctx->gpu.backend;
    cprim_leave(ctx, ctx->gpu.backend);
    return ctx->home;
}

bool cprim_make_gpu_home(cprim_context *ctx)
{
    if (ctx->gpu.backend)
        return try_as_home(ctx);
    char reasons[1024] = "";
    cprim_status status = CPRIM_ERROR_UNAVAILABLE;
    for (unsigned i = 0; built[i]; i++) {
        ctx->gpu.backend = built[i];
        if (try_as_home(ctx))
            return true;
        size_t used = strlen(reasons);
        snprintf(reasons + used, sizeof reasons - used, "%s%s: %.400s", i ? "; " : "",
                 cprim_backend_name(built[i]->id), ctx->message + strlen(ctx->function) + strlen(": "));
        status = status == CPRIM_ERROR_UNAVAILABLE ? ctx->status : status;
        if (ctx->gpu.state)
            built[i]->gpu->close(ctx);
        ctx->gpu.backend = nullptr;
        ctx->status = CPRIM_OK;
    }
    return cprim_fail(ctx, status, "%s",
                      *reasons ? reasons : "a GPU backend was not built into this library");
}

static bool check_device(cprim_context *ctx, const char *name, uint32_t device)
{
    if (!ctx->gpu.state && !ctx->gpu.backend->gpu->open(ctx))
        return false;
    return device == ctx->options.device ||
           cprim_refuse(ctx, "%s lies on device %" PRIu32 ", but the context uses device %" PRIu32, name,
                        device, ctx->options.device);
}

bool cprim_locate(cprim_context *ctx, const char *name, const void *pointer, cprim_place *place)
{
    for (unsigned i = 0; built[i]; i++) {
        uint32_t device = 0;
        *place = ctx->gpu.loaded >> i & 1 ? built[i]->vendor->locate(pointer, &device) : CPRIM_PLACE_HOST;
        if (*place == CPRIM_PLACE_HOST)
            continue;
        /* Its pinned memory too, as that backend's queued work may still be writing it. */
        if (!may_use(ctx, built[i]))
            return cprim_refuse(ctx, "%s lies in %s memory, but the context uses %s", name,
                                cprim_backend_name(built[i]->id), cprim_backend_name(ctx->gpu.backend->id));
        ctx->gpu.backend = built[i];
        return *place == CPRIM_PLACE_SHARED || check_device(ctx, name, device);
    }
    *place = CPRIM_PLACE_HOST;
    return true;
}
