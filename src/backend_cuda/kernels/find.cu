/* Find, in one launch. Blocks take tiles in turn, and each stops at its first find or when it hears of one in
 * a lower tile. The last block gathers what they found. */
#include <cprim/device/block.cuh>
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/find_args.h"
#include "backend_cuda/kernels/kernel.cuh"

/* The place of the thread's first passing item among the count of a tile; or count or more. */
template <bool IS_FLOAT, typename Bits>
CPRIM_DEVICE unsigned find_in_tile(const cprim_find_args &args, const Bits *tile, unsigned count)
{
    typedef key_for<Bits> Key;
    constexpr int N = 16 / sizeof(Bits), PACKETS = CPRIM_FIND_THREAD_BYTES / 16;
    cprim_packet<Bits, N> packets[PACKETS];
    CPRIM_UNROLL
    for (int i = 0; i < PACKETS; i++) {
        const int first = (i * THREADS + cprim_thread()) * N;
        packets[i] = CPRIM_LIKELY(first + N <= (int)count) ? cprim_load_packet<N>(tile + first)
                     : first < (int)count ? cprim_load_partial_packet<N>(tile + first, count - first)
                                          : cprim_packet<Bits, N>{};
    }
    const cprim_key_range range =
        cprim_passing_keys(args.test, key_of<IS_FLOAT>(args.order, scalar_of<Bits>(args.value)), (Bits)-1);
    int found = -1;
    CPRIM_UNROLL
    for (int i = PACKETS * N - 1; i >= 0; i--) {
        const Key key = key_of<IS_FLOAT>(args.order, packets[i / N].get(i % N));
        found = (key - (Key)range.low <= (Key)range.span) != range.is_negated ? i / N * THREADS * N + i % N
                                                                              : found;
    }
    return found < 0 ? count : found + cprim_thread() * N;
}

/* The same by a user's predicate, which sees only real items. */
template <typename Predicate, typename Item>
CPRIM_DEVICE unsigned find_satisfying(const Item *tile, unsigned count)
{
    constexpr int OWN = (CPRIM_FIND_THREAD_BYTES + sizeof(Item) - 1) / sizeof(Item);
    unsigned found = count;
    CPRIM_UNROLL
    for (int i = OWN - 1; i >= 0; i--) {
        const unsigned place = lesser(i * THREADS + cprim_thread(), count - 1);
        found = Predicate::call(tile[place]) ? place : found;
    }
    return found;
}

template <typename Bits, typename... Predicate>
CPRIM_DEVICE void find(const cprim_find_args &args)
{
    constexpr unsigned TILE = CPRIM_FIND_TILE_BYTES / sizeof(Bits);
    CPRIM_SHARED(storage, cprim_block_reduce_storage<uint64_t, THREADS>);
    const uint64_t length = cprim_read_length(&args.length, &args.faults);
    const unsigned blocks = cprim_tile_count();
    /* Of the first slot, news takes one word and the tickets the next. */
    const unsigned own = cprim_place_in_line({args.board.words + (blocks > 1), args.board.tag});
    const bool has_news = blocks > 1 && length > (uint64_t)blocks * TILE;

    uint64_t found = CPRIM_NO_INDEX;
    for (uint64_t first = (uint64_t)own * TILE; first < length; first += (uint64_t)blocks * TILE) {
        /* The lower the tile, the higher its word. Those of earlier launches are lower than all. */
        const uint64_t own_word = (uint64_t)args.board.tag << 32 | ~(uint32_t)(first / TILE);
        const uint64_t news = has_news && cprim_thread() == 0 ? cprim_load_relaxed(args.board.words) : 0;
        const Bits *tile = (const Bits *)args.items + first;
        const unsigned count = items_in_tile(length, first, TILE);
        unsigned place;
        if constexpr (sizeof...(Predicate) > 0)
            place = find_satisfying<Predicate...>(tile, count);
        else
            place = orders_floats<Bits>(args.order) ? find_in_tile<true>(args, tile, count)
                                                    : find_in_tile<false>(args, tile, count);
        found = place < count ? first + place : found;
        if (cprim_sync_block_any(place < count || news > own_word)) {
            if (has_news && cprim_thread() == 0 && news <= own_word)
                cprim_atomic_max(args.board.words, own_word);
            break;
        }
    }

    const bool is_last = own == blocks - 1;
    CPRIM_NO_UNROLL
    for (unsigned block = cprim_thread(); is_last && block < blocks - 1; block += THREADS)
        found = cprim_lesser(found, cprim_slot<uint64_t>(args.board, 1 + block).await());
    cprim_sync_warp();
    found = cprim_block_reduce(storage, found, lower_key());
    if (cprim_thread() == 0 && is_last)
        cprim_store_index(args.index, args.wide, 0, found);
    else if (cprim_thread() == 0)
        cprim_slot<uint64_t>(args.board, 1 + own).post(found);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_find_args, CPRIM_FIND_RESIDENT, __VA_ARGS__)
CPRIM_KERNELS_find(INSTANCE)
