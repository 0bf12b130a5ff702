/* Reduce, argmin and argmax. A whole array is one row.
 *
 * The first pass reduces each share of the items that lies inside one segment. The second takes the segments,
 * split evenly along the merge path of segment ends and items. None has more than two shares left to read. */
#include "backend_cpu/arithmetic.h"
#include "core/order.h"

typedef struct reduction {
    const cprim_operand *in, *out;
    cprim_segment_view segments;
    const cprim_fault_sink *faults;
    cprim_operand partials; /* one for each share: a total, or the index of its best item */

    cprim_cpu_arithmetic math;
    cprim_scalar initial;

    bool finds_index;
    cprim_order order;
    cprim_index_output found;
} reduction;

CPRIM_ALWAYS_INLINE uint64_t key_at(const reduction *job, size_t size, uint64_t i)
{
    return cprim_order_key(&job->order, cprim_load_bits(job->in->data, size, i),
                           (uint64_t)1 << (8 * size - 1));
}

CPRIM_ALWAYS_INLINE uint64_t search_sized(const reduction *job, size_t size, uint64_t best, uint64_t begin,
                                          uint64_t end)
{
    uint64_t best_key = key_at(job, size, best);
    for (uint64_t i = begin; i < end; i++) {
        uint64_t key = key_at(job, size, i);
        if (__builtin_expect(key < best_key, 0)) {
            best_key = key;
            best = i;
        }
    }
    return best;
}

/* The index of the first item in the range that beats in[best] and the rest of the range, or else best. */
static uint64_t search(const reduction *job, uint64_t best, uint64_t begin, uint64_t end)
{
    switch (cprim_size_of(job->in->type)) {
    case 1: return search_sized(job, 1, best, begin, end);
    case 2: return search_sized(job, 2, best, begin, end);
    case 4: return search_sized(job, 4, best, begin, end);
    default: return search_sized(job, 8, best, begin, end);
    }
}

static void reduce_share(const void *erased, uint64_t begin, uint64_t end)
{
    const reduction *job = erased;
    uint64_t segment = cprim_cpu_segments_below(&job->segments, 0, end);
    bool is_used = end - begin == CPRIM_CPU_SHARE && segment < job->segments.count &&
                   cprim_segment_begin(&job->segments, segment) <= begin;
    /* Invalid offsets can make the second pass read any partial, so each is set. */
    cprim_scalar partial = {.u64 = begin};
    if (is_used && job->finds_index)
        partial.u64 = search(job, begin, begin, end);
    else if (is_used)
        partial = cprim_cpu_fold(&job->math, job->in, begin, end);
    cprim_cpu_put(&job->partials, begin / CPRIM_CPU_SHARE, partial);
}

/* A segment as loose items, whole shares and loose items. */
typedef struct pieces {
    uint64_t begin, head_end, first_share, last_share, tail_begin, end;
} pieces;

static pieces cut(const reduction *job, uint64_t begin, uint64_t end)
{
    uint64_t first = cprim_cpu_share_count(begin), last = end / CPRIM_CPU_SHARE;
    if (first >= last || !job->partials.data)
        return (pieces){begin, end, 0, 0, end, end};
    return (pieces){begin, first * CPRIM_CPU_SHARE, first, last, last * CPRIM_CPU_SHARE, end};
}

static cprim_scalar extend(const reduction *job, cprim_scalar total, const cprim_operand *items,
                           uint64_t begin, uint64_t end)
{
    return begin == end
               ? total
               : job->math.loops->combine(job->math.op, total, cprim_cpu_fold(&job->math, items, begin, end));
}

static void write_total(const reduction *job, uint64_t segment, const pieces *at)
{
    cprim_scalar total = extend(job, job->initial, job->in, at->begin, at->head_end);
    total = extend(job, total, &job->partials, at->first_share, at->last_share);
    cprim_cpu_put(job->out, segment, extend(job, total, job->in, at->tail_begin, at->end));
}

static void write_index(const reduction *job, uint64_t segment, const pieces *at)
{
    uint64_t best = CPRIM_NO_INDEX;
    if (at->begin < at->end) {
        const uint64_t *candidates = job->partials.data;
        size_t size = cprim_size_of(job->in->type);
        best = search(job, at->begin, at->begin, at->head_end);
        for (uint64_t share = at->first_share; share < at->last_share; share++)
            best = search(job, best, candidates[share], candidates[share] + 1);
        best = search(job, best, at->tail_begin, at->end);
        if (job->found.keys)
            cprim_store_bits(job->found.keys, size, segment, cprim_load_bits(job->in->data, size, best));
    }
    cprim_store_found_index(&job->found, job->faults, segment, at->begin, best);
}

static void reduce_segments(const void *erased, uint64_t path_begin, uint64_t path_end)
{
    const reduction *job = erased;
    const cprim_segment_view *segments = &job->segments;
    /* The last share takes whatever is left, so that invalid offsets cannot escape their check. */
    bool is_last = path_end == segments->count + job->in->count;
    uint64_t last = is_last ? segments->count : cprim_cpu_segments_below(segments, 1, path_end);
    for (uint64_t segment = cprim_cpu_segments_below(segments, 1, path_begin); segment < last; segment++) {
        uint64_t begin = cprim_segment_begin(segments, segment), end = cprim_segment_end(segments, segment);
        if (!cprim_segment_is_valid(segments, segment, begin, end)) {
            cprim_report_fault(job->faults, CPRIM_FAULT_SEGMENT, segment);
            return;
        }
        pieces at = cut(job, begin, end);
        (job->finds_index ? write_index : write_total)(job, segment, &at);
    }
}

void cprim_cpu_reduce(cprim_context *ctx, const cprim_call *call)
{
    reduction job = {.in = &call->operands[CPRIM_ROLE_IN],
                     .out = &call->operands[CPRIM_ROLE_OUT],
                     .segments = cprim_view_segments(call),
                     .faults = &ctx->job.faults,
                     .partials = {.data = cprim_cpu_take_number_per_share(ctx, call), .type = CPRIM_U64},
                     .finds_index = cprim_has(call, CPRIM_ROLE_OUT_INDICES)};
    if (!cprim_is_ok(ctx))
        return;
    if (job.finds_index) {
        job.order = cprim_extremum_order(job.in->type, call->op, true);
        job.found = cprim_view_index_output(call);
    } else {
        job.math = cprim_cpu_arithmetic_of(ctx, call);
        job.initial = cprim_cpu_get(&job.math, &call->operands[CPRIM_ROLE_INITIAL], 0);
        job.partials.type = job.math.loops->type;
    }
    if (job.partials.data)
        cprim_cpu_for_shares(ctx, job.in->count, reduce_share, &job);
    if (call->count == 1)
        reduce_segments(&job, 0, job.in->count + 1);
    else
        cprim_cpu_for_shares(ctx, call->count + job.in->count, reduce_segments, &job);
}
