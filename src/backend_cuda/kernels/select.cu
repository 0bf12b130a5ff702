/* Select, partition and unique. The tests' marks divide a tile into parts, which move in turn. */
#include "backend_cuda/kernels/marks.cuh"

template <typename Bits>
CPRIM_DEVICE uint32_t mark_passing(const cprim_select_args &args, const marked_tile &tile, int test,
                                   Bits value)
{
    if (args.tests[test] == CPRIM_FLAGGED) {
        const uint8_t *flags = tile.own<uint8_t>(1 + test);
        return mark_each(tile.own_count(), [&](unsigned i) { return flags[i] != 0; });
    }
    typedef key_for<Bits> Key;
    const Bits *items = tile.own<Bits>(0);
    return with_keys<Bits>(args.marking.order, [&](auto key) {
        const cprim_key_range range = cprim_passing_keys(args.tests[test], key(value), (Bits)-1);
        const uint32_t inside = mark_each(
            tile.own_count(), [&](unsigned i) { return key(items[i]) - (Key)range.low <= (Key)range.span; });
        return range.is_negated ? inside ^ tile.own_items() : inside;
    });
}

template <int TESTS>
struct tally {
    uint64_t passed[TESTS];

    CPRIM_DEVICE uint64_t all_passed() const { return passed[0] + (TESTS > 1 ? passed[TESTS - 1] : 0); }

    /* The size of a part among that many items. Those that pass no test come last. */
    CPRIM_DEVICE uint64_t of_part(unsigned part, uint64_t items) const
    {
        return part == TESTS ? items - all_passed() : part == 0 ? passed[0] : passed[TESTS - 1];
    }

    CPRIM_DEVICE tally operator+(tally other) const
    {
        CPRIM_UNROLL
        for (int test = 0; test < TESTS; test++)
            other.passed[test] += passed[test];
        return other;
    }
};

CPRIM_DEVICE void move_part(const cprim_select_args &args, const marked_tile &tile, unsigned part,
                            const mark_list &list)
{
    CPRIM_NO_UNROLL
    for (unsigned array = 0; array < args.moved_arrays; array++)
        if (char *out = args.outs[part + array])
            list.move(tile, array, out, args.rooms[part]);
    if (args.indices)
        list.each_below(args.rooms[0], [&](int i) {
            cprim_store_index(args.indices, args.wide_indices, list.rank + i, tile.first + list.places[i]);
        });
}

template <typename Bits, int TESTS>
CPRIM_DEVICE void select(const cprim_select_args &args)
{
    const cprim_marking_args &marking = args.marking;
    if (!args.is_joint)
        cprim_wait_for_earlier_kernel(); /* only to let the launch that follows a count start early */
    for_marked_tiles(marking, [&](const marked_tile &tile) {
        tile.start_loading();
        const Bits values[2] = {scalar_of<Bits>(args.values[0]),
                                TESTS > 1 ? scalar_of<Bits>(args.values[1]) : Bits()};
        cprim_block_wait_for_loads();

        uint32_t marks[TESTS], unmarked = tile.own_items();
        tally<TESTS> in_warp;
        CPRIM_UNROLL
        for (int test = 0; test < TESTS; test++) {
            marks[test] =
                unmarked & (TESTS == 1 && marking.finds_runs ? mark_heads<Bits>(tile, tile.own_count())
                                                             : mark_passing(args, tile, test, values[test]));
            unmarked ^= marks[test];
            in_warp.passed[test] = cprim_warp_sum(cprim_count_lanes(marks[test]));
        }
        const tally<TESTS> before =
            tile.before_warp(in_warp, tally<TESTS>(), [](auto a, auto b) { return a + b; });

        if (args.is_joint) {
            cprim_wait_for_earlier_kernel();
        } else if (tile.is_last() && cprim_thread() >= THREADS - TESTS - 1) {
            const unsigned part = THREADS - 1 - cprim_thread();
            const uint64_t size = (before + in_warp).of_part(part, tile.first + tile.count);
            if (part < TESTS)
                cprim_store_count(&marking.count, &marking.faults, part, size);
            if (part < args.parts)
                check_room(marking, size, args.rooms[part]);
        }

        const uint64_t items_before = tile.first + cprim_warp() * CPRIM_WARP * marking.thread_items;
        uint64_t start = 0;
        CPRIM_NO_UNROLL
        for (unsigned part = 0; part < args.parts; part++) {
            if (args.is_joint && part > 0)
                start += cprim_load_index(marking.count.data, marking.count.wide, part - 1);
            const ranked_marks own(part == TESTS ? unmarked : part == 0 ? marks[0] : marks[TESTS - 1]);
            for_mark_lists(tile, own, start + before.of_part(part, items_before),
                           [&](const mark_list &list) { move_part(args, tile, part, list); });
        }
    });
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_select_args, 5, __VA_ARGS__)
CPRIM_KERNELS_select(INSTANCE)
