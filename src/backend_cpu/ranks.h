/* The items that sort, top-k and merge work on. A key is read as its rank, an unsigned number that ascends in
 * the order asked for. Vectors hold ranks as signed words: one that fills its word has its top bit flipped.
 */
#ifndef CPRIM_CPU_RANKS_H
#define CPRIM_CPU_RANKS_H

#include "backend_cpu/backend.h"

enum {
    CPRIM_CPU_RANKED = 512, /* the items that are ranked at a time, in a pass over many */
    CPRIM_CPU_WIDEST = 64   /* the bytes of the widest vector, which is how far a store may overshoot */
};

typedef struct cprim_cpu_layout {
    size_t key_size, value_size, word_size; /* an index is a value too */
    cprim_order order;
    uint64_t mask;   /* the bits of a rank that count */
    bool keys_alone; /* a rank tells all about its item, so ties cannot be told apart */
    cprim_isa isa;
} cprim_cpu_layout;

/* Without an array of values, item i's value is first_index + i. Keys that nobody wants go to NULL. */
typedef struct cprim_cpu_items {
    char *keys, *values;
    uint64_t first_index;
} cprim_cpu_items;

typedef struct cprim_cpu_bounds {
    int64_t low, high;
} cprim_cpu_bounds;

void cprim_cpu_get_layout(const cprim_call *call, cprim_isa isa, cprim_cpu_layout *layout);

static inline cprim_cpu_items cprim_cpu_inputs(const cprim_call *call)
{
    return (cprim_cpu_items){call->operands[CPRIM_ROLE_IN].data, call->operands[CPRIM_ROLE_VALUES].data, 0};
}

static inline cprim_cpu_items cprim_cpu_outputs(const cprim_call *call)
{
    cprim_role payload = cprim_has(call, CPRIM_ROLE_VALUES) ? CPRIM_ROLE_OUT_VALUES : CPRIM_ROLE_OUT_INDICES;
    return (cprim_cpu_items){call->operands[CPRIM_ROLE_OUT].data, call->operands[payload].data, 0};
}

static inline cprim_cpu_items cprim_cpu_skip(const cprim_cpu_layout *layout, cprim_cpu_items items,
                                             uint64_t count)
{
    return (cprim_cpu_items){items.keys ? items.keys + count * layout->key_size : nullptr,
                             items.values ? items.values + count * layout->value_size : nullptr,
                             items.first_index + count};
}

static inline uint64_t cprim_cpu_span(cprim_cpu_bounds bounds)
{
    return (uint64_t)bounds.high - (uint64_t)bounds.low;
}

static inline unsigned cprim_cpu_bit_length(uint64_t x)
{
    return x ? 64 - (unsigned)__builtin_clzll(x) : 0;
}

/* Scrambles bits, the top ones best. */
static inline uint64_t cprim_cpu_hash(uint64_t x)
{
    return x * 0x9E3779B97F4A7C15;
}

/* The rank of key i, where size is the layout's key_size. */
CPRIM_ALWAYS_INLINE uint64_t cprim_cpu_rank(const cprim_cpu_layout *layout, size_t size, const char *keys,
                                            uint64_t i)
{
    uint64_t sign = (uint64_t)1 << (8 * size - 1), bits = cprim_load_bits(keys, size, i);
    return layout->keys_alone ? cprim_distinct_key(&layout->order, bits, sign)
                              : cprim_order_key(&layout->order, bits, sign) & layout->mask;
}

/* Copies a key from each of `samples` even stretches of count keys. */
void cprim_cpu_sample_keys(const cprim_cpu_layout *layout, char *to, const char *keys, uint64_t count,
                           size_t samples);

/* to[i] = from[origins[i] & mask]; and to[i] = from[i], where either array may be its own source. */
void cprim_cpu_pick_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                          const uint64_t *origins, uint64_t mask, size_t count);
void cprim_cpu_copy_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                          uint64_t count);

/* ---- For each instruction set, in rank_loops.c ---- */

/* Writes the words of count keys, and up to a vector more. */
typedef void cprim_cpu_ranking(const cprim_cpu_layout *layout, const char *keys, size_t count, char *words);
CPRIM_DECLARE_PER_ISA(cprim_cpu_ranking, cprim_cpu_rank_keys);

/* The inverse, for keys alone. It writes nothing more. */
typedef void cprim_cpu_unranking(const cprim_cpu_layout *layout, const char *words, size_t count, char *keys);
CPRIM_DECLARE_PER_ISA(cprim_cpu_unranking, cprim_cpu_unrank_keys);

/* The lowest and highest word of some keys, at least one. Unless words is NULL, it ranks them too. */
typedef cprim_cpu_bounds cprim_cpu_survey(const cprim_cpu_layout *layout, const char *keys, size_t count,
                                          char *words);
CPRIM_DECLARE_PER_ISA(cprim_cpu_survey, cprim_cpu_survey_keys);

/* Whether each of count keys, at least CPRIM_CPU_WIDEST, is in order with the key after it; or, if reversed,
 * belongs after it. Unless copy is NULL, keys are copied to it on the way. */
typedef bool cprim_cpu_order_check(const cprim_cpu_layout *layout, const char *keys, size_t count,
                                   bool reversed, char *copy);
CPRIM_DECLARE_PER_ISA(cprim_cpu_order_check, cprim_cpu_keys_are_ordered);

/* to[i] = from[count - 1 - i], for separate arrays. */
typedef void cprim_cpu_reversal(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                                size_t count);
CPRIM_DECLARE_PER_ISA(cprim_cpu_reversal, cprim_cpu_reverse_items);

#endif
