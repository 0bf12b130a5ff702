/* The few driver calls that tests make themselves. Each leaves the thread without a current CUDA context, as
 * a program that never calls CUDA would be. */
#include "harness.h"

#include <cuda.h>
#include <dlfcn.h>

static CUcontext primary;

#define IN_CONTEXT(...)                                                                                      \
    (enter(), CALL_DRIVER(__VA_ARGS__), CALL_DRIVER(cuCtxPopCurrent, &(CUcontext){nullptr}))

static void enter(void)
{
    if (!primary) {
        CUdevice device;
        CALL_DRIVER(cuInit, 0);
        CALL_DRIVER(cuDeviceGet, &device, 0);
        CALL_DRIVER(cuDevicePrimaryCtxRetain, &primary, device);
    }
    CALL_DRIVER(cuCtxPushCurrent, primary);
}

static void *allocate_memory(memory where, size_t bytes)
{
    union {
        void *host;
        CUdeviceptr device;
    } pointer = {nullptr};
    if (where == PINNED)
        IN_CONTEXT(cuMemHostAlloc, &pointer.host, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
    else if (where == MANAGED)
        IN_CONTEXT(cuMemAllocManaged, &pointer.device, bytes, CU_MEM_ATTACH_GLOBAL);
    else
        IN_CONTEXT(cuMemAlloc, &pointer.device, bytes);
    return pointer.host;
}

static void free_memory(memory where, void *pointer)
{
    if (where == PINNED)
        IN_CONTEXT(cuMemFreeHost, pointer);
    else
        IN_CONTEXT(cuMemFree, (CUdeviceptr)pointer);
}

static void *new_stream(void)
{
    CUstream stream;
    IN_CONTEXT(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return stream;
}

static void free_stream(void *stream)
{
    IN_CONTEXT(cuStreamDestroy, stream);
}

static void synchronize(void)
{
    IN_CONTEXT(cuCtxSynchronize, );
}

/* The global mode is the strictest: it also fails on an allocation or a wait outside the stream. */
static void begin_capture(void *stream)
{
    IN_CONTEXT(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

static void *end_capture(void *stream)
{
    CUgraph graph;
    CUgraphExec executable;
    IN_CONTEXT(cuStreamEndCapture, stream, &graph);
    IN_CONTEXT(cuGraphInstantiateWithFlags, &executable, graph, 0);
    IN_CONTEXT(cuGraphDestroy, graph);
    return executable;
}

static void launch_graph(void *graph, void *stream)
{
    IN_CONTEXT(cuGraphLaunch, graph, stream);
}

static void free_graph(void *graph)
{
    IN_CONTEXT(cuGraphExecDestroy, graph);
}

static void *current_context(void)
{
    CUcontext current;
    CALL_DRIVER(cuCtxGetCurrent, &current);
    return current;
}

/* Only the CUDA runtime keeps an error pending, so it is used too where it is installed. */
static void provoke_error(void)
{
    EXPECT(DRIVER_FUNCTION(cuDeviceGet)(&(CUdevice){0}, INT_MAX) != CUDA_SUCCESS);
    void *runtime = gpu == REAL_GPU ? dlopen("libcudart.so", RTLD_NOW) : nullptr;
    int (*set_device)(int) = runtime ? (int (*)(int))dlsym(runtime, "cudaSetDevice") : nullptr;
    if (set_device)
        EXPECT(set_device(INT_MAX) != 0);
    else
        printf("# without the CUDA runtime, only a driver call has failed\n");
}

static void run_kernel(const char *image, const char *name, unsigned blocks, unsigned threads,
                       unsigned shared_bytes, void *args)
{
    CUmodule module;
    CUfunction kernel;
    CUlaunchConfig config = {blocks, 1, 1, threads, 1, 1, .sharedMemBytes = shared_bytes};
    IN_CONTEXT(cuModuleLoad, &module, image);
    IN_CONTEXT(cuModuleGetFunction, &kernel, module, name);
    IN_CONTEXT(cuLaunchKernelEx, &config, kernel, &args, nullptr);
    synchronize();
    IN_CONTEXT(cuModuleUnload, module);
}

const struct driver cuda_driver = {
    "libcuda.so.1", ".fatbin",   allocate_memory, free_memory, new_stream,      free_stream,   synchronize,
    begin_capture,  end_capture, launch_graph,    free_graph,  current_context, provoke_error, run_kernel};
