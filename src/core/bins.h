/* Which bin a sample falls in. Host code and kernels both include this, so both give the same counts.
 * cprim_searched_bin is the definition, and the rest are faster ways to its result. Each gives the number of
 * bins for a sample that is not counted. */
#ifndef CPRIM_CORE_BINS_H
#define CPRIM_CORE_BINS_H

#include "core/exact.h"
#include "core/fault.h"

enum { CPRIM_MOST_CHANNELS = 32 };

/* The fastest way that is exact for a rule. */
typedef enum cprim_bin_method { CPRIM_BY_SEARCH, CPRIM_BY_FRACTION, CPRIM_BY_NEAREST_EDGE } cprim_bin_method;

typedef struct cprim_bin_rule {
    uint32_t bins;
    uint8_t method, type, edge_type;
    bool closed, is_whole;
    const void *edges; /* NULL for even bins */

    cprim_i128 whole_low, whole_range; /* if is_whole */
    double low, high, step;            /* if not */

    /* By fraction. A key is a sample's distance from the lowest of its type. */
    uint64_t flip, first_key, key_span; /* of the samples that count */
    uint64_t skipped;                   /* from low to the first of them */
    uint64_t fraction[2];               /* of bins / range, rounded up; the upper word first */
    uint32_t quotient;

    /* By nearest edge. */
    double scale, top;                      /* the latter is the highest sample that counts */
    float rough_low, rough_scale, doubtful; /* a position found in float errs by less than this many bins */
} cprim_bin_rule;

/* ---- The definition ---- */

CPRIM_EITHER_SIDE int cprim_compare_with_edge(const cprim_bin_rule *rule, uint64_t bits, cprim_exact sample,
                                              uint32_t i)
{
    if (rule->edges)
        return cprim_compare_exact(sample, cprim_exact_at(rule->edges, rule->edge_type, i));
    if (rule->is_whole) {
        cprim_i128 excess =
            (cprim_integer_of(rule->type, bits) - rule->whole_low) * rule->bins - rule->whole_range * i;
        return (excess > 0) - (excess < 0);
    }
    const cprim_exact edge = {i == rule->bins ? rule->high : rule->low + i * rule->step, 0};
    return cprim_compare_exact(sample, edge);
}

/* The sample is known to reach the edges below `reached`, and none from `beyond` on. */
CPRIM_EITHER_SIDE uint32_t cprim_bin_between(const cprim_bin_rule *rule, uint64_t bits, uint32_t reached,
                                             uint32_t beyond)
{
    const cprim_exact sample = cprim_exact_of(rule->type, bits);
    while (reached < beyond) {
        const uint32_t i = beyond > rule->bins ? rule->bins : reached + (beyond - reached) / 2;
        int side = cprim_compare_with_edge(rule, bits, sample, i);
        if (i == rule->bins && side == 0 && rule->closed)
            return i - 1;
        reached = side >= 0 ? i + 1 : reached;
        beyond = side >= 0 ? beyond : i;
    }
    return reached ? reached - 1 : rule->bins;
}

CPRIM_EITHER_SIDE uint32_t cprim_searched_bin(const cprim_bin_rule *rule, uint64_t bits)
{
    return cprim_bin_between(rule, bits, 0, rule->bins + 1);
}

CPRIM_EITHER_SIDE void cprim_check_edge(const cprim_bin_rule *rule, uint32_t bin,
                                        const cprim_fault_sink *faults)
{
    if (cprim_compare_exact(cprim_exact_at(rule->edges, rule->edge_type, bin + 1),
                            cprim_exact_at(rule->edges, rule->edge_type, bin)) < 0)
        cprim_report_fault(faults, CPRIM_FAULT_EDGES, bin);
}

/* ---- Even bins ---- */

/* A fraction of twice the distance's width errs by less than 1 / range, so the product's floor is exact. */
CPRIM_EITHER_SIDE uint32_t cprim_fraction_bin_32(const cprim_bin_rule *rule, uint32_t bits)
{
    uint32_t place = (bits ^ (uint32_t)rule->flip) - (uint32_t)rule->first_key;
    uint32_t distance = place + (uint32_t)rule->skipped;
    uint64_t carried = (uint64_t)distance * (uint32_t)rule->fraction[0] >> 32;
    uint64_t product = (uint64_t)distance * (uint32_t)(rule->fraction[0] >> 32) + carried;
    uint32_t bin = distance * rule->quotient + (uint32_t)(product >> 32);
    bin = bin < rule->bins - 1 ? bin : rule->bins - 1;
    return place <= (uint32_t)rule->key_span ? bin : rule->bins;
}

CPRIM_EITHER_SIDE uint32_t cprim_fraction_bin_64(const cprim_bin_rule *rule, uint64_t bits)
{
    uint64_t place = (bits ^ rule->flip) - rule->first_key, distance = place + rule->skipped;
    cprim_u128 product =
        (cprim_u128)distance * rule->fraction[0] + ((cprim_u128)distance * rule->fraction[1] >> 64);
    uint32_t bin = (uint32_t)distance * rule->quotient + (uint32_t)(product >> 64);
    bin = bin < rule->bins - 1 ? bin : rule->bins - 1;
    return place <= rule->key_span ? bin : rule->bins;
}

/* Rounding may blur which side of the nearest edge a sample is on, but not which edge that is. */
CPRIM_EITHER_SIDE uint32_t cprim_nearest_edge_bin(const cprim_bin_rule *rule, double sample)
{
    const double rounder = 0x1.8p52; /* a sum with it holds the nearest integer in its lowest bits */
    cprim_double_bits nearest;
    nearest.real = (sample - rule->low) * rule->scale + rounder;
    uint32_t bin = (uint32_t)nearest.bits - (sample < rule->low + (nearest.real - rounder) * rule->step);
    bin = bin < rule->bins - 1 ? bin : rule->bins - 1;
    return ((sample >= rule->low) & (sample <= rule->top)) ? bin : rule->bins;
}

/* The same in float. It holds only if the sample's distance from the nearest edge passes rule->doubtful. */
CPRIM_EITHER_SIDE uint32_t cprim_rough_bin(const cprim_bin_rule *rule, float sample, float *distance)
{
    const float position = (sample - rule->rough_low) * rule->rough_scale;
    cprim_float_bits rounder, nearest, excess;
    rounder.real = 0x1.8p23F;
    nearest.real = position + rounder.real;
    excess.real = position - (nearest.real - rounder.real);
    *distance = __builtin_fabsf(excess.real);
    const uint32_t bin = nearest.bits - rounder.bits - (excess.bits >> 31);
    return bin < rule->bins ? bin : rule->bins;
}

CPRIM_EITHER_SIDE bool cprim_is_whole_bound(cprim_exact bound)
{
    const double size = cprim_magnitude(bound.head);
    return size < CPRIM_EXACT_INTEGERS ? (double)(int64_t)size == size : size <= 0x1p64;
}

CPRIM_EITHER_SIDE void cprim_set_whole_bounds(cprim_bin_rule *rule, cprim_i128 low, cprim_i128 high)
{
    const cprim_i128 range = high - low, last = high - !rule->closed;
    rule->is_whole = true;
    rule->whole_low = low;
    rule->whole_range = range;
    rule->flip = cprim_is_signed_integer(rule->type) ? cprim_sign_bit(rule->type) : 0;

    const cprim_i128 lowest = -(cprim_i128)rule->flip, highest = cprim_highest(rule->type);
    const cprim_i128 from = low > lowest ? low : lowest, to = last < highest ? last : highest;
    const bool is_wide = cprim_size_of(rule->type) == 8;
    if (range == 0 || from > to || (last - low) >> (is_wide ? 64 : 32))
        return;
    rule->method = CPRIM_BY_FRACTION;
    rule->first_key = (uint64_t)(from - lowest);
    rule->key_span = (uint64_t)(to - from);
    rule->skipped = (uint64_t)(from - low);
    rule->quotient = range > rule->bins ? 0 : rule->bins / (uint32_t)range;
    const cprim_u128 rest = (cprim_u128)(rule->bins - rule->quotient * (uint32_t)range) << 64;
    const cprim_u128 upper = cprim_divide_wide(rest, range);
    const cprim_u128 fraction =
        (upper << 64) + (is_wide ? cprim_divide_wide((rest - upper * range) << 64, range) : UINT64_MAX) + 1;
    rule->fraction[0] = (uint64_t)(fraction >> 64);
    rule->fraction[1] = (uint64_t)fraction;
}

CPRIM_EITHER_SIDE void cprim_set_real_bounds(cprim_bin_rule *rule, double low, double high)
{
    const double size = high > -low ? high : -low, step = (high - low) / rule->bins;
    rule->low = low;
    rule->high = high;
    rule->step = step;
    const bool edges_crowd = step < size * 0x1p-48 || step < 0x1p-1000;
    if (edges_crowd || (!cprim_is_float(rule->type) && size >= CPRIM_EXACT_INTEGERS))
        return;
    rule->method = CPRIM_BY_NEAREST_EDGE;
    rule->scale = 1 / step;
    rule->top = rule->closed ? high : -cprim_next_up(-high);
    rule->doubtful = 1;
    if (step < 0x1p-100 || size > 0x1p100)
        return;
    rule->rough_low = (float)low;
    rule->rough_scale = (float)rule->scale;
    const double offset_error = (cprim_magnitude(low - rule->rough_low) + size * 0x1p-50) * rule->scale;
    rule->doubtful = (float)(offset_error * 1.01 + (rule->bins + 1) * 0x1p-22);
}

/* Completes a rule for even bins. After invalid bounds, it counts nothing. */
CPRIM_EITHER_SIDE void cprim_set_bounds(cprim_bin_rule *rule, cprim_exact low, cprim_exact high,
                                        const cprim_fault_sink *faults)
{
    const double range = high.head - low.head;
    if (cprim_compare_exact(high, low) < 0 || range * 0 != 0) {
        cprim_report_fault(faults, CPRIM_FAULT_BOUNDS, 0);
        rule->closed = false;
    } else if (!cprim_is_float(rule->type) && cprim_is_whole_bound(low) && cprim_is_whole_bound(high)) {
        cprim_set_whole_bounds(rule, cprim_truncate(low.head) + (int)low.tail,
                               cprim_truncate(high.head) + (int)high.tail);
    } else {
        cprim_set_real_bounds(rule, low.head, high.head);
    }
}

#endif
