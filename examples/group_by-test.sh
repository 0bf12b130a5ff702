#!/bin/sh
# Tests examples/group_by from the build directory, in TAP. The example checks its own results.
# shellcheck source=tests/expect.sh
. "$(dirname "$0")/../tests/expect.sh"

# check BACKEND FIRST-LINE
check() {
    try "CPRIM_BACKEND=$1" examples/group_by
    [ "$(echo "$output" | grep -c '^day')" -eq 4 ] || status=1
    expect "$2" 0 "^$2\$"
}

check cpu 'running on the CPU'
if [ "$CPRIM_TEST_GPU" != none ] && [ "$CPRIM_TEST_BACKEND" = cuda ]; then
    check cuda 'replaying one graph on the GPU'
else
    skip 'replaying one graph on the GPU' 'it needs CUDA'
fi
plan
