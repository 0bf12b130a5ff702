/* Single numbers on the host. */
#ifndef CPRIM_CORE_SCALAR_H
#define CPRIM_CORE_SCALAR_H

#include "core/item.h"

/* Room for one number of any type, which starts at its first byte. */
typedef union cprim_scalar {
    uint64_t u64; /* first, as an initialiser may clear only the first member */
    uint32_t u32;
    uint16_t u16;
    uint8_t u8;
} cprim_scalar;

/* The bits of items[i], zero-extended. size is 1, 2, 4 or 8. */
CPRIM_INLINE uint64_t cprim_load_bits(const void *items, size_t size, uint64_t i)
{
    switch (size) {
    case 1: return ((const uint8_t *)items)[i];
    case 2: return ((const uint16_t *)items)[i];
    default: return cprim_load_index(items, size == 8, i);
    }
}

static inline void cprim_store_bits(void *items, size_t size, uint64_t i, uint64_t bits)
{
    switch (size) {
    case 1: ((uint8_t *)items)[i] = (uint8_t)bits; break;
    case 2: ((uint16_t *)items)[i] = (uint16_t)bits; break;
    default: cprim_store_index(items, size == 8, i, bits);
    }
}

/* What op gives for no items. For a float sum that is +0, although only -0 leaves every item unchanged;
 * neutral asks for the latter. */
cprim_scalar cprim_identity(cprim_op op, cprim_type type, bool neutral);

const char *cprim_type_name(cprim_type type);

#endif
