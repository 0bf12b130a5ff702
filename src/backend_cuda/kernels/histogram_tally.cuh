/* A block's counts, and their way to the output. */
#ifndef CPRIM_KERNELS_HISTOGRAM_TALLY_CUH
#define CPRIM_KERNELS_HISTOGRAM_TALLY_CUH

#include "backend_cuda/kernels/histogram_args.h"
#include "backend_cuda/kernels/kernel.cuh"

constexpr int BLOCK = CPRIM_HISTOGRAM_THREADS;

#define FOR_BLOCK_SHARE(i, count)                                                                            \
    CPRIM_NO_UNROLL                                                                                          \
    for (unsigned i = cprim_thread(); (i) < (count); (i) += BLOCK)

template <typename T>
CPRIM_DEVICE T *shared_at(unsigned offset)
{
    return (T *)(cprim_dynamic_shared() + offset);
}

/* Every thread of the block calls each public function but add_many. */
template <bool IS_BASIC>
class tally
{
    static constexpr uint32_t HALF = 1 << 16, HALF_TOPS = 0x80008000;
    static constexpr unsigned CACHE_LIFE = 1 << 15; /* in samples */
    static constexpr unsigned ENTRIES = 1 << CPRIM_CACHE_BITS;

    const cprim_histogram_args &args;
    unsigned packets = 0;
    uint32_t favourite = 0, favourite_count = 0;

    CPRIM_DEVICE unsigned kind() const { return IS_BASIC ? (unsigned)CPRIM_TALLY_WORDS : args.tally; }
    CPRIM_DEVICE uint64_t cleared_word() const { return (uint64_t)args.board.tag << 32; }
    static CPRIM_DEVICE uint32_t *words() { return shared_at<uint32_t>(0); }
    static CPRIM_DEVICE uint16_t *halves() { return shared_at<uint16_t>(0); }
    static CPRIM_DEVICE uint32_t *cached_slots() { return words() + ENTRIES; }
    static CPRIM_DEVICE unsigned entry_of(uint32_t slot)
    {
        return slot * 0x9E3779B1 >> (32 - CPRIM_CACHE_BITS);
    }

    CPRIM_DEVICE void send(uint32_t slot, int64_t amount) const
    {
        if (amount == 0 || slot >= args.slots)
            return;
        uint32_t *narrow = (uint32_t *)args.counts.data + slot;
        if (args.counts.wide)
            cprim_send_addition((uint64_t *)args.counts.data + slot, (uint64_t)amount);
        else if (IS_BASIC || CPRIM_LIKELY(!args.may_overflow))
            cprim_send_addition(narrow, (uint32_t)amount);
        else if (uint64_t sum = (uint64_t)cprim_atomic_add(narrow, (uint32_t)amount) + amount;
                 sum > args.counts.highest)
            cprim_report_fault(&args.faults, CPRIM_FAULT_COUNT_WIDTH, sum);
    }

    /* The addition that makes a half wrap sends what it lost. A lower half also carries into its neighbour,
     * which is taken back. */
    CPRIM_DEVICE void mend_halves(uint32_t slot, uint32_t before, uint32_t added) const
    {
        const bool carried = before % HALF + added % HALF >= HALF, wrapped = before + added < before;
        send(slot & ~1U, carried ? HALF : 0);
        send(slot | 1, (int64_t)(wrapped ? HALF : 0) - carried);
    }

    CPRIM_DEVICE void settle_favourite()
    {
        const uint32_t added = favourite_count % HALF << favourite % 2 * 16;
        const uint32_t before = cprim_atomic_add(words() + favourite / 2, added);
        if (!CPRIM_LIKELY(favourite_count < HALF / 2 && !(before & ~(before + added) & HALF_TOPS))) {
            mend_halves(favourite, before, added);
            send(favourite, favourite_count / HALF * HALF);
        }
        favourite_count = 0;
    }

    /* Lanes that add 1 to one word are served together, but those that add to a half take turns. So a thread
     * counts one slot in a register, for as long as each packet has it, and then adds 0 to a word of its own,
     * which costs less than a branch. */
    template <int N>
    CPRIM_DEVICE void add_to_halves(const uint32_t (&slots)[N])
    {
        bool has_favourite = false;
        CPRIM_UNROLL
        for (uint32_t slot : slots)
            has_favourite |= slot == favourite;
        if (!has_favourite) {
            settle_favourite();
            favourite = slots[0];
        }
        uint32_t added[N], before[N], fallen = 0;
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            const bool is_favourite = slots[i] == favourite;
            favourite_count += is_favourite;
            added[i] = is_favourite ? 0 : slots[i] % 2 * (HALF - 1) + 1;
            before[i] = cprim_atomic_add(words() + (is_favourite ? cprim_lane() : slots[i] / 2), added[i]);
            fallen |= before[i] & ~(before[i] + added[i]);
        }
        if (!CPRIM_LIKELY(!(fallen & HALF_TOPS))) {
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                mend_halves(slots[i], before[i], added[i]);
        }
    }

    CPRIM_DEVICE void drain_cache() const
    {
        FOR_BLOCK_SHARE(entry, ENTRIES)
        {
            send(cached_slots()[entry], words()[entry]);
            words()[entry] = 0;
        }
    }

    /* Now and then the cache takes the slots of the packets in hand, which include any that is frequent.
     * Where two want one entry, either may win. */
    template <int N>
    CPRIM_DEVICE void add_through_cache(const uint32_t (&slots)[N])
    {
        if (packets++ % (CACHE_LIFE / N / BLOCK) == 0) {
            cprim_sync_block();
            drain_cache();
            cprim_sync_block();
            CPRIM_UNROLL
            for (uint32_t slot : slots)
                cached_slots()[entry_of(slot)] = slot;
            cprim_sync_block();
        }
        CPRIM_UNROLL
        for (uint32_t slot : slots)
            if (cached_slots()[entry_of(slot)] == slot)
                cprim_atomic_add(words() + entry_of(slot), 1U);
            else
                send(slot, 1);
    }

  public:
    CPRIM_DEVICE explicit tally(const cprim_histogram_args &of) : args(of) {}

    /* Block 0 clears a short output, which saves a launch. The others learn of it before they add to it. */
    CPRIM_DEVICE void start() const
    {
        FOR_BLOCK_SHARE(unit, args.bars_offset / sizeof(unit_128))
        shared_at<unit_128>(0)[unit] = {};
        const bool clears = args.clears_counts && cprim_tile() == 0;
        if (clears)
            FOR_BLOCK_SHARE(word, args.slots << args.counts.wide)
        ((uint32_t *)args.counts.data)[word] = 0;
        cprim_sync_block();
        if (clears && args.board.words && cprim_thread() == BLOCK - 1)
            cprim_store_release(args.board.words, cleared_word());
        cprim_sync_warp();
    }

    template <int N>
    CPRIM_DEVICE void add(const uint32_t (&slots)[N])
    {
        if (CPRIM_LIKELY(kind() == CPRIM_TALLY_WORDS)) {
            CPRIM_UNROLL
            for (uint32_t slot : slots)
                cprim_atomic_add(words() + slot, 1U);
        } else if (kind() == CPRIM_TALLY_HALVES) {
            add_to_halves(slots);
        } else {
            add_through_cache(slots);
        }
    }

    CPRIM_DEVICE void add_many(uint32_t slot, uint32_t amount) const
    {
        if (kind() == CPRIM_TALLY_WORDS)
            cprim_atomic_add(words() + slot, amount);
        else
            send(slot, amount);
    }

    /* After add_many, only words hold anything. */
    CPRIM_DEVICE void finish(bool only_words)
    {
        if (kind() != CPRIM_TALLY_WORDS && only_words)
            return;
        if (kind() == CPRIM_TALLY_HALVES)
            settle_favourite();
        if (args.clears_counts && cprim_tile() > 0 && cprim_thread() == BLOCK - 1)
            while (cprim_load_acquire(args.board.words) != cleared_word()) {
            }
        cprim_sync_block();
        if (kind() == CPRIM_TALLY_CACHE)
            return drain_cache();
        FOR_BLOCK_SHARE(slot, args.slots)
        send(slot, kind() == CPRIM_TALLY_WORDS ? words()[slot] : halves()[slot]);
    }
};

#endif
