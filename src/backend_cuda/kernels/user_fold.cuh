/* A user's operator as a fold. It need not commute, and must see only real values: never padding, a gap or
 * the identity. */
#ifndef CPRIM_KERNELS_USER_FOLD_CUH
#define CPRIM_KERNELS_USER_FOLD_CUH

#include "backend_cuda/kernels/fold.cuh"

/* A value that may be missing. It is held as words, because nvcc copies a struct's padding byte by byte. */
template <typename T>
struct maybe {
    uint32_t words[cprim_words<T>::COUNT];
    uint32_t is_real;

    static CPRIM_DEVICE maybe of(const T &value, bool is_real = true)
    {
        const cprim_words<T> pieces(value);
        maybe made;
        CPRIM_UNROLL
        for (int i = 0; i < pieces.COUNT; i++)
            made.words[i] = pieces.words[i];
        made.is_real = is_real;
        return made;
    }

    CPRIM_DEVICE T value() const
    {
        cprim_words<T> pieces;
        CPRIM_UNROLL
        for (int i = 0; i < pieces.COUNT; i++)
            pieces.words[i] = words[i];
        return pieces.value;
    }
};

/* With no initial value, the identity takes its place as one that is not real. */
template <typename Op, bool HAS_INITIAL>
struct user_fold {
    typedef typename Op::Result Out;
    typedef maybe<Out> Total;
    Out start;

    CPRIM_DEVICE Total neutral() const { return Total::of(start, false); }
    CPRIM_DEVICE Total initial() const { return Total::of(start, HAS_INITIAL); }
    CPRIM_DEVICE Out to_out(Total total) const { return total.value(); }

    CPRIM_DEVICE Total operator()(Total a, Total b) const
    {
        if (a.is_real && b.is_real)
            a = Total::of(Op::call(a.value(), b.value()));
        else if (b.is_real)
            a = b;
        return a;
    }
};

/* For reduce.cu and scan.cu, whose items come in packets. */
template <typename Op, bool HAS_INITIAL>
struct ordered_fold : user_fold<Op, HAS_INITIAL> {
    typedef typename Op::Result Out;
    typedef maybe<Out> Total;
    typedef source<Out> Source;
    const cprim_fold_args &args;
    Source in;

    CPRIM_DEVICE explicit ordered_fold(const cprim_fold_args &of)
        : user_fold<Op, HAS_INITIAL>{scalar_of<Out>(of.initial)}, args(of), in(CPRIM_NO_TYPE)
    {
    }

    CPRIM_DEVICE void write(uint64_t, uint64_t, Total total) const { *(Out *)args.out = total.value(); }

    struct on_reals {
        CPRIM_DEVICE Out operator()(Out a, Out b) const { return Op::call(a, b); }
    };

    /* The total of up to a warp's PACKETS each, in every lane. A lane takes consecutive ones. */
    template <int PACKETS>
    CPRIM_DEVICE Out total_of_row(const Out *row, unsigned count) const
    {
        constexpr int N = Source::MOST_ITEMS, OWN = PACKETS * N;
        const Out *own = row + cprim_lane() * OWN;
        const int own_count = (int)count - (int)cprim_lane() * OWN;
        Out total = this->start;
        if (CPRIM_LIKELY(own_count >= OWN)) {
            cprim_packet<Out, N> packets[PACKETS];
            auto load_each = [&](auto load) {
                CPRIM_UNROLL
                for (int i = 0; i < PACKETS; i++)
                    packets[i] = load(own + i * N);
            };
            if (CPRIM_LIKELY(cprim_is_packet_aligned<N>(row)))
                load_each([](const Out *from) { return cprim_load_aligned_packet<N>(from); });
            else
                load_each([](const Out *from) { return cprim_load_partial_packet<N>(from, N); });
            total = packets[0].get(0);
            CPRIM_UNROLL
            for (int i = 1; i < OWN; i++)
                total = Op::call(total, packets[i / N].get(i % N));
        } else if (own_count > 0) {
            total = own[0];
            CPRIM_UNROLL_FOUR_TIMES
            for (int i = 1; i < own_count; i++)
                total = Op::call(total, own[i]);
        }
        return cprim_warp_reduce(total, on_reals(), lesser((count + OWN - 1) / OWN, CPRIM_WARP));
    }

    /* The total of a warp's run, in every lane. */
    template <int PACKETS>
    CPRIM_DEVICE Total total_of_run(const Out *items, unsigned begin, unsigned end) const
    {
        constexpr unsigned ROW = CPRIM_WARP * PACKETS * Source::MOST_ITEMS;
        Total total = this->neutral();
        CPRIM_NO_UNROLL
        for (unsigned row = begin; row < end; row += ROW)
            total = (*this)(total, Total::of(total_of_row<PACKETS>(items + row, end - row)));
        return total;
    }
};

/* Nearly always the real values come first, and then need no flags. */
template <typename Op, bool HAS_INITIAL, typename Out>
CPRIM_DEVICE maybe<Out> cprim_warp_reduce(maybe<Out> own, const ordered_fold<Op, HAS_INITIAL> &fold,
                                          unsigned count = CPRIM_WARP)
{
    const cprim_lanes real = cprim_ballot(own.is_real && cprim_lane() < count);
    if (!CPRIM_LIKELY((real & (real + 1)) == 0))
        return cprim_warp_reduce(own, (const user_fold<Op, HAS_INITIAL> &)fold, count);
    if (real <= 1)
        return cprim_shuffle(own, 0);
    return maybe<Out>::of(cprim_warp_reduce(own.value(), typename ordered_fold<Op, HAS_INITIAL>::on_reals(),
                                            cprim_count_lanes(real)));
}

/* ---- What reduce.cu needs in order ---- */

template <int DEPTH, typename Op, bool HAS_INITIAL>
CPRIM_DEVICE auto fold_range(const ordered_fold<Op, HAS_INITIAL> &fold, team, uint64_t begin, unsigned count)
{
    typedef typename Op::Result Out;
    constexpr unsigned PACKETS = 4, ROW = CPRIM_WARP * PACKETS * 16 / sizeof(Out);
    const unsigned run = (count + WARPS * ROW - 1) / (WARPS * ROW) * ROW,
                   first = lesser(cprim_warp() * run, count), end = lesser(first + run, count);
    const Out *items = (const Out *)fold.args.in + begin;
    auto total = fold.template total_of_run<PACKETS>(items, first, end);
    total.is_real &= cprim_lane() == 0;
    return total;
}

template <typename Op, bool HAS_INITIAL>
CPRIM_DEVICE auto gather_totals(const ordered_fold<Op, HAS_INITIAL> &fold, unsigned groups, unsigned first,
                                unsigned last)
{
    const unsigned count = groups + last - first, each = (count + THREADS - 1) / THREADS;
    auto total = fold.neutral();
    CPRIM_NO_UNROLL
    for (unsigned i = cprim_thread() * each; i < lesser((cprim_thread() + 1) * each, count); i++)
        total = fold(total,
                     cprim_slot<decltype(total)>(
                         fold.args.board, i < groups ? (i + 1) * CPRIM_REDUCE_GROUP - 1 : first + i - groups)
                         .await());
    cprim_sync_warp();
    return total;
}

/* ---- What scan.cu needs in order, for a run in shared memory ---- */

template <typename Op, bool HAS_INITIAL>
CPRIM_DEVICE auto total_of_run(const ordered_fold<Op, HAS_INITIAL> &fold, const char *tile, unsigned begin,
                               unsigned end)
{
    typedef typename Op::Result Out;
    if (end <= begin + CPRIM_WARP * 16 / sizeof(Out))
        return fold.template total_of_run<1>((const Out *)tile, begin, end);
    return fold.template total_of_run<3>((const Out *)tile, begin, end);
}

/* Lanes with real items come first, so only the prefix can be missing. A whole row needs no guards. */
template <int N, bool IS_WHOLE, typename Op, bool HAS_INITIAL, typename Out>
CPRIM_DEVICE cprim_packet<Out, N> scan_items(const ordered_fold<Op, HAS_INITIAL> &fold,
                                             const cprim_packet<Out, N> &items, int count, maybe<Out> &prefix)
{
    const int own_count = IS_WHOLE ? N : count - (int)cprim_lane() * N;
    Out total = items.get(0);
    CPRIM_UNROLL
    for (int i = 1; i < N; i++)
        if (i < own_count)
            total = Op::call(total, items.get(i));
    Out through = cprim_warp_scan_back(total, typename ordered_fold<Op, HAS_INITIAL>::on_reals(),
                                       own_count > 0 ? cprim_lane() : 0);
    if (prefix.is_real && own_count > 0)
        through = Op::call(prefix.value(), through);
    const Out below = cprim_shuffle_up(through, 1);
    Out running = cprim_lane() == 0 ? prefix.value() : below;
    const bool has_earlier = cprim_lane() > 0 || prefix.is_real;
    prefix = maybe<Out>::of(cprim_shuffle(through, CPRIM_WARP - 1));
    cprim_packet<Out, N> results = {};
    CPRIM_UNROLL
    for (int i = 0; i < N; i++) {
        const Out before = running;
        if (i < own_count)
            running = i > 0 || has_earlier ? Op::call(running, items.get(i)) : items.get(i);
        results.set(i, fold.args.exclusive ? before : running);
    }
    return results;
}

template <int N, typename Op, bool HAS_INITIAL, typename Out>
CPRIM_DEVICE cprim_packet<Out, N> scan_row(const ordered_fold<Op, HAS_INITIAL> &fold, const char *row,
                                           int count, maybe<Out> &prefix)
{
    const cprim_packet<Out, N> items = cprim_load_packet<N>((const Out *)row + cprim_lane() * N);
    return CPRIM_LIKELY(count >= CPRIM_WARP * N) ? scan_items<N, true>(fold, items, count, prefix)
                                                 : scan_items<N, false>(fold, items, count, prefix);
}

#endif
