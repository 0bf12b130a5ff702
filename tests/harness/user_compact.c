/* The compact family by a user's predicates or equality. The first predicate is the call's function, and the
 * second or the equality its relation. */
#include "user.h"

static unsigned parts_of(const call *c)
{
    return c->primitive == &user_partition3 ? 3 : c->primitive == &user_partition ? 2 : 1;
}

static void create_select(call *c)
{
    bool is_joint = parts_of(c) > 1 && c->flags & JOINT_OUTPUT;
    add_live_count(c, SLOT(IN) | (is_joint || c->flags & IN_PLACE ? SLOT(OUT) : 0));
    for (unsigned part = 0; part < (is_joint ? 1 : parts_of(c)); part++)
        add_output(c, OUT + part, c->type, c->count);
    if (parts_of(c) == 1 && !(c->flags & NO_INDICES))
        add_output(c, OUT2, CPRIM_I32, c->count);
    add_source(c, IN, c->type, OUT, c->flags & IN_PLACE);
    add_user_count(c, parts_of(c) == 3 ? 2 : 1);
}

static void generate_select(call *c)
{
    static const uint64_t odds[] = {1, 2, 2, 8, 300, 1000000};
    uint64_t rarity = PICK(odds);
    bool most_pass = one_in(2);
    generate_bytes(c->arg[IN]);
    for (uint64_t i = 0; i < c->count; i++)
        *item_at(c->arg[IN], i) = (*item_at(c->arg[IN], i) & 127) | (one_in(rarity) == most_pass) << 7;
}

static cprim_status run_select(cprim_context *ctx, const call *c)
{
    cprim_in in = in_of(c->arg[IN]);
    cprim_condition first = cprim_satisfying(c->function);
    cprim_out out = out_of(c->arg[OUT]), second = out_of(c->arg[OUT2]), count = out_of(c->arg[OUT_COUNT]);
    if (parts_of(c) == 3)
        return cprim_partition3(ctx, in, first, cprim_satisfying(c->relation), out, second,
                                out_of(c->arg[OUT3]), count, nullptr);
    return (parts_of(c) == 2 ? cprim_partition : cprim_select)(ctx, in, first, out, second, count, nullptr);
}

static void model_select(call *c)
{
    array in = copy_model(c->arg[IN]);
    uint64_t written = 0;
    for (unsigned part = 0; part < parts_of(c); part++) {
        array *out = c->arg[OUT + part] ? c->arg[OUT + part] : c->arg[OUT];
        uint64_t start = written = c->arg[OUT + part] ? 0 : written;
        for (uint64_t i = 0; i < c->count; i++) {
            const void *item = item_at(&in, i);
            if (part != (holds(c->function, item, nullptr)                   ? 0U
                         : !c->relation || holds(c->relation, item, nullptr) ? 1
                                                                             : 2))
                continue;
            if (parts_of(c) == 1 && c->arg[OUT2])
                put_bits(c->arg[OUT2], written, i);
            copy_item(out, written++, &in, i);
        }
        if (part == 0 || part + 1 < parts_of(c))
            put_bits(c->arg[OUT_COUNT], part, written - start);
    }
    free(in.model);
}

static void create_find(call *c)
{
    add_live_count(c, SLOT(IN));
    add_input(c, IN, c->type, c->count);
    add_user_count(c, 1);
}

/* Nothing passes before some place, which may lie beyond the end. */
static void generate_find(call *c)
{
    generate_bytes(c->arg[IN]);
    for (uint64_t i = 0, place = random_below(c->count + c->count / 4 + 1); i < place && i < c->count; i++)
        *item_at(c->arg[IN], i) |= 128;
}

static cprim_status run_find(cprim_context *ctx, const call *c)
{
    return cprim_find(ctx, in_of(c->arg[IN]), cprim_satisfying(c->function), out_of(c->arg[OUT_COUNT]),
                      nullptr);
}

static void model_find(call *c)
{
    uint64_t i = 0;
    while (i < c->count && !holds(c->function, item_at(c->arg[IN], i), nullptr))
        i++;
    put_bits(c->arg[OUT_COUNT], 0, i < c->count ? i : UINT64_MAX);
}

static void create_runs(call *c)
{
    add_live_count(c, SLOT(IN) | SLOT(VALUES) | SLOT(OUT) | SLOT(OUT2));
    add_output(c, OUT, c->type, c->count);
    add_source(c, IN, c->type, OUT, c->flags & IN_PLACE);
    if (c->primitive == &user_unique_by_key) {
        add_output(c, OUT2, c->result, c->count);
        add_source(c, VALUES, c->result, OUT2, c->flags & VALUES_IN_PLACE);
    } else if (c->primitive == &user_run_length_encode) {
        add_output(c, OUT2, CPRIM_U32, c->count);
        add_output(c, OUT3, CPRIM_I64, c->count);
    }
    add_user_count(c, 1);
}

static void generate_keyed(call *c)
{
    generate_user_runs(c->arg[IN], c->relation);
    generate_bytes(c->arg[VALUES]);
}

static cprim_status run_runs(cprim_context *ctx, const call *c)
{
    cprim_compact_options options = {.equal = c->relation};
    cprim_in in = in_of(c->arg[IN]);
    cprim_out out = out_of(c->arg[OUT]), second = out_of(c->arg[OUT2]), count = out_of(c->arg[OUT_COUNT]);
    if (c->primitive == &user_run_length_encode)
        return cprim_run_length_encode(
            ctx, in, out, second, out_of(c->arg[OUT3]), count,
            &(cprim_run_length_options){c->flags & REPEATS_ONLY, .equal = c->relation});
    return c->arg[VALUES] ? cprim_unique_by_key(ctx, in, in_of(c->arg[VALUES]), out, second, count, &options)
                          : cprim_unique(ctx, in, out, count, &options);
}

static void model_runs(call *c)
{
    array in = copy_model(c->arg[IN]), values = copy_model(c->arg[VALUES]);
    uint64_t runs = 0;
    for (range r = {0, 0}; (r.begin = r.end++) < c->count;) {
        while (continues_run(&in, c->relation, r.end))
            r.end++;
        if (c->flags & REPEATS_ONLY && r.end - r.begin == 1)
            continue;
        if (c->arg[VALUES])
            copy_item(c->arg[OUT2], runs, &values, r.begin);
        if (c->arg[OUT3]) {
            put_bits(c->arg[OUT2], runs, r.end - r.begin);
            put_bits(c->arg[OUT3], runs, r.begin);
        }
        copy_item(c->arg[OUT], runs++, &in, r.begin);
    }
    put_bits(c->arg[OUT_COUNT], 0, runs);
    free(in.model);
    free(values.model);
}

static const char *const names[SLOTS] = {[IN] = "in",         [VALUES] = "values", [OUT] = "out",
                                         [OUT2] = "output 2", [OUT3] = "output 3", [OUT_COUNT] = "count"};

#define SELECTION(name, variations)                                                                          \
    const primitive name = {                                                                                 \
        #name, names, (variations) | LIVE | SPARE, create_select, generate_select, run_select, model_select}
#define RUNS(name, variations)                                                                               \
    const primitive name = {#name,    names,     (variations) | LIVE | SPARE, create_runs, generate_keyed,   \
                            run_runs, model_runs}
SELECTION(user_select, IN_PLACE | NO_INDICES);
SELECTION(user_partition, JOINT_OUTPUT);
SELECTION(user_partition3, JOINT_OUTPUT);
RUNS(user_unique, IN_PLACE);
RUNS(user_unique_by_key, IN_PLACE | VALUES_IN_PLACE);
RUNS(user_run_length_encode, REPEATS_ONLY);
const primitive user_find = {"user_find", names, LIVE, create_find, generate_find, run_find, model_find};
