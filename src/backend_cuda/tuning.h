/* How work is cut into tiles, apart from the logic that does it. The figures are in tuning_table.h. */
#ifndef CPRIM_CUDA_TUNING_H
#define CPRIM_CUDA_TUNING_H

#include "backend_cuda/driver.h"
#include "backend_cuda/kernels/tiling.h"

typedef struct cprim_sort_tuning {
    cprim_tiling tile, job;  /* in items */
    uint64_t chunks;         /* past this many, chunks take more tiles */
    uint64_t free_buckets;   /* that a sort of any size has room for */
    uint64_t compared_items; /* up to here, each key is compared with every other; at least 1024 */
    uint64_t ranked_items;   /* up to here, each finds its own place */
    uint64_t first_run_shift, most_pass_shift; /* the bits by which that lengthens runs: 7 or 8, and 3 or 4 */
    uint64_t counted_items;                    /* from here on, keys alone of 1 or 2 bytes are counted */
} cprim_sort_tuning;

typedef struct cprim_marking_tuning {
    uint64_t tile_bytes; /* the most, in all arrays */
    uint64_t tiles, fewest_thread_items;
    uint64_t prefetch_bytes; /* how far ahead of the tile being loaded */
    uint64_t one_tile_items; /* up to here, a look-back costs more than it saves */
} cprim_marking_tuning;

typedef struct cprim_histogram_tuning {
    uint64_t cleared_slots; /* the most counts that the kernel clears itself */
    uint64_t cells_per_bin; /* in the guide to given edges */
} cprim_histogram_tuning;

/* Sort and merge by a user's comparator. */
typedef struct cprim_user_order_limits {
    uint64_t thread_items;         /* odd */
    uint64_t thread_bytes;         /* of the registers that those take */
    uint64_t double_run_key_bytes; /* up to here, a block of twice the threads sorts a run of two tiles */
} cprim_user_order_limits;

typedef struct cprim_user_order_tuning {
    cprim_user_order_limits few, many; /* below many_items, and from there on */
    uint64_t many_items;
    uint64_t run_bytes;   /* of shared memory */
    uint64_t team_splits; /* up to this many, several threads search for each split */
} cprim_user_order_tuning;

typedef struct cprim_tuning {
    cprim_user_order_tuning user_order;
    cprim_marking_tuning select, run_length, by_key;
    cprim_sort_tuning sort;
    cprim_histogram_tuning histogram;
    /* In bytes of the widest array. */
    cprim_tiling reduce, rows, ragged, scan, elementwise, difference_in_place;
    cprim_tiling user_difference_in_place; /* whose tiles lie in shared memory twice */
    cprim_tiling segmented_reduce;         /* in steps of the merge path */
    cprim_tiling merge;                    /* in bytes of shared memory */
    cprim_tiling fill;                     /* in vectors */
    uint64_t live_blocks;                  /* the most that a launch over a live count takes */
    uint64_t one_block_reduce_bytes;       /* up to here, gathering totals costs more than it saves */
    uint64_t ragged_steps; /* of the merge path, up to which teams of threads take the segments instead */
    uint64_t
        direct_bytes; /* up to here, a transform loads straight into registers, and not by shared memory */
    uint64_t single_move_items;  /* up to here, a thread of a gather or a scatter moves one item */
    uint64_t longest_row_bytes;  /* that one block reduces, however many rows there are */
    uint64_t split_launch_items; /* from here on, a merge finds its tiles in a launch of its own */
    uint64_t split_launch_tiles; /* the same for a fold of segments that marks them */
    uint64_t topk_unsplit_tiles; /* up to here, a second launch costs a top-k more than it saves */
    uint64_t topk_helpers;       /* the most blocks that share long segments: all resident at once */
    uint64_t topk_owners;        /* with this many segments, warps take the short ones */

    cprim_tiling search;         /* in needles */
    uint64_t search_block_tiles; /* the most that a block takes */
    cprim_tiling expand_group;   /* in runs; the kernel sets the largest */
    uint64_t least_fitted_group; /* that a decode takes to make its groups light */
    uint64_t expand_grain_bytes;
} cprim_tuning;

/* Items of 1, 2, 4 and 8 bytes. Any other takes the next wider one's settings, or the last. */
enum { CPRIM_TUNED_WIDTHS = 4 };

/* is_safe asks for the settings of an unknown GPU. */
void cprim_cuda_choose_tuning(cprim_tuning by_width[CPRIM_TUNED_WIDTHS], const cprim_limits *limits,
                              bool is_safe);

static inline unsigned cprim_tuned_width(size_t item_bytes)
{
    return (item_bytes > 1) + (item_bytes > 2) + (item_bytes > 4);
}

/* At least the tile count of any input up to this size. Unlike the count itself, it never shrinks. */
static inline uint64_t cprim_most_tiles(const cprim_tiling *tiling, uint64_t size)
{
    return cprim_greater(cprim_lesser(cprim_divide_up(size, tiling->smallest), tiling->tiles),
                         cprim_divide_up(size, tiling->largest));
}

#endif
