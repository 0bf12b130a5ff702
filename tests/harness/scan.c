/* The scans and adjacent difference. Each model reads an item before it writes it, so it works in place. */
#include "harness.h"

static void create_scan(call *c)
{
    add_live_count(c, SLOT(IN) | SLOT(OUT));
    add_mapping(c, IN, c->type);
    if (c->flags & INITIAL)
        add_scalar(c, SCALAR, c->result);
}

static cprim_status run_scan(cprim_context *ctx, const call *c)
{
    cprim_scan_options options = {.initial = in_of(c->arg[SCALAR])};
    return (c->primitive == &inclusive_scan ? cprim_inclusive_scan : cprim_exclusive_scan)(
        ctx, in_of(c->arg[IN]), out_of(c->arg[OUT]), c->op, OPTIONS(c, options));
}

static void model_scan(call *c)
{
    bool inclusive = c->primitive == &inclusive_scan;
    number total = c->arg[SCALAR] ? get(c->arg[SCALAR], 0, c->result) : identity(c->op, c->result);
    for (uint64_t i = 0; i < c->count; i++) {
        number before = total, x = get(c->arg[IN], i, c->result);
        total = i == 0 && inclusive && !c->arg[SCALAR] ? x : combine(c->op, c->result, total, x);
        put(c->arg[OUT], i, inclusive ? total : before);
    }
    allow_rounding(c, c->arg[OUT]);
}

static void generate_difference(call *c)
{
    generate_items(c->arg[IN], c->flags & SPECIALS);
}

static cprim_status run_difference(cprim_context *ctx, const call *c)
{
    cprim_adjacent_difference_options options = {.op = c->op, .right = c->flags & RIGHT};
    return cprim_adjacent_difference(ctx, in_of(c->arg[IN]), out_of(c->arg[OUT]), OPTIONS(c, options));
}

static void model_difference(call *c)
{
    cprim_op op = c->op ? c->op : CPRIM_SUBTRACT;
    number neighbour = {0};
    for (uint64_t done = 0; done < c->count; done++) {
        uint64_t i = c->flags & RIGHT ? c->count - 1 - done : done;
        number x = get(c->arg[IN], i, c->result);
        put(c->arg[OUT], i, done ? combine(op, c->result, x, neighbour) : x);
        neighbour = x;
    }
    c->arg[OUT]->computed = true;
}

static const char *const names[SLOTS] = {[IN] = "in", [SCALAR] = "initial", [OUT] = "out"};

enum { MAPPING = SPARE | SPECIALS | IN_PLACE | LIVE, SCANNING = MAPPING | INITIAL | HOST_SCALARS };

const primitive inclusive_scan = {"inclusive_scan", names,    SCANNING,  create_scan,
                                  generate_fold,    run_scan, model_scan};
const primitive exclusive_scan = {"exclusive_scan", names,    SCANNING,  create_scan,
                                  generate_fold,    run_scan, model_scan};
const primitive adjacent_difference = {"adjacent_difference", names,          MAPPING | RIGHT, create_scan,
                                       generate_difference,   run_difference, model_difference};
