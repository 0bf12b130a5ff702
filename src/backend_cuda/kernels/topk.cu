/* Top-k for a k that fits a block's pool, in one read of the keys.
 *
 * A block streams tiles past a bar, the worst entry that it still wants. What beats the bar joins the pool,
 * and a full pool is cut down to its best, which raises the bar.
 *
 * The helpers of a split segment are dealt its tiles in turn. Each hands on only a quota of candidates: its
 * share of k, and a margin. A second launch streams those through the owner's pool. If a part's last
 * candidate is among the winners, the part may hold more, and the owner reads it again. */
#include "backend_cuda/kernels/topk_pool.cuh"

/* The warp's keys in ascending order, one a lane. */
template <typename Key>
CPRIM_DEVICE Key sort_lanes(Key key)
{
    const unsigned lane = cprim_lane();
    CPRIM_UNROLL
    for (unsigned run = 1; run < CPRIM_WARP; run *= 2) {
        CPRIM_UNROLL
        for (unsigned distance = run; distance > 0; distance /= 2) {
            const Key other = cprim_shuffle(key, lane ^ (distance == run ? 2 * run - 1 : distance));
            key = lane & distance ? (other > key ? other : key) : (other < key ? other : key);
        }
    }
    return key;
}

/* A block's work on a segment, or on its part of one. */
template <typename Bits>
struct selection {
    typedef key_for<Bits> Key;
    typedef topk_entry<Key> Entry;
    static_assert(sizeof(Entry) == CPRIM_TOPK_ENTRY_BYTES(sizeof(Bits)), "the plan sizes the pool");
    static constexpr unsigned TILE = CPRIM_TOPK_TILE_ITEMS(sizeof(Bits));
    static constexpr unsigned ITEMS = TILE / TOPK_THREADS;
    static constexpr unsigned N = 16 / sizeof(Bits);
    static constexpr unsigned PACKETS = ITEMS / N;
    static constexpr unsigned BLOCK_WARPS = TOPK_THREADS / CPRIM_WARP;
    static constexpr unsigned FREE_STEPS =
        16; /* that warps take at their own pace, which keeps memory busy */
    static constexpr unsigned CANDIDATES = UINT32_MAX; /* in place of a part */

    struct storage {
        typename topk_pool<Entry>::storage pool;
        alignas(16) Key warp_bars[BLOCK_WARPS];
        cprim_block_reduce_storage<Entry, TOPK_THREADS> reduce;
        Entry floor; /* in a part that is read again: the entries up to this one are known already */
        bool has_unfinished_parts;
    };

    const cprim_topk_args &args;
    storage &shared;
    const topk_pool<Entry> pool;
    const topk_segment &segment;
    const Bits *keys;
    const unsigned length, quota, wanted, room;
    const unsigned skew; /* tiles start this many items before the segment, on a line */
    Entry bar = Entry::none();
    bool has_floor = false;

    CPRIM_DEVICE selection(const cprim_topk_args &call, storage &its_storage, const topk_segment &its_segment,
                           unsigned its_quota)
        : args(call), shared(its_storage), pool{shared.pool, (Entry *)cprim_dynamic_shared()},
          segment(its_segment), keys((const Bits *)args.keys + segment.begin),
          length((unsigned)segment.length), quota(its_quota),
          wanted(is_helper(args) ? quota : (unsigned)args.k),
          room(lesser(TOPK_THREADS + 24 * wanted, CPRIM_TOPK_POOL)),
          skew((uintptr_t)keys % CPRIM_LINE_BYTES / sizeof(Bits))
    {
    }

    /* Each part's best, then each part's second, and so on. */
    CPRIM_DEVICE Entry *candidates() const
    {
        return (Entry *)args.candidates + segment.first_helper * (unsigned)args.k;
    }

    /* Spares the pool most of a first tile. If every warp has its share of what is wanted at or below a key,
     * no winner is above that key. */
    CPRIM_DEVICE void open_bar(Key own_best)
    {
        const unsigned share = (wanted + BLOCK_WARPS - 1) / BLOCK_WARPS;
        if (share > CPRIM_WARP)
            return;
        own_best = sort_lanes(own_best);
        if (cprim_lane() + 1 == share)
            shared.warp_bars[cprim_warp()] = own_best;
        cprim_sync_block();
        Key highest = 0;
        CPRIM_UNROLL
        for (Key key : shared.warp_bars)
            highest = key > highest ? key : highest;
        bar = better_entry()(bar, Entry::of(highest, UINT32_MAX));
    }

    static CPRIM_DEVICE unsigned offset_of(unsigned item) { return item / N * TOPK_THREADS * N + item % N; }

    /* Returns a bit for each item that exists. Before the segment, indices wrap round to past its end. */
    CPRIM_DEVICE uint32_t load(cprim_packet<Bits, N> (&packets)[PACKETS], unsigned first) const
    {
        if (CPRIM_LIKELY(first < length && first + offset_of(ITEMS - 1) < length)) {
            CPRIM_UNROLL
            for (unsigned i = 0; i < PACKETS; i++)
                packets[i] = cprim_load_aligned_packet<N, CPRIM_STREAMING>(keys + first + offset_of(i * N));
            return (1U << ITEMS) - 1;
        }
        uint32_t existing = 0;
        CPRIM_UNROLL
        for (unsigned i = 0; i < PACKETS; i++) {
            const unsigned index = first + offset_of(i * N);
            packets[i] = {};
            if (index < length && index + N <= length) {
                packets[i] = cprim_load_aligned_packet<N>(keys + index);
                existing |= ((1U << N) - 1) << i * N;
            } else if (!CPRIM_LIKELY(index + (N - 1) >= length + (N - 1))) {
                CPRIM_UNROLL
                for (unsigned j = 0; j < N; j++) {
                    if (index + j < length) {
                        packets[i].set(j, keys[index + j]);
                        existing |= 1U << (i * N + j);
                    }
                }
            }
        }
        return existing;
    }

    template <bool IS_FLOAT>
    CPRIM_DEVICE void convert(Key (&own)[ITEMS], const cprim_packet<Bits, N> (&packets)[PACKETS]) const
    {
        CPRIM_UNROLL
        for (unsigned i = 0; i < ITEMS; i++)
            own[i] = key_of<IS_FLOAT>(args.order, packets[i / N].get(i % N));
    }

    /* These two offer the pool what may beat the bar among the thread's items of a tile, unless it has done
     * so already. They return false if there was no room. */
    CPRIM_DEVICE bool offer_keys(unsigned tile, bool opens, bool is_offered)
    {
        const unsigned first = tile * TILE + cprim_thread() * N - skew;
        cprim_packet<Bits, N> packets[PACKETS];
        uint32_t items = load(packets, first);
        Key own[ITEMS];
        if (orders_floats<Bits>(args.order))
            convert<true>(own, packets);
        else
            convert<false>(own, packets);
        const auto entry_of = [&](unsigned i) { return Entry::of(own[i], first + offset_of(i)); };
        if (opens) {
            Key best = ~(Key)0;
            CPRIM_UNROLL
            for (unsigned i = 0; i < ITEMS; i++)
                if (items >> i & 1)
                    best = own[i] < best ? own[i] : best;
            open_bar(best);
        }

        const bool loses_ties = first > bar.index && first < length;
        const Key highest = bar.key() - loses_ties;
        uint32_t passing = 0;
        CPRIM_UNROLL
        for (unsigned i = 0; i < ITEMS; i++)
            if (own[i] <= highest)
                passing |= 1U << i;
        items &= is_offered || highest > bar.key() ? 0 : passing;
        if (!CPRIM_LIKELY(!has_floor)) {
            CPRIM_UNROLL
            for (unsigned i = 0; i < ITEMS; i++)
                items &= ~(!(shared.floor < entry_of(i)) << i);
        }
        return pool.template add<ITEMS>(items, room, entry_of);
    }

    CPRIM_DEVICE bool offer_candidates(unsigned tile, bool opens, bool is_offered)
    {
        constexpr unsigned ROUNDS = topk_pool<Entry>::ROUNDS;
        const unsigned first = tile * CPRIM_TOPK_POOL + cprim_thread();
        const Entry *from = candidates() + first;
        Entry own[ROUNDS];
        CPRIM_UNROLL
        for (unsigned i = 0; i < ROUNDS; i++)
            own[i] =
                first + i * TOPK_THREADS < segment.parts * quota ? from[i * TOPK_THREADS] : Entry::none();
        if (opens)
            open_bar(own[0].key());
        uint32_t items = 0;
        CPRIM_UNROLL
        for (unsigned i = 0; i < ROUNDS; i++)
            if (own[i] < bar)
                items |= 1U << i;
        return pool.template add<ROUNDS>(is_offered ? 0 : items, room, [&](unsigned i) { return own[i]; });
    }

    /* Streams a part, or the candidates, through the pool, and returns how many entries that leaves in it. A
     * part's first tile is followed by its last, so that keys sorted either way raise the bar at once. */
    CPRIM_DEVICE unsigned stream(unsigned part)
    {
        const unsigned parts = segment.parts, tiles = (skew + length + TILE - 1) / TILE;
        const unsigned steps = part == CANDIDATES ? (parts * quota + CPRIM_TOPK_POOL - 1) / CPRIM_TOPK_POOL
                                                  : (tiles + parts - 1 - part) / parts;
        bool opens = true, is_offered = false;
        for (unsigned step = 0, stop = lesser(FREE_STEPS, steps);;) {
            CPRIM_NO_UNROLL
            for (; step < stop; step++) {
                is_offered = part == CANDIDATES
                                 ? offer_candidates(step, opens, is_offered)
                                 : offer_keys(part + (step ? steps - step : 0) * parts, opens, is_offered);
                opens = false;
                if (cprim_ballot(!is_offered))
                    break;
                is_offered = false;
            }
            cprim_sync_block();
            const bool is_full = pool.shared.asked > room, is_done = !is_full && stop == steps;
            const unsigned size = is_full ? pool.shared.filled : pool.shared.asked,
                           kept = lesser(size, wanted);
            if (is_full || (is_done && size > 0)) {
                pool.keep_best(size, kept, is_done && !is_helper(args) && !args.unsorted);
                pool.shared.asked = kept;
                if (kept == wanted)
                    bar = pool.entries[kept - 1];
            }
            if (is_done)
                return kept;
            cprim_sync_block();
            if (!is_full)
                stop = lesser(stop + FREE_STEPS, steps);
        }
    }

    /* Moves the floor to the next best of the parts' last candidates, if that beats the bar. */
    CPRIM_DEVICE bool find_unfinished_part()
    {
        Entry best = bar;
        CPRIM_NO_UNROLL
        for (unsigned part = cprim_thread(); part < segment.parts; part += TOPK_THREADS) {
            const Entry last = candidates()[(quota - 1) * segment.parts + part];
            if (last < best && (!has_floor || shared.floor < last)) {
                best = last;
                shared.has_unfinished_parts = true;
            }
        }
        cprim_sync_block();
        if (CPRIM_LIKELY(!shared.has_unfinished_parts))
            return false;
        best = cprim_block_reduce(shared.reduce, best, better_entry());
        if (cprim_thread() == 0)
            shared.floor = best;
        cprim_sync_block();
        has_floor = true;
        return shared.floor < bar;
    }

    /* Only zeros and NaNs have a key that does not give their bits back. */
    CPRIM_DEVICE void write(unsigned rank, Entry entry) const
    {
        constexpr Key SIGN = sign_of<Bits>;
        Key bits = entry.key() ^ (Key)args.order.flip;
        bool has_bits = true;
        if (orders_floats<Bits>(args.order)) {
            const Key magnitude = bits < SIGN ? SIGN - bits : bits - SIGN;
            has_bits = magnitude - 1 < (Key)args.order.infinity;
            bits = magnitude | (~bits & SIGN);
        }
        write_result<Bits>(args, segment, rank, entry.index, has_bits, (Bits)bits);
    }

    CPRIM_DEVICE void run()
    {
        const bool gathers = segment.is_split() && !is_helper(args);
        pool.shared.asked = 0;
        shared.has_unfinished_parts = false;
        cprim_sync_block();
        cprim_wait_for_earlier_kernel();
        unsigned kept;
        for (unsigned part = gathers ? CANDIDATES : segment.is_split() ? segment.own_part() : 0;;) {
            kept = stream(part);
            if (!gathers || quota == wanted || !find_unfinished_part())
                break;
            part = (shared.floor.index + skew) / TILE % segment.parts;
        }
        CPRIM_NO_UNROLL
        for (unsigned rank = cprim_thread(); rank < wanted; rank += TOPK_THREADS) {
            const Entry entry = rank < kept ? pool.entries[rank] : Entry::none();
            if (is_helper(args))
                candidates()[rank * segment.parts + segment.own_part()] = entry;
            else
                write(rank, entry);
        }
    }
};

/* A whole array is one row. */
template <typename Bits>
CPRIM_DEVICE void topk_rows(const cprim_topk_args &args)
{
    CPRIM_SHARED(storage, typename selection<Bits>::storage);
    const topk_segment row(args, is_helper(args) ? cprim_tile() / args.row_parts : cprim_tile(), true);
    selection<Bits>(args, storage, row, args.row_quota).run();
}

/* For lengths that only the device knows: offsets, or a live count. */
template <typename Bits>
CPRIM_DEVICE void topk_offsets(const cprim_topk_args &args)
{
    CPRIM_SHARED(storage, typename selection<Bits>::storage);
    cprim_wait_for_earlier_kernel();
    for_each_segment(args, [&](topk_segment segment) {
        if (!segment.follow_live_count<Bits>(args))
            return;
        const unsigned tiles = (unsigned)segment.length / selection<Bits>::TILE;
        const unsigned quota =
            segment.is_split() ? cprim_topk_quota((unsigned)args.k, tiles, segment.parts) : 0;
        cprim_sync_block(); /* after the last segment's use of the storage */
        selection<Bits>(args, storage, segment, quota).run();
    });
}

/* A warp takes a short segment into registers, and removes its best entry for each result. */
template <typename Bits>
CPRIM_DEVICE void select_in_warp(const cprim_topk_args &args, const topk_segment &segment)
{
    typedef topk_entry<key_for<Bits>> Entry;
    constexpr unsigned ROUNDS = CPRIM_TOPK_SHORT / CPRIM_WARP;
    const unsigned length = (unsigned)segment.length, k = (unsigned)args.k;
    const Bits *keys = (const Bits *)args.keys + segment.begin;
    Entry own[ROUNDS];
    CPRIM_UNROLL
    for (unsigned i = 0; i < ROUNDS; i++) {
        const unsigned index = i * CPRIM_WARP + cprim_lane();
        own[i] = index < length ? Entry::of(topk_key(args, keys[index]), index) : Entry::none();
    }
    uint32_t last = UINT32_MAX;
    for (unsigned first = 0; first < k; first += CPRIM_WARP) {
        uint32_t result = UINT32_MAX;
        cprim_sync_warp();
        CPRIM_NO_UNROLL
        for (unsigned rank = first; rank < lesser(first + CPRIM_WARP, lesser(k, length)); rank++) {
            Entry best = Entry::none();
            CPRIM_UNROLL
            for (unsigned i = 0; i < ROUNDS && i * CPRIM_WARP < length; i++) {
                if (own[i].index == last)
                    own[i] = Entry::none();
                best = better_entry()(best, own[i]);
            }
            last = cprim_warp_reduce(best, better_entry()).index;
            if (rank == first + cprim_lane())
                result = last;
        }
        if (first + cprim_lane() < k)
            write_result<Bits>(args, segment, first + cprim_lane(), result);
    }
}

template <typename Bits>
CPRIM_DEVICE void topk_short(const cprim_topk_args &args)
{
    const uint64_t first = (uint64_t)cprim_tile() * CPRIM_TOPK_SHORT_SEGMENTS;
    const unsigned count = items_in_tile(args.segments.count, first, CPRIM_TOPK_SHORT_SEGMENTS);
    CPRIM_NO_UNROLL
    for (unsigned i = cprim_warp(); i < count; i += TOPK_THREADS / CPRIM_WARP)
        if (const topk_segment segment(args, first + i); segment.length <= CPRIM_TOPK_SHORT)
            select_in_warp<Bits>(args, segment);
}

CPRIM_KERNELS_topk(TOPK_INSTANCE)
