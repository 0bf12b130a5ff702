/* How many of 0, 1, ..., count - 1 pass a test that holds up to some point. That is a merge path which
 * ignores b. */
#ifndef CPRIM_KERNELS_BISECT_CUH
#define CPRIM_KERNELS_BISECT_CUH

#include <cprim/device/merge_path.cuh>

template <typename Index, typename Test>
CPRIM_DEVICE Index count_passing(Index count, const Test &passes)
{
    return cprim_merge_path(count, count, count, [&](Index i, Index) { return !passes(i); });
}

/* By each LANES lanes of a warp together. */
template <int LANES, typename Test>
CPRIM_DEVICE uint64_t warp_count_passing(uint64_t count, const Test &passes)
{
    return cprim_warp_merge_path<LANES>(count, count, count,
                                        [&](uint64_t i, uint64_t) { return !passes(i); });
}

#endif
