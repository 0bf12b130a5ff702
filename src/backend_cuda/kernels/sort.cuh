/* What the sort's kernels share: keys, work lists, and moving a tile's values. */
#ifndef CPRIM_KERNELS_SORT_CUH
#define CPRIM_KERNELS_SORT_CUH

#include <cprim/device/merge_sort.cuh>
#include <cprim/device/sort.cuh>

#include "backend_cuda/kernels/kernel.cuh"
#include "backend_cuda/kernels/sort_args.h"

constexpr int SORT_THREADS = CPRIM_SORT_THREADS, ITEMS = CPRIM_SORT_THREAD_ITEMS, BINS = CPRIM_SORT_BINS;

#define CPRIM_SORT_INSTANCE(resident, family, variant, ...)                                                  \
    CPRIM_KERNEL(cprim_##family##_##variant, cprim_sort_args, SORT_THREADS, resident)                        \
    {                                                                                                        \
        cprim_wait_for_earlier_kernel();                                                                     \
        family<__VA_ARGS__>(args);                                                                           \
    }

typedef cprim_block_rank_storage<SORT_THREADS> rank_storage;
static_assert(sizeof(rank_storage) <= CPRIM_SORT_RANK_BYTES && (int)CPRIM_DIGITS == (int)BINS);

/* Keys alone, with all their bits, need no stability: items with equal keys are then equal. */
template <typename ItemBits, bool IS_STABLE>
struct sorting {
    typedef ItemBits Bits;
    typedef key_for<Bits> Key;
    static constexpr bool STABLE = IS_STABLE;

    template <bool IS_FLOAT>
    static CPRIM_DEVICE Key key(const cprim_sort_args &args, Bits bits)
    {
        if constexpr (IS_FLOAT)
            return STABLE ? key_of<true>(args.order, bits)
                          : cprim_distinct_key<Key>(&args.order, bits, sign_of<Bits>);
        const Key whole = key_of<false>(args.order, bits);
        return STABLE ? whole >> args.begin_bit & (Key)args.key_mask : whole;
    }

    /* Calls use(key_of, bits_of), having branched on the type once. bits_of needs keys_are_whole. */
    template <typename Use>
    static CPRIM_DEVICE void with_keys(const cprim_sort_args &args, const Use &use)
    {
        if (orders_floats<Bits>(args.order))
            use([&](Bits bits) { return key<true>(args, bits); },
                [&](Key of) { return (Bits)cprim_distinct_bits<Key>(&args.order, of, sign_of<Bits>); });
        else
            use([&](Bits bits) { return key<false>(args, bits); },
                [&](Key of) { return (Bits)(of ^ (Key)args.order.flip); });
    }

    static CPRIM_DEVICE Key any_key(const cprim_sort_args &args, Bits bits)
    {
        return orders_floats<Bits>(args.order) ? key<true>(args, bits) : key<false>(args, bits);
    }

    static CPRIM_DEVICE Bits bits_of(const cprim_sort_args &args, Key of)
    {
        return (Bits)(orders_floats<Bits>(args.order)
                          ? cprim_distinct_bits<Key>(&args.order, of, sign_of<Bits>)
                          : of ^ (Key)args.order.flip);
    }
};

CPRIM_DEVICE char *buffer_of(char *const (&buffers)[3], unsigned which)
{
    return which == CPRIM_SORT_INPUT ? buffers[0] : which == CPRIM_SORT_OUTPUT ? buffers[1] : buffers[2];
}

template <int BYTES>
CPRIM_DEVICE auto unsigned_of_bytes()
{
    if constexpr (BYTES == 8)
        return uint64_t();
    else
        return uint32_t();
}

/* Calls use(i, place) for this thread's items of a striped tile. Whole groups of rows need no guards. */
template <int N, typename Use>
CPRIM_DEVICE void for_own_items(unsigned count, const Use &use)
{
    constexpr int GROUP = 4;
    CPRIM_UNROLL
    for (int first = 0; first < N; first += GROUP) {
        if (first + GROUP <= N && CPRIM_LIKELY((first + GROUP) * SORT_THREADS <= (int)count)) {
            CPRIM_UNROLL
            for (int i = first; i < first + GROUP; i++)
                use(i, i * SORT_THREADS + cprim_thread());
        } else if (first * SORT_THREADS < (int)count) {
            CPRIM_UNROLL
            for (int i = first; i < first + GROUP; i++)
                if (i < N && i * SORT_THREADS + cprim_thread() < count)
                    use(i, i * SORT_THREADS + cprim_thread());
        }
    }
}

/* A striped tile as keys. Places past count get some key too. */
template <typename Sorting, int N>
CPRIM_DEVICE void load_keys(const cprim_sort_args &args, unsigned source, uint64_t first, unsigned count,
                            typename Sorting::Key (&keys)[N])
{
    typedef typename Sorting::Bits Bits;
    const Bits *own = (const Bits *)buffer_of(args.keys, source) + first + cprim_thread();
    const int left = (int)count - (int)cprim_thread();
    CPRIM_UNROLL
    for (int i = 0; i < N; i++)
        keys[i] = i * SORT_THREADS < left
                      ? cprim_load_aligned_packet<1, CPRIM_STREAMING>(own + i * SORT_THREADS).get(0)
                      : 0;
    Sorting::with_keys(args, [&](auto key_of, auto) {
        CPRIM_UNROLL
        for (auto &key : keys)
            key = key_of((Bits)key);
    });
}

constexpr int SORT_WARPS = SORT_THREADS / CPRIM_WARP;

/* A sum across the block with one barrier, because every warp adds up the warps' totals for itself. The block
 * synchronises between one use and the next. */
struct block_scanner {
    uint32_t totals[SORT_WARPS], maxima[SORT_WARPS];

    /* Also makes `largest` the greatest of all threads'. */
    CPRIM_DEVICE uint32_t sum_before(uint32_t value, uint32_t &largest)
    {
        const uint32_t through = cprim_warp_inclusive_scan(value, cprim_add());
        largest = cprim_warp_max(largest);
        if (cprim_lane() == CPRIM_WARP - 1) {
            totals[cprim_warp()] = through;
            maxima[cprim_warp()] = largest;
        }
        cprim_sync_block();
        largest = cprim_warp_max(maxima[cprim_lane() % SORT_WARPS]);
        return through - value + cprim_warp_sum(cprim_lane() < cprim_warp() ? totals[cprim_lane()] : 0);
    }
};

template <typename Key>
struct key_range {
    Key lowest, highest;

    CPRIM_DEVICE void include(Key key)
    {
        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
    }

    /* Of all the block's threads, in each. Synchronises the block. */
    CPRIM_DEVICE key_range of_block() const
    {
        typedef key_range warp_ranges[SORT_WARPS];
        CPRIM_SHARED(ranges, warp_ranges);
        const key_range own = of_warp();
        if (cprim_lane() == 0)
            ranges[cprim_warp()] = own;
        cprim_sync_block();
        return ranges[cprim_lane() % SORT_WARPS].of_warp();
    }

    CPRIM_DEVICE key_range of_warp() const { return {~warp_max((Key)~lowest), warp_max(highest)}; }
};

template <typename Key>
CPRIM_DEVICE unsigned linear_bin(const cprim_sort_map &map, Key key)
{
    const Key steps = ((key > (Key)map.base ? key : (Key)map.base) - (Key)map.base) >> map.shift;
    return (steps < map.span ? (unsigned)steps : map.span) * map.scale >> 23;
}

/* ---- Work lists. Only overlapping segments can overfill one, and then nothing reads it. ---- */

CPRIM_DEVICE cprim_sort_bucket *buckets_of(const cprim_sort_args &args, unsigned level)
{
    return level % 2 ? args.buckets[1] : args.buckets[0];
}

CPRIM_DEVICE unsigned chunk_tiles_of(const cprim_sort_args &args)
{
    return CPRIM_LIKELY(!args.length.live) ? args.chunk_tiles : args.tallies->chunk_tiles;
}

CPRIM_DEVICE void add_sort_job(const cprim_sort_args &args, uint64_t begin, uint64_t count, unsigned source)
{
    if (unsigned slot = cprim_atomic_add(&args.tallies->jobs, 1U); slot < args.most_jobs)
        args.jobs[slot] = {begin, source, CPRIM_SORT_JOB_SORT, count, 0};
}

/* Hands a range on to a level, if it is too large for a block and that level has room, or else to a block. */
CPRIM_DEVICE void add_range(const cprim_sort_args &args, unsigned level, const cprim_sort_bucket &range)
{
    if (range.count > args.block_items && level < args.levels &&
        (range.count >= args.sure_bucket_items ||
         cprim_atomic_add(&args.tallies->levels[level].optional_buckets, 1U) < args.optional_buckets)) {
        if (unsigned slot = cprim_atomic_add(&args.tallies->levels[level].buckets, 1U);
            slot < args.most_buckets)
            buckets_of(args, level)[slot] = range;
    } else {
        add_sort_job(args, range.begin, range.count, range.source);
    }
}

CPRIM_DEVICE cprim_sort_bucket bucket_of(uint64_t begin, uint64_t count, uint64_t lowest, uint64_t highest,
                                         unsigned source)
{
    return {begin, count, lowest, highest, (uint8_t)source, 0, 0, 0, 0};
}

/* ---- Moving keys or values once their places are known ---- */

/* A tile of an array that moves. */
struct column {
    const char *from; /* the tile's first item, or NULL for indices that are still to be made */
    char *to;         /* where routes' targets count from */
    cprim_item_shape shape;

    CPRIM_DEVICE uint64_t item_bytes() const { return shape.units * shape.unit_bytes; }
};

CPRIM_DEVICE column column_of(char *const (&buffers)[3], cprim_item_shape shape, uint64_t first,
                              unsigned from, unsigned to)
{
    const char *array = buffer_of(buffers, from);
    return {array ? array + first * shape.units * shape.unit_bytes : nullptr, buffer_of(buffers, to), shape};
}

struct route {
    unsigned source; /* in the tile */
    uint64_t target; /* in the array */
};

template <typename T>
struct moved {
    T item;
    uint64_t target;
};

/* out[fetch(i).target] = fetch(i).item for each i. A few fetches go before their stores, so that they
 * overlap. */
template <typename T, typename Fetch>
CPRIM_DEVICE void move_items(T *out, unsigned count, const Fetch &fetch)
{
    constexpr int DEPTH = 4;
    unsigned i = cprim_thread();
    CPRIM_NO_UNROLL
    for (; i + (DEPTH - 1) * SORT_THREADS < count; i += DEPTH * SORT_THREADS) {
        moved<T> held[DEPTH];
        CPRIM_UNROLL
        for (int row = 0; row < DEPTH; row++)
            held[row] = fetch(i + row * SORT_THREADS);
        CPRIM_UNROLL
        for (int row = 0; row < DEPTH; row++)
            out[held[row].target] = held[row].item;
    }
    CPRIM_NO_UNROLL
    for (; i < count; i += SORT_THREADS) {
        const moved<T> held = fetch(i);
        out[held.target] = held.item;
    }
    cprim_sync_warp();
}

/* Items of several units, a unit for each thread in turn. It must not write what it reads. */
template <typename Route>
CPRIM_DEVICE void move_wide_items(column items, unsigned count, const Route &route_of)
{
    with_unit<8>(items.shape.unit_bytes, [&](auto unit) {
        typedef decltype(unit) Unit;
        for_each_unit<SORT_THREADS>(count, items.shape.units, [&](unsigned i, uint64_t part) {
            const route way = route_of(i);
            ((Unit *)items.to)[way.target * items.shape.units + part] =
                ((const Unit *)items.from)[way.source * items.shape.units + part];
        });
    });
}

/* Moves item route_of(i).source to route_of(i).target for each i. Items of one unit go by way of shared
 * memory, and may move inside their own array: from room + loaded, or if that is 0, by loading them there.
 * index_of(source) makes an index. */
template <typename Route, typename Index>
CPRIM_DEVICE void move_column(column items, unsigned count, char *room, unsigned loaded,
                              const Route &route_of, const Index &index_of)
{
    if (items.shape.units > 1)
        return move_wide_items(items, count, route_of);
    const char *copy = room + loaded;
    if (items.from && !loaded) {
        copy = cprim_block_load_async<SORT_THREADS>(room, items.from, count * items.shape.unit_bytes);
        cprim_block_wait_for_loads();
    }
    with_unit<8>(items.shape.unit_bytes, [&](auto unit) {
        typedef decltype(unit) Unit;
        auto move = [&](auto item_at) {
            move_items((Unit *)items.to, count, [&](unsigned i) {
                const route way = route_of(i);
                return moved<Unit>{(Unit)item_at(way.source), way.target};
            });
        };
        if (sizeof(Unit) < 4 || items.from)
            move([&](unsigned source) { return ((const Unit *)copy)[source]; });
        else
            move(index_of);
    });
}

template <typename Unit>
CPRIM_DEVICE void copy_units(Unit *to, const Unit *from, uint64_t count)
{
    constexpr int DEPTH = 8;
    CPRIM_NO_UNROLL
    for (uint64_t first = 0; first < count; first += DEPTH * SORT_THREADS) {
        Unit units[DEPTH] = {};
        const unsigned some = items_in_tile(count, first, DEPTH * SORT_THREADS);
        cprim_block_load_striped<SORT_THREADS>(units, from + first, some);
        cprim_block_store_striped<SORT_THREADS>(to + first, units, some);
    }
}

/* Copies the values at [first, first + count) of one buffer to `target` onwards in another. */
CPRIM_DEVICE void copy_values(const cprim_sort_args &args, uint64_t first, unsigned count, unsigned from,
                              unsigned to, uint64_t target, uint64_t index_origin)
{
    const column values = column_of(args.values, args.value, first, from, to);
    if (values.from)
        return with_unit<8>(values.shape.unit_bytes, [&](auto unit) {
            typedef decltype(unit) Unit;
            copy_units((Unit *)values.to + target * values.shape.units, (const Unit *)values.from,
                       count * values.shape.units);
        });
    for (unsigned i = cprim_thread(); i < count; i += SORT_THREADS)
        cprim_store_index(values.to, values.shape.unit_bytes == 8, target + i, first - index_origin + i);
}

/* The same with the keys. */
template <typename Sorting>
CPRIM_DEVICE void copy_range(const cprim_sort_args &args, uint64_t first, unsigned count, unsigned from,
                             unsigned to, uint64_t target, uint64_t index_origin)
{
    typedef typename Sorting::Bits Bits;
    copy_units((Bits *)buffer_of(args.keys, to) + target, (const Bits *)buffer_of(args.keys, from) + first,
               count);
    if (Sorting::STABLE && args.value.units)
        copy_values(args, first, count, from, to, target, index_origin);
}

/* Asks for a tile that the block will soon load. */
CPRIM_DEVICE void prefetch_tile(const char *tile, unsigned count, uint64_t item_bytes)
{
    if (cprim_warp() == SORT_THREADS / CPRIM_WARP - 1 && tile && item_bytes <= 8)
        cprim_warp_prefetch(tile, count * (unsigned)item_bytes);
}

#endif
