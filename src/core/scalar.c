#include "core/scalar.h"

static uint64_t one(cprim_type type)
{
    /* A float's 1 has the exponent of its infinity, less the top bit. */
    return cprim_is_float(type) ? cprim_highest(type) ^ cprim_sign_bit(type) >> 1 : 1;
}

static uint64_t identity_bits(cprim_op op, cprim_type type, bool neutral)
{
    switch (op) {
    case CPRIM_SUM: return neutral && cprim_is_float(type) ? cprim_sign_bit(type) : 0;
    case CPRIM_PRODUCT: return one(type);
    case CPRIM_MIN: return cprim_highest(type);
    case CPRIM_MAX:
        return cprim_is_float(type) ? cprim_highest(type) | cprim_sign_bit(type) : ~cprim_highest(type);
    case CPRIM_AND: return UINT64_MAX;
    default: return 0;
    }
}

cprim_scalar cprim_identity(cprim_op op, cprim_type type, bool neutral)
{
    cprim_scalar identity = {.u64 = 0};
    cprim_store_bits(&identity, cprim_size_of(type), 0, identity_bits(op, type, neutral));
    return identity;
}

const char *cprim_type_name(cprim_type type)
{
    static const char *const names[] = {"no type", "i8",  "u8",  "i16",  "u16", "i32", "u32",
                                        "i64",     "u64", "f16", "bf16", "f32", "f64"};
    return type <= CPRIM_F64 ? names[type] : "opaque";
}
