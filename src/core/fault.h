/* How a backend reports invalid data: one word that the host reads once the work is done. Host code and
 * kernels both include this. */
#ifndef CPRIM_CORE_FAULT_H
#define CPRIM_CORE_FAULT_H

#include "core/item.h"

typedef enum cprim_fault_kind {
    CPRIM_FAULT_SEGMENT = 1, /* position: the segment */
    CPRIM_FAULT_INDEX,       /* position: in the index array */
    CPRIM_FAULT_INDEX_WIDTH, /* position: the segment */
    CPRIM_FAULT_SEGMENT_B,   /* position: the segment of needles */
    CPRIM_FAULT_LENGTH,      /* position: the run or buffer */
    CPRIM_FAULT_POINTER,     /* position: the buffer */
    CPRIM_FAULT_BOUNDS,      /* of a histogram; no position */
    CPRIM_FAULT_EDGES,       /* position: the bin */
    CPRIM_FAULT_LIVE_COUNT,  /* position: the capacity */
    CPRIM_FAULT_COUNT_WIDTH, /* position: the count */
    CPRIM_FAULT_OUTPUT_FULL  /* position: the number of results */
} cprim_fault_kind;

enum { CPRIM_FAULT_KIND_SHIFT = 48, CPRIM_FAULT_PRIMITIVE_SHIFT = 56 };

typedef struct cprim_fault_sink {
    uint64_t *word;
    uint64_t primitive;
} cprim_fault_sink;

/* Of several faults, any one is kept. */
CPRIM_INLINE void cprim_report_fault(const cprim_fault_sink *sink, cprim_fault_kind kind, uint64_t position)
{
    uint64_t fault =
        sink->primitive << CPRIM_FAULT_PRIMITIVE_SHIFT | (uint64_t)kind << CPRIM_FAULT_KIND_SHIFT | position;
#if defined(__CUDACC__) || defined(__HIP__)
    *(volatile uint64_t *)sink->word = fault;
#else
    __atomic_store_n(sink->word, fault, __ATOMIC_RELAXED);
#endif
}

#endif
