/* The launch plan of a small sort. kernels/sort_ranks.cu gives the method. */
#include "backend_cuda/sort.h"

enum { THREAD_SHIFT = 9, TEAM_RUN_SHIFT = 2 };
static_assert(1 << THREAD_SHIFT == CPRIM_SORT_THREADS && 1 << TEAM_RUN_SHIFT == CPRIM_SORT_TEAM_RUNS);

typedef struct list_pairs {
    char *keys[2];
    uint32_t *sources[2];
} list_pairs;

static size_t order_key_bytes(const cprim_call *call)
{
    return cprim_greater(cprim_key_bytes(call), sizeof(uint32_t));
}

/* The last pass joins at least 4 runs, so padding adds at most half. */
static size_t carve(cprim_context *ctx, const cprim_call *call, uint64_t count, bool keeps_originals,
                    cprim_sort_args *args, list_pairs *lists)
{
    size_t total = 0, room = count + count / 2;
    for (int i = 0; i < 2; i++) {
        lists->keys[i] = cprim_carve_scratch(ctx, &total, room * order_key_bytes(call));
        lists->sources[i] = cprim_carve_scratch(ctx, &total, room * sizeof(uint32_t));
    }
    if (keeps_originals) {
        args->keys[CPRIM_SORT_SPARE] = cprim_carve_scratch(ctx, &total, count * cprim_key_bytes(call));
        args->values[CPRIM_SORT_SPARE] =
            cprim_carve_scratch(ctx, &total, count * cprim_size_of(call->operands[CPRIM_ROLE_VALUES].type));
    }
    return total;
}

size_t cprim_rank_sort_need(const cprim_sort_tuning *tuning, const cprim_call *call)
{
    uint64_t count = cprim_lesser(call->operands[CPRIM_ROLE_IN].count, tuning->ranked_items);
    return count > tuning->compared_items
               ? carve(nullptr, call, count, true, &(cprim_sort_args){}, &(list_pairs){})
               : 0;
}

/* The smallest blocks, of at least a warp's items, that leave no more than two to a multiprocessor. */
static void compare(cprim_sort_plan *plan, const cprim_call *call, uint64_t padded)
{
    cprim_sort_ranking *pass = &plan->args.ranking;
    const cprim_limits *limits = &cprim_cuda_of(plan->ctx)->limits;
    pass->block_shift = (uint32_t)__builtin_ctz(cprim_driver_of(plan->ctx)->warp_lanes);
    while (pass->block_shift < plan->tuning->first_run_shift &&
           padded >> pass->block_shift > 2 * (uint64_t)limits->processors)
        pass->block_shift++;
    cprim_launch_sort(plan, CPRIM_KERNEL_sort_compare_alone_8 + plan->variant,
                      cprim_divide_up(padded, UINT64_C(1) << pass->block_shift),
                      pass->run_items * order_key_bytes(call));
}

static void sort_as_one_run(cprim_sort_plan *plan, const cprim_call *call)
{
    /* So that every team gets whole packets. */
    const uint32_t run_items = (uint32_t)cprim_round_up(plan->args.count, CPRIM_SORT_THREADS / 2);
    plan->args.ranking = (cprim_sort_ranking){.run_items = run_items, .padding = 1};
    compare(plan, call, cprim_greater(plan->args.count, 1));
}

/* The bits by which a pass lengthens runs: as even as can be, and at least a team's. */
static unsigned shift_of_pass(const cprim_sort_tuning *tuning, unsigned bits_left)
{
    return (unsigned)cprim_greater(
        cprim_divide_up(bits_left, cprim_divide_up(bits_left, tuning->most_pass_shift)), TEAM_RUN_SHIFT);
}

static void sort_in_passes(cprim_sort_plan *plan, const cprim_call *call)
{
    cprim_sort_args *args = &plan->args;
    cprim_sort_ranking *pass = &args->ranking;
    list_pairs lists;
    bool keeps_originals = args->in_place && plan->is_stable;
    carve(plan->ctx, call, args->count, keeps_originals, args, &lists);
    const unsigned end_shift = 64 - (unsigned)__builtin_clzll(args->count - 1);
    const unsigned first_shift = (unsigned)plan->tuning->first_run_shift;
    unsigned last_shift = first_shift;
    while (last_shift + shift_of_pass(plan->tuning, end_shift - last_shift) < end_shift)
        last_shift += shift_of_pass(plan->tuning, end_shift - last_shift);
    *pass = (cprim_sort_ranking){.to_keys = lists.keys[0],
                                 .to_sources = lists.sources[0],
                                 .run_items = 1U << first_shift,
                                 .padding = 1U << cprim_greater(last_shift, THREAD_SHIFT),
                                 .originals = keeps_originals ? CPRIM_SORT_SPARE : CPRIM_SORT_INPUT};
    const uint64_t padded = cprim_round_up(args->count, pass->padding);
    compare(plan, call, padded);
    for (unsigned shift = first_shift, turn = 1; shift < end_shift; turn ^= 1) {
        const unsigned more = shift_of_pass(plan->tuning, end_shift - shift);
        pass->keys = pass->to_keys;
        pass->sources = pass->to_sources;
        pass->to_keys = shift < last_shift ? lists.keys[turn] : nullptr;
        pass->to_sources = lists.sources[turn];
        pass->run_items = 1U << shift;
        pass->block_shift = THREAD_SHIFT - (more - TEAM_RUN_SHIFT);
        cprim_launch_sort(plan, CPRIM_KERNEL_sort_join_alone_8 + plan->variant,
                          cprim_divide_up(padded, UINT64_C(1) << pass->block_shift), 0);
        shift += more;
    }
}

void cprim_rank_sort(cprim_sort_plan *plan, const cprim_call *call)
{
    (plan->args.count <= plan->tuning->compared_items ? sort_as_one_run : sort_in_passes)(plan, call);
}
