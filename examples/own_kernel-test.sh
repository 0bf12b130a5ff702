#!/bin/sh
# Tests examples/own_kernel from the build directory, in TAP. The example checks its own results.
# shellcheck source=tests/expect.sh
. "$(dirname "$0")/../tests/expect.sh"

# check NAME PROGRAM GPU
check() {
    if [ ! -x "$2" ]; then
        skip "$1" 'nvcc knows none of the host compilers here'
    elif [ "$CPRIM_TEST_GPU $CPRIM_TEST_BACKEND" = "$3 cuda" ]; then
        try "$2"
        expect "$1" 0 '^[1-9][0-9]* of 72024 items'
    else
        skip "$1" "it needs CUDA's $3 GPU"
    fi
}

check 'as nvcc builds it' examples/own_kernel real
check "as the host's compiler builds it" tests/runtime/own_kernel standin
plan
