/* Sharing a GPU with other processes. */
#include "harness/harness.h"

#include <sys/wait.h>
#include <unistd.h>

static pid_t start_child(void (*work)(void))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(300);
        work();
        _exit(failure_count() != 0);
    }
    return child;
}

static void expect_success_of(pid_t child)
{
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void check_samples(void)
{
    for (EACH_SAMPLE(sample))
        check_varied(sized(*sample, on_real_gpu() ? 1000003 : 3001));
}

/* Forked before this process first uses the GPU, as CUDA requires. */
static void use_own_gpu_context(void)
{
    use_context((cprim_context_options){.backend = gpu_backend});
    backend = gpu_backend;
    check_samples();
}

static void two_processes(void)
{
    if (gpu == NO_GPU) {
        skip("no GPU backend is built");
        return;
    }
    pid_t children[] = {start_child(use_own_gpu_context), start_child(use_own_gpu_context)};
    for (EACH(child, children))
        expect_success_of(*child);
}

static void use_host_arrays(void)
{
    if (cprim_create(&context, nullptr) != CPRIM_OK)
        bail_out("%s", cprim_last_error(nullptr));
    for (EACH_SAMPLE(sample)) {
        call spec = sized(*sample, 70001);
        spec.where = HOST;
        check_case(spec);
    }
    EXPECT(stats().gpu_calls == 0);
}

static void child_of_a_gpu_user(void)
{
    check_case(sample_of(&sort, 3001));
    expect_success_of(start_child(use_host_arrays));
    check_case(sample_of(&sort, 3001));
}

static const point points[] = {
    {"two processes on one GPU", two_processes, CPU_ONLY},
    {"the child of a process that uses the GPU has the CPU", child_of_a_gpu_user, GPU_ONLY},
};
TEST_MAIN(points)
