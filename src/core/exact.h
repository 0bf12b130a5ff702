/* Numbers of different types, compared without rounding. Host code and kernels both include this. */
#ifndef CPRIM_CORE_EXACT_H
#define CPRIM_CORE_EXACT_H

#include "core/scalar.h"

/* CPRIM_EITHER_SIDE is for code that calls what each side defines for itself, such as cprim_widen_f16.
 * Kernels choose the precision of a cprim_real; host code takes double. */
#ifdef __cplusplus
#include <cprim/device/platform.cuh>
#define CPRIM_EITHER_SIDE CPRIM_DEVICE
#define CPRIM_FOR_ANY_REAL template <typename cprim_real>
#else
#include "core/half.h"
#define CPRIM_EITHER_SIDE static inline
#define CPRIM_FOR_ANY_REAL
typedef double cprim_real;
#endif

__extension__ typedef __int128 cprim_i128;
__extension__ typedef unsigned __int128 cprim_u128;

/* From here on, doubles skip integers. */
#define CPRIM_EXACT_INTEGERS 0x1p53

typedef union cprim_double_bits {
    uint64_t bits;
    double real;
} cprim_double_bits;

typedef union cprim_float_bits {
    uint32_t bits;
    float real;
} cprim_float_bits;

/* The sum of the nearest double, and of what that misses of a 64-bit integer. */
typedef struct cprim_exact {
    double head, tail;
} cprim_exact;

CPRIM_EITHER_SIDE double cprim_magnitude(double x)
{
    return x < 0 ? -x : x;
}

CPRIM_EITHER_SIDE cprim_i128 cprim_integer_of(cprim_type type, uint64_t bits)
{
    uint64_t sign = cprim_is_signed_integer(type) ? cprim_sign_bit(type) : 0;
    return (cprim_i128)(bits ^ sign) - sign;
}

/* x, of magnitude at most 2^64, without its fraction. AMD's compiler has no such conversion. */
CPRIM_EITHER_SIDE cprim_i128 cprim_truncate(double x)
{
    const int64_t upper = (int64_t)(x * 0x1p-32);
    return (cprim_i128)upper * ((int64_t)1 << 32) + (int64_t)(x - (double)upper * 0x1p32);
}

/* For a divisor below 2^127. */
CPRIM_EITHER_SIDE cprim_u128 cprim_divide_wide(cprim_u128 number, cprim_u128 divisor)
{
#ifdef CPRIM_LACKS_WIDE_DIVISION
    cprim_u128 rest = 0;
    CPRIM_NO_UNROLL
    for (int bit = 0; bit < 128; bit++) { /* the quotient enters number as its own bits leave */
        rest = rest << 1 | number >> 127;
        number = number << 1 | (rest >= divisor);
        rest -= rest >= divisor ? divisor : 0;
    }
    return number;
#else
    return number / divisor;
#endif
}

/* bits is zero-extended from the item. */
CPRIM_EITHER_SIDE cprim_exact cprim_exact_of(cprim_type type, uint64_t bits)
{
    const cprim_f16 f16 = {(uint16_t)bits};
    const cprim_float_bits f32 = {(uint32_t)(type == CPRIM_BF16 ? bits << 16 : bits)};
    const cprim_double_bits f64 = {bits};
    cprim_exact x = {0, 0};
    if (cprim_is_float(type)) {
        x.head = type == CPRIM_F64 ? f64.real : type == CPRIM_F16 ? cprim_widen_f16(f16) : f32.real;
    } else {
        cprim_i128 integer = cprim_integer_of(type, bits);
        double upper = (double)(int64_t)(integer >> 32) * 0x1p32, lower = (uint32_t)integer;
        x.head = upper + lower;
        x.tail = lower - (x.head - upper);
    }
    return x;
}

CPRIM_EITHER_SIDE cprim_exact cprim_exact_at(const void *items, cprim_type type, uint64_t i)
{
    return cprim_exact_of(type, cprim_load_bits(items, cprim_size_of(type), i));
}

/* -1, 0 or 1 as a is below, at or above b. -1 if either is NaN. */
CPRIM_EITHER_SIDE int cprim_compare_exact(cprim_exact a, cprim_exact b)
{
    return a.head == b.head ? (a.tail > b.tail) - (a.tail < b.tail) : a.head > b.head ? 1 : -1;
}

/* The next cprim_real above x. After +inf comes a NaN. */
CPRIM_FOR_ANY_REAL
CPRIM_EITHER_SIDE cprim_real cprim_next_up(cprim_real x)
{
    cprim_double_bits f64;
    cprim_float_bits f32;
    f64.real = x == 0 ? 0 : x;
    f32.real = (float)f64.real;
    f64.bits += x < 0 ? UINT64_MAX : 1;
    f32.bits += x < 0 ? UINT32_MAX : 1;
    return sizeof x == sizeof f64 ? (cprim_real)f64.real : (cprim_real)f32.real;
}

#endif
