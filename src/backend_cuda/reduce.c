/* Launch plans of reduce, argmin and argmax, whole and by segment. */
#include "backend_cuda/plan.h"

static size_t board_bytes(uint64_t tiles)
{
    return tiles * CPRIM_SLOT_BYTES(CPRIM_TOTAL_BYTES);
}

/* Only the device knows how many items offsets cover, so the path is sized for all of them. */
static uint64_t longest_path(const cprim_call *call)
{
    return call->count + call->operands[CPRIM_ROLE_IN].count;
}

/* A chunk of a ragged reduction is two of its tiles. */
static uint64_t segmented_blocks(const cprim_tuning *tuning, const cprim_call *call)
{
    uint64_t ragged_items = cprim_lesser(call->operands[CPRIM_ROLE_IN].count, tuning->ragged_steps);
    return cprim_greater(
        cprim_most_tiles(&tuning->segmented_reduce, longest_path(call)),
        cprim_divide_up(cprim_most_tiles(&tuning->ragged, ragged_items * cprim_key_bytes(call)), 2));
}

size_t cprim_cuda_reduce_need(const cprim_context *ctx, const cprim_call *call)
{
    const cprim_tuning *tuning = cprim_cuda_tuning(ctx, call);
    size_t bytes = cprim_operand_bytes(&call->operands[CPRIM_ROLE_IN]);
    uint64_t blocks = call->segmented ? segmented_blocks(tuning, call)
                      : bytes > tuning->one_block_reduce_bytes
                          ? cprim_reduce_blocks((uint32_t)cprim_most_tiles(&tuning->reduce, bytes))
                          : 1;
    return blocks > 1 ? cprim_scratch_piece(board_bytes(blocks)) : 0;
}

/* built_in is the module's first kernel. Only the one for whole arrays takes a user's operator. */
static cprim_kernel kernel_for(cprim_context *ctx, const cprim_call *call, const char *module,
                               cprim_kernel built_in, unsigned variant)
{
    static const char *const folds[] = {CPRIM_KERNELS_reduce(CPRIM_ARGUMENTS_AS_TEXT)};
    if (call->computed)
        return cprim_cuda_user_kernel(ctx, call, module, module, "computed_fold<%s, user_input>",
                                      folds[variant]);
    return call->duties ? cprim_cuda_ordered_kernel(ctx, call, module) : built_in + variant;
}

static void launch(cprim_context *ctx, const cprim_call *call, cprim_kernel kernel, uint64_t blocks,
                   cprim_fold_args *args)
{
    cprim_cuda_launch_with_extras(ctx, call, kernel, (cprim_launch_shape){blocks, CPRIM_THREADS, 0, false},
                                  args, sizeof *args);
}

cprim_roles cprim_cuda_reduce_fuses(const cprim_call *call)
{
    return cprim_has(call, CPRIM_ROLE_OUT_INDICES) ? 0 : CPRIM_ROLE(IN);
}

static void reduce_whole(cprim_context *ctx, const cprim_call *call, unsigned variant, cprim_fold_args *args)
{
    cprim_kernel kernel = kernel_for(ctx, call, "reduce", CPRIM_KERNEL_reduce_sum_8, variant);
    const cprim_tuning *tuning = cprim_cuda_tuning(ctx, call);
    args->whole = cprim_cuda_tile_input(cprim_view_length(call, CPRIM_ROLE_IN), false, &tuning->reduce,
                                        cprim_key_bytes(call), tuning->one_block_reduce_bytes);
    args->cut = cprim_known_cut(&args->whole);
    uint64_t blocks = cprim_reduce_blocks((uint32_t)cprim_cuda_tiles_of(&args->whole));
    args->board = cprim_cuda_take_board(ctx, blocks, board_bytes(blocks));
    launch(ctx, call, kernel, cprim_cuda_blocks_for(ctx, &args->whole.length, blocks), args);
}

/* The threads for each row, or 0 if rows are so long and few that each needs more than a block. */
static unsigned team_for_rows(const cprim_context *ctx, const cprim_call *call)
{
    const cprim_tuning *tuning = cprim_cuda_tuning(ctx, call);
    uint64_t row_bytes = call->row_length * cprim_size_of(call->operands[CPRIM_ROLE_IN].type);
    uint64_t thread_bytes = cprim_tile_size(&tuning->rows, row_bytes * call->count) / CPRIM_THREADS;
    uint64_t fair_share =
        cprim_lesser(row_bytes * call->count / tuning->rows.tiles, tuning->longest_row_bytes);
    if (row_bytes > cprim_greater(tuning->one_block_reduce_bytes, fair_share))
        return 0;
    unsigned team = row_bytes < 32 ? 1 : 2; /* two lanes cover a sector */
    while (team < CPRIM_THREADS && team * thread_bytes < row_bytes)
        team *= 2;
    return team;
}

static void reduce_ragged(cprim_context *ctx, const cprim_call *call, unsigned variant, cprim_fold_args *args)
{
    cprim_kernel kernel = kernel_for(ctx, call, "reduce_ragged", CPRIM_KERNEL_reduce_ragged_sum_8, variant);
    const uint64_t bytes = args->count * cprim_key_bytes(call);
    const uint64_t tile_bytes =
        cprim_power_of_two_from(cprim_tile_size(&cprim_cuda_tuning(ctx, call)->ragged, bytes));
    const uint64_t chunk_items = 2 * tile_bytes / cprim_key_bytes(call),
                   chunks = cprim_greater(cprim_divide_up(args->count, chunk_items), 1);
    args->team_size = 1;
    while (args->team_size < CPRIM_THREADS &&
           args->team_size * call->count * (tile_bytes / CPRIM_THREADS) < bytes)
        args->team_size *= 2;
    args->cut = (cprim_cut){args->count, (uint32_t)chunk_items, (uint32_t)chunks - 1};
    args->board = cprim_cuda_take_board(ctx, chunks, board_bytes(chunks));
    launch(ctx, call, kernel, chunks - 1 + cprim_divide_up(call->count, CPRIM_THREADS / args->team_size),
           args);
}

static void reduce_segments(cprim_context *ctx, const cprim_call *call, unsigned variant,
                            cprim_fold_args *args)
{
    args->segments = cprim_view_segments(call);
    if (args->segments.begins && longest_path(call) <= cprim_cuda_tuning(ctx, call)->ragged_steps) {
        reduce_ragged(ctx, call, variant, args);
        return;
    }
    args->team_size = args->segments.begins ? 0 : team_for_rows(ctx, call);
    if (args->team_size) {
        launch(ctx, call, kernel_for(ctx, call, "reduce_rows", CPRIM_KERNEL_reduce_rows_sum_8, variant),
               cprim_divide_up(call->count, CPRIM_THREADS / args->team_size), args);
        return;
    }
    cprim_kernel kernel =
        kernel_for(ctx, call, "segmented_reduce", CPRIM_KERNEL_segmented_reduce_sum_8, variant);
    uint64_t tiles = cprim_most_tiles(&cprim_cuda_tuning(ctx, call)->segmented_reduce, longest_path(call));
    args->board = cprim_cuda_take_board(ctx, tiles, board_bytes(tiles));
    launch(ctx, call, kernel, tiles, args);
}

void cprim_cuda_reduce(cprim_context *ctx, const cprim_call *call)
{
    cprim_fold_args args;
    unsigned variant = cprim_cuda_describe_fold(ctx, call, &args);
    (call->segmented ? reduce_segments : reduce_whole)(ctx, call, variant, &args);
}
