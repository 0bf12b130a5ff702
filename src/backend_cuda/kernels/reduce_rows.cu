/* Segmented reduce, argmin and argmax of equal rows, which need no balancing: a team of threads takes each.
 */
#include "backend_cuda/kernels/computed_fold.cuh"

/* The total of each `size` neighbouring lanes, in the first of them. */
template <typename Fold, typename Total>
CPRIM_DEVICE Total total_of_lanes(const Fold &fold, Total total, unsigned size)
{
    CPRIM_NO_UNROLL
    for (unsigned distance = size / 2; distance > 0; distance /= 2)
        total = fold(total, cprim_shuffle_down(total, distance));
    return total;
}

template <typename Fold>
CPRIM_DEVICE void reduce_rows(const with_extras<cprim_fold_args> &args)
{
    typedef typename Fold::Total Total;
    CPRIM_SHARED(storage, cprim_block_reduce_storage<Total, THREADS>);
    const Fold fold(args);
    const Total initial = fold.initial();
    const team us = {cprim_thread() & (args.team_size - 1), args.team_size};
    const uint64_t row = ((uint64_t)cprim_tile() * THREADS + cprim_thread()) >> cprim_last_lane(us.size);
    const uint64_t begin = row * args.segments.row_pitch;
    const bool has_row = row < args.segments.count;

    Total total = fold_range<4>(fold, us, begin, has_row ? (unsigned)args.segments.row_length : 0);
    total = total_of_lanes(fold, total, lesser(us.size, CPRIM_WARP));
    if (us.size > CPRIM_WARP) {
        if (cprim_lane() == 0)
            storage.warp_totals[cprim_warp()] = total;
        cprim_sync_block();
        CPRIM_NO_UNROLL
        for (unsigned warp = 1; us.rank == 0 && warp < us.size / CPRIM_WARP; warp++)
            total = fold(total, storage.warp_totals[cprim_warp() + warp]);
    }
    if (has_row && us.rank == 0)
        fold.write(row, begin, fold(initial, total));
}

#define INSTANCE(...) CPRIM_INSTANCE(with_extras<cprim_fold_args>, 4, __VA_ARGS__)
CPRIM_KERNELS_reduce_rows(INSTANCE)
