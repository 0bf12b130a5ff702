/* Segmented reduce, argmin and argmax in one launch.
 *
 * Each warp takes an equal share of the merge path of segment ends and items, and walks it with no barrier:
 * a long segment as a range, short ones a window at a time. A segment that began in an earlier share is
 * finished last, from what those shares leave in shared memory or post. */
#include "backend_cuda/kernels/segment_path.cuh"
#include "backend_cuda/kernels/segment_window.cuh"

/* What a share cannot finish alone. */
template <typename Total>
struct loose_ends {
    Total continued, open; /* its parts of the first segment that ends in it, and of the one after the last */
    uint64_t segment, begin; /* of the former */
    unsigned first_tile;     /* in which that began */
    bool has_end, is_continued;
};

/* For segments that a share gives up on. The one that did not fit may be valid, and misplaced by another. */
CPRIM_DEVICE void report_invalid(const cprim_fold_args &args, uint64_t first, uint64_t last)
{
    const cprim_segment_view *view = &args.segments;
    CPRIM_NO_UNROLL
    for (uint64_t segment = first + cprim_lane(); segment < last; segment += CPRIM_WARP)
        if (!cprim_segment_is_valid(view, segment, cprim_segment_begin(view, segment),
                                    cprim_segment_end(view, segment)))
            return cprim_report_fault(&args.faults, CPRIM_FAULT_SEGMENT, segment);
}

template <typename Total>
CPRIM_DEVICE share find_share(const cprim_fold_args &args, unsigned tile, loose_ends<Total> &loose)
{
    const cprim_segment_view &view = args.segments;
    const segment_path path(view);
    const uint64_t length = cprim_divide_up(path.length(), (uint64_t)cprim_tile_count() * WARPS);
    const cprim_stretch stretch = path.stretch((uint64_t)tile * WARPS + cprim_warp(), length);
    const auto [first, last, begin, end] = stretch;
    if (!CPRIM_LIKELY(is_sound(stretch)))
        report_invalid(args, first, last);
    const uint64_t origin = begin / 16 * 16;
    const share mine = {first,
                        origin,
                        is_sound(stretch) ? (unsigned)(last - first) : 0,
                        {(unsigned)(begin - origin), (unsigned)((is_sound(stretch) ? end : begin) - origin)}};

    if (cprim_lane() == 0) {
        loose.has_end = mine.segments > 0;
        loose.segment = first;
        loose.begin = loose.has_end ? cprim_segment_begin(&view, first) : begin;
        loose.is_continued = loose.begin < begin;
        loose.first_tile =
            (unsigned)cprim_lesser((loose.begin - path.start + first) / (length * WARPS), tile);
    }
    cprim_sync_warp();
    return mine;
}

template <typename Fold, typename Total>
CPRIM_DEVICE void walk_share(const Fold &fold, const share &mine, window<Fold> &room,
                             loose_ends<Total> &loose)
{
    const cprim_segment_view &view = fold.args.segments;
    const Total initial = fold.initial();
    bool is_continued = loose.is_continued;
    stored_offsets stored(view, mine.first_segment);
    for (unsigned done = 0;;) {
        const uint64_t segment = mine.first_segment + done;
        const bool is_open = done == mine.segments;
        bounds next = mine.place(stored.begin, stored.end);
        if (is_open) {
            next = {segment < view.count ? mine.clip(stored.begin) : mine.items.end, mine.items.end};
        } else if (!cprim_segment_is_valid(&view, segment, stored.begin, stored.end) ||
                   (!is_continued && next.end == bounds::MISSING)) {
            report_invalid(fold.args, segment, mine.first_segment + mine.segments);
            done = mine.segments;
            is_continued = false;
            continue;
        } else if (is_continued) {
            next = {mine.items.begin, mine.clip(stored.end)};
        } else if (view.begins && room.suits(next)) {
            do
                done += room.reduce(fold, initial, mine, done, next);
            while (room.suits(next));
            stored = stored_offsets(view, mine.first_segment + done);
            continue;
        }

        stored = stored_offsets(view, segment + 1);
        const Total total = cprim_warp_reduce(
            fold_range<8>(fold, {cprim_lane(), CPRIM_WARP}, mine.origin + next.begin, next.end - next.begin),
            fold);
        if (cprim_lane() == 0) {
            if (is_continued || is_open)
                (is_open ? loose.open : loose.continued) = total;
            else
                fold.write(segment, mine.origin + next.begin, fold(initial, total));
        }
        if (is_open)
            return;
        is_continued = false;
        done++;
    }
}

/* Thread w finishes warp w's continued segment, and the thread after them posts the block's open one. */
template <typename Fold, typename Total>
CPRIM_DEVICE void join_shares(const Fold &fold, unsigned tile, const loose_ends<Total> (&loose)[WARPS],
                              cprim_block_reduce_storage<Total, THREADS> &storage)
{
    const unsigned own = cprim_thread();
    Total earlier = fold.neutral();
    unsigned first_with_end = WARPS;
    CPRIM_NO_UNROLL
    for (unsigned warp = 0; warp < WARPS; warp++) {
        if (warp < own)
            earlier = loose[warp].has_end ? loose[warp].open : fold(earlier, loose[warp].open);
        if (loose[warp].has_end)
            first_with_end = lesser(first_with_end, warp);
    }
    if (own == WARPS && tile + 1 < cprim_tile_count())
        cprim_slot<Total>(fold.args.board, tile).post(earlier);

    if (first_with_end < WARPS && loose[first_with_end].is_continued) {
        Total posted =
            cprim_block_reduce(storage, gather_posted(fold, loose[first_with_end].first_tile, tile), fold);
        if (own == first_with_end)
            earlier = fold(posted, earlier);
    }
    if (own < WARPS && loose[own].is_continued)
        fold.write(loose[own].segment, loose[own].begin,
                   fold(fold.initial(), fold(earlier, loose[own].continued)));
}

template <typename Fold>
CPRIM_DEVICE void segmented_reduce(const with_extras<cprim_fold_args> &args)
{
    typedef typename Fold::Total Total;
    struct block_storage {
        window<Fold> windows[WARPS];
        loose_ends<Total> loose[WARPS];
        cprim_block_reduce_storage<Total, THREADS> reduce;
    };
    CPRIM_SHARED(storage, block_storage);
    const Fold fold(args);
    /* The last block posts nothing, so its slot holds the tickets. */
    const unsigned tile =
        cprim_place_in_line({cprim_slot<Total>(args.board, cprim_tile_count() - 1).words, args.board.tag});

    const share mine = find_share(args, tile, storage.loose[cprim_warp()]);
    walk_share(fold, mine, storage.windows[cprim_warp()], storage.loose[cprim_warp()]);
    cprim_sync_block();
    join_shares(fold, tile, storage.loose, storage.reduce);
}

#define INSTANCE(...) CPRIM_INSTANCE(with_extras<cprim_fold_args>, 4, __VA_ARGS__)
CPRIM_KERNELS_segmented_reduce(INSTANCE)
