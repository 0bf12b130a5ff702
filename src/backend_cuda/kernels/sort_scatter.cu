/* The two kernels of a sort's level that read every key. Count finds how many of each tile go to each bin,
 * and scatter orders a tile by bin in shared memory, so that it leaves in runs. */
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
            nodes[(BINS + bin) >> cprim_bit_width(bin & -bin)] =
                bin < chunk.map.bins ? (Key)args.bins[chunk.bucket].lowest[bin] : (Key)-1;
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
                for_own_items<ITEMS>(
                    count, [&](int i, unsigned) { cprim_atomic_add(&counts[bin_of(keys[i])], 1U); });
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

struct scatter_tile {
    cprim_sort_chunk chunk;
    uint64_t first;
    unsigned chunk_number, in_chunk, count, spread;
};

/* Where a tile's run of one bin goes. The parts are added up late, so that nothing waits for their loads. */
struct run_place {
    uint64_t bin_begin = 0, before_chunk = 0;
    uint16_t before_tile = 0;

    CPRIM_DEVICE run_place(const cprim_sort_args &args, const scatter_tile &tile, unsigned bin)
    {
        if (bin >= BINS)
            return;
        bin_begin = args.bins[tile.chunk.bucket].begin[bin];
        before_chunk = args.counts[tile.chunk_number].chunk[bin];
        if (tile.in_chunk > 0)
            before_tile = args.counts[tile.chunk_number].before_tile[tile.in_chunk - 1][bin];
    }

    CPRIM_DEVICE uint64_t begin() const { return bin_begin + before_chunk + before_tile; }
};

template <typename Sorting>
CPRIM_DEVICE void scatter_keys_alone(const cprim_sort_args &args, const scatter_tile &tile,
                                     scatter_storage<typename Sorting::Key> &storage)
{
    typedef typename Sorting::Key Key;
    typedef typename Sorting::Bits Bits;
    struct counters {
        uint32_t of_bin[BINS];
        block_scanner scan;
    };
    Bits *ordered = (Bits *)cprim_dynamic_shared();
    counters &counts = *(counters *)(cprim_dynamic_shared() + args.room_bytes);
    uint8_t *ordered_bins = (uint8_t *)(&counts + 1);
    const cprim_sort_map &map = tile.chunk.map;
    const unsigned count = tile.count, own_bin = cprim_thread();

    Key keys[ITEMS];
    load_keys<Sorting>(args, tile.chunk.source, tile.first, count, keys);
    storage.tree.load(args, tile.chunk);
    const run_place own_run(args, tile, own_bin);
    if (own_bin < BINS)
        counts.of_bin[own_bin] = 0;
    cprim_sync_block();

    uint32_t slots[ITEMS] = {}; /* place in the bin << 8 | bin */
    storage.tree.with_bins(map, [&](auto bin_of) {
        for_own_items<ITEMS>(count, [&](int i, unsigned) { slots[i] = bin_of(keys[i]); });
    });
    if (tile.spread == CPRIM_SORT_SPREAD) {
        for_own_items<ITEMS>(
            count, [&](int i, unsigned) { slots[i] |= cprim_atomic_add(&counts.of_bin[slots[i]], 1U) << 8; });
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

    uint32_t unused = 0;
    const uint32_t start = counts.scan.sum_before(own_bin < BINS ? counts.of_bin[own_bin] : 0, unused);
    if (own_bin < BINS) {
        counts.of_bin[own_bin] = start;
        storage.shifts[own_bin] = own_run.begin() - start;
    }
    cprim_sync_block();
    auto order_keys = [&](auto note_bin) {
        for_own_items<ITEMS>(count, [&](int i, unsigned) {
            const unsigned place = counts.of_bin[slots[i] % BINS] + (slots[i] >> 8);
            ordered[place] = (Bits)keys[i];
            note_bin(place, slots[i]);
        });
    };
    if (map.by_splitters)
        order_keys([&](unsigned place, unsigned bin) { ordered_bins[place] = (uint8_t)bin; });
    else
        order_keys([](unsigned, unsigned) {});
    cprim_sync_block();

    Bits *out = (Bits *)buffer_of(args.keys, tile.chunk.target);
    Sorting::with_keys(args, [&](auto, auto bits_of) {
        auto store = [&](auto bin_at) {
            move_items(out, count, [&](unsigned place) {
                return moved<Bits>{bits_of(ordered[place]), storage.shifts[bin_at(place)] + place};
            });
        };
        if (map.by_splitters)
            store([&](unsigned place) { return ordered_bins[place]; });
        else
            store([&](unsigned place) { return linear_bin<Key>(map, ordered[place]); });
    });
}

template <typename Sorting>
CPRIM_DEVICE void scatter_stably(const cprim_sort_args &args, const scatter_tile &tile,
                                 scatter_storage<typename Sorting::Key> &storage)
{
    typedef typename Sorting::Bits Bits;
    char *room = cprim_dynamic_shared();
    rank_storage &ranking = *(rank_storage *)(room + args.room_bytes);
    uint32_t *ordered = (uint32_t *)(room + args.room_bytes + CPRIM_SORT_RANK_BYTES); /* bin << 16 | source */
    const cprim_sort_chunk &chunk = tile.chunk;
    const column values = column_of(args.values, args.value, tile.first, chunk.source, chunk.target);
    const Bits *items = (const Bits *)cprim_block_load_async<SORT_THREADS>(
        room, (const Bits *)buffer_of(args.keys, chunk.source) + tile.first, tile.count * sizeof(Bits));
    unsigned loaded_values = 0;
    if (args.values_offset && values.from)
        loaded_values =
            (unsigned)(cprim_block_load_async<SORT_THREADS>(room + args.values_offset, values.from,
                                                            tile.count * values.shape.unit_bytes) -
                       room);
    storage.tree.load(args, chunk);
    const run_place own_run(args, tile, cprim_thread());
    cprim_block_wait_for_loads();

    const cprim_warp_runs<SORT_THREADS> runs(tile.count);
    auto route_of = [&](unsigned place) {
        return route{ordered[place] & 0xFFFF, storage.shifts[ordered[place] >> 16] + place};
    };
    Bits *out = (Bits *)buffer_of(args.keys, chunk.target);
    /* If ties turn out to have been ranked out of order, the same places are written again. */
    CPRIM_NO_UNROLL
    for (auto method = tile.spread == CPRIM_SORT_SPREAD ? CPRIM_RANK_HOPEFULLY : CPRIM_RANK_STABLY;;
         method = CPRIM_RANK_STABLY) {
        uint32_t ranks[ITEMS] = {};
        Sorting::with_keys(args, [&](auto key_of, auto) {
            storage.tree.with_bins(chunk.map, [&](auto bin_of) {
                runs.each<ITEMS>([&](int i) { ranks[i] = bin_of(key_of(items[runs.place(i)])); });
            });
        });
        cprim_block_rank(ranking, runs, ranks, method);
        runs.each<ITEMS>([&](int i) { ordered[ranks[i] >> 8] = ranks[i] % BINS << 16 | runs.place(i); });
        if (cprim_thread() < BINS)
            storage.shifts[cprim_thread()] = own_run.begin() - ranking.starts[cprim_thread()];
        cprim_sync_block();

        if (!loaded_values)
            prefetch_tile(values.from, tile.count, values.item_bytes());
        bool is_disordered = false;
        move_items(out, tile.count, [&](unsigned place) {
            const route way = route_of(place);
            is_disordered |= ordered[place] < ordered[place - (place > 0)];
            return moved<Bits>{items[way.source], way.target};
        });
        if (CPRIM_LIKELY(!cprim_sync_block_any(is_disordered)))
            break;
    }
    if (args.value.units)
        move_column(values, tile.count, room, loaded_values, route_of,
                    [&](unsigned source) { return tile.first - chunk.index_origin + source; });
}

template <typename Sorting>
CPRIM_DEVICE void sort_scatter(const cprim_sort_args &args)
{
    CPRIM_SHARED(storage, scatter_storage<typename Sorting::Key>);
    const unsigned chunk_tiles = chunk_tiles_of(args);
    for (unsigned number = cprim_tile();; number += cprim_tile_count()) {
        /* The chunk is fetched before it is known to exist, so that both cost one round trip. */
        scatter_tile tile;
        tile.chunk_number = number / chunk_tiles;
        tile.in_chunk = number % chunk_tiles;
        if (tile.chunk_number >= args.most_chunks)
            return;
        const cprim_sort_chunk &entry = args.chunks[tile.chunk_number];
        tile.chunk = entry;
        tile.spread = entry.spread[tile.in_chunk];
        const unsigned chunks = args.tallies->levels[args.level].chunks,
                       offset = tile.in_chunk * args.tile_items;
        tile.first = tile.chunk.begin + offset;
        tile.count = tile.chunk_number < chunks && offset < tile.chunk.count
                         ? lesser(tile.chunk.count - offset, args.tile_items)
                         : 0;

        if (tile.count > 0 && tile.spread < BINS) {
            copy_range<Sorting>(args, tile.first, tile.count, tile.chunk.source, tile.chunk.target,
                                run_place(args, tile, tile.spread).begin(), tile.chunk.index_origin);
        } else if (tile.count > 0) {
            if constexpr (Sorting::STABLE)
                scatter_stably<Sorting>(args, tile, storage);
            else
                scatter_keys_alone<Sorting>(args, tile, storage);
        }
        if (number + cprim_tile_count() >= chunks * chunk_tiles)
            return;
        cprim_sync_block();
    }
}

#define INSTANCE(...) CPRIM_SORT_INSTANCE(2, __VA_ARGS__)
CPRIM_KERNELS_sort_scatter(INSTANCE)
