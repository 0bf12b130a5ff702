/* Select, partition and unique. The tests' marks divide a tile into parts, which move in turn. */
#include "backend_cuda/kernels/mark_list.cuh"

template <typename Predicate, typename Bits>
CPRIM_DEVICE uint32_t mark_passing(const cprim_select_args &args, const marked_tile &tile, own_items own,
                                   int test, Bits value)
{
    if constexpr (is_given<Predicate>) {
        const auto *items = (const typename Predicate::First *)tile.staged(0) + own.first;
        return mark_each<true>(own.count, [&](unsigned i) { return Predicate::call(items[i]); });
    }
    if (args.tests[test] == CPRIM_FLAGGED) {
        const char *flags = tile.staged(1 + test) + own.first;
        return mark_each(own.count, [&](unsigned i) { return flags[i] != 0; });
    }
    typedef key_for<Bits> Key;
    const Bits *items = (const Bits *)tile.staged(0) + own.first;
    return with_keys<Bits>(args.marking.order, [&](auto key) {
        const cprim_key_range range = cprim_passing_keys(args.tests[test], key(value), (Bits)-1);
        const uint32_t inside = mark_each(
            own.count, [&](unsigned i) { return key(items[i]) - (Key)range.low <= (Key)range.span; });
        return range.is_negated ? inside ^ own.all() : inside;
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

    CPRIM_DEVICE void add(unsigned part, unsigned items)
    {
        CPRIM_UNROLL
        for (unsigned test = 0; test < TESTS; test++)
            passed[test] += part == test ? items : 0;
    }

    CPRIM_DEVICE tally operator+(tally other) const
    {
        CPRIM_UNROLL
        for (int test = 0; test < TESTS; test++)
            other.passed[test] += passed[test];
        return other;
    }
};

template <int TESTS>
CPRIM_DEVICE tally<TESTS> cprim_total_of_lanes(const plus &, tally<TESTS> own, unsigned lanes)
{
    CPRIM_UNROLL
    for (uint64_t &passed : own.passed)
        passed = sum_of_lanes(passed, lanes);
    return own;
}

CPRIM_DEVICE void move_part(const cprim_select_args &args, const marked_tile &tile, unsigned part,
                            const mark_list &list)
{
    if (list.rank + list.count > args.rooms[part])
        return;
    CPRIM_NO_UNROLL
    for (unsigned array = 0; array < args.moved_arrays; array++)
        if (char *out = args.outs[part + array])
            list.move(tile, array, out);
    if (args.indices)
        list.store_places(tile, args.indices, args.wide_indices);
}

template <typename Bits, int TESTS, typename Users = functions<>>
CPRIM_DEVICE void select(const with_extras<cprim_select_args> &args)
{
    const cprim_marking_args &marking = args.marking;
    if (!args.is_joint)
        cprim_wait_for_earlier_kernel(); /* only to let the launch that follows a count start early */
    for_marked_tiles(marking, [&](const marked_tile &tile) {
        tile.start_loading();
        tile.prefetch_ahead();
        tile.compute<typename Users::Input>(args);
        const Bits values[2] = {scalar_of<Bits>(args.values[0]),
                                TESTS > 1 ? scalar_of<Bits>(args.values[1]) : Bits()};
        cprim_block_wait_for_loads();

        mark_stack<CPRIM_MOST_ROUNDS> marks[TESTS];
        unsigned passed = 0; /* 16 bits for each test */
        CPRIM_NO_UNROLL
        for (unsigned round = marking.rounds; round-- > 0;) {
            const own_items own = tile.own(round);
            const uint32_t first = TESTS == 1 && marking.finds_runs
                                       ? mark_heads<Bits, typename Users::Equal>(tile, own)
                                       : mark_passing<typename Users::Test>(args, tile, own, 0, values[0]);
            marks[0].push(first);
            passed += cprim_count_lanes(first);
            if constexpr (TESTS > 1) {
                const uint32_t second =
                    mark_passing<typename Users::TestB>(args, tile, own, 1, values[1]) & ~first;
                marks[1].push(second);
                passed += cprim_count_lanes(second) << 16;
            }
        }
        passed = cprim_warp_sum(passed);
        tally<TESTS> in_warp = {};
        in_warp.add(0, passed % (1 << 16));
        in_warp.add(1, passed >> 16);
        tally<TESTS> before =
            tile.before_warp(in_warp, tally<TESTS>(), plus(), args.parts > 0 || tile.is_last());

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

        CPRIM_NO_UNROLL
        for (unsigned round = 0; round < marking.rounds; round++) {
            const uint32_t first = marks[0].pop(), second = TESTS > 1 ? marks[TESTS - 1].pop() : 0;
            const tally<TESTS> earlier = before;
            uint64_t start = 0;
            CPRIM_NO_UNROLL
            for (unsigned part = 0; part < args.parts; part++) {
                if (args.is_joint && part > 0)
                    start += cprim_load_index(marking.count.data, marking.count.wide, part - 1);
                const uint32_t own = part == TESTS ? tile.own(round).all() & ~(first | second)
                                     : part == 0   ? first
                                                   : second;
                before.add(part,
                           for_mark_lists(tile, round, own,
                                          start + earlier.of_part(part, tile.first + tile.warp_first(round)),
                                          [&](const mark_list &list) { move_part(args, tile, part, list); }));
            }
        }
    });
}

#define INSTANCE(...) CPRIM_INSTANCE(with_extras<cprim_select_args>, 4, __VA_ARGS__)
CPRIM_KERNELS_select(INSTANCE)
