/* The harness for users' functions. A call names them in its function, relation and computation. */
#ifndef TESTS_USER_H
#define TESTS_USER_H

#include "harness.h"

#include <cprim/define.h>

/* ---- user_functions.c: one function of each kind for each of these items ---- */

typedef enum item_kind { WORD, BYTES_3, BYTES_12, BYTES_24, BYTES_128, ITEM_KINDS } item_kind;

typedef struct user_item {
    cprim_type type;
    /* A group that does not commute, so every item and its place leave a mark. Its identity is a false one,
     * which spoils any result that it goes into. */
    const cprim_function *combine;
    const cprim_function *is_low, *is_odd; /* by the first byte, and by the second */
    const cprim_function *less;            /* by the first two bytes */
    const cprim_function *follows;         /* whether the first byte is one more than the one before */
    const cprim_function *reversed;        /* (i, items, last) gives items[last - i] */
} user_item;

extern const user_item user_items[ITEM_KINDS];
extern const cprim_function *const reversed_floats;

/* The stand-in takes seconds to compile each kernel, so it gets only the kinds in a set. */
#define KIND(name) (1U << (name))
#define EACH_ITEM(item, standin_kinds)                                                                       \
    const user_item *item = next_item(nullptr, standin_kinds);                                               \
    item;                                                                                                    \
    item = next_item(item, standin_kinds)
const user_item *next_item(const user_item *previous, unsigned standin_kinds);

/* A copy such as a binding would make: with a call, but no loops. */
cprim_function without_loops(const cprim_function *function);

/* f(a, b) by the function's call. The result may be an operand. */
void apply(const cprim_function *f, void *result, const void *a, const void *b);
bool holds(const cprim_function *f, const void *a, const void *b);

/* ---- user_fold.c, user_order.c and user_compact.c: primitives whose models are serial loops ---- */

enum { EXCLUSIVE = RIGHT, WITH_TOTAL = STEPPED, REPEATS_ONLY = REPEATS, JOINT_OUTPUT = SWAPPED };

/* By key, the keys have the type `other`; with no function, the values are words to sum. */
extern const primitive user_reduce, user_segmented_reduce, user_reduce_by_key;
extern const primitive user_scan, user_segmented_scan, user_scan_by_key;
extern const primitive user_difference, user_transform;
/* Values have the type `result`. */
extern const primitive user_sort, user_sort_pairs, user_argsort;
extern const primitive user_segmented_sort, user_segmented_sort_pairs, user_segmented_argsort;
extern const primitive user_merge, user_merge_pairs;
/* Of count needles among other_count items, whole or in rows. RIGHT asks for the upper bound. */
extern const primitive user_search, user_row_search;
extern const primitive user_find, user_select, user_partition, user_partition3;
extern const primitive user_unique, user_unique_by_key, user_run_length_encode;

void generate_bytes(array *a);
void generate_user_runs(array *keys, const cprim_function *equal); /* with NULL, of integers that are equal */
bool continues_run(const array *keys, const cprim_function *equal, uint64_t i);
void add_user_count(call *c, uint64_t count);

/* ---- user_sweeps.c ---- */

/* A typical call of each primitive that takes functions, without its size. The next use overwrites them. */
const call *user_samples(const user_item *item);
#define EACH_USER_SAMPLE(sample, item)                                                                       \
    const call *sample = user_samples(item);                                                                 \
    sample->primitive;                                                                                       \
    sample++

array *home_copy(cprim_in items);               /* uploaded, with its model */
void expect_items(array *a, const void *items); /* and frees the array */

void sweep_user_sizes(call spec);
/* Sizes; then staging, verify mode and graphs; and live counts if the primitive takes them. */
void sweep_user(call spec);
void sweep_user_segments(call spec);

#endif
