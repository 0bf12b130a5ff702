/* Lower and upper bound. A block finds the stretch of the sorted array in which its tile of needles can land.
 * Sorted needles leave a short one, which is searched in shared memory. Of a long one only a sample is, and
 * each needle goes on from there in global memory. */
#include <cprim/device/block.cuh>

#include "backend_cuda/kernels/bisect.cuh"
#include "backend_cuda/kernels/kernel.cuh"
#include "backend_cuda/kernels/search_args.h"

constexpr int THREAD_NEEDLES = CPRIM_SEARCH_THREAD_NEEDLES;
constexpr int LEAST_SHIFT_TO_GUESS = 6; /* between closer samples, bisection stays in a few sectors */

struct stretch {
    uint64_t begin, end;

    CPRIM_DEVICE uint64_t length() const { return end - begin; }

    /* Any two numbers give a part of this stretch. */
    CPRIM_DEVICE stretch part(uint64_t from, uint64_t to) const
    {
        from = cprim_lesser(cprim_greater(from, begin), end);
        return {from, cprim_lesser(cprim_greater(to, from), end)};
    }
};

/* For N targets at once, moves each place on past those of the next count keys that are below its target. */
template <bool MAY_SKEW, int N, typename Key>
CPRIM_DEVICE void pass_lower_keys(const Key *keys, unsigned count, const Key (&targets)[N],
                                  unsigned (&places)[N])
{
    auto key_at = [&](unsigned offset) { return *(const Key *)((const char *)keys + offset); };
    CPRIM_UNROLL
    for (unsigned &place : places)
        place *= sizeof(Key);
    CPRIM_NO_UNROLL
    while (count > 1) {
        /* Exact halves of a large power of two would all lie in one bank. */
        const unsigned step = MAY_SKEW ? count / 2 - count * 33 / 2048 : count / 2;
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            const unsigned probe = places[i] + step * (unsigned)sizeof(Key);
            places[i] = key_at(probe) < targets[i] ? probe : places[i];
        }
        count -= step;
    }
    CPRIM_UNROLL
    for (int i = 0; i < N; i++)
        places[i] = places[i] / sizeof(Key) + (count && key_at(places[i]) < targets[i]);
}

/* Some of the segments that a tile meets, as places among its needles and its keys. */
struct segment_table {
    static constexpr int SEGMENTS = CPRIM_SEARCH_TABLE_SEGMENTS;
    uint16_t needle_ends[SEGMENTS];
    struct alignas(8) entry {
        uint16_t first_needle, first_key, end_key;
    } entries[SEGMENTS];
};
static_assert(sizeof(segment_table) == CPRIM_SEARCH_TABLE_BYTES, "the plan leaves room for it");

/* Every search counts the keys below a target. For an upper bound, that is the key after the needle's. */
template <typename Bits, bool IS_FLOAT>
struct searcher {
    typedef key_for<Bits> Key;
    struct key_range {
        Key lowest, highest;
    };

    const cprim_search_args &args;
    const Bits *sorted;
    uint64_t sorted_count;
    const Bits *needles; /* the tile's */
    unsigned count;
    uint64_t first;
    /* In shared memory, keys()[j] is the last of the j-th 2^shift items of this stretch. The next tile may
     * reuse it. */
    stretch loaded;
    unsigned shift;

    CPRIM_DEVICE static Key *keys() { return (Key *)cprim_dynamic_shared(); }
    CPRIM_DEVICE Key key(Bits bits) const { return key_of<IS_FLOAT>(args.order, bits); }

    /* Nothing comes after the highest key, so there the target wraps to 0. */
    CPRIM_DEVICE Key target(Bits needle) const { return key(needle) + args.is_upper; }
    CPRIM_DEVICE bool is_past_all(Key target) const { return args.is_upper && target == 0; }

    CPRIM_DEVICE void store(unsigned i, uint64_t index) const
    {
        cprim_store_index(args.out.indices, args.out.wide, first + i, index);
    }

    /* A warp closes in on both ends at once, until little is left to gain. Every tile starts with the same
     * probes, and so finds them in the cache. */
    CPRIM_DEVICE stretch narrow(stretch all, key_range targets) const
    {
        stretch ends[2] = {all, all};
        for (unsigned step_shift = cprim_bit_width((all.length() - 1) / CPRIM_WARP);;) {
            bool is_below[2];
            CPRIM_UNROLL
            for (int i = 0; i < 2; i++) {
                const uint64_t probe = ends[i].begin + ((uint64_t)(cprim_lane() + 1) << step_shift) - 1;
                is_below[i] =
                    probe < ends[i].end && key(sorted[probe]) < (i ? targets.highest : targets.lowest);
            }
            CPRIM_UNROLL
            for (int i = 0; i < 2; i++) {
                ends[i].begin += (uint64_t)cprim_leading_lanes(cprim_ballot(is_below[i])) << step_shift;
                ends[i].end = cprim_lesser(ends[i].end, ends[i].begin + ((uint64_t)1 << step_shift) - 1);
            }
            const stretch both = all.part(ends[0].begin, ends[1].end);
            if (both.length() <= THREADS || both.length() >> step_shift >= 8)
                return both;
            step_shift = cprim_bit_width((((uint64_t)1 << step_shift) - 1) / CPRIM_WARP);
        }
    }

    CPRIM_DEVICE stretch find_stretch(stretch all) const
    {
        CPRIM_SHARED(storage, cprim_block_reduce_storage<key_range, THREADS>);
        CPRIM_SHARED(found, stretch);
        auto join = [](key_range a, key_range b) {
            return key_range{a.lowest < b.lowest ? a.lowest : b.lowest,
                             a.highest > b.highest ? a.highest : b.highest};
        };
        key_range targets = {(Key)-1, 0};
        Key own[THREAD_NEEDLES];
        CPRIM_UNROLL
        for (int i = 0; i < THREAD_NEEDLES; i++)
            own[i] = needles[lesser(i * THREADS + cprim_thread(), count - 1)];
        CPRIM_UNROLL
        for (Key bits : own)
            targets = join(targets, {key((Bits)bits), key((Bits)bits)});
        targets = cprim_block_reduce(storage, targets, join);
        if (cprim_warp() == 0) {
            targets.highest += args.is_upper && targets.highest != (Key)-1;
            targets.lowest += args.is_upper && targets.lowest != (Key)-1;
            const stretch narrowed = narrow(all, targets);
            if (cprim_lane() == 0)
                found = narrowed;
        }
        cprim_sync_block();
        return found;
    }

    CPRIM_DEVICE void load_keys(stretch wanted)
    {
        constexpr int DEPTH = sizeof(Key) == 8 ? 8 : 12;
        if (wanted.begin == loaded.begin && wanted.end == loaded.end)
            return;
        loaded = wanted;
        shift = loaded.length() <= args.most_keys
                    ? 0
                    : cprim_bit_width((loaded.length() - 1) >> args.sample_shift);
        const unsigned samples = (unsigned)(loaded.length() >> shift);
        const Bits *next = sorted + loaded.begin + ((uint64_t)(cprim_thread() + 1) << shift) - 1;
        const uint64_t stride = (uint64_t)THREADS << shift;
        CPRIM_NO_UNROLL
        for (unsigned j = cprim_thread(); j < samples; j += DEPTH * THREADS) {
            Bits items[DEPTH] = {};
            CPRIM_UNROLL
            for (int i = 0; i < DEPTH; i++, next += stride)
                if (j + i * THREADS < samples)
                    items[i] = *next;
            CPRIM_UNROLL
            for (int i = 0; i < DEPTH; i++)
                if (j + i * THREADS < samples)
                    keys()[j + i * THREADS] = key(items[i]);
        }
    }

    /* Moves N places on from their samples to their items, in step, so that their loads overlap. */
    template <int N, typename Index>
    CPRIM_DEVICE void bisect_together(const Key (&targets)[N], Index (&places)[N]) const
    {
        const Bits *items = sorted + loaded.begin - 1;
        CPRIM_UNROLL
        for (Index &place : places) /* the last cell may be short, so it overlaps the one before */
            place = (Index)cprim_lesser((uint64_t)place << shift, loaded.length() + 1 - (1U << shift));
        CPRIM_NO_UNROLL
        for (unsigned step = 1U << shift >> 1; step; step /= 2) {
            Bits probes[N];
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                probes[i] = items[places[i] + step];
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                places[i] += key(probes[i]) < targets[i] ? step : 0;
        }
    }

    /* The whole tile has one segment. */
    template <typename Index>
    CPRIM_DEVICE void search_in_step(stretch segment) const
    {
        constexpr int N = 4;
        const uint64_t origin = args.out.absolute ? 0 : segment.begin;
        const Index base = (Index)(loaded.begin - origin), past_all = (Index)(segment.end - origin);
        Index *out = (Index *)args.out.indices + first;
        CPRIM_NO_UNROLL
        for (unsigned row = cprim_thread(); row < count; row += N * THREADS) {
            Key targets[N];
            unsigned found[N] = {};
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                targets[i] = target(needles[lesser(row + i * THREADS, count - 1)]);
            pass_lower_keys<true>(keys(), (unsigned)(loaded.length() >> shift), targets, found);
            Index places[N];
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                places[i] = found[i];
            if (shift)
                bisect_together(targets, places);
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                if (row + i * THREADS < count)
                    out[row + i * THREADS] = is_past_all(targets[i]) ? past_all : base + places[i];
        }
    }

    /* Narrows [low, high) of items, between keys known.lowest and known.highest, by guessing that keys rise
     * evenly. Where they do, that takes two or three sectors. It gives up on a run of equal keys, or after a
     * few guesses. */
    CPRIM_DEVICE void interpolate(const Bits *items, unsigned &low, unsigned &high, key_range known,
                                  Key target) const
    {
        constexpr int MOST_GUESSES = 6, N = sizeof(Bits) == 8 ? 4 : 8, PACKET = cprim_widest_packet<Bits, N>;
        CPRIM_NO_UNROLL
        for (int guess = 0; guess < MOST_GUESSES && low < high; guess++) {
            /* Only unsorted keys put the target outside the known ones. */
            if (target <= known.lowest || target > known.highest)
                return;
            const float share =
                ((float)(target - known.lowest) - 0.5F) / (float)(known.highest - known.lowest);
            const Bits *probe = items + low + lesser((unsigned)(share * (float)(high - low)), high - low - 1);
            const Bits *sector = probe - (uintptr_t)probe / sizeof(Bits) % N;
            if (sector < sorted || sector + N > sorted + sorted_count)
                return;
            cprim_packet<Bits, PACKET> packets[N / PACKET];
            CPRIM_UNROLL
            for (int i = 0; i < N / PACKET; i++)
                packets[i] = cprim_load_aligned_packet<PACKET>(sector + i * PACKET);
            CPRIM_UNROLL
            for (int i = 0; i < N; i++) {
                const unsigned at = (unsigned)(sector - items) + i;
                const Key seen = key(packets[i / PACKET].get(i % PACKET));
                const bool is_inside = at >= low && at < high, is_below = seen < target;
                if (is_inside && is_below)
                    low = at + 1, known.lowest = seen;
                if (is_inside && !is_below)
                    high = at, known.highest = seen;
            }
            if (packets[0].get(0) == packets[N / PACKET - 1].get(PACKET - 1))
                return;
        }
    }

    /* Probes the roundest place each time, so that needles share their probes in the cache. */
    CPRIM_DEVICE unsigned bisect(const Bits *items, unsigned low, unsigned high, Key target) const
    {
        while (low < high) {
            const unsigned zeros = cprim_bit_width(low ^ high) - 1, middle = high >> zeros << zeros;
            if (key(items[middle - 1]) < target)
                low = middle;
            else
                high = middle - 1;
        }
        return low;
    }

    CPRIM_DEVICE bool rises_evenly_at(unsigned j) const
    {
        const Key rise = keys()[j] - keys()[j - 1], next_rise = keys()[j + 1] - keys()[j];
        return rise && (rise > next_rise ? rise - next_rise : next_rise - rise) <= rise / 3;
    }

    /* Whether enough of the samples rise evenly. Every warp comes to the same answer. */
    CPRIM_DEVICE bool pays_to_guess() const
    {
        const unsigned samples = (unsigned)(loaded.length() >> shift);
        return shift >= LEAST_SHIFT_TO_GUESS &&
               cprim_count_lanes(cprim_ballot(
                   rises_evenly_at(1 + cprim_lane() * (samples - 2) / CPRIM_WARP))) > CPRIM_WARP / 4;
    }

    /* Searches a segment of which shared memory holds the samples [first_key, end_key). */
    CPRIM_DEVICE uint64_t search_sampled(stretch segment, unsigned first_key, unsigned end_key,
                                         Key target) const
    {
        if (is_past_all(target))
            return segment.end;
        unsigned j[1] = {first_key};
        pass_lower_keys<true, 1, Key>(keys(), end_key - first_key, {target}, j);
        const uint64_t cell = loaded.begin + ((uint64_t)j[0] << shift);
        unsigned low = 0, high = (1U << shift) - 1;
        if (j[0] == first_key || j[0] == end_key) {
            const stretch rest =
                stretch{cell, cprim_lesser(cell + high, loaded.end)}.part(segment.begin, segment.end);
            low = (unsigned)(rest.begin - cell);
            high = (unsigned)(rest.end - cell);
        }
        /* A needle that equals a sample is likely in a long run. */
        if (shift >= LEAST_SHIFT_TO_GUESS && j[0] > first_key && j[0] + 1 < end_key &&
            rises_evenly_at(j[0]) && keys()[j[0] - args.is_upper] != target - args.is_upper)
            interpolate(sorted + cell, low, high, {keys()[j[0] - 1], keys()[j[0]]}, target);
        return cell + bisect(sorted + cell, low, high, target);
    }

    /* Of the sorted array, whatever its offsets say. */
    CPRIM_DEVICE stretch stretch_of(uint64_t first_segment, uint64_t last_segment) const
    {
        return stretch{0, sorted_count}.part(cprim_segment_begin(&args.segments, first_segment),
                                             cprim_segment_end(&args.segments, last_segment));
    }

    /* The tile's needles from this one on lie in these segments, or in gaps. */
    CPRIM_DEVICE stretch find_segments(unsigned from) const
    {
        constexpr int HALF = CPRIM_WARP / 2;
        CPRIM_SHARED(found, stretch);
        if (cprim_warp() == 0) {
            const uint64_t needle = first + (cprim_lane() < HALF ? from : count - 1);
            const cprim_segment_view &view = args.needle_segments;
            const uint64_t own =
                view.begins
                    ? warp_count_passing<HALF>(
                          view.count - 1,
                          [&](uint64_t s) { return cprim_load_index(view.ends, view.wide, s) <= needle; })
                : view.row_pitch ? cprim_lesser((needle + view.row_pitch - view.row_length) / view.row_pitch,
                                                view.count - 1)
                                 : view.count - 1;
            const uint64_t last = cprim_shuffle(own, HALF);
            if (cprim_lane() == 0)
                found = {own, cprim_greater(own, last) + 1};
        }
        cprim_sync_block();
        return found;
    }

    /* Of the tile, whatever the offsets say. */
    CPRIM_DEVICE stretch needles_of(uint64_t segment) const
    {
        const stretch own =
            stretch{first, first + count}.part(cprim_segment_begin(&args.needle_segments, segment),
                                               cprim_segment_end(&args.needle_segments, segment));
        return {own.begin - first, own.end - first};
    }

    /* Returns how many of the segments the table takes. */
    CPRIM_DEVICE unsigned fill_table(segment_table &table, stretch segments) const
    {
        const unsigned entries = (unsigned)cprim_lesser(segments.length(), table.SEGMENTS);
        CPRIM_NO_UNROLL
        for (unsigned i = cprim_thread(); i < entries; i += THREADS) {
            const uint64_t s = segments.begin + i;
            const stretch own = needles_of(s), items = loaded.part(cprim_segment_begin(&args.segments, s),
                                                                   cprim_segment_end(&args.segments, s));
            table.needle_ends[i] = (uint16_t)own.end;
            table.entries[i] = {(uint16_t)own.begin, (uint16_t)((items.begin - loaded.begin) >> shift),
                                (uint16_t)((items.end - loaded.begin) >> shift)};
        }
        return entries;
    }

    /* The first segment of the table that ends after a needle, or else the last. */
    CPRIM_DEVICE unsigned find_slot(const segment_table &table, unsigned entries, unsigned needle) const
    {
        if (!args.needle_segments.begins) {
            const unsigned pitch =
                (unsigned)cprim_lesser(cprim_greater(args.needle_segments.row_pitch, 1), count);
            return lesser((needle + pitch - lesser(table.needle_ends[0], needle + pitch)) / pitch,
                          entries - 1);
        }
        unsigned slot[1] = {0};
        pass_lower_keys<false, 1, uint16_t>(table.needle_ends, entries - 1, {(uint16_t)(needle + 1)}, slot);
        return slot[0];
    }

    /* Searches the needles from this one on that the table covers, and returns where they end. */
    CPRIM_DEVICE unsigned search_segments(segment_table &table, stretch segments, bool is_one_segment,
                                          stretch all, unsigned from) const
    {
        const unsigned entries = is_one_segment ? 1 : fill_table(table, segments);
        cprim_sync_block();
        const unsigned end =
            entries == segments.length() ? count : greater(table.needle_ends[entries - 1], from + 1);
        Bits next = needles[lesser(from + cprim_thread(), count - 1)];
        CPRIM_NO_UNROLL
        for (unsigned i = from + cprim_thread(); i < end; i += THREADS) {
            const Key sought = target(next);
            next = needles[lesser(i + THREADS, count - 1)];
            unsigned slot = 0;
            segment_table::entry entry = {0, 0, (uint16_t)(loaded.length() >> shift)};
            if (!is_one_segment) {
                slot = find_slot(table, entries, i);
                entry = table.entries[slot];
            }
            if (!is_one_segment && (i < entry.first_needle || i >= table.needle_ends[slot])) {
                store(i, CPRIM_NO_INDEX);
            } else if (shift == 0) {
                unsigned j[1] = {entry.first_key};
                pass_lower_keys<false, 1, Key>(keys(), entry.end_key - entry.first_key, {sought}, j);
                const unsigned found = is_past_all(sought) ? entry.end_key : j[0];
                store(i, args.out.absolute ? loaded.begin + found : found - entry.first_key);
            } else {
                const stretch own =
                    is_one_segment ? all : stretch_of(segments.begin + slot, segments.begin + slot);
                store(i, search_sampled(own, entry.first_key, entry.end_key, sought) -
                             (args.out.absolute ? 0 : own.begin));
            }
        }
        return end;
    }

    CPRIM_DEVICE void search_tile(segment_table &table)
    {
        stretch segments = {0, 1}, all = {0, sorted_count};
        bool is_one_segment = true;
        if (args.is_segmented) {
            segments = find_segments(0);
            all = stretch_of(segments.begin, segments.end - 1);
            is_one_segment = segments.length() == 1 && needles_of(segments.begin).length() == count;
        }
        load_keys(is_one_segment && all.length() > args.most_keys ? find_stretch(all) : all);
        if (is_one_segment) {
            cprim_sync_block();
            if (!pays_to_guess())
                return args.out.wide ? search_in_step<uint64_t>(all) : search_in_step<uint32_t>(all);
        }
        for (unsigned from = 0; (from = search_segments(table, segments, is_one_segment, all, from)) < count;)
            segments = find_segments(from);
    }
};

CPRIM_DEVICE void check_offsets(const cprim_search_args &args, const cprim_segment_view &view,
                                cprim_fault_kind fault)
{
    CPRIM_NO_UNROLL
    for (uint64_t s = (uint64_t)cprim_tile() * THREADS + cprim_thread(); view.begins && s < view.count;
         s += (uint64_t)cprim_tile_count() * THREADS)
        if (!cprim_segment_is_valid(&view, s, cprim_segment_begin(&view, s), cprim_segment_end(&view, s)))
            cprim_report_fault(&args.faults, fault, s);
}

template <typename Searcher, typename Bits>
CPRIM_DEVICE void search_tiles(const cprim_search_args &args)
{
    Searcher tile = {args,
                     (const Bits *)args.sorted,
                     cprim_read_length(&args.sorted_length, &args.faults),
                     NULL,
                     0,
                     0,
                     {0, 0},
                     0};
    const uint64_t needles = cprim_read_length(&args.needles_length, &args.faults);
    for (tile.first = (uint64_t)cprim_tile() * args.tile_items; tile.first < needles;
         tile.first += (uint64_t)cprim_tile_count() * args.tile_items) {
        tile.needles = (const Bits *)args.needles + tile.first;
        tile.count = items_in_tile(needles, tile.first, args.tile_items);
        if (cprim_warp() == WARPS - 1)
            cprim_warp_prefetch(tile.needles, tile.count * sizeof(Bits));
        tile.search_tile(*(segment_table *)(cprim_dynamic_shared() + args.table_offset));
        cprim_sync_block();
    }
    check_offsets(args, args.segments, CPRIM_FAULT_SEGMENT);
    check_offsets(args, args.needle_segments, CPRIM_FAULT_SEGMENT_B);
}

template <typename Bits>
CPRIM_DEVICE void search(const cprim_search_args &args)
{
    if (orders_floats<Bits>(args.order))
        search_tiles<searcher<Bits, true>, Bits>(args);
    else
        search_tiles<searcher<Bits, false>, Bits>(args);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_search_args, CPRIM_SEARCH_RESIDENT, __VA_ARGS__)
CPRIM_KERNELS_search(INSTANCE)
