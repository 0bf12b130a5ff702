/* Launch plans of transform, adjacent difference and iota. */
#include "backend_cuda/plan.h"

static size_t widest_item(const cprim_call *call)
{
    const cprim_operand *arrays = call->operands;
    return cprim_greater(cprim_size_of(arrays[CPRIM_ROLE_OUT].type),
                         cprim_greater(cprim_size_of(arrays[CPRIM_ROLE_IN].type),
                                       cprim_size_of(arrays[CPRIM_ROLE_IN_B].type)));
}

static cprim_elementwise_args args_of(const cprim_context *ctx, const cprim_call *call,
                                      const cprim_tiling *tiling, cprim_role a, cprim_role b)
{
    cprim_tiled_input input = cprim_cuda_tile_input(cprim_view_length(call, CPRIM_ROLE_OUT), false, tiling,
                                                    widest_item(call), tiling->smallest);
    return (cprim_elementwise_args){.a = cprim_cuda_input(call, a),
                                    .b = cprim_cuda_input(call, b),
                                    .out = call->operands[CPRIM_ROLE_OUT].data,
                                    .cut = cprim_known_cut(&input),
                                    .input = input,
                                    .faults = ctx->job.faults,
                                    .a_type = (uint8_t)call->operands[a].type,
                                    .b_type = (uint8_t)call->operands[b].type,
                                    .out_type = (uint8_t)call->operands[CPRIM_ROLE_OUT].type,
                                    .op = (uint8_t)call->op};
}

/* The kernel's place in CPRIM_ELEMENTWISE. */
static unsigned variant_of(const cprim_elementwise_args *args)
{
    unsigned out = cprim_by_type(args->out_type);
    bool needs_converting =
        cprim_by_type(args->a_type) != out || (args->b_type && cprim_by_type(args->b_type) != out);
    return out + (needs_converting ? CPRIM_KERNEL_transform_any_8 - CPRIM_KERNEL_transform_same_8 : 0);
}

static uint32_t shared_bytes(const cprim_elementwise_args *args, cprim_type type, bool is_broadcast)
{
    return (is_broadcast ? 0 : args->input.full.tile_items * (uint32_t)cprim_size_of(type)) +
           CPRIM_TILE_PADDING;
}

static uint64_t blocks_for(const cprim_context *ctx, const cprim_elementwise_args *args)
{
    return cprim_cuda_striding_blocks(ctx, args->input.length.live, cprim_cuda_tiles_of(&args->input),
                                      CPRIM_LIGHT_RESIDENT);
}

void cprim_cuda_transform(cprim_context *ctx, const cprim_call *call)
{
    cprim_elementwise_args args =
        args_of(ctx, call, &cprim_cuda_tuning(ctx, call)->elementwise, CPRIM_ROLE_IN, CPRIM_ROLE_IN_B);
    args.a_is_broadcast = call->scalars & CPRIM_BIT(CPRIM_ROLE_IN);
    args.b_is_broadcast = (call->scalars & CPRIM_BIT(CPRIM_ROLE_IN_B)) || !args.b_type; /* or unused */
    args.is_direct = !(call->scalars & (CPRIM_ROLE(IN) | CPRIM_ROLE(IN_B))) &&
                     call->count * widest_item(call) <= cprim_cuda_tuning(ctx, call)->direct_bytes;
    args.b_offset = shared_bytes(&args, args.a_type, args.a_is_broadcast);
    cprim_cuda_launch(ctx, CPRIM_KERNEL_transform_same_8 + variant_of(&args), blocks_for(ctx, &args),
                      args.b_offset + shared_bytes(&args, args.b_type, args.b_is_broadcast), &args);
}

static size_t neighbour_board_bytes(uint64_t tiles)
{
    return (tiles + 1) * CPRIM_SLOT_BYTES(sizeof(uint64_t));
}

size_t cprim_cuda_adjacent_difference_need(const cprim_context *ctx, const cprim_call *call)
{
    uint64_t tiles =
        cprim_most_tiles(&cprim_cuda_tuning(ctx, call)->difference_in_place, call->count * widest_item(call));
    return tiles > 1 ? cprim_scratch_piece(neighbour_board_bytes(tiles)) : 0;
}

void cprim_cuda_adjacent_difference(cprim_context *ctx, const cprim_call *call)
{
    bool in_place = call->operands[CPRIM_ROLE_IN].data == call->operands[CPRIM_ROLE_OUT].data;
    const cprim_tiling *tiling = in_place ? &cprim_cuda_tuning(ctx, call)->difference_in_place
                                          : &cprim_cuda_tuning(ctx, call)->elementwise;
    cprim_elementwise_args args = args_of(ctx, call, tiling, CPRIM_ROLE_IN, CPRIM_ROLE_IN_B);
    uint64_t tiles = cprim_cuda_tiles_of(&args.input);
    args.right = call->right;
    if (in_place)
        args.board = cprim_cuda_take_board(ctx, tiles, neighbour_board_bytes(tiles));
    cprim_cuda_launch(ctx, CPRIM_KERNEL_adjacent_difference_same_8 + variant_of(&args),
                      blocks_for(ctx, &args), shared_bytes(&args, args.a_type, false), &args);
}

void cprim_cuda_iota(cprim_context *ctx, const cprim_call *call)
{
    cprim_elementwise_args args =
        args_of(ctx, call, &cprim_cuda_tuning(ctx, call)->elementwise, CPRIM_ROLE_INITIAL, CPRIM_ROLE_IN);
    cprim_cuda_launch(ctx, CPRIM_KERNEL_iota_of_8 + cprim_by_type(args.out_type), blocks_for(ctx, &args), 0,
                      &args);
}
