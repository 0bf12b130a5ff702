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
    uint64_t threads = cprim_most_tiles(&cprim_cuda_tuning.fill, vectors) * CPRIM_THREADS;
    /* The pattern repeats after as many vectors as an item has units. */
    args.stride = cprim_round_up(threads, cprim_cuda_item_shape(args.item_bytes, 0).units);
    cprim_cuda_launch(ctx, CPRIM_KERNEL_fill_bytes,
                      cprim_divide_up(cprim_lesser(args.stride, vectors), CPRIM_THREADS), 0, &args);
}

static uint64_t blocks_for(uint64_t units)
{
    return cprim_divide_up(units, (uint64_t)CPRIM_THREADS * CPRIM_MOVE_THREAD_UNITS);
}

/* Returns the kernel's place in CPRIM_BY_UNIT. */
static unsigned describe_move(cprim_context *ctx, const cprim_call *call, cprim_role indexed,
                              cprim_move_args *args)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN], *indices = &call->operands[CPRIM_ROLE_INDICES];
    void *out = call->operands[CPRIM_ROLE_OUT].data;
    cprim_item_shape shape =
        cprim_cuda_item_shape(cprim_size_of(in->type), (uintptr_t)in->data | (uintptr_t)out);
    *args = (cprim_move_args){.in = in->data,
                              .indices = indices->data,
                              .out = out,
                              .count = call->count,
                              .bound = cprim_index_bound(indices->type, call->operands[indexed].count),
                              .item_units = shape.units,
                              .faults = ctx->job.faults,
                              .wide = cprim_size_of(indices->type) == 8};
    return cprim_by_width(shape.unit_bytes);
}

void cprim_cuda_gather(cprim_context *ctx, const cprim_call *call)
{
    cprim_move_args args;
    unsigned unit = describe_move(ctx, call, CPRIM_ROLE_IN, &args);
    cprim_cuda_launch(ctx, CPRIM_KERNEL_gather_unit_8 + unit, blocks_for(args.count * args.item_units), 0,
                      &args);
}

/* Any opaque item may lie where it takes several stores. */
size_t cprim_cuda_scatter_need(const cprim_call *call)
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
        cprim_cuda_launch(ctx, CPRIM_KERNEL_claim_owners, blocks_for(args.count), 0, &args);
    }
    cprim_cuda_launch(ctx, CPRIM_KERNEL_scatter_unit_8 + unit, blocks_for(args.count * args.item_units), 0,
                      &args);
}
