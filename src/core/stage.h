/* Temporary copies of a call's arrays. The GPU is entered, and the copies are queued on its stream. */
#ifndef CPRIM_CORE_STAGE_H
#define CPRIM_CORE_STAGE_H

#include "core/context.h"

typedef enum cprim_stage_kind {
    CPRIM_STAGE_TO_GPU,
    CPRIM_STAGE_TO_CPU,
    CPRIM_STAGE_SNAPSHOT /* to the CPU, with outputs apart from the inputs that they replace */
} cprim_stage_kind;

typedef struct cprim_stage {
    cprim_call call; /* pointing at the copies */
    cprim_stage_kind kind;
    cprim_roles roles, owned;
} cprim_stage;

/* Makes room for the arrays in roles, and copies those that the call reads or only partly writes.
 * cprim_stage_free follows, whatever the result. */
bool cprim_stage_in(cprim_context *ctx, cprim_stage *stage, const cprim_call *call, cprim_roles roles,
                    cprim_stage_kind kind);

/* Copies the staged outputs back to the original call's. */
bool cprim_stage_out(cprim_context *ctx, const cprim_stage *stage, const cprim_call *call);

void cprim_stage_free(cprim_context *ctx, cprim_stage *stage);

#endif
