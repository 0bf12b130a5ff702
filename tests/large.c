/* Sizes past 2^32, and the accuracy of long float sums. These arrays are too large for a model on the host,
 * so they are written and checked a block at a time. */
#include "harness/harness.h"

/* BLOCK is odd, so an index cut to 32 bits lands out of step. */
enum { BLOCK = (1 << 23) + 135, BLOCKS = 512 };
#define COUNT ((uint64_t)BLOCK * BLOCKS)
#define PAST_32_BITS ((1ull << 32) + 5)

static uint8_t pattern[BLOCK], want[BLOCK + 256], got[BLOCK];

static void *home(size_t bytes)
{
    void *pointer;
    if (cprim_alloc(context, &pointer, bytes) != CPRIM_OK)
        bail_out("%s", cprim_last_error(context));
    return pointer;
}

static void copy(void *to, const void *from, size_t bytes)
{
    EXPECT_OK(cprim_copy(context, CPRIM_IN_AS(from, bytes, CPRIM_U8), CPRIM_OUT_AS(to, bytes, CPRIM_U8)));
}

static void repeat(uint8_t *to, const uint8_t *block, uint64_t blocks)
{
    copy(to, block, BLOCK);
    for (uint64_t b = 1; b < blocks; b++)
        copy(to + b * BLOCK, to, BLOCK);
}

static void expect_block(const uint8_t *items, uint64_t b, const uint8_t *block, const char *what)
{
    copy(got, items + b * BLOCK, BLOCK);
    if (memcmp(got, block, BLOCK) != 0)
        fail("%s: block %" PRIu64 " differs", what, b);
}

static void expect_repeats(const uint8_t *items, const uint8_t *block, const char *what)
{
    for (uint64_t b = 0; b < BLOCKS; b++)
        expect_block(items, b, block, what);
}

static void set_bytes(uint8_t *items, uint64_t count, uint8_t value)
{
    EXPECT_OK(cprim_fill(context, CPRIM_IN(&value, 1), CPRIM_OUT(items, count), nullptr));
}

static void reductions(void)
{
    uint8_t *items = home(COUNT), key = 0;
    uint64_t total = 0, index = 0;
    set_bytes(items, COUNT, 1);
    expect_repeats(items, memset(want, 1, BLOCK), "fill");
    EXPECT_OK(cprim_reduce(context, CPRIM_IN(items, PAST_32_BITS), CPRIM_OUT(&total, 1), CPRIM_SUM, nullptr));
    EXPECT(total == 4294967301);

    cprim_in all = CPRIM_IN(items, COUNT);
    copy(items + PAST_32_BITS, (uint8_t[]){0, 9, 0, 9}, 4);
    EXPECT_OK(cprim_argmin(context, all, CPRIM_OUT(&index, 1), CPRIM_OUT(&key, 1), nullptr));
    EXPECT(index == PAST_32_BITS && key == 0);
    EXPECT_OK(cprim_argmax(context, all, CPRIM_OUT(&index, 1), CPRIM_OUT(&key, 1), nullptr));
    EXPECT(index == PAST_32_BITS + 1 && key == 9);

    uint64_t offsets[] = {0, 2, PAST_32_BITS + 2, COUNT}, results[3] = {0};
    uint32_t narrow[3];
    cprim_segments segments = cprim_offsets(CPRIM_IN(offsets, 4));
    EXPECT_OK(cprim_segmented_reduce(context, all, segments, CPRIM_OUT(results, 3), CPRIM_SUM, nullptr));
    EXPECT(results[0] == 2 && results[1] == PAST_32_BITS + 7 && results[2] == COUNT - PAST_32_BITS + 5);
    EXPECT_OK(cprim_segmented_argmax(context, all, segments, CPRIM_OUT(results, 3), CPRIM_NO_OUT, nullptr));
    EXPECT(results[0] == 0 && results[1] == PAST_32_BITS - 1 && results[2] == 1);
    EXPECT_STATUS(cprim_segmented_argmin(context, all, segments, CPRIM_OUT(narrow, 3), CPRIM_NO_OUT, nullptr),
                  CPRIM_ERROR_DATA);
    EXPECT_OK(cprim_free(context, items));
}

static void row_sums(void)
{
    enum { ROWS = 65537, WIDTH = 65536 };
    uint8_t *items = home(COUNT);
    uint32_t *sums = memset(allocate(ROWS * sizeof *sums), 0xFF, ROWS * sizeof *sums);
    set_bytes(items, 1ull << 32, 0);
    set_bytes(items + (1ull << 32), WIDTH, 1);
    EXPECT_OK(cprim_segmented_reduce(context, CPRIM_IN(items, (uint64_t)ROWS * WIDTH),
                                     cprim_rows(ROWS, WIDTH, 0), CPRIM_OUT(sums, ROWS), CPRIM_SUM, nullptr));
    for (int row = 0; row < ROWS; row++)
        EXPECT(sums[row] == (row == ROWS - 1 ? WIDTH : 0));
    free(sums);
    EXPECT_OK(cprim_free(context, items));
}

static void scans_and_maps(void)
{
    /* The pattern sums to zero, so its scan repeats too. */
    uint8_t *x = home(COUNT), *y = home(COUNT);
    random_bytes(want, BLOCK);
    want[BLOCK - 1] = 0;
    for (int i = 0; i < BLOCK; i++)
        pattern[i] = (uint8_t)(want[i] - (i ? want[i - 1] : 0));
    repeat(x, pattern, BLOCKS);
    cprim_in x_in = CPRIM_IN(x, COUNT), y_in = CPRIM_IN(y, COUNT);
    cprim_out x_out = CPRIM_OUT(x, COUNT), y_out = CPRIM_OUT(y, COUNT);

    EXPECT_OK(cprim_inclusive_scan(context, x_in, y_out, CPRIM_SUM, nullptr));
    expect_repeats(y, want, "inclusive_scan");
    EXPECT_OK(cprim_adjacent_difference(context, y_in, y_out, nullptr));
    expect_repeats(y, pattern, "adjacent_difference");
    /* An exclusive scan plus its input is the inclusive one. */
    EXPECT_OK(cprim_exclusive_scan(context, x_in, x_out, CPRIM_SUM, nullptr));
    EXPECT_OK(cprim_transform(context, x_in, y_in, y_out, CPRIM_SUM, nullptr));
    expect_repeats(y, want, "exclusive_scan, then transform");
    EXPECT_OK(cprim_free(context, x));
    EXPECT_OK(cprim_free(context, y));
}

static void moves(void)
{
    uint8_t *items = home(COUNT), values[3] = {0}, replacements[3] = {201, 202, 203};
    uint64_t indices[] = {COUNT - 1, 7, PAST_32_BITS};
    EXPECT_OK(cprim_iota(context, CPRIM_OUT(items, COUNT), nullptr));
    for (size_t i = 0; i < sizeof want; i++)
        want[i] = (uint8_t)i;
    for (uint64_t b = 0; b < BLOCKS; b++)
        expect_block(items, b, want + b * BLOCK % 256, "iota");

    EXPECT_OK(cprim_scatter(context, CPRIM_IN(replacements, 3), CPRIM_IN(indices, 3), CPRIM_OUT(items, COUNT),
                            nullptr));
    EXPECT_OK(
        cprim_gather(context, CPRIM_IN(items, COUNT), CPRIM_IN(indices, 3), CPRIM_OUT(values, 3), nullptr));
    for (int i = 0; i < 3; i++) {
        copy(got, items + indices[i], 1);
        EXPECT(got[0] == replacements[i] && values[i] == replacements[i]);
    }
    EXPECT_OK(cprim_free(context, items));
}

/* Both sides have a block of each key. a's values are the pattern, and b's are its keys. */
static void merges(void)
{
    uint8_t *keys = home(COUNT / 2), *values = home(COUNT / 2);
    uint8_t *out_keys = home(COUNT), *out_values = home(COUNT);
    random_bytes(pattern, BLOCK);
    repeat(values, pattern, BLOCKS / 2);
    for (uint64_t key = 0; key < BLOCKS / 2; key++)
        set_bytes(keys + key * BLOCK, BLOCK, (uint8_t)key);
    cprim_in in = CPRIM_IN(keys, COUNT / 2);
    EXPECT_OK(cprim_merge_pairs(context, in, CPRIM_IN(values, COUNT / 2), in, in, CPRIM_OUT(out_keys, COUNT),
                                CPRIM_OUT(out_values, COUNT), nullptr));
    for (uint64_t b = 0; b < BLOCKS; b++) {
        expect_block(out_keys, b, memset(want, (int)b / 2, BLOCK), "merge_pairs' keys");
        expect_block(out_values, b, b % 2 ? want : pattern, "merge_pairs' values");
    }
    EXPECT_OK(cprim_merge(context, in, in, CPRIM_OUT(out_values, COUNT), nullptr));
    for (uint64_t b = 0; b < BLOCKS; b++)
        expect_block(out_values, b, memset(want, (int)b / 2, BLOCK), "merge");
    uint8_t *arrays[] = {keys, values, out_keys, out_values};
    for (EACH(a, arrays))
        EXPECT_OK(cprim_free(context, *a));
}

/* The keys cycle through all 256 values, so each fills two blocks of the result. */
static void byte_sort(void)
{
    uint8_t *keys = home(COUNT);
    EXPECT_OK(cprim_iota(context, CPRIM_OUT(keys, COUNT), nullptr));
    EXPECT_OK(cprim_sort(context, CPRIM_IN(keys, COUNT), CPRIM_OUT(keys, COUNT), nullptr));
    for (uint64_t b = 0; b < BLOCKS; b++)
        expect_block(keys, b, memset(want, (int)b / 2, BLOCK), "sort");
    EXPECT_OK(cprim_free(context, keys));
}

static void byte_topk(void)
{
    uint8_t *keys = home(COUNT), best[5] = {0};
    uint64_t indices[5] = {0};
    set_bytes(keys, COUNT, 1);
    set_bytes(keys + 7, 1, 8);
    copy(keys + PAST_32_BITS, (uint8_t[]){8, 0, 9}, 3);
    EXPECT_OK(
        cprim_topk(context, CPRIM_IN(keys, COUNT), CPRIM_OUT(best, 5), CPRIM_OUT(indices, 5), 5, nullptr));
    EXPECT(!memcmp(best, (uint8_t[]){9, 8, 8, 1, 1}, sizeof best));
    EXPECT(!memcmp(indices, (uint64_t[]){PAST_32_BITS + 2, 7, PAST_32_BITS, 0, 1}, sizeof indices));
    EXPECT_OK(cprim_free(context, keys));
}

static void selections(void)
{
    const uint64_t count = (1ull << 31) - 2;
    uint8_t *x = home(COUNT), *y = home(COUNT), ends[2] = {0};
    int32_t kept = 0;
    uint64_t wide = 0, places[2] = {0};
    cprim_in some = CPRIM_IN(x, count), all = CPRIM_IN(x, COUNT);
    set_bytes(x, COUNT, 7);
    EXPECT_OK(cprim_select(context, some, cprim_flagged(some), CPRIM_OUT(y, count), CPRIM_NO_OUT,
                           CPRIM_OUT(&kept, 1), nullptr));
    EXPECT(kept == 2147483646);
    EXPECT_STATUS(cprim_select(context, all, cprim_flagged(all), CPRIM_NO_OUT, CPRIM_NO_OUT,
                               CPRIM_OUT(&kept, 1), nullptr),
                  CPRIM_ERROR_DATA);

    set_bytes(x + 1, count - 2, 0);
    EXPECT_OK(cprim_select(context, some, cprim_flagged(some), CPRIM_OUT(ends, 2), CPRIM_OUT(places, 2),
                           CPRIM_OUT(&kept, 1), nullptr));
    EXPECT(kept == 2 && ends[0] == 7 && ends[1] == 7 && places[0] == 0 && places[1] == count - 1);

    /* Only the last block fails, and it ends past 2^32. */
    random_bytes(pattern, BLOCK);
    for (int i = 0; i < BLOCK; i++)
        pattern[i] |= 1;
    repeat(x, pattern, BLOCKS);
    set_bytes(x + COUNT - BLOCK, BLOCK, 0);
    set_bytes(y, COUNT, 2);
    EXPECT_OK(cprim_partition(context, all, cprim_flagged(all), CPRIM_OUT(y, COUNT), CPRIM_NO_OUT,
                              CPRIM_OUT(&wide, 1), nullptr));
    EXPECT(wide == COUNT - BLOCK);
    for (uint64_t b = 0; b < BLOCKS; b++)
        expect_block(y, b, b < BLOCKS - 1 ? pattern : memset(want, 0, BLOCK), "partition");
    EXPECT_OK(cprim_free(context, x));
    EXPECT_OK(cprim_free(context, y));
}

static void long_runs(void)
{
    uint8_t *items = home(COUNT), keys[2] = {0};
    uint64_t lengths[2] = {0}, offsets[2] = {0}, runs = 0;
    uint32_t narrow;
    cprim_in one_run = CPRIM_IN(items, (1ull << 32) + 1), all = CPRIM_IN(items, COUNT);
    cprim_out count = CPRIM_OUT(&runs, 1);
    set_bytes(items, COUNT, 3);
    EXPECT_OK(cprim_run_length_encode(context, one_run, CPRIM_OUT(keys, 1), CPRIM_OUT(lengths, 1),
                                      CPRIM_NO_OUT, count, nullptr));
    EXPECT(runs == 1 && keys[0] == 3 && lengths[0] == 4294967297);
    EXPECT_STATUS(cprim_run_length_encode(context, one_run, CPRIM_NO_OUT, CPRIM_OUT(&narrow, 1), CPRIM_NO_OUT,
                                          count, nullptr),
                  CPRIM_ERROR_DATA);

    set_bytes(items + PAST_32_BITS, COUNT - PAST_32_BITS, 5);
    EXPECT_OK(cprim_run_length_encode(context, all, CPRIM_NO_OUT, CPRIM_NO_OUT, CPRIM_OUT(offsets, 2), count,
                                      nullptr));
    EXPECT(runs == 2 && offsets[0] == 0 && offsets[1] == PAST_32_BITS);
    EXPECT_OK(cprim_reduce_by_key(context, all, all, CPRIM_OUT(keys, 2), CPRIM_OUT(lengths, 2), count,
                                  CPRIM_SUM, nullptr));
    EXPECT(runs == 2 && keys[1] == 5 && lengths[0] == 3 * PAST_32_BITS &&
           lengths[1] == 5 * (COUNT - PAST_32_BITS));

    const uint64_t bounds[] = {1, PAST_32_BITS + 2, COUNT};
    EXPECT_OK(cprim_segmented_scan(context, all, cprim_offsets(CPRIM_IN(bounds, 3)), CPRIM_OUT(items, COUNT),
                                   CPRIM_SUM, nullptr));
    copy(got, items + PAST_32_BITS - 1, 5);
    EXPECT(!memcmp(got, (uint8_t[]){12, 17, 22, 5, 10}, 5));
    EXPECT_OK(cprim_free(context, items));
}

static void check_accuracy(bool constant, bool as_segment)
{
    enum { TOTAL = 1 << 28, PART = 1 << 21 };
    float *in = home(TOTAL * sizeof *in), *out = home(TOTAL * sizeof *out), sum = 0;
    float *x = allocate(PART * sizeof *x), *running = allocate(PART * sizeof *running);
    for (size_t at = 0; at < TOTAL; at += PART) {
        for (size_t i = 0; i < PART; i++)
            x[i] = constant ? 0.1f : (float)random_unit();
        copy(in + at, x, PART * sizeof *x);
    }
    EXPECT_OK(cprim_reduce(context, CPRIM_IN(in, TOTAL), CPRIM_OUT(&sum, 1), CPRIM_SUM, nullptr));
    cprim_in items = CPRIM_IN(in, TOTAL);
    EXPECT_OK(as_segment ? cprim_segmented_scan(context, items, cprim_rows(1, TOTAL, 0),
                                                CPRIM_OUT(out, TOTAL), CPRIM_SUM, nullptr)
                         : cprim_inclusive_scan(context, items, CPRIM_OUT(out, TOTAL), CPRIM_SUM, nullptr));

    double truth = 0; /* exact, as these sums need at most 52 bits */
    uint64_t strays = 0;
    for (size_t at = 0; at < TOTAL; at += PART) {
        copy(x, in + at, PART * sizeof *x);
        copy(running, out + at, PART * sizeof *x);
        for (size_t i = 0; i < PART; i++) {
            truth += x[i];
            strays += !(fabs(running[i] - truth) <= 1e-5 * truth);
        }
    }
    if (strays || !(fabs(sum - truth) <= 1e-5 * truth))
        fail("the sum is %.9g for %.9g, and %" PRIu64 " prefixes stray", sum, truth, strays);
    free(x);
    free(running);
    EXPECT_OK(cprim_free(context, in));
    EXPECT_OK(cprim_free(context, out));
}

static void histograms(void)
{
    uint8_t *items = home(PAST_32_BITS);
    const int bounds[] = {0, 2, 4};
    uint64_t counts[2] = {0};
    set_bytes(items, PAST_32_BITS, 1);
    copy(items + PAST_32_BITS - 1, (uint8_t[]){3}, 1);
    cprim_in all = CPRIM_IN(items, PAST_32_BITS), edges = CPRIM_IN(bounds, 3);
    EXPECT_OK(cprim_histogram_even(context, all, CPRIM_OUT(counts, 2), CPRIM_IN(bounds, 1),
                                   CPRIM_IN(bounds + 2, 1), nullptr));
    EXPECT(counts[0] == PAST_32_BITS - 1 && counts[1] == 1);
    uint64_t place = 0;
    EXPECT_OK(cprim_find(context, all, cprim_compared(CPRIM_EQUAL, CPRIM_IN((uint8_t[]){3}, 1)),
                         CPRIM_OUT(&place, 1), nullptr));
    EXPECT(place == PAST_32_BITS - 1);
    EXPECT_STATUS(cprim_histogram_edges(context, all, edges, CPRIM_OUT_AS(counts, 2, CPRIM_U32), nullptr),
                  CPRIM_ERROR_DATA);

    /* One more than an i32 holds, and then just as many. */
    all.count = (uint64_t)INT32_MAX + 1;
    EXPECT_STATUS(cprim_histogram_edges(context, all, edges, CPRIM_OUT_AS(counts, 2, CPRIM_I32), nullptr),
                  CPRIM_ERROR_DATA);
    int32_t narrow[2] = {0};
    copy(items, (uint8_t[]){3}, 1);
    EXPECT_OK(cprim_histogram_edges(context, all, edges, CPRIM_OUT(narrow, 2), nullptr));
    EXPECT(narrow[0] == INT32_MAX && narrow[1] == 1);
    EXPECT_OK(cprim_free(context, items));
}

static void accuracy(void)
{
    for (int kind = 0; kind < 4; kind++)
        check_accuracy(kind % 2, kind / 2);
}

/* The sources are a byte past an aligned address, and the destinations 3 bytes. */
static void long_buffers(void)
{
    const uint64_t longest = (1ull << 32) + 3;
    uint8_t *from = home(COUNT), *to = home(COUNT + 2);
    random_bytes(pattern, BLOCK);
    repeat(from, pattern, BLOCKS);
    set_bytes(to, COUNT + 2, 0xEE);
    const uint8_t *sources[] = {from + 1, from + longest + 1, from + 1};
    uint8_t *destinations[] = {to + 1, to + longest + 3, to + 3};
    uint64_t sizes[] = {0, 1, longest};
    EXPECT_OK(cprim_batch_copy(context, CPRIM_POINTERS(sources, 3), CPRIM_POINTERS(destinations, 3),
                               CPRIM_IN(sizes, 3), nullptr));
    for (uint64_t b = 0; b < BLOCKS; b++) {
        memcpy(want, pattern, BLOCK);
        want[0] = b ? want[0] : 0xEE;
        if (b == BLOCKS - 1)
            memset(want + (longest + 2) % BLOCK, 0xEE, COUNT - longest - 2);
        expect_block(to + 2, b, want, "batch_copy");
    }
    copy(got, to, 2);
    EXPECT(got[0] == 0xEE && got[1] == 0xEE);
    EXPECT_OK(cprim_free(context, from));
    EXPECT_OK(cprim_free(context, to));
}

static void long_runs_and_searches(void)
{
    uint8_t *items = home(COUNT), values[] = {1, 7, 2, 4}, needles[] = {4, 0, 2, 3, 1};
    uint64_t lengths[] = {BLOCK, 0, PAST_32_BITS - BLOCK, COUNT - PAST_32_BITS}, total = 0, found[5];
    EXPECT_OK(cprim_run_length_decode(context, CPRIM_IN(values, 4), CPRIM_IN(lengths, 4),
                                      CPRIM_OUT(items, COUNT), CPRIM_OUT(&total, 1), nullptr));
    EXPECT(total == COUNT);
    for (uint64_t b = 0; b < BLOCKS; b++) {
        memset(want, b ? 2 : 1, BLOCK);
        if (b == BLOCKS - 1)
            memset(want + PAST_32_BITS % BLOCK, 4, COUNT - PAST_32_BITS);
        expect_block(items, b, want, "run_length_decode");
    }
    EXPECT_OK(cprim_upper_bound(context, CPRIM_IN(items, COUNT), CPRIM_IN(needles, 5), CPRIM_OUT(found, 5),
                                nullptr));
    EXPECT(!memcmp(found, (uint64_t[]){COUNT, 0, PAST_32_BITS, PAST_32_BITS, BLOCK}, sizeof found));
    EXPECT_STATUS(cprim_run_length_decode(context, CPRIM_IN(values, 4), CPRIM_IN(lengths, 4),
                                          CPRIM_OUT(items, COUNT), CPRIM_OUT(&(uint32_t){0}, 1), nullptr),
                  CPRIM_ERROR_DATA);
    EXPECT_OK(cprim_free(context, items));
}

static const point points[] = {
    {"fill, reduce, argmin and argmax past 2^32 items", reductions, HEAVY},
    {"sums of 65537 rows of 65536", row_sums, HEAVY},
    {"scans, adjacent difference and transform past 2^32 items", scans_and_maps, HEAVY},
    {"iota, scatter and gather past 2^32 items", moves, HEAVY},
    {"merge and merge_pairs past 2^32 items", merges, HEAVY},
    {"batch copy of 0, 1 and 2^32 + 3 bytes at odd addresses", long_buffers, HEAVY},
    {"run-length decode and search past 2^32 items", long_runs_and_searches, HEAVY},
    {"sort past 2^32 items", byte_sort, HEAVY},
    {"top-k past 2^32 items", byte_topk, HEAVY},
    {"select and partition of 2^31 items and more", selections, HEAVY},
    {"runs and segments longer than 2^32 items", long_runs, HEAVY},
    {"histograms and find past 2^32 items, and counts too large for their type", histograms, HEAVY},
    {"GPU memory runs out", check_exhaustion, HEAVY | GPU_ONLY},
    {"sums of 2^28 f32 stay within 1e-5", accuracy, HEAVY},
};
TEST_MAIN(points)
