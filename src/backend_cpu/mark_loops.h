/* The inner loops of compaction. Marks are a bit for each item, 64 to a word, and the last word's spare bits
 * are zero. */
#ifndef CPRIM_CPU_MARK_LOOPS_H
#define CPRIM_CPU_MARK_LOOPS_H

#include "backend_cpu/backend.h"

typedef struct cprim_cpu_mark_loops {
    /* Marks the items whose order keys lie in the range. */
    void (*test)(uint64_t *marks, const void *items, cprim_type type, size_t n, const cprim_key_range *range);
    /* Marks those that differ from the next, so it reads n + 1. */
    void (*changes)(uint64_t *marks, const void *items, cprim_type type, size_t n);
    size_t (*count)(const uint64_t *marks, size_t n);
    /* Copies the marked items, of any size, and returns their number. While it has room for them, it may
     * write more. to may lie at or before from. It prefetches as many bytes from `ahead`, which may be
     * anywhere. */
    size_t (*keep)(void *to, size_t room, const void *from, size_t size, const uint64_t *marks, size_t n,
                   uintptr_t ahead);
    /* Lists first + i for each marked i, and returns their number. It may write n, rounded up to a word's. */
    size_t (*list)(uint32_t *to, uint32_t first, const uint64_t *marks, size_t n);
    /* to[i] = base + list[i] - minus[i], as 32- or 64-bit integers. minus may be NULL. */
    void (*store_numbers)(void *to, bool wide, uint64_t base, const uint32_t *list, const uint32_t *minus,
                          size_t n);
} cprim_cpu_mark_loops;

CPRIM_DECLARE_PER_ISA(const cprim_cpu_mark_loops, cprim_cpu_mark_loops);

#endif
