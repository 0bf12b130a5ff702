/* Adjacent difference: a tile and its one neighbour lie in shared memory, and are read as two operands. */
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/elementwise.cuh"

/* The bits of the item next to the tile. In place, its own tile may already have overwritten it, so each tile
 * posts the item that the next one needs. */
CPRIM_DEVICE uint64_t fetch_neighbour(const cprim_elementwise_args &args, const char *tile, unsigned bytes,
                                      unsigned size)
{
    const bool has_neighbour = cprim_tile() > 0;
    if (!args.board.words)
        return has_neighbour ? load_bits(args.right ? tile + bytes : tile - size, size) : 0;
    cprim_slot<uint64_t>(args.board, cprim_tile()).post(load_bits(args.right ? tile : tile + bytes - size, size));
    return has_neighbour ? cprim_slot<uint64_t>(args.board, cprim_tile() - 1).await() : 0;
}

template <typename In, typename Out>
CPRIM_DEVICE void adjacent_difference(const cprim_elementwise_args &args)
{
    const source<In> in(args.a_type);
    /* A right difference runs from the array's end, so that the neighbour's block has always started. */
    const uint64_t first = (uint64_t)(args.right ? cprim_tile_count() - 1 - cprim_tile() : cprim_tile()) * args.tile_items;
    const unsigned count = items_in_tile(args.count, first, args.tile_items), size = in.size();
    const char *from = (const char *)args.a.data + first * size;
    Out *out = (Out *)args.out + first;

    char *items = cprim_block_load_async<THREADS>(cprim_dynamic_shared() + 16, from, count * size);
    if (cprim_thread() == THREADS - 1)
        store_bits(args.right ? items + count * size : items - size, size, fetch_neighbour(args, from, count * size, size));
    cprim_block_wait_for_loads();

    const tile_operand<In> own = {in, items, size}, neighbours = {in, args.right ? items + size : items - size, size};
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
