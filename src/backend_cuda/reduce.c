/* Launch plans of reduce, argmin and argmax, whole and by segment. */
#include "backend_cuda/plan.h"

static size_t board_bytes(const cprim_call *call, uint64_t tiles)
{
    return call->segmented ? CPRIM_LOOK_BACK_SLOTS(tiles) * CPRIM_SLOT_BYTES(CPRIM_FLAGGED_TOTAL_BYTES)
                           : tiles * CPRIM_SLOT_BYTES(CPRIM_TOTAL_BYTES);
}

/* Only the device knows how many items offsets cover, so the path is sized for all of them. */
static uint64_t longest_path(const cprim_call *call)
{
    return call->count + call->operands[CPRIM_ROLE_IN].count;
}

size_t cprim_cuda_reduce_need(const cprim_call *call)
{
    uint64_t tiles = call->segmented ? cprim_most_tiles(&cprim_cuda_tuning.segmented_reduce, longest_path(call))
                                     : cprim_most_tiles(&cprim_cuda_tuning.reduce,
                                                        cprim_operand_bytes(&call->operands[CPRIM_ROLE_IN]));
    return tiles > 1 ? cprim_scratch_piece(board_bytes(call, tiles)) : 0;
}

static void reduce_whole(cprim_context *ctx, const cprim_call *call, unsigned variant, cprim_fold_args *args)
{
    size_t bytes = cprim_operand_bytes(&call->operands[CPRIM_ROLE_IN]);
    uint64_t blocks = 1;
    args->tile_items = args->count;
    if (bytes > cprim_cuda_tuning.one_block_reduce_bytes) {
        args->tile_items = cprim_tile_size(&cprim_cuda_tuning.reduce, bytes) / cprim_size_of(args->in_type);
        uint64_t tiles = cprim_divide_up(args->count, args->tile_items);
        blocks = tiles + 1;
        args->board = cprim_cuda_take_board(ctx, blocks, board_bytes(call, tiles));
    }
    cprim_cuda_launch(ctx, CPRIM_KERNEL_reduce_sum_8 + variant, blocks, 0, args);
}

static void reduce_segments(cprim_context *ctx, const cprim_call *call, unsigned variant, cprim_fold_args *args)
{
    uint64_t tiles = cprim_most_tiles(&cprim_cuda_tuning.segmented_reduce, longest_path(call));
    args->segments = cprim_view_segments(call);
    args->board = cprim_cuda_take_board(ctx, tiles, board_bytes(call, tiles));
    cprim_cuda_launch(ctx, CPRIM_KERNEL_segmented_reduce_sum_8 + variant, tiles, 0, args);
}

void cprim_cuda_reduce(cprim_context *ctx, const cprim_call *call)
{
    cprim_fold_args args;
    unsigned variant = cprim_cuda_describe_fold(ctx, call, &args);
    (call->segmented ? reduce_segments : reduce_whole)(ctx, call, variant, &args);
}
