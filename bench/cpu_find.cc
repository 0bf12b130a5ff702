// The standard library's find_if, on one thread and in libstdc++'s parallel mode.
#include "peers.hh"

#include <algorithm>
#include <parallel/algorithm>

namespace
{

template <class T, class U, bool Parallel>
void find(bench_job *job)
{
    const T *begin = in<T>(job), *end = begin + job->n;
    const is_below<T> passes(job);
    const T *found =
        Parallel ? __gnu_parallel::find_if(begin, end, passes) : std::find_if(begin, end, passes);
    *out<U>(job) = found == end ? -1 : U(found - begin);
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_find) {
        add_contender(peers, "std", find<T, U, false>);
        add_contender(peers, "gnu-parallel", find<T, U, true>);
    }
}

} // namespace
