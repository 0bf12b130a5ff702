/* The life of one call: making its arrays, running it, and checking what it left. */
#include "harness.h"

static const call *current; /* the one that a failure describes */

void describe_current_call(void)
{
    static const char *const ops[] = {"default", "sum", "product",  "min",    "max",     "and",
                                      "or",      "xor", "subtract", "divide", "convert", "abs"};
    static const char *const memories[] = {
        [HOST] = "host", [DEVICE] = "device", [PINNED] = "pinned", [MANAGED] = "managed", [NOWHERE] = "no"};
    const call *c = current;
    if (!c)
        return;
    const cprim_function *functions[] = {c->function, c->relation, c->computation};
    printf("#   %s, op %s, counts %" PRIu64 " and %" PRIu64 ", flags %#x, form %d, shape %d\n",
           c->primitive->name, c->op < LENGTH(ops) ? ops[c->op] : "invalid", c->count, c->other_count,
           c->flags, c->form, c->shape);
    for (EACH(f, functions))
        if (*f)
            printf("#     with the function %s\n", (*f)->name);
    if (c->keys || c->end_bit || c->k)
        printf("#     distribution %d, bits [%d, %d), k %" PRIu64 "\n", c->keys, c->begin_bit, c->end_bit,
               c->k);
    for (EACH(live, c->live))
        if (live->count)
            printf("#     a live count: %s in %s memory, with a slack of %" PRIu64 "\n",
                   type_name(live->count->type), memories[live->count->where], live->slack);
    if (c->arg[OUT_COUNT] || c->marks || c->exclusive || c->with_total)
        printf("#     tests %d and %d, marking %d%s%s%s\n", c->tests[0], c->tests[1], c->marks,
               c->exclusive ? ", exclusive" : "", c->with_total ? ", with total" : "",
               c->repeats_only ? ", repeats only" : "");
    for (slot s = 0; s < SLOTS; s++) {
        const array *a = c->arg[s];
        if (a)
            printf("#     %s: %" PRIu64 " %s of %zu bytes in %s memory, at 64k + %u\n",
                   c->primitive->arg_names[s], a->count, type_name(a->type), size_of(a->type),
                   memories[a->where], (unsigned)((uintptr_t)a->data % 64));
    }
}

static void add(call *c, slot s, cprim_type type, uint64_t count, memory where)
{
    size_t size = size_of(type), struct_alignment = size % 8 ? size & -size : 8;
    bool has_structs = c->function || c->relation || c->computation;
    size_t step = (has_structs ? struct_alignment : alignment_of(type)) << random_below(4);
    size_t skew = c->flags & ALIGNED ? 0 : step * random_below(64) % 64;
    uint64_t capacity = count + slack_of(c, s);
    c->arg[s] = new_array(type, capacity, where, skew, s < OUT && c->flags & AT_END);
    shorten_array(c->arg[s], capacity - count);
    if (capacity == 0 && c->flags & ALIGNED)
        c->arg[s]->data = nullptr;
}

void add_input(call *c, slot s, cprim_type type, uint64_t count)
{
    add(c, s, type, count, c->where);
}

void add_scalar(call *c, slot s, cprim_type type)
{
    add(c, s, type, 1, c->flags & HOST_SCALARS ? HOST : c->where);
}

void add_output(call *c, slot s, cprim_type type, uint64_t count)
{
    add(c, s, type, count + (c->flags & SPARE ? 3 : 0), c->where);
}

void add_source(call *c, slot s, cprim_type type, slot output, bool in_place)
{
    if (in_place && c->arg[output]) {
        c->arg[s] = new_view(c->arg[output], type);
        c->arg[s]->count = c->count;
        c->arg[s]->slack = slack_of(c, s);
    } else {
        add_input(c, s, type, c->count);
    }
}

void add_mapping(call *c, slot s, cprim_type type)
{
    add_output(c, OUT, c->result, c->count + c->with_total);
    add_source(c, s, type, OUT, c->flags & IN_PLACE && size_of(type) == size_of(c->result));
}

/* Every options struct ends in a reserved field. Default options go as NULL about half of the time. */
const void *options_of(const call *c, void *options, size_t bytes)
{
    unsigned char *raw = options;
    if (c->flags & RESERVED)
        raw[bytes - 1] = 1;
    bool all_zero = raw[0] == 0 && !memcmp(raw, raw + 1, bytes - 1);
    return all_zero && c->count % 2 ? nullptr : options;
}

call *create(call spec)
{
    call *c = allocate(sizeof *c);
    *c = spec;
    if (!c->result)
        c->result = c->type;
    current = c;
    c->primitive->create(c);
    if (c->computation)
        compute_array(c->arg[c->computed_slot], c->computation, c->where);
    attach_live_counts(c);
    return c;
}

call *prepare(call spec)
{
    call *c = create(spec);
    c->primitive->generate(c);
    return c;
}

void release(call *c)
{
    current = nullptr;
    for (slot s = 0; s < SLOTS; s++)
        free_array(c->arg[s]);
    for (EACH(live, c->live))
        free_array(live->count);
    free(c);
}

void upload(call *c)
{
    for (slot s = 0; s < SLOTS; s++)
        if (c->arg[s])
            upload_array(c->arg[s]);
    for (EACH(live, c->live))
        if (live->count)
            upload_array(live->count);
}

cprim_status run(call *c)
{
    current = c;
    return c->primitive->run(context, c);
}

size_t need_of(call *c)
{
    size_t need = SIZE_MAX;
    EXPECT_OK(cprim_workspace_query_begin(context));
    EXPECT_OK(run(c));
    return EXPECT_OK(cprim_workspace_query_end(context, &need)) ? need : 0;
}

static void compare_side(call *c, bool on_device)
{
    for (slot s = 0; s < SLOTS; s++)
        if (c->arg[s] && (c->arg[s]->where == DEVICE) == on_device)
            compare_array(c->arg[s], c->primitive->arg_names[s]);
}

/* Whatever the host can touch must be final on return, so that is looked at before waiting. */
void compare(call *c)
{
    current = c;
    compare_side(c, false);
    EXPECT_OK(cprim_synchronize(context));
    compare_side(c, true);
    for (EACH(live, c->live))
        if (live->count)
            compare_array(live->count, "the live count");
}

void leave_results_unspecified(call *c)
{
    for (slot s = OUT; s < SLOTS; s++)
        if (c->arg[s])
            c->arg[s]->unspecified = true;
}

void expect_results(call *c)
{
    c->primitive->model(c);
    compare(c);
}

/* Runs c, on the caller's workspace if it asks for one, and then hands it to judge. */
static void run_and_judge(call *c, void (*judge)(call *c, cprim_status status))
{
    static const size_t skews[] = {1, 1, 4, 8, 63};
    array *workspace = nullptr;
    upload(c);
    if (c->flags & WORKSPACE) {
        workspace = new_workspace(need_of(c), PICK(skews));
        EXPECT_OK(cprim_workspace_set(context, workspace->data, workspace->count));
    }
    judge(c, run(c));
    if (workspace) {
        EXPECT_OK(cprim_workspace_set(context, nullptr, 0));
        compare_array(workspace, "the workspace");
        free_array(workspace);
    }
}

/* Runs c again from the same start at each lower instruction set. That must give the bits just compared, and
 * costs no more data and no more modelling. */
static void repeat_lower(call *c, const array start[SLOTS], cprim_status status)
{
    char name[100];
    for (cprim_context **lower = lower_contexts; *lower; lower++) {
        for (slot s = OUT; s < SLOTS; s++)
            if (start[s].model)
                EXPECT_OK(cprim_copy(*lower, CPRIM_IN_AS(start[s].model, start[s].count, start[s].type),
                                     out_of(c->arg[s])));
        EXPECT_STATUS(c->primitive->run(*lower, c), status);
        for (slot s = OUT; s < SLOTS; s++)
            if (c->arg[s]) {
                c->arg[s]->unspecified = start[s].unspecified;
                snprintf(name, sizeof name, "with CPRIM_ISA=%s, %s",
                         lower == lower_contexts ? "baseline" : "avx2", c->primitive->arg_names[s]);
                compare_array(c->arg[s], name);
            }
    }
}

/* Compares c with its model, or after a fault only what lies round its outputs. */
static void compare_everywhere(call *c, cprim_status status)
{
    array start[SLOTS] = {{0}};
    for (slot s = OUT; s < SLOTS && lower_contexts[0]; s++)
        if (c->arg[s] && c->arg[s]->count)
            start[s] = copy_model(c->arg[s]);
    if (status == CPRIM_OK)
        c->primitive->model(c);
    for (slot s = OUT; s < SLOTS; s++)
        if (c->arg[s]) {
            c->arg[s]->unspecified |= status != CPRIM_OK;
            start[s].unspecified = c->arg[s]->unspecified;
        }
    compare(c);
    repeat_lower(c, start, status);
    for (slot s = OUT; s < SLOTS; s++)
        free(start[s].model);
}

static void judge_success(call *c, cprim_status status)
{
    if (EXPECT_OK(status))
        compare_everywhere(c, CPRIM_OK);
}

void check(call *c)
{
    run_and_judge(c, judge_success);
}

void check_case(call spec)
{
    call *c = prepare(spec);
    check(c);
    release(c);
}

void check_varied(call spec)
{
    spec.flags |= random_bits() & (spec.primitive->variations | ALIGNED | AT_END | WORKSPACE);
    check_case(spec);
}

void check_refused(call *c, cprim_status status, const char *words)
{
    upload(c);
    if (EXPECT_STATUS(run(c), status))
        expect_message(context, words);
    compare(c);
}

static void judge_fault(call *c, cprim_status status)
{
    slot output = OUT;
    while (!c->arg[output])
        output++;
    bool queued = backend != CPRIM_BACKEND_CPU && c->arg[output]->where == DEVICE;
    if (queued && status == CPRIM_OK)
        status = cprim_synchronize(context);
    if (EXPECT_STATUS(status, CPRIM_ERROR_DATA))
        EXPECT(*cprim_last_error(context));
    compare_everywhere(c, CPRIM_ERROR_DATA); /* its wait must succeed, for a fault is reported once */
}

void check_fault_once(call *c)
{
    run_and_judge(c, judge_fault);
}

void check_data_fault(call *c)
{
    check_fault_once(c);
    c->primitive->generate(c);
    attach_live_counts(c);
    check(c);
}
