/* Segmented reduce, argmin and argmax. */
#include "harness/harness.h"

static const primitive *const primitives[] = {&segmented_reduce, &segmented_argmin, &segmented_argmax};

/* Fills in the offset type, and the index type or the operator. */
static call segmented(const primitive *p, segment_form form, segment_shape shape)
{
    static const cprim_type types[] = {CPRIM_U8, CPRIM_I16, CPRIM_U32, CPRIM_F32, CPRIM_I64, CPRIM_F64};
    call spec = {p, PICK(types), .form = form, .shape = shape};
    spec.other = PICK(index_types);
    if (p == &segmented_reduce)
        spec.op = CPRIM_SUM;
    else
        spec.result = PICK(index_types);
    return spec;
}

static void types(void)
{
    sweep_types(segmented(&segmented_reduce, BY_OFFSETS, POWER_LAW), CPRIM_XOR);
    sweep_types(segmented(&segmented_reduce, BY_PITCHED_ROWS, EVEN), CPRIM_MAX);
    for (segment_form form = 0; form < FORMS; form++)
        sweep_types(segmented(primitives[1 + form % 2], form, ONE_GIANT), CPRIM_DEFAULT_OP);
}

static void widenings(void)
{
    sweep_widenings(segmented(&segmented_reduce, BY_RANGES, UNEVEN), CPRIM_XOR);
}

static call any_sum(void)
{
    return segmented(&segmented_reduce, BY_OFFSETS, UNEVEN);
}

static call any_search(void)
{
    return segmented(primitives[1 + random_below(2)], BY_OFFSETS, UNEVEN);
}

static void shapes(void)
{
    sweep_shapes(any_sum);
    sweep_shapes(any_search);
}

static void sizes(void)
{
    sweep_sizes(segmented(&segmented_reduce, BY_OFFSETS, UNEVEN));
    for (uint64_t power = 2; power <= 1 << 14; power *= 2)
        for (uint64_t length = power - 1; length <= power + 1; length++)
            for (segment_form form = BY_OFFSETS; form <= BY_ROWS; form++) {
                call spec = segmented(PICK(primitives), form, EVEN);
                spec.other_count = 3 + random_size(20000 / length);
                spec.count = spec.other_count * length;
                check_case(spec);
            }
}

static void rounding(void)
{
    for (segment_form form = 0; form < FORMS; form++)
        sweep_rounding(segmented(&segmented_reduce, form, ONE_GIANT));
}

static void faults(void)
{
    sweep_bad_offsets(any_sum);
    sweep_bad_offsets(any_search);
    sweep_bad_offsets(any_search);
}

static void large(void)
{
    check_large((call){&segmented_reduce, CPRIM_F32, .other = CPRIM_I32, .op = CPRIM_SUM,
                       .other_count = 300007, .shape = POWER_LAW});
    check_large((call){&segmented_reduce, CPRIM_I64, .other = CPRIM_U64, .op = CPRIM_SUM, .other_count = 4,
                       .form = BY_RANGES});
    check_large(
        (call){&segmented_argmin, CPRIM_I32, CPRIM_I32, .other_count = 1031, .form = BY_PITCHED_ROWS});
    check_varied((call){&segmented_reduce, CPRIM_U32, .other = CPRIM_U32, .op = CPRIM_SUM, .count = 100003,
                        .other_count = 1 << 21, .shape = MOSTLY_EMPTY});
}

static const point points[] = {
    {"segmented reduce, argmin and argmax, each type and operator", types, 0},
    {"segmented reduce into wider and other types", widenings, 0},
    {"each form and shape of segments", shapes, 0},
    {"sizes and segment lengths round powers of two", sizes, 0},
    {"float sums and products that round", rounding, 0},
    {"bad offsets are reported and touch nothing outside the arrays", faults, 0},
    {"large arrays", large, 0},
};
TEST_MAIN(points, BOTH_TUNINGS)
