/* Find. */
#include "harness/harness.h"

static void types(void)
{
    for (EACH_TYPE(type))
        for (cprim_test test = CPRIM_FLAGGED; test <= CPRIM_GREATER_EQUAL; test++)
            for (uint64_t i = scaled(1); i > 0; i--)
                check_varied((call){&find, type, PICK(index_types), .count = random_size(60000),
                                    .tests = {test}, .marks = one_in(2) ? HARDLY_ANY_MARKED : ANY_MARKING});
    check_varied((call){&find, CPRIM_OPAQUE(12), CPRIM_I64, .count = 5000, .marks = FEW_MARKED});
}

static void sizes(void)
{
    sweep_sizes((call){&find, CPRIM_U8, CPRIM_I32, .marks = NONE_MARKED});
    sweep_sizes((call){&find, CPRIM_F32, CPRIM_U64, .tests = {CPRIM_LESS}, .marks = HARDLY_ANY_MARKED});
}

/* One item passes, and then perhaps all those after it, which other blocks and threads find sooner. */
static void each_place(void)
{
    const uint64_t count = on_real_gpu() ? 6000000 : 300000;
    call *c = create((call){&find, CPRIM_I32, CPRIM_I64, .count = count, .tests = {CPRIM_NOT_EQUAL}});
    put_bits(c->arg[SCALAR], 0, 0);
    for (int i = 0; i < 16; i++) {
        uint64_t place = i == 0 ? count - 1 : i % 4 < 2 ? random_size(count - 1) : random_below(count);
        memset(c->arg[IN]->model, 0, bytes_of(c->arg[IN]));
        memset(item_at(c->arg[IN], place), 1, (i % 2 ? count - place : 1) * sizeof(int32_t));
        check(c);
    }
    /* A lone item at either end of a tile or of a thread's stretch. */
    for (uint64_t edge = 1024; edge < count; edge *= 2)
        for (uint64_t place = edge - 1; place <= edge; place++) {
            memset(c->arg[IN]->model, 0, bytes_of(c->arg[IN]));
            put_bits(c->arg[IN], place, 1);
            check(c);
        }
    release(c);
}

static void live_counts(void)
{
    sweep_live((call){&find, CPRIM_U32, CPRIM_I32, .tests = {CPRIM_GREATER}, .marks = NONE_MARKED});
    sweep_live((call){&find, CPRIM_U8, CPRIM_I64, .marks = HARDLY_ANY_MARKED});
}

static void refusals(void)
{
    const uint8_t *nowhere = nullptr;
    const cprim_type narrow[] = {CPRIM_I32, CPRIM_U32};
    const uint64_t most[] = {UINT64_C(1) << 31, UINT32_MAX};
    size_t need;
    EXPECT_OK(cprim_workspace_query_begin(context));
    for (int i = 0; i < 4; i++) {
        cprim_in in = CPRIM_IN(nowhere, most[i / 2] + i % 2);
        EXPECT_STATUS(
            cprim_find(context, in, cprim_flagged(in), CPRIM_OUT_AS(nullptr, 1, narrow[i / 2]), nullptr),
            i % 2 ? CPRIM_ERROR_ARGUMENT : CPRIM_OK);
    }
    EXPECT_OK(cprim_workspace_query_end(context, &need));
}

static const point points[] = {
    {"each type and test", types, 0},
    {"sizes round powers of two", sizes, 0},
    {"the first of several, wherever it lies", each_place, 0},
    {"live counts", live_counts, 0},
    {"too narrow an index is refused", refusals, NO_KERNELS},
};
TEST_MAIN(points)
