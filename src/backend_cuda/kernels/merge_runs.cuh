/* What the merges of numbers and by users' comparators share: moving a tile's two runs. */
#ifndef CPRIM_KERNELS_MERGE_RUNS_CUH
#define CPRIM_KERNELS_MERGE_RUNS_CUH

#include "backend_cuda/kernels/kernel.cuh"

/* A tile's keys lie in one shared array. A source is a place in it: a's are [a_first, a_end), and so on. */
struct places {
    unsigned a_first, a_end, b_first, b_end;
};

/* A tile's two runs of keys or of values. */
struct runs {
    const char *a, *b;
    unsigned a_bytes, b_bytes;

    /* Returns the two copies, of which the second follows the first. */
    CPRIM_DEVICE runs load_async(char *shared) const
    {
        const char *a_copy = cprim_block_load_async<THREADS>(shared, a, a_bytes);
        const unsigned used = ((unsigned)(a_copy - shared) + a_bytes + CPRIM_LINE_BYTES - 1) /
                              CPRIM_LINE_BYTES * CPRIM_LINE_BYTES;
        return {a_copy, cprim_block_load_async<THREADS>(shared + used, b, b_bytes), a_bytes, b_bytes};
    }
};

/* Values of any size, straight from global memory. */
template <typename Unit>
CPRIM_DEVICE void copy_values(char *out, runs values, uint64_t units, places at, const uint16_t *sources,
                              unsigned count)
{
    for_each_unit<THREADS>(count, units, [&](unsigned output, uint64_t unit) {
        const unsigned source = sources[output];
        const bool is_b = source >= at.b_first;
        ((Unit *)out)[output * units + unit] =
            ((const Unit *)(is_b ? values.b
                                 : values.a))[(source - (is_b ? at.b_first : at.a_first)) * units + unit];
    });
}

#endif
