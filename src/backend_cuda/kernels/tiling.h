/* Cutting an input into tiles. A launch plan does it for the capacity, and a kernel again for a live count,
 * so that the tiles, and with them a float's rounding, are those of a plain call on as many items. */
#ifndef CPRIM_KERNELS_TILING_H
#define CPRIM_KERNELS_TILING_H

#include "core/live.h"

/* A small input takes the smallest tiles. As it grows, it keeps about `tiles` of them until they reach their
 * largest. Sizes are in whatever unit the plan counts. */
typedef struct cprim_tiling {
    uint64_t smallest, largest, tiles;
} cprim_tiling;

/* The tile for an input of this size: a multiple of the smallest. */
CPRIM_INLINE uint64_t cprim_tile_size(const cprim_tiling *tiling, uint64_t size)
{
    uint64_t multiple = cprim_greater(cprim_divide_up(size, tiling->tiles * tiling->smallest), 1);
    return cprim_lesser(multiple * tiling->smallest, tiling->largest);
}

typedef struct cprim_cut {
    uint64_t items;
    uint32_t tile_items, tiles;
} cprim_cut;

/* This goes last among a kernel's arguments, as each cache line of them that a small call reads costs it
 * time. The first ones hold a cprim_known_cut. */
typedef struct cprim_tiled_input {
    cprim_cut full;
    cprim_length length;
    cprim_tiling tiling;     /* in items */
    uint32_t one_tile_items; /* up to here, there is one tile */
    uint32_t extra_items;    /* that the tiles cover past the input's end */
} cprim_tiled_input;

CPRIM_INLINE cprim_cut cprim_cut_input(const cprim_tiled_input *input, uint64_t length)
{
    cprim_cut cut = {length + input->extra_items, input->one_tile_items, 0};
    cut.tiles = cut.items > 0;
    if (cut.items > input->one_tile_items) {
        cut.tile_items = (uint32_t)cprim_tile_size(&input->tiling, cut.items);
        cut.tiles = (uint32_t)cprim_divide_up(cut.items, cut.tile_items);
    }
    return cut;
}

/* All zero under a live count. */
CPRIM_INLINE cprim_cut cprim_known_cut(const cprim_tiled_input *input)
{
    const cprim_cut unknown = {0, 0, 0};
    return input->length.live ? unknown : input->full;
}

#endif
