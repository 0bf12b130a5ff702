/* Reduce, argmin and argmax, of a whole array or of each segment. */
#include "harness.h"

static bool is_segmented(const call *c)
{
    const primitive *p = c->primitive;
    return p == &segmented_reduce || p == &segmented_argmin || p == &segmented_argmax;
}

static uint64_t result_count(const call *c)
{
    return is_segmented(c) ? c->other_count : 1;
}

static range range_at(const call *c, uint64_t i)
{
    return is_segmented(c) ? segment_at(c, i) : (range){0, c->count};
}

static void create_common(call *c)
{
    add_live_count(c, SLOT(IN));
    add_input(c, IN, c->type, c->count);
    if (is_segmented(c))
        add_segments(c);
    add_output(c, OUT, c->result, result_count(c));
}

static void generate(call *c)
{
    generate_fold(c);
    if (is_segmented(c))
        generate_segments(c);
}

static void create_reduce(call *c)
{
    create_common(c);
    if (c->flags & INITIAL)
        add_scalar(c, SCALAR, c->result);
}

static cprim_status run_reduce(cprim_context *ctx, const call *c)
{
    cprim_reduce_options options = {.initial = in_of(c->arg[SCALAR])};
    cprim_in in = in_of(c->arg[IN]);
    cprim_out out = out_of(c->arg[OUT]);
    return is_segmented(c) ? cprim_segmented_reduce(ctx, in, segments_of(c), out, c->op, OPTIONS(c, options))
                           : cprim_reduce(ctx, in, out, c->op, OPTIONS(c, options));
}

static void model_reduce(call *c)
{
    number initial = c->arg[SCALAR] ? get(c->arg[SCALAR], 0, c->result) : identity(c->op, c->result);
    for (uint64_t s = 0; s < result_count(c); s++) {
        number total = initial;
        for (range r = range_at(c, s); r.begin < r.end; r.begin++)
            total = combine(c->op, c->result, total, get(c->arg[IN], r.begin, c->result));
        put(c->arg[OUT], s, total);
    }
    allow_rounding(c, c->arg[OUT]);
}

static void create_arg(call *c)
{
    create_common(c);
    if (!(c->flags & NO_KEYS))
        add_output(c, OUT2, c->type, result_count(c));
}

static bool seeks_max(const call *c)
{
    return c->primitive == &argmax || c->primitive == &segmented_argmax;
}

static cprim_status run_arg(cprim_context *ctx, const call *c)
{
    cprim_arg_options options = {.absolute_indices = c->flags & ABSOLUTE};
    cprim_in in = in_of(c->arg[IN]);
    cprim_out indices = out_of(c->arg[OUT]), keys = out_of(c->arg[OUT2]);
    if (is_segmented(c))
        return (seeks_max(c) ? cprim_segmented_argmax : cprim_segmented_argmin)(
            ctx, in, segments_of(c), indices, keys, OPTIONS(c, options));
    return (seeks_max(c) ? cprim_argmax : cprim_argmin)(ctx, in, indices, keys, OPTIONS(c, options));
}

static uint64_t find_extreme(const array *in, range r, int direction)
{
    uint64_t best = r.begin;
    number extreme = get(in, best, in->type);
    for (uint64_t i = r.begin; i < r.end; i++) {
        number x = get(in, i, in->type);
        if (is_nan(in->type, x))
            return i;
        if (order(in->type, x, extreme) == direction) {
            best = i;
            extreme = x;
        }
    }
    return best;
}

static void model_arg(call *c)
{
    for (uint64_t s = 0; s < result_count(c); s++) {
        range r = range_at(c, s);
        if (r.begin == r.end) {
            put_bits(c->arg[OUT], s, UINT64_MAX);
            continue;
        }
        uint64_t best = find_extreme(c->arg[IN], r, seeks_max(c) ? 1 : -1);
        put_bits(c->arg[OUT], s, c->flags & ABSOLUTE ? best : best - r.begin);
        if (c->arg[OUT2])
            copy_item(c->arg[OUT2], s, c->arg[IN], best);
    }
}

#define SEGMENTED_INPUT [IN] = "in", [OFFSETS] = "offsets begins", [ENDS] = "ends"
static const char *const reduce_names[SLOTS] = {SEGMENTED_INPUT, [SCALAR] = "initial", [OUT] = "out"};
static const char *const arg_names[SLOTS] = {SEGMENTED_INPUT, [OUT] = "index indices", [OUT2] = "key keys"};

enum { REDUCING = SPARE | SPECIALS | PARTIAL };
#define REDUCE(more)                                                                                         \
    reduce_names, REDUCING | INITIAL | HOST_SCALARS | (more), create_reduce, generate, run_reduce,           \
        model_reduce
#define ARG(more) arg_names, REDUCING | ABSOLUTE | NO_KEYS | (more), create_arg, generate, run_arg, model_arg

const primitive reduce = {"reduce", REDUCE(LIVE)}, segmented_reduce = {"segmented_reduce", REDUCE(0)};
const primitive argmin = {"argmin", ARG(LIVE)}, segmented_argmin = {"segmented_argmin", ARG(0)};
const primitive argmax = {"argmax", ARG(LIVE)}, segmented_argmax = {"segmented_argmax", ARG(0)};
