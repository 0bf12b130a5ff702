/* Verify mode: the GPU's result against the CPU's. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/half.h"
#include "core/route.h"
#include "core/stage.h"
#include "core/unsorted.h"
#include "core/verify_user.h"

typedef struct float_format {
    double result_step;     /* the gap between results next to 1 */
    double arithmetic_step; /* the same for the type that they are computed in */
    double least_normal;
} float_format;

static float_format format_of(cprim_type type)
{
    static const float_format formats[] = {{0x1p-10, 0x1p-23, 0x1p-14},
                                           {0x1p-7, 0x1p-23, 0x1p-126},
                                           {0x1p-23, 0x1p-23, 0x1p-126},
                                           {0x1p-52, 0x1p-52, 0x1p-1022}};
    return formats[type - CPRIM_F16];
}

static void print_item(char *text, size_t capacity, const void *items, cprim_type type, uint64_t i)
{
    size_t size = cprim_size_of(type);
    if (!cprim_is_number(type)) {
        for (size_t byte = 0; byte < size && 2 * byte + 2 < capacity; byte++)
            snprintf(text + 2 * byte, 3, "%02x", ((const uint8_t *)items)[i * size + byte]);
        return;
    }
    uint64_t bits = cprim_load_bits(items, size, i), sign = cprim_sign_bit(type);
    if (cprim_is_float(type))
        snprintf(text, capacity, "%.*g", size == 8 ? 17 : 9, cprim_float_at(items, type, i));
    else if (cprim_is_signed_integer(type))
        snprintf(text, capacity, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    else
        snprintf(text, capacity, "%" PRIu64, bits);
}

/* Whether the call does arithmetic on an output, so that a NaN's bits are not promised. */
static bool computes(const cprim_call *call, const cprim_operand *out)
{
    return call->op != CPRIM_DEFAULT_OP && !cprim_has(call, CPRIM_ROLE_OUT_INDICES) &&
           out == &call->operands[CPRIM_ROLE_OUT];
}

/* Whether backends may group the operands of a float result differently. */
static bool regroups(const cprim_call *call)
{
    cprim_family family = cprim_family_of(call->primitive);
    return (family == CPRIM_FAMILY_REDUCE || family == CPRIM_FAMILY_SCAN || family == CPRIM_FAMILY_BY_KEY) &&
           (call->op == CPRIM_SUM || call->op == CPRIM_PRODUCT);
}

/* Replaces an input by doubles: ones, or its absolute values. */
static bool weigh(cprim_context *ctx, cprim_operand *operand, bool as_ones, double *out)
{
    cprim_call call = {.primitive = CPRIM_CALL_transform, .op = CPRIM_ABS, .count = operand->count};
    call.present = CPRIM_BIT(CPRIM_ROLE_IN) | CPRIM_BIT(CPRIM_ROLE_OUT);
    call.operands[CPRIM_ROLE_IN] = *operand;
    operand->data = out;
    operand->type = CPRIM_F64;
    call.operands[CPRIM_ROLE_OUT] = *operand;
    for (uint64_t i = 0; as_ones && i < operand->count; i++)
        out[i] = 1;
    return as_ones || cprim_run_on_cpu(ctx, &call);
}

/* Repeats the call as a sum, which gives for each result the number of its operands or the sum of their
 * magnitudes. The caller frees that. */
static double *sum_weights(cprim_context *ctx, const cprim_call *call, bool of_ones)
{
    cprim_call sum = *call;
    cprim_operand *in = &sum.operands[CPRIM_ROLE_IN], *out = &sum.operands[CPRIM_ROLE_OUT];
    double *sums = cprim_cpu_backend.alloc(ctx, (out->count + 1 + in->count) * sizeof *sums);
    if (!sums)
        return nullptr;
    sum.op = CPRIM_SUM;
    out->data = memset(sums, 0, out->count * sizeof *sums); /* an item left untouched has no slack */
    out->type = CPRIM_F64;
    if (weigh(ctx, &sum.operands[CPRIM_ROLE_INITIAL], of_ones, sums + out->count) &&
        weigh(ctx, in, of_ones, sums + out->count + 1))
        cprim_run_on_cpu(ctx, &sum);
    return sums;
}

/* What a result's rounding error scales with. For a sum that is its terms' magnitudes, however much they
 * cancel. */
typedef struct weights {
    double *operands, *magnitudes;
} weights;

static bool within_rounding(cprim_context *ctx, const cprim_call *call, weights *of, uint64_t i, double gpu,
                            double cpu)
{
    /* Sums are blocked, so a term's error stops growing with their length: 2e-5 of it in f32. */
    const double longest_chain = 160;
    if (!of->operands) {
        of->operands = sum_weights(ctx, call, true);
        of->magnitudes = call->op == CPRIM_SUM ? sum_weights(ctx, call, false) : nullptr;
    }
    if (!of->operands || of->operands[i] == 0)
        return false;
    float_format format = format_of(call->operands[CPRIM_ROLE_OUT].type);
    double size = fmax(fmax(fabs(gpu), fabs(cpu)), format.least_normal);
    double arithmetic_scale =
        of->magnitudes ? fmin(of->operands[i], longest_chain) * of->magnitudes[i] : of->operands[i] * size;
    return isfinite(gpu) && isfinite(cpu) &&
           fabs(gpu - cpu) <= format.arithmetic_step * arithmetic_scale + format.result_step * size;
}

/* Where scatter indices repeat, any of their items is right. */
static void accept_scatter_winners(const cprim_call *call, const char *gpu)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN], *indices = &call->operands[CPRIM_ROLE_INDICES];
    size_t size = cprim_size_of(in->type);
    for (uint64_t i = 0; i < in->count; i++) {
        size_t at =
            (cprim_load_bits(indices->data, cprim_size_of(indices->type), i) - call->one_based) * size;
        if (memcmp(gpu + at, (const char *)in->data + i * size, size) == 0)
            memcpy((char *)call->operands[CPRIM_ROLE_OUT].data + at, gpu + at, size);
    }
}

static void compare(cprim_context *ctx, const cprim_call *call, const cprim_operand *out, const char *gpu)
{
    size_t size = cprim_size_of(out->type);
    weights of = {0};
    for (uint64_t i = 0; i < out->count && cprim_is_ok(ctx); i++) {
        if (memcmp(gpu + i * size, (const char *)out->data + i * size, size) == 0)
            continue;
        if (cprim_is_float(out->type) && computes(call, out)) {
            double a = cprim_float_at(gpu, out->type, i), b = cprim_float_at(out->data, out->type, i);
            if ((isnan(a) && isnan(b)) || (regroups(call) && within_rounding(ctx, call, &of, i, a, b)))
                continue;
        }
        char gpu_text[80], cpu_text[80];
        print_item(gpu_text, sizeof gpu_text, gpu, out->type, i);
        print_item(cpu_text, sizeof cpu_text, out->data, out->type, i);
        cprim_fail(ctx, CPRIM_ERROR_MISMATCH, "%s[%" PRIu64 "] is %s on the GPU, but %s on the CPU",
                   out->name, i, gpu_text, cpu_text);
    }
    cprim_cpu_backend.free(ctx, of.operands);
    cprim_cpu_backend.free(ctx, of.magnitudes);
}

/* These comparisons may read the input, so a computed one is written out for them. */
static void compare_outputs(cprim_context *ctx, const cprim_call *call, cprim_call *fetched,
                            cprim_roles outputs)
{
    cprim_call transform, plain = *call;
    void *items = nullptr;
    if (call->computed) {
        items = cprim_cpu_backend.alloc(
            ctx, cprim_operand_bytes(&call->operands[__builtin_ctz(call->computed)]) + 1);
        cprim_split_computed(call, items, &transform, &plain);
        if (!items || !cprim_run_on_cpu(ctx, &transform))
            outputs = 0;
    }
    if (outputs && call->primitive == CPRIM_CALL_scatter)
        accept_scatter_winners(&plain, fetched->operands[CPRIM_ROLE_OUT].data);
    if (outputs && call->unsorted && !cprim_match_unsorted(&plain, fetched))
        cprim_fail(ctx, CPRIM_ERROR_MEMORY, "no host memory to compare unsorted results");
    if (outputs & CPRIM_ROLE(OUT) && call->duties & (CPRIM_DUTY(OP) | CPRIM_DUTY(INPUT)))
        cprim_accept_user_results(ctx, call, fetched->operands[CPRIM_ROLE_OUT].data);
    CPRIM_FOR_EACH_ROLE (role, outputs)
        compare(ctx, &plain, &plain.operands[role], fetched->operands[role].data);
    cprim_cpu_backend.free(ctx, items);
}

static void fetch_and_compare(cprim_context *ctx, const cprim_call *cpu_call, const cprim_call *gpu_call,
                              cprim_roles outputs)
{
    const cprim_gpu_runtime *gpu = ctx->gpu.backend->gpu;
    cprim_call fetched = *cpu_call;
    CPRIM_FOR_EACH_ROLE (role, outputs) {
        cprim_operand *out = &fetched.operands[role];
        out->data = cprim_cpu_backend.alloc(ctx, cprim_operand_bytes(out));
        if (out->data)
            gpu->copy(ctx, out->data, gpu_call->operands[role].data, cprim_operand_bytes(out));
    }
    if (gpu->synchronize(ctx) && cprim_is_ok(ctx) && outputs)
        compare_outputs(ctx, cpu_call, &fetched, outputs);
    CPRIM_FOR_EACH_ROLE (role, outputs)
        cprim_cpu_backend.free(ctx, fetched.operands[role].data);
}

void cprim_verify(cprim_context *ctx, const cprim_call *call, const cprim_places *places)
{
    cprim_roles arrays = places->host | places->shared | places->device;
    cprim_roles scalars = call->by_value & call->present; /* an output may lie on top of one */
    cprim_stage snapshot;
    if (cprim_stage_in(ctx, &snapshot, call, arrays | scalars, CPRIM_STAGE_SNAPSHOT) &&
        cprim_run_on_gpu(ctx, call, places->host, true) && cprim_run_on_cpu(ctx, &snapshot.call)) {
        ctx->stats.verified_calls++;
        fetch_and_compare(ctx, &snapshot.call, call, arrays & CPRIM_OUTPUT_ROLES);
    }
    ctx->gpu.backend->gpu->synchronize(ctx); /* after a failure, a copy may still be writing the snapshot */
    cprim_stage_free(ctx, &snapshot);
}
