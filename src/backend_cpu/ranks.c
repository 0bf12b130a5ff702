#include "backend_cpu/ranks.h"

#include <string.h>

void cprim_cpu_get_layout(const cprim_call *call, cprim_isa isa, cprim_cpu_layout *layout)
{
    const cprim_operand *keys = &call->operands[CPRIM_ROLE_IN];
    cprim_role payload = cprim_has(call, CPRIM_ROLE_VALUES) ? CPRIM_ROLE_VALUES : CPRIM_ROLE_OUT_INDICES;
    size_t size = cprim_size_of(keys->type);
    unsigned bits = call->end_bit - call->begin_bit;
    layout->key_size = size;
    layout->value_size = cprim_has(call, payload) ? cprim_size_of(call->operands[payload].type) : 0;
    layout->order = cprim_view_order(call);
    layout->mask = bits ? UINT64_MAX >> (64 - bits) << call->begin_bit : 0;
    layout->keys_alone = layout->order.zero_gap && bits == 8 * size;
    layout->isa = isa;
    /* Buckets take no 16-bit words, and the baseline is slow to shuffle them. */
    bool short_words =
        size == 2 && layout->keys_alone && keys->count <= UINT32_MAX && isa != CPRIM_ISA_BASELINE;
    layout->word_size = short_words ? 2 : cprim_greater(size, 4);
}

CPRIM_ALWAYS_INLINE void pick_sized(size_t size, char *to, const char *from, const uint64_t *origins,
                                    uint64_t mask, size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + (origins[i] & mask) * size, size);
}

static void pick(size_t size, char *to, const char *from, const uint64_t *origins, uint64_t mask,
                 size_t count)
{
    switch (size) {
    case 1: pick_sized(1, to, from, origins, mask, count); break;
    case 2: pick_sized(2, to, from, origins, mask, count); break;
    case 4: pick_sized(4, to, from, origins, mask, count); break;
    case 8: pick_sized(8, to, from, origins, mask, count); break;
    case 16: pick_sized(16, to, from, origins, mask, count); break;
    default: pick_sized(size, to, from, origins, mask, count);
    }
}

void cprim_cpu_pick_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                          const uint64_t *origins, uint64_t mask, size_t count)
{
    size_t size = layout->value_size;
    if (to.keys)
        pick(layout->key_size, to.keys, from.keys, origins, mask, count);
    if (from.values)
        pick(size, to.values, from.values, origins, mask, count);
    else if (size)
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            cprim_store_index(to.values, size == 8, i, from.first_index + (origins[i] & mask));
}

void cprim_cpu_sample_keys(const cprim_cpu_layout *layout, char *to, const char *keys, uint64_t count,
                           size_t samples)
{
    enum { AT_ONCE = 256 };
    uint64_t origins[AT_ONCE], stride = count / samples, reach = cprim_lesser(stride, UINT32_MAX);
    for (size_t first = 0; first < samples; first += AT_ONCE) {
        size_t n = cprim_lesser(samples - first, AT_ONCE);
        /* A key anywhere in its stretch, so that no period of the data is in step with the sample. */
        for (uint64_t i = first; i < first + n; i++)
            origins[i - first] = i * stride + ((cprim_cpu_hash(i * i + count) >> 32) * reach >> 32);
        pick(layout->key_size, to + first * layout->key_size, keys, origins, UINT64_MAX, n);
    }
}

void cprim_cpu_copy_items(const cprim_cpu_layout *layout, cprim_cpu_items to, cprim_cpu_items from,
                          uint64_t count)
{
    size_t size = layout->value_size;
    if (to.keys && to.keys != from.keys)
        memcpy(to.keys, from.keys, count * layout->key_size);
    if (size && !from.values)
        for (uint64_t i = 0; i < count; i++)
            cprim_store_index(to.values, size == 8, i, from.first_index + i);
    else if (size && to.values != from.values)
        memcpy(to.values, from.values, count * size);
}
