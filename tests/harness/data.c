/* Input data. */
#include "harness.h"

static double random_sign(void)
{
    return one_in(2) ? -1 : 1;
}

/* The tame floats are those that sum and multiply alike in any order: zeros, infinities and NaNs. */
static uint64_t special_item(cprim_type type, bool tame)
{
    uint64_t sign = (uint64_t)1 << (8 * size_of(type) - 1), unit = (uint64_t)1 << mantissa_bits(type);
    uint64_t infinity = sign - unit;
    const uint64_t integers[] = {0, 1, UINT64_MAX, sign, sign - 1};
    const uint64_t floats[] = {0, 0, 0, infinity, infinity, sign - 1, infinity + 1, infinity - 1, 1};
    if (!is_float(type))
        return PICK(integers);
    uint64_t bits = floats[random_below(LENGTH(floats) - (tame ? 2 : 0))];
    return one_in(2) ? bits | sign : bits;
}

uint64_t random_item(cprim_type type, bool specials)
{
    if (specials && one_in(3))
        return special_item(type, false);
    uint64_t bits = random_bits(), choice = random_bits();
    if (!is_float(type)) {
        bits >>= choice & 1 ? choice >> 58 : 0;
        return choice & 2 ? bits : -bits;
    }
    if (choice & 1 && !is_nan(type, decode(type, bits)))
        return bits;
    /* Within reach of the integer types, and close enough to each other for sums to round. */
    return encode(type, (number){.real = ldexp((double)(int64_t)bits, (int)(choice >> 59) - 64)});
}

void generate_items(array *a, bool specials)
{
    for (uint64_t i = 0; i < a->count; i++)
        put_bits(a, i, random_item(a->type, specials));
}

/* A few bits set in zeros, or cleared in ones. */
static void put_mask(array *a, uint64_t i, cprim_op op, bool outlier)
{
    uint64_t bits = outlier ? (uint64_t)1 << random_below(8 * size_of(a->type)) : 0;
    put(a, i, convert((number){.integer = op == CPRIM_AND ? ~bits : bits}, CPRIM_I64, a->type));
}

static double float_operand(const call *c, const array *a, bool outlier)
{
    if (c->flags & CANCELLING)
        return ldexp(random_unit() - 0.5, (int)random_below(14));
    if (c->flags & INEXACT)
        return c->op == CPRIM_SUM ? random_unit() : 1 + (random_unit() - 0.5) / 32;
    if (c->op == CPRIM_SUM) {
        /* Small integers, so that no partial sum passes 2^24. */
        uint64_t limit = c->count < 80000 ? 100 : 1 + (1 << 22) / c->count;
        return (double)random_below(2 * limit + 1) - (double)limit;
    }
    if (outlier)
        return is_float(a->type) && one_in(2) ? 0.5 : 2;
    return convert((number){.real = -1}, CPRIM_F64, a->type).integer ? random_sign() : 1;
}

/* Min, max, and, or and float products soon stop changing on plain random data. They get a background that
 * hardly moves them, and outliers that do. */
static void put_operand(const call *c, array *a, uint64_t i, bool outlier)
{
    if (c->op == CPRIM_AND || c->op == CPRIM_OR) {
        put_mask(a, i, c->op, outlier);
    } else if (c->op != CPRIM_SUM && c->op != CPRIM_PRODUCT && c->op != CPRIM_XOR) {
        if (outlier)
            put_bits(a, i, random_item(a->type, false));
        else
            put_real(a, i, 40 + (double)random_below(4));
    } else if (is_float(c->result)) {
        put_real(a, i, float_operand(c, a, outlier));
    } else if (is_float(a->type)) {
        put_real(a, i, 2 * (double)random_below(60) + 1);
    } else {
        put_bits(a, i, random_bits() | (c->op == CPRIM_PRODUCT)); /* odd factors never reach zero */
    }
}

static void generate_operands(const call *c, array *a)
{
    bool rounds = is_float(c->result) && (c->op == CPRIM_SUM || c->op == CPRIM_PRODUCT);
    if (a->count == 0)
        return;
    for (uint64_t i = 0; i < a->count; i++)
        put_operand(c, a, i, false);
    for (uint64_t left = 1 + random_size(rounds ? 20 : a->count); left; left--)
        put_operand(c, a, random_below(a->count), true);

    if (!(c->flags & SPECIALS) || c->flags & (INEXACT | CANCELLING) || (rounds && !is_float(a->type)))
        return;
    if (one_in(3)) {
        uint64_t background = special_item(a->type, rounds);
        for (uint64_t i = 0; i < a->count; i++)
            put_bits(a, i, background);
    }
    for (uint64_t left = random_below(4); left; left--) {
        uint64_t i = random_below(a->count);
        put_bits(a, i, special_item(a->type, rounds));
    }
}

void generate_fold(call *c)
{
    call fold = *c;
    /* A long array is there to test the tiles, which one NaN would hide. */
    if (c->count > 1 << 20)
        fold.flags &= ~SPECIALS;
    generate_operands(&fold, c->arg[IN]);
    if (c->arg[SCALAR])
        generate_operands(&fold, c->arg[SCALAR]);
}

void allow_rounding(const call *c, array *out)
{
    out->computed = true;
    out->unspecified = c->flags & CANCELLING;
    if (!(c->flags & INEXACT))
        return;
    /* In any order each operation costs at most half an ulp, in the library and in the model. For sums in f32
     * the contract promises better. */
    double ulp = c->result == CPRIM_F64 ? 0x1p-52 : 0x1p-23;
    out->tolerance = c->op == CPRIM_SUM && c->result != CPRIM_F64 ? 1e-5 : (double)(c->count + 1) * ulp;
    out->tolerance += ldexp(1, -mantissa_bits(c->result));
}
