/* Lower and upper bound. Needles go in batches whose binary searches keep step, so that their cache misses
 * overlap and no branch depends on the data. A batch of close needles searches only the stretch between its
 * extremes. */
#include "backend_cpu/user.h"

enum { BATCH = 32, BLOCK = BATCH * BATCH / 2, NEEDLE_COST = 16 };

typedef struct search search;
typedef void block_search(const search *job, uint64_t begin, uint64_t end);

struct search {
    const char *sorted, *needles;
    uint64_t first, count; /* of the segment */
    cprim_index_output out;
    cprim_order order;
    bool is_upper;
    block_search *search_block;
    const cprim_cpu_function *less;
    bool descending;
};

typedef struct key_kind {
    size_t size;
    bool is_float, is_upper;
} key_kind;

CPRIM_ALWAYS_INLINE uint64_t key_at(const cprim_order *order, key_kind kind, const char *item)
{
    uint64_t bits = cprim_load_bits(item, kind.size, 0);
    return kind.is_float ? cprim_float_key(order, bits, (uint64_t)1 << (8 * kind.size - 1))
                         : bits ^ order->flip;
}

/* found[i] = where keys[i] belongs among the count items from first on. */
CPRIM_ALWAYS_INLINE void search_batch(const search *job, key_kind kind, const uint64_t *keys, size_t n,
                                      uint64_t first, uint64_t count, uint64_t *restrict found)
{
    const cprim_order order = job->order;
    for (size_t i = 0; i < n; i++)
        found[i] = first;
    for (uint64_t step; count; count -= step) {
        step = (count + 1) / 2;
        const char *probes = job->sorted + (step - 1) * kind.size;
#pragma GCC unroll 4
        for (size_t i = 0; i < n; i++) {
            uint64_t key = key_at(&order, kind, probes + found[i] * kind.size);
            found[i] += -(uint64_t)(kind.is_upper ? key <= keys[i] : key < keys[i]) & step;
        }
    }
}

CPRIM_ALWAYS_INLINE void search_block_of(const search *job, key_kind kind, uint64_t begin, uint64_t end)
{
    uint64_t keys[BLOCK], extremes[BATCH], stretches[BATCH], found[BATCH];
    uint64_t origin = job->out.absolute ? 0 : job->first;
    size_t n = end - begin, batches = cprim_divide_up(n, BATCH);
    for (size_t i = 0; i < n; i++)
        keys[i] = key_at(&job->order, kind, job->needles + (begin + i) * kind.size);
    bool narrows = n >= BATCH && job->count > BATCH;
    for (size_t batch = 0; narrows && batch < batches; batch++) {
        uint64_t lowest = UINT64_MAX, highest = 0;
        for (size_t i = batch * BATCH; i < cprim_lesser(n, (batch + 1) * BATCH); i++) {
            lowest = cprim_lesser(lowest, keys[i]);
            highest = cprim_greater(highest, keys[i]);
        }
        extremes[2 * batch] = lowest;
        extremes[2 * batch + 1] = highest;
    }
    if (narrows)
        search_batch(job, kind, extremes, 2 * batches, job->first, job->count, stretches);

    for (size_t batch = 0; batch < batches; batch++) {
        uint64_t first = narrows ? stretches[2 * batch] : job->first,
                 count = narrows ? stretches[2 * batch + 1] - first : job->count;
        /* Searches of the whole share their first probes, which stay in the cache. */
        if (count > job->count / 8) {
            first = job->first;
            count = job->count;
        }
        size_t size = cprim_lesser(n - batch * BATCH, BATCH);
        search_batch(job, kind, keys + batch * BATCH, size, first, count, found);
        for (size_t i = 0; i < size; i++)
            cprim_store_index(job->out.indices, job->out.wide, begin + batch * BATCH + i, found[i] - origin);
    }
}

#define DEFINE_SEARCH(name, size, is_float)                                                                  \
    static void name(const search *job, uint64_t begin, uint64_t end)                                        \
    {                                                                                                        \
        if (job->is_upper)                                                                                   \
            search_block_of(job, (key_kind){size, is_float, true}, begin, end);                              \
        else                                                                                                 \
            search_block_of(job, (key_kind){size, is_float, false}, begin, end);                             \
    }
DEFINE_SEARCH(search_8, 1, false)
DEFINE_SEARCH(search_16, 2, false)
DEFINE_SEARCH(search_32, 4, false)
DEFINE_SEARCH(search_64, 8, false)
DEFINE_SEARCH(search_halves, 2, true)
DEFINE_SEARCH(search_f32, 4, true)
DEFINE_SEARCH(search_f64, 8, true)

static void search_by_user(const search *job, uint64_t begin, uint64_t end)
{
    const size_t size = job->less->shape.a_bytes;
    uint64_t found[BATCH], origin = job->out.absolute ? job->first : 0;
    for (; begin < end; begin += BATCH) {
        size_t n = cprim_lesser(BATCH, end - begin);
        job->less->search(&job->less->shape,
                          &(cprim_host_work){found, job->count ? job->sorted + job->first * size : nullptr,
                                             job->needles + begin * size, n, job->count,
                                             .descending = job->descending, .after_ties = job->is_upper});
        for (size_t i = 0; i < n; i++)
            cprim_store_index(job->out.indices, job->out.wide, begin + i, origin + found[i]);
    }
}

static void search_needles(const search *job, uint64_t begin, uint64_t end)
{
    for (; begin < end; begin += BLOCK)
        job->search_block(job, begin, cprim_lesser(begin + BLOCK, end));
}

static void search_share(const void *job, uint64_t begin, uint64_t end)
{
    search_needles(job, begin / NEEDLE_COST, end / NEEDLE_COST);
}

typedef struct segmented_search {
    search whole;
    cprim_segment_view segments, needle_segments;
    const cprim_fault_sink *faults;
} segmented_search;

static bool is_valid(const cprim_segment_view *view, uint64_t s)
{
    return cprim_segment_is_valid(view, s, cprim_segment_begin(view, s), cprim_segment_end(view, s));
}

static void check_share(const void *erased, uint64_t first, uint64_t last)
{
    const segmented_search *all = erased;
    for (uint64_t s = first; s < last; s++)
        if (!is_valid(&all->segments, s))
            cprim_report_fault(all->faults, CPRIM_FAULT_SEGMENT, s);
        else if (!is_valid(&all->needle_segments, s))
            cprim_report_fault(all->faults, CPRIM_FAULT_SEGMENT_B, s);
}

static void search_segments(const void *erased, uint64_t begin, uint64_t end)
{
    const segmented_search *all = erased;
    const cprim_segment_view *needles = &all->needle_segments;
    search job = all->whole;
    begin /= NEEDLE_COST;
    end /= NEEDLE_COST;
    for (uint64_t s = cprim_cpu_segments_below(needles, 0, begin + 1); begin < end; s++) {
        uint64_t gap_end = s < needles->count ? cprim_lesser(cprim_segment_begin(needles, s), end) : end;
        for (; begin < gap_end; begin++)
            cprim_store_index(job.out.indices, job.out.wide, begin, CPRIM_NO_INDEX);
        uint64_t last = begin < end ? cprim_lesser(cprim_segment_end(needles, s), end) : end;
        if (begin == last)
            continue;
        job.first = cprim_segment_begin(&all->segments, s);
        job.count = cprim_segment_end(&all->segments, s) - job.first;
        search_needles(&job, begin, last);
        begin = last;
    }
}

void cprim_cpu_search(cprim_context *ctx, const cprim_call *call)
{
    static block_search *const by_type[] = {search_8,      search_16,     search_32,  search_64,
                                            search_halves, search_halves, search_f32, search_f64};
    const cprim_operand *sorted = &call->operands[CPRIM_ROLE_IN], *needles = &call->operands[CPRIM_ROLE_IN_B];
    size_t size = cprim_size_of(sorted->type);
    search job = {.sorted = sorted->data,
                  .needles = needles->data,
                  .count = sorted->count,
                  .out = cprim_view_index_output(call),
                  .is_upper = call->right,
                  .descending = call->descending};
    cprim_cpu_function less;
    if (call->functions[CPRIM_DUTY_ORDER]) {
        less = cprim_cpu_function_of(ctx, call, CPRIM_DUTY_ORDER);
        job.less = &less;
        job.search_block = search_by_user;
    } else {
        job.order = cprim_sort_order(sorted->type, call->descending);
        job.search_block = by_type[cprim_is_float(sorted->type) ? 4 + sorted->type - CPRIM_F16
                                                                : (uint64_t)__builtin_ctzll(size)];
    }
    if (!call->segmented) {
        cprim_cpu_for_shares(ctx, needles->count * NEEDLE_COST, search_share, &job);
        return;
    }
    segmented_search all = {job, cprim_view_segments(call), cprim_view_segments_b(call), &ctx->job.faults};
    if (all.segments.begins || all.needle_segments.begins)
        cprim_cpu_for_shares(ctx, call->segment_count, check_share, &all);
    if (!*all.faults->word)
        cprim_cpu_for_shares(ctx, needles->count * NEEDLE_COST, search_segments, &all);
}
