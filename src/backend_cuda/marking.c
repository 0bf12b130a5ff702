#include "backend_cuda/marking.h"

static uint64_t largest_tile(size_t item_bytes)
{
    uint64_t fitting = cprim_greater(cprim_cuda_tuning.marking.tile_bytes / item_bytes, 1);
    if (fitting < CPRIM_THREADS)
        return fitting;
    return CPRIM_THREADS * ((cprim_lesser(fitting / CPRIM_THREADS, CPRIM_MOST_THREAD_ITEMS) - 1) | 1);
}

static uint64_t tile_items(uint64_t items, size_t item_bytes)
{
    const cprim_marking_tuning *tuning = &cprim_cuda_tuning.marking;
    uint64_t tiles = items <= tuning->one_tile_items ? 1 : tuning->tiles;
    uint64_t thread_items =
        cprim_greater(cprim_divide_up(items, tiles * CPRIM_THREADS), tuning->fewest_thread_items);
    return cprim_lesser(CPRIM_THREADS * (thread_items | 1), largest_tile(item_bytes));
}

size_t cprim_cuda_marking_board_bytes(uint64_t items, size_t item_bytes)
{
    uint64_t tiles =
        cprim_greater(cprim_divide_up(items, largest_tile(item_bytes)), cprim_cuda_tuning.marking.tiles);
    return CPRIM_LOOK_BACK_SLOTS(tiles) * CPRIM_SLOT_BYTES(CPRIM_TOTAL_BYTES);
}

cprim_marking_plan cprim_cuda_plan_marking(cprim_context *ctx, const cprim_call *call,
                                           cprim_marking_args *args, cprim_role keys, uint64_t items,
                                           size_t item_bytes)
{
    cprim_type type = call->operands[keys].type;
    *args = (cprim_marking_args){.length = cprim_view_length(call, keys),
                                 .tile_items = (uint32_t)tile_items(items, item_bytes),
                                 .count = cprim_view_count_output(call, CPRIM_ROLE_OUT_COUNT),
                                 .faults = ctx->job.faults};
    args->thread_items = (uint32_t)cprim_divide_up(args->tile_items, CPRIM_THREADS);
    if (cprim_is_number(type))
        args->order = cprim_sort_order(type, false);
    return (cprim_marking_plan){args, cprim_greater(cprim_divide_up(items, args->tile_items), 1), 0};
}

uint32_t cprim_cuda_reserve_tile(cprim_marking_plan *plan, size_t item_bytes)
{
    uint32_t offset = (uint32_t)plan->shared_bytes;
    plan->shared_bytes += cprim_round_up(plan->args->tile_items * item_bytes, 128) + CPRIM_TILE_PADDING;
    return offset;
}

void cprim_cuda_stage(cprim_marking_plan *plan, unsigned array, const cprim_operand *input, size_t start,
                      size_t bytes, uintptr_t outputs)
{
    size_t pitch = cprim_size_of(input->type);
    cprim_item_shape shape = cprim_cuda_item_shape(bytes, (uintptr_t)input->data | outputs | pitch);
    plan->args->arrays[array] =
        (cprim_staged_array){input->count ? (const char *)input->data + start : NULL,
                             pitch,
                             (uint32_t)bytes,
                             cprim_cuda_reserve_tile(plan, bytes),
                             shape.unit_bytes,
                             (uint32_t)shape.units,
                             (uint32_t)cprim_divide_up((uint64_t)1 << 32, shape.units)};
    plan->args->array_count = (uint32_t)cprim_greater(plan->args->array_count, array + 1);
}

void cprim_cuda_launch_marking(cprim_context *ctx, const cprim_marking_plan *plan, cprim_kernel kernel,
                               bool is_chained)
{
    cprim_launch_shape shape = {cprim_cuda_blocks_for(ctx, &plan->args->length, plan->tiles), CPRIM_THREADS,
                                plan->shared_bytes, is_chained};
    cprim_cuda_launch_shaped(ctx, kernel, shape, plan->args);
}

uint64_t cprim_cuda_room(const cprim_call *call, cprim_roles outputs)
{
    uint64_t room = call->operands[CPRIM_ROLE_IN].count;
    CPRIM_FOR_EACH_ROLE (role, outputs & call->present)
        room = cprim_lesser(room, call->operands[role].count);
    return room;
}
