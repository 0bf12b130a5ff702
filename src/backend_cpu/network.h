/* Sorting networks for up to 16 vectors of signed words, in registers.
 *
 * The vectors are the rows of a table. Its columns are sorted first, and then merged in twos, fours and so
 * on, as bitonic sequences. That way most comparisons are between whole rows, and need no lane to move. */
#ifndef CPRIM_CPU_NETWORK_H
#define CPRIM_CPU_NETWORK_H

#include "backend_cpu/order_vector.h"

enum { CPRIM_NETWORK_ROWS = 16 };

CPRIM_ALWAYS_INLINE void cprim_order_rows(size_t size, cprim_vector *low, cprim_vector *high)
{
    cprim_vector a = *low, b = *high;
    *low = cprim_vector_min(size, true, a, b);
#if defined(CPRIM_BUILD_AVX2)
    *high = cprim_vector_max(size, true, a, b);
#else
    /* Intel has one port for a 512-bit min or max, and two for this. */
    *high = a ^ b ^ *low;
#endif
}

CPRIM_ALWAYS_INLINE void cprim_sort_columns(size_t size, unsigned rows, cprim_vector *v)
{
    /* Batcher's odd-even merge sort, as pairs of rows. The networks for fewer rows are its beginning. */
    static const uint8_t pairs[] = {
        0x01, 0x23, 0x02, 0x13, 0x12, 0x45, 0x67, 0x46, 0x57, 0x56, 0x04, 0x26, 0x24, 0x15, 0x37, 0x35,
        0x12, 0x34, 0x56, 0x89, 0xAB, 0x8A, 0x9B, 0x9A, 0xCD, 0xEF, 0xCE, 0xDF, 0xDE, 0x8C, 0xAE, 0xAC,
        0x9D, 0xBF, 0xBD, 0x9A, 0xBC, 0xDE, 0x08, 0x4C, 0x48, 0x2A, 0x6E, 0x6A, 0x24, 0x68, 0xAC, 0x19,
        0x5D, 0x59, 0x3B, 0x7F, 0x7B, 0x35, 0x79, 0xBD, 0x12, 0x34, 0x56, 0x78, 0x9A, 0xBC, 0xDE};
    unsigned count = rows == 16 ? 63 : rows == 8 ? 19 : rows == 4 ? 5 : 1;
#pragma GCC unroll 64
    for (unsigned i = 0; i < count; i++)
        cprim_order_rows(size, &v[pairs[i] / 16], &v[pairs[i] % 16]);
}

/* Merges neighbouring groups of 2^level columns. Each trade brings the lanes that are to be compared into
 * different rows. The trades are not undone, which leaves the bits of a column's number in reverse order. */
CPRIM_ALWAYS_INLINE void cprim_merge_columns(size_t size, unsigned rows, unsigned level, cprim_vector *v)
{
#pragma GCC unroll 8
    for (unsigned row = 0; row < rows / 2; row++) {
        cprim_vector *a = &v[row], *b = &v[rows - 1 - row];
        cprim_vector_trade(size, a, b, 1U << level);
        *b = cprim_vector_exchange(size, *b, (2U << level) - 1);
        cprim_order_rows(size, a, b);
#pragma GCC unroll 4
        for (unsigned bit = 0; bit < level; bit++) {
            cprim_vector_trade(size, a, b, 1U << bit);
            cprim_order_rows(size, a, b);
        }
        cprim_vector_trade(size, a, b, 1U << level);
    }
#pragma GCC unroll 32
    for (unsigned step = 0; step < rows / 2 * __builtin_ctz(rows); step++) {
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the steps end with a gap of 1
        unsigned gap = rows / 2 >> step / (rows / 2), pair = step % (rows / 2), row = 2 * pair - pair % gap;
        cprim_order_rows(size, &v[row], &v[row + gap]);
    }
}

CPRIM_ALWAYS_INLINE unsigned cprim_reverse_bits(unsigned x, unsigned bits)
{
    return ((x & 1) << 4 | (x & 2) << 2 | (x & 4) | (x & 8) >> 2 | (x & 16) >> 4) >> (5 - bits);
}

/* Turns sorted columns into sorted rows. */
CPRIM_ALWAYS_INLINE void cprim_transpose_columns(size_t size, unsigned rows, cprim_vector *v,
                                                 cprim_vector *sorted)
{
    unsigned lanes = cprim_lanes(size), side = cprim_lesser(rows, lanes), side_bits = __builtin_ctz(side);
#pragma GCC unroll 32
    for (unsigned step = 0; step < rows / 2 * side_bits; step++) {
        unsigned gap = 1U << step / (rows / 2), pair = step % (rows / 2), row = 2 * pair - pair % gap;
        cprim_vector_trade(size, &v[row], &v[row + gap], gap);
    }
    /* With few rows, some bits of the column's number are still in the lane's. */
    cprim_vector lane = cprim_vector_indices(size), order = lane & cprim_vector_splat(size, side - 1);
#pragma GCC unroll 4
    for (unsigned bit = side_bits; bit < (unsigned)__builtin_ctz(lanes); bit++)
        order |= ((lane & cprim_vector_splat(size, 1U << bit)) >> bit) * (lanes / 2 >> (bit - side_bits));
#pragma GCC unroll 16
    for (unsigned row = 0; row < rows; row++)
        sorted[cprim_reverse_bits(row % side, side_bits) * (rows / side) + row / side] =
            cprim_vector_permute(size, v[row], order);
}

CPRIM_ALWAYS_INLINE cprim_vector cprim_sort_lanes(size_t size, cprim_vector v, size_t count)
{
    cprim_vector lane = cprim_vector_indices(size);
#pragma GCC unroll 5
    for (unsigned level = 0; level < (unsigned)__builtin_ctz(cprim_lanes(size)); level++) {
        if (level >= 3 && count <= 1U << level)
            break;
#pragma GCC unroll 5
        for (unsigned step = 0; step <= level; step++) {
            unsigned bit = level - step;
            cprim_vector other = cprim_vector_exchange(size, v, step ? 1U << bit : (2U << bit) - 1);
            cprim_vector upper = (lane & cprim_vector_splat(size, 1U << bit)) >> bit;
            v = cprim_vector_permute_two(size, cprim_vector_min(size, true, v, other),
                                         cprim_vector_max(size, true, v, other),
                                         lane | upper * cprim_lanes(size));
        }
    }
    return v;
}

/* Sorts count words, which fill over half of the rows. It reads all the rows, and writes up to a vector past
 * the words. */
CPRIM_ALWAYS_INLINE void cprim_sort_by_network(size_t size, unsigned rows, const char *from, char *to,
                                               size_t count)
{
    unsigned lanes = cprim_lanes(size);
    cprim_vector v[CPRIM_NETWORK_ROWS], sorted[CPRIM_NETWORK_ROWS];
#pragma GCC unroll 16
    for (unsigned row = 0; row < rows; row++) {
        v[row] = cprim_vector_load(from + row * CPRIM_VECTOR_BYTES);
        if (row >= rows / 2)
            v[row] = cprim_vector_pad(size, v[row], row * lanes, count);
    }
    if (rows == 1) {
        cprim_vector_store(to, cprim_sort_lanes(size, v[0], count));
        return;
    }
    cprim_sort_columns(size, rows, v);
#pragma GCC unroll 5
    for (unsigned level = 0; level < (unsigned)__builtin_ctz(lanes); level++)
        cprim_merge_columns(size, rows, level, v);
    cprim_transpose_columns(size, rows, v, sorted);
#pragma GCC unroll 16
    for (unsigned row = 0; row < rows; row++)
        cprim_vector_store(to + (row > rows / 2 ? cprim_lesser(row * lanes, count) : row * lanes) * size,
                           sorted[row]);
}

#endif
