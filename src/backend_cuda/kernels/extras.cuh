/* The arguments of a kernel that is compiled both ahead of time and with users' functions. Only the latter,
 * which includes user.cuh first, pays for their size. */
#ifndef CPRIM_KERNELS_EXTRAS_CUH
#define CPRIM_KERNELS_EXTRAS_CUH

#include "backend_cuda/kernels/user_args.h"

template <typename Args>
struct with_extras : Args {
#ifdef CPRIM_KERNELS_USER_CUH
    cprim_extras extras;
#endif
};

#endif
