/* What sort and top-k share. Both read a block of keys as ranks, work out places from those, and then move
 * keys and values. So only the first and last steps are compiled for each item size. */
#ifndef CPRIM_CPU_RANKS_H
#define CPRIM_CPU_RANKS_H

#include "backend_cpu/backend.h"

enum {
    CPRIM_CPU_BLOCK = 256,
    CPRIM_CPU_TINY = 32, /* up to here, insertion beats clearing and scanning the buckets */
    CPRIM_CPU_DIGIT_BITS = 8,
    CPRIM_CPU_BUCKETS = 1 << CPRIM_CPU_DIGIT_BITS
};

/* A call's items. A rank is an unsigned number that ascends in the order asked for. */
typedef struct cprim_cpu_layout {
    size_t key_size, value_size; /* an index is a value too */
    cprim_order order;
    uint64_t mask; /* the bits of a rank that count */
} cprim_cpu_layout;

/* Without an array of values, item i's value is first_index + i. */
typedef struct cprim_cpu_items {
    char *keys, *values;
    uint64_t first_index;
} cprim_cpu_items;

cprim_cpu_layout cprim_cpu_layout_of(const cprim_call *call);

static inline cprim_cpu_items cprim_cpu_skip(const cprim_cpu_layout *layout, cprim_cpu_items items,
                                             uint64_t count)
{
    return (cprim_cpu_items){items.keys ? items.keys + count * layout->key_size : NULL,
                             items.values ? items.values + count * layout->value_size : NULL,
                             items.first_index + count};
}

/* Ranks the first block of keys [begin, end), and returns its length. */
unsigned cprim_cpu_rank_block(const cprim_cpu_layout *layout, const char *keys, uint64_t begin, uint64_t end,
                              uint64_t *ranks);

/* Sorts up to a block of ranks by insertion. origins[i] is where ranks[i] then came from. */
void cprim_cpu_sort_ranks(uint64_t *ranks, uint64_t *origins, unsigned count);

/* to[places[i]] = from[i]; to[i] = from[origins[i]]; and to[i] = from[i], where either array may be its own
 * source. */
void cprim_cpu_place_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                           const uint64_t *places, unsigned count);
void cprim_cpu_pick_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                          const uint64_t *origins, unsigned count);
void cprim_cpu_copy_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                          uint64_t count);

/* All the bits up to the highest that is set. */
static inline uint64_t cprim_cpu_bits_through(uint64_t bits)
{
    return bits ? UINT64_MAX >> __builtin_clzll(bits) : 0;
}

/* Where the digit that ends with the highest of some bits begins. */
static inline unsigned cprim_cpu_top_digit(uint64_t bits)
{
    return 64 - CPRIM_CPU_DIGIT_BITS - (unsigned)__builtin_clzll(bits | (CPRIM_CPU_BUCKETS - 1));
}

#endif
