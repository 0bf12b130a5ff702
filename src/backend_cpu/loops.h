/* The inner loops of arithmetic, for each type that arithmetic runs in. What they do with floats is laid out
 * by index alone, so neither the instruction set nor an address can change a result. */
#ifndef CPRIM_CPU_LOOPS_H
#define CPRIM_CPU_LOOPS_H

#include "backend_cpu/backend.h"

/* Small enough that converted copies stay in L1, and that a float scan's chain of sums stays short. A float
 * fold keeps many chains, so it takes more. The loops themselves take any number of items. */
enum { CPRIM_CPU_BLOCK = 1024, CPRIM_CPU_FOLD_BLOCK = 8192, CPRIM_CPU_PADDING = 256 };

/* Some segments, with offsets not yet checked, and the items [origin, limit) of their array. */
typedef struct cprim_cpu_batch {
    const uint64_t *begins, *ends;
    size_t count;
    const void *items;
    uint64_t origin, limit;
    bool is_padded; /* with CPRIM_CPU_PADDING bytes that may be read */
} cprim_cpu_batch;

/* Items divided into runs, by a bit for each that begins one. */
typedef struct cprim_cpu_runs {
    const uint64_t *heads;
    cprim_scalar initial, prefix; /* what goes before a head, and before the first item if that is not one */
    bool exclusive;
    uintptr_t ahead[2]; /* as many items, and keys of key_size, to prefetch */
    size_t key_size;
} cprim_cpu_runs;

typedef struct cprim_cpu_loops {
    cprim_type type;
    void (*convert)(void *out, const void *in, cprim_type in_type, size_t n);
    cprim_scalar (*combine)(cprim_op op, cprim_scalar a, cprim_scalar b);
    /* n is not 0 in these three. The first two return the total of the items alone. */
    cprim_scalar (*fold)(cprim_op op, const void *in, size_t n);
    cprim_scalar (*scan)(cprim_op op, bool exclusive, cprim_scalar prefix, const void *in, void *out,
                         size_t n);
    size_t (*locate)(cprim_op op, const void *in, size_t n); /* the first min or max */
    /* out may be a, b or one item past b. */
    void (*apply)(cprim_op op, const void *a, const void *b, void *out, size_t n);
    void (*iota)(cprim_scalar start, cprim_scalar step, uint64_t first, void *out, size_t n);
    /* These stop at a segment that is invalid, passes the limit or is longer than a fold's block, and return
     * the number done. A place counts from its segment's start, or is CPRIM_NO_INDEX. */
    size_t (*fold_each)(cprim_op op, const cprim_cpu_batch *batch, cprim_scalar initial, void *totals);
    size_t (*locate_each)(cprim_op op, const cprim_cpu_batch *batch, uint64_t *places);
    /* Only for integers of up to 4 bytes: their sum in 64 bits. */
    uint64_t (*wide_sum)(const void *in, size_t n);
    /* Scans each run. If n is a multiple of 64, it returns the total of the last run's items alone. */
    cprim_scalar (*scan_runs)(cprim_op op, const cprim_cpu_runs *runs, const void *in, void *out, size_t n);
} cprim_cpu_loops;

typedef const cprim_cpu_loops *const cprim_cpu_loops_by_type[CPRIM_F64 - CPRIM_I8 + 1];
CPRIM_DECLARE_PER_ISA(cprim_cpu_loops_by_type, cprim_cpu_loops);

/* The loops whose results have this type: f32's for f16 and bf16. */
static inline const cprim_cpu_loops *cprim_cpu_loops_for(const cprim_context *ctx, cprim_type type)
{
    return (*CPRIM_FOR_ISA(ctx->cpu.isa, cprim_cpu_loops))[type - CPRIM_I8];
}

#endif
