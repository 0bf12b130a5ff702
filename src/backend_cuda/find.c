/* The launch plan of find. */
#include "backend_cuda/kernels/find_args.h"
#include "backend_cuda/plan.h"

enum { MOST_BLOCKS = 1024 };

static size_t board_bytes(uint64_t blocks)
{
    return blocks * CPRIM_SLOT_BYTES(sizeof(uint64_t));
}

size_t cprim_cuda_find_need(const cprim_context *, const cprim_call *)
{
    return cprim_scratch_piece(board_bytes(MOST_BLOCKS));
}

void cprim_cuda_find(cprim_context *ctx, const cprim_call *call)
{
    const bool by_predicate = call->tests[0] == CPRIM_SATISFYING;
    const bool by_flags = call->tests[0] == CPRIM_FLAGGED;
    const cprim_operand *tested = &call->operands[by_flags ? CPRIM_ROLE_CONDITION : CPRIM_ROLE_IN];
    const cprim_kernel kernel =
        by_predicate ? cprim_cuda_user_kernel(ctx, call, "find", "find", "user_test::First, user_test")
                     : CPRIM_KERNEL_find_of_8 + cprim_by_width(cprim_size_of(tested->type));
    const cprim_operand *index = &call->operands[CPRIM_ROLE_OUT_INDICES];
    /* A block that had to wait for room would search its tiles only when the others had searched all theirs.
     */
    const uint64_t resident =
        cprim_lesser((uint64_t)cprim_cuda_of(ctx)->limits.processors * CPRIM_FIND_RESIDENT, MOST_BLOCKS);
    const uint64_t tiles = cprim_divide_up(cprim_operand_bytes(tested), CPRIM_FIND_TILE_BYTES);
    const uint64_t blocks = cprim_greater(cprim_lesser(tiles, resident), 1);
    cprim_find_args args = {.items = tested->data,
                            .length = cprim_view_length(call, CPRIM_ROLE_IN),
                            .order = cprim_sort_order(tested->type, false),
                            .board = cprim_cuda_take_board(ctx, blocks, board_bytes(blocks)),
                            .faults = ctx->job.faults,
                            .index = index->data,
                            .test = by_flags ? CPRIM_NOT_EQUAL : call->tests[0],
                            .wide = cprim_size_of(index->type) == 8};
    if (!by_flags)
        args.value = cprim_cuda_input(call, CPRIM_ROLE_CONDITION);
    cprim_cuda_launch(ctx, kernel, blocks, 0, &args);
}
