/* One random case on the CPU backend for each input of libFuzzer's. */
#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    unsetenv("CPRIM_VERIFY");
    /* Work is still cut up for the context's threads, but one does it all, so that an input repeats. */
    setenv("OMP_MAX_ACTIVE_LEVELS", "0", 1);
    backend = CPRIM_BACKEND_CPU;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    steer_random(bytes, count);
    uint64_t kind = random_below(100);
    use_random_context();
    (kind < 65   ? fuzz_valid_call
     : kind < 66 ? fuzz_large_call
     : kind < 80 ? fuzz_invalid_argument
                 : fuzz_invalid_data)();
    if (failure_count())
        abort();
    return 0;
}
