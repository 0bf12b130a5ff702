/* Totals the runs by groups, then shares the groups' cost out evenly, cutting groups and runs where it must.
 */
#include "backend_cpu/expand.h"

/* Costs are in bytes written. */
enum { GROUP = 2048, RUN_COST = 48, LEAST_TASK_COST = 1 << 19, TASKS_FOR_A_THREAD = 4 };

typedef struct expansion {
    cprim_cpu_expand_job job;
    const cprim_cpu_expand_loops *loops;
    cprim_cpu_window_work *write;
    uint64_t runs, groups;
    uint64_t *places;               /* of each group, and the total */
    uint64_t group_cost, task_cost; /* in items */
} expansion;

static uint64_t group_count(const cprim_call *call)
{
    return cprim_divide_up(call->operands[CPRIM_ROLE_LENGTHS].count, GROUP);
}

size_t cprim_cpu_expand_need(const cprim_context *, const cprim_call *call)
{
    return cprim_scratch_piece((group_count(call) + 1) * sizeof(uint64_t));
}

static void total_groups(const void *erased, uint64_t begin, uint64_t end)
{
    const expansion *e = erased;
    for (; begin < end; begin += GROUP)
        e->places[begin / GROUP + 1] = e->loops->total(&e->job, begin, cprim_lesser(begin + GROUP, end));
}

static uint64_t cost_before(const expansion *e, uint64_t group)
{
    return e->places[group] + group * e->group_cost;
}

/* Writes [begin, end) of a group's total. */
static void write_window(const expansion *e, uint64_t group, uint64_t begin, uint64_t end)
{
    const cprim_length_view *lengths = &e->job.lengths;
    cprim_cpu_window window = {group * GROUP, cprim_lesser(e->runs - group * GROUP, GROUP), begin,
                               e->places[group] + begin, end - begin};
    for (uint64_t length; (length = cprim_load_index(lengths->data, lengths->wide, window.first_run) *
                                    lengths->scale) <= window.skipped;) {
        window.skipped -= length;
        window.first_run++;
        window.runs--;
    }
    e->write(&e->job, window);
}

static void write_task(const void *erased, uint64_t task)
{
    const expansion *e = erased;
    uint64_t begin = task * e->task_cost, end = begin + e->task_cost, group = 0;
    for (uint64_t high = e->groups; high - group > 1;) {
        uint64_t middle = group + (high - group) / 2;
        *(cost_before(e, middle) <= begin ? &group : &high) = middle;
    }
    for (uint64_t before; group < e->groups && (before = cost_before(e, group)) < end; group++) {
        uint64_t from = cprim_greater(begin, before) - before;
        uint64_t to = cprim_lesser(end - before, e->places[group + 1] - e->places[group]);
        if (from < to)
            write_window(e, group, from, to);
    }
}

static void expand(cprim_context *ctx, const cprim_call *call, bool decodes)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN],
                        *out = &call->operands[decodes ? CPRIM_ROLE_OUT : CPRIM_ROLE_IN_B];
    size_t item_bytes = decodes ? cprim_size_of(in->type) : 1;
    expansion e = {.job = {cprim_view_lengths(call), in->data, out->data, item_bytes, ctx, nullptr},
                   .loops = CPRIM_FOR_ISA(ctx->cpu.isa, cprim_cpu_expand),
                   .runs = in->count,
                   .groups = group_count(call),
                   .places = cprim_take_scratch(ctx, cprim_cpu_expand_need(ctx, call)),
                   .group_cost = (uint64_t)GROUP * RUN_COST / item_bytes};
    if (!e.places)
        return;
    e.write = decodes ? e.loops->decode : e.loops->copy;
    cprim_cpu_for_shares(ctx, e.runs, total_groups, &e);
    e.places[0] = 0;
    for (uint64_t group = 0; group < e.groups; group++)
        e.places[group + 1] = cprim_add_lengths(e.places[group], e.places[group + 1]);
    cprim_count_output count = cprim_view_count_output(call, CPRIM_ROLE_OUT_COUNT);
    cprim_settle_total(e.places[e.groups], decodes ? out->count : CPRIM_LONGEST - 1, &count,
                       &ctx->job.faults);
    if (*ctx->job.faults.word || e.places[e.groups] == 0)
        return;

    e.job.stream = decodes ? cprim_cpu_streamer_for(ctx, call, e.places[e.groups] * item_bytes) : nullptr;
    uint64_t cost = e.places[e.groups] + e.runs * RUN_COST / item_bytes;
    unsigned team = cprim_cpu_parts_for_bytes(ctx, cost * item_bytes, cost);
    /* While its part fits its cache, a thread is better off keeping it from call to call. */
    bool is_large = team > 1 && cost * item_bytes >= (uint64_t)team * TASKS_FOR_A_THREAD * LEAST_TASK_COST;
    uint64_t tasks = is_large ? team * TASKS_FOR_A_THREAD : team;
    e.task_cost = cprim_divide_up(cost, tasks);
    cprim_cpu_for_tasks(team, tasks, write_task, &e);
}

void cprim_cpu_decode(cprim_context *ctx, const cprim_call *call)
{
    expand(ctx, call, true);
}

void cprim_cpu_batch_copy(cprim_context *ctx, const cprim_call *call)
{
    expand(ctx, call, false);
}
