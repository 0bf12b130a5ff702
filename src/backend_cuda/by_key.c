/* The launch plan of reduce by key, scan by key and segmented scan. */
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

static size_t staged_bytes(const cprim_call *call)
{
    return bytes_of(call, CPRIM_ROLE_KEYS) + bytes_of(call, CPRIM_ROLE_IN) + result_bytes(call);
}

static uint64_t steps(const cprim_call *call)
{
    return call->operands[CPRIM_ROLE_IN].count + call->segment_count;
}

size_t cprim_cuda_by_key_need(const cprim_call *call)
{
    return cprim_cuda_marking_need(steps(call), staged_bytes(call));
}

/* These kernels are large, so fewer folds have their own. */
static cprim_kernel kernel_for(const cprim_call *call)
{
    unsigned in = cprim_by_type(call->operands[CPRIM_ROLE_IN].type),
             out = cprim_by_type(call->operands[CPRIM_ROLE_OUT].type);
    if (in == out && call->op == CPRIM_SUM)
        return CPRIM_KERNEL_by_key_sum_8 + out;
    if (in == out && (call->op == CPRIM_MIN || call->op == CPRIM_MAX))
        return CPRIM_KERNEL_by_key_extremum_8 + cprim_by_width(bytes_of(call, CPRIM_ROLE_OUT));
    return CPRIM_KERNEL_by_key_any_8 + out;
}

void cprim_cuda_by_key(cprim_context *ctx, const cprim_call *call)
{
    cprim_by_key_args args = {.reduces = cprim_has(call, CPRIM_ROLE_OUT_COUNT),
                              .out_keys = call->operands[CPRIM_ROLE_OUT_KEYS].data,
                              .room = cprim_cuda_room(call, CPRIM_ROLE(OUT) | CPRIM_ROLE(OUT_KEYS))};
    cprim_cuda_describe_fold(ctx, call, &args.fold);
    args.fold.exclusive = call->exclusive;
    cprim_marking_plan plan =
        cprim_cuda_plan_marking(ctx, call, &args.marking, call->segmented ? CPRIM_ROLE_IN : CPRIM_ROLE_KEYS,
                                steps(call), staged_bytes(call));
    if (call->segmented) {
        args.fold.segments = cprim_view_segments(call);
        args.has_gaps = args.fold.segments.has_gaps || call->row_pitch > call->row_length;
    } else {
        args.marking.finds_runs = true;
        cprim_cuda_stage(&plan, 0, &call->operands[CPRIM_ROLE_KEYS], 0, bytes_of(call, CPRIM_ROLE_KEYS),
                         (uintptr_t)args.out_keys);
    }
    cprim_cuda_stage(&plan, 1, &call->operands[CPRIM_ROLE_IN], 0, bytes_of(call, CPRIM_ROLE_IN), 0);
    if (result_bytes(call))
        args.results_offset = cprim_cuda_reserve_tile(&plan, result_bytes(call));
    args.marking.board = cprim_cuda_take_board(
        ctx, plan.tiles, cprim_cuda_marking_board_bytes(steps(call), staged_bytes(call)));
    cprim_cuda_launch_marking(ctx, &plan, kernel_for(call), false);
}
