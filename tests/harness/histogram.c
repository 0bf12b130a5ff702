/* Histograms. The model works in long double, which holds every number of every type. */
#include "harness.h"

#include <float.h>

static_assert(LDBL_MANT_DIG >= 64, "the model needs a long double that holds 64-bit integers");
__extension__ typedef __int128 whole;

static bool is_signed(cprim_type type)
{
    return decode(type, UINT64_MAX).integer == UINT64_MAX && type != CPRIM_U64;
}

static long double exact(cprim_type type, uint64_t bits)
{
    number x = decode(type, bits);
    return is_float(type)    ? x.real
           : is_signed(type) ? (long double)(int64_t)x.integer
                             : (long double)x.integer;
}

static long double exact_at(const array *a, uint64_t i)
{
    return exact(a->type, get_bits(a, i));
}

static void put_nearest(array *a, uint64_t i, long double x)
{
    if (!is_float(a->type) && size_of(a->type) == 8 && x >= (is_signed(a->type) ? -0x1p63L : 0) &&
        x < (is_signed(a->type) ? 0x1p63L : 0x1p64L))
        put_bits(a, i, (uint64_t)(whole)x);
    else
        put_real(a, i, (double)x);
}

static unsigned channels_of(const call *c)
{
    return c->histogram.channels ? c->histogram.channels : 1;
}

static unsigned active_channels_of(const call *c)
{
    return c->histogram.active_channels ? c->histogram.active_channels : channels_of(c);
}

static void create_histogram(call *c)
{
    cprim_type other = c->other ? c->other : c->type;
    add_live_count(c, SLOT(IN));
    add_input(c, IN, c->type, c->count);
    add_output(c, OUT, c->result, c->k * active_channels_of(c));
    if (c->primitive == &histogram_edges) {
        add_input(c, IN2, other, c->k + 1);
    } else {
        add_scalar(c, SCALAR, other);
        add_scalar(c, STEP, other);
    }
}

static cprim_status run_histogram(cprim_context *ctx, const call *c)
{
    cprim_histogram_options options = c->histogram;
    cprim_in in = in_of(c->arg[IN]);
    if (c->primitive == &histogram_edges)
        return cprim_histogram_edges(ctx, in, in_of(c->arg[IN2]), out_of(c->arg[OUT]), OPTIONS(c, options));
    return cprim_histogram_even(ctx, in, out_of(c->arg[OUT]), in_of(c->arg[SCALAR]), in_of(c->arg[STEP]),
                                OPTIONS(c, options));
}

static bool is_whole(long double x)
{
    return fabsl(x) <= 0x1p64L && x == floorl(x);
}

/* Every edge; for exact bins of integers, rounded up. The caller frees them. */
static long double *edges_of(const call *c)
{
    uint64_t bins = c->k;
    long double *edges = allocate((bins + 1) * sizeof *edges);
    if (c->primitive == &histogram_edges) {
        for (uint64_t i = 0; i <= bins; i++)
            edges[i] = exact_at(c->arg[IN2], i);
        return edges;
    }
    long double low = exact_at(c->arg[SCALAR], 0), high = exact_at(c->arg[STEP], 0);
    bool is_exact = !is_float(c->type) && is_whole(low) && is_whole(high);
    whole start = is_exact ? (whole)low : 0, span = is_exact ? (whole)high - start : 0;
    double step = ((double)high - (double)low) / (double)bins;
    for (uint64_t i = 0; i < bins; i++) {
        whole exact = start + (span * i + bins - 1) / bins;
        edges[i] = is_exact ? (long double)exact : (double)low + (double)i * step;
    }
    edges[bins] = is_exact ? high : (double)high;
    return edges;
}

static void model_histogram(call *c)
{
    const uint64_t bins = c->k, length = c->histogram.row_length ? c->histogram.row_length : UINT64_MAX;
    const uint64_t pitch = c->histogram.row_pitch ? c->histogram.row_pitch : length;
    long double *edges = edges_of(c);
    array *counts = c->arg[OUT];
    memset(counts->model, 0, bytes_of(counts));
    for (uint64_t i = 0; i < c->count; i++) {
        uint64_t column = i % pitch, channel = column % channels_of(c), bin = 0;
        long double x = exact_at(c->arg[IN], i);
        if (column >= length || channel >= active_channels_of(c) ||
            !(x >= edges[0] && (x < edges[bins] || (x == edges[bins] && c->histogram.closed))))
            continue;
        for (uint64_t past = bins; past - bin > 1;)
            *(edges[(bin + past) / 2] <= x ? &bin : &past) = (bin + past) / 2;
        bin = channel * bins + (x == edges[bins] ? bins - 1 : bin);
        put_bits(counts, bin, get_bits(counts, bin) + 1);
    }
    free(edges);
}

static int ascending(const void *a, const void *b)
{
    return (*(const long double *)a > *(const long double *)b) -
           (*(const long double *)a < *(const long double *)b);
}

/* Two ends: ordinary, as wild as the samples' type allows, or only a few of its values apart. */
static void draw_range(const call *c, long double ends[2])
{
    uint64_t style = c->flags & SPECIALS ? random_below(4) : 0, bits = random_item(c->type, true);
    ends[0] = (long double)random_below(300) / 3 - 50;
    ends[1] = ends[0] + 1 + (long double)random_size(one_in(2) ? 300 : 1 << 30);
    if (style > 0) {
        ends[0] = exact(c->type, bits);
        ends[1] = exact(c->type, style == 1 ? bits + random_size(1000) : random_item(c->type, true));
    }
    if (!(fabsl(ends[0]) + fabsl(ends[1]) <= DBL_MAX))
        draw_range(c, ends);
    qsort(ends, 2, sizeof *ends, ascending);
}

static void generate_bounds(call *c)
{
    long double ends[2];
    do {
        draw_range(c, ends);
        put_nearest(c->arg[SCALAR], 0, ends[0]);
        put_nearest(c->arg[STEP], 0, ends[1]);
    } while (!isfinite(exact_at(c->arg[STEP], 0) - exact_at(c->arg[SCALAR], 0)));
}

static void generate_edges(call *c)
{
    array *a = c->arg[IN2];
    long double ends[2], *edges = allocate(a->count * sizeof *edges);
    draw_range(c, ends);
    bool bunches = one_in(3), has_outliers = c->flags & SPECIALS && one_in(2);
    for (uint64_t i = 0; i < a->count; i++) {
        edges[i] = ends[0] + (ends[1] - ends[0]) * (bunches ? pow(random_unit(), 9) : random_unit());
        long double outlier =
            has_outliers && one_in(1 + a->count / 4) ? exact(a->type, random_item(a->type, true)) : NAN;
        edges[i] = isnan(outlier) ? edges[i] : outlier;
    }
    qsort(edges, a->count, sizeof *edges, ascending);
    for (uint64_t i = 0; i < a->count; i++)
        put_nearest(a, i, edges[i]);
    free(edges);
}

/* Samples lie in the bins, on and next to the edges, and anywhere. With HALF_EQUAL or ALL_EQUAL, that many
 * repeat one of the first three, whichever belongs to the same third of the array. */
static void generate_histogram(call *c)
{
    (c->primitive == &histogram_edges ? generate_edges : generate_bounds)(c);
    long double *edges = edges_of(c);
    array *in = c->arg[IN];
    for (uint64_t i = 0; i < c->count; i++) {
        uint64_t bin = random_below(c->k), kind = random_below(64);
        if (i >= 3 && (c->keys == ALL_EQUAL || (c->keys == HALF_EQUAL && one_in(2)))) {
            copy_item(in, i, in, 3 * i / c->count);
        } else if (kind == 0 && c->flags & SPECIALS && i >= 3) {
            put_bits(in, i, random_item(c->type, true));
        } else if (kind < 16 && i >= 3) {
            put_nearest(in, i, edges[kind == 1 ? 0 : kind == 2 ? c->k : bin]);
            put_bits(in, i, get_bits(in, i) + random_below(3) - 1);
        } else {
            put_nearest(in, i, edges[bin] + (edges[bin + 1] - edges[bin]) * random_unit());
        }
    }
    free(edges);
}

call random_histogram(const primitive *p, uint64_t count, uint64_t bins)
{
    return (call){p,
                  CPRIM_I8 + random_below(CPRIM_F64),
                  PICK(index_types),
                  one_in(2) ? CPRIM_I8 + random_below(CPRIM_F64) : CPRIM_NO_TYPE,
                  .count = count,
                  .k = bins,
                  .histogram.closed = one_in(2)};
}

static const char *const names[SLOTS] = {
    [IN] = "in", [IN2] = "edges", [SCALAR] = "low", [STEP] = "high", [OUT] = "counts"};

enum { COUNTING = SPECIALS | HOST_SCALARS | LIVE };

const primitive histogram_even = {"histogram_even",   names,         COUNTING,       create_histogram,
                                  generate_histogram, run_histogram, model_histogram};
const primitive histogram_edges = {"histogram_edges",  names,         COUNTING,       create_histogram,
                                   generate_histogram, run_histogram, model_histogram};
