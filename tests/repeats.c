/* Same input, same bits: for every primitive, whatever the thread count or the load. */
#include "harness/user.h"
#include "harness/worker.h"

#ifdef _OPENMP
#include <omp.h>

/* The library starts no more threads than there are processors. This gives any machine enough. */
__attribute__((visibility("default"))) int omp_get_num_procs(void)
{
    return 16;
}
#endif

/* A call that has run once. Its models hold the bits that came out. */
typedef struct original {
    call *call;
    array before[SLOTS]; /* the outputs */
} original;

static original run_first(call spec, uint64_t count)
{
    spec = sized(spec, count);
    spec.flags |= spec.op == CPRIM_SUM ? CANCELLING : 0;
    original first = {.call = prepare(spec)};
    upload(first.call);
    EXPECT_OK(run(first.call));
    for (slot s = OUT; s < SLOTS; s++)
        if (first.call->arg[s]) {
            first.before[s] = copy_model(first.call->arg[s]);
            first.call->arg[s]->unspecified = true;
        }
    compare(first.call);
    return first;
}

static void run_again(const original *first)
{
    for (slot s = OUT; s < SLOTS; s++) {
        const array *before = &first->before[s];
        if (before->model)
            EXPECT_OK(cprim_copy(context, CPRIM_IN_AS(before->model, before->count, before->type),
                                 out_of(first->call->arg[s])));
    }
    EXPECT_OK(run(first->call));
    EXPECT_OK(cprim_synchronize(context));
    for (slot s = OUT; s < SLOTS; s++)
        if (first->call->arg[s])
            compare_array(first->call->arg[s], first->call->primitive->arg_names[s]);
}

static void forget(original *first)
{
    for (slot s = OUT; s < SLOTS; s++)
        free(first->before[s].model);
    release(first->call);
}

/* The samples fold integers too, which could not show a change of order. */
static call in_floats(call spec)
{
    if (spec.op == CPRIM_SUM && !is_float(spec.type))
        spec.type = spec.result = CPRIM_F64;
    return spec;
}

static void check_thread_counts(call spec, uint64_t count, uint32_t step)
{
    use_context((cprim_context_options){.backend = backend, .threads = 1});
    original first = run_first(spec, is_emulated ? count / 64 : count);
    for (uint32_t threads = 16; threads > 1; threads -= step) {
        use_context((cprim_context_options){.backend = backend, .threads = threads});
        run_again(&first);
    }
    forget(&first);
}

enum { WORK_FOR_16_THREADS = (16 << 15) + 1009 };

static void thread_counts(void)
{
    for (EACH_SAMPLE(sample))
        check_thread_counts(in_floats(*sample), WORK_FOR_16_THREADS, 1);
}

static void thread_counts_with_functions(void)
{
    for (EACH_USER_SAMPLE(sample, &user_items[WORD]))
        check_thread_counts(*sample, WORK_FOR_16_THREADS / 4, 5);
}

/* The stand-in interleaves each launch in another order. Only a real GPU is worth 200 runs. */
static void check_runs(call spec, uint64_t count)
{
    original first = run_first(spec, count);
    for (int runs = on_real_gpu() ? 200 : on_standin() || is_emulated ? 2 : 10; runs; runs--)
        run_again(&first);
    forget(&first);
}

static void under_load(void)
{
    const uint64_t count = on_real_gpu() ? 300007 : shrunk(30011);
    worker neighbour;
    hire(&neighbour, sample_of(&exclusive_scan, on_real_gpu() ? 1 << 22 : 1 << 16), true);
    neighbour.stop = on_standin(); /* which runs one kernel at a time anyway */
    start_worker(&neighbour);
    check_runs((call){&inclusive_scan, CPRIM_F32, .op = CPRIM_SUM}, shrunk(1 << 22));
    check_runs((call){&reduce_by_key, CPRIM_F64, .other = CPRIM_I32, .op = CPRIM_SUM, .marks = NONE_MARKED},
               100000);
    for (EACH_SAMPLE(sample)) {
        call spec = in_floats(*sample);
        check_runs(spec, count);
        spec.flags |= LIVE;
        if (spec.op == CPRIM_SUM && spec.primitive->variations & LIVE)
            check_runs(spec, count);
    }
    dismiss(&neighbour);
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

static const point points[] = {
    {"1 to 16 threads", thread_counts, CPU_ONLY},
    {"1 to 16 threads, with users' functions", thread_counts_with_functions, CPU_ONLY},
    {"float sums at any alignment", same_bits, 0},
    {"many runs on a busy device", under_load, 0},
};
TEST_MAIN(points)
