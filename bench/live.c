/* --live: each primitive on the live items of a large capacity, beside the plain call on as many. */
#include "driver.h"

enum { TOP_K = 10, POISON = 0xA5 };

/* All items are u32. The inputs that can carry the live count do. */
static struct {
    cprim_in keys, values, sorted, places;
    cprim_out out, out2, both, count;
} arrays;

static const uint32_t middle = UINT32_MAX / 2;

#define A arrays
#define HALF_OF_THEM cprim_compared(CPRIM_LESS, CPRIM_IN(&middle, 1))
#define LIVE_CALLS(X)                                                                                        \
    X(reduce, A.keys, A.out, CPRIM_SUM)                                                                      \
    X(argmin, A.keys, A.out, A.out2)                                                                         \
    X(inclusive_scan, A.keys, A.out, CPRIM_SUM)                                                              \
    X(adjacent_difference, A.keys, A.out)                                                                    \
    X(sort, A.keys, A.out)                                                                                   \
    X(sort_pairs, A.keys, A.values, A.out, A.out2)                                                           \
    X(argsort, A.keys, A.out, CPRIM_NO_OUT)                                                                  \
    X(topk, A.keys, A.out, A.out2, TOP_K)                                                                    \
    X(merge, A.sorted, A.places, A.both)                                                                     \
    X(transform, A.keys, A.values, A.out, CPRIM_SUM)                                                         \
    X(gather, A.keys, A.places, A.out)                                                                       \
    X(scatter, A.keys, A.places, A.out)                                                                      \
    X(select, A.keys, HALF_OF_THEM, A.out, CPRIM_NO_OUT, A.count)                                            \
    X(unique, A.sorted, A.out, A.count)                                                                      \
    X(reduce_by_key, A.sorted, A.values, A.out, A.out2, A.count, CPRIM_SUM)

#define DEFINE_RUN(name, ...)                                                                                \
    static void run_##name(bench_job *unused)                                                                \
    {                                                                                                        \
        (void)unused;                                                                                        \
        require(cprim_##name(context, __VA_ARGS__, nullptr));                                                \
    }
LIVE_CALLS(DEFINE_RUN)

#define CONTENDER(function, ...) {.name = #function, .run = run_##function},
static const contender calls[] = {LIVE_CALLS(CONTENDER)};

/* Each array has a capacity's room in its arena, and is described as holding count items. */
static void describe_arrays(uint64_t capacity, uint64_t count, const uint64_t *live)
{
    cprim_in *in[] = {&A.keys, &A.values, &A.sorted, &A.places};
    for (size_t i = 0; i < sizeof in / sizeof *in; i++) {
        *in[i] = CPRIM_IN((const uint32_t *)inputs.base + i * capacity, count);
        if (live)
            *in[i] = cprim_live(*in[i], live, CPRIM_U64);
    }
    uint32_t *out = (uint32_t *)outputs.base;
    A.out = CPRIM_OUT(out, count);
    A.out2 = CPRIM_OUT(out + capacity, count);
    A.both = CPRIM_OUT(out, 2 * count);
    A.count = CPRIM_OUT(out + 2 * capacity, 1);
}

static void make_inputs(uint64_t capacity, uint64_t count)
{
    uint32_t *in = (uint32_t *)inputs.base;
    machine->generate(in, (item_recipe){UNIFORM, CPRIM_U32, 2 * capacity, 1});
    machine->sort(in + 2 * capacity, in, count, CPRIM_U32);
    require(cprim_iota(context, CPRIM_OUT(in + 3 * capacity, count), nullptr));
}

bool time_live_counts(uint64_t count, uint64_t capacity)
{
    if (count > capacity)
        die("--live", "more items than the capacity");
    make_inputs(capacity, count);
    uint64_t *live = (uint64_t *)(inputs.base + inputs.capacity) - 1;
    machine->copy(live, &count, sizeof count);
    size_t bytes = (2 * capacity + 2) * sizeof(uint32_t);
    bool all_agree = true;
    printf("%llu live u32 in a capacity of %llu\n%-20s %10s %10s\n", (unsigned long long)count,
           (unsigned long long)capacity, "primitive", "plain_us", "live_us");
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        double us[2];
        for (int is_live = 0; is_live < 2; is_live++) {
            describe_arrays(capacity, is_live ? capacity : count, is_live ? live : nullptr);
            machine->set(outputs.base, POISON, bytes);
            calls[i].run(nullptr);
            us[is_live] = time_alone(calls[i], count);
            if (!is_live)
                machine->copy(expected.base, outputs.base, bytes);
        }
        require(cprim_synchronize(context));
        bool agrees = machine->first_difference(outputs.base, expected.base, bytes) == SIZE_MAX;
        printf("%-20s %10.2f %10.2f%s\n", calls[i].name, us[0], us[1], agrees ? "" : "  results differ");
        all_agree &= agrees;
    }
    return all_agree;
}
