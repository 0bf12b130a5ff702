/* Lower and upper bound by a user's comparator: a binary search for each needle. */
#include "backend_cuda/kernels/search_args.h"
#include "backend_cuda/kernels/user_order.cuh"

template <typename Order>
CPRIM_DEVICE uint64_t find_bound(const cprim_search_args &args, uint64_t begin, uint64_t end, uint64_t needle)
{
    typedef typename Order::Key Key;
    const Key *sorted = (const Key *)args.sorted + begin, sought = ((const Key *)args.needles)[needle];
    return (args.out.absolute ? begin : 0) + count_passing(end - begin, [&](uint64_t i) {
               return args.is_upper ? !Order::precedes(sought, sorted[i])
                                    : Order::precedes(sorted[i], sought);
           });
}

template <typename Order>
CPRIM_DEVICE uint64_t find_bound_in_segment(const cprim_search_args &args, uint64_t needle)
{
    const stored_offsets segment(args.segments, segment_round(args.needle_segments, needle).number);
    const bool is_valid = segment.begin <= segment.end && segment.end <= args.segments.limit;
    return is_valid ? find_bound<Order>(args, segment.begin, segment.end, needle) : CPRIM_NO_INDEX;
}

template <typename Order>
CPRIM_DEVICE void find_bounds(const cprim_search_args &args)
{
    if constexpr (Order::HAS_SEGMENTS) {
        check_segments<THREADS>(args.segments, args.faults, CPRIM_FAULT_SEGMENT);
        check_segments<THREADS>(args.needle_segments, args.faults, CPRIM_FAULT_SEGMENT_B);
    }
    const uint64_t sorted_count = cprim_read_length(&args.sorted_length, &args.faults);
    const uint64_t needles = cprim_read_length(&args.needles_length, &args.faults);
    for (uint64_t i = (uint64_t)cprim_tile() * THREADS + cprim_thread(); i < needles;
         i += (uint64_t)cprim_tile_count() * THREADS)
        cprim_store_index(args.out.indices, args.out.wide, i,
                          Order::HAS_SEGMENTS ? find_bound_in_segment<Order>(args, i)
                                              : find_bound<Order>(args, 0, sorted_count, i));
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_search_args, 2, __VA_ARGS__)
