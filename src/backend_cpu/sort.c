/* The sorts, whole and by segment. A segment works in the scratch at its own place, so any can run at once.
 */
#include <string.h>

#include "backend_cpu/radix.h"

typedef struct sort {
    cprim_cpu_sorter whole;
    cprim_segment_view segments;
    bool absolute_indices;
} sort;

static void sort_segment(const cprim_context *team, const void *erased, uint64_t segment, uint64_t begin,
                         uint64_t end)
{
    const sort *job = erased;
    (void)segment;
    if (begin == end)
        return;
    cprim_cpu_sorter sorter =
        cprim_cpu_narrow_sorter(&job->whole, job->absolute_indices, begin, begin, begin);
    cprim_cpu_radix_sort(team, &sorter, end - begin);
}

static void copy_gap(const sort *job, uint64_t begin, uint64_t end)
{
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

size_t cprim_cpu_sort_need(const cprim_call *call)
{
    return cprim_cpu_sorter_need(call, call->operands[CPRIM_ROLE_IN].count);
}

void cprim_cpu_sort(cprim_context *ctx, const cprim_call *call)
{
    uint64_t count = call->operands[CPRIM_ROLE_IN].count;
    sort job = {.segments = cprim_view_segments(call), .absolute_indices = call->absolute_indices};
    /* Nothing bounds the number of empty rows. */
    if (!job.segments.begins && !job.segments.row_length)
        job.segments.count = 0;
    if (cprim_cpu_open_sorter(ctx, call, count, &job.whole) &&
        cprim_cpu_for_segments(ctx, &job.segments, 1, sort_segment, &job))
        cprim_cpu_for_shares(ctx, count, copy_gaps, &job);
}
