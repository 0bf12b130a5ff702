/* The device building blocks on their own: runs the kernels of device/checks.cu and reads their tallies. */
#include "harness/harness.h"

#include "device/checks.h"

static void run_checks(const char *kernel, unsigned blocks)
{
    size_t threads = (size_t)blocks * CHECK_THREADS;
    cprim_type type = CPRIM_OPAQUE(sizeof(check_tally));
    check_tally *tallies = allocate(threads * sizeof *tallies);
    check_args args = {.seed = (uint32_t)random_bits()};
    EXPECT_OK(cprim_alloc(context, (void **)&args.tallies, threads * sizeof *tallies));
    EXPECT_OK(cprim_alloc(context, (void **)&args.memory, CHECK_MEMORY_BYTES));
    EXPECT_OK(
        cprim_copy(context, CPRIM_IN_AS(tallies, threads, type), CPRIM_OUT_AS(args.tallies, threads, type)));
    EXPECT_OK(
        cprim_fill(context, CPRIM_IN(&(char){0}, 1), CPRIM_OUT(args.memory, CHECK_MEMORY_BYTES), nullptr));

    char image[64];
    snprintf(image, sizeof image, "tests/device/checks%s", driver.image_suffix);
    driver.run_kernel(image, kernel, blocks, CHECK_THREADS, CHECK_SHARED_BYTES, &args);

    EXPECT_OK(
        cprim_copy(context, CPRIM_IN_AS(args.tallies, threads, type), CPRIM_OUT_AS(tallies, threads, type)));
    uint64_t passed = 0;
    for (size_t thread = 0; thread < threads; thread++) {
        passed += tallies[thread].passed;
        if (tallies[thread].first_failed_line)
            fail("tests/device/checks.cu:%" PRIu32 " fails in thread %zu", tallies[thread].first_failed_line,
                 thread);
    }
    EXPECT(passed >= blocks);
    EXPECT_OK(cprim_free(context, args.tallies));
    EXPECT_OK(cprim_free(context, args.memory));
    free(tallies);
}

#define DEFINE_POINT(kernel, blocks, name)                                                                   \
    static void kernel(void)                                                                                 \
    {                                                                                                        \
        run_checks(#kernel, blocks);                                                                         \
    }
BLOCK_CHECKS(DEFINE_POINT)

#define POINT(kernel, blocks, name) {name, kernel, GPU_ONLY},
static const point points[] = {BLOCK_CHECKS(POINT)};

TEST_MAIN(points)
