#!/bin/sh
# Tests a CUDA build on a machine with no driver, in TAP. tests/run leaves the stand-in off the library path.
if ./cprim-info | grep -qx 'default: cuda' || /sbin/ldconfig -p 2>/dev/null | grep -qF libcuda.so.1; then
    echo '1..0 # SKIP this machine has a CUDA driver'
    exit 0
fi
count=0

# expect NAME STATUS PATTERN [SETTING]... COMMAND
expect() {
    name=$1 status=$2 pattern=$3
    shift 3
    count=$((count + 1))
    output=$(env "$@" 2>&1)
    if [ $? -eq "$status" ] && printf '%s\n' "$output" | grep -q "$pattern"; then
        echo "ok $count - $name"
    else
        echo "not ok $count - $name"
        printf '%s\n' "$output" | sed 's/^/# /'
    fi
}

reason='no driver: .*libcuda\.so\.1'
expect 'the default backend is the CPU' 0 '^default: cpu$' ./cprim-info
expect 'cprim-info says why cuda is unavailable' 0 "^cuda: unavailable .*$reason" ./cprim-info
expect 'a program runs on the CPU' 0 '^cpu .* ms$' examples/pagerank
expect 'asking for cuda fails with the reason' 1 "$reason" CPRIM_BACKEND=cuda examples/pagerank
echo "1..$count"
