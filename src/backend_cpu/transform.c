/* Transform and iota: the movers that compute. */
#include "backend_cpu/arithmetic.h"

typedef struct mapping {
    const cprim_call *call;
    cprim_cpu_arithmetic math;
} mapping;

/* Converts a broadcast operand once, into a buffer that every block then reads. */
static const void *broadcast(const cprim_cpu_arithmetic *math, const cprim_operand *in, size_t n,
                             cprim_cpu_buffer *buffer)
{
    if (in->count != 1)
        return NULL;
    size_t size = cprim_size_of(math->loops->type);
    cprim_scalar item = cprim_cpu_get(math, in, 0);
    for (size_t i = 0; i < n; i++)
        cprim_store_bits(buffer, size, i, cprim_load_bits(&item, size, 0));
    return buffer;
}

static void transform_share(const void *erased, uint64_t begin, uint64_t end)
{
    const mapping *job = erased;
    const cprim_call *call = job->call;
    const cprim_operand *a = &call->operands[CPRIM_ROLE_IN], *b = &call->operands[CPRIM_ROLE_IN_B];
    const cprim_operand *out = &call->operands[CPRIM_ROLE_OUT];
    cprim_cpu_arithmetic math = job->math;
    cprim_cpu_buffer a_buffer, b_buffer, out_buffer;
    const void *same_a = broadcast(&math, a, cprim_lesser(CPRIM_CPU_BLOCK, end - begin), &a_buffer);
    const void *same_b = broadcast(&math, b, cprim_lesser(CPRIM_CPU_BLOCK, end - begin), &b_buffer);
    for (uint64_t first = begin; first < end; first += CPRIM_CPU_BLOCK) {
        size_t n = cprim_lesser(CPRIM_CPU_BLOCK, end - first);
        const void *left = same_a ? same_a : cprim_cpu_read(&math, a, first, n, &a_buffer);
        const void *right = same_b ? same_b : b->count ? cprim_cpu_read(&math, b, first, n, &b_buffer) : left;
        void *results = cprim_cpu_target(&math, out, first, &out_buffer);
        math.loops->apply(call->op, left, right, results, n);
        cprim_cpu_write(out, first, n, results);
    }
}

void cprim_cpu_transform(cprim_context *ctx, const cprim_call *call)
{
    cprim_cpu_for_shares(ctx, call->count, transform_share,
                         &(mapping){call, cprim_cpu_arithmetic_of(ctx, call)});
}

static void iota_share(const void *erased, uint64_t begin, uint64_t end)
{
    const mapping *job = erased;
    const cprim_call *call = job->call;
    const cprim_operand *out = &call->operands[CPRIM_ROLE_OUT];
    cprim_cpu_arithmetic math = job->math;
    cprim_scalar start = cprim_cpu_get(&math, &call->operands[CPRIM_ROLE_INITIAL], 0);
    cprim_scalar step = cprim_cpu_get(&math, &call->operands[CPRIM_ROLE_IN], 0);
    cprim_cpu_buffer buffer;
    for (uint64_t first = begin; first < end; first += CPRIM_CPU_BLOCK) {
        size_t n = cprim_lesser(CPRIM_CPU_BLOCK, end - first);
        void *results = cprim_cpu_target(&math, out, first, &buffer);
        math.loops->iota(start, step, first, results, n);
        cprim_cpu_write(out, first, n, results);
    }
}

void cprim_cpu_iota(cprim_context *ctx, const cprim_call *call)
{
    cprim_cpu_for_shares(ctx, call->count, iota_share, &(mapping){call, cprim_cpu_arithmetic_of(ctx, call)});
}
