#include "backend_cpu/writer.h"

cprim_cpu_streamer *cprim_cpu_streamer_for(const cprim_context *ctx, const cprim_call *call, uint64_t bytes)
{
    const uint64_t cache_bytes = 64 << 20;
    const void *out = call->operands[CPRIM_ROLE_OUT].data;
    /* In place, the lines have been read anyway. The baseline has no streaming store. */
    if (bytes < cache_bytes || ctx->cpu.isa == CPRIM_ISA_BASELINE)
        return nullptr;
    CPRIM_FOR_EACH_ROLE (role, call->present & ~CPRIM_OUTPUT_ROLES)
        if (call->operands[role].data == out)
            return nullptr;
    return CPRIM_FOR_ISA(ctx->cpu.isa, cprim_cpu_stream);
}

void cprim_cpu_flush_block(cprim_cpu_writer *w, size_t n, const void *ahead, const void *also_ahead)
{
    const char *block = w->buffer + CPRIM_CPU_LINE;
    if (w->narrows) {
        cprim_cpu_write(&w->out, 0, n, block);
        return;
    }
    const size_t bytes = n * cprim_size_of(w->out.type);
    char *to = (char *)w->out.data - w->held;
    const char *from = block - w->held;
    size_t left = w->held + bytes, head = cprim_lesser(-(uintptr_t)to % CPRIM_CPU_LINE, left);
    if (head)
        memcpy(to, from, head);
    left -= head;
    if (left >= CPRIM_CPU_LINE)
        w->stream(to + head, from + head, left / CPRIM_CPU_LINE,
                  (const void *[]){ahead ? ahead : block, also_ahead ? also_ahead : block});
    w->held = left % CPRIM_CPU_LINE;
    if (w->held)
        memmove(w->buffer, w->buffer + bytes, CPRIM_CPU_LINE);
}
