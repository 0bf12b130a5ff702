/* Reduce, argmin and argmax in one launch. Each block posts the total of its tile. The last block of each
 * group has no tile: it gathers the group's totals, and the very last gathers the groups' as well. */
#include "backend_cuda/kernels/fold.cuh"

template <typename Fold>
CPRIM_DEVICE void reduce(const cprim_fold_args &args)
{
    typedef typename Fold::Total Total;
    CPRIM_SHARED(storage, cprim_block_reduce_storage<Total, THREADS>);
    const Fold fold(args);
    const Total initial = fold.initial();
    const unsigned block = cprim_tile(), group = block / CPRIM_REDUCE_GROUP,
                   rank = block % CPRIM_REDUCE_GROUP;
    const bool is_last = block == cprim_tile_count() - 1;

    Total total;
    if (block > 0 && (is_last || rank == CPRIM_REDUCE_GROUP - 1)) {
        total = gather_posted(fold, CPRIM_REDUCE_GROUP - 1, is_last ? block : 0, CPRIM_REDUCE_GROUP);
        total = fold(total, gather_posted(fold, block - rank, block));
    } else {
        const uint64_t first = (block - group) * args.tile_items;
        total = fold_range<8>(fold, {cprim_thread(), THREADS}, first,
                              items_in_tile(args.count, first, (unsigned)args.tile_items));
    }
    total = cprim_block_reduce(storage, total, fold);

    if (cprim_thread() == 0 && is_last)
        fold.write(0, 0, fold(initial, total));
    else if (cprim_thread() == 0)
        cprim_slot<Total>(args.board, block).post(total);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_fold_args, 4, __VA_ARGS__)
CPRIM_KERNELS_reduce(INSTANCE)
