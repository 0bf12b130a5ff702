/* Run-length encode. Each mark finishes the length that the mark before it began. The marks are the runs'
 * first items; or, for repeats only, their first and last items by turns. */
#include "backend_cuda/kernels/marks.cuh"

struct marks_so_far {
    uint64_t count, last; /* the latter is a place in the input */
};

template <typename Bits>
CPRIM_DEVICE uint32_t mark_ends_of_repeats(const marked_tile &tile)
{
    const unsigned count = tile.own_count();
    const bool has_next = count > 0 && (tile.own_first() + count < tile.count || tile.after > 0);
    const uint32_t heads = mark_heads<Bits>(tile, count + has_next) | (uint32_t)!has_next << count;
    return (heads ^ heads >> 1) & tile.own_items();
}

template <typename Bits>
CPRIM_DEVICE void run_length(const cprim_run_length_args &args)
{
    const cprim_marking_args &marking = args.marking;
    const unsigned paired = args.repeats_only;
    for_marked_tiles(marking, [&](const marked_tile &tile) {
        tile.start_loading();
        cprim_block_wait_for_loads();

        const uint32_t marks =
            paired ? mark_ends_of_repeats<Bits>(tile) : mark_heads<Bits>(tile, tile.own_count());
        const marks_so_far in_warp = {
            cprim_warp_sum(cprim_count_lanes(marks)),
            tile.first + cprim_warp_max(marks ? tile.own_first() + cprim_bit_width(marks) - 1 : 0)};
        auto join = [](marks_so_far a, marks_so_far b) {
            return marks_so_far{a.count + b.count, b.count ? b.last : a.last};
        };
        const marks_so_far before = tile.before_warp(in_warp, marks_so_far(), join);

        if (tile.is_last() && cprim_thread() == THREADS - 1) {
            const marks_so_far all = join(before, in_warp);
            const uint64_t runs = all.count >> paired;
            cprim_store_count(&marking.count, &marking.faults, 0, runs);
            check_room(marking, runs, args.room);
            if (args.lengths.data && !paired && runs - 1 < args.room && runs > 0)
                cprim_store_count(&args.lengths, &marking.faults, runs - 1,
                                  tile.first + tile.count - all.last);
        }

        const Bits *items = (const Bits *)tile.staged(0);
        uint64_t previous = before.last;
        for_mark_lists(tile, ranked_marks(marks), before.count, [&](const mark_list &list) {
            list.each_below((args.room << paired) + !paired, [&](int i) {
                const uint64_t mark = list.rank + i, run = mark >> paired;
                const unsigned place = list.places[i];
                const bool is_tail = mark & paired;
                if (!is_tail && run < args.room) {
                    if (args.out)
                        ((Bits *)args.out)[run] = items[place];
                    if (args.offsets)
                        cprim_store_index(args.offsets, args.wide_offsets, run, tile.first + place);
                }
                if (args.lengths.data && (paired ? is_tail : mark > 0))
                    cprim_store_count(&args.lengths, &marking.faults, run - !paired,
                                      (i > 0 ? place - list.places[i - 1] : tile.first + place - previous) +
                                          paired);
            });
            previous = tile.first + list.places[list.count - 1];
        });
    });
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_run_length_args, 5, __VA_ARGS__)
CPRIM_KERNELS_run_length(INSTANCE)
