/* Part of typed_loops.h: folds, and searches for a min or a max. */

/* Folds some vectors, a power of two, by halves. The total is in lane 0. */
CPRIM_ALWAYS_INLINE cprim_vector TYPED(halve)(cprim_op op, cprim_vector *totals, size_t count)
{
    UNROLLED
    for (size_t j = 0; j < STRIPE - 1; j++) {
        /* One loop, so that it unrolls whole: j runs through the halves from the widest down. */
        size_t half = (size_t)1 << (31 - __builtin_clz(STRIPE - 1 - j)), i = STRIPE - 1 - j - half;
        if (half < count)
            totals[i] = TYPED(operate)(op, totals[i], totals[i + half]);
    }
    cprim_vector total = totals[0];
#define HALVE(half)                                                                                          \
    if (sizeof(T) <= (half) && (half) < CPRIM_VECTOR_BYTES)                                                  \
        total = TYPED(operate)(op, total, cprim_vector_upper_half(total, half));
    FOR_EACH_HALF_DOWN(HALVE)
#undef HALVE
    return total;
}

/* Returns what is left after the whole stripes. */
CPRIM_ALWAYS_INLINE const T *TYPED(fold_stripes)(cprim_op op, cprim_vector *totals, const T *in, size_t n)
{
    UNROLLED
    for (size_t j = 0; j < STRIPE; j++)
        totals[j] = TYPED(identity)(op);
    for (const T *end = in + n - n % (STRIPE * LANES); in < end; in += STRIPE * LANES) {
        UNROLLED
        for (size_t j = 0; j < STRIPE; j++)
            totals[j] = TYPED(operate)(op, totals[j], cprim_vector_load(in + j * LANES));
    }
    return in;
}

CPRIM_ALWAYS_INLINE cprim_scalar TYPED(fold_by)(cprim_op op, const T *in, size_t n)
{
    const size_t whole = n / LANES % STRIPE;
    cprim_vector totals[STRIPE], rest = TYPED(identity)(op);
    if (n % LANES)
        rest = TYPED(load_some)(in + n - n % LANES, n % LANES, rest);
    in = TYPED(fold_stripes)(op, totals, in, n);
    UNROLLED
    for (size_t j = 0; j < STRIPE; j++) {
        if (j == whole) {
            totals[j] = TYPED(operate)(op, totals[j], rest);
            break;
        }
        totals[j] = TYPED(operate)(op, totals[j], cprim_vector_load(in + j * LANES));
    }
    return TYPED(box)(TYPED(first)(TYPED(halve)(op, totals, STRIPE)));
}

__attribute__((noinline)) static cprim_scalar TYPED(fold)(cprim_op op, const void *in, size_t n)
{
    switch (op) {
        ASSOCIATIVE_CASES(fold, TYPED(fold_by), (op, in, n), in, n);
    }
}

/* What fold gives, without a branch on the last items: it reads some whole vectors and masks them. A float
 * sum of negative zeros may come out positive. */
CPRIM_ALWAYS_INLINE cprim_vector TYPED(fold_masked)(cprim_op op, bool is_long, size_t vectors, const T *in,
                                                    size_t n)
{
    cprim_vector totals[STRIPE];
    if (is_long) {
        in = TYPED(fold_stripes)(op, totals, in, n);
        n %= STRIPE * LANES;
    }
    UNROLLED
    for (size_t j = 0; j < vectors; j++) {
        cprim_vector items = cprim_vector_blend(stripe_mask(n * sizeof(T), j * CPRIM_VECTOR_BYTES),
                                                cprim_vector_load(in + j * LANES),
                                                op == CPRIM_SUM ? (cprim_vector){0} : TYPED(identity)(op));
        totals[j] = is_long ? TYPED(operate)(op, totals[j], items) : items;
    }
    return TYPED(halve)(op, totals, vectors);
}

/* Where value first occurs, given that it does. */
CPRIM_ALWAYS_INLINE size_t TYPED(find)(T value, const T *in, size_t n)
{
    size_t i = 0;
#pragma GCC unroll 2
    for (; i + LANES <= n; i += LANES) {
        cprim_mask found = TYPED(matches)(cprim_vector_load(in + i), value);
        if (found)
            return i + __builtin_ctzll(found);
    }
    cprim_mask found = TYPED(matches)(TYPED(load_some)(in + i, n - i, (cprim_vector){0}), value);
    return cprim_lesser(i + __builtin_ctzll(found | (cprim_mask)1 << 63), n - 1);
}

/* Folds each block, which is fast, and reads only the best one again. */
static size_t TYPED(locate)(cprim_op op, const void *erased, size_t n)
{
    const size_t block = 8192 / sizeof(T);
    const T *in = erased;
    size_t best_block = 0;
    T best = TYPED(unbox)(TYPED(fold)(op, in, cprim_lesser(block, n)));
    for (size_t first = block; first < n; first += block) {
        T value = TYPED(unbox)(TYPED(fold)(op, in + first, cprim_lesser(block, n - first)));
        if (TYPED(beats)(op, value, best)) {
            best = value;
            best_block = first;
        }
    }
    return best_block + TYPED(find)(best, in + best_block, n - best_block);
}

CPRIM_ALWAYS_INLINE size_t TYPED(locate_short)(cprim_op op, const T *in, size_t n, size_t vectors)
{
    T best = TYPED(first)(TYPED(fold_masked)(op, false, vectors, in, n));
    if (vectors * LANES > 64)
        return TYPED(find)(best, in, n);
    cprim_mask found = (cprim_mask)1 << 63;
    UNROLLED
    for (size_t j = 0; j < vectors; j++)
        found |= TYPED(matches)(cprim_vector_load(in + j * LANES), best) << j * LANES % 64;
    return __builtin_ctzll(found);
}

/* Lengths fall into few classes, so that a branch on them is seldom mispredicted; a repeated length can
 * afford one more. Writes places if it locates, and else totals. A rare operator is not a constant, and has
 * no short cuts. */
CPRIM_ALWAYS_INLINE size_t TYPED(each_by)(cprim_op op, bool is_rare, bool locates,
                                          const cprim_cpu_batch *erased, cprim_scalar initial, void *out)
{
    enum { EIGHT = (8 + LANES - 1) / LANES, HALF = STRIPE / 2 };
    const cprim_cpu_batch batch = *erased;
    const uint64_t reach = STRIPE * LANES, readable = batch.limit + (batch.is_padded ? reach : 0);
    const uint64_t masked_limit = is_rare ? 0 : cprim_greater(readable, reach) - reach;
    const cprim_vector start = TYPED(splat)(initial);
    uint64_t floor = batch.origin, previous = 0;
    size_t s = 0;
    for (; s < batch.count; s++) {
        const uint64_t begin = batch.begins[s], end = batch.ends[s], n = end - begin;
        if (begin < floor || end < begin || end > batch.limit)
            break;
        floor = end;
        if (n == 0) {
            if (locates)
                ((uint64_t *)out)[s] = CPRIM_NO_INDEX;
            else
                ((T *)out)[s] = TYPED(unbox)(initial);
            continue;
        }
        const T *in = (const T *)batch.items + (begin - batch.origin);
        const bool may_mask = !is_rare && end <= masked_limit;
#define FOLD(is_long, vectors)                                                                               \
    ((T *)out)[s] = TYPED(first)(TYPED(operate)(op, start, TYPED(fold_masked)(op, is_long, vectors, in, n)))
#define REDUCE(vectors)                                                                                      \
    if (locates)                                                                                             \
        ((uint64_t *)out)[s] = TYPED(locate_short)(op, in, n, vectors);                                      \
    else                                                                                                     \
        FOLD(false, vectors)
        if (may_mask && n <= EIGHT * LANES) {
            REDUCE(EIGHT);
        } else if (may_mask && op == CPRIM_SUM && n == previous && n <= HALF * LANES) {
            FOLD(false, HALF);
        } else if (may_mask && n <= reach) {
            previous = n;
            REDUCE(STRIPE);
        } else if (n > CPRIM_CPU_FOLD_BLOCK) {
            break;
        } else if (locates) {
            ((uint64_t *)out)[s] = TYPED(locate)(op, in, n);
        } else if (may_mask && op == CPRIM_SUM) {
            FOLD(true, STRIPE);
        } else {
            ((T *)out)[s] = TYPED(unbox)(TYPED(combine)(op, initial, TYPED(fold)(op, in, n)));
        }
#undef FOLD
#undef REDUCE
    }
    return s;
}

static size_t TYPED(fold_each)(cprim_op op, const cprim_cpu_batch *batch, cprim_scalar initial, void *totals)
{
    switch (op) {
        ORDER_CASES(TYPED(each_by), false, false, batch, initial, totals);
    default: break;
    }
#ifdef TWIN
    return JOIN(fold_each, TWIN)(op, batch, initial, totals);
#else
    /* Only from a negative zero can the sign of a zero total show. */
    bool sign_shows = cprim_is_float(TYPE) && cprim_load_bits(&initial, sizeof(T), 0) == cprim_sign_bit(TYPE);
    return op == CPRIM_SUM && !sign_shows ? TYPED(each_by)(CPRIM_SUM, false, false, batch, initial, totals)
                                          : TYPED(each_by)(op, true, false, batch, initial, totals);
#endif
}

static size_t TYPED(locate_each)(cprim_op op, const cprim_cpu_batch *batch, uint64_t *places)
{
    switch (op) {
    default: ORDER_CASES(TYPED(each_by), false, true, batch, (cprim_scalar){.u64 = 0}, places);
    }
}

#ifdef UNSIGNED
/* Adds neighbours until lanes have 4 bytes. The sum of their pairs as 8-byte lanes, and of each pair's upper
 * lane, then gives the sum of the lower ones. Signed items are moved up to be unsigned. */
static uint64_t TYPED(wide_sum)(const void *erased, size_t n)
{
    const T *in = erased;
    const uint64_t bias = cprim_is_signed_integer(TYPE) ? cprim_sign_bit(TYPE) : 0;
    cprim_u64s pairs = {0}, uppers = {0};
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + LANES <= n; i += LANES) {
        cprim_vector v = cprim_vector_load(in + i) ^ cprim_vector_splat(sizeof(T), bias);
        if (sizeof(T) == 1)
            v = (cprim_vector)(((cprim_u16s)v & 0xFF) + ((cprim_u16s)v >> 8));
        if (sizeof(T) <= 2)
            v = (cprim_vector)(((cprim_u32s)v & 0xFFFF) + ((cprim_u32s)v >> 16));
        pairs += (cprim_u64s)v;
        uppers += (cprim_u64s)v >> 32;
    }
    cprim_u64s sums = pairs - (uppers << 32) + uppers;
    uint64_t sum = 0 - i * bias;
    for (size_t lane = 0; lane < CPRIM_VECTOR_BYTES / 8; lane++)
        sum += sums[lane];
    for (; i < n; i++)
        sum += (uint64_t)in[i];
    return sum;
}
#endif
