/* Part of typed_loops.h: a scan that starts again at each marked item. */

/* Compilers make three operations of a blend, unless they see that it only masks. */
CPRIM_ALWAYS_INLINE cprim_vector TYPED(unless)(cprim_op op, cprim_vector cut, cprim_vector v)
{
    const cprim_vector identity = TYPED(identity)(op);
    return identity[0] == 0 ? v & ~cut : cprim_vector_choose(cut, identity, v);
}

/* As scan_group, but no lane takes in what lies before a head. cut holds the heads, and ends as the lanes
 * that have one at or before them. */
CPRIM_ALWAYS_INLINE void TYPED(scan_cut_group)(cprim_op op, cprim_vector *group, cprim_vector *cut)
{
#define TAKE_IN(lanes, their_cuts)                                                                           \
    (group[j] = TYPED(operate)(op, TYPED(unless)(op, cut[j], lanes), group[j]), cut[j] |= (their_cuts))
#define TAKE_IN_LAST_OF(i)                                                                                   \
    TAKE_IN(cprim_vector_splat_last(sizeof(T), group[i]), cprim_vector_splat_last(sizeof(T), cut[i]))
#define DOUBLE(half)                                                                                         \
    if (sizeof(T) <= (half) && (half) < CPRIM_VECTOR_BYTES)                                                  \
        TAKE_IN(cprim_vector_spread(sizeof(T), group[j], half, TYPED(identity)(op)),                         \
                cprim_vector_spread(sizeof(T), cut[j], half, (cprim_vector){0}));
    UNROLLED
    for (size_t j = 0; j < GROUP; j++) {
        FOR_EACH_HALF_UP(DOUBLE)
        if (j % 2)
            TAKE_IN_LAST_OF(j - 1);
    }
    for (size_t j = 2; j < GROUP; j++)
        TAKE_IN_LAST_OF(1);
#undef DOUBLE
#undef TAKE_IN_LAST_OF
#undef TAKE_IN
}

/* Scans the 64 items of a word of heads. */
CPRIM_ALWAYS_INLINE void TYPED(scan_word)(cprim_op op, const cprim_cpu_runs *runs, cprim_mask word,
                                          TYPED(progress) * at, const T *in, T *out)
{
    const cprim_vector initial = TYPED(splat)(runs->initial);
#pragma GCC unroll 1
    for (size_t i = 0; i < 64; i += GROUP * LANES, word = word >> 1 >> (GROUP * LANES - 1)) {
        cprim_vector group[GROUP], heads[GROUP], cut[GROUP];
        UNROLLED
        for (size_t j = 0; j < GROUP; j++) {
            group[j] = cprim_vector_load(in + i + j * LANES);
            cut[j] = heads[j] = cprim_vector_of_mask(sizeof(T), word >> j * LANES);
        }
        TYPED(scan_cut_group)(op, group, cut);
        const cprim_vector before = TYPED(operate)(op, at->prefix, at->running);
        UNROLLED
        for (size_t j = 0; j < GROUP; j++) {
            cprim_vector result = TYPED(operate)(op, cprim_vector_choose(cut[j], initial, before), group[j]),
                         previous = at->latest;
            at->latest = result;
            if (runs->exclusive)
                result = cprim_vector_choose(heads[j], initial,
                                             cprim_vector_shift_in(sizeof(T), previous, result, 1));
            cprim_vector_store(out + i + j * LANES, result);
        }
        const cprim_vector has_head = cprim_vector_splat_last(sizeof(T), cut[GROUP - 1]);
        at->prefix = cprim_vector_choose(has_head, initial, at->prefix);
        at->running = TYPED(operate)(op, TYPED(unless)(op, has_head, at->running),
                                     cprim_vector_splat_last(sizeof(T), group[GROUP - 1]));
    }
}

CPRIM_ALWAYS_INLINE cprim_scalar TYPED(scan_runs_by)(cprim_op op, const cprim_cpu_runs *erased, const T *in,
                                                     T *out, size_t n)
{
    const cprim_cpu_runs runs = *erased;
    TYPED(progress) at = {TYPED(splat)(runs.prefix), TYPED(identity)(op), TYPED(splat)(runs.prefix)};
    T padded[64];
    for (size_t i = 0; i < n; i += 64) {
        const bool is_short = n - i < 64;
        if (__builtin_expect(is_short, 0))
            memcpy(memset(padded, 0, sizeof padded), in + i, (n - i) * sizeof(T));
        const T *from = is_short ? padded : in + i;
        T *to = is_short ? padded : out + i;
        cprim_cpu_prefetch_word(runs.ahead[0], sizeof(T), i);
        cprim_cpu_prefetch_word(runs.ahead[1], runs.key_size, i);
        /* The short cut changes no bit. Only sums have it, to keep the code small. */
        if (op == CPRIM_SUM && !runs.heads[i / 64])
            TYPED(scan_by)(op, runs.exclusive, &at, from, to, 64 / (GROUP * LANES));
        else
            TYPED(scan_word)(op, &runs, runs.heads[i / 64], &at, from, to);
        if (__builtin_expect(is_short, 0))
            memcpy(out + i, padded, (n - i) * sizeof(T));
    }
    return TYPED(box)(TYPED(first)(at.running));
}

static cprim_scalar TYPED(scan_runs)(cprim_op op, const cprim_cpu_runs *runs, const void *in, void *out,
                                     size_t n)
{
    switch (op) {
        ASSOCIATIVE_CASES(scan_runs, TYPED(scan_runs_by), (op, runs, in, out, n), runs, in, out, n);
    }
}
