/* The scoreboard. The driver and every file of peers include this list, each with its own ROW:
 *
 *   ROW(primitive, item type, output or value type, operator, shapes, sizes, flags, target)
 *
 * A line runs each of its shapes at each of its sizes. A target is the percentage of the limit that the
 * line must reach on the GPU at its largest size, while keeping up with the fastest peer. */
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
// clang-format on
