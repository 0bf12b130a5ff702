/* Lower and upper bound, whole and in segments. */
#include "harness/harness.h"

static call any_search(bool segmented)
{
    static const primitive *const searches[] = {&lower_bound, &upper_bound, &segmented_lower_bound,
                                                &segmented_upper_bound};
    return (call){searches[2 * segmented + one_in(2)], CPRIM_I8 + random_below(CPRIM_F64), PICK(index_types),
                  PICK(index_types), .keys = (key_distribution)random_below(DISTRIBUTIONS)};
}

static call whole(uint64_t needles, uint64_t items)
{
    call spec = any_search(false);
    spec.count = needles;
    spec.other_count = items;
    return spec;
}

static void known_answers(void)
{
    float sorted[] = {-INFINITY, -0.0F, 0.0F, 1, 1, NAN, -NAN},
          needles[] = {NAN, 0.0F, -0.0F, 1, -INFINITY, 2};
    int32_t found[6];
    EXPECT_OK(
        cprim_lower_bound(context, CPRIM_IN(sorted, 7), CPRIM_IN(needles, 6), CPRIM_OUT(found, 6), nullptr));
    EXPECT(!memcmp(found, (int32_t[]){5, 1, 1, 3, 0, 5}, sizeof found));
    EXPECT_OK(
        cprim_upper_bound(context, CPRIM_IN(sorted, 7), CPRIM_IN(needles, 6), CPRIM_OUT(found, 6), nullptr));
    EXPECT(!memcmp(found, (int32_t[]){7, 3, 3, 5, 1, 5}, sizeof found));

    uint32_t rows[] = {1, 3, UINT32_MAX, 2, 2, 8}, sought[] = {UINT32_MAX, 0, 7, 2, 9, 7};
    EXPECT_OK(cprim_segmented_upper_bound(context, CPRIM_IN(rows, 6), cprim_rows(2, 3, 0),
                                          CPRIM_IN(sought, 6), cprim_rows(2, 2, 3), CPRIM_OUT(found, 6),
                                          nullptr));
    EXPECT(!memcmp(found, (int32_t[]){3, 0, -1, 2, 3, -1}, sizeof found));

    const cprim_search_options absolute = {.absolute_indices = true};
    EXPECT_OK(cprim_segmented_lower_bound(context, CPRIM_IN(rows, 6), cprim_rows(3, 0, 3),
                                          CPRIM_IN(sought, 6), cprim_rows(3, 2, 0), CPRIM_OUT(found, 6),
                                          &absolute));
    EXPECT(!memcmp(found, (int32_t[]){0, 0, 3, 3, 6, 6}, sizeof found));
    EXPECT(cprim_segmented_lower_bound(context, CPRIM_IN(rows, 6), cprim_rows(3, 0, 4), CPRIM_IN(sought, 6),
                                       cprim_rows(3, 2, 0), CPRIM_OUT(found, 6), &absolute) != CPRIM_OK);
}

static void types_and_keys(void)
{
    for (EACH_TYPE(type))
        for (key_distribution keys = 0; keys < DISTRIBUTIONS; keys++) {
            call spec = whole(random_size(3000), one_in(2) ? random_size(7000) : 7000 + random_below(8000));
            spec.type = type;
            spec.keys = keys;
            check_varied(spec);
        }
}

static void sizes(void)
{
    for (uint64_t power = 1; power <= 1 << 14; power *= 2)
        for (uint64_t count = power - 1; count <= power + 1; count++) {
            check_varied(whole(count, random_size(20000)));
            check_varied(whole(random_size(2000), count));
        }
}

/* Few needles among many items leave the most to do after the sample, and many among few the least. */
static void large(void)
{
    for (int round = 0; round < 6; round++) {
        call spec = whole(2000, scaled(100000) + random_below(9000));
        spec.type = round % 2 ? CPRIM_U32 : spec.type;
        spec.keys = round < 4 ? UNIFORM : spec.keys;
        check_varied(spec);
    }
    check_varied(whole(on_real_gpu() ? 1500007 : 300007, 100));
    for (int round = 0; round < 2; round++)
        check_varied(whole(on_real_gpu() ? 1400009 : 140009, scaled(100003)));
}

static void unsorted(void)
{
    for (int round = 0; round < 30; round++) {
        call spec = any_search(round % 3 == 0);
        spec.count = random_size(5000);
        spec.other_count = round % 3 ? random_below(50000) : random_size(20);
        spec.k = random_below(50000);
        spec.flags = UNSORTED | AT_END;
        check_varied(spec);
    }
}

static call draw_segmented(void)
{
    call spec = any_search(true);
    spec.needle_form = (segment_form)random_below(FORMS);
    return spec;
}

static void segment_shapes(void)
{
    /* Needles, items and segments. */
    static const uint64_t counts[][3] = {{0, 0, 0},         {100, 9, 0},        {0, 5, 3001},
                                         {300, 300, 5003},  {4096, 4096, 4096}, {5003, 20011, 1009},
                                         {600, 40009, 200}, {9001, 30011, 3},   {5003, 9001, 1}};
    for (EACH(count, counts))
        for (int round = 0; round < 12; round++) {
            call spec = draw_segmented();
            spec.form = (segment_form)(round % FORMS);
            spec.shape = (segment_shape)(round % SHAPES);
            spec.count = (*count)[0];
            spec.k = (*count)[1];
            spec.other_count = (*count)[2];
            check_varied(spec);
        }
}

static void bad_offsets(void)
{
    static const slot offsets[] = {OFFSETS, ENDS, VALUES, VALUES2};
    for (int round = 0; round < 24; round++) {
        call spec = draw_segmented();
        spec.form = spec.needle_form = BY_RANGES;
        spec.count = round < 4 ? 0 : random_size(10000);
        spec.k = 1 + random_size(30000);
        spec.other_count = 1 + random_size(3000);
        spec.flags = AT_END;
        call *c = prepare(spec);
        array *spoilt = c->arg[offsets[round % 4]];
        if (round % 3 == 0)
            random_bytes(spoilt->model, bytes_of(spoilt));
        put_bits(spoilt, random_below(spoilt->count), round % 3 == 1 ? UINT64_MAX : 30002);
        check_fault_once(c);
        EXPECT((strstr(cprim_last_error(context), "needle_segments") != nullptr) == (round % 4 >= 2));
        release(c);
    }
}

static void refusals(void)
{
    int32_t x[4] = {0}, found[4];
    cprim_in in = CPRIM_IN(x, 4);
    cprim_out out = CPRIM_OUT(found, 4);
    EXPECT_STATUS(cprim_lower_bound(context, in, CPRIM_IN_AS(x, 4, CPRIM_U32), out, nullptr),
                  CPRIM_ERROR_ARGUMENT);
    expect_message(context, "needles");
    EXPECT_STATUS(
        cprim_segmented_lower_bound(context, in, cprim_rows(2, 2, 0), in, cprim_rows(4, 1, 0), out, nullptr),
        CPRIM_ERROR_ARGUMENT);
    expect_message(context, "needle_segments");
    EXPECT_STATUS(
        cprim_segmented_lower_bound(context, in, cprim_rows(2, 2, 0), in, cprim_rows(2, 3, 0), out, nullptr),
        CPRIM_ERROR_ARGUMENT);
    expect_message(context, "needle_segments");

    /* An index may be the count itself. */
    EXPECT_OK(cprim_workspace_query_begin(context));
    EXPECT_OK(cprim_upper_bound(context, CPRIM_IN(x, INT32_MAX), in, out, nullptr));
    EXPECT_STATUS(cprim_upper_bound(context, CPRIM_IN(x, 1U << 31), in, out, nullptr), CPRIM_ERROR_ARGUMENT);
    expect_message(context, "indices");
    EXPECT_OK(cprim_workspace_query_end(context, &(size_t){0}));
}

static void live_counts(void)
{
    sweep_live((call){&lower_bound, CPRIM_F32, CPRIM_I32, .keys = NORMAL});
}

static const point points[] = {
    {"zeros, NaNs, the highest key, gaps and empty rows", known_answers, 0},
    {"each type and distribution", types_and_keys, 0},
    {"sizes round powers of two", sizes, 0},
    {"large arrays", large, 0},
    {"an unsorted array leads nowhere outside it", unsorted, 0},
    {"segments of every form and shape", segment_shapes, 0},
    {"invalid offsets on either side", bad_offsets, 0},
    {"types, segments and indices that do not suit", refusals, NO_KERNELS},
    {"live counts", live_counts, 0},
};
TEST_MAIN(points)
