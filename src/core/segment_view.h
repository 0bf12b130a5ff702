/* The three forms of segments behind one reader, and where a reduction by segment puts its results. Host code
 * and kernels both include this. */
#ifndef CPRIM_CORE_SEGMENT_VIEW_H
#define CPRIM_CORE_SEGMENT_VIEW_H

#include "core/fault.h"

typedef struct cprim_segment_view {
    const void *begins, *ends; /* both NULL for rows */
    uint64_t count;
    uint64_t row_length, row_pitch;
    uint64_t limit; /* the highest valid offset */
    bool wide;
    bool has_gaps; /* a begin is stored apart from the end before it, so the two may disagree */
} cprim_segment_view;

/* Both are as stored, and may be invalid. */
CPRIM_INLINE uint64_t cprim_segment_begin(const cprim_segment_view *view, uint64_t segment)
{
    return view->begins ? cprim_load_index(view->begins, view->wide, segment) : segment * view->row_pitch;
}

CPRIM_INLINE uint64_t cprim_segment_end(const cprim_segment_view *view, uint64_t segment)
{
    return view->begins ? cprim_load_index(view->ends, view->wide, segment)
                        : segment * view->row_pitch + view->row_length;
}

CPRIM_INLINE bool cprim_segment_overlaps_previous(const cprim_segment_view *view, uint64_t segment,
                                                  uint64_t begin)
{
    return view->has_gaps && segment > 0 && begin < cprim_load_index(view->ends, view->wide, segment - 1);
}

CPRIM_INLINE bool cprim_segment_is_valid(const cprim_segment_view *view, uint64_t segment, uint64_t begin,
                                         uint64_t end)
{
    return begin <= end && end <= view->limit && !cprim_segment_overlaps_previous(view, segment, begin);
}

/* The outputs of argmin and argmax. */
typedef struct cprim_index_output {
    void *indices, *keys;
    uint64_t highest; /* the highest index that fits and does not read as -1 */
    bool wide, absolute;
} cprim_index_output;

/* Writes a segment's index. found counts from the array's start, and is CPRIM_NO_INDEX for an empty segment.
 */
CPRIM_INLINE void cprim_store_found_index(const cprim_index_output *out, const cprim_fault_sink *faults,
                                          uint64_t segment, uint64_t begin, uint64_t found)
{
    if (found != CPRIM_NO_INDEX) {
        found -= out->absolute ? 0 : begin;
        if (found > out->highest)
            cprim_report_fault(faults, CPRIM_FAULT_INDEX_WIDTH, segment);
    }
    cprim_store_index(out->indices, out->wide, segment, found);
}

#endif
