/* The arguments of the kernels that mark items: select, partition, unique, run-length encode and by-key. */
#ifndef CPRIM_KERNELS_COMPACT_ARGS_H
#define CPRIM_KERNELS_COMPACT_ARGS_H

#include "backend_cuda/kernels/args.h"

/* A warp takes its run of a tile in rounds. A thread's marks in a round are the bits of one word. */
constexpr int CPRIM_MOST_THREAD_ITEMS = 31;
constexpr int CPRIM_MOST_ROUNDS = 4;

/* An input whose tiles wait in shared memory. A launch may take only a slice of each item, if it has one to
 * a tile. */
typedef struct cprim_staged_array {
    const char *items; /* NULL if the launch does not need it, or computes it */
    uint64_t pitch;
    uint32_t bytes;                         /* of an item or its slice */
    uint32_t offset;                        /* of its room in shared memory */
    uint32_t unit_bytes, units, reciprocal; /* how an item moves; the last is 2^32 / units, rounded up */
} cprim_staged_array;

constexpr int CPRIM_STAGED_ARRAYS = 3;

typedef struct cprim_marking_args {
    cprim_length length;
    cprim_board board;
    uint32_t tile_items;
    uint32_t thread_items; /* in a round: odd, to spread threads over the banks */
    uint32_t rounds;
    uint32_t tiles_ahead; /* the tile this much higher is asked into L2 */
    uint32_t array_count;
    bool finds_runs; /* of array 0, whose tile then comes with its neighbours */
    cprim_staged_array arrays[CPRIM_STAGED_ARRAYS];
    cprim_order order;
    cprim_count_output count;
    cprim_fault_sink faults;
    uint32_t computed_array; /* CPRIM_STAGED_ARRAYS if there is none */
} cprim_marking_args;

/* Array 0 has the items. Array 1 has their values, or else arrays 1 and 2 have the flags of the two tests. */
typedef struct cprim_select_args {
    cprim_marking_args marking;
    uint8_t tests[2];
    uint8_t parts;
    uint8_t moved_arrays; /* 2 with values, and then there is one part */
    bool is_joint;        /* the parts follow each other, at places that the launch before has counted */
    bool wide_indices;
    cprim_input_arg values[2]; /* to compare with */
    char *outs[3];             /* by part, or else by array; NULL ones are left out */
    uint64_t rooms[3];         /* by part */
    void *indices;
} cprim_select_args;

typedef struct cprim_run_length_args {
    cprim_marking_args marking;
    bool repeats_only, wide_offsets;
    void *out, *offsets;
    cprim_count_output lengths;
    uint64_t room;
} cprim_run_length_args;

/* The last three are for users' operators and computed inputs: stored numbers have kernels of their own. */
typedef enum cprim_fold_task {
    CPRIM_REDUCE_RUNS,
    CPRIM_SCAN_RUNS,
    CPRIM_SCAN_SEGMENTS,
    CPRIM_REDUCE_SEGMENTS,
    CPRIM_SCAN_WHOLE,
    CPRIM_REDUCE_WHOLE
} cprim_fold_task;

/* The segments that end in a stretch of their merge path, and its items. */
typedef struct cprim_stretch {
    uint64_t first, last, begin, end;
} cprim_stretch;

/* Array 0 has the keys, if there are any, and array 1 the values. */
typedef struct cprim_by_key_args {
    cprim_marking_args marking;
    uint32_t results_offset; /* in shared memory; 0 if results replace the values there */
    uint8_t task;
    bool has_gaps, with_total;
    char *out_keys;
    uint64_t room;
    cprim_stretch *stretches; /* of each tile, from the launch before; or NULL if each block finds its own */
    uint32_t stretch_count;
    cprim_fold_args fold;
} cprim_by_key_args;

#endif
