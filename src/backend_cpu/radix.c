/* A stretch is split by its highest varying digit, and so on in each bucket, until so few items are left that
 * insertion is cheap or so few digits that they can be taken from the lowest up. Each split uses up a digit,
 * so no item moves more than ten times. */
#include "backend_cpu/radix.h"

#include <string.h>

typedef struct scratch_sizes {
    size_t keys, values, own_keys, tallies;
} scratch_sizes;

static scratch_sizes sizes_of(const cprim_call *call, uint64_t sorted)
{
    cprim_cpu_layout layout = cprim_cpu_layout_of(call);
    uint64_t parts = cprim_cpu_most_parts(call->operands[CPRIM_ROLE_IN].count);
    size_t keys = cprim_scratch_piece(sorted * layout.key_size);
    return (scratch_sizes){keys, cprim_scratch_piece(sorted * layout.value_size),
                           cprim_has(call, CPRIM_ROLE_OUT) ? 0 : keys,
                           parts > 1 ? cprim_scratch_piece(parts * sizeof(cprim_cpu_tally)) : 0};
}

size_t cprim_cpu_sorter_need(const cprim_call *call, uint64_t sorted)
{
    scratch_sizes sizes = sizes_of(call, sorted);
    return sizes.keys + sizes.values + sizes.own_keys + sizes.tallies;
}

static void *take(cprim_context *ctx, size_t bytes)
{
    return bytes ? cprim_take_scratch(ctx, bytes) : NULL;
}

bool cprim_cpu_open_sorter(cprim_context *ctx, const cprim_call *call, uint64_t sorted,
                           cprim_cpu_sorter *sorter)
{
    const cprim_operand *arrays = call->operands;
    cprim_role payload = cprim_has(call, CPRIM_ROLE_VALUES) ? CPRIM_ROLE_OUT_VALUES : CPRIM_ROLE_OUT_INDICES;
    scratch_sizes sizes = sizes_of(call, sorted);
    *sorter = (cprim_cpu_sorter){.layout = cprim_cpu_layout_of(call),
                                 .in = {arrays[CPRIM_ROLE_IN].data, arrays[CPRIM_ROLE_VALUES].data, 0},
                                 .out = {arrays[CPRIM_ROLE_OUT].data, arrays[payload].data, 0}};
    sorter->spare.keys = take(ctx, sizes.keys);
    sorter->spare.values = take(ctx, sizes.values);
    sorter->own_keys = take(ctx, sizes.own_keys);
    sorter->tallies = take(ctx, sizes.tallies);
    return cprim_is_ok(ctx);
}

cprim_cpu_sorter cprim_cpu_narrow_sorter(const cprim_cpu_sorter *whole, bool absolute_indices, uint64_t in,
                                         uint64_t out, uint64_t scratch)
{
    cprim_cpu_sorter sorter = *whole;
    sorter.in = cprim_cpu_skip(&whole->layout, whole->in, in);
    sorter.out = cprim_cpu_skip(&whole->layout, whole->out, out);
    sorter.spare = cprim_cpu_skip(&whole->layout, whole->spare, scratch);
    if (!absolute_indices)
        sorter.in.first_index = 0;
    if (whole->own_keys)
        sorter.out.keys = whole->own_keys + scratch * whole->layout.key_size;
    return sorter;
}

/* Items [begin, begin + count) of a sorter, and the array that they lie in now. */
typedef struct stretch {
    const cprim_cpu_sorter *sorter;
    const cprim_cpu_items *from;
    uint64_t begin, count;
} stretch;

static cprim_cpu_items items_in(const stretch *s, const cprim_cpu_items *array, uint64_t skipped)
{
    return cprim_cpu_skip(&s->sorter->layout, *array, s->begin + skipped);
}

/* Never out after in, for they may be one array. */
static const cprim_cpu_items *next_array(const stretch *s)
{
    return s->from == &s->sorter->spare ? &s->sorter->out : &s->sorter->spare;
}

/* For up to a block of items, none of which lies far from its place. */
static void sort_by_insertion(stretch s)
{
    const cprim_cpu_layout *layout = &s.sorter->layout;
    cprim_cpu_items from = items_in(&s, s.from, 0), out = items_in(&s, &s.sorter->out, 0);
    uint64_t ranks[CPRIM_CPU_BLOCK], origins[CPRIM_CPU_BLOCK];
    unsigned count = cprim_cpu_rank_block(layout, from.keys, 0, s.count, ranks);
    cprim_cpu_sort_ranks(ranks, origins, count);
    bool in_place = from.keys == out.keys || (from.values && from.values == out.values);
    cprim_cpu_items to = in_place ? items_in(&s, &s.sorter->spare, 0) : out;
    cprim_cpu_pick_items(layout, to, from, origins, count);
    cprim_cpu_copy_items(layout, out, to, count);
}

/* A stretch, cut into a part for each thread that works on it. */
typedef struct pass {
    stretch items;
    unsigned parts, shift;
    cprim_cpu_tally *tallies;
    uint64_t bounds[CPRIM_CPU_BUCKETS + 1]; /* of the buckets, from the stretch's start */
} pass;

static void for_parts(const pass *p, cprim_cpu_part_work *work)
{
    cprim_cpu_for_parts(p->parts, p->items.count, work, p);
}

static void survey_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const pass *p = erased;
    const char *keys = items_in(&p->items, p->items.from, 0).keys;
    uint64_t ranks[CPRIM_CPU_BLOCK], in_any = 0, in_all = UINT64_MAX;
    for (; begin < end; begin += CPRIM_CPU_BLOCK) {
        unsigned count = cprim_cpu_rank_block(&p->items.sorter->layout, keys, begin, end, ranks);
        for (unsigned i = 0; i < count; i++) {
            in_any |= ranks[i];
            in_all &= ranks[i];
        }
    }
    p->tallies[part].in_any = in_any;
    p->tallies[part].in_all = in_all;
}

uint64_t cprim_cpu_varying_bits(const cprim_cpu_tally *tallies, unsigned parts, uint64_t *in_all)
{
    uint64_t in_any = 0;
    *in_all = UINT64_MAX;
    for (unsigned part = 0; part < parts; part++) {
        in_any |= tallies[part].in_any;
        *in_all &= tallies[part].in_all;
    }
    return in_any ^ *in_all;
}

static void count_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const pass *p = erased;
    const char *keys = items_in(&p->items, p->items.from, 0).keys;
    uint64_t ranks[CPRIM_CPU_BLOCK],
        *buckets = memset(p->tallies[part].buckets, 0, sizeof p->tallies->buckets);
    for (; begin < end; begin += CPRIM_CPU_BLOCK) {
        unsigned count = cprim_cpu_rank_block(&p->items.sorter->layout, keys, begin, end, ranks);
        for (unsigned i = 0; i < count; i++)
            buckets[(ranks[i] >> p->shift) % CPRIM_CPU_BUCKETS]++;
    }
}

static void distribute_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const pass *p = erased;
    const stretch *s = &p->items;
    cprim_cpu_items to = items_in(s, next_array(s), 0);
    uint64_t places[CPRIM_CPU_BLOCK], *next = p->tallies[part].buckets;
    for (; begin < end; begin += CPRIM_CPU_BLOCK) {
        cprim_cpu_items from = items_in(s, s->from, begin);
        unsigned count = cprim_cpu_rank_block(&s->sorter->layout, from.keys, 0, end - begin, places);
        for (unsigned i = 0; i < count; i++)
            places[i] = next[(places[i] >> p->shift) % CPRIM_CPU_BUCKETS]++;
        cprim_cpu_place_items(&s->sorter->layout, to, from, places, count);
    }
}

/* Moves the items to the next array, in the order of one digit. */
static void split(pass *p, unsigned shift)
{
    p->shift = shift;
    for_parts(p, count_part);
    uint64_t place = 0;
    for (unsigned bucket = 0; bucket < CPRIM_CPU_BUCKETS; bucket++) {
        p->bounds[bucket] = place;
        for (unsigned part = 0; part < p->parts; part++) {
            uint64_t count = p->tallies[part].buckets[bucket];
            p->tallies[part].buckets[bucket] = place;
            place += count;
        }
    }
    p->bounds[CPRIM_CPU_BUCKETS] = place;
    for_parts(p, distribute_part);
    p->items.from = next_array(&p->items);
}

static void copy_part_out(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const stretch *s = &((const pass *)erased)->items;
    (void)part;
    cprim_cpu_copy_items(&s->sorter->layout, items_in(s, &s->sorter->out, begin), items_in(s, s->from, begin),
                         end - begin);
}

static void sort_stretch(const cprim_context *team, stretch s);

static stretch buckets_of(const pass *p, uint64_t first, uint64_t last)
{
    return (stretch){p->items.sorter, p->items.from, p->items.begin + p->bounds[first],
                     p->bounds[last] - p->bounds[first]};
}

/* Neighbouring tiny buckets share an insertion sort, in which each item stays inside its bucket. */
static void sort_buckets_alone(const pass *p)
{
    for (unsigned first = 0, last; first < CPRIM_CPU_BUCKETS; first = last) {
        last = first;
        while (last < CPRIM_CPU_BUCKETS && buckets_of(p, last, last + 1).count <= CPRIM_CPU_TINY &&
               buckets_of(p, first, last + 1).count <= CPRIM_CPU_BLOCK)
            last++;
        if (last > first)
            sort_by_insertion(buckets_of(p, first, last));
        else
            sort_stretch(NULL, buckets_of(p, first, ++last));
    }
}

static bool is_large(const pass *p, stretch bucket)
{
    return bucket.count >= cprim_cpu_large_count(p->items.count, p->parts);
}

static void sort_small_bucket(const void *erased, uint64_t number)
{
    stretch bucket = buckets_of(erased, number, number + 1);
    if (!is_large(erased, bucket))
        sort_stretch(NULL, bucket);
}

static void sort_buckets_together(const cprim_context *team, const pass *p)
{
    cprim_cpu_for_tasks(p->parts, CPRIM_CPU_BUCKETS, sort_small_bucket, p);
    for (unsigned number = 0; number < CPRIM_CPU_BUCKETS; number++)
        if (is_large(p, buckets_of(p, number, number + 1)))
            sort_stretch(team, buckets_of(p, number, number + 1));
}

static uint64_t without_lowest_digit(uint64_t bits)
{
    return bits ? bits & ~((uint64_t)(CPRIM_CPU_BUCKETS - 1) << __builtin_ctzll(bits)) : 0;
}

/* Whether a pass for each digit costs less than splitting from the top and ending in insertion sorts. */
static bool has_few_digits(uint64_t varying, uint64_t count)
{
    for (unsigned digits = count < CPRIM_CPU_BUCKETS ? 1 : 3; digits; digits--)
        varying = without_lowest_digit(varying);
    return !varying;
}

static void sort_stretch(const cprim_context *team, stretch s)
{
    if (s.count <= CPRIM_CPU_TINY) {
        sort_by_insertion(s);
        return;
    }
    cprim_cpu_tally own;
    pass p = {.items = s, .parts = cprim_cpu_parts(team, s.count)};
    p.tallies = p.parts > 1 ? s.sorter->tallies : &own;
    for_parts(&p, survey_part);
    uint64_t varying = cprim_cpu_varying_bits(p.tallies, p.parts, &(uint64_t){0});
    if (has_few_digits(varying, s.count)) {
        for (; varying; varying = without_lowest_digit(varying))
            split(&p, (unsigned)__builtin_ctzll(varying));
        for_parts(&p, copy_part_out);
        return;
    }
    split(&p, cprim_cpu_top_digit(varying));
    if (p.parts > 1)
        sort_buckets_together(team, &p);
    else
        sort_buckets_alone(&p);
}

void cprim_cpu_radix_sort(const cprim_context *team, const cprim_cpu_sorter *sorter, uint64_t count)
{
    sort_stretch(team, (stretch){sorter, &sorter->in, 0, count});
}
