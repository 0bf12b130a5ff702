/* Choosing the kernel and arguments of a reduce or a scan. */
#include "backend_cuda/plan.h"

#define VARIANT(name) (CPRIM_KERNEL_reduce_##name - CPRIM_KERNEL_reduce_sum_8)

static unsigned sum_variant(cprim_type in, cprim_type out)
{
    static const struct {
        cprim_type in, out; /* unsigned stands for either sign */
        unsigned variant;
    } widenings[] = {
        {CPRIM_U8, CPRIM_U32, VARIANT(sum_8_to_32)},       {CPRIM_U8, CPRIM_U64, VARIANT(sum_8_to_64)},
        {CPRIM_U32, CPRIM_U64, VARIANT(sum_32_to_64)},     {CPRIM_F16, CPRIM_F32, VARIANT(sum_f16_to_f32)},
        {CPRIM_BF16, CPRIM_F32, VARIANT(sum_bf16_to_f32)}, {CPRIM_F32, CPRIM_F64, VARIANT(sum_f32_to_f64)},
    };
    if (cprim_by_type(in) == cprim_by_type(out))
        return VARIANT(sum_8) + cprim_by_type(out);
    for (size_t i = 0; i < sizeof widenings / sizeof *widenings; i++)
        if (cprim_by_type(in) == cprim_by_type(widenings[i].in) &&
            cprim_by_type(out) == cprim_by_type(widenings[i].out))
            return widenings[i].variant;
    return VARIANT(any_8) + cprim_by_type(out);
}

unsigned cprim_cuda_describe_fold(cprim_context *ctx, const cprim_call *call, cprim_fold_args *args)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN], *out = &call->operands[CPRIM_ROLE_OUT];
    *args = (cprim_fold_args){.in = in->data,
                              .out = out->data,
                              .count = in->count,
                              .in_type = (uint8_t)in->type,
                              .out_type = (uint8_t)out->type,
                              .op = (uint8_t)call->op,
                              .faults = ctx->job.faults};
    unsigned width = cprim_by_width(cprim_size_of(in->type));
    if (cprim_has(call, CPRIM_ROLE_OUT_INDICES)) {
        args->order = cprim_extremum_order(in->type, call->op, true);
        args->found = cprim_view_index_output(call);
        return VARIANT(index_8) + width;
    }
    if (cprim_size_of(out->type) <= sizeof args->initial.bits) /* a larger one travels with the extras */
        args->initial = cprim_cuda_input(call, CPRIM_ROLE_INITIAL);
    if (call->op == CPRIM_USER_OP)
        return 0;
    args->neutral = cprim_identity(call->op, out->type, true).u64;
    if (call->op == CPRIM_SUM)
        return sum_variant(in->type, out->type);
    if (call->op == CPRIM_PRODUCT || cprim_by_type(in->type) != cprim_by_type(out->type))
        return VARIANT(any_8) + cprim_by_type(out->type);
    args->order = cprim_extremum_order(out->type, call->op, false);
    return (call->op <= CPRIM_MAX ? VARIANT(extremum_8) : VARIANT(bitwise_8)) + width;
}
