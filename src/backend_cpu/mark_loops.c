/* The loops of mark_loops.h. Each is inlined for each size of item, and takes a word of marks at a time. */
#include "backend_cpu/mark_loops.h"

#include "backend_cpu/vector.h"

#define UNROLLED _Pragma("GCC unroll 8")

/* What a loop that marks compares with. */
typedef struct yardstick {
    cprim_vector infinity, low, span;
    cprim_mask flip;
} yardstick;

/* cprim_order_key, less the sign bit. */
CPRIM_ALWAYS_INLINE cprim_vector float_keys(size_t size, cprim_vector v, cprim_vector infinity)
{
    cprim_vector highest = cprim_vector_splat(size, UINT64_MAX >> (65 - 8 * size)), magnitude = v & highest;
    cprim_vector negative = cprim_vector_less(size, true, v, (cprim_vector){0});
    return cprim_vector_blend(cprim_vector_less(size, true, infinity, magnitude), highest,
                              cprim_vector_subtract(size, magnitude ^ negative, negative));
}

CPRIM_ALWAYS_INLINE cprim_vector load_keys(size_t size, bool is_float, const char *items, size_t n,
                                           const yardstick *by)
{
    cprim_vector v = n >= cprim_lanes(size) ? cprim_vector_load(items)
                                            : cprim_vector_load_first(size, items, n, (cprim_vector){0});
    return is_float ? float_keys(size, v, by->infinity) : v;
}

/* The lanes that equal the next item, or else those outside the range. */
CPRIM_ALWAYS_INLINE cprim_mask unmarked(size_t size, bool is_float, bool of_changes, const char *items,
                                        size_t n, const yardstick *by)
{
    cprim_vector keys = load_keys(size, is_float, items, n, by);
    return of_changes ? cprim_mask_equal(size, keys, load_keys(size, is_float, items + size, n, by))
                      : cprim_mask_less(size, true, by->span, cprim_vector_subtract(size, keys, by->low));
}

CPRIM_ALWAYS_INLINE void mark_by(size_t size, bool is_float, bool of_changes, uint64_t *marks,
                                 const char *items, size_t n, const yardstick *by)
{
    const size_t lanes = cprim_lanes(size);
    for (; n >= 64; n -= 64, items += 64 * size) {
        cprim_mask word = 0;
        _Pragma("GCC unroll 16") for (size_t i = 0; i < 64; i += lanes) word |=
            unmarked(size, is_float, of_changes, items + i * size, lanes, by) << i;
        *marks++ = word ^ by->flip;
    }
    cprim_mask word = 0;
    for (size_t i = 0; i < n; i += lanes)
        word |= unmarked(size, is_float, of_changes, items + i * size, n - i, by) << i;
    if (n)
        *marks = (word ^ by->flip) & cprim_mask_first(n);
}

/* Both ends of the range are moved by the sign bit, so that a signed comparison does for an unsigned one. */
CPRIM_ALWAYS_INLINE void mark_sized(size_t size, bool of_changes, uint64_t *marks, const void *items,
                                    cprim_type type, size_t n, const cprim_key_range *range)
{
    const uint64_t sign = (uint64_t)1 << (8 * size - 1);
    const bool is_signed = cprim_is_signed_integer(type) || cprim_is_float(type);
    const yardstick by = {cprim_vector_splat(size, cprim_highest(type)),
                          cprim_vector_splat(size, range->low ^ (is_signed ? 0 : sign)),
                          cprim_vector_splat(size, range->span ^ sign), range->is_negated ? 0 : UINT64_MAX};
    if (size > 1 && cprim_is_float(type))
        mark_by(size, true, of_changes, marks, items, n, &by);
    else
        mark_by(size, false, of_changes, marks, items, n, &by);
}

CPRIM_ALWAYS_INLINE void mark(bool of_changes, uint64_t *marks, const void *items, cprim_type type, size_t n,
                              const cprim_key_range *range)
{
    switch (cprim_size_of(type)) {
    case 1: mark_sized(1, of_changes, marks, items, type, n, range); break;
    case 2: mark_sized(2, of_changes, marks, items, type, n, range); break;
    case 4: mark_sized(4, of_changes, marks, items, type, n, range); break;
    default: mark_sized(8, of_changes, marks, items, type, n, range);
    }
}

static void test(uint64_t *marks, const void *items, cprim_type type, size_t n, const cprim_key_range *range)
{
    mark(false, marks, items, type, n, range);
}

static void changes(uint64_t *marks, const void *items, cprim_type type, size_t n)
{
    mark(true, marks, items, type, n, &(cprim_key_range){0});
}

static size_t count(const uint64_t *marks, size_t n)
{
    size_t total = 0;
    UNROLLED
    for (size_t word = 0; word < cprim_divide_up(n, 64); word++)
        total += cprim_mask_count(marks[word]);
    return total;
}

CPRIM_ALWAYS_INLINE size_t keep_singly(size_t size, char *to, const char *from, const uint64_t *marks,
                                       size_t n)
{
    size_t kept = 0;
    for (size_t first = 0; first < n; first += 64)
        for (cprim_mask word = *marks++; word; word &= word - 1)
            memmove(to + kept++ * size, from + (first + __builtin_ctzll(word)) * size, size);
    return kept;
}

/* Only x86 can compress a vector. */
#ifdef CPRIM_X86
enum { COMPRESSES = true };
#else
enum { COMPRESSES = false };
#endif

CPRIM_ALWAYS_INLINE size_t keep_sized(size_t size, char *to, size_t room, const char *from,
                                      const uint64_t *marks, size_t n, uintptr_t ahead)
{
    size_t kept = 0;
    for (; COMPRESSES && n >= 64 && kept + 64 <= room; n -= 64, from += 64 * size, ahead += 64 * size) {
        const size_t lanes = cprim_lanes(size);
        const cprim_mask word = *marks++;
        cprim_cpu_prefetch_word(ahead, size, 0);
        _Pragma("GCC unroll 16") for (size_t i = 0; i < 64; i += lanes) kept += cprim_vector_store_compressed(
            size, to + kept * size, word >> i & cprim_mask_first(lanes), cprim_vector_load(from + i * size));
    }
    return kept + keep_singly(size, to + kept * size, from, marks, n);
}

static size_t keep(void *to, size_t room, const void *from, size_t size, const uint64_t *marks, size_t n,
                   uintptr_t ahead)
{
    switch (size) {
    case 1: return keep_sized(1, to, room, from, marks, n, ahead);
    case 2: return keep_sized(2, to, room, from, marks, n, ahead);
    case 4: return keep_sized(4, to, room, from, marks, n, ahead);
    case 8: return keep_sized(8, to, room, from, marks, n, ahead);
    case 16: return keep_singly(16, to, from, marks, n);
    default: return keep_singly(size, to, from, marks, n);
    }
}

static size_t list(uint32_t *to, uint32_t first, const uint64_t *marks, size_t n)
{
    uint32_t *next = to;
    for (size_t done = 0; done < n; done += 64, first += 64) {
        cprim_mask word = *marks++;
        if (COMPRESSES && word) {
            const size_t lanes = cprim_lanes(4);
            cprim_u32s numbers = (cprim_u32s)cprim_vector_indices(4) + first;
            UNROLLED
            for (size_t i = 0; i < 64; i += lanes, numbers += (uint32_t)lanes)
                next += cprim_vector_store_compressed(4, next, word >> i & cprim_mask_first(lanes),
                                                      (cprim_vector)numbers);
        } else {
            for (; word; word &= word - 1)
                *next++ = first + (uint32_t)__builtin_ctzll(word);
        }
    }
    return (size_t)(next - to);
}

CPRIM_ALWAYS_INLINE void store_numbers_by(void *to, bool wide, uint64_t base, const uint32_t *list,
                                          const uint32_t *minus, bool subtracts, size_t n)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        cprim_store_index(to, wide, i, base + (list[i] - (subtracts ? minus[i] : 0)));
}

static void store_numbers(void *to, bool wide, uint64_t base, const uint32_t *list, const uint32_t *minus,
                          size_t n)
{
    if (wide && minus)
        store_numbers_by(to, true, base, list, minus, true, n);
    else if (wide)
        store_numbers_by(to, true, base, list, minus, false, n);
    else if (minus)
        store_numbers_by(to, false, base, list, minus, true, n);
    else
        store_numbers_by(to, false, base, list, minus, false, n);
}

const cprim_cpu_mark_loops CPRIM_THIS_ISA(cprim_cpu_mark_loops) = {test, changes, count,
                                                                   keep, list,    store_numbers};
