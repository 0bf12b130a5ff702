/* What the sort's launch plan and kernels share.
 *
 * A large sort splits buckets of keys into up to 256 bins, level by level, until each piece fits one block,
 * and then sorts the pieces on chip. A level is four kernels: plan, count, place and scatter. Work passes
 * between kernels in lists that they fill, so the host never learns what the keys are like. */
#ifndef CPRIM_KERNELS_SORT_ARGS_H
#define CPRIM_KERNELS_SORT_ARGS_H

#include "backend_cuda/kernels/args.h"

constexpr int CPRIM_SORT_THREADS = 512;
constexpr int CPRIM_SORT_THREAD_ITEMS = 16;
constexpr int CPRIM_SORT_TILE = CPRIM_SORT_THREADS * CPRIM_SORT_THREAD_ITEMS; /* at most */
constexpr int CPRIM_SORT_BLOCK_ITEMS = CPRIM_SORT_THREADS * 17; /* the most that a block sorts on chip */
constexpr int CPRIM_SORT_BINS = 256;
constexpr int CPRIM_SORT_CHUNK_TILES = 8; /* at most, so that counts inside a chunk fit 16 bits */
constexpr int CPRIM_SORT_MOST_LEVELS = 5;
constexpr int CPRIM_SORT_RANK_BYTES = 9728;      /* room for cprim_block_rank_storage */
constexpr int CPRIM_SORT_PLAN_BYTES = 34 * 1024; /* room for a sample being sorted */
constexpr int CPRIM_SORT_LEAST_FILL = 2560; /* the mean bin size from which filling bins beats scattering */

/* The word that stands for an item on chip. One-byte keys keep to 32 bits, so their tiles fit any GPU. */
#define CPRIM_SORT_WORD_HAS_SOURCE(key_bytes, stable, divided) ((stable) || ((divided) && (key_bytes) == 8))
#define CPRIM_SORT_WORD_BYTES(key_bytes, stable, divided)                                                    \
    ((key_bytes) > 1 && (key_bytes) + 2 * (stable) + 2 * (divided) > 4 ? 8 : 4)

/* Where items can lie. Each keeps the same range of places in all three. In place, the first two are one. */
typedef enum cprim_sort_buffer { CPRIM_SORT_INPUT, CPRIM_SORT_OUTPUT, CPRIM_SORT_SPARE } cprim_sort_buffer;

/* How a bucket's keys map to bins: by splitters, or else as min((key - base) >> shift, span) * scale >> 23.
 */
typedef struct cprim_sort_map {
    uint64_t base;
    uint32_t span, scale;
    uint16_t bins;
    uint8_t shift;
    bool by_splitters;
} cprim_sort_map;

typedef struct cprim_sort_bucket {
    uint64_t begin, count;
    uint64_t lowest, highest; /* bounds on its keys */
    uint8_t source;
    /* The rest is filled in as its level goes. */
    uint8_t target;
    uint32_t first_chunk, chunks, placed_slices;
} cprim_sort_bucket;

typedef struct cprim_sort_bins {
    uint64_t lowest[CPRIM_SORT_BINS]; /* the least key that each can hold */
    uint64_t begin[CPRIM_SORT_BINS];  /* first each one's count, then its place */
} cprim_sort_bins;

/* How a tile's keys spread over the bins. Below these, the one bin that holds them all. */
enum { CPRIM_SORT_SPREAD = CPRIM_SORT_BINS, CPRIM_SORT_CROWDED };

/* The tiles of a bucket that one block counts. It repeats what scatter needs, to save a round trip. */
typedef struct cprim_sort_chunk {
    uint64_t begin;
    uint32_t count, bucket;
    cprim_sort_map map;
    uint64_t index_origin; /* where indices count from */
    uint8_t source, target;
    uint16_t spread[CPRIM_SORT_CHUNK_TILES];
} cprim_sort_chunk;

typedef struct cprim_sort_counts {
    uint64_t chunk[CPRIM_SORT_BINS]; /* first in the chunk, then in the bucket's chunks before it */
    uint16_t before_tile[CPRIM_SORT_CHUNK_TILES - 1][CPRIM_SORT_BINS]; /* from the second tile on */
} cprim_sort_counts;

typedef enum cprim_sort_job_kind {
    CPRIM_SORT_JOB_SORT,
    CPRIM_SORT_JOB_COPY,
    CPRIM_SORT_JOB_FILL
} cprim_sort_job_kind;

/* A range that one block finishes into the output. */
typedef struct cprim_sort_job {
    uint64_t begin : 48, source : 8, kind : 8;
    uint64_t count;
    uint64_t key; /* to fill with */
} cprim_sort_job;

typedef struct cprim_sort_tallies {
    uint32_t jobs;
    uint32_t chunk_tiles; /* chosen anew under a live count */
    uint32_t has_fault;   /* ranges may then overlap, so nothing more is done */
    struct {
        uint32_t buckets, optional_buckets, chunks;
    } levels[CPRIM_SORT_MOST_LEVELS];
} cprim_sort_tallies;

/* One pass of a small sort: see sort_ranks.cu. */
constexpr int CPRIM_SORT_TEAM_RUNS = 4; /* that a thread searches at once */
typedef struct cprim_sort_ranking {
    const char *keys;
    char *to_keys; /* NULL in the last pass */
    const uint32_t *sources;
    uint32_t *to_sources;
    uint32_t run_items;
    uint32_t padding;     /* a power of two, which the count is rounded up to a multiple of */
    uint32_t block_shift; /* a block takes 2^block_shift items */
    uint32_t originals;   /* the buffer in which the last pass finds them */
} cprim_sort_ranking;

typedef struct cprim_sort_args {
    char *keys[3], *values[3]; /* by buffer. For an argsort, the input has no values: they are its places. */
    cprim_item_shape value;
    uint64_t count;
    cprim_length length; /* without segments */
    cprim_order order;
    uint64_t key_mask; /* of the bits that count, once shifted down by begin_bit */
    uint32_t begin_bit;
    bool keys_are_whole; /* a key gives back its item's bits */
    bool in_place, absolute_indices, is_segmented;
    cprim_sort_ranking ranking;

    cprim_sort_tallies *tallies;   /* NULL if one launch does everything */
    cprim_sort_bucket *buckets[2]; /* of even and odd levels */
    cprim_sort_bins *bins;
    cprim_sort_chunk *chunks;
    cprim_sort_counts *counts;
    cprim_sort_job *jobs;
    /* A bucket under sure_bucket_items may find its list full, and is then left to one block. */
    uint64_t sure_bucket_items;
    uint32_t optional_buckets, most_buckets, most_chunks, most_jobs;

    uint32_t level, levels;
    uint32_t tile_items, chunk_tiles;
    uint32_t block_items;          /* the most that a block sorts on chip */
    uint32_t job_items, bin_items; /* what jobs and bins aim at */
    uint32_t room_bytes;           /* shared memory for a tile of keys, and later of values */
    uint32_t values_offset;        /* of a room of their own in scatter, or 0 if there is none */

    uint32_t window_items;
    uint64_t *segments_before; /* each window, or NULL if its block searches for itself */
    cprim_segment_view segments;
    cprim_fault_sink faults;
    uint32_t aimed_chunks;
} cprim_sort_args;

CPRIM_INLINE uint32_t cprim_sort_chunk_tiles(const cprim_sort_args *args, uint64_t count)
{
    uint64_t tiles = cprim_divide_up(count, (uint64_t)args->aimed_chunks * args->tile_items);
    return (uint32_t)cprim_lesser(cprim_greater(tiles, 1), CPRIM_SORT_CHUNK_TILES);
}

#endif
