/* For the reductions in which a team of threads, from one to a block, takes each segment. */
#ifndef CPRIM_KERNELS_TEAM_FOLD_CUH
#define CPRIM_KERNELS_TEAM_FOLD_CUH

#include "backend_cuda/kernels/computed_fold.cuh"

/* Each team's total, in its first thread. All the block's teams have one size, and it synchronises between
 * one use and the next. */
template <typename Fold, typename Total>
CPRIM_DEVICE Total total_of_team(const Fold &fold, cprim_block_reduce_storage<Total, THREADS> &storage,
                                 team us, Total total)
{
    if (us.size < CPRIM_WARP) {
        CPRIM_NO_UNROLL
        for (unsigned distance = us.size / 2; distance > 0; distance /= 2)
            total = fold(total, cprim_shuffle_down(total, distance));
        return total;
    }
    total = cprim_warp_reduce(total, fold);
    if (us.size > CPRIM_WARP) {
        if (cprim_lane() == 0)
            storage.warp_totals[cprim_warp()] = total;
        cprim_sync_block();
        CPRIM_UNROLL
        for (unsigned warp = 1; warp < WARPS; warp++)
            if (us.rank == 0 && warp * CPRIM_WARP < us.size)
                total = fold(total, storage.warp_totals[cprim_warp() + warp]);
    }
    return total;
}

#endif
