/* Reductions and scans by a user's operator. Its operands keep their order, it never sees its identity, and
 * how they are grouped depends on their places alone. */
#include "backend_cpu/marks.h"
#include "backend_cpu/user.h"

typedef struct folding {
    const cprim_context *ctx;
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
    return (folding){ctx,
                     call,
                     cprim_cpu_function_of(ctx, call, CPRIM_DUTY_OP),
                     cprim_cpu_source_of(ctx, call, CPRIM_ROLE_IN),
                     cprim_size_of(out->type),
                     out->data,
                     .initial =
                         call->initial_is_identity ? nullptr : call->operands[CPRIM_ROLE_INITIAL].data};
}

/* *out = *left op *right, where a NULL left is nothing. out may be either. */
static void join(const folding *job, void *out, const void *left, const void *right)
{
    if (left)
        cprim_host_apply(job->op.shape, out, left, right);
    else if (out != right)
        memcpy(out, right, job->size); // NOLINT(clang-analyzer-core.NonNullParamChecker): out is never NULL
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
        fold(job, first + half, n - half, known ? known + half / CPRIM_CPU_SHARE * job->size : nullptr,
             &right);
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
    fold(job, range->begin + begin, end - begin, nullptr,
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
    fold(job, begin, end - begin, is_shared ? job->share_totals : nullptr, out);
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

size_t cprim_cpu_user_reduce_need(const cprim_context *, const cprim_call *call)
{
    uint64_t shares = cprim_cpu_share_count(call->operands[CPRIM_ROLE_IN].count);
    return shares > 1 ? cprim_scratch_piece(shares * cprim_key_bytes(call)) : 0;
}

void cprim_cpu_user_reduce(cprim_context *ctx, const cprim_call *call)
{
    folding job = folding_of(ctx, call);
    size_t need = cprim_cpu_user_reduce_need(ctx, call);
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
    cprim_cpu_repeat(job->ctx, &copies, prefix, job->size, block);
    for (uint64_t first = begin; first < end; first += block) {
        char *out = job->out + first * job->size;
        cprim_cpu_map(&job->op, out, &copies, out, cprim_lesser(block, end - first));
    }
}

/* Chains take stretches of the items. The total of the run that is still open is too large for the chain's
 * own carry, so it lies here, and the carry only counts runs. */
enum { LONGEST_STRETCH = 8192 };
typedef struct chain {
    const folding *job;
    uint64_t begin;
    cprim_host_item *open;
    const cprim_cpu_marking *keys;
} chain;

/* The first of n items, from i on, that starts a run; or n. */
static size_t next_head(const uint64_t *heads, size_t i, size_t n)
{
    for (; i < n; i = (i | 63) + 1)
        if (heads[i / 64] >> i % 64)
            return i + (unsigned)__builtin_ctzll(heads[i / 64] >> i % 64);
    return n;
}

static void scan_runs(const chain *c, const cprim_cpu_link *link, uint64_t begin, size_t n,
                      const uint64_t *heads)
{
    const folding *job = c->job;
    const size_t first = next_head(heads, 0, n);
    cprim_host_item total, prefix;
    /* Integers are totalled by vectors, which costs less than completing their results afterwards. */
    const bool is_totalled = job->op.shape.is_exact && job->in.data;
    if (first == n && is_totalled)
        fold(job, begin, n, nullptr, &total);
    else if (first > 0 && !is_totalled)
        scan_from(job, nullptr, begin, begin + first, &total);
    for (size_t head = first, next; head < n; head = next) {
        next = next_head(heads, head + 1, n);
        scan_afresh(job, begin + head, begin + next, &total);
    }
    cprim_cpu_take_carry(link);
    prefix = *c->open;
    join(job, c->open, first < n ? nullptr : &prefix, &total);
    cprim_cpu_pass_carry(link);
    if (first > 0 && is_totalled)
        scan_from(job, &prefix, begin, begin + first, &total);
    else if (first > 0)
        prepend(job, &prefix, begin, begin + first);
}

static void scan_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const chain *c = erased;
    scan_runs(c, link, c->begin + begin, end - begin, (uint64_t[LONGEST_STRETCH / 64]){begin == 0});
}

static void scan_segment(const cprim_context *team, const void *erased, uint64_t segment, uint64_t begin,
                         uint64_t end)
{
    (void)segment;
    const folding *job = erased;
    const uint64_t n = end - begin;
    cprim_host_item total;
    unsigned threads =
        team ? cprim_cpu_parts_for_bytes(team, n * 2 * cprim_greater(job->size, 8), n / LONGEST_STRETCH + 1)
             : 1;
    if (n > cprim_cpu_block_items(job->size) && (!job->op.shape.is_exact || threads > 1))
        cprim_cpu_for_chain(threads, n, cprim_lesser(LONGEST_STRETCH, 16 * cprim_cpu_block_items(job->size)),
                            &(uint64_t){0}, 0, scan_stretch,
                            &(chain){job, begin, .open = memset(&total, 0, sizeof total)});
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

static void fold_by_key(const chain *c, const cprim_cpu_link *link, cprim_cpu_stretch *s,
                        const uint64_t *heads)
{
    const folding *job = c->job;
    const uint64_t room = job->call->operands[CPRIM_ROLE_OUT].count, last = cprim_cpu_last_mark(heads, s->n);
    const size_t first = next_head(heads, 0, s->n);
    cprim_cpu_results runs = {heads, .count = c->keys->loops->count(heads, s->n)};
    cprim_host_item leading, trailing;
    if (first > 0)
        fold(job, s->begin, first, nullptr, &leading);
    if (runs.count) {
        fold(job, s->begin + last, s->n - last, nullptr, &trailing);
        join(job, &trailing, job->initial, &trailing);
    }

    uint64_t *begun = cprim_cpu_await_stretch(s, link);
    runs.place = *begun;
    *begun += runs.count;
    if (first > 0)
        cprim_host_apply(job->op.shape, c->open, c->open, &leading);
    if (runs.count) {
        if (runs.place - 1 < room)
            memcpy(job->out + (runs.place - 1) * job->size, c->open, job->size);
        memcpy(c->open, &trailing, job->size);
    }
    cprim_cpu_pass_carry(link);

    for (uint64_t i = 0, head = first, next; i + 1 < runs.count && runs.place + i < room; i++, head = next) {
        next = next_head(heads, head + 1, s->n);
        reduce_segment(nullptr, job, runs.place + i, s->begin + head, s->begin + next);
    }
    cprim_cpu_keep_items(s, &runs, CPRIM_ROLE_KEYS, CPRIM_ROLE_OUT_KEYS);
}

static void keyed_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const chain *c = erased;
    cprim_cpu_stretch s = cprim_cpu_stretch_of(c->keys, begin, end);
    cprim_cpu_marks heads, tails;
    cprim_cpu_mark_runs(&s, &c->job->call->operands[CPRIM_ROLE_KEYS], heads, tails);
    if (c->job->call->primitive == CPRIM_CALL_scan_by_key)
        scan_runs(c, link, begin, s.n, heads);
    else
        fold_by_key(c, link, &s, heads);
}

void cprim_cpu_user_by_key(cprim_context *ctx, const cprim_call *call)
{
    folding job = folding_of(ctx, call);
    if (call->segmented) {
        for_each_segment(ctx, scan_segment, &job);
        return;
    }
    cprim_cpu_marking keys = cprim_cpu_plan_marking(ctx, call);
    cprim_host_item open = {{0}};
    uint64_t runs = 0;
    cprim_cpu_for_chain(keys.team, call->operands[CPRIM_ROLE_IN].count,
                        cprim_lesser(keys.stretch_items, LONGEST_STRETCH), &runs, sizeof runs, keyed_stretch,
                        &(chain){&job, 0, &open, &keys});
    if (call->primitive == CPRIM_CALL_scan_by_key)
        return;
    if (runs - 1 < call->operands[CPRIM_ROLE_OUT].count)
        memcpy(job.out + (runs - 1) * job.size, &open, job.size);
    cprim_cpu_check_room(&keys, CPRIM_ROLE(OUT) | CPRIM_ROLE(OUT_KEYS), runs);
    cprim_cpu_write_count(&keys, 0, runs);
}
