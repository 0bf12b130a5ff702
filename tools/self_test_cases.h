/* The self-test's calls: one for each primitive, with its answer for one small problem. */
#ifndef CPRIM_TOOLS_SELF_TEST_CASES_H
#define CPRIM_TOOLS_SELF_TEST_CASES_H

#include <cprim/cprim.h>

/* For n keys. The comments give the small problem. */
typedef struct problem {
    cprim_in keys;           /* 3 3 1 4 4 9 1 5 */
    cprim_in sorted;         /* 1 1 3 3 4 4 5 9 */
    cprim_in low, mid, high; /* 1, 4 and 9 */
    cprim_in values;         /* 10 11 12 13 14 15 16 17 */
    cprim_in places;         /* 1 6 3 0 5 2 7 4 */
    cprim_in lengths;        /* 0 1 2 0 1 2 0 1 */
    cprim_in flags;          /* set for the odd keys */
    cprim_segments segments; /* offsets 0 0 2 8 */
} problem;

typedef struct results {
    cprim_out keys;   /* 2n of the keys' type */
    cprim_out words;  /* 2n of i32 */
    cprim_out counts; /* 2 of i32 */
} results;

typedef struct test_case {
    const char *name;
    cprim_status (*run)(cprim_context *ctx, const problem *p, const results *r);
    const char *answer; /* "keys|words|counts", with _ for an item that is left untouched */
    bool is_optional;   /* a GPU may lack what it needs */
} test_case;

extern const test_case test_cases[];
extern const size_t test_case_count;

#endif
