/* Select, partition and unique: each item is marked for one of up to three parts, or for none. */
#include "backend_cpu/marks.h"

enum { MOST_PARTS = 3 };

typedef struct selection {
    cprim_cpu_marking plan;
    unsigned conditions, parts;
    cprim_cpu_condition tests[2];
    bool is_joint, in_place, only_counts;
} selection;

typedef struct carry {
    uint64_t places[MOST_PARTS];
} carry;

static void mark_parts(const selection *job, const cprim_cpu_stretch *s, cprim_cpu_marks marks[MOST_PARTS])
{
    const cprim_call *call = job->plan.call;
    if (job->conditions == 0)
        cprim_cpu_mark_runs(s, &call->operands[CPRIM_ROLE_IN], marks[0], marks[1]);
    for (unsigned which = 0; which < job->conditions; which++)
        cprim_cpu_mark_passing(job->plan.loops, &job->tests[which], s->begin, s->n, marks[which]);
    if (job->parts == 1)
        return;
    for (size_t word = 0; word < cprim_divide_up(s->n, 64); word++) {
        uint64_t rest = ~marks[0][word];
        if (job->parts == 3)
            rest ^= marks[1][word] &= rest;
        marks[job->parts - 1][word] = rest;
    }
    cprim_cpu_trim_marks(marks[job->parts - 1], s->n);
}

/* Turns the sizes of the parts into their places in one output. */
static carry lay_end_to_end(const uint64_t sizes[MOST_PARTS])
{
    return (carry){{0, sizes[0], sizes[0] + sizes[1]}};
}

static void select_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const selection *job = erased;
    const cprim_call *call = job->plan.call;
    cprim_cpu_stretch s = cprim_cpu_stretch_of(&job->plan, begin, end);
    cprim_cpu_marks marks[MOST_PARTS];
    uint64_t sizes[MOST_PARTS] = {0};
    mark_parts(job, &s, marks);
    for (unsigned part = 0; part < job->parts; part++)
        sizes[part] = job->plan.loops->count(marks[part], s.n);

    carry *c = cprim_cpu_await_stretch(&s, link);
    if (job->is_joint && s.n == call->operands[CPRIM_ROLE_IN].count)
        *c = lay_end_to_end(sizes);
    const carry start = *c;
    for (unsigned part = 0; part < job->parts; part++)
        c->places[part] += sizes[part];
    /* In place, later stretches write over this one, so they wait until it has been read. */
    if (!job->in_place)
        cprim_cpu_pass_carry(link);
    for (unsigned part = 0; part < job->parts && !job->only_counts; part++) {
        cprim_cpu_results results = {marks[part], start.places[part], sizes[part]};
        cprim_cpu_keep_items(&s, &results, CPRIM_ROLE_IN, CPRIM_ROLE_OUT + (job->is_joint ? 0 : part));
        cprim_cpu_keep_items(&s, &results, CPRIM_ROLE_VALUES, CPRIM_ROLE_OUT_VALUES);
        cprim_cpu_keep_indices(&s, &results);
    }
    if (job->in_place)
        cprim_cpu_pass_carry(link);
}

static carry run_chain(const selection *job, carry c)
{
    cprim_cpu_for_chain(job->plan.team, job->plan.call->operands[CPRIM_ROLE_IN].count,
                        job->plan.stretch_items, &c, sizeof c, select_stretch, job);
    return c;
}

static bool is_replaced(const cprim_call *call, cprim_role input)
{
    return call->may_replace[input] &&
           call->operands[input].data == call->operands[call->may_replace[input]].data;
}

void cprim_cpu_select(cprim_context *ctx, const cprim_call *call)
{
    const bool partitions =
        call->primitive == CPRIM_CALL_partition || call->primitive == CPRIM_CALL_partition3;
    selection job = {cprim_cpu_plan_marking(ctx, call),
                     .conditions = call->primitive == CPRIM_CALL_partition3
                                       ? 2
                                       : partitions || call->primitive == CPRIM_CALL_select,
                     .is_joint = partitions && !cprim_has(call, CPRIM_ROLE_OUT_B),
                     .in_place = is_replaced(call, CPRIM_ROLE_IN) || is_replaced(call, CPRIM_ROLE_VALUES)};
    job.parts = partitions ? job.conditions + 1 : 1;
    for (unsigned which = 0; which < job.conditions; which++)
        job.tests[which] = cprim_cpu_condition_of(ctx, call, which);

    carry start = {{0}};
    if (job.is_joint && call->operands[CPRIM_ROLE_IN].count > job.plan.stretch_items) {
        job.only_counts = true;
        start = lay_end_to_end(run_chain(&job, start).places);
        job.only_counts = false;
    }
    carry end = run_chain(&job, start);
    if (job.is_joint)
        end.places[1] -= end.places[0];
    for (unsigned part = 0; part < job.parts && !job.is_joint; part++)
        cprim_cpu_check_room(
            &job.plan, CPRIM_BIT(CPRIM_ROLE_OUT + part) | CPRIM_ROLE(OUT_VALUES) | CPRIM_ROLE(OUT_INDICES),
            end.places[part]);
    for (unsigned part = 0; part < call->operands[CPRIM_ROLE_OUT_COUNT].count; part++)
        cprim_cpu_write_count(&job.plan, part, end.places[part]);
}
