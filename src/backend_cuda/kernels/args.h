/* What launch plans pass to kernels. Both sides include this, so the compiler checks that they agree. */
#ifndef CPRIM_KERNELS_ARGS_H
#define CPRIM_KERNELS_ARGS_H

#include <cprim/device/board.h>

#include "backend_cuda/kernels/tiling.h"
#include "core/compact_view.h"
#include "core/order.h"
#include "core/segment_view.h"

/* The block size of all kernels but sort's and top-k's. */
constexpr int CPRIM_THREADS = 256;

/* The blocks of a multiprocessor in transform, adjacent difference, gather and scatter; and in merge. */
constexpr int CPRIM_LIGHT_RESIDENT = 6;
constexpr int CPRIM_MERGE_RESIDENT = 5;

/* What a tile in shared memory needs beyond its items: its misalignment, and a neighbour on either side. */
constexpr int CPRIM_TILE_PADDING = 384;

/* An input that may have come by value. Then data is NULL, and bits is its one item. */
typedef struct cprim_input_arg {
    const void *data;
    uint64_t bits;
} cprim_input_arg;

/* Reduce, segmented reduce and scan. */
typedef struct cprim_fold_args {
    const void *in;
    void *out;
    uint64_t count;
    cprim_cut cut; /* without segments */
    cprim_board board;
    cprim_input_arg initial;
    uint64_t neutral; /* the bits, in the output's type, that the operator leaves any item unchanged by */
    uint8_t in_type, out_type, op;
    bool exclusive;
    uint32_t team_size; /* the threads that share a row: a power of two */
    cprim_order order;
    cprim_index_output found;
    cprim_fault_sink faults;
    cprim_segment_view segments;
    cprim_tiled_input whole;
} cprim_fold_args;

/* The blocks of a reduce whose totals the last of them gathers. */
constexpr int CPRIM_REDUCE_GROUP = 512;

CPRIM_INLINE uint64_t cprim_reduce_blocks(uint32_t tiles)
{
    return tiles > 1 ? tiles + (tiles - 1) / (CPRIM_REDUCE_GROUP - 1) + 1 : 1;
}

/* The largest total that a kernel posts. */
constexpr int CPRIM_TOTAL_BYTES = 16;

/* Transform, adjacent difference (of a alone), and iota (from a, by steps of b). */
typedef struct cprim_elementwise_args {
    cprim_input_arg a, b;
    void *out;
    cprim_cut cut;
    cprim_board board; /* for a difference in place */
    uint32_t b_offset; /* of b's tile in shared memory */
    uint8_t a_type, b_type, out_type, op;
    bool a_is_broadcast, b_is_broadcast, right;
    bool is_direct; /* whole tiles skip shared memory */
    cprim_fault_sink faults;
    cprim_tiled_input input;
} cprim_elementwise_args;

/* Items of any size move as whole units of 1 to 16 bytes. */
typedef struct cprim_item_shape {
    uint64_t units;
    uint32_t unit_bytes;
} cprim_item_shape;

/* The lengths of a merge, and what follows from them. */
typedef struct cprim_merge_cut {
    uint64_t a_count, b_count;
    uint32_t thread_items; /* odd, to spread threads over the banks */
    uint32_t tiles;
} cprim_merge_cut;

/* item_bytes is an item's room in shared memory. */
CPRIM_INLINE cprim_merge_cut cprim_cut_merge(const cprim_tiling *tiling, uint32_t item_bytes,
                                             uint64_t a_count, uint64_t b_count)
{
    uint32_t fitting =
        (uint32_t)cprim_tile_size(tiling, (a_count + b_count) * item_bytes) / item_bytes / CPRIM_THREADS;
    cprim_merge_cut cut = {a_count, b_count, (fitting - (fitting > 0)) | 1, 0};
    cut.tiles = (uint32_t)cprim_divide_up(a_count + b_count, (uint64_t)cut.thread_items * CPRIM_THREADS);
    return cut;
}

typedef struct cprim_merge_args {
    const void *a, *b, *a_values, *b_values;
    void *out, *out_values;
    cprim_merge_cut full;
    uint64_t *splits;     /* one for each tile and one more */
    uint64_t split_items; /* with fewer, each block finds its own instead */
    cprim_order order;
    cprim_item_shape value;
    uint32_t values_offset; /* in shared memory, after the keys; 0 if values are not loaded there */
    uint32_t sources_offset;
    bool is_live; /* then the kernel cuts anew, from these: */
    uint32_t item_bytes;
    cprim_length a_length, b_length;
    cprim_tiling tiling;
    cprim_fault_sink faults;
} cprim_merge_args;

typedef struct cprim_fill_args {
    cprim_input_arg value;
    char *out;
    uint64_t bytes, item_bytes;
    uint64_t stride; /* between a thread's vectors: a whole number of items, so all of them look alike */
    bool is_repeated_word; /* value.bits, twice over, is every vector */
} cprim_fill_args;

/* Gather and scatter. */
constexpr int CPRIM_MOVE_THREAD_UNITS = 4;

typedef struct cprim_move_args {
    const void *in, *indices; /* without indices, each item keeps its place */
    void *out;
    uint64_t *owners; /* for a scatter of items that take several stores: the input that won each place */
    cprim_length length, indexed_length;
    uint64_t bound, item_units; /* no index of the type reaches the bound, nor any valid one */
    cprim_fault_sink faults;
    bool wide;
    bool scatters; /* for the kernel that does either */
} cprim_move_args;

#endif
