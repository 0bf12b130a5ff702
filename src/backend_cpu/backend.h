/* What the CPU backend's files share. */
#ifndef CPRIM_CPU_BACKEND_H
#define CPRIM_CPU_BACKEND_H

#include "backend_cpu/isa.h"
#include "core/workspace.h"

/* Work is cut into shares of this many items whatever the thread count, so that floats round one way. */
enum { CPRIM_CPU_SHARE = 1 << 15 };

#define CPRIM_ALWAYS_INLINE static inline __attribute__((always_inline))

static inline uint64_t cprim_cpu_share_count(uint64_t items)
{
    return cprim_divide_up(items, CPRIM_CPU_SHARE);
}

/* The threads that cprim_cpu_for_shares would use. */
unsigned cprim_cpu_team(const cprim_context *ctx, uint64_t items);

/* Calls work(job, begin, end) for each share of [0, items), in parallel if that pays. */
typedef void cprim_cpu_share_work(const void *job, uint64_t begin, uint64_t end);
void cprim_cpu_for_shares(const cprim_context *ctx, uint64_t items, cprim_cpu_share_work *work,
                          const void *job);

/* Calls work(job, task) for each task, on team threads that each take the next when they are free. */
typedef void cprim_cpu_task_work(const void *job, uint64_t task);
void cprim_cpu_for_tasks(unsigned team, uint64_t tasks, cprim_cpu_task_work *work, const void *job);

/* The same for tasks that need scratch of their thread's own, whose number is below team. */
typedef void cprim_cpu_thread_task_work(const void *job, unsigned thread, uint64_t task);
void cprim_cpu_for_thread_tasks(unsigned team, uint64_t tasks, cprim_cpu_thread_task_work *work,
                                const void *job);

/* Work whose result does not depend on how it is cut takes one even part for each thread. team is the context
 * whose threads may be used, or NULL for the caller's alone. */
enum { CPRIM_CPU_MOST_PARTS = 256 }; /* so that scratch can be sized without knowing the thread count */
uint64_t cprim_cpu_most_parts(uint64_t items);
unsigned cprim_cpu_parts(const cprim_context *team, uint64_t items);
typedef void cprim_cpu_part_work(const void *job, unsigned part, uint64_t begin, uint64_t end);
void cprim_cpu_for_parts(unsigned parts, uint64_t items, cprim_cpu_part_work *work, const void *job);

static inline uint64_t cprim_cpu_part_begin(unsigned parts, uint64_t items, unsigned part)
{
    return items * part / parts;
}

/* The parts for work that is as fast as memory, of which each thread needs more before it pays. */
static inline unsigned cprim_cpu_parts_for_bytes(const cprim_context *ctx, uint64_t bytes, uint64_t items)
{
    const uint64_t least = 128 << 10, for_each_thread = 24 << 10;
    if (bytes < least)
        return 1;
    uint64_t threads = cprim_lesser(cprim_cpu_threads(ctx), CPRIM_CPU_MOST_PARTS);
    return bytes < least + threads * for_each_thread ? 1 : (unsigned)cprim_lesser(threads, items);
}

/* What a call that maps one or two inputs to an output moves between caches: a line is read before it is
 * written. */
static inline uint64_t cprim_cpu_bytes_touched(const cprim_call *call)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN], *out = &call->operands[CPRIM_ROLE_OUT];
    if (in->data == out->data)
        return cprim_operand_bytes(out) + cprim_operand_bytes(&call->operands[CPRIM_ROLE_IN_B]);
    return cprim_operand_bytes(in) + cprim_operand_bytes(&call->operands[CPRIM_ROLE_IN_B]) +
           2 * cprim_operand_bytes(out);
}

/* A chain makes one pass over [0, items) in blocks, which threads take in turn. Each block reads its items,
 * which leaves them in the cache, takes the carry from the block before, passes it on, and only then writes
 * its results. work must take and pass the carry exactly once. carry holds the first value, and then the
 * last. */
enum { CPRIM_CPU_CARRY_BYTES = 56 };
typedef struct cprim_cpu_link {
    struct cprim_cpu_runner *runner;
    uint64_t block;
    unsigned thread; /* below team, for a scratch area of its own */
} cprim_cpu_link;
typedef void cprim_cpu_link_work(const void *job, const cprim_cpu_link *link, uint64_t begin, uint64_t end);
void cprim_cpu_for_chain(unsigned team, uint64_t items, uint64_t block_items, void *carry, size_t carry_bytes,
                         cprim_cpu_link_work *work, const void *job);
/* Waits until every earlier block has passed the carry, which is then this block's to read and change. What
 * those blocks wrote before passing it is visible too. */
void *cprim_cpu_take_carry(const cprim_cpu_link *link);
void cprim_cpu_pass_carry(const cprim_cpu_link *link);
/* Once the carry is taken: the first item of this thread's next block, to prefetch. It may be past the end.
 */
uint64_t cprim_cpu_next_in_chain(const cprim_cpu_link *link);

/* How many segments have end + weight * their number below target. */
uint64_t cprim_cpu_segments_below(const cprim_segment_view *segments, uint64_t weight, uint64_t target);

/* Reports an invalid offset. */
bool cprim_cpu_check_segments(const cprim_context *ctx, const cprim_segment_view *segments);

/* Calls work for segments [first, last), until all are done: for runs of small ones side by side, each on one
 * of up to `threads` threads, and then for each large one with CPRIM_CPU_ALL_THREADS. weight, at least 1, is
 * a segment's own cost in items. If an offset is invalid, it reports that and calls nothing. */
enum { CPRIM_CPU_ALL_THREADS = INT32_MAX };
typedef void cprim_cpu_segment_run_work(const void *job, unsigned thread, uint64_t first, uint64_t last);
bool cprim_cpu_for_segment_runs(const cprim_context *ctx, const cprim_segment_view *segments, uint64_t weight,
                                unsigned threads, cprim_cpu_segment_run_work *work, const void *job);

/* The same, one segment at a time: a small one with no team, and a large one with the context's. */
typedef void cprim_cpu_segment_work(const cprim_context *team, const void *job, uint64_t segment,
                                    uint64_t begin, uint64_t end);
bool cprim_cpu_for_segments(const cprim_context *ctx, const cprim_segment_view *segments, uint64_t weight,
                            cprim_cpu_segment_work *work, const void *job);

size_t cprim_cpu_reduce_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cpu_sort_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cpu_histogram_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cpu_topk_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cpu_expand_need(const cprim_context *ctx, const cprim_call *call);

void cprim_cpu_reduce(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_scan(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_adjacent_difference(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_sort(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_topk(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_search(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_decode(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_batch_copy(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_merge(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_select(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_run_length(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_by_key(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_find(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_histogram(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_transform(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_fill(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_iota(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_gather(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_scatter(cprim_context *ctx, const cprim_call *call);

#endif
