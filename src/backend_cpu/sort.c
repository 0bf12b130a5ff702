/* The sorts, whole and by segment. A segment works in the scratch at its own place, so any can run at once.
 */
#include <string.h>

#include "backend_cpu/sorter.h"

typedef struct sort {
    cprim_cpu_sorter whole;
    cprim_segment_view segments;
    bool absolute_indices;
} sort;

static void sort_segment(const sort *job, unsigned thread, uint64_t begin, uint64_t end)
{
    cprim_cpu_sorter sorter =
        cprim_cpu_narrow_sorter(&job->whole, job->absolute_indices, begin, begin, begin);
    cprim_cpu_assign_sorter(&sorter, thread);
    cprim_cpu_sort_stretch((cprim_cpu_stretch){&sorter, CPRIM_CPU_IN, .count = end - begin});
}

static void sort_short_segments(const sort *job, unsigned thread, uint64_t begin, const uint32_t *ends,
                                size_t segments)
{
    const cprim_cpu_layout *layout = &job->whole.layout;
    cprim_cpu_sorter sorter =
        cprim_cpu_narrow_sorter(&job->whole, job->absolute_indices, begin, begin, begin);
    bool relative_indices = layout->value_size && !sorter.in.values && !job->absolute_indices;
    cprim_cpu_batch batch = {sorter.in,
                             cprim_cpu_results(&(cprim_cpu_stretch){.sorter = &sorter}, 0),
                             sorter.spare.values,
                             ends,
                             segments,
                             ends[segments - 1],
                             relative_indices};
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_sort_batch)(layout, &batch, cprim_cpu_desk(&sorter, thread));
}

enum { MOST_SEGMENTS = 512, MOST_ITEMS = CPRIM_CPU_FEW_WORDS / 2, LONGEST = 256 };

/* Lists the ends of the short segments from *next on that follow each other without a gap, but for empty
 * ones. narrow tells that the view has plain 32-bit offsets. */
CPRIM_ALWAYS_INLINE size_t list_short_segments(cprim_segment_view view, bool narrow, uint64_t *next,
                                               uint64_t last, uint32_t *ends)
{
    uint64_t s = *next, first = cprim_segment_begin(&view, s), reached = first;
    size_t segments = 0;
    for (; s < last && segments < MOST_SEGMENTS && (narrow || cprim_segment_begin(&view, s) == reached);
         s++) {
        uint64_t end = narrow ? cprim_load_index(view.ends, false, s) : cprim_segment_end(&view, s);
        if (end - reached > LONGEST || end - first > MOST_ITEMS)
            break;
        ends[segments] = end - first;
        segments += end > reached;
        reached = end;
    }
    *next = s;
    return segments;
}

static void sort_segments(const void *erased, unsigned thread, uint64_t s, uint64_t last)
{
    const sort *job = erased;
    const cprim_segment_view *view = &job->segments;
    bool narrow = view->begins && !view->has_gaps && !view->wide;
    uint32_t ends[MOST_SEGMENTS];
    while (s < last) {
        uint64_t first = cprim_segment_begin(view, s);
        size_t segments = narrow ? list_short_segments(*view, true, &s, last, ends)
                                 : list_short_segments(*view, false, &s, last, ends);
        if (segments)
            sort_short_segments(job, thread, first, ends, segments);
        else if (s < last && cprim_segment_begin(view, s) == first)
            sort_segment(job, thread, first, cprim_segment_end(view, s++));
    }
}

static void copy_gap(const sort *job, uint64_t begin, uint64_t end)
{
    if (begin == end)
        return;
    cprim_cpu_sorter gap = cprim_cpu_narrow_sorter(&job->whole, true, begin, begin, begin);
    cprim_cpu_copy_items(&gap.layout, gap.out, gap.in, end - begin);
    /* Each item is the first of a segment of its own. */
    if (gap.out.values && !gap.in.values && !job->absolute_indices)
        memset(gap.out.values, 0, (end - begin) * gap.layout.value_size);
}

static void copy_gaps(const void *erased, uint64_t begin, uint64_t end)
{
    const sort *job = erased;
    const cprim_segment_view *segments = &job->segments;
    uint64_t s = cprim_cpu_segments_below(segments, 0, begin + 1);
    for (; s < segments->count && cprim_segment_begin(segments, s) < end; s++) {
        if (begin < cprim_segment_begin(segments, s))
            copy_gap(job, begin, cprim_segment_begin(segments, s));
        begin = cprim_segment_end(segments, s);
    }
    if (begin < end)
        copy_gap(job, begin, end);
}

size_t cprim_cpu_sort_need(const cprim_context *, const cprim_call *call)
{
    return cprim_cpu_is_tiny(call) ? 0 : cprim_cpu_sorter_need(call, call->operands[CPRIM_ROLE_IN].count, 0);
}

static void sort_by_segment(cprim_context *ctx, const cprim_call *call, sort *job)
{
    uint64_t count = call->operands[CPRIM_ROLE_IN].count;
    cprim_segment_view *view = &job->segments;
    *view = cprim_view_segments(call);
    /* Nothing bounds the number of empty rows. */
    if (!view->begins && !view->row_length)
        view->count = 0;
    if (!cprim_cpu_for_segment_runs(ctx, view, 1, job->whole.threads, sort_segments, job))
        return;
    if (view->count && (view->begins ? !view->has_gaps : view->row_length == view->row_pitch)) {
        copy_gap(job, 0, cprim_segment_begin(view, 0));
        copy_gap(job, cprim_segment_end(view, view->count - 1), count);
    } else {
        cprim_cpu_for_shares(ctx, count, copy_gaps, job);
    }
}

void cprim_cpu_sort(cprim_context *ctx, const cprim_call *call)
{
    uint64_t count = call->operands[CPRIM_ROLE_IN].count;
    if (cprim_cpu_is_tiny(call)) {
        cprim_cpu_sort_tiny(ctx, call, count);
        return;
    }
    sort job;
    job.absolute_indices = call->absolute_indices;
    if (!cprim_cpu_open_sorter(ctx, call, count, 0, &job.whole))
        return;
    if (call->segmented) {
        sort_by_segment(ctx, call, &job);
        return;
    }
    job.whole.out.keys = job.whole.own_keys ? job.whole.own_keys : job.whole.out.keys;
    cprim_cpu_sort_stretch((cprim_cpu_stretch){&job.whole, CPRIM_CPU_IN, .count = count});
}
