/* Compiles typed_loops.h for each type. */
#include "backend_cpu/loops.h"

#include <math.h>

#include "core/half.h"

#define JOIN_EXPANDED(a, b) a##_##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define TYPED(name) JOIN(name, NAME)

/* Each case calls an inlined loop with a constant operator, so that no loop branches on it. */
#define CASE(op, loop, ...)                                                                                  \
    case op:                                                                                                 \
        return loop(op, __VA_ARGS__)
#define ASSOCIATIVE_CASES(...)                                                                               \
    CASE(CPRIM_PRODUCT, __VA_ARGS__);                                                                        \
    CASE(CPRIM_MIN, __VA_ARGS__);                                                                            \
    CASE(CPRIM_MAX, __VA_ARGS__);                                                                            \
    CASE(CPRIM_AND, __VA_ARGS__);                                                                            \
    CASE(CPRIM_OR, __VA_ARGS__);                                                                             \
    CASE(CPRIM_XOR, __VA_ARGS__);                                                                            \
    default:                                                                                                 \
        CASE(CPRIM_SUM, __VA_ARGS__)

#define NAME I8
#define T int8_t
#define WRAPPING unsigned
#include "backend_cpu/typed_loops.h"

#define NAME U8
#define T uint8_t
#define WRAPPING unsigned
#include "backend_cpu/typed_loops.h"

#define NAME I16
#define T int16_t
#define WRAPPING unsigned
#include "backend_cpu/typed_loops.h"

#define NAME U16
#define T uint16_t
#define WRAPPING unsigned
#include "backend_cpu/typed_loops.h"

#define NAME I32
#define T int32_t
#define WRAPPING uint32_t
#include "backend_cpu/typed_loops.h"

#define NAME U32
#define T uint32_t
#define WRAPPING uint32_t
#include "backend_cpu/typed_loops.h"

#define NAME I64
#define T int64_t
#define WRAPPING uint64_t
#include "backend_cpu/typed_loops.h"

#define NAME U64
#define T uint64_t
#define WRAPPING uint64_t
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
