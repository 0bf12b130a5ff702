# CPRIM_HIP
# Handles --with-hip and --with-hip-arch. Sets the conditional WITH_HIP and cprim_hip_summary.
# The backend is experimental, so it is built only when asked for.
AC_DEFUN([CPRIM_HIP], [
    AC_ARG_WITH([hip], [AS_HELP_STRING([--with-hip@<:@=DIR@:>@],
        [build the experimental HIP backend, with ROCm in DIR])])
    AC_ARG_WITH([hip-arch], [AS_HELP_STRING([--with-hip-arch=LIST],
        [AMD GPU targets @<:@default: gfx90a,gfx1030@:>@])])
    AC_ARG_VAR([HIPCC], [HIP compiler])
    AC_ARG_VAR([HIPCCFLAGS], [HIP compiler flags])

    : "${with_hip:=${with_hip_arch:+yes}}"
    AS_CASE([$with_hip],
        [no|""], [with_hip=no],
        [yes], [AC_PATH_PROG([HIPCC], [hipcc], [], [$PATH$PATH_SEPARATOR${ROCM_PATH:-/opt/rocm}/bin])],
        [HIPCC=$with_hip/bin/hipcc])
    cprim_hip_summary="no: --with-hip was not given"
    AS_IF([test "x$with_hip" != xno], [CPRIM_HIP_PROBE])
    AM_CONDITIONAL([WITH_HIP], [test "x$with_hip" != xno])
    AM_CONDITIONAL([WITH_GPU], [test "x$with_hip" != xno || test -z "$cprim_cuda_problem"])
    AC_SUBST([HIP_TARGETS])
    AC_SUBST([HIP_CPPFLAGS])
    AC_SUBST([HIP_MAJOR])
])

# CPRIM_HIP_PROBE
# Stops unless hipcc compiles a kernel and the C compiler reads the runtime's headers.
AC_DEFUN([CPRIM_HIP_PROBE], [
    AS_IF([! command -v "$HIPCC" >/dev/null], [AC_MSG_ERROR([HIP was asked for, but ${HIPCC:-hipcc} was not found])])
    cprim_hip_archs=`AS_ECHO(["${with_hip_arch:-gfx90a,gfx1030}"]) | tr ',;' '  '`
    HIP_TARGETS=`printf ' --offload-arch=%s' $cprim_hip_archs`

    AC_MSG_CHECKING([whether $HIPCC compiles a kernel for $cprim_hip_archs])
    printf '#include <hip/hip_runtime.h>\n__global__ void probe(int *out) { *out = threadIdx.x; }\n' >conftest.cu
    AS_IF([HIP_PLATFORM=amd "$HIPCC" -std=c++20 $HIP_TARGETS $HIPCCFLAGS --genco conftest.cu -o conftest.hsaco \
            >&AS_MESSAGE_LOG_FD 2>&1],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no]); AC_MSG_ERROR([HIP was asked for, but $HIPCC cannot compile a kernel (see config.log)])])
    rm -f conftest.cu conftest.hsaco

    dnl Naming /usr/include would upset the C++ library's #include_next.
    HIP_CPPFLAGS="-D__HIP_PLATFORM_AMD__ -idirafter `AS_DIRNAME(["$HIPCC"])`/../include"
    cprim_saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$HIP_CPPFLAGS $CPPFLAGS"
    AC_CHECK_TYPE([hipMemPoolProps], [], [AC_MSG_ERROR([HIP was asked for, but cprim needs the headers of HIP 5.2 or later])],
        [#include <hip/hip_runtime_api.h>])
    AC_COMPUTE_INT([HIP_MAJOR], [HIP_VERSION_MAJOR], [#include <hip/hip_version.h>])
    CPPFLAGS=$cprim_saved_CPPFLAGS

    AC_DEFINE([CPRIM_WITH_HIP], [1], [Define to build the HIP backend.])
    AC_DEFINE_UNQUOTED([CPRIM_HIP_TARGETS], [" $cprim_hip_archs "], [The AMD GPUs that have kernels, each between spaces.])
    cprim_hip_summary="yes (experimental), for $cprim_hip_archs, with $HIPCC"
])
