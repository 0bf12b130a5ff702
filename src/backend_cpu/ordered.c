/* Items that are in order already, or in the reverse order, are only moved. */
#include <stdatomic.h>

#include "backend_cpu/sorter.h"

typedef struct check {
    const cprim_cpu_stretch *items;
    bool reversed;
    atomic_bool *failed;
} check;

/* Keys in order are copied while they are checked, which does no harm if the check fails. */
static void check_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const check *c = erased;
    const cprim_cpu_layout *layout = &c->items->sorter->layout;
    char *keys = cprim_cpu_keys_in(c->items, c->items->from, begin),
         *copy = cprim_cpu_results(c->items, begin).keys;
    (void)part;
    if (!CPRIM_FOR_ISA(layout->isa, cprim_cpu_keys_are_ordered)(layout, keys, end - begin, c->reversed,
                                                                c->reversed || copy == keys ? nullptr : copy))
        *c->failed = true;
}

static void copy_values(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const cprim_cpu_stretch *s = erased;
    (void)part;
    cprim_cpu_copy_items(&s->sorter->layout, (cprim_cpu_items){.values = cprim_cpu_results(s, begin).values},
                         cprim_cpu_items_in(s, s->from, begin), end - begin);
}

static void copy_to_spare(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const cprim_cpu_stretch *s = erased;
    (void)part;
    cprim_cpu_copy_items(&s->sorter->layout, cprim_cpu_items_in(s, CPRIM_CPU_SPARE, begin),
                         cprim_cpu_items_in(s, s->from, begin), end - begin);
}

static void reverse_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const cprim_cpu_stretch *s = erased;
    const cprim_cpu_layout *layout = &s->sorter->layout;
    (void)part;
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_reverse_items)
    (layout, cprim_cpu_results(s, s->count - end), cprim_cpu_items_in(s, s->from, begin), end - begin);
}

static void reverse(cprim_cpu_stretch s, unsigned parts)
{
    cprim_cpu_items from = cprim_cpu_items_in(&s, s.from, 0), to = cprim_cpu_results(&s, 0);
    if (from.keys == to.keys || (from.values && from.values == to.values)) {
        cprim_cpu_for_parts(parts, s.count, copy_to_spare, &s);
        s.from = CPRIM_CPU_SPARE;
    }
    cprim_cpu_for_parts(parts, s.count, reverse_part, &s);
}

bool cprim_cpu_sort_if_ordered(const cprim_cpu_stretch *s)
{
    const cprim_cpu_layout *layout = &s->sorter->layout;
    const char *keys = cprim_cpu_keys_in(s, s->from, 0);
    uint64_t last = s->count - 1;
    atomic_bool failed = false;
    check c = {s,
               cprim_cpu_rank(layout, layout->key_size, keys, last) <
                   cprim_cpu_rank(layout, layout->key_size, keys, 0),
               &failed};
    unsigned parts =
        cprim_cpu_sorter_parts(s->sorter, s->count * (layout->key_size + layout->value_size), 1 << 17);
    /* Most inputs fail here, before any thread starts. */
    if (parts > 1)
        check_part(&c, 0, 0, CPRIM_CPU_WIDEST);
    parts = cprim_lesser(parts, last / CPRIM_CPU_WIDEST);
    if (!failed)
        cprim_cpu_for_parts(parts, last, check_part, &c);
    if (failed)
        return false;
    if (c.reversed) {
        reverse(*s, parts);
        return true;
    }
    cprim_cpu_copy_items(layout, cprim_cpu_results(s, last), cprim_cpu_items_in(s, s->from, last), 1);
    if (layout->value_size)
        cprim_cpu_for_parts(parts, last, copy_values, s);
    return true;
}
