/* Top-k, whole and by segment. */
#include "harness/harness.h"

static const uint64_t ks[] = {1, 2, 10, 32, 33, 100, 256, 1000, 2048, 2049, 5000, 20000};

static call whole(uint64_t count, uint64_t k)
{
    call spec = random_ordering(one_in(3) ? &topk_pairs : &topk, count);
    spec.k = k;
    return spec;
}

static call by_segment(uint64_t count, uint64_t segments, uint64_t k)
{
    call spec = random_ordering(one_in(3) ? &segmented_topk_pairs : &segmented_topk, count);
    spec.other_count = segments;
    spec.form = (segment_form)random_below(FORMS);
    spec.shape = (segment_shape)random_below(SHAPES);
    spec.k = k;
    return spec;
}

static call with_small_k(void)
{
    return by_segment(0, 0, 1 + random_size(12));
}

static void types(void)
{
    for (EACH_TYPE(type))
        for (uint64_t round = 0; round < scaled(4); round++) {
            uint64_t count = random_below(30000), k = 1 + random_size(3000);
            call spec = round % 2 ? by_segment(count, 1 + random_size(40), k) : whole(count, k);
            spec.type = type;
            spec.keys = round & 2 ? SPECIAL_VALUES : spec.keys;
            check_varied(spec);
        }
}

static void values(void)
{
    for (EACH(value, opaque_types)) {
        call spec = by_segment(random_below(30000), 1 + random_size(20), PICK(ks));
        spec.result = *value;
        spec.primitive = &segmented_topk_pairs;
        check_varied(spec);
        spec.primitive = &topk_pairs;
        check_varied(spec);
    }
}

static void each_k(void)
{
    static const uint64_t counts[] = {0, 1, 2, 33, 2047, 2048, 4097, 8192, 16385};
    for (EACH(count, counts)) {
        const uint64_t round_count[] = {0,      1,          *count / 2,   *count - (*count > 0),
                                        *count, *count + 1, *count + 3000};
        for (EACH(k, round_count))
            check_varied(whole(*count, *k));
    }
    check_varied(by_segment(1000, 10, 0));
    for (EACH(k, ks)) {
        check_varied(whole(25000 + random_below(scaled(60000)), *k));
        check_varied(by_segment(random_below(scaled(60000)), 2 + random_size(10), *k));
    }
}

static void distributions(void)
{
    for (key_distribution keys = 0; keys < DISTRIBUTIONS; keys++)
        for (uint64_t round = 0; round < scaled(2); round++) {
            uint64_t count = 20000 + random_below(scaled(50000));
            call spec = round % 2 ? by_segment(count, 2 + random_below(3), PICK(ks)) : whole(count, PICK(ks));
            spec.keys = keys;
            check_varied(spec);
        }
}

static void shapes(void)
{
    sweep_shapes(with_small_k);
}

static void rows(void)
{
    for (uint64_t power = 32; power <= 1 << 15; power *= 2)
        for (uint64_t length = power - 1; length <= power + 1; length++) {
            uint64_t count = 2 + random_size(scaled(10000) / length);
            call spec = by_segment(count * length, count, 1 + random_size(length + 1));
            spec.form = BY_ROWS;
            check_varied(spec);
        }
}

static uint64_t mix(uint64_t hash, uint64_t x)
{
    hash = (hash ^ x) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 29;
}

/* A digest of the outputs' models that changes with anything but the order of each segment's winners. */
static uint64_t digest(const call *c)
{
    uint64_t sum = 0, segments = c->other_count ? c->other_count : 1;
    for (uint64_t i = 0; i < (c->arg[OUT] ? c->arg[OUT] : c->arg[OUT2])->count; i++) {
        uint64_t s = i / c->k;
        range r = s >= segments ? (range){0, 0} : c->other_count ? segment_at(c, s) : (range){0, c->count};
        uint64_t hash = mix(1, i % c->k < r.end - r.begin ? s : ~i);
        for (slot o = OUT; o < SLOTS; o++)
            for (size_t byte = 0; c->arg[o] && byte < size_of(c->arg[o]->type); byte++)
                hash = mix(hash + 1, item_at(c->arg[o], i)[byte]);
        sum += hash;
    }
    return sum;
}

static void check_unsorted(call spec)
{
    spec.flags = UNSORTED | (random_bits() & (spec.primitive->variations | WORKSPACE));
    call *c = prepare(spec);
    /* The answer is modelled aside, so that the outputs do not start out holding it. */
    array outputs[] = {copy_model(c->arg[OUT]), copy_model(c->arg[OUT2])};
    call answer = *c;
    for (slot o = OUT; o < SLOTS; o++)
        answer.arg[o] = c->arg[o] ? &outputs[o - OUT] : nullptr;
    c->primitive->model(&answer);
    check(c);
    EXPECT(digest(c) == digest(&answer));
    for (EACH(output, outputs))
        free(output->model);
    release(c);
}

static void unsorted(void)
{
    for (EACH(k, ks))
        for (uint64_t round = 0; round < scaled(1); round++) {
            check_unsorted(whole(random_below(scaled(60000)), *k));
            check_unsorted(by_segment(random_below(scaled(40000)), 1 + random_size(40000 / *k), *k));
        }
}

static void faults(void)
{
    sweep_bad_offsets(with_small_k);
}

static void large(void)
{
    check_varied((call){&topk, CPRIM_F32, CPRIM_I64, .count = on_standin() ? 2500009 : past_24_bits(),
                        .k = 2048, .keys = NORMAL});
    if (on_standin())
        return;
    check_varied((call){&topk, CPRIM_U32, CPRIM_U32, .count = past_24_bits(), .k = 100, .keys = RISING});
    check_varied((call){&topk_pairs, CPRIM_I64, CPRIM_U16, .count = 3000017, .k = 1000003, .keys = ZIPF});
    check_varied((call){&segmented_topk, CPRIM_BF16, CPRIM_I32, .count = 32 << 17, .other_count = 32, .k = 50,
                        .form = BY_ROWS, .keys = NORMAL});
}

static const point points[] = {
    {"each key type", types, 0},
    {"values of many sizes", values, 0},
    {"k from 0 to past the count", each_k, 0},
    {"each distribution of keys", distributions, 0},
    {"each form and shape of segments", shapes, 0},
    {"row lengths round powers of two", rows, 0},
    {"unsorted results are the same items", unsorted, 0},
    {"bad offsets are reported and touch nothing outside the arrays", faults, 0},
    {"large arrays", large, SLOW},
};
TEST_MAIN(points)
