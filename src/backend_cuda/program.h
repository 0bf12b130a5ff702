/* The text of a program that is compiled at run time: one kernel, with users' functions in it. */
#ifndef CPRIM_CUDA_PROGRAM_H
#define CPRIM_CUDA_PROGRAM_H

#include "core/call.h"

typedef struct cprim_program {
    const char *module, *family, *arguments;           /* as in a row of instances.h */
    const cprim_function *functions[CPRIM_DUTY_COUNT]; /* those that the arguments name */
} cprim_program;

/* What template arguments call each duty's function. */
extern const char *const cprim_duty_names[CPRIM_DUTY_COUNT];

/* Each returns text from malloc, or NULL. The kernel's name is cprim_FAMILY_VARIANT. */
char *cprim_write_program(const cprim_program *program, const char *variant);
char *cprim_name_functions(const cprim_program *program); /* with where each was written, for messages */

#endif
