/* Run-length encode. Each mark finishes the length that the mark before it began. The marks are the runs'
 * first items; or, for repeats only, their first and last items by turns. */
#include "backend_cuda/kernels/mark_list.cuh"

struct marks_so_far {
    uint64_t count, last; /* the latter is a place in the input */

    CPRIM_DEVICE marks_so_far operator+(marks_so_far later) const
    {
        return {count + later.count, later.count ? later.last : last};
    }
};

CPRIM_DEVICE marks_so_far cprim_total_of_lanes(const plus &, marks_so_far own, unsigned lanes)
{
    return {sum_of_lanes(own.count, lanes), cprim_shuffle(own.last, last_marked_lane(own.count, lanes))};
}

template <typename Item, typename Equal>
CPRIM_DEVICE uint32_t mark_runs(const cprim_run_length_args &args, const marked_tile &tile, own_items own)
{
    const bool has_next =
        args.repeats_only && own.count > 0 && (own.first + own.count < tile.count || tile.after > 0);
    const uint32_t heads = mark_heads<Item, Equal>(tile, {own.first, own.count + has_next});
    return args.repeats_only ? (heads ^ (heads | (uint32_t)!has_next << own.count) >> 1) & own.all() : heads;
}

/* Every mark is a head, and finishes the run before it. */
template <typename Item>
CPRIM_DEVICE void store_runs(const cprim_run_length_args &args, const marked_tile &tile,
                             const mark_list &list, uint64_t previous)
{
    if (list.rank + list.count > args.room)
        return;
    if (args.out)
        list.move_items((const Item *)tile.staged(0), (Item *)args.out);
    if (args.offsets)
        list.store_places(tile, args.offsets, args.wide_offsets);
    if (!args.lengths.data)
        return;
    /* Only the first length can be longer than a tile. */
    if (cprim_lane() == 0 && list.rank > 0)
        cprim_store_count(&args.lengths, &args.marking.faults, list.rank - 1,
                          tile.first + list.places[0] - previous);
    const mark_list rest = {list.places, list.count - 1, list.rank};
    rest.store_numbers(args.lengths.data, args.lengths.wide, 0,
                       [&](int i) { return list.places[i + 1] - list.places[i]; });
}

template <typename Item>
CPRIM_DEVICE void store_repeats(const cprim_run_length_args &args, const marked_tile &tile,
                                const mark_list &list, uint64_t previous)
{
    CPRIM_NO_UNROLL
    for (unsigned i = cprim_lane(); i < list.count && (list.rank + i) / 2 < args.room; i += CPRIM_WARP) {
        const uint64_t run = (list.rank + i) / 2, place = tile.first + list.places[i];
        const bool is_tail = (list.rank + i) % 2;
        if (!is_tail && args.out)
            ((Item *)args.out)[run] = ((const Item *)tile.staged(0))[list.places[i]];
        if (!is_tail && args.offsets)
            cprim_store_index(args.offsets, args.wide_offsets, run, place);
        if (is_tail && args.lengths.data)
            cprim_store_count(&args.lengths, &args.marking.faults, run,
                              place + 1 - (i > 0 ? tile.first + list.places[i - 1] : previous));
    }
}

template <typename Item, typename Users = functions<>>
CPRIM_DEVICE void run_length(const with_extras<cprim_run_length_args> &args)
{
    const cprim_marking_args &marking = args.marking;
    for_marked_tiles(marking, [&](const marked_tile &tile) {
        tile.start_loading();
        tile.prefetch_ahead();
        tile.compute<typename Users::Input>(args);
        cprim_block_wait_for_loads();

        mark_stack<CPRIM_MOST_ROUNDS> marks;
        unsigned count = 0, last = 0;
        CPRIM_NO_UNROLL
        for (unsigned round = marking.rounds; round-- > 0;) {
            const own_items own = tile.own(round);
            const uint32_t word = mark_runs<Item, typename Users::Equal>(args, tile, own);
            marks.push(word);
            count += cprim_count_lanes(word);
            last = greater(last, word ? own.first + cprim_bit_width(word) - 1 : 0);
        }
        const marks_so_far in_warp = {cprim_warp_sum(count), tile.first + cprim_warp_max(last)};
        marks_so_far before = tile.before_warp(in_warp, marks_so_far(), plus());

        if (tile.is_last() && cprim_thread() == THREADS - 1) {
            const marks_so_far all = before + in_warp;
            const uint64_t runs = all.count >> args.repeats_only;
            cprim_store_count(&marking.count, &marking.faults, 0, runs);
            check_room(marking, runs, args.room);
            if (args.lengths.data && !args.repeats_only && runs - 1 < args.room)
                cprim_store_count(&args.lengths, &marking.faults, runs - 1,
                                  tile.first + tile.count - all.last);
        }

        CPRIM_NO_UNROLL
        for (unsigned round = 0; round < marking.rounds; round++)
            before.count +=
                for_mark_lists(tile, round, marks.pop(), before.count, [&](const mark_list &list) {
                    if (args.repeats_only)
                        store_repeats<Item>(args, tile, list, before.last);
                    else
                        store_runs<Item>(args, tile, list, before.last);
                    before.last = tile.first + list.places[list.count - 1];
                });
    });
}

#define INSTANCE(...) CPRIM_INSTANCE(with_extras<cprim_run_length_args>, 4, __VA_ARGS__)
CPRIM_KERNELS_run_length(INSTANCE)
