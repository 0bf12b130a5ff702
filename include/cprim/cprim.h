/* cprim: parallel primitives for the GPU and the CPU behind one C API.
 *
 * These hold for every primitive:
 * - Arguments run context, inputs, outputs, required parameters, options. NULL or all-zero options give the
 *   defaults. Their reserved fields must be zero.
 * - Arrays need only their item's alignment, and hold at most 2^40 items and 2^48 bytes.
 * - They may lie in host or device memory. A call on device arrays alone is queued on the context's stream.
 *   Any other call returns when it is done.
 * - A scalar (an initial value, a fill value, a broadcast operand) is a one-item array. One of up to 8 bytes
 *   in ordinary host memory is read during the call, and does not make the call wait.
 * - Inputs may overlap each other. An output may overlap nothing, except where a function says that it may
 *   be an input itself: the same address and item size.
 * - Arithmetic converts each item to the output's type and runs there; for f16 and bf16 outputs, in f32.
 *   Integers wrap. Floats convert to integers by truncating and saturating, and NaN becomes 0.
 * - Floats order as -inf < ... < -0 = +0 < ... < +inf < NaN.
 * - A call refused with CPRIM_ERROR_ARGUMENT or CPRIM_ERROR_WORKSPACE has changed nothing.
 * - One thread at a time uses a context. */
#ifndef CPRIM_CPRIM_H
#define CPRIM_CPRIM_H

#include <cprim/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CPRIM_API __attribute__((visibility("default")))

typedef enum cprim_status {
    CPRIM_OK,
    CPRIM_ERROR_ARGUMENT,    /**< the call is invalid, or is not allowed during a query or a capture */
    CPRIM_ERROR_DATA,        /**< an offset or index is invalid; the outputs' contents are unspecified */
    CPRIM_ERROR_MEMORY,      /**< an allocation failed */
    CPRIM_ERROR_WORKSPACE,   /**< the caller's workspace is too small */
    CPRIM_ERROR_UNAVAILABLE, /**< the backend cannot run here */
    CPRIM_ERROR_DEVICE,      /**< the GPU driver reported a failure */
    CPRIM_ERROR_MISMATCH     /**< verify mode: the GPU's result, left in the outputs, is not the CPU's */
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

/* ---- Memory ---- */

/** Allocates home memory, aligned to at least 64 bytes. Zero bytes give NULL. */
CPRIM_API cprim_status cprim_alloc(cprim_context *ctx, void **pointer, size_t bytes);

/** Frees what cprim_alloc gave this context, after queued work has finished with it. NULL is allowed. */
CPRIM_API cprim_status cprim_free(cprim_context *ctx, void *pointer);

/** Copies in to out, which has the same type, between any two memories, in a device_only context too. */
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

/* ---- Reduce ---- */

typedef struct cprim_reduce_options {
    cprim_in initial; /**< one item of out's type; by default op's identity */
    uint64_t reserved[6];
} cprim_reduce_options;

/** out[0] = initial op in[0] op ... op in[n - 1]. out's items are at least as wide as in's.
 *  The identities are 0 (sum, or, xor), 1 (product), all ones (and), and the type's highest (min) or lowest
 *  (max) value, which for floats is an infinity. */
CPRIM_API cprim_status cprim_reduce(cprim_context *ctx, cprim_in in, cprim_out out, cprim_op op,
                                    const cprim_reduce_options *options);

/** out[s] = the reduction of segment s, each from the initial value.
 *  Fails with CPRIM_ERROR_DATA if offsets descend or pass the end of in. */
CPRIM_API cprim_status cprim_segmented_reduce(cprim_context *ctx, cprim_in in, cprim_segments segments,
                                              cprim_out out, cprim_op op,
                                              const cprim_reduce_options *options);

typedef struct cprim_arg_options {
    bool absolute_indices; /**< count from the array's start, not the segment's */
    uint64_t reserved[7];
} cprim_arg_options;

/** index[0] = where the first NaN is, or else the first smallest (largest) item; key[0] = that item's bits.
 *  index is a 32- or 64-bit integer that can hold n - 1. key has in's type, or is CPRIM_NO_OUT.
 *  With no items the index is -1 (all ones) and the key is left untouched. */
CPRIM_API cprim_status cprim_argmin(cprim_context *ctx, cprim_in in, cprim_out index, cprim_out key,
                                    const cprim_arg_options *options);
CPRIM_API cprim_status cprim_argmax(cprim_context *ctx, cprim_in in, cprim_out index, cprim_out key,
                                    const cprim_arg_options *options);

/** The same for each segment. Fails with CPRIM_ERROR_DATA if offsets descend or pass the end of in, or if an
 *  index found is too large for its type. */
CPRIM_API cprim_status cprim_segmented_argmin(cprim_context *ctx, cprim_in in, cprim_segments segments,
                                              cprim_out indices, cprim_out keys,
                                              const cprim_arg_options *options);
CPRIM_API cprim_status cprim_segmented_argmax(cprim_context *ctx, cprim_in in, cprim_segments segments,
                                              cprim_out indices, cprim_out keys,
                                              const cprim_arg_options *options);

/* ---- Scan ---- */

typedef struct cprim_scan_options {
    cprim_in initial; /**< one item of out's type; an exclusive scan's default is op's identity */
    uint64_t reserved[6];
} cprim_scan_options;

/** out[i] = initial op in[0] op ... op in[i]. out's items are at least as wide as in's; out may be in. */
CPRIM_API cprim_status cprim_inclusive_scan(cprim_context *ctx, cprim_in in, cprim_out out, cprim_op op,
                                            const cprim_scan_options *options);

/** out[i] = initial op in[0] op ... op in[i - 1]. out's items are at least as wide as in's; out may be in. */
CPRIM_API cprim_status cprim_exclusive_scan(cprim_context *ctx, cprim_in in, cprim_out out, cprim_op op,
                                            const cprim_scan_options *options);

typedef struct cprim_adjacent_difference_options {
    cprim_op op; /**< any operator of two operands; by default CPRIM_SUBTRACT */
    bool right;  /**< out[i] = in[i] op in[i + 1], and the last item is copied */
    uint64_t reserved[7];
} cprim_adjacent_difference_options;

/** out[0] = in[0] and out[i] = in[i] - in[i - 1]. out's items are at least as wide as in's; out may be in. */
CPRIM_API cprim_status cprim_adjacent_difference(cprim_context *ctx, cprim_in in, cprim_out out,
                                                 const cprim_adjacent_difference_options *options);

/* ---- Order ---- */

typedef struct cprim_sort_options {
    bool descending;
    bool absolute_indices; /**< count from the array's start, not the segment's */
    /** Integer keys compare by bits [begin_bit, end_bit) alone, a signed key's top bit counting as negative.
     *  Both 0 means all bits. */
    uint16_t begin_bit, end_bit;
    uint64_t reserved[7];
} cprim_sort_options;

/** Sorts keys into out, which has their type and may be keys itself. Every sort is stable, descending too,
 * and changes no key's bits. But with no values or indices, equal floats are ordered too: -0 before +0, and
 * NaNs by their bits as unsigned integers; descending is the mirror of that. */
CPRIM_API cprim_status cprim_sort(cprim_context *ctx, cprim_in keys, cprim_out out,
                                  const cprim_sort_options *options);

/** The same, and each key's value goes with it. Values may be opaque. Each output may be its input. */
CPRIM_API cprim_status cprim_sort_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                        cprim_out out_keys, cprim_out out_values,
                                        const cprim_sort_options *options);

/** indices[i] = where the key that sorts to place i lies. indices are 32- or 64-bit integers that can hold
 *  n - 1. out_keys takes the sorted keys and may be keys, or is CPRIM_NO_OUT. */
CPRIM_API cprim_status cprim_argsort(cprim_context *ctx, cprim_in keys, cprim_out indices, cprim_out out_keys,
                                     const cprim_sort_options *options);

/** The same three inside each segment. An item outside every segment counts as a segment of its own, so gaps
 *  are copied. Fails with CPRIM_ERROR_DATA if offsets descend or pass the end of keys. */
CPRIM_API cprim_status cprim_segmented_sort(cprim_context *ctx, cprim_in keys, cprim_segments segments,
                                            cprim_out out, const cprim_sort_options *options);
CPRIM_API cprim_status cprim_segmented_sort_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                                  cprim_segments segments, cprim_out out_keys,
                                                  cprim_out out_values, const cprim_sort_options *options);
CPRIM_API cprim_status cprim_segmented_argsort(cprim_context *ctx, cprim_in keys, cprim_segments segments,
                                               cprim_out indices, cprim_out out_keys,
                                               const cprim_sort_options *options);

typedef struct cprim_topk_options {
    bool smallest;         /**< by default the largest win, and NaN is largest */
    bool unsorted;         /**< the same k items, in any order */
    bool absolute_indices; /**< count from the array's start, not the segment's */
    uint64_t reserved[7];
} cprim_topk_options;

/** The first k items of a stable descending (or, for the smallest, ascending) sort, so ties go to the lowest
 *  index. One of out_keys and indices may be CPRIM_NO_OUT. indices are 32- or 64-bit integers that can hold
 *  n - 1. With fewer than k items, the remaining indices are -1 (all ones) and those keys are left untouched.
 */
CPRIM_API cprim_status cprim_topk(cprim_context *ctx, cprim_in keys, cprim_out out_keys, cprim_out indices,
                                  uint64_t k, const cprim_topk_options *options);

/** The same with each key's value, which may be opaque, in place of its index. out_keys may be CPRIM_NO_OUT.
 */
CPRIM_API cprim_status cprim_topk_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                        cprim_out out_keys, cprim_out out_values, uint64_t k,
                                        const cprim_topk_options *options);

/** The same for each segment, whose results are items [s * k, s * k + k) of the outputs.
 *  Fails with CPRIM_ERROR_DATA if offsets descend or pass the end of keys. */
CPRIM_API cprim_status cprim_segmented_topk(cprim_context *ctx, cprim_in keys, cprim_segments segments,
                                            cprim_out out_keys, cprim_out indices, uint64_t k,
                                            const cprim_topk_options *options);
CPRIM_API cprim_status cprim_segmented_topk_pairs(cprim_context *ctx, cprim_in keys, cprim_in values,
                                                  cprim_segments segments, cprim_out out_keys,
                                                  cprim_out out_values, uint64_t k,
                                                  const cprim_topk_options *options);

typedef struct cprim_merge_options {
    bool descending; /**< the inputs descend, and so does the output */
    uint64_t reserved[7];
} cprim_merge_options;

/** Merges two sorted arrays of one type, taking ties from a. Unsorted inputs give unspecified contents. */
CPRIM_API cprim_status cprim_merge(cprim_context *ctx, cprim_in a, cprim_in b, cprim_out out,
                                   const cprim_merge_options *options);

/** The same, and each key's value goes with it. The values have one type, which may be opaque. */
CPRIM_API cprim_status cprim_merge_pairs(cprim_context *ctx, cprim_in a_keys, cprim_in a_values,
                                         cprim_in b_keys, cprim_in b_values, cprim_out out_keys,
                                         cprim_out out_values, const cprim_merge_options *options);

/* ---- Move ---- */

typedef struct cprim_move_options {
    uint64_t reserved[8];
} cprim_move_options;

/** out[i] = a[i] op b[i], where a one-item a or b is broadcast; or, with CPRIM_CONVERT or CPRIM_ABS and
 *  CPRIM_NO_IN for b, op(a[i]). The three may have any number types. out may be a or b. */
CPRIM_API cprim_status cprim_transform(cprim_context *ctx, cprim_in a, cprim_in b, cprim_out out, cprim_op op,
                                       const cprim_move_options *options);

/** Sets all of out to value, which is one item of out's type. The type may be opaque. */
CPRIM_API cprim_status cprim_fill(cprim_context *ctx, cprim_in value, cprim_out out,
                                  const cprim_move_options *options);

typedef struct cprim_iota_options {
    cprim_in start, step; /**< one item of out's type each; by default 0 and 1 */
    uint64_t reserved[4];
} cprim_iota_options;

/** out[i] = start + i * step, for all of out. */
CPRIM_API cprim_status cprim_iota(cprim_context *ctx, cprim_out out, const cprim_iota_options *options);

/** out[i] = in[indices[i]], for 32- or 64-bit indices. in and out have one type, which may be opaque.
 *  Fails with CPRIM_ERROR_DATA if an index lies outside in. */
CPRIM_API cprim_status cprim_gather(cprim_context *ctx, cprim_in in, cprim_in indices, cprim_out out,
                                    const cprim_move_options *options);

/** out[indices[i]] = in[i], and the rest of out is left untouched. Where indices repeat, one whole item wins.
 *  Fails with CPRIM_ERROR_DATA if an index lies outside out. */
CPRIM_API cprim_status cprim_scatter(cprim_context *ctx, cprim_in in, cprim_in indices, cprim_out out,
                                     const cprim_move_options *options);

#ifdef __cplusplus
}
#endif

#endif
