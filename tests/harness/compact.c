/* Select, partition, unique and run-length encode. No model writes ahead of the item that it reads, so each
 * works in place. */
#include "harness.h"

enum {
    FOLLOWERS = SLOT(IN) | SLOT(IN2) | SLOT(VALUES) | SLOT(VALUES2) | SLOT(OUT) | SLOT(OUT2) | SLOT(OUT3)
};

void add_bounded_output(call *c, slot s, cprim_type type)
{
    if (c->left_out & SLOT(s))
        return;
    add_output(c, s, type, c->count);
    c->arg[s]->bounded = true;
}

void add_counts(call *c, uint64_t count)
{
    add_output(c, OUT_COUNT, c->count_type ? c->count_type : CPRIM_I64, count);
}

static void keep(call *c, slot output, uint64_t place, slot input, uint64_t i)
{
    if (c->arg[output])
        memmove(item_at(c->arg[output], place), item_at(c->arg[input], i), size_of(c->arg[input]->type));
}

static void note(call *c, slot output, uint64_t place, uint64_t x)
{
    if (c->arg[output])
        put_bits(c->arg[output], place, x);
}

/* ---- By conditions ---- */

static int condition_count(const call *c)
{
    return c->primitive == &partition3 ? 2 : 1;
}

static slot operand_slot(const call *c, int which)
{
    return c->tests[which] == CPRIM_FLAGGED ? (which ? VALUES2 : IN2) : (which ? STEP : SCALAR);
}

static void add_conditions(call *c)
{
    for (int which = 0; which < condition_count(c); which++)
        if (c->tests[which] == CPRIM_FLAGGED)
            add_input(c, operand_slot(c, which), c->count % 3 ? CPRIM_U8 : CPRIM_I8, c->count);
        else
            add_scalar(c, operand_slot(c, which), c->type);
    add_counts(c, (uint64_t)condition_count(c));
}

static cprim_condition condition_of(const call *c, int which)
{
    cprim_in operand = in_of(c->arg[operand_slot(c, which)]);
    return c->tests[which] == CPRIM_FLAGGED ? cprim_flagged(operand)
                                            : cprim_compared(c->tests[which], operand);
}

/* The items suit the first comparison. A second one is with any of them. */
static void generate_conditions(call *c)
{
    array *in = c->arg[IN];
    bool has_items = false;
    for (int which = 0; which < condition_count(c); which++) {
        array *operand = c->arg[operand_slot(c, which)];
        marking kind = which && one_in(2) ? HALF_MARKED : c->marks;
        if (c->tests[which] == CPRIM_FLAGGED)
            generate_flags(operand, kind);
        else if (!has_items)
            generate_compared(in, c->tests[which], operand, kind, c->flags & SPECIALS);
        else if (in->count)
            copy_item(operand, 0, in, random_below(in->count));
        has_items |= c->tests[which] != CPRIM_FLAGGED;
    }
    if (!has_items)
        random_bytes(in->model, bytes_of(in));
}

/* The first condition that item i passes, or else the number of conditions. */
static int part_of(const call *c, uint64_t i)
{
    int which = 0;
    for (; which < condition_count(c); which++) {
        const array *operand = c->arg[operand_slot(c, which)];
        if (c->tests[which] == CPRIM_FLAGGED
                ? *item_at(operand, i) != 0
                : passes(c->tests[which], c->type, get_bits(c->arg[IN], i), get_bits(operand, 0)))
            break;
    }
    return which;
}

static void create_select(call *c)
{
    add_live_count(c, FOLLOWERS);
    add_bounded_output(c, OUT, c->type);
    add_bounded_output(c, OUT2, c->result);
    add_source(c, IN, c->type, OUT, c->flags & IN_PLACE);
    add_conditions(c);
}

static cprim_status run_select(cprim_context *ctx, const call *c)
{
    cprim_compact_options options = {0};
    return cprim_select(ctx, in_of(c->arg[IN]), condition_of(c, 0), out_of(c->arg[OUT]), out_of(c->arg[OUT2]),
                        out_of(c->arg[OUT_COUNT]), OPTIONS(c, options));
}

static void model_select(call *c)
{
    uint64_t kept = 0;
    for (uint64_t i = 0; i < c->count; i++)
        if (part_of(c, i) == 0) {
            keep(c, OUT, kept, IN, i);
            note(c, OUT2, kept++, i);
        }
    note(c, OUT_COUNT, 0, kept);
}

static void create_find(call *c)
{
    add_live_count(c, SLOT(IN) | SLOT(IN2));
    add_input(c, IN, c->type, c->count);
    c->count_type = c->result;
    add_conditions(c);
}

static cprim_status run_find(cprim_context *ctx, const call *c)
{
    cprim_compact_options options = {0};
    return cprim_find(ctx, in_of(c->arg[IN]), condition_of(c, 0), out_of(c->arg[OUT_COUNT]),
                      OPTIONS(c, options));
}

static void model_find(call *c)
{
    uint64_t i = 0;
    while (i < c->count && part_of(c, i) != 0)
        i++;
    note(c, OUT_COUNT, 0, i < c->count ? i : UINT64_MAX);
}

static void create_partition(call *c)
{
    add_live_count(c, FOLLOWERS);
    add_input(c, IN, c->type, c->count);
    add_conditions(c);
    if (c->left_out)
        add_output(c, OUT, c->type, c->count);
    else
        for (int part = 0; part <= condition_count(c); part++)
            add_bounded_output(c, (slot)(OUT + part), c->type);
}

static cprim_status run_partition(cprim_context *ctx, const call *c)
{
    cprim_compact_options options = {0};
    array *const *arg = c->arg;
    if (c->primitive == &partition)
        return cprim_partition(ctx, in_of(arg[IN]), condition_of(c, 0), out_of(arg[OUT]), out_of(arg[OUT2]),
                               out_of(arg[OUT_COUNT]), OPTIONS(c, options));
    return cprim_partition3(ctx, in_of(arg[IN]), condition_of(c, 0), condition_of(c, 1), out_of(arg[OUT]),
                            out_of(arg[OUT2]), out_of(arg[OUT3]), out_of(arg[OUT_COUNT]),
                            OPTIONS(c, options));
}

static void model_partition(call *c)
{
    uint64_t earlier = 0;
    for (int part = 0; part <= condition_count(c); part++) {
        uint64_t size = 0;
        for (uint64_t i = 0; i < c->count; i++)
            if (part_of(c, i) == part) {
                keep(c, c->left_out ? OUT : (slot)(OUT + part), (c->left_out ? earlier : 0) + size, IN, i);
                size++;
            }
        if (part < condition_count(c))
            note(c, OUT_COUNT, (uint64_t)part, size);
        earlier += size;
    }
}

/* ---- By runs ---- */

static void create_unique(call *c)
{
    add_live_count(c, FOLLOWERS);
    add_bounded_output(c, OUT, c->type);
    add_source(c, IN, c->type, OUT, c->flags & IN_PLACE);
    if (c->primitive == &unique_by_key) {
        add_bounded_output(c, OUT2, c->other);
        add_source(c, VALUES, c->other, OUT2, c->flags & VALUES_IN_PLACE);
    }
    add_counts(c, 1);
}

static void generate_unique(call *c)
{
    generate_runs(c->arg[IN], c->marks, c->flags & SPECIALS);
    if (c->arg[VALUES])
        random_bytes(c->arg[VALUES]->model, bytes_of(c->arg[VALUES]));
}

static cprim_status run_unique(cprim_context *ctx, const call *c)
{
    cprim_compact_options options = {0};
    array *const *arg = c->arg;
    if (c->primitive == &unique)
        return cprim_unique(ctx, in_of(arg[IN]), out_of(arg[OUT]), out_of(arg[OUT_COUNT]),
                            OPTIONS(c, options));
    return cprim_unique_by_key(ctx, in_of(arg[IN]), in_of(arg[VALUES]), out_of(arg[OUT]), out_of(arg[OUT2]),
                               out_of(arg[OUT_COUNT]), OPTIONS(c, options));
}

static void model_unique(call *c)
{
    uint64_t runs = 0;
    for (uint64_t begin = 0, end; begin < c->count; begin = end, runs++) {
        end = end_of_run(c->arg[IN], begin);
        keep(c, OUT, runs, IN, begin);
        keep(c, OUT2, runs, VALUES, begin);
    }
    note(c, OUT_COUNT, 0, runs);
}

static void create_encode(call *c)
{
    add_live_count(c, FOLLOWERS);
    add_input(c, IN, c->type, c->count);
    add_bounded_output(c, OUT, c->type);
    add_bounded_output(c, OUT2, c->result);
    add_bounded_output(c, OUT3, c->other);
    add_counts(c, 1);
}

static cprim_status run_encode(cprim_context *ctx, const call *c)
{
    cprim_run_length_options options = {.repeats_only = c->repeats_only};
    array *const *arg = c->arg;
    return cprim_run_length_encode(ctx, in_of(arg[IN]), out_of(arg[OUT]), out_of(arg[OUT2]),
                                   out_of(arg[OUT3]), out_of(arg[OUT_COUNT]), OPTIONS(c, options));
}

static void model_encode(call *c)
{
    uint64_t runs = 0;
    for (uint64_t begin = 0, end; begin < c->count; begin = end) {
        end = end_of_run(c->arg[IN], begin);
        if (c->repeats_only && end - begin == 1)
            continue;
        keep(c, OUT, runs, IN, begin);
        note(c, OUT2, runs, end - begin);
        note(c, OUT3, runs++, begin);
    }
    note(c, OUT_COUNT, 0, runs);
}

#define ONE_CONDITION                                                                                        \
    [IN] = "in", [IN2] = "condition", [SCALAR] = "condition", [OUT] = "out", [OUT_COUNT] = "count"
static const char *const select_names[SLOTS] = {ONE_CONDITION, [OUT2] = "indices"};
static const char *const find_names[SLOTS] = {
    [IN] = "in", [IN2] = "condition", [SCALAR] = "condition", [OUT_COUNT] = "index"};
static const char *const partition_names[SLOTS] = {ONE_CONDITION, [OUT2] = "rest"};
static const char *const partition3_names[SLOTS] = {
    [IN] = "in",   [IN2] = "first",   [SCALAR] = "first", [VALUES2] = "second",  [STEP] = "second",
    [OUT] = "out", [OUT2] = "middle", [OUT3] = "rest",    [OUT_COUNT] = "counts"};
static const char *const run_names[SLOTS] = {
    [IN] = "in", [OUT] = "out", [OUT2] = "lengths", [OUT3] = "offsets", [OUT_COUNT] = "count"};
static const char *const pair_names[SLOTS] = {
    [IN] = "keys", [VALUES] = "values", [OUT] = "out_keys", [OUT2] = "out_values", [OUT_COUNT] = "count"};

enum { COMPACTING = SPARE | SPECIALS | LIVE, TESTING = COMPACTING | HOST_SCALARS };
#define PARTITION TESTING, create_partition, generate_conditions, run_partition, model_partition
#define UNIQUE create_unique, generate_unique, run_unique, model_unique

const primitive selection = {"select",   select_names, TESTING | IN_PLACE, create_select, generate_conditions,
                             run_select, model_select};
const primitive find = {"find", find_names, TESTING, create_find, generate_conditions, run_find, model_find};
const primitive partition = {"partition", partition_names, PARTITION};
const primitive partition3 = {"partition3", partition3_names, PARTITION};
const primitive unique = {"unique", run_names, COMPACTING | IN_PLACE, UNIQUE};
const primitive unique_by_key = {"unique_by_key", pair_names, COMPACTING | IN_PLACE | VALUES_IN_PLACE,
                                 UNIQUE};
const primitive run_length_encode = {"run_length_encode", run_names,  COMPACTING,  create_encode,
                                     generate_unique,     run_encode, model_encode};
