/* Segmented reduce, argmin and argmax of equal rows, which need no balancing: a team of threads takes each.
 */
#include "backend_cuda/kernels/team_fold.cuh"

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
    total = total_of_team(fold, storage, us, total);
    if (has_row && us.rank == 0)
        fold.write(row, begin, fold(initial, total));
}

#define INSTANCE(...) CPRIM_INSTANCE(with_extras<cprim_fold_args>, 4, __VA_ARGS__)
CPRIM_KERNELS_reduce_rows(INSTANCE)
