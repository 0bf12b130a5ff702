/* The sort of as many items as one thread's cache holds. It works on a desk, the thread's own scratch. */
#ifndef CPRIM_CPU_BATCH_H
#define CPRIM_CPU_BATCH_H

#include "backend_cpu/words.h"

/* Either array of `to` may be from's own. spare_values has room for the values. */
typedef struct cprim_cpu_batch {
    cprim_cpu_items from, to;
    char *spare_values;
    /* Segments that follow each other. Several have no more than CPRIM_CPU_FEW_WORDS items together. */
    const uint32_t *ends;
    size_t segments, kept; /* items, of which there may be fewer unless keys are alone */
    bool relative_indices; /* which count from their segment's start */
} cprim_cpu_batch;

/* Unless keys are alone, a word also holds its item's place. */
static inline size_t cprim_cpu_batch_word_size(const cprim_cpu_layout *layout)
{
    return layout->keys_alone ? cprim_greater(layout->key_size, 4) : 8;
}

static inline size_t cprim_cpu_batch_capacity(const cprim_cpu_layout *layout)
{
    return cprim_cpu_batch_word_size(layout) == 4 ? 1 << 16 : 1 << 15;
}

/* A desk holds the sorted words, the unsorted words of several segments, and a stack. */
static inline size_t cprim_cpu_batch_room(size_t word_size, size_t count)
{
    return cprim_cpu_word_room(word_size, count) +
           cprim_cpu_word_room(word_size, cprim_lesser(count, CPRIM_CPU_FEW_WORDS)) +
           cprim_cpu_stack_room(word_size, count);
}

/* A desk for this many items fits on the stack. */
enum { CPRIM_CPU_TINY = 128, CPRIM_CPU_TINY_ROOM = 10 << 10 };

/* If words have few values, lists their places in stable order, and else returns false. It works in room,
 * which is as large as a stack for them. */
bool cprim_cpu_order_by_groups(size_t word_size, const char *words, size_t count, cprim_cpu_bounds bounds,
                               uint64_t *places, char *room);

typedef void cprim_cpu_batch_sort(const cprim_cpu_layout *layout, const cprim_cpu_batch *batch, char *desk);
CPRIM_DECLARE_PER_ISA(cprim_cpu_batch_sort, cprim_cpu_sort_batch);

#endif
