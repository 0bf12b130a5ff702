/* Live counts, for any primitive: its arrays get a slack of garbage, which no result may show or touch. */
#include "harness.h"

void add_live_count(call *c, unsigned slots)
{
    if (!(c->flags & LIVE))
        return;
    memory where = c->flags & HOST_SCALARS ? HOST : c->where;
    c->live[c->live[0].count != nullptr] =
        (live_count){new_array(PICK(index_types), 1, where, 0, c->flags & AT_END), slots,
                     c->slack ? c->slack : random_size(30000)};
}

uint64_t slack_of(const call *c, slot s)
{
    uint64_t slack = 0;
    for (EACH(live, c->live))
        slack += live->slots & SLOT(s) ? live->slack : 0;
    return slack;
}

/* The first input carries the count, and the others may. */
void attach_live_counts(call *c)
{
    for (EACH(live, c->live))
        for (slot s = OUT, first = OUT; s-- > 0;)
            if (live->slots & SLOT(s) && c->arg[s]) {
                if (first != OUT && one_in(2))
                    c->arg[first]->live = nullptr;
                c->arg[first = s]->live = live->count;
                if (live->count->model)
                    put_bits(live->count, 0, c->arg[s]->count);
            }
}

static call with_slack(call spec, uint64_t count, uint64_t slack)
{
    spec = sized(spec, count);
    spec.flags |= LIVE;
    spec.slack = slack;
    return spec;
}

/* A varied case whose live counts lie with its arrays. */
static call varied(call spec)
{
    spec.flags |= random_bits() & (spec.primitive->variations | AT_END | WORKSPACE) & ~HOST_SCALARS;
    return spec;
}

static void check_invalid_counts(call spec)
{
    for (int kind = 0; kind < 4; kind++) {
        call next = varied(with_slack(spec, random_size(20000), 0));
        next.flags |= kind == 3 ? HOST_SCALARS : 0;
        call *c = prepare(next);
        const live_count *live = &c->live[c->live[1].count && one_in(2)];
        uint64_t above = get_bits(live->count, 0) + live->slack + 1;
        uint64_t top_bit = (uint64_t)1 << (8 * size_of(live->count->type) - 1);
        put_bits(live->count, 0, kind == 1 ? UINT64_MAX : kind == 2 ? top_bit : above);
        check_data_fault(c);
        release(c);
    }
}

/* The count is read at each replay: the first finds no items, and the second all the live ones. */
static void check_replays(call spec)
{
    call *c = prepare(varied(with_slack(spec, 20000 + random_size(20000), 0)));
    void *stream = driver.new_stream();
    EXPECT_OK(cprim_set_stream(context, stream));
    driver.begin_capture(stream);
    EXPECT_OK(run(c));
    void *graph = driver.end_capture(stream);
    put_bits(c->live[0].count, 0, 0);
    for (int replay = 0; replay < 2; replay++) {
        upload(c);
        driver.synchronize();
        driver.launch_graph(graph, stream);
        driver.synchronize();
        attach_live_counts(c);
    }
    expect_results(c);
    driver.free_graph(graph);
    EXPECT_OK(cprim_set_stream(context, nullptr));
    driver.free_stream(stream);
    release(c);
}

static void check_other_routes(call spec)
{
    cprim_context *own = context;
    cprim_context_options options = {.backend = backend, .verify = true};
    if (cprim_create(&context, &options) != CPRIM_OK)
        bail_out("cprim_create: %s", cprim_last_error(nullptr));
    for (int i = 0; i < 4; i++) {
        spec.where = i % 2 ? ANYWHERE : HOME;
        check_varied(with_slack(spec, i < 2 ? 0 : random_size(10000), 0));
    }
    cprim_destroy(context);
    context = own;
    for (int i = 0; i < 6; i++) {
        spec.where = i < 2 ? HOST : ANYWHERE;
        check_varied(with_slack(spec, i % 3 ? random_size(10000) : 0, 0));
    }
}

void sweep_live(call spec)
{
    static const uint64_t cases[][2] = {{0, 1},         {0, 70000},     {1, 1},          {100, 1 << 20},
                                        {4096, 100000}, {16384, 70001}, {50021, 1 << 20}};
    for (EACH(pair, cases))
        check_case(varied(with_slack(spec, (*pair)[0], (*pair)[1])));
    check_invalid_counts(spec);
    if (backend != CPRIM_BACKEND_CPU) {
        check_other_routes(spec);
        check_replays(spec);
        /* More live tiles than a launch has blocks, of which the stand-in gets few. */
        check_case(varied(with_slack(spec, (on_real_gpu() ? 11 << 20 : 200000) + random_below(50000), 0)));
    }
}
