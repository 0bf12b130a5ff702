/* Merge, of count and other_count keys, with or without values. */
#include "harness.h"

static void create_merge(call *c)
{
    /* Either side may have a live count, or both. */
    unsigned sides = 1 + (unsigned)random_below(3), outputs = SLOT(OUT) | SLOT(OUT2);
    if (sides & 1)
        add_live_count(c, SLOT(IN) | SLOT(VALUES) | outputs);
    if (sides & 2)
        add_live_count(c, SLOT(IN2) | SLOT(VALUES2) | outputs);
    add_input(c, IN, c->type, c->count);
    add_input(c, IN2, c->type, c->other_count);
    add_output(c, OUT, c->type, c->count + c->other_count);
    if (c->primitive == &merge_pairs) {
        add_input(c, VALUES, c->other, c->count);
        add_input(c, VALUES2, c->other, c->other_count);
        add_output(c, OUT2, c->other, c->count + c->other_count);
    }
}

static int merge_order(const call *c, uint64_t x, uint64_t y)
{
    int ascending = order(c->type, decode(c->type, x), decode(c->type, y));
    return c->flags & DESCENDING ? -ascending : ascending;
}

static const call *sorting;

static int compare_keys(const void *x, const void *y)
{
    return merge_order(sorting, *(const uint64_t *)x, *(const uint64_t *)y);
}

/* Draws from a sorted pool, or from a stretch of it so that one input may lie wholly before the other. */
static void draw_sorted(array *a, const uint64_t *pool, uint64_t size)
{
    uint64_t first = one_in(4) ? random_below(size) : 0;
    uint64_t span = one_in(4) ? 1 + random_below(size - first) : size - first;
    uint64_t *draws = allocate(span * sizeof *draws);
    for (uint64_t i = 0; i < a->count; i++)
        draws[random_below(span)]++;
    for (uint64_t key = 0, i = 0; key < span; key++)
        while (draws[key]--)
            put_bits(a, i++, pool[first + key]);
    free(draws);
}

static void generate_merge(call *c)
{
    /* The pool's size sets how often keys tie. */
    uint64_t total = c->count + c->other_count, most = total < 100000 ? total : 100000;
    uint64_t size = 1 + (total > most || one_in(2) ? most : random_size(most));
    uint64_t *pool = allocate(size * sizeof *pool);
    for (uint64_t i = 0; i < size; i++)
        pool[i] = random_item(c->type, c->flags & SPECIALS);
    sorting = c;
    if (!(c->flags & UNSORTED))
        qsort(pool, size, sizeof *pool, compare_keys);
    draw_sorted(c->arg[IN], pool, size);
    draw_sorted(c->arg[IN2], pool, size);
    free(pool);
}

static cprim_status run_merge(cprim_context *ctx, const call *c)
{
    cprim_merge_options options = {.descending = c->flags & DESCENDING};
    array *const *arg = c->arg;
    if (c->primitive == &merge)
        return cprim_merge(ctx, in_of(arg[IN]), in_of(arg[IN2]), out_of(arg[OUT]), OPTIONS(c, options));
    return cprim_merge_pairs(ctx, in_of(arg[IN]), in_of(arg[VALUES]), in_of(arg[IN2]), in_of(arg[VALUES2]),
                             out_of(arg[OUT]), out_of(arg[OUT2]), OPTIONS(c, options));
}

static void model_merge(call *c)
{
    const array *a = c->arg[IN], *b = c->arg[IN2];
    for (uint64_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a = j == b->count || (i < a->count && merge_order(c, get_bits(a, i), get_bits(b, j)) <= 0);
        uint64_t to = i + j, from = from_a ? i++ : j++;
        copy_item(c->arg[OUT], to, from_a ? a : b, from);
        if (c->arg[OUT2])
            copy_item(c->arg[OUT2], to, c->arg[from_a ? VALUES : VALUES2], from);
    }
    for (slot s = OUT; s < SLOTS; s++)
        if (c->arg[s])
            c->arg[s]->unspecified = c->flags & UNSORTED;
}

static const char *const key_names[SLOTS] = {[IN] = "a", [IN2] = "b", [OUT] = "out"};
static const char *const pair_names[SLOTS] = {[IN] = "a_keys",       [IN2] = "b_keys",
                                              [VALUES] = "a_values", [VALUES2] = "b_values",
                                              [OUT] = "out_keys",    [OUT2] = "out_values"};

enum { VARIATIONS = SPARE | SPECIALS | DESCENDING | LIVE };

const primitive merge = {"merge",        key_names, VARIATIONS, create_merge,
                         generate_merge, run_merge, model_merge};
const primitive merge_pairs = {"merge_pairs",  pair_names, VARIATIONS, create_merge,
                               generate_merge, run_merge,  model_merge};
