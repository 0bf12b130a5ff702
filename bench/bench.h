/* What the benchmark's driver (C) shares with its machines and peers (C++). */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "shapes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* X(name, how its arrays are laid out, how it is called), the last two in primitives.c. */
#define BENCH_PRIMITIVES(X)                                                                                  \
    X(reduce, lay_reduce, CALL_WITH_OP)                                                                      \
    X(argmin, lay_argmin, CALL_ARG)                                                                          \
    X(inclusive_scan, lay_map, CALL_WITH_OP)                                                                 \
    X(exclusive_scan, lay_map, CALL_WITH_OP)                                                                 \
    X(adjacent_difference, lay_map, CALL_UNARY)                                                              \
    X(sort, lay_sort, CALL_UNARY)                                                                            \
    X(sort_pairs, lay_sort_pairs, CALL_PAIRS)                                                                \
    X(argsort, lay_sort, CALL_ARGSORT)                                                                       \
    X(segmented_sort, lay_sort, CALL_SEGMENTED_SORT)                                                         \
    X(segmented_sort_pairs, lay_sort_pairs, CALL_SEGMENTED_PAIRS)                                            \
    X(topk, lay_topk, CALL_TOPK)                                                                             \
    X(merge, lay_merge, CALL_MERGE)                                                                          \
    X(merge_pairs, lay_merge_pairs, CALL_MERGE_PAIRS)                                                        \
    X(segmented_reduce, lay_reduce, CALL_SEGMENTED)                                                          \
    X(segmented_argmin, lay_argmin, CALL_SEGMENTED_ARG)                                                      \
    X(select, lay_select, CALL_SELECT)                                                                       \
    X(partition, lay_partition, CALL_PARTITION)                                                              \
    X(partition3, lay_partition3, CALL_PARTITION3)                                                           \
    X(unique, lay_unique, CALL_UNIQUE)                                                                       \
    X(unique_by_key, lay_runs_of_pairs, CALL_RUNS_OF_PAIRS)                                                  \
    X(run_length_encode, lay_encode, CALL_ENCODE)                                                            \
    X(reduce_by_key, lay_runs_of_pairs, CALL_REDUCE_BY_KEY)                                                  \
    X(scan_by_key, lay_scan_by_key, CALL_TRANSFORM)                                                          \
    X(segmented_scan, lay_segmented_scan, CALL_SEGMENTED)                                                    \
    X(find, lay_find, CALL_FIND)                                                                             \
    X(histogram_even, lay_histogram, CALL_HISTOGRAM_EVEN)                                                    \
    X(histogram_edges, lay_histogram_edges, CALL_BINARY)                                                     \
    X(lower_bound, lay_search, CALL_BINARY)                                                                  \
    X(upper_bound, lay_search, CALL_BINARY)                                                                  \
    X(segmented_lower_bound, lay_segmented_search, CALL_SEGMENTED_SEARCH)                                    \
    X(run_length_decode, lay_decode, CALL_DECODE)                                                            \
    X(batch_copy, lay_batch_copy, CALL_BATCH_COPY)                                                           \
    X(transform, lay_transform, CALL_TRANSFORM)                                                              \
    X(fill, lay_output, CALL_FILL)                                                                           \
    X(iota, lay_output, CALL_IOTA)                                                                           \
    X(gather, lay_permute, CALL_BINARY)                                                                      \
    X(scatter, lay_permute, CALL_BINARY)

/* The same for users' functions, whose calls are in user.c. The overheads race cprim's own built-in sum. */
#define BENCH_USER_PRIMITIVES(X)                                                                             \
    X(user_reduce, lay_reduce, user_reduce)                                                                  \
    X(user_scan, lay_map, user_scan)                                                                         \
    X(sum_overhead, lay_reduce, user_reduce)                                                                 \
    X(scan_overhead, lay_map, user_scan)                                                                     \
    X(struct_reduce, lay_reduce, struct_reduce)                                                              \
    X(struct_scan, lay_map, struct_scan)                                                                     \
    X(user_select, lay_select, user_select)                                                                  \
    X(user_partition, lay_partition, user_partition)                                                         \
    X(user_unique, lay_unique, user_unique)                                                                  \
    X(user_sort, lay_sort, user_sort)                                                                        \
    X(user_sort_pairs, lay_sort_pairs, user_sort_pairs)                                                      \
    X(user_merge, lay_merge, user_merge)                                                                     \
    X(user_merge_pairs, lay_merge_pairs, user_merge_pairs)                                                   \
    X(user_transform, lay_transform, user_transform)                                                         \
    X(transform_reduce, lay_reduce, transform_reduce)                                                        \
    X(dot, lay_dot, transform_reduce)                                                                        \
    X(spmv, lay_spmv, spmv)
#define OVERHEADS (BIT(P_sum_overhead) | BIT(P_scan_overhead))

#define PRIMITIVE_ID(name, ...) P_##name,
typedef enum primitive_id {
    BENCH_PRIMITIVES(PRIMITIVE_ID) BENCH_USER_PRIMITIVES(PRIMITIVE_ID) PRIMITIVE_COUNT
} primitive_id;

#define BIT(i) (UINT64_C(1) << (i))
#define EVERY_SIZE (BIT(12) | BIT(16) | BIT(20) | BIT(24) | BIT(28))
#define RAGGED_SHAPES (BIT(ROWS_32) - BIT(MEAN_4))
#define ROW_SHAPES (BIT(ROWS_32) | BIT(ROWS_2048))
#define KEY_SHAPES ((BIT(NORMAL) - BIT(UNIFORM)) | BIT(ALL_EQUAL))
#define KEPT_SHAPES (BIT(HALF_KEPT) | BIT(FEW_KEPT) | BIT(MOST_KEPT))
#define RUN_SHAPES (BIT(RUNS_OF_1) | BIT(RUNS_OF_8) | BIT(RUNS_OF_5000))
#define FILL_PATTERN UINT64_C(0x0123456789ABCDEF)

enum {
    IN_PLACE = 1,     /* the first output is the first input */
    FLAGGED = 64,     /* the condition is an array of flags, not a comparison */
    ONE_OUTPUT = 128, /* for both parts of a partition */
    GPU_ONLY = 4,     /* the CPU's peers are not built for it */
    BACK_TO_BACK = 2  /* on the GPU, the smallest size is also timed by the host's clock */
};

/* The flags also carry a top-k row's k, or the items that a search looks among if not n. */
#define TOP(k) ((k) << 8)
#define K_OF(row) ((row)->flags >> 8)

/* Or the percentage of the items that come before a find. */
#define AFTER(percent) TOP(percent)

/* Or a histogram's bins, and whether its samples are pixels whose last channel is left out. */
#define BINS(bins) TOP(bins)
enum { RGBA = 32, COLOURS = 3 };

/* A line of rows.h. */
typedef struct row_spec {
    primitive_id primitive;
    cprim_type type, second_type;
    cprim_op op;
    uint64_t shapes;
    uint32_t sizes, flags, target;
} row_spec;

enum { MOST_ARRAYS = 4, COUNT_SLOT = 3 };

/* One call, ready to run. Merges find both of their inputs in one array, on either side of `split`. */
typedef struct bench_job {
    const row_spec *row;
    bench_shape shape;
    int size; /* n is at most 2^size */
    uint64_t n, split, seed;
    bool misaligned;
    cprim_in in[MOST_ARRAYS];
    cprim_out out[MOST_ARRAYS];
    const void *original; /* of an in-place call's input */
    const int32_t *offsets;
    uint64_t segments, row_length; /* equal rows have offsets too, for the peers that need them */
    uint64_t bounds[2];            /* the bits of the values that items must be below to pass */
    size_t bytes_read, bytes_written;
    size_t bytes_per_result; /* written besides, for each that out[COUNT_SLOT] counts */
    void *scratch;           /* a peer's: NULL until its first run, which is not timed */
    size_t scratch_bytes;
} bench_job;

/* A histogram's samples lie from 0 to below this. */
static inline double histogram_high(const bench_job *job)
{
    cprim_type type = job->row->type;
    return type >= CPRIM_F16              ? 1
           : job->shape == SMALL_INTEGERS ? (double)SMALL_INTEGER_COUNT
                                          : ldexp(1, 8 * (int)width_of(type));
}

typedef enum peer_role {
    CHECKED_AND_TIMED,
    REFERENCE_ONLY, /* gives the right result by a method that nobody would race */
    TIMED_ONLY      /* may give another result, such as the same items in any order */
} peer_role;

/* The first peer of a row gives the reference result. */
typedef struct contender {
    const char *name;
    void (*run)(bench_job *job);
    peer_role role;
    uint64_t most_items; /* it sits out larger jobs */
} contender;

typedef struct contender_list {
    contender at[16];
    size_t count;
} contender_list;

/* Where the board runs. Work may be queued: only wait, first_difference and stop_cold wait for it. */
typedef struct bench_machine {
    cprim_backend backend;
    int largest, largest_quick; /* sizes, as powers of two */
    void *(*allocate)(size_t bytes);
    void (*release)(void *memory);
    void (*copy)(void *to, const void *from, size_t bytes); /* `from` may be host memory */
    void (*set)(void *to, int byte, size_t bytes);
    void (*generate)(void *to, item_recipe recipe);
    void (*sort)(void *to, const void *from, uint64_t count, cprim_type type);
    size_t (*first_difference)(const void *a, const void *b, size_t bytes); /* to 8 bytes; or SIZE_MAX */
    void (*offer_limits)(contender_list *list); /* ways to move a job's bytes and do nothing else */
    void (*wait)(void);
    void (*start_cold)(void); /* optional: time one call on a flushed cache, by the device's clock */
    double (*stop_cold)(void);
} bench_machine;

extern const bench_machine cpu_machine, cuda_machine;

/* Every row reuses the same memory: allocating gigabytes would take longer than timing them. */
typedef struct bench_arena {
    char *base;
    size_t used, capacity;
} bench_arena;

extern bench_arena inputs, outputs;

/* A file of peers registers one function for each line of rows.h, which offers its peers for that line. */
typedef void peer_offer(contender_list *list);
bool register_peers(cprim_backend backend, peer_offer *const *offers);

/* The new contender is checked and timed at every size, unless the caller changes that. */
contender *add_contender(contender_list *list, const char *name, void (*run)(bench_job *job));

/* Machine memory, valid until the next call. Never NULL. */
void *borrow_scratch(size_t bytes);

/* Reports a fault that the board cannot outlive, with the row that was running, and exits. */
[[noreturn]] void die(const char *what, const char *why);

#ifdef __cplusplus
}
#endif

#endif
