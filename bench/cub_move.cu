// The small movers: CUB's transform, and Thrust for the rest.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_transform.cuh>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/gather.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>

namespace
{

template <class U>
struct convert {
    template <class T>
    __host__ __device__ U operator()(T item) const
    {
        return U(item);
    }
};

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_transform && Op == CPRIM_CONVERT) {
        OFFER_CUB(DeviceTransform::Transform, in<T>(job), out<U>(job), count(job), convert<U>{});
    } else if constexpr (P == P_transform) {
        OFFER_CUB(DeviceTransform::Transform, ::cuda::std::make_tuple(in<T>(job), in<T>(job, 1)), out<U>(job),
                  count(job), functor<Op, U>());
    } else if constexpr (P == P_fill) {
        OFFER_THRUST(fill_n, out<U>(job), count(job), U(FILL_PATTERN));
#if CUB_VERSION >= 300200
        OFFER_CUB(DeviceTransform::Fill, out<U>(job), count(job), U(FILL_PATTERN));
#endif
    } else if constexpr (P == P_iota) {
        OFFER_THRUST(sequence, out<U>(job), out<U>(job) + job->n);
    } else if constexpr (P == P_gather) {
        OFFER_THRUST(gather, in<I32>(job, 1), in<I32>(job, 1) + job->n, in<T>(job), out<U>(job));
    } else if constexpr (P == P_scatter) {
        OFFER_THRUST(scatter, in<T>(job), in<T>(job) + job->n, in<I32>(job, 1), out<U>(job));
    }
}

} // namespace
