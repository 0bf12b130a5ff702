/* Each building block against a serial loop, which every thread runs for itself. */
#include <cprim/device/adjacent.cuh>
#include <cprim/device/block.cuh>
#include <cprim/device/load_store.cuh>
#include <cprim/device/look_back.cuh>
#include <cprim/device/merge_sort.cuh>
#include <cprim/device/sort.cuh>

#include "checks.h"

constexpr int THREADS = CHECK_THREADS;

static_assert(sizeof(cprim_adjacent_storage<uint32_t, 256>) == 256 / CPRIM_WARP * sizeof(uint32_t),
              "adjacent difference takes one slot a warp, for both directions");

#define CHECK_KERNEL(name) CPRIM_KERNEL(name, check_args, THREADS, 1)
#define CHECK(condition) tally(args, condition, __LINE__)

CPRIM_DEVICE void tally(const check_args &args, bool holds, unsigned line)
{
    check_tally &own = args.tallies[cprim_tile() * THREADS + cprim_thread()];
    own.passed += holds;
    if (!holds && !own.first_failed_line)
        own.first_failed_line = line;
}

CPRIM_DEVICE uint32_t random_at(const check_args &args, uint32_t i)
{
    uint32_t x = (i + args.seed) * 0x9E3779B1U;
    x = (x ^ x >> 15) * 0x85EBCA77U;
    return x ^ x >> 13;
}

/* Maps x -> ax + b, which compose associatively but do not commute. Every a is odd, so nothing is lost. */
struct affine {
    uint32_t a, b;

    CPRIM_DEVICE bool operator==(affine other) const { return a == other.a && b == other.b; }
};

struct compose {
    CPRIM_DEVICE affine operator()(affine first, affine then) const
    {
        return {first.a * then.a, first.b * then.a + then.b};
    }
};

CPRIM_DEVICE affine map_at(const check_args &args, unsigned i)
{
    return {random_at(args, 2 * i) | 1, random_at(args, 2 * i + 1)};
}

CPRIM_DEVICE affine composed(const check_args &args, unsigned begin, unsigned end)
{
    affine total = {1, 0};
    CPRIM_NO_UNROLL
    for (unsigned i = begin; i < end; i++)
        total = compose()(total, map_at(args, i));
    return total;
}

CHECK_KERNEL(check_warp)
{
    const unsigned own = cprim_thread() + 1, first = own - cprim_lane();
    const affine map = map_at(args, own);
    for (unsigned count = 1; count <= CPRIM_WARP; count++)
        CHECK(cprim_warp_reduce(map, compose(), count) == composed(args, first, first + count));
    CHECK(cprim_warp_inclusive_scan(map, compose()) == composed(args, first, own + 1));

    affine prefix = composed(args, 0, first);
    CHECK(cprim_warp_exclusive_scan(map, compose(), prefix) == composed(args, 0, own));
    CHECK(prefix == composed(args, 0, first + CPRIM_WARP));

    for (unsigned odds = 1; odds < 100; odds *= 3) {
        unsigned head = own;
        while (head > first && random_at(args, head) % odds)
            head--;
        CHECK(cprim_warp_segmented_scan(map, random_at(args, own) % odds == 0, compose()) ==
              composed(args, head, own + 1));
    }
}

CHECK_KERNEL(check_block)
{
    CPRIM_SHARED(for_reduce, cprim_block_reduce_storage<affine, THREADS>);
    CPRIM_SHARED(for_scan, cprim_block_scan_storage<affine, THREADS>);
    for (unsigned count = 1; count <= THREADS; count++) {
        affine total = cprim_block_reduce(for_reduce, map_at(args, cprim_thread()), compose(), count);
        CHECK(cprim_thread() > 0 || total == composed(args, 0, count));
        cprim_sync_block();
    }
    cprim_running_prefix<affine, compose> running = {map_at(args, 0), compose()};
    for (unsigned tile = 0; tile < 6; tile++) {
        const unsigned own = 1 + tile * THREADS + cprim_thread();
        if (tile % 2)
            CHECK(cprim_block_inclusive_scan(for_scan, map_at(args, own), compose(), running) ==
                  composed(args, 0, own + 1));
        else
            CHECK(cprim_block_exclusive_scan(for_scan, map_at(args, own), compose(), running) ==
                  composed(args, 0, own));
    }
}

enum method { DIRECT, STRIPED, VECTORISED, STREAMED, TRANSPOSED, ROWS, METHODS };

template <typename T, int N>
CPRIM_DEVICE void load_tile(int how, T (&items)[N], const T *tile, unsigned count)
{
    auto &storage = *(cprim_transpose_storage<T, THREADS, N> *)cprim_dynamic_shared();
    static_assert(sizeof storage <= CHECK_SHARED_BYTES);
    switch (how) {
    case STRIPED: return cprim_block_load_striped<THREADS>(items, tile, count);
    case VECTORISED: return cprim_block_load_vectorised<THREADS>(items, tile, count);
    case STREAMED: return cprim_block_load_vectorised<THREADS, CPRIM_STREAMING>(items, tile, count);
    case TRANSPOSED: return cprim_block_load_transposed(storage, items, tile, count);
    default: return cprim_block_load_direct<THREADS>(items, tile, count);
    }
}

template <typename T, int N>
CPRIM_DEVICE void store_tile(int how, T *tile, const T (&items)[N], unsigned count)
{
    auto &storage = *(cprim_transpose_storage<T, THREADS, N> *)cprim_dynamic_shared();
    if constexpr (N * sizeof(T) == 16) {
        cprim_packet<T, N> packet = {};
        for (int i = 0; i < N; i++)
            packet.set(i, items[i]);
        const int row = (int)cprim_warp() * CPRIM_WARP * N;
        if (how == ROWS)
            return cprim_warp_store_row(tile + row, packet, (int)count - row);
    }
    switch (how) {
    case STRIPED: return cprim_block_store_striped<THREADS>(tile, items, count);
    case VECTORISED: return cprim_block_store_vectorised<THREADS>(tile, items, count);
    case STREAMED: return cprim_block_store_vectorised<THREADS, CPRIM_STREAMING>(tile, items, count);
    case TRANSPOSED: return cprim_block_store_transposed(storage, tile, items, count);
    default: return cprim_block_store_direct<THREADS>(tile, items, count);
    }
}

template <typename T, int N>
CPRIM_DEVICE void copy_tile(const check_args &args, int how, unsigned skew, unsigned count)
{
    const unsigned room = THREADS * N + 32;
    const T untouched = 77;
    T *from = (T *)args.memory, *to = (T *)(args.memory + CHECK_MEMORY_BYTES / 2);
    for (unsigned i = cprim_thread(); i < room; i += THREADS) {
        from[i] = (T)(random_at(args, i) * 0x100000001U);
        to[i] = untouched;
    }
    cprim_sync_block();
    cprim_warp_prefetch(from + skew, count * sizeof(T));

    T items[N];
    for (T &item : items)
        item = untouched;
    load_tile(how, items, from + skew, count);
    for (unsigned i = 0; i < N; i++) {
        unsigned at = how == STRIPED ? i * THREADS + cprim_thread() : cprim_thread() * N + i;
        CHECK(items[i] == (at < count ? from[skew + at] : untouched));
    }
    cprim_sync_block();
    store_tile(how, to + skew, items, count);
    cprim_sync_block();
    for (unsigned i = cprim_thread(); i < room; i += THREADS)
        CHECK(to[i] == (i - skew < count ? from[i] : untouched));
    cprim_sync_block();
}

template <typename T, int N>
CPRIM_DEVICE void copy_tiles(const check_args &args)
{
    for (int how = 0; how < METHODS; how++)
        for (unsigned skew = 0; skew < 16 / sizeof(T); skew++)
            for (unsigned round = 0; round < 3; round++)
                copy_tile<T, N>(args, how, skew,
                                round == 0 ? THREADS * N : random_at(args, skew * round) % (THREADS * N));
}

CHECK_KERNEL(check_load_store)
{
    copy_tiles<uint8_t, 16>(args);
    copy_tiles<uint8_t, 6>(args);
    copy_tiles<uint16_t, 8>(args);
    copy_tiles<uint32_t, 4>(args);
    copy_tiles<uint32_t, 7>(args);
    copy_tiles<uint64_t, 2>(args);
    copy_tiles<uint64_t, 4>(args);
}

CHECK_KERNEL(check_load_async)
{
    const unsigned room = 4400;
    char *shared = cprim_dynamic_shared();
    for (unsigned i = cprim_thread(); i < room; i += THREADS)
        args.memory[i] = (char)(random_at(args, i) | 1);
    for (unsigned round = 0; round < 16 * 48; round++) {
        const unsigned skew = round % 16 + round / 16 % 8 * 16,
                       bytes = round / 16 < 36 ? round / 16 : 4096 + round / 16;
        cprim_sync_block();
        for (unsigned i = cprim_thread(); i < bytes + 160; i += THREADS)
            shared[i] = 0;
        cprim_sync_block();
        CHECK(cprim_block_load_async<THREADS>(shared, args.memory + skew, bytes) == shared + skew);
        cprim_block_wait_for_loads();
        for (unsigned i = cprim_thread(); i < bytes + 160; i += THREADS)
            CHECK(shared[i] == (i - skew < bytes ? args.memory[i] : 0));
    }
}

template <int N>
CPRIM_DEVICE void compare_neighbours(const check_args &args, unsigned count, bool right, bool has_neighbour)
{
    auto &storage = *(cprim_adjacent_storage<int, THREADS> *)cprim_dynamic_shared();
    const int beyond = -1;
    auto item_at = [&](unsigned i) { return (int)(random_at(args, i) % 3); };
    auto subtract = [&](int item, int other) {
        CHECK(item != beyond && other != beyond);
        return 10 * item - other;
    };
    auto differ = [](int item, int other) { return item != other; };

    int items[N];
    bool flags[N] = {};
    for (unsigned i = 0; i < N; i++)
        items[i] = cprim_thread() * N + i < count ? item_at(cprim_thread() * N + i) : beyond;
    const int outside = item_at(right ? count : ~0U), *neighbour = has_neighbour ? &outside : nullptr;
    cprim_sync_block();
    right ? cprim_block_flag_tails(storage, flags, items, differ, count, neighbour)
          : cprim_block_flag_heads(storage, flags, items, differ, count, neighbour);
    cprim_sync_block();
    right ? cprim_block_difference_right(storage, items, items, subtract, count, neighbour)
          : cprim_block_difference_left(storage, items, items, subtract, count, neighbour);

    for (unsigned i = 0; i < N; i++) {
        const unsigned at = cprim_thread() * N + i, other = right ? at + 1 : at - 1;
        const bool is_alone = other >= count && !has_neighbour;
        CHECK(flags[i] == (at < count && (is_alone || item_at(at) != item_at(other))));
        CHECK(items[i] == (at >= count ? beyond
                           : is_alone  ? item_at(at)
                                       : 10 * item_at(at) - item_at(other)));
    }
}

CHECK_KERNEL(check_adjacent)
{
    const unsigned counts[] = {0, 1, 2, CPRIM_WARP - 1, CPRIM_WARP, CPRIM_WARP + 1, THREADS - 1, THREADS};
    for (unsigned count : counts)
        for (unsigned variant = 0; variant < 4; variant++) {
            compare_neighbours<1>(args, count, variant & 1, variant & 2);
            compare_neighbours<3>(args, count * 3, variant & 1, variant & 2);
            compare_neighbours<4>(args, count * 3 + 1, variant & 1, variant & 2);
        }
}

CHECK_KERNEL(check_merge_path)
{
    const unsigned counts[] = {0, 1, 16, 17, 700};
    for (unsigned a_count : counts)
        for (unsigned b_count : counts) {
            /* Both ascend, with many ties. */
            auto b_goes_first = [&](uint64_t i, uint64_t j) {
                CHECK(i < a_count && j < b_count);
                return j / 3 < i / 5;
            };
            auto walk = [&](unsigned outputs) {
                unsigned i = 0;
                for (unsigned j = 0; i + j < outputs;)
                    (i == a_count || (j < b_count && j / 3 < i / 5) ? j : i)++;
                return i;
            };
            auto outputs_for = [&](unsigned searcher) {
                return random_at(args, searcher) % (a_count + b_count + 1);
            };
            unsigned outputs = outputs_for(cprim_thread());
            CHECK(cprim_merge_path(a_count, b_count, outputs, b_goes_first) == walk(outputs));
            outputs = outputs_for(cprim_thread() / 4);
            CHECK(cprim_warp_merge_path<4>(a_count, b_count, outputs, b_goes_first) == walk(outputs));
            outputs = outputs_for(cprim_warp());
            CHECK(cprim_warp_merge_path<CPRIM_WARP>(a_count, b_count, outputs, b_goes_first) ==
                  walk(outputs));
        }
}

/* Words ascend from one group of `disorder` to the next, and are random inside each. */
template <typename Word>
CPRIM_DEVICE void merge_sort_groups(const check_args &args, unsigned count, unsigned disorder)
{
    Word *words = (Word *)cprim_dynamic_shared();
    auto word_at = [&](unsigned i) {
        return (Word)((i + count) / disorder) << (8 * sizeof(Word) - 14) | random_at(args, i) % 1000;
    };
    for (unsigned i = cprim_thread(); i < count; i += THREADS)
        words[i] = word_at(i);
    cprim_block_merge_sort(words, count, disorder);
    for (unsigned i = cprim_thread(); i < count; i += THREADS) {
        unsigned lower = i > disorder ? i - disorder : 0, equal = 0;
        for (unsigned other = lower; other < count && other < i + disorder; other++) {
            lower += word_at(other) < words[i];
            equal += word_at(other) == words[i];
        }
        CHECK(lower <= i && i < lower + equal);
    }
    cprim_sync_block();
}

CHECK_KERNEL(check_merge_sort)
{
    const unsigned counts[] = {0, 1, 16, 17, 18, 35, 1000, THREADS * CPRIM_RUN_WORDS},
                   disorders[] = {1, 9, 10, 18, 19, 100};
    for (unsigned count : counts) {
        for (unsigned disorder : disorders)
            merge_sort_groups<uint32_t>(args, count, disorder);
        merge_sort_groups<uint64_t>(args, count / 2, 2 * count + 1);
    }
}

CHECK_KERNEL(check_radix_sort)
{
    constexpr int N = 3;
    CPRIM_SHARED(storage, cprim_block_rank_storage<THREADS>);
    uint16_t *list = (uint16_t *)cprim_dynamic_shared();
    const unsigned counts[] = {0, 1, CPRIM_WARP + 1, THREADS + 1, N * THREADS},
                   masks[] = {0, 3, 0x80000F0F, ~0U};
    for (unsigned count : counts)
        for (unsigned mask : masks) {
            auto key_of = [&](unsigned number) { return random_at(args, number) & mask; };
            for (unsigned i = cprim_thread(); i < count; i += THREADS)
                list[i] = (uint16_t)i;
            cprim_sync_block();
            cprim_block_sort<N>(storage, list, count, mask, key_of);
            for (unsigned i = cprim_thread(); i < count; i += THREADS) {
                unsigned rank = 0;
                for (unsigned other = 0; other < count; other++)
                    rank += key_of(other) < key_of(i) || (key_of(other) == key_of(i) && other < i);
                CHECK(list[rank] == i);
            }
            cprim_sync_block();
        }
}

CHECK_KERNEL(check_look_back)
{
    const cprim_board board = {(uint64_t *)args.memory, args.seed | 1};
    const unsigned tile = cprim_place_in_line(board);
    if (cprim_warp() > 0)
        return;
    affine prefix =
        cprim_look_back(board, tile, cprim_tile_count(), map_at(args, tile + 1), map_at(args, 0), compose());
    if (cprim_lane() == tile % CPRIM_WARP)
        CHECK(prefix == composed(args, 0, tile + 1));
}
