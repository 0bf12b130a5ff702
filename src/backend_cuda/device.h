/* A context's hold on its GPU. */
#ifndef CPRIM_CUDA_DEVICE_H
#define CPRIM_CUDA_DEVICE_H

#include "backend_cuda/driver.h"
#include "backend_cuda/kernels/instances.h"

#define CPRIM_KERNEL_ENUMERATOR(family, variant, ...) CPRIM_KERNEL_##family##_##variant,
#define CPRIM_MODULE_KERNELS(module) CPRIM_KERNELS_##module(CPRIM_KERNEL_ENUMERATOR)
typedef enum cprim_kernel { CPRIM_MODULES(CPRIM_MODULE_KERNELS) CPRIM_KERNEL_COUNT } cprim_kernel;

#define CPRIM_MODULE_ENUMERATOR(module) CPRIM_MODULE_##module,
typedef enum cprim_module { CPRIM_MODULES(CPRIM_MODULE_ENUMERATOR) CPRIM_MODULE_COUNT } cprim_module;

/* A board that a context keeps for one stream. Calls on that stream take turns, each with the next tag. */
typedef struct cprim_cuda_control {
    unsigned long long stream_id; /* unlike a handle, never given to another stream */
    CUdeviceptr memory;
    uint32_t last_tag;
} cprim_cuda_control;

/* Streams past this many take their boards from scratch, and clear them. */
enum { CPRIM_CUDA_MOST_CONTROLS = 64 };

/* The last use of the caller's workspace. */
typedef struct cprim_cuda_buffer_use {
    CUevent event;
    bool is_recorded;
    cuuint64_t capture_id;
} cprim_cuda_buffer_use;

typedef struct cprim_cuda_function {
    CUfunction handle; /* NULL until it is loaded */
    const char *name;
    bool can_chain;
} cprim_cuda_function;

/* A kernel that was compiled at run time. */
typedef struct cprim_cuda_program cprim_cuda_program;
typedef struct cprim_cuda_user_module {
    const cprim_cuda_program *program;
    CUmodule module;
    cprim_cuda_function kernel;
} cprim_cuda_user_module;

typedef struct cprim_cuda_device {
    CUdevice device;
    CUcontext primary;
    int processors, shared_bytes; /* the latter is the most for one block */
    int capability;               /* such as 90 */
    bool was_pushed;
    cuuint64_t capture_id; /* 0 unless the stream is being captured */

    CUmemoryPool pool;
    CUmodule modules[CPRIM_MODULE_COUNT];
    cprim_cuda_function kernels[CPRIM_KERNEL_COUNT];
    cprim_cuda_user_module *user_modules; /* whose kernels count on from CPRIM_KERNEL_COUNT */
    unsigned user_module_count;

    cprim_cuda_control controls[CPRIM_CUDA_MOST_CONTROLS];
    unsigned control_count;

    cprim_cuda_buffer_use buffer_uses[2]; /* outside a capture, and inside one */
} cprim_cuda_device;

static inline cprim_cuda_device *cprim_cuda_of(const cprim_context *ctx)
{
    return ctx->gpu.state;
}

/* Round set-up that a capture would forbid although it does not touch the stream. */
static inline CUstreamCaptureMode cprim_cuda_allow_set_up(void)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cprim_cu.ThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

static inline void cprim_cuda_end_set_up(CUstreamCaptureMode earlier)
{
    cprim_cu.ThreadExchangeStreamCaptureMode(&earlier);
}

/* Entries of the vtable. */
bool cprim_cuda_open(cprim_context *ctx);
void cprim_cuda_close(cprim_context *ctx);
bool cprim_cuda_enter(cprim_context *ctx);
void cprim_cuda_leave(cprim_context *ctx);
void cprim_cuda_describe(cprim_context *ctx, char *text, size_t capacity);

#endif
