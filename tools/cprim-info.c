/* cprim-info: which backends and devices this machine offers, and why any is unavailable. */
#include <cprim/cprim.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "self_test.h"

static const char usage[] = "usage: cprim-info [--self-test | --version | --help]\n"
                            "Lists cprim's backends and devices, and the one used by default.\n"
                            "  --self-test  also run every primitive on each device, and check the results\n"
                            "  --version    print the library's version\n"
                            "  --help       print this text\n";

typedef struct survey {
    bool tests;
    unsigned gpus, failures; /* among the devices tested */
} survey;

static bool describe(const cprim_context_options *options, cprim_info *info)
{
    cprim_context *ctx;
    bool described = cprim_create(&ctx, options) == CPRIM_OK && cprim_get_info(ctx, info) == CPRIM_OK;
    if (!described)
        printf("unavailable (%s)\n", cprim_last_error(ctx));
    cprim_destroy(ctx);
    return described;
}

static void visit_devices(survey *s, cprim_backend backend)
{
    uint32_t count;
    if (cprim_device_count(backend, &count) != CPRIM_OK) {
        printf("%s: unavailable (%s)\n", cprim_backend_name(backend), cprim_last_error(nullptr));
        return;
    }
    for (uint32_t device = 0; device < count; device++) {
        cprim_context_options options = {.backend = backend, .device = device, .has_device = true};
        cprim_info info;
        printf("%s %" PRIu32 ": ", cprim_backend_name(backend), device);
        if (!describe(&options, &info))
            continue;
        puts(info.description);
        if (s->tests) {
            s->failures += !self_test(&options);
            s->gpus += backend != CPRIM_BACKEND_CPU;
        }
    }
}

static bool report(bool tests)
{
    survey s = {.tests = tests};
    for (cprim_backend backend = CPRIM_BACKEND_CPU; cprim_backend_name(backend); backend++)
        visit_devices(&s, backend);
    cprim_info info;
    printf("default: ");
    bool is_well = describe(nullptr, &info);
    if (is_well)
        puts(cprim_backend_name(info.backend));
    is_well &= s.failures == 0;
    if (tests && !is_well)
        puts("self-test FAILED");
    else if (tests && s.gpus)
        printf("self-test passed on the CPU and %u GPU%s\n", s.gpus, s.gpus == 1 ? "" : "s");
    else if (tests)
        puts("self-test passed on the CPU only: no GPU is usable, so none was tested");
    return is_well;
}

int main(int argc, char **argv)
{
    const char *option = argc == 2 ? argv[1] : "";
    bool succeeded = true;
    if (argc == 1 || strcmp(option, "--self-test") == 0) {
        succeeded = report(argc == 2);
    } else if (strcmp(option, "--version") == 0) {
        uint32_t version = cprim_version();
        printf("cprim %" PRIu32 ".%" PRIu32 ".%" PRIu32 "\n", version / 10000, version / 100 % 100,
               version % 100);
    } else if (strcmp(option, "--help") == 0) {
        fputs(usage, stdout);
    } else {
        fputs(usage, stderr);
        return 2;
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
