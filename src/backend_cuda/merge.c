#include "backend_cuda/plan.h"

/* An item in shared memory is its key, its source, and its value if that is one small unit. */
enum { MOST_LOADED_VALUE_BYTES = 8 };

static uint32_t thread_items_for(uint64_t count, size_t key_bytes, size_t loaded_value_bytes)
{
    size_t item_bytes = key_bytes + sizeof(uint16_t) + loaded_value_bytes;
    uint64_t fitting =
        cprim_tile_size(&cprim_cuda_tuning.merge, count * item_bytes) / item_bytes / CPRIM_THREADS;
    return (uint32_t)(cprim_greater(fitting, 1) - 1) | 1;
}

static size_t split_bytes(uint64_t tiles)
{
    return (tiles + 1) * sizeof(uint64_t);
}

size_t cprim_cuda_merge_need(const cprim_call *call)
{
    /* A merge this large has full-sized tiles, and the widest items make the most of them. */
    const uint64_t least = cprim_cuda_tuning.split_launch_items;
    uint64_t tile_items = CPRIM_THREADS * thread_items_for(least, sizeof(uint64_t), MOST_LOADED_VALUE_BYTES);
    return call->count < least ? 0
                               : cprim_scratch_piece(split_bytes(cprim_divide_up(call->count, tile_items)));
}

void cprim_cuda_merge(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *arrays = call->operands;
    uint32_t key_bytes = (uint32_t)cprim_size_of(arrays[CPRIM_ROLE_IN].type);
    cprim_merge_args args = {.a = arrays[CPRIM_ROLE_IN].data,
                             .b = arrays[CPRIM_ROLE_IN_B].data,
                             .a_values = arrays[CPRIM_ROLE_VALUES].data,
                             .b_values = arrays[CPRIM_ROLE_VALUES_B].data,
                             .out = arrays[CPRIM_ROLE_OUT].data,
                             .out_values = arrays[CPRIM_ROLE_OUT_VALUES].data,
                             .a_count = arrays[CPRIM_ROLE_IN].count,
                             .b_count = arrays[CPRIM_ROLE_IN_B].count,
                             .order = cprim_sort_order(arrays[CPRIM_ROLE_IN].type, call->descending)};
    args.value = cprim_cuda_item_shape(cprim_size_of(arrays[CPRIM_ROLE_VALUES].type),
                                       (uintptr_t)args.a_values | (uintptr_t)args.b_values |
                                           (uintptr_t)args.out_values);

    uint32_t value_bytes =
        args.value.units == 1 && args.value.unit_bytes <= MOST_LOADED_VALUE_BYTES ? args.value.unit_bytes : 0;
    args.thread_items = thread_items_for(call->count, key_bytes, value_bytes);
    uint32_t tile_items = args.thread_items * CPRIM_THREADS;
    uint32_t keys_end = tile_items * key_bytes + CPRIM_TILE_PADDING;
    args.values_offset = value_bytes ? keys_end : 0;
    args.sources_offset = keys_end + (value_bytes ? tile_items * value_bytes + CPRIM_TILE_PADDING : 0);

    uint64_t tiles = cprim_divide_up(call->count, tile_items);
    if (call->count >= cprim_cuda_tuning.split_launch_items) {
        args.splits = cprim_take_scratch(ctx, split_bytes(tiles));
        cprim_cuda_launch(ctx, CPRIM_KERNEL_split_key_8 + cprim_by_width(key_bytes),
                          tiles / CPRIM_THREADS + 1, 0, &args);
    }
    cprim_cuda_launch(ctx, CPRIM_KERNEL_merge_key_8 + cprim_by_width(key_bytes), tiles,
                      args.sources_offset + tile_items * sizeof(uint16_t), &args);
}
