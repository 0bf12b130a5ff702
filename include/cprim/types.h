/* The vocabulary of the cprim API: item types, arrays, segments and operators. Include <cprim/cprim.h>. */
#ifndef CPRIM_TYPES_H
#define CPRIM_TYPES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** IEEE binary16 and bfloat16. They are structs so that neither is ever taken for uint16_t. */
typedef struct cprim_f16 {
    uint16_t bits;
} cprim_f16;
typedef struct cprim_bf16 {
    uint16_t bits;
} cprim_bf16;

/** An item type: one of the numbers below, or CPRIM_OPAQUE(bytes). */
typedef uint64_t cprim_type;
enum {
    CPRIM_NO_TYPE, /**< marks an optional array that is left out */
    CPRIM_I8,
    CPRIM_U8,
    CPRIM_I16,
    CPRIM_U16,
    CPRIM_I32,
    CPRIM_U32,
    CPRIM_I64,
    CPRIM_U64,
    CPRIM_F16,
    CPRIM_BF16,
    CPRIM_F32,
    CPRIM_F64
};
/** Items of any size and alignment, accepted wherever items are only moved. */
#define CPRIM_OPAQUE(bytes) ((cprim_type)(bytes) << 8 | 0xFF)

/** An array that a call reads. data may be NULL when count is 0. */
typedef struct cprim_in {
    const void *data;
    uint64_t count;
    cprim_type type;
    const void *live; /**< see cprim_live; or NULL */
    cprim_type live_type;
    const struct cprim_computation *computation; /**< see cprim_computed; or NULL */
} cprim_in;

/** An array that a call writes. It may be longer than the result: the rest is left untouched. */
typedef struct cprim_out {
    void *data;
    uint64_t count;
    cprim_type type;
} cprim_out;

static inline cprim_in cprim_make_in(const void *data, uint64_t count, cprim_type type)
{
    cprim_in in = {data, count, type, NULL, CPRIM_NO_TYPE, NULL};
    return in;
}

/** The first *live items of in, whose own count becomes its capacity. *live is a 32- or 64-bit integer that
 * is read when the work runs, so an earlier queued call may write it. It also governs the arrays that have an
 * item for each of in's, such as values and flags. Outputs are sized for the capacity, and their tails are
 * left untouched. A live count above the capacity fails with CPRIM_ERROR_DATA. */
static inline cprim_in cprim_live(cprim_in in, const void *live, cprim_type live_type)
{
    in.live = live;
    in.live_type = live_type;
    return in;
}

static inline cprim_out cprim_make_out(void *data, uint64_t count, cprim_type type)
{
    cprim_out out = {data, count, type};
    return out;
}

/** X(C type, cprim_type) for each C type that CPRIM_IN and CPRIM_OUT can infer. */
#define CPRIM_C_TYPES(X)                                                                                     \
    X(bool, CPRIM_U8)                                                                                        \
    X(char, CHAR_MIN < 0 ? CPRIM_I8 : CPRIM_U8)                                                              \
    X(signed char, CPRIM_I8)                                                                                 \
    X(unsigned char, CPRIM_U8)                                                                               \
    X(short, CPRIM_I16)                                                                                      \
    X(unsigned short, CPRIM_U16)                                                                             \
    X(int, CPRIM_I32)                                                                                        \
    X(unsigned, CPRIM_U32)                                                                                   \
    X(long, sizeof(long) == 8 ? CPRIM_I64 : CPRIM_I32)                                                       \
    X(unsigned long, sizeof(long) == 8 ? CPRIM_U64 : CPRIM_U32)                                              \
    X(long long, CPRIM_I64)                                                                                  \
    X(unsigned long long, CPRIM_U64)                                                                         \
    X(cprim_f16, CPRIM_F16)                                                                                  \
    X(cprim_bf16, CPRIM_BF16)                                                                                \
    X(float, CPRIM_F32)                                                                                      \
    X(double, CPRIM_F64)

#ifdef __cplusplus
#define CPRIM_TYPE_OVERLOAD(c_type, type)                                                                    \
    extern "C++" constexpr cprim_type cprim_type_of(const c_type *)                                          \
    {                                                                                                        \
        return (type);                                                                                       \
    }
CPRIM_C_TYPES(CPRIM_TYPE_OVERLOAD)
#define CPRIM_TYPE_OF(pointer) cprim_type_of(pointer)
#else
#define CPRIM_TYPE_ASSOCIATION(c_type, type) , c_type : (type)
#define CPRIM_TYPE_OF(pointer) ((cprim_type) _Generic(*(pointer)CPRIM_C_TYPES(CPRIM_TYPE_ASSOCIATION)))
#endif

/** Describe count items at a typed pointer. The _AS forms name the type instead. */
#define CPRIM_IN(pointer, count) cprim_make_in(pointer, count, CPRIM_TYPE_OF(pointer))
#define CPRIM_OUT(pointer, count) cprim_make_out(pointer, count, CPRIM_TYPE_OF(pointer))
#define CPRIM_IN_AS(pointer, count, type) cprim_make_in(pointer, count, type)
#define CPRIM_OUT_AS(pointer, count, type) cprim_make_out(pointer, count, type)
#define CPRIM_LIVE(pointer, capacity, live) cprim_live(CPRIM_IN(pointer, capacity), live, CPRIM_TYPE_OF(live))
/** An optional array that is left out. An all-zero struct means the same. */
#define CPRIM_NO_IN cprim_make_in(NULL, 0, CPRIM_NO_TYPE)
#define CPRIM_NO_OUT cprim_make_out(NULL, 0, CPRIM_NO_TYPE)

/** How an array divides into segments. Segments ascend, do not overlap, and may be empty.
 *  Offsets are 32- or 64-bit integers and count items. */
typedef struct cprim_segments {
    cprim_in offsets; /**< n + 1 offsets; with ends, the n begins; left out for rows */
    cprim_in ends;
    uint64_t row_count, row_length, row_pitch;
} cprim_segments;

/** Segment i is [offsets[i], offsets[i + 1]). An empty array, like one of one offset, gives no segments. */
static inline cprim_segments cprim_offsets(cprim_in offsets)
{
    cprim_segments segments = {offsets, CPRIM_NO_IN, 0, 0, 0};
    return segments;
}

/** Segment i is [begins[i], ends[i]), with gaps allowed. Both arrays have one type. */
static inline cprim_segments cprim_ranges(cprim_in begins, cprim_in ends)
{
    cprim_segments segments = {begins, ends, 0, 0, 0};
    return segments;
}

/** Segment i is [i * pitch, i * pitch + length). A pitch of 0 means length. */
static inline cprim_segments cprim_rows(uint64_t count, uint64_t length, uint64_t pitch)
{
    cprim_segments segments = {CPRIM_NO_IN, CPRIM_NO_IN, count, length, pitch};
    return segments;
}

typedef enum cprim_op {
    CPRIM_DEFAULT_OP, /**< in an options struct: that primitive's default */
    /* Associative: for every primitive that takes an operator. */
    CPRIM_SUM,
    CPRIM_PRODUCT,
    CPRIM_MIN, /**< NaN if either is NaN; -0 is below +0 */
    CPRIM_MAX,
    CPRIM_AND, /**< the bitwise three need an integer output */
    CPRIM_OR,
    CPRIM_XOR,
    /* For transform and adjacent difference. */
    CPRIM_SUBTRACT,
    CPRIM_DIVIDE, /**< integers truncate; x / 0 is 0, and the lowest value / -1 wraps */
    /* For transform of one array. */
    CPRIM_CONVERT,
    CPRIM_ABS,    /**< the lowest signed integer wraps to itself */
    CPRIM_USER_OP /**< the operator or map in options->function */
} cprim_op;

/** Items compare in the one order of cprim.h: NaN is highest and equals NaN, and -0 equals +0. */
typedef enum cprim_test {
    CPRIM_FLAGGED,
    CPRIM_EQUAL,
    CPRIM_NOT_EQUAL,
    CPRIM_LESS,
    CPRIM_LESS_EQUAL,
    CPRIM_GREATER,
    CPRIM_GREATER_EQUAL,
    CPRIM_SATISFYING
} cprim_test;

/** Which items of an input pass. */
typedef struct cprim_condition {
    cprim_test test;
    cprim_in operand;
    const struct cprim_function *predicate;
} cprim_condition;

/** Those whose flag is not zero. flags has an 8-bit integer for each item, and the items may be opaque. */
static inline cprim_condition cprim_flagged(cprim_in flags)
{
    cprim_condition condition = {CPRIM_FLAGGED, flags, NULL};
    return condition;
}

/** Those for which `item test value` holds. value is one item of the input's type. */
static inline cprim_condition cprim_compared(cprim_test test, cprim_in value)
{
    cprim_condition condition = {test, value, NULL};
    return condition;
}

#endif
