/* Block-wide reduce and scan of one value a thread. THREADS is a multiple of the warp's width, and every
 * thread makes the call. Storage lies in shared memory. */
#ifndef CPRIM_DEVICE_BLOCK_CUH
#define CPRIM_DEVICE_BLOCK_CUH

#include <cprim/device/warp.cuh>

template <typename T, int THREADS>
struct cprim_block_reduce_storage {
    T warp_totals[THREADS / CPRIM_WARP];
};

/** The total of the first count threads, in all of warp 0. count is at least 1. Synchronise the block before
 *  using the storage again. */
template <typename T, int THREADS, typename Op>
CPRIM_DEVICE T cprim_block_reduce(cprim_block_reduce_storage<T, THREADS> &storage, T value, const Op &op,
                                  unsigned count = THREADS)
{
    unsigned first = cprim_warp() * CPRIM_WARP;
    if (first < count) {
        value =
            cprim_warp_reduce(value, op, count - first < CPRIM_WARP ? count - first : (unsigned)CPRIM_WARP);
        if (cprim_lane() == 0)
            storage.warp_totals[cprim_warp()] = value;
    }
    cprim_sync_block();
    if (cprim_warp() == 0) { /* so few totals are quicker in turn than by shuffles */
        value = storage.warp_totals[0];
        CPRIM_UNROLL
        for (unsigned warp = 1; warp < THREADS / CPRIM_WARP; warp++)
            if (warp * CPRIM_WARP < count)
                value = op(value, storage.warp_totals[warp]);
    }
    return value;
}

/** The two arrays take turns, so that one scan can follow another with no barrier between them. */
template <typename T, int THREADS>
struct cprim_block_scan_storage {
    T warp_totals[THREADS / CPRIM_WARP], warp_prefixes[THREADS / CPRIM_WARP];
};

/** What precedes the block, op the warps below this one, whose totals lie in their last lanes. All of warp 0
 * calls prefix_of(the block's total) to learn what precedes the block: see cprim_running_prefix and
 * cprim_look_back. */
template <typename T, int THREADS, typename Op, typename Prefix>
CPRIM_DEVICE T cprim_block_scan_warps(cprim_block_scan_storage<T, THREADS> &storage, T warp_total,
                                      const Op &op, Prefix &&prefix_of)
{
    const unsigned warps = THREADS / CPRIM_WARP, lane = cprim_lane();
    if (lane == CPRIM_WARP - 1)
        storage.warp_totals[cprim_warp()] = warp_total;
    cprim_sync_block();
    if (cprim_warp() == 0) {
        T warps_through = storage.warp_totals[lane % warps];
        CPRIM_UNROLL
        for (unsigned distance = 1; distance < warps; distance *= 2) {
            T left = cprim_shuffle_up(warps_through, distance);
            if (distance <= lane && lane < warps)
                warps_through = op(left, warps_through);
        }
        T warps_below = cprim_shuffle_up(warps_through, 1);
        T prefix = prefix_of(cprim_shuffle(warps_through, warps - 1));
        if (lane < warps)
            storage.warp_prefixes[lane] = lane == 0 ? prefix : op(prefix, warps_below);
    }
    cprim_sync_block();
    return storage.warp_prefixes[cprim_warp()];
}

/** The same with a value for each thread: what precedes the block, op the threads below this one. */
template <typename T, int THREADS, typename Op, typename Prefix>
CPRIM_DEVICE T cprim_block_exclusive_scan(cprim_block_scan_storage<T, THREADS> &storage, T value,
                                          const Op &op, Prefix &&prefix_of)
{
    T through = cprim_warp_inclusive_scan(value, op);
    T below = cprim_shuffle_up(through, 1);
    T prefix = cprim_block_scan_warps(storage, through, op, prefix_of);
    return cprim_lane() == 0 ? prefix : op(prefix, below);
}

template <typename T, int THREADS, typename Op, typename Prefix>
CPRIM_DEVICE T cprim_block_inclusive_scan(cprim_block_scan_storage<T, THREADS> &storage, T value,
                                          const Op &op, Prefix &&prefix_of)
{
    return op(cprim_block_exclusive_scan(storage, value, op, prefix_of), value);
}

/** The prefix of a block that scans tile after tile. total starts as the initial value; warp 0 keeps it. */
template <typename T, typename Op>
struct cprim_running_prefix {
    T total;
    Op op;

    CPRIM_DEVICE T operator()(T tile_total)
    {
        T prefix = total;
        total = op(total, tile_total);
        return prefix;
    }
};

#endif
