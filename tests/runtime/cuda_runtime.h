/* As much of the CUDA runtime as examples/own_kernel.cu uses, over the stand-in for the driver. */
#ifndef TESTS_RUNTIME_CUDA_RUNTIME_H
#define TESTS_RUNTIME_CUDA_RUNTIME_H

#include <cuda.h>

#include <utility>

using cudaError_t = CUresult;
using cudaStream_t = CUstream;
constexpr cudaError_t cudaSuccess = CUDA_SUCCESS;
constexpr unsigned cudaStreamNonBlocking = CU_STREAM_NON_BLOCKING;

inline cudaError_t last_launch = [] {
    CUcontext primary;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&primary, 0);
    return cuCtxSetCurrent(primary);
}();

// clang-format off
inline cudaError_t cudaGetLastError() { return std::exchange(last_launch, cudaSuccess); }
inline const char *cudaGetErrorString(cudaError_t) { return "refused by the stand-in"; }
inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) { return cuStreamCreate(stream, flags); }
inline cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cuStreamDestroy(stream); }
template <typename T> cudaError_t cudaMalloc(T **memory, size_t bytes) { return cuMemAlloc((CUdeviceptr *)memory, bytes); }
inline cudaError_t cudaFree(void *memory) { return cuMemFree((CUdeviceptr)memory); }
// clang-format on

/* The build rewrites name<<<...>>>(args) as launch(name_entry, ..., args). */
template <typename Args>
void launch(const standin::kernel &kernel, unsigned blocks, unsigned threads, unsigned shared_bytes,
            cudaStream_t stream, Args args)
{
    CUlaunchConfig config = {blocks, 1, 1, threads, 1, 1, shared_bytes, stream, nullptr, 0};
    void *parameters[] = {&args};
    last_launch = cuLaunchKernelEx(&config, (CUfunction)&kernel, parameters, nullptr);
}

#endif
