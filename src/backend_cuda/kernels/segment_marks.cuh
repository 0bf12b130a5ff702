/* Tiles and marks from segments. A tile is a stretch of their merge path, so it may hold any number of items
 * up to its size. */
#ifndef CPRIM_KERNELS_SEGMENT_MARKS_CUH
#define CPRIM_KERNELS_SEGMENT_MARKS_CUH

#include "backend_cuda/kernels/marks.cuh"
#include "backend_cuda/kernels/segment_path.cuh"

struct segment_marks {
    enum { WORDS = THREADS * CPRIM_MOST_THREAD_ITEMS / 32 + 1 };
    static_assert((int)WORDS <= THREADS);
    path_stretch stretch;
    uint32_t heads[WORDS], covered[WORDS]; /* a bit for each item; the latter only where there are gaps */

    /* Sets where the tile lies. */
    CPRIM_DEVICE void locate(const cprim_segment_view &view, marked_tile &tile)
    {
        if (cprim_thread() < WORDS)
            heads[cprim_thread()] = covered[cprim_thread()] = 0;
        if (cprim_warp() == 0) {
            const path_stretch found = segment_path(view).stretch(tile.number, tile.args.tile_items);
            if (cprim_lane() == 0)
                stretch = found;
        }
        cprim_sync_block();
        tile.first = stretch.begin;
        tile.count = stretch.is_sound() ? (unsigned)(stretch.end - stretch.begin) : 0;
    }

    CPRIM_DEVICE void cover(unsigned begin, unsigned end)
    {
        CPRIM_NO_UNROLL
        for (unsigned at = begin; at < end; at = (at | 31) + 1)
            cprim_atomic_or(&covered[at / 32], ~0U >> (32 - lesser(end - at, 32)) << at % 32);
    }

    /* Checks and marks the segments that end in the tile, and the one after them. */
    CPRIM_DEVICE void mark(const cprim_segment_view &view, bool has_gaps, const marked_tile &tile)
    {
        enum { IN_FLIGHT = 4 };
        const uint64_t last = cprim_lesser(stretch.last + 1, view.count), tile_end = tile.first + tile.count;
        CPRIM_NO_UNROLL
        for (uint64_t first = stretch.first + cprim_thread(); first < last; first += IN_FLIGHT * THREADS) {
            uint64_t begins[IN_FLIGHT], ends[IN_FLIGHT];
            CPRIM_UNROLL
            for (int i = 0; i < IN_FLIGHT; i++) {
                const uint64_t segment = cprim_lesser(first + i * THREADS, last - 1);
                begins[i] = cprim_segment_begin(&view, segment);
                ends[i] = cprim_segment_end(&view, segment);
            }
            CPRIM_UNROLL
            for (int i = 0; i < IN_FLIGHT; i++) {
                const uint64_t segment = first + i * THREADS, begin = begins[i], end = ends[i];
                if (segment >= last)
                    continue;
                if (!cprim_segment_is_valid(&view, segment, begin, end)) {
                    cprim_report_fault(&tile.args.faults, CPRIM_FAULT_SEGMENT, segment);
                } else if (begin < end && begin < tile_end && end > tile.first) {
                    const unsigned place = begin > tile.first ? (unsigned)(begin - tile.first) : 0;
                    if (begin >= tile.first)
                        cprim_atomic_or(&heads[place / 32], 1U << place % 32);
                    if (has_gaps)
                        cover(place, (unsigned)(cprim_lesser(end, tile_end) - tile.first));
                }
            }
        }
    }

    CPRIM_DEVICE uint32_t own_heads(const marked_tile &tile) const
    {
        const unsigned first = tile.own_first();
        return cprim_funnel_shift(heads[first / 32], heads[first / 32 + 1], first % 32) & tile.own_items();
    }

    CPRIM_DEVICE bool covers(unsigned place) const { return covered[place / 32] >> place % 32 & 1; }
};

#endif
