/* The two kernels of a sort's level that read every key. Count finds how many of each tile go to each bin, and
 * scatter orders a tile by bin in shared memory, so that it leaves in runs. */
#include "backend_cuda/kernels/sort.cuh"

/* Splitters as a tree laid out level by level, so that a warp's probes spread over the banks. */
template <typename Key>
struct splitter_tree {
    Key nodes[BINS];

    /* The block synchronises before it searches. */
    CPRIM_DEVICE void load(const cprim_sort_args &args, const cprim_sort_chunk &chunk)
    {
        const unsigned bin = cprim_thread();
        if (chunk.map.by_splitters && bin > 0 && bin < BINS)
            nodes[(BINS + bin) >> cprim_bit_width(bin & -bin)] = bin < chunk.map.bins ? (Key)args.bins[chunk.bucket].lowest[bin] : (Key)-1;
    }

    CPRIM_DEVICE unsigned bin_of(Key key, unsigned bins) const
    {
        unsigned node = 1;
        CPRIM_UNROLL
        for (int depth = 0; depth < CPRIM_DIGIT_BITS; depth++)
            node = 2 * node + (key >= nodes[node]);
        return lesser(node - BINS, bins - 1);
    }

    /* Calls use(bin_of), having branched on the kind of map once. */
    template <typename Use>
    CPRIM_DEVICE void with_bins(const cprim_sort_map &map, const Use &use) const
    {
        if (map.by_splitters)
            use([&](Key key) { return bin_of(key, map.bins); });
        else
            use([&](Key key) { return linear_bin(map, key); });
    }
};

template <typename Sorting>
CPRIM_DEVICE void sort_count(const cprim_sort_args &args)
{
    typedef typename Sorting::Key Key;
    CPRIM_SHARED(tree, splitter_tree<Key>);
    typedef uint32_t histogram[BINS];
    CPRIM_SHARED(counts, histogram);
    const unsigned chunks = args.tallies->levels[args.level].chunks, bin = cprim_thread();
    for (unsigned number = cprim_tile(); number < chunks; number += cprim_tile_count()) {
        const cprim_sort_chunk chunk = args.chunks[number];
        uint16_t *spread = args.chunks[number].spread;
        tree.load(args, chunk);
        if (bin < BINS)
            counts[bin] = 0;
        if (bin < CPRIM_SORT_CHUNK_TILES)
            spread[bin] = CPRIM_SORT_SPREAD;
        uint32_t counted = 0;
        for (unsigned tile = 0, first = 0; first < chunk.count; tile++, first += args.tile_items) {
            const unsigned count = lesser(chunk.count - first, args.tile_items);
            Key keys[ITEMS];
            load_keys<Sorting>(args, chunk.source, chunk.begin + first, count, keys);
            cprim_sync_block(); /* the last tile's counts have been read */
            tree.with_bins(chunk.map, [&](auto bin_of) {
                for_own_items(count, [&](int i, unsigned) { cprim_atomic_add(&counts[bin_of(keys[i])], 1U); });
            });
            cprim_sync_block();
            if (bin < BINS) {
                if (tile > 0)
                    args.counts[number].before_tile[tile - 1][bin] = (uint16_t)counted;
                const unsigned in_tile = counts[bin] - counted;
                if (in_tile > count / 4)
                    spread[tile] = in_tile == count ? bin : (unsigned)CPRIM_SORT_CROWDED;
                counted += in_tile;
            }
        }
        if (bin < BINS)
            args.counts[number].chunk[bin] = counted;
    }
}

template <typename Key>
struct scatter_storage {
    splitter_tree<Key> tree;
    uint64_t shifts[BINS]; /* from a place in the ordered tile to its place in the array */
};

/* A tile of a chunk. Threads that stand for bins also hold where their bin's run goes. */
struct scatter_tile {
    cprim_sort_chunk chunk;
    uint64_t first, run_begin;
    unsigned count, spread;
};

template <typename Sorting>
CPRIM_DEVICE void scatter_keys_alone(const cprim_sort_args &args, const scatter_tile &tile,
                                     scatter_storage<typename Sorting::Key> &storage)
{
    typedef typename Sorting::Key Key;
    typedef typename Sorting::Bits Bits;
    struct counters {
        uint32_t of_bin[BINS];
        cprim_block_scan_storage<uint32_t, SORT_THREADS> scan;
    };
    Bits *ordered = (Bits *)cprim_dynamic_shared();
    counters &counts = *(counters *)(cprim_dynamic_shared() + args.room_bytes);
    uint8_t *ordered_bins = (uint8_t *)(&counts + 1);
    const cprim_sort_map &map = tile.chunk.map;
    const unsigned count = tile.count, own_bin = cprim_thread();

    Key keys[ITEMS];
    load_keys<Sorting>(args, tile.chunk.source, tile.first, count, keys);
    if (own_bin < BINS)
        counts.of_bin[own_bin] = 0;
    cprim_sync_block();

    uint32_t slots[ITEMS] = {}; /* place in the bin << 8 | bin */
    storage.tree.with_bins(map, [&](auto bin_of) { for_own_items(count, [&](int i, unsigned) { slots[i] = bin_of(keys[i]); }); });
    if (tile.spread == CPRIM_SORT_SPREAD) {
        for_own_items(count, [&](int i, unsigned) { slots[i] |= cprim_atomic_add(&counts.of_bin[slots[i]], 1U) << 8; });
    } else { /* atomics on one counter take turns, so one lane adds for all that are alike */
        CPRIM_UNROLL
        for (int i = 0; i < ITEMS; i++) {
            const bool exists = i * SORT_THREADS + cprim_thread() < count;
            const cprim_lanes alike = cprim_lanes_alike(slots[i]) & cprim_ballot(exists);
            const unsigned adder = cprim_last_lane(alike | 1);
            uint32_t first = 0;
            if (exists && cprim_lane() == adder)
                first = cprim_atomic_add(&counts.of_bin[slots[i]], cprim_count_lanes(alike));
            slots[i] |= (cprim_shuffle(first, adder) + cprim_count_lanes(alike >> cprim_lane()) - 1) << 8;
        }
    }
    cprim_sync_block();

    const uint32_t start = cprim_block_exclusive_scan(counts.scan, own_bin < BINS ? counts.of_bin[own_bin] : 0, cprim_add(),
                                                      [](uint32_t) { return 0U; });
    if (own_bin < BINS) {
        counts.of_bin[own_bin] = start;
        storage.shifts[own_bin] = tile.run_begin - start;
    }
    cprim_sync_block();
    for_own_items(count, [&](int i, unsigned) {
        const unsigned place = counts.of_bin[slots[i] % BINS] + (slots[i] >> 8);
        ordered[place] = (Bits)keys[i];
        if (map.by_splitters)
            ordered_bins[place] = (uint8_t)slots[i];
    });
    cprim_sync_block();

    Bits *out = (Bits *)buffer_of(args.keys, tile.chunk.target);
    Sorting::with_keys(args, [&](auto, auto bits_of) {
        auto store = [&](auto bin_at) {
            CPRIM_UNROLL_FOUR_TIMES
            for (unsigned place = cprim_thread(); place < count; place += SORT_THREADS)
                out[storage.shifts[bin_at(place)] + place] = bits_of(ordered[place]);
        };
        if (map.by_splitters)
            store([&](unsigned place) { return ordered_bins[place]; });
        else
            store([&](unsigned place) { return linear_bin<Key>(map, ordered[place]); });
    });
}

template <typename Sorting>
CPRIM_DEVICE void scatter_stably(const cprim_sort_args &args, const scatter_tile &tile, scatter_storage<typename Sorting::Key> &storage)
{
    typedef typename Sorting::Bits Bits;
    char *room = cprim_dynamic_shared();
    rank_storage &ranking = *(rank_storage *)(room + args.room_bytes);
    uint32_t *ordered = (uint32_t *)(room + args.room_bytes + CPRIM_SORT_RANK_BYTES); /* source << 8 | bin */
    const cprim_sort_chunk &chunk = tile.chunk;
    const column values = column_of(args.values, args.value, tile.first, chunk.source, chunk.target);
    const Bits *items = (const Bits *)cprim_block_load_async<SORT_THREADS>(
        room, (const Bits *)buffer_of(args.keys, chunk.source) + tile.first, tile.count * sizeof(Bits));
    prefetch_tile(values.from, tile.count, values.item_bytes());
    cprim_block_wait_for_loads();

    const cprim_warp_runs<SORT_THREADS> runs(tile.count);
    uint32_t ranks[ITEMS] = {};
    Sorting::with_keys(args, [&](auto key_of, auto) {
        storage.tree.with_bins(chunk.map, [&](auto bin_of) {
            CPRIM_UNROLL
            for (int i = 0; i < ITEMS; i++)
                if (runs.has(i))
                    ranks[i] = bin_of(key_of(items[runs.place(i)]));
        });
    });
    cprim_block_rank(ranking, runs, ranks);
    CPRIM_UNROLL
    for (int i = 0; i < ITEMS; i++)
        if (runs.has(i))
            ordered[ranks[i] >> 8] = runs.place(i) << 8 | ranks[i] % BINS;
    if (cprim_thread() < BINS)
        storage.shifts[cprim_thread()] = tile.run_begin - ranking.starts[cprim_thread()];
    cprim_sync_block();

    auto route_of = [&](unsigned place) { return route{ordered[place] >> 8, storage.shifts[ordered[place] % BINS] + place}; };
    Bits *out = (Bits *)buffer_of(args.keys, chunk.target);
    CPRIM_UNROLL_FOUR_TIMES
    for (unsigned place = cprim_thread(); place < tile.count; place += SORT_THREADS) {
        const route way = route_of(place);
        out[way.target] = items[way.source];
    }
    if (args.value.units)
        move_column(values, tile.count, room, route_of, [&](unsigned source) { return tile.first - chunk.index_origin + source; });
}

template <typename Sorting>
CPRIM_DEVICE void sort_scatter(const cprim_sort_args &args)
{
    CPRIM_SHARED(storage, scatter_storage<typename Sorting::Key>);
    const unsigned tiles = args.tallies->levels[args.level].chunks * args.chunk_tiles, bin = cprim_thread();
    /* Blocks take neighbouring tiles, whose runs then meet in the cache. */
    for (unsigned number = cprim_tile(); number < tiles; number += cprim_tile_count()) {
        const unsigned chunk = number / args.chunk_tiles, in_chunk = number % args.chunk_tiles, offset = in_chunk * args.tile_items;
        scatter_tile tile;
        tile.chunk = args.chunks[chunk];
        tile.spread = args.chunks[chunk].spread[in_chunk];
        if (offset >= tile.chunk.count || (!Sorting::STABLE && buckets_of(args, args.level)[tile.chunk.bucket].is_skipped))
            continue;
        tile.first = tile.chunk.begin + offset;
        tile.count = lesser(tile.chunk.count - offset, args.tile_items);
        const unsigned run = tile.spread < BINS ? tile.spread : bin % BINS;
        tile.run_begin = args.bins[tile.chunk.bucket].begin[run] + args.counts[chunk].chunk[run] +
                         (in_chunk ? args.counts[chunk].before_tile[in_chunk - 1][run] : 0);

        cprim_sync_block(); /* the last tile has left shared memory */
        if (tile.spread < BINS) {
            copy_range<Sorting>(args, tile.first, tile.count, tile.chunk.source, tile.chunk.target, tile.run_begin, tile.chunk.index_origin);
            continue;
        }
        storage.tree.load(args, tile.chunk);
        if constexpr (Sorting::STABLE)
            scatter_stably<Sorting>(args, tile, storage);
        else
            scatter_keys_alone<Sorting>(args, tile, storage);
    }
}

#define INSTANCE(...) CPRIM_SORT_INSTANCE(2, __VA_ARGS__)
CPRIM_KERNELS_sort_scatter(INSTANCE)
