/* What only the stand-in can bring about: a driver that fails, wrong results, and a small GPU. */
#include "harness/harness.h"

#include "standin/hooks.h"

static standin_hooks *find_hooks(void)
{
    return driver_symbol("standin_test_hooks");
}

/* Fails the nth driver call of a context's whole life, for each n until none is left to fail. */
static void fail_each_driver_call(call *c)
{
    standin_hooks *hooks = find_hooks();
    array *buffer = c->flags & WORKSPACE ? new_workspace(need_of(c), 0) : nullptr;
    upload(c);
    EXPECT_OK(cprim_synchronize(context));
    unsigned resources = hooks->live_resources, failures = 0;
    for (unsigned nth = 1; hooks->calls_until_failure == 0; nth++) {
        cprim_context *ctx;
        hooks->calls_until_failure = nth;
        cprim_status status = cprim_create(&ctx, &(cprim_context_options){.backend = backend});
        if (status == CPRIM_OK && buffer)
            status = cprim_workspace_set(ctx, buffer->data, buffer->count);
        if (status == CPRIM_OK)
            status = c->primitive->run(ctx, c);
        if (status != CPRIM_OK) {
            failures++;
            EXPECT(hooks->calls_until_failure == 0);
            EXPECT(status == CPRIM_ERROR_MEMORY || status == CPRIM_ERROR_DEVICE);
            expect_message(ctx, "failed memory");
            if (ctx)
                EXPECT_OK(c->primitive->run(ctx, c));
        }
        unsigned left = hooks->calls_until_failure;
        hooks->calls_until_failure = 0;
        cprim_destroy(ctx);
        EXPECT_OK(cprim_synchronize(context));
        hooks->calls_until_failure = left;
        EXPECT(hooks->live_resources == resources);
    }
    hooks->calls_until_failure = 0;
    EXPECT(failures > 0);
    expect_results(c);
    free_array(buffer);
}

static void driver_failures(void)
{
    static const memory memories[] = {HOST, DEVICE};
    for (EACH_SAMPLE(sample))
        for (EACH(where, memories)) {
            call spec = sized(*sample, shrunk(9000));
            spec.where = *where;
            spec.flags |= *where == DEVICE && one_in(2) ? WORKSPACE : 0;
            call *c = prepare(spec);
            fail_each_driver_call(c);
            release(c);
        }
    call *through_buffers =
        prepare((call){&transform, .type = CPRIM_U64, .op = CPRIM_SUM, .count = 1 << 17, .where = HOST});
    fail_each_driver_call(through_buffers);
    release(through_buffers);
}

static void memory_runs_out(void)
{
    size_t usual = find_hooks()->free_bytes;
    find_hooks()->free_bytes = 64 << 20;
    check_exhaustion();
    find_hooks()->free_bytes += usual - (64 << 20);
}

static void verify_catches_a_silent_kernel(void)
{
    use_context((cprim_context_options){.backend = backend, .verify = true});
    for (EACH_SAMPLE(sample)) {
        call *c = prepare(sized(*sample, 3000));
        upload(c);
        find_hooks()->is_silent = true;
        EXPECT_STATUS(run(c), CPRIM_ERROR_MISMATCH);
        find_hooks()->is_silent = false;
        EXPECT(strstr(cprim_last_error(context), sample->primitive->name) != nullptr);
        release(c);
    }
}

static void verify_names_the_first_difference(void)
{
    use_context((cprim_context_options){.backend = backend, .verify = true});
    float items[] = {1, 2, 3, 4};
    find_hooks()->is_silent = true;
    EXPECT_STATUS(cprim_inclusive_scan(context, CPRIM_IN(items, 4), CPRIM_OUT(items, 4), CPRIM_SUM, nullptr),
                  CPRIM_ERROR_MISMATCH);
    EXPECT(
        !strcmp(cprim_last_error(context), "cprim_inclusive_scan: out[1] is 2 on the GPU, but 3 on the CPU"));

    /* Wrong by one part in 4096, which is far more than rounding. */
    float close[] = {0x1p-12F, 1};
    EXPECT_STATUS(cprim_inclusive_scan(context, CPRIM_IN(close, 2), CPRIM_OUT(close, 2), CPRIM_SUM, nullptr),
                  CPRIM_ERROR_MISMATCH);
    find_hooks()->is_silent = false;
}

/* Several primitives take smaller tiles on such a GPU. */
static void little_shared_memory(void)
{
    standin_hooks *hooks = find_hooks();
    unsigned usual = hooks->shared_bytes;
    hooks->shared_bytes = 64 * 1024;
    use_context((cprim_context_options){.backend = backend});
    for (EACH_SAMPLE(sample))
        check_varied(sized(*sample, 20000));
    for (EACH(p, sorts))
        for (EACH_TYPE(type)) {
            call spec = random_ordering(*p, 20000);
            spec.type = type;
            check_varied(spec);
        }
    for (int i = 0; i < 12; i++) {
        call spec = random_histogram(i % 2 ? &histogram_even : &histogram_edges, 20000,
                                     i < 6 ? 1 + random_below(4000) : 10000 * (i / 2 - UINT64_C(2)));
        spec.type = i < 4 ? CPRIM_U8 : spec.type;
        spec.histogram.channels = i < 6 ? 32 : 1;
        check_varied(spec);
    }
    hooks->shared_bytes = usual;
}

static const point points[] = {
    {"any driver call may fail: a clear error, no leak, and the context still works", driver_failures,
     GPU_ONLY | NO_KERNELS},
    {"GPU memory runs out", memory_runs_out, GPU_ONLY},
    {"verify mode catches a kernel that does nothing", verify_catches_a_silent_kernel, GPU_ONLY},
    {"verify mode names the first difference and both values", verify_names_the_first_difference, GPU_ONLY},
    {"a GPU with 64 KB of shared memory", little_shared_memory, GPU_ONLY},
};

TEST_MAIN(points)
