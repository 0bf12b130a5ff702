/* Arithmetic on ranges of any length and type, a block at a time. */
#ifndef CPRIM_CPU_ARITHMETIC_H
#define CPRIM_CPU_ARITHMETIC_H

#include <string.h>

#include "backend_cpu/loops.h"

/* Room for a block of any type, and its padding. */
typedef struct cprim_cpu_buffer {
    alignas(64) char bytes[CPRIM_CPU_BLOCK * sizeof(cprim_scalar) + CPRIM_CPU_PADDING];
} cprim_cpu_buffer;

typedef struct cprim_cpu_arithmetic {
    const cprim_cpu_loops *loops;
    cprim_op op;
    const cprim_context *ctx;
    const cprim_call *call;
} cprim_cpu_arithmetic;

static inline cprim_cpu_arithmetic cprim_cpu_arithmetic_of(const cprim_context *ctx, const cprim_call *call)
{
    return (cprim_cpu_arithmetic){cprim_cpu_loops_for(ctx, call->operands[CPRIM_ROLE_OUT].type), call->op,
                                  ctx, call};
}

static inline char *cprim_cpu_item(const cprim_operand *array, uint64_t i)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): callers have seen that there is data
    return (char *)array->data + i * cprim_size_of(array->type);
}

/* Whether the loops can read an input as it lies. One that has no data is the call's computed input. */
static inline bool cprim_cpu_is_ready(const cprim_cpu_arithmetic *math, const cprim_operand *in)
{
    return in->type == math->loops->type && in->data;
}

void cprim_cpu_compute(const cprim_cpu_arithmetic *math, uint64_t first, size_t n, void *to);

/* Copies in[first, first + n), in the arithmetic's type. */
static inline void cprim_cpu_convert(const cprim_cpu_arithmetic *math, const cprim_operand *in,
                                     uint64_t first, size_t n, void *to)
{
    if (in->data)
        math->loops->convert(to, cprim_cpu_item(in, first), in->type, n);
    else
        cprim_cpu_compute(math, first, n, to);
}

/* in[first, first + n) in the arithmetic's type: the array itself if it has that type, else a copy. */
static inline const void *cprim_cpu_read(const cprim_cpu_arithmetic *math, const cprim_operand *in,
                                         uint64_t first, size_t n, void *buffer)
{
    if (cprim_cpu_is_ready(math, in))
        return cprim_cpu_item(in, first);
    cprim_cpu_convert(math, in, first, n, buffer);
    return buffer;
}

/* Where to compute out[first] onwards. cprim_cpu_write then moves it to the array if it is not there yet. */
static inline void *cprim_cpu_target(const cprim_cpu_arithmetic *math, const cprim_operand *out,
                                     uint64_t first, void *buffer)
{
    return out->type == math->loops->type ? cprim_cpu_item(out, first) : buffer;
}

void cprim_cpu_write(const cprim_operand *out, uint64_t first, size_t n, const void *target);

static inline cprim_scalar cprim_cpu_scalar_at(const void *items, size_t size, uint64_t i)
{
    uint64_t bits = cprim_load_bits(items, size, i);
    return (cprim_scalar){.u64 = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? bits << (64 - 8 * size) : bits};
}

static inline cprim_scalar cprim_cpu_get(const cprim_cpu_arithmetic *math, const cprim_operand *in,
                                         uint64_t i)
{
    cprim_scalar converted;
    return cprim_cpu_scalar_at(cprim_cpu_read(math, in, i, 1, &converted), cprim_size_of(math->loops->type),
                               0);
}

void cprim_cpu_put(const cprim_operand *out, uint64_t i, cprim_scalar value);

/* Fills memory with copies of an item. */
void cprim_cpu_repeat(const cprim_context *ctx, void *out, const void *item, size_t size, uint64_t n);

/* A running total in two parts, so that a float one passes through few additions. */
typedef struct cprim_cpu_prefix {
    cprim_scalar settled, recent;
    unsigned recent_terms;
} cprim_cpu_prefix;

static inline cprim_cpu_prefix cprim_cpu_start_prefix(cprim_scalar initial)
{
    return (cprim_cpu_prefix){initial, initial, 0};
}

static inline cprim_scalar cprim_cpu_prefix_value(const cprim_cpu_arithmetic *math,
                                                  const cprim_cpu_prefix *prefix)
{
    return prefix->recent_terms ? math->loops->combine(math->op, prefix->settled, prefix->recent)
                                : prefix->settled;
}

static inline void cprim_cpu_extend_prefix(const cprim_cpu_arithmetic *math, cprim_cpu_prefix *prefix,
                                           cprim_scalar term)
{
    const unsigned most_recent = 256;
    prefix->recent = prefix->recent_terms++ ? math->loops->combine(math->op, prefix->recent, term) : term;
    if (prefix->recent_terms == most_recent)
        *prefix = cprim_cpu_start_prefix(cprim_cpu_prefix_value(math, prefix));
}

/* Folds a range that is not empty, pairwise. */
cprim_scalar cprim_cpu_fold(const cprim_cpu_arithmetic *math, const cprim_operand *in, uint64_t begin,
                            uint64_t end);

#endif
