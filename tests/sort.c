/* Sort, sort_pairs and argsort. */
#include "harness/harness.h"

static void types(void)
{
    for (EACH_TYPE(type))
        for (EACH(p, sorts))
            for (int round = 0; round < 4; round++) {
                call spec =
                    random_ordering(*p, round < 2 ? random_size(3000) : 3000 + random_below(scaled(15000)));
                spec.type = type;
                spec.keys = is_float(type) || one_in(2) ? SPECIAL_VALUES : UNIFORM;
                spec.flags = (round % 2 ? DESCENDING : 0) | (random_bits() & (*p)->variations & ~DESCENDING);
                check_case(spec);
            }
}

static void values(void)
{
    static const cprim_type keys[] = {CPRIM_I8, CPRIM_F16, CPRIM_U32, CPRIM_F64};
    for (EACH(key, keys))
        for (EACH(value, opaque_types))
            for (int large = 0; large < 2; large++) {
                call spec = random_ordering(&sort_pairs,
                                            large ? 9000 + random_below(scaled(15000)) : random_size(5000));
                spec.type = *key;
                spec.result = *value;
                check_varied(spec);
            }
}

static void distributions(void)
{
    static const cprim_type wide[][3] = {{CPRIM_U32, CPRIM_I32, CPRIM_F32},
                                         {CPRIM_U64, CPRIM_I64, CPRIM_F64}};
    for (key_distribution keys = 0; keys < DISTRIBUTIONS; keys++)
        for (unsigned round = 0; round < scaled(3); round++) {
            call spec =
                random_ordering(sorts[(keys + round / 3 + round) % 3], 20000 + random_below(scaled(60000)));
            if (round % 3 < 2)
                spec.type = wide[round % 3][keys == NORMAL ? 2 : random_below(3)];
            spec.keys = keys;
            check_varied(spec);
        }
}

static void bit_ranges(void)
{
    for (cprim_type type = CPRIM_I8; type <= CPRIM_U64; type++) {
        uint16_t width = (uint16_t)(8 * size_of(type)), cut = (uint16_t)(1 + random_below(width - 1));
        const uint16_t ranges[][2] = {{0, width},     {0, cut},           {cut, width},  {cut, cut},
                                      {1, width - 1}, {width - 1, width}, {width, width}};
        for (EACH(bits, ranges))
            for (int large = 0; large < 2; large++) {
                call spec = random_ordering(PICK(sorts), random_below(large ? scaled(25000) : 2000));
                spec.type = type;
                spec.keys = one_in(4) ? spec.keys : UNIFORM;
                spec.begin_bit = (*bits)[0];
                spec.end_bit = (*bits)[1];
                check_varied(spec);
            }
    }
}

static void sizes(void)
{
    static const uint64_t edges[] = {1,    3,    16,   32,    64,    128,   256,   512,   1024,  2048,
                                     4096, 6144, 8192, 12288, 16384, 24576, 32768, 49152, 65536, 131072};
    for (EACH(edge, edges))
        for (uint64_t count = *edge - 1; count <= *edge + 1; count++)
            for (uint64_t round = 0; round < (count < 10000 ? 3 : scaled(1)); round++)
                check_varied(random_ordering(sorts[(count + round) % 3], count));
    for (uint64_t round = 0; round < scaled(1); round++)
        check_varied(random_ordering(PICK(sorts), 200000 + random_below(400000)));
}

/* Each method of a GPU, in place and not: around the sizes at which they take over from each other. */
static void methods(void)
{
    static const uint64_t counts[] = {2048, 2049, 9000, 40000};
    for (EACH(p, sorts))
        for (EACH(count, counts))
            for (unsigned in_place = 0; in_place < 2; in_place++) {
                call spec = random_ordering(*p, *count);
                spec.flags = (spec.flags & ~IN_PLACE) | (in_place ? IN_PLACE & (*p)->variations : 0);
                check_case(spec);
            }
    static const cprim_type narrow[] = {CPRIM_U8, CPRIM_I8, CPRIM_U16, CPRIM_I16, CPRIM_F16, CPRIM_BF16};
    for (EACH(type, narrow))
        check_varied(
            (call){&sort, *type, .count = 131072 + random_below(9), .keys = random_below(DISTRIBUTIONS)});
}

static void large(void)
{
    check_varied((call){&sort_pairs, CPRIM_U32, .count = 2500009, .keys = UNIFORM});
    if (on_standin())
        return;
    check_varied((call){&sort, CPRIM_F32, .count = past_24_bits(), .keys = NORMAL});
    check_varied((call){&argsort, CPRIM_U64, CPRIM_U32, .count = past_24_bits(), .keys = ZIPF});
}

/* The CPU splits these into buckets or counts them, in other ways on one thread than on several. */
static void past_the_cache(void)
{
    static const cprim_type keys[] = {CPRIM_U32, CPRIM_U64, CPRIM_F32, CPRIM_I16, CPRIM_F64};
    for (uint32_t threads = 1; threads <= 5; threads += 4) {
        use_context((cprim_context_options){.backend = backend, .threads = threads});
        for (key_distribution shape = 0; shape < DISTRIBUTIONS; shape++)
            for (unsigned round = 0; round < 3; round++) {
                call spec = random_ordering(round < 2 ? &sort : PICK(sorts), 66000 + random_below(9000));
                spec.type = round < 2 ? keys[round] : PICK(keys);
                spec.keys = shape;
                spec.flags = ((shape + round + (threads > 1)) % 2 ? DESCENDING : 0) |
                             (random_bits() & spec.primitive->variations & ~DESCENDING);
                check_case(spec);
            }
    }
}

static const point points[] = {
    {"each key type and direction", types, BOTH_TUNINGS},
    {"values of many sizes", values, BOTH_TUNINGS},
    {"each distribution of keys", distributions, BOTH_TUNINGS},
    {"bit ranges", bit_ranges, BOTH_TUNINGS},
    {"sizes round multiples of a tile", sizes, 0},
    {"each method", methods, GPU_ONLY},
    {"large arrays", large, SLOW},
    {"each distribution, past one thread's cache", past_the_cache, CPU_ONLY},
};
TEST_MAIN(points)
