/* What the plans of run-length decode and batch copy pass to their kernels. */
#ifndef CPRIM_KERNELS_EXPAND_ARGS_H
#define CPRIM_KERNELS_EXPAND_ARGS_H

#include "backend_cuda/kernels/args.h"
#include "core/length_view.h"

constexpr int CPRIM_DECODE_THREAD_RUNS = 8;
constexpr int CPRIM_COPY_THREAD_RUNS = 4;
constexpr int CPRIM_DECODE_RESIDENT = 5;
constexpr int CPRIM_COPY_RESIDENT = 4;
constexpr int CPRIM_LONGEST_WINDOW = 32768;    /* that a block writes at once: in items, */
constexpr int CPRIM_WINDOW_BYTES = 128 * 1024; /* and in bytes */

/* A group that is left to the second launch, with the grains that were listed before it. */
typedef struct cprim_heavy_group {
    uint64_t grains_before, group, place;
} cprim_heavy_group;

typedef struct cprim_expand_args {
    cprim_length runs;
    cprim_length_view lengths;
    const void *in; /* the items, or the sources */
    void *out;      /* or the destinations */
    uint64_t capacity;
    cprim_count_output count;
    cprim_item_shape item;
    uint64_t *tally; /* of the heavy groups and their grains; NULL if there is no first launch */
    cprim_heavy_group *heavy;
    cprim_board boards[2]; /* of each launch. The second has tickets, and a sign that the tally is cleared. */
    cprim_fault_sink faults;
    uint32_t group_shift, grain_shift; /* the runs in a group and the length of a grain, as powers of two */
    uint32_t groups_ahead;             /* how far the first launch prefetches */
    uint32_t window_grains;
    uint32_t longest_light; /* the total up to which a group is written in the first launch */
    bool is_second;
} cprim_expand_args;

#endif
