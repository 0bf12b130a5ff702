/* Makes C of the C++ that follows. Users' code comes next, each piece in a namespace inside cprim_c. */
#ifndef CPRIM_KERNELS_PRELUDE_CUH
#define CPRIM_KERNELS_PRELUDE_CUH

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <cprim/device/platform.cuh>

/* These hide C++'s overloads, by which sqrt of a float would be a float. */
namespace cprim_c
{

#define CPRIM_OF_ONE(name)                                                                                   \
    CPRIM_DEVICE auto name(double x)                                                                         \
    {                                                                                                        \
        return ::name(x);                                                                                    \
    }
#define CPRIM_OF_TWO(name, second)                                                                           \
    CPRIM_DEVICE double name(double x, second y)                                                             \
    {                                                                                                        \
        return ::name(x, y);                                                                                 \
    }

// clang-format off
CPRIM_OF_ONE(acos) CPRIM_OF_ONE(acosh) CPRIM_OF_ONE(asin) CPRIM_OF_ONE(asinh) CPRIM_OF_ONE(atan)
CPRIM_OF_ONE(atanh) CPRIM_OF_ONE(cbrt) CPRIM_OF_ONE(ceil) CPRIM_OF_ONE(cos) CPRIM_OF_ONE(cosh)
CPRIM_OF_ONE(erf) CPRIM_OF_ONE(erfc) CPRIM_OF_ONE(exp) CPRIM_OF_ONE(exp2) CPRIM_OF_ONE(expm1)
CPRIM_OF_ONE(fabs) CPRIM_OF_ONE(floor) CPRIM_OF_ONE(ilogb) CPRIM_OF_ONE(lgamma) CPRIM_OF_ONE(llrint)
CPRIM_OF_ONE(llround) CPRIM_OF_ONE(log) CPRIM_OF_ONE(log10) CPRIM_OF_ONE(log1p) CPRIM_OF_ONE(log2)
CPRIM_OF_ONE(logb) CPRIM_OF_ONE(lrint) CPRIM_OF_ONE(lround) CPRIM_OF_ONE(nearbyint) CPRIM_OF_ONE(rint)
CPRIM_OF_ONE(round) CPRIM_OF_ONE(sin) CPRIM_OF_ONE(sinh) CPRIM_OF_ONE(sqrt) CPRIM_OF_ONE(tan)
CPRIM_OF_ONE(tanh) CPRIM_OF_ONE(tgamma) CPRIM_OF_ONE(trunc)
CPRIM_OF_TWO(atan2, double) CPRIM_OF_TWO(copysign, double) CPRIM_OF_TWO(fdim, double)
CPRIM_OF_TWO(fmax, double) CPRIM_OF_TWO(fmin, double) CPRIM_OF_TWO(fmod, double) CPRIM_OF_TWO(frexp, int *)
CPRIM_OF_TWO(hypot, double) CPRIM_OF_TWO(ldexp, int) CPRIM_OF_TWO(modf, double *)
CPRIM_OF_TWO(nextafter, double) CPRIM_OF_TWO(pow, double) CPRIM_OF_TWO(remainder, double)
CPRIM_OF_TWO(scalbn, int)

CPRIM_DEVICE double fma(double x, double y, double z) { return ::fma(x, y, z); }
CPRIM_DEVICE int abs(int x) { return ::abs(x); }
// clang-format on

/* What program.c makes of a compound literal's type. */
template <typename T>
using cprim_literal = T;

template <typename T>
struct cprim_unreferenced {
    using type = T;
};
template <typename T>
struct cprim_unreferenced<T &> : cprim_unreferenced<T> {
};

} // namespace cprim_c

// NOLINTBEGIN(bugprone-reserved-identifier)
#define restrict __restrict__
#define register
#define typeof(...) typename cprim_c::cprim_unreferenced<decltype(__VA_ARGS__)>::type
#define _Bool bool
#define _Alignas alignas
#define _Alignof alignof
#define _Static_assert static_assert
// NOLINTEND(bugprone-reserved-identifier)

/* Words that only C++ reserves, and that make likely names. */
#define class cprim_c_class
#define delete cprim_c_delete
#define explicit cprim_c_explicit
#define friend cprim_c_friend
#define new cprim_c_new
#define operator cprim_c_operator
#define private cprim_c_private
#define public cprim_c_public
#define template cprim_c_template
#define this cprim_c_this
#define try cprim_c_try
#define virtual cprim_c_virtual

#endif
