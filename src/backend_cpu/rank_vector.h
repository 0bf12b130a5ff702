/* core/order.h for vectors: keys to words and back. */
#ifndef CPRIM_CPU_RANK_VECTOR_H
#define CPRIM_CPU_RANK_VECTOR_H

#include "backend_cpu/order_vector.h"
#include "backend_cpu/ranks.h"

typedef enum cprim_key_kind { CPRIM_INTEGERS, CPRIM_FLOATS, CPRIM_DISTINCT_FLOATS } cprim_key_kind;

/* The first three are constants once their user is inlined. */
typedef struct cprim_ranker {
    size_t size, word;
    cprim_key_kind kind;
    cprim_vector flip, mask, infinity;
} cprim_ranker;

CPRIM_ALWAYS_INLINE cprim_ranker cprim_ranker_of(const cprim_cpu_layout *layout, size_t size, size_t word,
                                                 cprim_key_kind kind)
{
    uint64_t top = size == word ? (uint64_t)1 << (8 * size - 1) : 0;
    return (cprim_ranker){size,
                          word,
                          kind,
                          cprim_vector_splat(word, (layout->order.flip & layout->mask) ^ top),
                          cprim_vector_splat(word, layout->mask),
                          cprim_vector_splat(word, layout->order.infinity)};
}

/* Calls function(the layout's ranker, ...), in a copy for each size and kind of key. The second form has none
 * for keys alone. */
#define CPRIM_WITH_RANKER(layout, ...) CPRIM_WITH_SOME_RANKER(layout, (layout)->keys_alone, __VA_ARGS__)
#define CPRIM_WITH_STABLE_RANKER(layout, ...) CPRIM_WITH_SOME_RANKER(layout, false, __VA_ARGS__)
#define CPRIM_WITH_INTEGER_RANKER(layout, function, ...)                                                     \
    ((layout)->key_size == 4   ? function(cprim_ranker_of(layout, 4, 4, CPRIM_INTEGERS), __VA_ARGS__)        \
     : (layout)->key_size == 8 ? function(cprim_ranker_of(layout, 8, 8, CPRIM_INTEGERS), __VA_ARGS__)        \
     : (layout)->key_size == 1 ? function(cprim_ranker_of(layout, 1, 4, CPRIM_INTEGERS), __VA_ARGS__)        \
                               : function(cprim_ranker_of(layout, 2, 4, CPRIM_INTEGERS), __VA_ARGS__))
#define CPRIM_WITH_SOME_RANKER(layout, alone, function, ...)                                                 \
    ((layout)->key_size == 4   ? CPRIM_WITH_KIND(layout, alone, 4, 4, function, __VA_ARGS__)                 \
     : (layout)->key_size == 8 ? CPRIM_WITH_KIND(layout, alone, 8, 8, function, __VA_ARGS__)                 \
     : (layout)->key_size == 1 ? function(cprim_ranker_of(layout, 1, 4, CPRIM_INTEGERS), __VA_ARGS__)        \
     : CPRIM_SHORT_WORDS && (alone) && (layout)->word_size == 2                                              \
         ? CPRIM_WITH_KIND(layout, true, 2, 2, function, __VA_ARGS__)                                        \
         : CPRIM_WITH_KIND(layout, alone, 2, 4, function, __VA_ARGS__))
#define CPRIM_WITH_KIND(layout, alone, size, word, function, ...)                                            \
    (!(layout)->order.infinity ? function(cprim_ranker_of(layout, size, word, CPRIM_INTEGERS), __VA_ARGS__)  \
     : (alone) ? function(cprim_ranker_of(layout, size, word, CPRIM_DISTINCT_FLOATS), __VA_ARGS__)           \
               : function(cprim_ranker_of(layout, size, word, CPRIM_FLOATS), __VA_ARGS__))

/* Lane by lane: yes where a is less than b, and else no. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_if_less(size_t size, cprim_vector a, cprim_vector b,
                                                      cprim_vector yes, cprim_vector no)
{
#if defined(CPRIM_BUILD_AVX512)
    return cprim_vector_select(size, cprim_mask_less(size, true, a, b), yes, no);
#elif defined(CPRIM_BUILD_AVX2)
    return _mm256_blendv_epi8(no, yes, cprim_vector_less(size, true, a, b));
#else
    return cprim_vector_blend(cprim_vector_less(size, true, a, b), yes, no);
#endif
}

/* -v in the lanes where minus is negative. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_negate_if(size_t size, cprim_vector minus, cprim_vector v)
{
    cprim_vector zero = {0};
#ifdef CPRIM_BUILD_AVX512
    return cprim_vector_if_less(size, minus, zero, cprim_vector_subtract(size, zero, v), v);
#else
    cprim_vector where = cprim_vector_less(size, true, minus, zero);
    return cprim_vector_subtract(size, v ^ where, where);
#endif
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_rank(cprim_ranker r, cprim_vector bits)
{
    if (r.kind == CPRIM_INTEGERS)
        return (bits & r.mask) ^ r.flip;
    uint64_t sign_bit = (uint64_t)1 << (8 * r.size - 1);
    cprim_vector sign = cprim_vector_splat(r.word, sign_bit), zero = {0};
    cprim_vector magnitude = bits & ~sign,
                 minus = r.size == r.word ? bits : cprim_vector_subtract(r.word, magnitude, bits);
    if (r.kind == CPRIM_FLOATS) {
        cprim_vector rank = cprim_vector_add(r.word, cprim_vector_negate_if(r.word, minus, magnitude), sign);
#ifdef CPRIM_BUILD_AVX512
        return cprim_vector_if_less(r.word, r.infinity, magnitude, r.mask ^ r.flip, rank ^ r.flip);
#else
        cprim_vector nans = cprim_vector_less(r.word, true, r.infinity, magnitude);
        return (rank | (r.size == r.word ? nans : nans & r.mask)) ^ r.flip;
#endif
    }
    cprim_vector if_minus = cprim_vector_if_less(r.word, r.infinity, magnitude, bits,
                                                 cprim_vector_subtract(r.word, r.infinity, magnitude));
    return cprim_vector_if_less(r.word, minus, zero, if_minus,
                                cprim_vector_subtract(r.word, bits, ~r.infinity)) ^
           r.flip;
}

/* For integers, and floats that are alone. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_unrank(cprim_ranker r, cprim_vector word)
{
    cprim_vector rank = word ^ r.flip;
    if (r.kind == CPRIM_INTEGERS)
        return rank;
    cprim_vector sign = cprim_vector_splat(r.word, (uint64_t)1 << (8 * r.size - 1)), zero = {0};
    cprim_vector top = r.size == r.word ? sign : zero, lowest = sign | r.infinity;
    cprim_vector number = cprim_vector_if_less(r.word, r.infinity ^ top, rank ^ top,
                                               cprim_vector_add(r.word, rank, ~r.infinity),
                                               cprim_vector_subtract(r.word, lowest, rank));
    return cprim_vector_if_less(r.word, lowest ^ top, rank ^ top, rank, number);
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_load_words(cprim_ranker r, const char *keys)
{
    return cprim_vector_rank(r, cprim_vector_load_widened(r.size, r.word, keys));
}

/* Of the first n keys, at least one. The other lanes repeat the first. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_load_first_words(cprim_ranker r, const char *keys, size_t n)
{
    cprim_vector few = cprim_vector_load_first(r.size, keys, n,
                                               cprim_vector_splat(r.size, cprim_load_bits(keys, r.size, 0)));
    return cprim_vector_load_words(r, (const char *)&few);
}

/* The keys of the first n words. */
CPRIM_ALWAYS_INLINE void cprim_vector_store_keys(cprim_ranker r, char *to, size_t n, cprim_vector words)
{
    cprim_vector keys = cprim_vector_unrank(r, words);
    if (r.size < r.word)
        keys = cprim_vector_narrow(4, keys, keys);
    if (r.size == 1)
        keys = cprim_vector_narrow(2, keys, keys);
    if (__builtin_constant_p(n))
        memcpy(to, &keys, n * r.size);
    else
        cprim_vector_store_first(r.size, to, n, keys);
}

#endif
