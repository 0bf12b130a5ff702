/* What the histogram's plan passes to its kernels. */
#ifndef CPRIM_KERNELS_HISTOGRAM_ARGS_H
#define CPRIM_KERNELS_HISTOGRAM_ARGS_H

#include "backend_cuda/kernels/args.h"
#include "core/bins.h"

constexpr int CPRIM_HISTOGRAM_THREADS = 1024;
constexpr int CPRIM_PACKET_BYTES = 16;
constexpr int CPRIM_BYTE_VALUES = 256;
constexpr int CPRIM_CACHE_BITS = 12;

/* How a block counts in shared memory. A slot is a bin of a channel; one more takes what is not counted. */
typedef enum cprim_tally_kind {
    CPRIM_TALLY_WORDS,  /* 32 bits for each slot */
    CPRIM_TALLY_HALVES, /* 16 bits for each slot, whose corrections may take a count past its final value */
    CPRIM_TALLY_CACHE   /* some frequent slots, while the rest go straight to the output */
} cprim_tally_kind;

/* Threads take packets in turn, row after row. Rows and blocks hold whole cycles of the channels, so that a
 * thread's packets all start with the same channel. */
typedef struct cprim_sample_walk {
    const void *in;
    cprim_length length;
    uint64_t row_length, row_pitch; /* without rows, the pitch is 0 */
    uint64_t padded_length;         /* a whole number of packets */
    uint64_t column_step, step; /* from a thread's packet to its next, if that passes no further row end */
    uint32_t width;             /* the threads of a block that take packets */
    uint32_t channels, active_channels;
    bool is_plain; /* aligned, and without rows */
} cprim_sample_walk;

typedef struct cprim_histogram_args {
    cprim_sample_walk walk;
    cprim_bin_rule rule;
    const cprim_bin_rule *stored_rule; /* takes its place if the bounds lie on the device */
    cprim_count_output counts;
    cprim_fault_sink faults;
    cprim_board board;
    uint32_t slots;
    uint32_t table_bins, table_shift, cells; /* each bin of the edges' table spans 2^shift of the rule's */
    uint32_t copies;                         /* of each counter of a byte's value: a power of two */
    /* In shared memory, the tally comes first. What lies before the bars starts as zeros. */
    uint32_t bytes_offset, bars_offset, guide_offset;
    uint8_t tally;
    bool clears_counts, may_overflow;
    /* For bytes: the tables of four samples in a row, a byte each, by the first one's place in the channels.
     */
    uint32_t byte_tables[CPRIM_MOST_CHANNELS + 12];
} cprim_histogram_args;

typedef struct cprim_bounds_args {
    cprim_bin_rule rule, *stored_rule;
    cprim_input_arg low, high;
    uint8_t low_type, high_type;
    cprim_fault_sink faults;
} cprim_bounds_args;

#endif
