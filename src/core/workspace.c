#include "core/workspace.h"

#include "core/one_based.h"
#include "core/poison.h"
#include "core/route.h"

typedef enum source { FROM_BUFFER, FROM_ALLOCATOR, FROM_POOL } source;

static size_t family_need(const cprim_context *ctx, const cprim_backend_vtable *backend,
                          const cprim_call *call)
{
    const cprim_family_entry *family = cprim_entry_for(backend, call);
    return family->need && call->count ? family->need(ctx, call) : 0;
}

__attribute__((noinline)) static size_t
materialised_need(const cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call)
{
    cprim_call transform, rest;
    cprim_split_computed(call, nullptr, &transform, &rest);
    return cprim_scratch_piece(cprim_operand_bytes(&transform.operands[CPRIM_ROLE_OUT])) +
           family_need(ctx, backend, &transform) + family_need(ctx, backend, &rest);
}

/* Includes the room to align a buffer that starts anywhere. */
static size_t need_of(const cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call)
{
    size_t pieces = call->computed && call->count && cprim_must_materialise(backend, call)
                        ? materialised_need(ctx, backend, call)
                        : family_need(ctx, backend, call);
    if (call->one_based && call->count)
        pieces += cprim_one_based_need(call);
    return pieces ? pieces + CPRIM_SCRATCH_ALIGNMENT - 1 : 0;
}

static source source_for(const cprim_context *ctx, const cprim_backend_vtable *backend)
{
    if (backend != ctx->home)
        return FROM_POOL;
    if (ctx->workspace.buffer)
        return FROM_BUFFER;
    /* What the pool gives during capture belongs to the graph. An allocator's memory might not outlive it. */
    return ctx->workspace.allocator.allocate && !(backend->gpu && ctx->gpu.capturing) ? FROM_ALLOCATOR
                                                                                      : FROM_POOL;
}

void cprim_note_need(cprim_context *ctx, const cprim_call *call)
{
    size_t need = need_of(ctx, cprim_home(ctx), call);
    ctx->workspace.largest_need = cprim_greater(ctx->workspace.largest_need, need);
    ctx->trace.run.queried_bytes = need;
}

bool cprim_check_workspace(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call)
{
    if (source_for(ctx, backend) != FROM_BUFFER)
        return true;
    size_t need = need_of(ctx, backend, call);
    if (need > ctx->workspace.buffer_bytes)
        return cprim_fail(ctx, CPRIM_ERROR_WORKSPACE, "the workspace has %zu bytes, but this call needs %zu",
                          ctx->workspace.buffer_bytes, need);
    CPRIM_FOR_EACH_ROLE (role, call->present & ~call->computed) {
        const cprim_operand *operand = &call->operands[role];
        if (cprim_overlap(operand->data, cprim_operand_bytes(operand), ctx->workspace.buffer, need))
            return cprim_refuse(ctx, "%s overlaps the workspace", operand->name);
    }
    return true;
}

void cprim_open_scratch(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call)
{
    ctx->job.backend = backend;
    ctx->job.need = need_of(ctx, backend, call);
    ctx->job.taken = 0;
    ctx->job.scratch = nullptr;
}

static void *acquire(cprim_context *ctx)
{
    const cprim_backend_vtable *backend = ctx->job.backend;
    const cprim_allocator *allocator = &ctx->workspace.allocator;
    source from = source_for(ctx, backend);
    if (from == FROM_BUFFER)
        return !backend->gpu || backend->gpu->claim_buffer(ctx) ? ctx->workspace.buffer : nullptr;
    if (from == FROM_POOL)
        return backend->pool_take(ctx, ctx->job.need);
    void *memory = allocator->allocate(allocator->user, ctx->job.need, ctx->gpu.stream);
    if (!memory)
        cprim_fail(ctx, CPRIM_ERROR_MEMORY, "the workspace allocator gave no memory for %zu bytes",
                   ctx->job.need);
    return memory;
}

void *cprim_take_scratch(cprim_context *ctx, size_t bytes)
{
    if (!cprim_is_ok(ctx))
        return nullptr;
    size_t offset = ctx->job.taken;
    ctx->job.taken += cprim_scratch_piece(bytes);
    if (ctx->job.taken + CPRIM_SCRATCH_ALIGNMENT - 1 > ctx->job.need) {
        cprim_fail(ctx, CPRIM_ERROR_WORKSPACE,
                   "a fault in cprim: the call takes more than the %zu bytes it planned", ctx->job.need);
        return nullptr;
    }
    if (!ctx->job.scratch && !(ctx->job.scratch = acquire(ctx)))
        return nullptr;
    char *piece = ctx->job.scratch + -(uintptr_t)ctx->job.scratch % CPRIM_SCRATCH_ALIGNMENT + offset;
    /* The padding between pieces guards them. A GPU's scratch is still in use when the call returns. */
    if (!ctx->job.backend->gpu) {
        if (offset == 0)
            ASAN_POISON_MEMORY_REGION(ctx->job.scratch, ctx->job.need);
        ASAN_UNPOISON_MEMORY_REGION(piece, bytes);
    }
    return piece;
}

void cprim_close_scratch(cprim_context *ctx)
{
    const cprim_backend_vtable *backend = ctx->job.backend;
    const cprim_allocator *allocator = &ctx->workspace.allocator;
    if (!ctx->job.scratch)
        return;
    ctx->trace.run.scratch_bytes[backend->gpu != nullptr] = ctx->job.need;
    if (!backend->gpu)
        ASAN_UNPOISON_MEMORY_REGION(ctx->job.scratch, ctx->job.need);
    source from = source_for(ctx, backend);
    if (from == FROM_POOL)
        backend->pool_return(ctx, ctx->job.scratch);
    else if (from == FROM_ALLOCATOR)
        allocator->release(allocator->user, ctx->job.scratch, ctx->job.need, ctx->gpu.stream);
    else if (backend->gpu)
        backend->gpu->release_buffer(ctx);
}

cprim_status cprim_workspace_query_begin(cprim_context *ctx)
{
    if (cprim_begin(ctx, __func__) && cprim_check_not_querying(ctx)) {
        ctx->workspace.querying = true;
        ctx->workspace.largest_need = 0;
    }
    return cprim_result(ctx);
}

cprim_status cprim_workspace_query_end(cprim_context *ctx, size_t *bytes)
{
    if (cprim_begin(ctx, __func__) && cprim_check_pointer(ctx, bytes, "bytes") &&
        (ctx->workspace.querying || cprim_refuse(ctx, "no workspace query is open"))) {
        ctx->workspace.querying = false;
        *bytes = ctx->workspace.largest_need;
    }
    return cprim_result(ctx);
}

static bool check_is_home_memory(cprim_context *ctx, const void *buffer)
{
    cprim_call call = {0};
    cprim_places places;
    if (!cprim_add_input(ctx, &call, CPRIM_ROLE_IN, "buffer", CPRIM_IN_AS(buffer, 1, CPRIM_U8),
                         CPRIM_NUMBERS) ||
        !cprim_locate_operands(ctx, &call, &places))
        return false;
    const cprim_backend_vtable *home = cprim_home(ctx);
    return !(home->gpu ? places.host : places.device) ||
           cprim_refuse(ctx, "buffer is not memory of the home backend, %s", cprim_backend_name(home->id));
}

cprim_status cprim_workspace_set(cprim_context *ctx, void *buffer, size_t bytes)
{
    if (cprim_begin(ctx, __func__) && (!buffer || !bytes || check_is_home_memory(ctx, buffer))) {
        if (buffer)
            cprim_home(ctx);
        ctx->workspace.buffer = buffer;
        ctx->workspace.buffer_bytes = bytes;
    }
    return cprim_result(ctx);
}

cprim_status cprim_workspace_set_allocator(cprim_context *ctx, const cprim_allocator *allocator)
{
    if (!cprim_begin(ctx, __func__))
        return cprim_result(ctx);
    if (!allocator)
        ctx->workspace.allocator = (cprim_allocator){0};
    else if (!allocator->allocate || !allocator->release)
        cprim_refuse(ctx, "allocator needs both allocate and release");
    else if (cprim_home(ctx))
        ctx->workspace.allocator = *allocator;
    return ctx->status;
}

size_t cprim_workspace_bound(uint64_t count, size_t item_bytes)
{
    __extension__ typedef unsigned __int128 wide;
    wide bytes = (wide)count * item_bytes;
    if (bytes > SIZE_MAX)
        return SIZE_MAX;
    wide bound = (1 << 25) + (wide)count * 32 + bytes * 9 / 8;
    return bound > SIZE_MAX ? SIZE_MAX : (size_t)bound;
}

cprim_status cprim_workspace_trim(cprim_context *ctx)
{
    if (!cprim_begin(ctx, __func__))
        return cprim_result(ctx);
    cprim_cpu_backend.pool_trim(ctx);
    const cprim_backend_vtable *gpu = ctx->gpu.backend;
    if (ctx->gpu.state && cprim_enter(ctx, gpu)) {
        if (cprim_check_not_capturing(ctx) && gpu->gpu->synchronize(ctx))
            gpu->pool_trim(ctx);
        cprim_leave(ctx, gpu);
    }
    return ctx->status;
}
