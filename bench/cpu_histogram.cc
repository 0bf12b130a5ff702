// Histograms by plain loops, with a table for each thread.
#include "loops.hh"
#include "peers.hh"

namespace
{

// Every sample on the board lies in a bin.
template <bool Parallel, size_t Channels, class T, class Bin>
void count_bins(bench_job *job, Bin bin_of)
{
    const size_t bins = K_OF(job->row), slots = job->out[0].count, active = Channels == 1 ? 1 : COLOURS;
    const int parts = part_count<Parallel>();
    U32 *counts = out<U32>(job),
        *others = static_cast<U32 *>(borrow_scratch((parts - 1) * slots * sizeof(U32)));
    for_parts<Parallel>(job->n / Channels, [=, samples = in<T>(job)](int part, size_t begin, size_t end) {
        U32 *__restrict own = part ? others + (part - 1) * slots : counts;
        std::fill_n(own, slots, 0);
        for (size_t i = begin; i < end; i++)
            for (size_t channel = 0; channel < active; channel++)
                own[channel * bins + bin_of(samples[i * Channels + channel])]++;
    });
    if constexpr (Parallel)
        for_parts<true>(slots, [=](int, size_t begin, size_t end) {
            for (int part = 1; part < parts; part++)
                for (size_t slot = begin; slot < end; slot++)
                    counts[slot] += others[(part - 1) * slots + slot];
        });
}

template <class T, bool Parallel>
void histogram_even(bench_job *job)
{
    // Integers move half a unit of 1 / bins up, so that rounding cannot take one below its edge.
    const double high = histogram_high(job), scale = K_OF(job->row) / high;
    const double nudge = std::is_integral_v<T> ? 0.5 / high : 0;
    auto bin_of = [=, bins = U32(K_OF(job->row))](T x) {
        if constexpr (sizeof(T) < 4)
            return U32(U64(x) * bins >> 8 * sizeof(T));
        else
            return U32(x * scale + nudge);
    };
    if (job->row->flags & RGBA)
        count_bins<Parallel, COLOURS + 1, T>(job, bin_of);
    else
        count_bins<Parallel, 1, T>(job, bin_of);
}

template <class T, bool Parallel>
void histogram_edges(bench_job *job)
{
    count_bins<Parallel, 1, T>(job, [edges = in<edge_for<T>>(job, 1), bins = size_t(K_OF(job->row))](T x) {
        size_t bin = 0;
        for (size_t left = bins; left > 1; left -= left / 2)
            bin += edges[bin + left / 2] <= x ? left / 2 : 0;
        return bin;
    });
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_histogram_even)
        OFFER_LOOP(histogram_even, T);
    else if constexpr (P == P_histogram_edges)
        OFFER_LOOP(histogram_edges, T);
}

} // namespace
