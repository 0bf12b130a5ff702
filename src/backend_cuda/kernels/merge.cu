/* Merge. A block loads its tile of the merge path, its threads work out where each output comes from, and
 * only then do keys and values move, in the order that they are stored. */
#include <cprim/device/merge_path.cuh>

#include "backend_cuda/kernels/merge_runs.cuh"

CPRIM_DEVICE cprim_merge_cut cut_of(const cprim_merge_args &args)
{
    if (CPRIM_LIKELY(!args.is_live))
        return args.full;
    return cprim_cut_merge(&args.tiling, args.item_bytes, cprim_read_length(&args.a_length, &args.faults),
                           cprim_read_length(&args.b_length, &args.faults));
}

CPRIM_DEVICE bool has_splits(const cprim_merge_args &args, const cprim_merge_cut &cut)
{
    return cut.a_count + cut.b_count >= args.split_items;
}

template <typename Bits>
CPRIM_DEVICE bool b_goes_first(const cprim_merge_args &args, uint64_t i, uint64_t j)
{
    auto key = [&](const void *keys, uint64_t at) {
        return cprim_order_key<key_for<Bits>>(&args.order, ((const Bits *)keys)[at], sign_of<Bits>);
    };
    return key(args.b, j) < key(args.a, i);
}

/* For a large merge, a launch of its own finds how many items of a precede each tile. A thread searches first
 * in whole tiles, where all threads probe the same few keys and find them in the cache, and then inside one.
 */
template <typename Bits>
CPRIM_DEVICE uint64_t split_before(const cprim_merge_args &args, const cprim_merge_cut &cut, uint64_t tile)
{
    const uint64_t size = THREADS * cut.thread_items;
    const uint64_t a_tiles = cprim_merge_path(
        cut.a_count / size, cprim_divide_up(cut.b_count, size), tile,
        [&](uint64_t i, uint64_t j) { return b_goes_first<Bits>(args, (i + 1) * size - 1, j * size); });
    uint64_t a_first = a_tiles * size;
    if (a_tiles < tile) {
        const uint64_t b_first = (tile - a_tiles - 1) * size;
        a_first +=
            cprim_merge_path(cut.a_count - a_first, cut.b_count - b_first, size, [&](uint64_t i, uint64_t j) {
                return b_goes_first<Bits>(args, a_first + i, b_first + j);
            });
    }
    return a_first;
}

template <typename Bits>
CPRIM_DEVICE void split(const cprim_merge_args &args)
{
    const cprim_merge_cut cut = cut_of(args);
    const uint64_t threads = (uint64_t)cprim_tile_count() * THREADS;
    for (uint64_t tile = (uint64_t)cprim_tile() * THREADS + cprim_thread();
         has_splits(args, cut) && tile <= cut.tiles; tile += threads)
        args.splits[tile] = tile < cut.tiles ? split_before<Bits>(args, cut, tile) : cut.a_count;
}

/* How many items of a precede the tile, and the next. A small merge searches here, half a warp for each. */
template <typename Bits>
CPRIM_DEVICE void find_splits(const cprim_merge_args &args, const cprim_merge_cut &cut, unsigned tile,
                              uint64_t first, unsigned count, uint64_t &a_first, uint64_t &a_end)
{
    constexpr int HALF = CPRIM_WARP / 2;
    typedef uint64_t split_pair[2];
    CPRIM_SHARED(found, split_pair);
    if (has_splits(args, cut)) {
        a_first = args.splits[tile];
        a_end = args.splits[tile + 1];
        return;
    }
    if (cprim_warp() == 0) {
        const uint64_t own = cprim_warp_merge_path<HALF>(
            cut.a_count, cut.b_count, first + cprim_lane() / HALF * count,
            [&](uint64_t i, uint64_t j) { return b_goes_first<Bits>(args, i, j); });
        if (cprim_lane() % HALF == 0)
            found[cprim_lane() / HALF] = own;
    }
    cprim_sync_block();
    a_first = found[0];
    a_end = found[1];
}

template <bool IS_FLOAT, typename Bits>
CPRIM_DEVICE void find_sources(const cprim_merge_args &args, const Bits *keys, places at, uint16_t *sources,
                               unsigned count, unsigned thread_items)
{
    auto key = [&](unsigned source) { return key_of<IS_FLOAT>(args.order, keys[source]); };
    const unsigned first = cprim_thread() * thread_items;
    if (first >= count)
        return;
    const unsigned from_a =
        cprim_merge_path(at.a_end - at.a_first, at.b_end - at.b_first, first,
                         [&](unsigned i, unsigned j) { return key(at.b_first + j) < key(at.a_first + i); });
    /* The key past either end is read, from the padding, but never chosen. */
    unsigned a = at.a_first + from_a, b = at.b_first + first - from_a;
    key_for<Bits> a_key = key(a), b_key = key(b);
    const unsigned end = lesser(first + thread_items, count);
    for (unsigned output = first; output < end; output++) {
        const bool takes_b = b < at.b_end && (a >= at.a_end || b_key < a_key);
        const unsigned source = takes_b ? b : a;
        sources[output] = (uint16_t)source;
        const key_for<Bits> next = key(source + 1);
        a += !takes_b;
        b += takes_b;
        a_key = takes_b ? a_key : next;
        b_key = takes_b ? next : b_key;
    }
}

/* out[i] = fetch(sources[i]). */
template <typename T, typename Fetch>
CPRIM_DEVICE void store_tile(T *out, const uint16_t *sources, unsigned count, const Fetch &fetch)
{
    constexpr int N = sizeof(T) <= 4 ? 4 : 2, ROW = CPRIM_WARP * N;
    unsigned row = cprim_warp() * ROW;
    CPRIM_NO_UNROLL
    for (; row + ROW <= count; row += WARPS * ROW) {
        const cprim_packet<uint16_t, N> from = cprim_load_aligned_packet<N>(sources + row + cprim_lane() * N);
        cprim_packet<T, N> packet = {};
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            packet.set(i, fetch(from.get(i)));
        cprim_warp_store_row(out + row, packet, ROW);
    }
    CPRIM_NO_UNROLL
    for (unsigned i = row + cprim_lane(); i < count; i += CPRIM_WARP)
        out[i] = fetch(sources[i]);
}

/* Values of one unit, from their copy in shared memory. */
template <typename Unit>
CPRIM_DEVICE void store_values(char *out, runs values, places at, const uint16_t *sources, unsigned count)
{
    const Unit *a = (const Unit *)values.a - at.a_first;
    const int b_shift = (int)((const Unit *)values.b - a) - (int)at.b_first;
    store_tile((Unit *)out, sources, count,
               [&](unsigned source) { return a[(int)source + (source >= at.b_first ? b_shift : 0)]; });
}

template <typename Bits>
CPRIM_DEVICE void merge_tile(const cprim_merge_args &args, const cprim_merge_cut &cut, unsigned tile)
{
    const uint64_t first = (uint64_t)tile * THREADS * cut.thread_items;
    const unsigned count = items_in_tile(cut.a_count + cut.b_count, first, THREADS * cut.thread_items);
    uint64_t a_first, a_end;
    find_splits<Bits>(args, cut, tile, first, count, a_first, a_end);

    /* The clamp changes nothing for sorted inputs, and keeps unsorted ones inside their arrays. */
    const unsigned a_count = (unsigned)cprim_lesser(cprim_greater(a_end, a_first) - a_first, count);
    auto runs_of = [&](const void *a, const void *b, uint64_t size) {
        return runs{(const char *)a + a_first * size, (const char *)b + (first - a_first) * size,
                    a_count * (unsigned)size, (count - a_count) * (unsigned)size};
    };
    const uint64_t value_bytes = args.value.units * args.value.unit_bytes;
    char *shared = cprim_dynamic_shared(), *out_values = (char *)args.out_values + first * value_bytes;
    const runs key_copies = runs_of(args.a, args.b, sizeof(Bits)).load_async(shared);
    runs value_copies = key_copies;
    if (args.values_offset)
        value_copies =
            runs_of(args.a_values, args.b_values, value_bytes).load_async(shared + args.values_offset);
    cprim_block_wait_for_loads();

    const Bits *keys = (const Bits *)shared;
    const unsigned a_place = (unsigned)((const Bits *)key_copies.a - keys),
                   b_place = (unsigned)((const Bits *)key_copies.b - keys);
    const places at = {a_place, a_place + a_count, b_place, b_place + count - a_count};
    uint16_t *sources = (uint16_t *)(shared + args.sources_offset);
    if (orders_floats<Bits>(args.order))
        find_sources<true>(args, keys, at, sources, count, cut.thread_items);
    else
        find_sources<false>(args, keys, at, sources, count, cut.thread_items);
    cprim_sync_block();

    store_tile((Bits *)args.out + first, sources, count, [&](unsigned source) { return keys[source]; });
    if (value_bytes == 0)
        return;
    with_unit<16>(args.value.unit_bytes, [&](auto unit) {
        typedef decltype(unit) Unit;
        if constexpr (sizeof unit <= 8)
            if (args.values_offset)
                return store_values<Unit>(out_values, value_copies, at, sources, count);
        copy_values<Unit>(out_values, runs_of(args.a_values, args.b_values, value_bytes), args.value.units,
                          at, sources, count);
    });
}

template <typename Bits>
CPRIM_DEVICE void merge(const cprim_merge_args &args)
{
    if (CPRIM_LIKELY(!args.is_live)) /* apart from the loop, which is short of registers */
        return merge_tile<Bits>(args, args.full, cprim_tile());
    const cprim_merge_cut cut = cut_of(args);
    for_tiles(cut.tiles, [&](unsigned tile) { merge_tile<Bits>(args, cut, tile); });
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_merge_args, CPRIM_MERGE_RESIDENT, __VA_ARGS__)
CPRIM_KERNELS_merge(INSTANCE)
