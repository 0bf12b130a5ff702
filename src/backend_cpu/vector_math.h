/* What folds and scans add to the vector layer. */
#ifndef CPRIM_CPU_VECTOR_MATH_H
#define CPRIM_CPU_VECTOR_MATH_H

#include "backend_cpu/vector.h"

/* Of two NaNs, x86 keeps the first, and a compiler is free to swap them. Assembly pins the order, so that
 * every instruction set gives the same bits. */
#if defined(CPRIM_X86)
#define CPRIM_FLOAT_LANES(name, a, b, portable) __asm__("v" name " %2, %1, %0" : "=v"(a) : "v"(a), "vm"(b))
#elif defined(__x86_64__) && CPRIM_VECTOR_BYTES == 16 && !defined(__AVX__)
#define CPRIM_FLOAT_LANES(name, a, b, portable) __asm__(name " %1, %0" : "+x"(a) : "x"(b))
#else
#define CPRIM_FLOAT_LANES(name, a, b, portable) ((a) = (cprim_vector)(portable))
#endif

#define CPRIM_FLOAT_OPERATOR(function, name, portable)                                                       \
    CPRIM_ALWAYS_INLINE cprim_vector function(size_t size, cprim_vector a, cprim_vector b)                   \
    {                                                                                                        \
        if (size == 4)                                                                                       \
            CPRIM_FLOAT_LANES(name "ps", a, b, portable((cprim_f32s)a, (cprim_f32s)b));                      \
        else                                                                                                 \
            CPRIM_FLOAT_LANES(name "pd", a, b, portable((cprim_f64s)a, (cprim_f64s)b));                      \
        return a;                                                                                            \
    }
#define CPRIM_PLUS(a, b) ((a) + (b))
#define CPRIM_TIMES(a, b) ((a) * (b))
#define CPRIM_IF_LESS(a, b)                                                                                  \
    cprim_vector_blend((cprim_vector)((a) < (b)), (cprim_vector)(a), (cprim_vector)(b))
#define CPRIM_IF_MORE(a, b)                                                                                  \
    cprim_vector_blend((cprim_vector)((a) > (b)), (cprim_vector)(a), (cprim_vector)(b))
CPRIM_FLOAT_OPERATOR(cprim_floats_add, "add", CPRIM_PLUS)
CPRIM_FLOAT_OPERATOR(cprim_floats_multiply, "mul", CPRIM_TIMES)
CPRIM_FLOAT_OPERATOR(cprim_floats_first_if_less, "min", CPRIM_IF_LESS)
CPRIM_FLOAT_OPERATOR(cprim_floats_first_if_more, "max", CPRIM_IF_MORE)

/* The two orders differ only for the zeros and for a NaN, whose bits survive an or. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_floats_min(size_t size, cprim_vector a, cprim_vector b)
{
    return cprim_floats_first_if_less(size, a, b) | cprim_floats_first_if_less(size, b, a);
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_floats_max(size_t size, cprim_vector a, cprim_vector b)
{
    cprim_vector x = cprim_floats_first_if_more(size, a, b), y = cprim_floats_first_if_more(size, b, a);
    return cprim_vector_blend(cprim_vector_splat(size, (uint64_t)1 << (8 * size - 1)), x & y, x | y);
}

/* The lanes that hold a NaN or equal value's, whatever a zero's sign. */
CPRIM_ALWAYS_INLINE cprim_mask cprim_mask_floats_match(size_t size, cprim_vector v, cprim_vector value,
                                                       bool is_nan)
{
#ifdef CPRIM_BUILD_AVX512
    if (is_nan)
        return size == 4 ? _mm512_cmpunord_ps_mask((__m512)v, (__m512)v)
                         : _mm512_cmpunord_pd_mask((__m512d)v, (__m512d)v);
    return size == 4 ? _mm512_cmpeq_ps_mask((__m512)v, (__m512)value)
                     : _mm512_cmpeq_pd_mask((__m512d)v, (__m512d)value);
#else
#define CPRIM_MATCH(type) (cprim_vector)(is_nan ? (type)v != (type)v : (type)v == (type)value)
    return cprim_mask_of(size, size == 4 ? CPRIM_MATCH(cprim_f32s) : CPRIM_MATCH(cprim_f64s));
#endif
}

/* A step of a fold: the first `half` bytes of the result are the `half` that follow them in v. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_upper_half(cprim_vector v, unsigned half)
{
    return half >= 8 ? cprim_vector_exchange(8, v, half / 8) : (cprim_vector)((cprim_u64s)v >> 8 * half % 64);
}

/* A step of a scan: in each stretch of 2 * half bytes, the last lane of the lower half goes to every lane of
 * the upper one, and the lower half is taken from fill. */
CPRIM_ALWAYS_INLINE cprim_vector cprim_vector_spread(size_t size, cprim_vector v, unsigned half,
                                                     cprim_vector fill)
{
    cprim_u8s bytes = (cprim_u8s)cprim_vector_indices(1);
    cprim_vector lower = (cprim_vector)((bytes & (uint8_t)half) == 0);
#ifdef CPRIM_BUILD_AVX512
    if (size >= 4) {
        cprim_vector stretch =
            cprim_vector_indices(4) & cprim_vector_splat(4, (0 - half / 2) | (size / 4 - 1));
        __mmask16 upper = half == 4 ? 0xAAAA : half == 8 ? 0xCCCC : half == 16 ? 0xF0F0 : 0xFF00;
        return _mm512_mask_permutexvar_epi32(fill, upper, stretch | cprim_vector_splat(4, (half - size) / 4),
                                             v);
    }
#endif
    if (half == size && size < 8)
        return (fill & lower) | (size == 1   ? (cprim_vector)((cprim_u16s)v << 8)
                                 : size == 2 ? (cprim_vector)((cprim_u32s)v << 16)
                                             : (cprim_vector)((cprim_u64s)v << 32));
#ifdef CPRIM_X86
    cprim_vector sources =
        (cprim_vector)((bytes & (uint8_t)((0 - 2 * half) | (size - 1))) + (uint8_t)(half - size));
    if (half < 16)
        return (fill & lower) | CPRIM_X86(shuffle_epi8)(v, sources | lower);
#endif
#if defined(CPRIM_BUILD_AVX512)
    return _mm512_mask_permutexvar_epi8(fill, half == 16 ? 0xFFFF0000FFFF0000 : 0xFFFFFFFF00000000, sources,
                                        v);
#elif defined(CPRIM_BUILD_AVX2)
    return _mm256_permute2x128_si256(fill, _mm256_shuffle_epi8(v, sources), 0x20);
#else
    cprim_vector stretch = cprim_vector_indices(size) & cprim_vector_splat(size, 0 - 2 * half / size);
    return cprim_vector_blend(
        lower, fill, cprim_vector_permute(size, v, stretch | cprim_vector_splat(size, half / size - 1)));
#endif
}

#endif
