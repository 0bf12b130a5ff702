#include "core/route.h"

#include "core/one_based.h"
#include "core/stage.h"
#include "core/workspace.h"

bool cprim_locate_operands(cprim_context *ctx, cprim_call *call, cprim_places *places)
{
    bool all_on_host = !cprim_driver_is_loaded(ctx);
    *places = (cprim_places){0};
    CPRIM_FOR_EACH_ROLE (role, call->present & ~call->by_value & ~call->computed) {
        const cprim_operand *operand = &call->operands[role];
        if (operand->count == 0)
            continue;
        cprim_place place = CPRIM_PLACE_HOST;
        if (!all_on_host && !cprim_locate(ctx, operand->name, operand->data, &place))
            return false;
        if (place == CPRIM_PLACE_DEVICE) {
            places->device |= CPRIM_BIT(role);
        } else if (place == CPRIM_PLACE_SHARED) {
            places->shared |= CPRIM_BIT(role);
        } else if ((call->scalars & CPRIM_BIT(role)) &&
                   (cprim_size_of(operand->type) <= sizeof(cprim_scalar) ||
                    CPRIM_BIT(role) & CPRIM_ARGUMENT_ROLES || cprim_is_interpreted(call, role))) {
            call->by_value |= CPRIM_BIT(role);
        } else {
            places->host |= CPRIM_BIT(role);
        }
    }
    return true;
}

void cprim_run_family(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call)
{
    if (!call->computed || !cprim_must_materialise(backend, call)) {
        cprim_entry_for(backend, call)->run(ctx, call);
        return;
    }
    size_t bytes = cprim_operand_bytes(&call->operands[__builtin_ctz(call->computed)]);
    cprim_call transform, rest;
    cprim_split_computed(call, bytes ? cprim_take_scratch(ctx, bytes) : nullptr, &transform, &rest);
    if (bytes && (cprim_is_ok(ctx) || ctx->job.is_rehearsal))
        cprim_entry_for(backend, &transform)->run(ctx, &transform);
    if (cprim_is_ok(ctx) || (ctx->job.is_rehearsal && rest.duties))
        cprim_entry_for(backend, &rest)->run(ctx, &rest);
}

static cprim_role input_with(const cprim_call *call, cprim_role live)
{
    return (cprim_role)__builtin_ctz(call->followers[live - CPRIM_ROLE_LIVE] & call->present);
}

/* A call with no work still reports invalid live counts: by a gather of nothing from each of their inputs. */
static void check_live_counts(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call)
{
    CPRIM_FOR_EACH_ROLE (live, call->present & CPRIM_LIVE_ROLES) {
        cprim_call gather = {.primitive = CPRIM_CALL_gather,
                             .present = CPRIM_ROLE(IN) | CPRIM_ROLE(LIVE),
                             .followers = {CPRIM_ROLE(IN)},
                             .operands = {[CPRIM_ROLE_IN] = call->operands[input_with(call, live)],
                                          [CPRIM_ROLE_LIVE] = call->operands[live]}};
        backend->families[CPRIM_FAMILY_GATHER].run(ctx, &gather);
    }
}

static bool run(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call,
                uint64_t *fault)
{
    ctx->job.faults.word = fault;
    ctx->job.faults.primitive = call->primitive;
    cprim_open_scratch(ctx, backend, call);
    if (!call->count)
        check_live_counts(ctx, backend, call);
    else if (call->one_based)
        cprim_run_one_based(ctx, backend, call);
    else
        cprim_run_family(ctx, backend, call);
    cprim_close_scratch(ctx);
    return cprim_is_ok(ctx);
}

bool cprim_apply_live_counts(cprim_context *ctx, cprim_call *call, cprim_roles roles)
{
    CPRIM_FOR_EACH_ROLE (live, roles & CPRIM_LIVE_ROLES) {
        cprim_roles followers = call->followers[live - CPRIM_ROLE_LIVE];
        cprim_role input = input_with(call, live);
        uint64_t fault = 0;
        cprim_length length = cprim_view_length(call, input);
        uint64_t unused = call->operands[input].count -
                          cprim_read_length(&length, &(cprim_fault_sink){&fault, call->primitive});
        if (!cprim_collect_fault(ctx, &fault))
            return false;
        CPRIM_FOR_EACH_ROLE (role, followers & call->present)
            call->operands[role].count -= unused;
        call->count -= followers & CPRIM_WORK ? unused : 0;
        call->present &= ~CPRIM_BIT(live);
    }
    CPRIM_FOR_EACH_ROLE (live, call->present & CPRIM_LIVE_ROLES)
        call->partial |= call->followers[live - CPRIM_ROLE_LIVE] & CPRIM_OUTPUT_ROLES;
    return true;
}

bool cprim_run_on_cpu(cprim_context *ctx, cprim_call *call)
{
    uint64_t fault = 0;
    return cprim_apply_live_counts(ctx, call, call->present) && run(ctx, &cprim_cpu_backend, call, &fault) &&
           cprim_collect_fault(ctx, &fault);
}

bool cprim_run_on_gpu(cprim_context *ctx, const cprim_call *call, cprim_roles host, bool wait)
{
    const cprim_backend_vtable *backend = ctx->gpu.backend;
    ctx->trace.run.is_queued = !wait;
    if (!wait)
        return run(ctx, backend, call, &ctx->gpu.faults[CPRIM_FAULTS_OF_QUEUED_WORK]);

    uint64_t *fault = &ctx->gpu.faults[CPRIM_FAULTS_OF_THIS_CALL];
    cprim_stage stage;
    if (cprim_stage_in(ctx, &stage, call, host, CPRIM_STAGE_TO_GPU) && run(ctx, backend, &stage.call, fault))
        cprim_stage_out(ctx, &stage, call);
    cprim_stage_free(ctx, &stage);
    /* Even after a failure: a copy may still be reading the caller's arrays. */
    return backend->gpu->synchronize(ctx) && cprim_collect_fault(ctx, fault) && cprim_is_ok(ctx);
}

static void route_to_gpu(cprim_context *ctx, const cprim_call *call, const cprim_places *places)
{
    if (ctx->gpu.capturing && places->host)
        cprim_refuse(ctx, "%s lies in ordinary host memory, which cannot be staged during graph capture",
                     call->operands[__builtin_ctz(places->host)].name);
    else if (ctx->gpu.capturing && call->by_value & CPRIM_LIVE_ROLES)
        cprim_refuse(ctx, "the live count lies in ordinary host memory, which a graph cannot read at replay");
    else if (ctx->options.verify && !ctx->gpu.capturing)
        cprim_verify(ctx, call, places);
    else
        cprim_run_on_gpu(ctx, call, places->host, cprim_must_wait(ctx, places));
}

/* For arrays that queued GPU work may still be writing. */
static void route_to_cpu_from_gpu_memory(cprim_context *ctx, const cprim_call *call,
                                         const cprim_places *places)
{
    const cprim_gpu_runtime *gpu = ctx->gpu.backend->gpu;
    if (!cprim_check_not_capturing(ctx))
        return;
    cprim_stage stage;
    if (cprim_stage_in(ctx, &stage, call, places->device, CPRIM_STAGE_TO_CPU) && gpu->synchronize(ctx) &&
        cprim_run_on_cpu(ctx, &stage.call))
        cprim_stage_out(ctx, &stage, call);
    gpu->synchronize(ctx);
    cprim_stage_free(ctx, &stage);
}

/* Flattened, for calls would take much of a small primitive's time. */
__attribute__((flatten)) void cprim_dispatch(cprim_context *ctx, cprim_call *call)
{
    if (call->duties &&
        (!cprim_check_functions(ctx, call) || (call->one_based && !cprim_check_one_based(ctx, call))))
        return;
    if (ctx->workspace.querying) {
        if (cprim_check_duties(ctx, cprim_home(ctx), call))
            cprim_note_need(ctx, call);
        return;
    }
    if (ctx->only_compiles) {
        cprim_compile_call(ctx, call);
        return;
    }
    cprim_places places;
    if (!cprim_check_addresses(ctx, call) || !cprim_locate_operands(ctx, call, &places))
        return;
    if (ctx->options.device_only && places.host) {
        cprim_refuse(ctx, "%s lies in ordinary host memory, but the context is device_only",
                     call->operands[__builtin_ctz(places.host)].name);
        return;
    }
    if (!cprim_apply_live_counts(ctx, call, call->by_value))
        return;
    if (call->primitive == CPRIM_CALL_batch_copy && cprim_route_buffers(ctx, call, &places))
        return;
    bool uses_gpu_memory = places.shared || places.device;
    const cprim_backend_vtable *backend = cprim_backend_for(ctx, uses_gpu_memory);
    if (call->duties && (!cprim_check_duties(ctx, backend, call) ||
                         (ctx->options.verify && !cprim_check_duties(ctx, &cprim_cpu_backend, call))))
        return;
    if (!cprim_check_workspace(ctx, backend, call))
        return;

    if (!backend->gpu && !uses_gpu_memory) {
        cprim_run_on_cpu(ctx, call);
    } else if (cprim_enter(ctx, ctx->gpu.backend)) {
        (backend->gpu ? route_to_gpu : route_to_cpu_from_gpu_memory)(ctx, call, &places);
        cprim_leave(ctx, ctx->gpu.backend);
    }
    cprim_count_call(ctx, backend);
}

static bool add_user_initial(cprim_context *ctx, cprim_call *call, cprim_in initial, bool is_hidden)
{
    const cprim_function *op = call->functions[CPRIM_DUTY_OP];
    if (cprim_is_given(initial))
        return cprim_add_scalar(ctx, call, CPRIM_ROLE_INITIAL, "options->initial", initial, nullptr);
    call->initial_is_identity = !is_hidden;
    return is_hidden ||
           cprim_add_scalar(ctx, call, CPRIM_ROLE_INITIAL, "the identity", initial, op->identity);
}

void cprim_dispatch_fold(cprim_context *ctx, cprim_call *call, cprim_in initial, bool is_hidden)
{
    if (call->op == CPRIM_USER_OP) {
        if (add_user_initial(ctx, call, initial, is_hidden))
            cprim_dispatch(ctx, call);
        return;
    }
    if (!cprim_check_op(ctx, call, CPRIM_XOR) || !cprim_check_not_narrowing(ctx, call))
        return;
    cprim_scalar identity = cprim_identity(call->op, call->operands[CPRIM_ROLE_OUT].type, is_hidden);
    if (cprim_add_scalar(ctx, call, CPRIM_ROLE_INITIAL, "options->initial", initial, &identity))
        cprim_dispatch(ctx, call);
}
