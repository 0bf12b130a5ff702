/* Reduce and scan by key, and segmented scan. */
#include "harness/harness.h"

static const primitive *const primitives[] = {&reduce_by_key, &scan_by_key, &segmented_scan};

/* A sum with any keys or segments, and any options. */
static call any_form(const primitive *p)
{
    static const cprim_type types[] = {CPRIM_U8, CPRIM_I16, CPRIM_U32, CPRIM_F32, CPRIM_I64, CPRIM_F64};
    call spec = {p, PICK(types), .op = CPRIM_SUM, .count_type = PICK(index_types), .exclusive = one_in(2)};
    spec.other = p == &segmented_scan ? PICK(index_types) : CPRIM_I8 + random_below(CPRIM_F64);
    spec.left_out = one_in(4) ? SLOT(OUT2) : 0;
    spec.form = (segment_form)random_below(FORMS);
    spec.shape = (segment_shape)random_below(SHAPES);
    return spec;
}

static call any_reduce(void)
{
    return any_form(&reduce_by_key);
}

static call any_keyed_scan(void)
{
    return any_form(&scan_by_key);
}

static call any_segmented_scan(void)
{
    return any_form(&segmented_scan);
}

static void check_fold(const primitive *p, cprim_type type, cprim_type result, cprim_op op, uint64_t count)
{
    call spec = any_form(p);
    spec.type = type;
    spec.result = result;
    spec.op = op;
    spec.count = count;
    spec.other_count = 1 + random_size(count);
    check_varied(spec);
}

static void types(void)
{
    for (EACH(p, primitives))
        for (EACH_TYPE(type))
            for (cprim_op op = CPRIM_SUM; op <= CPRIM_XOR && op_suits(op, type); op++) {
                check_fold(*p, type, type, op, random_size(3000));
                if (on_real_gpu() || op == CPRIM_SUM || one_in(3))
                    check_fold(*p, type, type, op, 3000 + random_size(30000));
            }
}

static void widenings(void)
{
    for (EACH_TYPE(type))
        for (EACH_TYPE(result))
            if (type != result && size_of(result) >= size_of(type)) {
                check_fold(PICK(primitives), type, result, CPRIM_SUM, 2000 + random_size(20000));
                for (cprim_op op = CPRIM_PRODUCT; op <= CPRIM_XOR && op_suits(op, result); op++)
                    check_fold(PICK(primitives), type, result, op, random_size(on_real_gpu() ? 30000 : 3000));
            }
}

static void key_types(void)
{
    for (EACH_TYPE(type))
        for (int round = 0; round < 4; round++) {
            call spec = any_form(primitives[round % 2]);
            spec.other = type;
            spec.flags = SPECIALS;
            spec.marks = round < 2 ? EIGHTH_MARKED : PATCHY;
            check_varied(sized(spec, 1000 + random_size(20000)));
        }
}

static void lengths(void)
{
    sweep_markings(any_reduce);
    sweep_markings(any_keyed_scan);
}

static void shapes(void)
{
    sweep_shapes(any_segmented_scan);
}

static void sizes(void)
{
    sweep_sizes((call){&reduce_by_key, CPRIM_F32, .other = CPRIM_U32, .op = CPRIM_SUM});
    sweep_sizes((call){&scan_by_key, CPRIM_U8, .other = CPRIM_U16, .op = CPRIM_SUM, .exclusive = true});
    sweep_sizes((call){&segmented_scan, CPRIM_I64, .other = CPRIM_I32, .op = CPRIM_SUM});
    for (uint64_t power = 2; power <= 1 << 14; power *= 2)
        for (uint64_t length = power - 1; length <= power + 1; length++) {
            call spec = any_segmented_scan();
            spec.shape = EVEN;
            spec.other_count = 3 + random_size(20000 / length);
            spec.count = spec.other_count * length;
            check_case(spec);
        }
}

static void rounding(void)
{
    for (EACH(p, primitives)) {
        call spec = any_form(*p);
        spec.marks = HARDLY_ANY_MARKED;
        spec.shape = ONE_GIANT;
        sweep_rounding(spec);
    }
}

static void live_counts(void)
{
    sweep_live(any_reduce());
    sweep_live(any_keyed_scan());
}

static void fits(void)
{
    sweep_fits(any_reduce);
    sweep_fits(any_reduce);
}

static void faults(void)
{
    sweep_bad_offsets(any_segmented_scan);
}

/* One running total would miss the tolerance of these long sums. */
static void large(void)
{
    check_long((call){&reduce_by_key, CPRIM_F32, .other = CPRIM_U8, .op = CPRIM_SUM, .flags = INEXACT,
                      .marks = ENDS_MARKED});
    check_long((call){&scan_by_key, CPRIM_F32, .other = CPRIM_U32, .op = CPRIM_SUM,
                      .flags = INEXACT | IN_PLACE, .marks = HARDLY_ANY_MARKED});
    check_long((call){&segmented_scan, CPRIM_U32, .other = CPRIM_I32, .op = CPRIM_SUM, .other_count = 300007,
                      .shape = POWER_LAW});
    check_varied((call){&segmented_scan, CPRIM_U32, .other = CPRIM_U32, .op = CPRIM_SUM, .count = 100003,
                        .other_count = 1 << 20, .shape = MOSTLY_EMPTY});
}

static const point points[] = {
    {"by key and by segment, each type and operator", types, 0},
    {"into wider and other types", widenings, 0},
    {"each type of key", key_types, 0},
    {"from one run to runs of one", lengths, 0},
    {"each form and shape of segments", shapes, 0},
    {"sizes and segment lengths round powers of two", sizes, 0},
    {"float sums and products that round", rounding, 0},
    {"outputs that just hold their results, and shorter ones", fits, 0},
    {"bad offsets are reported and touch nothing outside the arrays", faults, 0},
    {"live counts", live_counts, 0},
    {"large arrays", large, 0},
};
TEST_MAIN(points)
