/* Sorting and selecting among signed words that lie in the cache. */
#ifndef CPRIM_CPU_WORDS_H
#define CPRIM_CPU_WORDS_H

#include "backend_cpu/ranks.h"

enum { CPRIM_CPU_FEW_WORDS = 4096 };

/* The bytes that an array of words needs. Networks read up to eight vectors past their words. */
static inline size_t cprim_cpu_word_room(size_t size, size_t count)
{
    return cprim_round_up(size * count, CPRIM_CPU_WIDEST) + 10 * CPRIM_CPU_WIDEST;
}

/* The bytes of a stack for sorting them. Pieces of few words may be abridged twice over, in 12 bytes a word,
 * and then need 4 more for their counters. */
static inline size_t cprim_cpu_stack_room(size_t size, size_t count)
{
    return cprim_cpu_word_room(size, count) +
           cprim_cpu_word_room(28, cprim_lesser(count, CPRIM_CPU_FEW_WORDS));
}

static inline char *cprim_cpu_line_after(char *place)
{
    return place + -(uintptr_t)place % CPRIM_CPU_WIDEST;
}

/* Sorts count words, which lie within bounds. from may be to, or stack, or neither. It may write one vector
 * past to's words. */
typedef void cprim_cpu_word_sort(size_t size, const char *from, char *to, char *stack, size_t count,
                                 cprim_cpu_bounds bounds);
CPRIM_DECLARE_PER_ISA(cprim_cpu_word_sort, cprim_cpu_sort_words);

/* The word of 4 or 8 bytes that a sort would put at this place. to and stack are only used on the way. */
typedef int64_t cprim_cpu_word_selection(size_t size, const char *from, char *to, char *stack, size_t count,
                                         size_t place);
CPRIM_DECLARE_PER_ISA(cprim_cpu_word_selection, cprim_cpu_select_word);

#endif
