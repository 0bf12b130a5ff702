/* A program that loads the shared library, uses it and closes it again, as a plug-in host does. In TAP. */
#include <cprim/cprim.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY ".libs/libcprim.so"
#define FROM(library, name) ((typeof(&name))dlsym(library, #name))

enum { COUNT = 1 << 20, ROUNDS = 3 };

/* On enough threads to leave OpenMP's waiting for more. */
static bool sums_ones(void *library, cprim_backend backend)
{
    static int32_t ones[COUNT];
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    cprim_context *ctx;
    int64_t total = 0;
    if (FROM(library, cprim_create)(&ctx, &(cprim_context_options){.backend = backend, .threads = 2}) !=
        CPRIM_OK)
        return false;
    FROM(library, cprim_reduce)(ctx, CPRIM_IN(ones, COUNT), CPRIM_OUT(&total, 1), CPRIM_SUM, nullptr);
    FROM(library, cprim_destroy)(ctx);
    return total == COUNT;
}

/* A fork runs the handlers that the library left. */
static bool can_fork(void)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool lives_on_after_closing(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW);
    bool is_right = library && sums_ones(library, CPRIM_BACKEND_CPU);
    for (cprim_backend gpu = CPRIM_BACKEND_CUDA; is_right && gpu <= CPRIM_BACKEND_HIP; gpu++)
        if (FROM(library, cprim_device_count)(gpu, &(uint32_t){0}) == CPRIM_OK)
            is_right = sums_ones(library, gpu) && sums_ones(library, CPRIM_BACKEND_CPU);
    is_right = is_right && dlclose(library) == 0;
    usleep(50000);
    return is_right && can_fork();
}

int main(void)
{
    if (access(LIBRARY, F_OK) != 0) {
        puts("1..0 # SKIP --disable-shared was given");
        return EXIT_SUCCESS;
    }
    printf("1..%d\n", ROUNDS);
    for (int round = 1; round <= ROUNDS; round++)
        printf("%sok %d - load, use and close\n", lives_on_after_closing() ? "" : "not ", round);
    return EXIT_SUCCESS;
}
