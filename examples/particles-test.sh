#!/bin/sh
# Tests examples/particles from the build directory, in TAP. The example checks its own results.

# try NUMBER STATUS TEXT SETTING
try() {
    out=$(env "$4" examples/particles 2>&1)
    if [ $? -eq "$2" ] && echo "$out" | grep -q "$3"; then
        echo "ok $1 - $3"
    else
        echo "not ok $1 - $3"
        echo "$out" | sed 's/^/# /'
    fi
}

echo 1..3
try 1 0 '0 calls on the GPU, 12 on the CPU, 0 bytes staged' CPRIM_BACKEND=cpu
try 2 1 'ERROR STOP cprim_create: CPRIM_BACKEND' CPRIM_BACKEND=abacus
if [ "${CPRIM_TEST_GPU:-none}" = none ]; then
    echo 'ok 3 - binning in device memory # SKIP there is no GPU'
else
    try 3 0 '12 calls on the GPU, 0 on the CPU, 0 bytes staged' CPRIM_VERIFY=0
fi
