// The standard library's searches, fills and copies, in plain loops.
#include "loops.hh"
#include "peers.hh"

#include <cstring>
#include <numeric>

namespace
{

template <class T, bool Upper>
bool goes_before(T item, T needle)
{
    return Upper ? item <= needle : item < needle;
}

template <class T, bool Upper, bool BranchFree>
I32 bound(const T *first, size_t count, T needle)
{
    const T *at = first;
    if (!BranchFree || count == 0)
        return I32(std::partition_point(at, at + count,
                                        [=](T item) { return goes_before<T, Upper>(item, needle); }) -
                   at);
    for (size_t half; (half = count / 2); count -= half)
        at += goes_before<T, Upper>(at[half - 1], needle) * half;
    return I32(at - first) + goes_before<T, Upper>(*at, needle);
}

template <class T, bool Upper, bool BranchFree, bool Parallel>
void search(bench_job *job)
{
    for_parts<Parallel>(job->n, [=](int, size_t begin, size_t end) {
        for (size_t i = begin; i < end; i++)
            out<I32>(job)[i] = bound<T, Upper, BranchFree>(in<T>(job), job->in[0].count, in<T>(job, 1)[i]);
    });
}

template <class T, bool BranchFree, bool Parallel>
void search_segments(bench_job *job)
{
    for_segments<Parallel>(job, [=](size_t, I32 begin, I32 end) {
        for (I32 i = begin; i < end; i++)
            out<I32>(job)[i] = bound<T, false, BranchFree>(in<T>(job) + begin, end - begin, in<T>(job, 1)[i]);
    });
}

// Each part sums its runs' lengths, and then fills them in.
template <class T, bool Parallel>
void decode(bench_job *job)
{
    const I32 *lengths = in<I32>(job, 1);
    size_t totals[MOST_PARTS], *own = totals;
    if (Parallel)
        for_parts<Parallel>(job->segments, [=](int part, size_t begin, size_t end) {
            own[part] = std::accumulate(lengths + begin, lengths + end, size_t(0));
        });
    for_parts<Parallel>(job->segments, [=](int part, size_t begin, size_t end) {
        T *to = out<T>(job) + std::accumulate(own, own + part, size_t(0));
        for (size_t run = begin; run < end; run++)
            to = std::fill_n(to, lengths[run], in<T>(job)[run]);
    });
}

// The job's offsets balance the threads for nothing.
template <class T, bool Parallel>
void copy_buffers(bench_job *job)
{
    for_segments<Parallel>(job, [=](size_t i, I32, I32) {
        memcpy(in<void *>(job, 1)[i], in<const void *>(job)[i], in<U32>(job, 2)[i]);
    });
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer([[maybe_unused]] contender_list *peers)
{
    if constexpr (P == P_lower_bound || P == P_upper_bound) {
        OFFER_LOOP(search, T, P == P_upper_bound, true);
        OFFER_LOOP(search, T, P == P_upper_bound, false);
    } else if constexpr (P == P_segmented_lower_bound) {
        OFFER_LOOP(search_segments, T, true);
        OFFER_LOOP(search_segments, T, false);
    } else if constexpr (P == P_run_length_decode) {
        OFFER_LOOP(decode, T);
    } else if constexpr (P == P_batch_copy) {
        OFFER_LOOP(copy_buffers, T);
    }
}

} // namespace
