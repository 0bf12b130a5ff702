/* Every order that cprim uses, as a map from an item's bits to an unsigned key that ascends. So code that
 * compares items is specialised on their width alone. Host code and kernels both include this. */
#ifndef CPRIM_CORE_ORDER_H
#define CPRIM_CORE_ORDER_H

#include "core/item.h"

typedef struct cprim_order {
    uint64_t flip;     /* xored in last: moves an integer's sign bit, and mirrors a descending order */
    uint64_t infinity; /* the bits of +inf, or 0 for integers */
    uint64_t nan_key;
    uint64_t zero_gap; /* 1 if -0 comes before +0, 0 if they are equal */
} cprim_order;

/* The order of sort and merge: NaN is highest, and the zeros are equal. */
CPRIM_INLINE cprim_order cprim_sort_order(cprim_type type, bool descending)
{
    uint64_t mirror = descending ? cprim_all_bits(type) : 0;
    cprim_order order = {mirror ^ (cprim_is_signed_integer(type) ? cprim_sign_bit(type) : 0),
                         cprim_is_float(type) ? cprim_highest(type) : 0, mirror ^ cprim_all_bits(type), 0};
    return order;
}

/* The lowest key wins a min or a max, and a NaN beats everything. Only a search for an index ties the zeros.
 */
CPRIM_INLINE cprim_order cprim_extremum_order(cprim_type type, cprim_op op, bool for_index)
{
    cprim_order order = cprim_sort_order(type, op == CPRIM_MAX);
    order.nan_key = 0;
    order.zero_gap = !for_index;
    return order;
}

/* Kernels choose the key's width; host code takes the widest. */
#ifdef __cplusplus
#define CPRIM_FOR_ANY_KEY template <typename cprim_key>
#else
#define CPRIM_FOR_ANY_KEY
typedef uint64_t cprim_key;
#endif

CPRIM_FOR_ANY_KEY
CPRIM_INLINE cprim_key cprim_float_key(const cprim_order *order, cprim_key bits, cprim_key sign)
{
    cprim_key magnitude = bits & (sign - 1);
    cprim_key key = bits & sign ? sign - (cprim_key)order->zero_gap - magnitude : sign + magnitude;
    return magnitude > (cprim_key)order->infinity ? (cprim_key)order->nan_key : key ^ (cprim_key)order->flip;
}

/* bits is zero-extended from the item, whose top bit is sign. */
CPRIM_FOR_ANY_KEY
CPRIM_INLINE cprim_key cprim_order_key(const cprim_order *order, cprim_key bits, cprim_key sign)
{
    return order->infinity ? cprim_float_key(order, bits, sign) : bits ^ (cprim_key)order->flip;
}

/* A key for each bit pattern, for sorts that order equal floats too: -0 goes before +0, and the NaNs come
 * last by their bits. Negative NaNs already have the highest bits, so only the rest move, down past their
 * number. */
CPRIM_FOR_ANY_KEY
CPRIM_INLINE cprim_key cprim_distinct_key(const cprim_order *order, cprim_key bits, cprim_key sign)
{
    cprim_key negative_infinity = sign | (cprim_key)order->infinity;
    if (order->infinity && bits <= negative_infinity)
        bits = bits & sign ? negative_infinity - bits : bits + (cprim_key)order->infinity + 1;
    return bits ^ (cprim_key)order->flip;
}

CPRIM_FOR_ANY_KEY
CPRIM_INLINE cprim_key cprim_distinct_bits(const cprim_order *order, cprim_key key, cprim_key sign)
{
    cprim_key infinity = (cprim_key)order->infinity;
    key ^= (cprim_key)order->flip;
    if (!infinity || key > (sign | infinity))
        return key;
    return key <= infinity ? (sign | infinity) - key : key - infinity - 1;
}

/* The inverse of cprim_order_key, for an order that keeps the zeros apart. The NaN key gives a NaN. */
CPRIM_FOR_ANY_KEY
CPRIM_INLINE cprim_key cprim_order_bits(const cprim_order *order, cprim_key key, cprim_key sign)
{
    key ^= (cprim_key)order->flip;
    if (!order->infinity)
        return key;
    return key & sign ? key ^ sign : key ^ (2 * sign - 1);
}

#endif
