/* Linked into a copy of cprim-info, this brings about the fault that CPRIM_TEST_FAULT names. */
#include <cprim/cprim.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "../standin/hooks.h"

static bool fault_is(const char *name)
{
    const char *fault = getenv("CPRIM_TEST_FAULT");
    return fault && strcmp(fault, name) == 0;
}

__attribute__((constructor)) static void silence_kernels(void)
{
    if (!fault_is("silent"))
        return;
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): tests/run names the stand-in
    standin_hooks *hooks = dlsym(dlopen(getenv("CPRIM_TEST_STANDIN"), RTLD_NOW), "standin_test_hooks");
    hooks->is_silent = true;
}

/* The linker's --wrap sends the program's calls to faulty_NAME, and true_NAME to the library. */
#define WRAP(name)                                                                                           \
    extern typeof(cprim_##name) true_##name __asm__("__real_cprim_" #name),                                  \
        faulty_##name __asm__("__wrap_cprim_" #name)
WRAP(merge);
WRAP(device_count);

/* A fault on the CPU shows sooner with the GPUs hidden. */
cprim_status faulty_device_count(cprim_backend backend, uint32_t *count)
{
    return backend == CPRIM_BACKEND_CPU || fault_is("silent") ? true_device_count(backend, count)
                                                              : CPRIM_ERROR_UNAVAILABLE;
}

cprim_status faulty_merge(cprim_context *ctx, cprim_in a, cprim_in b, cprim_out out,
                          const cprim_merge_options *options)
{
    static const cprim_context *first_context;
    first_context = first_context ? first_context : ctx;
    cprim_status status = true_merge(ctx, a, b, out, options);
    if (fault_is("everywhere") || (fault_is("large") && a.count > 100000 && ctx == first_context))
        *(unsigned char *)out.data ^= 1;
    return status;
}
