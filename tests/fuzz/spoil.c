/* Valid calls, each spoilt in one way. */
#include "fuzz.h"

/* The items that the call must be able to read or write. */
static uint64_t needed_items(const call *c, slot s)
{
    const array *a = c->arg[s];
    return a->count + a->slack - (s >= OUT && c->flags & SPARE ? 3 : 0);
}

/* One of the slots in [first, end) whose array the library is given and needs, or else SLOTS. */
static slot draw_slot(const call *c, slot first, slot end)
{
    slot found[SLOTS];
    size_t count = 0;
    for (slot s = first; s < end; s++)
        if (c->arg[s] && !c->arg[s]->is_indirect && !c->arg[s]->source && needed_items(c, s))
            found[count++] = s;
    return count ? found[random_below(count)] : SLOTS;
}

/* For a call that may still be valid: whatever it does, it stays inside its outputs. */
static void judge_any_outcome(call *c, cprim_status status, bool may_be_refused)
{
    if (status == CPRIM_OK)
        status = cprim_synchronize(context);
    if (status != CPRIM_OK)
        EXPECT(*cprim_last_error(context));
    if (status == CPRIM_ERROR_ARGUMENT && may_be_refused)
        return;
    if (status != CPRIM_OK)
        EXPECT_STATUS(status, CPRIM_ERROR_DATA);
    leave_results_unspecified(c);
}

/* ---- Arguments. Each of these changes the array in slot s, or returns false. ---- */

static bool make_null(call *c, slot s)
{
    c->arg[s]->data = nullptr;
    return true;
}

static bool misalign(call *c, slot s)
{
    size_t alignment = alignment_of(c->arg[s]->type);
    c->arg[s]->data = (char *)c->arg[s]->data + 1 + random_below(alignment - 1);
    return alignment > 1;
}

static bool make_type_unknown(call *c, slot s)
{
    c->arg[s]->type = one_in(2) ? CPRIM_NO_TYPE : CPRIM_F64 + 1 + random_below(50);
    return true;
}

static bool pass_the_limit(call *c, slot s)
{
    c->arg[s]->slack = 0;
    c->arg[s]->count = one_in(2) ? (UINT64_C(1) << 40) + 1 : UINT64_MAX >> random_below(23);
    return true;
}

static bool shorten_output(call *c, slot s)
{
    const primitive *p = c->primitive;
    bool length_is_a_parameter =
        p == &fill || p == &iota || p == &scatter || p == &histogram_even || p == &histogram_edges;
    bool only_data_shows = s != OUT_COUNT && (c->arg[OUT_COUNT] || c->arg[s]->bounded);
    if (s < OUT || length_is_a_parameter || only_data_shows)
        return false;
    uint64_t needed = needed_items(c, s);
    c->arg[s]->slack = 0;
    c->arg[s]->count = needed - 1 - random_size(needed - 1);
    return true;
}

/* From the last byte of one on the first of the other, to the reverse. */
static bool overlap_an_output(call *c, slot s)
{
    slot o = draw_slot(c, OUT, SLOTS);
    if (o == SLOTS || o == s)
        return false;
    array *a = c->arg[s];
    uintptr_t out = (uintptr_t)c->arg[o]->data, alignment = alignment_of(a->type);
    uintptr_t lowest = out - needed_items(c, s) * size_of(a->type) + 1,
              highest = out + needed_items(c, o) * size_of(c->arg[o]->type) - 1;
    lowest += -lowest % alignment;
    highest -= highest % alignment;
    uintptr_t places[] = {lowest, highest, out - out % alignment,
                          lowest + random_below((highest - lowest) / alignment + 1) * alignment};
    uintptr_t place = PICK(places);
    bool may_be_in_place = place == out && s < OUT && size_of(a->type) == size_of(c->arg[o]->type) &&
                           c->primitive->variations & (IN_PLACE | VALUES_IN_PLACE);
    a->data = (void *)place;
    return !may_be_in_place;
}

static bool give_a_float_live_count(call *c, slot s)
{
    static array count;
    count = (array){.data = c->arg[s]->data, .count = 1, .type = CPRIM_F32};
    c->arg[s]->live = &count;
    return s < OUT;
}

/* These two may leave the call valid. Neither makes the array longer. */

static bool change_type(call *c, slot s)
{
    cprim_type old = c->arg[s]->type;
    c->arg[s]->type = draw_item_type();
    return size_of(c->arg[s]->type) <= size_of(old);
}

static bool change_count(call *c, slot s)
{
    array *a = c->arg[s];
    uint64_t capacity = a->count + a->slack;
    a->slack = 0;
    a->count = one_in(2) ? random_size(capacity - 1) : capacity - 1;
    return true;
}

static const struct {
    bool (*apply)(call *c, slot s);
    bool is_surely_invalid;
} changes[] = {
    {make_null, true},
    {misalign, true},
    {make_type_unknown, true},
    {pass_the_limit, true},
    {shorten_output, true},
    {overlap_an_output, true},
    {give_a_float_live_count, true},
    {overlap_an_output, true},
    {change_type, false},
    {change_count, false},
    {change_type, false},
    {change_count, false},
};

static void check_changed_array(call *c, slot s, size_t change)
{
    const array original = *c->arg[s];
    const bool is_surely_invalid = changes[change].is_surely_invalid;
    upload(c);
    /* Sizes that are read as another type would lead a batch copy out of its buffers. */
    bool runs = changes[change].apply(c, s) && (is_surely_invalid || c->primitive != &batch_copy);
    cprim_status status = runs ? run(c) : CPRIM_OK;
    /* The users' primitives share their arguments' names. */
    if (runs && is_surely_invalid && EXPECT_STATUS(status, CPRIM_ERROR_ARGUMENT)) {
        EXPECT(*cprim_last_error(context));
        if (is_drawn(c->primitive))
            expect_message(context, c->primitive->arg_names[s]);
    }
    *c->arg[s] = original;
    if (runs && !is_surely_invalid)
        judge_any_outcome(c, status, true);
    compare(c);
}

static void check_invalid_option(call *c)
{
    const call valid = *c;
    if (c->op && one_in(2)) {
        c->op = (cprim_op)(CPRIM_USER_OP + 1 + random_size(1000));
        check_refused(c, CPRIM_ERROR_ARGUMENT, "op");
    } else if (c->end_bit) {
        *(one_in(2) ? &c->begin_bit : &c->end_bit) = (uint16_t)(8 * size_of(c->type) + 1 + random_size(1000));
        check_refused(c, CPRIM_ERROR_ARGUMENT, "begin_bit end_bit");
    } else {
        c->flags |= RESERVED;
        check_refused(c, CPRIM_ERROR_ARGUMENT, "reserved");
    }
    *c = valid;
}

/* The valid call comes last, to show that the context is still usable. */
void check_invalid_argument(call spec)
{
    size_t change = random_below(LENGTH(changes) + 1);
    call *c = create(spec);
    slot s = draw_slot(c, 0, SLOTS);
    c->primitive->generate(c);
    if (change < LENGTH(changes) && s != SLOTS)
        check_changed_array(c, s, change);
    else if (is_drawn(c->primitive))
        check_invalid_option(c);
    if (change < LENGTH(changes) && !changes[change].is_surely_invalid)
        c->primitive->generate(c); /* an input in place may be gone */
    check(c);
    release(c);
}

/* ---- Data ---- */

static uint64_t wild_index(cprim_type type, uint64_t end)
{
    uint64_t top_bit = UINT64_C(1) << (8 * size_of(type) - 1);
    uint64_t wild[] = {end, end + random_size(100000), UINT64_MAX, top_bit, top_bit - 1, top_bit / 2};
    return PICK(wild);
}

/* Returns false if the call has nothing that must be reported. */
static bool plant_fault(call *c)
{
    const primitive *p = c->primitive;
    const live_count *live = &c->live[c->live[1].count && one_in(2)];
    array *indices = c->arg[IN2], *indexed = c->arg[p == &gather ? IN : OUT];
    if (live->count) {
        put_bits(live->count, 0, wild_index(live->count->type, get_bits(live->count, 0) + live->slack + 1));
    } else if (c->arg[OFFSETS] && c->other_count >= 2 && !c->k == !(p->variations & SMALLEST)) {
        spoil_offsets(c, (offset_fault)random_below(OFFSET_FAULTS));
    } else if ((p == &gather || p == &scatter || p == &run_length_decode) && indexed && indices &&
               indices->count) {
        uint64_t end = indexed->count + (p == &run_length_decode);
        put_bits(indices, random_below(indices->count), wild_index(indices->type, end));
    } else {
        return false;
    }
    return true;
}

/* Unsorts keys, edges and offsets, and makes any bound or length anything. */
static void check_garbage(call *c)
{
    slot s = draw_slot(c, 0, OUT);
    array *a = s == SLOTS ? nullptr : c->arg[s];
    if (!a || !a->count || c->primitive == &batch_copy)
        return;
    if (one_in(4))
        random_bytes(a->model, bytes_of(a));
    for (uint64_t left = 1 + random_size(a->count); left; left--) {
        uint64_t i = random_below(a->count);
        if (a->type <= CPRIM_F64 && one_in(2))
            put_bits(a, i, random_item(a->type, true));
        else
            put_bits(a, i, get_bits(a, random_below(a->count)) + random_below(3) - 1);
    }
    upload(c);
    judge_any_outcome(c, run(c), false);
    compare(c);
}

void check_invalid_data(call spec)
{
    uint64_t kind = random_below(3);
    call *c = prepare(spec);
    bool has_bounded_results = c->arg[OUT] && c->arg[OUT]->bounded && c->arg[OUT_COUNT];
    if (kind == 0 && has_bounded_results && !(spec.flags & LIVE)) {
        release(c);
        check_fit(spec);
        return;
    }
    if (kind < 2 && plant_fault(c))
        check_data_fault(c);
    else
        check_garbage(c);
    release(c);
}
