/* From a block of a histogram's samples to their bins. */
#ifndef CPRIM_CPU_BINS_H
#define CPRIM_CPU_BINS_H

#include "backend_cpu/arithmetic.h"
#include "core/edge_table.h"

enum { CPRIM_CPU_NO_SHIFT = 32 };

typedef struct cprim_cpu_binning {
    cprim_bin_rule rule;
    uint32_t shift; /* if bins by fraction are 2^shift wide */
    const cprim_cpu_loops *to_words, *to_doubles;
    /* The table of edge_table.h, unless bars is NULL. */
    double *bars, origin, scale;
    uint32_t *guide, cells, first_step;
} cprim_cpu_binning;

typedef struct cprim_cpu_bin_loops {
    /* n is at most CPRIM_CPU_BLOCK. */
    void (*find)(const cprim_cpu_binning *binning, const void *samples, size_t n, uint32_t *bins);
    /* Turns each bin into a slot, given the first slot of its channel. That of an inactive one is `slots`. */
    void (*place)(uint32_t *found, size_t n, const uint32_t *starts, uint32_t bins, uint32_t slots);
    /* Copies the slots from first to below first + span. kept has room for a vector more than n. */
    size_t (*keep)(const uint32_t *slots, size_t n, uint32_t first, uint32_t span, uint32_t *kept);
} cprim_cpu_bin_loops;

CPRIM_DECLARE_PER_ISA(const cprim_cpu_bin_loops, cprim_cpu_bins);

#endif
