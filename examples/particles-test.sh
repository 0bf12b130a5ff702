#!/bin/sh
# Tests examples/particles from the build directory, in TAP. The example checks its own results.
# shellcheck source=tests/expect.sh
. "$(dirname "$0")/../tests/expect.sh"

try CPRIM_BACKEND=cpu examples/particles
expect 'binning on the CPU' 0 '0 calls on the GPU, 12 on the CPU, 0 bytes staged'
try CPRIM_BACKEND=abacus examples/particles
expect 'a failure stops the program with its message' 1 'ERROR STOP cprim_create: CPRIM_BACKEND'
if [ "$CPRIM_TEST_GPU" = none ]; then
    skip 'binning in device memory' 'there is no GPU'
else
    try examples/particles
    expect 'binning in device memory' 0 '12 calls on the GPU, 0 on the CPU, 0 bytes staged'
fi
plan
