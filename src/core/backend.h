/* The vtable between core and a backend. An entry that can fail calls cprim_fail, and returns false or NULL.
 */
#ifndef CPRIM_CORE_BACKEND_H
#define CPRIM_CORE_BACKEND_H

#include <cprim/cprim.h>

#include "core/call.h"

typedef struct cprim_family_entry {
    /* The most that run takes with cprim_take_scratch, each piece sized by cprim_scratch_piece. It looks at
     * no pointer, and never shrinks as a count grows. NULL means none. */
    size_t (*need)(const cprim_context *ctx, const cprim_call *call);
    void (*run)(cprim_context *ctx, const cprim_call *call);
    /* The users' functions that run handles, apart from a computed input. Core refuses the others. */
    cprim_duties duties;
    /* The roles in which run takes a computed input in this call; NULL means none. For any other, core first
     * writes the input to scratch by a transform with CPRIM_CONVERT, so transform must fuse at least that. */
    cprim_roles (*fuses)(const cprim_call *call);
} cprim_family_entry;

typedef enum cprim_place {
    CPRIM_PLACE_HOST,   /* ordinary host memory */
    CPRIM_PLACE_SHARED, /* pinned or managed: both sides reach it */
    CPRIM_PLACE_DEVICE
} cprim_place;

/* What core asks of a GPU's driver before a context has a device. */
typedef struct cprim_gpu_vendor {
    /* These three never load the driver, or start NVIDIA's. The last two need it loaded. */
    bool (*is_loaded)(void);
    bool (*current_device)(uint32_t *device);
    cprim_place (*locate)(const void *pointer, uint32_t *device);

    bool (*count_devices)(cprim_context *ctx, uint32_t *count);
    bool runs_functions; /* of users */
} cprim_gpu_vendor;

/* What only a GPU backend has. Entries from leave on are used between enter and leave, as are the vtable's.
 */
typedef struct cprim_gpu_runtime {
    bool (*open)(cprim_context *ctx); /* sets ctx->gpu.state and ctx->gpu.faults */
    void (*close)(cprim_context *ctx);

    bool (*enter)(cprim_context *ctx); /* makes the device current, and sets ctx->gpu.capturing */
    void (*leave)(cprim_context *ctx);

    bool (*has_kernels)(cprim_context *ctx);
    bool (*copy)(cprim_context *ctx, void *to, const void *from, size_t bytes); /* queued */
    bool (*synchronize)(cprim_context *ctx);
    /* Round each use of the caller's workspace, so that a use on another stream waits for it. */
    bool (*claim_buffer)(cprim_context *ctx);
    bool (*release_buffer)(cprim_context *ctx);
} cprim_gpu_runtime;

typedef struct cprim_backend_vtable {
    cprim_backend id;
    const cprim_family_entry *families; /* by cprim_family */
    /* For a call with users' functions: an entry that runs it in place of its family's, or NULL. Optional. */
    const cprim_family_entry *(*user_entry)(const cprim_call *call);

    void (*describe)(cprim_context *ctx, char *text, size_t capacity);
    void *(*alloc)(cprim_context *ctx, size_t bytes);
    void (*free)(cprim_context *ctx, void *pointer);
    /* Reusable memory for the length of one call. */
    void *(*pool_take)(cprim_context *ctx, size_t bytes);
    void (*pool_return)(cprim_context *ctx, void *pointer);
    void (*pool_trim)(cprim_context *ctx);

    const cprim_gpu_runtime *gpu;
    const cprim_gpu_vendor *vendor;
} cprim_backend_vtable;

static inline const cprim_family_entry *cprim_entry_for(const cprim_backend_vtable *backend,
                                                        const cprim_call *call)
{
    const cprim_family_entry *entry =
        call->duties && backend->user_entry ? backend->user_entry(call) : nullptr;
    return entry ? entry : &backend->families[cprim_family_of(call->primitive)];
}

extern const cprim_backend_vtable cprim_cpu_backend;
extern const cprim_backend_vtable cprim_cuda_backend, cprim_hip_backend;

typedef enum cprim_isa { CPRIM_ISA_BASELINE, CPRIM_ISA_AVX2, CPRIM_ISA_AVX512 } cprim_isa;

/* Sets ctx->cpu.isa to the best that the processor has and CPRIM_ISA allows. */
bool cprim_cpu_choose_isa(cprim_context *ctx);

/* How many threads a large call on the CPU uses. */
unsigned cprim_cpu_threads(const cprim_context *ctx);

/* memcpy, on as many of them as pay. */
void cprim_cpu_copy(const cprim_context *ctx, void *to, const void *from, size_t bytes);

#endif
