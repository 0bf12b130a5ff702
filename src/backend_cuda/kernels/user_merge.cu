/* Merge by a user's comparator, alone or as a pass of a sort. A block loads its tile of the merge path,
 * merges it into registers, and stores it by way of the same shared memory. */
#include "backend_cuda/kernels/merge_runs.cuh"
#include "backend_cuda/kernels/user_order.cuh"

/* A whole merge: of the two inputs, or of each pair of neighbouring runs. */
struct merge_work {
    const cprim_keyed_arrays *a, *b, *out;
    uint64_t a_count, count;
    bool is_last;
};

/* The pair of lists that a tile merges part of. */
template <int TILE, typename Order>
struct list_pair {
    typedef typename Order::Key Key;
    const Key *a_keys, *b_keys;
    uint64_t first, b_first; /* a and the output both start at first */
    uint64_t a_count, b_count;
    uint64_t a_shared = 0, b_shared_end = 0; /* as in key_runs */

    CPRIM_DEVICE list_pair(const cprim_user_order_args &args, const merge_work &work, uint64_t tile)
    {
        const unsigned shift = args.run_shift + args.pass;
        const uint64_t run_items = args.pass ? (uint64_t)TILE << (shift - 1) : 0;
        first = args.pass ? (tile >> shift) * 2 * run_items : 0;
        a_count = args.pass ? cprim_lesser(work.count - first, run_items) : work.a_count;
        b_count = work.count - first - a_count;
        b_count = args.pass ? cprim_lesser(b_count, run_items) : b_count;
        b_first = args.pass ? first + a_count : 0;
        a_keys = (const Key *)work.a->keys + first;
        b_keys = (const Key *)work.b->keys + b_first;
        if constexpr (Order::HAS_SEGMENTS) {
            const segment_round segment(args.segments, b_first);
            a_shared = cprim_greater(segment.begin, first) - first;
            b_shared_end = segment.end - b_first;
        }
    }

    /* How many of a are among the first outputs. Each LANES lanes search together. */
    template <int LANES>
    CPRIM_DEVICE uint64_t split_at(uint64_t outputs) const
    {
        return cprim_warp_merge_path<LANES>(a_count, b_count, outputs, [&](uint64_t i, uint64_t j) {
            return (!Order::HAS_SEGMENTS || (i >= a_shared && j < b_shared_end)) &&
                   Order::precedes(b_keys[j], a_keys[i]);
        });
    }
};

template <int LANES, int TILE, typename Order>
CPRIM_DEVICE void find_all_splits(const cprim_user_order_args &args, const merge_work &work, uint64_t tiles)
{
    constexpr unsigned PER_BLOCK = THREADS / LANES;
    CPRIM_NO_UNROLL
    for (uint64_t first = (uint64_t)cprim_tile() * PER_BLOCK; first < tiles;
         first += cprim_tile_count() * PER_BLOCK) {
        const uint64_t wanted = first + cprim_thread() / LANES, tile = cprim_lesser(wanted, tiles - 1);
        const list_pair<TILE, Order> pair(args, work, tile);
        const uint64_t split = pair.template split_at<LANES>(tile * TILE - pair.first);
        if (wanted == tile && cprim_thread() % LANES == 0)
            args.splits[tile] = split;
    }
}

/* The items of a that a tile takes. The clamp changes nothing for sorted lists, and keeps others in range. */
struct taken_from_a {
    uint64_t first;
    unsigned count;

    template <typename Pair>
    CPRIM_DEVICE taken_from_a(const cprim_user_order_args &args, const Pair &pair, uint64_t tile,
                              uint64_t skipped, unsigned outputs)
    {
        constexpr int HALF = CPRIM_WARP / 2;
        CPRIM_SHARED(found, group<uint64_t, 2>);
        uint64_t end;
        if (args.splits) {
            first = args.splits[tile];
            end = skipped + outputs < pair.a_count + pair.b_count ? args.splits[tile + 1] : pair.a_count;
        } else {
            if (cprim_warp() == 0) {
                const uint64_t own = pair.template split_at<HALF>(skipped + cprim_lane() / HALF * outputs);
                if (cprim_lane() % HALF == 0)
                    found.items[cprim_lane() / HALF] = own;
            }
            cprim_sync_block();
            first = found.items[0];
            end = found.items[1];
        }
        count = (unsigned)cprim_lesser(cprim_greater(end, first) - first, outputs);
    }
};

/* What a thread keeps for each output's value: itself, or else its source in the tile. */
template <typename Value>
struct carried {
    typedef Value Type;
};
template <>
struct carried<no_values> {
    typedef uint16_t Type;
};
template <>
struct carried<any_values> : carried<no_values> {
};

template <int N, typename Order, typename Value>
CPRIM_DEVICE void merge_tile(const cprim_user_order_args &args, const merge_work &work, uint64_t tile)
{
    typedef typename Order::Key Key;
    typedef typename carried<Value>::Type Carried;
    constexpr bool LOADS_VALUES = is_same<Value, Carried>;
    constexpr unsigned TILE = THREADS * N, SIZE = sizeof(Key);
    const list_pair<TILE, Order> pair(args, work, tile);
    const uint64_t first = tile * TILE, skipped = first - pair.first;
    const unsigned count = items_in_tile(work.count, first, TILE);
    const taken_from_a from_a(args, pair, tile, skipped, count);
    const uint64_t b_skipped = skipped - from_a.first;
    auto runs_of = [&](const void *a, const void *b, uint64_t size) {
        return runs{(const char *)a + (pair.first + from_a.first) * size,
                    (const char *)b + (pair.b_first + b_skipped) * size, from_a.count * (unsigned)size,
                    (count - from_a.count) * (unsigned)size};
    };

    char *shared = cprim_dynamic_shared(), *value_room = shared + args.values_offset;
    const runs key_copies = runs_of(work.a->keys, work.b->keys, SIZE).load_async(shared);
    runs value_copies = key_copies;
    if constexpr (LOADS_VALUES)
        value_copies = runs_of(work.a->values, work.b->values, sizeof(Value)).load_async(value_room);
    auto within_tile = [](uint64_t place, uint64_t start) {
        return (unsigned)cprim_lesser(cprim_greater(place, start) - start, TILE) * SIZE;
    };
    const unsigned a = (unsigned)(key_copies.a - shared), b = (unsigned)(key_copies.b - shared);
    const key_runs at = {a,
                         a + key_copies.a_bytes,
                         b,
                         b + key_copies.b_bytes,
                         a + within_tile(pair.a_shared, from_a.first),
                         b + within_tile(pair.b_shared_end, b_skipped)};
    cprim_block_wait_for_loads();

    Key keys[N] = {};
    Carried values[N] = {};
    if (cprim_thread() * N < count)
        merge_keys<Order>(shared, at, cprim_thread() * N, keys, [&](int i, bool is_b, unsigned offset) {
            const unsigned place = (offset - (is_b ? b : a)) / SIZE;
            if constexpr (LOADS_VALUES)
                values[i] = ((const Value *)(is_b ? value_copies.b : value_copies.a))[place];
            else
                values[i] = (uint16_t)(place + (is_b ? from_a.count : 0));
        });
    cprim_sync_block();

    Key *out = (Key *)work.out->keys + first;
    const uint64_t value_bytes = args.value.units * args.value.unit_bytes;
    char *out_values = (char *)work.out->values + first * value_bytes;
    char *staged_values = LOADS_VALUES ? staging_for(value_room, out_values) : value_room;
    put_items(staging_for(shared, out), keys);
    if constexpr (!is_same<Value, no_values>)
        put_items(staged_values, values);
    cprim_sync_block();

    if (!args.drops_keys || !work.is_last)
        block_store_bytes<THREADS>(out, staging_for(shared, out), count * SIZE);
    if constexpr (LOADS_VALUES)
        block_store_bytes<THREADS>(out_values, staged_values, count * sizeof(Value));
    if constexpr (is_same<Value, any_values>)
        with_unit<8>(args.value.unit_bytes, [&](auto unit) {
            copy_values<decltype(unit)>(out_values, runs_of(work.a->values, work.b->values, value_bytes),
                                        args.value.units, {0, from_a.count, from_a.count, count},
                                        (const uint16_t *)staged_values, count);
        });
}

template <int BLOCK, int N, typename Order, typename Value>
CPRIM_DEVICE void merge_lists(const cprim_user_order_args &args)
{
    constexpr unsigned TILE = BLOCK * N;
    static_assert(BLOCK == THREADS, "runs are loaded by that many");
    cprim_wait_for_earlier_kernel();
    const uint64_t a_count = cprim_read_length(&args.a_length, &args.faults);
    merge_work work = {
        &args.a, &args.b, &args.out, a_count, a_count + cprim_read_length(&args.b_length, &args.faults),
        true};
    const uint64_t tiles = cprim_divide_up(work.count, TILE);
    if (args.pass) {
        /* A live count may need fewer passes than were launched. */
        const int later =
            (int)passes_for((tiles + (1U << args.run_shift) - 1) >> args.run_shift) - (int)args.pass;
        if (later < 0)
            return;
        work.a = work.b = &sorted_so_far(args, later + 1);
        work.out = &sorted_so_far(args, later);
        work.is_last = later == 0;
    }
    if (args.split_lanes == 8)
        return find_all_splits<8, TILE, Order>(args, work, tiles);
    if (args.split_lanes == 1)
        return find_all_splits<1, TILE, Order>(args, work, tiles);
    /* Every other pass runs backwards, to start with what the last one left in the cache. */
    CPRIM_NO_UNROLL
    for (uint64_t turn = cprim_tile(); turn < tiles; turn += cprim_tile_count()) {
        merge_tile<N, Order, Value>(args, work, args.pass % 2 ? tiles - 1 - turn : turn);
        cprim_sync_block();
    }
}

#define INSTANCE(...) CPRIM_ORDER_INSTANCE(cprim_user_order_args, __VA_ARGS__)
