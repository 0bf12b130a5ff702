/* For a sort by counting: lists every bit pattern in the keys' order, each with its count. */
#include "backend_cuda/kernels/sort.cuh"

template <typename Sorting>
CPRIM_DEVICE void sort_patterns(const cprim_sort_args &args)
{
    const unsigned key = cprim_tile() * SORT_THREADS + cprim_thread();
    if (key > args.key_mask)
        return;
    const auto bits = Sorting::bits_of(args, key);
    const bool wide = args.value.unit_bytes == 8;
    ((typename Sorting::Bits *)args.keys[CPRIM_SORT_SPARE])[key] = bits;
    cprim_store_index(args.values[CPRIM_SORT_SPARE], wide, key,
                      cprim_load_index(args.values[CPRIM_SORT_INPUT], wide, bits));
}

#define INSTANCE(...) CPRIM_SORT_INSTANCE(2, __VA_ARGS__)
CPRIM_KERNELS_sort_patterns(INSTANCE)
