/* Transform and iota: the movers that compute. */
#include "backend_cpu/writer.h"

typedef struct mapping {
    const cprim_call *call;
    cprim_cpu_arithmetic math;
    cprim_cpu_streamer *stream;
} mapping;

static void map(cprim_context *ctx, const cprim_call *call, cprim_cpu_part_work *work)
{
    uint64_t bytes = cprim_cpu_bytes_touched(call);
    mapping job = {call, cprim_cpu_arithmetic_of(ctx, call), cprim_cpu_streamer_for(ctx, call, bytes)};
    cprim_cpu_for_parts(cprim_cpu_parts_for_bytes(ctx, bytes, call->count), call->count, work, &job);
}

/* Converts a broadcast operand once, into a buffer that every block then reads. */
static const void *broadcast(const cprim_cpu_arithmetic *math, const cprim_operand *in, size_t n,
                             cprim_cpu_buffer *buffer)
{
    if (in->count != 1)
        return nullptr;
    cprim_scalar item = cprim_cpu_get(math, in, 0);
    cprim_cpu_repeat(math->ctx, buffer, &item, cprim_size_of(math->loops->type), n);
    return buffer;
}

static void transform_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const mapping *job = erased;
    const cprim_cpu_arithmetic *math = &job->math;
    const cprim_operand *a = &job->call->operands[CPRIM_ROLE_IN];
    const cprim_operand *b =
        cprim_has(job->call, CPRIM_ROLE_IN_B) ? &job->call->operands[CPRIM_ROLE_IN_B] : nullptr;
    cprim_cpu_buffer a_buffer, b_buffer;
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, &job->call->operands[CPRIM_ROLE_OUT], begin, true, job->stream);
    const void *same_a =
        b ? broadcast(math, a, cprim_lesser(CPRIM_CPU_BLOCK, end - begin), &a_buffer) : nullptr;
    const void *same_b =
        b ? broadcast(math, b, cprim_lesser(CPRIM_CPU_BLOCK, end - begin), &b_buffer) : nullptr;
    bool converts = math->op == CPRIM_CONVERT;
    bool reads_directly = converts || (!same_a && !same_b && cprim_cpu_is_ready(math, a) &&
                                       (!b || cprim_cpu_is_ready(math, b)));
    uint64_t block = reads_directly && cprim_cpu_writes_directly(&writer) ? end - begin : CPRIM_CPU_BLOCK;
    for (uint64_t first = begin; first < end; first += block) {
        size_t n = cprim_lesser(block, end - first);
        if (converts) {
            cprim_cpu_convert(math, a, first, n, cprim_cpu_next_block(&writer));
        } else {
            const void *left = same_a ? same_a : cprim_cpu_read(math, a, first, n, &a_buffer);
            const void *right = same_b ? same_b : b ? cprim_cpu_read(math, b, first, n, &b_buffer) : left;
            math->loops->apply(math->op, left, right, cprim_cpu_next_block(&writer), n);
        }
        cprim_cpu_end_block(&writer, n, same_a || !a->data ? nullptr : cprim_cpu_item(a, first + n),
                            !b || same_b || !b->data ? nullptr : cprim_cpu_item(b, first + n));
    }
    cprim_cpu_stop_writing(&writer);
}

void cprim_cpu_transform(cprim_context *ctx, const cprim_call *call)
{
    map(ctx, call, transform_part);
}

static void iota_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const mapping *job = erased;
    const cprim_operand *operands = job->call->operands;
    cprim_scalar start = cprim_cpu_get(&job->math, &operands[CPRIM_ROLE_INITIAL], 0);
    cprim_scalar step = cprim_cpu_get(&job->math, &operands[CPRIM_ROLE_IN], 0);
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, &operands[CPRIM_ROLE_OUT], begin, true, job->stream);
    uint64_t block = cprim_cpu_writes_directly(&writer) ? end - begin : CPRIM_CPU_BLOCK;
    for (uint64_t first = begin; first < end; first += block) {
        size_t n = cprim_lesser(block, end - first);
        job->math.loops->iota(start, step, first, cprim_cpu_next_block(&writer), n);
        cprim_cpu_end_block(&writer, n, nullptr, nullptr);
    }
    cprim_cpu_stop_writing(&writer);
}

void cprim_cpu_iota(cprim_context *ctx, const cprim_call *call)
{
    map(ctx, call, iota_part);
}
