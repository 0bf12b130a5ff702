/* Fill, gather and scatter: the movers that only copy. */
#include <string.h>

#include "backend_cpu/backend.h"

static void fill_share(const void *erased, uint64_t begin, uint64_t end)
{
    const cprim_call *call = erased;
    size_t size = cprim_size_of(call->operands[CPRIM_ROLE_OUT].type), bytes = (end - begin) * size;
    char *out = (char *)call->operands[CPRIM_ROLE_OUT].data + begin * size;
    memcpy(out, call->operands[CPRIM_ROLE_IN].data, size);
    /* Doubles the filled part until it would leave L1, then repeats that much. */
    const size_t cached_bytes = 8192;
    for (size_t filled = size, pattern = size; filled < bytes; filled += pattern) {
        if (filled <= cached_bytes)
            pattern = filled;
        memcpy(out + filled, out, cprim_lesser(pattern, bytes - filled));
    }
}

void cprim_cpu_fill(cprim_context *ctx, const cprim_call *call)
{
    cprim_cpu_for_shares(ctx, call->count, fill_share, call);
}

typedef struct move {
    const char *in;
    char *out;
    const void *indices;
    bool wide;
    size_t size;
    uint64_t bound; /* on indices */
    const cprim_fault_sink *faults;
} move;

static move move_of(cprim_context *ctx, const cprim_call *call, cprim_role indexed)
{
    const cprim_operand *indices = &call->operands[CPRIM_ROLE_INDICES];
    return (move){.in = call->operands[CPRIM_ROLE_IN].data,
                  .out = call->operands[CPRIM_ROLE_OUT].data,
                  .indices = indices->data,
                  .wide = cprim_size_of(indices->type) == 8,
                  .size = cprim_size_of(call->operands[CPRIM_ROLE_IN].type),
                  .bound = cprim_index_bound(indices->type, call->operands[indexed].count),
                  .faults = &ctx->job.faults};
}

/* Threads may race to one item, so it is stored whole. */
CPRIM_ALWAYS_INLINE void store_number(void *to, const void *from, size_t size)
{
    uint64_t bits = cprim_load_bits(from, size, 0);
    switch (size) {
    case 1: __atomic_store_n((uint8_t *)to, (uint8_t)bits, __ATOMIC_RELAXED); break;
    case 2: __atomic_store_n((uint16_t *)to, (uint16_t)bits, __ATOMIC_RELAXED); break;
    case 4: __atomic_store_n((uint32_t *)to, (uint32_t)bits, __ATOMIC_RELAXED); break;
    default: __atomic_store_n((uint64_t *)to, bits, __ATOMIC_RELAXED);
    }
}

typedef enum move_kind { GATHER, SCATTER_NUMBERS, SCATTER_ALONE } move_kind;

CPRIM_ALWAYS_INLINE void move_sized(move job, move_kind kind, size_t size, uint64_t begin, uint64_t end)
{
    for (uint64_t i = begin; i < end; i++) {
        uint64_t index = cprim_load_index(job.indices, job.wide, i);
        if (index >= job.bound) {
            cprim_report_fault(job.faults, CPRIM_FAULT_INDEX, i);
            return;
        }
        if (kind == GATHER)
            memcpy(job.out + i * size, job.in + index * size, size);
        else if (kind == SCATTER_NUMBERS)
            store_number(job.out + index * size, job.in + i * size, size);
        else
            memcpy(job.out + index * size, job.in + i * size, size);
    }
}

CPRIM_ALWAYS_INLINE void move_range(const move *job, move_kind kind, uint64_t begin, uint64_t end)
{
    switch (job->size) {
    case 1: move_sized(*job, kind, 1, begin, end); break;
    case 2: move_sized(*job, kind, 2, begin, end); break;
    case 4: move_sized(*job, kind, 4, begin, end); break;
    case 8: move_sized(*job, kind, 8, begin, end); break;
    default: move_sized(*job, kind, job->size, begin, end);
    }
}

static void gather_share(const void *job, uint64_t begin, uint64_t end)
{
    move_range(job, GATHER, begin, end);
}

void cprim_cpu_gather(cprim_context *ctx, const cprim_call *call)
{
    move job = move_of(ctx, call, CPRIM_ROLE_IN);
    cprim_cpu_for_shares(ctx, call->count, gather_share, &job);
}

static void scatter_share(const void *job, uint64_t begin, uint64_t end)
{
    move_range(job, SCATTER_NUMBERS, begin, end);
}

void cprim_cpu_scatter(cprim_context *ctx, const cprim_call *call)
{
    move job = move_of(ctx, call, CPRIM_ROLE_OUT);
    /* Two threads could each write part of one opaque item. */
    if (cprim_is_number(call->operands[CPRIM_ROLE_IN].type))
        cprim_cpu_for_shares(ctx, call->count, scatter_share, &job);
    else
        move_range(&job, SCATTER_ALONE, 0, call->count);
}
