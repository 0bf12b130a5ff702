/* Random calls of every primitive, valid and invalid, from CPRIM_TEST_SEED. */
#include "fuzz.h"

enum { KINDS = 4, CASES_FOR_EACH_CONTEXT = 16 };

static uint64_t amount_in(const char *name)
{
    const char *text = getenv(name);
    char *end = nullptr;
    uint64_t amount = text && *text ? strtoull(text, &end, 10) : 0;
    if (end && (*end || *text == '-' || !amount))
        bail_out("%s must be a whole number above 0, not \"%s\"", name, text);
    return amount;
}

/* Each kind of case has its percentage of a backend's cases, or an equal part of its seconds. */
static void fuzz(void (*run_case)(void), uint64_t percentage)
{
    uint64_t seconds = amount_in("CPRIM_FUZZ_SECONDS"), cases = amount_in("CPRIM_FUZZ_CASES"), done = 0;
    if (!cases && !seconds)
        cases = on_standin() || is_emulated ? 800 : 3000;
    const uint64_t most = cases ? (cases * percentage + 99) / 100 : UINT64_MAX;
    const double end = seconds ? clock_seconds() + (double)seconds / KINDS : INFINITY;
    for (; done < most && !failure_count() && clock_seconds() < end; done++) {
        if (done % CASES_FOR_EACH_CONTEXT == 0)
            use_random_context();
        run_case();
    }
    printf("# %" PRIu64 " cases\n", done);
}

static void every_primitive(void)
{
    for (EACH_SAMPLE(sample))
        if (!is_drawn(sample->primitive))
            fail("tests/fuzz/draw.c never draws %s", sample->primitive->name);
}

static void valid_calls(void)
{
    fuzz(fuzz_valid_call, 58);
}

static void large_calls(void)
{
    fuzz(fuzz_large_call, 2);
}

static void invalid_arguments(void)
{
    fuzz(fuzz_invalid_argument, 20);
}

static void invalid_data(void)
{
    fuzz(fuzz_invalid_data, 20);
}

static const point points[] = {
    {"every primitive is drawn", every_primitive, CPU_ONLY},
    {"valid calls match their models", valid_calls, BOTH_TUNINGS},
    {"large calls match their models", large_calls, 0},
    {"invalid arguments are refused and change nothing", invalid_arguments, 0},
    {"invalid data touches nothing outside the arrays", invalid_data, BOTH_TUNINGS},
};
TEST_MAIN(points)
