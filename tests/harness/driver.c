/* The few driver calls that tests make themselves. Each leaves the thread without a current CUDA context, as
 * a program that never calls CUDA would be. */
#include "harness.h"

#ifndef TEST_WITH_CUDA
const struct driver driver = {0};
#else

#include <cuda.h>
#include <dlfcn.h>

static void *library;
static CUcontext primary;

static void *symbol(const char *name)
{
    if (!library)
        library = dlopen("libcuda.so.1", RTLD_NOW);
    void *address = library ? dlsym(library, name) : NULL;
    if (!address)
        bail_out("the driver lacks %s", name);
    return address;
}

static void require(CUresult result, const char *name)
{
    if (result != CUDA_SUCCESS)
        bail_out("%s failed with %d", name, result);
}

/* Expanding the name before quoting it gives the version that cuda.h declares. */
#define QUOTED(name) #name
#define FUNCTION(name) ((__typeof__(&name))symbol(QUOTED(name)))
#define CALL(name, ...) require(FUNCTION(name)(__VA_ARGS__), #name)
#define IN_CONTEXT(...) (enter(), CALL(__VA_ARGS__), CALL(cuCtxPopCurrent, &(CUcontext){NULL}))

static void enter(void)
{
    if (!primary) {
        CUdevice device;
        CALL(cuInit, 0);
        CALL(cuDeviceGet, &device, 0);
        CALL(cuDevicePrimaryCtxRetain, &primary, device);
    }
    CALL(cuCtxPushCurrent, primary);
}

static void *allocate_memory(memory where, size_t bytes)
{
    union {
        void *host;
        CUdeviceptr device;
    } pointer = {NULL};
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
    CALL(cuCtxGetCurrent, &current);
    return current;
}

/* Only the CUDA runtime keeps an error pending, so it is used too where it is installed. */
static void provoke_error(void)
{
    EXPECT(FUNCTION(cuDeviceGet)(&(CUdevice){0}, INT_MAX) != CUDA_SUCCESS);
    void *runtime = gpu == REAL_GPU ? dlopen("libcudart.so", RTLD_NOW) : NULL;
    int (*set_device)(int) = runtime ? (int (*)(int))dlsym(runtime, "cudaSetDevice") : NULL;
    if (set_device)
        EXPECT(set_device(INT_MAX) != 0);
    else
        printf("# without the CUDA runtime, only a driver call has failed\n");
}

static void run_kernel(const char *fatbin, const char *name, unsigned blocks, unsigned threads,
                       unsigned shared_bytes, void *args)
{
    CUmodule module;
    CUfunction kernel;
    CUlaunchConfig config = {blocks, 1, 1, threads, 1, 1, .sharedMemBytes = shared_bytes};
    IN_CONTEXT(cuModuleLoad, &module, fatbin);
    IN_CONTEXT(cuModuleGetFunction, &kernel, module, name);
    IN_CONTEXT(cuLaunchKernelEx, &config, kernel, &args, NULL);
    synchronize();
    IN_CONTEXT(cuModuleUnload, module);
}

const struct driver driver = {allocate_memory, free_memory,     new_stream,    free_stream,
                              synchronize,     begin_capture,   end_capture,   launch_graph,
                              free_graph,      current_context, provoke_error, run_kernel};

#endif
