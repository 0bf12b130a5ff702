#include "backend_cpu/marks.h"

#include "backend_cpu/user.h"

cprim_cpu_marking cprim_cpu_plan_marking(const cprim_context *ctx, const cprim_call *call)
{
    const size_t stretch_bytes = 1 << 17;
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN];
    cprim_cpu_marking plan = {
        call,      &ctx->job.faults, CPRIM_FOR_ISA(ctx->cpu.isa, cprim_cpu_mark_loops), .stretch_items = 64,
        .team = 1, .ctx = ctx};
    if (in->count <= plan.stretch_items)
        return plan;
    size_t item = cprim_size_of(in->type) + cprim_size_of(call->operands[CPRIM_ROLE_VALUES].type) +
                  cprim_size_of(call->operands[CPRIM_ROLE_KEYS].type);
    plan.stretch_items = CPRIM_CPU_LONGEST_STRETCH;
    while (plan.stretch_items > 64 && plan.stretch_items * item > stretch_bytes)
        plan.stretch_items /= 2;
    /* Narrow items are no less work, and about as much is written as is read. */
    if (in->count > plan.stretch_items)
        plan.team = cprim_cpu_parts_for_bytes(ctx, in->count * cprim_greater(item, 4),
                                              cprim_divide_up(in->count, plan.stretch_items));
    plan.stream = cprim_cpu_streamer_for(ctx, call, 2 * in->count * item);
    return plan;
}

void *cprim_cpu_await_stretch(cprim_cpu_stretch *s, const cprim_cpu_link *link)
{
    void *carry = cprim_cpu_take_carry(link);
    uint64_t next = cprim_cpu_next_in_chain(link);
    if (next < s->plan->call->operands[CPRIM_ROLE_IN].count)
        s->ahead = next;
    return carry;
}

/* Marks the items that pass a user's predicate, or that the next does not follow by a user's equality. */
static void mark_by_user(const cprim_context *ctx, const cprim_call *call, cprim_duty duty, uint64_t *marks,
                         const char *items, size_t n)
{
    const cprim_cpu_function f = cprim_cpu_function_of(ctx, call, duty);
    const size_t size = f.shape.a_bytes, next = duty == CPRIM_DUTY_ORDER ? size : 0;
    const cprim_key_range marked = cprim_passing_keys(next ? CPRIM_EQUAL : CPRIM_NOT_EQUAL, 0, UINT8_MAX);
    cprim_cpu_block answers;
    for (size_t i = 0; i < n; i += sizeof answers) {
        size_t count = cprim_lesser(sizeof answers, n - i);
        cprim_cpu_map(&f, &answers, items + i * size, items + i * size + next, count);
        CPRIM_FOR_ISA(ctx->cpu.isa, cprim_cpu_mark_loops)
            ->test(marks + i / 64, &answers, CPRIM_U8, count, &marked);
    }
}

static void mark_changes(const cprim_cpu_marking *plan, uint64_t *marks, const cprim_operand *keys,
                         uint64_t first, size_t n)
{
    if (plan->call->functions[CPRIM_DUTY_ORDER])
        mark_by_user(plan->ctx, plan->call, CPRIM_DUTY_ORDER, marks, cprim_cpu_item(keys, first), n);
    else
        plan->loops->changes(marks, cprim_cpu_item(keys, first), keys->type, n);
}

/* A flag passes like an item that is not equal to zero. */
cprim_cpu_condition cprim_cpu_condition_of(const cprim_context *ctx, const cprim_call *call, unsigned which)
{
    const cprim_operand *value = &call->operands[CPRIM_ROLE_CONDITION + which];
    if (call->tests[which] == CPRIM_SATISFYING)
        return (cprim_cpu_condition){call->operands[CPRIM_ROLE_IN], .ctx = ctx, .call = call,
                                     .duty = CPRIM_DUTY_TEST + which};
    if (call->tests[which] == CPRIM_FLAGGED)
        return (cprim_cpu_condition){{value->name, value->data, value->count, CPRIM_U8},
                                     .range = cprim_passing_keys(CPRIM_NOT_EQUAL, 0, UINT8_MAX)};
    cprim_order order = cprim_sort_order(value->type, false);
    uint64_t key = cprim_order_key(&order, cprim_load_bits(value->data, cprim_size_of(value->type), 0),
                                   cprim_sign_bit(value->type));
    return (cprim_cpu_condition){
        call->operands[CPRIM_ROLE_IN],
        .range = cprim_passing_keys(call->tests[which], key, cprim_all_bits(value->type))};
}

void cprim_cpu_mark_passing(const cprim_cpu_mark_loops *loops, const cprim_cpu_condition *condition,
                            uint64_t begin, size_t n, uint64_t *marks)
{
    const char *items = cprim_cpu_item(&condition->tested, begin);
    if (condition->call)
        mark_by_user(condition->ctx, condition->call, condition->duty, marks, items, n);
    else
        loops->test(marks, items, condition->tested.type, n, &condition->range);
}

void cprim_cpu_mark_runs(const cprim_cpu_stretch *s, const cprim_operand *keys, uint64_t *heads,
                         uint64_t *tails)
{
    const size_t last = s->n - 1;
    const bool is_final = s->begin + s->n == keys->count;
    uint64_t begins_run = 1;
    if (s->begin)
        mark_changes(s->plan, &begins_run, keys, s->begin - 1, 1);
    tails[last / 64] = 0;
    mark_changes(s->plan, tails, keys, s->begin, s->n - is_final);
    tails[last / 64] |= (uint64_t)is_final << last % 64;
    for (size_t word = 0; word <= last / 64; word++) {
        heads[word] = tails[word] << 1 | begins_run;
        begins_run = tails[word] >> 63;
    }
    cprim_cpu_trim_marks(heads, s->n);
}

void cprim_cpu_keep_items(const cprim_cpu_stretch *s, const cprim_cpu_results *results, cprim_role input,
                          cprim_role output)
{
    const cprim_cpu_marking *plan = s->plan;
    const cprim_operand *in = &plan->call->operands[input], *out = &plan->call->operands[output];
    if (!cprim_cpu_takes(out, results))
        return;
    const size_t size = cprim_size_of(in->type), sparseness = 128;
    const char *from = cprim_cpu_item(in, s->begin);
    char *to = cprim_cpu_item(out, results->place);
    /* In place, the next stretch may be reading the last of items that all stay where they are. */
    if (to == from && results->count == s->n)
        return;
    if (results->count == s->n && !plan->stream) {
        memmove(to, from, s->n * size);
        return;
    }
    bool is_sparse = results->count < s->n / sparseness;
    if (is_sparse || !plan->stream || size > sizeof(cprim_scalar)) {
        plan->loops->keep(to, is_sparse ? 0 : results->count, from, size, results->marks, s->n,
                          cprim_cpu_ahead(s, in, 0));
        return;
    }
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, out, results->place, false, plan->stream);
    for (size_t i = 0; i < s->n; i += CPRIM_CPU_BLOCK) {
        size_t kept = plan->loops->keep(cprim_cpu_next_block(&writer), CPRIM_CPU_BLOCK, from + i * size, size,
                                        results->marks + i / 64, cprim_lesser(CPRIM_CPU_BLOCK, s->n - i),
                                        cprim_cpu_ahead(s, in, i));
        cprim_cpu_end_block(&writer, kept, nullptr, nullptr);
    }
    cprim_cpu_stop_writing(&writer);
}

void cprim_cpu_keep_indices(const cprim_cpu_stretch *s, const cprim_cpu_results *results)
{
    const cprim_cpu_marking *plan = s->plan;
    const cprim_operand *out = &plan->call->operands[CPRIM_ROLE_OUT_INDICES];
    if (!cprim_cpu_takes(out, results))
        return;
    uint32_t places[CPRIM_CPU_BLOCK];
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, out, results->place, false, plan->stream);
    for (size_t i = 0; i < s->n; i += CPRIM_CPU_BLOCK) {
        size_t kept =
            plan->loops->list(places, 0, results->marks + i / 64, cprim_lesser(CPRIM_CPU_BLOCK, s->n - i));
        plan->loops->store_numbers(cprim_cpu_next_block(&writer), cprim_size_of(out->type) == 8, s->begin + i,
                                   places, nullptr, kept);
        cprim_cpu_end_block(&writer, kept, nullptr, nullptr);
    }
    cprim_cpu_stop_writing(&writer);
}

void cprim_cpu_check_room(const cprim_cpu_marking *plan, cprim_roles outputs, uint64_t results)
{
    CPRIM_FOR_EACH_ROLE (role, outputs & plan->call->present)
        if (results > plan->call->operands[role].count)
            cprim_report_fault(plan->faults, CPRIM_FAULT_OUTPUT_FULL, results);
}

void cprim_cpu_write_count(const cprim_cpu_marking *plan, uint64_t i, uint64_t count)
{
    cprim_count_output out = cprim_view_count_output(plan->call, CPRIM_ROLE_OUT_COUNT);
    cprim_store_count(&out, plan->faults, i, count);
}
