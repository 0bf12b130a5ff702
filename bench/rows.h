/* The scoreboard. The driver and every file of peers include this list, each with its own ROW:
 *
 *   ROW(primitive, item type, output or value type, operator, shapes, sizes, flags, target)
 *
 * A line runs each of its shapes at each of its sizes. A target is the percentage of the limit that the
 * line must reach on the GPU at its largest size, while keeping up with the fastest peer. Targets for
 * speed-ups are in report.c. */
// clang-format off
ROW(reduce, U8,  U8,  SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(reduce, U16, U16, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(reduce, U32, U32, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 97)
ROW(reduce, U64, U64, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(reduce, F32, F32, SUM, BIT(UNIFORM), EVERY_SIZE, BACK_TO_BACK, 97)
ROW(reduce, F64, F64, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(reduce, I32, I64, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(reduce, F32, F32, MIN, BIT(NORMAL),  EVERY_SIZE, 0, 0)
ROW(reduce, U32, U32, XOR, BIT(UNIFORM), EVERY_SIZE, 0, 0)

ROW(argmin, U8,  I64, DEFAULT_OP, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(argmin, F32, I64, DEFAULT_OP, BIT(NORMAL),  EVERY_SIZE, BACK_TO_BACK, 0)
ROW(argmin, I64, I64, DEFAULT_OP, BIT(UNIFORM), EVERY_SIZE, 0, 0)

#define SCAN_ROWS(scan) \
    ROW(scan, U8,  U8,  SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0) \
    ROW(scan, U16, U16, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0) \
    ROW(scan, U32, U32, SUM, BIT(UNIFORM), EVERY_SIZE, BACK_TO_BACK, 93) \
    ROW(scan, U64, U64, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0) \
    ROW(scan, F32, F32, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 93) \
    ROW(scan, F64, F64, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0) \
    ROW(scan, I32, I64, SUM, BIT(UNIFORM), EVERY_SIZE, 0, 0) \
    ROW(scan, F32, F32, MIN, BIT(NORMAL),  EVERY_SIZE, 0, 0) \
    ROW(scan, U32, U32, XOR, BIT(UNIFORM), EVERY_SIZE, 0, 0)
SCAN_ROWS(inclusive_scan)
SCAN_ROWS(exclusive_scan)

ROW(adjacent_difference, U8,  U8,  SUBTRACT, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(adjacent_difference, U16, U16, SUBTRACT, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(adjacent_difference, U32, U32, SUBTRACT, BIT(UNIFORM), EVERY_SIZE, BACK_TO_BACK, 97)
ROW(adjacent_difference, U64, U64, SUBTRACT, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(adjacent_difference, F32, F32, SUBTRACT, BIT(NORMAL),  EVERY_SIZE, 0, 97)
ROW(adjacent_difference, U32, U32, SUBTRACT, BIT(UNIFORM), EVERY_SIZE, IN_PLACE, 0)

ROW(sort, U8,  U8,  DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, 0, 0)
ROW(sort, U16, U16, DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, 0, 0)
ROW(sort, U32, U32, DEFAULT_OP, KEY_SHAPES,  EVERY_SIZE, 0, 0)
ROW(sort, U64, U64, DEFAULT_OP, KEY_SHAPES,  EVERY_SIZE, 0, 0)
ROW(sort, F32, F32, DEFAULT_OP, BIT(NORMAL), EVERY_SIZE, 0, 0)
ROW(sort, F64, F64, DEFAULT_OP, BIT(NORMAL), EVERY_SIZE, 0, 0)

ROW(sort_pairs, U16, U32, DEFAULT_OP, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(sort_pairs, U32, U32, DEFAULT_OP, KEY_SHAPES,   EVERY_SIZE, 0, 0)
ROW(sort_pairs, U64, U64, DEFAULT_OP, KEY_SHAPES,   EVERY_SIZE, 0, 0)
ROW(sort_pairs, F32, U32, DEFAULT_OP, BIT(NORMAL),  EVERY_SIZE, 0, 0)

ROW(argsort, U32, I32, DEFAULT_OP, BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(argsort, F32, I32, DEFAULT_OP, BIT(NORMAL),  EVERY_SIZE, 0, 0)

ROW(segmented_sort, U32, U32, DEFAULT_OP, RAGGED_SHAPES | ROW_SHAPES, BIT(20) | BIT(25), 0, 0)
ROW(segmented_sort, U32, U32, DEFAULT_OP, BIT(EIGHT_ROWS), BIT(21), 0, 0)
ROW(segmented_sort_pairs, F32, U32, DEFAULT_OP, BIT(MEAN_32) | BIT(MEAN_500) | BIT(POWER_LAW) | BIT(ROWS_2048),
    BIT(20) | BIT(25), 0, 0)
ROW(segmented_sort_pairs, F32, U32, DEFAULT_OP, BIT(EIGHT_ROWS), BIT(21), 0, 0)

ROW(topk, F32, I32, DEFAULT_OP, BIT(NORMAL),  EVERY_SIZE, TOP(1),    0)
ROW(topk, F32, I32, DEFAULT_OP, BIT(NORMAL),  EVERY_SIZE, TOP(100),  0)
ROW(topk, F32, I32, DEFAULT_OP, BIT(NORMAL),  EVERY_SIZE, TOP(2048), 0)
ROW(topk, U32, I32, DEFAULT_OP, BIT(UNIFORM), EVERY_SIZE, TOP(100),  0)

ROW(merge, U8,  U8,  DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, 0, 0)
ROW(merge, U16, U16, DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, 0, 0)
ROW(merge, U32, U32, DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, BACK_TO_BACK, 0)
ROW(merge, U64, U64, DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, 0, 0)

ROW(merge_pairs, U8,  U8,  DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, 0, 0)
ROW(merge_pairs, U16, U16, DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, 0, 0)
ROW(merge_pairs, U32, U32, DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, BACK_TO_BACK, 90)
ROW(merge_pairs, U64, U64, DEFAULT_OP, BIT(UNIFORM) | BIT(LOW_ENTROPY), EVERY_SIZE, 0, 0)
ROW(merge_pairs, F32, U32, DEFAULT_OP, BIT(NORMAL),                     EVERY_SIZE, 0, 90)

ROW(segmented_reduce, F32, F32, SUM, RAGGED_SHAPES | ROW_SHAPES, BIT(16) | BIT(20) | BIT(25), 0, 70)
ROW(segmented_reduce, I64, I64, SUM, RAGGED_SHAPES | ROW_SHAPES, BIT(16) | BIT(20) | BIT(25), 0, 70)
ROW(segmented_reduce, F32, F32, SUM, BIT(MEAN_32), BIT(12), BACK_TO_BACK, 0)
ROW(segmented_argmin, F32, I32, DEFAULT_OP, RAGGED_SHAPES, BIT(16) | BIT(25), 0, 0)

#define WIDTH_ROWS(primitive, op, shapes, flags) \
    ROW(primitive, U8,  U8,  op, shapes, EVERY_SIZE, flags, 0) \
    ROW(primitive, U16, U16, op, shapes, EVERY_SIZE, flags, 0) \
    ROW(primitive, U32, U32, op, shapes, EVERY_SIZE, flags, 90) \
    ROW(primitive, U64, U64, op, shapes, EVERY_SIZE, flags, 90)
WIDTH_ROWS(select, DEFAULT_OP, KEPT_SHAPES, 0)
WIDTH_ROWS(select, DEFAULT_OP, BIT(HALF_KEPT), FLAGGED)
ROW(select, U32, U32, DEFAULT_OP, BIT(FEW_KEPT) | BIT(MOST_KEPT), EVERY_SIZE, FLAGGED, 90)
ROW(select, F32, F32, DEFAULT_OP, BIT(HALF_KEPT), EVERY_SIZE, BACK_TO_BACK, 90)
WIDTH_ROWS(partition,  DEFAULT_OP, BIT(HALF_KEPT), 0)
WIDTH_ROWS(partition,  DEFAULT_OP, BIT(HALF_KEPT), ONE_OUTPUT)
WIDTH_ROWS(partition3, DEFAULT_OP, BIT(HALF_KEPT), 0)
WIDTH_ROWS(unique,        DEFAULT_OP, RUN_SHAPES, 0)
WIDTH_ROWS(unique_by_key, DEFAULT_OP, RUN_SHAPES, 0)

ROW(run_length_encode, U8,  I32, DEFAULT_OP, RUN_SHAPES, EVERY_SIZE, 0, 0)
ROW(run_length_encode, U16, I32, DEFAULT_OP, RUN_SHAPES, EVERY_SIZE, 0, 0)
ROW(run_length_encode, U32, I32, DEFAULT_OP, RUN_SHAPES, EVERY_SIZE, BACK_TO_BACK, 90)
ROW(run_length_encode, U64, I32, DEFAULT_OP, RUN_SHAPES, EVERY_SIZE, 0, 90)

#define BY_KEY_ROWS(primitive) \
    ROW(primitive, U8,  U8,  SUM, RUN_SHAPES, EVERY_SIZE, 0, 0) \
    ROW(primitive, U16, U16, SUM, RUN_SHAPES, EVERY_SIZE, 0, 0) \
    ROW(primitive, U32, F32, SUM, RUN_SHAPES, EVERY_SIZE, BACK_TO_BACK, 90) \
    ROW(primitive, U64, U64, SUM, RUN_SHAPES, EVERY_SIZE, 0, 90)
BY_KEY_ROWS(reduce_by_key)
BY_KEY_ROWS(scan_by_key)

ROW(segmented_scan, F32, F32, SUM, RAGGED_SHAPES | ROW_SHAPES, BIT(20) | BIT(25) | BIT(28), 0, 70)
ROW(segmented_scan, I64, I64, SUM, RAGGED_SHAPES | ROW_SHAPES, BIT(20) | BIT(25) | BIT(28), 0, 70)

ROW(transform, U8,  U8,  SUM,     BIT(UNIFORM), EVERY_SIZE, 0, 0)
ROW(transform, F32, F32, SUM,     BIT(NORMAL),  EVERY_SIZE, BACK_TO_BACK, 0)
ROW(transform, F64, F64, PRODUCT, BIT(NORMAL),  EVERY_SIZE, 0, 0)
ROW(transform, I32, F32, CONVERT, BIT(UNIFORM), EVERY_SIZE, 0, 0)

ROW(fill, U8,  U8,  DEFAULT_OP, BIT(ALL_EQUAL), EVERY_SIZE, 0, 0)
ROW(fill, U32, U32, DEFAULT_OP, BIT(ALL_EQUAL), EVERY_SIZE, BACK_TO_BACK, 0)
ROW(iota, U32, U32, DEFAULT_OP, BIT(SORTED),    EVERY_SIZE, BACK_TO_BACK, 0)
ROW(iota, I64, I64, DEFAULT_OP, BIT(SORTED),    EVERY_SIZE, 0, 0)

ROW(gather,  U32, U32, DEFAULT_OP, BIT(SORTED) | BIT(SHUFFLED), EVERY_SIZE, BACK_TO_BACK, 0)
ROW(gather,  F64, F64, DEFAULT_OP, BIT(SHUFFLED),               EVERY_SIZE, 0, 0)
ROW(scatter, U32, U32, DEFAULT_OP, BIT(SORTED) | BIT(SHUFFLED), EVERY_SIZE, BACK_TO_BACK, 0)

#define USER_SUM_ROWS(primitive) \
    ROW(primitive, U32, U32, USER_OP, BIT(UNIFORM), EVERY_SIZE, 0, 0) \
    ROW(primitive, U64, U64, USER_OP, BIT(UNIFORM), EVERY_SIZE, 0, 0) \
    ROW(primitive, F32, F32, USER_OP, BIT(UNIFORM), EVERY_SIZE, BACK_TO_BACK, 0)
USER_SUM_ROWS(user_reduce)
USER_SUM_ROWS(user_scan)
USER_SUM_ROWS(sum_overhead)
USER_SUM_ROWS(scan_overhead)
ROW(struct_reduce,    U64, U64, USER_OP,    BIT(UNIFORM),   EVERY_SIZE, 0, 0)
ROW(struct_scan,      U64, U64, USER_OP,    BIT(UNIFORM),   EVERY_SIZE, 0, 0)
ROW(user_select,      U32, U32, DEFAULT_OP, BIT(HALF_KEPT), EVERY_SIZE, 0, 0)
ROW(user_partition,   U32, U32, DEFAULT_OP, BIT(HALF_KEPT), EVERY_SIZE, 0, 0)
ROW(user_unique,      U32, U32, DEFAULT_OP, BIT(RUNS_OF_8), EVERY_SIZE, 0, 0)
ROW(transform_reduce, U32, U32, SUM,        BIT(UNIFORM),   EVERY_SIZE, 0, 0)
ROW(dot,              U32, U32, SUM,        BIT(UNIFORM),   EVERY_SIZE, 0, 0)
ROW(dot,              F64, F64, SUM,        BIT(UNIFORM),   EVERY_SIZE, 0, 0)
ROW(spmv, F32, F32, SUM, BIT(POWER_LAW) | BIT(BANDED), BIT(16) | BIT(20) | BIT(25), 0, 0)
// clang-format on
