dnl The x86-64 instruction sets that the CPU backend is also compiled for. src/backend_cpu/isa.c tests the
dnl processor for the same features.
AC_DEFUN([CPRIM_ISA], [
AC_SUBST([AVX2_CFLAGS], ["-mavx2 -mbmi -mbmi2 -mpopcnt -mf16c"])
AC_SUBST([AVX512_CFLAGS],
    ["$AVX2_CFLAGS -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl -mavx512vbmi -mavx512vbmi2"])
AC_CACHE_CHECK([whether $CC can build for AVX2 and AVX-512], [cprim_cv_avx], [
    cprim_saved_cflags=$CFLAGS
    CFLAGS="$AVX512_CFLAGS $CFLAGS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <immintrin.h>
        __m512i bytes;]], [[bytes = _mm512_maskz_compress_epi8(_pext_u64(5, 7), bytes);
        return __builtin_cpu_supports("avx512vbmi2");]])], [cprim_cv_avx=yes], [cprim_cv_avx=no])
    CFLAGS=$cprim_saved_cflags])
cprim_isa_summary=baseline
AS_IF([test "$cprim_cv_avx" = yes], [
    AC_DEFINE([CPRIM_WITH_AVX], [1], [Define if the CPU backend is also built for AVX2 and AVX-512.])
    cprim_isa_summary="baseline, avx2, avx512"])
AM_CONDITIONAL([WITH_AVX], [test "$cprim_cv_avx" = yes])

dnl GCC would clear each call's description with a string instruction, which is slow to start.
AC_CACHE_CHECK([whether $CC can leave clearing to memset], [cprim_cv_memset], [
    cprim_saved_cflags=$CFLAGS
    CFLAGS="-Werror -mmemset-strategy=libcall:-1:noalign $CFLAGS"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [cprim_cv_memset=yes], [cprim_cv_memset=no])
    CFLAGS=$cprim_saved_cflags])
AS_IF([test "$cprim_cv_memset" = yes], [AC_SUBST([MEMSET_CFLAGS], [-mmemset-strategy=libcall:-1:noalign])])
])
