/* The merge path of segment ends and the items from the first begin to the last end. Equal stretches of it
 * are equal work, whatever the segments' lengths. */
#ifndef CPRIM_KERNELS_SEGMENT_PATH_CUH
#define CPRIM_KERNELS_SEGMENT_PATH_CUH

#include <cprim/device/merge_path.cuh>

#include "backend_cuda/kernels/compact_args.h"
#include "backend_cuda/kernels/kernel.cuh"

/* Only invalid offsets put either pair out of order. */
CPRIM_DEVICE bool is_sound(const cprim_stretch &stretch)
{
    return stretch.first <= stretch.last && stretch.begin <= stretch.end;
}

struct segment_path {
    const cprim_segment_view &view;
    uint64_t start, items;

    CPRIM_DEVICE explicit segment_path(const cprim_segment_view &of)
        : view(of), start(cprim_lesser(cprim_segment_begin(&of, 0), of.limit)),
          items(cprim_greater(cprim_lesser(cprim_segment_end(&of, of.count - 1), of.limit), start) - start)
    {
    }

    CPRIM_DEVICE uint64_t length() const { return view.count + items; }

    /* The whole warp makes the call: half of it finds the stretch's start, and half its end. */
    CPRIM_DEVICE cprim_stretch stretch(uint64_t number, uint64_t steps) const
    {
        constexpr int HALF = CPRIM_WARP / 2;
        const uint64_t at = cprim_lesser((number + cprim_lane() / HALF) * steps, length());
        const uint64_t ended =
            cprim_warp_merge_path<HALF>(view.count, items, at, [&](uint64_t segment, uint64_t item) {
                return start + item < cprim_segment_end(&view, segment);
            });
        return {cprim_shuffle(ended, 0), cprim_shuffle(ended, HALF), cprim_shuffle(start + at - ended, 0),
                cprim_shuffle(start + at - ended, HALF)};
    }
};

#endif
