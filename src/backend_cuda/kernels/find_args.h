/* What find's plan passes to its kernel. */
#ifndef CPRIM_KERNELS_FIND_ARGS_H
#define CPRIM_KERNELS_FIND_ARGS_H

#include "backend_cuda/kernels/args.h"

constexpr int CPRIM_FIND_THREAD_BYTES = 64;
constexpr int CPRIM_FIND_TILE_BYTES = CPRIM_FIND_THREAD_BYTES * CPRIM_THREADS;
constexpr int CPRIM_FIND_RESIDENT = 4;

/* Flags are items that pass if they are not equal to zero. */
typedef struct cprim_find_args {
    const void *items;
    cprim_length length;
    cprim_input_arg value;
    cprim_order order;
    cprim_board board; /* slot 0 tells of the lowest tile with a find, and the others take each block's */
    cprim_fault_sink faults;
    void *index;
    uint8_t test;
    bool wide;
} cprim_find_args;

#endif
