/* Reduce, argmin and argmax in one launch. Each block posts the total of its tile. The last block of each
 * group has no tile: it gathers the group's totals, and the very last gathers the groups' as well. */
#include "backend_cuda/kernels/extras.cuh"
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

/* A built-in fold of a computed input. */
template <typename Fold, typename Input>
struct computed_fold : Fold {
    Input input;

    template <typename Args>
    CPRIM_DEVICE explicit computed_fold(const Args &of) : Fold(of), input(of.extras.computation)
    {
    }
};

/* Threads take items in turn, so that what the function reads is coalesced. */
template <int, typename Fold, typename Input>
CPRIM_DEVICE typename Fold::Total fold_range(const computed_fold<Fold, Input> &fold, team, uint64_t begin,
                                             unsigned count)
{
    typedef typename Input::Result Result;
    constexpr int DEPTH = sizeof(Result) > 4 ? 8 : 16;
    typename Fold::Total total = fold.neutral();
    CPRIM_NO_UNROLL
    for (unsigned at = cprim_thread(); at < count; at += DEPTH * THREADS) {
        union {
            uint64_t widest;
            Result value;
        } results[DEPTH] = {};
        /* Repeating an item costs less than a branch, which would hold up the next one's loads. */
        auto compute = [&](bool is_whole) {
            CPRIM_UNROLL
            for (int i = 0; i < DEPTH; i++)
                results[i].value = fold.input.at(is_whole ? begin + at + i * THREADS
                                                          : begin + lesser(at + i * THREADS, count - 1));
        };
        if (CPRIM_LIKELY(at + (DEPTH - 1) * THREADS < count))
            compute(true);
        else
            compute(false);
        CPRIM_UNROLL
        for (int i = 0; i < DEPTH; i++) {
            typename Fold::Total item[1];
            fold.lift(fold.in.template load<1, true>((const char *)&results[i]), item);
            if (at + i * THREADS < count)
                total = fold(total, item[0]);
        }
    }
    return total;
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
