/* Runs test points on each backend and reports them as TAP. */
#include "harness.h"

#include "config.h"

#include <ctype.h>
#include <stdarg.h>
#include <time.h>

enum { DEFAULT_SEED = 1, FAILURES_SHOWN = 5 };

enum gpu_kind gpu;
bool is_emulated;
const point *running_point;
cprim_backend backend, gpu_backend = CPRIM_BACKEND_CUDA;
cprim_context *context, *lower_contexts[3];

static cprim_context_options context_options;
static uint64_t seed, launches;
static unsigned reported, failed_points, failures;
static const char *reason_to_skip;

void fail(const char *format, ...)
{
    if (++failures > FAILURES_SHOWN)
        return;
    va_list args;
    va_start(args, format);
    printf("# %s, seed %" PRIu64 ": ", cprim_backend_name(backend), seed);
    vprintf(format, args);
    putchar('\n');
    va_end(args);
    describe_current_call();
}

unsigned failure_count(void)
{
    return failures;
}

void bail_out(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    describe_current_call();
    printf("Bail out! ");
    vprintf(format, args);
    putchar('\n');
    va_end(args);
    exit(99);
}

void skip(const char *reason)
{
    reason_to_skip = reason;
}

bool expect_at(bool holds, const char *text, const char *file, int line)
{
    if (!holds)
        fail("%s:%d: expected %s", file, line, text);
    return holds;
}

bool expect_status_at(cprim_status got, cprim_status want, const char *file, int line)
{
    if (got != want)
        fail("%s:%d: status %d, not %d; last error \"%s\"", file, line, got, want, cprim_last_error(context));
    return got == want;
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

void expect_message(const cprim_context *ctx, const char *words)
{
    const char *message = cprim_last_error(ctx);
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        for (const char *at = message; *at; at++)
            if (!strncmp(at, word, length) && !is_word_character(at[length]) &&
                (at == message || !is_word_character(at[-1])))
                return;
        word += length;
    }
    fail("the message \"%s\" names none of: %s", message, words);
}

void *allocate(size_t bytes)
{
    void *pointer = calloc(bytes ? bytes : 1, 1);
    if (!pointer)
        bail_out("no memory for %zu bytes", bytes);
    return pointer;
}

cprim_backend next_choice(cprim_backend asked)
{
    return asked == CPRIM_BACKEND_CPU ? gpu_backend : asked + 1;
}

bool runs_functions(void)
{
    return backend != CPRIM_BACKEND_HIP;
}

bool on_real_gpu(void)
{
    return backend != CPRIM_BACKEND_CPU && gpu == REAL_GPU;
}

bool on_standin(void)
{
    return backend != CPRIM_BACKEND_CPU && gpu == STANDIN_GPU;
}

uint64_t scaled(uint64_t amount)
{
    return is_emulated ? (amount + 3) / 4 : on_standin() ? amount : 3 * amount;
}

uint64_t shrunk(uint64_t count)
{
    return is_emulated ? count / 4 | 1 : count;
}

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

cprim_stats stats(void)
{
    cprim_stats totals = {0};
    EXPECT_OK(cprim_get_stats(context, &totals));
    return totals;
}

static void close_context(void)
{
    if (!context)
        return;
    cprim_stats totals = stats();
    launches += totals.kernel_launches;
    if (context_options.backend == CPRIM_BACKEND_CPU)
        EXPECT(totals.gpu_calls == 0 && totals.kernel_launches == 0);
    else if (context_options.backend != CPRIM_BACKEND_DEFAULT && !context_options.verify)
        EXPECT(totals.cpu_calls == 0);
    cprim_destroy(context);
    context = nullptr;
    for (EACH(lower, lower_contexts)) {
        cprim_destroy(*lower);
        *lower = nullptr;
    }
}

static cprim_context *new_context(void)
{
    cprim_context *created;
    if (cprim_create(&created, &context_options) != CPRIM_OK)
        bail_out("cprim_create: %s", cprim_last_error(nullptr));
    return created;
}

static void open_lower_contexts(void)
{
    static const char *const levels[] = {"baseline", "avx2"};
    cprim_info top;
    EXPECT_OK(cprim_get_info(context, &top));
    char cap[16] = "";
    if (getenv("CPRIM_ISA"))
        snprintf(cap, sizeof cap, "%s", getenv("CPRIM_ISA"));
    for (size_t i = 0; i < LENGTH(levels) && !strstr(top.description, levels[i]); i++) {
        setenv("CPRIM_ISA", levels[i], 1);
        lower_contexts[i] = new_context();
    }
    setenv("CPRIM_ISA", cap, 1);
}

void use_context(cprim_context_options options)
{
    close_context();
    context_options = options;
    context = new_context();
    if (options.backend == CPRIM_BACKEND_CPU)
        open_lower_contexts();
}

static void report(bool ok, const char *label, const char *skip_reason)
{
    failed_points += !ok;
    printf("%sok %u - %s", ok ? "" : "not ", ++reported, label);
    if (skip_reason)
        printf(ok ? " # SKIP %s" : ": CPRIM_REQUIRE_GPU is set, but %s", skip_reason);
    putchar('\n');
}

static void run_point(const point *p, unsigned flags, bool is_safe, char **argv)
{
    bool on_cpu = backend == CPRIM_BACKEND_CPU;
    char label[200];
    snprintf(label, sizeof label, "%s%s%s: %s", cprim_backend_name(backend),
             on_standin() ? " (stand-in)" : "", is_safe ? ", safe tuning" : "", p->name);
    if (flags & (on_cpu ? GPU_ONLY : CPU_ONLY) || ((on_standin() || is_emulated) && flags & HEAVY) ||
        (flags & SLOW && on_standin() && is_emulated) || (flags & FUNCTIONS && !runs_functions()) ||
        (argv[1] && !strstr(label, argv[1])))
        return;

    seed_random(seed, p->name);
    failures = 0;
    launches = 0;
    reason_to_skip = nullptr;
    running_point = p;
    /* A fixed thread count takes the parallel paths on any host, and keeps a large one from idling. */
    use_context((cprim_context_options){.backend = backend, .threads = flags & HEAVY ? 0 : 3});
    p->run();
    close_context();
    if (!on_cpu && !(flags & NO_KERNELS) && !reason_to_skip)
        EXPECT(launches > 0);
    if (failures)
        printf("# %u failures; to repeat: CPRIM_TEST_SEED=%" PRIu64 " tests/run %s \"%s\"\n", failures, seed,
               argv[0], label);
    report(!failures, label, failures ? nullptr : reason_to_skip);
}

static bool variable_is(const char *name, const char *value)
{
    const char *actual = getenv(name);
    return actual && !strcmp(actual, value);
}

static void choose_gpu(void)
{
    if (variable_is("CPRIM_TEST_GPU", "real"))
        gpu = REAL_GPU;
    else if (variable_is("CPRIM_TEST_GPU", "standin"))
        gpu = STANDIN_GPU;
    else if (!variable_is("CPRIM_TEST_GPU", "none"))
        bail_out("CPRIM_TEST_GPU is not real, standin or none: start this program through tests/run");
#ifdef CPRIM_WITH_CUDA
    driver = cuda_driver;
#endif
#ifdef CPRIM_WITH_HIP
    if (variable_is("CPRIM_TEST_BACKEND", "hip")) {
        gpu_backend = CPRIM_BACKEND_HIP;
        driver = hip_driver;
    }
#endif
}

int run_points(const point *points, size_t count, unsigned flags, char **argv)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    unsetenv("CPRIM_BACKEND");
    unsetenv("CPRIM_VERIFY");
    const char *seed_text = getenv("CPRIM_TEST_SEED");
    seed = seed_text && *seed_text ? strtoull(seed_text, nullptr, 0) : DEFAULT_SEED;
    is_emulated = variable_is("CPRIM_TEST_EMULATED", "1");
    choose_gpu();

    /* The CPU goes first, so that its points begin in a process without the driver. */
    for (int on_gpu = 0; on_gpu <= (gpu != NO_GPU); on_gpu++) {
        backend = on_gpu ? gpu_backend : CPRIM_BACKEND_CPU;
        for (size_t i = 0; i < count; i++)
            run_point(&points[i], points[i].flags | flags, false, argv);
    }
    setenv("CPRIM_SAFE_TUNING", "1", true);
    for (size_t i = 0; backend == CPRIM_BACKEND_CUDA && i < count; i++)
        if ((points[i].flags | flags) & BOTH_TUNINGS)
            run_point(&points[i], points[i].flags | flags, true, argv);
    free_device_context();
    if (gpu != REAL_GPU)
        report(!variable_is("CPRIM_REQUIRE_GPU", "1"), "on a real GPU",
               gpu == NO_GPU ? "no GPU backend is built" : "the stand-in is in use");
    printf("1..%u\n", reported);
    return failed_points != 0;
}
