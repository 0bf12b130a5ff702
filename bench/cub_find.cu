// CUB has no find, so this is its reduction. Thrust's find_if waits for the GPU, which the timer does not
// allow.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace
{

template <class T>
struct place_if_passing {
    const T *items;
    is_below<T> passes;

    __device__ U32 operator()(U32 i) const { return passes(items[i]) ? i : ~0U; }
};

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_find)
        OFFER_CUB(DeviceReduce::TransformReduce, thrust::counting_iterator<U32>(0), out<U32>(job), count(job),
                  functor<CPRIM_MIN>(), place_if_passing<T>{in<T>(job), job}, ~0U);
}

} // namespace
