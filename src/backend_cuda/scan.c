#include "backend_cuda/plan.h"

static size_t board_bytes(uint64_t tiles)
{
    return CPRIM_LOOK_BACK_SLOTS(tiles) * CPRIM_SLOT_BYTES(CPRIM_TOTAL_BYTES);
}

size_t cprim_cuda_scan_need(const cprim_context *ctx, const cprim_call *call)
{
    uint64_t tiles = cprim_most_tiles(&cprim_cuda_tuning(ctx, call)->scan,
                                      cprim_operand_bytes(&call->operands[CPRIM_ROLE_OUT]));
    return tiles > 1 ? cprim_scratch_piece(board_bytes(tiles)) : 0;
}

void cprim_cuda_scan(cprim_context *ctx, const cprim_call *call)
{
    cprim_fold_args args;
    unsigned variant = cprim_cuda_describe_fold(ctx, call, &args);
    cprim_kernel kernel =
        call->duties ? cprim_cuda_ordered_kernel(ctx, call, "scan") : CPRIM_KERNEL_scan_sum_8 + variant;
    const cprim_tiling *tiling = &cprim_cuda_tuning(ctx, call)->scan;
    args.exclusive = call->exclusive;
    args.whole = cprim_cuda_tile_input(cprim_view_length(call, CPRIM_ROLE_IN), call->with_total, tiling,
                                       cprim_size_of(call->operands[CPRIM_ROLE_OUT].type), tiling->smallest);
    args.cut = cprim_known_cut(&args.whole);
    uint64_t tiles = cprim_cuda_tiles_of(&args.whole);
    args.board = cprim_cuda_take_board(ctx, tiles, board_bytes(tiles));
    cprim_cuda_launch(ctx, kernel, cprim_cuda_blocks_for(ctx, &args.whole.length, tiles),
                      args.whole.full.tile_items * cprim_key_bytes(call) + CPRIM_TILE_PADDING, &args);
}
