/* Tiles and marks from segments. A tile is a stretch of their merge path, so it may hold any number of items
 * up to its size. */
#ifndef CPRIM_KERNELS_SEGMENT_MARKS_CUH
#define CPRIM_KERNELS_SEGMENT_MARKS_CUH

#include "backend_cuda/kernels/marks.cuh"
#include "backend_cuda/kernels/segment_path.cuh"

struct segment_marks {
    static constexpr int WORDS = THREADS * CPRIM_MOST_THREAD_ITEMS / 32 + 1;
    static_assert((int)WORDS <= THREADS);
    cprim_stretch stretch;
    uint32_t heads[WORDS], covered[WORDS]; /* a bit for each item; the latter only where there are gaps */

    /* Sets where the tile lies. */
    CPRIM_DEVICE void locate(const cprim_by_key_args &args, marked_tile &tile)
    {
        const cprim_segment_view &view = args.fold.segments;
        if (cprim_thread() < WORDS)
            heads[cprim_thread()] = covered[cprim_thread()] = 0;
        if (args.stretches)
            cprim_wait_for_earlier_kernel();
        if (cprim_warp() == 0) {
            const cprim_stretch found = args.stretches
                                            ? args.stretches[tile.number]
                                            : segment_path(view).stretch(tile.number, tile.args.tile_items);
            if (cprim_lane() == 0)
                stretch = found;
        } else if (args.stretches && tile.prefetches()) {
            const cprim_stretch ahead = args.stretches[tile.number + tile.args.tiles_ahead];
            const unsigned offset_bytes = view.wide ? 8 : 4;
            if (is_sound(ahead)) {
                tile.prefetch(ahead.begin, (unsigned)(ahead.end - ahead.begin));
                if (view.begins)
                    cprim_warp_prefetch((const char *)view.ends + ahead.first * offset_bytes,
                                        (unsigned)(ahead.last - ahead.first) * offset_bytes);
            }
        }
        cprim_sync_block();
        tile.first = stretch.begin;
        tile.count = is_sound(stretch) ? (unsigned)(stretch.end - stretch.begin) : 0;
    }

    CPRIM_DEVICE void mark_head(unsigned place) { cprim_atomic_or(&heads[place / 32], 1U << place % 32); }

    CPRIM_DEVICE void cover(unsigned begin, unsigned end)
    {
        CPRIM_NO_UNROLL
        for (unsigned at = begin; at < end; at = (at | 31) + 1)
            cprim_atomic_or(&covered[at / 32], ~0U >> (32 - lesser(end - at, 32)) << at % 32);
    }

    /* For n + 1 offsets, which are the form that may have millions of segments. */
    template <typename Offset>
    CPRIM_DEVICE void mark_offsets(const cprim_segment_view &view, const marked_tile &tile, uint64_t count)
    {
        constexpr int IN_FLIGHT = 16 / sizeof(Offset) * 2;
        const Offset *offsets = (const Offset *)view.begins + stretch.first + cprim_thread();
        CPRIM_NO_UNROLL
        for (uint64_t done = cprim_thread(); done < count;
             done += IN_FLIGHT * THREADS, offsets += IN_FLIGHT * THREADS) {
            const unsigned left = (unsigned)cprim_lesser(count - done, IN_FLIGHT * THREADS);
            Offset begins[IN_FLIGHT] = {}, ends[IN_FLIGHT] = {};
            CPRIM_UNROLL
            for (unsigned i = 0; i < IN_FLIGHT; i++)
                if (i * THREADS < left)
                    begins[i] = offsets[i * THREADS], ends[i] = offsets[i * THREADS + 1];
            unsigned invalid = IN_FLIGHT;
            CPRIM_UNROLL
            for (unsigned i = 0; i < IN_FLIGHT; i++) {
                if (begins[i] > ends[i] || ends[i] > (Offset)view.limit)
                    invalid = i;
                if (begins[i] < ends[i] && begins[i] - (Offset)tile.first < tile.count)
                    mark_head((unsigned)(begins[i] - (Offset)tile.first));
            }
            if (invalid < IN_FLIGHT)
                cprim_report_fault(&tile.args.faults, CPRIM_FAULT_SEGMENT,
                                   stretch.first + done + invalid * THREADS);
        }
    }

    /* Checks and marks the segments that end in the tile, and the one after them. */
    CPRIM_DEVICE void mark(const cprim_by_key_args &args, const marked_tile &tile)
    {
        const cprim_segment_view &view = args.fold.segments;
        const uint64_t last = cprim_greater(cprim_lesser(stretch.last + 1, view.count), stretch.first);
        if (view.begins && !view.has_gaps)
            return view.wide ? mark_offsets<uint64_t>(view, tile, last - stretch.first)
                             : mark_offsets<uint32_t>(view, tile, last - stretch.first);
        const uint64_t tile_end = tile.first + tile.count;
        CPRIM_NO_UNROLL
        for (uint64_t segment = stretch.first + cprim_thread(); segment < last; segment += THREADS) {
            const uint64_t begin = cprim_segment_begin(&view, segment),
                           end = cprim_segment_end(&view, segment);
            if (!cprim_segment_is_valid(&view, segment, begin, end)) {
                cprim_report_fault(&tile.args.faults, CPRIM_FAULT_SEGMENT, segment);
            } else if (begin < end && begin < tile_end && end > tile.first) {
                const unsigned place = begin > tile.first ? (unsigned)(begin - tile.first) : 0;
                if (begin >= tile.first)
                    mark_head(place);
                if (args.has_gaps)
                    cover(place, (unsigned)(cprim_lesser(end, tile_end) - tile.first));
            }
        }
    }

    static CPRIM_DEVICE uint32_t bits_of(const uint32_t *words, own_items own)
    {
        return cprim_funnel_shift(words[own.first / 32], words[own.first / 32 + 1], own.first % 32) &
               own.all();
    }

    CPRIM_DEVICE bool covers(unsigned place) const { return covered[place / 32] >> place % 32 & 1; }
};

#endif
