#include "backend_cuda/marking.h"

#include "backend_cuda/program.h"

/* The largest share of a tile, up to this many items, that a thread can take in equal, odd rounds. */
static uint64_t whole_rounds(uint64_t thread_items)
{
    uint64_t rounds = cprim_divide_up(thread_items, CPRIM_MOST_THREAD_ITEMS + 1);
    uint64_t in_round = (thread_items / rounds - 1) | 1;
    return cprim_greater(rounds * in_round, (rounds - 1) * CPRIM_MOST_THREAD_ITEMS);
}

static uint64_t largest_tile(cprim_marking_size size)
{
    uint64_t fitting = cprim_greater(size.tuning->tile_bytes / size.item_bytes, 1);
    if (fitting < CPRIM_THREADS)
        return fitting;
    return CPRIM_THREADS * whole_rounds(cprim_lesser(fitting / CPRIM_THREADS,
                                                     (uint64_t)size.most_rounds * CPRIM_MOST_THREAD_ITEMS));
}

static uint64_t tile_items(cprim_marking_size size)
{
    const cprim_marking_tuning *tuning = size.tuning;
    uint64_t tiles = size.items <= tuning->one_tile_items ? 1 : tuning->tiles;
    uint64_t thread_items =
        cprim_greater(cprim_divide_up(size.items, tiles * CPRIM_THREADS), tuning->fewest_thread_items);
    uint64_t rounds = cprim_divide_up(thread_items, CPRIM_MOST_THREAD_ITEMS);
    return cprim_lesser(CPRIM_THREADS * rounds * (cprim_divide_up(thread_items, rounds) | 1),
                        largest_tile(size));
}

uint64_t cprim_cuda_most_marked_tiles(cprim_marking_size size)
{
    return cprim_greater(cprim_divide_up(size.items, largest_tile(size)), size.tuning->tiles);
}

size_t cprim_cuda_marking_board_bytes(cprim_marking_size size)
{
    return CPRIM_LOOK_BACK_SLOTS(cprim_cuda_most_marked_tiles(size)) * CPRIM_SLOT_BYTES(size.total_bytes);
}

cprim_marking_plan cprim_cuda_plan_marking(cprim_context *ctx, const cprim_call *call,
                                           cprim_marking_args *args, cprim_role keys, cprim_marking_size size)
{
    cprim_type type = call->operands[keys].type;
    uint32_t items = (uint32_t)tile_items(size),
             thread_items = (uint32_t)cprim_divide_up(items, CPRIM_THREADS);
    uint32_t rounds = (thread_items - 1) / CPRIM_MOST_THREAD_ITEMS + 1;
    *args = (cprim_marking_args){
        .length = cprim_view_length(call, keys),
        .tile_items = items,
        .thread_items = thread_items / rounds,
        .rounds = rounds,
        .tiles_ahead = (uint32_t)cprim_divide_up(size.tuning->prefetch_bytes, items * size.item_bytes),
        .count = cprim_view_count_output(call, CPRIM_ROLE_OUT_COUNT),
        .faults = ctx->job.faults,
        .computed_array = CPRIM_STAGED_ARRAYS};
    if (cprim_is_number(type))
        args->order = cprim_sort_order(type, false);
    return (cprim_marking_plan){call, args, cprim_greater(cprim_divide_up(size.items, items), 1), 0};
}

uint32_t cprim_cuda_reserve_tile(cprim_marking_plan *plan, size_t item_bytes)
{
    uint32_t offset = (uint32_t)plan->shared_bytes;
    plan->shared_bytes += cprim_round_up(plan->args->tile_items * item_bytes, 128) + CPRIM_TILE_PADDING;
    return offset;
}

void cprim_cuda_stage(cprim_marking_plan *plan, unsigned array, cprim_role role, size_t start, size_t bytes,
                      uintptr_t outputs)
{
    const cprim_operand *input = &plan->call->operands[role];
    size_t pitch = cprim_size_of(input->type);
    cprim_item_shape shape = cprim_cuda_item_shape(bytes, (uintptr_t)input->data | outputs | pitch);
    plan->args->arrays[array] =
        (cprim_staged_array){input->count && input->data ? (const char *)input->data + start : nullptr,
                             pitch,
                             (uint32_t)bytes,
                             cprim_cuda_reserve_tile(plan, bytes),
                             shape.unit_bytes,
                             (uint32_t)shape.units,
                             (uint32_t)cprim_divide_up((uint64_t)1 << 32, shape.units)};
    if (plan->call->computed & CPRIM_BIT(role))
        plan->args->computed_array = array;
    plan->args->array_count = (uint32_t)cprim_greater(plan->args->array_count, array + 1);
}

void cprim_cuda_launch_marking(cprim_context *ctx, const cprim_marking_plan *plan, cprim_kernel kernel,
                               size_t args_bytes, bool is_chained)
{
    cprim_launch_shape shape = {cprim_cuda_blocks_for(ctx, &plan->args->length, plan->tiles), CPRIM_THREADS,
                                plan->shared_bytes, is_chained};
    cprim_cuda_launch_with_extras(ctx, plan->call, kernel, shape, plan->args, args_bytes);
}

const char *cprim_cuda_name_of(const cprim_call *call, cprim_duty duty)
{
    return call->duties & CPRIM_BIT(duty) ? cprim_duty_names[duty] : "void";
}

cprim_roles cprim_cuda_fuses_any_array(const cprim_call *call)
{
    (void)call;
    return CPRIM_ROLE(IN) | CPRIM_ROLE(VALUES) | CPRIM_ROLE(KEYS) | CPRIM_ROLE(CONDITION) |
           CPRIM_ROLE(CONDITION_B);
}

uint64_t cprim_cuda_room(const cprim_call *call, cprim_roles outputs)
{
    uint64_t room = call->operands[CPRIM_ROLE_IN].count;
    CPRIM_FOR_EACH_ROLE (role, outputs & call->present)
        room = cprim_lesser(room, call->operands[role].count);
    return room;
}
