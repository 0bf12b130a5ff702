/* Results do not depend on threads: the library's own, a busy neighbour's, or those lost in a fork. */
#include "harness/harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

static bool sums_ones(cprim_context *ctx, const int32_t *ones, int32_t count)
{
    int32_t total = 0;
    return cprim_reduce(ctx, CPRIM_IN(ones, count), CPRIM_OUT(&total, 1), CPRIM_SUM, NULL) == CPRIM_OK &&
           total == count;
}

static void forked_child(void)
{
    enum { COUNT = 1 << 22 };
    int32_t *ones = allocate(COUNT * sizeof *ones);
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    use_context((cprim_context_options){.threads = 4});
    EXPECT(sums_ones(context, ones, COUNT));

    pid_t child = fork();
    if (child == 0) {
        alarm(5);
        cprim_context *fresh;
        _exit(!(sums_ones(context, ones, COUNT) &&
                cprim_create(&fresh, &(cprim_context_options){.threads = 4}) == CPRIM_OK &&
                sums_ones(fresh, ones, COUNT)));
    }
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    free(ones);
}

/* Runs first's inputs again in new arrays. */
static void expect_same_bits(const call *first, call spec)
{
    call *again = create(spec);
    for (slot s = 0; s < SLOTS; s++)
        if (again->arg[s] && s < OUT)
            memcpy(again->arg[s]->model, first->arg[s]->model, bytes_of(first->arg[s]));
    upload(again);
    EXPECT_OK(run(again));
    uint64_t results = first->arg[OUT_COUNT] ? get_bits(first->arg[OUT_COUNT], 0) : first->arg[OUT]->count;
    memcpy(again->arg[OUT]->model, first->arg[OUT]->model, results * size_of(first->result));
    if (again->arg[OUT_COUNT])
        put_bits(again->arg[OUT_COUNT], 0, results);
    compare(again);
    release(again);
}

static void same_bits(void)
{
    static const call specs[] = {
        {&reduce, CPRIM_F32, .count = 1000003},
        {&reduce, CPRIM_F16, CPRIM_F32, .count = 300007, .flags = INITIAL},
        {&reduce, CPRIM_F64, .count = 1021},
        {&inclusive_scan, CPRIM_F32, .count = 500009},
        {&exclusive_scan, CPRIM_F64, .count = 200003, .flags = INITIAL},
        {&segmented_reduce, CPRIM_F16, CPRIM_F32, CPRIM_I64, .count = 200003, .other_count = 2003},
        {&segmented_reduce, CPRIM_F32, .other = CPRIM_I32, .count = 400009, .other_count = 5003,
         .shape = POWER_LAW},
        {&segmented_reduce, CPRIM_F32, .count = 400009, .other_count = 3, .form = BY_PITCHED_ROWS},
        {&reduce_by_key, CPRIM_F64, .other = CPRIM_U8, .count = 100000, .marks = NONE_MARKED,
         .left_out = SLOT(OUT2)},
        {&reduce_by_key, CPRIM_F32, .other = CPRIM_U32, .count = 300007, .marks = PATCHY,
         .left_out = SLOT(OUT2)},
        {&scan_by_key, CPRIM_F32, .other = CPRIM_U16, .count = 300007, .marks = PATCHY, .flags = INITIAL},
        {&segmented_scan, CPRIM_F32, .other = CPRIM_I32, .count = 300007, .other_count = 5003,
         .shape = POWER_LAW, .exclusive = true},
    };
    static const uint32_t threads[] = {1, 2, 5, 8};
    for (EACH(row, specs)) {
        call spec = *row;
        spec.op = CPRIM_SUM;
        spec.flags |= CANCELLING | ALIGNED;
        call *first = prepare(spec);
        check(first);
        spec.flags &= ~ALIGNED;
        for (EACH(count, threads)) {
            use_context((cprim_context_options){.backend = backend, .threads = *count});
            expect_same_bits(first, spec);
        }
        release(first);
    }
}

static void capped_instruction_set(void)
{
    cprim_info info;
    EXPECT_OK(cprim_get_info(lower_contexts[0] ? lower_contexts[0] : context, &info));
    EXPECT(strstr(info.description, "baseline"));
    char cap[16];
    snprintf(cap, sizeof cap, "%s", getenv("CPRIM_ISA")); /* the harness has set it */
    setenv("CPRIM_ISA", "abacus", 1);
    EXPECT_STATUS(cprim_create(&(cprim_context *){NULL}, NULL), CPRIM_ERROR_ARGUMENT);
    expect_message(NULL, "CPRIM_ISA");
    setenv("CPRIM_ISA", cap, 1);
}

/* In a user's own parallel region, each call keeps to its thread. Outside one, OpenMP's setting is the
 * default. */
static void within_openmp(void)
{
    enum { COUNT = 1 << 20 };
    int32_t *ones = allocate(COUNT * sizeof *ones);
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    cprim_info info;
#ifdef _OPENMP
    int usual = omp_get_max_threads();
    omp_set_num_threads(5);
    use_context((cprim_context_options){.backend = backend});
    EXPECT(cprim_get_info(context, &info) == CPRIM_OK && info.threads == 5);
    omp_set_num_threads(usual);
#endif
    atomic_int wrong = 0;
#pragma omp parallel num_threads(3) private(info)
    {
        cprim_context *own;
        wrong += cprim_create(&own, &(cprim_context_options){.backend = backend, .threads = 4}) != CPRIM_OK ||
                 !sums_ones(own, ones, COUNT) || cprim_get_info(own, &info) != CPRIM_OK || info.threads != 1;
        cprim_destroy(own);
    }
    EXPECT(wrong == 0);
    free(ones);
}

/* From 64 MiB of traffic on, results go past the caches in whole lines, wherever the arrays start. */
static void streamed_outputs(void)
{
    static const call specs[] = {
        {&exclusive_scan, CPRIM_U32, CPRIM_U64, .op = CPRIM_SUM, .count = 3400001},
        {&inclusive_scan, CPRIM_F64, .op = CPRIM_SUM, .count = 2800003},
        {&adjacent_difference, CPRIM_I64, .op = CPRIM_SUBTRACT, .count = 2800003, .flags = RIGHT},
        {&transform, CPRIM_U64, .other = CPRIM_U64, .op = CPRIM_XOR, .count = 2100001},
        {&iota, CPRIM_I64, .count = 4200001},
        {&fill, CPRIM_OPAQUE(37), .count = 910001},
        {&gather, CPRIM_OPAQUE(100), .other = CPRIM_I32, .count = 230003, .other_count = 1009},
    };
    for (EACH(spec, specs))
        check_case(*spec);
}

static void same_order(void)
{
    static const primitive *const orderings[] = {&argsort, &segmented_sort_pairs, &topk, &segmented_topk};
    for (uint32_t threads = 1; threads <= 8; threads++) {
        use_context((cprim_context_options){.backend = backend, .threads = threads});
        for (EACH(p, orderings)) {
            call spec = random_ordering(*p, 300007);
            spec.other_count = 1 + random_size(30);
            spec.shape = POWER_LAW;
            spec.k = 1 + random_size(100000);
            check_varied(spec);
        }
    }
}

/* A thread with its own context and stream. It leaves the harness's state to the main thread. */
typedef struct worker {
    pthread_t thread;
    call *call;
    void *stream;
    atomic_bool stop;
    bool ok;
} worker;

static void *work(void *argument)
{
    worker *w = argument;
    cprim_context *ctx;
    if (cprim_create(&ctx, &(cprim_context_options){.backend = backend, .threads = 2}) != CPRIM_OK)
        return NULL;
    bool ok = !w->stream || cprim_set_stream(ctx, w->stream) == CPRIM_OK;
    for (int round = 0; ok && (round < 5 || !w->stop); round++)
        ok = w->call->primitive->run(ctx, w->call) == CPRIM_OK && cprim_synchronize(ctx) == CPRIM_OK;
    cprim_stats totals;
    w->ok = ok && cprim_get_stats(ctx, &totals) == CPRIM_OK &&
            (backend == CPRIM_BACKEND_CPU ? totals.cpu_calls : totals.kernel_launches) > 0;
    cprim_destroy(ctx);
    return NULL;
}

static void hire(worker *w, call spec, bool own_stream)
{
    *w = (worker){.call = prepare(spec)};
    upload(w->call);
    if (own_stream && backend != CPRIM_BACKEND_CPU)
        w->stream = driver.new_stream();
}

static void start(worker *w)
{
    if (pthread_create(&w->thread, NULL, work, w))
        bail_out("cannot start a thread");
}

static void dismiss(worker *w)
{
    w->stop = true;
    pthread_join(w->thread, NULL);
    if (EXPECT(w->ok))
        expect_results(w->call);
    if (w->stream)
        driver.free_stream(w->stream);
    release(w->call);
}

static void a_context_each(void)
{
    size_t count = 0;
    while (samples[count].primitive)
        count++;
    worker *workers = allocate(count * sizeof *workers);
    for (size_t i = 0; i < count; i++) {
        hire(&workers[i], sized(samples[i], on_real_gpu() ? 500009 : 50021), i % 4 != 0);
        workers[i].stop = true;
    }
    for (size_t i = 0; i < count; i++)
        start(&workers[i]);
    for (size_t i = 0; i < count; i++)
        dismiss(&workers[i]);
    free(workers);
}

static void check_repeats(call spec)
{
    /* Only a real GPU's timing varies enough to be worth the contract's 200 runs. */
    int runs = on_real_gpu() ? 200 : backend == CPRIM_BACKEND_CPU ? 10 : 1;
    call *c = prepare(spec);
    check(c);
    if (c->arg[OUT_COUNT])
        c->arg[OUT]->count = get_bits(c->arg[OUT_COUNT], 0);
    worker neighbour;
    hire(&neighbour, sample_of(&exclusive_scan, on_real_gpu() ? 1 << 22 : 1 << 16), true);
    start(&neighbour);
    for (int i = 0; i < runs; i++) {
        EXPECT_OK(cprim_iota(context, out_of(c->arg[OUT]), NULL));
        EXPECT_OK(run(c));
        EXPECT_OK(cprim_synchronize(context));
        compare_array(c->arg[OUT], "out");
    }
    dismiss(&neighbour);
    release(c);
}

static void repeats_under_load(void)
{
    check_repeats((call){&inclusive_scan, CPRIM_F32, .op = CPRIM_SUM, .count = 1 << 22, .flags = CANCELLING});
    check_repeats((call){&reduce_by_key, CPRIM_F64, .other = CPRIM_I32, .op = CPRIM_SUM, .count = 100000,
                         .flags = CANCELLING, .marks = NONE_MARKED});
}

static const point points[] = {
    {"a forked child sums as its parent did", forked_child, CPU_ONLY},
    {"the same bits whatever the thread count and alignment", same_bits, 0},
    {"CPRIM_ISA caps the instruction set", capped_instruction_set, CPU_ONLY},
    {"calls within and beside the user's OpenMP", within_openmp, CPU_ONLY},
    {"outputs too large for the caches", streamed_outputs, CPU_ONLY | HEAVY},
    {"sorts and top-k on any number of threads", same_order, CPU_ONLY},
    {"the same bits on a busy device", repeats_under_load, 0},
    {"many threads, a context each", a_context_each, NO_KERNELS},
};
TEST_MAIN(points)
