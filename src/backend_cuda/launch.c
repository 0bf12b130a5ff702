/* Loading kernels, and launching them. */
#include <string.h>

#include "backend_cuda/plan.h"

#define KERNEL_NAME(family, variant, ...) "cprim_" #family "_" #variant,
#define MODULE_KERNEL_NAMES(module) CPRIM_KERNELS_##module(KERNEL_NAME)
static const char *const kernel_names[] = {CPRIM_MODULES(MODULE_KERNEL_NAMES)};

#define ONE_MORE(...) +1
#define KERNEL_COUNT(module) 0 CPRIM_KERNELS_##module(ONE_MORE),
static const unsigned kernel_counts[] = {CPRIM_MODULES(KERNEL_COUNT)};

static cprim_module module_of(cprim_kernel kernel)
{
    cprim_module module = 0;
    for (unsigned end = kernel_counts[0]; kernel >= end; end += kernel_counts[module])
        module++;
    return module;
}

bool cprim_cuda_load(cprim_context *ctx, void **module, const void *image, const char *name,
                     cprim_loaded_kernel *kernel)
{
    int mode = cprim_driver_of(ctx)->allow_set_up();
    bool is_loaded = (*module || CPRIM_DRIVE(ctx, load_module, module, image)) &&
                     CPRIM_DRIVE(ctx, load_kernel, kernel, *module, name, &cprim_cuda_of(ctx)->limits);
    cprim_driver_of(ctx)->end_set_up(mode);
    return is_loaded;
}

static bool load(cprim_context *ctx, cprim_kernel kernel)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    cprim_module module = module_of(kernel);
    return cprim_cuda_load(ctx, &cuda->modules[module], cprim_driver_of(ctx)->images[module],
                           kernel_names[kernel], &cuda->kernels[kernel]);
}

/* Every module is built for the same targets, so a small one speaks for all. */
bool cprim_cuda_has_kernels(cprim_context *ctx)
{
    return load(ctx, CPRIM_KERNEL_fill_bytes);
}

void cprim_cuda_launch_shaped(cprim_context *ctx, cprim_kernel kernel, cprim_launch_shape shape, void *args)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    if (!cprim_is_ok(ctx))
        return;
    const cprim_loaded_kernel *function = kernel < CPRIM_KERNEL_COUNT
                                              ? &cuda->kernels[kernel]
                                              : &cuda->user_modules[kernel - CPRIM_KERNEL_COUNT].kernel;
    if (!function->handle && !load(ctx, kernel))
        return;
    if (shape.blocks > INT32_MAX) {
        cprim_fail(ctx, CPRIM_ERROR_ARGUMENT, "the arrays are too large for one GPU launch");
        return;
    }
    if (cprim_cuda_check(ctx, cprim_driver_of(ctx)->launch(function, &shape, args, ctx->gpu.stream),
                         function->name))
        ctx->stats.kernel_launches++;
}

void cprim_cuda_launch_with_extras(cprim_context *ctx, const cprim_call *call, cprim_kernel kernel,
                                   cprim_launch_shape shape, void *args, size_t bytes)
{
    uint64_t extended[(bytes + sizeof(cprim_extras)) / sizeof(uint64_t)];
    if (call->duties) {
        cprim_extras extras = {cprim_cuda_computation(call), cprim_cuda_user_input(call, CPRIM_ROLE_INITIAL)};
        memcpy(mempcpy(extended, args, bytes), &extras, sizeof extras);
    }
    cprim_cuda_launch_shaped(ctx, kernel, shape, call->duties ? extended : args);
}
