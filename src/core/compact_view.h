/* Conditions and counts, as both backends read and write them. Host code and kernels both include this. */
#ifndef CPRIM_CORE_COMPACT_VIEW_H
#define CPRIM_CORE_COMPACT_VIEW_H

#include "core/fault.h"

/* Every comparison with a value asks whether an order key lies in one range. */
typedef struct cprim_key_range {
    uint64_t low,
        span; /* an item passes if (key - low <= span) != is_negated, in any width that holds the keys */
    bool is_negated;
} cprim_key_range;

/* highest is the key with all of an item's bits set. */
CPRIM_INLINE cprim_key_range cprim_passing_keys(unsigned test, uint64_t key, uint64_t highest)
{
    bool from_lowest = test == CPRIM_LESS_EQUAL || test == CPRIM_GREATER;
    bool to_highest = test == CPRIM_GREATER_EQUAL || test == CPRIM_LESS;
    cprim_key_range range = {from_lowest ? 0 : key,
                             from_lowest  ? key
                             : to_highest ? highest - key
                                          : 0,
                             test == CPRIM_NOT_EQUAL || test == CPRIM_LESS || test == CPRIM_GREATER};
    return range;
}

/* An output of counts or lengths. */
typedef struct cprim_count_output {
    void *data;
    uint64_t highest;
    bool wide;
} cprim_count_output;

CPRIM_INLINE void cprim_store_count(const cprim_count_output *out, const cprim_fault_sink *faults, uint64_t i,
                                    uint64_t count)
{
    if (count > out->highest)
        cprim_report_fault(faults, CPRIM_FAULT_COUNT_WIDTH, count);
    cprim_store_index(out->data, out->wide, i, count);
}

#endif
