/* The inner loops of arithmetic, for each type that arithmetic runs in. Each handles at most one block. */
#ifndef CPRIM_CPU_LOOPS_H
#define CPRIM_CPU_LOOPS_H

#include "backend_cpu/backend.h"

/* Small enough that converted copies stay in L1, and that a float sum's chains stay short. */
enum { CPRIM_CPU_BLOCK = 1024 };

typedef struct cprim_cpu_loops {
    cprim_type type;
    void (*convert)(void *out, const void *in, cprim_type in_type, size_t n);
    cprim_scalar (*combine)(cprim_op op, cprim_scalar a, cprim_scalar b);
    /* n is not 0 in these two. Both return the total of the items alone. */
    cprim_scalar (*fold)(cprim_op op, const void *in, size_t n);
    cprim_scalar (*scan)(cprim_op op, bool exclusive, cprim_scalar prefix, const void *in, void *out,
                         size_t n);
    void (*apply)(cprim_op op, const void *a, const void *b, void *out, size_t n);
    void (*iota)(cprim_scalar start, cprim_scalar step, uint64_t first, void *out, size_t n);
} cprim_cpu_loops;

/* The loops whose results have this type: f32's for f16 and bf16. */
typedef const cprim_cpu_loops *const cprim_cpu_loops_by_type[CPRIM_F64 - CPRIM_I8 + 1];
CPRIM_DECLARE_PER_ISA(cprim_cpu_loops_by_type, cprim_cpu_loops);

static inline const cprim_cpu_loops *cprim_cpu_loops_for(const cprim_context *ctx, cprim_type type)
{
    return (*CPRIM_FOR_ISA(ctx->cpu.isa, cprim_cpu_loops))[type - CPRIM_I8];
}

#endif
