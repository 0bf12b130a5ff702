/* A warp's share of the segments, and how it reduces many short ones at once: it scans a window of items,
 * starting again at each segment's head, and then each lane picks up one segment's last result. */
#ifndef CPRIM_KERNELS_SEGMENT_WINDOW_CUH
#define CPRIM_KERNELS_SEGMENT_WINDOW_CUH

#include "backend_cuda/kernels/fold.cuh"

/* A segment's items, counted from its share's origin. */
struct bounds {
    unsigned begin, end;

    CPRIM_DEVICE bool exists() const { return begin <= end; }
};

/* Segments count from first_segment and items from origin, so that the walk needs only 32 bits. */
struct share {
    uint64_t first_segment, origin;
    unsigned segments; /* how many end in the share. The next is open at its end. */
    bounds items;

    /* Exists only if the segment is valid and lies wholly in the share. */
    CPRIM_DEVICE bounds read(const cprim_segment_view &view, unsigned number) const
    {
        if (number < segments) {
            const uint64_t segment = first_segment + number, begin = cprim_segment_begin(&view, segment);
            const uint64_t end = cprim_segment_end(&view, segment);
            if (begin - origin <= end - origin && end - origin <= items.end &&
                !cprim_segment_overlaps_previous(&view, segment, begin))
                return {(unsigned)(begin - origin), (unsigned)(end - origin)};
        }
        return {1, 0};
    }

    CPRIM_DEVICE unsigned clip(uint64_t item) const
    {
        return (unsigned)cprim_lesser(cprim_greater(item, origin + items.begin) - origin, items.end);
    }
};

template <typename Fold>
struct window {
    typedef typename Fold::Total Total;
    static constexpr int LANE_ITEMS = sizeof(Total) <= 4 && Fold::Source::IS_TYPED ? 16 : 8;
    static constexpr int PACKET = Fold::Source::MOST_ITEMS < LANE_ITEMS ? Fold::Source::MOST_ITEMS : LANE_ITEMS;
    static constexpr int PACKETS = LANE_ITEMS / PACKET, ITEMS = CPRIM_WARP * LANE_ITEMS, MOST_SEGMENTS = 256;
    typedef typename Fold::Source::template loaded<PACKET> Loaded;
    struct alignas(LANE_ITEMS) head_flags : cprim_packet<uint8_t, LANE_ITEMS> {
    };

    head_flags heads[CPRIM_WARP];              /* a byte for each item */
    uint32_t places[MOST_SEGMENTS];            /* each segment's begin and end in the window, 16 bits each */
    Total scanned[LANE_ITEMS][CPRIM_WARP + 1]; /* from the last head in the lane; padded across the banks */
    Total through_lane[CPRIM_WARP];            /* from the last head in the warp to the lane's last item */

    static CPRIM_DEVICE void load(const Fold &fold, uint64_t first, Loaded (&loaded)[PACKETS])
    {
        const unsigned own = cprim_lane() * LANE_ITEMS;
        const char *from = item_address(fold, first + own);
        if (Fold::Source::IS_TYPED && CPRIM_LIKELY(first + ITEMS <= fold.args.count && (uintptr_t)fold.args.in % 16 == 0)) {
            CPRIM_UNROLL
            for (int i = 0; i < PACKETS; i++)
                loaded[i] = fold.in.template load<PACKET, true>(from + i * PACKET * fold.in.size());
        } else {
            const int readable = (int)items_in_tile(fold.args.count, first, ITEMS) - (int)own;
            CPRIM_UNROLL
            for (int i = 0; i < PACKETS; i++)
                loaded[i] = fold.in.template load_first<PACKET>(from + i * PACKET * fold.in.size(), readable - i * PACKET);
        }
    }

    /* Notes the segments from `first` on that lie in the window, given each lane's of the first batch. */
    CPRIM_DEVICE unsigned admit(const cprim_segment_view &view, const share &mine, unsigned start, unsigned first,
                                bounds batch)
    {
        for (unsigned count = 0;;) {
            const unsigned begin = batch.begin - start, end = batch.end - start;
            const unsigned admitted = cprim_leading_lanes(cprim_ballot(batch.exists() && end <= ITEMS));
            if (cprim_lane() < admitted) {
                places[count + cprim_lane()] = begin | end << 16;
                if (begin < end)
                    ((uint8_t *)heads)[begin] = 1;
            }
            count += admitted;
            if (admitted < CPRIM_WARP || count == MOST_SEGMENTS)
                return count;
            batch = mine.read(view, first + count + cprim_lane());
        }
    }

    CPRIM_DEVICE void scan(const Fold &fold, const Loaded (&loaded)[PACKETS], uint64_t first)
    {
        const head_flags is_head = heads[cprim_lane()];
        Total running = fold.neutral();
        CPRIM_UNROLL
        for (int packet = 0; packet < PACKETS; packet++) {
            typename Fold::Item items[PACKET];
            fold.lift(loaded[packet], items);
            CPRIM_UNROLL
            for (int i = 0, at = packet * PACKET; i < PACKET; i++, at++) {
                Total item = fold.single(items[i], first + (cprim_lane() * LANE_ITEMS + at));
                running = at == 0 || (is_head.words[at / 4] >> at % 4 * 8 & 1) ? item : fold(running, item);
                scanned[at][cprim_lane()] = running;
            }
        }
        uint32_t any_head = 0;
        CPRIM_UNROLL
        for (uint32_t word : is_head.words)
            any_head |= word;
        through_lane[cprim_lane()] = cprim_warp_segmented_scan(running, any_head != 0, fold);
    }

    /* Finishes the segments from `first` on that fit, of which the first begins at `begin`. Returns how many. */
    CPRIM_DEVICE unsigned reduce(const Fold &fold, Total initial, const share &mine, unsigned first, unsigned begin,
                                 bounds batch)
    {
        const unsigned start = begin / PACKET * PACKET;
        Loaded loaded[PACKETS];
        load(fold, mine.origin + start, loaded);

        heads[cprim_lane()] = head_flags{};
        cprim_sync_warp(); /* also keeps this window's places from overwriting the last one's */
        const unsigned count = admit(fold.args.segments, mine, start, first, batch);
        cprim_sync_warp();
        scan(fold, loaded, mine.origin + start);
        cprim_sync_warp();

        CPRIM_NO_UNROLL
        for (unsigned i = cprim_lane(); i < count; i += CPRIM_WARP) {
            const unsigned head = places[i] & 0xFFFF, end = places[i] >> 16, lane = (end - 1) / LANE_ITEMS;
            Total total = initial;
            if (head < end) {
                if (head / LANE_ITEMS < lane)
                    total = fold(total, through_lane[lane - 1]);
                total = fold(total, scanned[(end - 1) % LANE_ITEMS][lane]);
            }
            fold.write(mine.first_segment + (first + i), mine.origin + (start + head), total);
        }
        return count;
    }
};

#endif
