/* Contexts that count from 1. Backends count from 0, so transforms go before and after their work. */
#ifndef CPRIM_CORE_ONE_BASED_H
#define CPRIM_CORE_ONE_BASED_H

#include "core/context.h"

/* That no index or offset is computed. */
bool cprim_check_one_based(cprim_context *ctx, const cprim_call *call);

/* What cprim_run_one_based adds to the scratch of the call's family. */
size_t cprim_one_based_need(const cprim_call *call);

/* cprim_run_family on copies of the indices and offsets, less 1. Then adds 1 to the indices that it wrote. */
void cprim_run_one_based(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call);

#endif
