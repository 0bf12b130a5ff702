/* Launch plans of sort and merge by a user's comparator. A sort orders runs on chip, and merges them in
 * pairs. */
#include "backend_cuda/kernels/user_order_args.h"
#include "backend_cuda/plan.h"

enum { WIDEST_UNIT = 8, SORT_RESIDENT = 2, MERGE_RESIDENT = 4 };

/* What the kernels are compiled for. A merge's tile is CPRIM_THREADS * thread_items. */
typedef struct shape {
    size_t key_bytes, value_bytes;
    bool has_values, loads_values; /* values of no number type move in units, straight from global memory */
    bool has_splits;
    unsigned thread_items;
    unsigned run_shift;
} shape;

static cprim_role value_role(const cprim_call *call)
{
    return cprim_has(call, CPRIM_ROLE_OUT_INDICES) ? CPRIM_ROLE_OUT_INDICES : CPRIM_ROLE_OUT_VALUES;
}

static uint64_t item_count(const cprim_call *call)
{
    return call->operands[CPRIM_ROLE_IN].count + call->operands[CPRIM_ROLE_IN_B].count;
}

/* In a run's shared memory, values take the keys' room once those have left. */
static size_t run_room_bytes(const shape *s)
{
    return cprim_greater(s->key_bytes, s->loads_values || !s->has_values ? s->value_bytes : WIDEST_UNIT);
}

static shape shape_of(const cprim_context *ctx, const cprim_call *call)
{
    const cprim_user_order_tuning *tuning = &cprim_cuda_tuning(ctx, call)->user_order;
    cprim_type value_type = call->operands[value_role(call)].type;
    shape s = {.key_bytes = cprim_key_bytes(call),
               .value_bytes = cprim_size_of(value_type),
               .has_values = cprim_size_of(value_type) > 0,
               .loads_values = cprim_is_number(value_type),
               .has_splits = item_count(call) >= cprim_cuda_tuning(ctx, call)->split_launch_items};
    size_t carried_bytes = s.loads_values ? s.value_bytes : s.has_values ? sizeof(uint16_t) : 0;
    size_t register_bytes = cprim_round_up(s.key_bytes, 4) + cprim_round_up(carried_bytes, 4);
    size_t shared_bytes = run_room_bytes(&s) + (s.has_values ? sizeof(uint16_t) : 0);
    const cprim_user_order_limits *most =
        item_count(call) < tuning->many_items ? &tuning->few : &tuning->many;
    uint64_t items = most->thread_items;
    while (items > 1 && (items * register_bytes > most->thread_bytes ||
                         items * shared_bytes * 2 * CPRIM_THREADS > tuning->run_bytes))
        items -= 2;
    s.thread_items = (unsigned)items;
    s.run_shift = s.key_bytes <= most->double_run_key_bytes;
    return s;
}

static uint64_t tile_items(const shape *s)
{
    return (uint64_t)CPRIM_THREADS * s->thread_items;
}

/* That of the keys' widest access, if all their arrays have it. */
static unsigned key_alignment(const cprim_call *call)
{
    unsigned widest = cprim_cuda_item_shape(cprim_key_bytes(call), 0).unit_bytes;
    CPRIM_FOR_EACH_ROLE (role, CPRIM_ROLE(IN) | CPRIM_ROLE(IN_B) | CPRIM_ROLE(OUT))
        if ((uintptr_t)call->operands[role].data & (widest - 1))
            return 1;
    return widest;
}

#define ORDERING "ordering<user_order, %u, %d, %d>"
#define ORDERING_OF(call) key_alignment(call), (call)->descending, (call)->segmented

static cprim_kernel kernel_for(cprim_context *ctx, const cprim_call *call, const shape *s, bool sorts)
{
    static const char *const numbers[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t"};
    unsigned threads = sorts ? CPRIM_THREADS << s->run_shift : CPRIM_THREADS;
    unsigned resident = s->key_bytes > 16 ? 1 : sorts ? SORT_RESIDENT : MERGE_RESIDENT;
    return cprim_cuda_user_kernel(ctx, call, sorts ? "user_sort" : "user_merge",
                                  sorts ? "sort_runs" : "merge_lists", "%u, %u, %u, " ORDERING ", %s",
                                  threads, resident, s->thread_items, ORDERING_OF(call),
                                  s->loads_values ? numbers[cprim_by_width(s->value_bytes)]
                                  : s->has_values ? "any_values"
                                                  : "no_values");
}

/* Sizes the scratch, and takes it unless ctx is NULL. */
static size_t lay_out(cprim_context *ctx, const cprim_call *call, const shape *s, cprim_user_order_args *args)
{
    uint64_t count = item_count(call);
    size_t need = 0;
    if (cprim_family_of(call->primitive) == CPRIM_FAMILY_SORT && count > tile_items(s) << s->run_shift) {
        args->spare.keys = cprim_carve_scratch(ctx, &need, count * s->key_bytes);
        args->spare.values = cprim_carve_scratch(ctx, &need, count * s->value_bytes);
        if (!cprim_has(call, CPRIM_ROLE_OUT))
            args->out.keys = cprim_carve_scratch(ctx, &need, count * s->key_bytes);
    }
    if (s->has_splits)
        args->splits =
            cprim_carve_scratch(ctx, &need, cprim_divide_up(count, tile_items(s)) * sizeof *args->splits);
    return need;
}

static size_t need(const cprim_context *ctx, const cprim_call *call)
{
    shape s = shape_of(ctx, call);
    return lay_out(nullptr, call, &s, &(cprim_user_order_args){0});
}

static cprim_user_order_args args_of(cprim_context *ctx, const cprim_call *call, const shape *s)
{
    const cprim_operand *arrays = call->operands;
    cprim_user_order_args args = {.a = {arrays[CPRIM_ROLE_IN].data, arrays[CPRIM_ROLE_VALUES].data},
                                  .b = {arrays[CPRIM_ROLE_IN_B].data, arrays[CPRIM_ROLE_VALUES_B].data},
                                  .out = {arrays[CPRIM_ROLE_OUT].data, arrays[value_role(call)].data},
                                  .a_length = cprim_view_length(call, CPRIM_ROLE_IN),
                                  .b_length = cprim_view_length(call, CPRIM_ROLE_IN_B),
                                  .faults = ctx->job.faults,
                                  .segments = cprim_view_segments(call),
                                  .run_shift = s->run_shift,
                                  .makes_indices = cprim_has(call, CPRIM_ROLE_OUT_INDICES),
                                  .absolute_indices = call->absolute_indices,
                                  .drops_keys = !cprim_has(call, CPRIM_ROLE_OUT)};
    args.value = cprim_cuda_item_shape(s->value_bytes, (uintptr_t)args.a.values | (uintptr_t)args.b.values |
                                                           (uintptr_t)args.out.values | WIDEST_UNIT);
    lay_out(ctx, call, s, &args);
    return args;
}

static uint32_t room_for(uint64_t items, size_t item_bytes)
{
    return (uint32_t)cprim_round_up(items * item_bytes + CPRIM_RUNS_PADDING, 128);
}

static uint64_t blocks_for(const cprim_context *ctx, const cprim_user_order_args *args, uint64_t tiles)
{
    return cprim_cuda_striding_blocks(ctx, args->a_length.live || args->b_length.live, tiles,
                                      2 * SORT_RESIDENT);
}

static void launch_merge(cprim_context *ctx, const cprim_call *call, const shape *s, cprim_kernel kernel,
                         cprim_user_order_args *args)
{
    uint64_t tiles = cprim_divide_up(item_count(call), tile_items(s));
    cprim_launch_shape launch = {.threads = CPRIM_THREADS, .is_chained = args->pass > 0};
    if (args->splits) {
        args->split_lanes = tiles <= cprim_cuda_tuning(ctx, call)->user_order.team_splits ? 8 : 1;
        launch.blocks = blocks_for(ctx, args, cprim_divide_up(tiles * args->split_lanes, CPRIM_THREADS));
        cprim_cuda_launch_shaped(ctx, kernel, launch, args);
        args->split_lanes = 0;
        launch.is_chained = true;
    }
    args->values_offset = room_for(tile_items(s), s->key_bytes);
    launch.blocks = blocks_for(ctx, args, tiles);
    launch.shared_bytes = args->values_offset;
    if (s->has_values)
        launch.shared_bytes += room_for(tile_items(s), s->loads_values ? s->value_bytes : sizeof(uint16_t));
    cprim_cuda_launch_shaped(ctx, kernel, launch, args);
}

static void merge(cprim_context *ctx, const cprim_call *call)
{
    shape s = shape_of(ctx, call);
    cprim_kernel kernel = kernel_for(ctx, call, &s, false);
    cprim_user_order_args args = args_of(ctx, call, &s);
    launch_merge(ctx, call, &s, kernel, &args);
}

static void sort(cprim_context *ctx, const cprim_call *call)
{
    shape s = shape_of(ctx, call);
    uint64_t run_items = tile_items(&s) << s.run_shift, runs = cprim_divide_up(item_count(call), run_items);
    cprim_kernel sorter = kernel_for(ctx, call, &s, true),
                 merger = runs > 1 ? kernel_for(ctx, call, &s, false) : sorter;
    cprim_user_order_args args = args_of(ctx, call, &s);
    args.values_offset = room_for(run_items, run_room_bytes(&s));
    /* The call's count includes any offsets to check. */
    cprim_launch_shape launch = {.blocks = blocks_for(ctx, &args, cprim_divide_up(call->count, run_items)),
                                 .threads = CPRIM_THREADS << s.run_shift,
                                 .shared_bytes =
                                     args.values_offset + (s.has_values ? run_items * sizeof(uint16_t) : 0)};
    cprim_cuda_launch_shaped(ctx, sorter, launch, &args);
    for (args.pass = 1; (uint64_t)1 << (args.pass - 1) < runs; args.pass++)
        launch_merge(ctx, call, &s, merger, &args);
}

const cprim_family_entry cprim_cuda_user_sort = {.need = need, .run = sort, .duties = CPRIM_DUTY(ORDER)};
const cprim_family_entry cprim_cuda_user_merge = {.need = need, .run = merge, .duties = CPRIM_DUTY(ORDER)};
