/* Compiles typed_loops.h for each type. */
#include "backend_cpu/loops.h"

#include <math.h>

#include "backend_cpu/vector_math.h"
#include "core/half.h"

#define JOIN_EXPANDED(a, b) a##_##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define TYPED(name) JOIN(name, NAME)
#define TYPE JOIN(CPRIM, NAME)
#define LANES (CPRIM_VECTOR_BYTES / sizeof(T))
#define UNROLLED _Pragma("GCC unroll 16")

/* Whatever a vector's width, a fold keeps a stripe of running totals, and a scan takes a group at a time. */
enum {
    STRIPE_BYTES = CPRIM_CPU_PADDING,
    STRIPE = STRIPE_BYTES / CPRIM_VECTOR_BYTES,
    GROUP_BYTES = 64,
    GROUP = GROUP_BYTES / CPRIM_VECTOR_BYTES
};

/* The halves of a vector, of their halves and so on, in bytes. */
#define FOR_EACH_HALF_UP(X) X(1) X(2) X(4) X(8) X(16) X(32)
#define FOR_EACH_HALF_DOWN(X) X(32) X(16) X(8) X(4) X(2) X(1)

/* The vector that starts `offset` bytes into a stripe whose first `bytes` are all ones, and the rest zero. */
CPRIM_ALWAYS_INLINE cprim_vector stripe_mask(size_t bytes, size_t offset)
{
    __extension__ static const int64_t edge[2 * STRIPE_BYTES / 8] = {[0 ... STRIPE_BYTES / 8 - 1] = -1};
    return cprim_vector_load((const char *)edge + STRIPE_BYTES - bytes + offset);
}

/* Each case calls an inlined loop with a constant operator, so that no loop branches on it. */
#define CASE(op, loop, ...)                                                                                  \
    case op: return loop(op, __VA_ARGS__)
#define ORDER_CASES(...)                                                                                     \
    CASE(CPRIM_MIN, __VA_ARGS__);                                                                            \
    CASE(CPRIM_MAX, __VA_ARGS__)
#define BIT_CASES(...)                                                                                       \
    CASE(CPRIM_AND, __VA_ARGS__);                                                                            \
    CASE(CPRIM_OR, __VA_ARGS__);                                                                             \
    CASE(CPRIM_XOR, __VA_ARGS__)
#define RING_CASES(...)                                                                                      \
    CASE(CPRIM_PRODUCT, __VA_ARGS__);                                                                        \
    default: CASE(CPRIM_SUM, __VA_ARGS__)

#define NAME U8
#define T uint8_t
#define UNSIGNED uint8_t
#include "backend_cpu/typed_loops.h"

#define NAME I8
#define T int8_t
#define UNSIGNED uint8_t
#define TWIN U8
#include "backend_cpu/typed_loops.h"

#define NAME U16
#define T uint16_t
#define UNSIGNED uint16_t
#include "backend_cpu/typed_loops.h"

#define NAME I16
#define T int16_t
#define UNSIGNED uint16_t
#define TWIN U16
#include "backend_cpu/typed_loops.h"

#define NAME U32
#define T uint32_t
#define UNSIGNED uint32_t
#include "backend_cpu/typed_loops.h"

#define NAME I32
#define T int32_t
#define UNSIGNED uint32_t
#define TWIN U32
#include "backend_cpu/typed_loops.h"

#define NAME U64
#define T uint64_t
#define UNSIGNED uint64_t
#include "backend_cpu/typed_loops.h"

#define NAME I64
#define T int64_t
#define UNSIGNED uint64_t
#define TWIN U64
#include "backend_cpu/typed_loops.h"

#define NAME F32
#define T float
#include "backend_cpu/typed_loops.h"

#define NAME F64
#define T double
#include "backend_cpu/typed_loops.h"

cprim_cpu_loops_by_type CPRIM_THIS_ISA(cprim_cpu_loops) = {&loops_I8,  &loops_U8,  &loops_I16, &loops_U16,
                                                           &loops_I32, &loops_U32, &loops_I64, &loops_U64,
                                                           &loops_F32, &loops_F32, &loops_F32, &loops_F64};
