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

/* Calls use with one or two lists of the warp's marks in a round, the first of which has the given rank, and
 * returns their number. A list has room for the items of half the lanes, which leaves more for tiles. So each
 * half is listed in turn, by two lanes to a word. */
template <typename Use>
CPRIM_DEVICE unsigned for_mark_lists(const marked_tile &tile, unsigned round, uint32_t marks, uint64_t rank,
                                     const Use &use)
{
    enum { HALF = CPRIM_WARP / 2, MOST = 18 * CPRIM_WARP };
    struct lists {
        uint16_t of_warp[WARPS][MOST];
    };
    CPRIM_SHARED(storage, lists);
    if (!cprim_ballot(marks))
        return 0;
    uint16_t *places = storage.of_warp[cprim_warp()];
    const unsigned items = tile.args.thread_items, low_bits = (items + 1) / 2;
    const unsigned skipped = cprim_lane() % 2 * low_bits, mask = (1U << low_bits) - 1;
    const uint32_t halves[2] = {cprim_shuffle(marks, cprim_lane() / 2) >> skipped & mask,
                                cprim_shuffle(marks, HALF + cprim_lane() / 2) >> skipped & mask};
    const unsigned counts = cprim_count_lanes(halves[0]) | cprim_count_lanes(halves[1]) << 16;
    const unsigned through = cprim_warp_inclusive_scan(counts, [](unsigned a, unsigned b) { return a + b; });
    const unsigned totals = cprim_shuffle(through, CPRIM_WARP - 1), in_first = totals % (1 << 16),
                   total = in_first + (totals >> 16);

    auto list = [&](unsigned half, unsigned start) {
        const uint32_t bits = half ? halves[1] : halves[0];
        const unsigned place = tile.warp_first(round) + (half * HALF + cprim_lane() / 2) * items + skipped;
        uint16_t *to = places + start + (uint16_t)((through - counts) >> 16 * half);
        CPRIM_UNROLL
        for (unsigned bit = 0; bit < 16; bit++) {
            if (bit % 4 == 0 && bit >= low_bits)
                break;
            if (bits >> bit & 1)
                *to++ = (uint16_t)(place + bit);
        }
    };
    const bool fits = total <= MOST;
    CPRIM_NO_UNROLL
    for (unsigned half = 0; half < 2; half++) {
        list(half, half && fits ? in_first : 0);
        if (half == 0 && fits)
            continue;
        const unsigned done = half && !fits ? in_first : 0;
        cprim_sync_warp();
        use(mark_list{places, (half ? total : in_first) - done, rank + done});
        cprim_sync_warp();
    }
    return total;
}

/* For the thread that knows how many results there are. A list that does not fit is not stored. */
CPRIM_DEVICE void check_room(const cprim_marking_args &args, uint64_t results, uint64_t room)
{
    if (results > room)
        cprim_report_fault(&args.faults, CPRIM_FAULT_OUTPUT_FULL, results);
}

#endif
