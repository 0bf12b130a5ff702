#include "backend_cpu/arithmetic.h"

#include "core/half.h"

void cprim_cpu_write(const cprim_operand *out, uint64_t first, size_t n, const void *target)
{
    const float *results = target;
    if (out->type == CPRIM_F16)
        for (size_t i = 0; i < n; i++)
            ((cprim_f16 *)out->data)[first + i] = cprim_narrow_f16(results[i]);
    else if (out->type == CPRIM_BF16)
        for (size_t i = 0; i < n; i++)
            ((cprim_bf16 *)out->data)[first + i] = cprim_narrow_bf16(results[i]);
}

cprim_scalar cprim_cpu_get(const cprim_cpu_arithmetic *math, const cprim_operand *in, uint64_t i)
{
    cprim_scalar value = {.u64 = 0};
    math->loops->convert(&value, cprim_cpu_item(in, i), in->type, 1);
    return value;
}

void cprim_cpu_put(const cprim_operand *out, uint64_t i, cprim_scalar value)
{
    size_t size = cprim_size_of(out->type);
    if (out->type == CPRIM_F16 || out->type == CPRIM_BF16)
        cprim_cpu_write(out, i, 1, &value);
    else
        cprim_store_bits(out->data, size, i, cprim_load_bits(&value, size, 0));
}

/* Not inlined, so that the buffer is on the stack once and not at each level of the recursion. */
__attribute__((noinline)) static cprim_scalar fold_block(const cprim_cpu_arithmetic *math,
                                                         const cprim_operand *in, uint64_t first, size_t n)
{
    cprim_cpu_buffer buffer;
    return math->loops->fold(math->op, cprim_cpu_read(math, in, first, n, &buffer), n);
}

cprim_scalar cprim_cpu_fold(const cprim_cpu_arithmetic *math, const cprim_operand *in, uint64_t begin,
                            uint64_t end)
{
    if (end - begin <= CPRIM_CPU_BLOCK)
        return fold_block(math, in, begin, end - begin);
    uint64_t middle = cprim_cpu_halfway(begin, end);
    cprim_scalar left = cprim_cpu_fold(math, in, begin, middle);
    return math->loops->combine(math->op, left, cprim_cpu_fold(math, in, middle, end));
}
