/* Lower and upper bound of count needles, among other_count items; or in other_count segments of k items in
 * all. */
#include "harness.h"

static bool is_segmented(const call *c)
{
    return c->primitive == &segmented_lower_bound || c->primitive == &segmented_upper_bound;
}

static uint64_t sorted_count(const call *c)
{
    return !is_segmented(c) ? c->other_count : c->k ? c->k : c->count;
}

/* Each side as a call that segments.c understands. The needles' offsets lie in VALUES and VALUES2. */
static call sorted_side(const call *c)
{
    call side = *c;
    side.count = sorted_count(c);
    return side;
}

static call needle_side(const call *c)
{
    call side = *c;
    side.form = c->needle_form;
    side.arg[OFFSETS] = c->arg[VALUES];
    side.arg[ENDS] = c->arg[VALUES2];
    return side;
}

static void create_search(call *c)
{
    if (is_segmented(c)) {
        call side = needle_side(c);
        add_segments(&side);
        c->arg[VALUES] = side.arg[OFFSETS];
        c->arg[VALUES2] = side.arg[ENDS];
        add_segments(c);
    } else {
        unsigned sides = 1 + (unsigned)random_below(3);
        if (sides & 1)
            add_live_count(c, SLOT(IN2) | SLOT(OUT));
        if (sides & 2)
            add_live_count(c, SLOT(IN));
    }
    add_input(c, IN, c->type, sorted_count(c));
    add_input(c, IN2, c->type, c->count);
    add_output(c, OUT, c->result, c->count);
}

static int search_order(const call *c, number x, number y)
{
    return c->flags & DESCENDING ? order(c->type, y, x) : order(c->type, x, y);
}

typedef struct key {
    number value;
    uint64_t bits;
} key;

static int compare_keys(const void *x, const void *y, void *c)
{
    return search_order(c, ((const key *)x)->value, ((const key *)y)->value);
}

static void sort_range(call *c, array *a, range r)
{
    key *keys = allocate((r.end - r.begin) * sizeof *keys);
    for (uint64_t i = r.begin; i < r.end; i++)
        keys[i - r.begin] = (key){get(a, i, a->type), get_bits(a, i)};
    qsort_r(keys, r.end - r.begin, sizeof *keys, compare_keys, c);
    for (uint64_t i = r.begin; i < r.end; i++)
        put_bits(a, i, keys[i - r.begin].bits);
    free(keys);
}

static uint64_t segment_count(const call *c)
{
    return is_segmented(c) ? c->other_count : 1;
}

static range part_of(const call *side, uint64_t segment)
{
    return is_segmented(side) ? segment_at(side, segment) : (range){0, side->count};
}

/* Needles are items, their neighbours, the type's extremes, or anything. */
static uint64_t random_needle(const call *c, range among)
{
    if (among.begin == among.end || one_in(20))
        return random_item(c->type, true);
    return get_bits(c->arg[IN], among.begin + random_below(among.end - among.begin)) +
           (one_in(2) ? 0 : random_below(3) - 1);
}

static void generate_search(call *c)
{
    call items = sorted_side(c), needles = needle_side(c);
    if (is_segmented(c)) {
        generate_segments(&items);
        generate_segments(&needles);
    }
    generate_keys(c->arg[IN], c->keys);
    for (uint64_t s = 0; s < segment_count(c); s++) {
        range among = part_of(&items, s), own = part_of(&needles, s);
        if (!(c->flags & UNSORTED))
            sort_range(c, c->arg[IN], among);
        for (uint64_t i = own.begin; i < own.end; i++)
            put_bits(c->arg[IN2], i, random_needle(c, among));
        /* All of them are sorted, or none, or those up to some point. */
        own.end = one_in(2) ? own.end : own.begin + (one_in(2) ? 0 : random_below(own.end - own.begin + 1));
        sort_range(c, c->arg[IN2], own);
    }
}

static bool is_upper(const call *c)
{
    return c->primitive == &upper_bound || c->primitive == &segmented_upper_bound;
}

static cprim_status run_search(cprim_context *ctx, const call *c)
{
    cprim_search_options options = {
        .descending = c->flags & DESCENDING, .absolute_indices = c->flags & ABSOLUTE, .less = c->relation};
    cprim_in sorted = in_of(c->arg[IN]), needles = in_of(c->arg[IN2]);
    if (!is_segmented(c))
        return (is_upper(c) ? cprim_upper_bound : cprim_lower_bound)(
            ctx, sorted, needles, out_of(c->arg[OUT]), OPTIONS(c, options));
    call a = sorted_side(c), b = needle_side(c);
    return (is_upper(c) ? cprim_segmented_upper_bound : cprim_segmented_lower_bound)(
        ctx, sorted, segments_of(&a), needles, segments_of(&b), out_of(c->arg[OUT]), OPTIONS(c, options));
}

static uint64_t bound_of(const call *c, range r, number needle)
{
    while (r.begin < r.end) {
        uint64_t middle = (r.begin + r.end) / 2;
        if (search_order(c, get(c->arg[IN], middle, c->type), needle) < is_upper(c))
            r.begin = middle + 1;
        else
            r.end = middle;
    }
    return r.begin;
}

static void model_search(call *c)
{
    call items = sorted_side(c), needles = needle_side(c);
    memset(c->arg[OUT]->model, 0xFF, c->count * size_of(c->result));
    for (uint64_t s = 0; s < segment_count(c); s++) {
        range among = part_of(&items, s), own = part_of(&needles, s);
        for (uint64_t i = own.begin; i < own.end; i++)
            put_bits(c->arg[OUT], i,
                     bound_of(c, among, get(c->arg[IN2], i, c->type)) -
                         (c->flags & ABSOLUTE ? 0 : among.begin));
    }
    c->arg[OUT]->unspecified = c->flags & UNSORTED;
}

static const char *const names[SLOTS] = {[IN] = "sorted",
                                         [IN2] = "needles",
                                         [VALUES] = "needle_segments.offsets",
                                         [VALUES2] = "needle_segments.ends",
                                         [OFFSETS] = "segments.offsets",
                                         [ENDS] = "segments.ends",
                                         [OUT] = "indices"};

#define SEARCH(name, variations)                                                                             \
    const primitive name = {#name,         names,           SPARE | DESCENDING | (variations),               \
                            create_search, generate_search, run_search,                                      \
                            model_search}
SEARCH(lower_bound, LIVE);
SEARCH(upper_bound, LIVE);
SEARCH(segmented_lower_bound, ABSOLUTE | PARTIAL);
SEARCH(segmented_upper_bound, ABSOLUTE | PARTIAL);
