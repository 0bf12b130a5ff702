# shellcheck shell=sh
# TAP for the scripts that test a program by its status and output.
count=0

# try [SETTING]... COMMAND
try() {
    output=$(env "$@" 2>&1)
    status=$?
}

# expect NAME STATUS PATTERN...    of the last command tried
expect() {
    name=$1 verdict=ok
    [ "$status" -eq "$2" ] || verdict='not ok'
    shift 2
    for pattern; do
        printf '%s\n' "$output" | grep -q -e "$pattern" || verdict='not ok'
    done
    count=$((count + 1))
    echo "$verdict $count - $name"
    [ "$verdict" = ok ] || printf '%s\n' "$output" | sed 's/^/# /'
}

# skip NAME REASON
skip() {
    count=$((count + 1))
    echo "ok $count - $1 # SKIP $2"
}

plan() {
    echo "1..$count"
}
