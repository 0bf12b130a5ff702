#!/bin/sh
# Uses an installed cprim as its users would, and prints TAP. `make installcheck` runs it and sets its variables.
# shellcheck disable=SC2046,SC2086,SC2154 # compilers and flags are several words
set -u
srcdir=$(cd "$(dirname "$0")/../.." && pwd)
lib=$DESTDIR$libdir
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
unset CPRIM_BACKEND CPRIM_LOG CPRIM_VERIFY PKG_CONFIG_PATH
export PKG_CONFIG_SYSROOT_DIR="$DESTDIR" PKG_CONFIG_LIBDIR="$lib/pkgconfig" PYTHONDONTWRITEBYTECODE=1
number=0 failures=0

# check NAME COMMAND...    The command stops at its first failure. Its status is 77 to skip, with the reason as output.
check() {
    number=$((number + 1)) name=$1
    shift
    (set -e && "$@") >log 2>&1
    case $? in
    0) echo "ok $number - $name" ;;
    77) echo "ok $number - $name # SKIP $(tail -n 1 log)" ;;
    *)
        echo "not ok $number - $name"
        sed 's/^/# /' log
        failures=$((failures + 1))
        ;;
    esac
}

skip() {
    echo "$1"
    exit 77
}

needs_kind() {
    case $1:$has_shared:$has_static in shared:no:* | static:*:no) skip "--disable-$1 was given" ;; esac
}

# no_line GREP-ARGUMENT...
no_line() {
    if grep "$@"; then exit 1; fi
}

with_library() {
    LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"
}

# first_example PAGE LANGUAGE
first_example() {
    awk -v fence="\`\`\`$2" 'inside && /^```$/ { exit } inside { print } $0 == fence { inside = 1 }' "$srcdir/$1"
}

# expect_output TEXT COMMAND...
expect_output() {
    echo "$1" >wanted
    shift
    "$@" >got
    diff wanted got
}

# try_programs KIND [LAUNCHER]
try_programs() {
    expect_output '8 14' ${2:-} ./c
    expect_output "$version" ${2:-} ./c++
    [ -z "$FC" ] || expect_output '2 4 1 3 5' ${2:-} ./fortran
    for program in c c++ ${FC:+fortran}; do
        readelf -d $program >dynamic
        if [ "$1" = shared ]; then grep 'NEEDED.*libcprim' dynamic; else no_line 'NEEDED.*libcprim' dynamic; fi
    done
}

# flags KIND PACKAGE    Even a static program keeps libc shared, as the driver is loaded with dlopen.
flags() {
    if [ "$1" = shared ]; then
        pkg-config --cflags --libs "$2"
    else
        pkg-config --cflags --libs --static "$2" | sed 's/-l\(cprim[_a-z]*\)/-l:lib\1.a/g'
    fi
}

through_pkg_config() {
    needs_kind "$1"
    expect_output "$version" pkg-config --modversion cprim
    $CC -Wall -Wextra -Werror app.c $(flags "$1" cprim) -o c
    $CXX -Wall -Wextra -Werror app.cc $(flags "$1" cprim) -o c++
    [ -z "$FC" ] || $FC app.f90 $(flags "$1" cprim-fortran) -o fortran
    try_programs "$1" with_library
}

# The programs find the library by the path that CMake gives them.
through_cmake() {
    needs_kind "$1"
    command -v cmake || skip 'cmake is not installed'
    unset MAKEFLAGS
    cmake -S . -B "$1" -DCMAKE_PREFIX_PATH="$lib/cmake" -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF -DVERSION="$version" \
        -Dcprim_USE_STATIC_LIBS="$([ "$1" = static ] && echo "$has_shared")"
    cmake --build "$1"
    cd "$1"
    try_programs "$1"
}

shared_library() {
    needs_kind shared
    readelf -d "$lib/libcprim.so" >dynamic
    grep 'SONAME.*\[libcprim\.so\.0\]' dynamic
    sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' dynamic >needed
    grep '^libc\.' needed
    no_line -Ev '^(lib(c|m|dl|pthread|gomp|omp)\.so|ld-linux)' needed
    nm -D --defined-only "$lib/libcprim.so" | cut -d ' ' -f 3 | LC_ALL=C sort | diff "$srcdir/package/libcprim.sym" -
}

headers() {
    sed -n 's/^CPRIM_API [^(]*\(cprim_[a-z0-9_]*\)(.*/\1/p' "$DESTDIR$includedir"/cprim/*.h | LC_ALL=C sort |
        diff "$srcdir/package/libcprim.sym" -
    diff -r "$srcdir/include/cprim" "$DESTDIR$includedir/cprim"
}

static_library() {
    needs_kind static
    # NVTX's headers define weak symbols, which all their users are to share.
    nm -g --defined-only "$lib/libcprim.a" | awk 'NF == 3 && !/ [VW] .*[Nn]vtx/ { print $3 }' >defined
    grep -x cprim_create defined
    no_line -v '^cprim_' defined
}

no_toolkit() {
    [ -n "$CUDA_LIBDIR" ] || skip 'CUDA is not built'
    cat "$lib"/pkgconfig/cprim*.pc "$lib"/cmake/cprim/* >texts
    readelf -d "$DESTDIR$bindir/cprim-info" $([ "$has_shared" = no ] || echo "$lib"/libcprim*.so) >>texts
    no_line -E -e '(-l|lib)(cuda|nvrtc)' -e "${CUDA_LIBDIR%/lib*}/(lib|include)" texts
    env -i LD_LIBRARY_PATH="$lib" "$DESTDIR$bindir/cprim-info" >devices
    grep '^default: ' devices
    no_line '^cuda.*not built' devices
}

python_example() {
    needs_kind shared
    $PYTHON -c "import $1" || skip "$PYTHON has no $1"
    with_library $PYTHON "$srcdir/examples/python/topk.py" "$1"
}

cp "$srcdir/tests/installed/CMakeLists.txt" "$srcdir/tests/installed/app.cc" .
first_example README.md c >app.c
[ -z "$FC" ] || first_example docs/fortran.md fortran >app.f90

languages="C${FC:+, Fortran} and C++"
for kind in shared static; do
    check "$languages through pkg-config, $kind" through_pkg_config $kind
    check "$languages through CMake, $kind" through_cmake $kind
done
check 'the shared library has its soname, its few dependencies and the listed symbols' shared_library
check 'the headers are all there, and declare the listed symbols' headers
check "the static library's names have the prefix" static_library
check 'nothing needs the CUDA toolkit' no_toolkit
check 'Python, on NumPy arrays' python_example numpy
check 'Python, on PyTorch tensors' python_example torch
echo "1..$number"
[ $failures -eq 0 ]
