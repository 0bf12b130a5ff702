#include "backend_cuda/tuning.h"

#define KB UINT64_C(1024)

const cprim_tuning cprim_cuda_tuning = {
    .marking = {.roomy_tile_bytes = 62 * KB,
                .tile_bytes = 34 * KB,
                .tiles = 264,
                .fewest_thread_items = 3,
                .one_tile_items = 2048,
                .prefetch_bytes = 6144 * KB,
                .split_launch_tiles = 1024},
    .sort = {.tile = {2048, 8192, 264}, .job = {1088, 8704, 264}, .chunks = 528, .free_buckets = 1024},
    .histogram = {.cleared_slots = 16384, .cells_per_bin = 8},
    .reduce = {16 * KB, 128 * KB, 1024},
    .rows = {4 * KB, 16 * KB, 1024},
    .scan = {4 * KB, 40 * KB, 256},
    .elementwise = {4 * KB, 8 * KB, 512},
    .difference_in_place = {4 * KB, 32 * KB, 512},
    .user_difference_in_place = {4 * KB, 24 * KB, 512},
    .segmented_reduce = {2048, 1 << 19, 528},
    .merge = {4 * KB, 40 * KB, 512},
    .fill = {256, 4096, 1024},
    .live_blocks = 1056,
    .one_block_reduce_bytes = 32 * KB,
    .longest_row_bytes = 1024 * KB,
    .split_launch_items = 1 << 23,
    .topk_unsplit_tiles = 2,
    .topk_helpers = 264,
    .topk_owners = 528,
};
