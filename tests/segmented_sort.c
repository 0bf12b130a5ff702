/* The three sorts by segment. */
#include "harness/harness.h"

static call any_sort(void)
{
    call spec = random_ordering(PICK(segmented_sorts), 0);
    spec.form = (segment_form)random_below(FORMS);
    spec.shape = (segment_shape)random_below(SHAPES);
    return spec;
}

static void check_random_size(call spec, uint64_t most)
{
    spec.count = random_below(most);
    spec.other_count = 1 + random_size(spec.count / 2);
    check_varied(spec);
}

static void types(void)
{
    for (EACH_TYPE(type))
        for (uint64_t round = 0; round < scaled(6); round++) {
            call spec = any_sort();
            spec.type = type;
            spec.keys = round % 2 ? SPECIAL_VALUES : spec.keys;
            check_random_size(spec, 20000);
        }
}

static void values(void)
{
    for (EACH(value, opaque_types))
        for (uint64_t round = 0; round < scaled(3); round++) {
            call spec = any_sort();
            spec.primitive = &segmented_sort_pairs;
            spec.result = *value;
            check_random_size(spec, 30000);
        }
}

static void bit_ranges(void)
{
    for (cprim_type type = CPRIM_I8; type <= CPRIM_U64; type++)
        for (int round = 0; round < 4; round++) {
            call spec = any_sort();
            uint64_t width = 8 * size_of(type);
            spec.type = type;
            spec.keys = UNIFORM;
            spec.end_bit = (uint16_t)(round == 1 ? width : 1 + random_below(width));
            spec.begin_bit = (uint16_t)(round ? random_below(spec.end_bit) : spec.end_bit);
            check_random_size(spec, scaled(25000));
        }
}

static void distributions(void)
{
    for (key_distribution keys = 0; keys < DISTRIBUTIONS; keys++) {
        call spec = any_sort();
        spec.keys = keys;
        spec.count = scaled(60000);
        spec.other_count = 2 + random_size(60);
        check_varied(spec);
    }
}

static void shapes(void)
{
    for (uint64_t round = 0; round < scaled(1); round++)
        sweep_shapes(any_sort);
}

static void lengths(void)
{
    for (uint64_t power = 2; power <= 1 << 15; power *= 2)
        for (uint64_t length = power - 1; length <= power + 1; length++)
            for (uint64_t round = 0; round < scaled(2); round++) {
                call spec = any_sort();
                spec.form = round % 2 ? BY_ROWS : BY_OFFSETS;
                spec.shape = EVEN;
                spec.other_count = 2 + random_size(20000 / length);
                spec.count = spec.other_count * length;
                spec.flags = random_bits() & (spec.primitive->variations | WORKSPACE) & ~PARTIAL;
                check_case(spec);
            }
}

static void faults(void)
{
    sweep_bad_offsets(any_sort);
}

static void large(void)
{
    check_case((call){&segmented_sort_pairs, CPRIM_U32, .other = CPRIM_I32,
                      .count = on_standin() ? 1500007 : past_24_bits(), .other_count = 30011,
                      .shape = POWER_LAW, .keys = UNIFORM, .flags = WORKSPACE});
    check_varied((call){&segmented_argsort, CPRIM_F32, CPRIM_I64, .count = scaled(4) * 150000,
                        .other_count = scaled(4), .form = BY_ROWS, .keys = NORMAL});
    check_varied((call){&segmented_sort, CPRIM_I16, .other = CPRIM_U32, .count = 50021,
                        .other_count = scaled(1 << 19), .shape = MOSTLY_EMPTY});
    if (on_standin())
        return;
    check_varied((call){&segmented_sort, CPRIM_U64, .other = CPRIM_I64, .count = past_24_bits(),
                        .other_count = 4, .form = BY_RANGES, .keys = FEW_BITS});
    check_varied((call){&segmented_argsort, CPRIM_I32, CPRIM_I32, CPRIM_I32, .count = 6000011,
                        .other_count = 1000003});
}

static const point points[] = {
    {"each key type", types, 0},
    {"values of many sizes", values, 0},
    {"bit ranges", bit_ranges, 0},
    {"each distribution of keys", distributions, 0},
    {"each form and shape of segments", shapes, 0},
    {"segment lengths round powers of two", lengths, 0},
    {"bad offsets are reported and touch nothing outside the arrays", faults, 0},
    {"large arrays", large, SLOW},
};
TEST_MAIN(points)
