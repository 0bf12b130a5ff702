/* Random valid calls. */
#include "fuzz.h"

static cprim_type draw_number_type(void)
{
    return CPRIM_I8 + random_below(CPRIM_F64);
}

cprim_type draw_item_type(void)
{
    return one_in(2)   ? draw_number_type()
           : one_in(2) ? PICK(opaque_types)
                       : CPRIM_OPAQUE(1 + random_size(300));
}

static cprim_op draw_op(cprim_op last, cprim_type result)
{
    cprim_op op = (cprim_op)(CPRIM_SUM + random_below(last));
    return op_suits(op, result) ? op : CPRIM_SUM;
}

/* Each of these amends a call that has any number as its type, and index types as its result and other. */

static void as_drawn(call *c)
{
    (void)c;
}

static void widening(call *c)
{
    c->result = draw_number_type();
    if (size_of(c->result) < size_of(c->type) || one_in(2))
        c->result = c->type;
}

static void folding(call *c)
{
    widening(c);
    c->op = draw_op(CPRIM_XOR, c->result);
    /* Longer or narrower ones could overflow in one order and not in another. */
    bool may_round = c->type == c->result && c->type >= CPRIM_F32 && c->type <= CPRIM_F64 &&
                     (c->op == CPRIM_SUM || (c->op == CPRIM_PRODUCT && c->count < 9000));
    c->flags |= may_round && one_in(3) ? INEXACT : 0;
    c->with_total = c->primitive == &exclusive_scan && one_in(2);
}

static void folding_by_key(call *c)
{
    folding(c);
    c->other = draw_number_type();
    c->left_out = one_in(4) ? SLOT(OUT2) : 0;
}

static void differencing(call *c)
{
    widening(c);
    c->op = one_in(4) ? CPRIM_DEFAULT_OP : draw_op(CPRIM_DIVIDE, c->result);
}

static void transforming(call *c)
{
    c->result = one_in(2) ? c->type : draw_number_type();
    c->other = one_in(2) ? c->type : draw_number_type();
    c->op = draw_op(CPRIM_ABS, c->result);
}

static void counting_up(call *c)
{
    c->result = c->type;
}

static void with_values(call *c)
{
    if (c->primitive->arg_names[VALUES])
        c->result = draw_item_type();
}

static void sorting(call *c)
{
    with_values(c);
    if (!is_float(c->type) && one_in(3)) {
        c->end_bit = (uint16_t)(1 + random_below(8 * size_of(c->type)));
        c->begin_bit = (uint16_t)random_below(c->end_bit + 1U);
    }
}

static void ranking(call *c)
{
    bool is_segmented = c->primitive->variations & PARTIAL;
    with_values(c);
    c->k = random_size(2 * c->count / (is_segmented ? c->other_count + 1 : 1) + 3);
    c->flags |= one_in(16) ? UNSORTED : 0;
}

static void carrying_values(call *c)
{
    c->other = draw_item_type();
}

static void searching(call *c)
{
    c->needle_form = (segment_form)random_below(FORMS);
    c->k = random_size(2 * c->count + 3000);
    if (c->primitive->variations & LIVE)
        c->other_count = c->k;
}

static void testing(call *c)
{
    c->type = one_in(4) ? draw_item_type() : c->type;
    for (int which = 0; which < 2; which++)
        if (c->type <= CPRIM_F64)
            c->tests[which] = (cprim_test)random_below(CPRIM_GREATER_EQUAL + 1);
}

static unsigned some_of(unsigned bits)
{
    unsigned chosen = 0;
    for (; bits; bits &= bits - 1)
        chosen |= one_in(3) ? bits & -bits : 0;
    return chosen;
}

static void selecting(call *c)
{
    testing(c);
    c->left_out = some_of(SLOT(OUT) | SLOT(OUT2));
}

static void partitioning(call *c)
{
    testing(c);
    c->left_out = one_in(2) ? JOINT : 0;
}

static void encoding(call *c)
{
    c->left_out = some_of(SLOT(OUT) | SLOT(OUT2) | SLOT(OUT3));
    c->repeats_only = one_in(2);
}

static void expanding(call *c)
{
    c->type = draw_item_type();
    c->form = one_in(2) ? BY_OFFSETS : BY_RANGES;
    c->k = one_in(2) ? size_of(c->type) : 0;
    c->left_out = some_of(SLOT(OUT_COUNT));
}

static void binning(call *c)
{
    cprim_histogram_options *layout = &c->histogram;
    c->other = one_in(2) ? c->type : draw_number_type();
    c->k = 1 + random_size(c->count + 300);
    layout->closed = one_in(2);
    if (one_in(3)) {
        layout->channels = (uint16_t)random_size(32);
        layout->active_channels = (uint16_t)random_below(layout->channels + 1U);
        c->k = 1 + c->k / (layout->channels + 1U);
    }
    if (one_in(3)) {
        layout->row_length = 1 + random_size(c->count);
        layout->row_pitch = one_in(4) ? 0 : layout->row_length + random_size(1000);
    }
}

static void moving(call *c)
{
    c->type = draw_item_type();
    c->other_count++;
    c->flags |= c->primitive == &scatter && one_in(8) ? REPEATS : 0;
}

static const struct {
    void (*amend)(call *c);
    const primitive *primitives[6];
} families[] = {
    {folding, {&reduce, &segmented_reduce, &inclusive_scan, &exclusive_scan, &segmented_scan}},
    {folding_by_key, {&reduce_by_key, &scan_by_key}},
    {as_drawn, {&argmin, &argmax, &segmented_argmin, &segmented_argmax}},
    {differencing, {&adjacent_difference}},
    {transforming, {&transform}},
    {counting_up, {&iota}},
    {sorting, {&sort, &sort_pairs, &argsort}},
    {sorting, {&segmented_sort, &segmented_sort_pairs, &segmented_argsort}},
    {ranking, {&topk, &topk_pairs, &segmented_topk, &segmented_topk_pairs}},
    {carrying_values, {&merge, &merge_pairs}},
    {searching, {&lower_bound, &upper_bound, &segmented_lower_bound, &segmented_upper_bound}},
    {testing, {&find}},
    {selecting, {&selection}},
    {partitioning, {&partition, &partition3}},
    {carrying_values, {&unique, &unique_by_key}},
    {encoding, {&run_length_encode}},
    {expanding, {&run_length_decode, &batch_copy}},
    {binning, {&histogram_even, &histogram_edges}},
    {moving, {&fill, &gather, &scatter}},
};

bool is_drawn(const primitive *p)
{
    for (EACH(family, families))
        for (EACH(member, family->primitives))
            if (*member == p)
                return true;
    return false;
}

static void draw_built_in(call *c)
{
    size_t family = random_below(LENGTH(families)), members = 0;
    while (families[family].primitives[members])
        members++;
    c->primitive = families[family].primitives[random_below(members)];
    families[family].amend(c);
}

/* ---- Users' functions ---- */

static void draw_user_fold(call *c, const user_item *item)
{
    static const primitive *const folds[] = {
        &user_reduce_by_key,    &user_scan_by_key,    &user_reduce,     &user_scan,
        &user_segmented_reduce, &user_segmented_scan, &user_difference, &user_transform};
    const user_item *key = &PICK(user_items);
    size_t which = random_below(LENGTH(folds));
    c->primitive = folds[which];
    c->result = c->type;
    c->function = item->combine;
    if (which >= 2)
        return;
    c->relation = one_in(3) ? nullptr : key->follows;
    c->other = c->relation ? key->type : CPRIM_U16;
    if (c->relation && c->type == CPRIM_U32 && one_in(2))
        c->function = nullptr;
}

static void draw_user_order(call *c, const user_item *item)
{
    static const primitive *const orderings[] = {
        &user_sort_pairs, &user_segmented_sort_pairs, &user_merge_pairs, &user_sort,   &user_segmented_sort,
        &user_argsort,    &user_segmented_argsort,    &user_merge,       &user_search, &user_row_search};
    size_t which = random_below(LENGTH(orderings));
    c->primitive = orderings[which];
    c->relation = item->less;
    if (which < 3)
        c->result = draw_item_type();
}

static void draw_user_selection(call *c, const user_item *item)
{
    static const primitive *const selections[] = {&user_find, &user_select, &user_partition,
                                                  &user_partition3};
    c->primitive = PICK(selections);
    c->function = item->is_low;
    c->relation = c->primitive == &user_partition3 ? item->is_odd : nullptr;
}

static void draw_user_runs(call *c, const user_item *item)
{
    static const primitive *const runs[] = {&user_unique, &user_unique_by_key, &user_run_length_encode};
    c->primitive = PICK(runs);
    c->relation = item->follows;
    c->result = draw_item_type();
}

static void compute_input(call *c, const cprim_function *reversed)
{
    if (c->primitive != &fill && c->primitive != &iota && c->primitive != &batch_copy)
        c->computation = reversed;
}

/* As a binding would give them. The copies last until the next call is drawn. */
static void drop_loops(call *c)
{
    static cprim_function copies[3];
    const cprim_function **functions[] = {&c->function, &c->relation, &c->computation};
    for (size_t i = 0; i < LENGTH(functions); i++)
        if (*functions[i]) {
            copies[i] = without_loops(*functions[i]);
            *functions[i] = &copies[i];
        }
}

static void draw_with_functions(call *c)
{
    static void (*const draws[])(call *, const user_item *) = {draw_user_fold, draw_user_order,
                                                               draw_user_selection, draw_user_runs};
    const user_item *item = &PICK(user_items);
    if (one_in(3)) {
        c->type = one_in(2) ? CPRIM_U32 : CPRIM_F32;
        draw_built_in(c);
        if (c->type == CPRIM_U32 || c->type == CPRIM_F32)
            compute_input(c, c->type == CPRIM_U32 ? user_items[WORD].reversed : reversed_floats);
    } else {
        c->type = item->type;
        PICK(draws)(c, item);
        if (one_in(4))
            compute_input(c, item->reversed);
    }
    if (one_in(4))
        drop_loops(c);
}

bool has_functions(const call *c)
{
    return c->function || c->relation || c->computation;
}

/* A GPU compiles each new combination, which takes the stand-in seconds. */
static bool draws_functions(void)
{
    return runs_functions() && !on_standin() && one_in(on_real_gpu() ? 100 : 4);
}

/* Wide items get fewer, so that a case's time follows the count asked for. */
static void limit_bytes(call *c)
{
    size_t widths = size_of(c->type) + size_of(c->result) + size_of(c->other);
    if (widths <= 40)
        return;
    c->count = c->count * 40 / widths;
    c->other_count = (c->other_count * 40 + widths - 1) / widths;
}

call draw_call(uint64_t count)
{
    call c = {.count = count};
    c.type = draw_number_type();
    c.result = PICK(index_types);
    c.other = PICK(index_types);
    c.count_type = PICK(index_types);
    c.other_count = one_in(4) ? random_below(count + 2) : random_size(2 * count + 30);
    c.slack = 1 + random_size(count + 5000);
    c.form = (segment_form)random_below(FORMS);
    c.shape = (segment_shape)random_below(SHAPES);
    c.keys = (key_distribution)random_below(DISTRIBUTIONS);
    c.marks = (marking)random_below(MARKINGS);
    c.exclusive = one_in(2);
    c.where = backend != CPRIM_BACKEND_CPU && one_in(4) ? ANYWHERE : HOME;
    (draws_functions() ? draw_with_functions : draw_built_in)(&c);
    c.flags |= some_of(c.primitive->variations | ALIGNED | AT_END | WORKSPACE);
    if (c.primitive == &transform && c.computation && c.flags & SWAPPED)
        c.flags &= ~BROADCAST; /* a computed input never is */
    limit_bytes(&c);
    return c;
}
