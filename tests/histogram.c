/* Histograms. */
#include "harness/harness.h"

#include <float.h>

static const primitive *const histograms[] = {&histogram_even, &histogram_edges};

static void types(void)
{
    for (EACH(p, histograms))
        for (EACH_TYPE(type))
            for (EACH_TYPE(other))
                for (uint64_t i = scaled(type == other ? 4 : 1) * (on_standin() ? 1 : 4); i > 0; i--) {
                    call spec = random_histogram(*p, 300 + random_size(1000), 1 + random_size(700));
                    spec.type = type;
                    spec.other = other;
                    spec.flags = one_in(2) ? SPECIALS : 0;
                    check_varied(spec);
                }
}

static void sizes(void)
{
    sweep_sizes((call){&histogram_even, CPRIM_F32, CPRIM_U32, .k = 100});
    for (uint64_t i = scaled(20); i > 0; i--)
        check_varied(random_histogram(PICK(histograms), random_size(100000), 1 + random_size(3000)));
}

/* Enough samples for a block to keep a counter for each bin, and for some counters to pass 16 bits. */
static void many_bins(void)
{
    static const uint64_t bin_counts[] = {16384, 16385, 58000, 65536, 117000, 300000};
    static const cprim_type sample_types[] = {CPRIM_F32, CPRIM_I32, CPRIM_U16,
                                              CPRIM_F64, CPRIM_I64, CPRIM_U8};
    for (EACH(bins, bin_counts))
        for (EACH(p, histograms)) {
            call spec = random_histogram(*p, on_real_gpu() ? 1200000 : 70000, *bins);
            spec.type = PICK(sample_types);
            spec.keys = one_in(2) ? HALF_EQUAL : ASSORTED;
            check_varied(spec);
        }
    for (uint64_t bins = 65536; bins <= 262144; bins *= 4)
        check_case((call){&histogram_even, CPRIM_F32, CPRIM_U32, .count = on_real_gpu() ? 9000000 : 650000,
                          .k = bins, .keys = ALL_EQUAL});
    if (!on_standin())
        check_case((call){&histogram_even, CPRIM_I32, CPRIM_I64, .count = 2500000, .k = 1 << 20});
}

/* On a GPU, two 16-bit counters share a word. Enough samples fall in such a pair for both to wrap. */
static void wrapping_counters(void)
{
    enum { BINS = 70000 };
    const uint64_t count = on_real_gpu() ? 50000000 : 1200000;
    uint32_t *items = allocate(count * sizeof *items);
    int64_t *counts = allocate(BINS * sizeof *counts);
    for (uint64_t i = 0; i < count; i++)
        items[i] = 1000 + (uint32_t)random_below(2) + (one_in(20) ? (uint32_t)random_below(BINS - 1001) : 0);
    const int bounds[] = {0, BINS};
    EXPECT_OK(cprim_histogram_even(context, CPRIM_IN(items, count), CPRIM_OUT(counts, BINS),
                                   CPRIM_IN(bounds, 1), CPRIM_IN(bounds + 1, 1), nullptr));
    for (uint64_t i = 0; i < count; i++)
        counts[items[i]]--;
    for (int bin = 0; bin < BINS; bin++)
        EXPECT(counts[bin] == 0);
    free(items);
    free(counts);
}

/* Some of these ranges begin below the type's lowest value, or end above its highest. */
static void bins_of_a_power_of_two(void)
{
    enum { COUNT = 3000, MOST_BINS = 300 };
    for (cprim_type type = CPRIM_I16; type <= CPRIM_U32; type++)
        for (unsigned shift = 0; shift <= 8 * size_of(type); shift++) {
            const int64_t bins = 1 + (int64_t)random_size(shift < 24 ? MOST_BINS - 1 : 3),
                          span = bins << shift;
            const int64_t low = (int64_t)random_below(1000) - (one_in(2) ? span / 2 : 500), high = low + span;
            const bool closed = one_in(2);
            array *items = new_array(type, COUNT, HOME, 0, false);
            int64_t counts[MOST_BINS], wanted[MOST_BINS] = {};
            for (uint64_t i = 0; i < COUNT; i++) {
                const int64_t edge = low + ((int64_t)random_below((uint64_t)bins + 1) << shift);
                put_bits(items, i, one_in(4) ? random_bits() : (uint64_t)edge + random_below(3) - 1);
                const int64_t x = (int64_t)get(items, i, CPRIM_I64).integer;
                if (x >= low && x < high + closed)
                    wanted[(x - low - (x == high)) >> shift]++;
            }
            upload_array(items);
            EXPECT_OK(cprim_histogram_even(context, in_of(items), CPRIM_OUT(counts, bins), CPRIM_IN(&low, 1),
                                           CPRIM_IN(&high, 1), &(cprim_histogram_options){.closed = closed}));
            if (memcmp(counts, wanted, (size_t)bins * sizeof *counts) != 0)
                fail("%s over [%" PRId64 ", %" PRId64 ") in %" PRId64 " bins", type_name(type), low, high,
                     bins);
            free_array(items);
        }
}

static void images(void)
{
    for (uint64_t i = scaled(50); i > 0; i--) {
        call spec =
            random_histogram(PICK(histograms), random_size(i % 10 ? 20000 : 300000), 1 + random_size(2000));
        cprim_histogram_options *layout = &spec.histogram;
        spec.type = one_in(2) ? CPRIM_U8 : spec.type;
        layout->channels = (uint16_t)random_below(one_in(3) ? 33 : 5);
        layout->active_channels = (uint16_t)random_below(layout->channels + 1U);
        layout->row_length = one_in(3) ? 0 : 1 + random_size(spec.count);
        layout->row_pitch = layout->row_length && !one_in(4) ? layout->row_length + random_size(1000) : 0;
        check_varied(spec);
    }
    check_case((call){&histogram_even, CPRIM_U8, CPRIM_U32, .count = scaled(400000), .k = 256,
                      .histogram = {.channels = 4, .active_channels = 3}});
    check_case((call){&histogram_even, CPRIM_I8, CPRIM_U32, .count = 500, .k = 7,
                      .histogram = {.row_length = 20, .row_pitch = UINT64_MAX}});
}

static void live_counts(void)
{
    sweep_live((call){&histogram_even, CPRIM_I32, CPRIM_U32, .k = 50});
    sweep_live((call){&histogram_edges, CPRIM_U8, CPRIM_I64, CPRIM_I32, .k = 9,
                      .histogram = {.channels = 3, .row_length = 300, .row_pitch = 320}});
}

#define SCALAR_OF(type, value) CPRIM_IN((type[]){value}, 1)

/* Each sample must fall in the bin listed for it, or in none for -1. */
static void expect_bins(cprim_in in, cprim_in low, cprim_in high, bool closed, size_t bins, const int *wanted)
{
    uint32_t *counts = allocate(bins * sizeof *counts);
    memset(counts, 0xFF, bins * sizeof *counts);
    EXPECT_OK(cprim_histogram_even(context, in, CPRIM_OUT(counts, bins), low, high,
                                   &(cprim_histogram_options){.closed = closed}));
    for (uint64_t i = 0; i < in.count; i++)
        if (wanted[i] >= 0)
            counts[wanted[i]]--;
    for (size_t bin = 0; bin < bins; bin++)
        if (counts[bin])
            fail("%s samples in %zu bins: bin %zu is off by %d", type_name(in.type), bins, bin,
                 (int)counts[bin]);
    free(counts);
}

static void known_bins(void)
{
    const cprim_in zero = SCALAR_OF(int, 0), one = SCALAR_OF(int, 1);
    int *ramp = allocate(65536 * sizeof *ramp);
    for (int i = 0; i < 65536; i++)
        ramp[i] = i;
    expect_bins(CPRIM_IN(ramp, 10), zero, SCALAR_OF(int, 10), false, 4,
                (int[]){0, 0, 0, 1, 1, 2, 2, 2, 3, 3});
    expect_bins(CPRIM_IN(ramp, 65536), zero, SCALAR_OF(int, 65536), false, 65536, ramp);
    free(ramp);

    const int16_t shorts[] = {-32768, 0, 32766, 32767};
    expect_bins(CPRIM_IN(shorts, 4), CPRIM_IN(shorts, 1), CPRIM_IN(shorts + 3, 1), false, 100,
                (int[]){0, 50, 99, -1});
    const cprim_bf16 near_one[] = {{0x3F7D}, {0x3F7E}, {0x3F7F}, {0x3F80}, {0x7FC0}};
    expect_bins(CPRIM_IN(near_one, 5), zero, one, false, 300, (int[]){296, 297, 298, -1, -1});
    expect_bins(CPRIM_IN(near_one, 5), zero, one, true, 300, (int[]){296, 297, 298, 299, -1});
    expect_bins(SCALAR_OF(double, 0), SCALAR_OF(int, -1), one, false, 10, (int[]){5});

    const uint8_t bytes[] = {0, 1, 255};
    expect_bins(CPRIM_IN(bytes, 3), zero, SCALAR_OF(int, 256), false, 256, (int[]){0, 1, 255});
    expect_bins(CPRIM_IN(bytes, 3), SCALAR_OF(float, -0.5F), SCALAR_OF(double, 254.5), false, 255,
                (int[]){0, 1, -1});
    expect_bins(CPRIM_IN(bytes, 3), one, one, true, 4, (int[]){-1, 3, -1});
    const uint64_t words[] = {0, UINT64_MAX / 3, UINT64_MAX / 3 + 1, UINT64_MAX};
    const cprim_in past_words = SCALAR_OF(double, 0x1p64);
    expect_bins(CPRIM_IN(words, 4), zero, past_words, false, 3, (int[]){0, 0, 1, 2});
    expect_bins(CPRIM_IN(words, 4), zero, CPRIM_IN(words + 3, 1), true, 3, (int[]){0, 1, 1, 2});
    expect_bins(CPRIM_IN(words, 4), SCALAR_OF(int64_t, INT64_MIN), past_words, false, 3, (int[]){1, 1, 1, 2});
}

static void twenty_million_bins(void)
{
    enum { SAMPLES = 1000000, BINS = 20 * SAMPLES };
    int *items = allocate(SAMPLES * sizeof *items);
    for (int i = 0; i < SAMPLES; i++)
        items[i] = 20 * i;
    size_t need = SIZE_MAX;
    EXPECT_OK(cprim_workspace_query_begin(context));
    EXPECT_OK(cprim_histogram_even(context, CPRIM_IN(items, SAMPLES), CPRIM_OUT_AS(nullptr, BINS, CPRIM_U32),
                                   SCALAR_OF(int, 0), SCALAR_OF(int, BINS), nullptr));
    EXPECT_OK(cprim_workspace_query_end(context, &need));
    EXPECT(need <= BINS * sizeof(uint32_t));
    expect_bins(CPRIM_IN(items, SAMPLES), SCALAR_OF(int, 0), SCALAR_OF(int, BINS), false, BINS, items);
    free(items);
}

static void bad_bounds_and_edges(void)
{
    static const double bounds[][2] = {{2, 1}, {NAN, 1}, {0, NAN}, {0, INFINITY}, {-DBL_MAX, DBL_MAX}};
    for (EACH(pair, bounds))
        for (unsigned flags = 0; flags <= HOST_SCALARS; flags += HOST_SCALARS) {
            call *c = prepare((call){&histogram_even, one_in(2) ? CPRIM_F32 : CPRIM_I32, CPRIM_U32, CPRIM_F64,
                                     .count = random_size(10000), .k = 10, .flags = flags});
            put_real(c->arg[SCALAR], 0, (*pair)[0]);
            put_real(c->arg[STEP], 0, (*pair)[1]);
            check_data_fault(c);
            release(c);
        }
    for (int i = 0; i < 12; i++) {
        call spec =
            random_histogram(&histogram_edges, i % 4 ? random_size(10000) : 0, 1 + random_size(40000));
        spec.other = CPRIM_F64;
        call *c = prepare(spec);
        uint64_t bin = random_below(c->k);
        if (i % 3 == 0)
            generate_items(c->arg[IN2], true);
        put_real(c->arg[IN2], bin, i % 2 ? NAN : 1e300);
        put_real(c->arg[IN2], bin + 1, 0);
        check_data_fault(c);
        release(c);
    }
}

static void refusals(void)
{
    static const struct {
        cprim_histogram_options options;
        uint64_t counts, edges;
        const char *culprit;
    } cases[] = {{{.channels = 33}, 33, 2, "channels"},
                 {{.channels = 2, .active_channels = 3}, 3, 2, "active_channels"},
                 {{.row_length = 5, .row_pitch = 4}, 1, 2, "row_length"},
                 {{.row_pitch = 4}, 1, 2, "row_length"},
                 {{.channels = 3}, 4, 2, "counts"},
                 {{0}, 0, 1, "counts"},
                 {{0}, UINT64_C(1) << 31, 2, "counts"},
                 {{0}, 3, 3, "edges"}};
    const int items[8] = {0};
    int counts[40] = {77};
    for (EACH(bad, cases))
        if (EXPECT_STATUS(cprim_histogram_edges(context, CPRIM_IN(items, 8), CPRIM_IN(items, bad->edges),
                                                CPRIM_OUT(counts, bad->counts), &bad->options),
                          CPRIM_ERROR_ARGUMENT))
            expect_message(context, bad->culprit);
    EXPECT(counts[0] == 77);
}

static const point points[] = {
    {"each type of samples, bounds and edges", types, 0},
    {"integer bins whose width is a power of two", bins_of_a_power_of_two, 0},
    {"sizes", sizes, 0},
    {"many bins, and samples that share a few", many_bins, 0},
    {"counts that pass 16 bits", wrapping_counters, 0},
    {"channels and rows", images, 0},
    {"live counts", live_counts, 0},
    {"known bins", known_bins, 0},
    {"twenty million bins", twenty_million_bins, 0},
    {"bad bounds and edges", bad_bounds_and_edges, 0},
    {"bad options and lengths", refusals, NO_KERNELS},
};
TEST_MAIN(points)
