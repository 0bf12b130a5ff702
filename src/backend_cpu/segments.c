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

typedef struct walk {
    const cprim_segment_view *segments;
    const cprim_fault_sink *faults;
    uint64_t weight, large;
    cprim_cpu_segment_work *work;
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
    if (!w->segments->wide && !w->segments->has_gaps && narrow_offsets_ascend(w->segments, first, last))
        return;
    for (uint64_t s = first; s < last; s++)
        if (!cprim_segment_is_valid(w->segments, s, cprim_segment_begin(w->segments, s),
                                    cprim_segment_end(w->segments, s))) {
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

static void work_on_small_segments(const void *erased, uint64_t share)
{
    const walk *w = erased;
    uint64_t last = cprim_cpu_segments_below(w->segments, w->weight, (share + 1) * CPRIM_CPU_SHARE);
    for (uint64_t s = cprim_cpu_segments_below(w->segments, w->weight, share * CPRIM_CPU_SHARE); s < last;
         s++) {
        uint64_t begin = cprim_segment_begin(w->segments, s), end = cprim_segment_end(w->segments, s);
        if (end - begin < w->large)
            w->work(NULL, w->job, s, begin, end);
    }
}

bool cprim_cpu_for_segments(const cprim_context *ctx, const cprim_segment_view *segments, uint64_t weight,
                            cprim_cpu_segment_work *work, const void *job)
{
    uint64_t items = segments->limit, path = items + weight * segments->count;
    unsigned team = cprim_cpu_team(ctx, path);
    walk w = {segments, &ctx->job.faults, weight, cprim_cpu_large_count(items, team), work, job};
    if (!cprim_cpu_check_segments(ctx, segments))
        return false;
    cprim_cpu_for_tasks(team, cprim_cpu_share_count(path), work_on_small_segments, &w);
    /* No large segment fits between two probes. */
    for (uint64_t probe = 0; probe < items;) {
        uint64_t s = cprim_cpu_segments_below(segments, 0, probe + 1);
        if (s == segments->count)
            break;
        uint64_t begin = cprim_segment_begin(segments, s), end = cprim_segment_end(segments, s);
        if (end - begin >= w.large)
            work(ctx, job, s, begin, end);
        probe = cprim_round_up(end, w.large);
    }
    return true;
}
