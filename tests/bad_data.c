/* Data that breaks a call's rules, in arrays of many tiles and threads. Nothing outside the arrays is
 * touched, the call ends, and what can be detected is reported. */
#include "harness/user.h"

#include <unistd.h>

/* Offsets that stay inside the array are the hardest, as clamping them mends nothing. */
typedef enum damage {
    SHUFFLED,
    REVERSED,
    ROTATED,
    ZIGZAG,
    ALL_FIRST,
    ALL_LAST,
    NEIGHBOURS_SWAPPED,
    STRANGERS_SWAPPED,
    DOUBLED,
    HIGH_BIT_SET,
    GARBAGE,
    DAMAGES
} damage;

static void swap_items(array *a, uint64_t i, uint64_t j)
{
    uint64_t bits = get_bits(a, i);
    put_bits(a, i, get_bits(a, j));
    put_bits(a, j, bits);
}

static void set_high_bit(array *a)
{
    uint64_t i = random_size(a->count - 1), width = 8 * size_of(a->type);
    put_bits(a, i, get_bits(a, i) | (uint64_t)1 << (one_in(2) ? width - 1 : width / 2 + width / 4));
}

static void spoil(array *a, damage how)
{
    array before = copy_model(a);
    const uint64_t last = a->count - 1, place = random_size(last - 1);
    for (uint64_t i = 0; i <= last; i++)
        switch (how) {
        case SHUFFLED: swap_items(a, i, random_below(i + 1)); break;
        case REVERSED: copy_item(a, i, &before, last - i); break;
        case ROTATED: copy_item(a, i, &before, (i + place + 1) % a->count); break;
        case ZIGZAG: copy_item(a, i, &before, i % 2 * last); break;
        case ALL_FIRST: copy_item(a, i, &before, 0); break;
        case ALL_LAST: copy_item(a, i, &before, last); break;
        case DOUBLED: put_bits(a, i, 2 * get_bits(a, i) + 1); break;
        case GARBAGE: put_bits(a, i, random_bits()); break;
        default: break;
        }
    if (how == NEIGHBOURS_SWAPPED)
        swap_items(a, place, place + 1);
    if (how == STRANGERS_SWAPPED)
        swap_items(a, random_below(last), random_below(last));
    if (how == HIGH_BIT_SET)
        set_high_bit(a);
    free(before.model);
}

static call varied(call spec)
{
    uint64_t least = is_emulated ? 5000 : on_standin() ? 16000 : 70000;
    spec = sized(spec, least + random_below(least));
    spec.flags |= AT_END | (random_bits() & (WORKSPACE | (spec.primitive->variations & ~LIVE)));
    return spec;
}

/* Damage sometimes leaves the data valid. */
static void judge(call *c, bool is_valid)
{
    const unsigned seconds_that_mean_a_hang = 300;
    alarm(seconds_that_mean_a_hang);
    (is_valid ? check : check_fault_once)(c);
    alarm(0);
    release(c);
}

static bool are_segments(const array *begins, const array *ends, uint64_t limit)
{
    uint64_t reached = 0;
    for (uint64_t i = 0; i < begins->count; i++) {
        uint64_t begin = get_bits(begins, i), end = get_bits(ends ? ends : begins, i);
        if (begin < reached || end < begin || end > limit)
            return false;
        reached = end;
    }
    return true;
}

static void check_offsets(call spec, damage how)
{
    call *c = prepare(spec);
    bool of_needles = c->arg[IN2] && one_in(2);
    array *begins = c->arg[of_needles ? VALUES : OFFSETS], *ends = c->arg[of_needles ? VALUES2 : ENDS];
    if (ends && how == ZIGZAG) { /* every segment is the whole array */
        spoil(begins, ALL_FIRST);
        spoil(ends, ALL_LAST);
    } else {
        spoil(ends && one_in(2) ? ends : begins, how);
    }
    c->flags |= c->arg[IN2] ? UNSORTED : 0;
    judge(c, are_segments(begins, ends, c->arg[of_needles ? IN2 : IN]->count));
}

static bool is_segmented(const call *spec)
{
    return strstr(spec->primitive->name, "segmented");
}

static void check_random_offsets(call spec, damage how)
{
    spec = varied(spec);
    spec.other = PICK(index_types);
    spec.other_count = 2 + random_size(spec.count / 2);
    spec.form = spec.needle_form = one_in(2) ? BY_OFFSETS : BY_RANGES;
    spec.shape = (segment_shape)random_below(SHAPES);
    if (spec.k)
        spec.k = 1 + random_size(4 * spec.count / spec.other_count);
    check_offsets(spec, how);
}

static void offsets(void)
{
    for (EACH_SAMPLE(sample))
        for (damage how = 0; how < DAMAGES && is_segmented(sample); how++)
            check_random_offsets(*sample, how);
}

static void offsets_with_functions(void)
{
    for (EACH_USER_SAMPLE(sample, &user_items[BYTES_12]))
        for (damage how = 0; how < DAMAGES && is_segmented(sample); how += on_standin() ? 3 : 1)
            check_random_offsets(*sample, how);
}

/* Every other segment is the whole array, and valid on its own. To do them all would take far too long. */
static void overlapping_segments(void)
{
    for (EACH_SAMPLE(sample)) {
        call spec = sized(*sample, on_real_gpu() ? 1 << 24 : is_emulated ? 1 << 14 : 1 << 18);
        spec.form = spec.needle_form = BY_OFFSETS;
        spec.other = CPRIM_I32;
        spec.flags |= UNSORTED;
        if (is_segmented(sample))
            check_offsets(spec, ZIGZAG);
    }
}

/* A long segment's first part is folded by other warps, which cannot know that it is invalid. */
static void key_of_an_invalid_segment(void)
{
    call *c = prepare((call){&segmented_argmin, CPRIM_I64, .other = CPRIM_I64, .count = 20000,
                             .other_count = 2, .form = BY_RANGES, .shape = EVEN});
    put_bits(c->arg[ENDS], 0, 10000);
    put_bits(c->arg[OFFSETS], 1, 9999);
    put_bits(c->arg[ENDS], 1, 20000);
    judge(c, false);
}

static void indices(void)
{
    static const primitive *const list[] = {&gather, &scatter};
    for (EACH(p, list))
        for (EACH(type, index_types))
            for (damage how = DOUBLED; how < DAMAGES; how++) {
                call *c =
                    prepare(varied((call){*p, one_in(2) ? CPRIM_U32 : PICK(opaque_types), .other = *type}));
                spoil(c->arg[IN2], how);
                judge(c, false);
            }
}

static void lengths(void)
{
    for (EACH(type, index_types))
        for (damage how = DOUBLED; how < DAMAGES; how++) {
            call spec = varied(sample_of(&run_length_decode, 0));
            spec.other = *type;
            spec.other_count = spec.count / (on_standin() ? 4 : 1);
            spec.shape = (segment_shape)random_below(SHAPES);
            call *c = prepare(spec);
            spoil(c->arg[IN2], how);
            judge(c, false);

            /* That a buffer is as long as its size says is the caller's duty. */
            spec.primitive = &batch_copy;
            spec.other = size_of(*type) == 8 ? *type : CPRIM_I32;
            spec.flags &= AT_END | WORKSPACE;
            c = prepare(spec);
            for (uint64_t left = 1 + random_size(spec.count); left; left--)
                put_bits(c->arg[VALUES], random_below(spec.other_count), -1 - random_size(INT32_MAX));
            judge(c, false);
        }
}

static void edges(void)
{
    for (damage how = 0; how < DAMAGES; how++) {
        call spec = varied(sample_of(&histogram_edges, 0));
        spec.k = 2 + random_size(spec.count);
        call *c = prepare(spec);
        const array *list = c->arg[IN2];
        spoil(c->arg[IN2], how);
        bool ascend = true;
        for (uint64_t i = 1; i < list->count; i++)
            ascend &= order(list->type, get(list, i - 1, list->type), get(list, i, list->type)) <= 0;
        judge(c, ascend);
    }
}

static void unsorted_inputs(void)
{
    static const primitive *const list[] = {&merge,       &merge_pairs,           &lower_bound,
                                            &upper_bound, &segmented_lower_bound, &segmented_upper_bound};
    for (EACH(p, list))
        for (int round = 0; round < 3; round++) {
            call spec = varied(sample_of(*p, 0));
            spec.type = CPRIM_I8 + random_below(CPRIM_F64);
            spec.keys = one_in(2) ? UNIFORM : spec.keys;
            spec.other_count = spec.primitive->variations & PARTIAL ? 1 + random_size(50) : spec.count;
            call *c = prepare(spec);
            spoil(c->arg[IN], round ? (damage)random_below(DAMAGES) : SHUFFLED);
            if (one_in(2))
                spoil(c->arg[IN2], (damage)random_below(DAMAGES));
            c->flags |= UNSORTED;
            judge(c, true);
        }
}

static void live_counts(void)
{
    for (EACH_SAMPLE(sample))
        for (int round = 0; round < 2 && sample->primitive->variations & LIVE; round++) {
            call spec = varied(*sample);
            spec.flags |= LIVE;
            call *c = prepare(spec);
            const live_count *live = &c->live[c->live[1].count && one_in(2)];
            if (round)
                set_high_bit(live->count);
            else
                put_bits(live->count, 0, get_bits(live->count, 0) + live->slack + 1);
            judge(c, false);
        }
}

/* clang-format off */
CPRIM_CODE(faulty,
    static bool is_no_order(uint32_t a, uint32_t b) { return (a & b & 1) | (a * 0x9E3779B1U + b) >> 31; }
);
/* clang-format on */
CPRIM_COMPARATOR(faulty, is_no_order, uint32_t);

/* Of odd keys, each goes before every other. */
static void check_without_order(call spec, bool is_odd)
{
    spec = varied(spec);
    spec.other_count = spec.other ? 1 + random_size(100) : spec.count;
    call *c = prepare(spec);
    for (slot s = IN; s <= IN2; s++)
        for (uint64_t i = 0; c->arg[s] && i < c->arg[s]->count; i++)
            *item_at(c->arg[s], i) |= is_odd;
    c->relation = CPRIM_FUNCTION(is_no_order);
    upload(c);
    EXPECT_OK(run(c));
    leave_results_unspecified(c);
    compare(c);
    release(c);
}

static void inconsistent_comparator(void)
{
    for (EACH_USER_SAMPLE(sample, &user_items[WORD]))
        for (int is_odd = 0; is_odd < 2 && sample->relation == user_items[WORD].less; is_odd++)
            check_without_order(*sample, is_odd);
}

static const point points[] = {
    {"offsets that descend, overlap or overrun", offsets, BOTH_TUNINGS},
    {"segments that overlap take no longer than others", overlapping_segments, BOTH_TUNINGS},
    {"argmin reads no key for an invalid segment", key_of_an_invalid_segment, BOTH_TUNINGS},
    {"bad offsets with users' functions", offsets_with_functions, FUNCTIONS},
    {"wild indices", indices, 0},
    {"negative and huge lengths", lengths, 0},
    {"edges that descend", edges, 0},
    {"unsorted inputs of merges and searches", unsorted_inputs, 0},
    {"live counts above the capacity", live_counts, 0},
    {"a user's comparator that is no order", inconsistent_comparator, FUNCTIONS},
};
TEST_MAIN(points)
