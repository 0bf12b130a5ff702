/* Top-k for any k. A radix select finds the last winner's rank without moving anything, and one more pass
 * writes the winners. */
#include <string.h>

#include "backend_cpu/topk.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, LEAST_PART = 1 << 15 };

/* What one thread has counted in its part, on its desk. */
typedef struct tally {
    uint64_t digits[DIGITS];
    uint64_t in_any, in_all; /* the bits that are set in the ranks that tie */
    uint64_t winners, ties;
} tally;

/* Ranks below low win. Those from low to low + span tie, for as many places as are left. Here a rank is a
 * word's distance from the lowest. */
typedef struct selection {
    const cprim_cpu_sorter *sorter;
    uint64_t count, low, span, places_left;
    unsigned parts;
} selection;

static tally *tally_of(const selection *s, unsigned part)
{
    return (tally *)cprim_cpu_desk(s->sorter, part);
}

/* Where the digit that ends with the highest of some bits begins. */
static unsigned top_digit(uint64_t bits)
{
    return cprim_cpu_bit_length(bits | (DIGITS - 1)) - DIGIT_BITS;
}

/* Ranks the first block of keys [begin, end), and returns its length. */
static size_t rank_block(const selection *s, uint64_t begin, uint64_t end, uint64_t *ranks)
{
    const cprim_cpu_layout *layout = &s->sorter->layout;
    size_t count = cprim_lesser(end - begin, CPRIM_CPU_RANKED);
    uint32_t words[CPRIM_CPU_RANKED];
    bool wide = layout->word_size == 8;
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_rank_keys)
    (layout, s->sorter->in.keys + begin * layout->key_size, count, wide ? (char *)ranks : (char *)words);
    for (size_t i = 0; i < count; i++)
        ranks[i] = wide ? ranks[i] ^ (uint64_t)1 << 63 : words[i] ^ (uint32_t)1 << 31;
    return count;
}

static void count_ties(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const selection *s = erased;
    tally *t = tally_of(s, part);
    uint64_t ranks[CPRIM_CPU_RANKED], low = s->low, span = s->span, in_any = 0, in_all = UINT64_MAX;
    unsigned shift = top_digit(span);
    memset(t->digits, 0, sizeof t->digits);
    for (; begin < end; begin += CPRIM_CPU_RANKED) {
        size_t count = rank_block(s, begin, end, ranks);
        for (size_t i = 0; i < count; i++)
            if (ranks[i] - low <= span) {
                t->digits[(ranks[i] - low) >> shift]++;
                in_any |= ranks[i];
                in_all &= ranks[i];
            }
    }
    t->in_any = in_any;
    t->in_all = in_all;
}

/* Narrows the ties to the digit that holds the last winner, and returns how many are left. */
static uint64_t narrow(selection *s)
{
    cprim_cpu_for_parts(s->parts, s->count, count_ties, s);
    uint64_t digit = 0, ties, in_any = 0, in_all = UINT64_MAX;
    for (;; digit++) {
        ties = 0;
        for (unsigned part = 0; part < s->parts; part++)
            ties += tally_of(s, part)->ties = tally_of(s, part)->digits[digit];
        if (ties >= s->places_left)
            break;
        s->places_left -= ties;
        for (unsigned part = 0; part < s->parts; part++)
            tally_of(s, part)->winners += tally_of(s, part)->ties;
    }
    unsigned shift = top_digit(s->span);
    s->low += digit << shift;
    s->span = ((uint64_t)1 << shift) - 1;
    /* Lower digits that did not vary need no pass of their own. */
    for (unsigned part = 0; part < s->parts; part++) {
        in_any |= tally_of(s, part)->in_any;
        in_all &= tally_of(s, part)->in_all;
    }
    if ((in_any ^ in_all) <= s->span) {
        s->span = ((uint64_t)1 << cprim_cpu_bit_length(in_any ^ in_all)) - 1;
        s->low = in_all & ~s->span;
    }
    return ties;
}

/* Leaves each tally with the place of its part's first winner, and the number of its ties that win. */
static void allot_places(selection *s)
{
    uint64_t place = 0;
    for (unsigned part = 0; part < s->parts; part++) {
        tally *t = tally_of(s, part);
        uint64_t winners = t->winners;
        t->ties = cprim_lesser(t->ties, s->places_left);
        t->winners = place;
        s->places_left -= t->ties;
        place += winners + t->ties;
    }
}

static void write_winners(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const selection *s = erased;
    const cprim_cpu_layout *layout = &s->sorter->layout;
    uint64_t ranks[CPRIM_CPU_RANKED], origins[CPRIM_CPU_RANKED], low = s->low, span = s->span;
    uint64_t place = tally_of(s, part)->winners, ties = tally_of(s, part)->ties;
    for (; begin < end; begin += CPRIM_CPU_RANKED) {
        size_t count = rank_block(s, begin, end, ranks), found = 0;
        for (size_t i = 0; i < count; i++) {
            origins[found] = begin + i;
            found += ranks[i] < low;
            if (ranks[i] - low <= span && ties) {
                ties--;
                found++;
            }
        }
        cprim_cpu_pick_items(layout, cprim_cpu_skip(layout, s->sorter->out, place), s->sorter->in, origins,
                             UINT64_MAX, found);
        place += found;
    }
}

void cprim_cpu_select_by_digits(const cprim_cpu_sorter *sorter, uint64_t count, uint64_t k)
{
    /* The words of narrow keys are not negative. */
    selection s = {sorter,
                   count,
                   sorter->layout.key_size < 4 ? (uint32_t)1 << 31 : 0,
                   sorter->layout.mask,
                   k,
                   cprim_cpu_sorter_parts(sorter, count, LEAST_PART)};
    for (unsigned part = 0; part < s.parts; part++)
        tally_of(&s, part)->winners = 0;
    for (uint64_t ties = UINT64_MAX; ties > s.places_left && s.span;)
        ties = narrow(&s);
    allot_places(&s);
    cprim_cpu_for_parts(s.parts, count, write_winners, &s);
}
