/* Scan: total each share, scan the totals, then scan each share from its prefix. */
#include "backend_cpu/arithmetic.h"

typedef struct scan {
    cprim_cpu_arithmetic math;
    const cprim_operand *in, *out;
    bool exclusive;
    cprim_operand partials;
} scan;

/* Not inlined, so that the buffer is on the stack once and not at each level of the recursion. */
__attribute__((noinline)) static cprim_scalar scan_block(const scan *job, cprim_scalar prefix, uint64_t first,
                                                         size_t n)
{
    cprim_cpu_buffer buffer;
    const void *items = cprim_cpu_read(&job->math, job->in, first, n, &buffer);
    void *results = cprim_cpu_target(&job->math, job->out, first, &buffer);
    cprim_scalar total = job->math.loops->scan(job->math.op, job->exclusive, prefix, items, results, n);
    cprim_cpu_write(job->out, first, n, results);
    return total;
}

/* Pairwise, so that a float prefix passes through few additions. Returns the total of the range alone. */
static cprim_scalar scan_range(const scan *job, cprim_scalar prefix, uint64_t begin, uint64_t end)
{
    if (end - begin <= CPRIM_CPU_BLOCK)
        return scan_block(job, prefix, begin, end - begin);
    const cprim_cpu_arithmetic *math = &job->math;
    uint64_t middle = cprim_cpu_halfway(begin, end);
    cprim_scalar left = scan_range(job, prefix, begin, middle);
    cprim_scalar right = scan_range(job, math->loops->combine(math->op, prefix, left), middle, end);
    return math->loops->combine(math->op, left, right);
}

static void total_share(const void *erased, uint64_t begin, uint64_t end)
{
    const scan *job = erased;
    cprim_cpu_put(&job->partials, begin / CPRIM_CPU_SHARE, cprim_cpu_fold(&job->math, job->in, begin, end));
}

static void scan_share(const void *erased, uint64_t begin, uint64_t end)
{
    const scan *job = erased;
    scan_range(job, cprim_cpu_get(&job->math, &job->partials, begin / CPRIM_CPU_SHARE), begin, end);
}

void cprim_cpu_scan(cprim_context *ctx, const cprim_call *call)
{
    scan job = {.math = cprim_cpu_arithmetic_of(ctx, call),
                .in = &call->operands[CPRIM_ROLE_IN],
                .out = &call->operands[CPRIM_ROLE_OUT],
                .exclusive = call->exclusive};
    cprim_scalar initial = cprim_cpu_get(&job.math, &call->operands[CPRIM_ROLE_INITIAL], 0);
    uint64_t shares = cprim_cpu_share_count(call->count);
    /* One thread needs only one pass, but floats must round as they do on many. */
    if (shares == 1 || (!cprim_is_float(job.out->type) && cprim_cpu_team(ctx, call->count) == 1)) {
        scan_range(&job, initial, 0, call->count);
        return;
    }
    job.partials =
        (cprim_operand){.data = cprim_cpu_take_number_per_share(ctx, call), .type = job.math.loops->type};
    if (!job.partials.data)
        return;
    cprim_cpu_for_shares(ctx, call->count, total_share, &job);
    scan of_totals = {.math = job.math, .in = &job.partials, .out = &job.partials, .exclusive = true};
    scan_range(&of_totals, initial, 0, shares);
    cprim_cpu_for_shares(ctx, call->count, scan_share, &job);
}
