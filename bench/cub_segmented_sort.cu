// CUB's two segmented sorts. The radix one comes second, as it is often so far behind that it is timed only
// once.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#define SEGMENTS count(job), int(job->segments), job->offsets, job->offsets + 1
#define KEYS in<T>(job), out<T>(job)
#define PAIRS KEYS, in<U>(job, 1), out<U>(job, 1)

namespace
{

const std::string radix_name = cub_name + "/radix";

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_segmented_sort) {
        OFFER_CUB(DeviceSegmentedSort::SortKeys, KEYS, SEGMENTS);
        OFFER_CUB_AS(radix_name, DeviceSegmentedRadixSort::SortKeys, KEYS, SEGMENTS);
    } else if constexpr (P == P_segmented_sort_pairs) {
        OFFER_CUB(DeviceSegmentedSort::StableSortPairs, PAIRS, SEGMENTS);
        OFFER_CUB_AS(radix_name, DeviceSegmentedRadixSort::SortPairs, PAIRS, SEGMENTS);
    }
}

} // namespace
