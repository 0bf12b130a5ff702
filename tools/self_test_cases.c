#include "self_test_cases.h"

#include <cprim/define.h>

#define FIRST(array, n) ((typeof(array)){.data = (array).data, .count = (n), .type = (array).type})
#define N p->keys.count
#define BELOW(value) cprim_compared(CPRIM_LESS, value)

/* X(primitive, answer, the arguments between the context and the options) */
// clang-format off
#define PLAIN_CASES(X) \
    X(reduce, "30||", p->keys, r->keys, CPRIM_SUM) \
    X(argmin, "1|2|", p->keys, r->words, r->keys) \
    X(argmax, "9|5|", p->keys, r->words, r->keys) \
    X(segmented_reduce, "0 6 24||", p->keys, p->segments, r->keys, CPRIM_SUM) \
    X(segmented_argmin, "_ 3 1|-1 0 0|", p->keys, p->segments, r->words, r->keys) \
    X(segmented_argmax, "_ 3 9|-1 0 3|", p->keys, p->segments, r->words, r->keys) \
    X(reduce_by_key, "3 1 4 9 1 5|21 12 27 15 16 17|6", \
      p->keys, p->values, r->keys, r->words, r->counts, CPRIM_SUM) \
    X(inclusive_scan, "3 6 7 11 15 24 25 30||", p->keys, r->keys, CPRIM_SUM) \
    X(exclusive_scan, "0 3 6 7 11 15 24 25||", p->keys, r->keys, CPRIM_SUM) \
    X(segmented_scan, "3 6 1 5 9 18 19 24||", p->keys, p->segments, r->keys, CPRIM_SUM) \
    X(scan_by_key, "|10 21 12 13 27 15 16 17|", p->keys, p->values, r->words, CPRIM_SUM) \
    X(adjacent_difference, "3 0 -2 3 0 5 -8 4||", p->keys, r->keys) \
    X(sort, "1 1 3 3 4 4 5 9||", p->keys, r->keys) \
    X(sort_pairs, "1 1 3 3 4 4 5 9|12 16 10 11 13 14 17 15|", p->keys, p->values, r->keys, r->words) \
    X(argsort, "1 1 3 3 4 4 5 9|2 6 0 1 3 4 7 5|", p->keys, r->words, r->keys) \
    X(segmented_sort, "3 3 1 1 4 4 5 9||", p->keys, p->segments, r->keys) \
    X(segmented_sort_pairs, "3 3 1 1 4 4 5 9|10 11 12 16 13 14 17 15|", \
      p->keys, p->values, p->segments, r->keys, r->words) \
    X(segmented_argsort, "3 3 1 1 4 4 5 9|0 1 0 4 1 2 5 3|", p->keys, p->segments, r->words, r->keys) \
    X(topk, "9 5 4|5 7 3|", p->keys, r->keys, r->words, 3 + N / 32) \
    X(topk_pairs, "9 5 4|15 17 13|", p->keys, p->values, r->keys, r->words, 3 + N / 1024) \
    X(segmented_topk, "_ _ 3 3 9 5|-1 -1 0 1 3 5|", p->keys, p->segments, r->keys, r->words, 2) \
    X(segmented_topk_pairs, "_ _ 3 3 9 5|_ _ 10 11 15 17|", \
      p->keys, p->values, p->segments, r->keys, r->words, 2) \
    X(merge, "1 1 1 1 3 3 3 3 4 4 5 9||", p->sorted, FIRST(p->sorted, N / 2), r->keys) \
    X(merge_pairs, "1 1 1 1 3 3 3 3 4 4 5 9|10 11 1 6 12 13 3 0 14 15 16 17|", \
      p->sorted, p->values, FIRST(p->sorted, N / 2), FIRST(p->places, N / 2), r->keys, r->words) \
    X(lower_bound, "|2 2 0 4 4 7 0 6|", p->sorted, p->keys, r->words) \
    X(upper_bound, "|4 4 2 6 6 8 2 7|", p->sorted, p->keys, r->words) \
    X(segmented_lower_bound, "|2 2 0 2 2 5 0 4|", p->sorted, p->segments, p->keys, p->segments, r->words) \
    X(segmented_upper_bound, "|2 2 0 4 4 6 0 5|", p->sorted, p->segments, p->keys, p->segments, r->words) \
    X(select, "3 3 1 1|0 1 2 6|4", p->keys, BELOW(p->mid), r->keys, r->words, r->counts) \
    X(partition, "3 3 1 9 1 5 4 4||6", p->keys, cprim_flagged(p->flags), r->keys, CPRIM_NO_OUT, r->counts) \
    X(partition3, "3 3 1 1 4 4 5 9||4 3", \
      p->keys, BELOW(p->mid), BELOW(p->high), r->keys, CPRIM_NO_OUT, CPRIM_NO_OUT, r->counts) \
    X(find, "|5|", p->keys, cprim_compared(CPRIM_EQUAL, p->high), r->words) \
    X(unique, "3 1 4 9 1 5||6", p->keys, r->keys, r->counts) \
    X(unique_by_key, "3 1 4 9 1 5|10 12 13 15 16 17|6", p->keys, p->values, r->keys, r->words, r->counts) \
    X(run_length_encode, "3 1 4 9 1 5|2 1 2 1 1 1|6", p->keys, r->keys, r->words, CPRIM_NO_OUT, r->counts) \
    X(run_length_decode, "3 1 1 4 9 9 5||7", p->keys, p->lengths, r->keys, r->counts) \
    X(histogram_even, "|2 4 1 0|", p->keys, FIRST(r->words, 4 + N / 512), p->low, p->high) \
    X(histogram_edges, "|0 2 0 2 0 2 1|", p->keys, p->sorted, FIRST(r->words, N - 1)) \
    X(transform, "2 2 -2 1 0 5 -4 -4||", p->keys, p->sorted, r->keys, CPRIM_SUBTRACT) \
    X(fill, "4 4 4 4 4 4 4 4||", p->mid, FIRST(r->keys, N)) \
    X(iota, "0 1 2 3 4 5 6 7||", FIRST(r->keys, N)) \
    X(gather, "3 1 4 3 9 1 5 4||", p->keys, p->places, r->keys) \
    X(scatter, "4 3 9 1 5 4 3 1||", p->keys, p->places, r->keys)

CPRIM_CODE(code, static int32_t add_and_one(int32_t a, int32_t b) { return a + b + 1; });
// clang-format on
CPRIM_OPERATOR(code, add_and_one, int32_t, -1);

#define DEFINE_RUN(primitive, answer, ...)                                                                   \
    static cprim_status run_##primitive(cprim_context *ctx, const problem *p, const results *r)              \
    {                                                                                                        \
        return cprim_##primitive(ctx, __VA_ARGS__, nullptr);                                                 \
    }
PLAIN_CASES(DEFINE_RUN)

/* Moves the first third of the values to the end. */
static cprim_status run_batch_copy(cprim_context *ctx, const problem *p, const results *r)
{
    uint64_t sizes[] = {N / 3, N - N / 3};
    const int32_t *values = p->values.data, *sources[] = {values, values + sizes[0]};
    int32_t *words = r->words.data, *destinations[] = {words + sizes[1], words};
    return cprim_batch_copy(ctx, CPRIM_POINTERS(sources, 2), CPRIM_POINTERS(destinations, 2),
                            CPRIM_IN(sizes, 2), &(cprim_batch_copy_options){.item_bytes = sizeof *values});
}

static cprim_status run_user_operator(cprim_context *ctx, const problem *p, const results *r)
{
    return cprim_inclusive_scan(ctx, p->values, r->words, CPRIM_USER_OP,
                                &(cprim_scan_options){.function = CPRIM_FUNCTION(add_and_one)});
}

#define ROW(primitive, answer, ...) {#primitive, run_##primitive, answer, false},
const test_case test_cases[] = {
    PLAIN_CASES(ROW) // and those with options:
    {"batch_copy", run_batch_copy, "|12 13 14 15 16 17 10 11|", false},
    {"a user's operator", run_user_operator, "|10 22 35 49 64 80 97 115|", true},
};
const size_t test_case_count = sizeof test_cases / sizeof *test_cases;
