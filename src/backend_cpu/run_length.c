/* Run-length encode. A run's key and offset are written by the stretch in which it begins, and its length by
 * the one in which it ends. */
#include "backend_cpu/marks.h"

typedef struct carry {
    uint64_t ended, latest_head;
} carry;

/* latest is the head of a run that the stretch begins within, if it does. */
static void write_lengths(const cprim_cpu_stretch *s, const uint64_t *heads, const cprim_cpu_results *tails,
                          bool is_within, uint64_t latest)
{
    const cprim_cpu_marking *plan = s->plan;
    const cprim_operand *out = &plan->call->operands[CPRIM_ROLE_OUT_VALUES];
    if (!cprim_cpu_takes(out, tails))
        return;
    cprim_count_output lengths = cprim_view_count_output(plan->call, CPRIM_ROLE_OUT_VALUES);
    uint32_t begin_list[1 + CPRIM_CPU_BLOCK], end_list[1 + CPRIM_CPU_BLOCK], *ends = end_list + 1;
    begin_list[0] = end_list[0] = 0;
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, out, tails->place, false, plan->stream);
    for (size_t i = 0; i < s->n; i += CPRIM_CPU_BLOCK) {
        size_t n = cprim_lesser(CPRIM_CPU_BLOCK, s->n - i),
               ended = plan->loops->list(ends, 1, tails->marks + i / 64, n);
        /* Unless some are left out, each run begins where the one before ends. */
        if (plan->call->repeats_only)
            plan->loops->list(begin_list + is_within, 0, heads + i / 64, n);
        lengths.data = cprim_cpu_next_block(&writer);
        plan->loops->store_numbers(lengths.data, lengths.wide, 0, ends,
                                   plan->call->repeats_only ? begin_list : end_list, ended);
        if (is_within && ended)
            cprim_store_count(&lengths, plan->faults, 0, s->begin + i + ends[0] - latest);
        cprim_cpu_end_block(&writer, ended, nullptr, nullptr);

        uint64_t head = cprim_cpu_last_mark(heads + i / 64, n);
        if (head != CPRIM_NO_INDEX)
            latest = s->begin + i + head;
        if (head != CPRIM_NO_INDEX || ended)
            is_within = !ended || (head != CPRIM_NO_INDEX && head >= ends[ended - 1]);
    }
    cprim_cpu_stop_writing(&writer);
}

static void encode_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const cprim_cpu_marking *plan = erased;
    cprim_cpu_stretch s = cprim_cpu_stretch_of(plan, begin, end);
    cprim_cpu_marks heads, tails;
    cprim_cpu_mark_runs(&s, &plan->call->operands[CPRIM_ROLE_IN], heads, tails);
    const bool is_within = !cprim_cpu_is_marked(heads, 0), goes_on = !cprim_cpu_is_marked(tails, s.n - 1);
    for (size_t word = 0; plan->call->repeats_only && word < cprim_divide_up(s.n, 64); word++) {
        uint64_t singles = heads[word] & tails[word];
        heads[word] ^= singles;
        tails[word] ^= singles;
    }
    const uint64_t ended = plan->loops->count(tails, s.n), head = cprim_cpu_last_mark(heads, s.n);

    carry *c = cprim_cpu_await_stretch(&s, link);
    const carry start = *c;
    *c = (carry){start.ended + ended, head == CPRIM_NO_INDEX ? start.latest_head : begin + head};
    cprim_cpu_pass_carry(link);

    cprim_cpu_results begun = {heads, start.ended + is_within, ended + goes_on - is_within};
    cprim_cpu_keep_items(&s, &begun, CPRIM_ROLE_IN, CPRIM_ROLE_OUT);
    cprim_cpu_keep_indices(&s, &begun);
    write_lengths(&s, heads, &(cprim_cpu_results){tails, start.ended, ended}, is_within, start.latest_head);
}

void cprim_cpu_run_length(cprim_context *ctx, const cprim_call *call)
{
    cprim_cpu_marking plan = cprim_cpu_plan_marking(ctx, call);
    carry c = {0};
    cprim_cpu_for_chain(plan.team, call->operands[CPRIM_ROLE_IN].count, plan.stretch_items, &c, sizeof c,
                        encode_stretch, &plan);
    cprim_cpu_check_room(&plan, CPRIM_ROLE(OUT) | CPRIM_ROLE(OUT_VALUES) | CPRIM_ROLE(OUT_INDICES), c.ended);
    cprim_cpu_write_count(&plan, 0, c.ended);
}
