/* Contexts, memory and the workspace. Include <cprim/cprim.h>, which has the rules that all calls share. */
#ifndef CPRIM_RUNTIME_H
#define CPRIM_RUNTIME_H

#include <cprim/types.h>

#ifdef __cplusplus
#define CPRIM_API extern "C" __attribute__((visibility("default")))
#else
#define CPRIM_API __attribute__((visibility("default")))
#endif

#define CPRIM_VERSION_MAJOR 0
#define CPRIM_VERSION_MINOR 1
#define CPRIM_VERSION_PATCH 0
#define CPRIM_VERSION (CPRIM_VERSION_MAJOR * 10000 + CPRIM_VERSION_MINOR * 100 + CPRIM_VERSION_PATCH)

/** The CPRIM_VERSION of the library that is running. */
CPRIM_API uint32_t cprim_version(void);

typedef enum cprim_status {
    CPRIM_OK,
    CPRIM_ERROR_ARGUMENT,    /**< the call is invalid, or is not allowed during a query or a capture */
    CPRIM_ERROR_DATA,        /**< only the data showed the fault; the outputs' contents are unspecified */
    CPRIM_ERROR_MEMORY,      /**< an allocation failed */
    CPRIM_ERROR_WORKSPACE,   /**< the caller's workspace is too small */
    CPRIM_ERROR_UNAVAILABLE, /**< the backend cannot run here */
    CPRIM_ERROR_DEVICE,      /**< the GPU driver reported a failure */
    CPRIM_ERROR_MISMATCH,    /**< verify mode: the GPU's result, left in the outputs, is not the CPU's */
    CPRIM_ERROR_COMPILE      /**< a user's function does not compile for the GPU */
} cprim_status;

/* ---- Contexts ---- */

typedef struct cprim_context cprim_context;

typedef enum cprim_backend {
    CPRIM_BACKEND_DEFAULT, /**< what CPRIM_BACKEND names, else the GPU if one is usable, else the CPU */
    CPRIM_BACKEND_CPU,
    CPRIM_BACKEND_CUDA,
    CPRIM_BACKEND_HIP
} cprim_backend;

typedef struct cprim_context_options {
    cprim_backend
        backend;      /**< a backend asked for by name runs every call, and stages what it cannot reach */
    uint32_t threads; /**< the most CPU threads to use; 0 leaves it to OpenMP */
    uint32_t device;  /**< the GPU's number, if has_device; else the caller's current GPU is used */
    bool has_device;
    bool verify;      /**< run each call on the GPU, repeat it on the CPU and compare; also CPRIM_VERIFY=1 */
    bool device_only; /**< need a GPU, refuse arrays in ordinary host memory, and never wait */
    bool one_based;   /**< indices and offsets count from 1, as in Fortran, and no item is 0 */
    uint64_t reserved[6];
} cprim_context_options;

/** Makes a context. A default one starts the GPU driver only once it needs to, and runs a call whose arrays
 *  all lie in ordinary host memory on the CPU. On failure *ctx is NULL and cprim_last_error(NULL) says why.
 */
CPRIM_API cprim_status cprim_create(cprim_context **ctx, const cprim_context_options *options);

/** Waits for the context's queued work and releases it. Graphs captured from it must not run afterwards. */
CPRIM_API void cprim_destroy(cprim_context *ctx);

/** The message of ctx's last failed call, or "". With NULL, that of this thread's last failed call that had
 *  no context. */
CPRIM_API const char *cprim_last_error(const cprim_context *ctx);

/** "default", "cpu", "cuda" or "hip"; NULL for any other value. */
CPRIM_API const char *cprim_backend_name(cprim_backend backend);

/** Counts a named backend's devices; the CPU is one. Fails with CPRIM_ERROR_UNAVAILABLE if there are none. */
CPRIM_API cprim_status cprim_device_count(cprim_backend backend, uint32_t *count);

typedef struct cprim_info {
    cprim_backend backend; /**< the home backend: never CPRIM_BACKEND_DEFAULT */
    uint32_t device;
    uint32_t threads;      /**< how many a large call on the CPU uses */
    char description[244]; /**< the home device, for people */
    uint64_t reserved[8];
} cprim_info;

/** Describes the context's home. In a default context this starts the GPU driver, if there is one. */
CPRIM_API cprim_status cprim_get_info(cprim_context *ctx, cprim_info *info);

/** Running totals since the context was made. */
typedef struct cprim_stats {
    uint64_t cpu_calls, gpu_calls; /**< primitives, by where they ran */
    uint64_t verified_calls;       /**< those compared between GPU and CPU: 0 without a GPU */
    uint64_t kernel_launches;
    uint64_t staged_bytes; /**< of arrays that the running backend could not reach */
    uint64_t reserved[8];
} cprim_stats;

CPRIM_API cprim_status cprim_get_stats(cprim_context *ctx, cprim_stats *stats);

/** Queues later calls on a cudaStream_t or CUstream; NULL is the legacy default stream. It never touches the
 *  stream that it replaces, and is legal during capture. */
CPRIM_API cprim_status cprim_set_stream(cprim_context *ctx, void *stream);

/** Waits for the context's stream. Fails with CPRIM_ERROR_DATA, once, if queued work met invalid data. */
CPRIM_API cprim_status cprim_synchronize(cprim_context *ctx);

/** Until cprim_compile_end, primitives run nothing. They check their arguments, and compile what their users'
 *  functions would need on the home backend, for the same types, counts and options. They never look at a
 * data pointer, which may be NULL. cprim_synchronize and cprim_copy fail meanwhile. */
CPRIM_API cprim_status cprim_compile_begin(cprim_context *ctx);
CPRIM_API cprim_status cprim_compile_end(cprim_context *ctx);

/* ---- Memory ---- */

/** Allocates home memory, aligned to at least 64 bytes. Zero bytes give NULL. */
CPRIM_API cprim_status cprim_alloc(cprim_context *ctx, void **pointer, size_t bytes);

/** Frees what cprim_alloc gave this context, after queued work has finished with it. NULL is allowed. */
CPRIM_API cprim_status cprim_free(cprim_context *ctx, void *pointer);

/** Copies in to out, which has the same type, between any two memories, in a device_only context too. With a
 * live count, it copies only the live items. */
CPRIM_API cprim_status cprim_copy(cprim_context *ctx, cprim_in in, cprim_out out);

/* ---- Workspace: by default the context keeps and reuses scratch memory, and none of this is needed. ---- */

/** Until cprim_workspace_query_end, primitives only check their arguments and note their need. They never
 *  look at a data pointer, which may be NULL. cprim_synchronize and cprim_copy fail meanwhile. */
CPRIM_API cprim_status cprim_workspace_query_begin(cprim_context *ctx);

/** Gives the largest need, on the home backend, among the calls since cprim_workspace_query_begin. */
CPRIM_API cprim_status cprim_workspace_query_end(cprim_context *ctx, size_t *bytes);

/** Takes scratch from a buffer of home memory, of any alignment and contents. NULL goes back to the pool.
 *  A call that needs more fails with CPRIM_ERROR_WORKSPACE and names the size. */
CPRIM_API cprim_status cprim_workspace_set(cprim_context *ctx, void *buffer, size_t bytes);

/** Enough for any primitive on any backend: 2^25 + count * (32 + item_bytes * 9 / 8), or SIZE_MAX if that
 *  overflows. count is the most items, segments or results in a call, and item_bytes is a key with its value
 *  or index. Most calls need far less, as a query will show. */
CPRIM_API size_t cprim_workspace_bound(uint64_t count, size_t item_bytes);

/** Waits for the context's stream, then gives the scratch that the context keeps back to the system. */
CPRIM_API cprim_status cprim_workspace_trim(cprim_context *ctx);

/** A source of home memory. A call releases its scratch as soon as its work is queued, so on a GPU the
 *  allocator must be stream-ordered, as PyTorch's and cudaMallocAsync are. */
typedef struct cprim_allocator {
    void *(*allocate)(void *user, size_t bytes, void *stream); /**< any alignment; NULL if out of memory */
    void (*release)(void *user, void *pointer, size_t bytes, void *stream);
    void *user;
} cprim_allocator;

/** Takes scratch from a copy of *allocator instead of the pool; NULL goes back. A buffer given to
 *  cprim_workspace_set comes first, and captured calls never use the allocator. */
CPRIM_API cprim_status cprim_workspace_set_allocator(cprim_context *ctx, const cprim_allocator *allocator);

#endif
