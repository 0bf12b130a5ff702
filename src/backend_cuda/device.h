/* A context's hold on its GPU. */
#ifndef CPRIM_CUDA_DEVICE_H
#define CPRIM_CUDA_DEVICE_H

#include "backend_cuda/driver.h"
#include "backend_cuda/kernels/instances.h"
#include "backend_cuda/tuning.h"

#define CPRIM_KERNEL_ENUMERATOR(family, variant, ...) CPRIM_KERNEL_##family##_##variant,
#define CPRIM_MODULE_KERNELS(module) CPRIM_KERNELS_##module(CPRIM_KERNEL_ENUMERATOR)
typedef enum cprim_kernel { CPRIM_MODULES(CPRIM_MODULE_KERNELS) CPRIM_KERNEL_COUNT } cprim_kernel;

#define CPRIM_MODULE_ENUMERATOR(module) CPRIM_MODULE_##module,
typedef enum cprim_module { CPRIM_MODULES(CPRIM_MODULE_ENUMERATOR) CPRIM_MODULE_COUNT } cprim_module;

/* A board that a context keeps for one stream. Calls on that stream take turns, each with the next tag. */
typedef struct cprim_cuda_control {
    uint64_t stream_id;
    void *memory;
    uint32_t last_tag;
} cprim_cuda_control;

/* Streams past this many take their boards from scratch, and clear them. */
enum { CPRIM_CUDA_MOST_CONTROLS = 64 };

/* The last use of the caller's workspace. */
typedef struct cprim_cuda_buffer_use {
    void *event;
    bool is_recorded;
    uint64_t capture_id;
} cprim_cuda_buffer_use;

/* Two pinned buffers for long copies, made on first use. They are idle between copies. */
typedef struct cprim_cuda_buffers {
    void *memory;
    void *travelled[2]; /* events */
} cprim_cuda_buffers;

/* A kernel that was compiled at run time. */
typedef struct cprim_cuda_program cprim_cuda_program;
typedef struct cprim_cuda_user_module {
    const cprim_cuda_program *program;
    void *module;
    cprim_loaded_kernel kernel;
} cprim_cuda_user_module;

typedef struct cprim_cuda_device {
    cprim_hold hold;
    cprim_limits limits;
    cprim_tuning tuning[CPRIM_TUNED_WIDTHS];
    uint64_t capture_id; /* 0 unless the stream is being captured */

    void *pool;
    cprim_cuda_buffers buffers;
    void *modules[CPRIM_MODULE_COUNT];
    cprim_loaded_kernel kernels[CPRIM_KERNEL_COUNT];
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

/* Queues the zeroing of device memory. */
static inline bool cprim_cuda_clear(cprim_context *ctx, void *memory, size_t bytes)
{
    return CPRIM_DRIVE(ctx, clear, memory, bytes, ctx->gpu.stream);
}

void cprim_cuda_free_buffers(cprim_context *ctx);

/* Entries of the vtable. */
bool cprim_cuda_copy(cprim_context *ctx, void *to, const void *from, size_t bytes);
bool cprim_cuda_open(cprim_context *ctx);
void cprim_cuda_close(cprim_context *ctx);
bool cprim_cuda_enter(cprim_context *ctx);
void cprim_cuda_leave(cprim_context *ctx);
void cprim_cuda_describe(cprim_context *ctx, char *text, size_t capacity);

#endif
