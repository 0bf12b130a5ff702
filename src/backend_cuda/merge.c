#include "backend_cuda/plan.h"

void cprim_cuda_merge(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *arrays = call->operands;
    size_t key_bytes = cprim_size_of(arrays[CPRIM_ROLE_IN].type);
    unsigned width = cprim_by_width(key_bytes);
    cprim_merge_args args = {
        .a = arrays[CPRIM_ROLE_IN].data,
        .b = arrays[CPRIM_ROLE_IN_B].data,
        .a_values = arrays[CPRIM_ROLE_VALUES].data,
        .b_values = arrays[CPRIM_ROLE_VALUES_B].data,
        .out = arrays[CPRIM_ROLE_OUT].data,
        .out_values = arrays[CPRIM_ROLE_OUT_VALUES].data,
        .a_count = arrays[CPRIM_ROLE_IN].count,
        .b_count = arrays[CPRIM_ROLE_IN_B].count,
        .order = cprim_sort_order(arrays[CPRIM_ROLE_IN].type, call->descending),
        .thread_items = (uint32_t)(cprim_tile_size(&cprim_cuda_tuning.merge[width], call->count) / CPRIM_THREADS) | 1};
    args.value = cprim_cuda_item_shape(cprim_size_of(arrays[CPRIM_ROLE_VALUES].type),
                                       (uintptr_t)args.a_values | (uintptr_t)args.b_values | (uintptr_t)args.out_values);
    uint32_t tile_items = args.thread_items * CPRIM_THREADS;
    args.sources_offset = tile_items * (uint32_t)key_bytes + 2 * CPRIM_TILE_PADDING;
    cprim_cuda_launch(ctx, CPRIM_KERNEL_merge_key_8 + width, cprim_divide_up(call->count, tile_items),
                      args.sources_offset + tile_items * sizeof(uint16_t), &args);
}
