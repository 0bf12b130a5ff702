/* Run-length decode and batch copy: other_count runs or buffers, which have count items between them. */
#include "harness.h"

/* The runs, as segments of the output. The caller releases them with free_cuts. */
static call cut_output(const call *c, segment_form form)
{
    call cuts = {.count = c->count, .other_count = c->other_count, .form = form, .shape = c->shape};
    cuts.arg[OFFSETS] = new_array(CPRIM_U64, c->other_count + 1, HOST, 0, false);
    cuts.arg[ENDS] = form == BY_RANGES ? new_array(CPRIM_U64, c->other_count, HOST, 0, false) : nullptr;
    generate_segments(&cuts);
    return cuts;
}

static void free_cuts(call *cuts)
{
    free_array(cuts->arg[OFFSETS]);
    free_array(cuts->arg[ENDS]);
}

static void create_decode(call *c)
{
    add_live_count(c, SLOT(IN) | SLOT(IN2));
    add_input(c, IN, c->type, c->other_count);
    add_input(c, IN2, c->other, c->other_count);
    add_output(c, OUT, c->type, c->count);
    c->arg[OUT]->bounded = true;
    if (!(c->left_out & SLOT(OUT_COUNT)))
        add_output(c, OUT_COUNT, CPRIM_I64, 1);
}

static void generate_decode(call *c)
{
    call cuts = cut_output(c, BY_OFFSETS);
    random_bytes(c->arg[IN]->model, bytes_of(c->arg[IN]));
    for (uint64_t i = 0; i < c->other_count; i++)
        put_bits(c->arg[IN2], i, segment_at(&cuts, i).end - segment_at(&cuts, i).begin);
    free_cuts(&cuts);
}

static cprim_status run_decode(cprim_context *ctx, const call *c)
{
    cprim_compact_options options = {0};
    return cprim_run_length_decode(ctx, in_of(c->arg[IN]), in_of(c->arg[IN2]), out_of(c->arg[OUT]),
                                   out_of(c->arg[OUT_COUNT]), OPTIONS(c, options));
}

static void model_decode(call *c)
{
    uint64_t total = 0;
    for (uint64_t i = 0; i < c->other_count; i++)
        for (uint64_t left = get_bits(c->arg[IN2], i); left; left--)
            copy_item(c->arg[OUT], total++, c->arg[IN], i);
    if (c->arg[OUT_COUNT])
        put_bits(c->arg[OUT_COUNT], 0, total);
}

static const char *const decode_names[SLOTS] = {
    [IN] = "in", [IN2] = "lengths", [OUT] = "out", [OUT_COUNT] = "count"};
const primitive run_length_decode = {"run_length_decode", decode_names, SPARE | LIVE, create_decode,
                                     generate_decode,     run_decode,   model_decode};

/* The sources lie in VALUES2 and the destinations in OUT. k is the option item_bytes: 0, or the type's size.
 */
static void create_batch_copy(call *c)
{
    add_live_count(c, SLOT(IN) | SLOT(IN2) | SLOT(VALUES));
    add_input(c, IN, CPRIM_U64, c->other_count);
    add_input(c, IN2, CPRIM_U64, c->other_count);
    add_input(c, VALUES, c->other, c->other_count);
    memory asked = c->where;
    if (asked == ANYWHERE && c->arg[IN]->where == DEVICE && c->arg[IN2]->where == DEVICE &&
        c->arg[VALUES]->where == DEVICE)
        c->where = DEVICE; /* a queued call neither stages its buffers nor waits for them */
    add_input(c, VALUES2, c->type, c->count);
    add_output(c, OUT, c->type, c->count);
    c->arg[VALUES2]->is_indirect = c->arg[OUT]->is_indirect = true;
    c->where = asked;
}

/* Destinations come in order or shuffled. Sources follow them, or lie anywhere. Empty buffers have wild
 * pointers. */
static void generate_batch_copy(call *c)
{
    call cuts = cut_output(c, c->form);
    uint64_t size = size_of(c->type), stride = one_in(2) && c->other_count % 7919 ? 7919 : 1;
    bool follows = one_in(3);
    random_bytes(c->arg[VALUES2]->model, bytes_of(c->arg[VALUES2]));
    for (uint64_t i = 0; i < c->other_count; i++) {
        range to = segment_at(&cuts, i * stride % c->other_count);
        uint64_t items = to.end - to.begin, last = c->count - items;
        uint64_t from = follows     ? to.begin
                        : one_in(8) ? last
                                    : random_below(last + 1),
                 wild = one_in(2) ? 0 : random_bits();
        put_bits(c->arg[IN], i, items ? (uintptr_t)c->arg[VALUES2]->data + from * size : wild);
        put_bits(c->arg[IN2], i, items ? (uintptr_t)c->arg[OUT]->data + to.begin * size : wild);
        put_bits(c->arg[VALUES], i, c->k ? items : items * size);
    }
    free_cuts(&cuts);
}

static cprim_status run_batch_copy(cprim_context *ctx, const call *c)
{
    cprim_batch_copy_options options = {.item_bytes = c->k};
    return cprim_batch_copy(ctx, in_of(c->arg[IN]), in_of(c->arg[IN2]), in_of(c->arg[VALUES]),
                            OPTIONS(c, options));
}

static void model_batch_copy(call *c)
{
    const array *from = c->arg[VALUES2], *to = c->arg[OUT];
    for (uint64_t i = 0; i < c->other_count; i++) {
        uint64_t bytes = get_bits(c->arg[VALUES], i) * (c->k ? c->k : 1);
        if (bytes)
            memcpy(to->model + (get_bits(c->arg[IN2], i) - (uintptr_t)to->data),
                   from->model + (get_bits(c->arg[IN], i) - (uintptr_t)from->data), bytes);
    }
}

static const char *const copy_names[SLOTS] = {[IN] = "sources",
                                              [IN2] = "destinations",
                                              [VALUES] = "sizes",
                                              [VALUES2] = "what is copied",
                                              [OUT] = "the copies"};
const primitive batch_copy = {"batch_copy",   copy_names,      LIVE, create_batch_copy, generate_batch_copy,
                              run_batch_copy, model_batch_copy};
