/* Inputs that mark some of their items: those that pass a condition, or those that begin a run. */
#include "harness.h"

typedef struct marker {
    marking kind, patch;
    uint64_t count, period, patch_end;
} marker;

static marker new_marker(marking kind, uint64_t count)
{
    return (marker){kind ? kind : (marking)(1 + random_below(MARKINGS - 1)), .count = count,
                    .period = (uint64_t)2 << random_below(14)};
}

/* Asked of each item in turn. */
static bool is_marked(marker *m, uint64_t i)
{
    if (m->kind == PATCHY && i >= m->patch_end) {
        m->patch = (marking)(NONE_MARKED + random_below(PATCHY - NONE_MARKED));
        m->patch_end = i + 1 + random_size(m->count / 2);
    }
    switch (m->kind == PATCHY ? m->patch : m->kind) {
    case ALL_MARKED: return true;
    case HALF_MARKED: return one_in(2);
    case EIGHTH_MARKED: return one_in(8);
    case FEW_MARKED: return one_in(200);
    case MOST_MARKED: return !one_in(200);
    case HARDLY_ANY_MARKED: return one_in(m->count / 3 + 1);
    case ENDS_MARKED: return i == 0 || i == m->count - 1;
    case EDGES_MARKED: return (i + 1) % m->period <= 2 && one_in(2);
    default: return false;
    }
}

void generate_flags(array *flags, marking kind)
{
    static const uint8_t set[] = {1, 1, 2, 0x7F, 0x80, 0xFF};
    marker m = new_marker(kind, flags->count);
    for (uint64_t i = 0; i < flags->count; i++)
        *item_at(flags, i) = is_marked(&m, i) ? PICK(set) : 0;
}

/* Bits that are equal to these in the one order. */
static uint64_t twin_of(cprim_type type, uint64_t bits)
{
    if (!is_float(type))
        return bits;
    number x = decode(type, bits);
    uint64_t sign = (uint64_t)one_in(2) << (8 * size_of(type) - 1);
    if (is_nan(type, x))
        return (bits ^ sign) | random_below((uint64_t)1 << mantissa_bits(type));
    return x.real == 0 ? sign : bits;
}

/* Often as close to the given bits as can be, so that a comparison must look at all of them. */
static uint64_t rival_of(cprim_type type, uint64_t bits, bool specials)
{
    switch (random_below(4)) {
    case 0: return one_in(2) ? bits + 1 : bits - 1;
    case 1: return bits ^ (uint64_t)1 << random_below(8 * size_of(type));
    default: return random_item(type, specials);
    }
}

static int order_of_bits(cprim_type type, uint64_t x, uint64_t y)
{
    return order(type, decode(type, x), decode(type, y));
}

bool passes(cprim_test test, cprim_type type, uint64_t item, uint64_t value)
{
    int sign = order_of_bits(type, item, value);
    switch (test) {
    case CPRIM_EQUAL: return sign == 0;
    case CPRIM_NOT_EQUAL: return sign != 0;
    case CPRIM_LESS: return sign < 0;
    case CPRIM_LESS_EQUAL: return sign <= 0;
    case CPRIM_GREATER: return sign > 0;
    default: return sign >= 0;
    }
}

void generate_compared(array *items, cprim_test test, array *value, marking kind, bool specials)
{
    enum { POOL = 250 };
    uint64_t pools[2][POOL], sizes[2] = {0}, bits = random_item(items->type, specials);
    put_bits(value, 0, bits);
    for (int i = 0; i < POOL; i++) {
        uint64_t item = one_in(8) ? twin_of(items->type, bits) : rival_of(items->type, bits, specials);
        bool side = passes(test, items->type, item, bits);
        pools[side][sizes[side]++] = item;
    }
    marker m = new_marker(kind, items->count);
    for (uint64_t i = 0; i < items->count; i++) {
        bool side = is_marked(&m, i);
        side = sizes[side] ? side : !side; /* nothing is below the lowest value */
        put_bits(items, i, pools[side][random_below(sizes[side])]);
    }
}

void generate_runs(array *keys, marking kind, bool specials)
{
    marker m = new_marker(kind, keys->count);
    uint64_t key = random_item(keys->type, specials);
    for (uint64_t i = 0; i < keys->count; i++) {
        uint64_t previous = key;
        if (is_marked(&m, i))
            do
                key = rival_of(keys->type, previous, specials);
            while (order_of_bits(keys->type, key, previous) == 0);
        put_bits(keys, i, twin_of(keys->type, key));
    }
}

uint64_t end_of_run(const array *keys, uint64_t begin)
{
    number first = get(keys, begin, keys->type);
    uint64_t end = begin + 1;
    while (end < keys->count && order(keys->type, get(keys, end, keys->type), first) == 0)
        end++;
    return end;
}
