// The functions of functions.h as C++ functors, for peers.
#pragma once

#include "functions.h"
#include "typed.hh"

#ifdef __CUDACC__
#define ON_BOTH __host__ __device__
#else
#define ON_BOTH
#endif

namespace
{

BENCH_FUNCTIONS(ANYWHERE)

// A row's operator, with the items that it takes and its identity.
template <primitive_id P, class T>
struct user_operator {
    static constexpr bool of_structs = P == P_struct_reduce || P == P_struct_scan;
    using item = std::conditional_t<of_structs, two_words, T>;

    static item identity()
    {
        if constexpr (of_structs)
            return {P == P_struct_reduce ? UINT32_MAX : 1, 0};
        else
            return 0;
    }

    ON_BOTH item operator()(item a, item b) const
    {
        if constexpr (P == P_struct_reduce)
            return widen_bounds(a, b);
        else if constexpr (P == P_struct_scan)
            return compose_maps(a, b);
        else if constexpr (std::is_same_v<T, F32>)
            return add_f32(a, b);
        else if constexpr (std::is_same_v<T, U32>)
            return add_u32(a, b);
        else
            return add_u64(a, b);
    }
};

// A row's comparator, with the keys that it takes.
template <class T>
struct user_comparator {
    using key = std::conditional_t<std::is_same_v<T, U32>, U32, two_words>;

    ON_BOTH bool operator()(key a, key b) const
    {
        if constexpr (std::is_same_v<T, U32>)
            return is_less(a, b);
        else
            return by_both_words(a, b);
    }
};

// A row's computed input.
template <primitive_id P, class T>
struct user_input {
    const T *first, *x;
    const void *second;

    user_input(const bench_job *job) : first(in<T>(job)), x(in<T>(job, 2)), second(job->in[1].data) {}

    ON_BOTH T operator()(int i) const
    {
        if constexpr (P == P_transform_reduce)
            return square_at(i, first);
        else if constexpr (P == P_spmv)
            return matrix_term(i, first, (const I32 *)second, x);
        else if constexpr (std::is_same_v<T, U32>)
            return product_u32(i, first, (const T *)second);
        else
            return product_f64(i, first, (const T *)second);
    }
};

} // namespace
