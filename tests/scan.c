/* Inclusive and exclusive scan. */
#include "harness/harness.h"

static const primitive *const scans[] = {&inclusive_scan, &exclusive_scan};

static void types(void)
{
    for (EACH(scan, scans))
        sweep_types((call){.primitive = *scan}, CPRIM_XOR);
}

static void widenings(void)
{
    for (EACH(scan, scans))
        sweep_widenings((call){.primitive = *scan}, CPRIM_XOR);
}

static void sizes(void)
{
    sweep_sizes((call){&inclusive_scan, CPRIM_U8, .op = CPRIM_SUM});
    sweep_sizes((call){&exclusive_scan, CPRIM_U16, CPRIM_U32, .op = CPRIM_SUM});
    sweep_sizes((call){&inclusive_scan, CPRIM_F32, .op = CPRIM_SUM});
    sweep_sizes((call){&exclusive_scan, CPRIM_I64, .op = CPRIM_SUM});
}

static void with_total(void)
{
    call spec = {&exclusive_scan, CPRIM_U32, .op = CPRIM_SUM, .with_total = true};
    sweep_sizes(spec);
    sweep_sizes((call){&exclusive_scan, CPRIM_U8, CPRIM_I64, .op = CPRIM_SUM, .with_total = true});
    for (EACH_TYPE(type))
        for (spec.op = CPRIM_SUM; spec.op <= CPRIM_XOR && op_suits(spec.op, type); spec.op++) {
            spec.type = type;
            spec.flags = one_in(2) ? IN_PLACE : 0;
            check_varied(sized(spec, 0));
            check_varied(sized(spec, random_size(30000)));
        }
}

static void rounding(void)
{
    for (EACH(scan, scans))
        sweep_rounding((call){.primitive = *scan});
}

static void large(void)
{
    check_large((call){&inclusive_scan, CPRIM_U32, .op = CPRIM_SUM, .flags = IN_PLACE});
    check_large((call){&exclusive_scan, CPRIM_F32, .op = CPRIM_SUM});
    check_large((call){&inclusive_scan, CPRIM_F64, .op = CPRIM_SUM, .flags = INEXACT});
    check_large((call){&exclusive_scan, CPRIM_U8, CPRIM_U64, .op = CPRIM_PRODUCT});
}

static const point points[] = {
    {"scan, each type and operator", types, 0},
    {"scan into wider and other types", widenings, 0},
    {"sizes round powers of two", sizes, 0},
    {"exclusive scan with its total", with_total, 0},
    {"float sums and products that round", rounding, 0},
    {"large arrays", large, 0},
};
TEST_MAIN(points)
