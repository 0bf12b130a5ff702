/* The lengths of runs or buffers, as both backends read and total them. Host code and kernels both include
 * this. */
#ifndef CPRIM_CORE_LENGTH_VIEW_H
#define CPRIM_CORE_LENGTH_VIEW_H

#include "core/compact_view.h"

/* The most that a length can be, and where totals saturate. It is more than any array holds, and fits a
 * fault. */
#define CPRIM_LONGEST (((uint64_t)1 << 48) - 1)

typedef struct cprim_length_view {
    const void *data;
    uint64_t highest; /* the highest valid length, as stored */
    uint64_t scale;   /* what one stored length counts for */
    bool wide;
} cprim_length_view;

CPRIM_INLINE uint64_t cprim_add_lengths(uint64_t a, uint64_t b)
{
    return cprim_lesser(a + b, CPRIM_LONGEST);
}

/* Reports a total that does not fit the output, and writes it to count if there is one. */
CPRIM_INLINE void cprim_settle_total(uint64_t total, uint64_t capacity, const cprim_count_output *count,
                                     const cprim_fault_sink *faults)
{
    if (total > capacity)
        cprim_report_fault(faults, CPRIM_FAULT_OUTPUT_FULL, total);
    else if (count->data)
        cprim_store_count(count, faults, 0, total);
}

#endif
