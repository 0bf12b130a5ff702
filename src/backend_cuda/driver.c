#include "backend_cuda/driver.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define LIBRARY "libcuda.so.1"

cprim_cuda_driver cprim_cu;

static pthread_mutex_t binding = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_bound;
static bool has_every_function;
/* Apart from the table: even a driver too old to use can tell us not to read its pointers on the host. */
static PFN_cuPointerGetAttributes_v7000 get_pointer_attributes;

static bool find_functions(void *library)
{
#define FUNCTION_ROW(name, version) {"cu" #name, version, &cprim_cu.name},
    static const struct {
        const char *name;
        int version;
        void *field;
    } functions[] = {CPRIM_DRIVER_FUNCTIONS(FUNCTION_ROW)};

    PFN_cuGetProcAddress_v12000 find = (PFN_cuGetProcAddress_v12000)dlsym(library, "cuGetProcAddress_v2");
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        /* A missing function comes back as success and NULL. */
        void *address = NULL;
        if (!find ||
            find(functions[i].name, &address, functions[i].version, CU_GET_PROC_ADDRESS_LEGACY_STREAM,
                 NULL) != CUDA_SUCCESS ||
            !address)
            return false;
        memcpy(functions[i].field, &address, sizeof address);
    }
    return true;
}

/* The library is never closed: the driver does not survive that. */
static bool bind(int dlopen_flags)
{
    if (is_bound)
        return true;
    void *library = dlopen(LIBRARY, RTLD_LAZY | dlopen_flags);
    if (!library)
        return false;
    pthread_mutex_lock(&binding);
    if (!is_bound) {
        get_pointer_attributes = (PFN_cuPointerGetAttributes_v7000)dlsym(library, "cuPointerGetAttributes");
        has_every_function = find_functions(library);
        is_bound = true;
    }
    pthread_mutex_unlock(&binding);
    return true;
}

static int read_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

bool cprim_cuda_driver_is_loaded(cprim_context *ctx)
{
    if (is_bound)
        return true;
    /* A search that fails takes microseconds, so it is repeated only when some library has been loaded. */
    unsigned long long loads = 0;
    dl_iterate_phdr(read_load_count, &loads);
    if (loads == ctx->gpu.libraries_seen)
        return false;
    ctx->gpu.libraries_seen = loads;
    return bind(RTLD_NOLOAD);
}

bool cprim_cuda_current_device(uint32_t *device)
{
    /* Asking for the device of no context would fail, and show up in the user's compute-sanitizer runs. */
    CUcontext context = NULL;
    CUdevice current;
    if (!has_every_function || cprim_cu.CtxGetCurrent(&context) != CUDA_SUCCESS || !context ||
        cprim_cu.CtxGetDevice(&current) != CUDA_SUCCESS)
        return false;
    *device = (uint32_t)current;
    return true;
}

cprim_place cprim_cuda_locate(const void *pointer, uint32_t *device)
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

static const char *text_of(CUresult result)
{
    const char *text = NULL;
    cprim_cu.GetErrorString(result, &text);
    return text ? text : "unknown error";
}

bool cprim_cuda_report(cprim_context *ctx, CUresult result, const char *what)
{
    if (result == CUDA_ERROR_NO_BINARY_FOR_GPU || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        return cprim_fail(
            ctx, CPRIM_ERROR_UNAVAILABLE,
            "no kernel image suits this GPU and driver (%s): configure cprim with --with-cuda-arch",
            text_of(result));
    return cprim_fail(ctx, result == CUDA_ERROR_OUT_OF_MEMORY ? CPRIM_ERROR_MEMORY : CPRIM_ERROR_DEVICE,
                      "%s failed: %s (CUDA error %d)", what, text_of(result), (int)result);
}

bool cprim_cuda_start_driver(cprim_context *ctx)
{
    if (!bind(0))
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "no driver: %s", dlerror());
    int version = 0;
    if (!has_every_function || cprim_cu.DriverGetVersion(&version) != CUDA_SUCCESS ||
        version / 1000 < CUDA_VERSION / 1000)
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE,
                          "driver too old: " LIBRARY
                          " is a stub or lacks CUDA %d, which this cprim was built with",
                          CUDA_VERSION / 1000);
    CUresult result = cprim_cu.Init(0);
    return result == CUDA_SUCCESS ||
           cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "%s: %s",
                      result == CUDA_ERROR_NO_DEVICE ? "no device" : "the driver does not start",
                      text_of(result));
}

bool cprim_cuda_count_devices(cprim_context *ctx, uint32_t *count)
{
    int devices = 0;
    if (!cprim_cuda_start_driver(ctx) || !CPRIM_CU(ctx, DeviceGetCount, &devices))
        return false;
    *count = (uint32_t)devices;
    return devices > 0 || cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "no device");
}
