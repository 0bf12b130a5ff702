# CPRIM_FORTRAN_PROBE
# Sets cprim_fortran_problem unless C reads the descriptors that the Fortran compiler passes. That also rules out
# a native compiler in a cross build, and another compiler's ISO_Fortran_binding.h.
AC_DEFUN([CPRIM_FORTRAN_PROBE], [
    AC_MSG_CHECKING([whether $FC passes assumed-type arrays to C])
    dnl Only the GCC that came with gfortran finds that header by itself.
    AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [FORTRAN_CPPFLAGS="-idirafter `$FC -print-file-name=include`"])
    cat >conftest_row.c <<'_END'
#include <ISO_Fortran_binding.h>
int is_row(const CFI_cdesc_t *x) { return x->type == CFI_type_double && x->rank == 1 && x->dim->extent == 3; }
_END
    $CC $CPPFLAGS $FORTRAN_CPPFLAGS $CFLAGS -c conftest_row.c -o conftest_row.o >&AS_MESSAGE_LOG_FD 2>&1
    cprim_saved_LIBS=$LIBS
    LIBS="conftest_row.o $LIBS"
    cprim_passes=no
    AC_LANG_PUSH([Fortran])
    AC_LANG_CONFTEST([AC_LANG_SOURCE([[
      program probe
      interface
      integer function is_row(x) bind(c)
      type(*) :: x(..)
      end function
      end interface
      character(4) :: message = 'lost'
      if (forwarded((/1d0, 2d0, 3d0/)) == 0) error stop message
      contains
      integer function forwarded(x)
      type(*) :: x(..)
      forwarded = is_row(x)
      end function
      end]])])
    AC_RUN_IFELSE([], [cprim_passes=yes], [], [AC_LINK_IFELSE([], [cprim_passes=yes])])
    AC_LANG_POP([Fortran])
    LIBS=$cprim_saved_LIBS
    rm -f conftest_row.c conftest_row.o conftest.$ac_fc_srcext
    AC_MSG_RESULT([$cprim_passes])
    AS_IF([test $cprim_passes = no],
        [cprim_fortran_problem="$FC cannot pass Fortran 2018's arrays to $CC (see config.log)"])
])

# CPRIM_FORTRAN
# Handles --enable-fortran, before LT_INIT. Sets the conditional WITH_FORTRAN and cprim_fortran_summary.
AC_DEFUN([CPRIM_FORTRAN], [
    AC_ARG_ENABLE([fortran], [AS_HELP_STRING([--disable-fortran],
        [leave out the Fortran module @<:@default: build it if a compiler is found@:>@])])
    AC_REQUIRE([AC_PROG_FC])
    cprim_fortran_problem=
    AS_IF([test "x$enable_fortran" = xno], [cprim_fortran_problem="--disable-fortran was given"],
        [test -z "$FC"], [cprim_fortran_problem="no Fortran compiler was found"],
        [AC_FC_SRCEXT([f90], [CPRIM_FORTRAN_PROBE], [cprim_fortran_problem="$FC cannot compile .f90 files"])])

    AS_IF([test -z "$cprim_fortran_problem"], [
        AC_FC_MODULE_FLAG
        AC_FC_MODULE_OUTPUT_FLAG
        cprim_fortran_summary="yes, with $FC"
    ], [test "x$enable_fortran" = xyes], [
        AC_MSG_ERROR([Fortran was asked for, but $cprim_fortran_problem])
    ], [
        FC=no
        cprim_fortran_summary="no: $cprim_fortran_problem"
    ])
    AM_CONDITIONAL([WITH_FORTRAN], [test -z "$cprim_fortran_problem"])
    AM_CONDITIONAL([WITH_GFORTRAN], [test "$ac_cv_fc_compiler_gnu" = yes])
    AC_SUBST([FORTRAN_CPPFLAGS])
])
