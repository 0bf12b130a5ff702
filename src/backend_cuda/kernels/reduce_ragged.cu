/* Segmented reduce, argmin and argmax of a small input, where searching the merge path would take longer than
 * the work. A team of threads takes each segment, and leaves one that is too long for it to its block.
 *
 * The first blocks are helpers, one for each chunk of the items. Where a segment that is longer than a chunk
 * runs into theirs, they post its part. */
#include <cprim/device/merge_path.cuh>

#include "backend_cuda/kernels/team_fold.cuh"

struct piece {
    static constexpr unsigned NONE = ~0U;
    unsigned segment = NONE, begin = 0, end = 0;
};

CPRIM_DEVICE piece helpers_piece(const cprim_segment_view &view, unsigned first, unsigned chunk_items)
{
    const uint64_t ended = cprim_warp_merge_path<CPRIM_WARP>(
        view.count, view.count, view.count,
        [&](uint64_t segment, uint64_t) { return first < cprim_segment_end(&view, segment); });
    const stored_offsets found(view, ended);
    if (found.begin >= first || found.end <= first || found.end > view.limit ||
        found.end - found.begin <= chunk_items)
        return {};
    return {0, first, lesser((unsigned)found.end, first + chunk_items)};
}

/* Segments for a warp each, from the front, and for the whole block, from the back. */
struct left_over {
    uint32_t for_warps, for_block;
    uint32_t segments[THREADS], begins[THREADS], ends[THREADS];

    CPRIM_DEVICE void add(piece own, bool is_for_warp)
    {
        const unsigned at =
            is_for_warp ? cprim_atomic_add(&for_warps, 1U) : THREADS - 1 - cprim_atomic_add(&for_block, 1U);
        segments[at] = own.segment, begins[at] = own.begin, ends[at] = own.end;
    }

    CPRIM_DEVICE piece operator[](unsigned at) const { return {segments[at], begins[at], ends[at]}; }
};

template <typename Fold>
CPRIM_DEVICE void reduce_ragged(const with_extras<cprim_fold_args> &args)
{
    typedef typename Fold::Total Total;
    CPRIM_SHARED(storage, cprim_block_reduce_storage<Total, THREADS>);
    CPRIM_SHARED(left, left_over);
    const cprim_segment_view &view = args.segments;
    const Fold fold(args);
    const Total initial = fold.initial();
    const unsigned helpers = args.cut.tiles, chunk_items = args.cut.tile_items,
                   thread_items = chunk_items / (THREADS / 2);
    /* No segment runs into the first chunk, so its slot holds the tickets. */
    const unsigned block = cprim_place_in_line(args.board);
    const bool is_helper = block < helpers;

    team us = {cprim_thread(), THREADS};
    piece own;
    if (is_helper) {
        own = helpers_piece(view, (block + 1) * chunk_items, chunk_items);
    } else {
        us = {cprim_thread() & (args.team_size - 1), args.team_size};
        const unsigned segment = ((block - helpers) * THREADS + cprim_thread()) >> cprim_last_lane(us.size);
        const stored_offsets stored(view, segment);
        const bool is_invalid =
            segment < view.count && !cprim_segment_is_valid(&view, segment, stored.begin, stored.end);
        if (is_invalid)
            cprim_report_fault(&args.faults, CPRIM_FAULT_SEGMENT, segment);
        if (cprim_thread() == 0)
            left.for_warps = left.for_block = 0;
        if (cprim_sync_block_any(is_invalid)) /* the others may then overlap, and take any time */
            return;
        if (segment < view.count)
            own = {segment, (unsigned)stored.begin, (unsigned)stored.end};
        if (const unsigned count = own.end - own.begin; us.size < THREADS && count > us.size * thread_items) {
            if (us.rank == 0)
                left.add(own, count <= CPRIM_WARP * thread_items);
            own = {};
        }
    }

    CPRIM_NO_UNROLL
    for (unsigned by_warps = 0, by_block = 0;;) {
        const bool is_helped = own.end - own.begin > chunk_items;
        const unsigned end = is_helped ? (own.begin & -chunk_items) + chunk_items : own.end;
        Total total = fold_range<4>(fold, us, own.begin, end - own.begin);
        if (is_helped)
            total = fold(total, gather_posted(fold, end / chunk_items, (own.end - 1) / chunk_items + 1));
        total = total_of_team(fold, storage, us, total);
        if (is_helper) {
            if (us.rank == 0)
                cprim_slot<Total>(args.board, block + 1).post(total);
            return;
        }
        if (us.rank == 0 && own.segment != piece::NONE)
            fold.write(own.segment, own.begin, fold(initial, total));

        cprim_sync_block();
        if (by_warps < left.for_warps) {
            us = {cprim_lane(), CPRIM_WARP};
            own = by_warps + cprim_warp() < left.for_warps ? left[by_warps + cprim_warp()] : piece();
            by_warps += WARPS;
        } else if (by_block < left.for_block) {
            us = {cprim_thread(), THREADS};
            own = left[THREADS - 1 - by_block++];
        } else {
            return;
        }
    }
}

#define INSTANCE(...) CPRIM_INSTANCE(with_extras<cprim_fold_args>, 4, __VA_ARGS__)
CPRIM_KERNELS_reduce_ragged(INSTANCE)
