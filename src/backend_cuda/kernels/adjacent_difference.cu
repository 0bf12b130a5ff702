/* Adjacent difference: a tile and its one neighbour lie in shared memory, and are read as two operands. */
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/elementwise.cuh"

/* Puts the item next to the tile beside its copy. In place, another block may already have overwritten that
 * item, so each posts the one that the next block needs: from another warp, so that neither waits for the
 * other. */
CPRIM_DEVICE void fetch_neighbour(const cprim_elementwise_args &args, const char *tile, char *copy,
                                  unsigned bytes, unsigned size)
{
    const int outside = args.right ? (int)bytes : -(int)size;
    if (cprim_thread() == THREADS - CPRIM_WARP - 1 && args.board.words)
        cprim_slot<uint64_t>(args.board, cprim_tile())
            .post(load_bits(args.right ? tile : tile + bytes - size, size));
    if (cprim_thread() == THREADS - 1 && cprim_tile() > 0)
        store_bits(copy + outside, size,
                   args.board.words ? cprim_slot<uint64_t>(args.board, cprim_tile() - 1).await()
                                    : load_bits(tile + outside, size));
    cprim_sync_warp();
}

template <typename In, typename Out>
CPRIM_DEVICE void adjacent_difference(const cprim_elementwise_args &args)
{
    const source<In> in(args.a_type);
    /* A right difference runs from the array's end, so that the neighbour's block has always started. */
    const uint64_t first =
        (uint64_t)(args.right ? cprim_tile_count() - 1 - cprim_tile() : cprim_tile()) * args.tile_items;
    const unsigned count = items_in_tile(args.count, first, args.tile_items), size = in.size();
    const char *from = (const char *)args.a.data + first * size;
    Out *out = (Out *)args.out + first;

    char *items =
        cprim_block_load_async<THREADS>(cprim_dynamic_shared() + CPRIM_LINE_BYTES, from, count * size);
    fetch_neighbour(args, from, items, count * size, size);
    cprim_block_wait_for_loads();

    const tile_operand<In> own = {in, items, size},
                           neighbours = {in, args.right ? items + size : items - size, size};
    compute_tile(args, own, neighbours, out, count);

    if (cprim_tile() == 0) { /* the item with no neighbour is copied, over what was just stored for it */
        cprim_sync_block();
        unsigned alone = args.right ? count - 1 : 0;
        value_of<Out> item[1];
        own.read(arithmetic<value_of<Out>>(args.out_type), alone, item);
        if (cprim_thread() == 0)
            out[alone] = narrow<Out>(item[0]);
    }
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_elementwise_args, 6, __VA_ARGS__)
CPRIM_KERNELS_adjacent_difference(INSTANCE)
