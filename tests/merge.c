/* Merge and merge_pairs. */
#include "harness/harness.h"

static void check_random_sizes(call spec)
{
    for (int round = 0; round < 2; round++) {
        spec.count = round ? random_size(30000) : random_below(12000);
        spec.other_count = round ? random_size(30000) : random_below(12000);
        check_varied(spec);
    }
}

static void keys(void)
{
    for (EACH_TYPE(type))
        for (int round = 0; round < 6; round++)
            check_random_sizes((call){&merge, .type = type});
}

static void pairs(void)
{
    for (EACH_TYPE(type)) {
        for (EACH(value, opaque_types))
            check_random_sizes((call){&merge_pairs, type, .other = *value});
        for (cprim_type value = CPRIM_I8; value <= CPRIM_F64; value += 1 + random_below(3))
            check_random_sizes((call){&merge_pairs, type, .other = value});
    }
}

static void sizes(void)
{
    sweep_sizes((call){&merge, .type = CPRIM_I16});
    sweep_sizes((call){&merge_pairs, CPRIM_F32, .other = CPRIM_U32});
    for (uint64_t power = 2; power <= 1 << 15; power *= 2)
        for (uint64_t total = power - 2; total <= power + 1; total++) {
            uint64_t a = PICK(((uint64_t[]){0, total / 2, random_below(total + 1), total}));
            check_varied(
                (call){&merge_pairs, CPRIM_U64, .other = CPRIM_U64, .count = a, .other_count = total - a});
        }
}

static void unsorted(void)
{
    for (EACH_TYPE(type)) {
        check_random_sizes((call){&merge, type, .flags = UNSORTED | AT_END});
        check_random_sizes(
            (call){&merge_pairs, type, .other = PICK(opaque_types), .flags = UNSORTED | AT_END});
    }
    check_varied((call){&merge_pairs, CPRIM_U32, .other = CPRIM_U32, .count = 300007, .other_count = 200003,
                        .flags = UNSORTED | AT_END});
}

static void large(void)
{
    check_large((call){&merge_pairs, CPRIM_U32, .other = CPRIM_U32, .other_count = 1000003});
    check_large((call){&merge, CPRIM_F64, .other_count = 1001});
}

/* From 2^23 items on, the GPU finds its tiles in a launch of its own. Bytes keep the stand-in quick. */
static void split_launch(void)
{
    check_case((call){&merge, CPRIM_U8, .count = (1 << 22) + 4099, .other_count = (1 << 22) + 11});
    EXPECT(stats().kernel_launches == 2);
}

static const point points[] = {
    {"merge, each key type", keys, 0},
    {"merge_pairs, each key type and many value sizes", pairs, 0},
    {"sizes round powers of two", sizes, 0},
    {"unsorted inputs touch nothing outside the arrays", unsorted, 0},
    {"large arrays", large, 0},
    {"a merge that is split by a launch of its own", split_launch, GPU_ONLY},
};
TEST_MAIN(points)
