/* The vector layer, for files that are compiled once for each instruction set (isa.h).
 *
 * A vector is plain bits. Functions take the size of its lanes, 1, 2, 4 or 8 bytes, which must be a constant
 * once they are inlined. A mask has a bit for each lane, lane 0's lowest. For anything else, cast to a typed
 * vector and use C's operators. Nothing needs alignment but cprim_vector_stream. */
#ifndef CPRIM_CPU_VECTOR_H
#define CPRIM_CPU_VECTOR_H

#include <string.h>

#include "backend_cpu/backend.h"

#if defined(CPRIM_BUILD_AVX512)
#include <immintrin.h>
#define CPRIM_VECTOR_BYTES 64
#define CPRIM_X86(name) _mm512_##name
#elif defined(CPRIM_BUILD_AVX2)
#include <immintrin.h>
#define CPRIM_VECTOR_BYTES 32
#define CPRIM_X86(name) _mm256_##name
#elif defined(CPRIM_BASELINE_BYTES) /* 64 tries code at AVX-512's width on any machine */
#define CPRIM_VECTOR_BYTES CPRIM_BASELINE_BYTES
#else
#define CPRIM_VECTOR_BYTES 16
#endif

#define CPRIM_VECTOR_OF(type) type __attribute__((vector_size(CPRIM_VECTOR_BYTES)))
typedef CPRIM_VECTOR_OF(long long) cprim_vector; /* which x86's intrinsics take as it is */
typedef CPRIM_VECTOR_OF(int8_t) cprim_i8s;
typedef CPRIM_VECTOR_OF(uint8_t) cprim_u8s;
typedef CPRIM_VECTOR_OF(int16_t) cprim_i16s;
typedef CPRIM_VECTOR_OF(uint16_t) cprim_u16s;
typedef CPRIM_VECTOR_OF(int32_t) cprim_i32s;
typedef CPRIM_VECTOR_OF(uint32_t) cprim_u32s;
typedef CPRIM_VECTOR_OF(int64_t) cprim_i64s;
typedef CPRIM_VECTOR_OF(uint64_t) cprim_u64s;
typedef CPRIM_VECTOR_OF(float) cprim_f32s;
typedef CPRIM_VECTOR_OF(double) cprim_f64s;
typedef uint64_t cprim_mask;

/* Expands to what(bits of a lane, ...) for the given size. */
#define CPRIM_BY_SIZE(size, result, what, ...)                                                               \
    ((size) == 1   ? (result)what(8, __VA_ARGS__)                                                            \
     : (size) == 2 ? (result)what(16, __VA_ARGS__)                                                           \
     : (size) == 4 ? (result)what(32, __VA_ARGS__)                                                           \
                   : (result)what(64, __VA_ARGS__))
#define CPRIM_UNSIGNED_LANES(bits, a, op, b) ((cprim_u##bits##s)(a)op(cprim_u##bits##s)(b))
#define CPRIM_SIGNED_LANES(bits, a, op, b) ((cprim_i##bits##s)(a)op(cprim_i##bits##s)(b))
#define CPRIM_X86_LANES(bits, name, ...) CPRIM_X86(name##bits)(__VA_ARGS__)
#define CPRIM_X86_MASK(bits, name, ...) CPRIM_X86(name##bits##_mask)(__VA_ARGS__)

CPRIM_ALWAYS_INLINE unsigned cprim_lanes(size_t size)
{
    return CPRIM_VECTOR_BYTES / size;
}

CPRIM_ALWAYS_INLINE cprim_mask cprim_mask_first(size_t lanes) /* up to 64 */
{
#ifdef CPRIM_X86
    return _bzhi_u64(UINT64_MAX, lanes);
#else
    return lanes < 64 ? ((cprim_mask)1 << lanes) - 1 : UINT64_MAX;
#endif
}

CPRIM_ALWAYS_INLINE unsigned cprim_mask_count(cprim_mask mask)
{
    return __builtin_popcountll(mask);
}

/* ---- Making vectors ---- */

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_splat(size_t size, uint64_t bits)
{
#define CPRIM_SPLAT(width, x) ((cprim_u##width##s){0} + (uint##width##_t)(x))
    return CPRIM_BY_SIZE(size, cprim_vector, CPRIM_SPLAT, bits);
}

CPRIM_ALWAYS_INLINE uint64_t cprim_vector_lane(size_t size, cprim_vector v, unsigned lane)
{
#define CPRIM_LANE(bits, v, lane) (((cprim_u##bits##s)(v))[lane])
    return CPRIM_BY_SIZE(size, uint64_t, CPRIM_LANE, v, lane);
}

/* 0, 1, 2, ... */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_indices(size_t size)
{
#define CPRIM_EIGHT_FROM(i) (i), (i) + 1, (i) + 2, (i) + 3, (i) + 4, (i) + 5, (i) + 6, (i) + 7
#define CPRIM_32_FROM(i)                                                                                     \
    CPRIM_EIGHT_FROM(i), CPRIM_EIGHT_FROM((i) + 8), CPRIM_EIGHT_FROM((i) + 16), CPRIM_EIGHT_FROM((i) + 24)
#if CPRIM_VECTOR_BYTES == 64
    cprim_u8s i8 = {CPRIM_32_FROM(0), CPRIM_32_FROM(32)};
    cprim_u16s i16 = {CPRIM_32_FROM(0)};
    cprim_u32s i32 = {CPRIM_EIGHT_FROM(0), CPRIM_EIGHT_FROM(8)};
    cprim_u64s i64 = {CPRIM_EIGHT_FROM(0)};
#elif CPRIM_VECTOR_BYTES == 32
    cprim_u8s i8 = {CPRIM_32_FROM(0)};
    cprim_u16s i16 = {CPRIM_EIGHT_FROM(0), CPRIM_EIGHT_FROM(8)};
    cprim_u32s i32 = {CPRIM_EIGHT_FROM(0)};
    cprim_u64s i64 = {0, 1, 2, 3};
#else
    cprim_u8s i8 = {CPRIM_EIGHT_FROM(0), CPRIM_EIGHT_FROM(8)};
    cprim_u16s i16 = {CPRIM_EIGHT_FROM(0)};
    cprim_u32s i32 = {0, 1, 2, 3};
    cprim_u64s i64 = {0, 1};
#endif
#define CPRIM_PASTE(bits, name) name##bits
    return CPRIM_BY_SIZE(size, cprim_vector, CPRIM_PASTE, i);
}

/* ---- Integer arithmetic and comparisons. The cprim_vector_ comparisons give lanes of all ones or zeros. */

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_add(size_t size, cprim_vector a, cprim_vector b)
{
    return CPRIM_BY_SIZE(size, cprim_vector, CPRIM_UNSIGNED_LANES, a, +, b);
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_subtract(size_t size, cprim_vector a, cprim_vector b)
{
    return CPRIM_BY_SIZE(size, cprim_vector, CPRIM_UNSIGNED_LANES, a, -, b);
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_equal(size_t size, cprim_vector a, cprim_vector b)
{
    return CPRIM_BY_SIZE(size, cprim_vector, CPRIM_UNSIGNED_LANES, a, ==, b);
}

/* AVX2 compares only signed lanes directly. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_less(size_t size, bool is_signed, cprim_vector a,
                                                   cprim_vector b)
{
    return is_signed ? CPRIM_BY_SIZE(size, cprim_vector, CPRIM_SIGNED_LANES, a, <, b)
                     : CPRIM_BY_SIZE(size, cprim_vector, CPRIM_UNSIGNED_LANES, a, <, b);
}

/* where holds lanes of all ones, which take yes, and of zeros. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_blend(cprim_vector where, cprim_vector yes, cprim_vector no)
{
    return no ^ ((yes ^ no) & where);
}

/* The same in one instruction, but closed to the compiler's reasoning. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_choose(cprim_vector where, cprim_vector yes, cprim_vector no)
{
#ifdef CPRIM_BUILD_AVX2
    __asm__("vpblendvb %3, %2, %1, %0" : "=x"(no) : "x"(no), "xm"(yes), "x"(where));
    return no;
#else
    return cprim_vector_blend(where, yes, no);
#endif
}

#ifdef CPRIM_BUILD_AVX512
#define CPRIM_X86_EXTREME(size, ...) CPRIM_BY_SIZE(size, cprim_vector, CPRIM_X86_LANES, __VA_ARGS__)
#else
#define CPRIM_X86_EXTREME(size, ...)                                                                         \
    ((size) == 1   ? CPRIM_X86_LANES(8, __VA_ARGS__)                                                         \
     : (size) == 2 ? CPRIM_X86_LANES(16, __VA_ARGS__)                                                        \
                   : CPRIM_X86_LANES(32, __VA_ARGS__))
#endif

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_min(size_t size, bool is_signed, cprim_vector a, cprim_vector b)
{
#ifdef CPRIM_X86
    if (size < 8 || CPRIM_VECTOR_BYTES == 64)
        return is_signed ? CPRIM_X86_EXTREME(size, min_epi, a, b) : CPRIM_X86_EXTREME(size, min_epu, a, b);
#endif
    return cprim_vector_blend(cprim_vector_less(size, is_signed, b, a), b, a);
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_max(size_t size, bool is_signed, cprim_vector a, cprim_vector b)
{
#ifdef CPRIM_X86
    if (size < 8 || CPRIM_VECTOR_BYTES == 64)
        return is_signed ? CPRIM_X86_EXTREME(size, max_epi, a, b) : CPRIM_X86_EXTREME(size, max_epu, a, b);
#endif
    return cprim_vector_blend(cprim_vector_less(size, is_signed, b, a), a, b);
}

/* ---- Masks ---- */

/* The top bit of each lane. */
CPRIM_ALWAYS_INLINE cprim_mask cprim_mask_of(size_t size, cprim_vector v)
{
#if defined(CPRIM_BUILD_AVX512)
    return CPRIM_BY_SIZE(size, cprim_mask, CPRIM_X86_MASK, movepi, v);
#elif defined(CPRIM_BUILD_AVX2)
    if (size == 2)
        return (uint32_t)_mm_movemask_epi8(
            _mm_packs_epi16(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1)));
    return (uint32_t)(size == 1   ? _mm256_movemask_epi8(v)
                      : size == 4 ? _mm256_movemask_ps((__m256)v)
                                  : _mm256_movemask_pd((__m256d)v));
#else
    /* A product gathers the top bits of a word's lanes in its own top bits. */
    uint64_t tops = cprim_vector_splat(size, (uint64_t)1 << (8 * size - 1))[0];
    uint64_t gatherer = size == 1 ? 0x2040810204081 : size == 2 ? 0x200040008001 : size == 4 ? 0x80000001 : 1;
    cprim_mask mask = 0;
#pragma GCC unroll 8
    for (size_t word = 0; word < CPRIM_VECTOR_BYTES / 8; word++)
        mask |= ((uint64_t)v[word] & tops) * gatherer >> (64 - 8 / size) << (word * 8 / size);
    return mask;
#endif
}

CPRIM_ALWAYS_INLINE cprim_mask cprim_mask_equal(size_t size, cprim_vector a, cprim_vector b)
{
#ifdef CPRIM_BUILD_AVX512
    return CPRIM_BY_SIZE(size, cprim_mask, CPRIM_X86_MASK, cmpeq_epi, a, b);
#else
    return cprim_mask_of(size, cprim_vector_equal(size, a, b));
#endif
}

CPRIM_ALWAYS_INLINE cprim_mask cprim_mask_unequal(size_t size, cprim_vector a, cprim_vector b)
{
    return cprim_mask_equal(size, a, b) ^ cprim_mask_first(cprim_lanes(size));
}

CPRIM_ALWAYS_INLINE cprim_mask cprim_mask_less(size_t size, bool is_signed, cprim_vector a, cprim_vector b)
{
#ifdef CPRIM_BUILD_AVX512
    return is_signed ? CPRIM_BY_SIZE(size, cprim_mask, CPRIM_X86_MASK, cmplt_epi, a, b)
                     : CPRIM_BY_SIZE(size, cprim_mask, CPRIM_X86_MASK, cmplt_epu, a, b);
#else
    return cprim_mask_of(size, cprim_vector_less(size, is_signed, a, b));
#endif
}

/* Lanes of all ones where mask is set, and of zeros elsewhere. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_of_mask(size_t size, cprim_mask mask)
{
#ifdef CPRIM_BUILD_AVX512
    return CPRIM_BY_SIZE(size, cprim_vector, CPRIM_X86_LANES, movm_epi, mask);
#else
    /* Each lane gets the part of the mask that holds its bit. */
    cprim_vector parts = cprim_vector_splat(size, mask), bits = cprim_vector_indices(size);
    if (cprim_lanes(size) > 8 * size)
#pragma GCC unroll 8
        for (size_t word = 0; word < CPRIM_VECTOR_BYTES / 8; word++)
            parts[word] = cprim_vector_splat(size, mask >> (word / size / size * 8 * size))[0];
    bits &= cprim_vector_splat(size, 8 * size - 1);
    bits = CPRIM_BY_SIZE(size, cprim_vector, CPRIM_UNSIGNED_LANES, cprim_vector_splat(size, 1), <<, bits);
    return cprim_vector_equal(size, parts & bits, bits);
#endif
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_select(size_t size, cprim_mask mask, cprim_vector yes,
                                                     cprim_vector no)
{
#ifdef CPRIM_BUILD_AVX512
    return CPRIM_BY_SIZE(size, cprim_vector, CPRIM_X86_LANES, mask_blend_epi, mask, no, yes);
#else
    return cprim_vector_blend(cprim_vector_of_mask(size, mask), yes, no);
#endif
}

/* ---- Memory ---- */

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_load(const void *from)
{
    cprim_vector v;
    memcpy(&v, from, sizeof v);
    return v;
}

CPRIM_ALWAYS_INLINE void cprim_vector_store(void *to, cprim_vector v)
{
    memcpy(to, &v, sizeof v);
}

/* The first n lanes, up to all, with fill's after them. No other byte is touched. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_load_first(size_t size, const void *from, size_t n,
                                                         cprim_vector fill)
{
#if defined(CPRIM_BUILD_AVX512)
    return CPRIM_BY_SIZE(size, cprim_vector, CPRIM_X86_LANES, mask_loadu_epi, fill, cprim_mask_first(n),
                         from);
#elif defined(CPRIM_BUILD_AVX2)
    /* AMD does not promise that masked lanes cannot fault, so they stay within the page. */
    if (size >= 4 && n && (uintptr_t)from % 4096 <= 4096 - CPRIM_VECTOR_BYTES) {
        cprim_vector wanted =
            cprim_vector_less(4, true, cprim_vector_indices(4), cprim_vector_splat(4, n * size / 4));
        return _mm256_maskload_epi32(from, wanted) | (fill & ~wanted);
    }
#endif
    cprim_vector v = fill;
    memcpy(&v, from, n * size);
    return v;
}

CPRIM_ALWAYS_INLINE void cprim_vector_store_first(size_t size, void *to, size_t n, cprim_vector v)
{
#ifdef CPRIM_BUILD_AVX512
    _mm512_mask_storeu_epi8(to, cprim_mask_first(n * size), v);
#else
    memcpy(to, &v, n * size);
#endif
}

/* Stores past the caches, to an address that is aligned to a vector. It pays for whole cache lines of an
 * output that is too large for them. A thread ends its share of such stores with cprim_vector_fence. */
CPRIM_ALWAYS_INLINE void cprim_vector_stream(void *to, cprim_vector v)
{
#if defined(CPRIM_BUILD_AVX512)
    _mm512_stream_si512(to, v);
#elif defined(CPRIM_BUILD_AVX2)
    _mm256_stream_si256(to, v);
#else
    cprim_vector_store(to, v);
#endif
}

CPRIM_ALWAYS_INLINE void cprim_vector_fence(void)
{
#ifdef CPRIM_X86
    _mm_sfence();
#endif
}

/* Prefetches the 64 items from item i of an array, which need not be there. */
CPRIM_ALWAYS_INLINE void cprim_cpu_prefetch_word(uintptr_t items, size_t size, size_t i)
{
#pragma GCC unroll 8
    for (size_t line = 0; line < size; line++)
        __builtin_prefetch((const void *)(items + i * size + 64 * line), 0,
                           2); // NOLINT(performance-no-int-to-ptr)
}

/* ---- Moving lanes ---- */

/* Lane i of the result is lane indices[i] of low and high laid end to end. Constant indices are best. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_permute_two(size_t size, cprim_vector low, cprim_vector high,
                                                          cprim_vector indices)
{
#ifdef __clang__
    cprim_vector both[] = {low, high}, result = low;
#pragma unroll
    for (unsigned i = 0; i < cprim_lanes(size); i++)
        memcpy((char *)&result + i * size,
               (char *)both + cprim_vector_lane(size, indices, i) % (2 * cprim_lanes(size)) * size, size);
    return result;
#else
#define CPRIM_SHUFFLE(bits, low, high, indices)                                                              \
    __builtin_shuffle((cprim_u##bits##s)(low), (cprim_u##bits##s)(high), (cprim_u##bits##s)(indices))
    return CPRIM_BY_SIZE(size, cprim_vector, CPRIM_SHUFFLE, low, high, indices);
#endif
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_permute(size_t size, cprim_vector v, cprim_vector indices)
{
    return cprim_vector_permute_two(size, v, v, indices);
}

/* Lane i swaps with lane i ^ bits. All bits reverse the vector. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_exchange(size_t size, cprim_vector v, unsigned bits)
{
    return cprim_vector_permute(size, v, cprim_vector_indices(size) ^ cprim_vector_splat(size, bits));
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_splat_last(size_t size, cprim_vector v)
{
#ifdef CPRIM_BUILD_AVX2
    if (size < 4)
        return _mm256_shuffle_epi8(_mm256_permute4x64_epi64(v, 0xFF),
                                   cprim_vector_splat(2, size == 1 ? 0x0F0F : 0x0F0E));
#endif
    return cprim_vector_permute(size, v, cprim_vector_splat(size, cprim_lanes(size) - 1));
}

/* Moves v up by some lanes, and the last ones of before in below it. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_shift_in(size_t size, cprim_vector before, cprim_vector v,
                                                       unsigned lanes)
{
    cprim_vector first = cprim_vector_splat(size, cprim_lanes(size) - lanes);
    return cprim_vector_permute_two(size, before, v,
                                    cprim_vector_add(size, cprim_vector_indices(size), first));
}

/* For each mask of eight lanes: the numbers of those that are set, then of the others, a byte each. */
extern const uint64_t cprim_lanes_set_first[256];

/* Stores the lanes of mask side by side, and returns their number. It may write a whole vector. */
CPRIM_ALWAYS_INLINE unsigned cprim_vector_store_compressed(size_t size, void *to, cprim_mask mask,
                                                           cprim_vector v)
{
#if defined(CPRIM_BUILD_AVX512)
    /* The instruction's own store is slow on AMD. */
    cprim_vector_store(to, CPRIM_BY_SIZE(size, cprim_vector, CPRIM_X86_LANES, mask_compress_epi, v, mask, v));
#elif defined(CPRIM_BUILD_AVX2)
    if (size >= 4) {
        static const uint8_t doubled[] = {0,   3,   12,  15,  48,  51,  60,  63,
                                          192, 195, 204, 207, 240, 243, 252, 255};
        const uint64_t *order = &cprim_lanes_set_first[size == 4 ? mask : doubled[mask]];
        cprim_vector_store(to, _mm256_permutevar8x32_epi32(v, _mm256_cvtepu8_epi32(_mm_loadu_si64(order))));
        return cprim_mask_count(mask);
    }
#pragma GCC unroll 4
    for (unsigned first = 0; first < cprim_lanes(size); first += 8) {
        __m128i half = first * size < 16 ? _mm256_castsi256_si128(v) : _mm256_extracti128_si256(v, 1);
        __m128i order = _mm_loadu_si64(&cprim_lanes_set_first[mask >> first & 0xFF]);
        char *place = (char *)to + cprim_mask_count(mask & cprim_mask_first(first)) * size;
        if (size == 1) {
            _mm_storeu_si64(place, _mm_shuffle_epi8(half, order | _mm_set1_epi8((char)(first % 16))));
        } else {
            order += order;
            order = _mm_unpacklo_epi8(order, order | _mm_set1_epi8(1));
            _mm_storeu_si128((__m128i *)place, _mm_shuffle_epi8(half, order));
        }
    }
#else
    char *place = to;
#pragma GCC unroll 16
    for (unsigned i = 0; i < cprim_lanes(size); i++) {
        memcpy(place, (char *)&v + i * size, size);
        place += (mask >> i & 1) * size;
    }
    return (place - (char *)to) / size;
#endif
    return cprim_mask_count(mask);
}

/* The lanes of mask come first. What follows them is unspecified. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_compress(size_t size, cprim_mask mask, cprim_vector v)
{
    cprim_vector result = v;
    cprim_vector_store_compressed(size, &result, mask, v);
    return result;
}

#endif
