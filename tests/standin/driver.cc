/* A stand-in for libcuda.so.1 with one device. Work waits in one queue until something synchronises, so a
 * result that is read too early is wrong. It refuses what the real driver refuses during a capture. */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "hooks.h"
#include "scheduler.hh"

#pragma GCC visibility push(default)
#include <cuda.h>
extern "C" {
standin_hooks standin_test_hooks = {0, 0, 0, 227 * 1024, 0, 90};
}
#pragma GCC visibility pop

struct CUgraph_st {
    std::vector<std::function<void()>> steps;
};
struct CUgraphExec_st : CUgraph_st {
};
struct CUstream_st {
    unsigned long long id;
    std::unique_ptr<CUgraph_st> capture;
    cuuint64_t capture_id;
};
struct CUctx_st {
};

namespace
{

struct allocation {
    size_t bytes;
    CUmemorytype type;
    bool is_managed, belongs_to_graph;
};

std::recursive_mutex big_lock;
std::map<CUdeviceptr, allocation> allocations;
std::vector<std::function<void()>> queue;
bool is_initialised;
unsigned long long last_id;
CUctx_st primary;
CUstream_st legacy_stream;
thread_local std::vector<CUcontext> context_stack;
thread_local CUstreamCaptureMode capture_mode;
thread_local unsigned open_captures;

#define LOCK std::lock_guard<std::recursive_mutex> held(big_lock)
#define REQUIRE(condition, error)                                                                            \
    if (!(condition))                                                                                        \
    return CUDA_ERROR_##error
#define NEEDS_CONTEXT                                                                                        \
    LOCK;                                                                                                    \
    REQUIRE(!context_stack.empty(), INVALID_CONTEXT)
#define NEEDS_NO_CAPTURE                                                                                     \
    REQUIRE(!open_captures || capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED, STREAM_CAPTURE_UNSUPPORTED)
#define MAY_FAIL(error) REQUIRE(!runs_out(standin_test_hooks.calls_until_failure), error)

bool runs_out(unsigned &countdown)
{
    return countdown && --countdown == 0;
}

CUstream_st &stream_of(CUstream stream)
{
    return stream && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD ? *stream : legacy_stream;
}

CUresult enqueue(CUstream stream, std::function<void()> step)
{
    CUstream_st &target = stream_of(stream);
    (target.capture ? target.capture->steps : queue).push_back(std::move(step));
    return CUDA_SUCCESS;
}

CUresult drain()
{
    for (const auto &step : queue)
        step();
    queue.clear();
    return CUDA_SUCCESS;
}

void spoil(CUdeviceptr memory, size_t bytes)
{
    memset((void *)memory, 0xFF, bytes);
}

CUresult allocate(CUdeviceptr *memory, allocation what)
{
    MAY_FAIL(OUT_OF_MEMORY);
    REQUIRE(what.bytes > 0, INVALID_VALUE);
    const size_t device_bytes = (size_t)4 << 30;
    REQUIRE(what.bytes <= device_bytes && posix_memalign((void **)memory, 256, what.bytes) == 0,
            OUT_OF_MEMORY);
    spoil(*memory, what.bytes);
    allocations[*memory] = what;
    standin_test_hooks.live_resources++;
    return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr memory)
{
    REQUIRE(allocations.erase(memory), INVALID_VALUE);
    free((void *)memory);
    standin_test_hooks.live_resources--;
    return CUDA_SUCCESS;
}

const allocation *allocation_at(CUdeviceptr address)
{
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin() || address - std::prev(after)->first >= std::prev(after)->second.bytes)
        return nullptr;
    return &std::prev(after)->second;
}

/* Pools, events and modules hold nothing here, but one that is not given back still counts as a leak. */
template <typename Handle>
CUresult make_handle(Handle *handle)
{
    NEEDS_CONTEXT;
    return allocate((CUdeviceptr *)handle, {1, CU_MEMORYTYPE_HOST, false, false});
}

CUresult drop_handle(void *handle)
{
    LOCK;
    return release((CUdeviceptr)handle);
}

template <typename T, typename Value>
CUresult answer(T *to, Value value)
{
    *to = value;
    return CUDA_SUCCESS;
}

} // namespace

// clang-format off
CUresult cuInit(unsigned) { LOCK; return answer(&is_initialised, true); }
CUresult cuDriverGetVersion(int *version) { return answer(version, CUDA_VERSION); }
CUresult cuGetErrorString(CUresult, const char **text) { return answer(text, "refused by the stand-in"); }
CUresult cuDeviceGetCount(int *count) { return answer(count, 1); }
CUresult cuDeviceGet(CUdevice *device, int number) { REQUIRE(number == 0, INVALID_DEVICE); return answer(device, 0); }
CUresult cuDeviceGetName(char *name, int room, CUdevice) { snprintf(name, room, "host stand-in"); return CUDA_SUCCESS; }
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute, CUfunction) { return answer(value, 0); }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) { return answer(bytes, (size_t)4 << 30); }

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) { return answer(context, &primary); }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext *context) { return answer(context, context_stack.empty() ? nullptr : &primary); }
CUresult cuCtxSetCurrent(CUcontext context) { context_stack.assign(context != nullptr, context); return CUDA_SUCCESS; }
CUresult cuCtxPushCurrent(CUcontext context) { context_stack.push_back(context); return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext *context) { NEEDS_CONTEXT; context_stack.pop_back(); return context ? answer(context, &primary) : CUDA_SUCCESS; }
CUresult cuCtxGetDevice(CUdevice *device) { NEEDS_CONTEXT; return answer(device, 0); }
CUresult cuCtxSynchronize() { NEEDS_CONTEXT; REQUIRE(!open_captures, STREAM_CAPTURE_UNSUPPORTED); return drain(); }

CUresult cuMemAlloc(CUdeviceptr *memory, size_t bytes) { NEEDS_CONTEXT; NEEDS_NO_CAPTURE; return allocate(memory, {bytes, CU_MEMORYTYPE_DEVICE, false, false}); }
CUresult cuMemAllocManaged(CUdeviceptr *memory, size_t bytes, unsigned) { NEEDS_CONTEXT; return allocate(memory, {bytes, CU_MEMORYTYPE_DEVICE, true, false}); }
CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned) { NEEDS_CONTEXT; NEEDS_NO_CAPTURE; return allocate((CUdeviceptr *)memory, {bytes, CU_MEMORYTYPE_HOST, false, false}); }
CUresult cuMemFree(CUdeviceptr memory) { NEEDS_CONTEXT; NEEDS_NO_CAPTURE; drain(); return release(memory); }
CUresult cuMemFreeHost(void *memory) { return cuMemFree((CUdeviceptr)memory); }

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *) { NEEDS_NO_CAPTURE; return make_handle(pool); }
CUresult cuMemPoolDestroy(CUmemoryPool pool) { return drop_handle(pool); }
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void *) { return CUDA_SUCCESS; }
CUresult cuMemPoolTrimTo(CUmemoryPool, size_t) { return CUDA_SUCCESS; }
CUresult cuModuleLoad(CUmodule *module, const char *) { return make_handle(module); }
CUresult cuModuleUnload(CUmodule module) { return drop_handle(module); }
CUresult cuEventCreate(CUevent *event, unsigned) { return make_handle(event); }
CUresult cuEventDestroy(CUevent event) { return drop_handle(event); }

/* One queue already orders all streams. */
CUresult cuEventRecord(CUevent, CUstream) { NEEDS_CONTEXT; return CUDA_SUCCESS; }
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { NEEDS_CONTEXT; return CUDA_SUCCESS; }

CUresult cuStreamCreate(CUstream *stream, unsigned) { NEEDS_CONTEXT; return answer(stream, new CUstream_st{++last_id, nullptr, 0}); }
CUresult cuStreamDestroy(CUstream stream) { delete stream; return CUDA_SUCCESS; }
CUresult cuStreamGetId(CUstream stream, unsigned long long *id) { NEEDS_CONTEXT; REQUIRE(!stream_of(stream).capture, STREAM_CAPTURE_UNSUPPORTED); return answer(id, stream_of(stream).id); }
CUresult cuStreamSynchronize(CUstream stream) { NEEDS_CONTEXT; REQUIRE(!stream_of(stream).capture, STREAM_CAPTURE_UNSUPPORTED); return drain(); }

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) { std::swap(*mode, capture_mode); return CUDA_SUCCESS; }
CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) { LOCK; open_captures--; return answer(graph, stream->capture.release()); }
CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long) { LOCK; return answer(exec, new CUgraphExec_st{*graph}); }
CUresult cuGraphDestroy(CUgraph graph) { LOCK; delete graph; return CUDA_SUCCESS; }
CUresult cuGraphExecDestroy(CUgraphExec exec) { LOCK; delete exec; return CUDA_SUCCESS; }
// clang-format on

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice)
{
    const int processors = 3;
    return answer(value, attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
                             ? standin_test_hooks.shared_bytes
                         : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
                             ? standin_test_hooks.capability / 10
                         : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
                             ? standin_test_hooks.capability % 10
                         : attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? processors
                                                                                 : 0);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode)
{
    NEEDS_CONTEXT;
    REQUIRE(&stream_of(stream) != &legacy_stream, STREAM_CAPTURE_UNSUPPORTED);
    stream->capture = std::make_unique<CUgraph_st>();
    stream->capture_id = ++last_id;
    open_captures++;
    return CUDA_SUCCESS;
}

/* The version that the library asks for, which cuda.h no longer declares. */
static CUresult get_capture_info(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *,
                                 const CUgraphNode **, size_t *)
{
    NEEDS_CONTEXT;
    *id = stream_of(stream).capture_id;
    return answer(status, stream_of(stream).capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                    : CU_STREAM_CAPTURE_STATUS_NONE);
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream)
{
    NEEDS_CONTEXT;
    for (const auto &step : exec->steps)
        enqueue(stream, step);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *memory, size_t bytes, CUmemoryPool, CUstream stream)
{
    NEEDS_CONTEXT;
    bool is_captured = stream_of(stream).capture != nullptr;
    CUresult result = allocate(memory, {bytes, CU_MEMORYTYPE_DEVICE, false, is_captured});
    if (result != CUDA_SUCCESS || !is_captured)
        return result;
    std::shared_ptr<void> owner((void *)*memory, drop_handle);
    return enqueue(stream, [owner, bytes] { spoil((CUdeviceptr)owner.get(), bytes); });
}

CUresult cuMemFreeAsync(CUdeviceptr memory, CUstream stream)
{
    NEEDS_CONTEXT;
    REQUIRE(allocations.count(memory), INVALID_VALUE);
    return allocations[memory].belongs_to_graph ? CUDA_SUCCESS : enqueue(stream, [=] { release(memory); });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **answers,
                                CUdeviceptr address)
{
    LOCK;
    REQUIRE(is_initialised, NOT_INITIALIZED);
    const allocation *found = allocation_at(address);
    for (unsigned i = 0; i < count; i++)
        *(unsigned *)answers[i] = !found                                              ? 0
                                  : attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? (unsigned)found->type
                                  : attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED  ? found->is_managed
                                                                                      : 0;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    NEEDS_CONTEXT;
    MAY_FAIL(UNKNOWN);
    enqueue(stream, [=] { memmove((void *)to, (const void *)from, bytes); });
    bool is_pageable = !allocation_at(to) || !allocation_at(from);
    return is_pageable && !stream_of(stream).capture ? drain() : CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream)
{
    NEEDS_CONTEXT;
    MAY_FAIL(UNKNOWN);
    return enqueue(stream, [=] { memset((void *)to, byte, bytes); });
}

/* The library's own kernels are linked in. One from nvrtc.cc is the path of a shared object. */
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    LOCK;
    NEEDS_NO_CAPTURE;
    if (*(const char *)image == '/' && !dlopen((const char *)image, RTLD_NOW)) {
        fprintf(stderr, "stand-in: %s\n", dlerror());
        return CUDA_ERROR_INVALID_IMAGE;
    }
    return make_handle(module);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule, const char *name)
{
    LOCK;
    REQUIRE(standin::find_kernel(name), NOT_FOUND);
    return answer(function, (CUfunction)standin::find_kernel(name));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters, void **)
{
    NEEDS_CONTEXT;
    MAY_FAIL(LAUNCH_OUT_OF_RESOURCES);
    const auto *kernel = (const standin::kernel *)function;
    const unsigned blocks = config->gridDimX, shared_bytes = config->sharedMemBytes;
    REQUIRE(blocks > 0 && config->blockDimX == kernel->threads &&
                shared_bytes <= standin_test_hooks.shared_bytes,
            INVALID_VALUE);
    if (standin_test_hooks.is_silent)
        return CUDA_SUCCESS;
    std::vector<char> args((char *)parameters[0], (char *)parameters[0] + kernel->args_bytes);
    return enqueue(config->hStream, [=] { standin::run_grid(*kernel, blocks, shared_bytes, args.data()); });
}

/* Each function has one version here: the one whose name cuda.h gives it. */
CUresult cuGetProcAddress(const char *name, void **address, int, cuuint64_t, CUdriverProcAddressQueryResult *)
{
    if (strcmp(name, "cuStreamGetCaptureInfo") == 0)
        return answer(address, (void *)get_capture_info);
    static void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *second_version = dlsym(self, (std::string(name) + "_v2").c_str());
    return answer(address, second_version ? second_version : dlsym(self, name));
}
