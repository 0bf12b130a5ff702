/* Finds the tiles of a large segmented call beforehand, so that none waits for a search before it loads. */
#include "backend_cuda/kernels/segment_path.cuh"

template <typename Stretch>
CPRIM_DEVICE void find_stretches(const cprim_by_key_args &args)
{
    cprim_wait_for_earlier_kernel(); /* only to let the next launch start early */
    const unsigned tile = cprim_tile() * WARPS + cprim_warp();
    if (tile >= args.stretch_count)
        return;
    const Stretch found = segment_path(args.fold.segments).stretch(tile, args.marking.tile_items);
    if (cprim_lane() == 0)
        args.stretches[tile] = found;
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_by_key_args, 8, __VA_ARGS__)
CPRIM_KERNELS_stretches(INSTANCE)
