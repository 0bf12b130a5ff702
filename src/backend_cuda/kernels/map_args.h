/* The arguments of the kernels in map.cu. */
#ifndef CPRIM_KERNELS_MAP_ARGS_H
#define CPRIM_KERNELS_MAP_ARGS_H

#include "backend_cuda/kernels/user_args.h"

/* What every launch reads comes first, as each further line of arguments is one more cache miss. */
typedef struct cprim_map_args {
    const void *operands[2];
    void *out;
    uint32_t tile_items;
    uint32_t b_offset, out_offset; /* of their tiles in shared memory */
    bool right;
    cprim_length length;
    cprim_board board; /* for a difference in place */
    cprim_fault_sink faults;
    cprim_user_arg broadcasts[2];
    cprim_computation_arg computed;
} cprim_map_args;

#endif
