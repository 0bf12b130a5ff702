/* Reduce, argmin and argmax. A whole array is one row.
 *
 * Threads take even parts of the merge path of segment ends and items. A segment of up to a share goes to the
 * part in which it ends. A longer one is cut at each share's edge into pieces, which go to the parts in which
 * they begin and are joined afterwards. */
#include "backend_cpu/arithmetic.h"

enum { BATCH = 256 };

/* Two long segments may touch a share: one that holds its first item, and one that starts later. A piece's
 * result is a total, or the index of its best item. */
typedef struct shares {
    cprim_operand leading, later;
    uint64_t *starting; /* the long segment that starts in each share, plus 1; or 0 */
} shares;

typedef struct reduction {
    cprim_operand in, out;
    cprim_segment_view segments;
    shares shares;
    cprim_cpu_arithmetic math; /* for an index, in the input's type */
    cprim_scalar initial;
    bool finds_index;
    cprim_index_output found;
} reduction;

/* Of two indices, the second only if its item is better. */
static uint64_t better(const reduction *job, uint64_t first, uint64_t second)
{
    cprim_type type = job->in.type;
    cprim_order order = cprim_extremum_order(type, job->math.op, true);
    uint64_t a = cprim_load_bits(job->in.data, cprim_size_of(type), first),
             b = cprim_load_bits(job->in.data, cprim_size_of(type), second);
    return cprim_order_key(&order, b, cprim_sign_bit(type)) < cprim_order_key(&order, a, cprim_sign_bit(type))
               ? second
               : first;
}

static uint64_t locate(const reduction *job, uint64_t begin, uint64_t end)
{
    const cprim_cpu_arithmetic *math = &job->math;
    cprim_cpu_buffer buffer;
    uint64_t block = job->in.type == math->loops->type ? end - begin : CPRIM_CPU_BLOCK, best = begin;
    for (uint64_t first = begin; first < end; first += block) {
        size_t n = cprim_lesser(block, end - first);
        uint64_t found =
            first + math->loops->locate(math->op, cprim_cpu_read(math, &job->in, first, n, &buffer), n);
        best = first == begin ? found : better(job, best, found);
    }
    return best;
}

static cprim_scalar reduce_range(const reduction *job, uint64_t begin, uint64_t end)
{
    return job->finds_index ? (cprim_scalar){.u64 = locate(job, begin, end)}
                            : cprim_cpu_fold(&job->math, &job->in, begin, end);
}

/* best counts from the array's start. */
static void write_index(const reduction *job, uint64_t segment, uint64_t begin, uint64_t best)
{
    size_t size = cprim_size_of(job->in.type);
    if (job->found.keys && best != CPRIM_NO_INDEX)
        cprim_store_bits(job->found.keys, size, segment, cprim_load_bits(job->in.data, size, best));
    cprim_store_found_index(&job->found, &job->math.ctx->job.faults, segment, begin, best);
}

static void write_result(const reduction *job, uint64_t segment, uint64_t begin, cprim_scalar result)
{
    if (job->finds_index)
        write_index(job, segment, begin, result.u64);
    else
        cprim_cpu_put(&job->out, segment, job->math.loops->combine(job->math.op, job->initial, result));
}

static void reduce_whole(const reduction *job, uint64_t segment, uint64_t begin, uint64_t end)
{
    if (begin < end)
        write_result(job, segment, begin, reduce_range(job, begin, end));
    else if (job->finds_index)
        write_index(job, segment, begin, CPRIM_NO_INDEX);
    else
        cprim_cpu_put(&job->out, segment, job->initial);
}

/* The pieces of a long segment that begin in [from, to). */
static void reduce_pieces(const reduction *job, uint64_t segment, uint64_t begin, uint64_t end, uint64_t from,
                          uint64_t to)
{
    uint64_t first = from <= begin ? begin : cprim_round_up(from, CPRIM_CPU_SHARE);
    while (first < cprim_lesser(end, to)) {
        uint64_t share = first / CPRIM_CPU_SHARE, next = (share + 1) * CPRIM_CPU_SHARE;
        if (first == begin)
            job->shares.starting[share] = segment + 1;
        cprim_cpu_put(first % CPRIM_CPU_SHARE ? &job->shares.later : &job->shares.leading, share,
                      reduce_range(job, first, cprim_lesser(next, end)));
        first = next;
    }
}

static void join_pieces(const reduction *job, uint64_t segment)
{
    const shares *all = &job->shares;
    uint64_t begin = cprim_segment_begin(&job->segments, segment);
    uint64_t first = cprim_cpu_share_count(begin),
             last = cprim_cpu_share_count(cprim_segment_end(&job->segments, segment));
    cprim_scalar result;
    if (job->finds_index) {
        const uint64_t *leading = all->leading.data, *later = all->later.data;
        result.u64 = begin % CPRIM_CPU_SHARE ? later[first - 1] : begin;
        for (uint64_t share = first; share < last; share++)
            result.u64 = better(job, result.u64, leading[share]);
    } else {
        result = cprim_cpu_fold(&job->math, &all->leading, first, last);
        if (begin % CPRIM_CPU_SHARE)
            result = job->math.loops->combine(job->math.op, cprim_cpu_get(&job->math, &all->later, first - 1),
                                              result);
    }
    write_result(job, segment, begin, result);
}

/* The stored offsets from the first segment's on, or else a row's edges, as 64-bit numbers. */
static const uint64_t *widen(const reduction *job, const void *stored, uint64_t row_edge, uint64_t first,
                             size_t n, uint64_t *buffer)
{
    const cprim_cpu_loops *loops = cprim_cpu_loops_for(job->math.ctx, CPRIM_U64);
    if (stored && job->segments.wide)
        return (const uint64_t *)stored + first;
    if (stored)
        loops->convert(buffer, (const uint32_t *)stored + first, CPRIM_U32, n);
    else
        loops->iota((cprim_scalar){.u64 = row_edge}, (cprim_scalar){.u64 = job->segments.row_pitch}, first,
                    buffer, n);
    return buffer;
}

CPRIM_ALWAYS_INLINE void write_places_sized(const reduction *job, size_t size, const cprim_cpu_batch *batch,
                                            uint64_t first, size_t n, const uint64_t *places)
{
    const cprim_index_output found = job->found;
    const uint64_t *begins = batch->begins;
    const void *items = job->in.data;
    for (size_t s = 0; s < n; s++) {
        uint64_t best = places[s] == CPRIM_NO_INDEX ? CPRIM_NO_INDEX : begins[s] + places[s];
        if (found.keys && best != CPRIM_NO_INDEX)
            cprim_store_bits(found.keys, size, first + s, cprim_load_bits(items, size, best));
        cprim_store_found_index(&found, &job->math.ctx->job.faults, first + s, begins[s], best);
    }
}

static void write_places(const reduction *job, const cprim_cpu_batch *batch, uint64_t first, size_t n,
                         const uint64_t *places)
{
    switch (cprim_size_of(job->in.type)) {
    case 1: write_places_sized(job, 1, batch, first, n, places); break;
    case 2: write_places_sized(job, 2, batch, first, n, places); break;
    case 4: write_places_sized(job, 4, batch, first, n, places); break;
    default: write_places_sized(job, 8, batch, first, n, places);
    }
}

/* Reduces segments from the batch's first, which is valid, while they are short. Returns their number. */
static size_t reduce_short(const reduction *job, cprim_cpu_batch batch, uint64_t first)
{
    const cprim_cpu_arithmetic *math = &job->math;
    cprim_cpu_buffer buffer;
    uint64_t results[BATCH];
    batch.origin = batch.begins[0];
    batch.limit = job->segments.limit;
    /* The last few items are copied too, so that the loops may read past them. */
    const size_t size = cprim_size_of(job->in.type), rest = (batch.limit - batch.origin) * size;
    batch.is_padded = !cprim_cpu_is_ready(math, &job->in) || rest <= CPRIM_CPU_PADDING;
    if (batch.is_padded) {
        batch.limit = cprim_lesser(batch.limit, batch.origin + CPRIM_CPU_BLOCK);
        if (batch.ends[0] > batch.limit)
            return 0;
        size_t last = batch.count - 1; /* items beyond the batch would be computed for nothing */
        if (batch.ends[last] >= batch.ends[0])
            batch.limit = cprim_lesser(batch.limit, batch.ends[last]);
        cprim_cpu_convert(math, &job->in, batch.origin, batch.limit - batch.origin, &buffer);
    }
    batch.items = batch.is_padded ? buffer.bytes : cprim_cpu_item(&job->in, batch.origin);
    if (job->finds_index) {
        size_t n = math->loops->locate_each(math->op, &batch, results);
        write_places(job, &batch, first, n, results);
        return n;
    }
    void *totals = cprim_cpu_target(math, &job->out, first, results);
    size_t n = math->loops->fold_each(math->op, &batch, job->initial, totals);
    cprim_cpu_write(&job->out, first, n, totals);
    return n;
}

static void reduce_part(const void *erased, unsigned part, uint64_t path_begin, uint64_t path_end)
{
    (void)part;
    const reduction *job = erased;
    const cprim_segment_view *view = &job->segments;
    /* The last part takes whatever is left, so that invalid offsets cannot escape their check. */
    uint64_t last =
        path_end == view->count + job->in.count ? view->count : cprim_cpu_segments_below(view, 1, path_end);
    uint64_t segment = path_begin ? cprim_cpu_segments_below(view, 1, path_begin) : 0;
    uint64_t begins[BATCH + 1], ends[BATCH];
    cprim_cpu_batch batch = {0};
    while (segment <= last && segment < view->count) {
        uint64_t begin = cprim_segment_begin(view, segment), end = cprim_segment_end(view, segment);
        if (!cprim_segment_is_valid(view, segment, begin, end)) {
            cprim_report_fault(&job->math.ctx->job.faults, CPRIM_FAULT_SEGMENT, segment);
            return;
        }
        if (!batch.count && segment < last && end - begin <= CPRIM_CPU_FOLD_BLOCK) {
            bool adjoin = view->begins && !view->has_gaps;
            batch.count = cprim_lesser(BATCH, last - segment);
            batch.begins = widen(job, view->begins, 0, segment, batch.count + adjoin, begins);
            batch.ends = adjoin ? batch.begins + 1
                                : widen(job, view->ends, view->row_length, segment, batch.count, ends);
        }
        size_t done = batch.count && job->in.count ? reduce_short(job, batch, segment) : 0;
        if (!done && end - begin > CPRIM_CPU_SHARE)
            reduce_pieces(job, segment, begin, end, cprim_greater(path_begin, segment) - segment,
                          cprim_greater(path_end, segment) - segment);
        else if (!done && segment < last)
            reduce_whole(job, segment, begin, end);
        done += !done;
        segment += done;
        if (batch.count)
            batch = (cprim_cpu_batch){batch.begins + done, batch.ends + done, .count = batch.count - done};
    }
}

static size_t carve_shares(cprim_context *ctx, const cprim_call *call, shares *result)
{
    uint64_t count = cprim_cpu_share_count(call->operands[CPRIM_ROLE_IN].count);
    size_t need = 0;
    uint64_t *words = cprim_carve_scratch(ctx, &need, count > 1 ? 3 * count * sizeof *words : 0);
    if (words) {
        result->leading.data = words;
        result->later.data = words + count;
        result->starting = memset(words + 2 * count, 0, count * sizeof *words);
    }
    return need;
}

size_t cprim_cpu_reduce_need(const cprim_context *, const cprim_call *call)
{
    return carve_shares(nullptr, call, nullptr);
}

void cprim_cpu_reduce(cprim_context *ctx, const cprim_call *call)
{
    reduction job; /* which is not cleared, for that would take a good part of a small call */
    job.in = call->operands[CPRIM_ROLE_IN];
    job.out = call->operands[CPRIM_ROLE_OUT];
    job.finds_index = cprim_has(call, CPRIM_ROLE_OUT_INDICES);
    if (job.finds_index) {
        job.math = (cprim_cpu_arithmetic){cprim_cpu_loops_for(ctx, job.in.type), call->op, ctx, call};
        job.found = cprim_view_index_output(call);
    } else {
        job.math = cprim_cpu_arithmetic_of(ctx, call);
        job.initial = cprim_cpu_get(&job.math, &call->operands[CPRIM_ROLE_INITIAL], 0);
    }
    const uint64_t items = job.in.count, path = items + call->count;
    if (!call->segmented && items <= CPRIM_CPU_SHARE) {
        reduce_whole(&job, 0, 0, items);
        return;
    }
    job.segments = cprim_view_segments(call);
    job.shares.leading.type = job.shares.later.type = job.finds_index ? CPRIM_U64 : job.math.loops->type;
    job.shares.starting = nullptr;
    carve_shares(ctx, call, &job.shares);
    if (!cprim_is_ok(ctx))
        return;
    /* A segment costs about as much as reading this many bytes, and a computed item as three stored ones. */
    const uint64_t segment_bytes = 128;
    uint64_t bytes = cprim_operand_bytes(&job.in) * (call->computed ? 3 : 1) + call->count * segment_bytes;
    cprim_cpu_for_parts(cprim_cpu_parts_for_bytes(ctx, bytes, path), path, reduce_part, &job);
    for (uint64_t share = 0; job.shares.starting && share < cprim_cpu_share_count(items); share++)
        if (job.shares.starting[share] && !*ctx->job.faults.word)
            join_pieces(&job, job.shares.starting[share] - 1);
}
