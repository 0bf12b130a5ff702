#include "backend_cuda/nvrtc.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The kernels' sources: each file's name and then its text, as strings. An empty name ends them. */
static const char sources[] = {
#embed "src/backend_cuda/kernels/sources.bin" suffix(, 0)
};

enum { OLDEST_MAJOR = 12, MOST_HEADERS = 256, MOST_TARGETS = 128, NVRTC_ERROR_COMPILATION = 6 };

/* Declared here, so that cprim builds where NVRTC is not installed. Each returns 0 for success. */
#define NVRTC_FUNCTIONS(X)                                                                                   \
    X(CompileProgram, void *program, int count, const char *const *options)                                  \
    X(CreateProgram, void **program, const char *text, const char *name, int count,                          \
      const char *const *headers, const char *const *names)                                                  \
    X(DestroyProgram, void **program)                                                                        \
    X(GetCUBIN, void *program, char *image)                                                                  \
    X(GetCUBINSize, void *program, size_t *bytes)                                                            \
    X(GetNumSupportedArchs, int *count)                                                                      \
    X(GetPTX, void *program, char *image)                                                                    \
    X(GetPTXSize, void *program, size_t *bytes)                                                              \
    X(GetProgramLog, void *program, char *log)                                                               \
    X(GetProgramLogSize, void *program, size_t *bytes)                                                       \
    X(GetSupportedArchs, int *targets)

#define NVRTC_FIELD(name, ...) int (*name)(__VA_ARGS__);
static struct {
    NVRTC_FUNCTIONS(NVRTC_FIELD)
} nvrtc;

static struct {
    int count;
    const char *names[MOST_HEADERS], *texts[MOST_HEADERS];
} headers;

static void add_header(const char *name, const char *text)
{
    if (headers.count < MOST_HEADERS) {
        headers.names[headers.count] = name;
        headers.texts[headers.count++] = text;
    }
}

static void list_headers(void)
{
    static const char *const standard[] = {"float.h",  "limits.h", "math.h",   "stdalign.h", "stdbool.h",
                                           "stddef.h", "stdint.h", "stdlib.h", "string.h"};
    for (size_t i = 0; i < sizeof standard / sizeof *standard; i++)
        add_header(standard[i], "#include \"backend_cuda/kernels/libc.cuh\"\n");
    for (const char *name = sources; *name;) {
        const char *text = strchr(name, 0) + 1;
        add_header(name, text);
        name = strchr(text, 0) + 1;
    }
}

/* The driver cannot load the images of a later major version than its own. */
static void *search_for_library(int latest_major)
{
    static const char *const folders[] = {"", CPRIM_CUDA_LIBDIR "/", "/usr/local/cuda/lib64/"};
    void *library = nullptr;
    for (int major = latest_major; major >= OLDEST_MAJOR; major--)
        for (size_t i = 0; !library && i < sizeof folders / sizeof *folders; i++) {
            char path[sizeof CPRIM_CUDA_LIBDIR + 64];
            snprintf(path, sizeof path, "%slibnvrtc.so.%d", folders[i], major);
            library = dlopen(path, RTLD_LAZY);
        }
    return library;
}

static void *open_library(cprim_context *ctx, int driver_major)
{
    const char *named = secure_getenv("CPRIM_NVRTC");
    void *library = named && *named ? dlopen(named, RTLD_LAZY) : search_for_library(driver_major);
    if (!library)
        cprim_fail(
            ctx, CPRIM_ERROR_UNAVAILABLE,
            "users' functions need NVRTC on a GPU: install the CUDA toolkit or its package cuda-nvrtc, and "
            "put libnvrtc.so.%d on the library path or name it in CPRIM_NVRTC (%s)",
            driver_major, dlerror());
    return library;
}

static bool find_functions(cprim_context *ctx, void *library)
{
#define NVRTC_ROW(name, ...) {"nvrtc" #name, &nvrtc.name},
    static const struct {
        const char *name;
        void *field;
    } functions[] = {NVRTC_FUNCTIONS(NVRTC_ROW)};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address) {
            dlclose(library);
            return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE,
                              "NVRTC lacks %s: install that of CUDA %d or later", functions[i].name,
                              OLDEST_MAJOR);
        }
        memcpy(functions[i].field, &address, sizeof address);
    }
    return true;
}

/* A failure is not remembered, as the library may yet be installed. */
static bool load(cprim_context *ctx, int driver_major)
{
    static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&loading);
    if (!headers.count) {
        void *library = open_library(ctx, driver_major);
        if (library && find_functions(ctx, library))
            list_headers();
    }
    bool is_loaded = headers.count;
    pthread_mutex_unlock(&loading);
    return is_loaded;
}

/* The latest target that the GPU can run, or 0. */
static int target_for(int capability)
{
    int targets[MOST_TARGETS], count = 0, best = 0;
    if (nvrtc.GetNumSupportedArchs(&count) != 0 || count > MOST_TARGETS ||
        nvrtc.GetSupportedArchs(targets) != 0)
        return 0;
    for (int i = 0; i < count; i++)
        if (targets[i] <= capability && targets[i] > best)
            best = targets[i];
    return best;
}

static char *fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *))
{
    size_t bytes = 0;
    char *result = get_size(program, &bytes) == 0 ? calloc(bytes + 1, 1) : nullptr;
    if (result && get(program, result) == 0)
        return result;
    free(result);
    return nullptr;
}

char *cprim_nvrtc_compile(cprim_context *ctx, int driver_major, const char *text, int capability,
                          const char *subject)
{
    if (!load(ctx, driver_major))
        return nullptr;
    int target = target_for(capability);
    if (!target) {
        cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "this NVRTC has no target for sm_%d", capability);
        return nullptr;
    }
    bool is_exact = target == capability; /* else the driver compiles PTX */
    char architecture[32];
    snprintf(architecture, sizeof architecture, "-arch=%s_%d", is_exact ? "sm" : "compute", target);
    /* C++20 has designated initialisers. */
    const char *const options[] = {architecture, "-std=c++20", "-default-device", "--fmad=false",
                                   "--disable-warnings"};

    void *program = nullptr;
    char *image = nullptr;
    int result = nvrtc.CreateProgram(&program, text, "cprim", headers.count, headers.texts, headers.names);
    if (result == 0)
        result = nvrtc.CompileProgram(program, sizeof options / sizeof *options, options);
    if (result == 0) {
        image = is_exact ? fetch(program, nvrtc.GetCUBINSize, nvrtc.GetCUBIN)
                         : fetch(program, nvrtc.GetPTXSize, nvrtc.GetPTX);
        if (!image)
            cprim_fail(ctx, CPRIM_ERROR_MEMORY, "no host memory for a compiled kernel");
    } else {
        char *log = program ? fetch(program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog) : nullptr;
        if (result == NVRTC_ERROR_COMPILATION)
            cprim_fail(ctx, CPRIM_ERROR_COMPILE, "cannot compile %s for the GPU:\n%s", subject,
                       log ? log : "");
        else
            cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE, "NVRTC failed with error %d: %s", result,
                       log ? log : "");
        free(log);
    }
    if (program)
        nvrtc.DestroyProgram(&program);
    return image;
}
