/* Segmented reduce, argmin and argmax in one launch.
 *
 * Each warp takes an equal share of the merge path of segment ends and items, and walks it with no barrier.
 * It folds a long segment as a range, and many short ones at once by scanning a window of items. A segment
 * that began in an earlier share is finished last, once a scan across all warps has brought what they hold. */
#include <cprim/device/block.cuh>
#include <cprim/device/look_back.cuh>
#include <cprim/device/merge_path.cuh>

#include "backend_cuda/kernels/fold.cuh"

/* Segments [first_segment, open_segment) end in the share. Its items are [begin, end). */
struct share {
    uint64_t first_segment, open_segment, begin, end;
};

CPRIM_DEVICE share find_share(const cprim_segment_view &segments)
{
    const uint64_t origin = cprim_lesser(cprim_segment_begin(&segments, 0), segments.limit);
    const uint64_t last_end = cprim_lesser(cprim_segment_end(&segments, segments.count - 1), segments.limit);
    const uint64_t items = cprim_greater(last_end, origin) - origin, path = segments.count + items;
    const uint64_t length = cprim_divide_up(path, (uint64_t)cprim_tile_count() * WARPS);

    /* Half of the warp finds the share's start, and half its end. */
    constexpr int HALF = CPRIM_WARP / 2;
    uint64_t at = cprim_lesser(((uint64_t)cprim_tile() * WARPS + cprim_warp() + cprim_lane() / HALF) * length, path);
    uint64_t ended = cprim_warp_merge_path<HALF>(segments.count, items, at, [&](uint64_t segment, uint64_t item) {
        return origin + item < cprim_segment_end(&segments, segment);
    });
    uint64_t item = origin + at - ended;
    return {cprim_shuffle(ended, 0), cprim_shuffle(ended, HALF), cprim_shuffle(item, 0), cprim_shuffle(item, HALF)};
}

/* A lane's segment. One that is past the share's or invalid has begin > end. */
struct bounds {
    uint64_t begin, end;
};

CPRIM_DEVICE bounds read_bounds(const cprim_segment_view &segments, const share &mine, uint64_t segment)
{
    if (segment < mine.open_segment) {
        bounds found = {cprim_segment_begin(&segments, segment), cprim_segment_end(&segments, segment)};
        if (cprim_segment_is_valid(&segments, segment, found.begin, found.end))
            return found;
    }
    return {1, 0};
}

/* Keeps L2 a little ahead of a walk through an array, because a warp has few loads of its own in flight. */
struct read_ahead {
    uint64_t fetched;

    CPRIM_DEVICE void from(const void *array, unsigned size, uint64_t next, uint64_t end, unsigned bytes_ahead)
    {
        uint64_t first = cprim_greater(fetched, next * size);
        fetched = cprim_greater(first, cprim_lesser(next * size + bytes_ahead, end * size));
        cprim_warp_prefetch((const char *)array + first, (unsigned)(fetched - first));
    }
};

template <typename Fold>
struct window {
    typedef typename Fold::Total Total;
    static constexpr int LANE_ITEMS = sizeof(Total) <= 4 && Fold::Source::IS_TYPED ? 16 : 8;
    static constexpr int PACKET = Fold::Source::MOST_ITEMS < LANE_ITEMS ? Fold::Source::MOST_ITEMS : LANE_ITEMS;
    static constexpr int ITEMS = CPRIM_WARP * LANE_ITEMS, MOST_SEGMENTS = 256;

    alignas(16) uint8_t is_head[ITEMS];
    uint32_t places[MOST_SEGMENTS];            /* each segment's begin and end in the window, 16 bits each */
    Total scanned[LANE_ITEMS][CPRIM_WARP + 1]; /* from the last head in the lane; padded across the banks */
    Total through_lane[CPRIM_WARP];            /* from the last head in the warp to the lane's last item */

    /* Notes the segments from `first` on that lie in the window, given each lane's of the first batch. */
    CPRIM_DEVICE unsigned admit(const cprim_segment_view &segments, const share &mine, uint64_t origin,
                                uint64_t first, bounds batch)
    {
        unsigned count = 0;
        for (;;) {
            bounds next = read_bounds(segments, mine, first + count + CPRIM_WARP + cprim_lane());
            unsigned admitted =
                cprim_leading_lanes(cprim_ballot(batch.begin <= batch.end && batch.end - origin <= ITEMS));
            if (cprim_lane() < admitted) {
                unsigned begin = (unsigned)(batch.begin - origin), end = (unsigned)(batch.end - origin);
                places[count + cprim_lane()] = begin | end << 16;
                if (begin < end)
                    is_head[begin] = 1;
            }
            count += admitted;
            if (admitted < CPRIM_WARP || count == MOST_SEGMENTS)
                return count;
            batch = next;
        }
    }

    template <typename Loaded>
    CPRIM_DEVICE void scan(const Fold &fold, const Loaded (&loaded)[LANE_ITEMS / PACKET], uint64_t lane_first)
    {
        const auto heads = cprim_load_aligned_packet<LANE_ITEMS>(is_head + cprim_lane() * LANE_ITEMS);
        Total running = fold.neutral();
        CPRIM_UNROLL
        for (int packet = 0; packet < LANE_ITEMS / PACKET; packet++) {
            typename Fold::Item items[PACKET];
            fold.lift(loaded[packet], items);
            CPRIM_UNROLL
            for (int i = 0, at = packet * PACKET; i < PACKET; i++, at++) {
                Total item = fold.single(items[i], lane_first + at);
                running = at == 0 || heads.get(at) ? item : fold(running, item);
                scanned[at][cprim_lane()] = running;
            }
        }
        uint32_t any_head = 0;
        CPRIM_UNROLL
        for (uint32_t word : heads.words)
            any_head |= word;
        through_lane[cprim_lane()] = cprim_warp_segmented_scan(running, any_head != 0, fold);
    }

    /* Finishes the segments from `first` on that fit, of which the first begins at `begin`. Returns how many. */
    CPRIM_DEVICE unsigned reduce(const Fold &fold, Total initial, const share &mine, uint64_t first, uint64_t begin,
                                 bounds batch)
    {
        const uint64_t origin = begin / PACKET * PACKET;
        const int readable = (int)cprim_lesser(cprim_round_up(mine.end, PACKET) - origin, cprim_lesser(fold.args.count - origin, ITEMS));
        typename Fold::Source::template loaded<PACKET> loaded[LANE_ITEMS / PACKET];
        CPRIM_UNROLL
        for (int packet = 0; packet < LANE_ITEMS / PACKET; packet++) {
            int at = (int)cprim_lane() * LANE_ITEMS + packet * PACKET;
            loaded[packet] = fold.in.template load_first<PACKET>(item_address(fold, origin + at), readable - at);
        }

        cprim_store_aligned_packet(is_head + cprim_lane() * LANE_ITEMS, cprim_packet<uint8_t, LANE_ITEMS>{});
        cprim_sync_warp(); /* also keeps this window's places from overwriting the last one's */
        const unsigned count = admit(fold.args.segments, mine, origin, first, batch);
        cprim_sync_warp();
        scan(fold, loaded, origin + cprim_lane() * LANE_ITEMS);
        cprim_sync_warp();

        CPRIM_NO_UNROLL
        for (unsigned i = cprim_lane(); i < count; i += CPRIM_WARP) {
            unsigned head = places[i] & 0xFFFF, end = places[i] >> 16;
            Total total = initial;
            if (head < end) {
                unsigned lane = (end - 1) / LANE_ITEMS;
                if (head / LANE_ITEMS < lane)
                    total = fold(total, through_lane[lane - 1]);
                total = fold(total, scanned[(end - 1) % LANE_ITEMS][lane]);
            }
            fold.write(first + i, origin + head, total);
        }
        return count;
    }
};

/* The total of the segment that is open at the end of some shares. */
template <typename Total>
struct open_total {
    Total total;
    uint32_t began_here; /* in these shares, so that nothing earlier belongs to it */
};

template <typename Fold>
CPRIM_DEVICE void segmented_reduce(const cprim_fold_args &args)
{
    typedef typename Fold::Total Total;
    typedef open_total<Total> Open;
    static_assert(sizeof(Open) <= CPRIM_FLAGGED_TOTAL_BYTES);
    struct block_storage {
        window<Fold> windows[WARPS];
        cprim_block_scan_storage<Open, THREADS> scan;
    };
    CPRIM_SHARED(storage, block_storage);
    const unsigned item_bytes_ahead = 4096, offset_bytes_ahead = 2048;
    const cprim_segment_view &segments = args.segments;
    const Fold fold(args);
    const Total initial = fold.initial();
    const share mine = find_share(segments);

    Total continued = fold.neutral(), open = fold.neutral();
    bool continues = false;
    read_ahead items_ahead = {0}, ends_ahead = {0};
    for (uint64_t segment = mine.first_segment; segment <= mine.open_segment && segment < segments.count;) {
        const bool is_open = segment == mine.open_segment;
        const bounds batch = read_bounds(segments, mine, segment + cprim_lane());
        const bounds first = is_open ? bounds{cprim_segment_begin(&segments, segment), mine.end} : cprim_shuffle(batch, 0);
        if (!is_open && first.begin > first.end) {
            cprim_report_fault(&args.faults, CPRIM_FAULT_SEGMENT, segment);
            break;
        }
        const bool began_earlier = first.begin < mine.begin;
        const bool is_range = is_open || began_earlier || first.end - first.begin > window<Fold>::ITEMS / 2;
        items_ahead.from(args.in, fold.in.size(), is_range ? first.end : first.begin + window<Fold>::ITEMS, mine.end,
                         item_bytes_ahead);
        if (segments.begins)
            ends_ahead.from(segments.ends, segments.wide ? 8 : 4, segment, mine.open_segment, offset_bytes_ahead);

        if (!is_range) {
            segment += storage.windows[cprim_warp()].reduce(fold, initial, mine, segment, first.begin, batch);
            continue;
        }
        const uint64_t begin = cprim_lesser(cprim_greater(first.begin, mine.begin), first.end);
        const Total total = cprim_warp_reduce(fold_range<CPRIM_WARP>(fold, begin, first.end, cprim_lane()), fold);
        if (is_open) {
            open = total;
        } else if (began_earlier) {
            continued = total;
            continues = true;
        } else if (cprim_lane() == 0) {
            fold.write(segment, begin, fold(initial, total));
        }
        segment++;
    }

    auto join = [&](Open a, Open b) { return b.began_here ? b : Open{fold(a.total, b.total), a.began_here}; };
    const Open nothing = {fold.neutral(), 0};
    const Open own = {open, mine.open_segment > mine.first_segment};
    const Open earlier = cprim_block_exclusive_scan(storage.scan, cprim_lane() == 0 ? own : nothing, join, [&](Open total) {
        return cprim_look_back(args.board, total, nothing, join);
    });
    if (continues && cprim_lane() == 0)
        fold.write(mine.first_segment, cprim_segment_begin(&segments, mine.first_segment),
                   fold(initial, fold(earlier.total, continued)));
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_fold_args, 4, __VA_ARGS__)
CPRIM_KERNELS_segmented_reduce(INSTANCE)
