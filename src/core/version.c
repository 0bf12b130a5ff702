#include <cprim/runtime.h>

uint32_t cprim_version(void)
{
    return CPRIM_VERSION;
}
