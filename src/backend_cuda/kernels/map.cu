/* Transform and adjacent difference with users' functions, compiled at run time. Operands and results pass
 * through shared memory, so global memory moves in whole lines whatever the items' sizes and alignments. */
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/items.cuh"
#include "backend_cuda/kernels/map_args.h"

/* The kinds of operand. Each has read<N>(at), for the N items from place `at` in its tile. */

template <typename T>
struct stored {
    static constexpr unsigned BYTES = sizeof(T), IS_COMPUTED = false;
    const char *tile;

    CPRIM_DEVICE explicit stored(const char *loaded) : tile(loaded) {}

    CPRIM_DEVICE stored(const cprim_map_args &args, int side, char *shared, uint64_t first, unsigned count)
        : tile(cprim_block_load_async<THREADS>(shared, (const T *)args.operands[side] + first, count * BYTES))
    {
    }

    template <int N>
    CPRIM_DEVICE group<T, N> read(unsigned at) const
    {
        return load_item<group<T, N>>(tile + (int)(at * BYTES));
    }
};

template <typename T>
struct broadcast {
    static constexpr unsigned BYTES = 0, IS_COMPUTED = false;
    T item;

    CPRIM_DEVICE broadcast(const cprim_map_args &args, int side, char *, uint64_t, unsigned)
        : item(scalar_of<T>(args.broadcasts[side]))
    {
    }

    template <int N>
    CPRIM_DEVICE group<T, N> read(unsigned) const
    {
        group<T, N> copies;
        CPRIM_UNROLL
        for (T &copy : copies.items)
            copy = item;
        return copies;
    }
};

template <typename Input>
struct computed {
    static constexpr unsigned BYTES = 0, IS_COMPUTED = true;
    Input input;
    uint64_t first;

    CPRIM_DEVICE computed(const cprim_map_args &args, int, char *, uint64_t from, unsigned)
        : input(args.computed), first(from)
    {
    }

    template <int N>
    CPRIM_DEVICE group<typename Input::Result, 1> read(unsigned at) const
    {
        return {{input.at(first + at)}};
    }
};

struct absent {
    static constexpr unsigned BYTES = 0, IS_COMPUTED = false;

    CPRIM_DEVICE absent(const cprim_map_args &, int, char *, uint64_t, unsigned) {}
};

/* The map that only stores a computed input. */
template <typename Input>
struct unchanged {
    typedef typename Input::Result Result;

    static CPRIM_DEVICE Result call(const Result &item) { return item; }
};

template <typename Map, int N, typename A, typename B>
CPRIM_DEVICE group<typename Map::Result, N> map_group(const A &a, const B &b, unsigned at)
{
    group<typename Map::Result, N> results;
    const auto left = a.template read<N>(at);
    if constexpr (is_same<B, absent>) {
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            results.items[i] = Map::call(left.items[i]);
    } else {
        const auto right = b.template read<N>(at);
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            results.items[i] = Map::call(left.items[i], right.items[i]);
    }
    return results;
}

constexpr unsigned most(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

/* A thread takes small stored items in groups. It takes computed ones singly, so that their arrays are read
 * in order, but several at a time. */
template <typename Map, typename A, typename B>
struct mapping {
    typedef typename Map::Result Result;
    static constexpr bool COMPUTES = A::IS_COMPUTED || B::IS_COMPUTED;
    static constexpr unsigned WIDEST = most(sizeof(Result), most(A::BYTES, B::BYTES));
    static constexpr unsigned N = COMPUTES || WIDEST > 8 ? 1 : WIDEST > 4 ? 2 : WIDEST > 2 ? 4 : 16 / WIDEST;
    static constexpr unsigned ROWS = COMPUTES && WIDEST <= 16 ? 4 : 1, STEP = THREADS * N * ROWS;
    typedef group<Result, N> Results;

    /* end - begin is a multiple of STEP. */
    template <typename Store>
    static CPRIM_DEVICE void map_rows(const A &a, const B &b, unsigned begin, unsigned end,
                                      const Store &store)
    {
        CPRIM_NO_UNROLL
        for (unsigned at = begin + cprim_thread() * N; at < end; at += STEP) {
            Results rows[ROWS];
            CPRIM_UNROLL
            for (unsigned i = 0; i < ROWS; i++)
                rows[i] = map_group<Map, N>(a, b, at + i * THREADS * N);
            CPRIM_UNROLL
            for (unsigned i = 0; i < ROWS; i++)
                store(at + i * THREADS * N, rows[i]);
        }
    }

    /* Writes a tile of count results: straight out if each group is one aligned access, and else by way of
     * shared memory. The item at `copied`, if any, is an end of the tile, and is a's own. */
    static CPRIM_DEVICE void store(const A &a, const B &b, Result *out, char *shared, unsigned count,
                                   unsigned copied = ~0U)
    {
        constexpr unsigned BYTES = sizeof(Results);
        if constexpr (BYTES == widest_access<BYTES>)
            if (CPRIM_LIKELY(count % STEP == 0 && (uintptr_t)out % BYTES == 0 && copied == ~0U))
                return map_rows(a, b, 0, count, [&](unsigned at, const Results &results) {
                    cprim_packet<Results, 1> packet = {};
                    packet.set(0, results);
                    cprim_store_aligned_packet((Results *)(out + at), packet);
                });
        char *staged = staging_for(shared, out);
        auto stage = [&](unsigned at, const auto &results) {
            store_item(staged + at * sizeof(Result), results);
        };
        const unsigned begin = copied == 0, end = count - (copied != 0 && copied != ~0U);
        const unsigned rows_end = end - (end - begin) % STEP;
        map_rows(a, b, begin, rows_end, stage);
        CPRIM_NO_UNROLL
        for (unsigned at = rows_end + cprim_thread(); at < end; at += THREADS)
            stage(at, map_group<Map, 1>(a, b, at));
        if constexpr (is_same<A, stored<Result>>)
            if (copied != ~0U && cprim_thread() == 0)
                stage(copied, a.template read<1>(copied));
        cprim_sync_block();
        block_store_bytes<THREADS>(out, staged, count * sizeof(Result));
    }
};

template <typename Map, typename A, typename B>
CPRIM_DEVICE void map(const cprim_map_args &args)
{
    typedef typename Map::Result Result;
    const uint64_t length = cprim_read_length(&args.length, &args.faults);
    char *shared = cprim_dynamic_shared();
    CPRIM_NO_UNROLL
    for (uint64_t first = (uint64_t)cprim_tile() * args.tile_items; first < length;
         first += (uint64_t)cprim_tile_count() * args.tile_items) {
        const unsigned count = items_in_tile(length, first, args.tile_items);
        const A a(args, 0, shared, first, count);
        const B b(args, 1, shared + args.b_offset, first, count);
        cprim_block_wait_for_loads();
        mapping<Map, A, B>::store(a, b, (Result *)args.out + first, shared + args.out_offset, count);
        cprim_sync_block();
    }
}

/* Puts the item next to a tile beside its copy. In place, another block may already have overwritten that
 * item, so each posts the one that the next tile needs: from another warp, so that neither waits for the
 * other. */
template <typename T>
CPRIM_DEVICE void fetch_neighbour(const cprim_map_args &args, unsigned tile, const T *items, T *copy,
                                  unsigned count)
{
    const int outside = args.right ? (int)count : -1;
    const bool in_place = args.board.words;
    if (cprim_thread() == THREADS - CPRIM_WARP - 1 && in_place)
        cprim_slot<T>(args.board, 1 + tile).post(items[args.right ? 0 : count - 1]);
    if (cprim_thread() == THREADS - 1 && tile > 0)
        copy[outside] = in_place ? cprim_slot<T>(args.board, tile).await() : items[outside];
    cprim_sync_warp();
}

template <typename Op>
CPRIM_DEVICE void difference(const cprim_map_args &args)
{
    typedef typename Op::Result T;
    const uint64_t length = cprim_read_length(&args.length, &args.faults);
    const unsigned tiles =
        args.length.live ? (unsigned)cprim_divide_up(length, args.tile_items) : cprim_tile_count();
    char *shared = cprim_dynamic_shared();
    auto work = [&](unsigned tile) {
        /* A right difference runs from the array's end, so that the neighbour's tile has always started. */
        const uint64_t first = (uint64_t)(args.right ? tiles - 1 - tile : tile) * args.tile_items;
        const unsigned count = items_in_tile(length, first, args.tile_items);
        const stored<T> own(args, 0, shared + CPRIM_LINE_BYTES, first, count);
        T *items = (T *)own.tile, *out = (T *)args.out + first;
        fetch_neighbour(args, tile, (const T *)args.operands[0] + first, items, count);
        cprim_block_wait_for_loads();
        const unsigned without_neighbour = tile > 0 ? ~0U : args.right ? count - 1 : 0;
        mapping<Op, stored<T>, stored<T>>::store(
            own, stored<T>((const char *)(args.right ? items + 1 : items - 1)), out, shared + args.out_offset,
            count, without_neighbour);
        cprim_sync_block();
    };
    if (args.board.words)
        return cprim_for_tiles_in_order(args.board, tiles, work);
    CPRIM_NO_UNROLL
    for (unsigned tile = cprim_tile(); tile < tiles; tile += cprim_tile_count())
        work(tile);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_map_args, 2, __VA_ARGS__)
