/* Families of cases for users' functions. Each reuses one kernel over many sizes and routes. */
#include "user.h"

const call *user_samples(const user_item *item)
{
    const cprim_type type = item->type, values = CPRIM_U64, indices = CPRIM_I64;
    const call list[] = {
        {&user_reduce, type, .function = item->combine},
        {&user_reduce, type, .function = item->combine, .computation = item->reversed},
        {&user_segmented_reduce, type, .other = indices, .function = item->combine, .shape = POWER_LAW},
        {&user_reduce_by_key, type, .other = CPRIM_U16, .function = item->combine},
        {&user_scan, type, .function = item->combine},
        {&user_segmented_scan, type, .other = indices, .function = item->combine, .shape = POWER_LAW},
        {&user_scan_by_key, type, .other = CPRIM_U16, .function = item->combine},
        {&user_difference, type, .function = item->combine},
        {&user_transform, type, .function = item->combine},
        {&user_sort, type, .relation = item->less},
        {&user_sort_pairs, type, values, .relation = item->less},
        {&user_argsort, type, indices, .relation = item->less},
        {&user_segmented_sort, type, .other = indices, .relation = item->less, .shape = ONE_GIANT},
        {&user_segmented_sort_pairs, type, values, indices, .relation = item->less, .shape = POWER_LAW},
        {&user_segmented_argsort, type, indices, indices, .relation = item->less, .shape = POWER_LAW},
        {&user_merge, type, .relation = item->less},
        {&user_merge_pairs, type, values, .relation = item->less},
        {&user_search, type, indices, .relation = item->less},
        {&user_row_search, type, indices, .relation = item->less},
        {&user_find, type, .function = item->is_low},
        {&user_select, type, .function = item->is_low},
        {&user_partition, type, .function = item->is_low},
        {&user_partition3, type, .function = item->is_low, .relation = item->is_odd},
        {&user_unique, type, .relation = item->follows},
        {&user_unique_by_key, type, values, .relation = item->follows},
        {&user_run_length_encode, type, .relation = item->follows},
        {0},
    };
    static call kept[LENGTH(list)];
    return memcpy(kept, list, sizeof list);
}

array *home_copy(cprim_in items)
{
    array *a = new_array(items.type, items.count, HOME, 0, false);
    memcpy(a->model, items.data, bytes_of(a));
    upload_array(a);
    return a;
}

void expect_items(array *a, const void *items)
{
    EXPECT_OK(cprim_synchronize(context));
    memcpy(a->model, items, bytes_of(a));
    compare_array(a, "the result");
    free_array(a);
}

/* Large items get fewer, so that every sweep moves about as many bytes. */
static uint64_t most_items(const call *spec)
{
    uint64_t most = on_real_gpu() ? 1 << 17 : 1 << 14;
    return size_of(spec->type) > 32 ? most / 4 : most;
}

/* Enough for several of the CPU's threads. */
static uint64_t many_items(const call *spec)
{
    return (backend == CPRIM_BACKEND_CPU ? 1 << 16 : 2 * most_items(spec)) +
           random_below(2 * most_items(spec));
}

void sweep_user_sizes(call spec)
{
    for (uint64_t power = 1; power <= most_items(&spec); power *= 2)
        for (uint64_t count = power - 1; count <= power + 1; count++)
            if (power <= most_items(&spec) / 8 || one_in(3))
                check_varied(sized(spec, count));
    for (int i = 0; i < 6; i++)
        check_varied(sized(spec, random_size(most_items(&spec))));
    check_varied(sized(spec, many_items(&spec)));
}

/* Scalars in host memory, structs too, go by value: they neither need staging nor stop a capture. */
static void check_replay(call spec)
{
    spec.flags |= HOST_SCALARS | (spec.primitive->variations & INITIAL);
    call *c = prepare(sized(spec, 9001));
    uint64_t staged = stats().staged_bytes;
    void *stream = driver.new_stream();
    check(c);
    EXPECT_OK(cprim_set_stream(context, stream));
    driver.begin_capture(stream);
    EXPECT_OK(run(c));
    void *graph = driver.end_capture(stream);
    array scalar = copy_model(c->arg[SCALAR]);
    c->primitive->generate(c);
    if (scalar.model)
        copy_item(c->arg[SCALAR], 0, &scalar, 0);
    upload(c);
    driver.synchronize();
    driver.launch_graph(graph, stream);
    expect_results(c);
    EXPECT(stats().staged_bytes == staged);
    free(scalar.model);
    driver.free_graph(graph);
    EXPECT_OK(cprim_set_stream(context, nullptr));
    driver.free_stream(stream);
    release(c);
}

static void sweep_routes(call spec)
{
    static const memory memories[] = {HOST, ANYWHERE, DEVICE};
    check_replay(spec);
    for (int verify = 1; verify >= 0; verify--) {
        use_context((cprim_context_options){.backend = backend, .verify = verify});
        for (EACH(where, memories)) {
            spec.where = *where;
            check_varied(sized(spec, 1 + random_size(6000)));
        }
        EXPECT(stats().verified_calls == (verify ? LENGTH(memories) : 0));
    }
}

void sweep_user(call spec)
{
    sweep_user_sizes(spec);
    if (backend != CPRIM_BACKEND_CPU)
        sweep_routes(spec);
    if (spec.primitive->variations & LIVE && size_of(spec.type) <= 4 && size_of(spec.result) <= 8)
        sweep_live(spec);
}

static call segmented_spec;

static call draw_segmented(void)
{
    call spec = segmented_spec;
    spec.other = PICK(index_types);
    return spec;
}

void sweep_user_segments(call spec)
{
    segmented_spec = spec;
    if (size_of(spec.type) == 12) {
        if (!spec.relation || on_real_gpu()) /* the model of a sort is slow */
            sweep_shapes(draw_segmented);
        sweep_bad_offsets(draw_segmented);
    }
    for (int i = 0; i < 16; i++) {
        call next = draw_segmented();
        next.count = i ? random_size(most_items(&spec)) : many_items(&spec);
        next.other_count = i ? 1 + random_size(next.count) : 1;
        next.form = (segment_form)(i % FORMS);
        next.shape = (segment_shape)(i % SHAPES);
        check_varied(next);
    }
    if (backend != CPRIM_BACKEND_CPU)
        sweep_routes(draw_segmented());
}
