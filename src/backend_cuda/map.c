/* Launch plans of transform and adjacent difference with users' functions. */
#include "backend_cuda/kernels/map_args.h"
#include "backend_cuda/plan.h"

static bool is_stored(const cprim_call *call, cprim_role role)
{
    return cprim_has(call, role) && !((call->scalars | call->computed) & CPRIM_BIT(role));
}

/* An operand's kind in map.cu. */
static const char *kind_of(const cprim_call *call, cprim_role role)
{
    bool is_first = role == CPRIM_ROLE_IN, is_broadcast = call->scalars & CPRIM_BIT(role);
    if (call->computed & CPRIM_BIT(role))
        return "computed<user_input>";
    if (is_stored(call, role))
        return is_first ? "stored<user_op::First>" : "stored<user_op::Second>";
    if (is_broadcast)
        return is_first ? "broadcast<user_op::First>" : "broadcast<user_op::Second>";
    return "absent";
}

static size_t stored_bytes(const cprim_call *call, cprim_role role)
{
    return is_stored(call, role) ? cprim_size_of(call->operands[role].type) : 0;
}

static uint32_t room_for(const cprim_map_args *args, size_t item_bytes)
{
    return (uint32_t)cprim_round_up(args->tile_items * item_bytes + CPRIM_TILE_PADDING, 128);
}

/* Tiles are whole rows of the block's threads, or half rows where items are large. */
static uint32_t tile_items_for(const cprim_tiling *tiling, uint64_t count, size_t item_bytes)
{
    uint64_t items = cprim_tile_size(tiling, count * item_bytes) / cprim_greater(item_bytes, 1);
    return (uint32_t)(items >= CPRIM_THREADS ? items - items % CPRIM_THREADS : CPRIM_THREADS / 2);
}

static cprim_map_args args_of(const cprim_context *ctx, const cprim_call *call, const cprim_tiling *tiling)
{
    size_t a_bytes = stored_bytes(call, CPRIM_ROLE_IN), b_bytes = stored_bytes(call, CPRIM_ROLE_IN_B);
    size_t widest = cprim_greater(stored_bytes(call, CPRIM_ROLE_OUT), cprim_greater(a_bytes, b_bytes));
    cprim_map_args args = {
        .operands = {call->operands[CPRIM_ROLE_IN].data, call->operands[CPRIM_ROLE_IN_B].data},
        .broadcasts = {cprim_cuda_user_input(call, CPRIM_ROLE_IN),
                       cprim_cuda_user_input(call, CPRIM_ROLE_IN_B)},
        .out = call->operands[CPRIM_ROLE_OUT].data,
        .length = cprim_view_length(call, CPRIM_ROLE_OUT),
        .faults = ctx->job.faults,
        .tile_items = tile_items_for(tiling, call->count, widest),
        .right = call->right,
        .computed = cprim_cuda_computation(call)};
    args.b_offset = room_for(&args, a_bytes);
    args.out_offset = args.b_offset + room_for(&args, b_bytes);
    return args;
}

static uint64_t blocks_for(const cprim_context *ctx, const cprim_call *call, const cprim_map_args *args)
{
    return cprim_cuda_blocks_for(ctx, &args->length, cprim_divide_up(call->count, args->tile_items));
}

static void launch(cprim_context *ctx, const cprim_call *call, cprim_kernel kernel, cprim_map_args *args)
{
    cprim_cuda_launch(ctx, kernel, blocks_for(ctx, call, args),
                      args->out_offset + room_for(args, stored_bytes(call, CPRIM_ROLE_OUT)), args);
}

static void map(cprim_context *ctx, const cprim_call *call)
{
    cprim_kernel kernel =
        cprim_cuda_user_kernel(ctx, call, "map", "map", "%s, %s, %s",
                               call->op == CPRIM_USER_OP ? "user_op" : "unchanged<user_input>",
                               kind_of(call, CPRIM_ROLE_IN), kind_of(call, CPRIM_ROLE_IN_B));
    cprim_map_args args = args_of(ctx, call, &cprim_cuda_tuning(ctx, call)->elementwise);
    launch(ctx, call, kernel, &args);
}

static cprim_roles either_operand(const cprim_call *call)
{
    (void)call;
    return CPRIM_ROLE(IN) | CPRIM_ROLE(IN_B);
}

const cprim_family_entry cprim_cuda_map = {.run = map, .duties = CPRIM_DUTY(OP), .fuses = either_operand};

/* The tickets, and then a slot for each tile. */
static size_t board_bytes(const cprim_call *call, uint64_t tiles)
{
    return (tiles + 1) * CPRIM_SLOT_BYTES(cprim_key_bytes(call));
}

/* Rounding to whole rows takes less than half of a tile. */
static size_t difference_need(const cprim_context *ctx, const cprim_call *call)
{
    const cprim_tiling *tiling = &cprim_cuda_tuning(ctx, call)->user_difference_in_place;
    uint64_t fewest_items = tile_items_for(tiling, 1, cprim_key_bytes(call));
    uint64_t most_items = tile_items_for(tiling, UINT32_MAX, cprim_key_bytes(call));
    uint64_t tiles =
        cprim_greater(cprim_lesser(cprim_divide_up(call->count, fewest_items), 2 * tiling->tiles),
                      cprim_divide_up(call->count, most_items));
    return tiles > 1 ? cprim_scratch_piece(board_bytes(call, tiles)) : 0;
}

static void difference(cprim_context *ctx, const cprim_call *call)
{
    cprim_kernel kernel = cprim_cuda_user_kernel(ctx, call, "map", "difference", "user_op");
    bool in_place = call->operands[CPRIM_ROLE_IN].data == call->operands[CPRIM_ROLE_OUT].data;
    cprim_map_args args = args_of(ctx, call,
                                  in_place ? &cprim_cuda_tuning(ctx, call)->user_difference_in_place
                                           : &cprim_cuda_tuning(ctx, call)->elementwise);
    uint64_t tiles = cprim_divide_up(call->count, args.tile_items);
    if (in_place)
        args.board = cprim_cuda_take_board(ctx, tiles, board_bytes(call, tiles));
    launch(ctx, call, kernel, &args);
}

const cprim_family_entry cprim_cuda_user_difference = {
    .need = difference_need, .run = difference, .duties = CPRIM_DUTY(OP)};
