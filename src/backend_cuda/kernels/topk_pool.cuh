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

    CPRIM_DEVICE bool operator<(const topk_entry &other) const
    {
        if constexpr (sizeof(Key) == 4)
            return ((uint64_t)key() << 32 | index) < ((uint64_t)other.key() << 32 | other.index);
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

/* keep_best is a sample sort that drops the buckets it has no use for. It only compares, so clustered keys
 * and ties cost no more than any others. */
template <typename Entry>
struct topk_pool {
    enum { ROUNDS = CPRIM_TOPK_POOL / TOPK_THREADS, MOST_BUCKETS = 256 };

    struct storage {
        uint32_t size; /* passes the pool's room when entries are turned away */
        uint32_t last_bucket;
        uint32_t starts[MOST_BUCKETS + 1];
        Entry splitters[MOST_BUCKETS];
        union {
            Entry samples[MOST_BUCKETS];
            uint16_t tags[CPRIM_TOPK_POOL]; /* an entry's bucket, and then its rank */
        };
        cprim_block_scan_storage<uint32_t, TOPK_THREADS> scan;
    };

    storage &shared;
    Entry *entries;

    /* False if the pool already has `room` entries. */
    CPRIM_DEVICE bool add(Entry entry, unsigned room) const
    {
        const unsigned place = cprim_atomic_add(&shared.size, 1);
        if (place < room)
            entries[place] = entry;
        return place < room;
    }

    /* Sorts evenly spaced entries by counting, with a team of lanes for each. */
    CPRIM_DEVICE void choose_splitters(unsigned count, unsigned bucket_bits) const
    {
        const unsigned thread = cprim_thread(), buckets = 1 << bucket_bits;
        if (thread < buckets) {
            const unsigned place = thread * greater(count, buckets) >> bucket_bits;
            shared.samples[thread] = place < count ? entries[place] : Entry::none();
            shared.splitters[thread] = Entry::none();
            shared.starts[thread] = 0;
        }
        cprim_sync_block();
        const unsigned team = TOPK_THREADS >> bucket_bits, member = thread & (team - 1);
        const Entry own = shared.samples[(thread << bucket_bits) / TOPK_THREADS];
        unsigned rank = 0;
        CPRIM_NO_UNROLL
        for (unsigned i = member; i < buckets; i += 2 * team)
            rank += (shared.samples[i] < own) + (shared.samples[i + team] < own);
        cprim_sync_warp();
        CPRIM_NO_UNROLL
        for (unsigned distance = team / 2; distance > 0; distance /= 2)
            rank += cprim_shuffle_down(rank, distance);
        if (member == 0)
            shared.splitters[rank] = own;
        cprim_sync_block();
    }

    /* Turns the buckets' sizes into their starts, and finds the bucket of the last entry to keep. */
    CPRIM_DEVICE void find_starts(unsigned buckets, unsigned kept) const
    {
        const unsigned bucket = cprim_thread(), size = bucket < buckets ? shared.starts[bucket] : 0;
        const unsigned start =
            cprim_block_exclusive_scan(shared.scan, size, cprim_add(), [](uint32_t) { return 0U; });
        if (bucket <= buckets)
            shared.starts[bucket] = start;
        if (start < kept && kept <= start + size)
            shared.last_bucket = bucket;
        cprim_sync_block();
    }

    /* Groups the entries by bucket, as far as the last bucket. */
    template <int N>
    CPRIM_DEVICE void distribute(unsigned count, unsigned kept, unsigned buckets) const
    {
        Entry own[N];
        unsigned tags[N]; /* place in the bucket * MOST_BUCKETS + bucket */
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++) {
            own[i] = entries[lesser(i * TOPK_THREADS + cprim_thread(), count - 1)];
            tags[i] = 0;
        }
        CPRIM_NO_UNROLL
        for (unsigned step = buckets / 2; step > 0; step /= 2) {
            CPRIM_UNROLL
            for (unsigned i = 0; i < N; i++)
                if (i * TOPK_THREADS < count && shared.splitters[tags[i] + step - 1] < own[i])
                    tags[i] += step;
        }
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++)
            if (i * TOPK_THREADS + cprim_thread() < count)
                tags[i] += cprim_atomic_add(&shared.starts[tags[i]], 1) * MOST_BUCKETS;
        cprim_sync_block();
        find_starts(buckets, kept);
        const unsigned last_bucket = shared.last_bucket;
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++) {
            const unsigned bucket = tags[i] % MOST_BUCKETS;
            if (i * TOPK_THREADS + cprim_thread() < count && bucket <= last_bucket) {
                const unsigned place = shared.starts[bucket] + tags[i] / MOST_BUCKETS;
                entries[place] = own[i];
                shared.tags[place] = (uint16_t)bucket;
            }
        }
        cprim_sync_block();
    }

    /* Sorts the whole buckets in [first, end), by counting. */
    template <int N>
    CPRIM_DEVICE void sort_buckets(unsigned first, unsigned end) const
    {
        CPRIM_NO_UNROLL
        for (unsigned place = first + cprim_thread(); place < end; place += TOPK_THREADS) {
            const Entry own = entries[place];
            const unsigned bucket = shared.tags[place], stop = shared.starts[bucket + 1];
            unsigned other = shared.starts[bucket], rank = other;
            CPRIM_NO_UNROLL
            for (; other + 4 <= stop; other += 4)
                rank += (entries[other] < own) + (entries[other + 1] < own) + (entries[other + 2] < own) +
                        (entries[other + 3] < own);
            CPRIM_NO_UNROLL
            for (; other < stop; other++)
                rank += entries[other] < own;
            shared.tags[place] = (uint16_t)rank;
        }
        Entry own[N];
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++)
            own[i] = entries[lesser(first + i * TOPK_THREADS + cprim_thread(), end - 1)];
        cprim_sync_block();
        CPRIM_UNROLL
        for (unsigned i = 0; i < N; i++)
            if (unsigned place = first + i * TOPK_THREADS + cprim_thread(); place < end)
                entries[shared.tags[place]] = own[i];
    }

    /* Leaves the best `kept` of count entries, with the worst of them last. kept is 1 to count. Synchronise
     * the block before the call; it is done on return. */
    CPRIM_DEVICE void keep_best(unsigned count, unsigned kept, bool sorts) const
    {
        /* More buckets cost more to choose, and less to sort. */
        const unsigned bucket_bits = sorts && kept > 1024 ? 8 : count > 1024 ? 7 : count > 128 ? 6 : 5;
        choose_splitters(count, bucket_bits);
        shared.size = kept;
        distribute<ROUNDS>(count, kept, 1 << bucket_bits);
        sort_buckets<ROUNDS>(sorts ? 0 : shared.starts[shared.last_bucket],
                             shared.starts[shared.last_bucket + 1]);
        cprim_sync_block();
    }
};

#endif
