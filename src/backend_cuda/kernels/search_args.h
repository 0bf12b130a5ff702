/* What the plan of lower and upper bound passes to its kernel. */
#ifndef CPRIM_KERNELS_SEARCH_ARGS_H
#define CPRIM_KERNELS_SEARCH_ARGS_H

#include "backend_cuda/kernels/args.h"

constexpr int CPRIM_SEARCH_THREAD_NEEDLES = 8;
constexpr int CPRIM_SEARCH_RESIDENT = 5;
constexpr int CPRIM_SEARCH_TABLE_SEGMENTS = 640;
constexpr int CPRIM_SEARCH_TABLE_BYTES = 10 * CPRIM_SEARCH_TABLE_SEGMENTS;

typedef struct cprim_search_args {
    const void *sorted, *needles;
    cprim_length sorted_length, needles_length;
    cprim_index_output out;
    cprim_order order;
    cprim_fault_sink faults;
    cprim_segment_view segments, needle_segments;
    uint32_t tile_items;
    uint32_t most_keys;    /* a stretch up to this long is searched whole in shared memory, */
    uint32_t sample_shift; /* and of a longer one, up to 2^sample_shift keys */
    uint32_t table_offset; /* in shared memory, after the keys */
    bool is_upper, is_segmented;
} cprim_search_args;

#endif
