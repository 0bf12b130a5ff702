/* From a described call to a backend. */
#ifndef CPRIM_CORE_ROUTE_H
#define CPRIM_CORE_ROUTE_H

#include "core/check.h"
#include "core/vendors.h"

/* A call's arrays by where they lie. Empty ones and scalars that go by value are in no set. */
typedef struct cprim_places {
    cprim_roles host, shared, device;
} cprim_places;

/* Whether work on the entered GPU must end before its call returns. */
static inline bool cprim_must_wait(const cprim_context *ctx, const cprim_places *places)
{
    return places->host || (places->shared && !ctx->options.device_only && !ctx->gpu.capturing);
}

static inline const cprim_backend_vtable *cprim_backend_for(cprim_context *ctx, bool uses_gpu_memory)
{
    bool goes_home = uses_gpu_memory || ctx->options.backend != CPRIM_BACKEND_DEFAULT || ctx->options.verify;
    return goes_home ? cprim_home(ctx) : &cprim_cpu_backend;
}

static inline void cprim_count_call(cprim_context *ctx, const cprim_backend_vtable *backend)
{
    ctx->trace.run.backend = backend;
    if (ctx->status != CPRIM_ERROR_ARGUMENT)
        ++*(backend->gpu ? &ctx->stats.gpu_calls : &ctx->stats.cpu_calls);
}

/* Routes a batch copy by where its buffers lie. False if the places of its tables are to decide. */
bool cprim_route_buffers(cprim_context *ctx, const cprim_call *call, const cprim_places *tables);

/* Checks addresses, chooses a backend and runs the call there; in a workspace query, only notes its need. */
void cprim_dispatch(cprim_context *ctx, cprim_call *call);

/* The same for a reduction or a scan of IN into OUT, once its operator and initial value have been checked.
 * With no initial value, is_hidden says that the identity is never a result, only an operand. */
void cprim_dispatch_fold(cprim_context *ctx, cprim_call *call, cprim_in initial, bool is_hidden);

/* Sorts the arrays by place, and marks the scalars that go by value. Refuses another device's memory. */
bool cprim_locate_operands(cprim_context *ctx, cprim_call *call, cprim_places *places);

/* Turns the live counts among roles, which the host can read now, into plain item counts. */
bool cprim_apply_live_counts(cprim_context *ctx, cprim_call *call, cprim_roles roles);

/* Runs a call whose arrays the CPU reaches. Its live counts become plain ones first. */
bool cprim_run_on_cpu(cprim_context *ctx, cprim_call *call);

/* Runs a call on the entered GPU, staging what lies in host memory. If it waits, it reports faults. */
bool cprim_run_on_gpu(cprim_context *ctx, const cprim_call *call, cprim_roles host, bool wait);

/* Runs a call on the entered GPU and again on the CPU, and compares the outputs. */
void cprim_verify(cprim_context *ctx, const cprim_call *call, const cprim_places *places);

/* Hands a call to a backend, after writing out a computed input that it does not fuse. */
void cprim_run_family(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call);

/* Compiles the kernels that the call would run on the home backend. */
void cprim_compile_call(cprim_context *ctx, const cprim_call *call);

#endif
