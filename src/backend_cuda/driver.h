/* A GPU vendor's driver, loaded at run time. Launch plans reach a GPU through this table alone. */
#ifndef CPRIM_CUDA_DRIVER_H
#define CPRIM_CUDA_DRIVER_H

#include <stdatomic.h>

#include "core/context.h"

/* A context's hold on a device. */
typedef struct cprim_hold {
    int device;
    void *primary;        /* CUDA's context */
    int displaced_device; /* HIP's current one, which was the caller's */
    bool must_restore;
} cprim_hold;

typedef struct cprim_limits {
    int processors, shared_bytes; /* the latter is the most for one block */
    int capability;               /* NVIDIA's, such as 90 */
} cprim_limits;

typedef struct cprim_loaded_kernel {
    void *handle; /* NULL until it is loaded */
    const char *name;
    bool can_chain;
} cprim_loaded_kernel;

typedef struct cprim_launch_shape {
    uint64_t blocks;
    unsigned threads;
    size_t shared_bytes; /* at most the device's shared_bytes, less the kernel's own variables */
    /* Follows another kernel of this call, and calls cprim_wait_for_earlier_kernel before it touches global
     * memory. Where the GPU can, it then starts before that kernel has ended. */
    bool is_chained;
} cprim_launch_shape;

/* The vendor's own code for a failure, or 0. */
typedef int cprim_outcome;

typedef struct cprim_driver {
    cprim_gpu_vendor vendor;   /* first, so that core's pointer to it leads here */
    const char *const *images; /* by cprim_module */
    bool starts_blocks_in_order;
    unsigned warp_lanes; /* at most */

    const char *(*text_of)(cprim_outcome code);
    /* CPRIM_ERROR_MEMORY, CPRIM_ERROR_UNAVAILABLE if no image suits the GPU, or CPRIM_ERROR_DEVICE. */
    cprim_status (*status_of)(cprim_outcome code);

    cprim_outcome (*hold_device)(cprim_hold *hold, int number);
    cprim_outcome (*release_device)(cprim_hold *hold);
    cprim_outcome (*make_current)(cprim_hold *hold);
    cprim_outcome (*restore_current)(cprim_hold *hold);
    cprim_outcome (*read_limits)(int device, cprim_limits *limits);
    cprim_outcome (*describe)(int device, const cprim_limits *limits, char *text, size_t capacity);
    cprim_outcome (*synchronize_device)(void);

    /* Round set-up that a capture would forbid although it does not touch the stream. */
    int (*allow_set_up)(void);
    void (*end_set_up)(int earlier);
    cprim_outcome (*query_stream)(void *stream, bool *is_captured, uint64_t *capture_id);
    /* Unlike a handle, an id is never given to another stream. NULL if streams have none. */
    cprim_outcome (*identify_stream)(void *stream, uint64_t *id);
    cprim_outcome (*synchronize_stream)(void *stream);

    cprim_outcome (*create_event)(void **event);
    cprim_outcome (*destroy_event)(void *event);
    cprim_outcome (*record_event)(void *event, void *stream);
    cprim_outcome (*wait_for_event)(void *event, void *stream);
    cprim_outcome (*synchronize_event)(void *event);

    cprim_outcome (*allocate)(void **memory, size_t bytes);
    cprim_outcome (*free_memory)(void *memory);
    cprim_outcome (*allocate_pinned)(void **memory, size_t bytes);
    cprim_outcome (*free_pinned)(void *memory);
    cprim_outcome (*create_pool)(void **pool, int device); /* that keeps its memory until it is trimmed */
    cprim_outcome (*destroy_pool)(void *pool);
    cprim_outcome (*trim_pool)(void *pool);
    cprim_outcome (*take_from_pool)(void **memory, size_t bytes, void *pool, void *stream);
    cprim_outcome (*return_to_pool)(void *memory, void *stream);
    cprim_outcome (*copy)(void *to, const void *from, size_t bytes, void *stream);
    cprim_outcome (*clear)(void *memory, size_t bytes, void *stream);

    cprim_outcome (*load_module)(void **module, const void *image);
    cprim_outcome (*unload_module)(void *module);
    cprim_outcome (*load_kernel)(cprim_loaded_kernel *kernel, void *module, const char *name,
                                 const cprim_limits *limits);
    cprim_outcome (*launch)(const cprim_loaded_kernel *kernel, const cprim_launch_shape *shape, void *args,
                            void *stream);
    /* As cprim_nvrtc_compile, if vendor.runs_functions. */
    char *(*compile)(cprim_context *ctx, const char *text, int capability, const char *subject);
} cprim_driver;

extern const cprim_driver cprim_cuda_driver, cprim_hip_driver;

static inline const cprim_driver *cprim_driver_of(const cprim_context *ctx)
{
    return (const cprim_driver *)ctx->gpu.backend->vendor;
}

bool cprim_cuda_report(cprim_context *ctx, cprim_outcome code, const char *what);

static inline bool cprim_cuda_check(cprim_context *ctx, cprim_outcome code, const char *what)
{
    return code == 0 || cprim_cuda_report(ctx, code, what);
}

/* Calls the context's driver. False, with the failure recorded, unless it succeeds. */
#define CPRIM_DRIVE(ctx, entry, ...) cprim_cuda_check(ctx, cprim_driver_of(ctx)->entry(__VA_ARGS__), #entry)

/* ---- For the tables themselves ---- */

typedef struct cprim_binding {
    const char *library;
    void (*find_functions)(void *library);
    atomic_bool is_bound;
} cprim_binding;

/* Opens the library with these flags of dlopen, and finds its functions once. */
bool cprim_bind(cprim_binding *binding, int flags);

/* The entries that every table has, each under its own name. */
#define CPRIM_DRIVER_ENTRIES                                                                                 \
    .images = images, .text_of = text_of, .status_of = status_of, .hold_device = hold_device,                \
    .release_device = release_device, .make_current = make_current, .restore_current = restore_current,      \
    .read_limits = read_limits, .describe = describe, .synchronize_device = synchronize_device,              \
    .allow_set_up = allow_set_up, .end_set_up = end_set_up, .query_stream = query_stream,                    \
    .synchronize_stream = synchronize_stream, .create_event = create_event, .destroy_event = destroy_event,  \
    .record_event = record_event, .wait_for_event = wait_for_event, .synchronize_event = synchronize_event,  \
    .allocate = allocate, .free_memory = free_memory, .allocate_pinned = allocate_pinned,                    \
    .free_pinned = free_pinned, .create_pool = create_pool, .destroy_pool = destroy_pool,                    \
    .trim_pool = trim_pool, .take_from_pool = take_from_pool, .return_to_pool = return_to_pool,              \
    .copy = copy, .clear = clear, .load_module = load_module, .unload_module = unload_module,                \
    .load_kernel = load_kernel, .launch = launch

/* Defines NAME, a module's image, which the assembler reads from the build directory. */
#define CPRIM_EMBED(name, module, suffix, alignment)                                                         \
    __asm__(".pushsection .rodata\n"                                                                         \
            ".balign " #alignment "\n" #name ":\n"                                                           \
            ".incbin \"src/backend_cuda/kernels/" #module suffix "\"\n"                                      \
            ".popsection");                                                                                  \
    extern const char name[] __attribute__((visibility("hidden")));

#endif
