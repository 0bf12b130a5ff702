/* How verify mode judges an unsorted top-k. A GPU cannot be told what to get wrong, so this calls the core.
 */
#include "core/unsorted.h"

#include "harness/harness.h"

enum { K = 3, PLACES = 2 * K, NONE = -1 };

typedef struct results {
    int32_t keys[PLACES], values[PLACES];
} results;

/* Of two segments, the second with only two items. */
static cprim_call call_with(results *r)
{
    static int32_t offsets[] = {0, 5, 7};
    return (cprim_call){.present = CPRIM_BIT(CPRIM_ROLE_OFFSETS) | CPRIM_BIT(CPRIM_ROLE_OUT) |
                                   CPRIM_BIT(CPRIM_ROLE_OUT_VALUES),
                        .segmented = true,
                        .segment_count = 2,
                        .k = K,
                        .operands = {[CPRIM_ROLE_IN] = {.count = 7},
                                     [CPRIM_ROLE_OFFSETS] = {.data = offsets, .type = CPRIM_I32},
                                     [CPRIM_ROLE_OUT] = {.data = r->keys, .type = CPRIM_I32},
                                     [CPRIM_ROLE_OUT_VALUES] = {.data = r->values, .type = CPRIM_I32}}};
}

static int first_difference(results from_gpu)
{
    results from_cpu = {{9, 8, 8, 5, 4, 0}, {1, 2, 3, 4, 5, 0}};
    cprim_call cpu_call = call_with(&from_cpu), gpu_call = call_with(&from_gpu);
    EXPECT(cprim_match_unsorted(&cpu_call, &gpu_call));
    for (int i = 0; i < PLACES; i++)
        if (from_cpu.keys[i] != from_gpu.keys[i] || from_cpu.values[i] != from_gpu.values[i])
            return i;
    return NONE;
}

static void any_order(void)
{
    EXPECT(first_difference((results){{9, 8, 8, 5, 4, 0}, {1, 2, 3, 4, 5, 0}}) == NONE);
    EXPECT(first_difference((results){{8, 9, 8, 4, 5, 0}, {3, 1, 2, 5, 4, 0}}) == NONE);
}

static void wrong_items(void)
{
    EXPECT(first_difference((results){{8, 9, 7, 5, 4, 0}, {3, 1, 2, 4, 5, 0}}) == 2); /* a loser */
    EXPECT(first_difference((results){{8, 8, 9, 5, 4, 0}, {3, 6, 1, 4, 5, 0}}) == 1); /* the wrong tie */
    EXPECT(first_difference((results){{8, 9, 8, 5, 4, 0}, {3, 1, 3, 4, 5, 0}}) == 2); /* a winner twice */
    EXPECT(first_difference((results){{9, 8, 8, 4, 5, 0}, {1, 2, 3, 4, 5, 0}}) == 3); /* pairs torn apart */
    EXPECT(first_difference((results){{9, 8, 5, 8, 4, 0}, {1, 2, 4, 3, 5, 0}}) == 2); /* segments mixed */
    EXPECT(first_difference((results){{9, 8, 8, 5, 0, 4}, {1, 2, 3, 4, 0, 5}}) == 4); /* a hole */
    EXPECT(first_difference((results){{9, 8, 8, 5, 4, 4}, {1, 2, 3, 4, 5, 0}}) == 5); /* a stray write */
}

static const point points[] = {
    {"verify mode accepts a segment's winners in any order", any_order, CPU_ONLY},
    {"verify mode finds the first wrong winner", wrong_items, CPU_ONLY},
};
TEST_MAIN(points)
