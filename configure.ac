AC_PREREQ([2.69])
AC_INIT([cprim], [0.1.0])
AC_CONFIG_SRCDIR([include/cprim/cprim.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
CPRIM_COMPILER
dnl C++ is for the tests' driver stand-in and the benchmark's peers. The library has none.
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR
CPRIM_FORTRAN
LT_INIT
AC_SUBST([enable_shared])
AC_SUBST([enable_static])

AC_OPENMP
AC_SEARCH_LIBS([pthread_atfork], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([fmax], [m])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AM_CONDITIONAL([WERROR], [test "x$enable_werror" = xyes])

CPRIM_ISA
CPRIM_CUDA
CPRIM_HIP

AC_CONFIG_FILES([Makefile package/cprim.pc package/cprim-fortran.pc
                 package/cprim-config.cmake package/cprim-config-version.cmake])
AC_OUTPUT

AS_IF([test -n "$OPENMP_CFLAGS"], [cprim_cpu_summary="yes, with OpenMP"], [cprim_cpu_summary="yes, on one thread (no OpenMP)"])
AS_ECHO(["
cprim $PACKAGE_VERSION
  prefix        $prefix
  compiler      $CC $CFLAGS
  libraries     shared: $enable_shared, static: $enable_static
  CPU backend   $cprim_cpu_summary; $cprim_isa_summary
  CUDA backend  $cprim_cuda_summary
  HIP backend   $cprim_hip_summary
  Fortran       $cprim_fortran_summary
"])
