/* A stand-in for libcuda.so.1, with one device. */
#include <atomic>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <string>
#include <vector>

#include "machine.hh"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

struct CUctx_st {
};

using namespace standin;

static std::atomic<bool> is_initialised;
static CUctx_st primary;
static thread_local std::vector<CUcontext> context_stack;

#define ANYWHERE(outcome) return (CUresult)(outcome)
#define IN_CONTEXT(outcome) return context_stack.empty() ? CUDA_ERROR_INVALID_CONTEXT : (CUresult)(outcome)

// clang-format off
CUresult cuInit(unsigned) { ANYWHERE(has_defect("no_device") ? NO_DEVICE : answer(&is_initialised, true)); }
CUresult cuDriverGetVersion(int *version) { ANYWHERE(answer(version, has_defect("old") ? 11080 : CUDA_VERSION)); }
CUresult cuGetErrorString(CUresult, const char **text) { ANYWHERE(answer(text, "refused by the stand-in")); }
CUresult cuDeviceGetCount(int *count) { ANYWHERE(may_fail(answer(count, 1))); }
CUresult cuDeviceGet(CUdevice *device, int number) { return number ? CUDA_ERROR_INVALID_DEVICE : (CUresult)answer(device, 0); }
CUresult cuDeviceGetName(char *name, int room, CUdevice) { snprintf(name, room, "host stand-in"); return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) { ANYWHERE(answer(bytes, DEVICE_BYTES)); }

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) { ANYWHERE(may_fail(answer(context, &primary))); }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext *context) { ANYWHERE(answer(context, context_stack.empty() ? nullptr : &primary)); }
CUresult cuCtxSetCurrent(CUcontext context) { context_stack.assign(context != nullptr, context); return CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext context) { context_stack.push_back(context); return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext *context) { IN_CONTEXT((context_stack.pop_back(), context ? answer(context, &primary) : SUCCESS)); }
CUresult cuCtxGetDevice(CUdevice *device) { IN_CONTEXT(answer(device, 0)); }
CUresult cuCtxSynchronize() { IN_CONTEXT(synchronize_device()); }

CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes) { IN_CONTEXT(allocate((void **)memory, bytes, memory_kind::DEVICE)); }
CUresult cuMemAllocManaged(CUdeviceptr *memory, size_t bytes, unsigned) { IN_CONTEXT(allocate((void **)memory, bytes, memory_kind::MANAGED)); }
CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned) { IN_CONTEXT(allocate(memory, bytes, memory_kind::PINNED)); }
CUresult cuMemFree(CUdeviceptr memory) { IN_CONTEXT(free_memory((void *)memory)); }
CUresult cuMemFreeHost(void *memory) { IN_CONTEXT(free_memory(memory)); }
CUresult cuMemAllocFromPoolAsync(CUdeviceptr *memory, size_t bytes, CUmemoryPool, CUstream stream) { IN_CONTEXT(allocate_in_stream((void **)memory, bytes, stream)); }
CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream stream) { IN_CONTEXT(free_in_stream((void *)memory, stream)); }
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) { IN_CONTEXT(copy((void *)to, (const void *)from, bytes, stream)); }
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream) { IN_CONTEXT(set_bytes((void *)to, byte, bytes, stream)); }
CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *) { IN_CONTEXT(make_pool((void **)pool)); }
CUresult cuMemPoolDestroy(CUmemoryPool pool) { ANYWHERE(drop_handle(pool)); }
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void *) { ANYWHERE(may_fail()); }
CUresult cuMemPoolTrimTo(CUmemoryPool, size_t) { return CUDA_SUCCESS; }

CUresult cuModuleLoad(CUmodule *module, const char *) { IN_CONTEXT(make_handle((void **)module)); }
CUresult cuModuleLoadData(CUmodule *module, const void *image) { IN_CONTEXT(load_module((void **)module, image)); }
CUresult cuModuleUnload(CUmodule module) { ANYWHERE(drop_handle(module)); }
CUresult cuModuleGetFunction(CUfunction *function, CUmodule, const char *name) { ANYWHERE(load_kernel((void **)function, name)); }
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute, CUfunction) { ANYWHERE(may_fail(answer(value, 0))); }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { ANYWHERE(may_fail()); }
CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters, void **) { IN_CONTEXT(launch(function, config->gridDimX, config->blockDimX, config->sharedMemBytes, parameters[0], config->hStream)); }

/* One queue already orders all streams. */
CUresult cuEventCreate(CUevent *event, unsigned) { IN_CONTEXT(make_handle((void **)event)); }
CUresult cuEventDestroy(CUevent event) { ANYWHERE(drop_handle(event)); }
CUresult cuEventRecord(CUevent, CUstream) { IN_CONTEXT(may_fail()); }
CUresult cuEventSynchronize(CUevent) { IN_CONTEXT(synchronize_stream(nullptr)); }
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { IN_CONTEXT(may_fail()); }

CUresult cuStreamCreate(CUstream *stream, unsigned) { IN_CONTEXT(make_stream((void **)stream)); }
CUresult cuStreamDestroy(CUstream stream) { ANYWHERE(drop_stream(stream)); }
CUresult cuStreamGetId(CUstream stream, unsigned long long *id) { IN_CONTEXT(identify_stream(stream, id)); }
CUresult cuStreamSynchronize(CUstream stream) { IN_CONTEXT(synchronize_stream(stream)); }

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) { ANYWHERE(answer(mode, (CUstreamCaptureMode)exchange_capture_mode(*mode))); }
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) { IN_CONTEXT(begin_capture(stream)); }
CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) { ANYWHERE(end_capture(stream, (void **)graph)); }
CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long) { ANYWHERE(copy_graph((void **)exec, graph)); }
CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream) { IN_CONTEXT(launch_graph(exec, stream)); }
CUresult cuGraphDestroy(CUgraph graph) { ANYWHERE(drop_graph(graph)); }
CUresult cuGraphExecDestroy(CUgraphExec exec) { ANYWHERE(drop_graph(exec)); }
// clang-format on

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        ANYWHERE(answer(value, (int)standin_test_hooks.shared_bytes));
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        ANYWHERE(answer(value, standin_test_hooks.capability / 10));
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        ANYWHERE(answer(value, standin_test_hooks.capability % 10));
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: ANYWHERE(may_fail(answer(value, PROCESSORS)));
    default: ANYWHERE(answer(value, 0));
    }
}

/* The version that the library asks for, which cuda.h no longer declares. */
static CUresult get_capture_info(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *,
                                 const CUgraphNode **, size_t *)
{
    *id = capture_of(stream);
    IN_CONTEXT(
        may_fail(answer(status, *id ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE)));
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **answers,
                                CUdeviceptr address)
{
    if (!is_initialised)
        return CUDA_ERROR_NOT_INITIALIZED;
    const memory_kind kind = kind_at((const void *)address);
    const unsigned type = kind == memory_kind::HOST     ? 0
                          : kind == memory_kind::PINNED ? (unsigned)CU_MEMORYTYPE_HOST
                                                        : (unsigned)CU_MEMORYTYPE_DEVICE;
    for (unsigned i = 0; i < count; i++)
        *(unsigned *)answers[i] = attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? type
                                  : attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED
                                      ? kind == memory_kind::MANAGED
                                      : 0;
    return CUDA_SUCCESS;
}

/* Each function has one version here: the one whose name cuda.h gives it. */
CUresult cuGetProcAddress(const char *name, void **address, int, cuuint64_t, CUdriverProcAddressQueryResult *)
{
    if (has_defect("stub"))
        return CUDA_ERROR_STUB_LIBRARY;
    if (strcmp(name, "cuStreamGetCaptureInfo") == 0)
        ANYWHERE(answer(address, (void *)get_capture_info));
    static void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *second_version = dlsym(self, (std::string(name) + "_v2").c_str());
    ANYWHERE(answer(address, second_version ? second_version : dlsym(self, name)));
}
