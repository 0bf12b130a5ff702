/* The arguments of the kernels that sort and merge by a user's comparator. */
#ifndef CPRIM_KERNELS_USER_ORDER_ARGS_H
#define CPRIM_KERNELS_USER_ORDER_ARGS_H

#include "backend_cuda/kernels/args.h"

/* What two runs in shared memory need beyond their items: their misalignments, and one item more. */
constexpr int CPRIM_RUNS_PADDING = 512;

typedef struct cprim_keyed_arrays {
    void *keys, *values;
} cprim_keyed_arrays;

typedef struct cprim_user_order_args {
    cprim_keyed_arrays a, b;       /* a sort has only a */
    cprim_keyed_arrays out, spare; /* a sort's passes go to and fro between these, and end in out */
    cprim_length a_length, b_length;
    cprim_fault_sink faults;
    cprim_segment_view segments;
    cprim_item_shape value;
    uint64_t *splits;       /* for each tile of a merge; or NULL, and each block finds its own */
    uint32_t run_shift;     /* a sort's first runs have 2^run_shift of a merge's tiles */
    uint32_t pass;          /* of a sort, from 1; 0 in a plain merge */
    uint32_t values_offset; /* in shared memory, after the keys */
    uint32_t split_lanes;   /* in a launch that only finds splits: the threads for each, 1 or 8 */
    bool makes_indices, absolute_indices, drops_keys;
} cprim_user_order_args;

#endif
