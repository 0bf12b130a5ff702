/* Reduce by key, scan by key and segmented scan. All three scan the tile where it lies in shared memory, each
 * thread its own items, starting again at every mark. A scan then stores every result. A reduction stores
 * those at the marks, each of which finishes the run before it. */
#include "backend_cuda/kernels/fold.cuh"
#include "backend_cuda/kernels/segment_marks.cuh"

/* The total since the last head. The count is in halves, so that no padding is posted with it. */
template <typename Total>
struct open_run {
    Total total;
    uint32_t heads_low, heads_high;

    CPRIM_DEVICE uint64_t heads() const { return (uint64_t)heads_high << 32 | heads_low; }
};

template <typename Fold, typename Total = typename Fold::Total>
CPRIM_DEVICE Total value_at(const Fold &fold, const char *values, unsigned i)
{
    typename Fold::Item item[1];
    fold.lift(fold.in.template load<1, true>(values + i * fold.in.size()), item);
    return item[0];
}

/* The total of the thread's items since its last head. */
template <typename Fold, typename Total>
CPRIM_DEVICE Total total_since_head(const Fold &fold, Total initial, const char *values, unsigned count,
                                    uint32_t heads)
{
    Total total = heads ? initial : fold.neutral();
    CPRIM_UNROLL_FOUR_TIMES
    for (unsigned i = cprim_bit_width(heads >> 1); i < count; i++)
        total = fold(total, value_at(fold, values, i));
    return total;
}

template <typename Out>
CPRIM_DEVICE void store_scan(const cprim_by_key_args &args, const marked_tile &tile, const Out *results,
                             const segment_marks &segments)
{
    const unsigned warp_items = CPRIM_WARP * args.marking.thread_items;
    const int begin = (int)(cprim_warp() * warp_items), end = (int)lesser(begin + warp_items, tile.count);
    Out *out = (Out *)args.fold.out + tile.first;
    CPRIM_UNROLL_FOUR_TIMES
    for (int i = begin + (int)cprim_lane() - (int)(tile.first % CPRIM_WARP); i < end; i += CPRIM_WARP)
        if (i >= begin && (!args.has_gaps || segments.covers(i)))
            out[i] = results[i];
}

template <typename Out>
CPRIM_DEVICE void store_reductions(const cprim_by_key_args &args, const marked_tile &tile, const Out *results,
                                   const mark_list &list)
{
    if (args.out_keys)
        list.move(tile, 0, args.out_keys, args.room);
    const unsigned skipped = list.rank == 0; /* the first head finishes nothing */
    const mark_list finished = {list.places + skipped, list.count - skipped, list.rank + skipped - 1};
    Out *out = (Out *)args.fold.out + finished.rank;
    finished.each_below(args.room, [&](int i) { out[i] = results[finished.places[i]]; });
}

template <typename Fold>
CPRIM_DEVICE void by_key(const cprim_by_key_args &args)
{
    typedef typename Fold::Total Total;
    typedef typename Fold::Out Out;
    typedef open_run<Total> run;
    CPRIM_SHARED(segments, segment_marks);
    const cprim_marking_args &marking = args.marking;
    const Fold fold(args.fold);

    for_marked_tiles(marking, [&](marked_tile tile) {
        if (!marking.finds_runs)
            segments.locate(args.fold.segments, tile);
        tile.start_loading();
        if (!marking.finds_runs)
            segments.mark(args.fold.segments, args.has_gaps, tile);
        const Total initial = fold.initial();
        cprim_block_wait_for_loads();

        const unsigned count = tile.own_count();
        uint32_t heads = 0;
        if (marking.finds_runs)
            with_unit<8>(marking.arrays[0].bytes,
                         [&](auto key) { heads = mark_heads<decltype(key)>(tile, count); });
        else
            heads = segments.own_heads(tile);
        const char *values = tile.staged(1) + tile.own_first() * fold.in.size();
        const Total through = cprim_warp_segmented_scan(total_since_head(fold, initial, values, count, heads),
                                                        heads != 0, fold);

        auto join = [&](run a, run b) {
            const uint64_t both = a.heads() + b.heads();
            return run{b.heads() ? b.total : fold(a.total, b.total), (uint32_t)both, (uint32_t)(both >> 32)};
        };
        const run in_warp = {through, cprim_warp_sum(cprim_count_lanes(heads)), 0};
        const run before = tile.before_warp(in_warp, run{fold.neutral(), 0, 0}, join);
        const run below = {cprim_shuffle_up(through, 1),
                           (cprim_ballot(heads) & (((cprim_lanes)1 << cprim_lane()) - 1)) != 0, 0};

        Out *results =
            (Out *)(args.results_offset ? cprim_dynamic_shared() + args.results_offset : tile.staged(1));
        Total running = cprim_lane() == 0 ? before.total : join(before, below).total;
        CPRIM_UNROLL_FOUR_TIMES
        for (unsigned i = 0; i < count; i++) {
            const Total finished = running, start = heads >> i & 1 ? initial : running;
            running = fold(start, value_at(fold, values, i));
            results[tile.own_first() + i] = fold.to_out(args.reduces          ? finished
                                                        : args.fold.exclusive ? start
                                                                              : running);
        }
        cprim_sync_warp();
        if (!args.reduces)
            return store_scan(args, tile, results, segments);

        if (tile.is_last() && cprim_thread() == THREADS - 1) {
            const run all = join(before, in_warp);
            cprim_store_count(&marking.count, &marking.faults, 0, all.heads());
            check_room(marking, all.heads(), args.room);
            if (all.heads() - 1 < args.room)
                ((Out *)args.fold.out)[all.heads() - 1] = fold.to_out(all.total);
        }
        for_mark_lists(tile, ranked_marks(heads), before.heads(),
                       [&](const mark_list &list) { store_reductions(args, tile, results, list); });
    });
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_by_key_args, 4, __VA_ARGS__)
CPRIM_KERNELS_by_key(INSTANCE)
