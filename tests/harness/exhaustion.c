/* A GPU whose memory is all taken. */
#include "harness.h"

enum { MOST_BLOCKS = 4096, COUNT = 1 << 19 };

static size_t take_all_memory(void *blocks[MOST_BLOCKS])
{
    size_t count = 0;
    for (size_t bytes = (size_t)1 << 36; bytes >= 1 << 16 && count < MOST_BLOCKS;) {
        cprim_status status = cprim_alloc(context, &blocks[count], bytes);
        if (status == CPRIM_OK) {
            count++;
        } else {
            EXPECT_STATUS(status, CPRIM_ERROR_MEMORY);
            bytes /= 2;
        }
    }
    return count;
}

/* One call needs scratch, and the other room to stage its arrays. */
void check_exhaustion(void)
{
    static const call specs[] = {{&sort, CPRIM_U64, .count = COUNT, .keys = UNIFORM},
                                 {&reduce, CPRIM_U64, .op = CPRIM_SUM, .count = COUNT, .where = HOST}};
    static void *blocks[MOST_BLOCKS];
    for (EACH(spec, specs)) {
        call *c = prepare(*spec);
        upload(c);
        EXPECT_OK(cprim_workspace_trim(context));
        size_t count = take_all_memory(blocks);
        EXPECT_STATUS(run(c), CPRIM_ERROR_MEMORY);
        expect_message(context, "memory");
        while (count)
            EXPECT_OK(cprim_free(context, blocks[--count]));
        compare(c);
        check(c);
        release(c);
    }
}
