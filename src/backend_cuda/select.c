/* Launch plans of select, partition and unique. */
#include "backend_cuda/marking.h"

/* Larger items move a slice at a time, a launch for each, as every tile must fit on chip to move in place. */
enum { SLICE_BYTES = 32 << 10 };

static const cprim_role part_roles[] = {CPRIM_ROLE_OUT, CPRIM_ROLE_OUT_B, CPRIM_ROLE_OUT_C};

static unsigned test_count(const cprim_call *call)
{
    return call->primitive == CPRIM_CALL_partition3
               ? 2
               : cprim_has(call, CPRIM_ROLE_CONDITION) || call->duties & CPRIM_DUTY(TEST);
}

static bool is_partition(const cprim_call *call)
{
    return call->primitive == CPRIM_CALL_partition || call->primitive == CPRIM_CALL_partition3;
}

static bool is_joint(const cprim_call *call)
{
    return is_partition(call) && !cprim_has(call, CPRIM_ROLE_OUT_B);
}

static bool compares_items(const cprim_call *call)
{
    return test_count(call) == 0 || call->tests[0] != CPRIM_FLAGGED || call->tests[1] != CPRIM_FLAGGED;
}

/* Of the one input that may be opaque. */
static size_t payload_bytes(const cprim_call *call)
{
    return cprim_size_of(
        call->operands[cprim_has(call, CPRIM_ROLE_VALUES) ? CPRIM_ROLE_VALUES : CPRIM_ROLE_IN].type);
}

static cprim_marking_size size_of(const cprim_context *ctx, const cprim_call *call, bool moves)
{
    size_t bytes = cprim_has(call, CPRIM_ROLE_VALUES) ? cprim_key_bytes(call) : 0;
    for (unsigned test = 0; test < test_count(call); test++)
        bytes += call->tests[test] == CPRIM_FLAGGED;
    bytes += moves || compares_items(call) ? cprim_lesser(payload_bytes(call), SLICE_BYTES) : 0;
    return (cprim_marking_size){&cprim_cuda_tuning(ctx, call)->select, call->operands[CPRIM_ROLE_IN].count,
                                bytes, CPRIM_MOST_ROUNDS, CPRIM_TOTAL_BYTES};
}

/* A joint partition has a second board for its counting launch, which may still be running. */
static size_t board_bytes(const cprim_context *ctx, const cprim_call *call)
{
    return cprim_cuda_marking_board_bytes(size_of(ctx, call, true)) << is_joint(call);
}

size_t cprim_cuda_select_need(const cprim_context *ctx, const cprim_call *call)
{
    return cprim_scratch_piece(board_bytes(ctx, call));
}

static cprim_marking_plan plan_tests(cprim_context *ctx, const cprim_call *call, cprim_select_args *args,
                                     bool moves)
{
    *args = (cprim_select_args){.tests = {call->tests[0], call->tests[1]}};
    cprim_marking_plan plan =
        cprim_cuda_plan_marking(ctx, call, &args->marking, CPRIM_ROLE_IN, size_of(ctx, call, moves));
    args->marking.finds_runs = test_count(call) == 0;
    for (unsigned test = 0; test < test_count(call); test++)
        if (call->tests[test] == CPRIM_FLAGGED)
            cprim_cuda_stage(&plan, 1 + test, CPRIM_ROLE_CONDITION + test, 0, 1, 0);
        else
            args->values[test] = cprim_cuda_input(call, CPRIM_ROLE_CONDITION + test);
    return plan;
}

/* The slice from start on. Keys with values move with the last, because until then they are needed in place.
 */
static void plan_moves(const cprim_call *call, cprim_marking_plan *plan, cprim_select_args *args,
                       size_t start)
{
    const cprim_operand *operands = call->operands, *indices = &operands[CPRIM_ROLE_OUT_INDICES];
    size_t bytes = cprim_lesser(payload_bytes(call) - start, SLICE_BYTES);
    uintptr_t outputs = 0;
    args->is_joint = is_joint(call);
    args->parts = is_partition(call) ? (uint8_t)(test_count(call) + 1) : 1;
    args->moved_arrays = 1 + cprim_has(call, CPRIM_ROLE_VALUES);
    for (unsigned part = 0; part < args->parts; part++) {
        cprim_role role = args->is_joint ? CPRIM_ROLE_OUT : part_roles[part];
        args->rooms[part] =
            cprim_cuda_room(call, CPRIM_BIT(role) | CPRIM_ROLE(OUT_VALUES) | CPRIM_ROLE(OUT_INDICES));
        args->outs[part] = operands[role].count
                               ? (char *)operands[role].data + (args->moved_arrays == 1 ? start : 0)
                               : nullptr;
        outputs |= (uintptr_t)args->outs[part];
    }
    args->indices = indices->data;
    args->wide_indices = cprim_size_of(indices->type) == 8;
    if (args->moved_arrays == 1) {
        if (cprim_has(call, CPRIM_ROLE_OUT) || compares_items(call))
            cprim_cuda_stage(plan, 0, CPRIM_ROLE_IN, start, bytes, outputs);
        return;
    }
    if (start + bytes < payload_bytes(call))
        args->outs[0] = nullptr;
    args->outs[1] = args->rooms[0] ? (char *)operands[CPRIM_ROLE_OUT_VALUES].data + start : nullptr;
    cprim_cuda_stage(plan, 0, CPRIM_ROLE_IN, 0, cprim_key_bytes(call), outputs);
    cprim_cuda_stage(plan, 1, CPRIM_ROLE_VALUES, start, bytes, (uintptr_t)args->outs[1]);
}

static bool is_comparison(unsigned test)
{
    return test != CPRIM_FLAGGED && test != CPRIM_SATISFYING;
}

static cprim_kernel kernel_for(cprim_context *ctx, const cprim_call *call)
{
    bool reads_numbers = is_comparison(call->tests[0]) || is_comparison(call->tests[1]) ||
                         (test_count(call) == 0 && !(call->duties & CPRIM_DUTY(ORDER)));
    size_t bytes = reads_numbers ? cprim_key_bytes(call) : 1;
    bool has_two = test_count(call) == 2;
    if (call->duties)
        return cprim_cuda_user_kernel(ctx, call, "select", "select", "uint%zu_t, %d, " CPRIM_FUNCTIONS_FORMAT,
                                      8 * bytes, 1 + has_two, CPRIM_FUNCTIONS_OF(call));
    return (has_two ? CPRIM_KERNEL_select_two_tests_8 : CPRIM_KERNEL_select_one_test_8) +
           cprim_by_width(bytes);
}

/* Where the rest begins is known only once every item has been tested. */
static void count_parts(cprim_context *ctx, const cprim_call *call, cprim_kernel kernel, cprim_board board)
{
    cprim_select_args args;
    cprim_marking_plan plan = plan_tests(ctx, call, &args, false);
    if (compares_items(call))
        cprim_cuda_stage(&plan, 0, CPRIM_ROLE_IN, 0, cprim_key_bytes(call), 0);
    if (board.words)
        args.marking.board =
            (cprim_board){board.words + board_bytes(ctx, call) / 2 / sizeof *board.words, board.tag};
    cprim_cuda_launch_marking(ctx, &plan, kernel, sizeof args, false);
}

void cprim_cuda_select(cprim_context *ctx, const cprim_call *call)
{
    cprim_kernel kernel = kernel_for(ctx, call);
    bool moves = cprim_has(call, CPRIM_ROLE_OUT);
    cprim_board board = {0};
    for (size_t start = 0; start < (moves ? payload_bytes(call) : 1) && cprim_is_ok(ctx);
         start += SLICE_BYTES) {
        cprim_select_args args;
        cprim_marking_plan plan = plan_tests(ctx, call, &args, moves);
        plan_moves(call, &plan, &args, start);
        if (start == 0)
            board = cprim_cuda_take_board(ctx, plan.tiles, board_bytes(ctx, call));
        else
            cprim_cuda_clear_board(ctx, board, board_bytes(ctx, call));
        if (start == 0 && args.is_joint)
            count_parts(ctx, call, kernel, board);
        args.marking.board = board;
        cprim_cuda_launch_marking(ctx, &plan, kernel, sizeof args, start == 0 && args.is_joint);
    }
}
