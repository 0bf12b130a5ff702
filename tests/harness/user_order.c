/* Sorts and merges by a user's comparator. */
#include "user.h"

static bool is_segmented(const call *c)
{
    return c->primitive == &user_segmented_sort || c->primitive == &user_segmented_sort_pairs ||
           c->primitive == &user_segmented_argsort;
}

static bool gives_indices(const call *c)
{
    return c->primitive == &user_argsort || c->primitive == &user_segmented_argsort;
}

static bool has_values(const call *c)
{
    return c->primitive == &user_sort_pairs || c->primitive == &user_segmented_sort_pairs ||
           c->primitive == &user_merge_pairs;
}

static bool precedes(const call *c, const void *a, const void *b)
{
    return c->flags & DESCENDING ? holds(c->relation, b, a) : holds(c->relation, a, b);
}

static struct {
    const call *c;
    const array *keys;
} sorting;

static int compare_places(const void *left, const void *right)
{
    uint64_t i = *(const uint64_t *)left, j = *(const uint64_t *)right;
    const void *a = item_at(sorting.keys, i), *b = item_at(sorting.keys, j);
    return precedes(sorting.c, a, b) ? -1 : precedes(sorting.c, b, a) ? 1 : (i > j) - (i < j);
}

/* The places of the keys in their stable order, by segment if asked. The caller frees them. */
static uint64_t *sorted_places(const call *c, const array *keys, bool by_segment)
{
    uint64_t *places = allocate(keys->count * sizeof *places);
    for (uint64_t i = 0; i < keys->count; i++)
        places[i] = i;
    sorting.c = c;
    sorting.keys = keys;
    for (uint64_t s = 0; s < (by_segment ? c->other_count : 1); s++) {
        range r = by_segment ? segment_at(c, s) : (range){0, keys->count};
        qsort(places + r.begin, r.end - r.begin, sizeof *places, compare_places);
    }
    return places;
}

static void permute(array *to, const array *from, const uint64_t *places)
{
    array source = copy_model(from);
    for (uint64_t i = 0; to && i < source.count; i++)
        copy_item(to, i, &source, places[i]);
    free(source.model);
}

static void generate_user_keys(const call *c, array *keys, bool sorted)
{
    static const uint16_t masks[] = {0, 3, 0x0F0F, 0xFFFF, 0xFFFF};
    uint16_t mask = PICK(masks);
    generate_bytes(keys);
    for (uint64_t i = 0; i < keys->count; i++) {
        item_at(keys, i)[0] &= mask;
        item_at(keys, i)[1] &= mask >> 8;
    }
    if (sorted) {
        uint64_t *places = sorted_places(c, keys, false);
        permute(keys, keys, places);
        free(places);
    }
}

static void create_sort(call *c)
{
    if (!is_segmented(c))
        add_live_count(c, SLOT(IN) | SLOT(VALUES) | SLOT(OUT) | SLOT(OUT2));
    if (!gives_indices(c) || !(c->flags & NO_KEYS))
        add_output(c, OUT, c->type, c->count);
    if (gives_indices(c) || has_values(c))
        add_output(c, OUT2, c->result, c->count);
    add_source(c, IN, c->type, OUT, c->flags & IN_PLACE);
    if (has_values(c))
        add_source(c, VALUES, c->result, OUT2, c->flags & VALUES_IN_PLACE);
    if (is_segmented(c))
        add_segments(c);
}

static void generate_sort(call *c)
{
    generate_user_keys(c, c->arg[IN], one_in(8));
    generate_bytes(c->arg[VALUES]);
    if (is_segmented(c))
        generate_segments(c);
}

static cprim_status run_sort(cprim_context *ctx, const call *c)
{
    const cprim_sort_options *by =
        &(cprim_sort_options){c->flags & DESCENDING, c->flags & ABSOLUTE, .less = c->relation};
    cprim_in keys = in_of(c->arg[IN]), values = in_of(c->arg[VALUES]);
    cprim_out out = out_of(c->arg[OUT]), second = out_of(c->arg[OUT2]);
    if (!is_segmented(c))
        return gives_indices(c) ? cprim_argsort(ctx, keys, second, out, by)
               : has_values(c)  ? cprim_sort_pairs(ctx, keys, values, out, second, by)
                                : cprim_sort(ctx, keys, out, by);
    cprim_segments segments = segments_of(c);
    return gives_indices(c) ? cprim_segmented_argsort(ctx, keys, segments, second, out, by)
           : has_values(c)  ? cprim_segmented_sort_pairs(ctx, keys, values, segments, out, second, by)
                            : cprim_segmented_sort(ctx, keys, segments, out, by);
}

static void model_sort(call *c)
{
    uint64_t *places = sorted_places(c, c->arg[IN], is_segmented(c));
    bool is_relative = is_segmented(c) && !(c->flags & ABSOLUTE);
    permute(c->arg[OUT], c->arg[IN], places);
    if (has_values(c))
        permute(c->arg[OUT2], c->arg[VALUES], places);
    for (uint64_t i = 0; gives_indices(c) && i < c->count; i++)
        put_bits(c->arg[OUT2], i, is_relative ? 0 : places[i]);
    for (uint64_t s = 0; gives_indices(c) && is_relative && s < c->other_count; s++)
        for (range r = segment_at(c, s), left = r; left.begin < r.end; left.begin++)
            put_bits(c->arg[OUT2], left.begin, places[left.begin] - r.begin);
    free(places);
}

static void create_merge(call *c)
{
    add_live_count(c, SLOT(IN) | SLOT(VALUES) | SLOT(OUT) | SLOT(OUT2));
    add_live_count(c, SLOT(IN2) | SLOT(VALUES2) | SLOT(OUT) | SLOT(OUT2));
    for (slot side = 0; side <= has_values(c); side++) {
        cprim_type type = side ? c->result : c->type;
        add_input(c, side ? VALUES : IN, type, c->count);
        add_input(c, side ? VALUES2 : IN2, type, c->other_count);
        add_output(c, OUT + side, type, c->count + c->other_count);
    }
}

static void generate_merge(call *c)
{
    generate_user_keys(c, c->arg[IN], true);
    generate_user_keys(c, c->arg[IN2], true);
    generate_bytes(c->arg[VALUES]);
    generate_bytes(c->arg[VALUES2]);
}

static cprim_status run_merge(cprim_context *ctx, const call *c)
{
    cprim_merge_options options = {c->flags & DESCENDING, .less = c->relation};
    cprim_in a = in_of(c->arg[IN]), b = in_of(c->arg[IN2]);
    return has_values(c) ? cprim_merge_pairs(ctx, a, in_of(c->arg[VALUES]), b, in_of(c->arg[VALUES2]),
                                             out_of(c->arg[OUT]), out_of(c->arg[OUT2]), &options)
                         : cprim_merge(ctx, a, b, out_of(c->arg[OUT]), &options);
}

static void model_merge(call *c)
{
    const array *a = c->arg[IN], *b = c->arg[IN2];
    for (uint64_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_b = i == a->count || (j < b->count && precedes(c, item_at(b, j), item_at(a, i)));
        copy_item(c->arg[OUT], i + j, from_b ? b : a, from_b ? j : i);
        if (has_values(c))
            copy_item(c->arg[OUT2], i + j, c->arg[from_b ? VALUES2 : VALUES], from_b ? j : i);
        *(from_b ? &j : &i) += 1;
    }
}

static void create_search(call *c)
{
    add_live_count(c, SLOT(IN2) | SLOT(OUT));
    add_input(c, IN, c->type, c->other_count);
    add_input(c, IN2, c->type, c->count);
    add_output(c, OUT, c->result, c->count);
}

static void generate_search(call *c)
{
    generate_user_keys(c, c->arg[IN], true);
    generate_user_keys(c, c->arg[IN2], false);
    for (uint64_t i = 0; i < c->count && c->other_count; i += 2)
        copy_item(c->arg[IN2], i, c->arg[IN], random_below(c->other_count));
}

static uint64_t rows_of(const call *c)
{
    return c->primitive == &user_row_search ? 3 : 1;
}

static cprim_status run_search(cprim_context *ctx, const call *c)
{
    cprim_search_options options = {c->flags & DESCENDING, c->flags & ABSOLUTE, .less = c->relation};
    cprim_in sorted = in_of(c->arg[IN]), needles = in_of(c->arg[IN2]);
    uint64_t rows = rows_of(c);
    if (rows == 1)
        return (c->flags & RIGHT ? cprim_upper_bound : cprim_lower_bound)(ctx, sorted, needles,
                                                                          out_of(c->arg[OUT]), &options);
    return (c->flags & RIGHT ? cprim_segmented_upper_bound : cprim_segmented_lower_bound)(
        ctx, sorted, cprim_rows(rows, c->other_count / rows, 0), needles,
        cprim_rows(rows, c->count / rows, 0), out_of(c->arg[OUT]), &options);
}

static void model_search(call *c)
{
    const uint64_t length = c->other_count / rows_of(c), needles = c->count / rows_of(c);
    memset(c->arg[OUT]->model, 0xFF, c->count * size_of(c->result));
    for (uint64_t i = 0; i < needles * rows_of(c); i++) {
        uint64_t first = i / needles * length, place = first;
        for (uint64_t step = (uint64_t)1 << 40; step; step /= 2) {
            if (place + step > first + length)
                continue;
            const void *item = item_at(c->arg[IN], place + step - 1), *needle = item_at(c->arg[IN2], i);
            if (c->flags & RIGHT ? !precedes(c, needle, item) : precedes(c, item, needle))
                place += step;
        }
        put_bits(c->arg[OUT], i, c->flags & ABSOLUTE ? place : place - first);
    }
}

static const char *const names[SLOTS] = {
    [IN] = "keys",         [IN2] = "b_keys", [VALUES] = "values", [VALUES2] = "b_values",
    [OFFSETS] = "offsets", [ENDS] = "ends",  [OUT] = "out_keys",  [OUT2] = "out_values or indices"};

#define ORDERING(name, kind, variations)                                                                     \
    const primitive name = {#name,         names,           (variations) | DESCENDING | SPARE,               \
                            create_##kind, generate_##kind, run_##kind,                                      \
                            model_##kind}
ORDERING(user_sort, sort, IN_PLACE | LIVE);
ORDERING(user_sort_pairs, sort, IN_PLACE | VALUES_IN_PLACE | LIVE);
ORDERING(user_argsort, sort, IN_PLACE | NO_KEYS | LIVE);
ORDERING(user_segmented_sort, sort, IN_PLACE | PARTIAL);
ORDERING(user_segmented_sort_pairs, sort, IN_PLACE | VALUES_IN_PLACE | PARTIAL);
ORDERING(user_segmented_argsort, sort, IN_PLACE | NO_KEYS | ABSOLUTE | PARTIAL);
ORDERING(user_merge, merge, LIVE);
ORDERING(user_merge_pairs, merge, LIVE);
ORDERING(user_search, search, RIGHT | LIVE);
ORDERING(user_row_search, search, RIGHT | ABSOLUTE);
