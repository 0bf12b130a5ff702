/* The functions of the rows that time users' own. cprim gets this text and its peers compile it, each with
 * its own qualifiers for F. */
#ifndef BENCH_FUNCTIONS_H
#define BENCH_FUNCTIONS_H

// clang-format off
#define BENCH_FUNCTIONS(F) \
    F uint32_t add_u32(uint32_t a, uint32_t b) { return a + b; } \
    F uint64_t add_u64(uint64_t a, uint64_t b) { return a + b; } \
    F float add_f32(float a, float b) { return a + b; } \
    \
    typedef struct { uint32_t a, b; } two_words; \
    F two_words widen_bounds(two_words x, two_words y) \
    { \
        two_words bounds = {y.a < x.a ? y.a : x.a, y.b > x.b ? y.b : x.b}; \
        return bounds; \
    } \
    F two_words compose_maps(two_words f, two_words g) \
    { \
        two_words h = {f.a * g.a, f.b * g.a + g.b}; \
        return h; \
    } \
    \
    F bool is_in_lower_half(uint32_t x) { return x < 0x80000000U; } \
    F bool is_less(uint32_t a, uint32_t b) { return a < b; } \
    F bool by_both_words(two_words x, two_words y) { return x.b != y.b ? x.b < y.b : x.a < y.a; } \
    F bool are_equal(uint32_t a, uint32_t b) { return a == b; } \
    \
    F uint32_t square_at(uint64_t i, const uint32_t *x) { return x[i] * x[i]; } \
    F uint32_t product_u32(uint64_t i, const uint32_t *x, const uint32_t *y) { return x[i] * y[i]; } \
    F double product_f64(uint64_t i, const double *x, const double *y) { return x[i] * y[i]; } \
    F float matrix_term(uint64_t i, const float *values, const int32_t *columns, const float *x) \
    { \
        return values[i] * x[columns[i]]; \
    }
// clang-format on

#endif
