/* The CPU backend's vtable and memory. */
#include "backend_cpu/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "backend_cpu/user.h"

static void describe(cprim_context *ctx, char *text, size_t capacity)
{
    unsigned threads = cprim_cpu_threads(ctx);
    snprintf(text, capacity, "host processor, %s, %u thread%s", cprim_isa_name(ctx->cpu.isa), threads,
             threads == 1 ? "" : "s");
}

static void *allocate(cprim_context *ctx, size_t bytes)
{
    const size_t cache_line = 64;
    void *memory = nullptr;
    if (posix_memalign(&memory, cache_line, bytes) == 0)
        return memory;
    cprim_fail(ctx, CPRIM_ERROR_MEMORY, "no host memory for %zu bytes", bytes);
    return nullptr;
}

static void release(cprim_context *ctx, void *pointer)
{
    (void)ctx;
    free(pointer);
}

static void trim_cache(cprim_context *ctx)
{
    free(ctx->cpu.cache);
    ctx->cpu.cache = nullptr;
    ctx->cpu.cache_bytes = 0;
}

/* A sort writes to hundreds of places of its scratch at once, which is more small pages than a core can map.
 */
static void prefer_huge_pages(char *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t huge_page = 2 << 20, skipped = -(uintptr_t)memory % huge_page;
    if (bytes >= skipped + huge_page)
        madvise(memory + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
#else
    (void)memory;
    (void)bytes;
#endif
}

static void *take_cache(cprim_context *ctx, size_t bytes)
{
    if (bytes > ctx->cpu.cache_bytes) {
        trim_cache(ctx);
        ctx->cpu.cache = allocate(ctx, bytes);
        ctx->cpu.cache_bytes = ctx->cpu.cache ? bytes : 0;
        prefer_huge_pages(ctx->cpu.cache, ctx->cpu.cache_bytes);
    }
    return ctx->cpu.cache;
}

static void keep_cache(cprim_context *ctx, void *cache)
{
    (void)ctx;
    (void)cache;
}

const cprim_backend_vtable cprim_cpu_backend = {
    .id = CPRIM_BACKEND_CPU,
    .families =
        (const cprim_family_entry[CPRIM_FAMILY_COUNT]){
            [CPRIM_FAMILY_REDUCE] = {cprim_cpu_reduce_need, cprim_cpu_reduce, 0, cprim_cpu_fuses},
            [CPRIM_FAMILY_SCAN] = {nullptr, cprim_cpu_scan, 0, cprim_cpu_fuses},
            [CPRIM_FAMILY_ADJACENT_DIFFERENCE] = {nullptr, cprim_cpu_adjacent_difference},
            [CPRIM_FAMILY_SORT] = {cprim_cpu_sort_need, cprim_cpu_sort},
            [CPRIM_FAMILY_TOPK] = {cprim_cpu_topk_need, cprim_cpu_topk},
            [CPRIM_FAMILY_MERGE] = {nullptr, cprim_cpu_merge},
            [CPRIM_FAMILY_SELECT] = {nullptr, cprim_cpu_select,
                                     CPRIM_DUTY(TEST) | CPRIM_DUTY(TEST_B) | CPRIM_DUTY(ORDER)},
            [CPRIM_FAMILY_RUN_LENGTH] = {nullptr, cprim_cpu_run_length, CPRIM_DUTY(ORDER)},
            [CPRIM_FAMILY_BY_KEY] = {nullptr, cprim_cpu_by_key, CPRIM_DUTY(ORDER)},
            [CPRIM_FAMILY_TRANSFORM] = {nullptr, cprim_cpu_transform, 0, cprim_cpu_fuses},
            [CPRIM_FAMILY_FIND] = {nullptr, cprim_cpu_find, CPRIM_DUTY(TEST)},
            [CPRIM_FAMILY_HISTOGRAM] = {cprim_cpu_histogram_need, cprim_cpu_histogram},
            [CPRIM_FAMILY_SEARCH] = {nullptr, cprim_cpu_search, CPRIM_DUTY(ORDER)},
            [CPRIM_FAMILY_DECODE] = {cprim_cpu_expand_need, cprim_cpu_decode},
            [CPRIM_FAMILY_BATCH_COPY] = {cprim_cpu_expand_need, cprim_cpu_batch_copy},
            [CPRIM_FAMILY_FILL] = {nullptr, cprim_cpu_fill},
            [CPRIM_FAMILY_IOTA] = {nullptr, cprim_cpu_iota},
            [CPRIM_FAMILY_GATHER] = {nullptr, cprim_cpu_gather},
            [CPRIM_FAMILY_SCATTER] = {nullptr, cprim_cpu_scatter},
        },
    .user_entry = cprim_cpu_user_entry,
    .describe = describe,
    .alloc = allocate,
    .free = release,
    .pool_take = take_cache,
    .pool_return = keep_cache,
    .pool_trim = trim_cache,
};
