// CUB's batched copy. It has no device-wide run-length decode, so that is a scan of the lengths and then
// either a batched copy of constant ranges or a search for each item's run.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_copy.cuh>
#include <cub/device/device_memcpy.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/tabulate.h>

namespace
{

template <class T>
struct repeated {
    __host__ __device__ thrust::constant_iterator<T> operator()(T item) const
    {
        return thrust::constant_iterator<T>(item);
    }
};

template <class T>
struct placed {
    T *out;
    __host__ __device__ T *operator()(I32 offset) const { return out + offset; }
};

template <class T>
struct item_of_run {
    const T *items;
    const I32 *offsets;
    int runs;

    __device__ T operator()(int i) const
    {
        return items[thrust::upper_bound(thrust::seq, offsets, offsets + runs, i) - offsets - 1];
    }
};

// The scan writes the job's own offsets again, and shares its scratch with what follows.
template <class T, bool Searches>
void decode(bench_job *job)
{
    I32 *offsets = const_cast<I32 *>(job->offsets);
    const int runs = int(job->segments);
    with_scratch(job, [=](void *scratch, size_t &bytes) {
        size_t scan_bytes = bytes;
        CHECK(cub::DeviceScan::ExclusiveSum(scratch, scan_bytes, in<I32>(job, 1), offsets, runs));
        if constexpr (!Searches)
            CHECK(cub::DeviceCopy::Batched(
                scratch, bytes, thrust::make_transform_iterator(in<T>(job), repeated<T>{}),
                thrust::make_transform_iterator(offsets, placed<T>{out<T>(job)}), in<I32>(job, 1), runs));
        else if (scratch)
            thrust::tabulate(thrust::cuda::par_nosync, out<T>(job), out<T>(job) + job->n,
                             item_of_run<T>{in<T>(job), offsets, runs});
        bytes = bytes > scan_bytes ? bytes : scan_bytes;
        return cudaSuccess;
    });
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_batch_copy) {
        OFFER_CUB(DeviceMemcpy::Batched, in<const void *>(job), in<void *>(job, 1), in<U32>(job, 2),
                  job->segments);
    } else if constexpr (P == P_run_length_decode) {
        add_contender(peers, cub_name.c_str(), decode<T, false>);
        add_contender(peers, thrust_name.c_str(), decode<T, true>);
    }
}

} // namespace
