/* The launch plan of run-length encode. */
#include "backend_cuda/marking.h"

static cprim_marking_size size_of(const cprim_context *ctx, const cprim_call *call)
{
    return (cprim_marking_size){&cprim_cuda_tuning(ctx, call)->run_length,
                                call->operands[CPRIM_ROLE_IN].count, cprim_key_bytes(call), CPRIM_MOST_ROUNDS,
                                CPRIM_TOTAL_BYTES};
}

size_t cprim_cuda_run_length_need(const cprim_context *ctx, const cprim_call *call)
{
    return cprim_scratch_piece(cprim_cuda_marking_board_bytes(size_of(ctx, call)));
}

static cprim_kernel kernel_for(cprim_context *ctx, const cprim_call *call)
{
    if (call->duties & CPRIM_DUTY(ORDER))
        return cprim_cuda_user_kernel(ctx, call, "run_length", "run_length",
                                      "user_order::First, " CPRIM_FUNCTIONS_FORMAT, CPRIM_FUNCTIONS_OF(call));
    if (call->duties)
        return cprim_cuda_user_kernel(ctx, call, "run_length", "run_length",
                                      "uint%zu_t, " CPRIM_FUNCTIONS_FORMAT, 8 * cprim_key_bytes(call),
                                      CPRIM_FUNCTIONS_OF(call));
    return CPRIM_KERNEL_run_length_key_8 + cprim_by_width(cprim_key_bytes(call));
}

void cprim_cuda_run_length(cprim_context *ctx, const cprim_call *call)
{
    cprim_kernel kernel = kernel_for(ctx, call);
    const cprim_operand *offsets = &call->operands[CPRIM_ROLE_OUT_INDICES];
    size_t bytes = cprim_key_bytes(call);
    cprim_run_length_args args = {
        .repeats_only = call->repeats_only,
        .wide_offsets = cprim_size_of(offsets->type) == 8,
        .out = call->operands[CPRIM_ROLE_OUT].data,
        .offsets = offsets->data,
        .lengths = cprim_view_count_output(call, CPRIM_ROLE_OUT_VALUES),
        .room = cprim_cuda_room(call, CPRIM_ROLE(OUT) | CPRIM_ROLE(OUT_VALUES) | CPRIM_ROLE(OUT_INDICES))};
    cprim_marking_plan plan =
        cprim_cuda_plan_marking(ctx, call, &args.marking, CPRIM_ROLE_IN, size_of(ctx, call));
    args.marking.finds_runs = true;
    cprim_cuda_stage(&plan, 0, CPRIM_ROLE_IN, 0, bytes, 0);
    args.marking.board =
        cprim_cuda_take_board(ctx, plan.tiles, cprim_cuda_marking_board_bytes(size_of(ctx, call)));
    cprim_cuda_launch_marking(ctx, &plan, kernel, sizeof args, false);
}
