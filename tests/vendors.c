/* CUDA and HIP in one library, with both stand-ins in the process. */
#include "harness/harness.h"

enum { COUNT = 5000 };

static cprim_context *new_context(cprim_backend of)
{
    cprim_context *ctx;
    if (cprim_create(&ctx, &(cprim_context_options){.backend = of}) != CPRIM_OK)
        bail_out("%s", cprim_last_error(nullptr));
    return ctx;
}

static cprim_backend home_of(cprim_context *ctx)
{
    cprim_info info = {};
    EXPECT_OK(cprim_get_info(ctx, &info));
    return info.backend;
}

static cprim_status sum(cprim_context *ctx, const int32_t *items)
{
    int64_t total = 0;
    cprim_status status = cprim_reduce(ctx, CPRIM_IN(items, COUNT), CPRIM_OUT(&total, 1), CPRIM_SUM, nullptr);
    EXPECT(total == (status == CPRIM_OK ? COUNT * (COUNT - 1) / 2 : 0));
    return status;
}

static void check_memory_of(cprim_backend owner, cprim_backend stranger)
{
    cprim_context *own = new_context(owner), *other = new_context(stranger),
                  *undecided = new_context(CPRIM_BACKEND_DEFAULT);
    int32_t *items = nullptr;
    EXPECT_OK(cprim_alloc(own, (void **)&items, COUNT * sizeof *items));
    EXPECT_OK(cprim_iota(own, CPRIM_OUT(items, COUNT), nullptr));
    EXPECT_OK(sum(own, items));
    EXPECT_OK(sum(undecided, items));
    EXPECT(home_of(undecided) == owner);
    EXPECT_STATUS(sum(other, items), CPRIM_ERROR_ARGUMENT);
    expect_message(other, cprim_backend_name(owner));
    EXPECT_OK(cprim_free(own, items));
    cprim_destroy(undecided);
    cprim_destroy(other);
    cprim_destroy(own);
}

static void memories(void)
{
    check_memory_of(CPRIM_BACKEND_CUDA, CPRIM_BACKEND_HIP);
    check_memory_of(CPRIM_BACKEND_HIP, CPRIM_BACKEND_CUDA);
}

static void preference(void)
{
    use_context((cprim_context_options){});
    EXPECT(home_of(context) == CPRIM_BACKEND_CUDA);
}

static const point points[] = {
    {"a default context follows its first array to either vendor, and each refuses the other's", memories,
     CPU_ONLY},
    {"with both at hand, CUDA is the default", preference, CPU_ONLY},
};
TEST_MAIN(points)
