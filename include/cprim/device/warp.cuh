/* Warp-wide exchange, reduce and scan, for any plain type. Every lane makes the call. An operator is called
 * as op(left, right), must be associative, and need not be commutative. */
#ifndef CPRIM_DEVICE_WARP_CUH
#define CPRIM_DEVICE_WARP_CUH

#include <cprim/device/platform.cuh>

/** Any plain value as words. With memcpy instead, nvcc sends 64-bit values through local memory. */
template <typename T>
union cprim_words {
    static constexpr int COUNT = (sizeof(T) + 3) / 4;
    uint32_t words[COUNT];
    T value;

    CPRIM_DEVICE cprim_words() : words() {}
    CPRIM_DEVICE explicit cprim_words(T from) : words() { value = from; }
};

template <typename T, typename Move>
CPRIM_DEVICE T cprim_move_by_words(T value, Move move)
{
    cprim_words<T> moved(value);
    CPRIM_UNROLL
    for (int i = 0; i < moved.COUNT; i++)
        moved.words[i] = move(moved.words[i]);
    return moved.value;
}

/** The value of the given lane. */
template <typename T>
CPRIM_DEVICE T cprim_shuffle(T value, unsigned lane)
{
    return cprim_move_by_words(value, [=](uint32_t word) { return cprim_shuffle_word(word, lane); });
}

/** The value of the lane that much lower (up) or higher (down), or the lane's own if there is none. */
template <typename T>
CPRIM_DEVICE T cprim_shuffle_up(T value, unsigned distance)
{
    return cprim_move_by_words(value, [=](uint32_t word) { return cprim_shuffle_word_up(word, distance); });
}

template <typename T>
CPRIM_DEVICE T cprim_shuffle_down(T value, unsigned distance)
{
    return cprim_move_by_words(value, [=](uint32_t word) { return cprim_shuffle_word_down(word, distance); });
}

/** The total of the first count lanes, in every lane. count is at least 1. */
template <typename T, typename Op>
CPRIM_DEVICE T cprim_warp_reduce(T value, const Op &op, unsigned count = CPRIM_WARP)
{
    CPRIM_UNROLL
    for (unsigned distance = 1; distance < CPRIM_WARP; distance *= 2) {
        T right = cprim_shuffle_down(value, distance);
        if (cprim_lane() + distance < count)
            value = op(value, right);
    }
    return cprim_shuffle(value, 0);
}

/** The total of this lane and the `reach` lanes below it. */
template <typename T, typename Op>
CPRIM_DEVICE T cprim_warp_scan_back(T value, const Op &op, unsigned reach)
{
    CPRIM_UNROLL
    for (unsigned distance = 1; distance < CPRIM_WARP; distance *= 2) {
        T left = cprim_shuffle_up(value, distance);
        if (distance <= reach)
            value = op(left, value);
    }
    return value;
}

template <typename T, typename Op>
CPRIM_DEVICE T cprim_warp_inclusive_scan(T value, const Op &op)
{
    return cprim_warp_scan_back(value, op, cprim_lane());
}

/** An inclusive scan that starts again at each lane whose is_head is set. */
template <typename T, typename Op>
CPRIM_DEVICE T cprim_warp_segmented_scan(T value, bool is_head, const Op &op)
{
    cprim_lanes up_to_here = ((cprim_lanes)2 << cprim_lane()) - 1;
    unsigned head = cprim_last_lane((cprim_ballot(is_head) & up_to_here) | 1);
    return cprim_warp_scan_back(value, op, cprim_lane() - head);
}

/** prefix op the lanes below this one. prefix then takes in the whole warp, ready for the next row. */
template <typename T, typename Op>
CPRIM_DEVICE T cprim_warp_exclusive_scan(T value, const Op &op, T &prefix)
{
    T through = op(prefix, cprim_warp_inclusive_scan(value, op));
    T below = cprim_shuffle_up(through, 1);
    T result = cprim_lane() == 0 ? prefix : below;
    prefix = cprim_shuffle(through, CPRIM_WARP - 1);
    return result;
}

/** Asks for a range of global memory to be brought into L2. It touches nothing outside the range. */
CPRIM_DEVICE void cprim_warp_prefetch(const void *from, unsigned bytes)
{
    unsigned skipped = -(uintptr_t)from % 16;
    if (bytes >= skipped + 16)
        cprim_prefetch_units((const char *)from + skipped, (bytes - skipped) / 16 * 16);
}

#endif
