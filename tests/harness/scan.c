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
    cprim_scan_options options = {.initial = in_of(c->arg[SCALAR]), .with_total = c->with_total};
    return (c->primitive == &inclusive_scan ? cprim_inclusive_scan : cprim_exclusive_scan)(
        ctx, in_of(c->arg[IN]), out_of(c->arg[OUT]), c->op, OPTIONS(c, options));
}

number scan_range(const call *c, range r, bool exclusive, array *out)
{
    number total = c->arg[SCALAR] ? get(c->arg[SCALAR], 0, c->result) : identity(c->op, c->result);
    for (uint64_t i = r.begin; i < r.end; i++) {
        number before = total, x = get(c->arg[IN], i, c->result);
        total = i == r.begin && !exclusive && !c->arg[SCALAR] ? x : combine(c->op, c->result, total, x);
        if (out)
            put(out, i, exclusive ? before : total);
    }
    return total;
}

static void model_scan(call *c)
{
    number total = scan_range(c, (range){0, c->count}, c->primitive == &exclusive_scan, c->arg[OUT]);
    if (c->with_total)
        put(c->arg[OUT], c->count, total);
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
