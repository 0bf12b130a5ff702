// Thrust's select, runs and by-key folds: on TBB, where it has parallel forms of its own, or else on OpenMP.
#include "loops.hh"
#include "peers.hh"

#include <thrust/copy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/unique.h>

#ifdef BENCH_TBB
#include <thrust/system/tbb/execution_policy.h>
#define POLICY thrust::tbb::par
#define NAME "thrust-tbb"
#else
#include <thrust/system/omp/execution_policy.h>
#define POLICY thrust::omp::par
#define NAME "thrust-openmp"
#endif

namespace
{

template <primitive_id P, class T, class U>
T *compact(bench_job *job)
{
    const T *first = in<T>(job), *last = first + job->n;
    T *to = out<T>(job);
    if constexpr (P == P_select)
        return job->row->flags & FLAGGED ? thrust::copy_if(POLICY, first, last, in<U8>(job, 1), to,
                                                           [](U8 flag) { return flag != 0; })
                                         : thrust::copy_if(POLICY, first, last, to, is_below<T>(job));
    else if constexpr (P == P_unique)
        return thrust::unique_copy(POLICY, first, last, to);
    else if constexpr (P == P_unique_by_key)
        return thrust::unique_by_key_copy(POLICY, first, last, in<U>(job, 1), to, out<U>(job, 1)).first;
    else if constexpr (P == P_run_length_encode)
        return thrust::reduce_by_key(POLICY, first, last, thrust::constant_iterator<U>(1), to, out<U>(job, 1))
            .first;
    else
        return thrust::reduce_by_key(POLICY, first, last, in<U>(job, 1), to, out<U>(job, 1)).first;
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer([[maybe_unused]] contender_list *peers)
{
    if constexpr (P == P_select || (P >= P_unique && P <= P_reduce_by_key))
        add_contender(peers, NAME, [](bench_job *job) {
            let_openmp_sleep(job);
            *out<I32>(job, COUNT_SLOT) = I32(compact<P, T, U>(job) - out<T>(job));
        });
}

} // namespace
