/* What workspace queries promise, over every primitive, with any types and options and up to 2^40 items. */
#include "harness/user.h"

#include <sys/mman.h>

#define MOST_ITEMS ((uint64_t)1 << 40)
#define REFUSED SIZE_MAX

/* A call without its counts. The seed fixes whatever else the harness draws as it makes the arrays. */
typedef struct form {
    call spec;
    uint64_t seed;
} form;

/* Rows grow by their length or their number, and other segments by the array or their number. */
typedef struct counts {
    uint64_t items, others, k;
} counts;

static bool is_named(const call *c, const char *part)
{
    return strstr(c->primitive->name, part);
}

static call *create_with(const form *f, counts n)
{
    call spec = f->spec;
    bool has_rows = is_named(&spec, "segmented") && spec.form == BY_ROWS;
    spec.count = has_rows ? (uint64_t)fmin((double)n.items * (double)n.others, 2.0 * MOST_ITEMS) : n.items;
    spec.other_count = n.others;
    spec.k = spec.k ? n.k : 0;
    uint64_t later = random_bits();
    seed_random(f->seed, "");
    call *c = create(spec);
    seed_random(later, "");
    return c;
}

static size_t query(call *c)
{
    size_t need = 0;
    EXPECT_OK(cprim_workspace_query_begin(context));
    cprim_status status = run(c);
    EXPECT(status == CPRIM_OK || status == CPRIM_ERROR_ARGUMENT);
    EXPECT_OK(cprim_workspace_query_end(context, &need));
    return status == CPRIM_OK ? need : REFUSED;
}

static cprim_type any_type(void)
{
    return one_in(4)   ? PICK(opaque_types)
           : one_in(3) ? PICK(index_types)
                       : CPRIM_I8 + random_below(CPRIM_F64);
}

static void draw_types(call *spec)
{
    spec->type = any_type();
    spec->result = one_in(3) ? spec->type : any_type();
    spec->other = any_type();
    spec->op = spec->op ? CPRIM_SUM + random_below(CPRIM_XOR) : spec->op;
    spec->end_bit = one_in(4) ? (uint16_t)random_below(8 * size_of(spec->type) + 1) : 0;
    spec->tests[0] = one_in(2) ? CPRIM_FLAGGED : CPRIM_LESS;
    spec->left_out = one_in(2) ? spec->left_out : 0;
    spec->exclusive = one_in(2);
    spec->repeats_only = one_in(2);
}

/* Draws until the library accepts a small call. */
static form draw_form(const call *sample)
{
    for (int tries = 0; tries < 10000; tries++) {
        form f = {*sample, random_bits()};
        if (!sample->function && !sample->relation)
            draw_types(&f.spec);
        f.spec.flags = random_bits() & sample->primitive->variations &
                       ~(IN_PLACE | VALUES_IN_PLACE | SPARE | HOST_SCALARS);
        f.spec.flags |= sample->primitive->variations & SMALLEST && one_in(2) ? UNSORTED : 0;
        f.spec.form = f.spec.needle_form = (segment_form)random_below(BY_ROWS + 1);
        f.spec.where = NOWHERE;
        f.spec.slack = 1;
        call *c = create_with(&f, (counts){100, 10, 10});
        size_t need = query(c);
        release(c);
        if (need != REFUSED)
            return f;
    }
    bail_out("no call of %s is accepted", sample->primitive->name);
}

static double item_bytes_of(const array *a)
{
    return a ? (double)size_of(a->type) : 0;
}

static double capacity_of(const array *a)
{
    return a ? (double)(a->count + a->slack) : 0;
}

static size_t bound_for(const call *c)
{
    double count = is_named(c, "segmented") ? (double)c->other_count : 0, item = item_bytes_of(c->arg[IN]);
    for (slot s = 0; s < SLOTS; s++)
        count = fmax(count, capacity_of(c->arg[s]));
    if (is_named(c, "sort") || is_named(c, "topk"))
        item += item_bytes_of(c->arg[OUT2]) + (c->relation && !c->arg[OUT] ? item : 0);
    return cprim_workspace_bound((uint64_t)count, (size_t)item);
}

static bool copies_indices; /* as a one_based context does, beyond the limits */

/* The table in docs/workspace.md. Outputs that may have hardly any results do not count. */
static double limit_for(const call *c)
{
    const double mebibyte = 1 << 20, keys = capacity_of(c->arg[IN]), key = item_bytes_of(c->arg[IN]);
    if (copies_indices)
        return INFINITY;
    if (is_named(c, "sort"))
        return 16 * mebibyte + keys * (1.1 * (key + item_bytes_of(c->arg[OUT2])) + (c->arg[OUT] ? 0 : key));
    if (is_named(c, "histogram"))
        return backend == CPRIM_BACKEND_CPU ? 12 * mebibyte : 1024;
    if (is_named(c, "topk") || is_named(c, "scatter"))
        return INFINITY;
    double bytes = c->function && is_named(c, "segmented") ? (double)c->other_count * key : 0;
    for (slot s = 0; s < SLOTS; s++)
        if (c->arg[s] && !c->arg[s]->is_indirect && (!c->arg[s]->bounded || is_named(c, "decode")))
            bytes += capacity_of(c->arg[s]) * item_bytes_of(c->arg[s]);
    return 4 * mebibyte + 0.01 * bytes;
}

/* In steps of up to a quarter, but through each power of two and both its neighbours. */
static uint64_t next_count(uint64_t count)
{
    uint64_t power = 1;
    while (power + 1 <= count)
        power *= 2;
    uint64_t step = count + 1 + random_below(count / 4 + 1);
    return count + 1 >= power ? count + 1 : step < power - 1 ? step : power - 1;
}

/* Grows one count of n until the call is refused as too large. */
static void sweep_count(const form *f, counts *n, uint64_t *growing)
{
    size_t previous = 0;
    for (*growing = growing == &n->k; *growing <= MOST_ITEMS; *growing = next_count(*growing)) {
        call *c = create_with(f, *n);
        size_t need = query(c);
        if (need != REFUSED && need < previous)
            fail("the need falls from %zu to %zu bytes", previous, need);
        /* A computed input may be written out besides. */
        if (need != REFUSED && !c->computation && (need > bound_for(c) || (double)need > limit_for(c)))
            fail("the need is %zu bytes, with a bound of %zu and a limit of %.0f", need, bound_for(c),
                 limit_for(c));
        release(c);
        if (need == REFUSED && *growing > 1000)
            return;
        previous = need == REFUSED ? previous : need;
    }
}

static void sweep_forms(const call *list, uint64_t forms)
{
    for (; list->primitive; list++)
        for (uint64_t round = 0; round < forms; round++) {
            form f = draw_form(list);
            for (int which = 0; which < (list->k ? 3 : 2); which++) {
                counts n = {random_size(1ULL << 34), 1 + random_size(1 << 24), 1 + random_size(1 << 16)};
                sweep_count(&f, &n, which == 0 ? &n.items : which == 1 ? &n.others : &n.k);
            }
        }
    EXPECT(stats().kernel_launches == 0 && stats().cpu_calls == 0);
}

static void limits(void)
{
    sweep_forms(samples, is_emulated ? 1 : 40);
}

static void one_based_bound(void)
{
    use_context((cprim_context_options){.backend = backend, .one_based = true});
    copies_indices = true;
    sweep_forms(samples, is_emulated ? 1 : 10);
    copies_indices = false;
}

static void limits_with_functions(void)
{
    for (EACH_ITEM(item, ~0U))
        sweep_forms(user_samples(item), is_emulated ? 1 : 4);
}

static void pointers(void)
{
    const size_t page = 4096;
    void *forbidden = mmap(nullptr, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (EACH_SAMPLE(sample))
        for (int round = 0; round < 20; round++) {
            form f = draw_form(sample);
            call *c = create_with(&f, (counts){random_size(1 << 20), 1 + random_size(1000), 10});
            size_t need = query(c);
            for (slot s = 0; s < SLOTS; s++)
                if (c->arg[s])
                    c->arg[s]->data = forbidden;
            for (EACH(live, c->live))
                if (live->count)
                    live->count->data = forbidden;
            EXPECT(need != REFUSED && query(c) == need);
            release(c);
        }
    munmap(forbidden, page);
}

static void bound(void)
{
    EXPECT(cprim_workspace_bound(0, 4) == 1 << 25);
    EXPECT(cprim_workspace_bound(1000, 16) == (1 << 25) + 50000);
    EXPECT(cprim_workspace_bound(UINT64_MAX / 8, 8) == SIZE_MAX);
    EXPECT(cprim_workspace_bound(2, SIZE_MAX / 2) == SIZE_MAX);
}

static const point points[] = {
    {"a query touches no pointer", pointers, NO_KERNELS},
    {"the need never shrinks as a count grows, and stays within the bound and the limits", limits,
     NO_KERNELS},
    {"the same with users' functions", limits_with_functions, NO_KERNELS | FUNCTIONS},
    {"the bound covers a one_based context too", one_based_bound, NO_KERNELS},
    {"the bound is the documented formula", bound, CPU_ONLY},
};
TEST_MAIN(points, BOTH_TUNINGS)
