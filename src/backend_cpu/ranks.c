#include "backend_cpu/ranks.h"

#include <string.h>

cprim_cpu_layout cprim_cpu_layout_of(const cprim_call *call)
{
    cprim_role payload = cprim_has(call, CPRIM_ROLE_VALUES) ? CPRIM_ROLE_VALUES : CPRIM_ROLE_OUT_INDICES;
    unsigned bits = call->end_bit - call->begin_bit;
    return (cprim_cpu_layout){.key_size = cprim_size_of(call->operands[CPRIM_ROLE_IN].type),
                              .value_size = cprim_size_of(call->operands[payload].type),
                              .order = cprim_view_order(call),
                              .mask = bits ? UINT64_MAX >> (64 - bits) << call->begin_bit : 0};
}

/* It takes the layout by value so that no store can be thought to change it. */
CPRIM_ALWAYS_INLINE void rank_sized(cprim_cpu_layout layout, size_t size, const char *keys, unsigned count,
                                    uint64_t *ranks)
{
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    if (!layout.order.infinity)
        for (unsigned i = 0; i < count; i++)
            ranks[i] = cprim_order_key(&layout.order, cprim_load_bits(keys, size, i), sign) & layout.mask;
    else if (layout.order.zero_gap)
        for (unsigned i = 0; i < count; i++)
            ranks[i] = cprim_distinct_key(&layout.order, cprim_load_bits(keys, size, i), sign);
    else
        for (unsigned i = 0; i < count; i++)
            ranks[i] = cprim_float_key(&layout.order, cprim_load_bits(keys, size, i), sign);
}

unsigned cprim_cpu_rank_block(const cprim_cpu_layout *layout, const char *keys, uint64_t begin, uint64_t end,
                              uint64_t *ranks)
{
    unsigned count = (unsigned)cprim_lesser(end - begin, CPRIM_CPU_BLOCK);
    keys += begin * layout->key_size;
    switch (layout->key_size) {
    case 1: rank_sized(*layout, 1, keys, count, ranks); break;
    case 2: rank_sized(*layout, 2, keys, count, ranks); break;
    case 4: rank_sized(*layout, 4, keys, count, ranks); break;
    default: rank_sized(*layout, 8, keys, count, ranks);
    }
    return count;
}

void cprim_cpu_sort_ranks(uint64_t *ranks, uint64_t *origins, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        uint64_t rank = ranks[i];
        unsigned place = i;
        for (; place > 0 && rank < ranks[place - 1]; place--) {
            ranks[place] = ranks[place - 1];
            origins[place] = origins[place - 1];
        }
        ranks[place] = rank;
        origins[place] = i;
    }
}

typedef enum direction { PLACE, PICK } direction;

CPRIM_ALWAYS_INLINE void move_sized(direction way, size_t size, char *to, const char *from,
                                    const uint64_t *at, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        memcpy(to + (way == PLACE ? at[i] : i) * size, from + (way == PLACE ? i : at[i]) * size, size);
}

CPRIM_ALWAYS_INLINE void move_array(direction way, size_t size, char *to, const char *from,
                                    const uint64_t *at, unsigned count)
{
    switch (size) {
    case 1: move_sized(way, 1, to, from, at, count); break;
    case 2: move_sized(way, 2, to, from, at, count); break;
    case 4: move_sized(way, 4, to, from, at, count); break;
    case 8: move_sized(way, 8, to, from, at, count); break;
    case 16: move_sized(way, 16, to, from, at, count); break;
    default: move_sized(way, size, to, from, at, count);
    }
}

CPRIM_ALWAYS_INLINE void move_items(direction way, const cprim_cpu_layout *layout, cprim_cpu_items to,
                                    cprim_cpu_items from, const uint64_t *at, unsigned count)
{
    size_t size = layout->value_size;
    move_array(way, layout->key_size, to.keys, from.keys, at, count);
    if (from.values)
        move_array(way, size, to.values, from.values, at, count);
    else if (size)
        for (unsigned i = 0; i < count; i++)
            cprim_store_index(to.values, size == 8, way == PLACE ? at[i] : i,
                              from.first_index + (way == PLACE ? i : at[i]));
}

void cprim_cpu_place_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                           const uint64_t *places, unsigned count)
{
    move_items(PLACE, layout, to, from, places, count);
}

void cprim_cpu_pick_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                          const uint64_t *origins, unsigned count)
{
    move_items(PICK, layout, to, from, origins, count);
}

void cprim_cpu_copy_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                          uint64_t count)
{
    size_t size = layout->value_size;
    if (to.keys != from.keys)
        memcpy(to.keys, from.keys, count * layout->key_size);
    if (size && !from.values)
        for (uint64_t i = 0; i < count; i++)
            cprim_store_index(to.values, size == 8, i, from.first_index + i);
    else if (size && to.values != from.values)
        memcpy(to.values, from.values, count * size);
}
