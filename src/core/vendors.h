/* Which GPU backend a context uses, in a library that may have several. */
#ifndef CPRIM_CORE_VENDORS_H
#define CPRIM_CORE_VENDORS_H

#include "core/context.h"

/* Sets ctx->gpu.backend, if the library has that backend. */
bool cprim_choose_gpu(cprim_context *ctx, cprim_backend id);

/* Whether the process has loaded any GPU driver. Until then, every pointer is the host's. */
bool cprim_driver_is_loaded(cprim_context *ctx);

/* Makes the caller's current GPU, if it has one, the context's. */
void cprim_adopt_current_device(cprim_context *ctx);

/* Whether the caller has a current GPU of a backend that the context may use. */
bool cprim_has_current_device(cprim_context *ctx);

/* Makes the context's GPU backend its home or, if it has none, the first that is usable. */
bool cprim_make_gpu_home(cprim_context *ctx);

/* Where a pointer lies, once a driver is loaded. Refuses another device's memory. A context with no GPU
 * backend takes that of the first memory that is not the host's. */
bool cprim_locate(cprim_context *ctx, const char *name, const void *pointer, cprim_place *place);

#endif
