// A job's arrays and a row's operator as C++ sees them. Everything here has internal linkage, because the
// files that include it are built for different instruction sets and against different copies of CUB.
#pragma once

#include "bench.h"

#include <cstring>
#include <limits>
#include <type_traits>
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace
{

using U8 = uint8_t;
using U16 = uint16_t;
using U32 = uint32_t;
using U64 = uint64_t;
using I32 = int32_t;
using I64 = int64_t;
using F32 = float;
using F64 = double;
#ifdef __CUDACC__
using F16 = __half;
using BF16 = __nv_bfloat16;
#else
using F16 = cprim_f16;
using BF16 = cprim_bf16;
#endif

// The type that a functor is told to take: a sum of a half and a float is ambiguous.
template <class T, class U>
using operand_for = std::conditional_t<std::is_arithmetic_v<T>, void, U>;

template <class T>
const T *in(const bench_job *job, int slot = 0)
{
    return static_cast<const T *>(job->in[slot].data);
}

template <class T>
T *out(const bench_job *job, int slot = 0)
{
    return static_cast<T *>(job->out[slot].data);
}

// A job's first or second comparison.
template <class T>
struct is_below {
    T bound;

    is_below(const bench_job *job, int which = 0) { memcpy(&bound, &job->bounds[which], sizeof bound); }

#ifdef __CUDACC__
    __host__ __device__
#endif
        bool operator()(T item) const
    {
        return item < bound;
    }
};

// The type of a histogram's edges.
template <class T>
using edge_for = std::conditional_t<std::is_integral_v<T>, I32, T>;

template <class T, cprim_op Op>
constexpr T identity = Op != CPRIM_MIN                        ? T(Op == CPRIM_PRODUCT)
                       : std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                              : std::numeric_limits<T>::max();

// Calls f with a zero of the type, for the types that a machine sorts.
template <class F>
void with_key_type(cprim_type type, F f)
{
    switch (type) {
    case CPRIM_U8: return f(U8{});
    case CPRIM_U16: return f(U16{});
    case CPRIM_U32: return f(U32{});
    case CPRIM_U64: return f(U64{});
    case CPRIM_F32: return f(F32{});
#ifdef __CUDACC__
    case CPRIM_F16: return f(F16{});
    case CPRIM_F64: return f(F64{});
#endif
    default: die("with_key_type", "this type is not in its list");
    }
}

} // namespace
