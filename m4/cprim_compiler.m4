# CPRIM_COMPILER
# Stops unless $CC is new enough. An older one would fail later, and less clearly.
AC_DEFUN([CPRIM_COMPILER], [
    AC_MSG_CHECKING([whether $CC is GCC 16 or Clang 22, or later])
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if __GNUC__ < 16 && __clang_major__ < 22
#error too old
#endif
int is_new_enough;]])],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         AC_MSG_ERROR([cprim needs GCC 16 or Clang 22, or later. Name one, as in: ./configure CC=gcc-16 CXX=g++-16])])
    dnl Unlike GCC, Clang objects to rows of a table that end early, and to loops that it leaves scalar.
    AC_CHECK_DECL([__clang__], [AC_SUBST([CLANG_CFLAGS], ["-Wno-missing-field-initializers -Wno-pass-failed"])])
])
