/* Where a call runs, and how it reaches arrays that lie elsewhere: backends, staging and verify mode. */
#include "harness/user.h"

#include <dlfcn.h>

enum { COUNT = 10007 };

/* Checks each sample with all its arrays in one memory, and the route that it takes. */
static void check_samples(memory where, cprim_backend runs_on, bool staged)
{
    for (EACH_SAMPLE(sample)) {
        call spec = sized(*sample, COUNT);
        spec.where = where;
        cprim_stats before = stats();
        call *c = prepare(spec);
        check(c);
        cprim_stats after = stats();
        bool on_cpu = runs_on == CPRIM_BACKEND_CPU;
        EXPECT(after.cpu_calls - before.cpu_calls == on_cpu && after.gpu_calls - before.gpu_calls == !on_cpu);
        EXPECT((after.kernel_launches > before.kernel_launches) == !on_cpu);
        EXPECT((after.staged_bytes > before.staged_bytes) == staged);
        EXPECT(after.verified_calls == 0);
        release(c);
    }
}

static void driver_stays_unloaded(void)
{
    use_context((cprim_context_options){0});
    check_samples(HOST, CPRIM_BACKEND_CPU, false);
    EXPECT(gpu == NO_GPU || !dlopen(driver.library, RTLD_NOW | RTLD_NOLOAD));
}

static void expect_home(cprim_context_options options, cprim_backend home)
{
    use_context(options);
    cprim_info info = {0};
    EXPECT_OK(cprim_get_info(context, &info));
    EXPECT(info.backend == home && info.description[0] && info.threads >= 1);
    EXPECT(!options.threads || info.threads <= options.threads);
}

static void expect_no_context(cprim_context_options options, cprim_status status, const char *text)
{
    cprim_context *ctx = context;
    EXPECT_STATUS(cprim_create(&ctx, &options), status);
    EXPECT(ctx == nullptr);
    if (!strstr(cprim_last_error(nullptr), text))
        fail("the message \"%s\" lacks \"%s\"", cprim_last_error(nullptr), text);
}

static cprim_backend other_vendor(void)
{
    return gpu_backend == CPRIM_BACKEND_CUDA ? CPRIM_BACKEND_HIP : CPRIM_BACKEND_CUDA;
}

static void choice_of_backend(void)
{
    const cprim_context_options defaults = {0}, cpu = {.backend = CPRIM_BACKEND_CPU, .threads = 2};
    expect_home(defaults, gpu == NO_GPU ? CPRIM_BACKEND_CPU : gpu_backend);
    expect_no_context((cprim_context_options){.backend = other_vendor()}, CPRIM_ERROR_UNAVAILABLE,
                      cprim_backend_name(other_vendor()));
    expect_no_context((cprim_context_options){.backend = (cprim_backend)9}, CPRIM_ERROR_ARGUMENT, "backend");
    expect_no_context((cprim_context_options){.reserved[5] = 1}, CPRIM_ERROR_ARGUMENT, "reserved");

    setenv("CPRIM_BACKEND", "cpu", 1);
    expect_home(defaults, CPRIM_BACKEND_CPU);
    setenv("CPRIM_BACKEND", cprim_backend_name(other_vendor()), 1);
    expect_no_context(defaults, CPRIM_ERROR_UNAVAILABLE, cprim_backend_name(other_vendor()));
    expect_home(cpu, CPRIM_BACKEND_CPU);
    setenv("CPRIM_BACKEND", "abacus", 1);
    expect_no_context(defaults, CPRIM_ERROR_ARGUMENT, "CPRIM_BACKEND");
    setenv("CPRIM_BACKEND", cprim_backend_name(gpu_backend), 1);
    if (gpu == NO_GPU)
        expect_no_context(defaults, CPRIM_ERROR_UNAVAILABLE, "not built");
    else
        expect_home(defaults, gpu_backend);
    unsetenv("CPRIM_BACKEND");

    if (gpu == NO_GPU) {
        expect_no_context((cprim_context_options){.device_only = true}, CPRIM_ERROR_UNAVAILABLE, "not built");
        use_context((cprim_context_options){.verify = true});
        check_samples(HOST, CPRIM_BACKEND_CPU, false);
    }
}

static void names_and_devices(void)
{
    static const char *const names[] = {"default", "cpu", "cuda", "hip"};
    for (cprim_backend b = CPRIM_BACKEND_DEFAULT; b <= CPRIM_BACKEND_HIP; b++)
        EXPECT(!strcmp(cprim_backend_name(b), names[b]));
    EXPECT(!cprim_backend_name((cprim_backend)LENGTH(names)));

    uint32_t count = 0;
    EXPECT_STATUS(cprim_device_count(other_vendor(), &count), CPRIM_ERROR_UNAVAILABLE);
    EXPECT_OK(cprim_device_count(backend, &count));
    if (backend == CPRIM_BACKEND_CPU) {
        EXPECT(count == 1);
        return;
    }
    cprim_context *ctx = nullptr;
    cprim_context_options options = {.backend = backend, .has_device = true, .device = count};
    EXPECT(cprim_create(&ctx, &options) != CPRIM_OK && !ctx);
    options.device = count - 1;
    expect_home(options, backend);
}

/* Without this, ASan aborts on the impossible allocation below. */
CPRIM_API const char *__asan_default_options(void); // NOLINT: the name is ASan's
const char *__asan_default_options(void)            // NOLINT
{
    return "allocator_may_return_null=1";
}

static void allocation_and_copies(void)
{
    void *pointer = &pointer;
    EXPECT(cprim_alloc(context, &pointer, 0) == CPRIM_OK && pointer == nullptr);
    EXPECT_OK(cprim_free(context, nullptr));
    EXPECT_STATUS(cprim_alloc(context, &pointer, SIZE_MAX), CPRIM_ERROR_MEMORY);
    for (size_t bytes = 1; bytes < 1 << 22; bytes *= 7) {
        EXPECT(cprim_alloc(context, &pointer, bytes) == CPRIM_OK && pointer && (uintptr_t)pointer % 64 == 0);
        EXPECT_OK(cprim_free(context, pointer));
    }

    memory last = gpu == NO_GPU ? HOST : MANAGED;
    for (memory from = HOST; from <= last; from++)
        for (memory to = HOST; to <= last; to++) {
            array *in = new_array(CPRIM_OPAQUE(3), COUNT, from, 1, true);
            array *out = new_array(CPRIM_OPAQUE(3), COUNT + 2, to, 2, false);
            upload_array(in);
            upload_array(out);
            EXPECT_OK(cprim_copy(context, in_of(in), out_of(out)));
            memcpy(out->model, in->model, bytes_of(in));
            compare_array(out, "out");
            compare_array(in, "in");
            free_array(in);
            free_array(out);
        }
}

/* Sizes round those at which copies start to use pinned buffers, and to need more than a few. */
static void long_copies(void)
{
    static const size_t sizes[] = {(1 << 20) - 1, 1 << 20, (3 << 20) + 5, (21 << 20) + 1};
    for (EACH(size, sizes)) {
        uint8_t *sent = malloc(*size), *back = calloc(*size + 1, 1);
        void *device;
        for (size_t i = 0; i < *size; i++)
            sent[i] = (uint8_t)(i % 251 + 1);
        EXPECT_OK(cprim_alloc(context, &device, *size));
        EXPECT_OK(cprim_copy(context, CPRIM_IN(sent, *size), CPRIM_OUT((uint8_t *)device, *size)));
        EXPECT_OK(cprim_copy(context, CPRIM_IN((uint8_t *)device, *size), CPRIM_OUT(back, *size)));
        EXPECT(memcmp(sent, back, *size) == 0 && back[*size] == 0);
        EXPECT_OK(cprim_free(context, device));
        EXPECT_OK(cprim_workspace_trim(context));
        free(sent);
        free(back);
    }
}

static void routes(void)
{
    const cprim_backend cpu = CPRIM_BACKEND_CPU, card = backend, by_default = CPRIM_BACKEND_DEFAULT;
    const struct {
        cprim_backend asked;
        memory where;
        cprim_backend runs_on;
        bool staged;
    } rows[] = {
        {by_default, HOST, cpu, false},    {by_default, DEVICE, card, false},
        {by_default, PINNED, card, false}, {by_default, MANAGED, card, false},
        {card, HOST, card, true},          {cpu, DEVICE, cpu, true},
        {cpu, PINNED, cpu, false},         {cpu, MANAGED, cpu, false},
    };
    for (EACH(row, rows)) {
        use_context((cprim_context_options){.backend = row->asked});
        check_samples(row->where, row->runs_on, row->staged);
    }
    EXPECT(driver.current_context() == nullptr);
}

/* The variations bring in-place calls, and outputs that are only partly written. */
static void mixed_memories(void)
{
    for (cprim_backend asked = CPRIM_BACKEND_DEFAULT; asked <= backend; asked = next_choice(asked)) {
        use_context((cprim_context_options){.backend = asked});
        for (EACH_SAMPLE(sample))
            for (int round = 0; round < 8; round++) {
                call spec = sized(*sample, random_size(COUNT));
                spec.where = round > 1 ? ANYWHERE : asked == CPRIM_BACKEND_CPU ? DEVICE : HOST;
                spec.flags |= (round ? random_bits() : ~0u) & spec.primitive->variations;
                check_case(spec);
            }
    }
}

static void foreign_memory(void)
{
    int32_t *items = driver.allocate(DEVICE, COUNT * sizeof *items);
    int64_t total = 0;
    use_context((cprim_context_options){0});
    EXPECT_OK(cprim_iota(context, CPRIM_OUT(items, COUNT), nullptr));
    EXPECT_OK(cprim_reduce(context, CPRIM_IN(items, COUNT), CPRIM_OUT(&total, 1), CPRIM_SUM, nullptr));
    EXPECT(total == COUNT * (COUNT - 1) / 2 && stats().gpu_calls == 2);
    driver.free(DEVICE, items);
}

static void device_only(void)
{
    use_context((cprim_context_options){.device_only = true});
    check_samples(DEVICE, backend, false);
    for (EACH_SAMPLE(sample)) {
        call *c = prepare(sized(*sample, COUNT));
        slot s = c->arg[IN] && (one_in(2) || !c->arg[OUT] || c->arg[OUT]->is_indirect) ? IN : OUT;
        array *on_device = c->arg[s];
        c->arg[s] = new_array(on_device->type, on_device->count, HOST, 0, false);
        free_array(on_device);
        check_refused(c, CPRIM_ERROR_ARGUMENT, c->primitive->arg_names[s]);
        release(c);
    }
}

static void check_verified(call spec)
{
    cprim_stats before = stats();
    check_varied(spec);
    cprim_stats after = stats();
    EXPECT(after.verified_calls == before.verified_calls + 1 &&
           after.kernel_launches > before.kernel_launches);
}

static void verify_mode(void)
{
    static const memory memories[] = {HOST, DEVICE, ANYWHERE};
    for (EACH(where, memories)) {
        bool by_option = *where != HOST;
        if (!by_option)
            setenv("CPRIM_VERIFY", "1", 1);
        use_context((cprim_context_options){.verify = by_option});
        unsetenv("CPRIM_VERIFY");
        for (EACH_SAMPLE(sample)) {
            call spec = sized(*sample, COUNT);
            spec.where = *where;
            check_verified(spec);
        }
    }
}

static void no_false_alarms(void)
{
    static const primitive *const folds[] = {&reduce,           &inclusive_scan, &exclusive_scan,
                                             &segmented_reduce, &reduce_by_key,  &scan_by_key,
                                             &segmented_scan};
    use_context((cprim_context_options){.verify = true});
    for (EACH(fold, folds))
        for (cprim_type type = CPRIM_F16; type <= CPRIM_F64; type++) {
            call spec = {*fold,
                         type,
                         .other = CPRIM_I32,
                         .op = CPRIM_SUM,
                         .flags = CANCELLING,
                         .marks = PATCHY,
                         .with_total = *fold == &exclusive_scan};
            check_verified(sized(spec, 100003));
            spec.flags = SPECIALS;
            check_verified(sized(spec, 1009));
            spec.op = CPRIM_PRODUCT;
            spec.flags = INEXACT;
            check_verified(sized(spec, COUNT));
        }
    check_verified((call){&transform, CPRIM_F32, .op = CPRIM_DIVIDE, .count = COUNT, .flags = SPECIALS});
    check_verified(
        (call){&transform, CPRIM_U32, .op = CPRIM_SUM, .count = 1, .flags = IN_PLACE, .where = HOST});
    check_verified((call){&scatter, CPRIM_OPAQUE(12), .other = CPRIM_U32, .count = 100003, .other_count = 101,
                          .flags = REPEATS});
    check_verified((call){&topk, CPRIM_F32, CPRIM_I32, .count = COUNT, .k = 500, .flags = UNSORTED});
    check_verified((call){&segmented_topk_pairs, CPRIM_U8, CPRIM_OPAQUE(3), CPRIM_I32, .count = COUNT,
                          .other_count = 40, .shape = POWER_LAW, .k = 50, .flags = UNSORTED});

    call *c = prepare(sample_of(&gather, COUNT));
    put_bits(c->arg[IN2], COUNT / 2, UINT32_MAX);
    check_data_fault(c);
    release(c);
}

static void functions_on_hip(void)
{
    if (runs_functions()) {
        skip("this backend runs them");
        return;
    }
    for (EACH_USER_SAMPLE(sample, &user_items[WORD])) {
        call *c = prepare(sized(*sample, 100));
        check_refused(c, CPRIM_ERROR_UNAVAILABLE, "functions");
        release(c);
    }
}

static const point points[] = {
    /* First, while nothing has loaded the driver. */
    {"a default context runs host arrays without loading the driver", driver_stays_unloaded, CPU_ONLY},
    {"the choice of backend", choice_of_backend, CPU_ONLY},
    {"backend names and device numbers", names_and_devices, NO_KERNELS},
    {"allocation, and copies between any two memories", allocation_and_copies, NO_KERNELS},
    {"long copies of ordinary memory", long_copies, GPU_ONLY | NO_KERNELS},
    {"each memory takes the promised route", routes, GPU_ONLY},
    {"staging, with arrays in mixed memories", mixed_memories, GPU_ONLY},
    {"memory from the caller's own driver calls", foreign_memory, GPU_ONLY},
    {"device_only refuses ordinary host arrays", device_only, GPU_ONLY},
    {"verify mode compares every call", verify_mode, GPU_ONLY},
    {"verify mode raises no false alarms", no_false_alarms, GPU_ONLY},
    {"HIP refuses users' functions", functions_on_hip, GPU_ONLY | NO_KERNELS},
};
TEST_MAIN(points)
