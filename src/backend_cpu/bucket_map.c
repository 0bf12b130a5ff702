#include "backend_cpu/buckets.h"

#include "backend_cpu/order_vector.h"

enum { CELL_SHIFT = 20, STEPS = 64 /* in a bucket */ };

/* How far offsets move up to fill their words. */
static unsigned lead_of(size_t size, cprim_cpu_bounds bounds)
{
    return 8 * size - cprim_cpu_bit_length(cprim_cpu_span(bounds) | 1);
}

/* What takes the upper half of a position to 2^16 times its even bucket. */
static uint32_t scale_of(size_t size, cprim_cpu_bounds bounds, unsigned buckets)
{
    uint32_t highest = cprim_cpu_span(bounds) << lead_of(size, bounds) >> (8 * size - 16);
    return (buckets << 16) / (highest + 1);
}

/* From the low bound, or down from the high one. */
CPRIM_ALWAYS_INLINE cprim_vector load_offsets(size_t size, const char *words, cprim_cpu_bounds bounds,
                                              bool down)
{
    cprim_vector low = cprim_vector_splat(size, bounds.low), high = cprim_vector_splat(size, bounds.high);
    cprim_vector v =
        cprim_vector_min(size, true, cprim_vector_max(size, true, cprim_vector_load(words), low), high);
    return down ? cprim_vector_subtract(size, high, v) : cprim_vector_subtract(size, v, low);
}

/* The 32 bits from this one up, of a vector of offsets or of two wide ones. */
CPRIM_ALWAYS_INLINE cprim_u32s bits_from(size_t size, cprim_vector a, cprim_vector b, unsigned bit)
{
    if (size == 4)
        return (cprim_u32s)a >> bit;
    return (cprim_u32s)cprim_vector_narrow(8, (cprim_vector)((cprim_u64s)a >> bit),
                                           (cprim_vector)((cprim_u64s)b >> bit));
}

/* The bits of an offset as a float. Each piece of 22 bits converts exactly, and the highest that is set
 * counts. */
CPRIM_ALWAYS_INLINE cprim_u32s logarithms(size_t size, cprim_vector a, cprim_vector b)
{
    const uint32_t one = 0x3F800000;
    cprim_vector highest = cprim_vector_splat(4, one - (1 << 23));
#pragma GCC unroll 3
    for (unsigned bit = 0; bit < 8 * size; bit += 22) {
        cprim_f32s piece =
            __builtin_convertvector((cprim_i32s)(bits_from(size, a, b, bit) & ((1 << 22) - 1)), cprim_f32s);
        highest = cprim_vector_max(4, true, highest, (cprim_vector)(piece * (float)((uint64_t)1 << bit)));
    }
    return ((cprim_u32s)highest - (one - (1 << 23))) << (size == 4 ? 3 : 2);
}

/* Without cells, the result is the upper half of the position times scale / 2^16. */
CPRIM_ALWAYS_INLINE void classify_sized(size_t size, const cprim_cpu_bucket_map *map, const uint32_t *cells,
                                        uint32_t scale, const char *words, size_t count, uint32_t *buckets)
{
    cprim_cpu_bounds bounds = map->bounds;
    unsigned lead = lead_of(size, bounds);
    bool down = map->form == CPRIM_CPU_CROWDED_HIGH, crowded = down || map->form == CPRIM_CPU_CROWDED_LOW;
    for (size_t i = 0; i < count; i += cprim_lanes(4)) {
        cprim_vector a = load_offsets(size, words + i * size, bounds, down);
        cprim_vector b = size == 4 ? a : load_offsets(8, words + i * size + sizeof a, bounds, down);
        cprim_u32s at;
        if (crowded)
            at = logarithms(size, a, b) ^ -(uint32_t)down;
        else if (size == 4)
            at = (cprim_u32s)a << lead;
        else
            at = bits_from(8, (cprim_vector)((cprim_u64s)a << lead), (cprim_vector)((cprim_u64s)b << lead),
                           32);
        if (cells) {
            cprim_u32s cell = cprim_vector_look_up(cells, at >> CELL_SHIFT);
            at = ((cell & ~0xFFFFU) + (cell & 0xFFFF) * (at >> (CELL_SHIFT - 16) & 0xFFFF)) / (STEPS << 16);
        } else {
            at = (at >> 16) * scale >> 16;
        }
        cprim_vector_store(buckets + i, (cprim_vector)at);
    }
}

static void classify(size_t size, const cprim_cpu_bucket_map *map, const uint32_t *cells, uint32_t scale,
                     const char *words, size_t count, uint32_t *buckets)
{
    /* The commonest form gets a loop without branches. */
    if (map->form == CPRIM_CPU_EVEN)
        size == 4 ? classify_sized(4, map, nullptr, scale, words, count, buckets)
                  : classify_sized(8, map, nullptr, scale, words, count, buckets);
    else
        size == 4 ? classify_sized(4, map, cells, scale, words, count, buckets)
                  : classify_sized(8, map, cells, scale, words, count, buckets);
}

void CPRIM_THIS_ISA(cprim_cpu_classify)(size_t word_size, const cprim_cpu_bucket_map *map, const char *words,
                                        size_t count, uint32_t *buckets)
{
    classify(word_size, map, map->cells, scale_of(word_size, map->bounds, map->buckets), words, count,
             buckets);
}

typedef struct sample {
    const char *words;
    size_t size, count;
} sample;

/* Counts a sample by even bins of its positions, and returns the fullest. */
static uint32_t count_sample(sample s, const cprim_cpu_bucket_map *map, uint32_t scale, uint32_t *counters,
                             size_t bins)
{
    uint32_t found[CPRIM_CPU_RANKED], fullest = 0, most = 0;
    memset(counters, 0, bins * sizeof *counters);
    for (size_t first = 0; first < s.count; first += CPRIM_CPU_RANKED) {
        size_t n = cprim_lesser(s.count - first, CPRIM_CPU_RANKED);
        classify(s.size, map, nullptr, scale, s.words + first * s.size, n, found);
        for (size_t i = 0; i < n; i++)
            if (++counters[found[i]] > most)
                most = counters[fullest = found[i]];
    }
    return fullest;
}

void CPRIM_THIS_ISA(cprim_cpu_fit_map)(size_t word_size, cprim_cpu_bucket_map *map, const char *words,
                                       size_t count)
{
    enum { GROUPS = 16 };
    sample s = {words, word_size, count};
    uint32_t *cells = map->cells;
    map->form = CPRIM_CPU_EVEN;
    if (cells[count_sample(s, map, scale_of(word_size, map->bounds, GROUPS), cells, GROUPS)] <=
        2 * count / GROUPS)
        return;
    map->form = CPRIM_CPU_CURVED;
    uint32_t fullest = count_sample(s, map, CPRIM_CPU_CELLS, cells, CPRIM_CPU_CELLS);
    uint32_t last =
        cprim_cpu_span(map->bounds) << lead_of(word_size, map->bounds) >> (8 * word_size - 32 + CELL_SHIFT);
    if (cells[fullest] > count / 4 && (fullest == 0 || fullest + 1 >= last)) {
        map->form = fullest ? CPRIM_CPU_CROWDED_HIGH : CPRIM_CPU_CROWDED_LOW;
        count_sample(s, map, CPRIM_CPU_CELLS, cells, CPRIM_CPU_CELLS);
    }
    uint64_t steps_per_word = ((uint64_t)(map->buckets * STEPS - 1) << 32) / count, seen = 0;
    for (uint32_t cell = 0, start = 0; cell < CPRIM_CPU_CELLS; cell++) {
        uint32_t end = (seen += cells[cell]) * steps_per_word >> 32;
        cells[cell] = start << 16 | (end - start);
        start = end;
    }
}
