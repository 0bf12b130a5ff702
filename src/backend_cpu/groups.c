/* A counting sort, for items whose keys have few values: all close together, or just a handful. */
#include <string.h>

#include "backend_cpu/batch.h"

enum { SLOT_BITS = 9, SLOTS = 1 << SLOT_BITS, MOST_SCATTERED = 64, HASHED_FROM = 1024 };

/* A group is a word's offset from the lowest, or its slot in a hash table. */
typedef struct grouping {
    size_t count, groups;
    uint32_t *counters;
    uint16_t *group_of;
} grouping;

CPRIM_ALWAYS_INLINE int64_t word_at(size_t size, const char *words, size_t i)
{
    return size == 4 ? ((const int32_t *)words)[i] : ((const int64_t *)words)[i];
}

CPRIM_ALWAYS_INLINE void group_by_offset(size_t size, grouping g, const char *words, int64_t lowest)
{
    for (size_t i = 0; i < g.count; i++)
        g.counters[g.group_of[i] = word_at(size, words, i) - lowest]++;
    for (uint32_t group = 0, place = 0; group < g.groups; group++) {
        place += g.counters[group];
        g.counters[group] = place - g.counters[group];
    }
}

/* Fails at once if there are more values than a handful. */
CPRIM_ALWAYS_INLINE bool group_by_hash(size_t size, grouping g, const char *words)
{
    int64_t in_slot[SLOTS];
    uint16_t taken[MOST_SCATTERED];
    size_t found = 0;
    for (size_t i = 0; i < g.count; i++) {
        int64_t word = word_at(size, words, i);
        size_t slot = cprim_cpu_hash(word) >> (64 - SLOT_BITS);
        while (g.counters[slot] && in_slot[slot] != word)
            slot = (slot + 1) % SLOTS;
        if (!g.counters[slot]++) {
            if (found == MOST_SCATTERED)
                return false;
            in_slot[taken[found++] = slot] = word;
        }
        g.group_of[i] = slot;
    }
    uint32_t starts[MOST_SCATTERED] = {0};
    for (size_t i = 0; i < found; i++)
        for (size_t j = 0; j < found; j++)
            starts[i] += g.counters[taken[j]] & -(uint32_t)(in_slot[taken[j]] < in_slot[taken[i]]);
    for (size_t i = 0; i < found; i++)
        g.counters[taken[i]] = starts[i];
    return true;
}

bool cprim_cpu_order_by_groups(size_t word_size, const char *words, size_t count, cprim_cpu_bounds bounds,
                               uint64_t *places, char *room)
{
    bool close = cprim_cpu_span(bounds) < cprim_lesser(count, CPRIM_CPU_FEW_WORDS);
    if (!close && count < HASHED_FROM)
        return false;
    grouping g = {count, close ? cprim_cpu_span(bounds) + 1 : SLOTS, (uint32_t *)room, nullptr};
    g.group_of = (uint16_t *)(g.counters + g.groups);
    memset(g.counters, 0, g.groups * sizeof *g.counters);
    if (close)
        word_size == 4 ? group_by_offset(4, g, words, bounds.low) : group_by_offset(8, g, words, bounds.low);
    else if (!(word_size == 4 ? group_by_hash(4, g, words) : group_by_hash(8, g, words)))
        return false;
    /* In two steps, so that no counter is read while the address of a store is still unknown. */
    for (size_t i = 0; i < count; i++)
        g.group_of[i] = g.counters[g.group_of[i]]++;
    for (size_t i = 0; i < count; i++)
        places[g.group_of[i]] = i;
    return true;
}
