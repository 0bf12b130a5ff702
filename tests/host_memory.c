/* Fails each of the library's host allocations in turn. Its objects are linked in, with the allocator
 * wrapped. */
#include "harness/user.h"

#include <errno.h>

static unsigned allocations_until_failure;
static long live_blocks;

/* The linker's --wrap sends calls of NAME to counted_NAME, and true_NAME to libc. */
#define WRAP(name)                                                                                           \
    extern typeof(name) true_##name __asm__("__real_" #name), counted_##name __asm__("__wrap_" #name)
WRAP(malloc);
WRAP(calloc);
WRAP(posix_memalign);
WRAP(free);

static bool grants(void)
{
    bool fails = allocations_until_failure && --allocations_until_failure == 0;
    live_blocks += !fails;
    return !fails;
}

void *counted_malloc(size_t bytes)
{
    return grants() ? true_malloc(bytes) : nullptr;
}

void *counted_calloc(size_t count, size_t bytes)
{
    return grants() ? true_calloc(count, bytes) : nullptr;
}

int counted_posix_memalign(void **block, size_t alignment, size_t bytes)
{
    return grants() ? true_posix_memalign(block, alignment, bytes) : ENOMEM;
}

void counted_free(void *block)
{
    live_blocks -= block != nullptr;
    true_free(block);
}

/* Returns false if the context's whole life has fewer allocations than that. */
static bool fail_allocation(call *c, const cprim_context_options *options, unsigned nth)
{
    upload(c);
    const long blocks = live_blocks;
    cprim_context *ctx;
    allocations_until_failure = nth;
    cprim_status status = cprim_create(&ctx, options);
    if (status == CPRIM_OK)
        status = c->primitive->run(ctx, c);
    const bool has_failed = allocations_until_failure == 0;
    allocations_until_failure = 0;
    EXPECT_STATUS(status, has_failed ? CPRIM_ERROR_MEMORY : CPRIM_OK);
    if (has_failed)
        expect_message(ctx, "memory");
    if (has_failed && ctx)
        EXPECT_OK(c->primitive->run(ctx, c));
    cprim_destroy(ctx);
    EXPECT(live_blocks == blocks);
    if (ctx)
        expect_results(c);
    return has_failed;
}

/* Verify mode makes the most allocations that a GPU's call can. */
static void fail_each_allocation(call spec)
{
    const bool on_cpu = backend == CPRIM_BACKEND_CPU;
    const cprim_context_options options = {.backend = backend, .threads = 3, .verify = !on_cpu};
    call *c = prepare(sized(spec, on_cpu && !is_emulated ? 70001 : 300));
    unsigned nth = 1;
    while (fail_allocation(c, &options, nth))
        nth++;
    EXPECT(nth > 1);
    release(c);
}

static void built_in(void)
{
    for (EACH_SAMPLE(sample))
        fail_each_allocation(*sample);
    if (backend != CPRIM_BACKEND_CPU)
        fail_each_allocation((call){&topk, CPRIM_F32, CPRIM_I32, .k = 50, .flags = UNSORTED});
}

static void with_functions(void)
{
    for (EACH_USER_SAMPLE(sample, &user_items[BYTES_12]))
        fail_each_allocation(*sample);
}

static const point points[] = {
    {"any host allocation may fail: a clear error, no leak, and the context still works", built_in,
     NO_KERNELS},
    {"the same with users' functions", with_functions, CPU_ONLY},
};
TEST_MAIN(points)
