/* NVRTC, the compiler for users' functions, loaded at run time. */
#ifndef CPRIM_CUDA_NVRTC_H
#define CPRIM_CUDA_NVRTC_H

#include "core/context.h"

/* Compiles text that may include any kernel source, for GPUs of one compute capability, such as 90. Returns
 * an image for the driver, from malloc. A compile error gives NULL and CPRIM_ERROR_COMPILE, with a message
 * that starts with subject. The driver can run the code of no NVRTC past its own major version. */
char *cprim_nvrtc_compile(cprim_context *ctx, int driver_major, const char *text, int capability,
                          const char *subject);

#endif
