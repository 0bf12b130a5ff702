/* Adjacent difference. */
#include "harness/harness.h"

static void types(void)
{
    sweep_types((call){.primitive = &adjacent_difference}, CPRIM_DIVIDE);
    sweep_types((call){.primitive = &adjacent_difference}, CPRIM_DEFAULT_OP);
}

static void widenings(void)
{
    sweep_widenings((call){.primitive = &adjacent_difference}, CPRIM_DIVIDE);
}

static void sizes(void)
{
    sweep_sizes((call){&adjacent_difference, .type = CPRIM_U8});
    sweep_sizes((call){&adjacent_difference, CPRIM_I16, .result = CPRIM_I32});
    sweep_sizes((call){&adjacent_difference, CPRIM_U32, .flags = IN_PLACE});
    sweep_sizes((call){&adjacent_difference, CPRIM_F64, .flags = IN_PLACE | RIGHT});
}

static void large(void)
{
    check_large((call){&adjacent_difference, .type = CPRIM_U32});
    check_large((call){&adjacent_difference, CPRIM_I64, .flags = IN_PLACE | RIGHT});
    check_large((call){&adjacent_difference, CPRIM_F32, .flags = IN_PLACE});
}

static const point points[] = {
    {"adjacent difference, each type and operator", types, 0},
    {"adjacent difference into wider and other types", widenings, 0},
    {"sizes round powers of two", sizes, 0},
    {"large arrays", large, 0},
};
TEST_MAIN(points)
