/* The log of CPRIM_LOG=1, and NVTX ranges. */
#include "config.h"

#include "../harness/harness.h"

#include <cprim/define.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <unistd.h>

#define RECORDER "tests/diagnostics/nvtx_recorder.so"

static FILE *log_file;
static int usual_stderr;

static void start_listening(const char *setting, cprim_context_options options)
{
    setenv("CPRIM_LOG", setting, 1);
    use_context(options);
    unsetenv("CPRIM_LOG");
    log_file = tmpfile();
    usual_stderr = dup(STDERR_FILENO);
    if (!log_file || dup2(fileno(log_file), STDERR_FILENO) < 0)
        bail_out("cannot redirect stderr");
}

static void start_log(void)
{
    start_listening("1", (cprim_context_options){.backend = backend});
}

static void stop_listening(void)
{
    if (usual_stderr < 0 || dup2(usual_stderr, STDERR_FILENO) < 0)
        bail_out("cannot restore stderr");
    close(usual_stderr);
    fclose(log_file);
}

/* All that has been logged since the last look. */
static const char *take_log(void)
{
    static char text[4096];
    ssize_t length = pread(STDERR_FILENO, text, sizeof text - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    EXPECT(ftruncate(STDERR_FILENO, 0) == 0 && lseek(STDERR_FILENO, 0, SEEK_SET) == 0);
    return text;
}

/* That exactly one line has been logged. In the pattern, * stands for any text, and <> for brackets. */
__attribute__((format(printf, 1, 2))) static void expect_line(const char *format, ...)
{
    char pattern[512], line[1100];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pattern, sizeof pattern, format, arguments);
    va_end(arguments);
    const char *text = take_log();
    int length = (int)strcspn(text, "\n");
    snprintf(line, sizeof line, "%.*s", length, text);
    for (char *c = line; *c; c++)
        *c = (char)(*c == '[' ? '<' : *c == ']' ? '>' : *c);
    if (strcmp(text + length, "\n") != 0 || fnmatch(pattern, line, 0) != 0)
        fail("the log has \"%s\", not the one line \"%s\"", line, pattern);
}

static cprim_status sum_into(cprim_out out)
{
    static const int32_t x[] = {3, 1, 4, 1, 5};
    return cprim_reduce(context, CPRIM_IN(x, 5), out, CPRIM_SUM, nullptr);
}

static cprim_status sum(void)
{
    return sum_into(CPRIM_OUT(&(int64_t){0}, 1));
}

static void setting(void)
{
    static const char *const silent[] = {"", "0"};
    for (EACH(value, silent)) {
        start_listening(*value, (cprim_context_options){.backend = backend});
        EXPECT_OK(sum());
        EXPECT_STATUS(sum_into(CPRIM_NO_OUT), CPRIM_ERROR_ARGUMENT);
        EXPECT(*take_log() == '\0');
        stop_listening();
    }
    cprim_context *ctx;
    setenv("CPRIM_LOG", "yes", 1);
    EXPECT_STATUS(cprim_create(&ctx, nullptr), CPRIM_ERROR_ARGUMENT);
    unsetenv("CPRIM_LOG");
    EXPECT(strcmp(cprim_last_error(nullptr), "cprim_create: CPRIM_LOG is \"yes\", not 0 or 1") == 0);
}

static void every_primitive(void)
{
    start_log();
    for (EACH_SAMPLE(sample)) {
        if (backend != CPRIM_BACKEND_CPU && (sample->function || sample->relation || sample->computation))
            continue; /* slow to compile, and logged alike */
        call *c = prepare(sized(*sample, 300));
        upload(c);
        take_log();
        EXPECT_OK(run(c));
        expect_line("cprim_*%s(*>*) on %s*, staged * B, scratch * B", sample->primitive->name,
                    cprim_backend_name(backend));
        c->flags |= RESERVED;
        EXPECT_STATUS(run(c), CPRIM_ERROR_ARGUMENT);
        expect_line("cprim_*%s(*) refused: options has a reserved field *", sample->primitive->name);
        release(c);
    }
    stop_listening();
}

// clang-format off
CPRIM_CODE(code,
    static int32_t square(uint64_t i) { return (int32_t)(i * i); }
    static int32_t add(int32_t a, int32_t b) { return a + b; }
);
// clang-format on
CPRIM_INPUT(code, square, int32_t);
CPRIM_OPERATOR(code, add, int32_t, 0);

static void descriptions(void)
{
    start_log();
    EXPECT_OK(sum());
    expect_line("cprim_reduce(in i32<5>, out i64<1>, op sum) on cpu, staged 0 B, scratch 0 B");

    float keys[] = {1, 2, 3, 4, 5, 6}, top[4];
    char values[6][3] = {{0}}, top_values[4][3];
    EXPECT_OK(cprim_segmented_topk_pairs(context, CPRIM_IN(keys, 6), CPRIM_IN_STRUCTS(values, 6),
                                         cprim_rows(2, 3, 0), CPRIM_OUT(top, 4),
                                         CPRIM_OUT_STRUCTS(top_values, 4), 2, nullptr));
    expect_line("cprim_segmented_topk_pairs(keys f32<6>, values opaque3<6>, out_keys f32<4>, out_values "
                "opaque3<4>, segments 2, k 2) on cpu, *");

    cprim_computation squares = {.function = CPRIM_FUNCTION(square)};
    EXPECT_OK(cprim_reduce(context, cprim_computed(&squares, 9), CPRIM_OUT(&(int32_t){0}, 1), CPRIM_USER_OP,
                           &(cprim_reduce_options){.function = CPRIM_FUNCTION(add)}));
    expect_line("cprim_reduce(in computed i32<9>, out i32<1>, function add, function square) on cpu, *");

    EXPECT_OK(cprim_copy(context, CPRIM_LIVE(keys, 4, &(int32_t){2}), CPRIM_OUT(top, 4)));
    expect_line("cprim_copy(in f32<2>, out f32<2>) on cpu, *");
    EXPECT_OK(cprim_copy(context, CPRIM_IN(keys, 0), CPRIM_OUT(top, 4)));
    expect_line("cprim_copy(in f32<0>, out f32<0>) had nothing to do");

    /* A name too long for the line. */
    char name[2000] = "";
    cprim_function wordy = *CPRIM_FUNCTION(square);
    wordy.name = memset(name, 'x', sizeof name - 1);
    EXPECT_OK(cprim_reduce(context, cprim_computed(&(cprim_computation){.function = &wordy}, 9),
                           CPRIM_OUT(&(int32_t){0}, 1), CPRIM_SUM, nullptr));
    expect_line("cprim_reduce(*, function xxx*");
    stop_listening();
}

static void errors(void)
{
    start_log();
    EXPECT_STATUS(sum_into(CPRIM_OUT(&(int8_t){0}, 1)), CPRIM_ERROR_ARGUMENT);
    expect_line("cprim_reduce(in i32<5>, out i8<1>, op sum) refused: out (i8) is narrower than in (i32)");
    int32_t x = 7, y;
    EXPECT_STATUS(cprim_reduce(context, CPRIM_IN_AS(&x, 1, 99), CPRIM_OUT(&y, 1), (cprim_op)99, nullptr),
                  CPRIM_ERROR_ARGUMENT);
    expect_line("cprim_reduce(in *<1>) refused: in has the unknown type 99");
    EXPECT_STATUS(cprim_gather(context, CPRIM_IN(&x, 1), CPRIM_IN(&x, 1), CPRIM_OUT(&y, 1), nullptr),
                  CPRIM_ERROR_DATA);
    expect_line("cprim_gather(*) on %s*, scratch 0 B failed: indices<0> is out of range",
                cprim_backend_name(backend));
    EXPECT_STATUS(cprim_iota(nullptr, CPRIM_OUT(&y, 1), nullptr), CPRIM_ERROR_ARGUMENT);
    EXPECT(*take_log() == '\0');
    stop_listening();
}

/* In verify mode the figure is the GPU's, although the CPU runs last. */
static void scratch(void)
{
    start_listening("1", (cprim_context_options){.backend = backend, .verify = true});
    call *c = prepare(sample_of(&sort_pairs, 20000));
    upload(c);
    take_log();
    size_t need = need_of(c);
    EXPECT(need > 0);
    expect_line("cprim_sort_pairs(*) queried, scratch %zu B", need);
    EXPECT_OK(run(c));
    expect_line("*) on %s, scratch %zu B", backend == CPRIM_BACKEND_CPU ? "cpu, *" : "*, verified, *", need);
    EXPECT_OK(sum());
    expect_line("*, scratch 0 B");
    EXPECT_OK(cprim_compile_begin(context));
    EXPECT_OK(run(c));
    EXPECT_OK(cprim_compile_end(context));
    expect_line("cprim_sort_pairs(*) only compiled");
    release(c);
    stop_listening();
}

static void ways_to_the_gpu(void)
{
    start_log();
    const char *name = cprim_backend_name(backend);
    EXPECT_OK(sum());
    expect_line(
        "cprim_reduce(in i32<5>, out i64<1>, op sum) on %s 0, waited, launches 1, staged 28 B, scratch 0 B",
        name);
    void *items, *stream = driver.new_stream();
    EXPECT_OK(cprim_alloc(context, &items, 40));
    cprim_out on_device = CPRIM_OUT_AS(items, 10, CPRIM_F32);
    EXPECT_OK(cprim_iota(context, on_device, nullptr));
    expect_line("cprim_iota(out f32<10>*) on %s 0, queued, launches 1, staged 0 B, scratch 0 B", name);
    EXPECT_OK(cprim_copy(context, CPRIM_IN_AS(items, 1, CPRIM_F32), CPRIM_OUT(&(float){0}, 1)));
    expect_line("cprim_copy(in f32<1>, out f32<1>) on %s 0, waited, launches 0, *", name);

    EXPECT_OK(cprim_set_stream(context, stream));
    driver.begin_capture(stream);
    EXPECT_OK(cprim_iota(context, on_device, nullptr));
    driver.free_graph(driver.end_capture(stream));
    expect_line("cprim_iota(*) on %s 0, captured, launches 1, *", name);
    EXPECT_OK(cprim_set_stream(context, nullptr));
    EXPECT_OK(cprim_free(context, items));
    driver.free_stream(stream);
    stop_listening();
}

static void ranges(void)
{
#ifdef CPRIM_WITH_NVTX
    void *recorder = dlopen(RECORDER, RTLD_NOW | RTLD_NOLOAD);
    char *recorded = recorder ? dlsym(recorder, "recorded_ranges") : nullptr;
    if (!recorded)
        bail_out("the library has not loaded the profiler");
    start_listening("0", (cprim_context_options){.backend = backend});
    *recorded = '\0';
    float x[] = {2, 1};
    EXPECT_OK(cprim_sort(context, CPRIM_IN(x, 2), CPRIM_OUT(x, 2), nullptr));
    EXPECT_STATUS(sum_into(CPRIM_NO_OUT), CPRIM_ERROR_ARGUMENT);
    EXPECT_OK(cprim_copy(context, CPRIM_IN(x, 1), CPRIM_OUT(x + 1, 1)));
    if (strcmp(recorded, "cprim:cprim_sort()cprim:cprim_reduce()cprim:cprim_copy()") != 0)
        fail("the ranges are %s", recorded);
    EXPECT(*take_log() == '\0');
    stop_listening();
#else
    skip("NVTX is not built");
#endif
}

static const point points[] = {
    {"CPRIM_LOG is 0 or 1, and 0 is silent", setting, CPU_ONLY},
    {"every primitive logs one line, when refused too", every_primitive, 0},
    {"a line describes its call", descriptions, CPU_ONLY},
    {"a line gives its call's error", errors, 0},
    {"a line gives the scratch that a query does", scratch, 0},
    {"a line tells staged, queued and captured calls apart", ways_to_the_gpu, GPU_ONLY},
    {"a profiler sees a range for each call", ranges, 0},
};

int main(int argc, char **argv)
{
    (void)argc;
    setenv("NVTX_INJECTION64_PATH", RECORDER, 1);
    return run_points(points, LENGTH(points), 0, argv);
}
