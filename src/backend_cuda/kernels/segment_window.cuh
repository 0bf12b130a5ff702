/* A warp's share of the segments, and how it reduces many short ones at once: it scans a window of items,
 * starting again at each segment's head, and then each lane picks up one segment's last result. */
#ifndef CPRIM_KERNELS_SEGMENT_WINDOW_CUH
#define CPRIM_KERNELS_SEGMENT_WINDOW_CUH

#include "backend_cuda/kernels/computed_fold.cuh"

/* A segment's items, counted from its share's origin. */
struct bounds {
    static constexpr unsigned MISSING = ~0U;
    unsigned begin, end;
};

/* Segments count from first_segment and items from origin, so that the walk needs only 32 bits. */
struct share {
    uint64_t first_segment, origin;
    unsigned segments; /* how many end in the share. The next is open at its end. */
    bounds items;

    /* The end is MISSING unless the offsets ascend and lie in the share. */
    template <typename Offset>
    CPRIM_DEVICE bounds place(Offset begin, Offset end) const
    {
        begin -= (Offset)origin;
        end -= (Offset)origin;
        return {(unsigned)begin, begin <= end && end <= items.end ? (unsigned)end : bounds::MISSING};
    }

    /* Segments first, first + a warp's width, and so on, with all the loads in flight at once. */
    template <typename Offset, int N>
    CPRIM_DEVICE void read(const cprim_segment_view &view, unsigned first, bounds (&batches)[N]) const
    {
        Offset begins[N], ends[N];
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            const bool exists = first + i * CPRIM_WARP < segments;
            begins[i] = exists ? ((const Offset *)view.begins + first_segment + first)[i * CPRIM_WARP] : 1;
            ends[i] = exists ? ((const Offset *)view.ends + first_segment + first)[i * CPRIM_WARP] : 0;
        }
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            batches[i] = place(begins[i], ends[i]);
            if (first + i * CPRIM_WARP >= segments)
                batches[i].end = bounds::MISSING;
        }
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
    static constexpr int PACKET =
        Fold::Source::MOST_ITEMS < LANE_ITEMS ? Fold::Source::MOST_ITEMS : LANE_ITEMS;
    static constexpr int PACKETS = LANE_ITEMS / PACKET, ITEMS = CPRIM_WARP * LANE_ITEMS, BATCHES = 4;
    typedef typename Fold::Source::template loaded<PACKET> Loaded;
    struct alignas(LANE_ITEMS) head_flags : cprim_packet<uint8_t, LANE_ITEMS> {
    };

    head_flags heads[CPRIM_WARP];              /* a byte for each item */
    Total scanned[LANE_ITEMS][CPRIM_WARP + 1]; /* from the last head in the lane; padded across the banks */
    Total through_lane[CPRIM_WARP];            /* from the last head in the warp to the lane's last item */

    static CPRIM_DEVICE bool suits(bounds segment)
    {
        return segment.end != bounds::MISSING && segment.end - segment.begin <= ITEMS / 2;
    }

    static CPRIM_DEVICE void load(const Fold &fold, uint64_t first, Loaded (&loaded)[PACKETS])
    {
        const unsigned own = cprim_lane() * LANE_ITEMS;
        const char *from = item_address(fold, first + own);
        if (Fold::Source::IS_TYPED &&
            CPRIM_LIKELY(first + ITEMS <= fold.args.count && (uintptr_t)fold.args.in % 16 == 0)) {
            CPRIM_UNROLL
            for (int i = 0; i < PACKETS; i++)
                loaded[i] = fold.in.template load<PACKET, true>(from + i * PACKET * fold.in.size());
        } else {
            const int readable = (int)items_in_tile(fold.args.count, first, ITEMS) - (int)own;
            CPRIM_UNROLL
            for (int i = 0; i < PACKETS; i++)
                loaded[i] = fold.in.template load_first<PACKET>(from + i * PACKET * fold.in.size(),
                                                                readable - i * PACKET);
        }
    }

    /* A computed window waits where its results will go. */
    CPRIM_DEVICE void compute(const Fold &fold, uint64_t first)
    {
        const unsigned count = items_in_tile(fold.args.count, first, ITEMS);
        if (count == 0)
            return;
        Total items[LANE_ITEMS];
        fold.compute(items, first, cprim_lane(), CPRIM_WARP, count);
        CPRIM_UNROLL
        for (unsigned i = 0; i < LANE_ITEMS; i++)
            scanned[cprim_lane() % LANE_ITEMS][(i * CPRIM_WARP + cprim_lane()) / LANE_ITEMS] = items[i];
    }

    /* Counts the leading segments that lie in the window, marks their heads, and gives the one after them. */
    CPRIM_DEVICE unsigned admit(const bounds (&batches)[BATCHES], unsigned start, bounds &next)
    {
        CPRIM_UNROLL
        for (int i = 0;; i++) {
            const bounds own = batches[i];
            const bool is_kept_back = i == BATCHES - 1 && cprim_lane() == CPRIM_WARP - 1;
            const unsigned admitted =
                cprim_leading_lanes(cprim_ballot(own.end - start <= ITEMS && !is_kept_back));
            if (cprim_lane() < admitted && own.begin < own.end)
                ((uint8_t *)heads)[own.begin - start] = 1;
            if (i == BATCHES - 1 || admitted < CPRIM_WARP) {
                next = cprim_shuffle(own, admitted);
                return i * CPRIM_WARP + admitted;
            }
        }
    }

    CPRIM_DEVICE void scan(const Fold &fold, const Loaded (&loaded)[PACKETS], uint64_t first)
    {
        const head_flags is_head = heads[cprim_lane()];
        Total running = fold.neutral();
        CPRIM_UNROLL
        for (int packet = 0; packet < PACKETS; packet++) {
            typename Fold::Item items[PACKET];
            if constexpr (is_computed<Fold>) {
                CPRIM_UNROLL
                for (int i = 0; i < PACKET; i++)
                    items[i] = scanned[packet * PACKET + i][cprim_lane()];
            } else {
                fold.lift(loaded[packet], items);
            }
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

    /* Finishes the segments from `first` on that fit, and returns how many. next is the first of them, and
     * becomes the one after the last. Items and offsets are fetched together: one round trip a window. */
    CPRIM_DEVICE unsigned reduce(const Fold &fold, Total initial, const share &mine, unsigned first,
                                 bounds &next)
    {
        const cprim_segment_view &view = fold.args.segments;
        const unsigned start = next.begin / LANE_ITEMS * LANE_ITEMS, own = first + cprim_lane();
        Loaded loaded[PACKETS];
        if constexpr (!is_computed<Fold>)
            load(fold, mine.origin + start, loaded);
        bounds batches[BATCHES];
        if (view.wide)
            mine.read<uint64_t>(view, own, batches);
        else
            mine.read<uint32_t>(view, own, batches);
        if (!CPRIM_LIKELY(!view.has_gaps)) {
            CPRIM_UNROLL
            for (int i = 0; i < BATCHES; i++)
                if (batches[i].end != bounds::MISSING &&
                    cprim_segment_overlaps_previous(&view, mine.first_segment + own + i * CPRIM_WARP,
                                                    mine.origin + batches[i].begin))
                    batches[i].end = bounds::MISSING;
        }

        heads[cprim_lane()] = head_flags{};
        cprim_sync_warp();
        if constexpr (is_computed<Fold>)
            compute(fold, mine.origin + start);
        const unsigned count = admit(batches, start, next);
        cprim_sync_warp(); /* also keeps this window's results from overwriting the last one's too soon */
        scan(fold, loaded, mine.origin + start);
        cprim_sync_warp();

        CPRIM_UNROLL
        for (int i = 0; i < BATCHES; i++) {
            if (i * CPRIM_WARP + cprim_lane() >= count)
                break;
            const unsigned head = batches[i].begin - start, last = batches[i].end - start - 1,
                           lane = last / LANE_ITEMS;
            Total total = initial;
            if (batches[i].begin < batches[i].end) {
                if (head / LANE_ITEMS < lane)
                    total = fold(total, through_lane[lane - 1]);
                total = fold(total, scanned[last % LANE_ITEMS][lane]);
            }
            fold.write(mine.first_segment + own + i * CPRIM_WARP, mine.origin + batches[i].begin, total);
        }
        return count;
    }
};

#endif
