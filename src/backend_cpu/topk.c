/* Top-k, whole and by segment. The winners are written out in the input's order, so that a stable sort of
 * them alone breaks ties right. */
#include "backend_cpu/topk.h"

#include <string.h>

typedef struct topk {
    const cprim_call *call;
    cprim_segment_view segments;
    cprim_cpu_sorter whole;
} topk;

static void mark_missing(const cprim_call *call, uint64_t first, uint64_t winners)
{
    const cprim_operand *indices = &call->operands[CPRIM_ROLE_OUT_INDICES];
    size_t size = cprim_size_of(indices->type);
    if (winners < call->k && cprim_has(call, CPRIM_ROLE_OUT_INDICES))
        memset((char *)indices->data + (first + winners) * size, 0xFF, (call->k - winners) * size);
}

/* A short segment is just sorted. */
static void topk_of_few(const topk *job, unsigned thread, uint64_t first, uint64_t begin, uint32_t count,
                        uint64_t winners)
{
    const cprim_cpu_layout *layout = &job->whole.layout;
    cprim_cpu_batch batch = {cprim_cpu_skip(layout, job->whole.in, begin),
                             cprim_cpu_skip(layout, job->whole.out, first),
                             nullptr,
                             &count,
                             1,
                             winners,
                             false};
    batch.from.first_index = job->call->absolute_indices ? begin : 0;
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_sort_batch)(layout, &batch, cprim_cpu_desk(&job->whole, thread));
}

static void topk_of_many(const topk *job, unsigned thread, uint64_t first, uint64_t begin, uint64_t count,
                         uint64_t winners)
{
    /* The earlier segments have no more winners than items, nor than places, so scratch is not shared. */
    cprim_cpu_sorter sorter = cprim_cpu_narrow_sorter(&job->whole, job->call->absolute_indices, begin, first,
                                                      cprim_lesser(begin, first));
    cprim_cpu_assign_sorter(&sorter, thread);
    if (winners < count) {
        if (winners <= CPRIM_CPU_MOST_POOLED && count <= UINT32_MAX)
            cprim_cpu_select_by_pools(&sorter, count, winners);
        else
            cprim_cpu_select_by_digits(&sorter, count, winners);
        if (job->call->unsorted || winners == 1)
            return;
    }
    cprim_cpu_sort_stretch(
        (cprim_cpu_stretch){&sorter, winners < count ? CPRIM_CPU_OUT : CPRIM_CPU_IN, .count = winners});
}

static void topk_of_segment(const topk *job, unsigned thread, uint64_t segment, uint64_t begin, uint64_t end)
{
    uint64_t first = segment * job->call->k, count = end - begin, winners = cprim_lesser(job->call->k, count);
    mark_missing(job->call, first, winners);
    if (count > CPRIM_CPU_TINY || thread == CPRIM_CPU_ALL_THREADS)
        topk_of_many(job, thread, first, begin, count, winners);
    else if (count)
        topk_of_few(job, thread, first, begin, count, winners);
}

static void topk_of_segments(const void *erased, unsigned thread, uint64_t first, uint64_t last)
{
    const topk *job = erased;
    for (uint64_t s = first; s < last; s++)
        topk_of_segment(job, thread, s, cprim_segment_begin(&job->segments, s),
                        cprim_segment_end(&job->segments, s));
}

static uint64_t most_winners(const cprim_call *call)
{
    return cprim_lesser(call->operands[CPRIM_ROLE_IN].count, call->count);
}

/* Any pool has room for the radix select's tallies, or a tiny batch. */
static size_t desk_bytes(const cprim_call *call)
{
    return cprim_cpu_pools_room(cprim_key_bytes(call), cprim_lesser(cprim_lesser(call->k, most_winners(call)),
                                                                    CPRIM_CPU_MOST_POOLED));
}

size_t cprim_cpu_topk_need(const cprim_context *, const cprim_call *call)
{
    return cprim_cpu_is_tiny(call) ? 0 : cprim_cpu_sorter_need(call, most_winners(call), desk_bytes(call));
}

void cprim_cpu_topk(cprim_context *ctx, const cprim_call *call)
{
    if (cprim_cpu_is_tiny(call)) {
        mark_missing(call, 0, most_winners(call));
        cprim_cpu_sort_tiny(ctx, call, most_winners(call));
        return;
    }
    topk job;
    job.call = call;
    if (!cprim_cpu_open_sorter(ctx, call, most_winners(call), desk_bytes(call), &job.whole))
        return;
    if (call->segmented) {
        job.segments = cprim_view_segments(call);
        cprim_cpu_for_segment_runs(ctx, &job.segments, call->k, job.whole.threads, topk_of_segments, &job);
    } else {
        topk_of_segment(&job, CPRIM_CPU_ALL_THREADS, 0, 0, call->operands[CPRIM_ROLE_IN].count);
    }
}
