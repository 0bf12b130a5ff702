/* Transform and adjacent difference with users' functions, compiled at run time. Operands and results pass
 * through shared memory, so global memory moves in whole lines whatever the items' sizes and alignments. */
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/items.cuh"
#include "backend_cuda/kernels/map_args.h"

/* Consecutive items, which one thread moves together. */
template <typename T, int N>
struct group {
    T items[N];
};

/* The kinds of operand. Each has read<N>(at), for the N items from place `at` in its tile. */

template <typename T>
struct stored {
    static constexpr unsigned BYTES = sizeof(T), IS_COMPUTED = false;
    const char *tile;

    CPRIM_DEVICE explicit stored(const char *loaded) : tile(loaded) {}

    CPRIM_DEVICE stored(const cprim_map_args &, const cprim_user_arg &input, char *shared, uint64_t first,
                        unsigned count)
        : tile(cprim_block_load_async<THREADS>(shared, (const T *)input.data + first, count * BYTES))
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

    CPRIM_DEVICE broadcast(const cprim_map_args &, const cprim_user_arg &input, char *, uint64_t, unsigned)
        : item(scalar_of<T>(input))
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

    CPRIM_DEVICE computed(const cprim_map_args &args, const cprim_user_arg &, char *, uint64_t from, unsigned)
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

    CPRIM_DEVICE absent(const cprim_map_args &, const cprim_user_arg &, char *, uint64_t, unsigned) {}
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

/* Maps a tile's items from begin to end into shared memory. A thread takes small stored items in groups. It
 * takes computed ones singly, so that their arrays are read in order, but several at a time. */
template <typename Map, typename A, typename B>
CPRIM_DEVICE void map_tile(const A &a, const B &b, char *results, unsigned begin, unsigned end)
{
    typedef typename Map::Result Result;
    constexpr bool COMPUTES = A::IS_COMPUTED || B::IS_COMPUTED;
    constexpr unsigned WIDEST = most(sizeof(Result), most(A::BYTES, B::BYTES));
    constexpr unsigned N = COMPUTES || WIDEST > 8 ? 1 : WIDEST > 4 ? 2 : WIDEST > 2 ? 4 : 16 / WIDEST;
    constexpr unsigned ROWS = COMPUTES && WIDEST <= 16 ? 4 : 1, STEP = THREADS * N * ROWS;
    unsigned row = begin;
    CPRIM_NO_UNROLL
    for (; row + STEP <= end; row += STEP) {
        group<Result, N> rows[ROWS];
        CPRIM_UNROLL
        for (unsigned i = 0; i < ROWS; i++)
            rows[i] = map_group<Map, N>(a, b, row + (i * THREADS + cprim_thread()) * N);
        CPRIM_UNROLL
        for (unsigned i = 0; i < ROWS; i++)
            store_item(results + (row + (i * THREADS + cprim_thread()) * N) * sizeof(Result), rows[i]);
    }
    CPRIM_NO_UNROLL
    for (unsigned at = row + cprim_thread(); at < end; at += THREADS)
        store_item(results + at * sizeof(Result), map_group<Map, 1>(a, b, at));
}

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
        const A a(args, args.a, shared, first, count);
        const B b(args, args.b, shared + args.b_offset, first, count);
        Result *out = (Result *)args.out + first;
        char *results = staging_for(shared + args.out_offset, out);
        cprim_block_wait_for_loads();
        map_tile<Map>(a, b, results, 0, count);
        cprim_sync_block();
        block_store_bytes<THREADS>(out, results, count * sizeof(Result));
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
    const unsigned tiles = (unsigned)cprim_divide_up(length, args.tile_items);
    char *shared = cprim_dynamic_shared();
    auto work = [&](unsigned tile) {
        /* A right difference runs from the array's end, so that the neighbour's tile has always started. */
        const uint64_t first = (uint64_t)(args.right ? tiles - 1 - tile : tile) * args.tile_items;
        const unsigned count = items_in_tile(length, first, args.tile_items);
        const stored<T> own(args, args.a, shared + CPRIM_LINE_BYTES, first, count);
        T *items = (T *)own.tile, *out = (T *)args.out + first;
        fetch_neighbour(args, tile, (const T *)args.a.data + first, items, count);
        char *results = staging_for(shared + args.out_offset, out);
        cprim_block_wait_for_loads();

        /* The item with no neighbour is copied. */
        const bool lacks_left = tile == 0 && !args.right, lacks_right = tile == 0 && args.right;
        map_tile<Op>(own, stored<T>((const char *)(args.right ? items + 1 : items - 1)), results, lacks_left,
                     count - lacks_right);
        if (const unsigned alone = args.right ? count - 1 : 0; tile == 0 && cprim_thread() == 0)
            ((T *)results)[alone] = items[alone];
        cprim_sync_block();
        block_store_bytes<THREADS>(out, results, count * sizeof(T));
    };
    if (args.board.words)
        return cprim_for_tiles_in_order(args.board, tiles, work);
    CPRIM_NO_UNROLL
    for (unsigned tile = cprim_tile(); tile < tiles; tile += cprim_tile_count())
        work(tile);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_map_args, 2, __VA_ARGS__)
