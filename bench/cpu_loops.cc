// The CPU's plainest peers: `omp simd` and branch-free loops.
#include "loops.hh"
#include "peers.hh"

#include <algorithm>

namespace
{

// Two passes that vectorise beat one that does not.
template <class T>
size_t first_minimum(const T *items, size_t begin, size_t end)
{
    return std::find(items + begin, items + end, fold<T, CPRIM_MIN>(items, begin, end)) - items;
}

template <class T, class U, cprim_op Op, bool Parallel>
void fold_parts(const bench_job *job, U *totals)
{
    for_parts<Parallel>(job->n, [=](int part, size_t begin, size_t end) {
        totals[part] = fold<U, Op>(in<T>(job), begin, end);
    });
}

template <class T, class U, cprim_op Op, bool Parallel>
void reduce(bench_job *job)
{
    U totals[MOST_PARTS];
    fold_parts<T, U, Op, Parallel>(job, totals);
    *out<U>(job) = fold<U, Op>(totals, 0, part_count<Parallel>());
}

template <class T, class U, bool Parallel>
void argmin(bench_job *job)
{
    T minima[MOST_PARTS];
    minima[0] = 0; /* GCC cannot see that there is a part */
    fold_parts<T, T, CPRIM_MIN, Parallel>(job, minima);
    int parts = part_count<Parallel>(), part = int(first_minimum(minima, 0, parts));
    const T *items = in<T>(job);
    *out<U>(job) = std::find(items + part_begin(job->n, part, parts), items + job->n, minima[part]) - items;
    *out<T>(job, 1) = minima[part];
}

template <class T, class U, cprim_op Op, bool Inclusive, bool Simd>
void scan_run(const T *from, U *to, size_t n, U running)
{
    if constexpr (Simd && Inclusive) {
#pragma omp simd reduction(inscan, + : running)
        for (size_t i = 0; i < n; i++) {
            running += from[i];
#pragma omp scan inclusive(running)
            to[i] = running;
        }
    } else if constexpr (Simd) {
#pragma omp simd reduction(inscan, + : running)
        for (size_t i = 0; i < n; i++) {
            to[i] = running;
#pragma omp scan exclusive(running)
            running += from[i];
        }
    } else {
        for (size_t i = 0; i < n; i++) {
            U next = combine<Op, U>(running, from[i]);
            to[i] = Inclusive ? next : running;
            running = next;
        }
    }
}

template <class T, class U, cprim_op Op, bool Inclusive, bool Simd, bool Parallel>
void scan(bench_job *job)
{
    U totals[MOST_PARTS];
    if constexpr (Parallel)
        fold_parts<T, U, Op, true>(job, totals);
    for_parts<Parallel>(job->n, [&](int part, size_t begin, size_t end) {
        scan_run<T, U, Op, Inclusive, Simd>(in<T>(job) + begin, out<U>(job) + begin, end - begin,
                                            fold<U, Op>(totals, 0, part));
    });
}

template <class T, bool InPlace, bool Parallel>
void adjacent_difference(bench_job *job)
{
    T before[MOST_PARTS] = {}; // read first: in place, the previous part overwrites it
    for (int part = 1, parts = part_count<Parallel>(); part < parts; part++)
        before[part] = in<T>(job)[part_begin(job->n, part, parts) - 1];
    for_parts<Parallel>(job->n, [&](int part, size_t begin, size_t end) {
        const T *from = in<T>(job);
        T *to = out<T>(job);
        if constexpr (InPlace)
            for (size_t i = end - 1; i > begin; i--)
                to[i] -= to[i - 1];
        else
            for (size_t i = begin + 1; i < end; i++)
                to[i] = from[i] - from[i - 1];
        to[begin] = from[begin] - before[part];
    });
}

// How many of the first `rank` merged keys come from the left input.
template <class T>
size_t taken_from_left(const T *keys, size_t split, size_t n, size_t rank)
{
    size_t low = rank > n - split ? rank - (n - split) : 0, high = std::min(rank, split);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (keys[split + rank - middle - 1] < keys[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

template <class T, class U, bool Pairs, bool Parallel>
void merge(bench_job *job)
{
    for_parts<Parallel>(job->n, [=](int, size_t at, size_t end) {
        const T *keys = in<T>(job);
        const U *values = in<U>(job, 1);
        T *out_keys = out<T>(job);
        U *out_values = out<U>(job, 1);
        size_t split = job->split, n = job->n, left = taken_from_left(keys, split, n, at);
        size_t right = split + at - left;
        auto take = [&](bool from_right) {
            size_t source = from_right ? right : left;
            out_keys[at] = keys[source];
            if constexpr (Pairs)
                out_values[at] = values[source];
            right += from_right;
            left += !from_right;
        };
        for (; at < end && left < split && right < n; at++)
            take(keys[right] < keys[left]);
        for (bool from_right = left == split; at < end; at++)
            take(from_right);
    });
}

template <class T, class U, cprim_op Op, bool Parallel>
void segmented_reduce(bench_job *job)
{
    for_segments<Parallel>(job,
                           [items = in<T>(job), to = out<U>(job)](size_t segment, size_t begin, size_t end) {
                               to[segment] = fold<U, Op>(items, begin, end);
                           });
}

template <class T, class U, bool Parallel>
void segmented_argmin(bench_job *job)
{
    for_segments<Parallel>(job, [=](size_t segment, size_t begin, size_t end) {
        size_t at = first_minimum(in<T>(job), begin, end);
        out<U>(job)[segment] = begin < end ? U(at - begin) : -1;
        if (begin < end)
            out<T>(job, 1)[segment] = in<T>(job)[at];
    });
}

template <primitive_id P, class T, class U, cprim_op Op, bool Parallel>
void move(bench_job *job)
{
    for_items<Parallel>(
        job->n, [a = in<T>(job), b = in<T>(job, 1), indices = in<I32>(job, 1), to = out<U>(job)](size_t i) {
            if constexpr (P == P_fill)
                to[i] = U(FILL_PATTERN);
            else if constexpr (P == P_iota)
                to[i] = U(i);
            else if constexpr (P == P_gather)
                to[i] = a[indices[i]];
            else if constexpr (P == P_scatter)
                to[indices[i]] = a[i];
            else if constexpr (Op == CPRIM_CONVERT)
                to[i] = U(a[i]);
            else
                to[i] = combine<Op, U>(a[i], b[i]);
        });
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_reduce) {
        OFFER_LOOP(reduce, T, U, Op);
    } else if constexpr (P == P_argmin) {
        OFFER_LOOP(argmin, T, U);
    } else if constexpr (P == P_inclusive_scan || P == P_exclusive_scan) {
        OFFER_LOOP(scan, T, U, Op, P == P_inclusive_scan, false);
        if constexpr (Op == CPRIM_SUM)
            OFFER_LOOP(scan, T, U, Op, P == P_inclusive_scan, true);
    } else if constexpr (P == P_adjacent_difference) {
        OFFER_LOOP(adjacent_difference, T, InPlace);
    } else if constexpr (P == P_merge || P == P_merge_pairs) {
        OFFER_LOOP(merge, T, U, P == P_merge_pairs);
    } else if constexpr (P == P_segmented_reduce) {
        OFFER_LOOP(segmented_reduce, T, U, Op);
    } else if constexpr (P == P_segmented_argmin) {
        OFFER_LOOP(segmented_argmin, T, U);
    } else if constexpr (P == P_transform || P == P_fill || P == P_iota || P == P_gather || P == P_scatter) {
        OFFER_LOOP(move, P, T, U, Op);
    }
}

} // namespace
