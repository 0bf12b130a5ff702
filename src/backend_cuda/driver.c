#include "backend_cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>

/* The library is never closed: a driver does not survive that. */
bool cprim_bind(cprim_binding *binding, int flags)
{
    static pthread_mutex_t finding = PTHREAD_MUTEX_INITIALIZER;
    if (binding->is_bound)
        return true;
    void *library = dlopen(binding->library, RTLD_LAZY | flags);
    if (!library)
        return false;
    pthread_mutex_lock(&finding);
    if (!binding->is_bound) {
        binding->find_functions(library);
        binding->is_bound = true;
    }
    pthread_mutex_unlock(&finding);
    return true;
}

bool cprim_cuda_report(cprim_context *ctx, cprim_outcome code, const char *what)
{
    const char *text = cprim_driver_of(ctx)->text_of(code), *name = cprim_backend_name(ctx->gpu.backend->id);
    cprim_status status = cprim_driver_of(ctx)->status_of(code);
    if (status == CPRIM_ERROR_UNAVAILABLE)
        return cprim_fail(
            ctx, status,
            "no kernel image suits this GPU and driver (%s): configure cprim with --with-%s-arch", text,
            name);
    return cprim_fail(ctx, status, "%s failed: %s (%s error %d)", what, text, name, code);
}
