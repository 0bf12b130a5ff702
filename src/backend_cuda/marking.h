/* What the plans of select, run-length encode and the by-key folds share: tiles, and their room on chip. */
#ifndef CPRIM_CUDA_MARKING_H
#define CPRIM_CUDA_MARKING_H

#include "backend_cuda/kernels/compact_args.h"
#include "backend_cuda/plan.h"

typedef struct cprim_marking_plan {
    const cprim_call *call;
    cprim_marking_args *args;
    uint64_t tiles;
    size_t shared_bytes;
} cprim_marking_plan;

/* What there is to cut into tiles. */
typedef struct cprim_marking_size {
    const cprim_marking_tuning *tuning;
    uint64_t items;
    size_t item_bytes; /* on chip, in all arrays */
    unsigned most_rounds;
    size_t total_bytes; /* that a tile posts */
} cprim_marking_size;

/* These serve any input up to this size. */
uint64_t cprim_cuda_most_marked_tiles(cprim_marking_size size);
size_t cprim_cuda_marking_board_bytes(cprim_marking_size size);

/* Fills in all but the arrays and the board. keys is the input whose order and live count apply. */
cprim_marking_plan cprim_cuda_plan_marking(cprim_context *ctx, const cprim_call *call,
                                           cprim_marking_args *args, cprim_role keys,
                                           cprim_marking_size size);

/* Room for a tile of items of that size; returns its offset. */
uint32_t cprim_cuda_reserve_tile(cprim_marking_plan *plan, size_t item_bytes);

/* Stages bytes of each item of an input, from start on. outputs are the addresses that it moves to, ored. */
void cprim_cuda_stage(cprim_marking_plan *plan, unsigned array, cprim_role role, size_t start, size_t bytes,
                      uintptr_t outputs);

/* Launches a kernel whose arguments begin with the plan's, and have that many bytes. */
void cprim_cuda_launch_marking(cprim_context *ctx, const cprim_marking_plan *plan, cprim_kernel kernel,
                               size_t args_bytes, bool is_chained);

/* The template argument that names a call's functions. */
#define CPRIM_FUNCTIONS_FORMAT "functions<%s, %s, %s, %s>"
#define CPRIM_FUNCTIONS_OF(call)                                                                             \
    cprim_cuda_name_of(call, CPRIM_DUTY_TEST), cprim_cuda_name_of(call, CPRIM_DUTY_TEST_B),                  \
        cprim_cuda_name_of(call, CPRIM_DUTY_ORDER), cprim_cuda_name_of(call, CPRIM_DUTY_INPUT)
const char *cprim_cuda_name_of(const cprim_call *call, cprim_duty duty);

/* How many results all of these outputs can hold. */
uint64_t cprim_cuda_room(const cprim_call *call, cprim_roles outputs);

#endif
