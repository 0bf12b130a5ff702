/* A fast search of a histogram's edges. Host code and kernels both include this.
 *
 * Each edge becomes a bar: the lowest cprim_real that lies past the bin before it. Equal cells divide the
 * range of the bars, and a guide says how many lie in the cells before each. That leaves a step or two of
 * binary search. Rounding does no harm, since bars and samples find their cells by one rising function. */
#ifndef CPRIM_CORE_EDGE_TABLE_H
#define CPRIM_CORE_EDGE_TABLE_H

#include "core/bins.h"

/* Samples are exact as cprim_reals, but for large 64-bit integers. Bars among those are rounded as they are,
 * which keeps their order, so that only a sample that equals its bar is in doubt. */
CPRIM_EITHER_SIDE bool cprim_may_be_rounded(const cprim_bin_rule *rule, double x)
{
    return (rule->type == CPRIM_I64 || rule->type == CPRIM_U64) && cprim_magnitude(x) >= CPRIM_EXACT_INTEGERS;
}

CPRIM_FOR_ANY_REAL
CPRIM_EITHER_SIDE void cprim_set_bar(const cprim_bin_rule *rule, cprim_real *to, uint32_t i)
{
    const cprim_exact edge = cprim_exact_at(rule->edges, rule->edge_type, i);
    const cprim_real bar = (cprim_real)edge.head;
    const cprim_exact rounded = {bar, 0};
    const bool is_low = cprim_compare_exact(rounded, edge) < (rule->closed && i == rule->bins);
    *to = is_low && !cprim_may_be_rounded(rule, bar) ? cprim_next_up(bar) : bar;
}

/* Cell 0 starts at *origin. Infinite outer edges are left out of the range. Returns the cells in a unit. */
CPRIM_FOR_ANY_REAL
CPRIM_EITHER_SIDE cprim_real cprim_fit_cells(const cprim_real *bars, uint32_t bins, uint32_t cells,
                                             cprim_real *origin)
{
    const uint32_t left_out = bins > 1 && (bars[bins] - bars[0]) * 0 != 0;
    *origin = bars[left_out];
    return (cprim_real)cells / (bars[bins - left_out] - *origin);
}

/* NaN goes to cell 0. */
CPRIM_FOR_ANY_REAL
CPRIM_EITHER_SIDE uint32_t cprim_cell_of(cprim_real x, cprim_real origin, cprim_real scale,
                                         cprim_real last_cell)
{
    cprim_real cell = (x - origin) * scale;
    cell = cell > 0 ? cell : 0;
    return (uint32_t)(int32_t)(cell < last_cell ? cell : last_cell);
}

/* passed counts bars that the sample has reached. Steps halve down to 1 from the highest power of two in the
 * fullest cell's number of bars. bars[bins + 1] is NaN, which nothing reaches. */
CPRIM_FOR_ANY_REAL
CPRIM_EITHER_SIDE uint32_t cprim_pass_bars(const cprim_real *bars, uint32_t bins, cprim_real sample,
                                           uint32_t passed, uint32_t step)
{
    const uint32_t probe = passed + step - 1;
    return passed + (bars[(int32_t)(probe < bins + 1 ? probe : bins + 1)] <= sample ? step : 0);
}

CPRIM_EITHER_SIDE bool cprim_is_in_doubt(const cprim_bin_rule *rule, const double *bars, double sample,
                                         uint32_t passed)
{
    return cprim_may_be_rounded(rule, sample) && passed && bars[passed - 1] == sample;
}

CPRIM_EITHER_SIDE uint32_t cprim_bin_after_bars(uint32_t bins, uint32_t passed)
{
    return passed - 1 < bins ? passed - 1 : bins;
}

#endif
