#include "backend_cpu/sorter.h"

/* Scratch is sized without knowing the thread count. So there is a desk for each thread that would have
 * enough to do, within a constant and a sixteenth of the keys. */
static uint64_t room_for_desks(const cprim_call *call, size_t desk_bytes)
{
    const uint64_t constant = 15 << 20, least_items = 1 << 13, most = 256;
    const cprim_operand *keys = &call->operands[CPRIM_ROLE_IN];
    uint64_t room = constant + cprim_operand_bytes(keys) / 16;
    return cprim_lesser(cprim_lesser(cprim_greater(keys->count / least_items, 1), most) * desk_bytes, room);
}

/* Takes the scratch unless ctx is NULL, and returns its size. */
static size_t carve(cprim_context *ctx, const cprim_call *call, uint64_t sorted, size_t desk_bytes,
                    cprim_cpu_sorter *sorter)
{
    const cprim_cpu_layout *layout = &sorter->layout;
    size_t need = 0, keys = sorted * layout->key_size;
    size_t batch = cprim_cpu_batch_room(cprim_cpu_batch_word_size(layout),
                                        cprim_lesser(sorted, cprim_cpu_batch_capacity(layout)));
    sorter->desk_bytes = cprim_greater(batch, desk_bytes);
    size_t desks = room_for_desks(call, sorter->desk_bytes);
    sorter->desks = cprim_carve_scratch(ctx, &need, desks);
    sorter->spare.keys = cprim_carve_scratch(ctx, &need, keys);
    sorter->spare.values = cprim_carve_scratch(ctx, &need, sorted * layout->value_size);
    sorter->own_keys = cprim_carve_scratch(ctx, &need, cprim_has(call, CPRIM_ROLE_OUT) ? 0 : keys);
    sorter->threads = ctx && desks > sorter->desk_bytes
                          ? cprim_lesser(cprim_cpu_threads(ctx), desks / sorter->desk_bytes)
                          : 1;
    return need;
}

bool cprim_cpu_is_tiny(const cprim_call *call)
{
    return !call->segmented && call->operands[CPRIM_ROLE_IN].count <= CPRIM_CPU_TINY &&
           cprim_size_of(call->operands[CPRIM_ROLE_VALUES].type) <= 16;
}

void cprim_cpu_sort_tiny(const cprim_context *ctx, const cprim_call *call, size_t kept)
{
    alignas(CPRIM_CPU_WIDEST) char desk[CPRIM_CPU_TINY_ROOM];
    cprim_cpu_layout layout;
    uint32_t count = call->operands[CPRIM_ROLE_IN].count;
    cprim_cpu_get_layout(call, ctx->cpu.isa, &layout);
    cprim_cpu_batch batch = {
        cprim_cpu_inputs(call), cprim_cpu_outputs(call), nullptr, &count, 1, kept, false};
    if (kept)
        CPRIM_FOR_ISA(layout.isa, cprim_cpu_sort_batch)(&layout, &batch, desk);
}

size_t cprim_cpu_sorter_need(const cprim_call *call, uint64_t sorted, size_t desk_bytes)
{
    cprim_cpu_sorter sorter;
    cprim_cpu_get_layout(call, CPRIM_ISA_BASELINE, &sorter.layout);
    return carve(nullptr, call, sorted, desk_bytes, &sorter);
}

bool cprim_cpu_open_sorter(cprim_context *ctx, const cprim_call *call, uint64_t sorted, size_t desk_bytes,
                           cprim_cpu_sorter *sorter)
{
    cprim_cpu_get_layout(call, ctx->cpu.isa, &sorter->layout);
    sorter->in = cprim_cpu_inputs(call);
    sorter->out = cprim_cpu_outputs(call);
    sorter->spare.first_index = 0;
    carve(ctx, call, sorted, desk_bytes, sorter);
    return cprim_is_ok(ctx);
}

cprim_cpu_sorter cprim_cpu_narrow_sorter(const cprim_cpu_sorter *whole, bool absolute_indices, uint64_t in,
                                         uint64_t out, uint64_t scratch)
{
    cprim_cpu_sorter sorter = *whole;
    sorter.in = cprim_cpu_skip(&whole->layout, whole->in, in);
    sorter.out = cprim_cpu_skip(&whole->layout, whole->out, out);
    sorter.spare = cprim_cpu_skip(&whole->layout, whole->spare, scratch);
    if (!absolute_indices)
        sorter.in.first_index = 0;
    if (whole->own_keys)
        sorter.out.keys = whole->own_keys + scratch * whole->layout.key_size;
    return sorter;
}

void cprim_cpu_assign_sorter(cprim_cpu_sorter *sorter, unsigned thread)
{
    if (thread == CPRIM_CPU_ALL_THREADS)
        return;
    sorter->desks = cprim_cpu_desk(sorter, thread);
    sorter->threads = 1;
}
