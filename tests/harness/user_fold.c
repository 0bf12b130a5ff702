/* Folds, adjacent difference and transform by a user's function. */
#include "user.h"

static bool is_segmented(const call *c)
{
    return c->primitive == &user_segmented_reduce || c->primitive == &user_segmented_scan;
}

static bool is_by_key(const call *c)
{
    return c->primitive == &user_reduce_by_key || c->primitive == &user_scan_by_key;
}

static bool has_total(const call *c)
{
    return c->primitive == &user_scan && c->flags & EXCLUSIVE && c->flags & WITH_TOTAL;
}

static void add_rest(call *c)
{
    if (c->flags & INITIAL)
        add_scalar(c, SCALAR, c->type);
    if (is_segmented(c))
        add_segments(c);
    if (is_by_key(c))
        add_input(c, IN2, c->other, c->count);
}

static void create_reduce(call *c)
{
    if (!is_segmented(c))
        add_live_count(c, SLOT(IN) | SLOT(IN2));
    add_input(c, IN, c->type, c->count);
    add_output(c, OUT, c->type, is_segmented(c) ? c->other_count : is_by_key(c) ? c->count : 1);
    if (is_by_key(c) && !(c->flags & NO_KEYS))
        add_output(c, OUT2, c->other, c->count);
    if (is_by_key(c))
        add_user_count(c, 1);
    add_rest(c);
}

static void create_scan(call *c)
{
    if (!is_segmented(c))
        add_live_count(c, SLOT(IN) | SLOT(IN2) | SLOT(OUT));
    add_output(c, OUT, c->type, c->count + has_total(c));
    add_source(c, IN, c->type, OUT, c->flags & IN_PLACE);
    add_rest(c);
}

static void generate(call *c)
{
    generate_bytes(c->arg[IN]);
    generate_bytes(c->arg[SCALAR]);
    if (is_segmented(c))
        generate_segments(c);
    if (is_by_key(c))
        generate_user_runs(c->arg[IN2], c->relation);
    else
        generate_bytes(c->arg[IN2]);
}

static cprim_op op_of(const call *c)
{
    return c->function ? CPRIM_USER_OP : CPRIM_SUM;
}

static cprim_status run_reduce(cprim_context *ctx, const call *c)
{
    cprim_reduce_options options = {in_of(c->arg[SCALAR]), c->function, .equal = c->relation};
    cprim_in in = in_of(c->arg[IN]);
    cprim_out out = out_of(c->arg[OUT]);
    if (is_by_key(c))
        return cprim_reduce_by_key(ctx, in_of(c->arg[IN2]), in, out_of(c->arg[OUT2]), out,
                                   out_of(c->arg[OUT_COUNT]), op_of(c), &options);
    return is_segmented(c) ? cprim_segmented_reduce(ctx, in, segments_of(c), out, op_of(c), &options)
                           : cprim_reduce(ctx, in, out, op_of(c), &options);
}

static cprim_status run_scan(cprim_context *ctx, const call *c)
{
    cprim_in in = in_of(c->arg[IN]), initial = in_of(c->arg[SCALAR]);
    cprim_out out = out_of(c->arg[OUT]);
    if (c->primitive == &user_scan)
        return (c->flags & EXCLUSIVE ? cprim_exclusive_scan : cprim_inclusive_scan)(
            ctx, in, out, op_of(c), &(cprim_scan_options){initial, has_total(c), .function = c->function});
    cprim_segmented_scan_options options = {initial, c->flags & EXCLUSIVE, c->function, .equal = c->relation};
    return is_segmented(c) ? cprim_segmented_scan(ctx, in, segments_of(c), out, op_of(c), &options)
                           : cprim_scan_by_key(ctx, in_of(c->arg[IN2]), in, out, op_of(c), &options);
}

/* Folds a range into *total. Its running totals go to scanned, unless that is NULL. */
static void fold_range(const call *c, range r, void *total, array *scanned)
{
    const size_t size = size_of(c->type);
    union {
        uint32_t word;
        cprim_host_item any;
    } sum = {0}, item;
    if (c->arg[SCALAR] || c->function)
        memcpy(&sum, c->arg[SCALAR] ? c->arg[SCALAR]->model : c->function->identity, size);
    for (uint64_t i = r.begin; i < r.end; i++) {
        memcpy(&item, item_at(c->arg[IN], i), size);
        if (scanned && c->flags & EXCLUSIVE)
            memcpy(item_at(scanned, i), &sum, size);
        if (i == r.begin && !c->arg[SCALAR])
            memcpy(&sum, &item, size);
        else if (c->function)
            apply(c->function, &sum, &sum, &item);
        else
            sum.word += item.word;
        if (scanned && !(c->flags & EXCLUSIVE))
            memcpy(item_at(scanned, i), &sum, size);
    }
    if (total)
        memcpy(total, &sum, size);
}

static void model_ranges(call *c, bool scans)
{
    array *out = c->arg[OUT], *keys = c->arg[IN2];
    uint64_t ranges = 0;
    for (range r = {0, 0}; keys ? r.end < c->count : ranges < (is_segmented(c) ? c->other_count : 1);
         ranges++) {
        r = is_segmented(c) ? segment_at(c, ranges) : (range){r.end, keys ? r.end + 1 : c->count};
        while (keys && continues_run(keys, c->relation, r.end))
            r.end++;
        if (c->arg[OUT2])
            copy_item(c->arg[OUT2], ranges, keys, r.begin);
        fold_range(c, r,
                   !scans         ? item_at(out, ranges)
                   : has_total(c) ? item_at(out, c->count)
                                  : nullptr,
                   scans ? out : nullptr);
    }
    if (c->arg[OUT_COUNT])
        put_bits(c->arg[OUT_COUNT], 0, ranges);
}

static void model_reduce(call *c)
{
    model_ranges(c, false);
}

static void model_scan(call *c)
{
    model_ranges(c, true);
}

static const char *const names[SLOTS] = {[IN] = "in",           [IN2] = "keys or b",  [SCALAR] = "initial",
                                         [OFFSETS] = "offsets", [ENDS] = "ends",      [OUT] = "out",
                                         [OUT2] = "out_keys",   [OUT_COUNT] = "count"};

#define REDUCTION(name, variations)                                                                          \
    const primitive name = {#name,         names,    (variations) | INITIAL | HOST_SCALARS | SPARE,          \
                            create_reduce, generate, run_reduce,                                             \
                            model_reduce}
#define SCAN(name, variations)                                                                               \
    const primitive name = {                                                                                 \
        #name,       names,    (variations) | INITIAL | HOST_SCALARS | SPARE | IN_PLACE | EXCLUSIVE,         \
        create_scan, generate, run_scan,                                                                     \
        model_scan}
REDUCTION(user_reduce, LIVE);
REDUCTION(user_segmented_reduce, PARTIAL);
REDUCTION(user_reduce_by_key, LIVE | NO_KEYS);
SCAN(user_scan, LIVE | WITH_TOTAL);
SCAN(user_segmented_scan, PARTIAL);
SCAN(user_scan_by_key, LIVE);

static cprim_status run_difference(cprim_context *ctx, const call *c)
{
    cprim_adjacent_difference_options options = {CPRIM_USER_OP, c->flags & RIGHT, .function = c->function};
    return cprim_adjacent_difference(ctx, in_of(c->arg[IN]), out_of(c->arg[OUT]), &options);
}

static void model_difference(call *c)
{
    array in = copy_model(c->arg[IN]);
    for (uint64_t i = 0; i < c->count; i++) {
        uint64_t neighbour = c->flags & RIGHT ? i + 1 : i - 1;
        if (neighbour < c->count)
            apply(c->function, item_at(c->arg[OUT], i), item_at(&in, i), item_at(&in, neighbour));
        else
            copy_item(c->arg[OUT], i, &in, i);
    }
    free(in.model);
}

const primitive user_difference = {"user_difference", names,    RIGHT | IN_PLACE | SPARE | LIVE,
                                   create_scan,       generate, run_difference,
                                   model_difference};

/* With no function, it writes out a computed input. */
static void create_transform(call *c)
{
    const cprim_function *f = c->function;
    cprim_type types[] = {f ? f->parameters[0].type : c->type, f ? f->parameters[1].type : CPRIM_NO_TYPE};
    slot broadcast = !types[1] || !(c->flags & BROADCAST)    ? OUT
                     : c->flags & SWAPPED && !c->computation ? IN
                                                             : IN2;
    c->result = f ? f->result.type : c->type;
    add_live_count(c, ((SLOT(IN) | SLOT(IN2)) & ~SLOT(broadcast)) | SLOT(OUT));
    add_output(c, OUT, c->result, c->count);
    for (slot s = IN; s <= IN2 && types[s]; s++)
        if (s == broadcast)
            add_scalar(c, s, types[s]);
        else
            add_source(c, s, types[s], OUT,
                       c->flags & IN_PLACE && types[s] == c->result && (s == IN2) == !!(c->flags & SWAPPED));
}

static cprim_status run_transform(cprim_context *ctx, const call *c)
{
    return cprim_transform(ctx, in_of(c->arg[IN]), in_of(c->arg[IN2]), out_of(c->arg[OUT]),
                           c->function ? CPRIM_USER_OP : CPRIM_CONVERT,
                           &(cprim_move_options){.function = c->function});
}

static void model_transform(call *c)
{
    const array *a = c->arg[IN], *b = c->arg[IN2] ? c->arg[IN2] : a;
    for (uint64_t i = 0; i < c->count; i++)
        if (c->function)
            apply(c->function, item_at(c->arg[OUT], i), item_at(a, a->count == 1 ? 0 : i),
                  item_at(b, b->count == 1 ? 0 : i));
        else if (a->model != c->arg[OUT]->model)
            copy_item(c->arg[OUT], i, a, i);
}

const primitive user_transform = {
    "user_transform", names,    IN_PLACE | SWAPPED | BROADCAST | HOST_SCALARS | SPARE | LIVE,
    create_transform, generate, run_transform,
    model_transform};
