/* Those names of platform.cuh that need no intrinsic, for the platforms that are not NVIDIA's. The tests'
 * stand-in shares them with AMD's, and so checks them. Include platform.cuh. */
#if defined(CPRIM_DEVICE) && !defined(CPRIM_DEVICE_PLATFORM_PORTABLE_CUH)
#define CPRIM_DEVICE_PLATFORM_PORTABLE_CUH

CPRIM_DEVICE bool cprim_sync_block_any(bool vote)
{
    CPRIM_SHARED(any, bool);
    cprim_sync_block();
    any = false;
    cprim_sync_block();
    if (vote)
        any = true;
    cprim_sync_block();
    return any;
}

#define CPRIM_LACKS_WIDE_DIVISION /* of 128-bit integers */

CPRIM_DEVICE cprim_lanes cprim_lanes_agreeing(uint32_t word, uint32_t bit)
{
    return cprim_ballot(word & bit) ^ (word & bit ? 0 : ~(cprim_lanes)0);
}

CPRIM_DEVICE unsigned cprim_leading_lanes(cprim_lanes lanes)
{
    return (cprim_lanes)~lanes ? __builtin_ctzll((cprim_lanes)~lanes) : CPRIM_WARP;
}

CPRIM_DEVICE unsigned cprim_last_lane(cprim_lanes lanes)
{
    return 63 - __builtin_clzll(lanes);
}

CPRIM_DEVICE unsigned cprim_count_lanes(cprim_lanes lanes)
{
    return __builtin_popcountll(lanes);
}

CPRIM_DEVICE unsigned cprim_bit_width(uint64_t number)
{
    return number ? 64 - __builtin_clzll(number) : 0;
}

CPRIM_DEVICE uint32_t cprim_multiply_high(uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b >> 32);
}

CPRIM_DEVICE uint32_t cprim_funnel_shift(uint32_t low, uint32_t high, unsigned bits)
{
    return (uint32_t)(((uint64_t)high << 32 | low) >> bits % 32);
}

template <typename Word, typename Amount>
CPRIM_DEVICE void cprim_send_addition(Word *to, Amount amount)
{
    cprim_atomic_add(to, (Word)amount);
}

CPRIM_DEVICE void cprim_wait_for_earlier_kernel() {}

CPRIM_DEVICE uint32_t cprim_join_bytes(uint32_t low, uint32_t high, unsigned i)
{
    return (low >> 8 * i & 0xFF) | (high >> 8 * i & 0xFF) << 8;
}

#endif
