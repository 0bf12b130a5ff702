/* Fill, gather and scatter: the movers that only copy. */
#include "backend_cpu/writer.h"

typedef struct move {
    const cprim_context *ctx;
    const char *in;
    const cprim_operand *out;
    size_t size;
    cprim_cpu_streamer *stream;
    const void *indices;
    bool wide;
    uint64_t bound; /* on indices */
} move;

/* The items of a block that is to be streamed, or 0 if they are too large. */
static size_t block_items(size_t size)
{
    return 4096 / size;
}

static void fill_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const move *job = erased;
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, job->out, begin, false, job->stream);
    uint64_t block = job->stream ? block_items(job->size) : end - begin;
    cprim_cpu_repeat(job->ctx, cprim_cpu_next_block(&writer), job->in, job->size, block);
    for (uint64_t first = begin; first < end; first += block)
        cprim_cpu_end_block(&writer, cprim_lesser(block, end - first), nullptr, nullptr);
    cprim_cpu_stop_writing(&writer);
}

static move move_of(cprim_context *ctx, const cprim_call *call, uint64_t bytes)
{
    const cprim_operand *out = &call->operands[CPRIM_ROLE_OUT];
    move job = {ctx, call->operands[CPRIM_ROLE_IN].data, out, cprim_size_of(out->type),
                .stream = cprim_cpu_streamer_for(ctx, call, bytes)};
    if (job.stream && !block_items(job.size))
        job.stream = nullptr;
    return job;
}

void cprim_cpu_fill(cprim_context *ctx, const cprim_call *call)
{
    uint64_t bytes = cprim_cpu_bytes_touched(call);
    move job = move_of(ctx, call, bytes);
    cprim_cpu_for_parts(cprim_cpu_parts_for_bytes(ctx, bytes, call->count), call->count, fill_part, &job);
}

typedef struct byte_copy {
    char *to;
    const char *from;
} byte_copy;

static void copy_part(const void *erased, unsigned, uint64_t begin, uint64_t end)
{
    const byte_copy *job = erased;
    memcpy(job->to + begin, job->from + begin, end - begin);
}

void cprim_cpu_copy(const cprim_context *ctx, void *to, const void *from, size_t bytes)
{
    cprim_cpu_for_parts(cprim_cpu_parts_for_bytes(ctx, 3 * bytes, bytes), bytes, copy_part,
                        &(byte_copy){to, from});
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

/* Far places are prefetched this many items ahead, which overlaps more misses than the processor would. */
typedef enum move_kind { GATHER, GATHER_FAR, SCATTER_NUMBERS, SCATTER_FAR, SCATTER_ALONE } move_kind;
enum { LOOKAHEAD = 32, NEAR_BYTES = 1 << 15 };

/* Returns how many items it moved before an index out of range. */
CPRIM_ALWAYS_INLINE size_t move_items(move_kind kind, size_t size, bool wide, const char *in, char *out,
                                      const void *indices, uint64_t bound, size_t n)
{
    size_t i = 0;
#pragma GCC unroll 8
    for (; i < n; i++) {
        uint64_t index = cprim_load_index(indices, wide, i);
        if (__builtin_expect(index >= bound, 0))
            break;
        if (kind == SCATTER_FAR)
            __builtin_prefetch(
                (void *)((uintptr_t)out + cprim_load_index(indices, wide, i + LOOKAHEAD) * size), 1);
        if (kind == GATHER_FAR)
            __builtin_prefetch(
                (void *)((uintptr_t)in + cprim_load_index(indices, wide, i + LOOKAHEAD) * size));
        if (kind == GATHER || kind == GATHER_FAR)
            memcpy(out + i * size, in + index * size, size);
        else if (kind != SCATTER_ALONE)
            store_number(out + index * size, in + i * size, size);
        else
            memcpy(out + index * size, in + i * size, size);
    }
    return i;
}

/* in or out, whichever is not indexed, starts at the first item. */
CPRIM_ALWAYS_INLINE bool move_range(const move *job, move_kind kind, const char *in, char *out,
                                    uint64_t first, size_t n)
{
    const void *indices = (const char *)job->indices + first * (job->wide ? 8 : 4);
#define MOVE(size)                                                                                           \
    (job->wide ? move_items(kind, size, true, in, out, indices, job->bound, n)                               \
               : move_items(kind, size, false, in, out, indices, job->bound, n))
    size_t moved = job->size == 4                                                     ? MOVE(4)
                   : job->size == 8                                                   ? MOVE(8)
                   : job->size == 1                                                   ? MOVE(1)
                   : job->size == 2 || kind == SCATTER_NUMBERS || kind == SCATTER_FAR ? MOVE(2)
                                                                                      : MOVE(job->size);
    if (moved < n)
        cprim_report_fault(&job->ctx->job.faults, CPRIM_FAULT_INDEX, first + moved);
    return moved == n;
}

/* Whether a few of the indices from first on lie far apart. There are more than LOOKAHEAD. */
static bool strays(const move *job, uint64_t first)
{
    uint64_t near = NEAR_BYTES / job->size, origin = cprim_load_index(job->indices, job->wide, first);
    for (uint64_t i = 1; i <= LOOKAHEAD; i *= 2)
        if (cprim_load_index(job->indices, job->wide, first + i) - origin + near > 2 * near)
            return true;
    return false;
}

static void gather_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const move *job = erased;
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, job->out, begin, false, job->stream);
    const uint64_t cached_bytes = 1 << 20, block = job->stream ? block_items(job->size) : 4096;
    for (uint64_t first = begin; first < end; first += block) {
        size_t n = cprim_lesser(block, end - first);
        char *out = cprim_cpu_next_block(&writer);
        bool is_far =
            job->bound * job->size > cached_bytes && end - first > n + LOOKAHEAD && strays(job, first);
        if (!(is_far ? move_range(job, GATHER_FAR, job->in, out, first, n)
                     : move_range(job, GATHER, job->in, out, first, n)))
            break;
        cprim_cpu_end_block(&writer, n, (const char *)job->indices + (first + n) * (job->wide ? 8 : 4),
                            nullptr);
    }
    cprim_cpu_stop_writing(&writer);
}

static void scatter_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const move *job = erased;
    const uint64_t block = 4096;
    bool valid = true;
    for (uint64_t first = begin, n; valid && first < end; first += n) {
        const char *in = job->in + first * job->size;
        bool is_far = end - first > LOOKAHEAD && strays(job, first);
        n = cprim_lesser(block, end - first - (is_far ? LOOKAHEAD : 0));
        valid = !cprim_is_number(job->out->type)
                    ? move_range(job, SCATTER_ALONE, in, job->out->data, first, n)
                : is_far ? move_range(job, SCATTER_FAR, in, job->out->data, first, n)
                         : move_range(job, SCATTER_NUMBERS, in, job->out->data, first, n);
    }
}

static uint64_t bytes_moved_by_index(const cprim_call *call)
{
    return cprim_operand_bytes(&call->operands[CPRIM_ROLE_INDICES]) + 3 * call->count * cprim_key_bytes(call);
}

static move move_by_index(cprim_context *ctx, const cprim_call *call, cprim_role indexed)
{
    const cprim_operand *indices = &call->operands[CPRIM_ROLE_INDICES];
    move job = move_of(ctx, call, bytes_moved_by_index(call));
    job.indices = indices->data;
    job.wide = cprim_size_of(indices->type) == 8;
    job.bound = cprim_index_bound(indices->type, call->operands[indexed].count);
    return job;
}

void cprim_cpu_gather(cprim_context *ctx, const cprim_call *call)
{
    move job = move_by_index(ctx, call, CPRIM_ROLE_IN);
    cprim_cpu_for_parts(cprim_cpu_parts_for_bytes(ctx, bytes_moved_by_index(call), call->count), call->count,
                        gather_part, &job);
}

void cprim_cpu_scatter(cprim_context *ctx, const cprim_call *call)
{
    const uint64_t cached_bytes = 1 << 19;
    move job = move_by_index(ctx, call, CPRIM_ROLE_OUT);
    unsigned parts = cprim_cpu_parts_for_bytes(ctx, bytes_moved_by_index(call), call->count);
    /* Two threads could each write part of one opaque item, and would fight over the lines of a small output.
     */
    if (parts > 1 && (!cprim_is_number(job.out->type) || (cprim_operand_bytes(job.out) <= cached_bytes &&
                                                          call->count > LOOKAHEAD && strays(&job, 0))))
        parts = 1;
    cprim_cpu_for_parts(parts, call->count, scatter_part, &job);
}
