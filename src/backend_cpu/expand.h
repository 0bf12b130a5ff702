/* Run-length decode and batch copy: work that is given as the lengths of runs. */
#ifndef CPRIM_CPU_EXPAND_H
#define CPRIM_CPU_EXPAND_H

#include "backend_cpu/writer.h"

typedef struct cprim_cpu_expand_job {
    cprim_length_view lengths;
    const void *in; /* the items, or the sources */
    void *out;      /* or the destinations */
    size_t item_bytes;
    const cprim_context *ctx;
    cprim_cpu_streamer *stream; /* for a decode past the caches; or NULL */
} cprim_cpu_expand_job;

/* The part of the work that begins `skipped` into a run. It touches at most `runs` runs. */
typedef struct cprim_cpu_window {
    uint64_t first_run, runs, skipped;
    uint64_t place, length;
} cprim_cpu_window;

typedef void cprim_cpu_window_work(const cprim_cpu_expand_job *job, cprim_cpu_window window);

typedef struct cprim_cpu_expand_loops {
    /* Of up to 2^16 runs. It reports an invalid length. */
    uint64_t (*total)(const cprim_cpu_expand_job *job, uint64_t begin, uint64_t end);
    cprim_cpu_window_work *decode, *copy;
} cprim_cpu_expand_loops;

CPRIM_DECLARE_PER_ISA(const cprim_cpu_expand_loops, cprim_cpu_expand);

#endif
