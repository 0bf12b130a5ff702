/* Merge in one launch. A block finds its tile on the merge path and loads the keys. Its threads then work out
 * where each output comes from, and only after that do keys and values move, in the order they are stored. */
#include <cprim/device/merge_path.cuh>

#include "backend_cuda/kernels/kernel.cuh"

/* A tile's keys lie in one shared array. A source is a place in it: a's are [a_first, a_end), and so on. */
struct places {
    unsigned a_first, a_end, b_first, b_end;
};

/* How many items of a precede the tile, and the tile after it. */
template <typename Bits>
CPRIM_DEVICE void find_splits(const cprim_merge_args &args, uint64_t first, unsigned count, uint64_t (&splits)[2])
{
    constexpr int HALF = CPRIM_WARP / 2;
    auto key = [&](const void *keys, uint64_t i) {
        return cprim_order_key<key_for<Bits>>(&args.order, ((const Bits *)keys)[i], sign_of<Bits>);
    };
    const unsigned which = cprim_lane() / HALF;
    uint64_t split = cprim_warp_merge_path<HALF>(args.a_count, args.b_count, first + which * count,
                                                 [&](uint64_t i, uint64_t j) { return key(args.b, j) < key(args.a, i); });
    if (cprim_lane() % HALF == 0)
        splits[which] = split;
}

template <bool IS_FLOAT, typename Bits>
CPRIM_DEVICE void find_sources(const cprim_merge_args &args, const Bits *keys, places at, uint16_t *sources,
                               unsigned count)
{
    auto key = [&](unsigned source) { return key_of<IS_FLOAT>(args.order, keys[source]); };
    const unsigned first = cprim_thread() * args.thread_items;
    if (first >= count)
        return;
    const unsigned from_a = cprim_merge_path(at.a_end - at.a_first, at.b_end - at.b_first, first,
                                             [&](unsigned i, unsigned j) { return key(at.b_first + j) < key(at.a_first + i); });
    /* The key past either end is read, from the padding, but never chosen. */
    unsigned a = at.a_first + from_a, b = at.b_first + first - from_a;
    key_for<Bits> a_key = key(a), b_key = key(b);
    const unsigned end = lesser(first + args.thread_items, count);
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

/* out[i] = fetch(sources[i]), with two rows' fetches in flight. */
template <typename T, typename Fetch>
CPRIM_DEVICE void store_tile(T *out, const uint16_t *sources, unsigned count, const Fetch &fetch)
{
    constexpr int N = sizeof(T) <= 4 ? 4 : 16 / sizeof(T), DEPTH = 2;
    CPRIM_NO_UNROLL
    for (unsigned first = cprim_warp() * CPRIM_WARP * N; first < count; first += DEPTH * THREADS * N) {
        cprim_packet<T, N> packets[DEPTH] = {};
        CPRIM_UNROLL
        for (int row = 0; row < DEPTH; row++) {
            const unsigned at = first + row * THREADS * N + cprim_lane() * N;
            if (at >= count)
                continue;
            const cprim_packet<uint16_t, N> from = cprim_load_aligned_packet<N>(sources + at);
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                if (at + i < count)
                    packets[row].set(i, fetch(from.get(i)));
        }
        CPRIM_UNROLL
        for (int row = 0; row < DEPTH; row++) {
            const unsigned at = first + row * THREADS * N;
            if (at < count)
                cprim_warp_store_row(out + at, packets[row], (int)(count - at));
        }
    }
}

/* The tile's values in global memory, by now on their way into L2. */
struct value_tile {
    const char *a, *b;
    char *out;
};

template <typename Unit>
CPRIM_DEVICE void move_values(value_tile values, uint64_t units, places at, const uint16_t *sources, unsigned count)
{
    auto item = [&](unsigned source, uint64_t stride) {
        const bool is_b = source >= at.b_first;
        return (const Unit *)(is_b ? values.b : values.a) + (source - (is_b ? at.b_first : at.a_first)) * stride;
    };
    if (units == 1)
        return store_tile((Unit *)values.out, sources, count, [&](unsigned source) { return *item(source, 1); });
    /* Steps through the tile's units without dividing. */
    const unsigned per_item = (unsigned)cprim_lesser(units, THREADS + 1);
    unsigned output = cprim_thread() / per_item;
    for (uint64_t unit = cprim_thread() % per_item; output < count;) {
        ((Unit *)values.out)[output * units + unit] = item(sources[output], units)[unit];
        output += THREADS / per_item;
        unit += THREADS % per_item;
        if (unit >= units) {
            unit -= units;
            output++;
        }
    }
}

template <typename Bits>
CPRIM_DEVICE void merge(const cprim_merge_args &args)
{
    typedef uint64_t split_pair[2];
    CPRIM_SHARED(splits, split_pair);
    const unsigned tile_items = THREADS * args.thread_items;
    const uint64_t first = (uint64_t)cprim_tile() * tile_items;
    const unsigned count = items_in_tile(args.a_count + args.b_count, first, tile_items);
    if (cprim_warp() == 0)
        find_splits<Bits>(args, first, count, splits);
    cprim_sync_block();

    /* The clamp changes nothing for sorted inputs, and keeps unsorted ones inside their arrays. */
    const uint64_t a_first = splits[0], b_first = first - a_first;
    const unsigned a_count = (unsigned)cprim_lesser(cprim_greater(splits[1], a_first) - a_first, count);
    const unsigned b_count = count - a_count;

    char *shared = cprim_dynamic_shared();
    const Bits *keys = (const Bits *)shared;
    auto load = [&](unsigned offset, const void *array, uint64_t from, unsigned items) {
        const char *to = cprim_block_load_async<THREADS>(shared + offset, (const Bits *)array + from, items * sizeof(Bits));
        return (unsigned)((const Bits *)to - keys);
    };
    places at;
    at.a_first = load(0, args.a, a_first, a_count);
    at.a_end = at.a_first + a_count;
    at.b_first = load((at.a_end * sizeof(Bits) + 15) / 16 * 16, args.b, b_first, b_count);
    at.b_end = at.b_first + b_count;

    const uint64_t value_bytes = args.value.units * args.value.unit_bytes;
    const value_tile values = {(const char *)args.a_values + a_first * value_bytes,
                               (const char *)args.b_values + b_first * value_bytes,
                               (char *)args.out_values + first * value_bytes};
    if (cprim_warp() < 2 && value_bytes <= sizeof(unit_128))
        cprim_warp_prefetch(cprim_warp() ? values.b : values.a, (cprim_warp() ? b_count : a_count) * (unsigned)value_bytes);
    cprim_block_wait_for_loads();

    uint16_t *sources = (uint16_t *)(shared + args.sources_offset);
    if (orders_floats<Bits>(args.order))
        find_sources<true>(args, keys, at, sources, count);
    else
        find_sources<false>(args, keys, at, sources, count);
    cprim_sync_block();

    store_tile((Bits *)args.out + first, sources, count, [&](unsigned source) { return keys[source]; });
    switch (args.value.unit_bytes) {
    case 1: move_values<uint8_t>(values, args.value.units, at, sources, count); break;
    case 2: move_values<uint16_t>(values, args.value.units, at, sources, count); break;
    case 4: move_values<uint32_t>(values, args.value.units, at, sources, count); break;
    case 8: move_values<uint64_t>(values, args.value.units, at, sources, count); break;
    case 16: move_values<unit_128>(values, args.value.units, at, sources, count); break;
    default: break; /* keys alone */
    }
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_merge_args, 6, __VA_ARGS__)
CPRIM_KERNELS_merge(INSTANCE)
