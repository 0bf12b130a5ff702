/* The kinds of random case. */
#include "fuzz.h"

void use_random_context(void)
{
    use_context((cprim_context_options){.backend = backend, .threads = 1 + (uint32_t)random_below(8)});
}

static uint64_t draw_count(void)
{
    return one_in(8) ? random_below(40000) : one_in(2) ? random_below(3000) : random_size(3000);
}

/* The input that may hold any bits, or SLOTS. */
static slot unconstrained_input(const call *c)
{
    const primitive *p = c->primitive;
    if (p == &transform || p == &gather || p == &scatter || p == &run_length_decode)
        return IN;
    return p->arg_names[VALUES] && !strcmp(p->arg_names[VALUES], "values") ? VALUES : SLOTS;
}

static bool is_plain_input(const array *a)
{
    return a && a->block && a->data && !a->source;
}

static size_t capacity_bytes(const array *a)
{
    return (a->count + a->slack) * size_of(a->type);
}

/* Inputs may overlap: moves one into another that can hold it. */
static void overlap_inputs(call *c)
{
    slot moved = unconstrained_input(c);
    if (moved == SLOTS || !is_plain_input(c->arg[moved]))
        return;
    array *old = c->arg[moved];
    for (slot s = 0; s < OUT; s++) {
        const array *host = c->arg[s];
        if (s == moved || !is_plain_input(host) || capacity_bytes(host) < capacity_bytes(old))
            continue;
        size_t offset = random_size(capacity_bytes(host) - capacity_bytes(old));
        size_t excess = ((uintptr_t)host->data + offset) % alignment_of(old->type);
        if (excess > offset)
            continue;
        array *view = c->arg[moved] = new_view(host, old->type);
        view->data = (char *)view->data + offset - excess;
        view->model += offset - excess;
        view->count = old->count;
        view->slack = old->slack;
        view->live = old->live;
        free_array(old);
        return;
    }
}

static void check_valid(uint64_t count)
{
    bool overlaps = one_in(3);
    call *c = prepare(draw_call(count));
    if (overlaps)
        overlap_inputs(c);
    check(c);
    release(c);
}

void fuzz_valid_call(void)
{
    check_valid(draw_count());
}

/* The CPU starts threads from 2^16 items, and a GPU's tiles look back over several groups. */
void fuzz_large_call(void)
{
    check_valid(66000 + random_below(one_in(4) ? 500000 : 100000));
}

void fuzz_invalid_argument(void)
{
    check_invalid_argument(draw_call(random_size(3000)));
}

void fuzz_invalid_data(void)
{
    check_invalid_data(draw_call(one_in(64) ? 66000 + random_below(100000) : draw_count()));
}
