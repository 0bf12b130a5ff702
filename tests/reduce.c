/* Reduce, argmin and argmax. */
#include "harness/harness.h"

static void types(void)
{
    sweep_types((call){.primitive = &reduce}, CPRIM_XOR);
}

static void widenings(void)
{
    sweep_widenings((call){.primitive = &reduce}, CPRIM_XOR);
}

static void sizes(void)
{
    sweep_sizes((call){&reduce, CPRIM_U8, CPRIM_U64, .op = CPRIM_SUM});
    sweep_sizes((call){&reduce, CPRIM_I16, .op = CPRIM_XOR});
    sweep_sizes((call){&reduce, CPRIM_F32, .op = CPRIM_SUM});
    sweep_sizes((call){&reduce, CPRIM_U64, .op = CPRIM_PRODUCT});
    sweep_sizes((call){&argmin, CPRIM_F32, .result = CPRIM_I32});
    sweep_sizes((call){&argmax, CPRIM_I8, .result = CPRIM_U64});
}

static void rounding(void)
{
    sweep_rounding((call){.primitive = &reduce});
}

static void identities(void)
{
    for (EACH_TYPE(type))
        for (cprim_op op = CPRIM_SUM; op <= CPRIM_XOR; op++)
            if (op_suits(op, type)) {
                check_case((call){&reduce, type, .op = op, .flags = ALIGNED});
                check_varied((call){&reduce, type, .op = op, .flags = INITIAL});
            }
}

static void extremes(void)
{
    for (EACH(index, index_types)) {
        sweep_types((call){&argmin, .result = *index}, CPRIM_DEFAULT_OP);
        sweep_types((call){&argmax, .result = *index}, CPRIM_DEFAULT_OP);
        check_case((call){&argmin, CPRIM_F64, *index, .flags = ALIGNED});
    }
}

static void large(void)
{
    check_large((call){&reduce, CPRIM_F32, .op = CPRIM_SUM});
    check_large((call){&reduce, CPRIM_I32, CPRIM_I64, .op = CPRIM_SUM});
    check_large((call){&reduce, CPRIM_F64, .op = CPRIM_MIN});
    check_large((call){&argmax, CPRIM_U32, .result = CPRIM_I64});
}

static const point points[] = {
    {"reduce, each type and operator", types, 0},
    {"reduce into wider and other types", widenings, 0},
    {"sizes round powers of two", sizes, 0},
    {"float sums and products that round", rounding, 0},
    {"no items give the identity or the initial value", identities, 0},
    {"argmin and argmax, each key and index type", extremes, 0},
    {"large arrays", large, 0},
};
TEST_MAIN(points)
