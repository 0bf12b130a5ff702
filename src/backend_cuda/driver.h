/* The CUDA driver, loaded at run time. */
#ifndef CPRIM_CUDA_DRIVER_H
#define CPRIM_CUDA_DRIVER_H

#include <cuda.h>
#include <cudaTypedefs.h>

#include "core/context.h"

/* X(name, the CUDA version whose ABI we call it by). */
#define CPRIM_DRIVER_FUNCTIONS(X)                                                                            \
    X(CtxGetCurrent, 4000)                                                                                   \
    X(CtxGetDevice, 2000)                                                                                    \
    X(CtxPopCurrent, 4000)                                                                                   \
    X(CtxPushCurrent, 4000)                                                                                  \
    X(CtxSynchronize, 2000)                                                                                  \
    X(DeviceGet, 2000)                                                                                       \
    X(DeviceGetAttribute, 2000)                                                                              \
    X(DeviceGetCount, 2000)                                                                                  \
    X(DeviceGetName, 2000)                                                                                   \
    X(DevicePrimaryCtxRelease, 11000)                                                                        \
    X(DevicePrimaryCtxRetain, 7000)                                                                          \
    X(DeviceTotalMem, 3020)                                                                                  \
    X(DriverGetVersion, 2020)                                                                                \
    X(EventCreate, 2000)                                                                                     \
    X(EventDestroy, 4000)                                                                                    \
    X(EventRecord, 2000)                                                                                     \
    X(FuncGetAttribute, 2020)                                                                                \
    X(FuncSetAttribute, 9000)                                                                                \
    X(GetErrorString, 6000)                                                                                  \
    X(Init, 2000)                                                                                            \
    X(LaunchKernelEx, 11060)                                                                                 \
    X(MemAlloc, 3020)                                                                                        \
    X(MemAllocFromPoolAsync, 11020)                                                                          \
    X(MemFree, 3020)                                                                                         \
    X(MemFreeAsync, 11020)                                                                                   \
    X(MemFreeHost, 2000)                                                                                     \
    X(MemHostAlloc, 2020)                                                                                    \
    X(MemPoolCreate, 11020)                                                                                  \
    X(MemPoolDestroy, 11020)                                                                                 \
    X(MemPoolSetAttribute, 11020)                                                                            \
    X(MemPoolTrimTo, 11020)                                                                                  \
    X(MemcpyAsync, 4000)                                                                                     \
    X(MemsetD8Async, 3020)                                                                                   \
    X(ModuleGetFunction, 2000)                                                                               \
    X(ModuleLoadData, 2000)                                                                                  \
    X(ModuleUnload, 2000)                                                                                    \
    X(StreamGetCaptureInfo, 11030)                                                                           \
    X(StreamGetId, 12000)                                                                                    \
    X(StreamSynchronize, 2000)                                                                               \
    X(StreamWaitEvent, 3020)                                                                                 \
    X(ThreadExchangeStreamCaptureMode, 10010)

/* cuda.h turns each cuName into a macro, so the fields go without the prefix. */
#define CPRIM_DRIVER_FIELD(name, version) PFN_cu##name##_v##version name;
typedef struct cprim_cuda_driver {
    CPRIM_DRIVER_FUNCTIONS(CPRIM_DRIVER_FIELD)
} cprim_cuda_driver;

/* Filled in once cprim_cuda_start_driver has succeeded. */
extern cprim_cuda_driver cprim_cu;

/* Loads and initialises the driver, or fails with CPRIM_ERROR_UNAVAILABLE and the reason. */
bool cprim_cuda_start_driver(cprim_context *ctx);

bool cprim_cuda_report(cprim_context *ctx, CUresult result, const char *what);

static inline bool cprim_cuda_check(cprim_context *ctx, CUresult result, const char *what)
{
    return result == CUDA_SUCCESS || cprim_cuda_report(ctx, result, what);
}

/* Calls the driver. False, with the failure recorded, unless it succeeds. */
#define CPRIM_CU(ctx, name, ...) cprim_cuda_check(ctx, cprim_cu.name(__VA_ARGS__), "cu" #name)

/* Entries of cprim_gpu_runtime that need no open device. */
bool cprim_cuda_driver_is_loaded(cprim_context *ctx);
bool cprim_cuda_current_device(uint32_t *device);
cprim_place cprim_cuda_locate(const void *pointer, uint32_t *device);
bool cprim_cuda_count_devices(cprim_context *ctx, uint32_t *count);

#endif
