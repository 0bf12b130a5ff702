/* The few HIP calls that tests make themselves. */
#include "harness.h"

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <limits.h>

static void *allocate_memory(memory where, size_t bytes)
{
    void *pointer = nullptr;
    if (where == PINNED)
        CALL_DRIVER(hipHostMalloc, &pointer, bytes, hipHostMallocMapped);
    else if (where == MANAGED)
        CALL_DRIVER(hipMallocManaged, &pointer, bytes, hipMemAttachGlobal);
    else
        CALL_DRIVER(hipMalloc, &pointer, bytes);
    return pointer;
}

static void free_memory(memory where, void *pointer)
{
    if (where == PINNED)
        CALL_DRIVER(hipHostFree, pointer);
    else
        CALL_DRIVER(hipFree, pointer);
}

static void *new_stream(void)
{
    hipStream_t stream;
    CALL_DRIVER(hipStreamCreateWithFlags, &stream, hipStreamNonBlocking);
    return stream;
}

static void free_stream(void *stream)
{
    CALL_DRIVER(hipStreamDestroy, stream);
}

static void synchronize(void)
{
    CALL_DRIVER(hipDeviceSynchronize);
}

static void begin_capture(void *stream)
{
    CALL_DRIVER(hipStreamBeginCapture, stream, hipStreamCaptureModeGlobal);
}

static void *end_capture(void *stream)
{
    hipGraph_t graph;
    hipGraphExec_t executable;
    CALL_DRIVER(hipStreamEndCapture, stream, &graph);
    CALL_DRIVER(hipGraphInstantiateWithFlags, &executable, graph, 0);
    CALL_DRIVER(hipGraphDestroy, graph);
    return executable;
}

static void launch_graph(void *graph, void *stream)
{
    CALL_DRIVER(hipGraphLaunch, graph, stream);
}

static void free_graph(void *graph)
{
    CALL_DRIVER(hipGraphExecDestroy, graph);
}

/* HIP has only a current device. */
static void *current_context(void)
{
    return nullptr;
}

static void provoke_error(void)
{
    EXPECT(DRIVER_FUNCTION(hipSetDevice)(INT_MAX) != hipSuccess);
}

static void run_kernel(const char *image, const char *name, unsigned blocks, unsigned threads,
                       unsigned shared_bytes, void *args)
{
    hipModule_t module;
    hipFunction_t kernel;
    CALL_DRIVER(hipModuleLoad, &module, image);
    CALL_DRIVER(hipModuleGetFunction, &kernel, module, name);
    CALL_DRIVER(hipModuleLaunchKernel, kernel, blocks, 1, 1, threads, 1, 1, shared_bytes, nullptr, &args,
                nullptr);
    synchronize();
    CALL_DRIVER(hipModuleUnload, module);
}

#define LIBRARY(major) "libamdhip64.so." QUOTED(major)
const struct driver hip_driver = {LIBRARY(HIP_VERSION_MAJOR),
                                  ".hsaco",
                                  allocate_memory,
                                  free_memory,
                                  new_stream,
                                  free_stream,
                                  synchronize,
                                  begin_capture,
                                  end_capture,
                                  launch_graph,
                                  free_graph,
                                  current_context,
                                  provoke_error,
                                  run_kernel};
