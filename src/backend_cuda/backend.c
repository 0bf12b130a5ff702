/* The GPU backends' vtables, and their memory and stream operations. */
#include "config.h"

#include "backend_cuda/plan.h"

static void *checked_allocation(cprim_context *ctx, cprim_outcome code, void *memory, size_t bytes)
{
    if (code && cprim_driver_of(ctx)->status_of(code) == CPRIM_ERROR_MEMORY)
        cprim_fail(ctx, CPRIM_ERROR_MEMORY, "no GPU memory for %zu bytes", bytes);
    return cprim_cuda_check(ctx, code, "allocation") ? memory : nullptr;
}

static void *allocate(cprim_context *ctx, size_t bytes)
{
    void *memory = nullptr;
    cprim_outcome code = cprim_driver_of(ctx)->allocate(&memory, bytes);
    return checked_allocation(ctx, code, memory, bytes);
}

static void release(cprim_context *ctx, void *pointer)
{
    if (CPRIM_DRIVE(ctx, synchronize_device, ))
        CPRIM_DRIVE(ctx, free_memory, pointer);
}

/* During capture this becomes a node of the graph, which then owns the memory. */
static void *pool_take(cprim_context *ctx, size_t bytes)
{
    void *memory = nullptr;
    cprim_outcome code =
        cprim_driver_of(ctx)->take_from_pool(&memory, bytes, cprim_cuda_of(ctx)->pool, ctx->gpu.stream);
    return checked_allocation(ctx, code, memory, bytes);
}

static void pool_return(cprim_context *ctx, void *pointer)
{
    CPRIM_DRIVE(ctx, return_to_pool, pointer, ctx->gpu.stream);
}

static void pool_trim(cprim_context *ctx)
{
    cprim_cuda_free_buffers(ctx);
    CPRIM_DRIVE(ctx, trim_pool, cprim_cuda_of(ctx)->pool);
}

static bool synchronize(cprim_context *ctx)
{
    return CPRIM_DRIVE(ctx, synchronize_stream, ctx->gpu.stream);
}

/* Only uses in the same capture, or outside any, can be ordered. When a graph runs is its owner's business.
 */
static bool claim_buffer(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    const cprim_cuda_buffer_use *last = &cuda->buffer_uses[ctx->gpu.capturing];
    return !last->is_recorded || last->capture_id != cuda->capture_id ||
           CPRIM_DRIVE(ctx, wait_for_event, last->event, ctx->gpu.stream);
}

static bool release_buffer(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    cprim_cuda_buffer_use *use = &cuda->buffer_uses[ctx->gpu.capturing];
    use->capture_id = cuda->capture_id;
    return use->is_recorded = CPRIM_DRIVE(ctx, record_event, use->event, ctx->gpu.stream);
}

static const cprim_family_entry families[CPRIM_FAMILY_COUNT] = {
    [CPRIM_FAMILY_REDUCE] = {cprim_cuda_reduce_need, cprim_cuda_reduce, CPRIM_DUTY(OP),
                             cprim_cuda_reduce_fuses},
    [CPRIM_FAMILY_SELECT] = {cprim_cuda_select_need, cprim_cuda_select,
                             CPRIM_DUTY(TEST) | CPRIM_DUTY(TEST_B) | CPRIM_DUTY(ORDER),
                             cprim_cuda_fuses_any_array},
    [CPRIM_FAMILY_RUN_LENGTH] = {cprim_cuda_run_length_need, cprim_cuda_run_length, CPRIM_DUTY(ORDER),
                                 cprim_cuda_fuses_any_array},
    [CPRIM_FAMILY_BY_KEY] = {cprim_cuda_by_key_need, cprim_cuda_by_key, CPRIM_DUTY(OP) | CPRIM_DUTY(ORDER),
                             cprim_cuda_fuses_any_array},
    [CPRIM_FAMILY_SCAN] = {cprim_cuda_scan_need, cprim_cuda_scan, CPRIM_DUTY(OP)},
    [CPRIM_FAMILY_ADJACENT_DIFFERENCE] = {cprim_cuda_adjacent_difference_need,
                                          cprim_cuda_adjacent_difference},
    [CPRIM_FAMILY_SORT] = {cprim_cuda_sort_need, cprim_cuda_sort},
    [CPRIM_FAMILY_TOPK] = {cprim_cuda_topk_need, cprim_cuda_topk},
    [CPRIM_FAMILY_MERGE] = {cprim_cuda_merge_need, cprim_cuda_merge},
    [CPRIM_FAMILY_FIND] = {cprim_cuda_find_need, cprim_cuda_find, CPRIM_DUTY(TEST)},
    [CPRIM_FAMILY_HISTOGRAM] = {cprim_cuda_histogram_need, cprim_cuda_histogram},
    [CPRIM_FAMILY_SEARCH] = {nullptr, cprim_cuda_search, CPRIM_DUTY(ORDER)},
    [CPRIM_FAMILY_DECODE] = {cprim_cuda_expand_need, cprim_cuda_decode},
    [CPRIM_FAMILY_BATCH_COPY] = {cprim_cuda_expand_need, cprim_cuda_batch_copy},
    [CPRIM_FAMILY_TRANSFORM] = {nullptr, cprim_cuda_transform},
    [CPRIM_FAMILY_FILL] = {nullptr, cprim_cuda_fill},
    [CPRIM_FAMILY_IOTA] = {nullptr, cprim_cuda_iota},
    [CPRIM_FAMILY_GATHER] = {nullptr, cprim_cuda_gather},
    [CPRIM_FAMILY_SCATTER] = {cprim_cuda_scatter_need, cprim_cuda_scatter},
};

/* Whether a fold with users' functions suits its family's kernels, which cannot take all that by-key's can.
 */
static bool suits_own_family(const cprim_call *call)
{
    size_t bytes = cprim_key_bytes(call);
    bool reduces = cprim_family_of(call->primitive) == CPRIM_FAMILY_REDUCE;
    if (cprim_has(call, CPRIM_ROLE_OUT_INDICES))
        return true;
    if (call->computed)
        return reduces && call->op != CPRIM_USER_OP;
    if (call->segmented || bytes > 8 || bytes & (bytes - 1))
        return false;
    return reduces || call->functions[CPRIM_DUTY_OP]->result.alignment == bytes;
}

static const cprim_family_entry *user_entry(const cprim_call *call)
{
    const cprim_operand *arrays = call->operands;
    bool only_computes =
        call->op == CPRIM_CONVERT && arrays[CPRIM_ROLE_IN].type == arrays[CPRIM_ROLE_OUT].type;
    switch (cprim_family_of(call->primitive)) {
    case CPRIM_FAMILY_TRANSFORM:
        return call->op == CPRIM_USER_OP || only_computes ? &cprim_cuda_map : nullptr;
    case CPRIM_FAMILY_ADJACENT_DIFFERENCE:
        return call->op == CPRIM_USER_OP ? &cprim_cuda_user_difference : nullptr;
    case CPRIM_FAMILY_REDUCE:
    case CPRIM_FAMILY_SCAN: return suits_own_family(call) ? nullptr : &families[CPRIM_FAMILY_BY_KEY];
    case CPRIM_FAMILY_SORT: return call->functions[CPRIM_DUTY_ORDER] ? &cprim_cuda_user_sort : nullptr;
    case CPRIM_FAMILY_MERGE: return call->functions[CPRIM_DUTY_ORDER] ? &cprim_cuda_user_merge : nullptr;
    default: return nullptr;
    }
}

static const cprim_gpu_runtime runtime = {
    .open = cprim_cuda_open,
    .close = cprim_cuda_close,
    .enter = cprim_cuda_enter,
    .leave = cprim_cuda_leave,
    .has_kernels = cprim_cuda_has_kernels,
    .copy = cprim_cuda_copy,
    .synchronize = synchronize,
    .claim_buffer = claim_buffer,
    .release_buffer = release_buffer,
};

#define GPU_BACKEND(its_id, driver)                                                                          \
    {.id = (its_id),                                                                                         \
     .families = families,                                                                                   \
     .user_entry = user_entry,                                                                               \
     .describe = cprim_cuda_describe,                                                                        \
     .alloc = allocate,                                                                                      \
     .free = release,                                                                                        \
     .pool_take = pool_take,                                                                                 \
     .pool_return = pool_return,                                                                             \
     .pool_trim = pool_trim,                                                                                 \
     .gpu = &runtime,                                                                                        \
     .vendor = &(driver).vendor}

#ifdef CPRIM_WITH_CUDA
const cprim_backend_vtable cprim_cuda_backend = GPU_BACKEND(CPRIM_BACKEND_CUDA, cprim_cuda_driver);
#endif
#ifdef CPRIM_WITH_HIP
const cprim_backend_vtable cprim_hip_backend = GPU_BACKEND(CPRIM_BACKEND_HIP, cprim_hip_driver);
#endif
