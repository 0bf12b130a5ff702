/* Work that is given as the lengths of runs, shared out by its total.
 *
 * In the first launch a block totals a group of lengths, and writes the group if it is light. Heavy groups
 * are listed with their size in grains, which the second launch deals out evenly. Its blocks scan a group
 * again, and write the window of it that they were dealt. A single group needs no first launch. */
#ifndef CPRIM_KERNELS_EXPAND_CUH
#define CPRIM_KERNELS_EXPAND_CUH

#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/bisect.cuh"
#include "backend_cuda/kernels/expand_args.h"
#include "backend_cuda/kernels/kernel.cuh"

/* A sum of a word from each thread, which is far cheaper than a block scan of any type. Synchronise the block
 * after post, and again before the next. */
struct block_sum {
    uint32_t warp_sums[WARPS];

    CPRIM_DEVICE void post(uint32_t word)
    {
        const uint32_t sum = cprim_warp_sum(word);
        if (cprim_lane() == 0)
            warp_sums[cprim_warp()] = sum;
    }

    CPRIM_DEVICE uint32_t total(unsigned warps = WARPS) const
    {
        return cprim_warp_sum(cprim_lane() < warps ? warp_sums[cprim_lane()] : 0);
    }

    /* Of the lower threads, given this one's word again. */
    CPRIM_DEVICE uint32_t below(uint32_t word) const
    {
        return total(cprim_warp()) +
               cprim_warp_inclusive_scan(word, [](uint32_t a, uint32_t b) { return a + b; }) - word;
    }
};

/* The same for lengths up to CPRIM_LONGEST, in two halves. */
struct length_sum {
    static constexpr int HALF = 24, LOW = (1 << HALF) - 1;
    block_sum low, high;

    CPRIM_DEVICE void post(uint64_t length)
    {
        low.post(length & LOW);
        high.post((uint32_t)(length >> HALF));
    }

    CPRIM_DEVICE uint64_t total() const { return ((uint64_t)high.total() << HALF) + low.total(); }

    CPRIM_DEVICE uint64_t below(uint64_t length) const
    {
        return ((uint64_t)high.below((uint32_t)(length >> HALF)) << HALF) + low.below(length & LOW);
    }
};

/* ---- From a position to its run ---- */

/* A bit for each position where a run begins. A run's rank counts from 1, and leaves out empty runs. */
struct run_map {
    static constexpr int THREAD_WORDS = 5, POSITIONS = 32 * THREAD_WORDS * THREADS, RANK_BITS = 12;
    struct alignas(8) word {
        uint32_t heads, heads_before;
    } words[THREAD_WORDS * THREADS];
    block_sum tallies, head_counts;

    /* Lays the threads' runs end to end from position `first`, calls keep(k, rank, start) for each of this
     * thread's that is not empty, and returns where the last ends. The block has finished with the map's last
     * use. */
    template <int RUNS, typename Keep>
    CPRIM_DEVICE unsigned build(const unsigned (&lengths)[RUNS], unsigned first, const Keep &keep)
    {
        word *own = words + cprim_thread() * THREAD_WORDS;
        uint32_t tally = 0;
        CPRIM_UNROLL
        for (unsigned length : lengths)
            tally += length << RANK_BITS | (length > 0);
        CPRIM_UNROLL
        for (int i = 0; i < THREAD_WORDS; i++)
            own[i].heads = 0;
        tallies.post(tally);
        cprim_sync_block();
        const unsigned end = first + (tallies.total() >> RANK_BITS);
        if (end == first)
            return end;

        tally = tallies.below(tally);
        unsigned start = first + (tally >> RANK_BITS), rank = tally % (1 << RANK_BITS);
        CPRIM_UNROLL
        for (int k = 0; k < RUNS; k++)
            if (lengths[k]) {
                cprim_atomic_or(&words[start / 32].heads, 1U << start % 32);
                keep(k, ++rank, start);
                start += lengths[k];
            }
        cprim_sync_block();

        unsigned counts[THREAD_WORDS], before = 0;
        CPRIM_UNROLL
        for (int i = 0; i < THREAD_WORDS; i++)
            before += counts[i] = cprim_count_lanes(own[i].heads);
        head_counts.post(before);
        cprim_sync_block();
        before = head_counts.below(before);
        CPRIM_UNROLL
        for (int i = 0; i < THREAD_WORDS; i++) {
            own[i].heads_before = before;
            before += counts[i];
        }
        cprim_sync_block();
        return end;
    }

    /* later takes the bits of the positions after this one, as far as its word goes. */
    CPRIM_DEVICE unsigned rank_at(unsigned position, uint32_t &later) const
    {
        const word found = words[position / 32];
        later = found.heads >> position % 32 >> 1;
        return found.heads_before + cprim_count_lanes(found.heads << (31 - position % 32));
    }

    CPRIM_DEVICE unsigned rank_at(unsigned position) const
    {
        uint32_t later;
        return rank_at(position, later);
    }
};

/* ---- Groups and their windows ---- */

/* The part of a group that a block writes. */
template <int RUNS>
struct window {
    uint64_t first_run, group_total;
    unsigned runs;
    uint64_t place;
    unsigned length;
    unsigned pieces[RUNS]; /* how much of each of this thread's runs lies inside */
    uint64_t skipped;      /* of this thread's first run with a piece, before the window */

    CPRIM_DEVICE void clear()
    {
        CPRIM_UNROLL
        for (unsigned &piece : pieces)
            piece = 0;
    }

    template <typename Stored>
    CPRIM_DEVICE uint64_t load_as(const cprim_expand_args &args, bool &is_valid)
    {
        Stored stored[RUNS] = {}, most = 0;
        cprim_block_load_vectorised<THREADS>(stored, (const Stored *)args.lengths.data + first_run, runs);
        uint64_t sum = 0;
        CPRIM_UNROLL
        for (int k = 0; k < RUNS; k++) {
            most = stored[k] > most ? stored[k] : most;
            sum += stored[k];
            pieces[k] = (unsigned)stored[k] * (unsigned)args.lengths.scale;
        }
        is_valid = most <= args.lengths.highest;
        return cprim_lesser(sum * args.lengths.scale, CPRIM_LONGEST);
    }

    CPRIM_DEVICE uint64_t stored_length(const cprim_expand_args &args, unsigned k) const
    {
        const unsigned run = cprim_thread() * RUNS + k;
        return run < runs ? cprim_load_index(args.lengths.data, args.lengths.wide, first_run + run) : 0;
    }

    /* Takes this thread's runs whole, and returns their sum. An invalid one is reported, and empties them
     * all. */
    CPRIM_DEVICE uint64_t load(const cprim_expand_args &args)
    {
        bool is_valid;
        const uint64_t sum =
            args.lengths.wide ? load_as<uint64_t>(args, is_valid) : load_as<uint32_t>(args, is_valid);
        skipped = 0;
        if (CPRIM_LIKELY(is_valid))
            return sum;
        unsigned k = 0;
        while (stored_length(args, k) <= args.lengths.highest)
            k++;
        cprim_report_fault(&args.faults, CPRIM_FAULT_LENGTH, first_run + cprim_thread() * RUNS + k);
        clear();
        return 0;
    }

    /* This thread's runs, of this sum, begin at a position that may lie outside the window. */
    CPRIM_DEVICE void cut(const cprim_expand_args &args, int64_t at, int64_t sum)
    {
        if (at >= 0 && at + sum <= length)
            return;
        clear();
        if (at + sum <= 0 || at >= length)
            return;
        auto inside = [&](int64_t position) {
            return position < 0 ? 0 : (unsigned)cprim_lesser(position, length);
        };
        unsigned reached = inside(at);
        CPRIM_UNROLL
        for (int k = 0; k < RUNS; k++) {
            skipped = at <= 0 ? -at : skipped;
            at += stored_length(args, k) * args.lengths.scale;
            pieces[k] = inside(at) - reached;
            reached += pieces[k];
        }
    }
};

CPRIM_DEVICE uint64_t grains_in(const cprim_expand_args &args, uint64_t length)
{
    return (length + (1U << args.grain_shift) - 1) >> args.grain_shift;
}

/* One word counts the heavy groups and their grains, so that one atomic lists a group in the order of both.
 * No GPU has the memory to overflow either part. */
constexpr int GRAIN_BITS = 38;

CPRIM_DEVICE uint64_t grains_of(uint64_t tally)
{
    return tally % ((uint64_t)1 << GRAIN_BITS);
}

/* In the first launch, warp 0 finds the group's place if the job has such, and lists the group if it is
 * heavy. */
template <bool HAS_PLACES>
CPRIM_DEVICE uint64_t enter_group(const cprim_expand_args &args, unsigned group, unsigned groups,
                                  uint64_t total)
{
    const cprim_slot<uint32_t> cleared(args.boards[1], 1);
    uint64_t place = 0;
    total = cprim_lesser(total, CPRIM_LONGEST);
    if (HAS_PLACES)
        place = cprim_look_back(args.boards[0], group, groups, total, place,
                                [](uint64_t a, uint64_t b) { return cprim_add_lengths(a, b); });
    if (cprim_lane() == 0) {
        if (group == groups - 1 || !HAS_PLACES)
            cprim_settle_total(cprim_add_lengths(place, total), args.capacity, &args.count, &args.faults);
        if (group == 0) {
            cprim_store_relaxed(args.tally, 0);
            cprim_fence();
            cleared.post(0);
        }
        if (total > args.longest_light && place + total <= args.capacity) {
            cleared.await();
            cprim_fence();
            const uint64_t tally =
                cprim_atomic_add(args.tally, ((uint64_t)1 << GRAIN_BITS) + grains_in(args, total));
            args.heavy[cprim_lesser(tally >> GRAIN_BITS, groups - 1)] = {grains_of(tally), group, place};
        }
    }
    cprim_sync_warp();
    return place;
}

/* Behind a stream of writes, a read from memory takes as long as the rest of a block's work. The later group
 * is taken to be light if this one is. */
template <typename Job>
CPRIM_DEVICE void prefetch_later_group(const cprim_expand_args &args, const Job &job, uint64_t runs,
                                       const window<Job::RUNS> &w)
{
    const uint64_t first = w.first_run + ((uint64_t)args.groups_ahead << args.group_shift);
    if (first >= runs)
        return;
    const unsigned count = items_in_tile(runs, first, 1U << args.group_shift),
                   size = args.lengths.wide ? 8 : 4;
    cprim_warp_prefetch((const char *)args.lengths.data + first * size, count * size);
    if (w.length)
        job.prefetch(first, count);
}

/* Writes a group: in the first launch all or none, and in the second its part of grains [grain, last_grain).
 * Returns the grain after that part. A Job has RUNS for each thread, HAS_PLACES, prefetch(first run, runs),
 * start_loading(window) and write(window). */
template <typename Job>
CPRIM_DEVICE uint64_t expand_group(const cprim_expand_args &args, uint64_t runs, cprim_heavy_group own_group,
                                   unsigned groups, uint64_t grain, uint64_t last_grain)
{
    CPRIM_SHARED(sums, length_sum);
    CPRIM_SHARED(group_place, uint64_t);
    Job job(args);
    window<Job::RUNS> w;
    w.first_run = own_group.group << args.group_shift;
    w.runs = items_in_tile(runs, w.first_run, 1U << args.group_shift);

    const uint64_t own = w.load(args);
    sums.post(own);
    cprim_sync_block();
    w.group_total = sums.total();
    const uint64_t begin = (grain - own_group.grains_before) << args.grain_shift;
    w.length = args.is_second
                   ? (unsigned)cprim_lesser(w.group_total - begin, (last_grain - grain) << args.grain_shift)
               : w.group_total <= args.longest_light ? (unsigned)w.group_total
                                                     : 0;
    if (w.length)
        job.start_loading(w);

    if (args.is_second) {
        w.cut(args, (int64_t)(sums.below(own) - begin), (int64_t)own);
    } else if (cprim_warp() == 0) {
        const uint64_t place =
            enter_group<Job::HAS_PLACES>(args, (unsigned)own_group.group, groups, w.group_total);
        if (cprim_thread() == 0)
            group_place = place;
    } else if (cprim_warp() == 1) {
        prefetch_later_group(args, job, runs, w);
    }
    cprim_block_wait_for_loads();
    w.place = args.is_second ? own_group.place + begin : group_place;
    if (w.length && w.place + w.length <= args.capacity)
        job.write(w);
    return grain + grains_in(args, w.length);
}

/* With no first launch, each block tallies the one group for itself. */
template <int RUNS>
CPRIM_DEVICE uint64_t tally_only_group(const cprim_expand_args &args, unsigned runs)
{
    CPRIM_SHARED(sums, length_sum);
    window<RUNS> w;
    w.first_run = 0;
    w.runs = runs;
    sums.post(w.load(args));
    cprim_sync_block();
    const uint64_t total = cprim_lesser(sums.total(), CPRIM_LONGEST);
    if (cprim_tile() == 0 && cprim_thread() == 0)
        cprim_settle_total(total, args.capacity, &args.count, &args.faults);
    return ((uint64_t)1 << GRAIN_BITS) + (total <= args.capacity ? grains_in(args, total) : 0);
}

/* How the second launch cuts its grains into tiles. The last ones are smaller, so that blocks end together.
 */
struct dealing {
    uint64_t grains = 0;
    unsigned large_tiles = 0, small_grains = 0, tiles;

    CPRIM_DEVICE void deal(const cprim_expand_args &args, uint64_t all)
    {
        const unsigned blocks = cprim_tile_count();
        grains = all;
        large_tiles = (unsigned)(cprim_greater(grains / args.window_grains, blocks) - blocks);
        const unsigned rest = (unsigned)(grains - (uint64_t)large_tiles * args.window_grains);
        small_grains =
            large_tiles ? (args.window_grains + 3) / 4 : lesser((rest - 1) / blocks + 1, args.window_grains);
        tiles = large_tiles + (rest - 1) / small_grains + 1;
    }

    CPRIM_DEVICE uint64_t first_grain(const cprim_expand_args &args, unsigned tile) const
    {
        const unsigned large = lesser(tile, large_tiles);
        return cprim_lesser((uint64_t)large * args.window_grains + (tile - large) * small_grains, grains);
    }
};

template <typename Job>
CPRIM_DEVICE void expand(const cprim_expand_args &args)
{
    cprim_wait_for_earlier_kernel();
    const uint64_t runs = cprim_read_length(&args.runs, &args.faults);
    const unsigned groups = runs ? (unsigned)((runs - 1) >> args.group_shift) + 1 : 1;
    dealing work;
    work.tiles = groups;
    unsigned heavy_groups = 0;
    if (args.is_second) {
        const uint64_t tally = args.tally ? *args.tally : tally_only_group<Job::RUNS>(args, (unsigned)runs);
        heavy_groups = (unsigned)(tally >> GRAIN_BITS);
        if (grains_of(tally) == 0 || heavy_groups > groups)
            return;
        work.deal(args, grains_of(tally));
    }
    cprim_for_tiles_in_order(args.boards[args.is_second], work.tiles, [&](unsigned tile) {
        uint64_t grain = work.first_grain(args, tile);
        const uint64_t last_grain = work.first_grain(args, tile + 1);
        do {
            cprim_heavy_group group = {0, args.is_second ? 0 : tile, 0};
            if (args.is_second && args.tally)
                group = args.heavy[warp_count_passing<CPRIM_WARP>(
                    heavy_groups - 1, [&](uint64_t i) { return args.heavy[i + 1].grains_before <= grain; })];
            grain = expand_group<Job>(args, runs, group, groups, grain, last_grain);
        } while (grain < last_grain);
    });
}

#endif
