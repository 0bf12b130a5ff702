/* Top-k for a k that fits a block's pool, in one read of the keys.
 *
 * A block streams tiles past a bar, the worst entry that it still wants. What beats the bar joins the pool,
 * and a full pool is cut down to its best, which raises the bar.
 *
 * The helpers of a split segment are dealt its tiles in turn. Each hands on only a quota of candidates: its
 * share of k, and a margin. A second launch streams those through the owner's pool. If a part's last
 * candidate is among the winners, the part may hold more, and the owner reads it again. */
#include "backend_cuda/kernels/topk_pool.cuh"

template <typename Bits>
struct selection {
    typedef key_for<Bits> Key;
    typedef topk_entry<Key> Entry;
    static_assert(sizeof(Entry) == CPRIM_TOPK_ENTRY_BYTES(sizeof(Bits)), "the plan sizes the pool");
    enum : unsigned {
        TILE = CPRIM_TOPK_TILE_ITEMS(sizeof(Bits)),
        N = 16 / sizeof(Bits),
        PACKETS = TILE / TOPK_THREADS / N,
        CANDIDATES = UINT32_MAX /* in place of a part */
    };

    const cprim_topk_args &args;
    const topk_pool<Entry> pool;
    const Bits *keys;
    Entry *candidates; /* each part's best, then each part's second, and so on */
    unsigned length, parts;
    unsigned skew; /* tiles start this many items before the segment, on a line */
    unsigned tiles, quota, wanted, room;
    Entry bar;
    Entry floor; /* in a part that is read again: the entries up to this one are known already */
    bool has_floor;

    CPRIM_DEVICE selection(const cprim_topk_args &call, topk_pool<Entry> its_pool,
                           const topk_segment &segment)
        : args(call), pool(its_pool), keys((const Bits *)args.keys + segment.begin),
          candidates((Entry *)args.candidates + (size_t)segment.first_helper * args.k),
          length((unsigned)segment.length), parts(segment.parts),
          skew((uintptr_t)keys % CPRIM_LINE_BYTES / sizeof(Bits)), tiles((skew + length + TILE - 1) / TILE),
          quota(segment.is_split() ? quota_for_parts() : 0),
          wanted(is_helper(args) ? quota : (unsigned)args.k),
          room(lesser(TOPK_THREADS + 12 * wanted, CPRIM_TOPK_POOL)), bar(Entry::none()), floor(Entry::none()),
          has_floor(false)
    {
    }

    /* Shuffled keys fill it in about one part in a million. */
    CPRIM_DEVICE unsigned quota_for_parts() const
    {
        const unsigned k = (unsigned)args.k, share = k * ((tiles + parts - 1) / parts) / (length / TILE) + 1;
        const unsigned half_width = cprim_bit_width(share) / 2;
        const unsigned twice_the_root = (share >> half_width) + (1 << half_width);
        return lesser(share + 2 * twice_the_root + 4, k);
    }

    /* Before the segment, this wraps round to an index past its end. */
    CPRIM_DEVICE unsigned index_of(unsigned tile, unsigned item) const
    {
        return tile * TILE - skew + (item / N * TOPK_THREADS + cprim_thread()) * N + item % N;
    }

    template <bool IS_FLOAT>
    CPRIM_DEVICE unsigned items_up_to(const cprim_packet<Bits, N> (&packets)[PACKETS], Key highest) const
    {
        unsigned items = 0;
        CPRIM_UNROLL
        for (unsigned i = 0; i < PACKETS * N; i++)
            if (key_of<IS_FLOAT>(args.order, packets[i / N].get(i % N)) <= highest)
                items |= 1U << i;
        return items;
    }

    /* A bit for each of the thread's items that may beat the bar. */
    CPRIM_DEVICE unsigned sift(unsigned tile) const
    {
        const bool loses_ties = tile > 0 && tile * TILE - skew > bar.index;
        if (loses_ties && bar.key() == 0)
            return 0;
        cprim_packet<Bits, N> packets[PACKETS] = {};
        unsigned loaded = 0, on_edge = 0;
        CPRIM_UNROLL
        for (unsigned i = 0; i < PACKETS; i++) {
            const unsigned first = index_of(tile, i * N), items = ((1U << N) - 1) << i * N;
            if (first < length && first + N <= length) {
                packets[i] = cprim_load_aligned_packet<N>(keys + first);
                loaded |= items;
            } else if (first + (N - 1) < length + (N - 1)) {
                on_edge |= items;
            }
        }
        const Key highest = bar.key() - loses_ties;
        return on_edge | (loaded & (orders_floats<Bits>(args.order) ? items_up_to<true>(packets, highest)
                                                                    : items_up_to<false>(packets, highest)));
    }

    /* The block waits at a barrier after each tile, so it is this that keeps memory busy. */
    CPRIM_DEVICE void prefetch(unsigned tile) const
    {
        constexpr unsigned WARP_ITEMS = TILE / (TOPK_THREADS / CPRIM_WARP);
        const unsigned first = tile * TILE - skew + cprim_warp() * WARP_ITEMS;
        if (first < length && first + WARP_ITEMS <= length)
            cprim_prefetch_units((const char *)(keys + first), WARP_ITEMS * sizeof(Bits));
    }

    /* These two offer the thread's pending items of a tile to the pool, and return those that found no room.
     */
    CPRIM_DEVICE unsigned offer_keys(unsigned tile, unsigned pending) const
    {
        CPRIM_NO_UNROLL
        for (pending &= sift(tile); pending; pending &= pending - 1) {
            const unsigned index = index_of(tile, cprim_leading_lanes(~(cprim_lanes)pending));
            if (index >= length)
                continue;
            const Entry entry = Entry::of(topk_key(args, keys[index]), index);
            if (entry < bar && (!has_floor || floor < entry) && !pool.add(entry, room))
                break;
        }
        return pending;
    }

    CPRIM_DEVICE unsigned offer_candidates(unsigned tile, unsigned pending) const
    {
        constexpr unsigned ROUNDS = CPRIM_TOPK_POOL / TOPK_THREADS;
        Entry own[ROUNDS];
        CPRIM_UNROLL
        for (unsigned i = 0; i < ROUNDS; i++) {
            const unsigned place = (tile * ROUNDS + i) * TOPK_THREADS + cprim_thread();
            own[i] = place < parts * quota && pending >> i & 1 ? candidates[place] : Entry::none();
        }
        pending = 0;
        CPRIM_UNROLL
        for (unsigned i = 0; i < ROUNDS; i++)
            if (own[i] < bar && (pending || !pool.add(own[i], room)))
                pending |= 1 << i;
        return pending;
    }

    /* Streams a part, or the candidates, through the pool, and returns how many entries that leaves in it. A
     * part's first tile is followed by its last, so that keys sorted either way raise the bar at once. */
    CPRIM_DEVICE unsigned stream(unsigned part)
    {
        const unsigned steps = part == CANDIDATES ? (parts * quota + CPRIM_TOPK_POOL - 1) / CPRIM_TOPK_POOL
                                                  : (tiles + parts - 1 - part) / parts;
        for (unsigned step = 0, pending = ~0U;;) {
            if (part == CANDIDATES) {
                pending = offer_candidates(step, pending);
            } else {
                if (step + 1 < steps && pending == ~0U)
                    prefetch(part + (steps - step - 1) * parts);
                pending = offer_keys(part + (step ? steps - step : 0) * parts, pending);
            }
            cprim_sync_block();
            const unsigned size = pool.shared.size, kept = lesser(size, wanted);
            const bool is_full = size > room, is_done = !is_full && step + 1 >= steps;
            if (is_full || (is_done && size > 0)) {
                pool.keep_best(lesser(size, room), kept, is_done && !is_helper(args) && !args.unsorted);
                if (kept == wanted)
                    bar = pool.entries[kept - 1];
            }
            cprim_sync_block();
            if (is_done)
                return kept;
            if (!is_full) {
                step++;
                pending = ~0U;
            }
        }
    }

    /* Moves the floor to the next best of the parts' last candidates, and returns whether that beats the bar.
     */
    CPRIM_DEVICE bool find_unfinished_part()
    {
        struct search {
            cprim_block_reduce_storage<Entry, TOPK_THREADS> reduce;
            Entry found;
        };
        CPRIM_SHARED(shared, search);
        Entry best = Entry::none();
        CPRIM_NO_UNROLL
        for (unsigned part = cprim_thread(); part < parts; part += TOPK_THREADS) {
            const Entry last = candidates[(quota - 1) * parts + part];
            if (last < best && (!has_floor || floor < last))
                best = last;
        }
        cprim_sync_warp();
        best = cprim_block_reduce(shared.reduce, best, better_entry());
        if (cprim_thread() == 0)
            shared.found = best;
        cprim_sync_block();
        floor = shared.found;
        has_floor = true;
        return floor < bar;
    }

    CPRIM_DEVICE void run(const topk_segment &segment)
    {
        const bool gathers = segment.is_split() && !is_helper(args);
        pool.shared.size = 0;
        cprim_sync_block();
        unsigned kept;
        for (unsigned part = gathers ? CANDIDATES : segment.is_split() ? segment.own_part() : 0;;) {
            kept = stream(part);
            if (!gathers || quota == wanted || CPRIM_LIKELY(!find_unfinished_part()))
                break;
            part = (floor.index + skew) / TILE % parts;
        }
        CPRIM_NO_UNROLL
        for (unsigned rank = cprim_thread(); rank < wanted; rank += TOPK_THREADS) {
            const Entry entry = rank < kept ? pool.entries[rank] : Entry::none();
            if (is_helper(args))
                candidates[rank * parts + segment.own_part()] = entry;
            else
                write_result<Bits>(args, segment, rank, entry.index);
        }
    }
};

template <typename Bits>
CPRIM_DEVICE void topk(const cprim_topk_args &args)
{
    typedef typename selection<Bits>::Entry Entry;
    CPRIM_SHARED(storage, typename topk_pool<Entry>::storage);
    for_each_segment(args, [&](const topk_segment &segment) {
        selection<Bits>(args, {storage, (Entry *)cprim_dynamic_shared()}, segment).run(segment);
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
