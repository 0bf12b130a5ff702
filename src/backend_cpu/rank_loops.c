/* Single passes over keys, by vectors. */
#include "backend_cpu/rank_vector.h"

CPRIM_ALWAYS_INLINE void rank_keys(cprim_ranker r, const char *keys, size_t count, char *words)
{
    size_t i = 0, lanes = cprim_lanes(r.word);
#pragma GCC unroll 2
    for (; i + lanes <= count; i += lanes) {
        cprim_prefetch_ahead(keys + i * r.size);
        cprim_vector_store(words + i * r.word, cprim_vector_load_words(r, keys + i * r.size));
    }
    if (i < count)
        cprim_vector_store(words + i * r.word,
                           cprim_vector_load_first_words(r, keys + i * r.size, count - i));
}

void CPRIM_THIS_ISA(cprim_cpu_rank_keys)(const cprim_cpu_layout *layout, const char *keys, size_t count,
                                         char *words)
{
    CPRIM_WITH_RANKER(layout, rank_keys, keys, count, words);
}

CPRIM_ALWAYS_INLINE void unrank_keys(cprim_ranker r, const char *words, size_t count, char *keys)
{
    size_t i = 0, lanes = cprim_lanes(r.word);
#pragma GCC unroll 2
    for (; i + lanes <= count; i += lanes)
        cprim_vector_store_keys(r, keys + i * r.size, lanes, cprim_vector_load(words + i * r.word));
    if (i < count)
        cprim_vector_store_keys(r, keys + i * r.size, count - i, cprim_vector_load(words + i * r.word));
}

void CPRIM_THIS_ISA(cprim_cpu_unrank_keys)(const cprim_cpu_layout *layout, const char *words, size_t count,
                                           char *keys)
{
    CPRIM_WITH_SOME_RANKER(layout, true, unrank_keys, words, count, keys);
}

CPRIM_ALWAYS_INLINE cprim_cpu_bounds bounds_of_lanes(size_t size, cprim_vector low, cprim_vector high)
{
#pragma GCC unroll 5
    for (unsigned step = 0; step < (unsigned)__builtin_ctz(cprim_lanes(size)); step++) {
        low = cprim_vector_min(size, true, low, cprim_vector_exchange(size, low, 1U << step));
        high = cprim_vector_max(size, true, high, cprim_vector_exchange(size, high, 1U << step));
    }
    return (cprim_cpu_bounds){cprim_vector_first_word(size, low), cprim_vector_first_word(size, high)};
}

CPRIM_ALWAYS_INLINE cprim_cpu_bounds survey_keys(cprim_ranker r, const char *keys, size_t count, char *words)
{
    size_t lanes = cprim_lanes(r.word), last = (count - 1) / lanes * lanes;
    cprim_vector low = cprim_vector_load_first_words(r, keys + last * r.size, count - last), high = low;
    if (words)
        cprim_vector_store(words + last * r.word, low);
    /* Two vectors at a time, which may be the same one, halve the chain of comparisons. */
    for (size_t i = 0; i < last; i += 2 * lanes) {
        size_t j = cprim_lesser(i + lanes, last - lanes);
        cprim_prefetch_ahead(keys + i * r.size);
        cprim_prefetch_ahead(keys + j * r.size);
        cprim_vector a = cprim_vector_load_words(r, keys + i * r.size),
                     b = cprim_vector_load_words(r, keys + j * r.size);
        if (words) {
            cprim_vector_store(words + i * r.word, a);
            cprim_vector_store(words + j * r.word, b);
        }
        low = cprim_vector_min(r.word, true, low, cprim_vector_min(r.word, true, a, b));
        high = cprim_vector_max(r.word, true, high, cprim_vector_max(r.word, true, a, b));
    }
    return bounds_of_lanes(r.word, low, high);
}

cprim_cpu_bounds CPRIM_THIS_ISA(cprim_cpu_survey_keys)(const cprim_cpu_layout *layout, const char *keys,
                                                       size_t count, char *words)
{
    return CPRIM_WITH_RANKER(layout, survey_keys, keys, count, words);
}

/* Of a vector of keys: which come before those that lie `apart` bytes on. */
CPRIM_ALWAYS_INLINE cprim_mask precedes(cprim_ranker r, const char *keys, ptrdiff_t apart)
{
    return cprim_mask_less(r.word, true, cprim_vector_load_words(r, keys),
                           cprim_vector_load_words(r, keys + apart));
}

/* Copies whole groups of vectors that only repeat the first key, and returns their bytes. */
CPRIM_ALWAYS_INLINE size_t copy_repeats(size_t size, const char *keys, size_t bytes, char *copy)
{
    const size_t group = 4 * CPRIM_VECTOR_BYTES;
    cprim_vector first = cprim_vector_splat(size, cprim_load_bits(keys, size, 0));
    size_t at = 0;
    for (; at + group <= bytes; at += group) {
        cprim_vector changes = {0};
#pragma GCC unroll 4
        for (size_t i = 0; i < group; i += CPRIM_VECTOR_BYTES) {
            changes |= cprim_vector_load(keys + at + i) ^ first;
            if (copy)
                cprim_vector_store(copy + at + i, first);
        }
        if (cprim_mask_unequal(4, changes, (cprim_vector){0}))
            break;
    }
    return at;
}

CPRIM_ALWAYS_INLINE bool keys_are_ordered(cprim_ranker r, const char *keys, size_t count, bool rises,
                                          bool strict, char *copy)
{
    size_t lanes = cprim_lanes(r.word), last = (count - lanes) * r.size;
    cprim_mask wanted = strict ? cprim_mask_first(lanes) : 0;
    const char *first = rises == strict ? keys : keys + r.size;
    ptrdiff_t apart = rises == strict ? (ptrdiff_t)r.size : -(ptrdiff_t)r.size;
    size_t repeats = strict ? 0
                     : copy ? copy_repeats(r.size, keys, count * r.size, copy)
                            : copy_repeats(r.size, keys, count * r.size, nullptr);
#pragma GCC unroll 2
    for (size_t at = repeats ? repeats - lanes * r.size : 0; at < last; at += lanes * r.size) {
        if (precedes(r, first + at, apart) != wanted)
            return false;
        if (copy)
            memcpy(copy + at, keys + at, lanes * r.size);
    }
    if (copy)
        memcpy(copy + last, keys + last, lanes * r.size);
    return precedes(r, first + last, apart) == wanted;
}

bool CPRIM_THIS_ISA(cprim_cpu_keys_are_ordered)(const cprim_cpu_layout *layout, const char *keys,
                                                size_t count, bool reversed, char *copy)
{
    /* Reversing would swap ties. */
    bool strict = reversed && !layout->keys_alone;
    return CPRIM_WITH_RANKER(layout, keys_are_ordered, keys, count, !reversed, strict, copy);
}

CPRIM_ALWAYS_INLINE void reverse_sized(size_t size, size_t lanes, char *to, const char *from, size_t count)
{
    size_t i = 0;
    for (; lanes && i + lanes <= count; i += lanes)
        cprim_vector_store(
            to + i * size,
            cprim_vector_exchange(size, cprim_vector_load(from + (count - lanes - i) * size), lanes - 1));
    for (; i < count; i++)
        memcpy(to + i * size, from + (count - 1 - i) * size, size);
}

static void reverse(size_t size, char *to, const char *from, size_t count)
{
    switch (size) {
    case 1: reverse_sized(1, cprim_lanes(1), to, from, count); break;
    case 2: reverse_sized(2, cprim_lanes(2), to, from, count); break;
    case 4: reverse_sized(4, cprim_lanes(4), to, from, count); break;
    case 8: reverse_sized(8, cprim_lanes(8), to, from, count); break;
    default: reverse_sized(size, 0, to, from, count);
    }
}

void CPRIM_THIS_ISA(cprim_cpu_reverse_items)(const cprim_cpu_layout *layout, cprim_cpu_items to,
                                             cprim_cpu_items from, size_t count)
{
    size_t size = layout->value_size;
    if (to.keys)
        reverse(layout->key_size, to.keys, from.keys, count);
    if (from.values)
        reverse(size, to.values, from.values, count);
    else if (size)
        for (size_t i = 0; i < count; i++)
            cprim_store_index(to.values, size == 8, i, from.first_index + count - 1 - i);
}
