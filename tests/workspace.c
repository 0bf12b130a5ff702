/* Scratch memory: queries, the bound, a caller's buffer, an allocator, and trimming. */
#include "harness/harness.h"

enum { COUNT = 150001 };

static size_t query(call spec)
{
    spec.where = NOWHERE;
    call *c = create(spec);
    size_t need = need_of(c);
    release(c);
    return need;
}

/* As cprim_workspace_bound counts them. */
static size_t item_bytes(const call *c)
{
    size_t key = size_of(c->type), result = size_of(c->result);
    if (c->primitive->variations & (DESCENDING | SMALLEST))
        return key + size_of(c->primitive == &merge_pairs ? c->other : c->result);
    return key > result ? key : result;
}

static void needs(void)
{
    for (EACH_SAMPLE(sample)) {
        size_t item = item_bytes(sample), previous = 0;
        uint64_t most = sample->result == CPRIM_I32 || sample->result == CPRIM_U32 ? INT32_MAX : 1ull << 39;
        for (uint64_t count = 0; count < most; count += 1 + random_below(count / 8 + 1)) {
            call spec = sized(*sample, count);
            size_t need = query(spec);
            if (need < previous || need > cprim_workspace_bound(count + spec.other_count, item))
                fail("%s of %" PRIu64 " items needs %zu bytes, after %zu for fewer", sample->primitive->name,
                     count, need, previous);
            previous = need;
        }
    }
    EXPECT(stats().kernel_launches == 0);
}

static void check_sort_promise(call spec)
{
    bool by_index = spec.primitive->variations & NO_KEYS;
    double key = (double)size_of(spec.type);
    double item = 1.1 * (key + (double)size_of(spec.result)) + (by_index ? key : 0);
    for (uint64_t count = 1000; count <= INT32_MAX; count += count / 2) {
        size_t need = query(sized(spec, count));
        if ((double)need > (1 << 24) + item * (double)count)
            fail("%s of %" PRIu64 " %s, each with %zu bytes, needs %zu", spec.primitive->name, count,
                 type_name(spec.type), size_of(spec.result), need);
    }
}

static void sort_promise(void)
{
    for (EACH_TYPE(type))
        for (int segmented = 0; segmented < 2; segmented++) {
            const primitive *const *family = segmented ? segmented_sorts : sorts;
            check_sort_promise((call){family[0], type, .other = CPRIM_I64});
            for (EACH(value, opaque_types))
                check_sort_promise((call){family[1], type, *value, .other = CPRIM_I64});
            for (EACH(index, index_types)) {
                check_sort_promise((call){family[2], type, *index, .other = CPRIM_I64});
                check_sort_promise((call){family[2], type, *index, CPRIM_I64, .flags = NO_KEYS});
            }
        }
}

static void bound(void)
{
    EXPECT(cprim_workspace_bound(0, 4) == 1 << 25);
    EXPECT(cprim_workspace_bound(1000, 16) == (1 << 25) + 50000);
    EXPECT(cprim_workspace_bound(UINT64_MAX / 8, 8) == SIZE_MAX);
    EXPECT(cprim_workspace_bound(2, SIZE_MAX / 2) == SIZE_MAX);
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
            EXPECT_OK(cprim_workspace_set(context, NULL, 0));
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
        return NULL;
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
        EXPECT_OK(cprim_workspace_set_allocator(context, NULL));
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
    {"the need never shrinks as counts grow, and the bound covers it", needs, NO_KERNELS},
    {"a sort needs little more than a copy of its items", sort_promise, NO_KERNELS},
    {"the bound is the documented formula", bound, CPU_ONLY},
    {"one query sizes a pipeline, and runs nothing", pipeline_query, 0},
    {"one byte under the need fails and names it", one_byte_under, 0},
    {"a caller's allocator", allocator, 0},
    {"trimming spares queued work", trim, 0},
};
TEST_MAIN(points)
