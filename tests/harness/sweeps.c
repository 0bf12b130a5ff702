/* Families of cases that several primitives share. */
#include "harness.h"

call sized(call spec, uint64_t count)
{
    spec.count = count;
    spec.other_count = count / 5 + 1;
    return spec;
}

static void check_size(call spec, uint64_t count)
{
    spec.count = count;
    spec.other_count = 1 + random_size(count);
    check_varied(spec);
}

static void sweep_ops(call spec, cprim_op last_op)
{
    for (spec.op = last_op ? CPRIM_SUM : CPRIM_DEFAULT_OP; spec.op <= last_op; spec.op++)
        if (op_suits(spec.op, spec.result ? spec.result : spec.type)) {
            check_size(spec, random_size(3000));
            check_size(spec, 3000 + random_size(on_real_gpu() ? 100000 : 30000));
        }
}

void sweep_types(call spec, cprim_op last_op)
{
    for (EACH_TYPE(type)) {
        spec.type = type;
        sweep_ops(spec, last_op);
        spec.flags ^= SPECIALS;
        sweep_ops(spec, last_op);
        spec.flags ^= SPECIALS;
    }
}

void sweep_widenings(call spec, cprim_op last_op)
{
    for (EACH_TYPE(type))
        for (EACH_TYPE(result))
            for (cprim_op op = CPRIM_SUM; op <= last_op; op++)
                if (type != result && size_of(result) >= size_of(type) && op_suits(op, result)) {
                    spec.type = type;
                    spec.result = result;
                    spec.op = op;
                    check_size(spec, op == CPRIM_SUM ? 20000 + random_size(20000) : random_size(30000));
                }
}

void sweep_sizes(call spec)
{
    for (uint64_t power = 1; power <= (on_real_gpu() ? 1 << 18 : 1 << 16); power *= 2)
        for (uint64_t count = power - 1; count <= power + 1; count++)
            check_size(spec, count);
}

void sweep_rounding(call spec)
{
    spec.flags |= INEXACT;
    for (spec.type = CPRIM_F16; spec.type <= CPRIM_F64; spec.type++) {
        spec.op = CPRIM_SUM;
        check_size(spec, spec.type == CPRIM_F16 ? 50021 : 200003);
        spec.op = CPRIM_PRODUCT;
        check_size(spec, 9001);
    }
}

void check_large(call spec)
{
    /* Each point passes 2^24 once, as the serial model is what takes the time. */
    bool first = stats().gpu_calls == 0;
    spec.count = (on_real_gpu() && first ? 1 << 24 : 1 << 22) + 1 + random_below(50000);
    check_varied(spec);
}
