/* The loops of loops.h for one type. loops.c includes this once for each, having defined NAME and T; for an
 * integer, UNSIGNED, the type in which it wraps; and for a signed one, TWIN, that type's NAME. */

#include "backend_cpu/typed_operators.h"

/* A signed integer leaves to its twin the operators that ignore the sign. */
#if defined(TWIN)
#define ASSOCIATIVE_CASES(name, loop, own_arguments, ...)                                                    \
    ORDER_CASES(loop, __VA_ARGS__);                                                                          \
    default: return JOIN(name, TWIN) own_arguments
#elif defined(UNSIGNED)
#define ASSOCIATIVE_CASES(name, loop, own_arguments, ...)                                                    \
    ORDER_CASES(loop, __VA_ARGS__);                                                                          \
    BIT_CASES(loop, __VA_ARGS__);                                                                            \
    RING_CASES(loop, __VA_ARGS__)
#else
#define ASSOCIATIVE_CASES(name, loop, own_arguments, ...)                                                    \
    ORDER_CASES(loop, __VA_ARGS__);                                                                          \
    RING_CASES(loop, __VA_ARGS__)
#endif

static void TYPED(convert)(void *out, const void *in, cprim_type in_type, size_t n)
{
#define CONVERT(type, c_type, expression)                                                                    \
    case type:                                                                                               \
        _Pragma("omp simd") for (size_t i = 0; i < n; i++)                                                   \
        {                                                                                                    \
            c_type item = ((const c_type *)in)[i];                                                           \
            ((T *)out)[i] = expression;                                                                      \
        }                                                                                                    \
        break
    switch (in_type) {
#ifndef TWIN
        CONVERT(CPRIM_I8, int8_t, (T)item);
        CONVERT(CPRIM_U8, uint8_t, (T)item);
        CONVERT(CPRIM_I16, int16_t, (T)item);
        CONVERT(CPRIM_U16, uint16_t, (T)item);
        CONVERT(CPRIM_I32, int32_t, (T)item);
        CONVERT(CPRIM_U32, uint32_t, (T)item);
        CONVERT(CPRIM_I64, int64_t, (T)item);
    default: CONVERT(CPRIM_U64, uint64_t, (T)item);
#else
    default: JOIN(convert, TWIN)(out, in, in_type, n); break;
#endif
        CONVERT(CPRIM_F16, cprim_f16, TYPED(from_float)(cprim_widen_f16(item)));
        CONVERT(CPRIM_BF16, cprim_bf16, TYPED(from_float)(cprim_widen_bf16(item)));
        CONVERT(CPRIM_F32, float, TYPED(from_float)(item));
        CONVERT(CPRIM_F64, double, TYPED(from_float)(item));
    }
#undef CONVERT
}

__attribute__((noinline)) static cprim_scalar TYPED(combine)(cprim_op op, cprim_scalar a, cprim_scalar b)
{
    cprim_vector x = TYPED(splat)(a), y = TYPED(splat)(b);
    return TYPED(box)(TYPED(first)(op == CPRIM_DIVIDE ? TYPED(divide)(x, y) : TYPED(operate)(op, x, y)));
}

#include "backend_cpu/typed_folds.h"

/* Scans a group in place by doubling: each upper half takes in the last lane of its lower half. */
CPRIM_ALWAYS_INLINE void TYPED(scan_group)(cprim_op op, cprim_vector *group)
{
    UNROLLED
    for (size_t j = 0; j < GROUP; j++) {
#define DOUBLE(half)                                                                                         \
    if (sizeof(T) <= (half) && (half) < CPRIM_VECTOR_BYTES)                                                  \
        group[j] = TYPED(operate)(op, cprim_vector_spread(sizeof(T), group[j], half, TYPED(identity)(op)),   \
                                  group[j]);
        FOR_EACH_HALF_UP(DOUBLE)
#undef DOUBLE
        if (j % 2)
            group[j] = TYPED(operate)(op, cprim_vector_splat_last(sizeof(T), group[j - 1]), group[j]);
    }
    for (size_t j = 2; j < GROUP; j++)
        group[j] = TYPED(operate)(op, cprim_vector_splat_last(sizeof(T), group[1]), group[j]);
}

/* Where a scan has got to. The running total leaves out the prefix, so that a float's error does not grow
 * with that. latest ends in the last inclusive result. */
typedef struct {
    cprim_vector prefix, running, latest;
} TYPED(progress);

CPRIM_ALWAYS_INLINE void TYPED(scan_by)(cprim_op op, bool exclusive, TYPED(progress) * progress, const T *in,
                                        T *out, size_t groups)
{
    const bool is_float = cprim_is_float(TYPE), can_undo = op == CPRIM_XOR || (op == CPRIM_SUM && !is_float);
    const cprim_op undo = op == CPRIM_SUM ? CPRIM_SUBTRACT : op;
    const bool settles = op == CPRIM_MIN || op == CPRIM_MAX || op == CPRIM_AND || op == CPRIM_OR;
    TYPED(progress) at = *progress;
    cprim_vector before = TYPED(operate)(op, at.prefix, at.running);
    for (; groups; groups--, in += GROUP * LANES, out += GROUP * LANES) {
        cprim_vector items[GROUP], group[GROUP], extreme = at.running;
        UNROLLED
        for (size_t j = 0; j < GROUP; j++) {
            group[j] = items[j] = cprim_vector_load(in + j * LANES);
            extreme = TYPED(operate)(op, extreme, items[j]);
        }
        /* A running min seldom changes, and then a group's results are all the same. */
        if (settles && !cprim_mask_unequal(8, extreme, at.running)) {
            UNROLLED
            for (size_t j = 0; j < GROUP; j++)
                cprim_vector_store(out + j * LANES, before);
            at.latest = before;
            continue;
        }
        TYPED(scan_group)(op, group);
        UNROLLED
        for (size_t j = 0; j < GROUP; j++) {
            cprim_vector result = TYPED(operate)(op, before, group[j]), previous = at.latest;
            at.latest = result;
            if (exclusive)
                result = can_undo ? TYPED(operate)(undo, result, items[j])
                                  : cprim_vector_shift_in(sizeof(T), previous, result, 1);
            cprim_vector_store(out + j * LANES, result);
        }
        cprim_vector total = cprim_vector_splat_last(sizeof(T), group[GROUP - 1]);
        if (!can_undo)
            at.running = TYPED(operate)(op, at.running, total);
        before = can_undo ? TYPED(operate)(op, before, total) : TYPED(operate)(op, at.prefix, at.running);
    }
    if (can_undo)
        at.running = TYPED(operate)(undo, before, at.prefix);
    *progress = at;
}

CPRIM_ALWAYS_INLINE cprim_scalar TYPED(scan_any)(cprim_op op, bool exclusive, cprim_scalar prefix,
                                                 const T *in, T *out, size_t n)
{
    TYPED(progress) at = {TYPED(splat)(prefix), TYPED(identity)(op), TYPED(splat)(prefix)};
    const size_t rest = n % (GROUP * LANES), whole = n - rest;
    cprim_vector padded[GROUP];
    if (rest) {
        for (size_t j = 0; j < GROUP; j++)
            padded[j] = at.running;
        memcpy(padded, in + whole, rest * sizeof(T));
    }
    /* Two rounds of one loop, so that there is one copy of it. */
#pragma GCC unroll 1
    for (int round = 0; round <= (rest != 0); round++)
        TYPED(scan_by)
    (op, exclusive, &at, round ? (T *)padded : in, round ? (T *)padded : out,
     round ? 1 : n / (GROUP * LANES));
    if (rest)
        memcpy(out + whole, padded, rest * sizeof(T));
    return TYPED(box)(TYPED(first)(at.running));
}

__attribute__((noinline)) static cprim_scalar TYPED(scan)(cprim_op op, bool exclusive, cprim_scalar prefix,
                                                          const void *in, void *out, size_t n)
{
    switch (op) {
        ASSOCIATIVE_CASES(scan, TYPED(scan_any), (op, exclusive, prefix, in, out, n), exclusive, prefix, in,
                          out, n);
    }
}

#include "backend_cpu/typed_runs.h"

CPRIM_ALWAYS_INLINE cprim_vector TYPED(map)(cprim_op op, const T *a, const T *b, size_t i)
{
    cprim_vector x = cprim_vector_load(a + i), y = cprim_vector_load(b + i);
    return op == CPRIM_ABS      ? TYPED(magnitude)(x)
           : op == CPRIM_DIVIDE ? TYPED(divide)(x, y)
                                : TYPED(operate)(op, x, y);
}

/* n is at least a vector. Both ends are stored last, over aligned stores that each wait for the next load, so
 * no item is overwritten before it is read. Returns n. */
CPRIM_ALWAYS_INLINE size_t TYPED(apply_by)(cprim_op op, const T *a, const T *b, T *out, size_t n)
{
    const size_t last = n - LANES;
    cprim_vector head = TYPED(map)(op, a, b, 0), tail = TYPED(map)(op, a, b, last);
    size_t i = LANES - (uintptr_t)out % CPRIM_VECTOR_BYTES / sizeof(T);
    if (i < last) {
        cprim_vector waiting = TYPED(map)(op, a, b, i);
        for (; i + 2 * LANES < last; i += 2 * LANES) {
            cprim_vector second = TYPED(map)(op, a, b, i + LANES),
                         third = TYPED(map)(op, a, b, i + 2 * LANES);
            cprim_vector_store(out + i, waiting);
            cprim_vector_store(out + i + LANES, second);
            waiting = third;
        }
        size_t next = cprim_lesser(i + LANES, last);
        cprim_vector_store(out + next, TYPED(map)(op, a, b, next));
        cprim_vector_store(out + i, waiting);
    }
    cprim_vector_store(out, head);
    cprim_vector_store(out + last, tail);
    return n;
}

__attribute__((noinline)) static size_t TYPED(apply_to_vectors)(cprim_op op, const void *a, const void *b,
                                                                void *out, size_t n)
{
    switch (op) {
        CASE(CPRIM_DIVIDE, TYPED(apply_by), a, b, out, n);
        CASE(CPRIM_ABS, TYPED(apply_by), a, b, out, n);
#ifndef TWIN
        CASE(CPRIM_SUBTRACT, TYPED(apply_by), a, b, out, n);
#endif
        ASSOCIATIVE_CASES(apply_to_vectors, TYPED(apply_by), (op, a, b, out, n), a, b, out, n);
    }
}

static void TYPED(apply)(cprim_op op, const void *a, const void *b, void *out, size_t n)
{
    if (n >= LANES) {
        TYPED(apply_to_vectors)(op, a, b, out, n);
        return;
    }
    cprim_vector x = TYPED(load_some)(a, n, (cprim_vector){0}), y = TYPED(load_some)(b, n, (cprim_vector){0});
    TYPED(apply_to_vectors)(op, &x, &y, &x, LANES);
    cprim_vector_store_first(sizeof(T), out, n, x);
}

static void TYPED(iota)(cprim_scalar start, cprim_scalar step, uint64_t first, void *erased, size_t n)
{
    T *out = erased;
#ifdef UNSIGNED
    const uint64_t stride = (UNSIGNED)TYPED(unbox)(step),
                   origin = (UNSIGNED)TYPED(unbox)(start) + first * stride;
    cprim_vector values = TYPED(operate)(CPRIM_PRODUCT, cprim_vector_indices(sizeof(T)), TYPED(splat)(step));
    values = TYPED(operate)(CPRIM_SUM, values, cprim_vector_splat(sizeof(T), origin));
    if (n < LANES) {
        cprim_vector_store_first(sizeof(T), out, n, values);
        return;
    }
#define FROM(i) TYPED(operate)(CPRIM_SUM, values, cprim_vector_splat(sizeof(T), (i) * stride))
    size_t i = LANES - (uintptr_t)out % CPRIM_VECTOR_BYTES / sizeof(T);
    cprim_vector_store(out, values);
    cprim_vector next = FROM(i);
#pragma GCC unroll 4
    for (; i < n - LANES; i += LANES) {
        cprim_vector_store(out + i, next);
        next = TYPED(operate)(CPRIM_SUM, next, cprim_vector_splat(sizeof(T), LANES * stride));
    }
    cprim_vector_store(out + n - LANES, FROM(n - LANES));
#undef FROM
#else
    /* An index is exact as a double, and more processors can convert 32-bit integers in vectors. */
    for (size_t done = 0; done < n; done += CPRIM_CPU_BLOCK) {
        const int count = (int)cprim_lesser(CPRIM_CPU_BLOCK, n - done);
        const double base = (double)(int64_t)(first + done);
        const T origin = TYPED(unbox)(start), stride = TYPED(unbox)(step);
#pragma omp simd
        for (int i = 0; i < count; i++)
            out[done + i] = origin + (T)(base + i) * stride;
    }
#endif
}

static const cprim_cpu_loops TYPED(loops) = {
    .type = TYPE,
    .convert = TYPED(convert),
    .combine = TYPED(combine),
    .fold = TYPED(fold),
    .scan = TYPED(scan),
    .scan_runs = TYPED(scan_runs),
    .locate = TYPED(locate),
    .apply = TYPED(apply),
    .iota = TYPED(iota),
    .fold_each = TYPED(fold_each),
    .locate_each = TYPED(locate_each),
#ifdef UNSIGNED
    .wide_sum = sizeof(T) <= 4 ? TYPED(wide_sum) : nullptr,
#endif
};

#undef ASSOCIATIVE_CASES
#undef NAME
#undef T
#undef TWIN
#undef UNSIGNED
