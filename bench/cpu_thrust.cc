// Thrust on OpenMP and, if there is one, on TBB.
#include <thrust/adjacent_difference.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/system/omp/execution_policy.h>
#include <thrust/transform.h>
#ifdef BENCH_TBB
#include <thrust/system/tbb/execution_policy.h>
#endif

#define LIBRARY thrust
#include "cpu_library.hh"

namespace
{

struct on_openmp {
    static constexpr bool uses_tbb = false;
    static constexpr const auto &value = thrust::omp::par;
};

#ifdef BENCH_TBB
struct on_tbb {
    static constexpr bool uses_tbb = true;
    static constexpr const auto &value = thrust::tbb::par;
};
#endif

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    offer_library<on_openmp, P, T, U, Op, InPlace>(peers, "thrust-openmp");
#ifdef BENCH_TBB
    offer_library<on_tbb, P, T, U, Op, InPlace>(peers, "thrust-tbb");
#endif
}

} // namespace
