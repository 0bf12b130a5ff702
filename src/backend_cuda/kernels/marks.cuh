/* The skeleton of select, partition, unique, run-length encode and the by-key folds.
 *
 * A tile waits in shared memory while the look-back runs. Each thread marks its own consecutive items, as the
 * bits of a word. mark_list.cuh then stores what is marked.
 *
 * A tile posts only once it is loaded, and stores only once all lower tiles have posted. So an output that
 * never gets ahead of its input may replace it. */
#ifndef CPRIM_KERNELS_MARKS_CUH
#define CPRIM_KERNELS_MARKS_CUH

#include <cprim/device/block.cuh>
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/compact_args.h"
#include "backend_cuda/kernels/extras.cuh"
#include "backend_cuda/kernels/kernel.cuh"

/* The users' functions that a kernel is compiled with. */
template <typename FirstTest = void, typename SecondTest = void, typename Equality = void,
          typename Computation = void>
struct functions {
    typedef FirstTest Test;
    typedef SecondTest TestB;
    typedef Equality Equal;
    typedef Computation Input;
};

template <typename Function>
constexpr bool is_given = true;
template <>
inline constexpr bool is_given<void> = false;

struct plus {
    template <typename T>
    CPRIM_DEVICE T operator()(T a, T b) const
    {
        return a + b;
    }
};

/* The marks of a group of tiles fit in a word. */
CPRIM_DEVICE uint32_t sum_of_lanes(uint64_t marks, unsigned lanes)
{
    return cprim_warp_sum(cprim_lane() < lanes ? (uint32_t)marks : 0);
}

/* The highest of those lanes that has marks, or else 0. */
CPRIM_DEVICE unsigned last_marked_lane(uint64_t marks, unsigned lanes)
{
    return cprim_last_lane(cprim_ballot(cprim_lane() < lanes && (uint32_t)marks) | 1);
}

/* A thread's consecutive items in one round, by their places in the tile. */
struct own_items {
    unsigned first, count;

    CPRIM_DEVICE uint32_t all() const { return (1U << count) - 1; }
};

struct marked_tile {
    const cprim_marking_args &args;
    unsigned number, tiles;
    uint64_t first, after; /* the items before the tile, and those after it */
    unsigned count;

    CPRIM_DEVICE unsigned warp_first(unsigned round = 0) const
    {
        return (cprim_warp() * args.rounds + round) * CPRIM_WARP * args.thread_items;
    }

    CPRIM_DEVICE own_items own(unsigned round = 0) const
    {
        const unsigned place = warp_first(round) + cprim_lane() * args.thread_items;
        return {place, lesser(count - lesser(place, count), args.thread_items)};
    }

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

    CPRIM_DEVICE void start_loading() const
    {
        CPRIM_NO_UNROLL
        for (unsigned array = 0; array < args.array_count; array++) {
            const unsigned bytes = args.arrays[array].bytes;
            if (!args.arrays[array].items)
                continue;
            /* Neighbours come as whole vectors if they can, which are the fastest to copy. */
            const unsigned reach = array == 0 && args.finds_runs ? greater(bytes, 16) : 0;
            auto within_reach = [&](uint64_t items) {
                return lesser((unsigned)cprim_lesser(items, 16) * bytes, reach);
            };
            const unsigned before = within_reach(first), beyond = within_reach(after);
            const char *from = source(array) - before;
            cprim_block_load_async<THREADS>(staged(array) -
                                                (before + (unsigned)(uintptr_t)from % CPRIM_LINE_BYTES),
                                            from, before + count * bytes + beyond);
        }
    }

    /* Memory then stays busy while blocks wait for each other, and a load seldom holds up the tiles after it.
     */
    CPRIM_DEVICE void prefetch(uint64_t first_item, unsigned items) const
    {
        CPRIM_NO_UNROLL
        for (unsigned array = 0; array < args.array_count; array++)
            if (const cprim_staged_array &shape = args.arrays[array]; shape.items)
                cprim_warp_prefetch(shape.items + first_item * shape.pitch, items * shape.bytes);
    }

    CPRIM_DEVICE bool prefetches() const
    {
        return cprim_warp() == WARPS - 1 && number + args.tiles_ahead < tiles - 1;
    }

    CPRIM_DEVICE void prefetch_ahead() const
    {
        if (prefetches())
            prefetch(first + (uint64_t)args.tiles_ahead * args.tile_items, args.tile_items);
    }

    /* Fills the computed array's tile. Threads take turns, so that what the function reads is coalesced. */
    template <typename Input, typename Args>
    CPRIM_DEVICE void compute(const Args &all) const
    {
        if constexpr (is_given<Input>) {
            typedef typename Input::Result Item;
            constexpr int IN_FLIGHT = sizeof(Item) <= 8 ? 8 : sizeof(Item) <= 32 ? 2 : 1;
            if (args.computed_array == CPRIM_STAGED_ARRAYS)
                return;
            const Input input(all.extras.computation);
            const bool has_neighbours = args.computed_array == 0 && args.finds_runs;
            const int end = (int)count + (has_neighbours && after > 0);
            Item *tile = (Item *)staged(args.computed_array);
            int at = (int)cprim_thread() - (has_neighbours && first > 0);
            CPRIM_NO_UNROLL
            for (; at < end; at += IN_FLIGHT * THREADS) {
                /* Repeating an item costs less than a branch, which would hold up the next one's loads. */
                auto place = [&](int i) { return at + i * THREADS < end ? at + i * THREADS : at; };
                Item items[IN_FLIGHT];
                CPRIM_UNROLL
                for (int i = 0; i < IN_FLIGHT; i++)
                    items[i] = input.at(first + place(i));
                CPRIM_UNROLL
                for (int i = 0; i < IN_FLIGHT; i++)
                    tile[place(i)] = items[i];
            }
        }
    }

    /* What all lower warps of all tiles come to, given each warp's total in its last lane. If the tile has no
     * use for that, it waits only if higher ones rely on it. */
    template <typename T, typename Op>
    CPRIM_DEVICE T before_warp(T warp_total, T nothing, const Op &op, bool is_wanted = true) const
    {
        CPRIM_SHARED(storage, cprim_block_scan_storage<T, THREADS>);
        return cprim_block_scan_warps(storage, warp_total, op, [&](T total) {
            return cprim_look_back(args.board, number, tiles, total, nothing, op, is_wanted);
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

/* Bit i is is_marked(i), for i below count. It is called in order, and unless it is a user's, for a few more.
 */
template <bool IS_USERS = false, typename Test>
CPRIM_DEVICE uint32_t mark_each(unsigned count, Test is_marked)
{
    constexpr int GROUP = 8;
    uint32_t marks = 0;
    auto mark_group = [&](unsigned first, bool is_whole) {
        uint32_t group = 0;
        CPRIM_UNROLL
        for (int i = 0; i < GROUP; i++)
            if ((is_whole || first + i < count) && is_marked(first + i))
                group |= 1 << i;
        marks |= group << first;
    };
    unsigned first = 0;
    CPRIM_NO_UNROLL
    for (; first + (IS_USERS ? GROUP - 1 : 0) < count; first += GROUP)
        mark_group(first, true);
    if (IS_USERS && first < count)
        mark_group(first, false);
    return marks & (uint32_t)(((uint64_t)1 << count) - 1);
}

/* Calls use with the map from an item's bits to its order key. */
template <typename Bits, bool ONLY_EQUATES = false, typename Use>
CPRIM_DEVICE uint32_t with_keys(const cprim_order &order, const Use &use)
{
    if (orders_floats<Bits>(order))
        return use([&](Bits bits) { return key_of<true>(order, bits); });
    return use([&](Bits bits) { return ONLY_EQUATES ? bits : key_of<false>(order, bits); });
}

/* Marks the items that begin a run. */
template <typename Bits, typename Equal = void>
CPRIM_DEVICE uint32_t mark_heads(const marked_tile &tile, own_items own)
{
    if (own.count == 0)
        return 0;
    const unsigned is_first = tile.first == 0 && own.first == 0;
    if constexpr (is_given<Equal>) {
        const auto *items = (const typename Equal::First *)tile.staged(0) + own.first + is_first;
        return is_first | mark_each<true>(own.count - is_first, [&](int i) {
                              return !Equal::call(items[i - 1], items[i]);
                          }) << is_first;
    } else {
        const Bits *items = (const Bits *)tile.staged(0) + own.first;
        return is_first | with_keys<Bits, true>(tile.args.order, [&](auto key) {
                   return mark_each(own.count, [&, previous = key(items[-1])](unsigned i) mutable {
                       const auto before = previous;
                       previous = key(items[i]);
                       return previous != before;
                   });
               });
    }
}

/* A thread's marks from each round, which come back last in, first out. */
template <int ROUNDS>
struct mark_stack {
    uint32_t words[ROUNDS] = {};

    CPRIM_DEVICE void push(uint32_t marks)
    {
        CPRIM_UNROLL
        for (int i = ROUNDS - 1; i > 0; i--)
            words[i] = words[i - 1];
        words[0] = marks;
    }

    CPRIM_DEVICE uint32_t pop()
    {
        const uint32_t marks = words[0];
        CPRIM_UNROLL
        for (int i = 1; i < ROUNDS; i++)
            words[i - 1] = words[i];
        return marks;
    }
};

#endif
