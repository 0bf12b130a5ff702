/* Shares segments of any lengths out among the threads. */
#include "backend_cpu/backend.h"

uint64_t cprim_cpu_segments_below(const cprim_segment_view *segments, uint64_t weight, uint64_t target)
{
    uint64_t low = 0, high = segments->count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (cprim_segment_end(segments, middle) + weight * middle < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

enum { TASK = CPRIM_CPU_SHARE / 4 };

typedef struct walk {
    const cprim_segment_view *segments;
    const cprim_fault_sink *faults;
    uint64_t weight, large;
    cprim_cpu_segment_run_work *work;
    const void *job;
} walk;

/* The common case, as a loop of vectors. */
static bool narrow_offsets_ascend(const cprim_segment_view *segments, uint64_t first, uint64_t last)
{
    const uint32_t *offsets = segments->begins;
    unsigned descents = 0;
#pragma omp simd reduction(| : descents)
    for (uint64_t s = first; s < last; s++)
        descents |= offsets[s] > offsets[s + 1];
    return !descents && offsets[last] <= segments->limit;
}

static void check_share(const void *erased, uint64_t first, uint64_t last)
{
    const walk *w = erased;
    const cprim_segment_view *view = w->segments;
    if (!view->wide && !view->has_gaps && narrow_offsets_ascend(view, first, last))
        return;
    for (uint64_t s = first; s < last; s++)
        if (!cprim_segment_is_valid(view, s, cprim_segment_begin(view, s), cprim_segment_end(view, s))) {
            cprim_report_fault(w->faults, CPRIM_FAULT_SEGMENT, s);
            return;
        }
}

bool cprim_cpu_check_segments(const cprim_context *ctx, const cprim_segment_view *segments)
{
    if (segments->begins)
        cprim_cpu_for_shares(ctx, segments->count, check_share,
                             &(walk){segments, .faults = &ctx->job.faults});
    return !*ctx->job.faults.word;
}

static bool is_large(const walk *w, uint64_t s)
{
    return cprim_segment_end(w->segments, s) - cprim_segment_begin(w->segments, s) >= w->large;
}

/* Of the segments that end in a task, only the first can be large. */
static void work_on_small_segments(const void *erased, unsigned thread, uint64_t task)
{
    const walk *w = erased;
    uint64_t first = cprim_cpu_segments_below(w->segments, w->weight, task * TASK);
    uint64_t last = cprim_cpu_segments_below(w->segments, w->weight, (task + 1) * TASK);
    if (first < last)
        w->work(w->job, thread, first + is_large(w, first), last);
}

bool cprim_cpu_for_segment_runs(const cprim_context *ctx, const cprim_segment_view *segments, uint64_t weight,
                                unsigned threads, cprim_cpu_segment_run_work *work, const void *job)
{
    uint64_t items = segments->limit, path = items + weight * segments->count;
    unsigned team = cprim_lesser(cprim_greater(path / TASK, 1), threads);
    /* Threads that share a segment work at about half their speed. */
    uint64_t large = cprim_greater(cprim_lesser(items / 2, items / team * 2) + 1, 2 * CPRIM_CPU_SHARE);
    walk w = {segments, &ctx->job.faults, weight, large, work, job};
    if (!cprim_cpu_check_segments(ctx, segments))
        return false;
    cprim_cpu_for_thread_tasks(team, cprim_divide_up(path, TASK), work_on_small_segments, &w);
    /* No large segment fits between two probes. */
    for (uint64_t probe = 0; probe < items;) {
        uint64_t s = cprim_cpu_segments_below(segments, 0, probe + 1);
        if (s == segments->count)
            break;
        if (is_large(&w, s))
            work(job, CPRIM_CPU_ALL_THREADS, s, s + 1);
        probe = cprim_round_up(cprim_segment_end(segments, s), w.large);
    }
    return true;
}

typedef struct each {
    const cprim_context *ctx;
    const cprim_segment_view *segments;
    cprim_cpu_segment_work *work;
    const void *job;
} each;

static void work_on_each(const void *erased, unsigned thread, uint64_t first, uint64_t last)
{
    const each *e = erased;
    for (uint64_t s = first; s < last; s++)
        e->work(thread == CPRIM_CPU_ALL_THREADS ? e->ctx : nullptr, e->job, s,
                cprim_segment_begin(e->segments, s), cprim_segment_end(e->segments, s));
}

bool cprim_cpu_for_segments(const cprim_context *ctx, const cprim_segment_view *segments, uint64_t weight,
                            cprim_cpu_segment_work *work, const void *job)
{
    return cprim_cpu_for_segment_runs(ctx, segments, weight, cprim_cpu_threads(ctx), work_on_each,
                                      &(each){ctx, segments, work, job});
}
