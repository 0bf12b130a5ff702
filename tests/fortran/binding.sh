#!/bin/sh
# Holds the Fortran binding to the C headers, in TAP. A Fortran program prints what it sees of each constant and
# field as C assertions, and the C compiler checks them.
# shellcheck disable=SC2086 # the compilers' variables hold several words
set -eu
srcdir=$(dirname "$0")/../..
: "${COMPILE_C:=cc}" "${COMPILE_FORTRAN:=gfortran -Ifortran}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

awk 'function claim(text, value) { claims = claims "print *, \"_Static_assert(" text " ==\", &\n" value ", \", \"\"\"\");\"\n" }
     function address(variable) { return "transfer(c_loc(" variable "), 0_c_intptr_t)" }
     $1 == "enumerator" { sub(/=.*/, "", $3); claim($3, $3) }
     $1 == "type," {
         type = "struct cprim_" substr($4, 3); sample = "a_" $4; is_inside = 1
         print "type(" $4 "), target :: " sample
         claim("sizeof(" type ")", "c_sizeof(" sample ")")
         next
     }
     $1 == "end" { is_inside = 0 }
     is_inside {
         sub(/[(].*/, "", $3)
         claim("offsetof(" type ", " $3 ")", address(sample "%" $3) " - &\n" address(sample))
         claim("sizeof((" type " *)0)->" $3, "c_sizeof(" sample "%" $3 ")")
     }
     BEGIN { print "use iso_c_binding\nuse cprim_c\nimplicit none" }
     END { print claims "end" }' fortran/cprim_c.f90 >"$work/claims.f90"

layouts_agree() {
    $COMPILE_FORTRAN "$work/claims.f90" -o "$work/claims" && "$work/claims" >"$work/claims.c" &&
        grep -q 'CPRIM_ERROR_COMPILE' "$work/claims.c" && grep -q 'cprim_sort_options, end_bit' "$work/claims.c" &&
        $COMPILE_C -I"$srcdir/include" -include cprim/cprim.h -fsyntax-only "$work/claims.c"
}

each_primitive_is_tested() {
    sed -n 's/^ *X(\([a-z0-9_]*\), [A-Z_]*).*/\1/p' "$srcdir/src/core/call.h" | grep . >"$work/primitives" || return
    while read -r name; do
        grep -q "call cprim_$name(" "$srcdir"/tests/fortran/*.f90 || { echo "no test calls cprim_$name" && return 1; }
    done <"$work/primitives"
}

number=0
for check in layouts_agree each_primitive_is_tested; do
    number=$((number + 1))
    if $check >"$work/log" 2>&1; then
        echo "ok $number - $check" | tr _ " "
    else
        echo "not ok $number - $check" | tr _ " "
        sed 's/^/# /' "$work/log"
    fi
done
echo 1..2
