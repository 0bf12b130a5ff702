/* Storing marked items. A warp lists the places of its marks, and its lanes take turns along that list, so
 * that stores are whole lines however the marks fall. */
#ifndef CPRIM_KERNELS_MARK_LIST_CUH
#define CPRIM_KERNELS_MARK_LIST_CUH

#include "backend_cuda/kernels/marks.cuh"

/* Some of a warp's marks: their places in the tile, and the rank of the first among all marks. */
struct mark_list {
    const uint16_t *places;
    unsigned count;
    uint64_t rank;

    /* out[rank + i] = result(i). Lanes line up with ranks, and so with lines. */
    template <typename T, typename Result>
    CPRIM_DEVICE void store(T *out, const Result &result) const
    {
        constexpr int DEPTH = sizeof(T) <= 8 ? 4 : 1;
        int i = (int)cprim_lane() - (int)(rank % CPRIM_WARP);
        i += i < 0 ? CPRIM_WARP : 0;
        out += rank + i;
        CPRIM_NO_UNROLL
        for (; i + (DEPTH - 1) * CPRIM_WARP < (int)count;
             i += DEPTH * CPRIM_WARP, out += DEPTH * CPRIM_WARP) {
            T results[DEPTH];
            CPRIM_UNROLL
            for (int row = 0; row < DEPTH; row++)
                results[row] = result(i + row * CPRIM_WARP);
            CPRIM_UNROLL
            for (int row = 0; row < DEPTH; row++)
                out[row * CPRIM_WARP] = results[row];
        }
        CPRIM_UNROLL
        for (int row = 0; row < DEPTH - 1; row++)
            if (i + row * CPRIM_WARP < (int)count)
                out[row * CPRIM_WARP] = result(i + row * CPRIM_WARP);
    }

    template <typename Number>
    CPRIM_DEVICE void store_numbers(void *out, bool wide, uint64_t base, const Number &number) const
    {
        if (wide)
            store((uint64_t *)out, [&](int i) { return base + (unsigned)number(i); });
        else
            store((uint32_t *)out, [&](int i) { return (uint32_t)base + number(i); });
    }

    CPRIM_DEVICE void store_places(const marked_tile &tile, void *out, bool wide) const
    {
        store_numbers(out, wide, tile.first, [&](int i) { return places[i]; });
    }

    template <typename T>
    CPRIM_DEVICE void move_items(const T *tile, T *out) const
    {
        store(out, [&](int i) { return tile[places[i]]; });
    }

    /* The same for a staged array of any items. */
    CPRIM_DEVICE void move(const marked_tile &tile, unsigned array, char *out) const
    {
        const cprim_staged_array &shape = tile.args.arrays[array];
        const char *staged = tile.staged(array);
        with_unit<16>(shape.unit_bytes, [&](auto unit) {
            typedef decltype(unit) Unit;
            const Unit *from = (const Unit *)staged;
            if (CPRIM_LIKELY(shape.pitch == sizeof unit))
                return move_items(from, (Unit *)out);
            Unit *to = (Unit *)(out + rank * shape.pitch);
            CPRIM_NO_UNROLL
            for (unsigned at = cprim_lane(); at < count * shape.units; at += CPRIM_WARP) {
                const unsigned i = cprim_multiply_high(at, shape.reciprocal);
                to[at] = from[at + (places[i] - i) * shape.units];
            }
        });
    }
};

/* Each thread lists its own marks, in a step for each. */
CPRIM_DEVICE unsigned list_few_marks(uint16_t *places, unsigned first_place, uint32_t marks)
{
    const unsigned through = cprim_warp_inclusive_scan(cprim_count_lanes(marks), plus());
    CPRIM_NO_UNROLL
    for (uint16_t *to = places + through; marks;) {
        const unsigned bit = cprim_bit_width(marks) - 1;
        *--to = (uint16_t)(first_place + bit);
        marks ^= 1U << bit;
    }
    return cprim_shuffle(through, CPRIM_WARP - 1);
}

/* Many marks take a cheaper step for each item instead. Each half of the lanes is listed in turn, by two
 * lanes to a word, so that a list needs room for only half of a round. */
struct halved_marks {
    static constexpr int HALF = CPRIM_WARP / 2;
    unsigned items, low_bits, skipped;
    uint32_t bits, ranks, totals; /* each has 16 bits for either half */

    CPRIM_DEVICE halved_marks(uint32_t marks, unsigned thread_items)
        : items(thread_items), low_bits((items + 1) / 2), skipped(cprim_lane() % 2 * low_bits)
    {
        auto taken = [&](unsigned half) {
            return cprim_shuffle(marks, half * HALF + cprim_lane() / 2) >> skipped & ((1U << low_bits) - 1);
        };
        const uint32_t first = taken(0), second = taken(1);
        const uint32_t counts = cprim_count_lanes(first) | cprim_count_lanes(second) << 16;
        const uint32_t through = cprim_warp_inclusive_scan(counts, plus());
        bits = first | second << 16;
        ranks = through - counts;
        totals = cprim_shuffle(through, CPRIM_WARP - 1);
    }

    CPRIM_DEVICE unsigned list(uint16_t *places, unsigned warp_first, unsigned half) const
    {
        const unsigned place = warp_first + (half * HALF + cprim_lane() / 2) * items + skipped,
                       own = bits >> 16 * half;
        uint16_t *to = places + (uint16_t)(ranks >> 16 * half);
        CPRIM_UNROLL
        for (unsigned bit = 0; bit < 16; bit++) {
            if (bit % 4 == 0 && bit > 0 && bit >= low_bits)
                break;
            if (own >> bit & 1)
                *to++ = (uint16_t)(place + bit);
        }
        return (uint16_t)(totals >> 16 * half);
    }
};

/* Calls use with one or two lists of the warp's marks in a round, the first of which has the given rank, and
 * returns their number. */
template <typename Use>
CPRIM_DEVICE unsigned for_mark_lists(const marked_tile &tile, unsigned round, uint32_t marks, uint64_t rank,
                                     const Use &use)
{
    constexpr int ROOM = 18 * CPRIM_WARP;
    struct lists {
        uint16_t of_warp[WARPS][ROOM];
    };
    CPRIM_SHARED(storage, lists);
    uint16_t *places = storage.of_warp[cprim_warp()];
    const unsigned items = tile.args.thread_items, first = tile.warp_first(round);
    const unsigned most = cprim_warp_max(cprim_count_lanes(marks));
    unsigned done = 0;
    CPRIM_NO_UNROLL
    for (unsigned half = most ? 0 : 2; half < 2;) {
        unsigned count = 0;
        if (most <= 4 + items / 4) {
            count = list_few_marks(places, first + cprim_lane() * items, marks);
            half = 2;
        } else {
            const halved_marks halves(marks, items);
            CPRIM_NO_UNROLL
            do
                count += halves.list(places + count, first, half++);
            while (half == 1 && count + (halves.totals >> 16) <= ROOM);
        }
        cprim_sync_warp();
        use(mark_list{places, count, rank + done});
        cprim_sync_warp();
        done += count;
    }
    return done;
}

/* For the thread that knows how many results there are. A list that does not fit is not stored. */
CPRIM_DEVICE void check_room(const cprim_marking_args &args, uint64_t results, uint64_t room)
{
    if (results > room)
        cprim_report_fault(&args.faults, CPRIM_FAULT_OUTPUT_FULL, results);
}

#endif
