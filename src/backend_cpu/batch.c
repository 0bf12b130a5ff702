/* Keys alone are sorted as their words. Otherwise each word gets its item's place as its lowest bits, which
 * keeps ties in order and tells which item to fetch. */
#include "backend_cpu/batch.h"

#include "backend_cpu/order_vector.h"

static cprim_cpu_word_sort *const sort_words = CPRIM_THIS_ISA(cprim_cpu_sort_words);

typedef struct work {
    const cprim_cpu_layout *layout;
    const cprim_cpu_batch *batch;
    size_t count, size;
    char *sorted, *unsorted, *stack;
    unsigned place_bits, dropped_bits; /* a rank's lowest bits make way, if they must */
    int64_t lowest;                    /* of the keys' words */
} work;

static void sort_segments(const work *w, cprim_cpu_bounds bounds)
{
    const uint32_t *ends = w->batch->ends;
    for (size_t s = 0, begin = 0; s < w->batch->segments; begin = ends[s++])
        sort_words(w->size, w->unsorted + begin * w->size, w->sorted + begin * w->size, w->stack,
                   ends[s] - begin, bounds);
}

CPRIM_ALWAYS_INLINE void add_places(size_t size, const work *w, const char *words)
{
    cprim_u64s places = (cprim_u64s)cprim_vector_indices(8);
    cprim_vector lowest = cprim_vector_splat(8, w->lowest);
    unsigned dropped_bits = w->dropped_bits, place_bits = w->place_bits;
    char *to = w->unsorted;
    for (size_t i = 0, count = w->count; i < count; i += cprim_lanes(8), places += cprim_lanes(8)) {
        cprim_u64s offsets = (cprim_u64s)cprim_vector_subtract(
            8, cprim_vector_load_widened(size, 8, words + i * size), lowest);
        offsets = size == 4 ? offsets & UINT32_MAX : offsets >> dropped_bits;
        cprim_vector_store(to + 8 * i, (cprim_vector)(offsets << place_bits | places));
    }
}

/* The first word from i on that differs from the next only in its place, or else last. */
static size_t find_tie(const work *w, size_t i, size_t last)
{
    cprim_vector first_top = cprim_vector_splat(8, (uint64_t)1 << w->place_bits);
    for (; i < last; i += cprim_lanes(8)) {
        cprim_vector change = cprim_vector_load(w->sorted + 8 * i) ^ cprim_vector_load(w->sorted + 8 * i + 8);
        cprim_mask ties = cprim_mask_less(8, true, change, first_top);
        if (ties)
            return cprim_lesser(i + __builtin_ctzll(ties), last);
    }
    return last;
}

/* Sorts the words that tie with word `first` by the bits that were dropped, and returns where they end. */
static size_t break_tie(const work *w, size_t first, size_t limit)
{
    uint64_t *words = (uint64_t *)w->sorted, top = words[first] >> w->place_bits, previous = 0;
    uint64_t last_place = ((uint64_t)1 << w->place_bits) - 1, dropped = ((uint64_t)1 << w->dropped_bits) - 1;
    size_t end = first;
    bool ordered = true;
    for (; end < limit && words[end] >> w->place_bits == top; previous = words[end++]) {
        uint64_t place = words[end] & last_place;
        uint64_t offset = cprim_cpu_rank(w->layout, 8, w->batch->from.keys, place) - (uint64_t)w->lowest;
        words[end] = (offset & dropped) << w->place_bits | place;
        ordered &= words[end] >= previous;
    }
    if (!ordered) {
        cprim_vector after = cprim_vector_load(words + end);
        cprim_cpu_bounds bounds = {0, (int64_t)(dropped << w->place_bits | last_place)};
        sort_words(8, (char *)(words + first), (char *)(words + first), w->stack, end - first, bounds);
        cprim_vector_store(words + end, after);
    }
    return end;
}

static void break_ties(const work *w)
{
    const uint32_t *end = w->batch->ends;
    for (size_t i = 0; (i = find_tie(w, i, w->count - 1)) < w->count - 1;) {
        while (*end <= i)
            end++;
        i = cprim_lesser(break_tie(w, i, *end), w->count - 1);
    }
}

/* An array that is its own source goes by way of the desk, which is in the cache. */
static void fetch_items(const work *w)
{
    const cprim_cpu_layout *layout = w->layout;
    cprim_cpu_items from = w->batch->from, to = w->batch->to;
    if (to.keys == from.keys)
        from.keys = memcpy(w->unsorted, to.keys, w->count * layout->key_size);
    if (to.values && to.values == from.values) {
        size_t taken = from.keys == w->unsorted ? cprim_round_up(w->count * layout->key_size, 8) : 0;
        bool fits = taken + w->count * layout->value_size <= cprim_cpu_stack_room(8, w->count);
        from.values = memcpy(fits ? w->unsorted + taken : w->batch->spare_values, to.values,
                             w->count * layout->value_size);
    }
    cprim_cpu_pick_items(layout, to, from, (const uint64_t *)w->sorted, ((uint64_t)1 << w->place_bits) - 1,
                         w->batch->kept);
}

static void make_indices_relative(const work *w)
{
    const uint32_t *ends = w->batch->ends;
    char *indices = w->batch->to.values;
    bool wide = w->layout->value_size == 8;
    for (size_t s = 1; s < w->batch->segments; s++)
        for (size_t begin = ends[s - 1], i = begin; i < ends[s]; i++)
            cprim_store_index(indices, wide, i, cprim_load_index(indices, wide, i) - begin);
}

/* Leaves the sorted words with the place of an item each. */
static void find_order(work *w)
{
    const cprim_cpu_layout *layout = w->layout;
    cprim_cpu_bounds bounds =
        CPRIM_THIS_ISA(cprim_cpu_survey_keys)(layout, w->batch->from.keys, w->count, w->sorted);
    uint64_t span = cprim_cpu_span(bounds);
    w->lowest = bounds.low;
    w->place_bits = cprim_cpu_bit_length(w->count - 1);
    if (w->batch->segments == 1 && w->count > CPRIM_CPU_TINY &&
        cprim_cpu_order_by_groups(layout->word_size, w->sorted, w->count, bounds, (uint64_t *)w->sorted,
                                  w->stack))
        return;
    w->dropped_bits = cprim_greater(cprim_cpu_bit_length(span) + w->place_bits, 63) - 63;
    if (layout->word_size == 4)
        add_places(4, w, w->sorted);
    else
        add_places(8, w, w->sorted);
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a batch has items, so place_bits is below 64
    int64_t highest = (int64_t)((((span >> w->dropped_bits) + 1) << w->place_bits) - 1);
    sort_segments(w, (cprim_cpu_bounds){0, highest});
    if (w->dropped_bits)
        break_ties(w);
}

static void sort_with_places(work *w)
{
    const char *values = w->batch->from.values;
    /* They will be read in no order. */
    for (size_t byte = 0; values && byte < w->count * cprim_lesser(w->layout->value_size, 8); byte += 64)
        __builtin_prefetch(values + byte, 0, 2);
    find_order(w);
    fetch_items(w);
    if (w->batch->relative_indices)
        make_indices_relative(w);
}

void CPRIM_THIS_ISA(cprim_cpu_sort_batch)(const cprim_cpu_layout *layout, const cprim_cpu_batch *batch,
                                          char *desk)
{
    size_t count = batch->ends[batch->segments - 1], size = layout->keys_alone ? layout->word_size : 8;
    size_t room = cprim_cpu_word_room(size, count);
    work w = {layout, batch, count, size, desk, desk + room, desk + (batch->segments > 1 ? 2 : 1) * room,
              0,      0,     0};
    if (!layout->keys_alone) {
        sort_with_places(&w);
        return;
    }
    sort_segments(&w, CPRIM_THIS_ISA(cprim_cpu_survey_keys)(layout, batch->from.keys, count, w.unsorted));
    CPRIM_THIS_ISA(cprim_cpu_unrank_keys)(layout, w.sorted, count, batch->to.keys);
}
