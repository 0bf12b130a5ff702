/* Find. Threads take stretches in order, and stop at one that begins after a find. */
#include <stdatomic.h>

#include "backend_cpu/marks.h"

enum { STRETCH_BYTES = 1 << 17, STEP_ITEMS = 2048, FIRST_STEP_ITEMS = 256 };

typedef struct search {
    const cprim_cpu_mark_loops *loops;
    cprim_cpu_condition condition;
    _Atomic uint64_t *next, *found;
} search;

static void search_stretch(const search *job, uint64_t begin, uint64_t end)
{
    uint64_t marks[STEP_ITEMS / 64 + 1];
    for (size_t n; begin < end; begin += n) {
        n = cprim_lesser(end - begin,
                         cprim_lesser(begin / FIRST_STEP_ITEMS / 2 + 1, STEP_ITEMS / FIRST_STEP_ITEMS) *
                             FIRST_STEP_ITEMS);
        cprim_cpu_mark_passing(job->loops, &job->condition, begin, n, marks);
        for (size_t word = 0; word < cprim_divide_up(n, 64); word++) {
            if (!marks[word])
                continue;
            const uint64_t place = begin + 64 * word + (unsigned)__builtin_ctzll(marks[word]);
            for (uint64_t best = *job->found;
                 place < best && !atomic_compare_exchange_weak(job->found, &best, place);) {
            }
            return;
        }
    }
}

static uint64_t stretch_items(const search *job)
{
    return STRETCH_BYTES / cprim_size_of(job->condition.tested.type);
}

static void take_stretches(const void *erased, unsigned part, uint64_t unused_begin, uint64_t unused_end)
{
    (void)part, (void)unused_begin, (void)unused_end;
    const search *job = erased;
    const uint64_t count = job->condition.tested.count, items = stretch_items(job);
    for (uint64_t begin; (begin = atomic_fetch_add(job->next, items)) < cprim_lesser(count, *job->found);)
        search_stretch(job, begin, cprim_lesser(begin + items, count));
}

void cprim_cpu_find(cprim_context *ctx, const cprim_call *call)
{
    _Atomic uint64_t next = 0, found = CPRIM_NO_INDEX;
    const search job = {CPRIM_FOR_ISA(ctx->cpu.isa, cprim_cpu_mark_loops),
                        cprim_cpu_condition_of(ctx, call, 0), &next, &found};
    const uint64_t count = job.condition.tested.count;
    /* An early find is not worth waking threads for. */
    next = cprim_lesser(stretch_items(&job), count);
    search_stretch(&job, 0, next);
    if (found == CPRIM_NO_INDEX) {
        const uint64_t left = count - next;
        cprim_cpu_for_parts(
            cprim_cpu_parts_for_bytes(ctx, left * cprim_size_of(job.condition.tested.type), left), left,
            take_stretches, &job);
    }
    const cprim_operand *index = &call->operands[CPRIM_ROLE_OUT_INDICES];
    cprim_store_index(index->data, cprim_size_of(index->type) == 8, 0, found);
}
