// The standard library's parallel sorts and merge, which run on TBB.
#include "entries.hh"
#include "peers.hh"

#include <execution>
#include <tbb/parallel_for.h>

namespace
{

using std::execution::par_unseq;

template <class T>
void sort_keys(bench_job *job)
{
    let_openmp_sleep(job);
    std::copy(par_unseq, in<T>(job), in<T>(job) + job->n, out<T>(job));
    std::sort(par_unseq, out<T>(job), out<T>(job) + job->n);
}

template <class T, class U>
void sort_pairs(bench_job *job)
{
    let_openmp_sleep(job);
    auto *entries = borrow_entries<T, U>(job);
    tbb::blocked_range<size_t> all(0, job->n, 4096);
    tbb::parallel_for(all, [=](auto part) { zip(job, entries, part.begin(), part.end()); });
    std::stable_sort(par_unseq, entries, entries + job->n);
    tbb::parallel_for(all, [=](auto part) { unzip(job, entries, part.begin(), part.end()); });
}

template <class T>
void merge(bench_job *job)
{
    let_openmp_sleep(job);
    const T *a = in<T>(job), *b = a + job->split;
    std::merge(par_unseq, a, b, b, a + job->n, out<T>(job));
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer([[maybe_unused]] contender_list *peers)
{
    if constexpr (P == P_sort)
        add_contender(peers, "par-unseq", sort_keys<T>);
    else if constexpr (P == P_sort_pairs || P == P_argsort)
        add_contender(peers, "par-unseq", sort_pairs<T, std::make_unsigned_t<U>>);
    else if constexpr (P == P_merge)
        add_contender(peers, "par-unseq", merge<T>);
}

} // namespace
