/* Writes a range of an output from front to back, a block at a time: directly, narrowed from f32, or streamed
 * past the caches, which saves reading each line that is about to be overwritten. */
#ifndef CPRIM_CPU_WRITER_H
#define CPRIM_CPU_WRITER_H

#include "backend_cpu/arithmetic.h"

enum { CPRIM_CPU_LINE = 64 };

/* Streams whole lines to an aligned place, and meanwhile prefetches as many from each of two others. With no
 * lines, it waits until earlier ones are visible. */
typedef void cprim_cpu_streamer(void *to, const void *from, size_t lines, const void *const ahead[2]);
CPRIM_DECLARE_PER_ISA(cprim_cpu_streamer, cprim_cpu_stream);

/* For a call that reads and writes this many bytes; NULL if it is better left in the caches. */
cprim_cpu_streamer *cprim_cpu_streamer_for(const cprim_context *ctx, const cprim_call *call, uint64_t bytes);

typedef struct cprim_cpu_writer {
    cprim_operand out; /* from the next item on */
    cprim_cpu_streamer *stream;
    bool narrows;
    size_t held; /* the bytes of an unfinished line, which wait just before the block */
    alignas(CPRIM_CPU_LINE) char buffer[CPRIM_CPU_LINE + sizeof(cprim_cpu_buffer)];
} cprim_cpu_writer;

/* Results are of the output's type, or with computes, of its arithmetic's. */
static inline void cprim_cpu_start_writing(cprim_cpu_writer *w, const cprim_operand *out, uint64_t first,
                                           bool computes, cprim_cpu_streamer *stream)
{
    w->out = (cprim_operand){.data = cprim_cpu_item(out, first), .type = out->type};
    w->narrows = computes && (out->type == CPRIM_F16 || out->type == CPRIM_BF16);
    w->stream = w->narrows ? nullptr : stream;
    w->held = 0;
}

/* If so, a block may have any length. */
static inline bool cprim_cpu_writes_directly(const cprim_cpu_writer *w)
{
    return !w->stream && !w->narrows;
}

/* Where the next block's results go. */
static inline void *cprim_cpu_next_block(cprim_cpu_writer *w)
{
    return cprim_cpu_writes_directly(w) ? w->out.data : w->buffer + CPRIM_CPU_LINE;
}

void cprim_cpu_flush_block(cprim_cpu_writer *w, size_t n, const void *ahead, const void *also_ahead);

/* Ends a block of n results. The two addresses, which may be NULL or past an array, are soon to be read. */
static inline void cprim_cpu_end_block(cprim_cpu_writer *w, size_t n, const void *ahead,
                                       const void *also_ahead)
{
    if (!cprim_cpu_writes_directly(w))
        cprim_cpu_flush_block(w, n, ahead, also_ahead);
    w->out.data = cprim_cpu_item(&w->out, n);
}

static inline void cprim_cpu_stop_writing(cprim_cpu_writer *w)
{
    if (w->stream) {
        memcpy((char *)w->out.data - w->held, w->buffer + CPRIM_CPU_LINE - w->held, w->held);
        w->stream(nullptr, nullptr, 0, nullptr);
    }
}

#endif
