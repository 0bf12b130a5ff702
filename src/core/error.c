/* Statuses and their messages. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/context.h"

static thread_local char thread_message[CPRIM_MESSAGE_BYTES];

const char *cprim_last_error(const cprim_context *ctx)
{
    return ctx ? ctx->message : thread_message;
}

bool cprim_begin(cprim_context *ctx, const char *function)
{
    if (!ctx) {
        snprintf(thread_message, sizeof thread_message, "%s: ctx is NULL", function);
        return false;
    }
    ctx->function = function;
    ctx->status = CPRIM_OK;
    return true;
}

void cprim_record_failure(cprim_context *ctx, cprim_status status, const char *format, ...)
{
    if (ctx->status != CPRIM_OK)
        return;
    ctx->status = status;
    size_t used = (size_t)snprintf(ctx->message, sizeof ctx->message, "%s: ", ctx->function);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(ctx->message + used, sizeof ctx->message - used, format, arguments);
    va_end(arguments);
}

void cprim_keep_for_thread(const cprim_context *ctx)
{
    memcpy(thread_message, ctx->message, sizeof thread_message);
}

bool cprim_collect_fault(cprim_context *ctx, uint64_t *word)
{
    if (!__atomic_load_n(word, __ATOMIC_RELAXED))
        return true;
    uint64_t fault = __atomic_exchange_n(word, 0, __ATOMIC_RELAXED);
    uint64_t position = fault & (((uint64_t)1 << CPRIM_FAULT_KIND_SHIFT) - 1);
    uint64_t place = position + ctx->options.one_based;
    ctx->function = cprim_primitive_name((cprim_primitive)(fault >> CPRIM_FAULT_PRIMITIVE_SHIFT));
    switch ((uint8_t)(fault >> CPRIM_FAULT_KIND_SHIFT)) {
    case CPRIM_FAULT_SEGMENT:
        return cprim_fail(
            ctx, CPRIM_ERROR_DATA,
            "segments: the offsets of segment %" PRIu64 " descend, overlap or lie outside the array", place);
    case CPRIM_FAULT_INDEX:
        return cprim_fail(ctx, CPRIM_ERROR_DATA, "indices[%" PRIu64 "] is out of range", place);
    case CPRIM_FAULT_SEGMENT_B:
        return cprim_fail(ctx, CPRIM_ERROR_DATA,
                          "needle_segments: the offsets of segment %" PRIu64
                          " descend, overlap or lie outside the array",
                          place);
    case CPRIM_FAULT_LENGTH:
        return cprim_fail(ctx, CPRIM_ERROR_DATA,
                          "item %" PRIu64 " of lengths or sizes is negative or too large", place);
    case CPRIM_FAULT_POINTER:
        return cprim_fail(ctx, CPRIM_ERROR_DATA,
                          "buffer %" PRIu64 " is not empty, but its source or destination is NULL", place);
    case CPRIM_FAULT_BOUNDS:
        return cprim_fail(ctx, CPRIM_ERROR_DATA, "low is above high, or high - low is not finite");
    case CPRIM_FAULT_EDGES:
        return cprim_fail(ctx, CPRIM_ERROR_DATA, "edges: those of bin %" PRIu64 " descend, or one is NaN",
                          place);
    case CPRIM_FAULT_LIVE_COUNT:
        return cprim_fail(ctx, CPRIM_ERROR_DATA, "a live count is negative or above its capacity of %" PRIu64,
                          position);
    case CPRIM_FAULT_COUNT_WIDTH:
        return cprim_fail(ctx, CPRIM_ERROR_DATA, "a count or length of %" PRIu64 " is too large for its type",
                          position);
    case CPRIM_FAULT_OUTPUT_FULL:
        return cprim_fail(ctx, CPRIM_ERROR_DATA, "an output is too short for its %" PRIu64 " results",
                          position);
    default:
        return cprim_fail(ctx, CPRIM_ERROR_DATA,
                          "indices: the index in segment %" PRIu64 " is too large for its type", place);
    }
}
