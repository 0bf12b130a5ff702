/* Keys become words whose lowest bit tells their input, which makes a bitonic merge of them stable. Integers
 * are restored from the merged words. Values and floats follow the string of lowest bits, so that merging
 * depends only on the size of a word, and moving only on that of an item. */
#include "backend_cpu/merge_tile.h"

#include "backend_cpu/network.h"
#include "backend_cpu/rank_vector.h"

#ifdef CPRIM_X86
/* A step must wait for the one before, so several strands of the tile take turns. */
enum { STRANDS = 4, PADDING = (STRANDS + 1) * CPRIM_VECTOR_BYTES, ROUND = 16 };
enum { MOST_FETCHES = 6, LINES = STRANDS * CPRIM_VECTOR_BYTES / 64, FETCHED_FROM = 1 << 16 };

typedef struct tile {
    /* a's words ascend from the start, and b's from the end. Unsorted ones can lead a strand anywhere in it.
     */
    alignas(CPRIM_VECTOR_BYTES) char words[CPRIM_CPU_MERGE_TILE * 8 + 3 * PADDING];
    alignas(CPRIM_VECTOR_BYTES) char merged[CPRIM_CPU_MERGE_TILE * 8 + PADDING];
    uint16_t from_b[CPRIM_CPU_MERGE_TILE / ROUND];
    size_t a_count, b_count;
    uint64_t lowest; /* of the keys' words */
    /* What is needed next comes from memory while the words are merged. */
    struct fetch {
        const char *start;
        size_t bytes;
    } fetches[MOST_FETCHES];
    size_t fetch_count;
} tile;

/* The keys that lie close enough to the lowest rank for a word to have a bit to spare, and to stay below the
 * padding. Sorted inputs cut no more than three tiles short. */
static size_t count_close(const cprim_cpu_layout *layout, const cprim_cpu_merge_input *input, uint64_t lowest)
{
    size_t low = 0, high = input->taken;
    for (size_t i = high - 1; low < high; i = (low + high) / 2)
        if (cprim_cpu_rank(layout, layout->key_size, input->items.keys, i) - lowest <
            (uint64_t)cprim_highest_word(layout->word_size))
            low = i + 1;
        else
            high = i;
    return low;
}

CPRIM_ALWAYS_INLINE cprim_vector tag(size_t size, cprim_vector words, cprim_vector base)
{
    return cprim_vector_add(size, cprim_vector_add(size, words, words), base);
}

CPRIM_ALWAYS_INLINE cprim_vector untag(size_t size, const char *words, cprim_vector lowest)
{
    cprim_vector v = cprim_vector_load(words) ^ ~cprim_vector_splat(size, cprim_highest_word(size));
    return cprim_vector_add(
        size, size == 4 ? (cprim_vector)((cprim_u32s)v >> 1) : (cprim_vector)((cprim_u64s)v >> 1), lowest);
}

CPRIM_ALWAYS_INLINE cprim_vector turn(size_t size, bool reversed, cprim_vector v)
{
    return reversed ? cprim_vector_exchange(size, v, cprim_lanes(size) - 1) : v;
}

CPRIM_ALWAYS_INLINE void load_input(cprim_ranker r, tile *t, bool of_b, const char *keys, size_t count)
{
    size_t i = 0, lanes = cprim_lanes(r.word);
    cprim_vector base = cprim_vector_splat(r.word, cprim_highest_word(r.word) + 1ULL + of_b - 2 * t->lowest);
    cprim_vector highest = cprim_vector_splat(r.word, cprim_highest_word(r.word));
    char *to = of_b ? t->words + sizeof t->words - sizeof base : t->words;
    ptrdiff_t step = of_b ? -CPRIM_VECTOR_BYTES : CPRIM_VECTOR_BYTES;
#pragma GCC unroll 2
    for (; i + lanes <= count; i += lanes, to += step)
        cprim_vector_store(
            to, turn(r.word, of_b, tag(r.word, cprim_vector_load_words(r, keys + i * r.size), base)));
    cprim_vector last = highest;
    if (i < count)
        last = cprim_vector_pad(
            r.word, tag(r.word, cprim_vector_load_first_words(r, keys + i * r.size, count - i), base), i,
            count);
    cprim_vector_store(to, turn(r.word, of_b, last));
    for (unsigned more = of_b ? STRANDS + 1 : 1; more; more--)
        cprim_vector_store(to += step, highest);
}

CPRIM_ALWAYS_INLINE void load_inputs(cprim_ranker r, tile *t, const char *a, const char *b)
{
    load_input(r, t, false, a, t->a_count);
    load_input(r, t, true, b, t->b_count);
}

/* How many of the first outputs come from a. */
CPRIM_ALWAYS_INLINE size_t split(size_t size, const tile *t, size_t outputs)
{
    size_t low = outputs - cprim_lesser(outputs, t->b_count);
    /* Word i of this is the one of b that a's would displace. */
    const char *facing = t->words + sizeof t->words - outputs * size;
    for (size_t left = cprim_lesser(outputs, t->a_count) - low; left; left /= 2) {
        size_t i = low + left / 2;
        low += (left - left / 2) &
               -(size_t)(cprim_load_word(t->words, size, i) < cprim_load_word(facing, size, i));
    }
    return low;
}

/* Sorts two bitonic vectors, each by itself. */
CPRIM_ALWAYS_INLINE void sort_bitonic(size_t size, cprim_vector *x, cprim_vector *y)
{
    unsigned lanes = cprim_lanes(size);
#pragma GCC unroll 4
    for (unsigned step = 1; step <= (unsigned)__builtin_ctz(lanes); step++) {
        cprim_vector_trade(size, x, y, lanes >> step);
        cprim_order_rows(size, x, y);
    }
    cprim_vector lane = cprim_vector_indices(size), one = cprim_vector_splat(size, 1), a = *x, b = *y;
    cprim_vector zip = (lane & ~one) >> 1 | (lane & one) * lanes;
    *x = cprim_vector_permute_two(size, a, b, zip);
    *y = cprim_vector_permute_two(size, a, b, zip | cprim_vector_splat(size, lanes / 2));
}

/* The lower of each facing pair of words are the next outputs. */
CPRIM_ALWAYS_INLINE void merge_words(size_t size, tile *t)
{
    size_t count = t->a_count + t->b_count, lanes = cprim_lanes(size),
           steps = cprim_divide_up(count, STRANDS * lanes);
    size_t from_a[STRANDS], strand = steps * CPRIM_VECTOR_BYTES;
    const char *facing[STRANDS];
#pragma GCC unroll 4
    for (size_t s = 0; s < STRANDS; s++) {
        size_t outputs = cprim_lesser(s * steps * lanes, count);
        from_a[s] = split(size, t, outputs);
        facing[s] = t->words + sizeof t->words - (outputs + lanes) * size;
    }
    size_t strides[MOST_FETCHES];
    for (size_t f = 0; f < t->fetch_count; f++)
        strides[f] = cprim_divide_up(t->fetches[f].bytes, steps * LINES);
    for (size_t at = 0; at < strand; at += CPRIM_VECTOR_BYTES) {
        cprim_vector next[STRANDS];
        for (size_t f = 0; f < t->fetch_count; f++)
#pragma GCC unroll 4
            for (size_t line = 0; line < LINES; line++)
                cprim_prefetch(t->fetches[f].start, (at / CPRIM_VECTOR_BYTES * LINES + line) * strides[f]);
#pragma GCC unroll 4
        for (size_t s = 0; s < STRANDS; s++) {
            cprim_vector a = cprim_vector_load(t->words + from_a[s] * size),
                         b = cprim_vector_load(facing[s] - at + from_a[s] * size);
            from_a[s] += cprim_mask_count(cprim_mask_less(size, true, a, b));
            next[s] = cprim_vector_min(size, true, b, a);
        }
#pragma GCC unroll 2
        for (size_t s = 0; s < STRANDS; s += 2) {
            sort_bitonic(size, &next[s], &next[s + 1]);
            cprim_vector_store(t->merged + s * strand + at, next[s]);
            cprim_vector_store(t->merged + (s + 1) * strand + at, next[s + 1]);
        }
    }
}

CPRIM_ALWAYS_INLINE void restore_integers(cprim_ranker r, const tile *t, char *to)
{
    size_t count = t->a_count + t->b_count, lanes = cprim_lanes(r.word), i = 0;
    cprim_vector base = cprim_vector_splat(r.word, t->lowest);
#pragma GCC unroll 2
    for (; i + lanes <= count; i += lanes)
        cprim_vector_store_keys(r, to + i * r.size, lanes, untag(r.word, t->merged + i * r.word, base));
    if (i < count)
        cprim_vector_store_keys(r, to + i * r.size, count - i, untag(r.word, t->merged + i * r.word, base));
}

/* Returns how many bits are set, which is b_count unless the inputs are unsorted. */
CPRIM_ALWAYS_INLINE size_t list_tags(size_t size, tile *t)
{
    size_t count = t->a_count + t->b_count, set = 0;
    cprim_mask bits = 0;
    for (size_t i = 0; i < count; i += ROUND) {
        bits = 0;
#pragma GCC unroll 4
        for (size_t j = 0; j < ROUND; j += cprim_lanes(size))
            bits |=
                cprim_mask_of(size, (cprim_vector)((cprim_u64s)cprim_vector_load(t->merged + (i + j) * size)
                                                   << (8 * size - 1)))
                << j;
        t->from_b[i / ROUND] = bits;
        set += cprim_mask_count(bits);
    }
    return set - cprim_mask_count(bits >> ((count - 1) % ROUND + 1));
}

/* An array of each input and of the output. */
typedef struct arrays {
    const char *a, *b;
    char *out;
    uint64_t a_left, b_left;
} arrays;

CPRIM_ALWAYS_INLINE void move_sized(size_t size, bool by_vectors, const tile *t, arrays x)
{
    size_t count = t->a_count + t->b_count, i = 0;
    /* A step may read as many items of either input as it writes. */
    for (size_t step = cprim_interleaved_items(size), steps;
         by_vectors && (steps = cprim_lesser(count - i, cprim_lesser(x.a_left, x.b_left)) / step);) {
        size_t from_b = 0, first = i;
        const char *a = x.a;
#pragma GCC unroll 2
        for (size_t end = i + steps * step; i < end; i += step) {
            cprim_mask mask = 0;
            memcpy(&mask, (const char *)t->from_b + i / 8, step / 8);
            cprim_vector_interleave(size, x.out + i * size, mask, x.b + from_b * size,
                                    a + (i - first - from_b) * size);
            from_b += cprim_mask_count(mask);
        }
        x = (arrays){a + (i - first - from_b) * size, x.b + from_b * size, x.out,
                     x.a_left - (i - first - from_b), x.b_left - from_b};
    }
    for (; i < count; i = i / ROUND * ROUND + ROUND)
        for (size_t j = i, bits = t->from_b[i / ROUND] >> i % ROUND;
             j < cprim_lesser(i / ROUND * ROUND + ROUND, count); j++, bits /= 2) {
            uintptr_t from_a = (bits & 1) - 1;
            memcpy(x.out + j * size, (const char *)(((uintptr_t)x.a & from_a) | ((uintptr_t)x.b & ~from_a)),
                   size);
            x.a += size & from_a;
            x.b += size & ~from_a;
        }
}

static void move(size_t size, const tile *t, arrays x)
{
    switch (size) {
    case 0: break;
    case 1: move_sized(1, true, t, x); break;
    case 2: move_sized(2, true, t, x); break;
    case 4: move_sized(4, true, t, x); break;
    case 8: move_sized(8, true, t, x); break;
    case 16: move_sized(16, false, t, x); break;
    default: move_sized(size, false, t, x);
    }
}

static void fetch(tile *t, size_t size, const char *a, const char *b, const char *out)
{
    if (!size)
        return;
    t->fetches[t->fetch_count++] = (struct fetch){a, t->a_count * size};
    t->fetches[t->fetch_count++] = (struct fetch){b, t->b_count * size};
    t->fetches[t->fetch_count++] = (struct fetch){out, (t->a_count + t->b_count) * size};
}

void CPRIM_THIS_ISA(cprim_cpu_merge_tile)(const cprim_cpu_layout *layout, cprim_cpu_merge_input *a,
                                          cprim_cpu_merge_input *b, cprim_cpu_items out)
{
    size_t size = layout->word_size;
    uint64_t lowest = cprim_lesser(cprim_cpu_rank(layout, layout->key_size, a->items.keys, 0),
                                   cprim_cpu_rank(layout, layout->key_size, b->items.keys, 0));
    tile t;
    t.a_count = a->taken = count_close(layout, a, lowest);
    t.b_count = b->taken = count_close(layout, b, lowest);
    t.lowest = layout->key_size == size ? lowest ^ (uint64_t)1 << (8 * size - 1) : lowest;
    CPRIM_WITH_STABLE_RANKER(layout, load_inputs, &t, a->items.keys, b->items.keys);
    t.fetch_count = 0;
    if (a->left + b->left >= FETCHED_FROM) {
        fetch(&t, layout->key_size, a->items.keys + a->taken * layout->key_size,
              b->items.keys + b->taken * layout->key_size, out.keys);
        fetch(&t, layout->value_size, a->items.values, b->items.values, out.values);
    }
    size == 4 ? merge_words(4, &t) : merge_words(8, &t);
    bool floats = layout->order.infinity;
    if ((floats || layout->value_size) && (size == 4 ? list_tags(4, &t) : list_tags(8, &t)) != t.b_count) {
        cprim_cpu_merge_items(layout, a, b, out);
        return;
    }
    if (floats)
        move(layout->key_size, &t, (arrays){a->items.keys, b->items.keys, out.keys, a->left, b->left});
    else
        CPRIM_WITH_INTEGER_RANKER(layout, restore_integers, &t, out.keys);
    move(layout->value_size, &t, (arrays){a->items.values, b->items.values, out.values, a->left, b->left});
}
#else
/* Without variable shuffles, vectors do not pay. */
void CPRIM_THIS_ISA(cprim_cpu_merge_tile)(const cprim_cpu_layout *layout, cprim_cpu_merge_input *a,
                                          cprim_cpu_merge_input *b, cprim_cpu_items out)
{
    cprim_cpu_merge_items(layout, a, b, out);
}
#endif
