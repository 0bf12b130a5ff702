/* Compiled once for each instruction set. Each loop works on a copy of the rule, which no store can change.
 */
#include "backend_cpu/bins.h"

#include "backend_cpu/vector.h"

enum { ROUGH_GROUP = 128 };

static const void *read_as(const cprim_cpu_loops *loops, const void *samples, cprim_type type, size_t n,
                           cprim_cpu_buffer *buffer)
{
    const cprim_operand in = {.data = (void *)samples, .type = type};
    return cprim_cpu_read(&(cprim_cpu_arithmetic){.loops = loops}, &in, 0, n, buffer);
}

static void by_fraction(const cprim_cpu_binning *binning, const void *samples, size_t n, uint32_t *bins)
{
    const cprim_bin_rule rule = binning->rule;
    if (cprim_size_of(rule.type) == 8) {
        for (size_t i = 0; i < n; i++)
            bins[i] = cprim_fraction_bin_64(&rule, ((const uint64_t *)samples)[i]);
        return;
    }
    cprim_cpu_buffer buffer;
    const cprim_type unsigned_type = rule.type + cprim_is_signed_integer(rule.type);
    const uint32_t *words = read_as(binning->to_words, samples, unsigned_type, n, &buffer);
    if (binning->shift != CPRIM_CPU_NO_SHIFT) {
        const uint32_t shift = binning->shift, last = rule.bins - 1;
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            const uint32_t place = (words[i] ^ (uint32_t)rule.flip) - (uint32_t)rule.first_key;
            const uint32_t bin = (place + (uint32_t)rule.skipped) >> shift;
            bins[i] = place > (uint32_t)rule.key_span ? rule.bins : bin < last ? bin : last;
        }
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        bins[i] = cprim_fraction_bin_32(&rule, words[i]);
}

static void by_nearest_edge(const cprim_cpu_binning *binning, const double *reals, size_t n, uint32_t *bins)
{
    const cprim_bin_rule rule = binning->rule;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        bins[i] = cprim_nearest_edge_bin(&rule, reals[i]);
}

/* Twice as many fit a vector as in double, which takes only the groups that have a sample near an edge. */
static void by_rough_position(const cprim_cpu_binning *binning, const float *samples, size_t n,
                              uint32_t *bins)
{
    const cprim_bin_rule rule = binning->rule;
    cprim_cpu_buffer buffer;
    for (size_t first = 0; first < n; first += ROUGH_GROUP) {
        const size_t count = cprim_lesser(n - first, ROUGH_GROUP);
        uint32_t doubts = 0;
#pragma omp simd reduction(+ : doubts)
        for (size_t i = first; i < first + count; i++) {
            float distance;
            bins[i] = cprim_rough_bin(&rule, samples[i], &distance);
            doubts += !(distance > rule.doubtful);
        }
        if (doubts) {
            /* Data that lies on the edges would be binned twice, so a crowd of doubts settles the rest too.
             */
            const size_t unsure = doubts > 2 ? n - first : count;
            by_nearest_edge(binning,
                            read_as(binning->to_doubles, samples + first, CPRIM_F32, unsure, &buffer), unsure,
                            bins + first);
            first += unsure - count;
        }
    }
}

static void by_table(const cprim_cpu_binning *binning, const void *samples, const double *reals, size_t n,
                     uint32_t *bins)
{
    const cprim_cpu_binning table = *binning;
    const double last_cell = table.cells - 1;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        bins[i] = cprim_cell_of(reals[i], table.origin, table.scale, last_cell);
    for (size_t i = 0; i < n; i++)
        bins[i] =
            cprim_pass_bars(table.bars, table.rule.bins, reals[i], table.guide[bins[i]], table.first_step);
    for (uint32_t step = table.first_step / 2; step; step /= 2)
        for (size_t i = 0; i < n; i++)
            bins[i] = cprim_pass_bars(table.bars, table.rule.bins, reals[i], bins[i], step);
    if (cprim_may_be_rounded(&table.rule, CPRIM_EXACT_INTEGERS))
        for (size_t i = 0; i < n; i++)
            if (cprim_is_in_doubt(&table.rule, table.bars, reals[i], bins[i]))
                bins[i] = 1 + cprim_searched_bin(&binning->rule, ((const uint64_t *)samples)[i]);
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        bins[i] = cprim_bin_after_bars(table.rule.bins, bins[i]);
}

static void find(const cprim_cpu_binning *binning, const void *samples, size_t n, uint32_t *bins)
{
    const cprim_bin_rule *rule = &binning->rule;
    cprim_cpu_buffer buffer;
    if (rule->method == CPRIM_BY_FRACTION)
        by_fraction(binning, samples, n, bins);
    else if (rule->method == CPRIM_BY_NEAREST_EDGE && rule->type == CPRIM_F32 &&
             rule->doubtful * ROUGH_GROUP < 0.25F)
        by_rough_position(binning, samples, n, bins);
    else if (rule->method == CPRIM_BY_NEAREST_EDGE)
        by_nearest_edge(binning, read_as(binning->to_doubles, samples, rule->type, n, &buffer), n, bins);
    else if (binning->bars)
        by_table(binning, samples, read_as(binning->to_doubles, samples, rule->type, n, &buffer), n, bins);
    else
        for (size_t i = 0; i < n; i++)
            bins[i] = cprim_searched_bin(rule, cprim_load_bits(samples, cprim_size_of(rule->type), i));
}

static void place(uint32_t *found, size_t n, const uint32_t *starts, uint32_t bins, uint32_t slots)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const uint32_t slot = starts[i] + (found[i] < bins ? found[i] : slots);
        found[i] = slot < slots ? slot : slots;
    }
}

static size_t keep(const uint32_t *slots, size_t n, uint32_t first, uint32_t span, uint32_t *kept)
{
    const size_t size = sizeof *slots, lanes = cprim_lanes(size);
    const cprim_vector firsts = cprim_vector_splat(size, first), spans = cprim_vector_splat(size, span);
    size_t count = 0;
    for (size_t i = 0; i < n; i += lanes) {
        cprim_vector v = n - i >= lanes ? cprim_vector_load(slots + i)
                                        : cprim_vector_load_first(size, slots + i, n - i,
                                                                  cprim_vector_splat(size, UINT32_MAX));
        cprim_mask inside = cprim_mask_less(size, false, cprim_vector_subtract(size, v, firsts), spans);
        count += cprim_vector_store_compressed(size, kept + count, inside, v);
    }
    return count;
}

const cprim_cpu_bin_loops CPRIM_THIS_ISA(cprim_cpu_bins) = {find, place, keep};
