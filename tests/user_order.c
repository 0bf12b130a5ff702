/* Users' comparators. */
#include "harness/user.h"

static call ordering_of(const primitive *p, const user_item *item, cprim_type values)
{
    return (call){p, item->type, values, CPRIM_I32, .relation = item->less};
}

static void whole_sorts(void)
{
    for (EACH_ITEM(item, KIND(WORD) | KIND(BYTES_128)))
        sweep_user(ordering_of(&user_sort, item, 0));
    for (EACH_ITEM(item, KIND(BYTES_12))) {
        sweep_user(ordering_of(&user_sort_pairs, item, PICK(opaque_types)));
        sweep_user_sizes(ordering_of(&user_argsort, item, PICK(index_types)));
    }
}

static void sorts_by_segment(void)
{
    for (EACH_ITEM(item, KIND(BYTES_12)))
        sweep_user_segments(ordering_of(&user_segmented_argsort, item, PICK(index_types)));
    sweep_user_segments(ordering_of(&user_segmented_sort, &user_items[WORD], 0));
    sweep_user_segments(ordering_of(&user_segmented_sort_pairs, &user_items[WORD], CPRIM_OPAQUE(3)));
}

static void merges(void)
{
    for (EACH_ITEM(item, KIND(BYTES_3)))
        sweep_user(ordering_of(&user_merge, item, 0));
    for (EACH_ITEM(item, KIND(BYTES_24)))
        sweep_user(ordering_of(&user_merge_pairs, item, PICK(opaque_types)));
}

static void searches(void)
{
    for (EACH_ITEM(item, KIND(BYTES_3))) {
        sweep_user(ordering_of(&user_search, item, PICK(index_types)));
        sweep_user_sizes(ordering_of(&user_row_search, item, PICK(index_types)));
    }
}

static void bindings(void)
{
    cprim_function bound = without_loops(user_items[BYTES_12].less);
    sweep_user_sizes((call){&user_sort_pairs, CPRIM_OPAQUE(12), CPRIM_U64, .relation = &bound});
}

/* clang-format off */
CPRIM_CODE(numeric,
    static bool is_below(int16_t a, int16_t b) { return a < b; }
);
/* clang-format on */
CPRIM_COMPARATOR(numeric, is_below, int16_t);

/* The model of these knows only the order of numbers. */
static void searches_by_segment(void)
{
    for (int i = 0; i < 32; i++)
        check_varied((call){
            i % 2 ? &segmented_lower_bound : &segmented_upper_bound, CPRIM_I16, PICK(index_types),
            PICK(index_types), .count = random_size(3000), .other_count = 1 + random_size(300),
            .form = (segment_form)random_below(FORMS), .needle_form = (segment_form)random_below(FORMS),
            .shape = (segment_shape)random_below(SHAPES), .keys = one_in(2) ? UNIFORM : FEW_DISTINCT,
            .relation = CPRIM_FUNCTION(is_below)});
}

static const point points[] = {
    {"sort, sort pairs and argsort", whole_sorts, 0},
    {"segmented sorts", sorts_by_segment, 0},
    {"merge", merges, 0},
    {"lower and upper bound", searches, 0},
    {"bounds in segments of every form", searches_by_segment, 0},
    {"a comparator without loops, as bindings give it", bindings, CPU_ONLY},
};
TEST_MAIN(points, FUNCTIONS)
