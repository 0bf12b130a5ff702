#!/bin/sh
# Tests examples/group_by from the build directory, in TAP. The example checks its own results.

# try NUMBER BACKEND FIRST-LINE
try() {
    if out=$(CPRIM_BACKEND=$2 examples/group_by 2>&1) && echo "$out" | grep -qx "$3" &&
        [ "$(echo "$out" | grep -c '^day')" -eq 4 ]; then
        echo "ok $1 - $3"
    else
        echo "not ok $1 - $3"
        echo "$out" | sed 's/^/# /'
    fi
}

echo 1..2
try 1 cpu 'running on the CPU'
if [ "${CPRIM_TEST_GPU:-none}" = none ] || [ "$CPRIM_TEST_BACKEND" != cuda ]; then
    echo 'ok 2 - replaying one graph on the GPU # SKIP it needs CUDA'
else
    try 2 cuda 'replaying one graph on the GPU'
fi
