/* Users' functions in a call. Each check returns false once it has refused the call. */
#ifndef CPRIM_CORE_FUNCTION_H
#define CPRIM_CORE_FUNCTION_H

#include "core/context.h"

/* Functions are added before the arrays that they take, which may then be opaque. */

/* options->function, which goes with CPRIM_USER_OP and no other operator. */
bool cprim_add_user_op(cprim_context *ctx, cprim_call *call, const cprim_function *function);
/* options->less and options->equal, which may be NULL. */
bool cprim_add_comparator(cprim_context *ctx, cprim_call *call, const cprim_function *less);
bool cprim_add_equality(cprim_context *ctx, cprim_call *call, const cprim_function *equal);
/* Refuses a function in an options field that this primitive does not use. */
bool cprim_check_unused(cprim_context *ctx, const cprim_function *function, const char *name);

/* For cprim_add_condition and cprim_add_input, once the role's input has been added. */
bool cprim_add_predicate(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name,
                         const cprim_function *predicate);
bool cprim_add_computation(cprim_context *ctx, cprim_call *call, cprim_role role,
                           const cprim_computation *computation);

/* Whether a function of the call takes or fills the array. */
bool cprim_is_interpreted(const cprim_call *call, cprim_role role);

/* That each array has the type that its functions declare, and outside a query their alignment. */
bool cprim_check_functions(cprim_context *ctx, const cprim_call *call);

/* That the backend has all that the call's functions need. */
bool cprim_check_duties(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call);

/* Whether the computed input must first be written out, because the family cannot fuse it. */
bool cprim_must_materialise(const cprim_backend_vtable *backend, const cprim_call *call);

/* Splits a call into a transform that writes its computed input to items, and the rest, which reads that. */
void cprim_split_computed(const cprim_call *call, void *items, cprim_call *transform, cprim_call *rest);

#endif
