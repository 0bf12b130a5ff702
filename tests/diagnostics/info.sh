#!/bin/sh
# Tests cprim-info and its self-test from the build directory, in TAP.
here=$(dirname "$0")
# shellcheck source=tests/expect.sh
. "$here/../expect.sh"

try ./cprim-info --version
expect '--version' 0 '^cprim [0-9]*\.[0-9]*\.[0-9]*$'
try ./cprim-info --help
expect '--help' 0 '^usage: ' '--self-test'
try ./cprim-info --self-tes
expect 'an unknown option' 2 '^usage: '
try ./cprim-info --help --version
expect 'two options' 2 '^usage: '
try CPRIM_ISA=yes ./cprim-info --self-test
expect 'the self-test fails if no context can be made' 1 'CPRIM_ISA is "yes"' '^self-test FAILED$'

try ./cprim-info --self-test
if [ "${CPRIM_TEST_GPU:-none}" = none ]; then
    expect 'the self-test passes, and says that it tested no GPU' 0 '^cpu 0: .* 0 skipped, 0 failed$' \
        '^self-test passed on the CPU only'
else
    expect 'the self-test passes on the GPU' 0 '^self-test passed on the CPU and [1-9]' 'the CPU in verify mode$'
fi
# shellcheck disable=SC2046 # a pattern for each primitive
expect 'the self-test runs every primitive' 0 $(cd "$here/../../include/cprim" &&
    sed -n 's/^CPRIM_API cprim_status cprim_\([a-z0-9_]*\)(.*/[0-9].\1[^_0-9]*ok$/p' compact.h count.h move.h order.h reduce.h scan.h)

try CPRIM_TEST_FAULT=everywhere tests/faulty-info --self-test
expect 'a known answer catches a fault that all CPU code shares' 1 '^self-test FAILED$' \
    ' merge  *FAILED: 8 keys of i32: 0 1 1 1 3 .* is not the known answer, 1 1 1 1 3 ' '^cpu 0: .* 1 failed$'
try CPRIM_TEST_FAULT=large tests/faulty-info --self-test
expect 'baseline code catches a fault in large calls' 1 ' merge  *FAILED: .* of f32: .* baseline' '^cpu 0: .* 1 failed$'

if [ "${CPRIM_TEST_GPU:-none}" = standin ]; then
    try CPRIM_TEST_FAULT=silent tests/faulty-info --self-test
    expect 'verify mode catches kernels that do nothing' 1 '^cpu 0: .* 0 failed$' "^$CPRIM_TEST_BACKEND 0: 0 passed" \
        ' sort  *FAILED: .* on the GPU, but .* on the CPU$' '^self-test FAILED$'
else
    skip 'kernels that do nothing' 'only the stand-in has those'
fi
plan
