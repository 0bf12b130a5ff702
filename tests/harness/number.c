/* Item types and the contract's arithmetic, one item at a time. */
#include "harness.h"

static const struct {
    const char *name;
    size_t size;
    bool is_signed;
    int mantissa;
} types[] = {
    [CPRIM_I8] = {"i8", 1, true, 0},    [CPRIM_U8] = {"u8", 1, false, 0},
    [CPRIM_I16] = {"i16", 2, true, 0},  [CPRIM_U16] = {"u16", 2, false, 0},
    [CPRIM_I32] = {"i32", 4, true, 0},  [CPRIM_U32] = {"u32", 4, false, 0},
    [CPRIM_I64] = {"i64", 8, true, 0},  [CPRIM_U64] = {"u64", 8, false, 0},
    [CPRIM_F16] = {"f16", 2, true, 10}, [CPRIM_BF16] = {"bf16", 2, true, 7},
    [CPRIM_F32] = {"f32", 4, true, 23}, [CPRIM_F64] = {"f64", 8, true, 52},
};

const cprim_type index_types[4] = {CPRIM_I32, CPRIM_U32, CPRIM_I64, CPRIM_U64};
const cprim_type opaque_types[10] = {CPRIM_OPAQUE(1),  CPRIM_OPAQUE(2),  CPRIM_OPAQUE(3),  CPRIM_OPAQUE(4),
                                     CPRIM_OPAQUE(8),  CPRIM_OPAQUE(12), CPRIM_OPAQUE(16), CPRIM_OPAQUE(40),
                                     CPRIM_OPAQUE(64), CPRIM_OPAQUE(259)};

static bool is_number(cprim_type type)
{
    return type >= CPRIM_I8 && type <= CPRIM_F64;
}

const char *type_name(cprim_type type)
{
    return is_number(type) ? types[type].name : "opaque";
}

size_t size_of(cprim_type type)
{
    return is_number(type) ? types[type].size : type >> 8;
}

size_t alignment_of(cprim_type type)
{
    return is_number(type) ? types[type].size : 1;
}

int mantissa_bits(cprim_type type)
{
    return is_number(type) ? types[type].mantissa : 0;
}

bool is_float(cprim_type type)
{
    return mantissa_bits(type) != 0;
}

bool op_suits(cprim_op op, cprim_type result)
{
    return !is_float(result) || (op != CPRIM_AND && op != CPRIM_OR && op != CPRIM_XOR);
}

static uint64_t highest(cprim_type type)
{
    return UINT64_MAX >> (64 - 8 * types[type].size + types[type].is_signed);
}

static uint64_t lowest(cprim_type type)
{
    return types[type].is_signed ? ~highest(type) : 0;
}

static double decode_half(unsigned bits, int mantissa)
{
    int bias = (1 << (14 - mantissa)) - 1, exponent = (int)(bits & 0x7FFF) >> mantissa;
    unsigned fraction = bits & ((1u << mantissa) - 1);
    double size = exponent > 2 * bias ? (fraction ? NAN : INFINITY)
                  : exponent          ? ldexp(fraction + (1u << mantissa), exponent - bias - mantissa)
                                      : ldexp(fraction, 1 - bias - mantissa);
    return bits & 0x8000 ? -size : size;
}

static unsigned encode_half(float x, int mantissa)
{
    int bias = (1 << (14 - mantissa)) - 1;
    unsigned sign = signbit(x) ? 0x8000 : 0, infinity = (2u * bias + 1) << mantissa;
    if (!isfinite(x))
        return sign | (isnan(x) ? 0x7FFF : infinity);
    int exponent = x == 0 || ilogbf(x) < 1 - bias ? 1 - bias : ilogbf(x);
    /* The leading one, and any carry from rounding, add into the exponent field. */
    unsigned bits = (unsigned)(exponent + bias - 1) << mantissa;
    bits += (unsigned)rint(ldexp(fabsf(x), mantissa - exponent));
    return sign | (bits < infinity ? bits : infinity);
}

typedef union single {
    uint32_t bits;
    float real;
} single;

number decode(cprim_type type, uint64_t bits)
{
    if (type == CPRIM_F64)
        return (number){.integer = bits};
    if (type == CPRIM_F32)
        return (number){.real = (single){.bits = (uint32_t)bits}.real};
    if (is_float(type))
        return (number){.real = decode_half(bits & 0xFFFF, types[type].mantissa)};
    bool negative = types[type].is_signed && bits & (highest(type) + 1);
    return (number){.integer = negative ? bits | lowest(type) : bits & highest(type)};
}

uint64_t encode(cprim_type type, number x)
{
    if (type == CPRIM_F32)
        return (single){.real = (float)x.real}.bits;
    if (type == CPRIM_F16 || type == CPRIM_BF16)
        return encode_half((float)x.real, types[type].mantissa);
    return x.integer;
}

static uint64_t saturate(double x, cprim_type type)
{
    if (isnan(x))
        return 0;
    if (x >= (double)highest(type))
        return highest(type);
    if (x <= (double)(int64_t)lowest(type))
        return lowest(type);
    return x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
}

number convert(number x, cprim_type from, cprim_type to)
{
    if (!is_float(to))
        return decode(to, is_float(from) ? saturate(x.real, to) : x.integer);
    /* Each cast is direct, so that a 64-bit integer is rounded once. f16 and bf16 work in f32. */
    bool wide = to == CPRIM_F64;
    if (is_float(from))
        return (number){.real = wide ? x.real : (float)x.real};
    if (types[from].is_signed)
        return (number){.real = wide ? (double)(int64_t)x.integer : (float)(int64_t)x.integer};
    return (number){.real = wide ? (double)x.integer : (float)x.integer};
}

number identity(cprim_op op, cprim_type type)
{
    if (op == CPRIM_AND)
        return decode(type, UINT64_MAX);
    double x = op == CPRIM_MIN ? INFINITY : op == CPRIM_MAX ? -INFINITY : op == CPRIM_PRODUCT ? 1.0f : 0.0f;
    return convert((number){.real = x}, CPRIM_F64, type);
}

bool is_nan(cprim_type type, number x)
{
    return is_float(type) && isnan(x.real);
}

int order(cprim_type type, number x, number y)
{
    if (is_nan(type, x) || is_nan(type, y))
        return is_nan(type, x) - is_nan(type, y);
    if (is_float(type))
        return (x.real > y.real) - (x.real < y.real);
    if (types[type].is_signed)
        return ((int64_t)x.integer > (int64_t)y.integer) - ((int64_t)x.integer < (int64_t)y.integer);
    return (x.integer > y.integer) - (x.integer < y.integer);
}

static double combine_reals(cprim_op op, double x, double y)
{
    switch (op) {
    case CPRIM_SUM: return x + y;
    case CPRIM_PRODUCT: return x * y;
    case CPRIM_MIN: return isnan(x) || x < y || (x == y && signbit(x)) ? x : y;
    case CPRIM_MAX: return isnan(x) || x > y || (x == y && !signbit(x)) ? x : y;
    case CPRIM_SUBTRACT: return x - y;
    case CPRIM_DIVIDE: return x / y;
    case CPRIM_ABS: return fabs(x);
    default: return x;
    }
}

static uint64_t combine_integers(cprim_op op, bool is_signed, uint64_t x, uint64_t y)
{
    bool x_negative = is_signed && x >> 63, y_negative = is_signed && y >> 63;
    bool less = x_negative != y_negative ? x_negative : x < y;
    uint64_t x_size = x_negative ? -x : x, y_size = y_negative ? -y : y;
    switch (op) {
    case CPRIM_SUM: return x + y;
    case CPRIM_PRODUCT: return x * y;
    case CPRIM_MIN: return less ? x : y;
    case CPRIM_MAX: return less ? y : x;
    case CPRIM_AND: return x & y;
    case CPRIM_OR: return x | y;
    case CPRIM_XOR: return x ^ y;
    case CPRIM_SUBTRACT: return x - y;
    case CPRIM_DIVIDE: return y == 0 ? 0 : x_negative != y_negative ? -(x_size / y_size) : x_size / y_size;
    case CPRIM_ABS: return x_size;
    default: return x;
    }
}

number combine(cprim_op op, cprim_type type, number x, number y)
{
    if (is_float(type))
        return (number){.real = combine_reals(op, x.real, y.real)};
    return decode(type, combine_integers(op, types[type].is_signed, x.integer, y.integer));
}
