/* Part of typed_loops.h: the operators, on vectors of one type. */

CPRIM_ALWAYS_INLINE T TYPED(unbox)(cprim_scalar scalar)
{
    T value;
    memcpy(&value, &scalar, sizeof value);
    return value;
}

CPRIM_ALWAYS_INLINE cprim_vector TYPED(splat)(cprim_scalar scalar)
{
    return cprim_vector_splat(sizeof(T), cprim_load_bits(&scalar, sizeof(T), 0));
}

CPRIM_ALWAYS_INLINE cprim_scalar TYPED(box)(T value)
{
    cprim_scalar scalar = {.u64 = 0};
    memcpy(&scalar, &value, sizeof value);
    return scalar;
}

CPRIM_ALWAYS_INLINE T TYPED(first)(cprim_vector v)
{
    return ((CPRIM_VECTOR_OF(T))v)[0];
}

#ifdef UNSIGNED

CPRIM_ALWAYS_INLINE cprim_vector TYPED(operate)(cprim_op op, cprim_vector a, cprim_vector b)
{
    typedef CPRIM_VECTOR_OF(UNSIGNED) wrapping;
    switch (op) {
    case CPRIM_SUM: return (cprim_vector)((wrapping)a + (wrapping)b);
    case CPRIM_PRODUCT: return (cprim_vector)((wrapping)a * (wrapping)b);
    case CPRIM_MIN: return cprim_vector_min(sizeof(T), cprim_is_signed_integer(TYPE), a, b);
    case CPRIM_MAX: return cprim_vector_max(sizeof(T), cprim_is_signed_integer(TYPE), a, b);
    case CPRIM_AND: return a & b;
    case CPRIM_OR: return a | b;
    case CPRIM_XOR: return a ^ b;
    default: return (cprim_vector)((wrapping)a - (wrapping)b);
    }
}

static cprim_vector TYPED(divide)(cprim_vector dividends, cprim_vector divisors)
{
    CPRIM_VECTOR_OF(T) a = (CPRIM_VECTOR_OF(T))dividends, b = (CPRIM_VECTOR_OF(T))divisors;
    for (size_t i = 0; i < LANES; i++)
        a[i] = b[i] == 0                                        ? 0
               : cprim_is_signed_integer(TYPE) && b[i] == (T)-1 ? (T)(0 - (UNSIGNED)a[i])
                                                                : (T)(a[i] / b[i]);
    return (cprim_vector)a;
}

CPRIM_ALWAYS_INLINE cprim_vector TYPED(magnitude)(cprim_vector a)
{
    cprim_vector negated = TYPED(operate)(CPRIM_SUBTRACT, (cprim_vector){0}, a);
    return cprim_is_signed_integer(TYPE) ? TYPED(operate)(CPRIM_MAX, a, negated) : a;
}

CPRIM_ALWAYS_INLINE cprim_vector TYPED(identity)(cprim_op op)
{
    const uint64_t highest = (UNSIGNED)-1 >> cprim_is_signed_integer(TYPE);
    return cprim_vector_splat(sizeof(T), op == CPRIM_MIN   ? highest
                                         : op == CPRIM_MAX ? ~highest
                                         : op == CPRIM_AND ? UINT64_MAX
                                                           : op == CPRIM_PRODUCT);
}

CPRIM_ALWAYS_INLINE cprim_mask TYPED(matches)(cprim_vector v, T value)
{
    return cprim_mask_equal(sizeof(T), v, TYPED(splat)(TYPED(box)(value)));
}

CPRIM_ALWAYS_INLINE bool TYPED(beats)(cprim_op op, T a, T best)
{
    return op == CPRIM_MIN ? a < best : a > best;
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

CPRIM_ALWAYS_INLINE cprim_vector TYPED(operate)(cprim_op op, cprim_vector a, cprim_vector b)
{
    switch (op) {
    case CPRIM_SUM: return cprim_floats_add(sizeof(T), a, b);
    case CPRIM_PRODUCT: return cprim_floats_multiply(sizeof(T), a, b);
    case CPRIM_MIN: return cprim_floats_min(sizeof(T), a, b);
    case CPRIM_MAX: return cprim_floats_max(sizeof(T), a, b);
    default: return (cprim_vector)((CPRIM_VECTOR_OF(T))a - (CPRIM_VECTOR_OF(T))b);
    }
}

CPRIM_ALWAYS_INLINE cprim_vector TYPED(divide)(cprim_vector a, cprim_vector b)
{
    return (cprim_vector)((CPRIM_VECTOR_OF(T))a / (CPRIM_VECTOR_OF(T))b);
}

CPRIM_ALWAYS_INLINE cprim_vector TYPED(magnitude)(cprim_vector a)
{
    return a & cprim_vector_splat(sizeof(T), cprim_sign_bit(TYPE) - 1);
}

/* It changes no bit of the other operand, so lanes that are padded with it leave no trace. */
CPRIM_ALWAYS_INLINE cprim_vector TYPED(identity)(cprim_op op)
{
    return TYPED(splat)(TYPED(box)(op == CPRIM_MIN       ? INFINITY
                                   : op == CPRIM_MAX     ? -INFINITY
                                   : op == CPRIM_PRODUCT ? 1
                                                         : -0.0F));
}

CPRIM_ALWAYS_INLINE cprim_mask TYPED(matches)(cprim_vector v, T value)
{
    return cprim_mask_floats_match(sizeof(T), v, TYPED(splat)(TYPED(box)(value)), isnan(value));
}

CPRIM_ALWAYS_INLINE bool TYPED(beats)(cprim_op op, T a, T best)
{
    return !isnan(best) && !(op == CPRIM_MIN ? a >= best : a <= best);
}

CPRIM_ALWAYS_INLINE T TYPED(from_float)(double value)
{
    return (T)value;
}

#endif

/* The first n lanes, or all, with fill's after them. Not inlined, for every loop would have a copy. */
__attribute__((noinline)) static cprim_vector TYPED(load_some)(const T *from, size_t n, cprim_vector fill)
{
    return n >= LANES ? cprim_vector_load(from) : cprim_vector_load_first(sizeof(T), from, n, fill);
}
