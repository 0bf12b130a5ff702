/* Live counts, as both backends read them. Host code and kernels both include this. */
#ifndef CPRIM_CORE_LIVE_H
#define CPRIM_CORE_LIVE_H

#include "core/fault.h"

/* An input's length, which may be known only when the work runs. */
typedef struct cprim_length {
    uint64_t capacity; /* with a live count, no more than its type holds */
    const void *live;  /* NULL if the capacity is the length */
    bool wide;
} cprim_length;

/* An invalid live count is reported, and counts as 0. */
CPRIM_INLINE uint64_t cprim_read_length(const cprim_length *length, const cprim_fault_sink *faults)
{
    if (!length->live)
        return length->capacity;
    uint64_t count = cprim_load_index(length->live, length->wide, 0);
    if (count <= length->capacity)
        return count;
    cprim_report_fault(faults, CPRIM_FAULT_LIVE_COUNT, length->capacity);
    return 0;
}

#endif
