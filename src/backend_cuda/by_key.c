/* The launch plan of reduce by key, scan by key and segmented scan, and of any fold with users' functions. */
#include "backend_cuda/marking.h"

static size_t bytes_of(const cprim_call *call, cprim_role role)
{
    return cprim_size_of(call->operands[role].type);
}

/* Results that are wider than the values need room of their own. */
static size_t result_bytes(const cprim_call *call)
{
    return bytes_of(call, CPRIM_ROLE_OUT) > bytes_of(call, CPRIM_ROLE_IN) ? bytes_of(call, CPRIM_ROLE_OUT)
                                                                          : 0;
}

/* Of an open_run in by_key.cu: a user's item has a flag and a count after it. */
static size_t total_bytes(const cprim_call *call)
{
    return call->op == CPRIM_USER_OP ? cprim_round_up(bytes_of(call, CPRIM_ROLE_OUT), 4) + 12
                                     : CPRIM_TOTAL_BYTES;
}

static cprim_marking_size size_of(const cprim_context *ctx, const cprim_call *call)
{
    return (cprim_marking_size){
        &cprim_cuda_tuning(ctx, call)->by_key,
        call->operands[CPRIM_ROLE_IN].count + (call->segmented ? call->segment_count : 0),
        bytes_of(call, CPRIM_ROLE_KEYS) + bytes_of(call, CPRIM_ROLE_IN) + result_bytes(call), 1,
        total_bytes(call)};
}

/* Beside the board of the widest totals, stretches would take the need past 1% of the items. */
static size_t stretch_bytes(const cprim_context *ctx, const cprim_call *call, uint64_t tiles)
{
    return call->segmented && total_bytes(call) <= CPRIM_MOST_USER_BYTES &&
                   tiles >= cprim_cuda_tuning(ctx, call)->split_launch_tiles
               ? tiles * sizeof(cprim_stretch)
               : 0;
}

size_t cprim_cuda_by_key_need(const cprim_context *ctx, const cprim_call *call)
{
    cprim_marking_size size = size_of(ctx, call);
    return cprim_scratch_piece(cprim_cuda_marking_board_bytes(size)) +
           cprim_scratch_piece(stretch_bytes(ctx, call, cprim_cuda_most_marked_tiles(size)));
}

static cprim_fold_task task_of(const cprim_call *call)
{
    if (cprim_has(call, CPRIM_ROLE_KEYS))
        return cprim_has(call, CPRIM_ROLE_OUT_COUNT) ? CPRIM_REDUCE_RUNS : CPRIM_SCAN_RUNS;
    if (cprim_family_of(call->primitive) == CPRIM_FAMILY_REDUCE)
        return call->segmented ? CPRIM_REDUCE_SEGMENTS : CPRIM_REDUCE_WHOLE;
    return call->segmented ? CPRIM_SCAN_SEGMENTS : CPRIM_SCAN_WHOLE;
}

/* These kernels are large, so fewer folds have their own. */
static cprim_kernel built_in_kernel_for(const cprim_call *call)
{
    unsigned in = cprim_by_type(call->operands[CPRIM_ROLE_IN].type),
             out = cprim_by_type(call->operands[CPRIM_ROLE_OUT].type);
    if (in == out && call->op == CPRIM_SUM)
        return CPRIM_KERNEL_by_key_sum_8 + out;
    if (in == out && (call->op == CPRIM_MIN || call->op == CPRIM_MAX))
        return CPRIM_KERNEL_by_key_extremum_8 + cprim_by_width(bytes_of(call, CPRIM_ROLE_OUT));
    return CPRIM_KERNEL_by_key_any_8 + out;
}

static cprim_kernel kernel_for(cprim_context *ctx, const cprim_call *call)
{
    static const char *const folds[] = {CPRIM_KERNELS_by_key(CPRIM_ARGUMENTS_AS_TEXT)};
    if (!call->duties)
        return built_in_kernel_for(call);
    const char *fold = call->op != CPRIM_USER_OP
                           ? folds[built_in_kernel_for(call) - CPRIM_KERNEL_by_key_sum_8]
                       : cprim_cuda_has_initial(call) ? "itemwise<user_fold<user_op, true>>"
                                                      : "itemwise<user_fold<user_op, false>>";
    return cprim_cuda_user_kernel(ctx, call, "by_key", "by_key", "%s, %d, " CPRIM_FUNCTIONS_FORMAT, fold,
                                  (int)task_of(call), CPRIM_FUNCTIONS_OF(call));
}

void cprim_cuda_by_key(cprim_context *ctx, const cprim_call *call)
{
    cprim_kernel kernel = kernel_for(ctx, call);
    bool has_keys = cprim_has(call, CPRIM_ROLE_KEYS);
    cprim_by_key_args args = {.task = (uint8_t)task_of(call),
                              .with_total = call->with_total,
                              .out_keys = call->operands[CPRIM_ROLE_OUT_KEYS].data,
                              .room = cprim_cuda_room(call, CPRIM_ROLE(OUT) | CPRIM_ROLE(OUT_KEYS))};
    cprim_cuda_describe_fold(ctx, call, &args.fold);
    args.fold.exclusive = call->exclusive;
    cprim_marking_size size = size_of(ctx, call);
    cprim_marking_plan plan =
        cprim_cuda_plan_marking(ctx, call, &args.marking, has_keys ? CPRIM_ROLE_KEYS : CPRIM_ROLE_IN, size);
    args.marking.finds_runs = has_keys;
    if (has_keys)
        cprim_cuda_stage(&plan, 0, CPRIM_ROLE_KEYS, 0, bytes_of(call, CPRIM_ROLE_KEYS),
                         (uintptr_t)args.out_keys);
    cprim_cuda_stage(&plan, 1, CPRIM_ROLE_IN, 0, bytes_of(call, CPRIM_ROLE_IN), 0);
    if (result_bytes(call))
        args.results_offset = cprim_cuda_reserve_tile(&plan, result_bytes(call));
    if (call->segmented) {
        args.fold.segments = cprim_view_segments(call);
        args.has_gaps = args.fold.segments.has_gaps || call->row_pitch > call->row_length;
    }
    args.marking.board = cprim_cuda_take_board(ctx, plan.tiles, cprim_cuda_marking_board_bytes(size));
    if (stretch_bytes(ctx, call, plan.tiles)) {
        args.stretches = cprim_take_scratch(ctx, stretch_bytes(ctx, call, plan.tiles));
        args.stretch_count = (uint32_t)plan.tiles;
        cprim_cuda_launch(ctx, CPRIM_KERNEL_find_stretches_of_segments,
                          cprim_divide_up(plan.tiles, CPRIM_THREADS / 32), 0, &args);
    }
    cprim_cuda_launch_marking(ctx, &plan, kernel, sizeof args, args.stretches);
}
