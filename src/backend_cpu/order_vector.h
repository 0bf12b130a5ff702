/* The vector operations that only sort, top-k and merge need. A word is a signed lane of 2, 4 or 8 bytes. */
#ifndef CPRIM_CPU_ORDER_VECTOR_H
#define CPRIM_CPU_ORDER_VECTOR_H

#include "backend_cpu/vector.h"

/* Whether this instruction set sorts words of 2 bytes. */
#ifdef CPRIM_X86
#define CPRIM_SHORT_WORDS true
#else
#define CPRIM_SHORT_WORDS false
#endif

CPRIM_ALWAYS_INLINE int64_t cprim_highest_word(size_t size)
{
    return INT64_MAX >> (64 - 8 * size);
}

CPRIM_ALWAYS_INLINE int64_t cprim_load_word(const void *words, size_t size, size_t i)
{
    return size == 2   ? ((const int16_t *)words)[i]
           : size == 4 ? ((const int32_t *)words)[i]
                       : ((const int64_t *)words)[i];
}

CPRIM_ALWAYS_INLINE int64_t cprim_vector_first_word(size_t size, cprim_vector v)
{
    return size == 2 ? ((cprim_i16s)v)[0] : size == 4 ? ((cprim_i32s)v)[0] : v[0];
}

/* The line may lie outside the array. */
CPRIM_ALWAYS_INLINE void cprim_prefetch(const char *place, size_t ahead)
{
    __builtin_prefetch((const char *)((uintptr_t)place + ahead), 0, 2);
}

/* For a pass that reads in bursts, between which the processor's own prefetching would stop. */
CPRIM_ALWAYS_INLINE void cprim_prefetch_ahead(const char *place)
{
    __builtin_prefetch((const char *)((uintptr_t)place + 2048));
}

/* v holds the words from first on. Those from count on become the highest word. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_pad(size_t size, cprim_vector v, size_t first, size_t count)
{
    cprim_vector places = cprim_vector_add(size, cprim_vector_indices(size), cprim_vector_splat(size, first));
    cprim_vector highest = cprim_vector_splat(size, cprim_highest_word(size));
#ifdef CPRIM_BUILD_AVX512
    return cprim_vector_select(size, cprim_mask_less(size, true, places, cprim_vector_splat(size, count)), v,
                               highest);
#else
    return cprim_vector_max(size, true, v,
                            cprim_vector_less(size, true, places, cprim_vector_splat(size, count)) ^ highest);
#endif
}

/* a's lanes whose numbers have this bit change places with b's lanes whose numbers do not. */
CPRIM_ALWAYS_INLINE void cprim_vector_trade(size_t size, cprim_vector *a, cprim_vector *b, unsigned bit)
{
    cprim_vector x = *a, y = *b;
#if defined(CPRIM_BUILD_AVX512)
    /* These need no vector of indices, and keep their sources. */
    if (bit * size == 2) {
        *a = _mm512_mask_mov_epi16(x, 0xAAAAAAAA, _mm512_slli_epi32(y, 16));
        *b = _mm512_mask_mov_epi16(y, 0x55555555, _mm512_srli_epi32(x, 16));
    } else if (bit * size == 4) {
        *a = _mm512_mask_shuffle_epi32(x, 0xAAAA, y, _MM_PERM_CDAB);
        *b = _mm512_mask_shuffle_epi32(y, 0x5555, x, _MM_PERM_CDAB);
    } else if (bit * size == 8) {
        *a = _mm512_unpacklo_epi64(x, y);
        *b = _mm512_unpackhi_epi64(x, y);
    } else if (bit * size == 16) {
        *a = _mm512_mask_permutex_epi64(x, 0xCC, y, _MM_PERM_BADC);
        *b = _mm512_mask_permutex_epi64(y, 0x33, x, _MM_PERM_BADC);
    } else {
        *a = _mm512_shuffle_i64x2(x, y, _MM_PERM_BABA);
        *b = _mm512_shuffle_i64x2(x, y, _MM_PERM_DCDC);
    }
#else
    cprim_vector lane = cprim_vector_indices(size), step = cprim_vector_splat(size, bit);
    cprim_vector from_b = ((lane & step) >> __builtin_ctz(bit)) * cprim_lanes(size);
#ifdef CPRIM_BUILD_AVX2
    if (bit * size < 8) {
        *a = cprim_vector_permute_two(size, x, _mm256_slli_epi64(y, 8 * bit * size), lane | from_b);
        *b = cprim_vector_permute_two(size, _mm256_srli_epi64(x, 8 * bit * size), y, lane | from_b);
        return;
    }
#endif
    *a = cprim_vector_permute_two(size, x, y, (lane & ~step) | from_b);
    *b = cprim_vector_permute_two(size, x, y, lane | step | from_b);
#endif
}

/* A vector of items of one size, zero-extended to lanes of 4 or 8 bytes. It reads only those items. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_load_widened(size_t size, size_t wide, const void *from)
{
    if (size == wide)
        return cprim_vector_load(from);
#if defined(CPRIM_BUILD_AVX512)
    if (wide == 4 * size)
        return _mm512_cvtepu8_epi32(_mm_loadu_si128(from));
    __m256i half = _mm256_loadu_si256(from);
#elif defined(CPRIM_BUILD_AVX2)
    if (wide == 4 * size)
        return _mm256_cvtepu8_epi32(_mm_loadu_si64(from));
    __m128i half = _mm_loadu_si128(from);
#endif
#ifdef CPRIM_X86
    return size == 2 ? CPRIM_X86(cvtepu16_epi32)(half) : CPRIM_X86(cvtepu32_epi64)(half);
#else
    cprim_u32s words = {0};
    cprim_u64s long_words = {0};
#pragma GCC unroll 4
    for (unsigned i = 0; i < cprim_lanes(wide); i++)
        if (wide == 4)
            words[i] = cprim_load_bits(from, size, i);
        else
            long_words[i] = cprim_load_bits(from, size, i);
    return wide == 4 ? (cprim_vector)words : (cprim_vector)long_words;
#endif
}

CPRIM_ALWAYS_INLINE cprim_u32s cprim_vector_look_up(const uint32_t *table, cprim_u32s indices)
{
#if defined(CPRIM_BUILD_AVX512)
    return (cprim_u32s)_mm512_i32gather_epi32((cprim_vector)indices, table, 4);
#elif defined(CPRIM_BUILD_AVX2)
    return (cprim_u32s)_mm256_i32gather_epi32((const int *)table, (cprim_vector)indices, 4);
#else
#pragma GCC unroll 4
    for (unsigned i = 0; i < cprim_lanes(4); i++)
        indices[i] = table[indices[i]];
    return indices;
#endif
}

/* The low halves of a's lanes, then of b's. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_narrow(size_t wide, cprim_vector a, cprim_vector b)
{
    cprim_vector low = cprim_vector_splat(wide / 2, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    return cprim_vector_permute_two(wide / 2, a, b, cprim_vector_indices(wide / 2) * 2 | low);
}

/* Stores side by side the words of v where a is less than b, among its first n, and returns the place after
 * them. It may write a whole vector. */
CPRIM_ALWAYS_INLINE char *cprim_vector_store_where_less(size_t size, char *to, cprim_vector v, size_t n,
                                                        cprim_vector a, cprim_vector b)
{
#ifdef CPRIM_BUILD_AVX2
    /* Halves of wide lanes need no table of their own. */
    size_t unit = cprim_lesser(size, 4);
    cprim_mask mask = cprim_mask_of(unit, cprim_vector_less(size, true, a, b));
#else
    size_t unit = size;
    cprim_mask mask = cprim_mask_less(size, true, a, b);
#endif
    if (!__builtin_constant_p(n) || n < cprim_lanes(size))
        mask &= cprim_mask_first(n * size / unit);
    return to + cprim_vector_store_compressed(unit, to, mask, v) * unit;
}

/* For each mask of eight lanes, a byte a lane: its number among the set ones, or 8 + that among the others.
 */
extern const uint64_t cprim_interleaved_lanes[256];

#ifdef CPRIM_X86
CPRIM_ALWAYS_INLINE size_t cprim_interleaved_items(size_t size)
{
    return CPRIM_VECTOR_BYTES == 64 ? cprim_lanes(size) : 8;
}

#ifdef CPRIM_BUILD_AVX2
CPRIM_ALWAYS_INLINE void cprim_interleave_eight_words(char *to, cprim_mask mask, const char *a, const char *b)
{
    cprim_vector order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&cprim_interleaved_lanes[mask]));
    __m256 from_a = (__m256)_mm256_permutevar8x32_epi32(cprim_vector_load(a), order);
    __m256 from_b = (__m256)_mm256_permutevar8x32_epi32(cprim_vector_load(b), order);
    cprim_vector_store(to,
                       (cprim_vector)_mm256_blendv_ps(from_a, from_b, (__m256)_mm256_slli_epi32(order, 28)));
}
#endif

/* Writes so many items: a's in turn where the mask is set, and b's elsewhere. It reads up to as many of each.
 */
CPRIM_ALWAYS_INLINE void cprim_vector_interleave(size_t size, char *to, cprim_mask mask, const char *a,
                                                 const char *b)
{
#ifdef CPRIM_BUILD_AVX512
    cprim_vector v = cprim_vector_load(a);
    v = CPRIM_BY_SIZE(size, cprim_vector, CPRIM_X86_LANES, mask_expand_epi, v, mask, v);
    cprim_vector_store(to, CPRIM_BY_SIZE(size, cprim_vector, CPRIM_X86_LANES, mask_expand_epi, v, ~mask,
                                         cprim_vector_load(b)));
#else
    __m128i order = _mm_loadu_si64(&cprim_interleaved_lanes[mask]);
    if (size == 1) {
        _mm_storeu_si64(to,
                        _mm_shuffle_epi8(_mm_unpacklo_epi64(_mm_loadu_si64(a), _mm_loadu_si64(b)), order));
    } else if (size == 2) {
        order = _mm_unpacklo_epi8(order + order, (order + order) | _mm_set1_epi8(1));
        __m128i from_a = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)a), order);
        __m128i from_b = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)b), order);
        _mm_storeu_si128((__m128i *)to, _mm_blendv_epi8(from_a, from_b, _mm_slli_epi16(order, 3)));
    } else if (size == 4) {
        cprim_interleave_eight_words(to, mask, a, b);
    } else {
        static const uint64_t twice_each_bit[] = {0x3F3C33300F0C0300, 0xFFFCF3F0CFCCC3C0};
        size_t from_a = cprim_mask_count(mask % 16);
        cprim_interleave_eight_words(to, ((const uint8_t *)twice_each_bit)[mask % 16], a, b);
        cprim_interleave_eight_words(to + 32, ((const uint8_t *)twice_each_bit)[mask / 16], a + 8 * from_a,
                                     b + 8 * (4 - from_a));
    }
#endif
}
#endif

#endif
