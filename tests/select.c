/* Select, partition and partition3. */
#include "harness/harness.h"

static const primitive *const primitives[] = {&selection, &partition, &partition3};

/* Any conditions and outputs that suit the type. */
static call any_form(const primitive *p, cprim_type type)
{
    static const unsigned left_out[] = {0, 0, SLOT(OUT), SLOT(OUT2), SLOT(OUT2), SLOT(OUT) | SLOT(OUT2)};
    call spec = {p, type, PICK(index_types), .count_type = PICK(index_types)};
    for (int which = 0; which < 2; which++)
        if (type <= CPRIM_F64 && !one_in(3))
            spec.tests[which] = (cprim_test)(CPRIM_EQUAL + random_below(CPRIM_GREATER_EQUAL));
    spec.left_out = p == &selection ? PICK(left_out) : one_in(2) ? JOINT : 0;
    return spec;
}

static cprim_type any_type(void)
{
    return one_in(6) ? opaque_types[random_below(7)] : CPRIM_I8 + random_below(CPRIM_F64);
}

static call any_select(void)
{
    return any_form(&selection, any_type());
}

static call any_partition(void)
{
    return any_form(one_in(2) ? &partition : &partition3, any_type());
}

static call separate_partition(void)
{
    call spec = any_partition();
    spec.left_out = 0;
    return spec;
}

static void types(void)
{
    for (EACH(p, primitives))
        for (EACH_TYPE(type))
            for (cprim_test test = CPRIM_FLAGGED; test <= CPRIM_GREATER_EQUAL; test++) {
                call spec = any_form(*p, type);
                spec.tests[0] = test;
                if (on_real_gpu() || *p == &selection || one_in(3))
                    check_varied(sized(spec, 3000 + random_size(30000)));
                spec.flags = SPECIALS;
                spec.marks = HALF_MARKED;
                check_varied(sized(spec, 100 + random_size(1000)));
            }
}

static void opaque_items(void)
{
    for (EACH(p, primitives))
        for (EACH(type, opaque_types))
            for (int round = 0; round < 3; round++)
                check_varied(sized(any_form(*p, *type), round ? random_size(20000) : 20011));
}

static void huge_items(void)
{
    static const cprim_type types[] = {CPRIM_OPAQUE(4099), CPRIM_OPAQUE(70001), CPRIM_OPAQUE(262144)};
    for (EACH(type, types)) {
        uint64_t count = 7 + 1000000 / size_of(*type);
        for (EACH(p, primitives)) {
            call spec = sized(any_form(*p, *type), count);
            spec.slack = 2;
            check_varied(spec);
        }
        for (marking kind = ALL_MARKED; kind <= HALF_MARKED; kind++)
            check_varied((call){&selection, *type, CPRIM_U32, .count = count, .flags = IN_PLACE,
                                .marks = kind, .slack = 2});
    }
}

/* Each item moves down by only a few places, over those that its neighbours have yet to read. */
static void in_place(void)
{
    static const cprim_type types[] = {CPRIM_U8, CPRIM_F32, CPRIM_I64, CPRIM_OPAQUE(3), CPRIM_OPAQUE(16)};
    for (EACH(type, types)) {
        call spec = any_form(&selection, *type);
        spec.left_out &= ~SLOT(OUT);
        spec.flags = IN_PLACE;
        spec.marks = MOST_MARKED;
        check_varied(sized(spec, 200003));
    }
}

static void densities(void)
{
    sweep_markings(any_select);
    sweep_markings(any_partition);
}

static void sizes(void)
{
    sweep_sizes((call){&selection, CPRIM_U8, .left_out = SLOT(OUT2), .marks = HALF_MARKED});
    sweep_sizes((call){&selection, CPRIM_F32, CPRIM_I32, .tests = {CPRIM_LESS}});
    sweep_sizes((call){&partition, CPRIM_I16, .tests = {CPRIM_GREATER}, .left_out = JOINT});
    sweep_sizes((call){&partition3, CPRIM_U64, .tests = {CPRIM_FLAGGED, CPRIM_LESS_EQUAL}});
    for (EACH(p, primitives))
        for (int round = 0; round < 8; round++)
            check_varied(any_form(*p, any_type()));
}

static void live_counts(void)
{
    sweep_live(any_form(&selection, CPRIM_U32));
    sweep_live((call){&partition3, CPRIM_U8, .tests = {CPRIM_LESS}, .left_out = JOINT});
}

static void fits(void)
{
    sweep_fits(any_select);
    sweep_fits(any_select);
    sweep_fits(separate_partition);
}

static void large(void)
{
    check_large(
        (call){&selection, CPRIM_U32, CPRIM_U32, .flags = IN_PLACE, .tests = {CPRIM_LESS}, .marks = PATCHY});
    check_long((call){&partition, CPRIM_U8, .left_out = JOINT, .marks = HALF_MARKED});
    check_long((call){&partition3, CPRIM_I16, .marks = EIGHTH_MARKED});
}

static const point points[] = {
    {"select and partition, each type and test", types, 0},
    {"opaque items", opaque_items, 0},
    {"items larger than any tile", huge_items, 0},
    {"select nearly everything in place", in_place, 0},
    {"from no item passing to all", densities, 0},
    {"sizes round powers of two, and no items", sizes, 0},
    {"outputs that just hold their results, and shorter ones", fits, 0},
    {"live counts", live_counts, 0},
    {"large arrays", large, 0},
};
TEST_MAIN(points)
