// Highway's vector quicksort, which uses one thread and picks its own instruction set.
#include "entries.hh"
#include "peers.hh"

#include <cstdlib>
#include <cstring>
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

namespace
{

// A cap on cprim's instruction set holds for Highway too. Its better targets have the lower bits.
void follow_cap()
{
    const char *cap = getenv("CPRIM_ISA");
    if (cap && strcmp(cap, "avx2") == 0)
        hwy::DisableTargets(HWY_AVX2 - 1);
}

template <class T>
void sort_keys(bench_job *job)
{
    sort_copy<T, false>(job,
                        [](T *first, T *last) { hwy::VQSort(first, last - first, hwy::SortAscending()); });
}

template <class T, bool Parallel>
void segmented_sort(bench_job *job)
{
    for_segments<Parallel>(job, [from = in<T>(job), to = out<T>(job)](size_t, size_t begin, size_t end) {
        std::copy(from + begin, from + end, to + begin);
        if (end - begin > 1)
            hwy::VQSort(to + begin, end - begin, hwy::SortAscending());
    });
}

// The best keys alone, without their indices. Each part selects its own, and then those compete.
template <class T, bool Parallel>
void topk(bench_job *job)
{
    T *keys = static_cast<T *>(borrow_scratch(job->n * sizeof(T)));
    size_t k = K_OF(job->row), finalists = 0;
    for_parts<Parallel>(job->n, [=](int, size_t begin, size_t end) {
        std::copy(in<T>(job) + begin, in<T>(job) + end, keys + begin);
        if (k < end - begin)
            hwy::VQSelect(keys + begin, end - begin, k, hwy::SortDescending());
    });
    for (int part = 0, parts = part_count<Parallel>(); part < parts; part++) {
        size_t begin = part_begin(job->n, part, parts);
        size_t kept = std::min(k, part_begin(job->n, part + 1, parts) - begin);
        memmove(keys + finalists, keys + begin, kept * sizeof(T));
        finalists += kept;
    }
    if (k < finalists)
        hwy::VQSelect(keys, finalists, k, hwy::SortDescending());
    hwy::VQSort(keys, k, hwy::SortDescending());
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer([[maybe_unused]] contender_list *peers)
{
    follow_cap();
    if constexpr (P == P_sort && sizeof(T) > 1) {
        add_contender(peers, "vqsort", sort_keys<T>);
    } else if constexpr (P == P_segmented_sort) {
        add_contender(peers, "vqsort", segmented_sort<T, false>);
        add_contender(peers, "openmp-vqsort", segmented_sort<T, true>);
    } else if constexpr (P == P_topk) {
        add_contender(peers, "vqselect", topk<T, false>)->role = TIMED_ONLY;
        add_contender(peers, "openmp-vqselect", topk<T, true>)->role = TIMED_ONLY;
    }
}

} // namespace
