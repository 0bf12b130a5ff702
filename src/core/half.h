/* f16 and bf16 on the host. Both round to nearest even, as the GPU's instructions do. */
#ifndef CPRIM_CORE_HALF_H
#define CPRIM_CORE_HALF_H

#include <cprim/types.h>
#include <string.h>

static inline uint32_t cprim_bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float cprim_float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float cprim_widen_bf16(cprim_bf16 item)
{
    return cprim_float_of_bits((uint32_t)item.bits << 16);
}

static inline cprim_bf16 cprim_narrow_bf16(float value)
{
    uint32_t bits = cprim_bits_of_float(value);
    bool is_nan = (bits & 0x7FFFFFFF) > 0x7F800000;
    cprim_bf16 item = {(uint16_t)(is_nan ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)};
    return item;
}

static inline float cprim_widen_f16(cprim_f16 item)
{
    uint32_t magnitude = item.bits & 0x7FFFU;
    uint32_t bias = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    uint32_t bits = magnitude < 0x400 ? cprim_bits_of_float((float)magnitude * 0x1p-24F)
                                      : (magnitude << 13) + (bias << 23);
    return cprim_float_of_bits(bits | (item.bits & 0x8000U) << 16);
}

static inline cprim_f16 cprim_narrow_f16(float value)
{
    uint32_t bits = cprim_bits_of_float(value);
    uint32_t magnitude = bits & 0x7FFFFFFF;
    uint32_t half;
    if (magnitude > 0x7F800000)
        half = 0x7FFF;
    else if (magnitude >= cprim_bits_of_float(0x1p16F))
        half = 0x7C00;
    else if (magnitude < cprim_bits_of_float(0x1p-14F)) /* next to 0.5, floats step by f16's least value */
        half = cprim_bits_of_float(cprim_float_of_bits(magnitude) + 0.5F) - cprim_bits_of_float(0.5F);
    else
        half = (magnitude - ((127U - 15) << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
    cprim_f16 item = {(uint16_t)(half | (bits >> 16 & 0x8000))};
    return item;
}

static inline double cprim_float_at(const void *items, cprim_type type, uint64_t i)
{
    switch (type) {
    case CPRIM_F16: return cprim_widen_f16(((const cprim_f16 *)items)[i]);
    case CPRIM_BF16: return cprim_widen_bf16(((const cprim_bf16 *)items)[i]);
    case CPRIM_F32: return ((const float *)items)[i];
    default: return ((const double *)items)[i];
    }
}

#endif
