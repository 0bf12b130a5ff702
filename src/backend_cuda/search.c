/* Launch plan of lower and upper bound. */
#include "backend_cuda/kernels/search_args.h"
#include "backend_cuda/plan.h"

void cprim_cuda_search(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *sorted = &call->operands[CPRIM_ROLE_IN], *needles = &call->operands[CPRIM_ROLE_IN_B];
    cprim_search_args args = {.sorted = sorted->data,
                              .needles = needles->data,
                              .sorted_length = cprim_view_length(call, CPRIM_ROLE_IN),
                              .needles_length = cprim_view_length(call, CPRIM_ROLE_IN_B),
                              .out = cprim_view_index_output(call),
                              .faults = ctx->job.faults,
                              .segments = cprim_view_segments(call),
                              .needle_segments = cprim_view_segments_b(call),
                              .is_upper = call->right,
                              .is_segmented = call->segmented};
    /* No segments are as good as one empty row. */
    if (call->segment_count == 0)
        args.segments = args.needle_segments = (cprim_segment_view){.count = 1};

    if (call->functions[CPRIM_DUTY_ORDER]) {
        cprim_kernel kernel =
            cprim_cuda_user_kernel(ctx, call, "user_search", "find_bounds", "ordering<user_order, 1, %d, %d>",
                                   call->descending, call->segmented);
        cprim_cuda_launch(
            ctx, kernel,
            cprim_cuda_blocks_for(ctx, &args.needles_length, cprim_divide_up(call->count, CPRIM_THREADS)), 0,
            &args);
        return;
    }
    args.order = cprim_sort_order(sorted->type, call->descending);

    /* Shared memory is kept small, as the rest of it caches the probes of the sorted array. */
    const cprim_tuning *tuning = cprim_cuda_tuning(ctx, call);
    size_t size = cprim_size_of(sorted->type);
    uint64_t longest = (uint64_t)CPRIM_THREADS * CPRIM_SEARCH_THREAD_NEEDLES;
    args.tile_items = (uint32_t)cprim_lesser(cprim_tile_size(&tuning->search, needles->count), longest);
    args.most_keys = (uint32_t)(args.tile_items < longest ? 2 * longest : longest * 3 / 2);
    args.table_offset = (uint32_t)(args.most_keys * cprim_greater(size, sizeof(uint32_t)));

    /* A block takes several tiles, for which it may keep the same keys. */
    uint64_t tiles = cprim_divide_up(call->count, args.tile_items);
    uint64_t resident = (uint64_t)cprim_cuda_of(ctx)->limits.processors * CPRIM_SEARCH_RESIDENT;
    uint64_t blocks =
        call->segmented
            ? tiles
            : cprim_lesser(tiles, resident * cprim_divide_up(tiles, resident * tuning->search_block_tiles));
    /* The fewer are still enough that the rest of any search has 32-bit places. */
    args.sample_shift = tiles > resident ? 11 : 9;
    cprim_cuda_launch(ctx, CPRIM_KERNEL_search_key_8 + cprim_by_width(size),
                      args.needles_length.live ? cprim_lesser(blocks, resident) : blocks,
                      args.table_offset + (call->segmented ? CPRIM_SEARCH_TABLE_BYTES : 0), &args);
}
