/* A fold is an operator with its types: what reduce, segmented reduce and scan are instantiated for.
 *
 *   in        the source of its input          lift      a loaded packet as Items
 *   single    one Item as a Total              absorb    a Total with a packet of Items added
 *   neutral   the Total of nothing             ()        two Totals combined
 *   initial   the Total to start from          write     a finished segment's Total
 *
 * Every built-in operator is commutative, and the kernels use that to give each lane a total of its own. */
#ifndef CPRIM_KERNELS_FOLD_CUH
#define CPRIM_KERNELS_FOLD_CUH

#include <cprim/device/block.cuh>
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/number.cuh"

/* The total of a packet, as a tree. */
template <int FIRST, int COUNT, typename Op, typename T, int N>
CPRIM_DEVICE T total_of(const Op &op, const T (&items)[N])
{
    if constexpr (COUNT == 1)
        return items[FIRST];
    else
        return op(total_of<FIRST, COUNT / 2>(op, items), total_of<FIRST + COUNT / 2, COUNT / 2>(op, items));
}

/* What the folds whose Items are already Totals have in common. Self gives to_total and to_out. */
template <typename Self, typename In, typename Value, typename Result>
struct value_fold {
    typedef source<In> Source;
    typedef Value Item;
    typedef Value Total;
    typedef Result Out;
    const cprim_fold_args &args;
    Source in;

    // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): the folds inherit it
    CPRIM_DEVICE explicit value_fold(const cprim_fold_args &of) : args(of), in(of.in_type) {}

    CPRIM_DEVICE const Self &self() const { return *(const Self *)this; }
    CPRIM_DEVICE Total to_total(Out item) const { return widen(item); }
    CPRIM_DEVICE Out to_out(Total total) const { return narrow<Out>(total); }
    CPRIM_DEVICE Total neutral() const { return self().to_total(from_bits<Out>(args.neutral)); }
    CPRIM_DEVICE Total initial() const { return self().to_total(scalar_of<Out>(args.initial)); }
    CPRIM_DEVICE Total single(Item item, uint64_t) const { return item; }

    template <typename Loaded, int N>
    CPRIM_DEVICE void lift(const Loaded &packet, Item (&items)[N]) const
    {
        in.template convert<Out>(arithmetic<Value>(args.out_type), packet, items);
    }

    template <int N>
    CPRIM_DEVICE Total absorb(Total total, const Item (&items)[N], uint64_t) const
    {
        return self()(total, total_of<0, N>(self(), items));
    }

    CPRIM_DEVICE void write(uint64_t segment, uint64_t, Total total) const
    {
        ((Out *)args.out)[segment] = self().to_out(total);
    }
};

/* Narrow integers are summed in whole words, and cut to size at the end. */
template <typename In, typename Out>
struct sum_fold : value_fold<sum_fold<In, Out>, In, decltype(value_of<Out>() + 0U), Out> {
    typedef decltype(value_of<Out>() + 0U) Total;
    using sum_fold::value_fold::value_fold;

    CPRIM_DEVICE Total operator()(Total a, Total b) const { return a + b; }
};

template <typename Out>
struct any_fold : value_fold<any_fold<Out>, any_number, value_of<Out>, Out> {
    typedef value_of<Out> Total;
    using any_fold::value_fold::value_fold;

    CPRIM_DEVICE Total operator()(Total a, Total b) const
    {
        return arithmetic<Total>(this->args.out_type).combine(this->args.op, a, b);
    }
};

/* And, or and xor, with no conversion. */
template <typename Bits>
struct bitwise_fold : value_fold<bitwise_fold<Bits>, Bits, key_for<Bits>, Bits> {
    typedef key_for<Bits> Total;
    using bitwise_fold::value_fold::value_fold;

    CPRIM_DEVICE Total operator()(Total a, Total b) const { return bitwise(this->args.op, a, b); }
};

template <typename Bits, int N>
CPRIM_DEVICE void lift_keys(const cprim_order &order, const cprim_packet<Bits, N> &packet,
                            key_for<Bits> (&keys)[N])
{
    if (orders_floats<Bits>(order)) {
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            keys[i] = key_of<true>(order, packet.get(i));
    } else {
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            keys[i] = key_of<false>(order, packet.get(i));
    }
}

/* Min and max of any type, as the lowest order key. */
template <typename Bits>
struct extremum_fold : value_fold<extremum_fold<Bits>, Bits, key_for<Bits>, Bits> {
    typedef key_for<Bits> Key;
    using extremum_fold::value_fold::value_fold;

    CPRIM_DEVICE Key to_total(Bits bits) const
    {
        return cprim_order_key<Key>(&this->args.order, bits, sign_of<Bits>);
    }
    CPRIM_DEVICE Bits to_out(Key key) const
    {
        return (Bits)cprim_order_bits<Key>(&this->args.order, key, sign_of<Bits>);
    }
    CPRIM_DEVICE Key operator()(Key a, Key b) const { return lower_key()(a, b); }

    template <int N>
    CPRIM_DEVICE void lift(const cprim_packet<Bits, N> &packet, Key (&keys)[N]) const
    {
        lift_keys(this->args.order, packet, keys);
    }
};

/* Argmin and argmax: the lowest order key, and the lowest index that has it. */
template <typename Bits>
struct index_fold {
    typedef source<Bits> Source;
    typedef key_for<Bits> Item;
    struct Total {
        uint64_t index;
        Item key;
    };
    const cprim_fold_args &args;
    Source in;

    CPRIM_DEVICE explicit index_fold(const cprim_fold_args &of) : args(of), in(of.in_type) {}

    CPRIM_DEVICE Total neutral() const { return {CPRIM_NO_INDEX, (Item)-1}; }
    CPRIM_DEVICE Total initial() const { return neutral(); }
    CPRIM_DEVICE Total single(Item key, uint64_t index) const { return {index, key}; }

    CPRIM_DEVICE Total operator()(Total a, Total b) const
    {
        return b.key < a.key || (b.key == a.key && b.index < a.index) ? b : a;
    }

    template <int N>
    CPRIM_DEVICE void lift(const cprim_packet<Bits, N> &packet, Item (&keys)[N]) const
    {
        lift_keys(args.order, packet, keys);
    }

    /* A lane meets its packets in order, so only a lower key can win. That is rare, and only then is the
     * packet searched. */
    template <int N>
    CPRIM_DEVICE Total absorb(Total best, const Item (&keys)[N], uint64_t first) const
    {
        Item lowest = total_of<0, N>(lower_key(), keys);
        if (lowest >= best.key && best.index != CPRIM_NO_INDEX)
            return best;
        int place = N - 1;
        CPRIM_UNROLL
        for (int i = N - 2; i >= 0; i--)
            place = keys[i] == lowest ? i : place;
        return {first + place, lowest};
    }

    CPRIM_DEVICE void write(uint64_t segment, uint64_t begin, Total best) const
    {
        cprim_store_found_index(&args.found, &args.faults, segment, begin, best.index);
        /* Not only the index of no item is out of range: that of an invalid segment may be anything. */
        if (args.found.keys && best.index < args.count)
            ((Bits *)args.found.keys)[segment] = ((const Bits *)args.in)[best.index];
    }
};

/* A warp totals words in one instruction, where shuffles take five dependent steps. */
template <typename In, typename Out>
CPRIM_DEVICE uint32_t cprim_warp_reduce(uint32_t word, const sum_fold<In, Out> &, unsigned count = CPRIM_WARP)
{
    return cprim_warp_sum(cprim_lane() < count ? word : 0);
}

template <typename Bits>
CPRIM_DEVICE key_for<Bits> cprim_warp_reduce(key_for<Bits> key, const extremum_fold<Bits> &,
                                             unsigned count = CPRIM_WARP)
{
    return lowest_of_lanes(key, cprim_lane() < count);
}

template <typename Bits>
CPRIM_DEVICE auto cprim_warp_reduce(typename index_fold<Bits>::Total own, const index_fold<Bits> &,
                                    unsigned count = CPRIM_WARP)
{
    const auto lowest = lowest_of_lanes(own.key, cprim_lane() < count);
    return decltype(own){lowest_of_lanes(own.index, cprim_lane() < count && own.key == lowest), lowest};
}

template <typename Fold>
CPRIM_DEVICE const char *item_address(const Fold &fold, uint64_t i)
{
    return (const char *)fold.args.in + i * fold.in.size();
}

/* The threads that share a range. */
struct team {
    unsigned rank, size;
};

/* Adds the team's share of the packets that start at item first, with DEPTH loads in flight. */
template <int DEPTH, bool ALIGNED, typename Fold>
CPRIM_DEVICE typename Fold::Total fold_packets(const Fold &fold, team us, uint64_t first, unsigned packets)
{
    constexpr int N = Fold::Source::MOST_ITEMS;
    /* Ranks line up with cache lines, so the first few may start before the first packet. */
    const int start = (int)us.rank - (int)((unsigned)first / N % lesser(us.size, CPRIM_LINE_BYTES / 16));
    const unsigned step = us.size * N * fold.in.size();
    const char *from = item_address(fold, first + (int64_t)start * N);
    typename Fold::Total total = fold.neutral();
    CPRIM_NO_UNROLL
    for (int at = start; at < (int)packets; at += DEPTH * us.size, from += DEPTH * step) {
        typename Fold::Source::template loaded<N> loaded[DEPTH] = {};
        CPRIM_UNROLL
        for (int i = 0; i < DEPTH; i++)
            if (at + i * us.size < packets)
                loaded[i] = fold.in.template load<N, ALIGNED, CPRIM_STREAMING>(from + i * step);
        CPRIM_UNROLL
        for (int i = 0; i < DEPTH; i++)
            if (at + i * us.size < packets) {
                typename Fold::Item items[N];
                fold.lift(loaded[i], items);
                total = fold.absorb(total, items, first + (at + i * us.size) * N);
            }
    }
    return total;
}

/* One thread's part of the total of count items from begin on. Packets are cut by index, not by address, so
 * that the array's alignment cannot change a float's rounding. */
template <int DEPTH, typename Fold>
CPRIM_DEVICE typename Fold::Total fold_range(const Fold &fold, team us, uint64_t begin, unsigned count)
{
    constexpr int N = Fold::Source::MOST_ITEMS;
    const unsigned head = lesser(-(unsigned)begin % N, count), packets = (count - head) / N;
    const unsigned loose_count = count - packets * N;

    /* The loose items lie on either side of the packets. The first is fetched along with them. */
    auto loose_index = [&](unsigned i) { return begin + (i < head ? i : i + packets * N); };
    auto load_loose = [&](unsigned i) {
        return fold.in.template load_first<1>(item_address(fold, loose_index(i)), i < loose_count);
    };
    auto loose = load_loose(us.rank);

    typename Fold::Total total;
    if (Fold::Source::IS_TYPED && CPRIM_LIKELY((uintptr_t)fold.args.in % 16 == 0))
        total = fold_packets<DEPTH, true>(fold, us, begin + head, packets);
    else
        total = fold_packets<Fold::Source::IS_TYPED ? 4 : 2, false>(fold, us, begin + head, packets);

    CPRIM_NO_UNROLL
    for (unsigned i = us.rank; i < loose_count; i += us.size, loose = load_loose(i)) {
        typename Fold::Item item[1];
        fold.lift(loose, item);
        total = fold(total, fold.single(item[0], loose_index(i)));
    }
    return total;
}

/* One thread's part of the total of what tiles first, first + stride, ... before last post. */
template <typename Fold>
CPRIM_DEVICE typename Fold::Total gather_posted(const Fold &fold, unsigned first, unsigned last,
                                                unsigned stride = 1)
{
    typedef typename Fold::Total Total;
    static_assert(sizeof(Total) <= CPRIM_TOTAL_BYTES);
    Total total = fold.neutral();
    CPRIM_NO_UNROLL
    for (unsigned tile = first + cprim_thread() * stride; tile < last; tile += THREADS * stride)
        total = fold(total, cprim_slot<Total>(fold.args.board, tile).await());
    cprim_sync_warp(); /* lanes that leave a wait at different times stay apart, and then shuffle slowly */
    return total;
}

#endif
