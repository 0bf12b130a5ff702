// CUB's sorts and top-k.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#if CUB_VERSION >= 300200
#include <cub/device/device_topk.cuh>
#include <thrust/iterator/counting_iterator.h>
#endif

namespace
{

constexpr int THREADS = 256, MOST_TO_MERGE = 1 << 20;
const std::string merge_name = cub_name + "/merge", sort_name = cub_name + "/sort";

// Writes the indices below n, which are padded to a multiple of four.
__global__ void count_up(uint4 *indices, U32 n)
{
    U32 quad = blockIdx.x * THREADS + threadIdx.x, i = 4 * quad;
    if (i < n)
        indices[quad] = make_uint4(i, i + 1, i + 2, i + 3);
}

// Copies the last `count` of n pairs, backwards. Without indices, a key's place is its index.
template <class T>
__global__ void reverse_tail(const T *keys, const U32 *indices, U32 n, T *to_keys, U32 *to_indices, U32 count)
{
    U32 i = blockIdx.x * THREADS + threadIdx.x, from = n - 1 - i;
    if (i < count) {
        to_keys[i] = keys[from];
        to_indices[i] = indices ? indices[from] : from;
    }
}

unsigned blocks_for(uint64_t threads)
{
    return unsigned((threads + THREADS - 1) / THREADS);
}

// A radix sort of 4-byte keys and indices, with spare arrays of n such items at the front of its scratch.
template <class T>
struct index_sort {
    static_assert(sizeof(T) == sizeof(U32));
    bench_job *job;
    size_t array_bytes, spare_bytes;

    index_sort(bench_job *job, int spares)
        : job(job), array_bytes((job->n * sizeof(T) + 255) / 256 * 256), spare_bytes(spares * array_bytes)
    {
        if (!job->scratch) {
            sort_in(nullptr, nullptr, nullptr, nullptr, nullptr);
            job->scratch = borrow_scratch(spare_bytes + job->scratch_bytes);
        }
    }

    template <class Item>
    Item *spare(int i) const
    {
        return (Item *)((char *)job->scratch + i * array_bytes);
    }

    void operator()(const T *keys, const U32 *indices, T *to_keys, U32 *to_indices) const
    {
        sort_in((char *)job->scratch + spare_bytes, keys, indices, to_keys, to_indices);
    }

    void sort_in(void *scratch, const T *keys, const U32 *indices, T *to_keys, U32 *to_indices) const
    {
        CHECK(cub::DeviceRadixSort::SortPairs(scratch, job->scratch_bytes, keys, to_keys, indices, to_indices,
                                              count(job)));
    }
};

template <class T>
void argsort(bench_job *job)
{
    index_sort<T> sort(job, 2);
    U32 *indices = sort.template spare<U32>(0);
    count_up<<<blocks_for((job->n + 3) / 4), THREADS>>>((uint4 *)indices, count(job));
    sort(in<T>(job), indices, sort.template spare<T>(1), out<U32>(job));
}

// A stable descending sort is an ascending one between two reversals, which needs no further kernels of
// CUB's.
template <class T>
void topk_by_sorting(bench_job *job)
{
    index_sort<T> sort(job, 4);
    T *keys = sort.template spare<T>(0), *sorted_keys = sort.template spare<T>(1);
    U32 *indices = sort.template spare<U32>(2), *sorted_indices = sort.template spare<U32>(3);
    U32 n = count(job), k = K_OF(job->row);
    reverse_tail<T><<<blocks_for(n), THREADS>>>(in<T>(job), nullptr, n, keys, indices, n);
    sort(keys, indices, sorted_keys, sorted_indices);
    reverse_tail<T>
        <<<blocks_for(k), THREADS>>>(sorted_keys, sorted_indices, n, out<T>(job), out<U32>(job, 1), k);
    CHECK(cudaGetLastError());
}

template <class T, class U>
void offer_topk(contender_list *peers)
{
    [[maybe_unused]] contender *sorting = add_contender(peers, sort_name.c_str(), topk_by_sorting<T>);
#if CUB_VERSION >= 300200
    namespace execution = ::cuda::execution;
    sorting->role = REFERENCE_ONLY;
    contender *unsorted = OFFER_CUB(
        DeviceTopK::MaxPairs, in<T>(job), out<T>(job), thrust::counting_iterator<U>(0), out<U>(job, 1),
        count(job), int(K_OF(job->row)),
        execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted));
    unsorted->role = TIMED_ONLY;
#endif
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_sort) {
        OFFER_CUB(DeviceRadixSort::SortKeys, in<T>(job), out<T>(job), count(job));
        contender *merging = OFFER_CUB_AS(merge_name, DeviceMergeSort::SortKeysCopy, in<T>(job), out<T>(job),
                                          count(job), ::cuda::std::less<T>{});
        merging->most_items = MOST_TO_MERGE;
    } else if constexpr (P == P_sort_pairs) {
        OFFER_CUB(DeviceRadixSort::SortPairs, in<T>(job), out<T>(job), in<U>(job, 1), out<U>(job, 1),
                  count(job));
    } else if constexpr (P == P_argsort) {
        static_assert(sizeof(U) == sizeof(U32));
        add_contender(peers, cub_name.c_str(), argsort<T>);
    } else if constexpr (P == P_topk) {
        static_assert(sizeof(U) == sizeof(U32));
        offer_topk<T, U>(peers);
    }
}

} // namespace
