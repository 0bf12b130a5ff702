/* Launch plans of run-length decode and batch copy. */
#include "backend_cuda/kernels/expand_args.h"
#include "backend_cuda/plan.h"

enum { SLOT_BYTES = CPRIM_SLOT_BYTES(sizeof(uint64_t)), SECOND_BOARD_BYTES = 2 * SLOT_BYTES };

typedef struct expansion {
    bool decodes;
    uint64_t runs, capacity;
    uint64_t item_bytes, window; /* the latter in items */
    cprim_tiling group;
    uint64_t least_fitted_group;
} expansion;

static expansion describe(const cprim_context *ctx, const cprim_call *call)
{
    expansion e = {.decodes = call->primitive == CPRIM_CALL_run_length_decode,
                   .runs = call->operands[CPRIM_ROLE_LENGTHS].count,
                   .group = cprim_cuda_tuning(ctx, call)->expand_group,
                   .least_fitted_group = cprim_cuda_tuning(ctx, call)->least_fitted_group};
    e.capacity = e.decodes ? call->operands[CPRIM_ROLE_OUT].count : CPRIM_LONGEST - 1;
    e.item_bytes = e.decodes ? cprim_key_bytes(call) : 1;
    e.window = cprim_greater(CPRIM_WINDOW_BYTES / e.item_bytes, 1);
    e.window = e.decodes ? cprim_lesser(e.window, CPRIM_LONGEST_WINDOW) : e.window;
    e.group.largest =
        (uint64_t)CPRIM_THREADS * (e.decodes ? CPRIM_DECODE_THREAD_RUNS : CPRIM_COPY_THREAD_RUNS);
    return e;
}

/* The most runs in a group. Where the output's size suggests that fewer would make groups light, it takes
 * fewer. */
static uint64_t longest_group(const expansion *e)
{
    for (uint64_t runs = e->group.largest; e->decodes && runs >= e->least_fitted_group; runs /= 2)
        if (e->capacity / cprim_divide_up(e->runs, runs) <= e->window * 3 / 4)
            return runs;
    return e->group.largest;
}

static size_t board_bytes(const expansion *e, uint64_t groups)
{
    return SECOND_BOARD_BYTES + (e->decodes ? CPRIM_LOOK_BACK_SLOTS(groups) : 1) * SLOT_BYTES;
}

static size_t list_bytes(uint64_t groups)
{
    return sizeof(uint64_t) + groups * sizeof(cprim_heavy_group);
}

size_t cprim_cuda_expand_need(const cprim_context *ctx, const cprim_call *call)
{
    expansion e = describe(ctx, call);
    /* A halved group has over a quarter of a window of output. */
    uint64_t fitted = e.decodes ? cprim_lesser(4 * e.capacity / e.window, e.runs / e.least_fitted_group) : 0;
    uint64_t groups = cprim_greater(cprim_most_tiles(&e.group, e.runs), fitted) + 1;
    return cprim_scratch_piece(board_bytes(&e, groups)) + cprim_scratch_piece(list_bytes(groups));
}

static uint32_t shift_within(uint64_t limit)
{
    return 63 - (uint32_t)__builtin_clzll(limit | 1);
}

static void expand(cprim_context *ctx, const cprim_call *call, cprim_kernel kernel, cprim_expand_args args,
                   size_t shared_bytes)
{
    expansion e = describe(ctx, call);
    bool is_one_group = e.runs <= e.group.largest;
    uint64_t longest = is_one_group ? e.group.largest : longest_group(&e);
    uint64_t group_runs = is_one_group ? longest : cprim_lesser(cprim_tile_size(&e.group, e.runs), longest);
    args.runs = cprim_view_length(call, CPRIM_ROLE_LENGTHS);
    args.lengths = cprim_view_lengths(call);
    args.in = call->operands[CPRIM_ROLE_IN].data;
    args.capacity = e.capacity;
    args.faults = ctx->job.faults;
    args.group_shift = shift_within(2 * group_runs - 1);
    args.grain_shift = shift_within(cprim_cuda_tuning(ctx, call)->expand_grain_bytes / e.item_bytes);
    args.groups_ahead = (uint32_t)cprim_cuda_of(ctx)->limits.processors * (e.decodes ? 2 : 1);
    args.window_grains = (uint32_t)(e.window >> args.grain_shift);
    args.longest_light = (uint32_t)((e.window << args.group_shift) / longest);

    uint64_t groups = cprim_greater(cprim_divide_up(e.runs, (uint64_t)1 << args.group_shift), 1);
    uint64_t resident = (uint64_t)cprim_cuda_of(ctx)->limits.processors *
                        (e.decodes ? CPRIM_DECODE_RESIDENT : CPRIM_COPY_RESIDENT);
    uint64_t dealers = cprim_lesser(resident, (e.capacity >> args.grain_shift) + groups);
    args.boards[0] = args.boards[1] =
        cprim_cuda_take_board(ctx, cprim_greater(dealers, groups), board_bytes(&e, groups));
    if (!is_one_group) {
        args.tally = cprim_take_scratch(ctx, list_bytes(groups));
        if (!args.tally)
            return;
        args.heavy = (cprim_heavy_group *)(args.tally + 1);
        args.boards[0].words += SECOND_BOARD_BYTES / sizeof(uint64_t);
        cprim_cuda_launch(ctx, kernel, cprim_cuda_blocks_for(ctx, &args.runs, groups), shared_bytes, &args);
    }
    args.is_second = true;
    if (is_one_group || e.capacity > args.longest_light)
        cprim_cuda_launch_shaped(
            ctx, kernel, (cprim_launch_shape){dealers, CPRIM_THREADS, shared_bytes, !is_one_group}, &args);
}

void cprim_cuda_decode(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN], *out = &call->operands[CPRIM_ROLE_OUT];
    size_t size = cprim_size_of(in->type);
    cprim_expand_args args = {.out = out->data,
                              .count = cprim_view_count_output(call, CPRIM_ROLE_OUT_COUNT),
                              .item =
                                  cprim_cuda_item_shape(size, (uintptr_t)in->data | (uintptr_t)out->data)};
    if (args.item.units == 1 && size <= sizeof(uint64_t))
        expand(ctx, call, CPRIM_KERNEL_decode_unit_8 + cprim_by_width(size), args,
               size * CPRIM_THREADS * CPRIM_DECODE_THREAD_RUNS + CPRIM_TILE_PADDING);
    else
        expand(ctx, call, CPRIM_KERNEL_decode_any, args, 0);
}

void cprim_cuda_batch_copy(cprim_context *ctx, const cprim_call *call)
{
    expand(ctx, call, CPRIM_KERNEL_batch_copy,
           (cprim_expand_args){.out = call->operands[CPRIM_ROLE_IN_B].data}, 0);
}
