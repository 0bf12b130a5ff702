// The arithmetic rows, for a library with the standard's algorithms. The including file defines LIBRARY,
// their namespace, and Policy, whose `value` leads their arguments.
#pragma once

#include "loops.hh"
#include "peers.hh"

namespace
{

template <class Policy, primitive_id P, class T, class U, cprim_op Op>
void library_call(bench_job *job)
{
    if (Policy::uses_tbb)
        let_openmp_sleep(job);
    const auto &policy = Policy::value;
    [[maybe_unused]] const T *first = in<T>(job), *last = first + job->n;
    [[maybe_unused]] auto op = [](auto a, auto b) { return combine<Op, U>(a, b); };
    U *to = out<U>(job);
    if constexpr (P == P_reduce && Op == CPRIM_SUM) {
        *to = LIBRARY::reduce(policy, first, last, U()); // only the default operator gets a vector loop
    } else if constexpr (P == P_reduce) {
        *to = LIBRARY::reduce(policy, first, last, identity<U, Op>, op);
    } else if constexpr (P == P_argmin) {
        *to = LIBRARY::min_element(policy, first, last) - first;
        *out<T>(job, 1) = first[*to];
    } else if constexpr (P == P_inclusive_scan) {
        LIBRARY::inclusive_scan(policy, first, last, to, op);
    } else if constexpr (P == P_exclusive_scan) {
        LIBRARY::exclusive_scan(policy, first, last, to, identity<U, Op>, op);
    } else if constexpr (P == P_adjacent_difference) {
        LIBRARY::adjacent_difference(policy, first, last, to, [](T a, T b) { return T(a - b); });
    } else if constexpr (P == P_segmented_reduce) {
        LIBRARY::transform(policy, job->offsets, job->offsets + job->segments, job->offsets + 1, to,
                           [=](I32 begin, I32 end) { return fold<U, Op>(first, begin, end); });
    } else if constexpr (P == P_transform && Op == CPRIM_CONVERT) {
        LIBRARY::transform(policy, first, last, to, [](T a) { return U(a); });
    } else if constexpr (P == P_transform) {
        LIBRARY::transform(policy, first, last, in<T>(job, 1), to, op);
    } else if constexpr (P == P_gather) {
        LIBRARY::transform(policy, in<I32>(job, 1), in<I32>(job, 1) + job->n, to,
                           [=](I32 i) { return first[i]; });
    } else {
        LIBRARY::fill(policy, to, to + job->n, U(FILL_PATTERN));
    }
}

template <class Policy, primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer_library([[maybe_unused]] contender_list *peers, [[maybe_unused]] const char *name)
{
    // These libraries would widen too late.
    constexpr bool folds = P == P_reduce || P == P_inclusive_scan || P == P_exclusive_scan;
    if constexpr (!InPlace &&
                  ((folds && std::is_same_v<T, U>) || P == P_argmin || P == P_adjacent_difference ||
                   P == P_segmented_reduce || P == P_transform || P == P_gather || P == P_fill))
        add_contender(peers, name, library_call<Policy, P, T, U, Op>);
}

} // namespace
