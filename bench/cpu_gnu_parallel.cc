// libstdc++'s parallel mode. It wants iterators to mutable items, though it does not write through them.
#include "loops.hh"
#include "peers.hh"

#include <parallel/algorithm>
#include <parallel/numeric>

namespace
{

template <primitive_id P, class T, cprim_op Op>
void parallel_mode(bench_job *job)
{
    T *first = const_cast<T *>(in<T>(job)), *last = first + job->n, *to = out<T>(job);
    [[maybe_unused]] auto op = [](auto a, auto b) { return combine<Op, T>(a, b); };
    if constexpr (P == P_reduce)
        *to = __gnu_parallel::accumulate(first, last, identity<T, Op>, op);
    else if constexpr (P == P_inclusive_scan)
        __gnu_parallel::partial_sum(first, last, to, op);
    else if constexpr (P == P_adjacent_difference)
        __gnu_parallel::adjacent_difference(first, last, to, [](T a, T b) { return T(a - b); });
    else
        __gnu_parallel::merge(first, first + job->split, first + job->split, last, to);
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer([[maybe_unused]] contender_list *peers)
{
    if constexpr (std::is_same_v<T, U> && !InPlace &&
                  (P == P_reduce || P == P_inclusive_scan || P == P_adjacent_difference || P == P_merge))
        add_contender(peers, "gnu-parallel", parallel_mode<P, T, Op>);
}

} // namespace
