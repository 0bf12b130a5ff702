/* Users' maps and computed inputs. */
#include "harness/user.h"

/* clang-format off */
CPRIM_CODE(code,
    typedef struct { uint8_t red, green, blue; } colour;
    typedef struct { int64_t low, high, step; } ramp;
    static double brightness(colour c) { return 0.25 * c.red + 0.5 * c.green + 0.25 * c.blue; }
    static colour dimmed(colour c, uint16_t by)
    {
        c.green = (uint8_t)(c.green * by >> 16);
        return c;
    }

    static uint64_t counting(uint64_t i) { return i; }
    static float product(uint64_t i, const float *values, const uint32_t *columns, const float *x)
    {
        return values[i] * x[columns[i]];
    }
    static int64_t everything(uint64_t i, ramp r, const colour *colours, uint8_t shift, const int16_t *weights, double scale, const ramp *ramps)
    {
        return r.low + (int64_t)i * r.step + (colours[i % 2].blue << shift) + (int64_t)(weights[i] * scale) + ramps->high;
    }
);
/* clang-format on */
CPRIM_MAP(code, brightness, double, colour);
CPRIM_MAP(code, dimmed, colour, colour, uint16_t);
CPRIM_INPUT(code, counting, uint64_t);
CPRIM_INPUT(code, product, float, CPRIM_ARRAY(float), CPRIM_ARRAY(uint32_t), CPRIM_ARRAY(float));
CPRIM_INPUT(code, everything, int64_t, CPRIM_VALUE(ramp), CPRIM_ARRAY(colour), CPRIM_VALUE(uint8_t),
            CPRIM_ARRAY(int16_t), CPRIM_VALUE(double), CPRIM_ARRAY(ramp));

static void maps(void)
{
    sweep_user((call){&user_transform, CPRIM_OPAQUE(3), .function = CPRIM_FUNCTION(brightness)});
    sweep_user((call){&user_transform, CPRIM_OPAQUE(3), .function = CPRIM_FUNCTION(dimmed)});
    for (EACH_ITEM(item, KIND(BYTES_128)))
        sweep_user((call){&user_transform, item->type, .function = item->combine});
}

static void written_out(void)
{
    for (EACH_ITEM(item, KIND(WORD) | KIND(BYTES_12)))
        sweep_user((call){&user_transform, item->type, .computation = item->reversed});
}

static call computing(const primitive *p, slot s)
{
    return (call){p,
                  CPRIM_U32,
                  .other = CPRIM_U32,
                  .op = CPRIM_SUM,
                  .computation = user_items[WORD].reversed,
                  .computed_slot = s};
}

static void any_input(void)
{
    sweep_user(computing(&sort_pairs, VALUES));
    sweep_user(computing(&merge, IN2));
    sweep_user_sizes(computing(&adjacent_difference, IN));
    sweep_user_sizes(computing(&argmax, IN));
    check_case(sized(computing(&transform, IN2), 20011));
    check_varied(sized(computing(&segmented_reduce, OFFSETS), 20011));
    check_varied(sized(computing(&gather, IN2), 20011));
    if (backend == CPRIM_BACKEND_CPU)
        return;
    /* Verify mode reads these two calls' inputs as it compares. */
    use_context((cprim_context_options){.backend = backend, .verify = true});
    call repeating = sized(computing(&scatter, IN), 5003), unsorted = sized(computing(&topk, IN), 5003);
    repeating.flags = REPEATS;
    unsorted.flags = UNSORTED;
    unsorted.k = 100;
    check_case(repeating);
    check_case(unsorted);
}

static void built_in_folds(void)
{
    sweep_user(computing(&reduce, IN));
    sweep_user(computing(&exclusive_scan, IN));
    call rows = {&segmented_reduce, CPRIM_F32, .op = CPRIM_SUM, .computation = reversed_floats};
    sweep_user_segments(rows);
    if (on_standin())
        return;
    call widening = computing(&inclusive_scan, IN);
    widening.result = CPRIM_U64;
    sweep_user_sizes(widening);
    sweep_user_sizes(
        (call){&transform, CPRIM_F32, CPRIM_I16, .op = CPRIM_CONVERT, .computation = reversed_floats});
    widening.primitive = &reduce;
    sweep_user_sizes(widening);
    sweep_user_sizes((call){&reduce, CPRIM_F32, .op = CPRIM_MAX, .computation = reversed_floats});
}

static void user_folds(void)
{
    for (EACH_ITEM(item, KIND(BYTES_12))) {
        call spec = {&user_reduce, item->type, .function = item->combine, .computation = item->reversed};
        sweep_user(spec);
        if (on_standin())
            return;
        spec.primitive = &user_scan;
        sweep_user_sizes(spec);
        spec.primitive = &user_segmented_reduce;
        sweep_user_segments(spec);
        spec.primitive = &user_transform;
        sweep_user_sizes(spec);
    }
}

static size_t need_for(call spec)
{
    spec.where = NOWHERE;
    call *c = create(sized(spec, 1 << 24));
    size_t need = need_of(c);
    release(c);
    return need;
}

static void no_temporaries(void)
{
    static const primitive *const fusing[] = {&reduce, &segmented_reduce, &inclusive_scan, &exclusive_scan};
    const size_t input_bytes = 4 << 24;
    for (EACH(p, fusing))
        EXPECT(need_for(computing(*p, IN)) < input_bytes / 50);
    const user_item *word = &user_items[WORD];
    EXPECT(need_for((call){&user_reduce, CPRIM_U32, .function = word->combine,
                           .computation = word->reversed}) < input_bytes / 50);
    EXPECT(need_for((call){&user_transform, CPRIM_U32, .computation = word->reversed}) == 0);
    EXPECT(need_for(computing(&merge, IN)) >= input_bytes);
}

static void parameters(void)
{
    uint64_t indices[3];
    cprim_computation none = {.function = CPRIM_FUNCTION(counting)};
    EXPECT_OK(cprim_transform(context, cprim_computed(&none, 3), CPRIM_NO_IN, CPRIM_OUT(indices, 3),
                              CPRIM_CONVERT, nullptr));
    EXPECT(indices[0] == 0 && indices[1] == 1 && indices[2] == 2);

    const ramp ramps[] = {{0, 1000000, 0}, {5, 0, 10}};
    const colour colours[] = {{0, 0, 1}, {0, 0, 2}};
    const int16_t weights[] = {-2000, 4000, 6000};
    array *scale = home_copy(CPRIM_IN(&(double){0.5}, 1)); /* a value may lie on the device */
    cprim_computation six = {CPRIM_FUNCTION(everything),
                             {CPRIM_IN_STRUCTS(&ramps[1], 1), CPRIM_IN_STRUCTS(colours, 2),
                              CPRIM_IN(&(uint8_t){7}, 1), CPRIM_IN(weights, 3), in_of(scale),
                              CPRIM_IN_STRUCTS(ramps, 1)}};
    int64_t got[3];
    EXPECT_OK(cprim_transform(context, cprim_computed(&six, 3), CPRIM_NO_IN, CPRIM_OUT(got, 3), CPRIM_CONVERT,
                              nullptr));
    EXPECT(got[0] == 999133 && got[1] == 1002271 && got[2] == 1003153);
    free_array(scale);
}

static void matrix_times_vector(void)
{
    const uint32_t offsets[] = {0, 2, 2, 5}, columns[] = {0, 2, 0, 1, 2};
    const float values[] = {1, 2, 3, 4, 5}, x[] = {1, 10, 100};
    float y[3];
    cprim_computation terms = {CPRIM_FUNCTION(product),
                               {CPRIM_IN(values, 5), CPRIM_IN(columns, 5), CPRIM_IN(x, 3)}};
    EXPECT_OK(cprim_segmented_reduce(context, cprim_computed(&terms, 5), cprim_offsets(CPRIM_IN(offsets, 4)),
                                     CPRIM_OUT(y, 3), CPRIM_SUM, nullptr));
    EXPECT(y[0] == 201 && y[1] == 0 && y[2] == 543);
}

static void bindings(void)
{
    cprim_function bound = without_loops(user_items[WORD].reversed);
    sweep_user_sizes((call){&reduce, CPRIM_U32, .op = CPRIM_SUM, .computation = &bound});
}

static const point points[] = {
    {"maps of one and two operands", maps, 0},
    {"computed inputs, written out", written_out, 0},
    {"any input of any primitive may be computed", any_input, 0},
    {"computed inputs of built-in folds", built_in_folds, 0},
    {"computed inputs of users' operators", user_folds, 0},
    {"fused inputs take no temporary", no_temporaries, NO_KERNELS},
    {"inputs with no parameters, and with six", parameters, 0},
    {"a sparse matrix times a vector", matrix_times_vector, 0},
    {"an input without loops, as bindings give it", bindings, CPU_ONLY},
};
TEST_MAIN(points, FUNCTIONS)
