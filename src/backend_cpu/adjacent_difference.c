#include <string.h>

#include "backend_cpu/arithmetic.h"

typedef struct difference {
    cprim_cpu_arithmetic math;
    const cprim_operand *in, *out;
    bool right;
    const cprim_scalar
        *neighbours; /* of each share, saved first because in place another share overwrites it */
} difference;

/* The item next to a block is read before the block is written, so this works in place. */
static void subtract_share(const void *erased, uint64_t begin, uint64_t end)
{
    const difference *job = erased;
    const cprim_cpu_loops *loops = job->math.loops;
    size_t size = cprim_size_of(loops->type);
    cprim_cpu_buffer window, buffer;
    char *items = window.bytes + (job->right ? 0 : size),
         *neighbours = window.bytes + (job->right ? size : 0);
    cprim_scalar outside =
        job->neighbours ? job->neighbours[begin / CPRIM_CPU_SHARE] : (cprim_scalar){.u64 = 0};

    for (uint64_t first = begin; first < end; first += CPRIM_CPU_BLOCK) {
        size_t n = cprim_lesser(CPRIM_CPU_BLOCK, end - first);
        bool reads_next = job->right && first + n < end;
        loops->convert(items, cprim_cpu_item(job->in, first), job->in->type, n + reads_next);
        if (!reads_next)
            memcpy(neighbours + (job->right ? n - 1 : 0) * size, &outside, size);
        if (!job->right)
            memcpy(&outside, items + (n - 1) * size, size);
        void *results = cprim_cpu_target(&job->math, job->out, first, &buffer);
        loops->apply(job->math.op, items, neighbours, results, n);
        cprim_cpu_write(job->out, first, n, results);
    }
}

void cprim_cpu_adjacent_difference(cprim_context *ctx, const cprim_call *call)
{
    cprim_scalar *neighbours = cprim_cpu_take_number_per_share(ctx, call);
    if (!cprim_is_ok(ctx))
        return;
    difference job = {cprim_cpu_arithmetic_of(ctx, call), &call->operands[CPRIM_ROLE_IN],
                      &call->operands[CPRIM_ROLE_OUT], call->right, neighbours};
    uint64_t copied = call->right ? call->count - 1 : 0; /* the item with no neighbour */
    cprim_scalar copied_item = cprim_cpu_get(&job.math, job.in, copied);
    for (uint64_t share = 0; neighbours && share < cprim_cpu_share_count(call->count); share++) {
        uint64_t neighbour = call->right ? (share + 1) * CPRIM_CPU_SHARE : share * CPRIM_CPU_SHARE - 1;
        neighbours[share] = cprim_cpu_get(&job.math, job.in, neighbour < call->count ? neighbour : copied);
    }
    cprim_cpu_for_shares(ctx, call->count, subtract_share, &job);
    cprim_cpu_put(job.out, copied, copied_item);
}
