/* Other threads that use the library. */
#include "worker.h"

static void *work(void *argument)
{
    worker *w = argument;
    cprim_context *ctx;
    if (cprim_create(&ctx, &(cprim_context_options){.backend = backend, .threads = 2}) != CPRIM_OK)
        return nullptr;
    bool ok = !w->stream || cprim_set_stream(ctx, w->stream) == CPRIM_OK;
    for (int round = 0; ok && (round < 5 || !w->stop); round++)
        ok = w->call->primitive->run(ctx, w->call) == CPRIM_OK && cprim_synchronize(ctx) == CPRIM_OK;
    cprim_stats totals;
    w->ok = ok && cprim_get_stats(ctx, &totals) == CPRIM_OK &&
            (backend == CPRIM_BACKEND_CPU ? totals.cpu_calls : totals.kernel_launches) > 0;
    cprim_destroy(ctx);
    return nullptr;
}

void hire(worker *w, call spec, bool own_stream)
{
    *w = (worker){.call = prepare(spec)};
    upload(w->call);
    if (own_stream && backend != CPRIM_BACKEND_CPU)
        w->stream = driver.new_stream();
}

void start_worker(worker *w)
{
    if (pthread_create(&w->thread, nullptr, work, w))
        bail_out("cannot start a thread");
}

void dismiss(worker *w)
{
    w->stop = true;
    pthread_join(w->thread, nullptr);
    if (EXPECT(w->ok))
        expect_results(w->call);
    if (w->stream)
        driver.free_stream(w->stream);
    release(w->call);
}
