/* A block's pool of candidates, and cutting it down to the best of them. */
#ifndef CPRIM_KERNELS_TOPK_POOL_CUH
#define CPRIM_KERNELS_TOPK_POOL_CUH

#include <cprim/device/sort.cuh>

#include "backend_cuda/kernels/topk.cuh"

/* A key with its index in the segment as the tie-break, so no two of a segment are equal. The lowest is best.
 * Wide keys are kept as words, to save padding. */
template <typename Key>
struct alignas(sizeof(Key) == 4 ? 8 : 4) topk_entry {
    uint32_t index, key_words[sizeof(Key) / 4];

    static CPRIM_DEVICE topk_entry of(Key key, uint32_t index)
    {
        if constexpr (sizeof(Key) == 4)
            return {index, {key}};
        else
            return {index, {(uint32_t)key, (uint32_t)(key >> 32)}};
    }

    /* Worse than any item. */
    static CPRIM_DEVICE topk_entry none() { return of(~(Key)0, UINT32_MAX); }

    CPRIM_DEVICE Key key() const
    {
        if constexpr (sizeof(Key) == 4)
            return key_words[0];
        else
            return (Key)key_words[1] << 32 | key_words[0];
    }

    /* As much of the entry's order as one number holds. */
    CPRIM_DEVICE uint64_t position() const
    {
        return sizeof(Key) == 4 ? (uint64_t)key() << 32 | index : key();
    }

    CPRIM_DEVICE bool operator<(const topk_entry &other) const
    {
        if constexpr (sizeof(Key) == 4)
            return position() < other.position();
        else
            return (key() < other.key()) | ((key() == other.key()) & (index < other.index));
    }
};

struct better_entry {
    template <typename Entry>
    CPRIM_DEVICE Entry operator()(Entry a, Entry b) const
    {
        return b < a ? b : a;
    }
};

/* keep_best is a counting sort that drops the bins it has no use for. Sampled splitters make buckets that
 * suit any keys, and each bucket's range is cut evenly into bins of a few entries. */
template <typename Entry>
struct topk_pool {
    static constexpr unsigned ROUNDS = CPRIM_TOPK_POOL / TOPK_THREADS;
    static constexpr unsigned TEAM = 4;
    static constexpr unsigned FEW = TOPK_THREADS / TEAM;
    static constexpr unsigned BUCKETS = 32;
    static constexpr unsigned BUCKET_BITS =
        sizeof(Entry) == 8 ? 6 : 5; /* wide entries leave less shared memory */
    static constexpr unsigned BINS = BUCKETS << BUCKET_BITS;
    static constexpr unsigned THREAD_BINS = BINS / TOPK_THREADS;

    struct alignas(16) bucket_scale {
        uint64_t lowest;
        uint32_t shift;
    };

    struct storage {
        alignas(16) uint32_t ends[BINS]; /* of the bins; before that their sizes, then their starts */
        uint32_t asked;                  /* passes the room when entries are turned away */
        uint32_t filled;                 /* by then */
        uint32_t last_bin;
        Entry splitters[BUCKETS];
        bucket_scale scales[BUCKETS];
        uint16_t tags[CPRIM_TOPK_POOL]; /* an entry's bin, and then its rank */
        cprim_block_scan_storage<uint32_t, TOPK_THREADS> scan;
    };

    storage &shared;
    Entry *entries;

    /* Adds entry_of(i) for every bit of `items`, or for none if the pool would pass `room` entries. */
    template <unsigned N, typename EntryOf>
    CPRIM_DEVICE bool add(uint32_t items, unsigned room, const EntryOf &entry_of) const
    {
        if (!items)
            return true;
        const unsigned count = cprim_count_lanes(items), first = cprim_atomic_add(&shared.asked, count);
        if (first + count > room) {
            if (first <= room)
                shared.filled = first;
            return false;
        }
        Entry *to = entries + first;
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++)
            if (items >> i & 1)
                *to++ = entry_of(i);
        return true;
    }

    /* Sorts up to FEW entries, `spacing` 32nds apart, by counting, with a team of lanes for each. */
    CPRIM_DEVICE void sort_few(Entry *to, unsigned count, unsigned spacing) const
    {
        const unsigned number = cprim_thread() / TEAM, member = cprim_thread() % TEAM;
        const Entry own = entries[lesser(number, count - 1) * spacing / 32];
        unsigned rank = 0;
        if (cprim_warp() * (CPRIM_WARP / TEAM) < count) {
            CPRIM_UNROLL_FOUR_TIMES
            for (unsigned i = member; i < count; i += TEAM)
                if (entries[i * spacing / 32] < own)
                    rank++;
            cprim_sync_warp();
            CPRIM_UNROLL
            for (unsigned distance = TEAM / 2; distance > 0; distance /= 2)
                rank += cprim_shuffle_down(rank, distance);
        }
        cprim_sync_block();
        if (member == 0 && number < count)
            to[rank] = own;
        cprim_sync_block();
    }

    /* The outer buckets have no far end, so they borrow the width of several neighbours. */
    CPRIM_DEVICE void scale_buckets() const
    {
        constexpr unsigned BORROWED = 4;
        const unsigned bucket = cprim_thread();
        if (bucket < BUCKETS) {
            const bool is_first = bucket == 0, is_last = bucket == BUCKETS - 1;
            const unsigned low = is_first ? 0 : is_last ? bucket - BORROWED : bucket - 1;
            const uint64_t width =
                shared.splitters[is_first ? BORROWED : bucket].position() - shared.splitters[low].position();
            const uint64_t edge = shared.splitters[is_first ? 0 : bucket - 1].position();
            shared.scales[bucket] = {is_first ? edge - cprim_lesser(width, edge) : edge,
                                     cprim_bit_width(width >> BUCKET_BITS)};
        }
        CPRIM_UNROLL
        for (unsigned i = 0; i < THREAD_BINS; i++)
            shared.ends[cprim_thread() * THREAD_BINS + i] = 0;
        cprim_sync_block();
    }

    CPRIM_DEVICE unsigned bin_of(Entry entry) const
    {
        unsigned bucket = 0;
        CPRIM_UNROLL
        for (unsigned step = BUCKETS / 2; step > 0; step /= 2)
            if (shared.splitters[bucket + step - 1] < entry)
                bucket += step;
        const bucket_scale scale = shared.scales[bucket];
        const uint64_t above = cprim_greater(entry.position(), scale.lowest) - scale.lowest;
        return bucket << BUCKET_BITS | (unsigned)cprim_lesser(above >> scale.shift, (1 << BUCKET_BITS) - 1);
    }

    /* Leaves where each bin starts, and finds the bin of the last entry to keep. */
    CPRIM_DEVICE void count_bins(unsigned count, unsigned kept) const
    {
        CPRIM_NO_UNROLL
        for (unsigned place = cprim_thread(); place < count; place += TOPK_THREADS) {
            const unsigned bin = bin_of(entries[place]);
            shared.tags[place] = (uint16_t)bin;
            cprim_atomic_add(&shared.ends[bin], 1);
        }
        cprim_sync_block();
        const unsigned first = cprim_thread() * THREAD_BINS;
        uint32_t sizes[THREAD_BINS], start = 0;
        CPRIM_UNROLL
        for (unsigned i = 0; i < THREAD_BINS; i++)
            start += sizes[i] = shared.ends[first + i];
        start = cprim_block_exclusive_scan(shared.scan, start, cprim_add(), [](uint32_t) { return 0U; });
        CPRIM_UNROLL
        for (unsigned i = 0; i < THREAD_BINS; i++) {
            shared.ends[first + i] = start;
            if (kept - 1 - start < sizes[i])
                shared.last_bin = first + i;
            start += sizes[i];
        }
    }

    /* Moves each entry of [first, end), and its tag, to place_of(tag) unless that is past the pool. */
    template <unsigned N, typename PlaceOf>
    CPRIM_DEVICE void move_rounds(unsigned first, unsigned end, const PlaceOf &place_of) const
    {
        Entry own[N];
        unsigned tags[N];
        first += cprim_thread();
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++) {
            const bool exists = first + i * TOPK_THREADS < end;
            own[i] = exists ? entries[first + i * TOPK_THREADS] : Entry();
            tags[i] = exists ? shared.tags[first + i * TOPK_THREADS] : UINT32_MAX;
        }
        cprim_sync_block();
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++) {
            if (const unsigned place = place_of(tags[i]); place < CPRIM_TOPK_POOL) {
                entries[place] = own[i];
                shared.tags[place] = (uint16_t)tags[i];
            }
        }
        cprim_sync_block();
    }

    template <typename PlaceOf>
    CPRIM_DEVICE void move(unsigned first, unsigned end, const PlaceOf &place_of) const
    {
        if (CPRIM_LIKELY(end - first <= TOPK_THREADS))
            move_rounds<1>(first, end, place_of);
        else
            move_rounds<ROUNDS>(first, end, place_of);
    }

    CPRIM_DEVICE unsigned start_of(unsigned bin) const { return bin ? shared.ends[bin - 1] : 0; }

    /* Sorts the whole bins in [first, end), by counting. */
    CPRIM_DEVICE void sort_bins(unsigned first, unsigned end) const
    {
        CPRIM_NO_UNROLL
        for (unsigned place = first + cprim_thread(); place < end; place += TOPK_THREADS) {
            const Entry own = entries[place];
            const unsigned bin = shared.tags[place], stop = shared.ends[bin];
            unsigned rank = start_of(bin);
            CPRIM_UNROLL_FOUR_TIMES
            for (unsigned other = rank; other < stop; other++)
                if (entries[other] < own)
                    rank++;
            shared.tags[place] = (uint16_t)rank;
        }
        move(first, end, [](unsigned rank) { return rank; });
    }

    /* Leaves the best `kept` of count entries, nearly in order and with the worst of them last. kept is 1 to
     * count. Synchronise the block before the call; it is done on return. */
    CPRIM_DEVICE void keep_best(unsigned count, unsigned kept, bool sorts) const
    {
        const bool are_few = count <= FEW;
        sort_few(are_few ? entries : shared.splitters, are_few ? count : BUCKETS, are_few ? 32 : count);
        if (are_few)
            return;
        scale_buckets();
        count_bins(count, kept);
        move(0, count, [&](unsigned bin) {
            return bin <= shared.last_bin ? cprim_atomic_add(&shared.ends[bin], 1) : UINT32_MAX;
        });
        sort_bins(sorts ? 0 : start_of(shared.last_bin), shared.ends[shared.last_bin]);
    }
};

#endif
