// CUB's run-length encode and its folds by key. It has no segmented scan, so that races a scan by ready keys.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>

namespace
{

constexpr int THREADS = 256;
const std::string by_key_name = cub_name + "/by-key";

// An item's key is the last segment that begins at or before it.
__global__ void label_items(U32 *keys, int n, const I32 *offsets, int segments)
{
    int i = blockIdx.x * THREADS + threadIdx.x, low = 0;
    if (i >= n)
        return;
    for (int high = segments; high - low > 1;) {
        int middle = low + (high - low) / 2;
        (offsets[middle] <= i ? low : high) = middle;
    }
    keys[i] = low;
}

template <class T, cprim_op Op>
void scan_segments(bench_job *job)
{
    if (!job->scratch) {
        label_items<<<(count(job) - 1) / THREADS + 1, THREADS>>>(
            const_cast<U32 *>(in<U32>(job, 1)), count(job), job->offsets, int(job->segments));
        CHECK(cudaGetLastError());
    }
    with_scratch(job, [=](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveScanByKey(scratch, bytes, in<U32>(job, 1), in<T>(job), out<T>(job),
                                                   functor<Op>(), count(job));
    });
}

template <primitive_id P, class T, class U, cprim_op Op, class Operand>
void offer_fold(contender_list *peers)
{
    if constexpr (P == P_reduce_by_key)
        OFFER_CUB(DeviceReduce::ReduceByKey, in<T>(job), out<T>(job), in<U>(job, 1), out<U>(job, 1),
                  out<I32>(job, COUNT_SLOT), functor<Op, Operand>(), count(job));
    else
        OFFER_CUB(DeviceScan::InclusiveScanByKey, in<T>(job), in<U>(job, 1), out<U>(job),
                  functor<Op, Operand>(), count(job));
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_run_length_encode) {
        OFFER_CUB(DeviceRunLengthEncode::Encode, in<T>(job), out<T>(job), out<U>(job, 1),
                  out<I32>(job, COUNT_SLOT), count(job));
    } else if constexpr (P == P_reduce_by_key || P == P_scan_by_key) {
        offer_fold<P, T, U, Op, void>(peers);
        if constexpr (sizeof(U) < sizeof(int))
            offer_fold<P, T, U, Op, U>(peers);
    } else if constexpr (P == P_segmented_scan) {
        add_contender(peers, by_key_name.c_str(), scan_segments<T, Op>);
    }
}

} // namespace
