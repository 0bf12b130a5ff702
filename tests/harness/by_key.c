/* Reduce and scan by key, and segmented scan. The values are in IN, as in any other fold, and the keys in
 * IN2. */
#include "harness.h"

static void add_initial(call *c)
{
    if (c->flags & INITIAL)
        add_scalar(c, SCALAR, c->result);
}

static void add_keys(call *c)
{
    add_live_count(c, SLOT(IN) | SLOT(IN2) | SLOT(OUT) | SLOT(OUT2));
    add_input(c, IN2, c->other, c->count);
}

static void create_reduce(call *c)
{
    add_keys(c);
    add_input(c, IN, c->type, c->count);
    add_bounded_output(c, OUT, c->result);
    add_bounded_output(c, OUT2, c->other);
    add_counts(c, 1);
    add_initial(c);
}

static void create_scan(call *c)
{
    if (c->primitive == &scan_by_key)
        add_keys(c);
    else
        add_segments(c);
    add_mapping(c, IN, c->type);
    add_initial(c);
}

static void generate(call *c)
{
    generate_fold(c);
    if (c->arg[IN2])
        generate_runs(c->arg[IN2], c->marks, c->flags & SPECIALS);
    else
        generate_segments(c);
}

static cprim_status run_reduce(cprim_context *ctx, const call *c)
{
    array *const *arg = c->arg;
    cprim_reduce_options options = {.initial = in_of(arg[SCALAR])};
    return cprim_reduce_by_key(ctx, in_of(arg[IN2]), in_of(arg[IN]), out_of(arg[OUT2]), out_of(arg[OUT]),
                               out_of(arg[OUT_COUNT]), c->op, OPTIONS(c, options));
}

static cprim_status run_scan(cprim_context *ctx, const call *c)
{
    array *const *arg = c->arg;
    cprim_segmented_scan_options options = {.initial = in_of(arg[SCALAR]), .exclusive = c->exclusive};
    if (c->primitive == &scan_by_key)
        return cprim_scan_by_key(ctx, in_of(arg[IN2]), in_of(arg[IN]), out_of(arg[OUT]), c->op,
                                 OPTIONS(c, options));
    return cprim_segmented_scan(ctx, in_of(arg[IN]), segments_of(c), out_of(arg[OUT]), c->op,
                                OPTIONS(c, options));
}

static void model_reduce(call *c)
{
    uint64_t runs = 0;
    for (range r = {0}; r.end < c->count; runs++) {
        r = (range){r.end, end_of_run(c->arg[IN2], r.end)};
        put(c->arg[OUT], runs, scan_range(c, r, false, nullptr));
        if (c->arg[OUT2])
            copy_item(c->arg[OUT2], runs, c->arg[IN2], r.begin);
    }
    put_bits(c->arg[OUT_COUNT], 0, runs);
    allow_rounding(c, c->arg[OUT]);
}

static void model_scan_by_key(call *c)
{
    for (range r = {0}; r.end < c->count;) {
        r = (range){r.end, end_of_run(c->arg[IN2], r.end)};
        scan_range(c, r, c->exclusive, c->arg[OUT]);
    }
    allow_rounding(c, c->arg[OUT]);
}

static void model_segmented_scan(call *c)
{
    for (uint64_t s = 0; s < c->other_count; s++)
        scan_range(c, segment_at(c, s), c->exclusive, c->arg[OUT]);
    allow_rounding(c, c->arg[OUT]);
}

#define KEYED [IN2] = "keys", [IN] = "values", [SCALAR] = "initial"
static const char *const reduce_names[SLOTS] = {KEYED, [OUT] = "out_values", [OUT2] = "out_keys",
                                                [OUT_COUNT] = "count"};
static const char *const scan_names[SLOTS] = {KEYED, [OUT] = "out"};
static const char *const segmented_names[SLOTS] = {
    [IN] = "in", [OFFSETS] = "offsets begins", [ENDS] = "ends", [SCALAR] = "initial", [OUT] = "out"};

enum { FOLDING = SPARE | SPECIALS | INITIAL | HOST_SCALARS };

const primitive reduce_by_key = {"reduce_by_key", reduce_names, FOLDING | LIVE, create_reduce,
                                 generate,        run_reduce,   model_reduce};
const primitive scan_by_key = {"scan_by_key", scan_names, FOLDING | IN_PLACE | LIVE, create_scan,
                               generate,      run_scan,   model_scan_by_key};
const primitive segmented_scan = {"segmented_scan",    segmented_names, FOLDING | IN_PLACE | PARTIAL,
                                  create_scan,         generate,        run_scan,
                                  model_segmented_scan};
