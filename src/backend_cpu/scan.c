/* Scan, in one pass along a chain: total a stretch, take its prefix, then scan it from the cache. */
#include "backend_cpu/writer.h"

/* A thread takes a stretch of up to this size at a time. Floats are totalled by pieces of a fixed size, so
 * that they round one way however the stretches fall. */
enum { STRETCH_BYTES = 1 << 18, PIECE = CPRIM_CPU_FOLD_BLOCK };
enum { MOST_PIECES = STRETCH_BYTES / sizeof(float) / PIECE };

typedef struct scan {
    cprim_cpu_arithmetic math;
    cprim_operand in, out;
    bool exclusive, with_total;
    cprim_cpu_streamer *stream;
    uint64_t piece;
} scan;

/* Meanwhile prefetches the items from `ahead` on. */
static void scan_range(const scan *job, cprim_scalar prefix, uint64_t begin, uint64_t end, uint64_t ahead)
{
    const cprim_cpu_arithmetic *math = &job->math;
    cprim_cpu_buffer buffer;
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, &job->out, begin, true, job->stream);
    bool is_direct = !cprim_is_float(job->out.type) && cprim_cpu_is_ready(math, &job->in) &&
                     cprim_cpu_writes_directly(&writer);
    uint64_t block = is_direct ? end - begin : CPRIM_CPU_BLOCK;
    cprim_scalar done = prefix;
    for (uint64_t first = begin; first < end; first += block, ahead += block) {
        size_t n = cprim_lesser(block, end - first);
        cprim_scalar before = first == begin ? prefix : math->loops->combine(math->op, prefix, done);
        cprim_scalar total = math->loops->scan(math->op, job->exclusive, before,
                                               cprim_cpu_read(math, &job->in, first, n, &buffer),
                                               cprim_cpu_next_block(&writer), n);
        done = first == begin ? total : math->loops->combine(math->op, done, total);
        cprim_cpu_end_block(&writer, n,
                            ahead < job->in.count && job->in.data ? cprim_cpu_item(&job->in, ahead) : nullptr,
                            nullptr);
    }
    cprim_cpu_stop_writing(&writer);
    if (job->with_total && end == job->in.count)
        cprim_cpu_put(&job->out, end, begin < end ? math->loops->combine(math->op, prefix, done) : prefix);
}

static void scan_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const scan *job = erased;
    const uint64_t size = job->piece, pieces = cprim_divide_up(end - begin, size);
    cprim_scalar numbers[MOST_PIECES] = {0}; /* totals, and then prefixes */
    for (uint64_t i = 0, first = begin; i < pieces && first + size < job->in.count; i++, first += size)
        numbers[i] = cprim_cpu_fold(&job->math, &job->in, first, first + size);

    cprim_cpu_prefix *c = cprim_cpu_take_carry(link);
    for (uint64_t i = 0; i < pieces; i++) {
        cprim_scalar total = numbers[i];
        numbers[i] = cprim_cpu_prefix_value(&job->math, c);
        cprim_cpu_extend_prefix(&job->math, c, total);
    }
    cprim_cpu_pass_carry(link);

    for (uint64_t i = 0, first = begin; i < pieces; i++, first += size)
        scan_range(job, numbers[i], first, cprim_lesser(first + size, end),
                   cprim_cpu_next_in_chain(link) + i * size);
}

void cprim_cpu_scan(cprim_context *ctx, const cprim_call *call)
{
    const uint64_t items = call->operands[CPRIM_ROLE_IN].count, bytes = cprim_cpu_bytes_touched(call);
    scan job = {cprim_cpu_arithmetic_of(ctx, call),
                call->operands[CPRIM_ROLE_IN],
                call->operands[CPRIM_ROLE_OUT],
                call->exclusive,
                call->with_total,
                cprim_cpu_streamer_for(ctx, call, bytes),
                PIECE};
    cprim_cpu_prefix start =
        cprim_cpu_start_prefix(cprim_cpu_get(&job.math, &call->operands[CPRIM_ROLE_INITIAL], 0));
    const bool is_float = cprim_is_float(job.out.type);
    const unsigned team =
        items <= PIECE ? 1 : cprim_cpu_parts_for_bytes(ctx, bytes, cprim_divide_up(items, PIECE));
    if (items <= PIECE || (team == 1 && !is_float)) {
        scan_range(&job, start.settled, 0, items, CPRIM_CPU_BLOCK);
        return;
    }
    uint64_t most = team == 1 ? PIECE : STRETCH_BYTES / cprim_size_of(job.math.loops->type);
    uint64_t stretch = cprim_lesser(cprim_round_up(cprim_divide_up(items, team), PIECE), most);
    job.piece = is_float ? PIECE : stretch;
    cprim_cpu_for_chain(team, items, stretch, &start, sizeof start, scan_stretch, &job);
}
