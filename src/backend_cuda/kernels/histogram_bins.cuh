/* From a packet of samples to their bins, for even bins and for given edges. */
#ifndef CPRIM_KERNELS_HISTOGRAM_BINS_CUH
#define CPRIM_KERNELS_HISTOGRAM_BINS_CUH

#include "backend_cuda/kernels/histogram_tally.cuh"
#include "backend_cuda/kernels/number.cuh"
#include "core/edge_table.h"

template <typename T, bool IS_NARROW = (sizeof(T) < 4 || (sizeof(T) == 4 && is_float<T>))>
struct sample_traits {
    typedef float Real; /* the narrowest that holds every sample, or failing that the widest */
};

template <typename T>
struct sample_traits<T, false> {
    typedef double Real;
};

template <typename T, typename Real = typename sample_traits<T>::Real>
CPRIM_DEVICE Real real_of(T sample, bool is_signed)
{
    if constexpr (is_float<T>)
        return widen(sample);
    else if constexpr (sizeof(T) < 4)
        return (Real)(is_signed ? (int)(sample ^ sign_of<T>)-(int)sign_of<T> : (int)sample);
    else if constexpr (sizeof(T) == 4)
        return is_signed ? (Real)(int32_t)sample : (Real)sample;
    else
        return is_signed ? (Real)(int64_t)sample : (Real)sample;
}

template <typename T, int N>
CPRIM_DEVICE cprim_packet<T, N> without_first(const cprim_packet<T, N> &packet)
{
    cprim_packet<T, N> rest = {};
    CPRIM_UNROLL
    for (int i = 0; i + 1 < N; i++)
        rest.set(i, packet.get(i + 1));
    return rest;
}

/* Replaces each bin with search(the sample's bits, the bin). Both move along as a queue, so that the search's
 * code is there only once. */
template <typename T, int N, typename Search>
CPRIM_DEVICE void search_bins(cprim_packet<T, N> packet, uint32_t (&bins)[N], const Search &search)
{
    CPRIM_NO_UNROLL
    for (int done = 0; done < N; done++) {
        const cprim_words<T> first(packet.get(0));
        const uint32_t bin = search(
            first.words[0] | (sizeof(T) == 8 ? (uint64_t)first.words[first.COUNT - 1] << 32 : 0), bins[0]);
        packet = without_first(packet);
        CPRIM_UNROLL
        for (int i = 0; i + 1 < N; i++)
            bins[i] = bins[i + 1];
        bins[N - 1] = bin;
    }
}

template <typename T, bool IS_BASIC>
class even_bins
{
    const cprim_bin_rule *const stored;
    const cprim_bin_rule rule;

    /* Doubles are slow on many GPUs, so they are kept for samples near an edge. */
    template <int N>
    CPRIM_DEVICE bool is_clear_in_float(const cprim_packet<T, N> &packet, uint32_t (&bins)[N]) const
    {
        bool is_clear = true;
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            float distance;
            bins[i] = cprim_rough_bin(&rule, widen(packet.get(i)), &distance);
            is_clear &= distance > rule.doubtful;
        }
        return is_clear;
    }

  public:
    CPRIM_DEVICE explicit even_bins(const cprim_histogram_args &args)
        : stored(!IS_BASIC && args.stored_rule ? args.stored_rule : &args.rule),
          rule(!IS_BASIC && args.stored_rule ? *stored : args.rule)
    {
    }

    static CPRIM_DEVICE void check(const cprim_histogram_args &) {}

    template <int N>
    CPRIM_DEVICE void find(const cprim_packet<T, N> &packet, uint32_t (&bins)[N]) const
    {
        if constexpr (!is_float<T>) {
            if (IS_BASIC || CPRIM_LIKELY(rule.method == CPRIM_BY_FRACTION)) {
                CPRIM_UNROLL
                for (int i = 0; i < N; i++)
                    bins[i] = sizeof(T) == 8 ? cprim_fraction_bin_64(&rule, packet.get(i))
                                             : cprim_fraction_bin_32(&rule, (uint32_t)packet.get(i));
                return;
            }
        }
        if (!IS_BASIC && !CPRIM_LIKELY(rule.method == CPRIM_BY_NEAREST_EDGE))
            return search_bins(packet, bins,
                               [&](uint64_t bits, uint32_t) { return cprim_searched_bin(stored, bits); });
        if constexpr (is_float<T> && sizeof(T) <= 4) {
            const float most_doubt = 1.0F / (4 * N * CPRIM_WARP); /* past which most warps would do both */
            if (rule.doubtful < most_doubt && is_clear_in_float(packet, bins))
                return;
        }
        const cprim_bin_rule *edges = is_float<T> ? &rule : stored; /* registers go to the usual method */
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            bins[i] =
                cprim_nearest_edge_bin(edges, real_of(packet.get(i), cprim_is_signed_integer(edges->type)));
    }
};

template <typename T, bool IS_BASIC>
class given_bins
{
    typedef typename sample_traits<T>::Real Real;
    static constexpr bool HAS_GUIDE = sizeof(T) > 1; /* bytes have too few values to repay one */
    static constexpr bool MAY_ROUND = sizeof(T) == 8 && !is_float<T>;
    const cprim_histogram_args &args;
    Real origin = 0, scale = 0;
    uint32_t first_step = 0;

    CPRIM_DEVICE Real *bars() const { return shared_at<Real>(args.bars_offset); }
    CPRIM_DEVICE uint32_t *guide() const { return shared_at<uint32_t>(args.guide_offset); }
    CPRIM_DEVICE uint32_t cell_of(Real x) const
    {
        return cprim_cell_of(x, origin, scale, (Real)(args.cells - 1));
    }

    CPRIM_DEVICE uint32_t bars_before(uint32_t cell) const
    {
        uint32_t before = 0;
        CPRIM_NO_UNROLL
        for (uint32_t step = first_step; step; step /= 2) {
            const Real bar = bars()[lesser(before + step - 1, args.table_bins + 1)];
            before += bar == bar && cell_of(bar) < cell ? step : 0;
        }
        return before;
    }

  public:
    /* Every thread of the block takes part. */
    CPRIM_DEVICE explicit given_bins(const cprim_histogram_args &of) : args(of)
    {
        const uint32_t bins = args.table_bins;
        uint32_t *fullest = guide() + args.cells;
        FOR_BLOCK_SHARE(i, bins + 1)
        cprim_set_bar(&args.rule, bars() + i, lesser(i << args.table_shift, args.rule.bins));
        if (cprim_thread() == 0) {
            bars()[bins + 1] = (Real)__builtin_nanf("");
            *fullest = 1;
        }
        cprim_sync_block();
        first_step = 1U << (cprim_bit_width(bins + 1) - 1);
        if (!HAS_GUIDE)
            return;
        scale = cprim_fit_cells(bars(), bins, args.cells, &origin);
        FOR_BLOCK_SHARE(cell, args.cells)
        guide()[cell] = bars_before(cell);
        cprim_sync_block();
        uint32_t most = 0;
        FOR_BLOCK_SHARE(cell, args.cells)
        most = greater(most, (cell + 1 < args.cells ? guide()[cell + 1] : bins + 1) - guide()[cell]);
        most = cprim_warp_max(lesser(most, bins + 1));
        if (cprim_lane() == 0)
            cprim_atomic_max(fullest, most);
        cprim_sync_block();
        first_step = 1U << (cprim_bit_width(*fullest) - 1);
    }

    static CPRIM_DEVICE void check(const cprim_histogram_args &args)
    {
        CPRIM_NO_UNROLL
        for (unsigned bin = cprim_tile() * BLOCK + cprim_thread(); bin < args.rule.bins;
             bin += cprim_tile_count() * BLOCK)
            cprim_check_edge(&args.rule, bin, &args.faults);
    }

    template <int N>
    CPRIM_DEVICE void find(const cprim_packet<T, N> &packet, uint32_t (&bins)[N]) const
    {
        Real samples[N];
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            samples[i] = real_of(packet.get(i), cprim_is_signed_integer(args.rule.type));
            bins[i] = HAS_GUIDE ? guide()[cell_of(samples[i])] : 0;
        }
        uint32_t step = first_step;
        CPRIM_NO_UNROLL
        do {
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                bins[i] = cprim_pass_bars(bars(), args.table_bins, samples[i], bins[i], step);
        } while (step /= 2);

        bool is_in_doubt = false;
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            if constexpr (MAY_ROUND)
                is_in_doubt |= cprim_is_in_doubt(&args.rule, bars(), samples[i], bins[i]);
            bins[i] = cprim_bin_after_bars(args.table_bins, bins[i]);
        }
        if (!CPRIM_LIKELY(!is_in_doubt && (IS_BASIC || args.table_shift == 0)))
            search_bins(packet, bins, [&](uint64_t bits, uint32_t span) {
                const uint32_t all = args.rule.bins, first = lesser(span << args.table_shift, all);
                const uint32_t end = lesser(first + (1U << args.table_shift), all);
                return cprim_bin_between(&args.rule, bits, is_in_doubt ? 0 : first + 1,
                                         is_in_doubt ? all + 1 : end);
            });
    }
};

#endif
