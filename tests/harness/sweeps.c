/* Families of cases that several primitives share. */
#include "harness.h"

call sized(call spec, uint64_t count)
{
    spec.count = count;
    /* A top-k's segment costs the stand-in as much as thousands of items. */
    spec.other_count = count / (on_standin() && spec.primitive->variations & SMALLEST ? 100 : 5) + 1;
    return spec;
}

static void check_size(call spec, uint64_t count)
{
    if (is_emulated && count > 1100 && !one_in(16))
        count = count % 1100 + 1;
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
    spec.count = (on_real_gpu() && first ? 1 << 24
                  : is_emulated          ? 1 << 16
                                         : 1 << 22) +
                 1 + random_below(50000);
    check_varied(spec);
}

uint64_t past_24_bits(void)
{
    return (on_real_gpu() ? 1 << 24 : is_emulated ? 1 << 16 : 1 << 21) + 1 + random_below(50000);
}

void sweep_shapes(call (*draw)(void))
{
    /* Items and segments: none of either, mostly empty, tiny, middling and huge. */
    static const uint64_t counts[][2] = {{0, 0},        {100, 0},     {0, 9001},  {300, 20011}, {8192, 8192},
                                         {20011, 6007}, {25600, 200}, {70001, 3}, {40009, 1}};
    for (EACH(count, counts))
        for (segment_form form = 0; form < FORMS; form++)
            for (segment_shape shape = 0; shape < (form < BY_ROWS ? SHAPES : 1); shape++) {
                if (is_emulated && on_standin() && (*count)[1] > 1000 && !one_in(3))
                    continue;
                call spec = draw();
                spec.form = form;
                spec.shape = shape;
                spec.count = (*count)[0];
                spec.other_count = (*count)[1];
                check_varied(spec);
            }
}

void spoil_offsets(call *c, offset_fault fault)
{
    array *begins = c->arg[OFFSETS], *ends = c->arg[ENDS] ? c->arg[ENDS] : begins;
    uint64_t i = 1 + random_below(c->other_count - 1);
    if (fault == DESCENDS) {
        /* A segment that begins after its end, or before its predecessor's. */
        bool overlaps = ends != begins && one_in(2);
        range r = segment_at(c, i);
        put_bits(overlaps ? ends : begins, i - overlaps, (overlaps ? r.begin : r.end) + 1);
    } else if (fault == PASSES_THE_END) {
        put_bits(ends, ends->count - 1, c->count + 1);
    } else if (fault == NEGATIVE) {
        put_bits(begins, 0, UINT64_MAX);
    } else {
        random_bytes(begins->model, bytes_of(begins));
        random_bytes(ends->model, bytes_of(ends));
    }
}

void sweep_bad_offsets(call (*draw)(void))
{
    for (offset_fault fault = 0; fault < OFFSET_FAULTS; fault++)
        for (segment_form form = BY_OFFSETS; form <= BY_RANGES; form++)
            for (EACH(offset_type, index_types)) {
                call spec = draw();
                spec.form = form;
                spec.shape = (segment_shape)random_below(SHAPES);
                spec.other = *offset_type;
                spec.count = random_size(100000);
                spec.other_count = 2 + random_size(20000);
                spec.flags = AT_END | (random_bits() & (WORKSPACE | (spec.primitive->variations & IN_PLACE)));
                spec.where = one_in(4) ? HOST : HOME;
                call *c = prepare(spec);
                spoil_offsets(c, fault);
                check_data_fault(c);
                release(c);
            }
}
