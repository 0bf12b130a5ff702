/* Live counts. The sweeps of each primitive draw them too, as one of its variations. */
#include "harness/harness.h"

static void sweep_samples(const primitive *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sweep_live(sample_of(list[i], 0));
}

static void folds(void)
{
    static const primitive *const list[] = {&reduce, &argmin, &inclusive_scan, &exclusive_scan};
    sweep_samples(list, LENGTH(list));
}

static void orderings(void)
{
    static const primitive *const list[] = {&sort, &sort_pairs, &argsort, &topk, &topk_pairs, &merge_pairs};
    sweep_samples(list, LENGTH(list));
}

static void moves(void)
{
    static const primitive *const list[] = {&adjacent_difference, &transform, &gather, &scatter};
    sweep_samples(list, LENGTH(list));
}

static const point points[] = {
    {"reductions and scans", folds, 0},
    {"sorts, top-k and merge", orderings, 0},
    {"differences and moves", moves, 0},
};
TEST_MAIN(points)
