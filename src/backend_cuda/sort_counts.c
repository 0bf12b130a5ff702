/* The launch plan of a sort of keys alone of 1 or 2 bytes: a histogram of their bits, put in the keys' order,
 * and then decoded as runs. It reads the keys once and writes them once. */
#include "backend_cuda/sort.h"

typedef struct counted_sort {
    cprim_call histogram, decode;
    size_t bytes;
} counted_sort;

/* Without a context it only sizes the scratch. */
static counted_sort describe(cprim_context *ctx, const cprim_call *call)
{
    static const uint32_t bounds[] = {0, 1 << 8, 1 << 16};
    const uint32_t *high = &bounds[cprim_key_bytes(call)], patterns = *high;
    const cprim_type key_type = cprim_key_bytes(call) == 1 ? CPRIM_U8 : CPRIM_U16;
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN];
    const cprim_roles both_bounds = CPRIM_ROLE(LOW) | CPRIM_ROLE(HIGH);
    const cprim_type count_type = in->count > INT32_MAX ? CPRIM_U64 : CPRIM_U32;
    counted_sort sort = {.histogram = {.primitive = CPRIM_CALL_histogram_even,
                                       .count = patterns,
                                       .present = call->present & CPRIM_ROLE(LIVE),
                                       .scalars = both_bounds,
                                       .by_value = both_bounds,
                                       .followers = {CPRIM_ROLE(IN)},
                                       .channels = 1,
                                       .active_channels = 1,
                                       .operands[CPRIM_ROLE_LIVE] = call->operands[CPRIM_ROLE_LIVE]},
                         .decode = {.primitive = CPRIM_CALL_run_length_decode, .count = 1}};
    const size_t count_bytes = patterns * cprim_size_of(count_type);
    cprim_cuda_add_operand(&sort.histogram, CPRIM_ROLE_IN, in->data, in->count, key_type);
    cprim_cuda_add_operand(&sort.histogram, CPRIM_ROLE_LOW, (void *)&bounds[0], 1, CPRIM_U32);
    cprim_cuda_add_operand(&sort.histogram, CPRIM_ROLE_HIGH, (void *)high, 1, CPRIM_U32);
    cprim_cuda_add_operand(&sort.histogram, CPRIM_ROLE_OUT,
                           cprim_carve_scratch(ctx, &sort.bytes, count_bytes), patterns, count_type);
    cprim_cuda_add_operand(&sort.decode, CPRIM_ROLE_LENGTHS,
                           cprim_carve_scratch(ctx, &sort.bytes, count_bytes), patterns, count_type);
    cprim_cuda_add_operand(&sort.decode, CPRIM_ROLE_IN,
                           cprim_carve_scratch(ctx, &sort.bytes, patterns * cprim_key_bytes(call)), patterns,
                           key_type);
    cprim_cuda_add_operand(&sort.decode, CPRIM_ROLE_OUT, call->operands[CPRIM_ROLE_OUT].data, in->count,
                           key_type);
    return sort;
}

size_t cprim_counting_sort_need(const cprim_context *ctx, const cprim_call *call)
{
    counted_sort sort = describe(nullptr, call);
    return sort.bytes + cprim_cuda_histogram_need(ctx, &sort.histogram) +
           cprim_cuda_expand_need(ctx, &sort.decode);
}

void cprim_counting_sort(cprim_sort_plan *plan, const cprim_call *call)
{
    counted_sort sort = describe(plan->ctx, call);
    const cprim_operand *lengths = &sort.decode.operands[CPRIM_ROLE_LENGTHS];
    if (!cprim_is_ok(plan->ctx))
        return;
    cprim_cuda_histogram(plan->ctx, &sort.histogram);
    plan->args.keys[CPRIM_SORT_SPARE] = sort.decode.operands[CPRIM_ROLE_IN].data;
    plan->args.values[CPRIM_SORT_INPUT] = sort.histogram.operands[CPRIM_ROLE_OUT].data;
    plan->args.values[CPRIM_SORT_SPARE] = lengths->data;
    plan->args.value = (cprim_item_shape){1, (uint32_t)cprim_size_of(lengths->type)};
    cprim_launch_sort(plan, CPRIM_KERNEL_sort_patterns_alone_8 + plan->variant,
                      cprim_divide_up(lengths->count, CPRIM_SORT_THREADS), 0);
    cprim_cuda_decode(plan->ctx, &sort.decode);
}
