/* Adjacent difference: a tile and its one neighbour lie in shared memory, and are read as two operands. */
#include "backend_cuda/kernels/elementwise.cuh"

/* Puts the item next to the tile beside its copy. In place, another block may already have overwritten that
 * item, so each posts the one that the next block needs: from another warp, so that neither waits for the
 * other. */
CPRIM_DEVICE void fetch_neighbour(const cprim_elementwise_args &args, unsigned number, const char *tile,
                                  char *copy, unsigned bytes, unsigned size)
{
    const int outside = args.right ? (int)bytes : -(int)size;
    if (cprim_thread() == THREADS - CPRIM_WARP - 1 && args.board.words)
        cprim_slot<uint64_t>(args.board, number + 1) /* after the tickets */
            .post(load_bits(args.right ? tile : tile + bytes - size, size));
    if (cprim_thread() == THREADS - 1 && number > 0)
        store_bits(copy + outside, size,
                   args.board.words ? cprim_slot<uint64_t>(args.board, number).await()
                                    : load_bits(tile + outside, size));
    cprim_sync_warp();
}

template <typename In, typename Out>
CPRIM_DEVICE void difference_of_tile(const cprim_elementwise_args &args, const cprim_cut &cut,
                                     unsigned number)
{
    const source<In> in(args.a_type);
    /* A right difference runs from the array's end, so that the neighbour's block has always started. */
    const uint64_t first = (uint64_t)(args.right ? cut.tiles - 1 - number : number) * cut.tile_items;
    const unsigned count = items_in_tile(cut.items, first, cut.tile_items), size = in.size();
    const char *from = (const char *)args.a.data + first * size;
    Out *out = (Out *)args.out + first;

    char *items =
        cprim_block_load_async<THREADS>(cprim_dynamic_shared() + CPRIM_LINE_BYTES, from, count * size);
    fetch_neighbour(args, number, from, items, count * size, size);
    cprim_block_wait_for_loads();

    const tile_operand<In> own = {in, items, size},
                           neighbours = {in, args.right ? items + size : items - size, size};
    compute_tile(args, own, neighbours, out, count);

    if (number == 0) { /* the item with no neighbour is copied, over what was just stored for it */
        cprim_sync_block();
        unsigned alone = args.right ? count - 1 : 0;
        value_of<Out> item[1];
        in.template convert<value_of<Out>>(arithmetic<value_of<Out>>(args.out_type),
                                           own.template load<1>(alone), item);
        if (cprim_thread() == 0)
            out[alone] = narrow<Out>(item[0]);
    }
}

template <typename In, typename Out>
CPRIM_DEVICE void adjacent_difference(const cprim_elementwise_args &args)
{
    const cprim_cut cut = cut_of(args.cut, args.input, args.faults);
    cprim_for_tiles_in_order(args.board, cut.tiles,
                             [&](unsigned tile) { difference_of_tile<In, Out>(args, cut, tile); });
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_elementwise_args, CPRIM_LIGHT_RESIDENT, __VA_ARGS__)
CPRIM_KERNELS_adjacent_difference(INSTANCE)
