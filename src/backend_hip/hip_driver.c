/* The driver table for AMD's GPUs. */
#include "config.h"

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <stdio.h>
#include <string.h>

#include "backend_cuda/driver.h"
#include "backend_cuda/kernels/instances.h"

/* Structs and constants change between major versions, so only that of the headers will do. */
#define QUOTED(text) #text
#define EXPANDED(macro) QUOTED(macro)
#define LIBRARY "libamdhip64.so." EXPANDED(HIP_VERSION_MAJOR)

#define EMBED(module) CPRIM_EMBED(cprim_hip_image_##module, module, ".hsaco", 4096)
#define IMAGE(module) cprim_hip_image_##module,
CPRIM_MODULES(EMBED)
static const char *const images[] = {CPRIM_MODULES(IMAGE)};

// clang-format off
#define FUNCTIONS(X)                                                                                         \
    X(DeviceGetAttribute) X(DeviceGetName) X(DeviceSynchronize) X(DeviceTotalMem) X(EventCreateWithFlags)    \
    X(EventDestroy) X(EventRecord) X(EventSynchronize) X(Free) X(FreeAsync) X(GetDevice) X(GetDeviceCount)   \
    X(GetLastError) X(HostFree) X(HostMalloc) X(Malloc) X(MallocFromPoolAsync) X(MemPoolCreate)              \
    X(MemPoolDestroy) X(MemPoolSetAttribute) X(MemPoolTrimTo) X(MemcpyAsync) X(MemsetAsync)                  \
    X(ModuleGetFunction) X(ModuleLaunchKernel) X(ModuleLoadData) X(ModuleUnload) X(PointerGetAttributes)     \
    X(SetDevice) X(StreamGetCaptureInfo) X(StreamSynchronize) X(StreamWaitEvent)                             \
    X(ThreadExchangeStreamCaptureMode) X(GetDeviceProperties) X(GetErrorString)
// clang-format on

#define FIELD(name) typeof(hip##name) *(name);
static struct {
    FUNCTIONS(FIELD)
} hip;

static bool has_every_function;

static void find_functions(void *library)
{
    has_every_function = true;
#define FIND(name)                                                                                           \
    hip.name = (typeof(hip.name))dlsym(library, EXPANDED(hip##name));                                        \
    has_every_function &= hip.name != nullptr;
    FUNCTIONS(FIND)
}

static cprim_binding binding = {LIBRARY, find_functions, false};

static bool is_loaded(void)
{
    return cprim_bind(&binding, RTLD_NOLOAD);
}

/* For a failure that is only an answer. Left pending, the caller would take it for that of its own launch. */
static bool is_refused(hipError_t result)
{
    if (result != hipSuccess)
        hip.GetLastError();
    return result != hipSuccess;
}

static bool current_device(uint32_t *device)
{
    int current = 0;
    if (!has_every_function || is_refused(hip.GetDevice(&current)))
        return false;
    *device = (uint32_t)current;
    return true;
}

static cprim_place locate(const void *pointer, uint32_t *device)
{
    hipPointerAttribute_t found = {0};
    if (!hip.PointerGetAttributes || is_refused(hip.PointerGetAttributes(&found, pointer)))
        return CPRIM_PLACE_HOST;
#if HIP_VERSION_MAJOR >= 6
    hipMemoryType type = found.type;
#else
    hipMemoryType type = found.memoryType;
#endif
    *device = (uint32_t)found.device;
    if (found.isManaged || type == hipMemoryTypeHost)
        return CPRIM_PLACE_SHARED;
    return type == hipMemoryTypeDevice ? CPRIM_PLACE_DEVICE : CPRIM_PLACE_HOST;
}

static bool count_devices(cprim_context *ctx, uint32_t *count)
{
    if (!cprim_bind(&binding, 0))
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "no driver: %s", dlerror());
    if (!has_every_function)
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "driver too old: " LIBRARY " is before HIP 5.2");
    int devices = 0;
    hipError_t result = hip.GetDeviceCount(&devices);
    if (is_refused(result) && result != hipErrorNoDevice && result != hipErrorInsufficientDriver)
        return cprim_cuda_check(ctx, result, "counting devices");
    if (result != hipSuccess || devices <= 0)
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "no device: %s",
                          hip.GetErrorString(result ?: hipErrorNoDevice));
    *count = (uint32_t)devices;
    return true;
}

static cprim_status status_of(cprim_outcome code)
{
    if (code == hipErrorNoBinaryForGpu)
        return CPRIM_ERROR_UNAVAILABLE;
    return code == hipErrorOutOfMemory ? CPRIM_ERROR_MEMORY : CPRIM_ERROR_DEVICE;
}

static cprim_outcome make_current(cprim_hold *hold)
{
    hipError_t result = hip.GetDevice(&hold->displaced_device);
    hold->must_restore = result == hipSuccess && hold->displaced_device != hold->device;
    return hold->must_restore ? hip.SetDevice(hold->device) : result;
}

static cprim_outcome restore_current(cprim_hold *hold)
{
    return hold->must_restore ? hip.SetDevice(hold->displaced_device) : hipSuccess;
}

static cprim_outcome read_limits(int device, cprim_limits *limits)
{
    return hip.DeviceGetAttribute(&limits->processors, hipDeviceAttributeMultiprocessorCount, device)
               ?: hip.DeviceGetAttribute(&limits->shared_bytes, hipDeviceAttributeMaxSharedMemoryPerBlock,
                                         device);
}

static cprim_outcome describe(int device, const cprim_limits *limits, char *text, size_t capacity)
{
    char name[128];
    size_t memory = 0;
    hipError_t result = hip.DeviceGetName(name, sizeof name, device) ?: hip.DeviceTotalMem(&memory, device);
    if (result == hipSuccess)
        snprintf(text, capacity, "%s, %d compute units, %zu MiB, HIP %d", name, limits->processors,
                 memory >> 20, HIP_VERSION_MAJOR);
    return result;
}

static int exchange_capture_mode(hipStreamCaptureMode mode)
{
    hip.ThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

static cprim_outcome query_stream(void *stream, bool *is_captured, uint64_t *capture_id)
{
    hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
    unsigned long long id = 0;
    /* The null stream cannot be captured. */
    hipError_t result = stream ? hip.StreamGetCaptureInfo(stream, &capture, &id) : hipSuccess;
    *is_captured = capture != hipStreamCaptureStatusNone;
    *capture_id = id;
    return result;
}

static cprim_outcome create_pool(void **pool, int device)
{
    hipMemPoolProps properties = {.allocType = hipMemAllocationTypePinned,
                                  .location = {.type = hipMemLocationTypeDevice, .id = device}};
    return hip.MemPoolCreate((hipMemPool_t *)pool, &properties)
               ?: hip.MemPoolSetAttribute(*pool, hipMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX});
}

/* The runtime may end the process over an image for other GPUs, so it is never shown one. */
static cprim_outcome load_module(void **module, const void *image)
{
    int device = 0;
    hipDeviceProp_t properties;
    hipError_t result = hip.GetDevice(&device) ?: hip.GetDeviceProperties(&properties, device);
    if (result != hipSuccess)
        return result;
    char target[sizeof properties.gcnArchName + 2]; /* features follow a colon */
    snprintf(target, sizeof target, " %.*s ", (int)strcspn(properties.gcnArchName, ":"),
             properties.gcnArchName);
    return strstr(CPRIM_HIP_TARGETS, target) ? hip.ModuleLoadData((hipModule_t *)module, image)
                                             : hipErrorNoBinaryForGpu;
}

static cprim_outcome load_kernel(cprim_loaded_kernel *kernel, void *module, const char *name,
                                 const cprim_limits *limits)
{
    (void)limits; /* a launch may take all shared memory without asking first */
    hipFunction_t function = nullptr;
    hipError_t result = hip.ModuleGetFunction(&function, module, name);
    if (result == hipSuccess)
        *kernel = (cprim_loaded_kernel){function, name, false};
    return result;
}

static cprim_outcome launch(const cprim_loaded_kernel *kernel, const cprim_launch_shape *shape, void *args,
                            void *stream)
{
    /* AMD counts a grid's threads in 32 bits. */
    if (shape->blocks * shape->threads > UINT32_MAX)
        return hipErrorInvalidConfiguration;
    return hip.ModuleLaunchKernel(kernel->handle, (unsigned)shape->blocks, 1, 1, shape->threads, 1, 1,
                                  (unsigned)shape->shared_bytes, stream, &args, nullptr);
}

// clang-format off
static const char *text_of(cprim_outcome code) { return hip.GetErrorString(code); }
static cprim_outcome hold_device(cprim_hold *hold, int number) { hold->device = number; return hipSuccess; }
static cprim_outcome release_device(cprim_hold *hold) { (void)hold; return hipSuccess; }
static cprim_outcome synchronize_device(void) { return hip.DeviceSynchronize(); }
static int allow_set_up(void) { return exchange_capture_mode(hipStreamCaptureModeRelaxed); }
static void end_set_up(int earlier) { exchange_capture_mode(earlier); }
static cprim_outcome synchronize_stream(void *stream) { return hip.StreamSynchronize(stream); }
static cprim_outcome create_event(void **event) { return hip.EventCreateWithFlags((hipEvent_t *)event, hipEventDisableTiming); }
static cprim_outcome destroy_event(void *event) { return hip.EventDestroy(event); }
static cprim_outcome record_event(void *event, void *stream) { return hip.EventRecord(event, stream); }
static cprim_outcome synchronize_event(void *event) { return hip.EventSynchronize(event); }
static cprim_outcome wait_for_event(void *event, void *stream) { return hip.StreamWaitEvent(stream, event, 0); }
static cprim_outcome allocate(void **memory, size_t bytes) { return hip.Malloc(memory, bytes); }
static cprim_outcome free_memory(void *memory) { return hip.Free(memory); }
static cprim_outcome allocate_pinned(void **memory, size_t bytes) { return hip.HostMalloc(memory, bytes, hipHostMallocMapped | hipHostMallocCoherent); }
static cprim_outcome free_pinned(void *memory) { return hip.HostFree(memory); }
static cprim_outcome destroy_pool(void *pool) { return hip.MemPoolDestroy(pool); }
static cprim_outcome trim_pool(void *pool) { return hip.MemPoolTrimTo(pool, 0); }
static cprim_outcome take_from_pool(void **memory, size_t bytes, void *pool, void *stream) { return hip.MallocFromPoolAsync(memory, bytes, pool, stream); }
static cprim_outcome return_to_pool(void *memory, void *stream) { return hip.FreeAsync(memory, stream); }
static cprim_outcome copy(void *to, const void *from, size_t bytes, void *stream) { return hip.MemcpyAsync(to, from, bytes, hipMemcpyDefault, stream); }
static cprim_outcome clear(void *memory, size_t bytes, void *stream) { return hip.MemsetAsync(memory, 0, bytes, stream); }
static cprim_outcome unload_module(void *module) { return hip.ModuleUnload(module); }
// clang-format on

const cprim_driver cprim_hip_driver = {
    .vendor = {is_loaded, current_device, locate, count_devices, .runs_functions = false},
    .warp_lanes = 64,
    CPRIM_DRIVER_ENTRIES,
};
