/* What the kernels that check the building blocks share with the program that runs them. */
#ifndef TESTS_DEVICE_CHECKS_H
#define TESTS_DEVICE_CHECKS_H

#include <cprim/device/board.h>

/* X(kernel, blocks, what it checks). Look-back gets enough blocks to cross two spans. */
#define BLOCK_CHECKS(X)                                                                                      \
    X(check_warp, 1, "warp reduce and scans keep their operands in order")                                   \
    X(check_block, 1, "block reduce, and scans with a running prefix")                                       \
    X(check_load_store, 1, "each load and store, guarded and at every alignment")                            \
    X(check_load_async, 1, "asynchronous loads of any range")                                                \
    X(check_adjacent, 1, "adjacent differences, and head and tail flags")                                    \
    X(check_merge_path, 1, "merge-path searches")                                                            \
    X(check_merge_sort, 1, "merge sort of words, with and without a bound on their disorder")                \
    X(check_radix_sort, 1, "stable ranking and radix sort")                                                  \
    X(check_look_back, 2100, "look-back")

constexpr int CHECK_THREADS = 384;
constexpr int CHECK_SHARED_BYTES = 28672;
constexpr int CHECK_MEMORY_BYTES = 1 << 17;

typedef struct check_tally {
    uint32_t passed, first_failed_line;
} check_tally;

typedef struct check_args {
    check_tally *tallies; /* one for each thread, zeroed */
    char *memory;         /* CHECK_MEMORY_BYTES, zeroed */
    uint32_t seed;
} check_args;

#endif
