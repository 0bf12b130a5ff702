#include "backend_cpu/user.h"

/* For functions that come without loops. */
#define THROUGH_POINTER(loop)                                                                                \
    static void loop##_through_pointer(const cprim_host_function *f, const cprim_host_work *work)            \
    {                                                                                                        \
        cprim_host_##loop(*f, *work);                                                                        \
    }
THROUGH_POINTER(map)
THROUGH_POINTER(compute)
THROUGH_POINTER(fold)
THROUGH_POINTER(scan)
THROUGH_POINTER(sort)
THROUGH_POINTER(merge)
THROUGH_POINTER(search)

static cprim_host_loop *either(cprim_host_loop *own, cprim_host_loop *fallback)
{
    return own ? own : fallback;
}

cprim_cpu_function cprim_cpu_function_of(const cprim_context *ctx, const cprim_call *call, cprim_duty duty)
{
    static const cprim_host_loops none;
    const cprim_function *function = call->functions[duty];
    const cprim_host_loops *own =
        function->loops && function->loops->version == CPRIM_HOST_LOOPS_VERSION ? function->loops : &none;
    bool wide = ctx->cpu.isa >= CPRIM_ISA_AVX2;
    size_t a_bytes = cprim_size_of(function->parameters[0].type);
    size_t b_bytes = cprim_size_of(function->parameters[1].type);
    return (cprim_cpu_function){{function->call, memcpy, cprim_size_of(function->result.type), a_bytes,
                                 b_bytes ? b_bytes : a_bytes, function->result.type <= CPRIM_U64,
                                 function->result.type > CPRIM_F64},
                                either(own->map[wide], map_through_pointer),
                                either(own->compute[wide], compute_through_pointer),
                                either(own->fold[wide], fold_through_pointer),
                                either(own->scan, scan_through_pointer),
                                either(own->sort, sort_through_pointer),
                                either(own->merge, merge_through_pointer),
                                either(own->search, search_through_pointer)};
}

cprim_cpu_source cprim_cpu_source_of(const cprim_context *ctx, const cprim_call *call, cprim_role role)
{
    cprim_cpu_source source = {call->operands[role].data,
                               .item_bytes = cprim_size_of(call->operands[role].type)};
    if (call->computed & CPRIM_BIT(role)) {
        source.function = cprim_cpu_function_of(ctx, call, CPRIM_DUTY_INPUT);
        for (unsigned i = 0; i < CPRIM_MOST_PARAMETERS; i++)
            source.arguments[i] = call->operands[CPRIM_ROLE_ARGUMENT + i].data;
    }
    return source;
}

cprim_roles cprim_cpu_fuses(const cprim_call *call)
{
    return cprim_has(call, CPRIM_ROLE_OUT_INDICES) ? 0 : CPRIM_ROLE(IN) | CPRIM_ROLE(IN_B);
}

const cprim_family_entry *cprim_cpu_user_entry(const cprim_call *call)
{
    static const cprim_family_entry entries[CPRIM_FAMILY_COUNT] = {
        [CPRIM_FAMILY_REDUCE] = {cprim_cpu_user_reduce_need, cprim_cpu_user_reduce, CPRIM_DUTY(OP),
                                 cprim_cpu_fuses},
        [CPRIM_FAMILY_BY_KEY] = {nullptr, cprim_cpu_user_by_key, CPRIM_DUTY(OP) | CPRIM_DUTY(ORDER),
                                 cprim_cpu_fuses},
        [CPRIM_FAMILY_SCAN] = {nullptr, cprim_cpu_user_scan, CPRIM_DUTY(OP), cprim_cpu_fuses},
        [CPRIM_FAMILY_ADJACENT_DIFFERENCE] = {nullptr, cprim_cpu_user_difference, CPRIM_DUTY(OP), nullptr},
        [CPRIM_FAMILY_SORT] = {cprim_cpu_user_sort_need, cprim_cpu_user_sort, CPRIM_DUTY(ORDER), nullptr},
        [CPRIM_FAMILY_MERGE] = {nullptr, cprim_cpu_user_merge, CPRIM_DUTY(ORDER), nullptr},
        [CPRIM_FAMILY_TRANSFORM] = {nullptr, cprim_cpu_user_transform, CPRIM_DUTY(OP), cprim_cpu_fuses},
    };
    const cprim_family_entry *entry = &entries[cprim_family_of(call->primitive)];
    bool only_computes = call->op == CPRIM_CONVERT &&
                         call->operands[CPRIM_ROLE_IN].type == call->operands[CPRIM_ROLE_OUT].type;
    /* Predicates and equalities only make marks, which the built-in families take as they come. */
    bool takes_over =
        entry->duties & CPRIM_DUTY(OP) ? call->op == CPRIM_USER_OP : entry->duties & call->duties;
    return takes_over || only_computes ? entry : nullptr;
}
