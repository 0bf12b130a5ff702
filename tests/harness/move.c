/* Transform, fill, iota, gather and scatter. */
#include "harness.h"

static void create_transform(call *c)
{
    bool unary = c->op == CPRIM_CONVERT || c->op == CPRIM_ABS, swapped = !unary && c->flags & SWAPPED;
    cprim_type other = c->other ? c->other : c->type;
    add_live_count(c, SLOT(OUT) | (c->flags & BROADCAST ? SLOT(swapped ? IN2 : IN) : SLOT(IN) | SLOT(IN2)));
    add_mapping(c, swapped ? IN2 : IN, swapped ? other : c->type);
    if (unary)
        return;
    if (c->flags & BROADCAST)
        add_scalar(c, swapped ? IN : IN2, swapped ? c->type : other);
    else
        add_input(c, swapped ? IN : IN2, swapped ? c->type : other, c->count);
}

static void generate_numbers(call *c)
{
    for (slot s = 0; s < OUT; s++)
        if (c->arg[s])
            generate_items(c->arg[s], c->flags & SPECIALS);
}

static cprim_status run_transform(cprim_context *ctx, const call *c)
{
    cprim_move_options options = {0};
    return cprim_transform(ctx, in_of(c->arg[IN]), in_of(c->arg[IN2]), out_of(c->arg[OUT]), c->op,
                           OPTIONS(c, options));
}

static number operand(const call *c, slot s, uint64_t i)
{
    const array *a = c->arg[s];
    return a ? get(a, a->count == 1 ? 0 : i, c->result) : (number){0};
}

static void model_transform(call *c)
{
    for (uint64_t i = 0; i < c->count; i++)
        put(c->arg[OUT], i, combine(c->op, c->result, operand(c, IN, i), operand(c, IN2, i)));
    c->arg[OUT]->computed = true;
}

static void create_fill(call *c)
{
    add_scalar(c, SCALAR, c->type);
    add_output(c, OUT, c->type, c->count);
}

static void generate_fill(call *c)
{
    random_bytes(c->arg[SCALAR]->model, size_of(c->type));
}

static cprim_status run_fill(cprim_context *ctx, const call *c)
{
    cprim_move_options options = {0};
    return cprim_fill(ctx, in_of(c->arg[SCALAR]), out_of(c->arg[OUT]), OPTIONS(c, options));
}

static void model_fill(call *c)
{
    for (uint64_t i = 0; i < c->count; i++)
        copy_item(c->arg[OUT], i, c->arg[SCALAR], 0);
}

static void create_iota(call *c)
{
    add_output(c, OUT, c->type, c->count);
    if (c->flags & INITIAL)
        add_scalar(c, SCALAR, c->type);
    if (c->flags & STEPPED)
        add_scalar(c, STEP, c->type);
}

static cprim_status run_iota(cprim_context *ctx, const call *c)
{
    cprim_iota_options options = {.start = in_of(c->arg[SCALAR]), .step = in_of(c->arg[STEP])};
    return cprim_iota(ctx, out_of(c->arg[OUT]), OPTIONS(c, options));
}

static void model_iota(call *c)
{
    cprim_type type = c->type;
    number start = operand(c, SCALAR, 0);
    number step = c->arg[STEP] ? operand(c, STEP, 0) : identity(CPRIM_PRODUCT, type);
    for (uint64_t i = 0; i < c->count; i++) {
        number offset = combine(CPRIM_PRODUCT, type, convert((number){.integer = i}, CPRIM_U64, type), step);
        put(c->arg[OUT], i, combine(CPRIM_SUM, type, start, convert(offset, type, type)));
    }
    c->arg[OUT]->computed = true;
}

/* Gather reads from other_count items. Scatter writes to as many if indices repeat, else to that many more
 * than it needs. */
static void create_indexed(call *c)
{
    bool gathers = c->primitive == &gather;
    uint64_t targets = c->other_count + (c->flags & REPEATS ? 0 : c->count);
    add_live_count(c, SLOT(IN2) | SLOT(gathers ? OUT : IN));
    if (gathers && one_in(2))
        add_live_count(c, SLOT(IN));
    add_input(c, IN, c->type, gathers ? c->other_count : c->count);
    add_input(c, IN2, c->other, c->count);
    add_output(c, OUT, c->type, gathers ? c->count : targets);
}

static void generate_indexed(call *c)
{
    array *indices = c->arg[IN2];
    random_bytes(c->arg[IN]->model, bytes_of(c->arg[IN]));
    if (c->primitive == &gather || c->flags & REPEATS) {
        for (uint64_t i = 0; i < c->count; i++)
            put_bits(indices, i, random_below(c->other_count));
        return;
    }
    uint64_t targets = c->arg[OUT]->count, *shuffled = allocate(targets * sizeof *shuffled);
    for (uint64_t i = 0; i < targets; i++) {
        uint64_t j = random_below(i + 1);
        shuffled[i] = shuffled[j];
        shuffled[j] = i;
    }
    for (uint64_t i = 0; i < c->count; i++)
        put_bits(indices, i, shuffled[i]);
    free(shuffled);
}

static cprim_status run_indexed(cprim_context *ctx, const call *c)
{
    cprim_move_options options = {0};
    return (c->primitive == &gather ? cprim_gather : cprim_scatter)(
        ctx, in_of(c->arg[IN]), in_of(c->arg[IN2]), out_of(c->arg[OUT]), OPTIONS(c, options));
}

static void model_gather(call *c)
{
    for (uint64_t i = 0; i < c->count; i++)
        copy_item(c->arg[OUT], i, c->arg[IN], get_bits(c->arg[IN2], i));
}

static void model_scatter(call *c)
{
    for (uint64_t i = 0; i < c->count; i++)
        copy_item(c->arg[OUT], get_bits(c->arg[IN2], i), c->arg[IN], i);
    c->arg[OUT]->unspecified = c->flags & REPEATS;
}

static const char *const transform_names[SLOTS] = {[IN] = "a", [IN2] = "b", [OUT] = "out"};
static const char *const fill_names[SLOTS] = {[SCALAR] = "value", [OUT] = "out"};
static const char *const iota_names[SLOTS] = {[SCALAR] = "start", [STEP] = "step", [OUT] = "out"};
static const char *const indexed_names[SLOTS] = {[IN] = "in", [IN2] = "indices", [OUT] = "out"};

enum { TRANSFORMING = SPARE | SPECIALS | IN_PLACE | BROADCAST | SWAPPED | HOST_SCALARS | LIVE };

const primitive transform = {"transform",      transform_names, TRANSFORMING,   create_transform,
                             generate_numbers, run_transform,   model_transform};
const primitive fill = {"fill", fill_names, HOST_SCALARS, create_fill, generate_fill, run_fill, model_fill};
const primitive iota = {"iota",   iota_names, INITIAL | STEPPED | HOST_SCALARS, create_iota, generate_numbers,
                        run_iota, model_iota};
const primitive gather = {"gather",         indexed_names, SPARE | LIVE, create_indexed,
                          generate_indexed, run_indexed,   model_gather};
const primitive scatter = {"scatter",        indexed_names, LIVE,         create_indexed,
                           generate_indexed, run_indexed,   model_scatter};
