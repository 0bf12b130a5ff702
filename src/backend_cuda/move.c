/* Launch plans of fill, gather and scatter. */
#include "backend_cuda/plan.h"

void cprim_cuda_fill(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *out = &call->operands[CPRIM_ROLE_OUT];
    cprim_fill_args args = {.value = cprim_cuda_input(call, CPRIM_ROLE_IN),
                            .out = out->data,
                            .bytes = cprim_operand_bytes(out),
                            .item_bytes = cprim_size_of(out->type)};
    args.is_repeated_word = !args.value.data && cprim_is_number(out->type);
    if (args.is_repeated_word)
        args.value.bits *= UINT64_MAX / cprim_all_bits(out->type);
    uint64_t vectors = cprim_divide_up(args.bytes, 16);
    uint64_t threads = cprim_most_tiles(&cprim_cuda_tuning(ctx, call)->fill, vectors) * CPRIM_THREADS;
    /* The pattern repeats after as many vectors as an item has units. */
    args.stride = cprim_round_up(threads, cprim_cuda_item_shape(args.item_bytes, 0).units);
    cprim_cuda_launch(ctx, CPRIM_KERNEL_fill_bytes,
                      cprim_divide_up(cprim_lesser(args.stride, vectors), CPRIM_THREADS), 0, &args);
}

static void launch_move(cprim_context *ctx, cprim_kernel kernel, uint64_t item_units, cprim_move_args *args)
{
    uint64_t tiles = cprim_divide_up(args->length.capacity * item_units,
                                     (uint64_t)CPRIM_THREADS * CPRIM_MOVE_THREAD_UNITS);
    cprim_cuda_launch(
        ctx, kernel,
        cprim_cuda_striding_blocks(ctx, args->length.live, cprim_greater(tiles, 1), CPRIM_LIGHT_RESIDENT), 0,
        args);
}

/* Returns the kernel's place in CPRIM_BY_UNIT. */
static unsigned describe_move(cprim_context *ctx, const cprim_call *call, cprim_role indexed,
                              cprim_move_args *args)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN], *indices = &call->operands[CPRIM_ROLE_INDICES];
    void *out = call->operands[CPRIM_ROLE_OUT].data;
    cprim_item_shape shape =
        cprim_cuda_item_shape(cprim_size_of(in->type), (uintptr_t)in->data | (uintptr_t)out);
    bool has_indices = cprim_has(call, CPRIM_ROLE_INDICES);
    *args = (cprim_move_args){
        .in = in->data,
        .indices = indices->data,
        .out = out,
        .length = cprim_view_length(call, has_indices ? CPRIM_ROLE_INDICES : CPRIM_ROLE_OUT),
        .indexed_length = cprim_view_length(call, indexed),
        .bound = cprim_index_bound(has_indices ? indices->type : CPRIM_I64, call->operands[indexed].count),
        .item_units = shape.units,
        .faults = ctx->job.faults,
        .wide = cprim_size_of(indices->type) == 8};
    return cprim_by_width(shape.unit_bytes);
}

/* kernel is the first of its list, and unit the place in that. */
static void move(cprim_context *ctx, const cprim_call *call, cprim_kernel kernel, unsigned unit,
                 cprim_move_args *args)
{
    uint64_t count = args->length.capacity;
    args->scatters = kernel == CPRIM_KERNEL_scatter_unit_8;
    if (args->item_units == 1 && args->indices && !(call->present & CPRIM_LIVE_ROLES) &&
        count <= cprim_cuda_tuning(ctx, call)->single_move_items)
        cprim_cuda_launch(ctx, CPRIM_KERNEL_move_single_unit_8 + unit, cprim_divide_up(count, CPRIM_THREADS),
                          0, args);
    else
        launch_move(ctx, kernel + unit, args->item_units, args);
}

void cprim_cuda_gather(cprim_context *ctx, const cprim_call *call)
{
    cprim_move_args args;
    unsigned unit = describe_move(ctx, call, CPRIM_ROLE_IN, &args);
    move(ctx, call, CPRIM_KERNEL_gather_unit_8, unit, &args);
}

/* Any opaque item may lie where it takes several stores. */
size_t cprim_cuda_scatter_need(const cprim_context *, const cprim_call *call)
{
    const cprim_operand *out = &call->operands[CPRIM_ROLE_OUT];
    return cprim_is_number(out->type) ? 0 : cprim_scratch_piece(out->count * sizeof(uint64_t));
}

void cprim_cuda_scatter(cprim_context *ctx, const cprim_call *call)
{
    cprim_move_args args;
    unsigned unit = describe_move(ctx, call, CPRIM_ROLE_OUT, &args);
    if (args.item_units > 1 && args.bound > 0) {
        args.owners = cprim_take_scratch(ctx, args.bound * sizeof *args.owners);
        launch_move(ctx, CPRIM_KERNEL_claim_owners, 1, &args);
    }
    move(ctx, call, CPRIM_KERNEL_scatter_unit_8, unit, &args);
}
