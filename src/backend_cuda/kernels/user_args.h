/* What launch plans pass to users' functions. */
#ifndef CPRIM_KERNELS_USER_ARGS_H
#define CPRIM_KERNELS_USER_ARGS_H

#include "backend_cuda/kernels/args.h"

/* A cprim_input_arg with room for any item that a function takes. */
typedef struct cprim_user_arg {
    const void *data;
    uint32_t words[32];
} cprim_user_arg;

/* The arguments of a computed input, packed so that a kernel reads few cache lines of them. */
typedef struct cprim_computation_arg {
    const void *data[6];    /* NULL for a value that is in words */
    uint32_t words[6 * 32]; /* room for each value in turn, in whole words */
} cprim_computation_arg;

/* See extras.cuh. */
typedef struct cprim_extras {
    cprim_computation_arg computation;
    cprim_user_arg initial;
} cprim_extras;

#endif
