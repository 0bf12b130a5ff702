// CUB's select, partition and unique.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

#define RESULTS out<I32>(job, COUNT_SLOT), count(job)

namespace
{

template <class T>
void select_items(bench_job *job)
{
    with_scratch(job, [=](void *scratch, size_t &bytes) {
        if constexpr (std::is_integral_v<T>)
            if (job->row->flags & FLAGGED)
                return cub::DeviceSelect::Flagged(scratch, bytes, in<T>(job), in<U8>(job, 1), out<T>(job),
                                                  RESULTS);
        return cub::DeviceSelect::If(scratch, bytes, in<T>(job), out<T>(job), RESULTS, is_below<T>(job));
    });
}

template <class T>
void split_three_ways(bench_job *job, T *middle, T *rest, I32 *counts)
{
    with_scratch(job, [=](void *scratch, size_t &bytes) {
        return cub::DevicePartition::If(scratch, bytes, in<T>(job), out<T>(job), middle, rest, counts,
                                        count(job), is_below<T>(job), is_below<T>(job, 1));
    });
}

__device__ I32 part_sizes[2];

// CUB's own partition reverses the rear. This is its three-way one, with a second bound of 0 that nothing
// passes. For one output, a select first finds where the rear begins.
template <class T>
void partition_in_order(bench_job *job)
{
    T *rest = out<T>(job, 1);
    I32 *sizes, kept;
    if (job->row->flags & ONE_OUTPUT) {
        select_items<T>(job);
        job->scratch = nullptr;
        CHECK(cudaMemcpy(&kept, out<I32>(job, COUNT_SLOT), sizeof kept, cudaMemcpyDefault));
        rest = out<T>(job) + kept;
    }
    CHECK(cudaGetSymbolAddress((void **)&sizes, part_sizes));
    split_three_ways<T>(job, rest, rest, sizes);
    CHECK(cudaMemcpy(out<I32>(job, COUNT_SLOT), sizes, sizeof *sizes, cudaMemcpyDefault));
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_select) {
        add_contender(peers, cub_name.c_str(), select_items<T>);
    } else if constexpr (P == P_partition) {
        add_contender(peers, cub_name.c_str(), partition_in_order<T>)->role = REFERENCE_ONLY;
        OFFER_CUB(DevicePartition::If, in<T>(job), out<T>(job), RESULTS, is_below<T>(job))->role = TIMED_ONLY;
    } else if constexpr (P == P_partition3) {
        add_contender(peers, cub_name.c_str(), [](bench_job *job) {
            split_three_ways<T>(job, out<T>(job, 1), out<T>(job, 2), out<I32>(job, COUNT_SLOT));
        });
    } else if constexpr (P == P_unique) {
        OFFER_CUB(DeviceSelect::Unique, in<T>(job), out<T>(job), RESULTS);
    } else if constexpr (P == P_unique_by_key) {
        OFFER_CUB(DeviceSelect::UniqueByKey, in<T>(job), in<U>(job, 1), out<T>(job), out<U>(job, 1), RESULTS);
    }
}

} // namespace
