#include "backend_cpu/arithmetic.h"

#include "backend_cpu/user.h"
#include "core/half.h"

void cprim_cpu_compute(const cprim_cpu_arithmetic *math, uint64_t first, size_t n, void *to)
{
    if (n == 0)
        return;
    const cprim_role role = (cprim_role)__builtin_ctz(math->call->computed);
    const cprim_cpu_source source = cprim_cpu_source_of(math->ctx, math->call, role);
    const cprim_type type = math->call->operands[role].type;
    if (type == math->loops->type) {
        cprim_cpu_fetch(&source, first, n, to);
        return;
    }
    cprim_cpu_buffer buffer;
    for (size_t i = 0; i < n; i += CPRIM_CPU_BLOCK) {
        size_t count = cprim_lesser(CPRIM_CPU_BLOCK, n - i);
        math->loops->convert((char *)to + i * cprim_size_of(math->loops->type),
                             cprim_cpu_fetch(&source, first + i, count, &buffer), type, count);
    }
}

/* No grouping changes a sum of integers, so the user's loop can take it without a buffer. */
static cprim_scalar sum_computed(const cprim_cpu_arithmetic *math, uint64_t first, size_t n)
{
    const cprim_cpu_source in =
        cprim_cpu_source_of(math->ctx, math->call, (cprim_role)__builtin_ctz(math->call->computed));
    cprim_scalar sum = {.u64 = 0};
    in.function.compute(&in.function.shape,
                        &(cprim_host_work){&sum, in.arguments, .count = n, .first = first, .sums = true});
    return sum;
}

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
    const cprim_type type = math->loops->type;
    const uint64_t n = end - begin,
                   block = cprim_cpu_is_ready(math, in) ? CPRIM_CPU_FOLD_BLOCK : CPRIM_CPU_BLOCK;
    if (cprim_cpu_is_ready(math, in) && (n <= block || !cprim_is_float(type)))
        return math->loops->fold(math->op, cprim_cpu_item(in, begin), n);
    const cprim_cpu_loops *own = cprim_cpu_loops_for(math->ctx, in->type);
    if (math->op == CPRIM_SUM && own->wide_sum && in->data && !cprim_is_float(type)) {
        cprim_scalar total = {.u64 = 0};
        cprim_store_bits(&total, cprim_size_of(type), 0, own->wide_sum(cprim_cpu_item(in, begin), n));
        return total;
    }
    if (math->op == CPRIM_SUM && !in->data && in->type == type && !cprim_is_float(type) &&
        cprim_size_of(type) >= 4)
        return sum_computed(math, begin, n);
    if (n <= block)
        return fold_block(math, in, begin, n);
    uint64_t middle = begin + ((n / 2 + block - 1) & ~(block - 1));
    cprim_scalar left = cprim_cpu_fold(math, in, begin, middle);
    return math->loops->combine(math->op, left, cprim_cpu_fold(math, in, middle, end));
}

void cprim_cpu_repeat(const cprim_context *ctx, void *out, const void *item, size_t size, uint64_t n)
{
    if (size == 1) {
        memset(out, *(const uint8_t *)item, n);
        return;
    }
    cprim_scalar value = {.u64 = 0};
    if ((size == 2 || size == 4 || size == 8) && ((uintptr_t)out & (size - 1)) == 0) {
        memcpy(&value, item, size);
        cprim_cpu_loops_for(ctx, size == 2   ? CPRIM_U16
                                 : size == 4 ? CPRIM_U32
                                             : CPRIM_U64)
            ->iota(value, (cprim_scalar){.u64 = 0}, 0, out, n);
        return;
    }
    /* Doubles the filled part until it would leave L1, then repeats that much. */
    const size_t cached_bytes = 8192, bytes = n * size;
    memcpy(out, item, size);
    for (size_t filled = size, pattern = size; filled < bytes; filled += pattern) {
        if (filled <= cached_bytes)
            pattern = filled;
        memcpy((char *)out + filled, out, cprim_lesser(pattern, bytes - filled));
    }
}
