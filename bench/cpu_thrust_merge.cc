// Thrust's merges, on OpenMP and, if there is one, on TBB.
#include "loops.hh"
#include "peers.hh"

#include <thrust/merge.h>
#include <thrust/system/omp/execution_policy.h>
#ifdef BENCH_TBB
#include <thrust/system/tbb/execution_policy.h>
#endif

namespace
{

template <class T, class U, bool Pairs, class Policy>
void merge(bench_job *job)
{
    if (!std::is_same_v<Policy, thrust::omp::tag>)
        let_openmp_sleep(job);
    const T *a = in<T>(job), *b = a + job->split, *end = a + job->n;
    const U *values = in<U>(job, 1);
    if constexpr (Pairs)
        thrust::merge_by_key(Policy(), a, b, b, end, values, values + job->split, out<T>(job),
                             out<U>(job, 1));
    else
        thrust::merge(Policy(), a, b, b, end, out<T>(job));
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer([[maybe_unused]] contender_list *peers)
{
    if constexpr (P == P_merge || P == P_merge_pairs) {
        add_contender(peers, "thrust-openmp", merge<T, U, P == P_merge_pairs, thrust::omp::tag>);
#ifdef BENCH_TBB
        add_contender(peers, "thrust-tbb", merge<T, U, P == P_merge_pairs, thrust::tbb::tag>);
#endif
    }
}

} // namespace
