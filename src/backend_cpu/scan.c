/* Scan, in one pass along a chain: total a stretch, take its prefix, then scan it from the cache. */
#include "backend_cpu/writer.h"

/* Floats take these same stretches on any number of threads, so that they round one way. */
enum { STRETCH_BYTES = 1 << 17, STRETCHES_TO_SETTLE = 128 };

typedef struct scan {
    cprim_cpu_arithmetic math;
    const cprim_operand *in, *out;
    bool exclusive, with_total;
    cprim_cpu_streamer *stream;
} scan;

/* A prefix in two parts, so that a float one passes through few additions. */
typedef struct carry {
    cprim_scalar settled, recent;
} carry;

/* Meanwhile prefetches the items from `ahead` on. */
static void scan_range(const scan *job, cprim_scalar prefix, uint64_t begin, uint64_t end, uint64_t ahead)
{
    const cprim_cpu_arithmetic *math = &job->math;
    cprim_cpu_buffer buffer;
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, job->out, begin, true, job->stream);
    bool is_direct = !cprim_is_float(job->out->type) && job->in->type == job->out->type &&
                     cprim_cpu_writes_directly(&writer);
    uint64_t block = is_direct ? end - begin : CPRIM_CPU_BLOCK;
    cprim_scalar done = prefix;
    for (uint64_t first = begin; first < end; first += block, ahead += block) {
        size_t n = cprim_lesser(block, end - first);
        cprim_scalar before = first == begin ? prefix : math->loops->combine(math->op, prefix, done);
        cprim_scalar total = math->loops->scan(math->op, job->exclusive, before,
                                               cprim_cpu_read(math, job->in, first, n, &buffer),
                                               cprim_cpu_next_block(&writer), n);
        done = first == begin ? total : math->loops->combine(math->op, done, total);
        cprim_cpu_end_block(&writer, n, ahead < job->in->count ? cprim_cpu_item(job->in, ahead) : NULL, NULL);
    }
    cprim_cpu_stop_writing(&writer);
    if (job->with_total && end == job->in->count)
        cprim_cpu_put(job->out, end, begin < end ? math->loops->combine(math->op, prefix, done) : prefix);
}

static void scan_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const scan *job = erased;
    const cprim_cpu_arithmetic *math = &job->math;
    cprim_scalar total =
        end < job->in->count ? cprim_cpu_fold(math, job->in, begin, end) : (cprim_scalar){.u64 = 0};
    uint64_t recent = link->block % STRETCHES_TO_SETTLE;

    carry *c = cprim_cpu_take_carry(link);
    cprim_scalar prefix = recent ? math->loops->combine(math->op, c->settled, c->recent) : c->settled;
    if (end < job->in->count) {
        c->recent = recent ? math->loops->combine(math->op, c->recent, total) : total;
        if (recent == STRETCHES_TO_SETTLE - 1)
            c->settled = math->loops->combine(math->op, c->settled, c->recent);
    }
    cprim_cpu_pass_carry(link);
    scan_range(job, prefix, begin, end, cprim_cpu_next_in_chain(link));
}

void cprim_cpu_scan(cprim_context *ctx, const cprim_call *call)
{
    uint64_t items = call->operands[CPRIM_ROLE_IN].count, bytes = cprim_cpu_bytes_touched(call);
    scan job = {cprim_cpu_arithmetic_of(ctx, call),
                &call->operands[CPRIM_ROLE_IN],
                &call->operands[CPRIM_ROLE_OUT],
                call->exclusive,
                call->with_total,
                cprim_cpu_streamer_for(ctx, call, bytes)};
    carry start = {.settled = cprim_cpu_get(&job.math, &call->operands[CPRIM_ROLE_INITIAL], 0)};
    uint64_t stretch = STRETCH_BYTES >> __builtin_ctzll(cprim_size_of(job.math.loops->type));
    unsigned team =
        items <= stretch ? 1 : cprim_cpu_parts_for_bytes(ctx, bytes, cprim_divide_up(items, stretch));
    if (items <= stretch || (team == 1 && !cprim_is_float(job.out->type)))
        scan_range(&job, start.settled, 0, items, CPRIM_CPU_BLOCK);
    else
        cprim_cpu_for_chain(team, items, stretch, &start, sizeof start, scan_stretch, &job);
}
