#!/bin/sh
# Tests examples/pagerank from the build directory, in TAP.
# CPRIM_GNUTELLA may name SNAP's p2p-Gnutella08.txt.
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
unset CPRIM_BACKEND CPRIM_VERIFY
count=0

# report STATUS NAME
report() {
    count=$((count + 1))
    if [ "$1" -eq 0 ]; then
        echo "ok $count - $2"
    else
        echo "not ok $count - $2"
        sed 's/^/# /' "$work/out" "$work/err"
    fi
}

# skip NAME WHY
skip() {
    report 0 "$1 # SKIP $2"
}

# run SETTING [FILE]
run() {
    setting=$1
    shift
    env "$setting" examples/pagerank "$@" >"$work/out" 2>"$work/err"
}

printed() {
    [ "$(paste -s -d ' ' "$work/out")" = "$1" ]
}

# ranks NAME TEXT RANKS; TEXT may hold escapes.
ranks() {
    printf '%b' "$2" >"$work/graph"
    run CPRIM_BACKEND=cpu "$work/graph" && printed "$3"
    report $? "$1"
}

# refused NAME TEXT MESSAGE
refused() {
    printf '%b' "$2" >"$work/graph"
    run CPRIM_BACKEND=cpu "$work/graph"
    [ $? -eq 1 ] && printed '' && grep -q "$3" "$work/err"
    report $? "refuses $1"
}

# verified NAME FILE RANKS
verified() {
    if [ "${CPRIM_TEST_GPU:-none}" = none ]; then
        skip "$1" 'no GPU'
    else
        run CPRIM_VERIFY=1 "$2" && printed "$3" && grep -q ' [1-9][0-9]* calls verified' "$work/err"
        report $? "$1"
    fi
}

# The ranks of these graphs solve their linear systems exactly, to the digits shown.
three='2 0.3974 0 0.38779 1 0.214811'
ranks 'one node' '7 7\n' '7 1'
ranks 'a node without out-edges' '0 1\n' '1 0.649123 0 0.350877'
ranks 'five of six, ties by id' '5 0\n0 1\n1 2\n2 3\n3 4\n4 5\n' \
    '0 0.166667 1 0.166667 2 0.166667 3 0.166667 4 0.166667'
ranks 'sparse ids' '4294967296 18446744073709551615\n' '18446744073709551615 0.649123 4294967296 0.350877'
ranks 'repeated edges' '0 1\n0 2\n0 1\n1 2\n2 0\n0 1\n' "$three"
ranks 'tabs and padding' '0\t1\n  0   2 \n1 \t2\n\t2\t0' "$three"
ranks 'commas and a header' 'node1,node2\n0,1\n0, 2\n,\n"1","2"\n2 ,0,\n' "$three"
ranks 'comments and blank lines' '# 9 9\n\n% 8 8\nfrom to\n0 1 # 7\n \n0 2\n1 2\n2 0\n\n' "$three"
ranks 'CRLF and a byte order mark' '\0357\0273\02770 1\r\n0 2\r\n\r\n1 2\r\n2 0\r\n' "$three"
ranks 'CR alone' '# edges\r0 1\r0 2\r1 2\r2 0\r' "$three"
ranks 'three nodes' '0 1\n0 2\n1 2\n2 0\n' "$three"
verified 'three nodes, verified' "$work/graph" "$three"

refused 'a lone id' '# edges\r\n\r\n0 1\r\n2\r\n' 'line 4: expected two'
refused 'a mistyped first edge' 'O 1\n1 2\n' 'line 1: expected two'
refused 'a second header' 'from to\n0 1\nfrom to\n' 'line 3: expected two'
refused 'a negative id' '-1 -2\n0 1\n' 'line 1: expected two'
refused 'a fraction' '0 1\n1 2.5\n' 'line 2: expected two'
refused "a spreadsheet's error" '0,1\n#N/A,2\n' 'line 2: expected two'
refused 'an empty field' '0,,1\n' 'line 1: expected two'
refused 'too large an id' '0 18446744073709551616\n' 'line 1: .*larger'
refused 'weights' '0 1 5\n' 'line 1: more than two columns'
refused 'swapped columns' 'Target,Source\n0,1\n' 'line 1: the source must be'
refused 'a NUL byte' '0 1\n1 2\0 3\n' 'line 2: a NUL'
refused 'a file without edges' '# nothing\n' 'no edges'

! run CPRIM_BACKEND=cpu "$work/missing" && grep -q missing "$work/err"
report $? 'names a missing file'

run CPRIM_BACKEND=cpu && [ "$(wc -l <"$work/out")" -eq 5 ] && grep -q '^cpu .* ms$' "$work/err"
report $? 'the generated graph'

# By NetworkX 2.8.8.
gnutella='367 0.00238791 249 0.00218449 145 0.00205511 264 0.00199899 266 0.00196361'
if [ -n "${CPRIM_GNUTELLA:-}" ]; then
    run CPRIM_BACKEND=cpu "$CPRIM_GNUTELLA" && printed "$gnutella"
    report $? 'Gnutella'
    verified 'Gnutella, verified' "$CPRIM_GNUTELLA" "$gnutella"
else
    skip 'Gnutella' 'CPRIM_GNUTELLA is not set'
fi

echo "1..$count"
