/* Keys alone need not be moved if they are counted. That goes for all keys of 8 or 16 bits, and for the
 * frequent ones among wider keys. */
#include "backend_cpu/sorter.h"
#include "backend_cpu/vector.h"

/* Writes count copies of a key. It may write more, but not past limit. */
CPRIM_ALWAYS_INLINE void repeat_key(size_t size, char *to, const char *limit, uint64_t bits, uint64_t count)
{
    const size_t step = CPRIM_VECTOR_BYTES;
    cprim_vector copies = cprim_vector_splat(size, bits);
    char *end = to + count * size;
    for (; end - to >= (ptrdiff_t)(4 * step); to += 4 * step)
        for (size_t i = 0; i < 4; i++)
            cprim_vector_store(to + i * step, copies);
    for (; limit - to >= (ptrdiff_t)step; to += step) {
        cprim_vector_store(to, copies);
        if (to + step >= end)
            return;
    }
    for (; to < end; to += size)
        cprim_store_bits(to, size, 0, bits);
}

/* ---- Narrow keys ---- */

/* Bytes are counted in several tables, so that a run of one byte is not a chain of dependent additions. */
enum { BYTE_TABLES = 4 };

static size_t values_of(const cprim_cpu_layout *layout)
{
    return (size_t)1 << 8 * layout->key_size;
}

static uint32_t *counters_of(const cprim_cpu_stretch *s, unsigned part)
{
    return (uint32_t *)cprim_cpu_desk(s->sorter, part);
}

/* Where each rank's run ends. */
static uint32_t *ends_of(const cprim_cpu_stretch *s)
{
    return counters_of(s, 0) + values_of(&s->sorter->layout);
}

CPRIM_ALWAYS_INLINE void count_sized(size_t size, size_t tables, const char *keys, size_t count,
                                     uint32_t *counters)
{
    size_t values = (size_t)1 << 8 * size, i = 0;
    memset(counters, 0, tables * values * sizeof *counters);
    for (; i + 8 <= count; i += 8)
#pragma GCC unroll 8
        for (size_t j = 0; j < 8; j++)
            counters[j % tables * values + cprim_load_bits(keys, size, i + j)]++;
    for (; i < count; i++)
        counters[cprim_load_bits(keys, size, i)]++;
    for (size_t table = 1; table < tables; table++)
        for (size_t bits = 0; bits < values; bits++)
            counters[bits] += counters[table * values + bits];
}

static void count_narrow(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const cprim_cpu_stretch *s = erased;
    const char *keys = cprim_cpu_keys_in(s, s->from, begin);
    if (s->sorter->layout.key_size == 1)
        count_sized(1, BYTE_TABLES, keys, end - begin, counters_of(s, part));
    else
        count_sized(2, 1, keys, end - begin, counters_of(s, part));
}

typedef struct tally {
    const cprim_cpu_stretch *items;
    unsigned parts;
} tally;

/* In units of a vector of counters. */
static void add_counters(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const tally *t = erased;
    cprim_u32s *total = (cprim_u32s *)counters_of(t->items, 0);
    for (part = 1; part < t->parts; part++) {
        const cprim_u32s *more = (cprim_u32s *)counters_of(t->items, part);
        for (uint64_t i = begin; i < end; i++)
            total[i] += more[i];
    }
}

CPRIM_ALWAYS_INLINE void write_sized(size_t size, const cprim_cpu_stretch *s, uint64_t begin, uint64_t end)
{
    cprim_order order = s->sorter->layout.order;
    const uint32_t *ends = ends_of(s);
    char *to = cprim_cpu_keys_in(s, CPRIM_CPU_OUT, 0);
    uint64_t sign = (uint64_t)1 << (8 * size - 1), rank = 0;
    for (uint64_t step = sign; step; step /= 2)
        rank += ends[rank + step - 1] <= begin ? step : 0;
    for (; begin < end; begin = ends[rank++])
        repeat_key(size, to + begin * size, to + end * size, cprim_distinct_bits(&order, rank, sign),
                   cprim_lesser(ends[rank], end) - begin);
}

static void write_narrow(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const cprim_cpu_stretch *s = erased;
    (void)part;
    if (s->sorter->layout.key_size == 1)
        write_sized(1, s, begin, end);
    else
        write_sized(2, s, begin, end);
}

bool cprim_cpu_sort_if_narrow(const cprim_cpu_stretch *s)
{
    const cprim_cpu_layout *layout = &s->sorter->layout;
    if (!layout->keys_alone || layout->key_size > 2 || s->count <= values_of(layout) || s->count > UINT32_MAX)
        return false;
    size_t values = values_of(layout);
    tally t = {s, cprim_cpu_sorter_parts(s->sorter, s->count, cprim_greater(values / 2, 1 << 14))};
    cprim_cpu_for_parts(t.parts, s->count, count_narrow, s);
    if (t.parts > 1)
        cprim_cpu_for_parts(layout->key_size == 1 ? 1 : t.parts, values / cprim_lanes(4), add_counters, &t);
    cprim_order order = layout->order;
    uint32_t *counters = counters_of(s, 0), *ends = ends_of(s), place = 0;
    for (uint64_t rank = 0; rank < values; rank++)
        ends[rank] = place += counters[cprim_distinct_bits(&order, rank, values / 2)];
    cprim_cpu_for_parts(t.parts, s->count, write_narrow, s);
    return true;
}

/* ---- Frequent keys ---- */

enum {
    SLOT_BITS = 11,
    SLOTS = 1 << SLOT_BITS,
    MOST_FREQUENT = 512,
    MOST_SAMPLES = 4096,
    LEAST_PART = 1 << 14
};

/* A key has one possible slot. Only the first desk has keys and a sample. */
typedef struct desk {
    uint64_t counters[SLOTS], rare, rare_before;
    uint64_t keys[SLOTS], sample[MOST_SAMPLES];
} desk;

typedef struct census {
    cprim_cpu_stretch items;
    unsigned parts;
    uint64_t rare, frequent;
    uint64_t keys[MOST_FREQUENT];                          /* side by side, at their own size, and in order */
    uint64_t counts[MOST_FREQUENT], starts[MOST_FREQUENT]; /* of their runs in the output */
} census;

static desk *desk_of(const census *c, unsigned part)
{
    return (desk *)cprim_cpu_desk(c->items.sorter, part);
}

static size_t slot_of(uint64_t bits)
{
    return cprim_cpu_hash(bits) >> (64 - SLOT_BITS);
}

/* Lists the keys that a sample repeats, and tells whether they seem to be most of the items. */
static bool find_frequent(census *c)
{
    const cprim_cpu_stretch *s = &c->items;
    const cprim_cpu_layout *layout = &s->sorter->layout;
    desk *d = desk_of(c, 0);
    size_t size = layout->key_size, samples = cprim_lesser(s->count / 256, MOST_SAMPLES), repeats = 0;
    cprim_cpu_sample_keys(layout, (char *)d->sample, cprim_cpu_keys_in(s, s->from, 0), s->count, samples);
    for (size_t i = 0; i < samples; i++)
        d->counters[slot_of(cprim_load_bits(d->sample, size, i))] = 0;
    for (size_t i = 0; i < samples; i++) {
        uint64_t bits = cprim_load_bits(d->sample, size, i), slot = slot_of(bits);
        if (d->counters[slot] && d->keys[slot] == bits) {
            if (++d->counters[slot] == 2 && c->frequent < MOST_FREQUENT)
                cprim_store_bits(c->keys, size, c->frequent++, bits);
        } else if (d->counters[slot] < 2) {
            d->keys[slot] = bits;
            d->counters[slot] = 1;
        }
    }
    for (size_t i = 0; i < c->frequent; i++)
        repeats += d->counters[slot_of(cprim_load_bits(c->keys, size, i))] - 1;
    return repeats > samples / 2;
}

static void fill_slots(census *c)
{
    const cprim_cpu_layout *layout = &c->items.sorter->layout;
    cprim_cpu_items keys = {.keys = (char *)c->keys};
    desk *d = desk_of(c, 0);
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_sort_batch)
    (layout, &(cprim_cpu_batch){keys, keys, nullptr, &(uint32_t){c->frequent}, 1, c->frequent, false},
     (char *)d);
    /* A key in a slot that is not its own matches nothing. */
    uint64_t first = cprim_load_bits(c->keys, layout->key_size, 0);
    for (size_t slot = 0; slot < SLOTS; slot++)
        d->keys[slot] = first;
    for (size_t i = 1; i < c->frequent; i++) {
        uint64_t bits = cprim_load_bits(c->keys, layout->key_size, i);
        d->keys[slot_of(bits)] = bits;
    }
}

CPRIM_ALWAYS_INLINE uint64_t sift_sized(size_t size, const char *keys, uint64_t count, const uint64_t *slots,
                                        uint64_t *counters, char *rare_keys)
{
    uint64_t rare = 0;
#pragma GCC unroll 4
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = cprim_load_bits(keys, size, i), slot = slot_of(bits), known = slots[slot] == bits;
        counters[slot] += known;
        cprim_store_bits(rare_keys, size, rare, bits);
        rare += 1 - known;
    }
    return rare;
}

/* Counts the frequent keys, and moves the others to the start of this part of the next array. */
static void sift(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const census *c = erased;
    const cprim_cpu_stretch *s = &c->items;
    desk *d = desk_of(c, part);
    const char *keys = cprim_cpu_keys_in(s, s->from, begin);
    char *rare_keys = cprim_cpu_keys_in(s, cprim_cpu_array_after(s->from), begin);
    memset(d->counters, 0, sizeof d->counters);
    d->rare = s->sorter->layout.key_size == 4
                  ? sift_sized(4, keys, end - begin, desk_of(c, 0)->keys, d->counters, rare_keys)
                  : sift_sized(8, keys, end - begin, desk_of(c, 0)->keys, d->counters, rare_keys);
}

static void join_rare(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const census *c = erased;
    const cprim_cpu_stretch *s = &c->items;
    const desk *d = desk_of(c, part);
    (void)end;
    cprim_cpu_copy_items(&s->sorter->layout,
                         cprim_cpu_items_in(s, cprim_cpu_array_after(s->from), d->rare_before),
                         cprim_cpu_items_in(s, s->from, begin), d->rare);
}

static void count_frequent(census *c)
{
    cprim_cpu_stretch *s = &c->items;
    cprim_cpu_for_parts(c->parts, s->count, sift, c);
    s->from = cprim_cpu_array_after(s->from);
    for (unsigned part = 0; part < c->parts; part++) {
        desk *d = desk_of(c, part);
        for (size_t i = 0; i < c->frequent; i++)
            c->counts[i] = (part ? c->counts[i] : 0) +
                           d->counters[slot_of(cprim_load_bits(c->keys, s->sorter->layout.key_size, i))];
        d->rare_before = c->rare;
        c->rare += d->rare;
    }
    if (c->parts > 1 && c->rare) {
        cprim_cpu_for_parts(c->parts, s->count, join_rare, c);
        s->from = cprim_cpu_array_after(s->from);
    }
}

/* Into the spare array, from which all threads can then write the output. */
static void sort_rare(const census *c)
{
    cprim_cpu_stretch s = c->items;
    cprim_cpu_sorter mirror = *s.sorter;
    mirror.out = s.sorter->spare;
    mirror.spare = s.sorter->out;
    s.sorter = &mirror;
    s.from = cprim_cpu_array_after(s.from);
    s.countless = c->rare > s.count / 2;
    s.count = c->rare;
    cprim_cpu_sort_stretch(s);
}

static uint64_t rare_before(const census *c, const char *rare_keys, size_t frequent)
{
    const cprim_cpu_layout *layout = &c->items.sorter->layout;
    uint64_t low = 0, high = c->rare,
             rank = cprim_cpu_rank(layout, layout->key_size, (const char *)c->keys, frequent);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (cprim_cpu_rank(layout, layout->key_size, rare_keys, middle) < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The output takes turns between rare keys and the copies of a frequent one. */
static void write_all(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const census *c = erased;
    size_t size = c->items.sorter->layout.key_size;
    const char *rare_keys = cprim_cpu_keys_in(&c->items, CPRIM_CPU_SPARE, 0);
    char *to = cprim_cpu_keys_in(&c->items, CPRIM_CPU_OUT, 0);
    (void)part;
    for (uint64_t i = 0, copies = 0; begin < end; copies += c->counts[i++]) {
        uint64_t stop = i < c->frequent ? cprim_lesser(c->starts[i], end) : end;
        if (begin < stop) {
            memcpy(to + begin * size, rare_keys + (begin - copies) * size, (stop - begin) * size);
            begin = stop;
        }
        if (begin == end)
            return;
        stop = cprim_lesser(c->starts[i] + c->counts[i], end);
        if (begin < stop) {
            repeat_key(size, to + begin * size, to + stop * size, cprim_load_bits(c->keys, size, i),
                       stop - begin);
            begin = stop;
        }
    }
}

bool cprim_cpu_sort_if_repetitive(const cprim_cpu_stretch *s)
{
    const cprim_cpu_layout *layout = &s->sorter->layout;
    if (!layout->keys_alone || layout->key_size < 4 || s->countless)
        return false;
    census c;
    c.items = *s;
    c.parts = cprim_cpu_sorter_parts(s->sorter, s->count, LEAST_PART);
    c.rare = c.frequent = 0;
    if (!find_frequent(&c))
        return false;
    fill_slots(&c);
    count_frequent(&c);
    sort_rare(&c);
    for (uint64_t i = 0, copies = 0; i < c.frequent; copies += c.counts[i++])
        c.starts[i] = copies + rare_before(&c, cprim_cpu_keys_in(s, CPRIM_CPU_SPARE, 0), i);
    cprim_cpu_for_parts(c.parts, s->count, write_all, &c);
    return true;
}
