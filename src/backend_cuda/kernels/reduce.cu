/* Reduce, argmin and argmax in one launch. Each block posts the total of its tile, and one more block, which
 * has no items, gathers the totals as they arrive. */
#include "backend_cuda/kernels/fold.cuh"

template <typename Fold>
CPRIM_DEVICE void reduce(const cprim_fold_args &args)
{
    typedef typename Fold::Total Total;
    CPRIM_SHARED(storage, cprim_block_reduce_storage<Total, THREADS>);
    const Fold fold(args);
    const Total initial = fold.initial();
    const unsigned tile = cprim_tile();
    const bool is_last = tile == cprim_tile_count() - 1;

    Total total;
    if (is_last && tile > 0) {
        total = gather_posted(fold, 0, tile);
    } else {
        const uint64_t first = tile * args.tile_items;
        total = fold_range(fold, {cprim_thread(), THREADS}, first, items_in_tile(args.count, first, (unsigned)args.tile_items));
    }
    total = cprim_block_reduce(storage, total, fold);

    if (cprim_thread() == 0 && is_last)
        fold.write(0, 0, fold(initial, total));
    else if (cprim_thread() == 0)
        cprim_slot<Total>(args.board, tile).post(total);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_fold_args, 4, __VA_ARGS__)
CPRIM_KERNELS_reduce(INSTANCE)
