/* --tune: searches the GPU's settings one at a time, on the board's rows, and prints them as rows of
 * src/backend_cuda/tuning_table.h. A value must give the same results, and gain more than noise. */
#include "driver.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>

#include "backend_cuda/device.h"

#define KB UINT64_C(1024)
#define LEAST_GAIN 0.01

#define SMALL (BIT(12) | BIT(16) | BIT(20))
#define MIDDLE (BIT(16) | BIT(20) | BIT(24) | BIT(25))
#define LARGE (BIT(24) | BIT(25) | BIT(28))

#define REDUCE (BIT(P_reduce) | BIT(P_argmin))
#define SEGMENTED (BIT(P_segmented_reduce) | BIT(P_segmented_argmin))
#define SCAN BIT(P_inclusive_scan)
#define ELEMENTWISE (BIT(P_transform) | BIT(P_adjacent_difference))
#define MERGE (BIT(P_merge) | BIT(P_merge_pairs))
#define SELECT (BIT(P_run_length_encode) - BIT(P_select))
#define BY_KEY (BIT(P_reduce_by_key) | BIT(P_scan_by_key))
#define SORT (BIT(P_sort) | BIT(P_sort_pairs))

enum { MOST_VALUES = 8 };

typedef struct setting {
    const char *name;
    size_t offset;
    uint64_t primitives, sizes;
    uint64_t values[MOST_VALUES]; /* up to the first 0 */
} setting;

#define SEARCH(name, primitives, sizes, ...)                                                                 \
    {                                                                                                        \
        #name, offsetof(cprim_tuning, name), primitives, sizes,                                              \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
// NOLINTBEGIN(bugprone-macro-parentheses): a member takes none
#define SEARCH_MARKING(family, primitives)                                                                   \
    SEARCH(family.tile_bytes, primitives, LARGE, 26 * KB, 34 * KB, 44 * KB, 62 * KB),                        \
        SEARCH(family.tiles, primitives, BIT(16) | BIT(20), 128, 264, 396, 528),                             \
        SEARCH(family.fewest_thread_items, primitives, SMALL, 1, 3, 5, 7),                                   \
        SEARCH(family.one_tile_items, primitives, BIT(12), 2048, 4096),                                      \
        SEARCH(family.prefetch_bytes, primitives, LARGE, 2048 * KB, 6144 * KB, 12288 * KB)
// NOLINTEND(bugprone-macro-parentheses)

static const setting settings[] = {
    SEARCH(reduce.smallest, REDUCE, SMALL, 4 * KB, 8 * KB, 16 * KB, 32 * KB),
    SEARCH(reduce.largest, REDUCE, LARGE, 64 * KB, 128 * KB, 256 * KB, 512 * KB),
    SEARCH(reduce.tiles, REDUCE, MIDDLE, 256, 511, 1024),
    SEARCH(rows.largest, SEGMENTED, LARGE, 16 * KB, 32 * KB, 64 * KB),
    SEARCH(segmented_reduce.smallest, SEGMENTED, SMALL, 1024, 2048, 4096, 8192),
    SEARCH(segmented_reduce.tiles, SEGMENTED | BIT(P_spmv), MIDDLE, 264, 528, 1056),
    SEARCH(ragged.smallest, SEGMENTED | BIT(P_spmv), SMALL, 4 * KB, 8 * KB, 16 * KB),
    SEARCH(ragged.tiles, SEGMENTED | BIT(P_spmv), BIT(20), 128, 256, 512),
    SEARCH(ragged_steps, SEGMENTED | BIT(P_spmv), BIT(20), 1 << 18, 1 << 21),
    SEARCH(scan.smallest, SCAN, SMALL, 4 * KB, 8 * KB, 16 * KB),
    SEARCH(scan.largest, SCAN, LARGE, 32 * KB, 40 * KB, 48 * KB, 64 * KB),
    SEARCH(scan.tiles, SCAN, MIDDLE, 128, 256, 512),
    SEARCH(elementwise.largest, ELEMENTWISE, LARGE, 4 * KB, 8 * KB, 12 * KB, 16 * KB),
    SEARCH(elementwise.tiles, ELEMENTWISE, MIDDLE, 256, 512, 1024),
    SEARCH(direct_bytes, BIT(P_transform), EVERY_SIZE, 1, 512 * KB, 8192 * KB, 4096 * KB * KB),
    SEARCH(single_move_items, BIT(P_gather) | BIT(P_scatter), SMALL, 1, 1 << 18, 1 << 20),
    SEARCH(difference_in_place.largest, BIT(P_adjacent_difference), LARGE, 16 * KB, 24 * KB, 32 * KB),
    SEARCH(fill.largest, BIT(P_fill), LARGE, 512, 1024, 2048, 4096),
    SEARCH(fill.tiles, BIT(P_fill), MIDDLE, 128, 256, 512, 1024),
    SEARCH(merge.smallest, MERGE, SMALL, 4 * KB, 8 * KB),
    SEARCH(merge.largest, MERGE, LARGE, 32 * KB, 40 * KB, 48 * KB),
    SEARCH(merge.tiles, MERGE, BIT(20), 128, 256, 512),
    SEARCH_MARKING(select, SELECT),
    SEARCH_MARKING(run_length, BIT(P_run_length_encode)),
    SEARCH_MARKING(by_key, BY_KEY),
    SEARCH(sort.compared_items, SORT, BIT(12), 2048, 4096),
    SEARCH(sort.first_run_shift, SORT, BIT(12) | BIT(16), 7, 8),
    SEARCH(sort.most_pass_shift, SORT, BIT(12) | BIT(16), 3, 4),
    SEARCH(sort.ranked_items, SORT, BIT(16), 1 << 14, 1 << 17),
    SEARCH(sort.tile.tiles, SORT, BIT(20), 132, 264, 528),
    SEARCH(sort.job.tiles, SORT, BIT(20), 132, 264, 528),
    SEARCH(sort.chunks, SORT, BIT(20) | BIT(24), 264, 528, 1056),
    SEARCH(search.tiles, BIT(P_lower_bound) | BIT(P_upper_bound), BIT(20), 264, 528, 1056),
    SEARCH(expand_group.tiles, BIT(P_run_length_decode), BIT(20), 264, 528, 1056),
};

static cprim_tuning *tuning;

static uint64_t *value_of(const setting *s, unsigned width)
{
    return (uint64_t *)((char *)&tuning[width] + s->offset);
}

/* For each width: the jobs timed, and by value the sum of the logarithms of their change in time. */
typedef struct scores {
    unsigned jobs;
    double change[MOST_VALUES];
} scores;

static void try_values(const setting *s, bench_job *job, scores by_width[])
{
    const unsigned width = cprim_tuned_width(width_of(job->row->type));
    uint64_t *value = value_of(s, width), usual = *value;
    lay_out_job(job);
    expect_what_cprim_gives(job);
    const double usual_us = time_cprim(job);
    for (int i = 0; s->values[i]; i++) {
        *value = s->values[i];
        by_width[width].change[i] += *value == usual ? 0 : log(time_cprim(job) / usual_us);
    }
    *value = usual;
    by_width[width].jobs++;
}

static void search(const setting *s)
{
    scores by_width[CPRIM_TUNED_WIDTHS] = {};
    for (const row_spec *row = rows; row < rows + row_count; row++)
        for (int shape = 0; s->primitives & BIT(row->primitive) && shape < SHAPE_COUNT; shape++)
            for (int size = 0; row->shapes & BIT(shape) && size <= machine->largest; size++)
                if (row->sizes & s->sizes & BIT(size)) {
                    bench_job job = job_for(row, shape, size);
                    try_values(s, &job, by_width);
                }

    double gains[CPRIM_TUNED_WIDTHS] = {};
    printf("SETTING(%s", s->name);
    for (unsigned width = 0; width < CPRIM_TUNED_WIDTHS; width++) {
        const scores *score = &by_width[width];
        uint64_t *value = value_of(s, width);
        for (int i = 0; score->jobs && s->values[i]; i++)
            if (-score->change[i] / score->jobs > fmax(gains[width], LEAST_GAIN)) {
                gains[width] = -score->change[i] / score->jobs;
                *value = s->values[i];
            }
        bool is_in_kb = *value >= 4 * KB && *value % KB == 0;
        printf(", %" PRIu64 "%s", is_in_kb ? *value / KB : *value, is_in_kb ? " * KB" : "");
    }
    printf(", ...) /* gains, %%: %.0f %.0f %.0f %.0f */\n", 100 * gains[0], 100 * gains[1], 100 * gains[2],
           100 * gains[3]);
    fflush(stdout);
}

void tune(uint64_t wanted_primitives)
{
    if (machine->backend == CPRIM_BACKEND_CPU)
        die("--tune", "only a GPU has settings");
    tuning = cprim_cuda_of(context)->tuning;
    for (const setting *s = settings; s < settings + sizeof settings / sizeof *settings; s++)
        if (s->primitives & wanted_primitives)
            search(s);
}
