/* Facts about item types. Host code and kernels both include this. */
#ifndef CPRIM_CORE_ITEM_H
#define CPRIM_CORE_ITEM_H

#include <cprim/types.h>

#ifdef __HIP__
#define CPRIM_INLINE static inline __attribute__((host, device, always_inline))
#elif defined(__CUDACC__)
#define CPRIM_INLINE static __host__ __device__ __forceinline__
#else
#define CPRIM_INLINE static inline
#endif

#define CPRIM_NO_INDEX UINT64_MAX

CPRIM_INLINE bool cprim_is_number(cprim_type type)
{
    return type >= CPRIM_I8 && type <= CPRIM_F64;
}

CPRIM_INLINE bool cprim_is_float(cprim_type type)
{
    return type >= CPRIM_F16 && type <= CPRIM_F64;
}

CPRIM_INLINE bool cprim_is_signed_integer(cprim_type type)
{
    return type <= CPRIM_I64 && type % 2 == CPRIM_I8 % 2;
}

CPRIM_INLINE bool cprim_is_index(cprim_type type)
{
    return type >= CPRIM_I32 && type <= CPRIM_U64;
}

/* 0 for CPRIM_NO_TYPE. */
CPRIM_INLINE size_t cprim_size_of(cprim_type type)
{
    const uint64_t size_in_each_digit = 0x8422884422110;
    return type <= CPRIM_F64 ? size_in_each_digit >> (4 * type) & 15 : type >> 8;
}

/* The top bit of a number type. */
CPRIM_INLINE uint64_t cprim_sign_bit(cprim_type type)
{
    return (uint64_t)1 << ((8 * cprim_size_of(type) - 1) & 63);
}

CPRIM_INLINE uint64_t cprim_all_bits(cprim_type type)
{
    return 2 * cprim_sign_bit(type) - 1;
}

/* The bits of a number type's highest value: +inf for floats. */
CPRIM_INLINE uint64_t cprim_highest(cprim_type type)
{
    switch (type) {
    case CPRIM_F16: return 0x7C00;
    case CPRIM_BF16: return 0x7F80;
    case CPRIM_F32: return 0x7F800000;
    case CPRIM_F64: return 0x7FF0000000000000;
    default: return cprim_all_bits(type) >> cprim_is_signed_integer(type);
    }
}

/* Indices and offsets are read as unsigned. With this as their bound, negative ones are out of range too. */
CPRIM_INLINE uint64_t cprim_index_bound(cprim_type index_type, uint64_t count)
{
    return count > cprim_highest(index_type) ? cprim_highest(index_type) + 1 : count;
}

CPRIM_INLINE uint64_t cprim_load_index(const void *indices, bool wide, uint64_t i)
{
    return wide ? ((const uint64_t *)indices)[i] : ((const uint32_t *)indices)[i];
}

CPRIM_INLINE void cprim_store_index(void *indices, bool wide, uint64_t i, uint64_t index)
{
    if (wide)
        ((uint64_t *)indices)[i] = index;
    else
        ((uint32_t *)indices)[i] = (uint32_t)index;
}

CPRIM_INLINE uint64_t cprim_lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

CPRIM_INLINE uint64_t cprim_greater(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

CPRIM_INLINE uint64_t cprim_divide_up(uint64_t count, uint64_t unit)
{
    return (count + unit - 1) / unit; // NOLINT(clang-analyzer-core.*): it misses that no item is empty
}

CPRIM_INLINE uint64_t cprim_round_up(uint64_t count, uint64_t unit)
{
    return cprim_divide_up(count, unit) * unit;
}

#endif
