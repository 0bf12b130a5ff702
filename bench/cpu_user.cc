// Plain loops with the functors that cprim gets as users' functions. Those of select and unique are in
// cpu_compact.cc.
#include "functors.hh"
#include "loops.hh"
#include "peers.hh"

#include <numeric>

namespace
{

template <class Op, bool Scans, bool Parallel>
void fold_with(bench_job *job)
{
    using item = typename Op::item;
    const item *from = in<item>(job);
    item totals[MOST_PARTS];
    auto total = [](const item *begin, const item *end) {
        return std::accumulate(begin, end, Op::identity(), Op{});
    };
    if (Parallel || !Scans)
        for_parts<Parallel>(job->n, [&](int part, size_t begin, size_t end) {
            totals[part] = total(from + begin, from + end);
        });
    if (Scans)
        for_parts<Parallel>(job->n, [&](int part, size_t begin, size_t end) {
            std::inclusive_scan(from + begin, from + end, out<item>(job) + begin, Op{},
                                total(totals, totals + part));
        });
    else
        *out<item>(job) = total(totals, totals + part_count<Parallel>());
}

template <class T, class Terms>
T sum_terms(Terms terms, int begin, int end)
{
    T total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = begin; i < end; i++)
        total += terms(i);
    return total;
}

template <primitive_id P, class T, bool Parallel>
void sum_input(bench_job *job)
{
    T totals[MOST_PARTS];
    user_input<P, T> terms(job);
    if constexpr (P == P_spmv) {
        for_segments<Parallel>(job, [=, y = out<T>(job)](size_t row, int begin, int end) {
            y[row] = sum_terms<T>(terms, begin, end);
        });
    } else {
        for_parts<Parallel>(job->n, [&](int part, size_t begin, size_t end) {
            totals[part] = sum_terms<T>(terms, int(begin), int(end));
        });
        *out<T>(job) = fold<T, CPRIM_SUM>(totals, 0, part_count<Parallel>());
    }
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    constexpr bool scans = P == P_user_scan || P == P_struct_scan;
    if constexpr (scans || P == P_user_reduce || P == P_struct_reduce)
        OFFER_LOOP(fold_with, user_operator<P, T>, scans);
    else if constexpr (P == P_transform_reduce || P == P_dot || P == P_spmv)
        OFFER_LOOP(sum_input, P, T);
}

} // namespace
