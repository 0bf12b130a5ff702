/* Reduce, argmin and argmax in one launch. Each block posts the total of its tile. The last block of each
 * group has no tile: it gathers the group's totals, and the very last gathers the groups' as well. */
#include "backend_cuda/kernels/computed_fold.cuh"
#include "backend_cuda/kernels/user_fold.cuh"

/* One thread's part of the totals of that many groups, and of the blocks from first to last. */
template <typename Fold>
CPRIM_DEVICE typename Fold::Total gather_totals(const Fold &fold, unsigned groups, unsigned first,
                                                unsigned last)
{
    const auto total =
        gather_posted(fold, CPRIM_REDUCE_GROUP - 1, groups * CPRIM_REDUCE_GROUP, CPRIM_REDUCE_GROUP);
    return fold(total, gather_posted(fold, first, last));
}

template <typename Fold>
CPRIM_DEVICE void reduce(const with_extras<cprim_fold_args> &args)
{
    typedef typename Fold::Total Total;
    CPRIM_SHARED(storage, cprim_block_reduce_storage<Total, THREADS>);
    const Fold fold(args);
    const Total initial = fold.initial();
    const cprim_cut cut = cut_of(args.cut, args.whole, args.faults);
    const unsigned blocks = (unsigned)cprim_reduce_blocks(cut.tiles);
    /* The last block posts nothing, so its slot holds the tickets. */
    const cprim_board tickets = {cprim_slot<Total>(args.board, blocks - 1).words, args.board.tag};

    cprim_for_tiles_in_order(tickets, blocks, [&](unsigned block) {
        const unsigned group = block / CPRIM_REDUCE_GROUP, rank = block % CPRIM_REDUCE_GROUP;
        const bool is_last = block == blocks - 1;
        Total total;
        if (block > 0 && (is_last || rank == CPRIM_REDUCE_GROUP - 1)) {
            total = gather_totals(fold, is_last ? group : 0, block - rank, block);
        } else {
            const uint64_t first = (uint64_t)(block - group) * cut.tile_items;
            total = fold_range<8>(fold, {cprim_thread(), THREADS}, first,
                                  items_in_tile(cut.items, first, cut.tile_items));
        }
        total = cprim_block_reduce(storage, total, fold);

        if (cprim_thread() == 0 && is_last)
            fold.write(0, 0, fold(initial, total));
        else if (cprim_thread() == 0)
            cprim_slot<Total>(args.board, block).post(total);
    });
}

#define INSTANCE(...) CPRIM_INSTANCE(with_extras<cprim_fold_args>, 4, __VA_ARGS__)
CPRIM_KERNELS_reduce(INSTANCE)
