// CUB's merges. They take ties from the left, as cprim's do, though CUB does not promise it.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_merge.cuh>

namespace
{

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_merge)
        OFFER_CUB(DeviceMerge::MergeKeys, in<T>(job), job->split, in<T>(job) + job->split,
                  job->n - job->split, out<T>(job));
    else if constexpr (P == P_merge_pairs)
        OFFER_CUB(DeviceMerge::MergePairs, in<T>(job), in<U>(job, 1), job->split, in<T>(job) + job->split,
                  in<U>(job, 1) + job->split, job->n - job->split, out<T>(job), out<U>(job, 1));
}

} // namespace
