#include "core/function.h"

#include <inttypes.h>

#include "core/check.h"

#define KIND(name) CPRIM_BIT(CPRIM_KIND_##name)

static const char *kind_name(unsigned kind)
{
    static const char *const names[] = {"of no known kind", "an operator", "a predicate",     "a comparator",
                                        "an equality",      "a map",       "a computed input"};
    return names[kind <= CPRIM_KIND_INPUT ? kind : 0];
}

static bool check_parameter(cprim_context *ctx, const cprim_function *function, const cprim_parameter *item,
                            bool may_be_array)
{
    size_t size = cprim_size_of(item->type), alignment = item->alignment;
    if (!cprim_is_number(item->type) && (size == 0 || item->type != CPRIM_OPAQUE(size)))
        return cprim_refuse(ctx, "%s declares the unknown type %" PRIu64, function->name, item->type);
    if (size > CPRIM_MOST_USER_BYTES)
        return cprim_refuse(ctx, "%s declares items of %zu bytes, past the limit of %d", function->name, size,
                            CPRIM_MOST_USER_BYTES);
    if (alignment - 1 >= CPRIM_MOST_USER_ALIGNMENT || ((alignment | size) & (alignment - 1)))
        return cprim_refuse(ctx,
                            "%s declares an alignment of %zu: it must be a power of two, at most %d, that "
                            "divides the item's %zu bytes",
                            function->name, alignment, CPRIM_MOST_USER_ALIGNMENT, size);
    return may_be_array || !item->is_array ||
           cprim_refuse(ctx, "%s declares an array, which only a computed input can take", function->name);
}

static bool has_shape_of_kind(const cprim_function *function)
{
    unsigned count = cprim_parameter_count(function);
    cprim_type result = function->result.type, first = function->parameters[0].type;
    bool takes_a_pair = count == 2 && function->parameters[1].type == first;
    switch (function->kind) {
    case CPRIM_KIND_OPERATOR: return takes_a_pair && result == first && function->identity;
    case CPRIM_KIND_PREDICATE: return count == 1 && result == CPRIM_U8;
    case CPRIM_KIND_MAP: return count == 1 || count == 2;
    case CPRIM_KIND_INPUT: return true;
    default: return takes_a_pair && result == CPRIM_U8;
    }
}

/* kinds is a set, whose lowest member is the one that a refusal asks for. */
static bool add_function(cprim_context *ctx, cprim_call *call, cprim_duty duty, const char *name,
                         const cprim_function *function, unsigned kinds)
{
    if (!function)
        return cprim_refuse(ctx, "%s has no function", name);
    if (!function->name || !function->code || !function->code->text || !function->call)
        return cprim_refuse(ctx, "the function of %s needs a name, its code's text and a call", name);
    if ((unsigned)function->kind > CPRIM_KIND_INPUT || !(kinds & CPRIM_BIT(function->kind)))
        return cprim_refuse(ctx, "%s needs %s%s, but %s is %s", name, kind_name(__builtin_ctz(kinds)),
                            kinds & KIND(MAP) ? " or a map" : "", function->name, kind_name(function->kind));
    if (!cprim_check_reserved(ctx, function->name, function->reserved, sizeof function->reserved) ||
        !check_parameter(ctx, function, &function->result, false))
        return false;
    for (unsigned i = 0; i < cprim_parameter_count(function); i++)
        if (!check_parameter(ctx, function, &function->parameters[i], function->kind == CPRIM_KIND_INPUT))
            return false;
    call->functions[duty] = function;
    call->duties |= CPRIM_BIT(duty);
    return has_shape_of_kind(function) ||
           cprim_refuse(ctx, "%s does not have the parameters, result%s of %s", function->name,
                        function->kind == CPRIM_KIND_OPERATOR ? " and identity" : " type",
                        kind_name(function->kind));
}

bool cprim_add_user_op(cprim_context *ctx, cprim_call *call, const cprim_function *function)
{
    if (call->op != CPRIM_USER_OP)
        return !function || cprim_refuse(ctx, "options->function is given, but op is not CPRIM_USER_OP");
    if (!function)
        return cprim_refuse(ctx, "op is CPRIM_USER_OP, but options->function is NULL");
    bool is_difference = call->primitive == CPRIM_CALL_adjacent_difference;
    bool may_be_map = is_difference || call->primitive == CPRIM_CALL_transform;
    if (!add_function(ctx, call, CPRIM_DUTY_OP, "options->function", function,
                      KIND(OPERATOR) | (may_be_map ? KIND(MAP) : 0)))
        return false;
    return !is_difference ||
           (function->parameters[0].type == function->result.type &&
            function->parameters[1].type == function->result.type) ||
           cprim_refuse(ctx, "%s must take two items of the type that it returns", function->name);
}

bool cprim_add_comparator(cprim_context *ctx, cprim_call *call, const cprim_function *less)
{
    return !less || add_function(ctx, call, CPRIM_DUTY_ORDER, "options->less", less, KIND(COMPARATOR));
}

bool cprim_add_equality(cprim_context *ctx, cprim_call *call, const cprim_function *equal)
{
    return !equal || add_function(ctx, call, CPRIM_DUTY_ORDER, "options->equal", equal, KIND(EQUALITY));
}

bool cprim_check_unused(cprim_context *ctx, const cprim_function *function, const char *name)
{
    return !function || cprim_refuse(ctx, "options->%s is given, but has no use here", name);
}

bool cprim_add_predicate(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name,
                         const cprim_function *predicate)
{
    return add_function(ctx, call, CPRIM_DUTY_TEST + (role - CPRIM_ROLE_CONDITION), name, predicate,
                        KIND(PREDICATE));
}

static bool add_argument(cprim_context *ctx, cprim_call *call, unsigned i, cprim_in argument)
{
    static const char *const names[CPRIM_MOST_PARAMETERS] = {"arguments[0]", "arguments[1]", "arguments[2]",
                                                             "arguments[3]", "arguments[4]", "arguments[5]"};
    const cprim_function *function = call->functions[CPRIM_DUTY_INPUT];
    if (i >= cprim_parameter_count(function))
        return !cprim_is_given(argument) ||
               cprim_refuse(ctx, "%s is given, but %s has no such parameter", names[i], function->name);
    if (!cprim_add_input(ctx, call, CPRIM_ROLE_ARGUMENT + i, names[i], argument, CPRIM_ANY_ITEMS))
        return false;
    if (function->parameters[i].is_array)
        return true;
    call->scalars |= CPRIM_BIT(CPRIM_ROLE_ARGUMENT + i);
    return argument.count == 1 ||
           cprim_refuse(ctx, "%s must be one item, not %" PRIu64, names[i], argument.count);
}

bool cprim_add_computation(cprim_context *ctx, cprim_call *call, cprim_role role,
                           const cprim_computation *computation)
{
    const cprim_operand *input = &call->operands[role];
    if (call->computed)
        return cprim_refuse(ctx, "%s is computed, and so is %s: a call takes at most one computed input",
                            input->name, call->operands[__builtin_ctz(call->computed)].name);
    if (input->data)
        return cprim_refuse(ctx, "%s is computed, so its data must be NULL", input->name);
    if (!add_function(ctx, call, CPRIM_DUTY_INPUT, input->name, computation->function, KIND(INPUT)))
        return false;
    call->computed = CPRIM_BIT(role);
    for (unsigned i = 0; i < CPRIM_MOST_PARAMETERS; i++)
        if (!add_argument(ctx, call, i, computation->arguments[i]))
            return false;
    return true;
}

static bool writes_out_structs(const cprim_call *call)
{
    return call->op == CPRIM_CONVERT && !cprim_is_number(call->operands[CPRIM_ROLE_IN].type);
}

/* A function's slots are its parameters and then its result. */
enum { RESULT = CPRIM_MOST_PARAMETERS };

static unsigned slots_of(const cprim_function *function)
{
    return (CPRIM_BIT(cprim_parameter_count(function)) - 1) | CPRIM_BIT(RESULT);
}

static cprim_roles roles_in_slot(const cprim_call *call, cprim_duty duty, unsigned slot)
{
    cprim_family family = cprim_family_of(call->primitive);
    cprim_roles second = family == CPRIM_FAMILY_TRANSFORM ? CPRIM_ROLE(IN_B) : CPRIM_ROLE(IN);
    switch (duty) {
    case CPRIM_DUTY_OP:
        return slot == RESULT ? CPRIM_ROLE(OUT) : slot ? second : CPRIM_ROLE(IN) | CPRIM_ROLE(INITIAL);
    case CPRIM_DUTY_INPUT:
        return slot == RESULT ? call->computed | (writes_out_structs(call) ? CPRIM_ROLE(OUT) : 0)
                              : CPRIM_BIT(CPRIM_ROLE_ARGUMENT + slot);
    default:
        return slot == RESULT                  ? 0
               : family == CPRIM_FAMILY_BY_KEY ? CPRIM_ROLE(KEYS) | CPRIM_ROLE(OUT_KEYS)
                                               : CPRIM_ROLE(IN) | CPRIM_ROLE(IN_B) | CPRIM_ROLE(OUT) |
                                                     CPRIM_ROLE(OUT_B) | CPRIM_ROLE(OUT_C);
    }
}

bool cprim_is_interpreted(const cprim_call *call, cprim_role role)
{
    cprim_roles roles = call->computed && writes_out_structs(call) ? CPRIM_ROLE(IN) | CPRIM_ROLE(OUT) : 0;
    CPRIM_FOR_EACH_ROLE (duty, call->duties & ~CPRIM_DUTY(INPUT))
        CPRIM_FOR_EACH_ROLE (slot, slots_of(call->functions[duty]))
            roles |= roles_in_slot(call, duty, slot);
    return roles & CPRIM_BIT(role);
}

static bool check_array_suits(cprim_context *ctx, const cprim_operand *array, const cprim_function *function,
                              const cprim_parameter *item)
{
    if (array->type != item->type)
        return cprim_refuse(
            ctx, "%s (%s, %zu-byte items) must have the type that %s declares (%s, %zu-byte items)",
            array->name, cprim_type_name(array->type), cprim_size_of(array->type), function->name,
            cprim_type_name(item->type), cprim_size_of(item->type));
    return ctx->workspace.querying || ctx->only_compiles || !array->count ||
           !((uintptr_t)array->data & (item->alignment - 1)) ||
           cprim_refuse(ctx, "%s is not aligned to the %" PRIu32 " bytes that %s needs", array->name,
                        item->alignment, function->name);
}

bool cprim_check_functions(cprim_context *ctx, const cprim_call *call)
{
    if (call->computed & call->scalars)
        return cprim_refuse(ctx, "%s is a scalar, so it cannot be computed",
                            call->operands[__builtin_ctz(call->computed)].name);
    cprim_roles given = call->present & ~(call->initial_is_identity ? CPRIM_ROLE(INITIAL) : 0);
    CPRIM_FOR_EACH_ROLE (duty, call->duties) {
        const cprim_function *function = call->functions[duty];
        CPRIM_FOR_EACH_ROLE (slot, slots_of(function))
            CPRIM_FOR_EACH_ROLE (role, roles_in_slot(call, duty, slot) & given)
                if (!check_array_suits(ctx, &call->operands[role], function,
                                       slot == RESULT ? &function->result : &function->parameters[slot]))
                    return false;
    }
    return true;
}

static bool fuses(const cprim_backend_vtable *backend, const cprim_call *call)
{
    const cprim_family_entry *family = cprim_entry_for(backend, call);
    return family->fuses && (family->fuses(call) & call->computed);
}

bool cprim_must_materialise(const cprim_backend_vtable *backend, const cprim_call *call)
{
    return call->computed && !fuses(backend, call);
}

void cprim_split_computed(const cprim_call *call, void *items, cprim_call *transform, cprim_call *rest)
{
    cprim_role role = (cprim_role)__builtin_ctz(call->computed), live = cprim_live_role_of(call, role);
    *rest = *call;
    rest->operands[role].data = items;
    rest->functions[CPRIM_DUTY_INPUT] = nullptr;
    rest->duties &= ~CPRIM_DUTY(INPUT);
    rest->computed = 0;
    rest->present &= ~CPRIM_ARGUMENT_ROLES;
    rest->scalars &= ~CPRIM_ARGUMENT_ROLES;
    rest->by_value &= ~CPRIM_ARGUMENT_ROLES;

    *transform = (cprim_call){
        .primitive = CPRIM_CALL_transform,
        .op = CPRIM_CONVERT,
        .count = call->operands[role].count,
        .present = CPRIM_ROLE(IN) | CPRIM_ROLE(OUT) | (call->present & CPRIM_ARGUMENT_ROLES),
        .scalars = call->scalars & CPRIM_ARGUMENT_ROLES,
        .by_value = call->by_value & CPRIM_ARGUMENT_ROLES,
        .followers = {CPRIM_ROLE(IN) | CPRIM_ROLE(OUT) | CPRIM_WORK},
        .functions[CPRIM_DUTY_INPUT] = call->functions[CPRIM_DUTY_INPUT],
        .duties = CPRIM_DUTY(INPUT),
        .computed = CPRIM_ROLE(IN),
        .operands = {[CPRIM_ROLE_IN] = call->operands[role], [CPRIM_ROLE_OUT] = rest->operands[role]}};
    CPRIM_FOR_EACH_ROLE (argument, call->present & CPRIM_ARGUMENT_ROLES)
        transform->operands[argument] = call->operands[argument];
    if (live && cprim_has(call, live)) {
        transform->present |= CPRIM_ROLE(LIVE);
        transform->operands[CPRIM_ROLE_LIVE] = call->operands[live];
    }
}

bool cprim_check_duties(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call)
{
    if (call->duties && backend->vendor && !backend->vendor->runs_functions)
        return cprim_fail(ctx, CPRIM_ERROR_UNAVAILABLE,
                          "the %s backend cannot run users' functions, such as %s: use a built-in operator "
                          "or a CPU context",
                          cprim_backend_name(backend->id),
                          call->functions[__builtin_ctz(call->duties)]->name);
    cprim_duties missing = call->duties & ~CPRIM_DUTY(INPUT) & ~cprim_entry_for(backend, call)->duties;
    if (cprim_must_materialise(backend, call)) {
        cprim_call transform, rest;
        cprim_split_computed(call, nullptr, &transform, &rest);
        missing |= fuses(backend, &transform) ? 0 : CPRIM_DUTY(INPUT);
    }
    if (!missing)
        return true;
    const cprim_function *function = call->functions[__builtin_ctz(missing)];
    return cprim_refuse(ctx, "%s is %s, which the %s backend cannot run in this primitive", function->name,
                        kind_name(function->kind), cprim_backend_name(backend->id));
}
