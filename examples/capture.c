#include "capture.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

#include "context.h"

static void *driver, *stream;

static void *find(const char *name)
{
    void *function = driver ? dlsym(driver, name) : nullptr;
    if (!function)
        errx(EXIT_FAILURE, "the CUDA driver lacks %s", name);
    return function;
}

static void require(int result, const char *name)
{
    if (result != 0)
        errx(EXIT_FAILURE, "%s failed with %d", name, result);
}

#define CALL(name, parameters, ...) require(((int(*) parameters)find(#name))(__VA_ARGS__), #name)

void *capture(void (*queue_work)(void))
{
    cprim_info info;
    check(cprim_get_info(ctx, &info));
    if (info.backend != CPRIM_BACKEND_CUDA)
        return nullptr;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *primary, *recording, *graph;
    CALL(cuDevicePrimaryCtxRetain, (void **, int), &primary, (int)info.device);
    CALL(cuCtxPushCurrent_v2, (void *), primary);
    CALL(cuStreamCreate, (void **, unsigned), &stream, 0);
    check(cprim_set_stream(ctx, stream));

    CALL(cuStreamBeginCapture_v2, (void *, int), stream, 0);
    queue_work();
    CALL(cuStreamEndCapture, (void *, void **), stream, &recording);
    CALL(cuGraphInstantiateWithFlags, (void **, void *, unsigned long long), &graph, recording, 0);
    CALL(cuGraphDestroy, (void *), recording);
    return graph;
}

void replay(void *graph)
{
    CALL(cuGraphLaunch, (void *, void *), graph, stream);
}
