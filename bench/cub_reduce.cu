// CUB's reductions, whole and per segment.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/tabulate_output_iterator.h>

namespace
{

// Stores CUB's pairs as cprim's two arrays. CUB marks an empty segment with the type's largest value.
template <class T, class U>
struct store_minimum {
    static constexpr T none = std::numeric_limits<T>::max();
    U *indices;
    T *keys;

    __host__ __device__ void operator()(ptrdiff_t segment, cub::KeyValuePair<int, T> found) const
    {
        indices[segment] = found.value == none ? -1 : found.key;
        if (found.value != none)
            keys[segment] = found.value;
    }
};

template <class T, class U, cprim_op Op>
void segmented_reduce(bench_job *job)
{
    with_scratch(job, [=](void *scratch, size_t &bytes) {
        auto reduce = [&](auto... segments) {
            return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, in<T>(job), out<U>(job), job->segments,
                                                      segments..., functor<Op>(), identity<U, Op>);
        };
#if CUB_VERSION >= 300100
        if (job->row_length)
            return reduce(int(job->row_length));
#endif
        return reduce(job->offsets, job->offsets + 1);
    });
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_reduce) {
        OFFER_CUB(DeviceReduce::Reduce, in<T>(job), out<U>(job), count(job), functor<Op, operand_for<T, U>>(),
                  identity<U, Op>);
        if constexpr (sizeof(U) < sizeof(int))
            OFFER_CUB(DeviceReduce::Reduce, in<T>(job), out<U>(job), count(job), functor<Op, U>(),
                      identity<U, Op>);
    } else if constexpr (P == P_argmin) {
        OFFER_CUB(DeviceReduce::ArgMin, in<T>(job), out<T>(job, 1), out<U>(job), I64(job->n));
    } else if constexpr (P == P_segmented_reduce) {
        add_contender(peers, cub_name.c_str(), segmented_reduce<T, U, Op>);
    } else if constexpr (P == P_segmented_argmin) {
        OFFER_CUB(DeviceSegmentedReduce::ArgMin, in<T>(job),
                  thrust::make_tabulate_output_iterator(store_minimum<T, U>{out<U>(job), out<T>(job, 1)}),
                  job->segments, job->offsets, job->offsets + 1);
    }
}

} // namespace
