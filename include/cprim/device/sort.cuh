/* Stable ranking and sorting of a tile. */
#ifndef CPRIM_DEVICE_SORT_CUH
#define CPRIM_DEVICE_SORT_CUH

#include <cprim/device/block.cuh>

constexpr int CPRIM_DIGIT_BITS = 8, CPRIM_DIGITS = 1 << CPRIM_DIGIT_BITS;

struct cprim_add {
    template <typename T>
    CPRIM_DEVICE T operator()(T a, T b) const
    {
        return a + b;
    }
};

/** Ranking gives each warp a run of the tile, in `rounds` rows of one item a lane. */
template <int THREADS>
struct cprim_warp_runs {
    unsigned count, rounds, first;

    CPRIM_DEVICE explicit cprim_warp_runs(unsigned items)
        : count(items), rounds((items + THREADS - 1) / THREADS),
          first(cprim_warp() * rounds * CPRIM_WARP + cprim_lane())
    {
    }

    /** The place in the tile of this thread's item of a round. */
    CPRIM_DEVICE unsigned place(unsigned round) const { return first + round * CPRIM_WARP; }
    CPRIM_DEVICE bool has(unsigned round) const { return round < rounds && place(round) < count; }

    /** Calls use(round) for each item that this thread has, with no guards if it has all N. */
    template <int N, typename Use>
    CPRIM_DEVICE void each(const Use &use) const
    {
        if (CPRIM_LIKELY(count == N * THREADS)) {
            CPRIM_UNROLL
            for (int round = 0; round < N; round++)
                use(round);
        } else {
            CPRIM_UNROLL
            for (int round = 0; round < N; round++)
                if (has(round))
                    use(round);
        }
    }
};

template <int THREADS>
struct cprim_block_rank_storage {
    uint32_t counts[THREADS / CPRIM_WARP / 2][CPRIM_DIGITS]; /* two warps have half a word each */
    uint16_t starts[CPRIM_DIGITS]; /**< after ranking: the first rank of each digit */
    cprim_block_scan_storage<uint32_t, THREADS> scan;
};

/** The lanes that have the same digit as this one. The whole warp makes the call. */
CPRIM_DEVICE cprim_lanes cprim_lanes_alike(unsigned digit)
{
    cprim_lanes lanes = ~(cprim_lanes)0;
    CPRIM_UNROLL
    for (int bit = 0; bit < CPRIM_DIGIT_BITS; bit++)
        lanes &= cprim_lanes_agreeing(digit, 1U << bit);
    return lanes;
}

/** CPRIM_RANK_HOPEFULLY counts with atomics, which is much faster if digits are spread out. It keeps ties in
 *  order only if the GPU serves a warp's atomics in lane order. An H100 does, but nothing promises it: check.
 */
enum cprim_rank_method { CPRIM_RANK_STABLY, CPRIM_RANK_HOPEFULLY };

/** Ranks up to THREADS * N items, fewer than 65536, by one digit, keeping ties in order. A thread's items are
 *  those of `runs`. Each comes in as its digit, and goes out as rank << CPRIM_DIGIT_BITS | digit. THREADS is
 * at least CPRIM_DIGITS. Synchronise the block before using the storage again. */
template <int THREADS, int N>
CPRIM_DEVICE void cprim_block_rank(cprim_block_rank_storage<THREADS> &storage,
                                   const cprim_warp_runs<THREADS> &runs, uint32_t (&items)[N],
                                   cprim_rank_method method = CPRIM_RANK_STABLY)
{
    uint32_t *own_words = storage.counts[cprim_warp() / 2];
    uint16_t *own_halves = (uint16_t *)own_words + cprim_warp() % 2;
    const unsigned shift = cprim_warp() % 2 * 16;
    CPRIM_UNROLL
    for (unsigned digit = 0; digit < CPRIM_DIGITS; digit += CPRIM_WARP)
        own_halves[2 * (digit + cprim_lane())] = 0;
    cprim_sync_warp();
    if (method == CPRIM_RANK_HOPEFULLY) {
        runs.template each<N>([&](int i) {
            items[i] += (cprim_atomic_add(&own_words[items[i]], 1U << shift) >> shift & 0xFFFF)
                        << CPRIM_DIGIT_BITS;
        });
    } else {
        const cprim_lanes below = ((cprim_lanes)1 << cprim_lane()) - 1;
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++) {
            if (i >= runs.rounds)
                break;
            /* Lanes past the end come after all others, so they change no rank that is used. */
            const unsigned digit = runs.place(i) < runs.count ? items[i] : CPRIM_DIGITS - 1;
            const cprim_lanes alike = cprim_lanes_alike(digit);
            const unsigned rank = own_halves[2 * digit] + cprim_count_lanes(alike & below);
            cprim_sync_warp();
            if (alike >> cprim_lane() == 1)
                own_halves[2 * digit] = (uint16_t)(rank + 1);
            cprim_sync_warp();
            items[i] += rank << CPRIM_DIGIT_BITS;
        }
    }
    cprim_sync_block();

    constexpr int PAIRS = THREADS / CPRIM_WARP / 2;
    const unsigned digit = cprim_thread();
    uint32_t both = 0;
    if (digit < CPRIM_DIGITS) {
        CPRIM_UNROLL
        for (int pair = 0; pair < PAIRS; pair++)
            both += storage.counts[pair][digit];
    }
    uint32_t start = cprim_block_exclusive_scan(storage.scan, (both & 0xFFFF) + (both >> 16), cprim_add(),
                                                [](uint32_t) { return 0U; });
    if (digit < CPRIM_DIGITS) {
        storage.starts[digit] = (uint16_t)start;
        CPRIM_UNROLL
        for (int pair = 0; pair < PAIRS; pair++) {
            both = storage.counts[pair][digit];
            storage.counts[pair][digit] = start * 0x10001 + (both << 16);
            start += (both & 0xFFFF) + (both >> 16);
        }
    }
    cprim_sync_block();
    runs.template each<N>(
        [&](int i) { items[i] += (uint32_t)own_halves[2 * (items[i] % CPRIM_DIGITS)] << CPRIM_DIGIT_BITS; });
}

/** Sorts a list of up to THREADS * N item numbers in shared memory, stably, by key_of(number), which is an
 *  unsigned integer. Keys differ only in the bits of `varying`, and each CPRIM_DIGIT_BITS of those cost a
 * pass. The items themselves stay where they are, so they may have any type, and sorting again by a more
 *  significant key continues the sort. Synchronise the block after filling the list; it is done on return. */
template <int N, int THREADS, typename Key, typename KeyOf>
CPRIM_DEVICE void cprim_block_sort(cprim_block_rank_storage<THREADS> &storage, uint16_t *list, unsigned count,
                                   Key varying, const KeyOf &key_of)
{
    const cprim_warp_runs<THREADS> runs(count);
    CPRIM_NO_UNROLL
    while (varying) {
        const unsigned shift = cprim_bit_width(varying & ~(varying - 1)) - 1;
        varying &= ~((Key)(CPRIM_DIGITS - 1) << shift);
        uint32_t items[N], numbers[(N + 1) / 2] = {};
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++) {
            items[i] = 0;
            if (runs.has(i)) {
                const unsigned number = list[runs.place(i)];
                numbers[i / 2] |= number << i % 2 * 16;
                items[i] = (uint32_t)(key_of(number) >> shift) % CPRIM_DIGITS;
            }
        }
        cprim_block_rank(storage, runs, items);
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++)
            if (runs.has(i))
                list[items[i] >> CPRIM_DIGIT_BITS] = (uint16_t)(numbers[i / 2] >> i % 2 * 16);
        cprim_sync_block();
    }
}

#endif
