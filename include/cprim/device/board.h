/* A board is global memory on which the blocks of one launch post values for each other. This part is plain
 * C, for the host code that provides it. */
#ifndef CPRIM_DEVICE_BOARD_H
#define CPRIM_DEVICE_BOARD_H

#include <stdint.h>

/** Each word that is posted carries the tag. So a board needs no clearing between launches, only a tag
 *  above all that it has held since it was zeroed. The tag is never 0. */
typedef struct cprim_board {
    uint64_t *words; /**< aligned to 32 bytes */
    uint32_t tag;
} cprim_board;

/** The room for one value. Slots that shared a 32-byte sector would slow each other down. */
#define CPRIM_SLOT_BYTES(value_bytes) (((value_bytes) + 15) / 16 * 32)

/** The slots that cprim_for_tiles_in_order and cprim_look_back need. */
#define CPRIM_LOOK_BACK_SLOTS(tiles) ((tiles) + (tiles) / 32 + (tiles) / 1024 + 2)

#endif
