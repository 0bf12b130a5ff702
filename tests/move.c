/* Transform, fill, iota, gather and scatter. */
#include "harness/harness.h"

static void transform_types(void)
{
    sweep_types((call){.primitive = &transform}, CPRIM_ABS);
}

static void transform_mixed(void)
{
    for (EACH_TYPE(type))
        for (EACH_TYPE(result)) {
            call spec = {&transform, type, result, .op = CPRIM_CONVERT, .count = 3001, .flags = SPECIALS};
            check_varied(spec);
            for (int round = 0; round < 3; round++) {
                spec.other = CPRIM_I8 + random_below(CPRIM_F64);
                spec.count = random_size(10000);
                do
                    spec.op = (cprim_op)(CPRIM_SUM + random_below(CPRIM_ABS));
                while (!op_suits(spec.op, result));
                check_varied(spec);
            }
        }
}

/* Every 16-bit pattern, so that no float's widening or saturation is left to chance. */
static void transform_halves(void)
{
    for (cprim_type type = CPRIM_F16; type <= CPRIM_BF16; type++)
        for (EACH_TYPE(result)) {
            call *c = create((call){&transform, type, result, .op = CPRIM_CONVERT, .count = 1 << 16});
            for (uint64_t i = 0; i < c->count; i++)
                put_bits(c->arg[IN], i, i);
            check(c);
            release(c);
        }
}

static void iota_types(void)
{
    sweep_types((call){.primitive = &iota}, CPRIM_DEFAULT_OP);
    for (EACH_TYPE(type))
        check_case((call){&iota, type, .count = 70001});
}

static void move_items(cprim_type type)
{
    for (EACH(index, index_types)) {
        call spec = {&fill, type, .other = *index, .count = one_in(2) ? 9001 : random_size(20000)};
        spec.other_count = 1 + random_size(20000);
        check_varied(spec);
        spec.primitive = &gather;
        check_varied(spec);
        spec.primitive = &scatter;
        check_varied(spec);
    }
}

static void moved_types(void)
{
    for (EACH_TYPE(type))
        move_items(type);
    for (EACH(type, opaque_types))
        move_items(*type);
}

static void sizes(void)
{
    sweep_sizes((call){&transform, CPRIM_F32, .op = CPRIM_SUBTRACT});
    sweep_sizes((call){&transform, CPRIM_I64, CPRIM_U8, .op = CPRIM_CONVERT});
    sweep_sizes((call){&fill, .type = CPRIM_U8});
    sweep_sizes((call){&fill, .type = CPRIM_OPAQUE(3)});
    sweep_sizes((call){&iota, .type = CPRIM_U16});
    sweep_sizes((call){&gather, CPRIM_U32, .other = CPRIM_I32});
    sweep_sizes((call){&scatter, CPRIM_U16, .other = CPRIM_U64});
}

static void check_whole_items(cprim_type type, uint64_t targets)
{
    call *c = prepare((call){&scatter, type, .other = PICK(index_types), .count = 100003,
                             .other_count = targets, .flags = REPEATS});
    const array *in = c->arg[IN], *indices = c->arg[IN2], *out = c->arg[OUT];
    unsigned char *before = memcpy(allocate(bytes_of(out)), out->model, bytes_of(out));
    check(c);

    bool *hit = allocate(targets), *won = allocate(targets);
    size_t size = size_of(type);
    for (uint64_t i = 0; i < c->count; i++) {
        uint64_t to = get_bits(indices, i);
        hit[to] = true;
        won[to] |= !memcmp(item_at(out, to), item_at(in, i), size);
    }
    for (uint64_t i = 0; i < targets; i++)
        if (hit[i] ? !won[i] : memcmp(item_at(out, i), before + i * size, size) != 0)
            fail("out[%" PRIu64 "] is %s", i, hit[i] ? "none of the items sent there" : "changed");
    free(before);
    free(hit);
    free(won);
    release(c);
}

static void repeated_indices(void)
{
    for (EACH(type, opaque_types)) {
        check_whole_items(*type, 7);
        check_whole_items(*type, 30011);
    }
}

static void check_wild_indices(const primitive *p, cprim_type index_type)
{
    /* 0 stands for the first index past the end. The last two vanish when cut to 32 bits or scaled. */
    static const uint64_t wild[] = {0, UINT64_MAX, INT32_MAX, 1ull << 32, 1ull << 62};
    for (size_t w = 0; w < (size_of(index_type) == 8 ? LENGTH(wild) : 3); w++) {
        call spec = {p, PICK(opaque_types), .other = index_type, .flags = AT_END};
        spec.where = one_in(4) ? HOST : HOME;
        call *c = prepare(sized(spec, 1 + random_size(30000)));
        uint64_t end = c->arg[p == &gather ? IN : OUT]->count;
        put_bits(c->arg[IN2], one_in(2) ? c->count - 1 : random_below(c->count), wild[w] ? wild[w] : end);
        check_data_fault(c);
        release(c);
    }
}

static void wild_indices(void)
{
    for (EACH(index, index_types)) {
        check_wild_indices(&gather, *index);
        check_wild_indices(&scatter, *index);
    }
}

static void large(void)
{
    check_large((call){&gather, CPRIM_U32, .other = CPRIM_U32, .other_count = 100003});
    check_large((call){&scatter, CPRIM_U16, .other = CPRIM_I32, .other_count = 1001});
    check_large((call){&transform, CPRIM_I32, .op = CPRIM_SUM});
    check_large((call){&fill, .type = CPRIM_OPAQUE(3)});
    check_large((call){&iota, .type = CPRIM_U32});
}

static const point points[] = {
    {"transform, each type and operator", transform_types, BOTH_TUNINGS},
    {"transform between each pair of types", transform_mixed, 0},
    {"transform of every f16 and bf16", transform_halves, 0},
    {"iota, each type", iota_types, 0},
    {"fill, gather and scatter, each item and index type", moved_types, BOTH_TUNINGS},
    {"sizes round powers of two", sizes, 0},
    {"one whole item wins where scatter indices repeat", repeated_indices, 0},
    {"wild indices are reported and touch nothing outside the arrays", wild_indices, BOTH_TUNINGS},
    {"large arrays", large, 0},
};
TEST_MAIN(points)
