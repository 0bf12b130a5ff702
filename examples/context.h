/* The program's one cprim context. */
#ifndef EXAMPLES_CONTEXT_H
#define EXAMPLES_CONTEXT_H

#include <cprim/cprim.h>

extern cprim_context *ctx;

/* Exits with the context's message if a call has failed. */
void check(cprim_status status);

#endif
