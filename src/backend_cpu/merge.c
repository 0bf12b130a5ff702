/* Merge: each thread finds the inputs of its part of the output on the merge path. It copies long runs of one
 * input, and merges the rest tile by tile. */
#include <string.h>

#include "backend_cpu/merge_tile.h"
#include "backend_cpu/writer.h"

enum { FEW = 48, LONG_RUN = 128, LEAST_PART = 1 << 13 };

typedef struct merge {
    cprim_cpu_layout layout;
    cprim_cpu_merge_input a, b;
    cprim_cpu_items out;
    cprim_cpu_streamer *stream; /* if the output goes past the caches */
} merge;

CPRIM_ALWAYS_INLINE bool a_goes_first(const merge *m, size_t size, uint64_t i, uint64_t j)
{
    return cprim_cpu_rank(&m->layout, size, m->a.items.keys, i) <=
           cprim_cpu_rank(&m->layout, size, m->b.items.keys, j);
}

/* How many of the next outputs come from a. */
CPRIM_ALWAYS_INLINE uint64_t split(const merge *m, size_t size, uint64_t outputs)
{
    uint64_t low = outputs - cprim_lesser(outputs, m->b.left);
    for (uint64_t left = cprim_lesser(outputs, m->a.left) - low; left; left /= 2) {
        uint64_t i = low + left / 2;
        low += (left - left / 2) & -(uint64_t)a_goes_first(m, size, i, outputs - 1 - i);
    }
    return low;
}

CPRIM_ALWAYS_INLINE bool is_in_run(const merge *m, size_t size, bool of_a, uint64_t i)
{
    return of_a ? a_goes_first(m, size, i, 0) : !a_goes_first(m, size, 0, i);
}

/* How many of the next outputs come from one input in a row, if that is long, and else 0. */
CPRIM_ALWAYS_INLINE uint64_t long_run(const merge *m, size_t size, bool of_a, uint64_t outputs)
{
    uint64_t most = cprim_lesser(outputs, of_a ? m->a.left : m->b.left), run = 0, step = LONG_RUN;
    if ((of_a ? m->b.left : m->a.left) == 0)
        return most;
    for (; run + step <= most && is_in_run(m, size, of_a, run + step - 1); step *= 2)
        run += step;
    while (run && (step /= 2))
        run += step & -(uint64_t)(run + step <= most && is_in_run(m, size, of_a, run + step - 1));
    return run;
}

static void skip(const cprim_cpu_layout *layout, cprim_cpu_items *items, uint64_t count)
{
    items->keys += count * layout->key_size;
    if (layout->value_size)
        items->values += count * layout->value_size;
}

/* An empty input may have no arrays. */
static void advance(merge *m, uint64_t from_a, uint64_t from_b)
{
    if (from_a)
        skip(&m->layout, &m->a.items, from_a);
    if (from_b)
        skip(&m->layout, &m->b.items, from_b);
    skip(&m->layout, &m->out, from_a + from_b);
    m->a.left -= from_a;
    m->b.left -= from_b;
}

static void stream_array(const merge *m, char *to, const char *from, size_t bytes)
{
    size_t head = cprim_lesser(-(uintptr_t)to % CPRIM_CPU_LINE, bytes),
           lines = (bytes - head) / CPRIM_CPU_LINE;
    size_t done = head + lines * CPRIM_CPU_LINE;
    memcpy(to, from, head);
    if (lines)
        m->stream(to + head, from + head, lines, (const void *[]){from, from});
    memcpy(to + done, from + done, bytes - done);
}

static void write_items(const merge *m, cprim_cpu_items from, uint64_t count)
{
    if (!m->stream) {
        cprim_cpu_copy_items(&m->layout, m->out, from, count);
        return;
    }
    stream_array(m, m->out.keys, from.keys, count * m->layout.key_size);
    if (m->layout.value_size)
        stream_array(m, m->out.values, from.values, count * m->layout.value_size);
}

static void merge_tile(merge *m)
{
    alignas(CPRIM_CPU_LINE) uint64_t keys[CPRIM_CPU_MERGE_TILE], values[CPRIM_CPU_MERGE_TILE];
    cprim_cpu_items staged = {(char *)keys, (char *)values, 0};
    CPRIM_FOR_ISA(m->layout.isa, cprim_cpu_merge_tile)(&m->layout, &m->a, &m->b, m->stream ? staged : m->out);
    if (m->stream)
        write_items(m, staged, m->a.taken + m->b.taken);
}

CPRIM_ALWAYS_INLINE void merge_sized(merge *m, size_t size, uint64_t begin, uint64_t end)
{
    uint64_t from_a = split(m, size, begin), from_b;
    advance(m, from_a, begin - from_a);
    for (uint64_t outputs = end - begin; outputs; outputs -= from_a + from_b) {
        from_a = long_run(m, size, true, outputs);
        from_b = from_a ? 0 : long_run(m, size, false, outputs);
        if (!from_a && !from_b) {
            from_a = split(m, size, cprim_lesser(outputs, CPRIM_CPU_MERGE_TILE));
            from_b = cprim_lesser(outputs, CPRIM_CPU_MERGE_TILE) - from_a;
        }
        if (from_a && from_b) {
            m->a.taken = from_a;
            m->b.taken = from_b;
            merge_tile(m);
            from_a = m->a.taken;
            from_b = m->b.taken;
        } else {
            write_items(m, from_a ? m->a.items : m->b.items, from_a + from_b);
        }
        advance(m, from_a, from_b);
    }
}

static void merge_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    merge m = *(const merge *)erased;
    (void)part;
    switch (m.layout.key_size) {
    case 1: merge_sized(&m, 1, begin, end); break;
    case 2: merge_sized(&m, 2, begin, end); break;
    case 4: merge_sized(&m, 4, begin, end); break;
    default: merge_sized(&m, 8, begin, end);
    }
    if (m.stream)
        m.stream(nullptr, nullptr, 0, nullptr);
}

void cprim_cpu_merge(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *arrays = call->operands;
    merge m;
    cprim_cpu_get_layout(call, ctx->cpu.isa, &m.layout);
    m.a.items = cprim_cpu_inputs(call);
    m.b.items = (cprim_cpu_items){arrays[CPRIM_ROLE_IN_B].data, arrays[CPRIM_ROLE_VALUES_B].data, 0};
    m.a.left = m.a.taken = arrays[CPRIM_ROLE_IN].count;
    m.b.left = m.b.taken = arrays[CPRIM_ROLE_IN_B].count;
    m.out = cprim_cpu_outputs(call);
    m.layout.mask = cprim_all_bits(arrays[CPRIM_ROLE_IN].type);
    if (call->count <= FEW) {
        cprim_cpu_merge_items(&m.layout, &m.a, &m.b, m.out);
        return;
    }
    uint64_t bytes = 2 * call->count * (m.layout.key_size + m.layout.value_size);
    m.stream = m.layout.value_size <= sizeof(uint64_t) ? cprim_cpu_streamer_for(ctx, call, bytes) : nullptr;
    uint64_t most_parts = call->count / LEAST_PART;
    cprim_cpu_for_parts(most_parts > 1 ? cprim_lesser(cprim_cpu_threads(ctx), most_parts) : 1, call->count,
                        merge_part, &m);
}
