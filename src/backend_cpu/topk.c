/* Top-k, whole and by segment. A radix select finds the last winner's rank without moving anything. The
 * winners are then written out in the input's order, so that a stable sort of them alone breaks ties right.
 */
#include <string.h>

#include "backend_cpu/radix.h"

/* Ranks below low win. Those from low to low + span tie, for as many places as are left. */
typedef struct selection {
    cprim_cpu_sorter sorter;
    uint64_t count, low, span, places_left;
    unsigned parts;
    cprim_cpu_tally *tallies;
} selection;

static void count_ties(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const selection *s = erased;
    cprim_cpu_tally *tally = &s->tallies[part];
    uint64_t ranks[CPRIM_CPU_BLOCK], low = s->low, span = s->span, in_any = 0, in_all = UINT64_MAX;
    unsigned shift = cprim_cpu_top_digit(span);
    memset(tally->buckets, 0, sizeof tally->buckets);
    for (; begin < end; begin += CPRIM_CPU_BLOCK) {
        unsigned count = cprim_cpu_rank_block(&s->sorter.layout, s->sorter.in.keys, begin, end, ranks);
        for (unsigned i = 0; i < count; i++)
            if (ranks[i] - low <= span) {
                tally->buckets[(ranks[i] - low) >> shift]++;
                in_any |= ranks[i];
                in_all &= ranks[i];
            }
    }
    tally->in_any = in_any;
    tally->in_all = in_all;
}

/* Narrows the ties to the bucket that holds the last winner, and returns how many are left. */
static uint64_t narrow(selection *s)
{
    cprim_cpu_for_parts(s->parts, s->count, count_ties, s);
    uint64_t bucket = 0, ties;
    for (;; bucket++) {
        ties = 0;
        for (unsigned part = 0; part < s->parts; part++)
            ties += s->tallies[part].ties = s->tallies[part].buckets[bucket];
        if (ties >= s->places_left)
            break;
        s->places_left -= ties;
        for (unsigned part = 0; part < s->parts; part++)
            s->tallies[part].winners += s->tallies[part].ties;
    }
    unsigned shift = cprim_cpu_top_digit(s->span);
    s->low += bucket << shift;
    s->span = ((uint64_t)1 << shift) - 1;
    /* Lower digits that did not vary need no pass of their own. */
    uint64_t in_all, varying = cprim_cpu_varying_bits(s->tallies, s->parts, &in_all);
    if (varying <= s->span) {
        s->span = cprim_cpu_bits_through(varying);
        s->low = in_all & ~s->span;
    }
    return ties;
}

static void select_by_insertion(selection *s)
{
    uint64_t ranks[CPRIM_CPU_TINY], origins[CPRIM_CPU_TINY], k = s->places_left;
    cprim_cpu_sort_ranks(ranks, origins,
                         cprim_cpu_rank_block(&s->sorter.layout, s->sorter.in.keys, 0, s->count, ranks));
    s->low = ranks[k - 1];
    s->span = 0;
    while (ranks[s->tallies->winners] < s->low)
        s->tallies->winners++;
    s->tallies->ties = s->places_left = k - s->tallies->winners;
}

/* Leaves each tally with the place of its part's first winner, and the number of its ties that win. */
static void allot_places(selection *s)
{
    uint64_t place = 0;
    for (cprim_cpu_tally *tally = s->tallies; tally < s->tallies + s->parts; tally++) {
        uint64_t winners = tally->winners;
        tally->ties = cprim_lesser(tally->ties, s->places_left);
        tally->winners = place;
        s->places_left -= tally->ties;
        place += winners + tally->ties;
    }
}

static void write_winners(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const selection *s = erased;
    const cprim_cpu_layout *layout = &s->sorter.layout;
    uint64_t ranks[CPRIM_CPU_BLOCK], origins[CPRIM_CPU_BLOCK], high = s->low + s->span;
    uint64_t place = s->tallies[part].winners, ties = s->tallies[part].ties;
    for (; begin < end; begin += CPRIM_CPU_BLOCK) {
        unsigned count = cprim_cpu_rank_block(layout, s->sorter.in.keys, begin, end, ranks), found = 0;
        for (unsigned i = 0; i < count; i++)
            if (ranks[i] <= high && (ranks[i] < s->low || ties)) {
                ties -= ranks[i] >= s->low;
                origins[found++] = begin + i;
            }
        cprim_cpu_pick_items(layout, cprim_cpu_skip(layout, s->sorter.out, place), s->sorter.in, origins,
                             found);
        place += found;
    }
}

/* Writes the best k of count items to the sorter's output, for 0 < k < count. */
static void select_winners(const cprim_context *team, const cprim_cpu_sorter *sorter, uint64_t count,
                           uint64_t k)
{
    cprim_cpu_tally own;
    selection s = {*sorter, count, .span = sorter->layout.mask, .places_left = k,
                   .parts = cprim_cpu_parts(team, count)};
    s.tallies = s.parts > 1 ? sorter->tallies : &own;
    for (unsigned part = 0; part < s.parts; part++)
        s.tallies[part].winners = s.tallies[part].ties = 0;
    if (count <= CPRIM_CPU_TINY)
        select_by_insertion(&s);
    else
        for (uint64_t ties = UINT64_MAX; ties > s.places_left && s.span;)
            ties = narrow(&s);
    allot_places(&s);
    cprim_cpu_for_parts(s.parts, count, write_winners, &s);
}

typedef struct topk {
    const cprim_call *call;
    cprim_cpu_sorter whole;
} topk;

static void topk_of_segment(const cprim_context *team, const void *erased, uint64_t segment, uint64_t begin,
                            uint64_t end)
{
    const topk *job = erased;
    const cprim_call *call = job->call;
    uint64_t first = segment * call->k, winners = cprim_lesser(call->k, end - begin);
    /* The earlier segments have no more winners than items, nor than places, so scratch is not shared. */
    cprim_cpu_sorter sorter = cprim_cpu_narrow_sorter(&job->whole, call->absolute_indices, begin, first,
                                                      cprim_lesser(begin, first));
    size_t size = sorter.layout.value_size;
    if (cprim_has(call, CPRIM_ROLE_OUT_INDICES))
        memset(sorter.out.values + winners * size, 0xFF, (call->k - winners) * size);
    if (winners == 0)
        return;
    if (winners < end - begin) {
        select_winners(team, &sorter, end - begin, winners);
        if (call->unsorted)
            return;
        sorter.in = sorter.out;
    }
    cprim_cpu_radix_sort(team, &sorter, winners);
}

static uint64_t most_winners(const cprim_call *call)
{
    return cprim_lesser(call->operands[CPRIM_ROLE_IN].count, call->count);
}

size_t cprim_cpu_topk_need(const cprim_call *call)
{
    return cprim_cpu_sorter_need(call, most_winners(call));
}

void cprim_cpu_topk(cprim_context *ctx, const cprim_call *call)
{
    topk job = {.call = call};
    cprim_segment_view segments = cprim_view_segments(call);
    if (cprim_cpu_open_sorter(ctx, call, most_winners(call), &job.whole))
        cprim_cpu_for_segments(ctx, &segments, call->k, topk_of_segment, &job);
}
