/* Showing calls: as lines on stderr under CPRIM_LOG=1, and as NVTX ranges under a profiler. */
#ifndef CPRIM_CORE_TRACE_H
#define CPRIM_CORE_TRACE_H

#include "core/context.h"

/* For a new context. Tracing is on if it logs, or if a profiler listens. */
void cprim_trace_set_up(cprim_context *ctx);

__attribute__((cold)) void cprim_trace_begin(cprim_context *ctx);
__attribute__((cold)) void cprim_trace_end(cprim_context *ctx, const cprim_call *call);

/* Starts the API function of a call. Whatever the result, the function must return by cprim_end_call. */
static inline bool cprim_begin_call(cprim_context *ctx, cprim_call *call)
{
    if (!cprim_begin(ctx, cprim_primitive_name(call->primitive)))
        return false;
    call->one_based = ctx->options.one_based;
    if (ctx->trace.is_on)
        cprim_trace_begin(ctx);
    return true;
}

static inline cprim_status cprim_end_call(cprim_context *ctx, const cprim_call *call)
{
    if (ctx && ctx->trace.is_on)
        cprim_trace_end(ctx, call);
    return cprim_result(ctx);
}

#endif
