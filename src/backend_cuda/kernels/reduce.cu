/* Reduce, argmin and argmax in one launch. Each block posts the total of its tile, and one more block, which
 * has no items, gathers the totals as they arrive. */
#include <cprim/device/block.cuh>
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/fold.cuh"

template <typename Fold>
CPRIM_DEVICE void reduce(const cprim_fold_args &args)
{
    typedef typename Fold::Total Total;
    static_assert(sizeof(Total) <= CPRIM_TOTAL_BYTES);
    CPRIM_SHARED(storage, cprim_block_reduce_storage<Total, THREADS>);
    const Fold fold(args);
    const unsigned tile = cprim_tile();
    const bool is_last = tile == cprim_tile_count() - 1;

    Total total = fold.neutral();
    if (is_last && tile > 0) {
        for (unsigned other = cprim_thread(); other < tile; other += THREADS)
            total = fold(total, cprim_slot<Total>(args.board, other).await());
    } else {
        uint64_t first = tile * args.tile_items;
        total = fold_range<THREADS>(fold, first, cprim_lesser(first + args.tile_items, args.count), cprim_thread());
    }
    total = cprim_block_reduce(storage, total, fold);

    if (cprim_thread() == 0 && is_last)
        fold.write(0, 0, fold(fold.initial(), total));
    else if (cprim_thread() == 0)
        cprim_slot<Total>(args.board, tile).post(total);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_fold_args, 6, __VA_ARGS__)
CPRIM_KERNELS_reduce(INSTANCE)
