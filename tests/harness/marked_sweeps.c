/* Families of cases for the primitives whose results depend on which items are marked. */
#include "harness.h"

void sweep_markings(call (*draw)(void))
{
    for (marking kind = NONE_MARKED; kind < MARKINGS; kind++)
        for (int round = 0; round < 3; round++) {
            call spec = draw();
            spec.marks = kind;
            spec.count = round == 0   ? random_size(3000)
                         : round == 1 ? random_size(40000)
                                      : 66000 + random_below(on_real_gpu() ? 300000 : 9000);
            check_varied(spec);
        }
}

void check_long(call spec)
{
    spec.count = (on_real_gpu() ? 1 << 24 : 1 << 20) + 1 + random_below(50000);
    check_varied(spec);
}

uint64_t results_in(const call *c, slot s)
{
    const array *counts = c->arg[OUT_COUNT];
    uint64_t first = get_bits(counts, 0), second = c->primitive == &partition3 ? get_bits(counts, 1) : 0;
    if (s == OUT || (c->primitive != &partition && c->primitive != &partition3))
        return first;
    return s == OUT2 && c->primitive == &partition3 ? second : c->count - first - second;
}

static void restore(call *c, const array start[SLOTS])
{
    for (slot s = 0; s < SLOTS; s++)
        if (c->arg[s])
            memcpy(c->arg[s]->model, start[s].model, bytes_of(&start[s]));
}

/* What is cut from an output becomes part of its guard. */
void check_fit(call spec)
{
    call *c = prepare(spec);
    array start[SLOTS];
    uint64_t results[SLOTS] = {0};
    for (slot s = 0; s < SLOTS; s++)
        start[s] = copy_model(c->arg[s]);
    check(c);
    for (slot s = OUT; s < OUT_COUNT; s++)
        if (c->arg[s])
            c->arg[s]->count = results[s] = results_in(c, s);
    for (slot s = OUT; s < OUT_COUNT; s++)
        if (results[s]) {
            c->arg[s]->count = one_in(2) ? results[s] - 1 : random_size(results[s] - 1);
            restore(c, start);
            check_fault_once(c);
            c->arg[s]->count = results[s];
        }
    restore(c, start);
    check(c);
    for (slot s = 0; s < SLOTS; s++)
        free(start[s].model);
    release(c);
}

void sweep_fits(call (*draw)(void))
{
    for (marking kind = NONE_MARKED; kind < MARKINGS; kind++) {
        call spec = draw();
        spec.marks = kind;
        spec.count = one_in(2) ? random_size(3000) : 30000 + random_size(40000);
        spec.flags |=
            random_bits() & (WORKSPACE | (spec.primitive->variations & (IN_PLACE | VALUES_IN_PLACE)));
        spec.where = one_in(4) ? HOST : HOME;
        check_fit(spec);
    }
}
