/* Loads the driver of the GPU under test. */
#include "harness.h"

#include <dlfcn.h>

struct driver driver;

void *driver_symbol(const char *name)
{
    static void *library;
    if (!library)
        library = dlopen(driver.library, RTLD_NOW);
    void *address = library ? dlsym(library, name) : nullptr;
    if (!address)
        bail_out("%s lacks %s", driver.library, name);
    return address;
}

void require_success(int result, const char *name)
{
    if (result)
        bail_out("%s failed with %d", name, result);
}
