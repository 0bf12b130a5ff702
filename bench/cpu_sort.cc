// libstdc++'s sorts: parallel mode for whole arrays, and the serial ones for segments and parts.
#include "entries.hh"
#include "functors.hh"
#include "peers.hh"

#include <parallel/algorithm>

namespace
{

template <class T>
void sort_keys(bench_job *job)
{
    sort_copy<T, true>(job, [](T *first, T *last) { __gnu_parallel::sort(first, last); });
}

template <class T>
void sort_by_comparator(bench_job *job)
{
    using key = typename user_comparator<T>::key;
    sort_copy<key, true>(
        job, [](key *first, key *last) { __gnu_parallel::stable_sort(first, last, user_comparator<T>{}); });
}

template <class T, class U>
void sort_pairs(bench_job *job)
{
    auto *entries = borrow_entries<T, U>(job);
    for_parts<true>(job->n, [=](int, size_t begin, size_t end) { zip(job, entries, begin, end); });
    __gnu_parallel::stable_sort(entries, entries + job->n);
    for_parts<true>(job->n, [=](int, size_t begin, size_t end) { unzip(job, entries, begin, end); });
}

template <class T, bool Parallel>
void segmented_sort(bench_job *job)
{
    for_segments<Parallel>(job, [from = in<T>(job), to = out<T>(job)](size_t, size_t begin, size_t end) {
        std::sort(to + begin, std::copy(from + begin, from + end, to + begin));
    });
}

template <class T, class U, bool Parallel>
void segmented_sort_pairs(bench_job *job)
{
    for_segments<Parallel>(job, [=, entries = borrow_entries<T, U>(job)](size_t, size_t begin, size_t end) {
        zip(job, entries, begin, end);
        std::stable_sort(entries + begin, entries + end);
        unzip(job, entries, begin, end);
    });
}

// Each part sorts its best k to its front, and then those compete.
template <class T, class U, bool Parallel>
void topk(bench_job *job)
{
    auto *entries = borrow_entries<T, U>(job);
    size_t k = K_OF(job->row);
    auto keep_best = [=](size_t begin, size_t end) {
        size_t kept = std::min(k, end - begin);
        std::partial_sort(entries + begin, entries + begin + kept, entries + end,
                          [](auto a, auto b) { return a.key != b.key ? b.key < a.key : a.value < b.value; });
        return kept;
    };
    size_t kept[MOST_PARTS];
    for_parts<Parallel>(job->n, [&](int part, size_t begin, size_t end) {
        zip(job, entries, begin, end);
        kept[part] = keep_best(begin, end);
    });
    size_t finalists = kept[0];
    for (int part = 1, parts = part_count<Parallel>(); part < parts; part++)
        for (size_t i = 0; i < kept[part]; i++)
            entries[finalists++] = entries[part_begin(job->n, part, parts) + i];
    unzip(job, entries, 0, Parallel ? keep_best(0, finalists) : finalists);
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer([[maybe_unused]] contender_list *peers)
{
    if constexpr (P == P_sort)
        add_contender(peers, "gnu-parallel", sort_keys<T>);
    else if constexpr (P == P_user_sort)
        add_contender(peers, "gnu-parallel", sort_by_comparator<T>);
    else if constexpr (P == P_sort_pairs || P == P_argsort || P == P_user_sort_pairs)
        add_contender(peers, "gnu-parallel", sort_pairs<T, std::make_unsigned_t<U>>);
    else if constexpr (P == P_segmented_sort)
        OFFER_LOOP(segmented_sort, T);
    else if constexpr (P == P_segmented_sort_pairs)
        OFFER_LOOP(segmented_sort_pairs, T, U);
    else if constexpr (P == P_topk)
        OFFER_LOOP(topk, T, std::make_unsigned_t<U>);
}

} // namespace
