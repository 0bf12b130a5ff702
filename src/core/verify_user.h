/* Verify mode's rule for results that users' functions compute. */
#ifndef CPRIM_CORE_VERIFY_USER_H
#define CPRIM_CORE_VERIFY_USER_H

#include "core/context.h"

/* Where an item of the GPU's OUT differs from the CPU call's only as the rule allows, makes the two the same.
 */
void cprim_accept_user_results(cprim_context *ctx, const cprim_call *call, const char *gpu);

#endif
