/* The library's own threads, the caller's, and those lost in a fork. */
#include "harness/worker.h"

#include <sys/wait.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

static bool sums_ones(cprim_context *ctx, const int32_t *ones, int32_t count)
{
    int32_t total = 0;
    return cprim_reduce(ctx, CPRIM_IN(ones, count), CPRIM_OUT(&total, 1), CPRIM_SUM, nullptr) == CPRIM_OK &&
           total == count;
}

static void forked_child(void)
{
    enum { COUNT = 1 << 22 };
    int32_t *ones = allocate(COUNT * sizeof *ones);
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    use_context((cprim_context_options){.threads = 4});
    EXPECT(sums_ones(context, ones, COUNT));

    pid_t child = fork();
    if (child == 0) {
        alarm(5);
        cprim_context *fresh;
        _exit(!(sums_ones(context, ones, COUNT) &&
                cprim_create(&fresh, &(cprim_context_options){.threads = 4}) == CPRIM_OK &&
                sums_ones(fresh, ones, COUNT)));
    }
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    free(ones);
}

static void capped_instruction_set(void)
{
    cprim_info info;
    EXPECT_OK(cprim_get_info(lower_contexts[0] ? lower_contexts[0] : context, &info));
    EXPECT(strstr(info.description, "baseline"));
    char cap[16];
    snprintf(cap, sizeof cap, "%s", getenv("CPRIM_ISA")); /* the harness has set it */
    setenv("CPRIM_ISA", "abacus", 1);
    EXPECT_STATUS(cprim_create(&(cprim_context *){nullptr}, nullptr), CPRIM_ERROR_ARGUMENT);
    expect_message(nullptr, "CPRIM_ISA");
    setenv("CPRIM_ISA", cap, 1);
}

/* In a user's own parallel region, each call keeps to its thread. Outside one, OpenMP's setting is the
 * default. */
static void within_openmp(void)
{
    enum { COUNT = 1 << 20 };
    int32_t *ones = allocate(COUNT * sizeof *ones);
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    cprim_info info;
#ifdef _OPENMP
    int usual = omp_get_max_threads();
    omp_set_num_threads(5);
    use_context((cprim_context_options){.backend = backend});
    EXPECT(cprim_get_info(context, &info) == CPRIM_OK && info.threads == 5);
    omp_set_num_threads(usual);
#endif
    atomic_int wrong = 0;
#pragma omp parallel num_threads(3) private(info)
    {
        cprim_context *own;
        wrong += cprim_create(&own, &(cprim_context_options){.backend = backend, .threads = 4}) != CPRIM_OK ||
                 !sums_ones(own, ones, COUNT) || cprim_get_info(own, &info) != CPRIM_OK || info.threads != 1;
        cprim_destroy(own);
    }
    EXPECT(wrong == 0);
    free(ones);
}

/* From 64 MiB of traffic on, results go past the caches in whole lines, wherever the arrays start. */
static void streamed_outputs(void)
{
    static const call specs[] = {
        {&exclusive_scan, CPRIM_U32, CPRIM_U64, .op = CPRIM_SUM, .count = 3400001},
        {&inclusive_scan, CPRIM_F64, .op = CPRIM_SUM, .count = 2800003},
        {&adjacent_difference, CPRIM_I64, .op = CPRIM_SUBTRACT, .count = 2800003, .flags = RIGHT},
        {&transform, CPRIM_U64, .other = CPRIM_U64, .op = CPRIM_XOR, .count = 2100001},
        {&iota, CPRIM_I64, .count = 4200001},
        {&fill, CPRIM_OPAQUE(37), .count = 910001},
        {&gather, CPRIM_OPAQUE(100), .other = CPRIM_I32, .count = 230003, .other_count = 1009},
    };
    for (EACH(spec, specs))
        check_case(*spec);
}

static void same_order(void)
{
    static const primitive *const orderings[] = {&argsort, &segmented_sort_pairs, &topk, &segmented_topk};
    for (uint32_t threads = 1; threads <= 8; threads++) {
        use_context((cprim_context_options){.backend = backend, .threads = threads});
        for (EACH(p, orderings)) {
            call spec = random_ordering(*p, 300007);
            spec.other_count = 1 + random_size(30);
            spec.shape = POWER_LAW;
            spec.k = 1 + random_size(100000);
            check_varied(spec);
        }
    }
}

static void a_context_each(void)
{
    size_t count = sample_count();
    worker *workers = allocate(count * sizeof *workers);
    for (size_t i = 0; i < count; i++) {
        hire(&workers[i], sized(samples[i], on_real_gpu() ? 500009 : shrunk(50021)), i % 4 != 0);
        workers[i].stop = true;
    }
    for (size_t i = 0; i < count; i++)
        start_worker(&workers[i]);
    for (size_t i = 0; i < count; i++)
        dismiss(&workers[i]);
    free(workers);
}

static const point points[] = {
    {"a forked child sums as its parent did", forked_child, CPU_ONLY},
    {"CPRIM_ISA caps the instruction set", capped_instruction_set, CPU_ONLY},
    {"calls within and beside the user's OpenMP", within_openmp, CPU_ONLY},
    {"outputs too large for the caches", streamed_outputs, CPU_ONLY | HEAVY},
    {"sorts and top-k on any number of threads", same_order, CPU_ONLY},
    {"many threads, a context each", a_context_each, NO_KERNELS},
};
TEST_MAIN(points)
