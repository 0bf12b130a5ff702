/* A stand-in for NVRTC. A program must pass the real one, if that is installed. The host's compiler then
 * builds the same text into a shared object, whose path is the image that the stand-in driver loads. Objects
 * are kept in STANDIN_OBJECTS, which the build empties whenever the stand-in changes. */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <string>
#include <unistd.h>
#include <vector>

#include <cuda.h>

#include "hooks.h"

extern "C" standin_hooks standin_test_hooks;

namespace
{

enum { SUCCESS = 0, COMPILE_ERROR = 6 };

struct program {
    std::string text, log, image;
    std::vector<const char *> headers, names;
};

void *real_library()
{
    static const std::string name = "libnvrtc.so." + std::to_string(CUDA_VERSION / 1000);
    static void *on_path = dlopen(name.c_str(), RTLD_LAZY);
    static void *library = on_path ? on_path : dlopen((CPRIM_CUDA_LIBDIR "/" + name).c_str(), RTLD_LAZY);
    return library;
}

template <typename... Arguments>
int call_real(const char *name, Arguments... arguments)
{
    return ((int (*)(Arguments...))dlsym(real_library(), name))(arguments...);
}

int compile_for_gpu(program &p, int count, const char *const *options)
{
    if (!real_library())
        return SUCCESS;
    void *real = nullptr;
    size_t log_bytes = 1;
    call_real("nvrtcCreateProgram", &real, p.text.c_str(), "cprim", (int)p.names.size(), p.headers.data(),
              p.names.data());
    std::vector<const char *> all(options, options + count);
    if (CUDA_VERSION >= 12090)
        all.push_back("--no-cache"); /* the cache calls into a real driver */
    int result = call_real("nvrtcCompileProgram", real, (int)all.size(), all.data());
    call_real("nvrtcGetProgramLogSize", real, &log_bytes);
    std::vector<char> log(log_bytes);
    call_real("nvrtcGetProgramLog", real, log.data());
    call_real("nvrtcDestroyProgram", &real);
    p.log = log.data();
    return result;
}

/* The two compilers work at once. An object gets its name only when both have passed it. */
int compile_for_both(program &p, int count, const char *const *options)
{
    const std::string draft = p.image + "." + std::to_string(getpid());
    std::ofstream(draft + ".cc") << p.text;
    const std::string command =
        STANDIN_COMPILE " '" + draft + ".cc' -o '" + draft + "' " STANDIN_LIBS " 2>&1";
    // NOLINTNEXTLINE(bugprone-command-processor): the Makefile gives a command line
    FILE *host = popen(command.c_str(), "re"); // NOLINT(cert-env33-c)
    int result = compile_for_gpu(p, count, options);
    std::string host_log;
    for (int c; host && (c = fgetc(host)) != EOF;)
        host_log += (char)c;
    if ((!host || pclose(host) != 0) && result == SUCCESS) {
        p.log = "the host's compiler says: " + host_log;
        result = COMPILE_ERROR;
    }
    if (result == SUCCESS)
        rename(draft.c_str(), p.image.c_str());
    remove(draft.c_str());
    remove((draft + ".cc").c_str());
    return result;
}

template <typename T>
int answer(T *to, T value)
{
    *to = value;
    return SUCCESS;
}

int give(char *to, const std::string &text)
{
    memcpy(to, text.c_str(), text.size() + 1);
    return SUCCESS;
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

int nvrtcCreateProgram(program **p, const char *text, const char *, int count, const char *const *headers,
                       const char *const *names)
{
    return answer(p, new program{text, "", "", {headers, headers + count}, {names, names + count}});
}

int nvrtcCompileProgram(program *p, int count, const char *const *options)
{
    __atomic_add_fetch(&standin_test_hooks.compilations, 1, __ATOMIC_RELAXED);
    std::string everything = p->text;
    for (const char *header : p->headers)
        everything += header;
    for (int i = 0; i < count; i++)
        everything += options[i];
    p->image = STANDIN_OBJECTS "/" + std::to_string(std::hash<std::string>()(everything)) + ".so";
    return access(p->image.c_str(), R_OK) == 0 ? SUCCESS : compile_for_both(*p, count, options);
}

// clang-format off
int nvrtcDestroyProgram(program **p) { delete *p; return SUCCESS; }
int nvrtcGetNumSupportedArchs(int *count) { return answer(count, 1); }
int nvrtcGetSupportedArchs(int *targets) { return answer(targets, 90); }
int nvrtcGetCUBINSize(program *p, size_t *bytes) { return answer(bytes, p->image.size() + 1); }
int nvrtcGetCUBIN(program *p, char *image) { return give(image, p->image); }
int nvrtcGetPTXSize(program *p, size_t *bytes) { return nvrtcGetCUBINSize(p, bytes); }
int nvrtcGetPTX(program *p, char *image) { return nvrtcGetCUBIN(p, image); }
int nvrtcGetProgramLogSize(program *p, size_t *bytes) { return answer(bytes, p->log.size() + 1); }
int nvrtcGetProgramLog(program *p, char *log) { return give(log, p->log); }
// clang-format on
}
#pragma GCC visibility pop
