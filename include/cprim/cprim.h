/* cprim: parallel primitives for the GPU and the CPU behind one C API.
 *
 * These hold for every primitive:
 * - Arguments run context, inputs, outputs, required parameters, options. NULL or all-zero options give the
 *   defaults. Their reserved fields must be zero.
 * - Arrays need only their item's alignment, and hold at most 2^40 items and 2^48 bytes.
 * - They may lie in host or device memory. A call on device arrays alone is queued on the context's stream.
 *   Any other call returns when it is done.
 * - A scalar (an initial value, a fill value, a broadcast operand) is a one-item array. One of up to 8 bytes
 *   in ordinary host memory is read during the call, and does not make the call wait.
 * - An input of a call without segments may carry a live count: see cprim_live.
 * - One input array of a call may be computed: see cprim_computed.
 * - An array that a user's function takes or fills has exactly the function's type, which may be a struct.
 * - Inputs may overlap each other. An output may overlap nothing, except where a function says that it may
 *   be an input itself: the same address and item size.
 * - Arithmetic converts each item to the output's type and runs there; for f16 and bf16 outputs, in f32.
 *   Integers wrap. Floats convert to integers by truncating and saturating, and NaN becomes 0.
 * - Floats order as -inf < ... < -0 = +0 < ... < +inf < NaN.
 * - A call refused with CPRIM_ERROR_ARGUMENT or CPRIM_ERROR_WORKSPACE has changed nothing.
 * - One thread at a time uses a context. */
#ifndef CPRIM_CPRIM_H
#define CPRIM_CPRIM_H

#include <cprim/compact.h>
#include <cprim/count.h>
#include <cprim/function.h>
#include <cprim/move.h>
#include <cprim/order.h>
#include <cprim/reduce.h>
#include <cprim/runtime.h>
#include <cprim/scan.h>
#include <cprim/types.h>

#endif
