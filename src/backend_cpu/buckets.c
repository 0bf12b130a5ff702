#include "backend_cpu/buckets.h"

#include "backend_cpu/vector.h"

enum { GROUP = 4 };

/* Where a thread's items go. With bursts, places count from a point at which both arrays start a burst. */
typedef struct target {
    char *keys, *values;
    uint64_t *next;
    char *bursts;
    uint64_t phase, starts[CPRIM_CPU_MOST_BUCKETS];
} target;

typedef struct block {
    const char *keys, *values;
    const uint32_t *buckets;
    size_t count;
} block;

CPRIM_ALWAYS_INLINE size_t burst_items(size_t key_size, size_t value_size)
{
    return CPRIM_CPU_BURST_BYTES / cprim_greater(key_size, value_size);
}

CPRIM_ALWAYS_INLINE char *burst_of(size_t key_size, size_t value_size, char *bursts, size_t bucket)
{
    return bursts + bucket * burst_items(key_size, value_size) * (key_size + value_size);
}

/* Stores what a bucket has gathered since the last whole burst before end. */
static __attribute__((noinline)) void store_partial_burst(size_t key_size, size_t value_size, const target *t,
                                                          size_t bucket, uint64_t end)
{
    size_t items = burst_items(key_size, value_size);
    uint64_t begin = cprim_greater(t->starts[bucket], (end - 1) / items * items);
    const char *burst = burst_of(key_size, value_size, t->bursts, bucket);
    memcpy(t->keys + (begin - t->phase) * key_size, burst + begin % items * key_size,
           (end - begin) * key_size);
    if (value_size)
        memcpy(t->values + (begin - t->phase) * value_size,
               burst + items * key_size + begin % items * value_size, (end - begin) * value_size);
}

CPRIM_ALWAYS_INLINE void stream(char *to, const char *from, size_t bytes)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes; i += CPRIM_VECTOR_BYTES)
        cprim_vector_stream(to + i, cprim_vector_load(from + i));
}

CPRIM_ALWAYS_INLINE void gather_item(size_t key_size, size_t value_size, const target *t, char *bursts,
                                     block b, size_t i, uint64_t place)
{
    size_t items = burst_items(key_size, value_size), bucket = b.buckets[i];
    char *keys = burst_of(key_size, value_size, bursts, bucket), *values = keys + items * key_size;
    memcpy(keys + place % items * key_size, b.keys + i * key_size, key_size);
    if (value_size)
        memcpy(values + place % items * value_size, b.values + i * value_size, value_size);
    if (__builtin_expect((place + 1) % items, true))
        return;
    uint64_t begin = place + 1 - items;
    if (begin < t->starts[bucket]) {
        store_partial_burst(key_size, value_size, t, bucket, place + 1);
        return;
    }
    stream(t->keys + (begin - t->phase) * key_size, keys, items * key_size);
    if (value_size)
        stream(t->values + (begin - t->phase) * value_size, values, items * value_size);
}

/* A bucket's next cache line is fetched while this one fills. */
CPRIM_ALWAYS_INLINE void store_item(size_t size, char *to, uint64_t place, const char *item)
{
    __builtin_prefetch((char *)((uintptr_t)to + place * size + 64), 1, 2);
    memcpy(to + place * size, item, size);
}

/* Reading a place waits for all earlier stores, once the processor has seen the two meet. So places are read
 * in groups. */
CPRIM_ALWAYS_INLINE void move_sized(size_t key_size, size_t value_size, bool in_bursts, const target *t,
                                    block b)
{
    char *keys = t->keys, *values = t->values, *bursts = t->bursts;
    uint64_t *next = t->next, places[GROUP];
    for (size_t first = 0; first < b.count; first += GROUP) {
#pragma GCC unroll 8
        for (size_t i = 0; i < GROUP; i++)
            places[i] = next[b.buckets[first + i]]++;
#pragma GCC unroll 8
        for (size_t i = 0; i < GROUP; i++)
            if (in_bursts) {
                gather_item(key_size, value_size, t, bursts, b, first + i, places[i]);
            } else {
                store_item(key_size, keys, places[i], b.keys + (first + i) * key_size);
                if (value_size)
                    store_item(value_size, values, places[i], b.values + (first + i) * value_size);
            }
    }
}

static bool is_common(size_t key_size, size_t value_size)
{
    return key_size >= 4 && (value_size == 0 || value_size == 4 || value_size == 8);
}

CPRIM_ALWAYS_INLINE void move_common(size_t key_size, size_t value_size, const target *t, block b)
{
    if (t->bursts)
        move_sized(key_size, value_size, true, t, b);
    else
        move_sized(key_size, value_size, false, t, b);
}

CPRIM_ALWAYS_INLINE void place_sized(size_t size, char *to, const char *from, const uint64_t *places,
                                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        store_item(size, to, places[i], from + i * size);
}

static void place(size_t size, char *to, const char *from, const uint64_t *places, size_t count)
{
    switch (size) {
    case 0: break;
    case 1: place_sized(1, to, from, places, count); break;
    case 2: place_sized(2, to, from, places, count); break;
    case 4: place_sized(4, to, from, places, count); break;
    case 8: place_sized(8, to, from, places, count); break;
    case 16: place_sized(16, to, from, places, count); break;
    default: place_sized(size, to, from, places, count);
    }
}

/* Any sizes, and any count. */
static void move_one_array_at_a_time(size_t key_size, size_t value_size, const target *t, block b)
{
    uint64_t places[CPRIM_CPU_RANKED];
    for (size_t i = 0; i < b.count; i++)
        places[i] = t->next[b.buckets[i]]++;
    place(key_size, t->keys, b.keys, places, b.count);
    place(value_size, t->values, b.values, places, b.count);
}

static void move(const cprim_cpu_layout *layout, const target *t, cprim_cpu_items from,
                 const uint32_t *buckets, size_t count)
{
    uint64_t indices[CPRIM_CPU_RANKED];
    size_t key_size = layout->key_size, value_size = layout->value_size;
    if (value_size && !from.values) {
        cprim_cpu_copy_items(layout, (cprim_cpu_items){.values = (char *)indices}, from, count);
        from.values = (char *)indices;
    }
    block b = {from.keys, from.values, buckets, count};
    if (!is_common(key_size, value_size) || count % GROUP)
        move_one_array_at_a_time(key_size, value_size, t, b);
    else if (key_size == 4)
        value_size == 0   ? move_common(4, 0, t, b)
        : value_size == 4 ? move_common(4, 4, t, b)
                          : move_common(4, 8, t, b);
    else
        value_size == 0   ? move_common(8, 0, t, b)
        : value_size == 4 ? move_common(8, 4, t, b)
                          : move_common(8, 8, t, b);
}

/* Bursts need arrays that start their bursts at the same places. */
static void start_bursts(const cprim_cpu_layout *layout, unsigned buckets, target *t, char *bursts)
{
    size_t items = burst_items(layout->key_size, layout->value_size);
    if (!is_common(layout->key_size, layout->value_size))
        return;
    t->phase = (uintptr_t)t->keys / layout->key_size % items;
    if (layout->value_size && ((uintptr_t)t->values - t->phase * layout->value_size) % 64)
        return;
    t->bursts = bursts;
    for (unsigned bucket = 0; bucket < buckets; bucket++)
        t->starts[bucket] = t->next[bucket] += t->phase;
}

static void end_bursts(const cprim_cpu_layout *layout, unsigned buckets, target *t)
{
    for (unsigned bucket = 0; bucket < buckets; bucket++) {
        if (t->next[bucket] % burst_items(layout->key_size, layout->value_size))
            store_partial_burst(layout->key_size, layout->value_size, t, bucket, t->next[bucket]);
        t->next[bucket] -= t->phase;
    }
    t->bursts = nullptr;
    cprim_vector_fence();
}

void CPRIM_THIS_ISA(cprim_cpu_distribute)(const cprim_cpu_layout *layout, const cprim_cpu_bucket_map *map,
                                          cprim_cpu_items to, cprim_cpu_items from, uint64_t count,
                                          uint64_t *next, char *bursts)
{
    alignas(CPRIM_CPU_WIDEST) char words[CPRIM_CPU_RANKED * 8] = {0};
    alignas(CPRIM_CPU_WIDEST) uint32_t buckets[CPRIM_CPU_RANKED];
    target t;
    t.keys = to.keys;
    t.values = to.values;
    t.next = next;
    t.bursts = nullptr;
    if (bursts)
        start_bursts(layout, map->buckets, &t, bursts);
    for (uint64_t first = 0; first < count; first += CPRIM_CPU_RANKED) {
        size_t n = cprim_lesser(count - first, CPRIM_CPU_RANKED);
        cprim_cpu_items items = cprim_cpu_skip(layout, from, first);
        CPRIM_THIS_ISA(cprim_cpu_rank_keys)(layout, items.keys, n, words);
        CPRIM_THIS_ISA(cprim_cpu_classify)(layout->word_size, map, words, n, buckets);
        if (t.bursts && n % GROUP)
            end_bursts(layout, map->buckets, &t);
        if (to.keys)
            move(layout, &t, items, buckets, n);
        else
#pragma GCC unroll 4
            for (size_t i = 0; i < n; i++)
                next[buckets[i]]++;
    }
    if (t.bursts)
        end_bursts(layout, map->buckets, &t);
}
