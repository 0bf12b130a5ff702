/* Streams and graph capture. */
#include "harness/harness.h"

/* On a real GPU a call must outlast the launch of the next, or the two could not collide. */
static uint64_t long_count(void)
{
    return on_real_gpu() ? 1 << 20 : shrunk(30011);
}

static void leave_stream(void *stream)
{
    EXPECT_OK(cprim_set_stream(context, nullptr));
    driver.free_stream(stream);
}

enum switching { POOL, SHARED_BUFFER, DESTROYED };

/* Queues every sample without waiting, each on another stream than the last. */
static void switch_streams(enum switching how)
{
    enum { MOST = 64 };
    call *calls[MOST];
    size_t count = 0, need = 0;
    for (EACH_SAMPLE(sample)) {
        if (count == MOST)
            bail_out("too many samples");
        call *c = calls[count++] = prepare(sized(*sample, long_count()));
        size_t own = need_of(c);
        need = own > need ? own : need;
        upload(c);
    }
    array *buffer = new_workspace(need, 1);
    if (how == SHARED_BUFFER)
        EXPECT_OK(cprim_workspace_set(context, buffer->data, need));

    void *streams[] = {driver.new_stream(), driver.new_stream(), driver.new_stream()};
    for (size_t turn = 0; turn < 2 * count; turn++) {
        void **stream = &streams[turn % LENGTH(streams)];
        EXPECT_OK(cprim_set_stream(context, *stream));
        EXPECT_OK(run(calls[turn % count]));
        if (how == DESTROYED) {
            driver.free_stream(*stream);
            *stream = driver.new_stream();
        }
    }
    for (EACH(stream, streams))
        leave_stream(*stream);
    driver.synchronize();

    for (size_t i = 0; i < count; i++) {
        expect_results(calls[i]);
        release(calls[i]);
    }
    EXPECT_OK(cprim_workspace_set(context, nullptr, 0));
    compare_array(buffer, "the workspace");
    free_array(buffer);
}

static void on_the_pool(void)
{
    switch_streams(POOL);
}

static void on_a_shared_buffer(void)
{
    switch_streams(SHARED_BUFFER);
}

static void after_destroying(void)
{
    switch_streams(DESTROYED);
}

static void *capture(call *c, void *stream, cprim_status want)
{
    driver.begin_capture(stream);
    EXPECT_OK(cprim_set_stream(context, stream));
    EXPECT_STATUS(run(c), want);
    return driver.end_capture(stream);
}

static void check_graph(call spec, cprim_context_options options, void *stream)
{
    array *buffer = nullptr;
    call *c = prepare(spec);
    upload(c);
    size_t need = need_of(c);
    use_context(options);
    if (spec.flags & WORKSPACE) {
        buffer = new_workspace(need, 1);
        EXPECT_OK(cprim_workspace_set(context, buffer->data, need));
    }
    void *graph = capture(c, stream, CPRIM_OK);
    EXPECT(stats().kernel_launches > 0 && stats().verified_calls == 0);
    compare(c); /* nothing has run yet */

    for (int replay = 0; replay < 2; replay++) {
        c->primitive->generate(c);
        upload(c);
        for (int launches = on_real_gpu() ? 500 : 1; launches; launches--)
            driver.launch_graph(graph, stream);
        expect_results(c);
        /* Neither a direct call nor a trim may disturb the graph. */
        EXPECT_OK(run(c));
        EXPECT_OK(cprim_workspace_trim(context));
    }
    driver.free_graph(graph);
    EXPECT_OK(cprim_workspace_set(context, nullptr, 0));
    if (buffer)
        compare_array(buffer, "the workspace");
    free_array(buffer);
    release(c);
}

static void graphs(void)
{
    void *stream = driver.new_stream();
    for (EACH_SAMPLE(sample)) {
        call spec = sized(*sample, shrunk(50021));
        check_graph(spec, (cprim_context_options){0}, stream);
        spec.flags |= WORKSPACE;
        check_graph(spec, (cprim_context_options){.backend = backend}, stream);
    }
    check_graph((call){&segmented_sort, CPRIM_I32, .other = CPRIM_I32, .count = 50021, .other_count = 501},
                (cprim_context_options){0}, stream);
    use_context((cprim_context_options){.backend = backend});
    leave_stream(stream);
}

static void host_arrays_in_capture(void)
{
    void *stream = driver.new_stream();
    call *c = prepare((call){&inclusive_scan, CPRIM_U32, .op = CPRIM_SUM, .count = 1009, .where = HOST});
    upload(c);
    driver.free_graph(capture(c, stream, CPRIM_ERROR_ARGUMENT));
    expect_message(context, "in out");
    compare(c);
    release(c);

    /* A small scalar needs no staging: the graph keeps the value that it had. Verify mode stands aside. */
    use_context((cprim_context_options){.verify = true});
    c = prepare((call){&reduce, CPRIM_U64, .op = CPRIM_SUM, .count = 10007, .flags = INITIAL | HOST_SCALARS});
    upload(c);
    void *graph = capture(c, stream, CPRIM_OK);
    c->primitive->model(c);
    put_bits(c->arg[SCALAR], 0, ~get_bits(c->arg[SCALAR], 0));
    upload_array(c->arg[SCALAR]);
    driver.launch_graph(graph, stream);
    compare(c);
    EXPECT(stats().verified_calls == 0);
    driver.free_graph(graph);
    release(c);
    leave_stream(stream);
}

static void fault_in_replay(void)
{
    void *stream = driver.new_stream();
    call *c = prepare(sample_of(&gather, 10007));
    void *graph = capture(c, stream, CPRIM_OK);
    for (int faulty = 1; faulty >= 0; faulty--) {
        put_bits(c->arg[IN2], 5003, faulty ? c->arg[IN]->count : 0);
        upload(c);
        driver.launch_graph(graph, stream);
        EXPECT_STATUS(cprim_synchronize(context), faulty ? CPRIM_ERROR_DATA : CPRIM_OK);
    }
    expect_results(c);
    driver.free_graph(graph);
    release(c);
    leave_stream(stream);
}

static const point points[] = {
    {"switching streams", on_the_pool, GPU_ONLY},
    {"switching streams that share a caller's workspace", on_a_shared_buffer, GPU_ONLY},
    {"switching from a stream that has been destroyed", after_destroying, GPU_ONLY},
    {"each primitive captured as a first call, and replayed on new data", graphs, GPU_ONLY},
    {"capture refuses staging, but takes a host scalar", host_arrays_in_capture, GPU_ONLY},
    {"a fault in a replay is reported by the next wait", fault_in_replay, GPU_ONLY},
};
TEST_MAIN(points)
