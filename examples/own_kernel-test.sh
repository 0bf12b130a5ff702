#!/bin/sh
# Tests examples/own_kernel from the build directory, in TAP. The example checks its own results.

# try NUMBER NAME PROGRAM GPU
try() {
    if [ "${CPRIM_TEST_GPU:-}" != "$4" ]; then
        echo "ok $1 - $2 # SKIP the GPU is not $4"
    elif out=$($3 2>&1) && echo "$out" | grep -q '^[1-9][0-9]* of 72024 items'; then
        echo "ok $1 - $2"
    else
        echo "not ok $1 - $2"
        echo "$out" | sed 's/^/# /'
    fi
}

echo 1..2
try 1 "as nvcc builds it" examples/own_kernel real
try 2 "as the host's compiler builds it" tests/runtime/own_kernel standin
