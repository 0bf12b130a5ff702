/* What the launch plans of top-k pass to its kernels. */
#ifndef CPRIM_KERNELS_TOPK_ARGS_H
#define CPRIM_KERNELS_TOPK_ARGS_H

#include "backend_cuda/kernels/args.h"

constexpr int CPRIM_TOPK_THREADS = 512;
constexpr int CPRIM_TOPK_POOL = 4096;                    /* the entries that a block holds */
constexpr int CPRIM_TOPK_POOLED_K = CPRIM_TOPK_POOL / 2; /* up to here, a pool has room for newcomers */
constexpr int CPRIM_TOPK_SHORT = 256;                    /* the longest segment that a warp takes */
constexpr int CPRIM_TOPK_SHORT_SEGMENTS = 32;            /* that a block takes */
constexpr int CPRIM_TOPK_DIGIT_BITS = 11;
constexpr int CPRIM_TOPK_DIGITS = 1 << CPRIM_TOPK_DIGIT_BITS;

/* An entry's index has 32 bits, of which tiles that overhang the segment need some. */
#define CPRIM_TOPK_POOLED_LENGTH (UINT32_MAX - (1 << 16))

#define CPRIM_TOPK_ENTRY_BYTES(key_bytes) ((key_bytes) == 8 ? 12 : 8)
#define CPRIM_TOPK_TILE_ITEMS(key_bytes) (CPRIM_TOPK_THREADS * ((key_bytes) == 8 ? 8 : 16))
#define CPRIM_TOPK_PASSES(key_bytes) ((8 * (key_bytes) + CPRIM_TOPK_DIGIT_BITS - 1) / CPRIM_TOPK_DIGIT_BITS)

/* The candidates that each part of a split segment hands on: its share of k, and a margin that shuffled keys
 * use up in about one part in a million. */
CPRIM_INLINE uint32_t cprim_topk_quota(uint32_t k, uint32_t whole_tiles, uint32_t parts)
{
    uint32_t share = k * ((whole_tiles + parts) / parts) / whole_tiles + 1, root = 1;
    while (root * root < share)
        root++;
    return (uint32_t)cprim_lesser(share + 4 * root + 4, k);
}

/* The parts of a row that is worth splitting, given room for this many. Tiles start on a line, so a row may
 * touch one more. */
CPRIM_INLINE uint32_t cprim_topk_row_parts(uint64_t length, uint32_t tile_items, uint64_t most)
{
    return (uint32_t)cprim_lesser(cprim_divide_up(length, tile_items) + 1, most);
}

/* How far a radix select has come in one part of a segment. */
typedef struct cprim_topk_search {
    uint64_t prefix;     /* the digits of the last winner's key that are known, then zeros */
    uint64_t wanted;     /* winners among the segment's keys with those digits */
    uint64_t less, ties; /* the part's keys with lower digits, and with the same */
} cprim_topk_search;

typedef struct cprim_topk_args {
    const void *keys, *values;
    void *out_values;
    cprim_index_output out;
    uint64_t k;
    cprim_order order;
    cprim_item_shape value;
    cprim_segment_view segments;
    cprim_fault_sink faults;

    /* A long segment is split into parts, each with a helper block. The rest have only their owner block. */
    uint64_t helper_spacing; /* with offsets: a segment gets a helper for each multiple of this inside it */
    uint32_t row_parts;      /* with rows */
    uint32_t helper_blocks;  /* come first in this launch */
    bool skips_short;        /* warps have dealt with those segments */
    bool unsorted;

    void *candidates; /* room for k entries a helper */
    uint32_t row_quota;

    /* For a radix select. */
    bool has_wide_winners;
    uint32_t pass, total_tables;
    cprim_topk_search *searches; /* one a helper */
    uint32_t *part_counts;       /* a table of digits a helper */
    uint64_t *total_counts;      /* a table of digits for each pass of a split segment, zero at first */
    void *winner_keys, *winner_indices;
    uint64_t winner_pitch; /* between two segments' winners, or 0 if each starts where its segment does */
    uint64_t *winner_begins, *winner_ends; /* written for a sort, if not NULL */

    uint32_t longest_unsplit; /* for a live count */
    cprim_length length;      /* without segments */
} cprim_topk_args;

#endif
