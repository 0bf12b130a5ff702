/* Each step of a merge must wait for the one before, so this takes turns between the front and the back. */
#include <string.h>

#include "backend_cpu/merge_tile.h"

/* Without a branch, which would be taken at random. */
CPRIM_ALWAYS_INLINE uint64_t choose(uint64_t all_or_none, uint64_t yes, uint64_t no)
{
    return no ^ ((yes ^ no) & all_or_none);
}

/* Passed by value, so that no store can be thought to change it. */
typedef struct arrays {
    cprim_order order;
    const char *a, *b, *a_values, *b_values;
    char *out, *out_values;
} arrays;

/* Writes the first of a[i] and b[j], or the last, to out[place]. All ones tell that it was b's. */
CPRIM_ALWAYS_INLINE uint64_t take(size_t key_size, size_t value_size, bool floats, bool last, arrays x,
                                  size_t i, size_t j, size_t place)
{
    uint64_t a = cprim_load_bits(x.a, key_size, i), b = cprim_load_bits(x.b, key_size, j),
             sign = (uint64_t)1 << (8 * key_size - 1);
    bool b_is_first = floats ? cprim_float_key(&x.order, b, sign) < cprim_float_key(&x.order, a, sign)
                             : (b ^ x.order.flip) < (a ^ x.order.flip);
    uint64_t from_b = -(uint64_t)(b_is_first != last);
    cprim_store_bits(x.out, key_size, place, choose(from_b, b, a));
    if (value_size)
        memcpy(x.out_values + place * value_size,
               (const char *)(uintptr_t)choose(from_b, (uintptr_t)(x.b_values + j * value_size),
                                               (uintptr_t)(x.a_values + i * value_size)),
               value_size);
    return from_b;
}

/* Items [i, i_end) of a and [j, j_end) of b. */
typedef struct rest {
    ptrdiff_t i, j, i_end, j_end;
} rest;

/* Until one input is used up. Unsorted ones can be overdrawn, but neither end passes the other's start. */
CPRIM_ALWAYS_INLINE rest merge_sized(size_t key_size, size_t value_size, bool floats, arrays x, rest r)
{
    while (r.i < r.i_end && r.j < r.j_end)
        for (size_t steps = cprim_lesser(r.i_end - r.i, r.j_end - r.j); steps; steps--) {
            ptrdiff_t first = (ptrdiff_t)take(key_size, value_size, floats, false, x, r.i, r.j, r.i + r.j);
            ptrdiff_t last = (ptrdiff_t)take(key_size, value_size, floats, true, x, r.i_end - 1, r.j_end - 1,
                                             r.i_end + r.j_end - 1);
            r = (rest){r.i + 1 + first, r.j - first, r.i_end - 1 - last, r.j_end + last};
        }
    return r;
}

CPRIM_ALWAYS_INLINE rest merge_with_keys(size_t key_size, size_t value_size, bool floats, arrays x, rest r)
{
    switch (value_size) {
    case 0: return merge_sized(key_size, 0, floats, x, r);
    case 1: return merge_sized(key_size, 1, floats, x, r);
    case 2: return merge_sized(key_size, 2, floats, x, r);
    case 4: return merge_sized(key_size, 4, floats, x, r);
    case 8: return merge_sized(key_size, 8, floats, x, r);
    default: return merge_sized(key_size, value_size, floats, x, r);
    }
}

void cprim_cpu_merge_items(const cprim_cpu_layout *layout, const cprim_cpu_merge_input *a,
                           const cprim_cpu_merge_input *b, cprim_cpu_items out)
{
    arrays x = {layout->order,   a->items.keys, b->items.keys, a->items.values,
                b->items.values, out.keys,      out.values};
    rest r = {0, 0, (ptrdiff_t)a->taken, (ptrdiff_t)b->taken};
    size_t size = layout->value_size;
    bool floats = layout->order.infinity;
    switch (layout->key_size) {
    case 1: r = merge_with_keys(1, size, false, x, r); break;
    case 2: r = floats ? merge_with_keys(2, size, true, x, r) : merge_with_keys(2, size, false, x, r); break;
    case 4: r = floats ? merge_with_keys(4, size, true, x, r) : merge_with_keys(4, size, false, x, r); break;
    default: r = floats ? merge_with_keys(8, size, true, x, r) : merge_with_keys(8, size, false, x, r);
    }
    size_t left = r.i_end + r.j_end - r.i - r.j;
    if (left)
        cprim_cpu_copy_items(layout, cprim_cpu_skip(layout, out, r.i + r.j),
                             r.i < r.i_end ? cprim_cpu_skip(layout, a->items, r.i)
                                           : cprim_cpu_skip(layout, b->items, r.j),
                             left);
}
