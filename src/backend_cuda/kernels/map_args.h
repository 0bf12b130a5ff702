/* The arguments of the kernels in map.cu. */
#ifndef CPRIM_KERNELS_MAP_ARGS_H
#define CPRIM_KERNELS_MAP_ARGS_H

#include "backend_cuda/kernels/user_args.h"

typedef struct cprim_map_args {
    cprim_user_arg a, b;
    void *out;
    cprim_length length;
    cprim_fault_sink faults;
    cprim_board board; /* for a difference in place */
    uint32_t tile_items;
    uint32_t b_offset, out_offset; /* of their tiles in shared memory */
    bool right;
    cprim_computation_arg computed;
} cprim_map_args;

#endif
