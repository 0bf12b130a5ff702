/* The loops of loops.h for one type. loops.c includes this once for each, having defined NAME, T and, for an
 * integer, WRAPPING: an unsigned type in which its arithmetic cannot overflow. */

#define TYPE JOIN(CPRIM, NAME)

#ifdef WRAPPING

CPRIM_ALWAYS_INLINE T TYPED(operate)(cprim_op op, T a, T b)
{
    const bool is_signed = cprim_is_signed_integer(TYPE);
    switch (op) {
    case CPRIM_SUM: return (T)((WRAPPING)a + (WRAPPING)b);
    case CPRIM_PRODUCT: return (T)((WRAPPING)a * (WRAPPING)b);
    case CPRIM_MIN: return b < a ? b : a;
    case CPRIM_MAX: return b > a ? b : a;
    case CPRIM_AND: return a & b;
    case CPRIM_OR: return a | b;
    case CPRIM_XOR: return a ^ b;
    case CPRIM_SUBTRACT: return (T)((WRAPPING)a - (WRAPPING)b);
    case CPRIM_DIVIDE: return b == 0 ? 0 : is_signed && b == (T)-1 ? (T)(0 - (WRAPPING)a) : (T)(a / b);
    case CPRIM_ABS: return a > 0 ? a : (T)(0 - (WRAPPING)a);
    default: return a;
    }
}

CPRIM_ALWAYS_INLINE T TYPED(from_float)(double value)
{
    const T highest = (T)cprim_highest(TYPE), lowest = (T)~highest;
    return isnan(value)               ? 0
           : value >= (double)highest ? highest
           : value <= (double)lowest  ? lowest
                                      : (T)value;
}

#else

CPRIM_ALWAYS_INLINE T TYPED(operate)(cprim_op op, T a, T b)
{
    switch (op) {
    case CPRIM_SUM: return a + b;
    case CPRIM_PRODUCT: return a * b;
    case CPRIM_MIN: return isnan(a) || a < b || (a == b && signbit(a)) ? a : b;
    case CPRIM_MAX: return isnan(a) || a > b || (a == b && signbit(b)) ? a : b;
    case CPRIM_SUBTRACT: return a - b;
    case CPRIM_DIVIDE: return a / b;
    case CPRIM_ABS: return _Generic(a, float : fabsf, double : fabs)(a);
    default: return a;
    }
}

CPRIM_ALWAYS_INLINE T TYPED(from_float)(double value)
{
    return (T)value;
}

#endif

CPRIM_ALWAYS_INLINE T TYPED(unbox)(cprim_scalar scalar)
{
    T value;
    memcpy(&value, &scalar, sizeof value);
    return value;
}

CPRIM_ALWAYS_INLINE cprim_scalar TYPED(box)(T value)
{
    cprim_scalar scalar = {.u64 = 0};
    memcpy(&scalar, &value, sizeof value);
    return scalar;
}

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
        CONVERT(CPRIM_I8, int8_t, (T)item);
        CONVERT(CPRIM_U8, uint8_t, (T)item);
        CONVERT(CPRIM_I16, int16_t, (T)item);
        CONVERT(CPRIM_U16, uint16_t, (T)item);
        CONVERT(CPRIM_I32, int32_t, (T)item);
        CONVERT(CPRIM_U32, uint32_t, (T)item);
        CONVERT(CPRIM_I64, int64_t, (T)item);
        CONVERT(CPRIM_U64, uint64_t, (T)item);
        CONVERT(CPRIM_F16, cprim_f16, TYPED(from_float)(cprim_widen_f16(item)));
        CONVERT(CPRIM_BF16, cprim_bf16, TYPED(from_float)(cprim_widen_bf16(item)));
        CONVERT(CPRIM_F32, float, TYPED(from_float)(item));
    default: CONVERT(CPRIM_F64, double, TYPED(from_float)(item));
    }
#undef CONVERT
}

static cprim_scalar TYPED(combine)(cprim_op op, cprim_scalar a, cprim_scalar b)
{
    return TYPED(box)(TYPED(operate)(op, TYPED(unbox)(a), TYPED(unbox)(b)));
}

/* The number of lanes is fixed, so that the compiler's vector width cannot change a float's rounding. */
CPRIM_ALWAYS_INLINE cprim_scalar TYPED(fold_by)(cprim_op op, const T *in, size_t n)
{
    enum { LANES = 32 };
    T total = in[0];
    size_t done = 1;
    if (n >= LANES) {
        T lanes[LANES];
        memcpy(lanes, in, sizeof lanes);
        for (done = LANES; done + LANES <= n; done += LANES)
#pragma GCC unroll 32
            for (size_t lane = 0; lane < LANES; lane++)
                lanes[lane] = TYPED(operate)(op, lanes[lane], in[done + lane]);
        total = lanes[0];
        for (size_t lane = 1; lane < LANES; lane++)
            total = TYPED(operate)(op, total, lanes[lane]);
    }
    for (; done < n; done++)
        total = TYPED(operate)(op, total, in[done]);
    return TYPED(box)(total);
}

static cprim_scalar TYPED(fold)(cprim_op op, const void *in, size_t n)
{
    switch (op) {
        ASSOCIATIVE_CASES(TYPED(fold_by), in, n);
    }
}

/* Each short run starts afresh, so that a float's error does not grow with the prefix, and runs overlap. */
CPRIM_ALWAYS_INLINE cprim_scalar TYPED(scan_by)(cprim_op op, bool exclusive, T prefix, const T *in, T *out,
                                                size_t n)
{
    enum { RUN = 32 };
    T total = 0;
    for (size_t first = 0; first < n; first += RUN) {
        T before = first ? TYPED(operate)(op, prefix, total) : prefix;
        T running = in[first];
        T latest = TYPED(operate)(op, before, running);
        out[first] = exclusive ? before : latest;
        for (size_t i = first + 1, end = cprim_lesser(first + RUN, n); i < end; i++) {
            T previous = latest;
            running = TYPED(operate)(op, running, in[i]);
            latest = TYPED(operate)(op, before, running);
            out[i] = exclusive ? previous : latest;
        }
        total = first ? TYPED(operate)(op, total, running) : running;
    }
    return TYPED(box)(total);
}

static cprim_scalar TYPED(scan)(cprim_op op, bool exclusive, cprim_scalar prefix, const void *in, void *out,
                                size_t n)
{
    switch (op) {
        ASSOCIATIVE_CASES(TYPED(scan_by), exclusive, TYPED(unbox)(prefix), in, out, n);
    }
}

static void TYPED(apply)(cprim_op op, const void *a, const void *b, void *out, size_t n)
{
#define APPLY(constant_op)                                                                                   \
    case constant_op:                                                                                        \
        _Pragma("omp simd") for (size_t i = 0; i < n; i++)((T *)out)[i] =                                    \
            TYPED(operate)(constant_op, ((const T *)a)[i], ((const T *)b)[i]);                               \
        break
    switch (op) {
        APPLY(CPRIM_SUM);
        APPLY(CPRIM_PRODUCT);
        APPLY(CPRIM_MIN);
        APPLY(CPRIM_MAX);
        APPLY(CPRIM_AND);
        APPLY(CPRIM_OR);
        APPLY(CPRIM_XOR);
        APPLY(CPRIM_SUBTRACT);
        APPLY(CPRIM_DIVIDE);
        APPLY(CPRIM_ABS);
    default: APPLY(CPRIM_CONVERT);
    }
#undef APPLY
}

static void TYPED(iota)(cprim_scalar start, cprim_scalar step, uint64_t first, void *out, size_t n)
{
    T origin = TYPED(unbox)(start), stride = TYPED(unbox)(step);
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        ((T *)out)[i] =
            TYPED(operate)(CPRIM_SUM, origin, TYPED(operate)(CPRIM_PRODUCT, (T)(int64_t)(first + i), stride));
}

static const cprim_cpu_loops TYPED(loops) = {TYPE,        TYPED(convert), TYPED(combine), TYPED(fold),
                                             TYPED(scan), TYPED(apply),   TYPED(iota)};

#undef NAME
#undef T
#undef TYPE
#undef WRAPPING
