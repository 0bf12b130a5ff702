/* The skeleton of select, partition, unique, run-length encode and the by-key folds.
 *
 * A tile waits in shared memory while the look-back runs. Each thread marks its own consecutive items, as the
 * bits of a word. A warp then lists the places of its marks, and its lanes take turns along that list, so
 * that stores are whole lines however the marks fall.
 *
 * A tile posts only once it is loaded, and stores only once all lower tiles have posted. So an output that
 * never gets ahead of its input may replace it. */
#ifndef CPRIM_KERNELS_MARKS_CUH
#define CPRIM_KERNELS_MARKS_CUH

#include <cprim/device/block.cuh>
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/compact_args.h"
#include "backend_cuda/kernels/kernel.cuh"

struct marked_tile {
    const cprim_marking_args &args;
    unsigned number, tiles;
    uint64_t first, after; /* the items before the tile, and those after it */
    unsigned count;

    CPRIM_DEVICE unsigned own_first() const { return cprim_thread() * args.thread_items; }
    CPRIM_DEVICE unsigned own_count() const
    {
        return lesser(count - lesser(own_first(), count), args.thread_items);
    }
    CPRIM_DEVICE uint32_t own_items() const { return (1U << own_count()) - 1; }
    CPRIM_DEVICE bool is_last() const { return number == tiles - 1; }

    CPRIM_DEVICE const char *source(unsigned array) const
    {
        return args.arrays[array].items + first * args.arrays[array].pitch;
    }

    /* The copy lies at the same offset in a line as its source, after a line for the neighbour. */
    CPRIM_DEVICE char *staged(unsigned array) const
    {
        return cprim_dynamic_shared() + (args.arrays[array].offset + CPRIM_LINE_BYTES +
                                         (unsigned)(uintptr_t)source(array) % CPRIM_LINE_BYTES);
    }

    template <typename T>
    CPRIM_DEVICE const T *own(unsigned array) const
    {
        return (const T *)staged(array) + own_first();
    }

    CPRIM_DEVICE void start_loading() const
    {
        CPRIM_NO_UNROLL
        for (unsigned array = 0; array < args.array_count; array++) {
            const unsigned bytes = args.arrays[array].bytes;
            if (!args.arrays[array].items)
                continue;
            /* Neighbours come as whole vectors, which are the fastest to copy. */
            const unsigned reach = array == 0 && args.finds_runs ? 16 : 0;
            const unsigned before = (unsigned)cprim_lesser(first * bytes, reach),
                           beyond = (unsigned)cprim_lesser(after * bytes, reach);
            const char *from = source(array) - before;
            cprim_block_load_async<THREADS>(staged(array) -
                                                (before + (unsigned)(uintptr_t)from % CPRIM_LINE_BYTES),
                                            from, before + count * bytes + beyond);
        }
    }

    /* What all lower warps of all tiles come to, given each warp's total in its last lane. */
    template <typename T, typename Op>
    CPRIM_DEVICE T before_warp(T warp_total, T nothing, const Op &op) const
    {
        CPRIM_SHARED(storage, cprim_block_scan_storage<T, THREADS>);
        return cprim_block_scan_warps(storage, warp_total, op, [&](T total) {
            return cprim_look_back(args.board, number, tiles, total, nothing, op);
        });
    }
};

/* Calls work for each of the block's tiles. Even no items make one tile, which writes the counts. */
template <typename Work>
CPRIM_DEVICE void for_marked_tiles(const cprim_marking_args &args, const Work &work)
{
    const uint64_t count = cprim_read_length(&args.length, &args.faults);
    const unsigned tiles = CPRIM_LIKELY(!args.length.live)
                               ? cprim_tile_count()
                               : greater((unsigned)cprim_divide_up(count, args.tile_items), 1);
    cprim_for_tiles_in_order(args.board, tiles, [&](unsigned number) {
        const uint64_t first = (uint64_t)number * args.tile_items;
        const unsigned items = items_in_tile(count, first, args.tile_items);
        work(marked_tile{args, number, tiles, first, count - first - items, items});
    });
}

/* Bit i is is_marked(i), for i below count. It is called in order, and for a few items more. */
template <typename Test>
CPRIM_DEVICE uint32_t mark_each(unsigned count, Test is_marked)
{
    enum { GROUP = 8 };
    uint32_t marks = 0;
    CPRIM_NO_UNROLL
    for (unsigned first = 0; first < count; first += GROUP) {
        uint32_t group = 0;
        CPRIM_UNROLL
        for (int i = 0; i < GROUP; i++)
            if (is_marked(first + i))
                group |= 1 << i;
        marks |= group << first;
    }
    return marks & (uint32_t)(((uint64_t)1 << count) - 1);
}

/* Calls use with the map from an item's bits to its order key. */
template <typename Bits, typename Use>
CPRIM_DEVICE uint32_t with_keys(const cprim_order &order, const Use &use)
{
    if (orders_floats<Bits>(order))
        return use([&](Bits bits) { return key_of<true>(order, bits); });
    return use([&](Bits bits) { return key_of<false>(order, bits); });
}

/* Marks those of count items, from the thread's first on, that begin a run. */
template <typename Bits>
CPRIM_DEVICE uint32_t mark_heads(const marked_tile &tile, unsigned count)
{
    if (count == 0)
        return 0;
    const Bits *items = tile.own<Bits>(0);
    const bool is_first = tile.first == 0 && cprim_thread() == 0;
    return is_first | with_keys<Bits>(tile.args.order, [&](auto key) {
               return mark_each(count, [&, previous = key(items[-1])](unsigned i) mutable {
                   const auto before = previous;
                   previous = key(items[i]);
                   return previous != before;
               });
           });
}

/* A thread's marks among its warp's. */
struct ranked_marks {
    uint32_t marks;
    unsigned rank, total;

    CPRIM_DEVICE explicit ranked_marks(uint32_t own) : marks(own)
    {
        const unsigned count = cprim_count_lanes(marks);
        const unsigned through =
            cprim_warp_inclusive_scan(count, [](unsigned a, unsigned b) { return a + b; });
        rank = through - count;
        total = cprim_shuffle(through, CPRIM_WARP - 1);
    }
};

/* A stretch of a warp's marks: their places in the tile, and the rank of the first among all marks. */
struct mark_list {
    const uint16_t *places;
    unsigned count;
    uint64_t rank;

    /* Calls use(i) for each mark whose rank is below end. Lanes line up with ranks, and so with lines. */
    template <typename Use>
    CPRIM_DEVICE void each_below(uint64_t end, const Use &use) const
    {
        const int used = (int)cprim_lesser(count, end - cprim_lesser(rank, end));
        int i = (int)cprim_lane() - (int)(rank % CPRIM_WARP);
        if (i >= 0 && i < used)
            use(i);
        CPRIM_UNROLL_FOUR_TIMES
        for (i += CPRIM_WARP; i < used; i += CPRIM_WARP)
            use(i);
    }

    /* out[rank] = the marked item of a staged array, for ranks below room. */
    CPRIM_DEVICE void move(const marked_tile &tile, unsigned array, char *out, uint64_t room) const
    {
        const cprim_staged_array &shape = tile.args.arrays[array];
        with_unit<16>(shape.unit_bytes, [&](auto unit) {
            typedef decltype(unit) Unit;
            const Unit *from = (const Unit *)tile.staged(array);
            Unit *to = (Unit *)(out + rank * shape.pitch);
            if (shape.units == 1)
                return each_below(room, [&](int i) { to[i] = from[places[i]]; });
            const unsigned units =
                (unsigned)cprim_lesser(count, room - cprim_lesser(rank, room)) * shape.units;
            CPRIM_NO_UNROLL
            for (unsigned at = cprim_lane(); at < units; at += CPRIM_WARP) {
                const unsigned i = cprim_multiply_high(at, shape.reciprocal);
                to[at] = from[at + (places[i] - i) * shape.units];
            }
        });
    }
};

/* Calls use with each list of the warp's marks, the first of which has the given rank. Lists hold half of the
 * most that a warp can mark, which leaves more room for tiles. */
template <typename Use>
CPRIM_DEVICE void for_mark_lists(const marked_tile &tile, ranked_marks own, uint64_t rank, const Use &use)
{
    enum { MOST = 18 * CPRIM_WARP };
    struct lists {
        uint16_t of_warp[WARPS][MOST];
    };
    CPRIM_SHARED(storage, lists);
    uint16_t *places = storage.of_warp[cprim_warp()];
    CPRIM_NO_UNROLL
    for (unsigned done = 0; done < own.total; done += MOST) {
        const unsigned end = lesser(own.rank + cprim_count_lanes(own.marks), greater(done + MOST, own.rank));
        CPRIM_NO_UNROLL
        for (; own.rank < end; own.rank++, own.marks &= own.marks - 1)
            places[own.rank - done] =
                (uint16_t)(tile.own_first() + cprim_bit_width(own.marks & -own.marks) - 1);
        cprim_sync_warp();
        use(mark_list{places, lesser(own.total - done, MOST), rank + done});
        cprim_sync_warp();
    }
}

/* For the thread that knows how many results there are. */
CPRIM_DEVICE void check_room(const cprim_marking_args &args, uint64_t results, uint64_t room)
{
    if (results > room)
        cprim_report_fault(&args.faults, CPRIM_FAULT_OUTPUT_FULL, results);
}

#endif
