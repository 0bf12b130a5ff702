/* Divides a call's count items into its other_count segments. */
#include "harness.h"

static bool is_rows(const call *c)
{
    return c->form == BY_ROWS || c->form == BY_PITCHED_ROWS;
}

void add_segments(call *c)
{
    if (is_rows(c))
        return;
    add_input(c, OFFSETS, c->other, c->other_count + (c->form == BY_OFFSETS));
    if (c->form == BY_RANGES)
        add_input(c, ENDS, c->other, c->other_count);
}

static double random_weight(segment_shape shape)
{
    if (shape == EVEN)
        return 1;
    if (shape == POWER_LAW)
        return 1 / (random_unit() + 0x1p-24);
    return shape != MOSTLY_EMPTY || one_in(100) ? random_unit() : 0;
}

void generate_segments(call *c)
{
    if (is_rows(c))
        return;
    uint64_t n = c->other_count, giant = c->shape == ONE_GIANT ? random_below(n) : n;
    uint64_t first = c->flags & PARTIAL ? random_below(c->count / 2 + 1) : 0;
    uint64_t span = c->flags & PARTIAL ? random_below(c->count - first + 1) : c->count;
    double *before = allocate((n + 1) * sizeof *before);
    for (uint64_t i = 0; i < n; i++)
        before[i + 1] = before[i] + (i == giant ? (double)n : random_weight(c->shape));

    uint64_t begin = first;
    for (uint64_t i = 0; i < n; i++) {
        uint64_t next = before[n] > 0 ? first + (uint64_t)(before[i + 1] / before[n] * (double)span) : first;
        put_bits(c->arg[OFFSETS], i, begin);
        if (c->form == BY_RANGES)
            put_bits(c->arg[ENDS], i, one_in(2) ? next : begin + random_below(next - begin + 1));
        begin = next;
    }
    if (c->form == BY_OFFSETS)
        put_bits(c->arg[OFFSETS], n, begin);
    free(before);
}

cprim_segments segments_of(const call *c)
{
    if (c->form == BY_OFFSETS)
        return cprim_offsets(in_of(c->arg[OFFSETS]));
    if (c->form == BY_RANGES)
        return cprim_ranges(in_of(c->arg[OFFSETS]), in_of(c->arg[ENDS]));
    uint64_t rows = c->other_count, length = rows ? c->count / rows : 0;
    if (c->form == BY_ROWS || rows < 2)
        return cprim_rows(rows, length, 0);
    /* The widest pitch that fits: the array need not hold the gap after the last row. */
    length -= length / 3;
    return cprim_rows(rows, length, (c->count - length) / (rows - 1));
}

range segment_at(const call *c, uint64_t i)
{
    if (is_rows(c)) {
        cprim_segments rows = segments_of(c);
        uint64_t begin = i * (rows.row_pitch ? rows.row_pitch : rows.row_length);
        return (range){begin, begin + rows.row_length};
    }
    const array *offsets = c->arg[OFFSETS], *ends = c->arg[ENDS];
    return (range){get_bits(offsets, i), ends ? get_bits(ends, i) : get_bits(offsets, i + 1)};
}
