/* The embedded kernels, and launching them. */
#include <string.h>

#include "backend_cuda/plan.h"

/* The assembler reads each fatbin from the build directory. */
#define EMBED(module)                                                                                        \
    __asm__(".pushsection .rodata\n"                                                                         \
            ".balign 16\n"                                                                                   \
            "cprim_image_" #module ":\n"                                                                     \
            ".incbin \"src/backend_cuda/kernels/" #module ".fatbin\"\n"                                      \
            ".popsection");                                                                                  \
    extern const char cprim_image_##module[] __attribute__((visibility("hidden")));
CPRIM_MODULES(EMBED)

#define KERNEL_NAME(family, variant, ...) "cprim_" #family "_" #variant,
#define MODULE_KERNEL_NAMES(module) CPRIM_KERNELS_##module(KERNEL_NAME)
static const char *const kernel_names[] = {CPRIM_MODULES(MODULE_KERNEL_NAMES)};

#define ONE_MORE(...) +1
#define MODULE_ROW(module) {cprim_image_##module, 0 CPRIM_KERNELS_##module(ONE_MORE)},
static const struct {
    const char *image;
    unsigned kernel_count;
} modules[] = {CPRIM_MODULES(MODULE_ROW)};

static cprim_module module_of(cprim_kernel kernel)
{
    cprim_module module = 0;
    for (unsigned end = modules[0].kernel_count; kernel >= end; end += modules[module].kernel_count)
        module++;
    return module;
}

/* A new GPU may run old PTX, so what a launch may use depends on the image that loaded. */
bool cprim_cuda_load(cprim_context *ctx, CUmodule *module, const void *image, const char *name,
                     cprim_cuda_function *kernel)
{
    CUfunction function = NULL;
    int ptx_version = 0, own_bytes = 0;
    CUstreamCaptureMode mode = cprim_cuda_allow_set_up();
    if ((*module || CPRIM_CU(ctx, ModuleLoadData, module, image)) &&
        CPRIM_CU(ctx, ModuleGetFunction, &function, *module, name) &&
        CPRIM_CU(ctx, FuncGetAttribute, &ptx_version, CU_FUNC_ATTRIBUTE_PTX_VERSION, function) &&
        CPRIM_CU(ctx, FuncGetAttribute, &own_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function) &&
        CPRIM_CU(ctx, FuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                 cprim_cuda_of(ctx)->shared_bytes - own_bytes))
        *kernel = (cprim_cuda_function){function, name, ptx_version >= 90};
    cprim_cuda_end_set_up(mode);
    return kernel->handle;
}

static bool load(cprim_context *ctx, cprim_kernel kernel)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    cprim_module module = module_of(kernel);
    return cprim_cuda_load(ctx, &cuda->modules[module], modules[module].image, kernel_names[kernel],
                           &cuda->kernels[kernel]);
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
    const cprim_cuda_function *function = kernel < CPRIM_KERNEL_COUNT
                                              ? &cuda->kernels[kernel]
                                              : &cuda->user_modules[kernel - CPRIM_KERNEL_COUNT].kernel;
    if (!function->handle && !load(ctx, kernel))
        return;
    if (shape.blocks > INT32_MAX) {
        cprim_fail(ctx, CPRIM_ERROR_ARGUMENT, "the arrays are too large for one GPU launch");
        return;
    }
    CUlaunchAttribute chaining = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                  .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {.gridDimX = (unsigned)shape.blocks,
                             .gridDimY = 1,
                             .gridDimZ = 1,
                             .blockDimX = shape.threads,
                             .blockDimY = 1,
                             .blockDimZ = 1,
                             .sharedMemBytes = (unsigned)shape.shared_bytes,
                             .hStream = ctx->gpu.stream,
                             .attrs = &chaining,
                             .numAttrs = shape.is_chained && function->can_chain};
    if (cprim_cuda_check(ctx, cprim_cu.LaunchKernelEx(&config, function->handle, &args, NULL),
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
