#!/bin/sh
# A GPU that cannot be used leaves a default context on the CPU, and cprim-info says why. In TAP.
gpu=$CPRIM_TEST_BACKEND
# shellcheck source=tests/expect.sh
. "$(dirname "$0")/expect.sh"

# falls_back NAME REASON SETTING
falls_back() {
    try "$3" ./cprim-info
    expect "$1: cprim-info says why, and the default is the CPU" 0 "^$gpu.*unavailable.*$2" '^default: cpu$'
    try "$3" examples/pagerank
    expect "$1: a program runs on the CPU" 0 '^cpu .* ms$'
    try "$3" "CPRIM_BACKEND=$gpu" examples/pagerank
    expect "$1: asking for $gpu fails with the reason" 1 "$2"
}

falls_back 'no device' 'no device' CPRIM_TEST_DEFECT=no_device
falls_back 'no kernel image' "no kernel image.*--with-$gpu-arch" CPRIM_TEST_DEFECT=no_image
if [ "$gpu" = cuda ]; then
    falls_back 'an old driver' 'driver too old' CPRIM_TEST_DEFECT=old
    falls_back 'a stub' 'is a stub' CPRIM_TEST_DEFECT=stub
fi
driver=${CPRIM_TEST_STANDIN##*/}
if /sbin/ldconfig -p 2>/dev/null | grep -qF "$driver"; then
    skip 'no driver' "this machine has $driver"
else
    falls_back 'no driver' "no driver: .*$driver" LD_LIBRARY_PATH=
fi
plan
