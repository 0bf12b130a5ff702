/* Run-length decode and batch copy. */
#include "harness/harness.h"

static call any_of(const primitive *p, uint64_t items, uint64_t runs)
{
    static const cprim_type widths[] = {CPRIM_U8, CPRIM_U8, CPRIM_F16, CPRIM_U32, CPRIM_F64};
    call spec = {p,
                 PICK(widths),
                 .other = PICK(index_types),
                 .count = items,
                 .other_count = runs,
                 .form = one_in(2) ? BY_OFFSETS : BY_RANGES,
                 .shape = (segment_shape)random_below(SHAPES)};
    spec.k = p == &batch_copy && one_in(3) ? size_of(spec.type) : 0;
    spec.left_out = one_in(4) ? SLOT(OUT_COUNT) : 0;
    return spec;
}

static const primitive *const both[] = {&run_length_decode, &batch_copy};

static void known_answers(void)
{
    int16_t items[] = {7, 8, 9, 5}, out[7] = {0};
    uint32_t lengths[] = {2, 0, 3, 1}, count = 77;
    EXPECT_OK(cprim_run_length_decode(context, CPRIM_IN(items, 4), CPRIM_IN(lengths, 4), CPRIM_OUT(out, 7),
                                      CPRIM_OUT(&count, 1), nullptr));
    EXPECT(count == 6 && !memcmp(out, (int16_t[]){7, 7, 9, 9, 9, 5, 0}, sizeof out));

    char text[] = "..........";
    const char *sources[] = {"one", nullptr, "three"};
    void *destinations[] = {text + 6, nullptr, text};
    size_t sizes[] = {3, 0, 5};
    EXPECT_OK(cprim_batch_copy(context, CPRIM_POINTERS(sources, 3), CPRIM_POINTERS(destinations, 3),
                               CPRIM_IN(sizes, 3), nullptr));
    EXPECT(!strcmp(text, "three.one."));
    EXPECT_STATUS(cprim_batch_copy(context, CPRIM_IN(lengths, 3), CPRIM_POINTERS(destinations, 3),
                                   CPRIM_IN(sizes, 3), nullptr),
                  CPRIM_ERROR_ARGUMENT);
    expect_message(context, "sources");
    EXPECT_STATUS(cprim_batch_copy(context, CPRIM_POINTERS(sources, 3), CPRIM_POINTERS(destinations, 3),
                                   CPRIM_IN(sizes, 2), nullptr),
                  CPRIM_ERROR_ARGUMENT);
    expect_message(context, "sizes");
}

static void shapes(void)
{
    /* Items and runs: none of either, mostly empty, tiny, middling and huge. */
    static const uint64_t counts[][2] = {{0, 0},        {100, 0},     {0, 3001},    {300, 5003}, {4096, 4096},
                                         {20011, 2003}, {30011, 700}, {60013, 130}, {70001, 3},  {40009, 1}};
    for (EACH(p, both))
        for (EACH(count, counts))
            for (int round = 0; round < 2 * SHAPES; round++) {
                call spec = any_of(*p, (*count)[0], (*count)[1]);
                spec.shape = (segment_shape)(round % SHAPES);
                check_varied(spec);
            }
}

static void opaque_items(void)
{
    for (EACH(p, both))
        for (EACH(type, opaque_types))
            for (int round = 0; round < 2; round++) {
                call spec = any_of(*p, random_size(400000 / size_of(*type)), 1 + random_size(3000));
                spec.type = *type;
                spec.k = round * size_of(*type);
                check_varied(spec);
            }
    check_varied(
        (call){&run_length_decode, CPRIM_OPAQUE(200001), .other = CPRIM_I32, .count = 7, .other_count = 4});
}

/* Every size of a few vectors, between every two alignments. */
static void alignments(void)
{
    enum { SIZES = 70, SLOT_BYTES = 96, BUFFERS = SIZES * 16 * 16 + 1, LONG = 3000000 };
    call *c = create((call){&batch_copy, CPRIM_U8, .other = CPRIM_U32, .count = BUFFERS * SLOT_BYTES + LONG,
                            .other_count = BUFFERS, .flags = ALIGNED});
    for (uint64_t i = 0; i < BUFFERS; i++) {
        put_bits(c->arg[IN], i, (uintptr_t)c->arg[VALUES2]->data + i * SLOT_BYTES + i % 16);
        put_bits(c->arg[IN2], i, (uintptr_t)c->arg[OUT]->data + i * SLOT_BYTES + i / 16 % 16);
        put_bits(c->arg[VALUES], i, i / 256);
    }
    /* Long buffers among them have even the short ones moved as vectors. */
    for (uint64_t i = 0, at = BUFFERS * SLOT_BYTES; i < BUFFERS; i += 127, at += 20000) {
        put_bits(c->arg[IN2], i, (uintptr_t)c->arg[OUT]->data + at);
        put_bits(c->arg[VALUES], i, 19999);
    }
    check(c);
    release(c);
}

/* The largest groups, light and heavy, and more grains than blocks. */
static void large(void)
{
    for (EACH(p, both)) {
        check_varied(any_of(*p, scaled(1500000), 5));
        call spec = any_of(*p, on_real_gpu() ? 20000003 : 2000003, on_real_gpu() ? 1200007 : 280001);
        spec.shape = POWER_LAW;
        check_varied(spec);
        for (int round = 0; round < 6 && on_real_gpu(); round++)
            check_varied(any_of(*p, 600000 << round, 600011));
    }
}

static void bad_lengths(void)
{
    for (EACH(p, both))
        for (EACH(type, index_types))
            for (int round = 0; round < 3; round++) {
                call spec = any_of(*p, random_size(50000), 1 + random_size(5000));
                spec.other = *type;
                spec.flags = AT_END;
                spec.where = round ? HOME : HOST;
                /* Any u32 is a valid size. */
                if (*p == &batch_copy && *type == CPRIM_U32)
                    continue;
                call *c = prepare(spec);
                array *lengths = c->arg[*p == &batch_copy ? VALUES : IN2];
                /* Two of the highest bit would wrap to nothing. */
                for (int i = 0; i < 2; i++)
                    put_bits(lengths, random_below(lengths->count),
                             round == 2 ? (uint64_t)1 << (8 * size_of(*type) - 1) : UINT64_MAX);
                check_data_fault(c);
                release(c);
            }
}

static void short_outputs(void)
{
    for (int round = 0; round < 10; round++) {
        call spec = any_of(&run_length_decode, 1 + random_size(100000), 1 + random_size(5000));
        spec.shape = EVEN;
        call *c = prepare(spec);
        uint64_t run = random_below(spec.other_count);
        put_bits(c->arg[IN2], run, get_bits(c->arg[IN2], run) + (round % 2 ? 1 : 1 << 30));
        check_data_fault(c);
        expect_message(context, "short");
        release(c);
    }
}

static void null_buffers(void)
{
    for (int round = 0; round < 8; round++) {
        call spec = any_of(&batch_copy, round < 4 ? 3000 : 300000, 300);
        spec.shape = EVEN;
        spec.form = BY_OFFSETS;
        spec.where = round % 4 < 2 ? HOME : HOST;
        call *c = prepare(spec);
        put_bits(c->arg[round % 2 ? IN : IN2], 123, 0);
        check_data_fault(c);
        expect_message(context, "123");
        release(c);
    }
}

static call *with_buffers_in(memory tables, memory sources, memory destinations)
{
    call *c = create(
        (call){&batch_copy, CPRIM_U8, .other = CPRIM_I32, .count = 3001, .other_count = 50, .where = tables});
    free_array(c->arg[VALUES2]);
    free_array(c->arg[OUT]);
    c->arg[VALUES2] = new_array(CPRIM_U8, c->count, sources, 1, false);
    c->arg[OUT] = new_array(CPRIM_U8, c->count, destinations, 2, false);
    batch_copy.generate(c);
    return c;
}

static void check_route(cprim_backend asked, memory tables, memory sources, memory destinations)
{
    bool on_cpu = asked == CPRIM_BACKEND_CPU || (asked == CPRIM_BACKEND_DEFAULT && tables == HOST &&
                                                 sources == HOST && destinations == HOST);
    if (!on_cpu && tables == DEVICE && (sources != DEVICE || destinations != DEVICE))
        return;
    uint64_t before = stats().cpu_calls;
    call *c = with_buffers_in(tables, sources, destinations);
    check(c);
    EXPECT(stats().cpu_calls - before == on_cpu);
    release(c);
}

static void buffers_anywhere(void)
{
    for (cprim_backend asked = CPRIM_BACKEND_DEFAULT; asked <= backend; asked = next_choice(asked)) {
        use_context((cprim_context_options){.backend = asked});
        for (memory tables = HOST; tables <= PINNED; tables++)
            for (memory sources = HOST; sources <= PINNED; sources++)
                for (memory destinations = HOST; destinations <= PINNED; destinations++)
                    check_route(asked, tables, sources, destinations);
    }
}

/* One side's buffers lie in two memories, of which each backend reaches one. */
static void mixed_buffers(void)
{
    for (cprim_backend asked = CPRIM_BACKEND_DEFAULT; asked <= CPRIM_BACKEND_CPU; asked++) {
        use_context((cprim_context_options){.backend = asked});
        array *device = new_array(CPRIM_U8, 40, DEVICE, 0, false);
        uint8_t host[40] = "0123456789abcdefghij", *there = device->data;
        uint8_t *sources[] = {host, there, host + 10, there + 10},
                *destinations[] = {there + 20, there + 30, host + 20, host + 30};
        upload_array(device);
        EXPECT_OK(cprim_batch_copy(context, CPRIM_POINTERS(sources, 4), CPRIM_POINTERS(destinations, 4),
                                   CPRIM_IN(((int[]){10, 10, 10, 10}), 4), nullptr));
        EXPECT(!memcmp(host + 20, "abcdefghij", 10) && !memcmp(host + 30, device->model + 10, 10));
        memcpy(device->model + 20, host, 10);
        memcpy(device->model + 30, device->model, 10);
        compare_array(device, "the device's buffers");
        free_array(device);
    }
}

/* Without verify mode, the GPU would follow the pointer. */
static void verify_finds_a_stray_buffer(void)
{
    use_context((cprim_context_options){.verify = true});
    call *c = with_buffers_in(DEVICE, HOST, DEVICE);
    check_refused(c, CPRIM_ERROR_ARGUMENT, "buffer");
    release(c);
}

static void live_counts(void)
{
    sweep_live((call){&run_length_decode, CPRIM_U32, .other = CPRIM_I32, .shape = POWER_LAW});
    sweep_live((call){&batch_copy, CPRIM_U8, .other = CPRIM_U64, .shape = POWER_LAW});
}

static const point points[] = {
    {"small cases, and tables that do not suit", known_answers, 0},
    {"runs and buffers of every shape", shapes, 0},
    {"opaque items", opaque_items, 0},
    {"each short size between each two alignments", alignments, 0},
    {"large totals", large, 0},
    {"negative and overflowing lengths", bad_lengths, 0},
    {"a decode into too short an output", short_outputs, 0},
    {"a null buffer", null_buffers, 0},
    {"tables, sources and destinations in any memories", buffers_anywhere, GPU_ONLY},
    {"buffers in two memories at once", mixed_buffers, GPU_ONLY},
    {"verify mode refuses a host buffer that a queued call would meet", verify_finds_a_stray_buffer,
     GPU_ONLY | NO_KERNELS},
    {"live counts", live_counts, 0},
};
TEST_MAIN(points)
