/* Scan in one pass. A tile waits in shared memory, where it costs no registers, while its prefix arrives.
 * Each warp has a run of the tile, which it reads twice, a row of packets at a time: to total, then to scan.
 */
#include "backend_cuda/kernels/user_fold.cuh"

template <typename Fold>
constexpr int lane_items = output_packet_items<typename Fold::Source, typename Fold::Out>;

/* The last row may run past the items. What is found there only affects results that are not stored. */
template <typename Fold, typename Total, int N>
CPRIM_DEVICE void read_row(const Fold &fold, const char *row, Total (&items)[N])
{
    fold.lift(fold.in.template load<N>(row + cprim_lane() * N * fold.in.size()), items);
}

/* The total of a warp's run, in every lane. */
template <typename Fold>
CPRIM_DEVICE typename Fold::Total total_of_run(const Fold &fold, const char *tile, unsigned begin,
                                               unsigned end)
{
    typename Fold::Total total = fold.neutral(), items[lane_items<Fold>];
    CPRIM_NO_UNROLL
    for (unsigned row = begin; row < end; row += CPRIM_WARP * lane_items<Fold>) {
        read_row(fold, tile + row * fold.in.size(), items);
        total = fold.absorb(total, items, 0);
    }
    return cprim_warp_reduce(total, fold);
}

template <int N, typename Fold, typename Total>
CPRIM_DEVICE cprim_packet<typename Fold::Out, N> scan_row(const Fold &fold, const char *row, int,
                                                          Total &prefix)
{
    Total items[N];
    read_row(fold, row, items);
    Total running = cprim_warp_exclusive_scan(total_of<0, N>(fold, items), fold, prefix);
    cprim_packet<typename Fold::Out, N> results = {};
    CPRIM_UNROLL
    for (int i = 0; i < N; i++) {
        Total before = running;
        running = fold(running, items[i]);
        results.set(i, fold.to_out(fold.args.exclusive ? before : running));
    }
    return results;
}

template <typename Fold>
CPRIM_DEVICE void scan_tile(const cprim_fold_args &args, const cprim_cut &cut, unsigned number)
{
    typedef typename Fold::Total Total;
    typedef typename Fold::Out Out;
    constexpr int N = lane_items<Fold>, ROW = CPRIM_WARP * N;
    CPRIM_SHARED(storage, cprim_block_scan_storage<Total, THREADS>);
    const Fold fold(args);

    const uint64_t first = (uint64_t)number * cut.tile_items;
    const unsigned count = items_in_tile(cut.items, first, cut.tile_items);
    /* An exclusive scan has no use for the item in its last place, and with a total there is none. */
    const unsigned loaded = count - (args.exclusive && number == cut.tiles - 1);
    const char *tile = cprim_block_load_async<THREADS>(cprim_dynamic_shared(), item_address(fold, first),
                                                       loaded * fold.in.size());
    const Total initial = fold.initial();
    cprim_block_wait_for_loads();

    const unsigned run_begin = cprim_warp() * (cut.tile_items / WARPS);
    const unsigned run_end = lesser(run_begin + cut.tile_items / WARPS, count);
    const Total total = total_of_run(fold, tile, run_begin, lesser(run_end, loaded));

    auto look_back = [&](Total tile_total) {
        return cprim_look_back(args.board, number, cut.tiles, tile_total, initial, fold);
    };
    Total prefix = cprim_block_scan_warps(storage, total, fold, look_back);

    CPRIM_NO_UNROLL
    for (unsigned row = run_begin; row < run_end; row += ROW)
        cprim_warp_store_row((Out *)args.out + first + row,
                             scan_row<N>(fold, tile + row * fold.in.size(), (int)(loaded - row), prefix),
                             (int)(count - row));
}

template <typename Fold>
CPRIM_DEVICE void scan(const cprim_fold_args &args)
{
    const cprim_cut cut = cut_of(args.cut, args.whole, args.faults);
    cprim_for_tiles_in_order(args.board, cut.tiles, [&](unsigned tile) { scan_tile<Fold>(args, cut, tile); });
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_fold_args, 5, __VA_ARGS__)
CPRIM_KERNELS_scan(INSTANCE)
