/* Chooses the method of a sort. */
#include "backend_cuda/sort.h"

void cprim_launch_sort(cprim_sort_plan *plan, cprim_kernel kernel, uint64_t blocks, size_t shared_bytes)
{
    cprim_cuda_launch_shaped(
        plan->ctx, kernel, (cprim_launch_shape){blocks, CPRIM_SORT_THREADS, shared_bytes, plan->has_launched},
        &plan->args);
    plan->has_launched = true;
}

static void describe(cprim_sort_plan *plan, const cprim_call *call)
{
    const cprim_operand *arrays = call->operands;
    size_t key_bytes = cprim_key_bytes(call);
    unsigned bits = call->end_bit - call->begin_bit;
    cprim_sort_args *args = &plan->args;
    *args = (cprim_sort_args){.keys = {arrays[CPRIM_ROLE_IN].data, arrays[CPRIM_ROLE_OUT].data},
                              .values = {arrays[CPRIM_ROLE_VALUES].data, cprim_sorted_values(call)->data},
                              .count = arrays[CPRIM_ROLE_IN].count,
                              .order = cprim_view_order(call),
                              .key_mask = bits ? UINT64_MAX >> (64 - bits) : 0,
                              .begin_bit = bits ? call->begin_bit : 0,
                              .absolute_indices = call->absolute_indices,
                              .is_segmented = call->segmented,
                              .segments = cprim_view_segments(call),
                              .faults = plan->ctx->job.faults,
                              .length = cprim_view_length(call, CPRIM_ROLE_IN),
                              .aimed_chunks = (uint32_t)plan->tuning->chunks};
    args->value = cprim_cuda_item_shape(cprim_size_of(cprim_sorted_values(call)->type),
                                        (uintptr_t)args->values[0] | (uintptr_t)args->values[1] | 8);
    args->in_place =
        args->keys[0] == args->keys[1] || (args->values[0] && args->values[0] == args->values[1]);
    plan->is_stable = args->value.units > 0 || bits < 8 * key_bytes;
    args->keys_are_whole = bits == 8 * key_bytes && !(plan->is_stable && args->order.infinity);
    plan->key_bytes = key_bytes;
    plan->variant = cprim_by_width(key_bytes) + (plan->is_stable ? 4 : 0);
    plan->widest_bytes = cprim_greater(key_bytes, args->value.units == 1 ? args->value.unit_bytes : 0);
}

static bool can_be_counted(const cprim_sort_tuning *tuning, const cprim_call *call)
{
    return call->primitive == CPRIM_CALL_sort && cprim_key_bytes(call) <= 2 &&
           call->operands[CPRIM_ROLE_IN].count >= tuning->counted_items;
}

/* Any call is granted what a smaller one takes, so that the need never shrinks. */
size_t cprim_cuda_sort_need(const cprim_context *ctx, const cprim_call *call)
{
    const cprim_sort_tuning *tuning = &cprim_cuda_tuning(ctx, call)->sort;
    size_t need = cprim_bucket_sort_need(tuning, call);
    if (!call->segmented)
        need = cprim_greater(need, cprim_rank_sort_need(tuning, call));
    return can_be_counted(tuning, call) ? cprim_greater(need, cprim_counting_sort_need(ctx, call)) : need;
}

/* In place, no block may store before all have loaded, which takes either one block or several passes. */
static bool suits_ranks(const cprim_sort_plan *plan)
{
    const cprim_sort_args *args = &plan->args;
    return !args->is_segmented && args->count <= plan->tuning->ranked_items &&
           !(args->in_place && args->count <= plan->tuning->compared_items);
}

void cprim_cuda_sort(cprim_context *ctx, const cprim_call *call)
{
    cprim_sort_plan plan = {.ctx = ctx, .tuning = &cprim_cuda_tuning(ctx, call)->sort};
    describe(&plan, call);
    if (!plan.is_stable && can_be_counted(plan.tuning, call))
        cprim_counting_sort(&plan, call);
    else if (suits_ranks(&plan))
        cprim_rank_sort(&plan, call);
    else
        cprim_bucket_sort(&plan, call);
}
