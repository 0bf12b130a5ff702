/* Unique, unique by key and run-length encode. */
#include "harness/harness.h"

static const primitive *const primitives[] = {&unique, &unique_by_key, &run_length_encode};

/* Any values, or any outputs and options. */
static call any_form(const primitive *p, cprim_type type)
{
    call spec = {p, type, PICK(index_types), PICK(index_types), .count_type = PICK(index_types)};
    if (p == &unique_by_key)
        spec.other = opaque_types[random_below(7)];
    if (p == &run_length_encode) {
        spec.left_out = (unsigned)(random_bits() & random_bits()) & (SLOT(OUT) | SLOT(OUT2) | SLOT(OUT3));
        spec.repeats_only = one_in(2);
    }
    return spec;
}

static call any_unique(void)
{
    return any_form(one_in(2) ? &unique : &unique_by_key, CPRIM_I8 + random_below(CPRIM_F64));
}

static call any_encoding(void)
{
    return any_form(&run_length_encode, CPRIM_I8 + random_below(CPRIM_F64));
}

static void types(void)
{
    for (EACH(p, primitives))
        for (EACH_TYPE(type))
            for (int round = 0; round < 2; round++) {
                call spec = any_form(*p, type);
                check_varied(sized(spec, 3000 + random_size(30000)));
                spec.flags = SPECIALS;
                spec.marks = round ? HALF_MARKED : EIGHTH_MARKED;
                check_varied(sized(spec, 1000 + random_size(10000)));
            }
}

static void optional_outputs(void)
{
    for (unsigned left_out = 0; left_out < 8; left_out++)
        for (int round = 0; round < 4; round++) {
            call spec = any_encoding();
            spec.left_out = left_out * SLOT(OUT);
            spec.repeats_only = round % 2;
            spec.marks = round < 2 ? HALF_MARKED : PATCHY;
            check_varied(sized(spec, 20011));
        }
}

static void values(void)
{
    static const cprim_type huge[] = {CPRIM_OPAQUE(4099), CPRIM_OPAQUE(70001), CPRIM_OPAQUE(262144)};
    for (EACH(type, opaque_types))
        for (int round = 0; round < 3; round++)
            check_varied((call){&unique_by_key, CPRIM_I8 + random_below(CPRIM_F64), .other = *type,
                                .count = round ? random_size(20000) : 20011});
    for (EACH_TYPE(type))
        check_varied((call){&unique_by_key, CPRIM_U32, .other = type, .count = 9001});
    for (EACH(type, huge))
        for (marking kind = ALL_MARKED; kind <= HALF_MARKED; kind++)
            check_varied((call){&unique_by_key, CPRIM_I32, .other = *type,
                                .count = 7 + 1000000 / size_of(*type), .flags = VALUES_IN_PLACE,
                                .marks = kind, .slack = 2});
}

/* A tile's first item is compared with one that the tile before may already have replaced. */
static void in_place(void)
{
    static const marking kinds[] = {ALL_MARKED, MOST_MARKED, HALF_MARKED, PATCHY};
    for (EACH(kind, kinds))
        for (int round = 0; round < 2; round++) {
            call spec = any_unique();
            spec.flags = IN_PLACE | VALUES_IN_PLACE;
            spec.marks = *kind;
            check_varied(sized(spec, 150001));
        }
}

static void lengths(void)
{
    sweep_markings(any_unique);
    for (int round = 0; round < 2; round++)
        sweep_markings(any_encoding);
}

static void sizes(void)
{
    sweep_sizes((call){&unique, .type = CPRIM_U8});
    sweep_sizes((call){&unique_by_key, CPRIM_F64, .other = CPRIM_U16});
    sweep_sizes((call){&run_length_encode, CPRIM_U32, CPRIM_I32, CPRIM_I64, .marks = EIGHTH_MARKED});
    sweep_sizes((call){&run_length_encode, CPRIM_F16, CPRIM_U64, CPRIM_U32, .repeats_only = true});
    for (EACH(p, primitives))
        for (int round = 0; round < 8; round++)
            check_varied(any_form(*p, CPRIM_F32));
}

static void live_counts(void)
{
    sweep_live(any_form(&unique_by_key, CPRIM_F32));
    sweep_live(any_form(&run_length_encode, CPRIM_U16));
}

static void fits(void)
{
    sweep_fits(any_unique);
    sweep_fits(any_encoding);
    sweep_fits(any_encoding);
}

static void large(void)
{
    check_long((call){&run_length_encode, CPRIM_U32, CPRIM_U32, CPRIM_I64, .marks = PATCHY});
    check_long((call){&run_length_encode, CPRIM_U64, CPRIM_I64, CPRIM_I32, .marks = ENDS_MARKED,
                      .repeats_only = true});
    check_long((call){&unique, CPRIM_U16, .flags = IN_PLACE, .marks = EIGHTH_MARKED});
}

static const point points[] = {
    {"unique and run-length encode, each type", types, 0},
    {"each choice of outputs, for all runs and for repeats", optional_outputs, 0},
    {"values of every size", values, 0},
    {"unique in place", in_place, 0},
    {"from one run to runs of one", lengths, 0},
    {"sizes round powers of two, and no items", sizes, 0},
    {"outputs that just hold their results, and shorter ones", fits, 0},
    {"live counts", live_counts, 0},
    {"large arrays", large, 0},
};
TEST_MAIN(points)
