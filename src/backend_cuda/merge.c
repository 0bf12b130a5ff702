#include "backend_cuda/plan.h"

/* An item in shared memory is its key, its source, and its value if that is one small unit. */
enum { MOST_LOADED_VALUE_BYTES = 8 };

static uint32_t shared_item_bytes(uint32_t key_bytes, uint32_t loaded_value_bytes)
{
    return key_bytes + sizeof(uint16_t) + loaded_value_bytes;
}

static size_t split_bytes(uint64_t tiles)
{
    return (tiles + 1) * sizeof(uint64_t);
}

size_t cprim_cuda_merge_need(const cprim_context *ctx, const cprim_call *call)
{
    /* A merge this large has full-sized tiles, and the widest items make the most of them. */
    const cprim_tuning *tuning = cprim_cuda_tuning(ctx, call);
    if (call->count < tuning->split_launch_items)
        return 0;
    uint32_t widest = shared_item_bytes(sizeof(uint64_t), MOST_LOADED_VALUE_BYTES);
    return cprim_scratch_piece(split_bytes(cprim_cut_merge(&tuning->merge, widest, call->count, 0).tiles));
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
                             .split_items = cprim_cuda_tuning(ctx, call)->split_launch_items,
                             .order = cprim_sort_order(arrays[CPRIM_ROLE_IN].type, call->descending),
                             .is_live = call->present & CPRIM_LIVE_ROLES,
                             .a_length = cprim_view_length(call, CPRIM_ROLE_IN),
                             .b_length = cprim_view_length(call, CPRIM_ROLE_IN_B),
                             .tiling = cprim_cuda_tuning(ctx, call)->merge,
                             .faults = ctx->job.faults};
    args.value = cprim_cuda_item_shape(cprim_size_of(arrays[CPRIM_ROLE_VALUES].type),
                                       (uintptr_t)args.a_values | (uintptr_t)args.b_values |
                                           (uintptr_t)args.out_values);

    uint32_t value_bytes =
        args.value.units == 1 && args.value.unit_bytes <= MOST_LOADED_VALUE_BYTES ? args.value.unit_bytes : 0;
    args.item_bytes = shared_item_bytes(key_bytes, value_bytes);
    args.full =
        cprim_cut_merge(&args.tiling, args.item_bytes, args.a_length.capacity, args.b_length.capacity);
    uint32_t tile_items = args.full.thread_items * CPRIM_THREADS;
    uint32_t keys_end = tile_items * key_bytes + CPRIM_TILE_PADDING;
    args.values_offset = value_bytes ? keys_end : 0;
    args.sources_offset = keys_end + (value_bytes ? tile_items * value_bytes + CPRIM_TILE_PADDING : 0);

    uint64_t tiles = args.full.tiles;
    if (call->count >= args.split_items) {
        args.splits = cprim_take_scratch(ctx, split_bytes(tiles));
        cprim_cuda_launch(
            ctx, CPRIM_KERNEL_split_key_8 + cprim_by_width(key_bytes),
            cprim_cuda_striding_blocks(ctx, args.is_live, tiles / CPRIM_THREADS + 1, CPRIM_MERGE_RESIDENT), 0,
            &args);
    }
    size_t shared_bytes = args.sources_offset + tile_items * sizeof(uint16_t);
    cprim_cuda_launch(ctx, CPRIM_KERNEL_merge_key_8 + cprim_by_width(key_bytes),
                      cprim_cuda_striding_blocks(ctx, args.is_live, tiles, CPRIM_MERGE_RESIDENT),
                      shared_bytes, &args);
}
