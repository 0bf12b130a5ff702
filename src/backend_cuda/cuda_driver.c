/* The driver table for NVIDIA's GPUs. */
#include <cuda.h>
#include <cudaTypedefs.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "backend_cuda/driver.h"
#include "backend_cuda/kernels/instances.h"
#include "backend_cuda/nvrtc.h"

#define LIBRARY "libcuda.so.1"

#define EMBED(module) CPRIM_EMBED(cprim_cuda_image_##module, module, ".fatbin", 16)
#define IMAGE(module) cprim_cuda_image_##module,
CPRIM_MODULES(EMBED)
static const char *const images[] = {CPRIM_MODULES(IMAGE)};

/* X(name, the CUDA version whose ABI we call it by). */
#define FUNCTIONS(X)                                                                                         \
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
    X(EventSynchronize, 2000)                                                                                \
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
#define FIELD(name, version) PFN_cu##name##_v##version name;
static struct {
    FUNCTIONS(FIELD)
} cu;

static bool has_every_function;
/* Apart from the table: even a driver too old to use can tell us not to read its pointers on the host. */
static PFN_cuPointerGetAttributes_v7000 get_pointer_attributes;

static void find_functions(void *library)
{
#define FUNCTION_ROW(name, version) {"cu" #name, version, &cu.name},
    static const struct {
        const char *name;
        int version;
        void *field;
    } functions[] = {FUNCTIONS(FUNCTION_ROW)};

    get_pointer_attributes = (PFN_cuPointerGetAttributes_v7000)dlsym(library, "cuPointerGetAttributes");
    PFN_cuGetProcAddress_v12000 find = (PFN_cuGetProcAddress_v12000)dlsym(library, "cuGetProcAddress_v2");
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        /* A missing function comes back as success and NULL. */
        void *address = nullptr;
        if (!find ||
            find(functions[i].name, &address, functions[i].version, CU_GET_PROC_ADDRESS_LEGACY_STREAM,
                 nullptr) != CUDA_SUCCESS ||
            !address)
            return;
        memcpy(functions[i].field, &address, sizeof address);
    }
    has_every_function = true;
}

static cprim_binding binding = {LIBRARY, find_functions, false};

static bool is_loaded(void)
{
    return cprim_bind(&binding, RTLD_NOLOAD);
}

static bool current_device(uint32_t *device)
{
    /* Asking for the device of no context would fail, and show up in the user's compute-sanitizer runs. */
    CUcontext context = nullptr;
    CUdevice current;
    if (!has_every_function || cu.CtxGetCurrent(&context) != CUDA_SUCCESS || !context ||
        cu.CtxGetDevice(&current) != CUDA_SUCCESS)
        return false;
    *device = (uint32_t)current;
    return true;
}

static cprim_place locate(const void *pointer, uint32_t *device)
{
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0, is_managed = 0;
    void *answers[] = {&type, &is_managed, device};
    /* It fails if the driver has not been initialised, and then no memory is the device's. */
    if (!get_pointer_attributes ||
        get_pointer_attributes(3, wanted, answers, (CUdeviceptr)pointer) != CUDA_SUCCESS || type == 0)
        return CPRIM_PLACE_HOST;
    return is_managed || type == CU_MEMORYTYPE_HOST ? CPRIM_PLACE_SHARED : CPRIM_PLACE_DEVICE;
}

static const char *text_of(cprim_outcome code)
{
    const char *text = nullptr;
    cu.GetErrorString(code, &text);
    return text ? text : "unknown error";
}

static cprim_status status_of(cprim_outcome code)
{
    if (code == CUDA_ERROR_NO_BINARY_FOR_GPU || code == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        return CPRIM_ERROR_UNAVAILABLE;
    return code == CUDA_ERROR_OUT_OF_MEMORY ? CPRIM_ERROR_MEMORY : CPRIM_ERROR_DEVICE;
}

static bool start(cprim_context *ctx)
{
    if (!cprim_bind(&binding, 0))
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "no driver: %s", dlerror());
    int version = 0;
    if (!has_every_function || cu.DriverGetVersion(&version) != CUDA_SUCCESS ||
        version / 1000 < CUDA_VERSION / 1000)
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE,
                          "driver too old: " LIBRARY
                          " is a stub or lacks CUDA %d, which this cprim was built with",
                          CUDA_VERSION / 1000);
    CUresult result = cu.Init(0);
    return result == CUDA_SUCCESS ||
           cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "%s: %s",
                      result == CUDA_ERROR_NO_DEVICE ? "no device" : "the driver does not start",
                      text_of(result));
}

static bool count_devices(cprim_context *ctx, uint32_t *count)
{
    int devices = 0;
    if (!start(ctx) || !cprim_cuda_check(ctx, cu.DeviceGetCount(&devices), "counting devices"))
        return false;
    *count = (uint32_t)devices;
    return devices > 0 || cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "no device");
}

static cprim_outcome hold_device(cprim_hold *hold, int number)
{
    return cu.DeviceGet(&hold->device, number)
               ?: cu.DevicePrimaryCtxRetain((CUcontext *)&hold->primary, hold->device);
}

static cprim_outcome make_current(cprim_hold *hold)
{
    CUcontext current = nullptr;
    CUresult result = cu.CtxGetCurrent(&current);
    hold->must_restore = result == CUDA_SUCCESS && current != hold->primary;
    return hold->must_restore ? cu.CtxPushCurrent(hold->primary) : result;
}

static cprim_outcome restore_current(cprim_hold *hold)
{
    return hold->must_restore ? cu.CtxPopCurrent(&(CUcontext){nullptr}) : CUDA_SUCCESS;
}

static cprim_outcome read_limits(int device, cprim_limits *limits)
{
    int major = 0, minor = 0;
    CUresult result =
        cu.DeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)
            ?: cu.DeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)
            ?: cu.DeviceGetAttribute(&limits->processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device)
            ?: cu.DeviceGetAttribute(&limits->shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device);
    limits->capability = 10 * major + minor;
    return result;
}

static cprim_outcome describe(int device, const cprim_limits *limits, char *text, size_t capacity)
{
    char name[128];
    int version = 0;
    size_t memory = 0;
    CUresult result = cu.DeviceGetName(name, sizeof name, device) ?: cu.DeviceTotalMem(&memory, device) ?: cu.DriverGetVersion(&version);
    if (result == CUDA_SUCCESS)
        snprintf(text, capacity, "%s, sm_%d, %d multiprocessors, %zu MiB, driver for CUDA %d.%d", name,
                 limits->capability, limits->processors, memory >> 20, version / 1000, version % 1000 / 10);
    return result;
}

static int exchange_capture_mode(CUstreamCaptureMode mode)
{
    cu.ThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

static cprim_outcome query_stream(void *stream, bool *is_captured, uint64_t *capture_id)
{
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    CUresult result = cu.StreamGetCaptureInfo(stream, &capture, capture_id, nullptr, nullptr, nullptr);
    /* The legacy stream answers so while a stream that it orders with is captured. */
    bool is_blocked = result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    *is_captured = is_blocked || capture != CU_STREAM_CAPTURE_STATUS_NONE;
    return is_blocked ? CUDA_SUCCESS : result;
}

static cprim_outcome identify_stream(void *stream, uint64_t *id)
{
    unsigned long long found = 0;
    CUresult result = cu.StreamGetId(stream, &found);
    *id = found;
    return result;
}

static cprim_outcome create_pool(void **pool, int device)
{
    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}};
    cuuint64_t keep_everything = UINT64_MAX; /* by default a pool empties at each synchronisation */
    return cu.MemPoolCreate((CUmemoryPool *)pool, &properties)
               ?: cu.MemPoolSetAttribute(*pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep_everything);
}

/* A new GPU may run old PTX, so what a launch may use depends on the image that loaded. */
static cprim_outcome load_kernel(cprim_loaded_kernel *kernel, void *module, const char *name,
                                 const cprim_limits *limits)
{
    CUfunction function = nullptr;
    int ptx_version = 0, own_bytes = 0;
    CUresult result = cu.ModuleGetFunction(&function, module, name)
        ?: cu.FuncGetAttribute(&ptx_version, CU_FUNC_ATTRIBUTE_PTX_VERSION, function)
        ?: cu.FuncGetAttribute(&own_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function)
        ?: cu.FuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, limits->shared_bytes - own_bytes);
    if (result == CUDA_SUCCESS)
        *kernel = (cprim_loaded_kernel){function, name, ptx_version >= 90};
    return result;
}

static cprim_outcome launch(const cprim_loaded_kernel *kernel, const cprim_launch_shape *shape, void *args,
                            void *stream)
{
    CUlaunchAttribute chaining = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                  .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {.gridDimX = (unsigned)shape->blocks,
                             .gridDimY = 1,
                             .gridDimZ = 1,
                             .blockDimX = shape->threads,
                             .blockDimY = 1,
                             .blockDimZ = 1,
                             .sharedMemBytes = (unsigned)shape->shared_bytes,
                             .hStream = stream,
                             .attrs = &chaining,
                             .numAttrs = shape->is_chained && kernel->can_chain};
    return cu.LaunchKernelEx(&config, kernel->handle, &args, nullptr);
}

static char *compile(cprim_context *ctx, const char *text, int capability, const char *subject)
{
    int version = CUDA_VERSION;
    cu.DriverGetVersion(&version);
    return cprim_nvrtc_compile(ctx, version / 1000, text, capability, subject);
}

// clang-format off
static cprim_outcome release_device(cprim_hold *hold) { return cu.DevicePrimaryCtxRelease(hold->device); }
static cprim_outcome synchronize_device(void) { return cu.CtxSynchronize(); }
static int allow_set_up(void) { return exchange_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED); }
static void end_set_up(int earlier) { exchange_capture_mode(earlier); }
static cprim_outcome synchronize_stream(void *stream) { return cu.StreamSynchronize(stream); }
static cprim_outcome create_event(void **event) { return cu.EventCreate((CUevent *)event, CU_EVENT_DISABLE_TIMING); }
static cprim_outcome destroy_event(void *event) { return cu.EventDestroy(event); }
static cprim_outcome record_event(void *event, void *stream) { return cu.EventRecord(event, stream); }
static cprim_outcome wait_for_event(void *event, void *stream) { return cu.StreamWaitEvent(stream, event, 0); }
static cprim_outcome synchronize_event(void *event) { return cu.EventSynchronize(event); }
static cprim_outcome allocate(void **memory, size_t bytes) { return cu.MemAlloc((CUdeviceptr *)memory, bytes); }
static cprim_outcome free_memory(void *memory) { return cu.MemFree((CUdeviceptr)memory); }
static cprim_outcome allocate_pinned(void **memory, size_t bytes) { return cu.MemHostAlloc(memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP); }
static cprim_outcome free_pinned(void *memory) { return cu.MemFreeHost(memory); }
static cprim_outcome destroy_pool(void *pool) { return cu.MemPoolDestroy(pool); }
static cprim_outcome trim_pool(void *pool) { return cu.MemPoolTrimTo(pool, 0); }
static cprim_outcome take_from_pool(void **memory, size_t bytes, void *pool, void *stream) { return cu.MemAllocFromPoolAsync((CUdeviceptr *)memory, bytes, pool, stream); }
static cprim_outcome return_to_pool(void *memory, void *stream) { return cu.MemFreeAsync((CUdeviceptr)memory, stream); }
static cprim_outcome copy(void *to, const void *from, size_t bytes, void *stream) { return cu.MemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, stream); }
static cprim_outcome clear(void *memory, size_t bytes, void *stream) { return cu.MemsetD8Async((CUdeviceptr)memory, 0, bytes, stream); }
static cprim_outcome load_module(void **module, const void *image) { return cu.ModuleLoadData((CUmodule *)module, image); }
static cprim_outcome unload_module(void *module) { return cu.ModuleUnload(module); }
// clang-format on

const cprim_driver cprim_cuda_driver = {
    .vendor = {is_loaded, current_device, locate, count_devices, .runs_functions = true},
    .starts_blocks_in_order = true,
    .warp_lanes = 32,
    .identify_stream = identify_stream,
    .compile = compile,
    CPRIM_DRIVER_ENTRIES,
};
