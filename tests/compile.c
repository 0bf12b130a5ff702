/* Compiling users' functions for the GPU. */
#include "harness/harness.h"

#include <cprim/define.h>
#include <dlfcn.h>
#include <float.h>
#include <pthread.h>

#include "standin/hooks.h"

/* clang-format off */
// NOLINTBEGIN(performance-type-promotion-in-math-fn): that promotion is what is tested
CPRIM_CODE(plain_c,
    typedef struct pair { float x; uint8_t small; int two[2]; } pair;
    enum { ENTRIES = 3 };
    static const int table[ENTRIES] = {10, 20, 30};
    static const float lowest = -INFINITY;
    _Static_assert(sizeof sqrt(2.0F) == sizeof(double), "as in C");

    static inline int first(const int *restrict items)
    {
        register int new = *items;
        return new;
    }
    static pair paired(int i) { return (struct pair){.x = (float)i, .two = {i, table[i % ENTRIES]}}; }
    static double mixture(int32_t i)
    {
        pair p = paired(i), q = {i * 0.5, i, {0, 0}};
        cprim_f16 half = {7};
        uint32_t bits;
        memcpy(&bits, &p.x, sizeof bits);
        constexpr int none = 0; /* as in C23 */
        auto blank = (pair){};
        typeof(blank.two[0]) *nowhere = nullptr;
        bits += none + blank.small + (nowhere != nullptr) + (0b10 - 2);
        _Bool is_odd = i & 1;
        if (is_odd) { p = (pair){q.x, q.small, {1, ((int[]){4, 5})[i / 2 % 2]}}; }
        switch (i) {
        case 0: return M_PI + M_SQRT1_2 + FLT_EPSILON + DBL_EPSILON;
        case 1: return (double)INT64_MIN + UINT32_MAX + SHRT_MAX + (UINT64_C(1) << 40);
        case 2: return fmaxf(lowest, -FLT_MAX) / DBL_MAX + !!isnan(NAN) + !!isinf(lowest) + abs(-i) + ';';
        case 3: return (float)i * 0.1F - 0.3F;
        default: return sqrt(p.x) + floor(p.x / 3) + p.small + first(p.two) + p.two[1] + half.bits + bits;
        }
    }
);
// NOLINTEND(performance-type-promotion-in-math-fn)
/* clang-format on */
CPRIM_MAP(plain_c, mixture, double, int32_t);

#define TWICE "int f(int x) { return 2 * x; }"

/* What a binding would pass, for a function int f(int) that never runs on the host. */
typedef struct binding {
    char text[200];
    cprim_code code;
    cprim_function function;
    cprim_move_options options;
} binding;

static void not_for_the_host(void *result, const void *const *arguments)
{
    fail("a function for the GPU ran on the host, with %p and %p", result, arguments[0]);
}

static const cprim_move_options *bind(binding *b, const char *text)
{
    const cprim_parameter word = {CPRIM_I32, 4, false};
    snprintf(b->text, sizeof b->text, "%s", text);
    b->code = (cprim_code){b->text, "some \"place\".c", 40};
    b->function = (cprim_function){CPRIM_KIND_MAP, "f", &b->code, word, {word}, .call = not_for_the_host};
    b->options = (cprim_move_options){.function = &b->function};
    return &b->options;
}

static cprim_status map_one(cprim_context *ctx, int32_t *item, const char *text)
{
    static thread_local binding reused;
    return cprim_transform(ctx, CPRIM_IN(item, 1), CPRIM_NO_IN, CPRIM_OUT(item, 1), CPRIM_USER_OP,
                           bind(&reused, text));
}

static void expect_mapped(const char *text, int32_t item, int32_t result)
{
    EXPECT_OK(map_one(context, &item, text));
    EXPECT(item == result);
}

static bool message_has(const char *part)
{
    if (!strstr(cprim_last_error(context), part))
        fail("the message lacks \"%s\": %s", part, cprim_last_error(context));
    return true;
}

/* With a real driver, counts stay 0 and changes do nothing. */
static standin_hooks *hooks(void)
{
    static standin_hooks unused;
    return on_standin() ? driver_symbol("standin_test_hooks") : &unused;
}

static void expect_compilations(unsigned since, unsigned count)
{
    EXPECT(!on_standin() || hooks()->compilations == since + count);
}

/* The first point, as NVRTC stays loaded once it has been found. */
static void missing_nvrtc(void)
{
    const char *setting = getenv("CPRIM_NVRTC");
    char *usual = strdup(setting ? setting : "");
    int32_t item = -21;
    setenv("CPRIM_NVRTC", "/no/such/libnvrtc.so", 1);
    EXPECT_OK(
        cprim_transform(context, CPRIM_IN(&item, 1), CPRIM_NO_IN, CPRIM_OUT(&item, 1), CPRIM_ABS, nullptr));
    EXPECT_STATUS(map_one(context, &item, TWICE), CPRIM_ERROR_UNAVAILABLE);
    EXPECT(message_has("NVRTC") && message_has("/no/such/libnvrtc.so") && message_has("cuda-nvrtc"));
    setenv("CPRIM_NVRTC", "libm.so.6", 1);
    EXPECT_STATUS(map_one(context, &item, TWICE), CPRIM_ERROR_UNAVAILABLE);
    EXPECT(message_has("NVRTC lacks") && item == 21);
    setenv("CPRIM_NVRTC", usual, 1);
    free(usual);
    expect_mapped(TWICE, 21, 42);
}

static void ordinary_c(void)
{
    int32_t items[300];
    double results[LENGTH(items)];
    for (size_t i = 0; i < LENGTH(items); i++)
        items[i] = (int32_t)i;
    EXPECT_OK(cprim_transform(context, CPRIM_IN(items, LENGTH(items)), CPRIM_NO_IN,
                              CPRIM_OUT(results, LENGTH(items)), CPRIM_USER_OP,
                              &(cprim_move_options){.function = CPRIM_FUNCTION(mixture)}));
    for (size_t i = 0; i < LENGTH(items); i++)
        if (results[i] != mixture(items[i]))
            fail("item %zu is %a, not %a", i, results[i], mixture(items[i]));
}

static void source_text(void)
{
    expect_mapped("#include <math.h>\n"
                  "#define THREADS 3 // isn't the kernel's\n"
                  "static int lesser(int x) { return x - 1; }\n"
                  "int f(int x) { /* (int){ */ return lesser(x) * THREADS + \"(a){\"[0]; } // the end",
                  5, 12 + '(');
}

static void compile_errors(void)
{
    int32_t item = 7;
    uint64_t launches = stats().kernel_launches;
    EXPECT_STATUS(map_one(context, &item, "int f(int x)\n{\n    return x + nothing;\n}"),
                  CPRIM_ERROR_COMPILE);
    EXPECT(message_has("cprim_transform: cannot compile f (some \"place\".c:40)") && message_has("42") &&
           message_has("nothing"));
    EXPECT_STATUS(map_one(context, &item, "int g(int x) { return x; }"), CPRIM_ERROR_COMPILE);
    EXPECT_STATUS(map_one(context, &item, "int f(float x) { return x; }"), CPRIM_ERROR_COMPILE);
    EXPECT(message_has("the types of f are not those declared"));
    EXPECT(item == 7 && stats().kernel_launches == launches);
    expect_mapped(TWICE, 7, 14);
}

static void *map_in_own_context(void *item)
{
    cprim_context *ctx;
    if (cprim_create(&ctx, &(cprim_context_options){.backend = backend}) == CPRIM_OK)
        map_one(ctx, item, "int f(int x) { return 3 * x; }");
    cprim_destroy(ctx);
    return nullptr;
}

/* The two texts have one length, and lie at one address. */
static void known_by_text(void)
{
    expect_mapped(TWICE, 1, 2);
    unsigned before = hooks()->compilations, resources = hooks()->live_resources;
    pthread_t threads[3];
    int32_t items[] = {1, 2, 3};
    for (size_t i = 0; i < LENGTH(threads); i++)
        EXPECT(pthread_create(&threads[i], nullptr, map_in_own_context, &items[i]) == 0);
    for (size_t i = 0; i < LENGTH(threads); i++)
        pthread_join(threads[i], nullptr);
    EXPECT(items[0] == 3 && items[1] == 6 && items[2] == 9);
    EXPECT(hooks()->live_resources == resources);
    expect_mapped("int f(int x) { return 3 * x; }", 5, 15);
    expect_mapped(TWICE, 5, 10);
    expect_compilations(before, 1);
}

static void compiling_ahead(void)
{
    const char *text = "int f(int x) { return -x; }";
    unsigned before = hooks()->compilations;
    bool has_gpu = backend != CPRIM_BACKEND_CPU;
    int32_t item = 4;
    size_t bytes;
    EXPECT_STATUS(cprim_compile_end(context), CPRIM_ERROR_ARGUMENT);
    EXPECT_OK(cprim_compile_begin(context));
    EXPECT_STATUS(cprim_compile_begin(context), CPRIM_ERROR_ARGUMENT);
    EXPECT_STATUS(cprim_workspace_query_begin(context), CPRIM_ERROR_ARGUMENT);
    EXPECT_STATUS(cprim_workspace_query_end(context, &bytes), CPRIM_ERROR_ARGUMENT);
    EXPECT_STATUS(cprim_synchronize(context), CPRIM_ERROR_ARGUMENT);
    expect_message(context, "cprim_compile_end");
    EXPECT_OK(map_one(context, nullptr, text));
    EXPECT_OK(map_one(context, &item, text));
    EXPECT_STATUS(map_one(context, nullptr, "no C"), has_gpu ? CPRIM_ERROR_COMPILE : CPRIM_OK);
    EXPECT_OK(cprim_iota(context, CPRIM_OUT(&item, 1), nullptr));
    EXPECT_OK(cprim_compile_end(context));
    EXPECT(item == 4 && stats().kernel_launches == 0 && stats().cpu_calls == 0);
    if (has_gpu) {
        expect_compilations(before, 2);
        expect_mapped(text, 4, -4);
        expect_compilations(before, 2);
    }
}

static void first_use_in_a_capture(void)
{
    void *stream = driver.new_stream();
    int32_t *item = driver.allocate(MANAGED, sizeof *item);
    *item = 1;
    EXPECT_OK(cprim_set_stream(context, stream));
    driver.begin_capture(stream);
    EXPECT_OK(map_one(context, item, "int f(int x) { return x + 10; }"));
    void *graph = driver.end_capture(stream);
    driver.launch_graph(graph, stream);
    driver.launch_graph(graph, stream);
    driver.synchronize();
    EXPECT(*item == 21);
    driver.free_graph(graph);
    EXPECT_OK(cprim_set_stream(context, nullptr));
    driver.free(MANAGED, item);
    driver.free_stream(stream);
}

/* The stand-in for NVRTC knows only sm_90. */
static void other_gpus(void)
{
    int usual = hooks()->capability;
    hooks()->capability = 120;
    use_context((cprim_context_options){.backend = backend});
    expect_mapped(TWICE, 3, 6);
    hooks()->capability = 75;
    use_context((cprim_context_options){.backend = backend});
    EXPECT_STATUS(map_one(context, &(int32_t){1}, TWICE), on_standin() ? CPRIM_ERROR_UNAVAILABLE : CPRIM_OK);
    hooks()->capability = usual;
}

static const point points[] = {
    {"without NVRTC, built-in operators run and functions say what is missing", missing_nvrtc, GPU_ONLY},
    {"ordinary C means the same on every backend", ordinary_c, 0},
    {"source text with comments, macros and the kernels' own names", source_text, GPU_ONLY},
    {"a compile error names the function and its place, and changes nothing", compile_errors, GPU_ONLY},
    {"a kernel is known by its text, and compiled once for all threads", known_by_text, GPU_ONLY},
    {"compiling ahead runs nothing", compiling_ahead, 0},
    {"a first use may be captured", first_use_in_a_capture, GPU_ONLY},
    {"a GPU newer than NVRTC gets PTX, and one too old an error", other_gpus, GPU_ONLY},
};

TEST_MAIN(points, FUNCTIONS)
