/* What the launch plans of sort's three methods share. */
#ifndef CPRIM_CUDA_SORT_H
#define CPRIM_CUDA_SORT_H

#include "backend_cuda/kernels/sort_args.h"
#include "backend_cuda/plan.h"

typedef struct cprim_sort_plan {
    cprim_context *ctx;
    const cprim_sort_tuning *tuning;
    cprim_sort_args args;
    unsigned variant; /* in CPRIM_SORTINGS */
    bool is_stable, has_launched;
    size_t key_bytes, widest_bytes; /* the latter of a key and a value's unit */
} cprim_sort_plan;

static inline const cprim_operand *cprim_sorted_values(const cprim_call *call)
{
    return &call->operands[cprim_has(call, CPRIM_ROLE_OUT_INDICES) ? CPRIM_ROLE_OUT_INDICES
                                                                   : CPRIM_ROLE_OUT_VALUES];
}

/* Chains each kernel to the one before. */
void cprim_launch_sort(cprim_sort_plan *plan, cprim_kernel kernel, uint64_t blocks, size_t shared_bytes);

/* For any sort. */
size_t cprim_bucket_sort_need(const cprim_sort_tuning *tuning, const cprim_call *call);
void cprim_bucket_sort(cprim_sort_plan *plan, const cprim_call *call);

/* For up to ranked_items without segments. Past that, the need stays the same. */
size_t cprim_rank_sort_need(const cprim_sort_tuning *tuning, const cprim_call *call);
void cprim_rank_sort(cprim_sort_plan *plan, const cprim_call *call);

/* For keys alone of 1 or 2 bytes, without segments. */
size_t cprim_counting_sort_need(const cprim_context *ctx, const cprim_call *call);
void cprim_counting_sort(cprim_sort_plan *plan, const cprim_call *call);

#endif
