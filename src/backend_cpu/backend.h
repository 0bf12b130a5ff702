/* What the CPU backend's files share. */
#ifndef CPRIM_CPU_BACKEND_H
#define CPRIM_CPU_BACKEND_H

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

/* Room for one number for each share of the input, which is all that reduce and the scan family need. */
size_t cprim_cpu_need_number_per_share(const cprim_call *call);
void *cprim_cpu_take_number_per_share(cprim_context *ctx, const cprim_call *call);

size_t cprim_cpu_sort_need(const cprim_call *call);
size_t cprim_cpu_topk_need(const cprim_call *call);

void cprim_cpu_reduce(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_scan(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_adjacent_difference(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_sort(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_topk(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_merge(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_transform(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_fill(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_iota(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_gather(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_scatter(cprim_context *ctx, const cprim_call *call);

#endif
