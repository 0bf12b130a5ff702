/* The shapes of input. An item is a function of its index, so that either machine makes its own. */
#ifndef BENCH_SHAPES_H
#define BENCH_SHAPES_H

#include <cprim/cprim.h>
#include <math.h>

#ifdef __CUDACC__
#define ANYWHERE static inline __host__ __device__
#else
#define ANYWHERE static inline
#endif

/* Shapes of items, then from MEAN_4 on of segments, whose items are uniform. RISING spans its type, and
 * SORTED counts from 0. */
#define BENCH_SHAPES(X)                                                                                      \
    X(UNIFORM, "uniform")                                                                                    \
    X(LOW_ENTROPY, "entropy-0.2")                                                                            \
    X(SIXTEEN_VALUES, "16-values")                                                                           \
    X(ZIPF, "zipf")                                                                                          \
    X(SMALL_INTEGERS, "small-integers")                                                                      \
    X(RISING, "sorted")                                                                                      \
    X(FALLING, "reversed")                                                                                   \
    X(NORMAL, "normal")                                                                                      \
    X(ALL_EQUAL, "all-equal")                                                                                \
    X(SORTED, "sorted")                                                                                      \
    X(SHUFFLED, "shuffled")                                                                                  \
    X(HALF_KEPT, "half-kept")                                                                                \
    X(FEW_KEPT, "few-kept")                                                                                  \
    X(MOST_KEPT, "most-kept")                                                                                \
    X(RUNS_OF_1, "runs-1")                                                                                   \
    X(RUNS_OF_8, "runs-8")                                                                                   \
    X(RUNS_OF_5000, "runs-5000")                                                                             \
    X(FRACTIONS, "fractions")                                                                                \
    X(NEARLY_EQUAL, "99%-equal")                                                                             \
    X(MEAN_4, "mean-4")                                                                                      \
    X(MEAN_32, "mean-32")                                                                                    \
    X(MEAN_500, "mean-500")                                                                                  \
    X(MEAN_20000, "mean-20000")                                                                              \
    X(POWER_LAW, "power-law")                                                                                \
    X(FOUR_HUGE, "four-huge")                                                                                \
    X(MOSTLY_EMPTY, "mostly-empty")                                                                          \
    X(ROWS_32, "rows-32")                                                                                    \
    X(ROWS_2048, "rows-2048")                                                                                \
    X(EIGHT_ROWS, "8-rows")                                                                                  \
    X(BANDED, "banded")

#define SHAPE_ID(id, name) id,
typedef enum bench_shape { BENCH_SHAPES(SHAPE_ID) SHAPE_COUNT } bench_shape;

enum { SMALL_INTEGER_COUNT = 1000000 };

typedef struct item_recipe {
    bench_shape shape;
    cprim_type type;
    uint64_t count, seed;
} item_recipe;

ANYWHERE size_t width_of(cprim_type type)
{
    if (type >= CPRIM_F16)
        return type == CPRIM_F64 ? 8 : type == CPRIM_F32 ? 4 : 2;
    return type >= CPRIM_I64 ? 8 : type >= CPRIM_I32 ? 4 : type >= CPRIM_I16 ? 2 : 1;
}

/* Word i of the SplitMix64 stream that starts at seed. */
ANYWHERE uint64_t random_word(uint64_t seed, uint64_t i)
{
    uint64_t x = seed + (i + 1) * 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}

/* Strictly between 0 and 1. */
ANYWHERE double unit_interval(uint32_t word)
{
    return (word + 0.5) / 4294967296.0;
}

/* Each round permutes the numbers below a power of two. Repeating until one lands below count permutes those.
 */
ANYWHERE uint64_t shuffled_index(uint64_t i, uint64_t count, uint64_t seed)
{
    int bits = 2;
    while (count > (uint64_t)1 << bits)
        bits++;
    do {
        for (int round = 0; round < 3; round++) {
            i = (i * 0x9E3779B97F4A7C15 + seed) & (((uint64_t)1 << bits) - 1);
            i ^= i >> bits / 2;
        }
    } while (i >= count);
    return i;
}

/* A random point in the i-th of count equal parts of an unsigned type, which has over count values. */
ANYWHERE uint64_t rising_item(item_recipe recipe, uint64_t i)
{
    uint64_t step = (~(uint64_t)0 >> (64 - 8 * width_of(recipe.type))) / recipe.count;
    return i * step + random_word(recipe.seed, i) % step;
}

/* One of count ranks, with a chance of about 1 / rank. */
ANYWHERE uint64_t zipf_rank(item_recipe recipe, uint64_t i)
{
    return (uint64_t)pow((double)recipe.count, unit_interval((uint32_t)random_word(recipe.seed, i)));
}

/* The share of items that pass a condition. As a shape of items, these are the flags. */
ANYWHERE double share_kept(bench_shape shape)
{
    return shape == HALF_KEPT ? 0.5 : shape == FEW_KEPT ? 1.0 / 64 : 63.0 / 64;
}

/* Names item i's run. Short runs begin anywhere with one chance, and long ones once in each 5000 items. */
ANYWHERE uint64_t run_of(item_recipe recipe, uint64_t i)
{
    if (recipe.shape == RUNS_OF_5000)
        return i / 5000 + (i % 5000 >= random_word(recipe.seed, i / 5000) % 5000);
    while (i > 0 && random_word(recipe.seed, i) % 8)
        i--;
    return i;
}

ANYWHERE uint64_t integer_item(item_recipe recipe, uint64_t i)
{
    uint64_t word = ~(uint64_t)0;
    switch (recipe.shape) {
    case LOW_ENTROPY:
        for (int k = 0; k < 5; k++)
            word &= random_word(recipe.seed, 5 * i + k);
        return word;
    case SIXTEEN_VALUES: return random_word(~recipe.seed, random_word(recipe.seed, i) % 16);
    case ZIPF: return random_word(~recipe.seed, zipf_rank(recipe, i));
    case SMALL_INTEGERS: return random_word(recipe.seed, i) % SMALL_INTEGER_COUNT;
    case RISING: return rising_item(recipe, i);
    case FALLING: return rising_item(recipe, recipe.count - 1 - i);
    case ALL_EQUAL: return recipe.seed;
    case NEARLY_EQUAL: return random_word(~recipe.seed, i) % 100 ? recipe.seed : random_word(recipe.seed, i);
    case HALF_KEPT:
    case FEW_KEPT:
    case MOST_KEPT: return unit_interval((uint32_t)random_word(recipe.seed, i)) < share_kept(recipe.shape);
    case RUNS_OF_8:
    case RUNS_OF_5000: return random_word(~recipe.seed, run_of(recipe, i));
    case RUNS_OF_1:
    case SORTED: return i;
    case SHUFFLED: return shuffled_index(i, recipe.count, recipe.seed);
    default: return random_word(recipe.seed, i);
    }
}

/* Most shapes of floats are whole numbers in [-127, 127]. Their sums stay far below 2^24, and so are
 * exact in any order: every result on the board can be checked bit for bit. */
ANYWHERE double float_item(item_recipe recipe, uint64_t i)
{
    uint64_t word = integer_item(recipe, i);
    if (recipe.shape == FRACTIONS || recipe.shape == NEARLY_EQUAL) /* in [0, 1), for histograms */
        return (double)(word >> 40) * 0x1p-24;
    if (recipe.shape != NORMAL)
        return (double)(word % 255) - 127;
    return sqrt(-2 * log(unit_interval((uint32_t)word))) *
           cos(6.283185307179586 * unit_interval((uint32_t)(word >> 32)));
}

/* Rounds towards zero, but never to it: peers differ over the order of the two zeros. */
ANYWHERE uint16_t half_bits(cprim_type type, double value)
{
    int exponent, fraction_bits = type == CPRIM_F16 ? 10 : 7, bias = type == CPRIM_F16 ? 15 : 127;
    double fraction = frexp(fmax(fabs(value), 0x1p-14), &exponent);
    unsigned bits = ((exponent + bias - 2) << fraction_bits) + (unsigned)ldexp(fraction, fraction_bits + 1);
    return (uint16_t)(value == 0 ? 0 : bits | (value < 0) << 15);
}

ANYWHERE void store_item(void *to, item_recipe recipe, uint64_t i)
{
    size_t width = width_of(recipe.type);
    if (recipe.type == CPRIM_F32)
        ((float *)to)[i] = (float)float_item(recipe, i);
    else if (recipe.type == CPRIM_F64)
        ((double *)to)[i] = float_item(recipe, i);
    else if (recipe.type >= CPRIM_F16)
        ((uint16_t *)to)[i] = half_bits(recipe.type, float_item(recipe, i));
    else if (width == 1)
        ((uint8_t *)to)[i] = (uint8_t)integer_item(recipe, i);
    else if (width == 2)
        ((uint16_t *)to)[i] = (uint16_t)integer_item(recipe, i);
    else if (width == 4)
        ((uint32_t *)to)[i] = (uint32_t)integer_item(recipe, i);
    else
        ((uint64_t *)to)[i] = integer_item(recipe, i);
}

/* The length of a segment of n items in all, from a random word. */
static inline uint64_t segment_length(bench_shape shape, uint64_t n, uint64_t word)
{
    static const uint64_t means[] = {4, 32, 500, 20000};
    switch (shape) {
    case POWER_LAW: return (uint64_t)fmin(pow(unit_interval((uint32_t)word), -1 / 1.1), (double)n / 4);
    case FOUR_HUGE: return (n + 3) / 4;
    case MOSTLY_EMPTY: return word % 16 ? 0 : 1 + (word >> 4) % 127;
    case ROWS_32: return 32;
    case ROWS_2048: return 2048;
    case BANDED: return 27;
    case EIGHT_ROWS: return n / 8;
    case MEAN_4 ... MEAN_20000: return word % (2 * means[shape - MEAN_4] + 1);
    default: return n;
    }
}

#endif
