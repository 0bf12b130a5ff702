/* cprim-info: which backends and devices this machine offers, and why any is unavailable. */
#include <cprim/cprim.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool describe(const cprim_context_options *options, cprim_info *info)
{
    cprim_context *ctx;
    bool described = cprim_create(&ctx, options) == CPRIM_OK && cprim_get_info(ctx, info) == CPRIM_OK;
    if (!described)
        printf("unavailable (%s)\n", cprim_last_error(ctx));
    cprim_destroy(ctx);
    return described;
}

static void list_devices(cprim_backend backend)
{
    uint32_t count;
    if (cprim_device_count(backend, &count) != CPRIM_OK) {
        printf("%s: unavailable (%s)\n", cprim_backend_name(backend), cprim_last_error(NULL));
        return;
    }
    for (uint32_t device = 0; device < count; device++) {
        cprim_info info;
        printf("%s %" PRIu32 ": ", cprim_backend_name(backend), device);
        if (describe(&(cprim_context_options){.backend = backend, .device = device, .has_device = true},
                     &info))
            puts(info.description);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        fprintf(stderr, "usage: %s\nLists cprim's backends and devices, and the one used by default.\n",
                argv[0]);
        return 2;
    }
    for (cprim_backend backend = CPRIM_BACKEND_CPU; cprim_backend_name(backend); backend++)
        list_devices(backend);
    cprim_info info;
    printf("default: ");
    if (!describe(NULL, &info))
        return EXIT_FAILURE;
    puts(cprim_backend_name(info.backend));
    return EXIT_SUCCESS;
}
