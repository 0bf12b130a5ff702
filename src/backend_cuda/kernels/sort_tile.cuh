/* One block sorts a tile on chip.
 *
 * It spreads the keys over about as many equal bins as there are keys, and each key then ranks itself among
 * the few in its bin. If keys crowd into bins instead, a radix sort takes over. */
#ifndef CPRIM_KERNELS_SORT_TILE_CUH
#define CPRIM_KERNELS_SORT_TILE_CUH

#include "backend_cuda/kernels/sort.cuh"

/* The places of the segment that holds some place of the tile. */
struct stretch {
    unsigned begin, end;
};

/* A tile that is all one range. A tile of several segments offers the same two members. */
struct one_range {
    static constexpr bool IS_DIVIDED = false;

    CPRIM_DEVICE stretch around(unsigned) const { return {0, 0}; }
};

struct tile_job {
    uint64_t first;
    unsigned count, source, target;
    uint64_t index_origin; /* where indices count from, if the tile is one range */
};

/* Bins in a tile of segments are the segments' own places, so that keys stay in their segments. */
template <typename Key, typename Segments>
struct tile_bins {
    const Segments &segments;
    Key lowest;
    unsigned width, scale, count;

    CPRIM_DEVICE tile_bins(const Segments &of, key_range<Key> range, unsigned bins)
        : segments(of), lowest(range.lowest), width(greater(cprim_bit_width((Key)(range.highest - range.lowest)), 1)), count(bins)
    {
        const float target = Segments::IS_DIVIDED ? 65536.0F : (float)bins;
        scale = (unsigned)(target * 0x1p32F / (float)(fraction(range.highest) | 1U << 31)) - 1;
    }

    CPRIM_DEVICE uint32_t fraction(Key key) const
    {
        return (uint32_t)((Key)(key - lowest) << (8 * sizeof(Key) - width) >> (8 * sizeof(Key) - 32));
    }

    CPRIM_DEVICE unsigned of(Key key, unsigned place) const
    {
        const unsigned scaled = (unsigned)((uint64_t)fraction(key) * scale >> 32);
        const stretch own = segments.around(place);
        return Segments::IS_DIVIDED ? own.begin + (scaled * (own.end - own.begin) >> 16) : scaled;
    }

    CPRIM_DEVICE bool hold_one_key_each() const { return !Segments::IS_DIVIDED && width < 32 && scale >> width; }
};

/* A thread's 16-bit counters. Two share a word, because that is what an atomic adds to. */
struct alignas(16) counter_run {
    uint32_t pairs[ITEMS / 2];
};

struct bin_load {
    uint32_t items, squares;
};

/* Turns counts into each bin's first place. Returns the sum of their squares, the cost of ranking in bins. */
CPRIM_DEVICE unsigned place_bins(counter_run *counters, unsigned bins)
{
    CPRIM_SHARED(storage, cprim_block_scan_storage<bin_load, SORT_THREADS>);
    CPRIM_SHARED(squares, uint32_t);
    const bool has_bins = cprim_thread() * ITEMS < bins;
    counter_run own = {};
    if (has_bins)
        own = counters[cprim_thread()];
    bin_load load = {0, 0};
    CPRIM_UNROLL
    for (uint32_t &pair : own.pairs) {
        const uint32_t low = pair & 0xFFFF, high = pair >> 16;
        pair = load.items * 0x10001 + (low << 16);
        load = {load.items + low + high, load.squares + low * low + high * high};
    }
    auto add = [](bin_load a, bin_load b) { return bin_load{a.items + b.items, a.squares + b.squares}; };
    const uint32_t before = cprim_block_exclusive_scan(storage, load, add, [&](bin_load total) {
                                squares = total.squares;
                                counters[(bins + ITEMS - 1) / ITEMS].pairs[0] = total.items; /* the last bin's end */
                                return bin_load{0, 0};
                            }).items;
    CPRIM_UNROLL
    for (uint32_t &pair : own.pairs)
        pair += before * 0x10001;
    if (has_bins)
        counters[cprim_thread()] = own;
    cprim_sync_block();
    return squares;
}

template <typename Sorting>
struct tile_room {
    typename Sorting::Bits *keys;
    counter_run *counters; /* or the radix sort's storage */
    uint16_t *order;       /* the source of each sorted place */
    uint16_t *sources;     /* of the keys in their bins; only a stable sort has this */

    CPRIM_DEVICE explicit tile_room(const cprim_sort_args &args)
        : keys((typename Sorting::Bits *)cprim_dynamic_shared()), counters((counter_run *)(cprim_dynamic_shared() + args.room_bytes)),
          order((uint16_t *)((char *)counters + args.counter_bytes)), sources(order + args.block_items)
    {
    }
};

/* Keys lie in their bins. Calls emit(rank, key, source) for each. */
template <typename Sorting, typename Bins, typename Emit>
CPRIM_DEVICE void rank_in_bins(const tile_room<Sorting> &room, const Bins &bins, unsigned count, const Emit &emit)
{
    typedef typename Sorting::Key Key;
    const uint16_t *starts = (const uint16_t *)room.counters;
    const bool is_ranked = !Sorting::STABLE && bins.hold_one_key_each();
    CPRIM_NO_UNROLL
    for (unsigned place = cprim_thread(); place < count; place += SORT_THREADS) {
        const Key key = room.keys[place];
        const unsigned source = Sorting::STABLE ? room.sources[place] : place;
        unsigned rank = place;
        if (!is_ranked) {
            const unsigned bin = bins.of(key, place), end = starts[bin + 1];
            unsigned other = rank = starts[bin];
            CPRIM_NO_UNROLL
            do {
                const Key rival = room.keys[other];
                rank += rival < key || (rival == key && (Sorting::STABLE ? room.sources[other] : other) < source);
            } while (++other < end);
        }
        emit(rank, key, source);
    }
}

/* Fills room.order from keys that lie where they were. */
template <typename Sorting, typename Segments, typename Key>
CPRIM_DEVICE void order_by_radix(const tile_room<Sorting> &room, const Segments &segments, key_range<Key> range, unsigned count)
{
    rank_storage &storage = *(rank_storage *)room.counters;
    const Key varying = bits_up_to<Key>(range.highest - range.lowest);
    CPRIM_NO_UNROLL
    for (int by_segment = 0; by_segment <= (Segments::IS_DIVIDED && varying); by_segment++)
        cprim_block_sort<ITEMS>(storage, room.order, count, by_segment ? bits_up_to<Key>(count) : varying, [&](unsigned source) {
            return by_segment ? (Key)segments.around(source).begin : (Key)(room.keys[source] - range.lowest);
        });
}

/* Moves the keys, if they could not be made from their order keys, and the values. */
template <typename Sorting, typename Segments>
CPRIM_DEVICE void move_in_order(const cprim_sort_args &args, const tile_room<Sorting> &room, const Segments &segments, const tile_job &job)
{
    auto index_of = [&](unsigned source) {
        return Segments::IS_DIVIDED && !args.absolute_indices ? source - segments.around(source).begin : job.first - job.index_origin + source;
    };
    CPRIM_NO_UNROLL
    for (int moves_values = args.keys_are_whole; moves_values <= (args.value.units > 0); moves_values++) {
        column items = moves_values ? column_of(args.values, args.value, job.first, job.source, job.target)
                                    : column_of(args.keys, {1, sizeof *room.keys}, job.first, job.source, job.target);
        /* Wide items cannot move inside one array, so they go by way of the other. */
        const bool detours = items.shape.units > 1 && items.from == items.to + job.first * items.item_bytes();
        const unsigned other = job.target == CPRIM_SORT_SPARE ? CPRIM_SORT_OUTPUT : CPRIM_SORT_SPARE;
        if (detours)
            items.to = buffer_of(args.values, other);
        move_column(items, job.count, (char *)room.keys, [&](unsigned i) { return route{room.order[i], job.first + i}; }, index_of);
        if (detours) {
            cprim_sync_block();
            copy_values(args, job.first, job.count, other, job.target, job.first, 0);
        }
    }
}

/* The block synchronises between one tile and the next. */
template <typename Sorting, typename Segments>
CPRIM_DEVICE void sort_tile(const cprim_sort_args &args, const Segments &segments, const tile_job &job)
{
    typedef typename Sorting::Key Key;
    typedef typename Sorting::Bits Bits;
    const tile_room<Sorting> room(args);
    const unsigned count = job.count, bin_count = Segments::IS_DIVIDED ? count : lesser(2 * count, args.block_items);

    Key keys[ITEMS];
    load_keys<Sorting>(args, job.source, job.first, count, keys);
    if (Sorting::STABLE)
        prefetch_tile(column_of(args.values, args.value, job.first, job.source, job.target).from, count,
                      args.value.units * args.value.unit_bytes);
    if (cprim_thread() * ITEMS < bin_count)
        room.counters[cprim_thread()] = {};
    key_range<Key> range = {(Key)-1, 0};
    for_own_items(count, [&](int i, unsigned) { range.include(keys[i]); });
    range = range.of_block();

    const tile_bins<Key, Segments> bins(segments, range, bin_count);
    uint32_t slots[ITEMS]; /* bin << 16 | place in the bin */
    bool is_crowded = range.lowest == range.highest;
    if (!is_crowded) {
        for_own_items(count, [&](int i, unsigned place) {
            const unsigned bin = bins.of(keys[i], place), shift = bin % 2 * 16;
            slots[i] = bin << 16 | (cprim_atomic_add((uint32_t *)room.counters + bin / 2, 1U << shift) >> shift & 0xFFFF);
        });
        cprim_sync_block();
        /* A radix pass costs about as much as this many comparisons a key. */
        const unsigned pass_cost = 8, passes = (bins.width + 7) / 8 + 2 * Segments::IS_DIVIDED;
        is_crowded = place_bins(room.counters, bin_count) > count * passes * pass_cost && (Sorting::STABLE || !bins.hold_one_key_each());
    }

    for_own_items(count, [&](int i, unsigned source) {
        const unsigned place = is_crowded ? source : ((const uint16_t *)room.counters)[slots[i] >> 16] + (slots[i] & 0xFFFF);
        room.keys[place] = (Bits)keys[i];
        if (Sorting::STABLE && !is_crowded)
            room.sources[place] = (uint16_t)source;
    });
    if (is_crowded)
        for (unsigned place = cprim_thread(); place < count; place += SORT_THREADS)
            room.order[place] = (uint16_t)place;
    cprim_sync_block();

    Bits *out = (Bits *)buffer_of(args.keys, job.target) + job.first;
    const bool writes_keys = !Sorting::STABLE || args.keys_are_whole;
    if (CPRIM_LIKELY(!is_crowded)) {
        rank_in_bins(room, bins, count, [&](unsigned rank, Key key, unsigned source) {
            if (writes_keys)
                out[rank] = Sorting::bits_of(args, key);
            if (Sorting::STABLE)
                room.order[rank] = (uint16_t)source;
        });
    } else {
        order_by_radix(room, segments, range, count);
        for (unsigned place = cprim_thread(); writes_keys && place < count; place += SORT_THREADS)
            out[place] = Sorting::bits_of(args, room.keys[room.order[place]]);
    }
    if constexpr (Sorting::STABLE)
        move_in_order(args, room, segments, job);
}

#endif
