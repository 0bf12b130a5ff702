/* Reductions and scans by a user's operator. Its operands keep their order, it never sees its identity, and
 * how they are grouped depends on their places alone. */
#include "backend_cpu/user.h"

typedef struct folding {
    const cprim_call *call;
    cprim_cpu_function op;
    cprim_cpu_source in;
    size_t size;
    char *out;
    const void *initial; /* what every segment or run starts from; or NULL */
    char *share_totals;
} folding;

static folding folding_of(const cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *out = &call->operands[CPRIM_ROLE_OUT];
    return (folding){call,
                     cprim_cpu_function_of(ctx, call, CPRIM_DUTY_OP),
                     cprim_cpu_source_of(ctx, call, CPRIM_ROLE_IN),
                     cprim_size_of(out->type),
                     out->data,
                     .initial = call->initial_is_identity ? NULL : call->operands[CPRIM_ROLE_INITIAL].data};
}

/* *out = *left op *right, where a NULL left is nothing. out may be either. */
static void join(const folding *job, void *out, const void *left, const void *right)
{
    if (left)
        cprim_host_apply(job->op.shape, out, left, right);
    else if (out != right)
        memcpy(out, right, job->size);
}

/* Not inlined, so that the buffer is on the stack once and not at each level of the recursion. */
__attribute__((noinline)) static void fold_block(const folding *job, uint64_t first, size_t n, void *total)
{
    cprim_cpu_block buffer;
    job->op.fold(&job->op.shape,
                 &(cprim_host_work){total, cprim_cpu_fetch(&job->in, first, n, &buffer), .count = n});
}

/* Folds n items, at least one, pairwise. If known is not NULL, it has the totals of their shares. */
static void fold(const folding *job, uint64_t first, uint64_t n, const char *known, void *total)
{
    if (known && n <= CPRIM_CPU_SHARE) {
        memcpy(total, known, job->size);
    } else if (!known &&
               (n <= cprim_cpu_block_items(job->size) || (job->op.shape.is_exact && job->in.data))) {
        fold_block(job, first, n, total);
    } else {
        uint64_t half = (uint64_t)1 << (63 - __builtin_clzll(n - 1));
        cprim_host_item right;
        fold(job, first, half, known, total);
        fold(job, first + half, n - half, known ? known + half / CPRIM_CPU_SHARE * job->size : NULL, &right);
        join(job, total, total, &right);
    }
}

typedef struct long_range {
    const folding *job;
    uint64_t begin;
} long_range;

static void fold_share(const void *erased, uint64_t begin, uint64_t end)
{
    const long_range *range = erased;
    const folding *job = range->job;
    fold(job, range->begin + begin, end - begin, NULL,
         job->share_totals + begin / CPRIM_CPU_SHARE * job->size);
}

static void reduce_segment(const cprim_context *team, const void *erased, uint64_t segment, uint64_t begin,
                           uint64_t end)
{
    const folding *job = erased;
    char *out = job->out + segment * job->size;
    if (begin == end) {
        memcpy(out, job->call->operands[CPRIM_ROLE_INITIAL].data, job->size);
        return;
    }
    bool is_shared = team && end - begin > CPRIM_CPU_SHARE;
    if (is_shared)
        cprim_cpu_for_shares(team, end - begin, fold_share, &(long_range){job, begin});
    fold(job, begin, end - begin, is_shared ? job->share_totals : NULL, out);
    join(job, out, job->initial, out);
}

/* What a segment costs, in items. */
enum { SEGMENT_WEIGHT = 16 };

static void for_each_segment(cprim_context *ctx, cprim_cpu_segment_work *work, const folding *job)
{
    cprim_segment_view segments = cprim_view_segments(job->call);
    if (job->call->segmented)
        cprim_cpu_for_segments(ctx, &segments, SEGMENT_WEIGHT, work, job);
    else
        work(ctx, job, 0, 0, segments.limit);
}

size_t cprim_cpu_user_reduce_need(const cprim_call *call)
{
    uint64_t shares = cprim_cpu_share_count(call->operands[CPRIM_ROLE_IN].count);
    return shares > 1 ? cprim_scratch_piece(shares * cprim_key_bytes(call)) : 0;
}

void cprim_cpu_user_reduce(cprim_context *ctx, const cprim_call *call)
{
    folding job = folding_of(ctx, call);
    size_t need = cprim_cpu_user_reduce_need(call);
    if (!need || (job.share_totals = cprim_take_scratch(ctx, need)))
        for_each_segment(ctx, reduce_segment, &job);
}

/* Scans [begin, end), which is not empty, on from *prefix. Without one, the first result of an exclusive scan
 * is left for later. */
static void scan_from(const folding *job, const void *prefix, uint64_t begin, uint64_t end,
                      cprim_host_item *total)
{
    cprim_cpu_block buffer;
    if (prefix) {
        memcpy(total, prefix, job->size);
    } else {
        memcpy(total, cprim_cpu_fetch(&job->in, begin, 1, &buffer), job->size);
        memcpy(job->out + begin++ * job->size, total, job->size);
    }
    size_t block = job->in.data ? end - begin : cprim_cpu_block_items(job->size);
    for (uint64_t first = begin; first < end; first += block) {
        size_t n = cprim_lesser(block, end - first);
        job->op.scan(&job->op.shape,
                     &(cprim_host_work){job->out + first * job->size,
                                        cprim_cpu_fetch(&job->in, first, n, &buffer), .count = n,
                                        .state = total, .exclusive = job->call->exclusive});
    }
}

/* The same from the start of a segment or run. */
static void scan_afresh(const folding *job, uint64_t begin, uint64_t end, cprim_host_item *total)
{
    scan_from(job, job->initial, begin, end, total);
    if (job->call->initial_is_identity)
        memcpy(job->out + begin * job->size, job->call->operands[CPRIM_ROLE_INITIAL].data, job->size);
}

/* Completes results that were scanned without their prefix. A float sum is the more accurate for it. */
static void prepend(const folding *job, const void *prefix, uint64_t begin, uint64_t end)
{
    if (job->call->exclusive)
        memcpy(job->out + begin++ * job->size, prefix, job->size);
    cprim_cpu_block copies;
    size_t block = cprim_lesser(cprim_cpu_block_items(job->size) / 4, end - begin);
    cprim_cpu_fill_block(&copies, prefix, job->size, block);
    for (uint64_t first = begin; first < end; first += block) {
        char *out = job->out + first * job->size;
        cprim_cpu_map(&job->op, out, &copies, out, cprim_lesser(block, end - first));
    }
}

/* Chains take stretches of the items. Their carry, the total of the run that is still open, is too large for
 * the chain itself, so it lies here and the chain only says whose turn it is. */
enum { STRETCH = 8192 };
typedef struct chain {
    const folding *job;
    uint64_t begin;
    cprim_host_item *open;
} chain;

static void run_chain(const cprim_context *team, const chain *c, uint64_t items, uint64_t *runs,
                      cprim_cpu_link_work *work)
{
    cprim_cpu_for_chain(team ? cprim_cpu_team(team, items) : 1, items,
                        cprim_lesser(STRETCH, 16 * cprim_cpu_block_items(c->job->size)), runs, sizeof *runs,
                        work, c);
}

/* Scans a stretch in which runs start at the heads, which count from begin. */
static void scan_runs(const chain *c, const cprim_cpu_link *link, uint64_t begin, uint64_t end,
                      const uint16_t *heads, size_t head_count)
{
    const folding *job = c->job;
    uint64_t first_head = head_count ? begin + heads[0] : end;
    cprim_host_item total, prefix;
    if (begin < first_head)
        scan_from(job, NULL, begin, first_head, &total);
    for (size_t i = 0; i < head_count; i++)
        scan_afresh(job, begin + heads[i], i + 1 < head_count ? begin + heads[i + 1] : end, &total);

    cprim_cpu_take_carry(link);
    prefix = *c->open;
    join(job, c->open, head_count ? NULL : &prefix, &total);
    cprim_cpu_pass_carry(link);
    if (begin < first_head)
        prepend(job, &prefix, begin, first_head);
}

static void scan_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const chain *c = erased;
    scan_runs(c, link, c->begin + begin, c->begin + end, &(uint16_t){0}, begin == 0);
}

static void scan_segment(const cprim_context *team, const void *erased, uint64_t segment, uint64_t begin,
                         uint64_t end)
{
    (void)segment;
    const folding *job = erased;
    const uint64_t n = end - begin;
    cprim_host_item total;
    if (n > cprim_cpu_block_items(job->size) &&
        (!job->op.shape.is_exact || (team && cprim_cpu_team(team, n) > 1)))
        run_chain(team, &(chain){job, begin, memset(&total, 0, sizeof total)}, n, &(uint64_t){0},
                  scan_stretch);
    else if (n)
        scan_afresh(job, begin, end, &total);
    if (job->call->with_total)
        memcpy(job->out + end * job->size, n ? &total : job->call->operands[CPRIM_ROLE_INITIAL].data,
               job->size);
}

void cprim_cpu_user_scan(cprim_context *ctx, const cprim_call *call)
{
    folding job = folding_of(ctx, call);
    for_each_segment(ctx, scan_segment, &job);
}
