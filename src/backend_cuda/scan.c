#include "backend_cuda/plan.h"

static size_t board_bytes(uint64_t tiles)
{
    return CPRIM_LOOK_BACK_SLOTS(tiles) * CPRIM_SLOT_BYTES(CPRIM_TOTAL_BYTES);
}

size_t cprim_cuda_scan_need(const cprim_call *call)
{
    uint64_t tiles =
        cprim_most_tiles(&cprim_cuda_tuning.scan, cprim_operand_bytes(&call->operands[CPRIM_ROLE_OUT]));
    return tiles > 1 ? cprim_scratch_piece(board_bytes(tiles)) : 0;
}

void cprim_cuda_scan(cprim_context *ctx, const cprim_call *call)
{
    cprim_fold_args args;
    unsigned variant = cprim_cuda_describe_fold(ctx, call, &args);
    size_t out_bytes = cprim_operand_bytes(&call->operands[CPRIM_ROLE_OUT]);
    args.exclusive = call->exclusive;
    args.tile_items = cprim_tile_size(&cprim_cuda_tuning.scan, out_bytes) / cprim_size_of(args.out_type);
    uint64_t tiles = cprim_divide_up(args.count, args.tile_items);
    args.board = cprim_cuda_take_board(ctx, tiles, board_bytes(tiles));
    cprim_cuda_launch(ctx, CPRIM_KERNEL_scan_sum_8 + variant, tiles,
                      args.tile_items * cprim_size_of(args.in_type) + CPRIM_TILE_PADDING, &args);
}
