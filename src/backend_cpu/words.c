/* A quicksort of words by vectors. A partition writes the lower words to their final stretch and the higher
 * ones to a stack, and only counts those that equal the pivot. The lower words are finished first, so that
 * nothing of value lies past either place, and whole vectors can be stored there. */
#include "backend_cpu/words.h"

#include "backend_cpu/network.h"

enum {
    MOST_ABRIDGED = CPRIM_CPU_FEW_WORDS - 1, /* which leaves 20 bits for the top of a word */
    MOST_COUNTED = 2 * CPRIM_CPU_FEW_WORDS   /* values, whose counters stay in the first-level cache */
};

typedef struct piece {
    const char *from;
    char *to, *stack;
    size_t count;
    cprim_cpu_bounds bounds;
    bool even; /* the words seem to be spread evenly between the bounds */
} piece;

CPRIM_ALWAYS_INLINE size_t network_words(size_t size)
{
    return CPRIM_NETWORK_ROWS * cprim_lanes(size);
}

CPRIM_ALWAYS_INLINE void sort_few(size_t size, const char *from, char *to, size_t count)
{
    size_t lanes = cprim_lanes(size);
    if (count <= lanes)
        cprim_sort_by_network(size, 1, from, to, count);
    else if (count <= 2 * lanes)
        cprim_sort_by_network(size, 2, from, to, count);
    else if (count <= 4 * lanes)
        cprim_sort_by_network(size, 4, from, to, count);
    else if (count <= 8 * lanes)
        cprim_sort_by_network(size, 8, from, to, count);
    else
        cprim_sort_by_network(size, 16, from, to, count);
}

static __attribute__((noinline)) void sort_few2(const char *from, char *to, size_t count)
{
    if (CPRIM_SHORT_WORDS)
        sort_few(2, from, to, count);
}

static __attribute__((noinline)) void sort_few4(const char *from, char *to, size_t count)
{
    sort_few(4, from, to, count);
}

/* Writes at least one vector. */
CPRIM_ALWAYS_INLINE char *fill(size_t size, char *to, size_t count, int64_t word)
{
    char *end = to + count * size;
    do
        cprim_vector_store(to, cprim_vector_splat(size, word));
    while ((to += CPRIM_VECTOR_BYTES) < end);
    return end;
}

CPRIM_ALWAYS_INLINE void sort_by_counting(size_t size, const piece *p)
{
    uint32_t *counts =
        (uint32_t *)cprim_cpu_line_after(p->stack + (p->from == p->stack ? p->count * size : 0));
    size_t values = cprim_cpu_span(p->bounds) + 1, count = p->count;
    int64_t low = p->bounds.low;
    const char *from = p->from;
    char *to = p->to;
    memset(counts, 0, values * sizeof *counts);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        counts[cprim_load_word(from, size, i) - low]++;
    for (size_t value = 0; value < values; value++)
        to = fill(size, to, counts[value], low + (int64_t)value);
}

static int64_t median(int64_t a, int64_t b, int64_t c)
{
    int64_t low = a < b ? a : b, high = a < b ? b : a;
    high = c < high ? c : high;
    return low < high ? high : low;
}

CPRIM_ALWAYS_INLINE int64_t median_of_nine(size_t size, const char *words, size_t count)
{
    int64_t medians[3];
    size_t step = count / 9;
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; i++) {
        const char *at = words + (step / 2 + i * step) * size;
        medians[i] = median(cprim_load_word(at, size, 0), cprim_load_word(at, size, 3 * step),
                            cprim_load_word(at, size, 6 * step));
    }
    return median(medians[0], medians[1], medians[2]);
}

CPRIM_ALWAYS_INLINE int64_t sample_pivot(size_t size, const piece *p)
{
    size_t third = p->count / 3;
    if (p->count < 1024)
        return median_of_nine(size, p->from, p->count);
    return median(median_of_nine(size, p->from, third), median_of_nine(size, p->from + third * size, third),
                  median_of_nine(size, p->from + 2 * third * size, third));
}

/* Cuts the bounds near their middle, such that even words will end in networks that are nearly full. */
CPRIM_ALWAYS_INLINE int64_t interpolate_pivot(size_t size, const piece *p)
{
    size_t leaf = network_words(cprim_lesser(size, 4)) * 7 / 8;
    uint32_t leaves = (uint32_t)cprim_divide_up(p->count, leaf), part = leaves / 2 * 256 / leaves;
    uint64_t span = cprim_cpu_span(p->bounds);
    return (int64_t)((uint64_t)p->bounds.low + span / 256 * part + span % 256 * part / 256);
}

typedef struct sides {
    size_t lower, higher;
} sides;

CPRIM_ALWAYS_INLINE sides partition(size_t size, const piece *p, int64_t pivot)
{
    const char *from = p->from, *end = from + p->count * size;
    char *lower = p->to, *higher = p->stack;
#ifdef CPRIM_X86
    cprim_vector pivots = cprim_vector_splat(size, pivot);
#pragma GCC unroll 2
    for (; from + CPRIM_VECTOR_BYTES < end; from += CPRIM_VECTOR_BYTES) {
        cprim_vector v = cprim_vector_load(from);
        lower = cprim_vector_store_where_less(size, lower, v, cprim_lanes(size), v, pivots);
        higher = cprim_vector_store_where_less(size, higher, v, cprim_lanes(size), pivots, v);
    }
    cprim_vector v = cprim_vector_load(from);
    lower = cprim_vector_store_where_less(size, lower, v, (size_t)(end - from) / size, v, pivots);
    higher = cprim_vector_store_where_less(size, higher, v, (size_t)(end - from) / size, pivots, v);
#else
#pragma GCC unroll 4
    for (; from < end; from += size) {
        int64_t word = cprim_load_word(from, size, 0);
        cprim_store_bits(lower, size, 0, word);
        cprim_store_bits(higher, size, 0, word);
        lower += (word < pivot) * size;
        higher += (pivot < word) * size;
    }
#endif
    return (sides){(size_t)(lower - p->to) / size, (size_t)(higher - p->stack) / size};
}

/* After a lopsided split the next pivot is interpolated, which cuts a third off the bounds. So a word takes
 * part in O(bits + log count) partitions, whatever the input. */
static bool interpolates_next(const piece *p, int64_t pivot, sides split)
{
    if (!p->even && cprim_greater(split.lower, split.higher) > p->count - p->count / 8)
        return true;
    double below = (double)(int64_t)(((uint64_t)pivot - (uint64_t)p->bounds.low) / 2);
    double span = (double)(int64_t)(cprim_cpu_span(p->bounds) / 2), count = (double)(int64_t)p->count;
    return split.lower + split.higher + 2 + p->count / 256 >= p->count &&
           __builtin_fabs(below * count - span * (double)(int64_t)split.lower) < span * count / 10;
}

typedef void sort_of_piece(piece *p);
static sort_of_piece sort_piece2, sort_piece4, sort_piece8;

CPRIM_ALWAYS_INLINE sort_of_piece *piece_sort(size_t size)
{
    return size == 2 ? sort_piece2 : size == 4 ? sort_piece4 : sort_piece8;
}

/* Wide words within narrow bounds are sorted as their offsets from the middle. */
static void sort_narrowed(const piece *p)
{
    cprim_vector middle = cprim_vector_splat(8, (uint64_t)p->bounds.low - (uint64_t)INT32_MIN);
    cprim_vector low = cprim_vector_splat(8, p->bounds.low), sign = cprim_vector_splat(8, 1U << 31);
    size_t count = p->count;
    const char *from = p->from;
    char *narrow = p->stack, *to = p->to;
    for (size_t i = 0; i < count; i += cprim_lanes(4)) {
        cprim_vector a = cprim_vector_subtract(8, cprim_vector_load(from + 8 * i), middle);
        cprim_vector b = cprim_vector_subtract(8, cprim_vector_load(from + 8 * i + sizeof a), middle);
        cprim_vector_store(narrow + 4 * i, cprim_vector_narrow(8, a, b));
    }
    cprim_cpu_bounds bounds = {INT32_MIN, INT32_MIN + (int64_t)cprim_cpu_span(p->bounds)};
    sort_piece4(&(piece){narrow, narrow, narrow + 4 * (count + cprim_lanes(4)), count, bounds, p->even});
    for (size_t i = 0; i < count; i += cprim_lanes(8))
        cprim_vector_store(to + 8 * i,
                           cprim_vector_add(8, cprim_vector_load_widened(4, 8, narrow + 4 * i) ^ sign, low));
}

static void sort_by_insertion(int64_t *words, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        int64_t word = words[i];
        size_t place = i;
        for (; place > 0 && word < words[place - 1]; place--)
            words[place] = words[place - 1];
        words[place] = word;
    }
}

/* Wide words are sorted by way of narrow ones, each with the top of a word's offset and the word's place.
 * Only those that share a top can then be out of order. */
static void sort_abridged(const piece *p)
{
    size_t count = p->count;
    unsigned place_bits = cprim_cpu_bit_length(count - 1);
    unsigned shift = cprim_cpu_bit_length(cprim_cpu_span(p->bounds)) + place_bits - 32;
    const char *from = p->from;
    int64_t *kept = (int64_t *)p->stack, *to = (int64_t *)p->to;
    uint32_t *narrow = (uint32_t *)(kept + count + cprim_lanes(4)), last_place = (1U << place_bits) - 1;
    cprim_u64s low = (cprim_u64s)cprim_vector_splat(8, p->bounds.low);
    cprim_u32s places = (cprim_u32s)cprim_vector_indices(4) ^ 1U << 31;
    for (size_t i = 0; i < count; i += cprim_lanes(4), places += cprim_lanes(4)) {
        cprim_vector a = cprim_vector_load(from + 8 * i), b = cprim_vector_load(from + 8 * i + sizeof a);
        cprim_vector_store(kept + i, a);
        cprim_vector_store(kept + i + cprim_lanes(8), b);
        cprim_vector tops = cprim_vector_narrow(8, (cprim_vector)(((cprim_u64s)a - low) >> shift),
                                                (cprim_vector)(((cprim_u64s)b - low) >> shift));
        cprim_vector_store(narrow + i, (cprim_vector)((cprim_u32s)tops << place_bits ^ places));
    }
    char *stack = (char *)(narrow + cprim_round_up(count, 2) + cprim_lanes(4)); /* aligned for wide words */
    cprim_cpu_bounds bounds = {
        INT32_MIN, INT32_MIN + (int64_t)(cprim_cpu_span(p->bounds) >> shift << place_bits | last_place)};
    sort_piece4(&(piece){(char *)narrow, (char *)narrow, stack, count, bounds, p->even});

    int64_t previous = INT64_MIN;
    for (size_t i = 0;;) {
        for (int64_t word; i < count && (word = kept[narrow[i] & last_place]) >= previous; i++)
            to[i] = previous = word;
        if (i == count)
            return;
        uint32_t top = narrow[i] >> place_bits;
        size_t first = i - 1;
        while (first > 0 && narrow[first - 1] >> place_bits == top)
            first--;
        for (; i < count && narrow[i] >> place_bits == top; i++)
            to[i] = kept[narrow[i] & last_place];
        uint64_t least = p->bounds.low + ((uint64_t)(top ^ 1U << 31 >> place_bits) << shift);
        uint64_t span = cprim_lesser((1ULL << shift) - 1, p->bounds.high - least);
        if (i - first <= 8)
            sort_by_insertion(to + first, i - first);
        else
            sort_piece8(&(piece){(char *)(to + first),
                                 (char *)(to + first),
                                 stack,
                                 i - first,
                                 {(int64_t)least, (int64_t)(least + span)},
                                 false});
    }
}

/* Sorts a piece that needs no more partitions, if this is one. */
CPRIM_ALWAYS_INLINE bool finish(size_t size, const piece *p)
{
    uint64_t span = cprim_cpu_span(p->bounds);
    if (size < 8 && p->count <= network_words(size))
        (size == 2 ? sort_few2 : sort_few4)(p->from, p->to, p->count);
    else if (p->count <= 1 || span == 0)
        fill(size, p->to, p->count, cprim_load_word(p->from, size, 0));
    else if (size < 8 && span < cprim_lesser(p->count, MOST_COUNTED) && span > 16)
        sort_by_counting(size, p);
    else if (size == 8 && span <= UINT32_MAX)
        sort_narrowed(p);
    else if (size == 8 && p->count <= (p->even ? MOST_ABRIDGED : network_words(4)))
        sort_abridged(p);
    else
        return false;
    return true;
}

CPRIM_ALWAYS_INLINE void sort_piece(size_t size, piece *p)
{
    while (!finish(size, p)) {
        int64_t pivot = p->even ? interpolate_pivot(size, p) : sample_pivot(size, p);
        sides split = partition(size, p, pivot);
        bool even = interpolates_next(p, pivot, split);
        if (split.lower)
            piece_sort(size)(&(piece){
                p->to, p->to, p->stack + split.higher * size, split.lower, {p->bounds.low, pivot - 1}, even});
        char *rest = fill(size, p->to + split.lower * size, p->count - split.lower - split.higher, pivot);
        if (!split.higher)
            return;
        *p = (piece){p->stack, rest, p->stack, split.higher, {pivot + 1, p->bounds.high}, even};
    }
}

static void sort_piece2(piece *p)
{
    if (CPRIM_SHORT_WORDS)
        sort_piece(2, p);
}

static void sort_piece4(piece *p)
{
    sort_piece(4, p);
}

static void sort_piece8(piece *p)
{
    sort_piece(8, p);
}

void CPRIM_THIS_ISA(cprim_cpu_sort_words)(size_t size, const char *from, char *to, char *stack, size_t count,
                                          cprim_cpu_bounds bounds)
{
    if (size == 4 && count <= network_words(4))
        sort_few4(from, to, count);
    else
        piece_sort(size)(&(piece){from, to, stack, count, bounds, false});
}

CPRIM_ALWAYS_INLINE int64_t select_word(size_t size, piece p, size_t place)
{
    /* Pivots that keep missing leave the rest to the sort. */
    for (unsigned tries = 2 * cprim_cpu_bit_length(p.count); tries && p.count > network_words(4) / 2;
         tries--) {
        int64_t pivot = sample_pivot(size, &p);
        sides split = partition(size, &p, pivot);
        if (place < split.lower) {
            p = (piece){p.to, p.to, p.stack, split.lower, {p.bounds.low, pivot - 1}, false};
        } else if (place >= p.count - split.higher) {
            place -= p.count - split.higher;
            p = (piece){p.stack, p.to, p.stack, split.higher, {pivot + 1, p.bounds.high}, false};
        } else {
            return pivot;
        }
    }
    const char *sorted = p.to;
    piece_sort(size)(&p);
    return cprim_load_word(sorted, size, place);
}

int64_t CPRIM_THIS_ISA(cprim_cpu_select_word)(size_t size, const char *from, char *to, char *stack,
                                              size_t count, size_t place)
{
    piece p = {from, to, stack, count, {-cprim_highest_word(size) - 1, cprim_highest_word(size)}, false};
    return size == 4 ? select_word(4, p, place) : select_word(8, p, place);
}
