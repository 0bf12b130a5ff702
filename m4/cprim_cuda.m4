# CPRIM_CUDA_TARGETS
# Sets cprim_cuda_archs and NVCC_GENCODE: machine code for each target, and PTX for the lowest, which the
# driver compiles for any GPU that has no machine code.
AC_DEFUN([CPRIM_CUDA_TARGETS], [
    cprim_known=`"$NVCC" --list-gpu-arch 2>&AS_MESSAGE_LOG_FD | sed 's/compute_//' | tr '\n' ' '`
    cprim_cuda_archs=
    for cprim_arch in `AS_ECHO(["${with_cuda_arch:-75 80 90 100 120}"]) | sed 's/sm_//g' | tr ', ;' '\n\n\n' | sort -nu`; do
        AS_CASE([" $cprim_known "],
            [*" $cprim_arch "*], [cprim_cuda_archs="${cprim_cuda_archs:+$cprim_cuda_archs }$cprim_arch"],
            [AS_IF([test -n "$with_cuda_arch"],
                [cprim_cuda_problem="$NVCC has no target $cprim_arch, only $cprim_known"])])
    done
    NVCC_GENCODE=
    for cprim_arch in $cprim_cuda_archs; do
        : "${NVCC_GENCODE:=-gencode=arch=compute_$cprim_arch,code=compute_$cprim_arch}"
        NVCC_GENCODE="$NVCC_GENCODE -gencode=arch=compute_$cprim_arch,code=sm_$cprim_arch"
    done
])

# CPRIM_CUDA_HOST
# Sets NVCC_DIALECT and cprim_nvcc_has_host. C++20 is nvcc's newest, and CUDA 13 refuses GCC 16. Any compiler will do
# to preprocess a kernel, which is all that the library needs, but programs need one that nvcc knows.
AC_DEFUN([CPRIM_CUDA_HOST], [
    AC_MSG_CHECKING([for a host compiler that $NVCC knows])
    echo >conftest.cu
    NVCC_DIALECT="-std=c++20 -allow-unsupported-compiler"
    cprim_nvcc_has_host=no
    for cprim_host in "" -ccbin=g++-15 -ccbin=g++-14 -ccbin=g++-13 -ccbin=g++-12; do
        AS_IF(["$NVCC" $cprim_host $NVCCFLAGS -E conftest.cu >/dev/null 2>&AS_MESSAGE_LOG_FD],
            [NVCC_DIALECT="-std=c++20 $cprim_host" cprim_nvcc_has_host=yes; break])
    done
    AC_MSG_RESULT([$cprim_nvcc_has_host, so $NVCC_DIALECT])
    AC_SUBST([NVCC_DIALECT])
])

# CPRIM_CUDA_PROBE
# Sets cprim_cuda_problem unless nvcc compiles a kernel and the C compiler reads the driver's headers.
AC_DEFUN([CPRIM_CUDA_PROBE], [
    AC_MSG_CHECKING([whether $NVCC compiles a kernel for $cprim_cuda_archs])
    echo '__global__ void probe(int *out) { *out = threadIdx.x; }' >conftest.cu
    AS_IF(["$NVCC" $NVCC_DIALECT $NVCC_GENCODE $NVCCFLAGS -fatbin conftest.cu -o conftest.fatbin >&AS_MESSAGE_LOG_FD 2>&1],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no]); cprim_cuda_problem="$NVCC cannot compile a kernel (see config.log)"])

    dnl nvcc knows where its toolkit is, even behind a link or a wrapper.
    "$NVCC" $NVCC_DIALECT $NVCCFLAGS --dryrun -c conftest.cu >conftest.plan 2>&1
    cprim_include=`sed -n 's/^.. INCLUDES=.*-I\([[^" ]]*include\)".*/\1/p' conftest.plan`
    CUDA_LIBDIR=`sed -n 's/^.. LIBRARIES=.*-L\([[^" ]]*\).*/\1/p' conftest.plan`
    CUDA_CPPFLAGS=${cprim_include:+-isystem $cprim_include}
    AS_IF(["$NVCC" --help | grep -e --compress-mode >/dev/null], [NVCC_COMPRESS=--compress-mode=size])
    rm -f conftest.cu conftest.fatbin conftest.plan

    cprim_saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$CUDA_CPPFLAGS $CPPFLAGS"
    AC_CHECK_TYPE([PFN_cuStreamGetId_v12000], [],
        [: "${cprim_cuda_problem:=cprim needs the headers of CUDA 12 or later}"],
        [#include <cudaTypedefs.h>])
    dnl Some installations have NVTX in a package of its own.
    AC_CHECK_HEADER([nvtx3/nvToolsExt.h], [cprim_nvtx=yes], [cprim_nvtx=no])
    CPPFLAGS=$cprim_saved_CPPFLAGS
])

# CPRIM_CUDA
# Handles --with-cuda and --with-cuda-arch. Sets the conditional WITH_CUDA and cprim_cuda_summary.
AC_DEFUN([CPRIM_CUDA], [
    AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
        [build the CUDA backend, with the toolkit in DIR @<:@default: if nvcc is found@:>@])])
    AC_ARG_WITH([cuda-arch], [AS_HELP_STRING([--with-cuda-arch=LIST],
        [GPU targets, such as 80,90 @<:@default: 75,80,90,100,120, as far as nvcc knows them@:>@])])
    AC_ARG_VAR([NVCC], [CUDA compiler])
    AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])

    cprim_cuda_problem=
    AS_CASE([$with_cuda],
        [no], [cprim_cuda_problem="--without-cuda was given"],
        [yes|""], [
            AC_PATH_PROG([NVCC], [nvcc], [], [$PATH$PATH_SEPARATOR${CUDA_HOME:-/usr/local/cuda}/bin])
            AS_IF([test -z "$NVCC"], [cprim_cuda_problem="nvcc was not found"])],
        [NVCC=$with_cuda/bin/nvcc
         AS_IF([test ! -x "$NVCC"], [cprim_cuda_problem="$NVCC was not found"])])
    AS_IF([test -z "$cprim_cuda_problem"], [CPRIM_CUDA_TARGETS])
    AS_IF([test -z "$cprim_cuda_problem"], [CPRIM_CUDA_HOST])
    AS_IF([test -z "$cprim_cuda_problem"], [CPRIM_CUDA_PROBE])

    AS_IF([test -z "$cprim_cuda_problem"], [
        AC_DEFINE([CPRIM_WITH_CUDA], [1], [Define to build the CUDA backend.])
        cprim_cuda_summary="yes, for $cprim_cuda_archs, with $NVCC; NVTX ranges: $cprim_nvtx"
        AS_IF([test $cprim_nvtx = yes], [AC_DEFINE([CPRIM_WITH_NVTX], [1], [Define to show calls as NVTX ranges.])])
    ], [test "x$with_cuda" != xno && test -n "$with_cuda$with_cuda_arch"], [
        AC_MSG_ERROR([CUDA was asked for, but $cprim_cuda_problem])
    ], [
        cprim_cuda_summary="no: $cprim_cuda_problem"
    ])
    AM_CONDITIONAL([WITH_CUDA], [test -z "$cprim_cuda_problem"])
    AM_CONDITIONAL([NVCC_HAS_HOST], [test "x$cprim_nvcc_has_host" = xyes])
    AM_CONDITIONAL([WITH_NVTX], [test -z "$cprim_cuda_problem" && test $cprim_nvtx = yes])
    AC_SUBST([NVCC_GENCODE])
    AC_SUBST([NVCC_COMPRESS])
    AC_SUBST([CUDA_CPPFLAGS])
    AC_SUBST([CUDA_LIBDIR])
])
