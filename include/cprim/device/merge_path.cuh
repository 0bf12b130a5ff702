/* Where a merge of two sorted sequences stands after `outputs` items: how many of them came from a.
 *
 * b_goes_first(i, j) says whether b[j] is merged before a[i]; in a stable merge, whether b[j] < a[i]. It only
 * sees indices in range, and even unsorted input gives a split that lies inside both sequences. */
#ifndef CPRIM_DEVICE_MERGE_PATH_CUH
#define CPRIM_DEVICE_MERGE_PATH_CUH

#include <cprim/device/warp.cuh>

/** One thread's binary search, for sequences in shared memory. */
template <typename Index, typename Order>
CPRIM_DEVICE Index cprim_merge_path(Index a_count, Index b_count, Index outputs, const Order &b_goes_first)
{
    Index low = outputs > b_count ? outputs - b_count : 0, high = outputs < a_count ? outputs : a_count;
    while (low < high) {
        Index i = low + (high - low) / 2;
        if (b_goes_first(i, outputs - 1 - i))
            high = i;
        else
            low = i + 1;
    }
    return low;
}

/** The same for global memory, where rounds of latency are the cost: each group of LANES lanes probes that
 *  many places at once, for an `outputs` of its own. The whole warp makes the call. */
template <int LANES, typename Order>
CPRIM_DEVICE uint64_t cprim_warp_merge_path(uint64_t a_count, uint64_t b_count, uint64_t outputs,
                                            const Order &b_goes_first)
{
    const uint64_t least = outputs > b_count ? outputs - b_count : 0;
    const unsigned rank = cprim_lane() % LANES;
    /* Every search starts from all of a, so that all probe the same places first, and find them in the cache.
     */
    uint64_t low = 0, high = a_count;
    while (cprim_ballot(low < high)) {
        uint64_t step = (high - low) / (LANES + 1) + 1;
        uint64_t i = low + (rank + 1) * step - 1;
        bool is_merged = i < high && i < outputs && (i < least || !b_goes_first(i, outputs - 1 - i));
        unsigned merged = cprim_leading_lanes(cprim_ballot(is_merged) >> (cprim_lane() - rank));
        low += (merged < LANES ? merged : LANES) * step;
        high = low + step - 1 < high ? low + step - 1 : high;
    }
    return low;
}

#endif
