/* The two kernels of a sort's level that touch few keys. Plan chooses each bucket's bins from a sample. Place
 * turns counts into places, and hands the bins on. */
#include "backend_cuda/kernels/sort.cuh"

constexpr int SAMPLES_PER_BIN = 16;
constexpr int MOST_SAMPLES = SAMPLES_PER_BIN * BINS;
constexpr int THREAD_SAMPLES = MOST_SAMPLES / SORT_THREADS;

/* Equal bins from base to top: as many as wanted, or one for each key if that is possible. */
CPRIM_DEVICE cprim_sort_map linear_map(uint64_t base, uint64_t top, unsigned wanted)
{
    const unsigned shift = greater(cprim_bit_width(top - base), 15) - 15,
                   span = (unsigned)((top - base) >> shift);
    const unsigned bins = span < BINS ? span + 1 : wanted;
    return {base,           span,           (unsigned)(((uint64_t)bins << 23) / (span + 1)),
            (uint16_t)bins, (uint8_t)shift, false};
}

/* The least key of a bin other than the first. */
CPRIM_DEVICE uint64_t least_key_of(const cprim_sort_map &map, unsigned bin)
{
    return map.base + ((uint64_t)(((bin << 23) + map.scale - 1) / map.scale) << map.shift);
}

/* One item of each stretch, at an irregular place, so that no period in the keys lines up with the sample. */
CPRIM_DEVICE uint64_t sample_place(uint64_t stretch, unsigned i)
{
    uint32_t noise = (i + 1) * 0x9E3779B1U;
    noise = (noise ^ noise >> 15) * 0x85EBCA77U;
    return i * stretch + ((noise ^ noise >> 13) * stretch >> 32);
}

template <typename Key>
struct plan_storage {
    Key samples[MOST_SAMPLES + CPRIM_RUN_WORDS];
    uint32_t counts[BINS];
    uint32_t is_uneven, repeated_splitters, first_chunk;
};

/* Equal bins if the sample fills them evenly, and else the sample's quantiles. A key that two quantiles share
 * gets a bin to itself, which needs no more sorting. Gives this thread's bin's least key. */
template <typename Sorting, typename Key>
CPRIM_DEVICE cprim_sort_map map_from_sample(const cprim_sort_args &args, const cprim_sort_bucket &bucket,
                                            plan_storage<Key> &storage, uint64_t &least)
{
    const unsigned wanted = (unsigned)cprim_lesser(cprim_divide_up(bucket.count, args.bin_items), BINS),
                   bin = cprim_thread();
    const unsigned count = wanted * SAMPLES_PER_BIN;
    const auto *items = (const typename Sorting::Bits *)buffer_of(args.keys, bucket.source) + bucket.begin;
    const uint64_t stretch = bucket.count / count;
    Key keys[THREAD_SAMPLES];
    CPRIM_UNROLL
    for (unsigned i = 0; i < THREAD_SAMPLES; i++) /* spare threads repeat the last sample */
        keys[i] = items[sample_place(stretch, lesser(i * SORT_THREADS + cprim_thread(), count - 1))];
    key_range<Key> seen = {(Key)-1, 0};
    CPRIM_UNROLL
    for (Key &key : keys)
        seen.include(key = Sorting::any_key(args, (typename Sorting::Bits)key));
    if (bin < BINS)
        storage.counts[bin] = 0;
    seen = seen.of_block();

    /* Keys outside the sample go to the end bins, so those start one key further out. */
    const bool fills_bounds = seen.highest - seen.lowest >= (bucket.highest - bucket.lowest) / 8 * 7;
    cprim_sort_map map =
        linear_map(fills_bounds ? bucket.lowest : seen.lowest - (seen.lowest > bucket.lowest),
                   fills_bounds ? bucket.highest : seen.highest + (seen.highest < bucket.highest), wanted);
    if (map.span < BINS)
        return map;
    CPRIM_UNROLL
    for (unsigned i = 0; i < THREAD_SAMPLES; i++)
        if (unsigned at = i * SORT_THREADS + cprim_thread(); at < count) {
            storage.samples[at] = keys[i];
            if (cprim_atomic_add(&storage.counts[linear_bin(map, keys[i])], 1U) == SAMPLES_PER_BIN * 5 / 2)
                storage.is_uneven = true;
        }
    cprim_sync_block();
    if (!storage.is_uneven)
        return map;

    cprim_block_merge_sort(storage.samples, count);
    if (bin > 0 && bin < wanted) {
        auto quantile = [&](unsigned i) { return storage.samples[i * SAMPLES_PER_BIN]; };
        const bool repeats = bin > 1 && quantile(bin) == quantile(bin - 1);
        least = quantile(bin) + (repeats && quantile(bin) < bucket.highest);
        if (repeats)
            cprim_atomic_add(&storage.repeated_splitters, 1U);
    }
    map.by_splitters = true;
    return map;
}

template <typename Sorting>
CPRIM_DEVICE void plan_bucket(const cprim_sort_args &args, unsigned number, cprim_sort_bucket bucket)
{
    auto &storage = *(plan_storage<typename Sorting::Key> *)cprim_dynamic_shared();
    static_assert(sizeof storage <= CPRIM_SORT_PLAN_BYTES);
    cprim_sync_block();
    const unsigned chunk_items = chunk_tiles_of(args) * args.tile_items, bin = cprim_thread();
    bucket.chunks = (unsigned)cprim_divide_up(bucket.count, chunk_items);
    if (cprim_thread() == 0) {
        storage.is_uneven = storage.repeated_splitters = 0;
        bucket.first_chunk = cprim_atomic_add(&args.tallies->levels[args.level].chunks, bucket.chunks);
    }

    uint64_t least = bucket.lowest;
    const cprim_sort_map map = bucket.highest - bucket.lowest < BINS
                                   ? linear_map(bucket.lowest, bucket.highest, BINS)
                                   : map_from_sample<Sorting>(args, bucket, storage, least);
    if (bin < map.bins)
        args.bins[number].lowest[bin] = bin > 0 && !map.by_splitters ? least_key_of(map, bin) : least;
    if (cprim_thread() == 0)
        storage.first_chunk = bucket.first_chunk;
    cprim_sync_block();

    /* Bins of one key are done once they are in the output, so mostly-done buckets go straight there. */
    const bool is_mostly_done = map.span < BINS || 4 * storage.repeated_splitters > 3U * map.bins;
    const bool may_go_out = bucket.source == CPRIM_SORT_INPUT && !args.in_place && is_mostly_done;
    bucket.target = bucket.source == CPRIM_SORT_SPARE || may_go_out ? CPRIM_SORT_OUTPUT : CPRIM_SORT_SPARE;
    if (cprim_thread() == 0)
        buckets_of(args, args.level)[number] = bucket;
    for (unsigned i = cprim_thread(); i < bucket.chunks; i += SORT_THREADS) {
        const uint64_t first = (uint64_t)i * chunk_items;
        cprim_sort_chunk &chunk = args.chunks[storage.first_chunk + i];
        chunk.begin = bucket.begin + first;
        chunk.count = items_in_tile(bucket.count, first, chunk_items);
        chunk.bucket = number;
        chunk.map = map;
        chunk.index_origin = args.absolute_indices ? 0 : bucket.begin;
        chunk.source = bucket.source;
        chunk.target = bucket.target;
    }
}

template <typename Sorting>
CPRIM_DEVICE void sort_plan(const cprim_sort_args &args)
{
    const bool is_root =
        args.level == 0 && !args.is_segmented; /* then this is the call's first and only block */
    auto root_count = [&] { return cprim_read_length(&args.length, &args.faults); };
    if (is_root && cprim_thread() == 0) {
        *args.tallies = {};
        const uint64_t count = root_count();
        if (args.length.live)
            args.tallies->chunk_tiles = cprim_sort_chunk_tiles(&args, count);
        if (count > 0 && count <= args.block_items) /* a live count that leaves the levels idle */
            add_sort_job(args, 0, count, CPRIM_SORT_INPUT);
    }
    const unsigned buckets = is_root                   ? root_count() > args.block_items
                             : args.tallies->has_fault ? 0
                                                       : args.tallies->levels[args.level].buckets;
    for (unsigned number = cprim_tile(); number < buckets; number += cprim_tile_count())
        plan_bucket<Sorting>(args, number,
                             is_root ? bucket_of(0, root_count(), 0, args.key_mask, CPRIM_SORT_INPUT)
                                     : buckets_of(args, args.level)[number]);
}

/* Turns `width` bins' counts, from first_bin on, into counts before each chunk and totals. */
CPRIM_DEVICE void scan_slice(const cprim_sort_args &args, const cprim_sort_bucket &bucket, uint64_t *totals,
                             unsigned first_bin, unsigned width)
{
    typedef uint64_t part_list[SORT_THREADS];
    CPRIM_SHARED(parts, part_list);
    constexpr int DEPTH = 16;
    const unsigned column = cprim_thread() & (width - 1), bin = first_bin + column;
    const unsigned rows = (bucket.chunks * width + SORT_THREADS - 1) / SORT_THREADS;
    const unsigned begin = lesser(cprim_thread() / width * rows, bucket.chunks),
                   end = lesser(begin + rows, bucket.chunks);
    cprim_sort_counts *counts = args.counts + bucket.first_chunk;
    auto walk = [&](uint64_t running, bool writes) {
        CPRIM_NO_UNROLL
        for (unsigned row = begin; row < end; row += DEPTH) {
            uint32_t loaded[DEPTH];
            CPRIM_UNROLL
            for (int i = 0; i < DEPTH; i++)
                loaded[i] = row + i < end ? (uint32_t)counts[row + i].chunk[bin] : 0;
            CPRIM_UNROLL
            for (int i = 0; i < DEPTH; running += loaded[i++])
                if (writes && row + i < end)
                    counts[row + i].chunk[bin] = running;
        }
        return running;
    };
    parts[cprim_thread()] = walk(0, false);
    cprim_sync_block();
    uint64_t before = 0;
    for (unsigned other = column; other < cprim_thread(); other += width)
        before += parts[other];
    const uint64_t total = walk(before, true);
    if (cprim_thread() >= SORT_THREADS - width)
        totals[bin] = total;
}

/* A bin of one key only has to reach the output, and many blocks can share that. */
template <typename Emit>
CPRIM_DEVICE void emit_in_pieces(const cprim_sort_args &args, cprim_sort_job whole, const Emit &emit)
{
    const uint64_t most_pieces = 1024;
    const uint64_t piece =
        cprim_greater(2 * args.job_items, cprim_round_up(whole.count / most_pieces, CPRIM_LINE_BYTES));
    for (uint64_t first = 0; first < whole.count; first += piece)
        emit(cprim_sort_job{whole.begin + first, whole.source, whole.kind,
                            cprim_lesser(piece, whole.count - first), whole.key});
}

struct bin_sums {
    uint64_t items;
    uint32_t unsorted_bins;
};

/* Thread i takes bin i. Neighbouring small bins become one job. */
template <bool STABLE>
CPRIM_DEVICE void hand_on_bins(const cprim_sort_args &args, const cprim_sort_bucket &bucket,
                               cprim_sort_bins &bins, unsigned bin_count)
{
    struct block_storage {
        cprim_block_scan_storage<bin_sums, SORT_THREADS> scan;
        uint32_t sizes[BINS + 1]; /* capped, so that two add up safely */
        uint32_t unsorted_bins;
        bool starts_job[BINS + 1];
        cprim_block_scan_storage<uint32_t, SORT_THREADS> job_scan;
    };
    CPRIM_SHARED(storage, block_storage);
    const unsigned bin = cprim_thread();
    const bool exists = bin < bin_count;
    const uint64_t count = exists ? cprim_load_relaxed(&bins.begin[bin]) : 0,
                   lowest = exists ? bins.lowest[bin] : 0;
    const uint64_t highest = bin + 1 < bin_count ? bins.lowest[bin + 1] - 1 : bucket.highest;
    const bool is_sorted = count == 0 || lowest == highest;
    if (bin <= BINS)
        storage.sizes[bin] = exists ? (uint32_t)cprim_lesser(count, args.job_items + 1) : args.job_items + 1;
    auto add = [](bin_sums a, bin_sums b) {
        return bin_sums{a.items + b.items, a.unsorted_bins + b.unsorted_bins};
    };
    const uint64_t begin =
        cprim_block_exclusive_scan(storage.scan, bin_sums{count, !is_sorted}, add, [&](bin_sums total) {
            storage.unsorted_bins = total.unsorted_bins;
            return bin_sums{bucket.begin, 0};
        }).items;
    if (exists)
        bins.begin[bin] = begin;

    /* A job starts at a bin that cannot join the one before, and every few jobs' length in any case. The
     * thread of such a bin packs up to the next, which is then never far. */
    if (bin <= BINS) {
        const unsigned previous = bin > 0 ? storage.sizes[bin - 1] : args.job_items + 1;
        storage.starts_job[bin] = previous + storage.sizes[bin] > args.job_items ||
                                  (begin ^ (begin - previous)) >> cprim_bit_width(2 * args.job_items);
    }
    cprim_sync_block();

    const bool all_sorted = storage.unsorted_bins == 0, is_root = args.level == 0 && !args.is_segmented;
    const bool fills =
        !STABLE && all_sorted && (is_root || bucket.count >= (uint64_t)bin_count * CPRIM_SORT_LEAST_FILL);
    for (unsigned i = cprim_thread(); fills && i < bucket.chunks; i += SORT_THREADS)
        args.chunks[bucket.first_chunk + i].count = 0; /* nothing is left to scatter */
    const bool is_large = count > args.job_items;
    if (is_large && !is_sorted)
        add_range(args, args.level + 1, bucket_of(begin, count, lowest, highest, bucket.target));

    auto each_job = [&](auto emit) {
        if (!exists || (!fills && bucket.target == CPRIM_SORT_OUTPUT && (all_sorted || is_large)))
            return;
        if (fills || (is_large && is_sorted))
            return emit_in_pieces(
                args,
                {begin, bucket.target, STABLE ? CPRIM_SORT_JOB_COPY : CPRIM_SORT_JOB_FILL, count, lowest},
                emit);
        if (is_large || !storage.starts_job[bin])
            return;
        uint64_t first = begin;
        unsigned i = bin, size = 0;
        do {
            size += storage.sizes[i++];
            if (size > 0 && (storage.starts_job[i] || size + storage.sizes[i] > args.job_items)) {
                emit(cprim_sort_job{first, bucket.target, CPRIM_SORT_JOB_SORT, size, 0});
                first += size;
                size = 0;
            }
        } while (!storage.starts_job[i]);
    };
    /* One atomic makes room for all the bucket's jobs. */
    uint32_t own_jobs = 0;
    each_job([&](cprim_sort_job) { own_jobs++; });
    cprim_sync_warp();
    cprim_sort_job *job =
        args.jobs + cprim_block_exclusive_scan(storage.job_scan, own_jobs, cprim_add(), [&](uint32_t total) {
            return cprim_shuffle(cprim_lane() == 0 ? cprim_atomic_add(&args.tallies->jobs, total) : 0, 0);
        });
    each_job([&](cprim_sort_job made) { *job++ = made; });
}

CPRIM_DEVICE bool is_last_slice(cprim_sort_bucket &bucket, unsigned slices)
{
    const bool is_last = cprim_atomic_add(&bucket.placed_slices, 1U) == slices - 1;
    cprim_fence();
    return is_last;
}

/* A bucket of many chunks is cut into slices of its bins, and the last block to finish one hands them all on.
 */
template <bool STABLE>
CPRIM_DEVICE void sort_place(const cprim_sort_args &args)
{
    const unsigned chunks = args.tallies->levels[args.level].chunks;
    for (unsigned number = cprim_tile(); number < chunks; number += cprim_tile_count()) {
        const cprim_sort_chunk &chunk = args.chunks[number];
        cprim_sort_bucket &entry = buckets_of(args, args.level)[chunk.bucket];
        const cprim_sort_bucket bucket = entry;
        const unsigned slices = lesser(1U << cprim_bit_width((bucket.chunks - 1) / 32), 64),
                       slice = number - bucket.first_chunk;
        if (slice >= slices)
            continue;
        scan_slice(args, bucket, args.bins[chunk.bucket].begin, slice * (BINS / slices), BINS / slices);
        if (slices > 1)
            cprim_fence();
        cprim_sync_block();
        const bool is_last =
            slices == 1 || cprim_sync_block_any(cprim_thread() == 0 && is_last_slice(entry, slices));
        if (is_last)
            hand_on_bins<STABLE>(args, bucket, args.bins[chunk.bucket], chunk.map.bins);
        cprim_sync_block();
    }
}

#define INSTANCE(...) CPRIM_SORT_INSTANCE(2, __VA_ARGS__)
CPRIM_KERNELS_sort_plan(INSTANCE)
