// What the files that use CUB share. Each copy of CUB is wrapped in a namespace of its own.
#pragma once

#include "typed.hh"

#include <cub/version.cuh>
#include <cuda/functional>
#include <cuda/std/functional>
#include <string>

namespace THRUST_CUB_WRAPPED_NAMESPACE
{
}
using namespace THRUST_CUB_WRAPPED_NAMESPACE;

#define CHECK(call) check_cuda(call, #call)

namespace
{

const std::string version = std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) +
                            "." + std::to_string(CUB_SUBMINOR_VERSION);
const std::string cub_name = "cub-" + version, thrust_name = "thrust-" + version;

inline void check_cuda(cudaError_t error, const char *what)
{
    if (error != cudaSuccess)
        die(what, cudaGetErrorString(error));
}

// Every size on the board fits, and 32-bit counts are CUB's fast path.
inline int count(const bench_job *job)
{
    return int(job->n);
}

// Runs a two-phase call. Only a job's first run asks for the size.
template <class Call>
void with_scratch(bench_job *job, Call call)
{
    if (!job->scratch) {
        check_cuda(call(nullptr, job->scratch_bytes), cub_name.c_str());
        job->scratch = borrow_scratch(job->scratch_bytes);
    }
    check_cuda(call(job->scratch, job->scratch_bytes), cub_name.c_str());
}

// The functors that CUB recognises and has tunings for. With T = void, narrow integers compute as int.
template <cprim_op Op, class T = void>
auto functor()
{
    if constexpr (Op == CPRIM_SUM)
        return ::cuda::std::plus<T>{};
    else if constexpr (Op == CPRIM_PRODUCT)
        return ::cuda::std::multiplies<T>{};
    else if constexpr (Op == CPRIM_MIN)
        return ::cuda::minimum<T>{};
    else if constexpr (Op == CPRIM_XOR)
        return ::cuda::std::bit_xor<T>{};
}

} // namespace

// Offers cub::function(scratch, bytes, ...) as a peer. The arguments may use `job`.
#define OFFER_CUB(...) OFFER_CUB_AS(cub_name, __VA_ARGS__)
#define OFFER_CUB_AS(name, function, ...)                                                                    \
    add_contender(peers, name.c_str(), [](bench_job *job) {                                                  \
        with_scratch(                                                                                        \
            job, [=](void *scratch, size_t &bytes) { return cub::function(scratch, bytes, __VA_ARGS__); });  \
    })

// Offers thrust::function(policy, ...) as a peer that does not wait for the device.
#define OFFER_THRUST(function, ...)                                                                          \
    add_contender(peers, thrust_name.c_str(),                                                                \
                  [](bench_job *job) { thrust::function(thrust::cuda::par_nosync, __VA_ARGS__); })
