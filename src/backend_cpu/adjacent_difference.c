/* Adjacent difference: an operator on the input and on itself, moved by one item. */
#include "backend_cpu/writer.h"

typedef struct difference {
    cprim_cpu_arithmetic math;
    const cprim_operand *in, *out;
    bool right;
    cprim_cpu_streamer *stream;
    /* The neighbour of each part, saved first because in place another part overwrites it. */
    const cprim_scalar *outside;
} difference;

/* The one result that needs a neighbour outside the block is worked out apart. */
static void subtract_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const difference *job = erased;
    const cprim_cpu_arithmetic *math = &job->math;
    const size_t size = cprim_size_of(math->loops->type);
    cprim_cpu_buffer buffer;
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, job->out, begin, true, job->stream);
    bool is_direct = job->in->type == math->loops->type && cprim_cpu_writes_directly(&writer);
    uint64_t block = is_direct ? end - begin : CPRIM_CPU_BLOCK;
    cprim_scalar previous = job->outside[part];
    for (uint64_t first = begin; first < end; first += block) {
        size_t n = cprim_lesser(block, end - first), edge = job->right ? n - 1 : 0;
        const char *items = cprim_cpu_read(math, job->in, first, n, &buffer);
        char *results = cprim_cpu_next_block(&writer);
        cprim_scalar result = cprim_cpu_scalar_at(items, size, edge);
        if (first + edge != (job->right ? job->in->count - 1 : 0))
            result = math->loops->combine(math->op, result,
                                          !job->right       ? previous
                                          : first + n < end ? cprim_cpu_get(math, job->in, first + n)
                                                            : job->outside[part]);
        previous = cprim_cpu_scalar_at(items, size, n - 1);
        if (job->right)
            math->loops->apply(math->op, items, items + size, results, n - 1);
        else
            math->loops->apply(math->op, items + size, items, results + size, n - 1);
        cprim_store_bits(results, size, edge, cprim_load_bits(&result, size, 0));
        cprim_cpu_end_block(&writer, n, cprim_cpu_item(job->in, first + n), nullptr);
    }
    cprim_cpu_stop_writing(&writer);
}

void cprim_cpu_adjacent_difference(cprim_context *ctx, const cprim_call *call)
{
    uint64_t bytes = cprim_cpu_bytes_touched(call);
    unsigned parts = cprim_cpu_parts_for_bytes(ctx, bytes, call->count);
    cprim_scalar outside[CPRIM_CPU_MOST_PARTS];
    difference job = {cprim_cpu_arithmetic_of(ctx, call),       &call->operands[CPRIM_ROLE_IN],
                      &call->operands[CPRIM_ROLE_OUT],          call->right,
                      cprim_cpu_streamer_for(ctx, call, bytes), outside};
    outside[call->right ? parts - 1 : 0].u64 = 0;
    for (unsigned part = 1; part < parts; part++) {
        uint64_t begin = cprim_cpu_part_begin(parts, call->count, part);
        outside[part - call->right] = cprim_cpu_get(&job.math, job.in, begin - !call->right);
    }
    cprim_cpu_for_parts(parts, call->count, subtract_part, &job);
}
