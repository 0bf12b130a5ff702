/* Differential fuzzing. Every choice comes from harness/random.c, so a seed or libFuzzer's bytes can make it.
 */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "../harness/user.h"

/* ---- draw.c ---- */

/* A valid call of any primitive, with about count items, and any types, options and layout. */
call draw_call(uint64_t count);
bool is_drawn(const primitive *p);
cprim_type draw_item_type(void);
bool has_functions(const call *c);

/* ---- spoil.c ---- */

void check_invalid_argument(call spec);
void check_invalid_data(call spec);

/* ---- cases.c ---- */

void use_random_context(void);
void fuzz_valid_call(void);
void fuzz_large_call(void);
void fuzz_invalid_argument(void);
void fuzz_invalid_data(void);

#endif
