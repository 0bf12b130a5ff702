/* A stand-in for libamdhip64, with one device. */
#include "config.h"

#include <cstdio>
#include <utility>

#include "machine.hh"

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

using namespace standin;

static thread_local hipError_t pending;

static hipError_t noted(int outcome)
{
    if (outcome)
        pending = (hipError_t)outcome;
    return (hipError_t)outcome;
}

// clang-format off
hipError_t hipGetLastError() { return std::exchange(pending, hipSuccess); }
const char *hipGetErrorString(hipError_t) { return "refused by the stand-in"; }
hipError_t hipGetDeviceCount(int *count) { return noted(has_defect("no_device") ? NO_DEVICE : may_fail(answer(count, 1))); }
hipError_t hipGetDevice(int *device) { return noted(answer(device, 0)); }
hipError_t hipSetDevice(int device) { return noted(device ? hipErrorInvalidDevice : hipSuccess); }
hipError_t hipDeviceGetName(char *name, int room, hipDevice_t) { snprintf(name, room, "host stand-in"); return hipSuccess; }
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t) { return noted(answer(bytes, DEVICE_BYTES)); }
hipError_t hipDeviceSynchronize() { return noted(synchronize_device()); }

hipError_t hipMalloc(void **memory, size_t bytes) { return noted(allocate(memory, bytes, memory_kind::DEVICE)); }
hipError_t hipMallocManaged(void **memory, size_t bytes, unsigned) { return noted(allocate(memory, bytes, memory_kind::MANAGED)); }
hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned) { return noted(allocate(memory, bytes, memory_kind::PINNED)); }
hipError_t hipFree(void *memory) { return noted(free_memory(memory)); }
hipError_t hipHostFree(void *memory) { return noted(free_memory(memory)); }
hipError_t hipMallocFromPoolAsync(void **memory, size_t bytes, hipMemPool_t, hipStream_t stream) { return noted(allocate_in_stream(memory, bytes, stream)); }
hipError_t hipFreeAsync(void *memory, hipStream_t stream) { return noted(free_in_stream(memory, stream)); }
hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind, hipStream_t stream) { return noted(copy(to, from, bytes, stream)); }
hipError_t hipMemsetAsync(void *to, int byte, size_t bytes, hipStream_t stream) { return noted(set_bytes(to, byte, bytes, stream)); }
hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *) { return noted(make_pool((void **)pool)); }
hipError_t hipMemPoolDestroy(hipMemPool_t pool) { return noted(drop_handle(pool)); }
hipError_t hipMemPoolSetAttribute(hipMemPool_t, hipMemPoolAttr, void *) { return noted(may_fail()); }
hipError_t hipMemPoolTrimTo(hipMemPool_t, size_t) { return hipSuccess; }

hipError_t hipModuleLoad(hipModule_t *module, const char *) { return noted(make_handle((void **)module)); }
hipError_t hipModuleLoadData(hipModule_t *module, const void *image) { return noted(load_module((void **)module, image)); }
hipError_t hipModuleUnload(hipModule_t module) { return noted(drop_handle(module)); }
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t, const char *name) { return noted(load_kernel((void **)function, name)); }
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned, unsigned shared_bytes, hipStream_t stream, void **parameters, void **) { return noted(launch(function, blocks, threads, shared_bytes, parameters[0], stream)); }

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned) { return noted(make_handle((void **)event)); }
hipError_t hipEventDestroy(hipEvent_t event) { return noted(drop_handle(event)); }
hipError_t hipEventRecord(hipEvent_t, hipStream_t) { return noted(may_fail()); }
hipError_t hipEventSynchronize(hipEvent_t) { return noted(synchronize_stream(nullptr)); }
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned) { return noted(may_fail()); }

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned) { return noted(make_stream((void **)stream)); }
hipError_t hipStreamDestroy(hipStream_t stream) { return noted(drop_stream(stream)); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return noted(synchronize_stream(stream)); }

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) { return noted(answer(mode, (hipStreamCaptureMode)exchange_capture_mode(*mode))); }
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode) { return noted(begin_capture(stream)); }
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) { return noted(end_capture(stream, (void **)graph)); }
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *exec, hipGraph_t graph, unsigned long long) { return noted(copy_graph((void **)exec, graph)); }
hipError_t hipGraphLaunch(hipGraphExec_t exec, hipStream_t stream) { return noted(launch_graph(exec, stream)); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return noted(drop_graph(graph)); }
hipError_t hipGraphExecDestroy(hipGraphExec_t exec) { return noted(drop_graph(exec)); }
// clang-format on

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int)
{
    *value = attribute == hipDeviceAttributeMaxSharedMemoryPerBlock ? (int)standin_test_hooks.shared_bytes
             : attribute == hipDeviceAttributeMultiprocessorCount   ? PROCESSORS
                                                                    : 0;
    return hipSuccess;
}

/* The first GPU that the library was built for. */
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int)
{
    char target[32] = "";
    sscanf(CPRIM_HIP_TARGETS, "%31s", target);
    *properties = {};
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s:xnack-", target);
    return hipSuccess;
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id)
{
    *id = capture_of(stream);
    return noted(answer(status, *id ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone));
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *found, const void *address)
{
    const memory_kind kind = kind_at(address);
    *found = {};
    *(hipMemoryType *)found =
        kind == memory_kind::PINNED ? hipMemoryTypeHost : hipMemoryTypeDevice; /* its name varies */
    found->isManaged = kind == memory_kind::MANAGED;
    return noted(kind == memory_kind::HOST ? INVALID_VALUE : SUCCESS);
}
