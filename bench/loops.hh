// Parts for plain loops, on one thread or on all. Which is faster depends on the size, so both compete.
#pragma once

#include "typed.hh"

#include <algorithm>
#include <omp.h>
#include <unistd.h>

// Offers function<..., Parallel> as a peer, both ways.
#define OFFER_LOOP(function, ...)                                                                            \
    (add_contender(peers, "serial-loop", function<__VA_ARGS__, false>),                                      \
     add_contender(peers, "openmp-loop", function<__VA_ARGS__, true>))

namespace
{

constexpr int MOST_PARTS = 1024;

// Before a job's first run, so that OpenMP's idle threads stop spinning on the cores that TBB wants.
inline void let_openmp_sleep(bench_job *job)
{
    if (!job->scratch)
        usleep(5000);
    job->scratch = job;
}

template <cprim_op Op, class U>
U combine(U a, U b)
{
    if constexpr (Op == CPRIM_SUM)
        return a + b;
    else if constexpr (Op == CPRIM_PRODUCT)
        return a * b;
    else if constexpr (Op == CPRIM_MIN)
        return b < a ? b : a;
    else {
        static_assert(Op == CPRIM_XOR);
        return a ^ b;
    }
}

template <class U, cprim_op Op, class T>
U fold(const T *items, size_t begin, size_t end)
{
    U total = identity<U, Op>;
    if constexpr (Op == CPRIM_SUM) {
#pragma omp simd reduction(+ : total)
        for (size_t i = begin; i < end; i++)
            total += items[i];
    } else if constexpr (Op == CPRIM_MIN) {
#pragma omp simd reduction(min : total)
        for (size_t i = begin; i < end; i++)
            total = items[i] < total ? items[i] : total;
    } else {
        for (size_t i = begin; i < end; i++)
            total = combine<Op, U>(total, items[i]);
    }
    return total;
}

template <bool Parallel>
int part_count()
{
    int threads = Parallel ? omp_get_max_threads() : 1;
    return threads < MOST_PARTS ? threads : MOST_PARTS;
}

inline size_t part_begin(size_t n, int part, int parts)
{
    return n * part / parts;
}

// Calls body(part, begin, end) for even parts of [0, n).
template <bool Parallel, class Body>
void for_parts(size_t n, Body body)
{
    if constexpr (Parallel) {
        int parts = part_count<true>();
#pragma omp parallel for schedule(static) firstprivate(body)
        for (int part = 0; part < parts; part++)
            body(part, part_begin(n, part, parts), part_begin(n, part + 1, parts));
    } else {
        body(0, size_t(0), n);
    }
}

// Calls body(i) for each i below n. The calls must be independent.
template <bool Parallel, class Body>
void for_items(size_t n, Body body)
{
    for_parts<Parallel>(n, [=](int, size_t begin, size_t end) {
        Body own = body; // No store can alias a local copy, so its pointers stay in registers.
#pragma omp simd
        for (size_t i = begin; i < end; i++)
            own(i);
    });
}

// Calls body(segment, begin, end). A part takes the segments that begin among its items.
template <bool Parallel, class Body>
void for_segments(const bench_job *job, Body body)
{
    for_parts<Parallel>(job->n, [=](int, size_t begin, size_t end) {
        const I32 *offsets = job->offsets;
        size_t segment = std::lower_bound(offsets, offsets + job->segments, I32(begin)) - offsets;
        for (; offsets[segment] < I32(end); segment++)
            body(segment, offsets[segment], offsets[segment + 1]);
    });
}

} // namespace
