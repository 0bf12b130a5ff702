/* Scratch memory: a caller's buffer, an allocator, and trimming. */
#include "harness/harness.h"

#define COUNT shrunk(on_standin() ? 50021 : 150001)

static size_t query(call spec)
{
    spec.where = NOWHERE;
    call *c = create(spec);
    size_t need = need_of(c);
    release(c);
    return need;
}

static void pipeline_query(void)
{
    size_t largest = 0, need = SIZE_MAX;
    for (EACH_SAMPLE(sample)) {
        size_t own = query(sized(*sample, COUNT));
        largest = own > largest ? own : largest;
    }

    EXPECT_STATUS(cprim_workspace_query_end(context, &need), CPRIM_ERROR_ARGUMENT);
    EXPECT_OK(cprim_workspace_query_begin(context));
    for (EACH_SAMPLE(sample)) {
        call *c = create(sized(*sample, COUNT));
        upload(c);
        EXPECT_OK(run(c));
        for (slot s = OUT; s < SLOTS; s++)
            if (c->arg[s])
                compare_array(c->arg[s], "an output, in a query,");
        release(c);
    }
    int from = 1, to = 2;
    EXPECT_STATUS(cprim_synchronize(context), CPRIM_ERROR_ARGUMENT);
    EXPECT_STATUS(cprim_copy(context, CPRIM_IN(&from, 1), CPRIM_OUT(&to, 1)), CPRIM_ERROR_ARGUMENT);
    EXPECT_OK(cprim_workspace_query_end(context, &need));
    if (!EXPECT(need == largest && to == 2))
        return;

    /* Each call inherits what the last one left in the buffer. */
    array *buffer = new_workspace(need, 1);
    EXPECT_OK(cprim_workspace_set(context, buffer->data, need));
    for (EACH_SAMPLE(sample))
        check_case(sized(*sample, COUNT));
    compare_array(buffer, "the workspace");
    free_array(buffer);
}

static void exactly_the_need(void)
{
    for (EACH_SAMPLE(sample))
        for (int round = 0; round < 3; round++) {
            call spec = sized(*sample, random_size(COUNT / 3));
            spec.flags |= WORKSPACE;
            check_varied(spec);
        }
}

static void one_byte_under(void)
{
    for (EACH_SAMPLE(sample)) {
        call *c = prepare(sized(*sample, COUNT));
        size_t need = need_of(c);
        if (need) {
            char size[24];
            snprintf(size, sizeof size, "%zu", need);
            array *buffer = new_workspace(need - 1, 0);
            buffer->unspecified = false;
            EXPECT_OK(cprim_workspace_set(context, buffer->data, need - 1));
            check_refused(c, CPRIM_ERROR_WORKSPACE, size);
            EXPECT_OK(cprim_workspace_set(context, nullptr, 0));
            compare_array(buffer, "the workspace");
            free_array(buffer);
        }
        check(c);
        release(c);
    }
}

typedef struct lender {
    bool broke;
    unsigned requests, on_loan;
    array *loans[8];
} lender;

static void *lend(void *user, size_t bytes, void *stream)
{
    (void)stream;
    lender *l = user;
    l->requests++;
    if (l->broke || l->on_loan == LENGTH(l->loans))
        return nullptr;
    return (l->loans[l->on_loan++] = new_workspace(bytes, 3))->data;
}

/* The comparison waits for the default stream, which makes this allocator stream-ordered. */
static void take_back(void *user, void *pointer, size_t bytes, void *stream)
{
    (void)stream;
    lender *l = user;
    for (unsigned i = 0; i < l->on_loan; i++)
        if (l->loans[i]->data == pointer) {
            EXPECT(l->loans[i]->count == bytes);
            compare_array(l->loans[i], "the allocator's block");
            free_array(l->loans[i]);
            l->loans[i] = l->loans[--l->on_loan];
            return;
        }
    fail("a pointer that was not on loan was released");
}

static void allocator(void)
{
    unsigned borrowers = 0, needy = 0;
    for (EACH_SAMPLE(sample)) {
        call spec = sized(*sample, COUNT), on_buffer = spec;
        needy += query(spec) > 0;
        lender l = {0};
        EXPECT_OK(cprim_workspace_set_allocator(context, &(cprim_allocator){lend, take_back, &l}));
        check_case(spec);
        EXPECT(l.on_loan == 0);
        if (l.requests) {
            borrowers++;
            l.broke = true;
            call *c = prepare(spec);
            upload(c);
            EXPECT_STATUS(run(c), CPRIM_ERROR_MEMORY);
            release(c);
        }
        /* A buffer comes before the allocator, and NULL goes back to the pool. */
        l.requests = 0;
        on_buffer.flags |= WORKSPACE;
        check_case(on_buffer);
        EXPECT_OK(cprim_workspace_set_allocator(context, nullptr));
        check_case(spec);
        EXPECT(l.requests == 0);
    }
    EXPECT(borrowers > 0 || needy == 0);
}

static void trim(void)
{
    for (EACH_SAMPLE(sample)) {
        call *c = prepare(sized(*sample, COUNT));
        upload(c);
        EXPECT_OK(run(c));
        EXPECT_OK(cprim_workspace_trim(context));
        expect_results(c);
        release(c);
    }
}

static const point points[] = {
    {"one query sizes a pipeline, and runs nothing", pipeline_query, 0},
    {"exactly the need is enough", exactly_the_need, 0},
    {"one byte under the need fails and names it", one_byte_under, 0},
    {"a caller's allocator", allocator, 0},
    {"trimming spares queued work", trim, 0},
};
TEST_MAIN(points)
