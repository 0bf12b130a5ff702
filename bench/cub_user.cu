// CUB with the functors that cprim gets as users' functions. Those of select and unique are in cub_select.cu.
#include "cub.cuh"
#include "functors.hh"
#include "peers.hh"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace
{

template <primitive_id P, class T>
auto terms(const bench_job *job)
{
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), user_input<P, T>(job));
}

// Given the array and not an index, CUB can load vectors.
struct square {
    __host__ __device__ U32 operator()(U32 x) const { return square_at(0, &x); }
};

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    using op = user_operator<P, T>;
    using item = typename op::item;
    if constexpr (P == P_user_reduce || P == P_struct_reduce) {
        OFFER_CUB(DeviceReduce::Reduce, in<item>(job), out<item>(job), count(job), op{}, op::identity());
    } else if constexpr (P == P_user_scan || P == P_struct_scan) {
        OFFER_CUB(DeviceScan::InclusiveScan, in<item>(job), out<item>(job), op{}, count(job));
    } else if constexpr (P == P_user_sort) {
        using key = typename user_comparator<T>::key;
        OFFER_CUB(DeviceMergeSort::StableSortKeysCopy, in<key>(job), out<key>(job), count(job),
                  user_comparator<T>{});
    } else if constexpr (P == P_user_sort_pairs) {
        // Stable, though CUB does not promise it.
        OFFER_CUB(DeviceMergeSort::SortPairsCopy, in<T>(job), in<U>(job, 1), out<T>(job), out<U>(job, 1),
                  count(job), user_comparator<T>{});
    } else if constexpr (P == P_transform_reduce) {
        OFFER_CUB(DeviceReduce::TransformReduce, in<T>(job), out<T>(job), count(job), functor<CPRIM_SUM>(),
                  square{}, T(0));
    } else if constexpr (P == P_dot) {
        OFFER_CUB(DeviceReduce::Sum, terms<P, T>(job), out<T>(job), count(job));
    } else if constexpr (P == P_spmv) {
        OFFER_CUB(DeviceSegmentedReduce::Sum, terms<P, T>(job), out<T>(job), job->segments, job->offsets,
                  job->offsets + 1);
    }
}

} // namespace
