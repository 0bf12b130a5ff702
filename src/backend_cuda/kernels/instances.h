/* Every kernel that is compiled ahead of time. These lists generate the kernels and the launch table. */
#ifndef CPRIM_KERNELS_INSTANCES_H
#define CPRIM_KERNELS_INSTANCES_H

/* A kernel's name is cprim_FAMILY_VARIANT. Each list calls X(family, variant, its template arguments).
 * Launch plans count from a list's first variant, so the order matters. Integers of either sign share one. */

#define CPRIM_BY_WIDTH(X, family, prefix, wrap)                                                              \
    X(family, prefix##8, wrap(uint8_t))                                                                      \
    X(family, prefix##16, wrap(uint16_t))                                                                    \
    X(family, prefix##32, wrap(uint32_t))                                                                    \
    X(family, prefix##64, wrap(uint64_t))

#define CPRIM_BY_TYPE(X, family, prefix, wrap)                                                               \
    CPRIM_BY_WIDTH(X, family, prefix, wrap)                                                                  \
    X(family, prefix##f16, wrap(cprim_f16))                                                                  \
    X(family, prefix##bf16, wrap(cprim_bf16))                                                                \
    X(family, prefix##f32, wrap(float))                                                                      \
    X(family, prefix##f64, wrap(double))

#define CPRIM_AS_IS(type) type
#define CPRIM_FROM_SAME(type) type, type
#define CPRIM_FROM_ANY(type) any_number, type
#define CPRIM_SUM_FOLD(type) sum_fold<type, type>
#define CPRIM_EXTREMUM_FOLD(type) extremum_fold<type>
#define CPRIM_BITWISE_FOLD(type) bitwise_fold<type>
#define CPRIM_ANY_FOLD(type) any_fold<type>
#define CPRIM_SUM_ITEMWISE(type) itemwise<CPRIM_SUM_FOLD(type)>
#define CPRIM_EXTREMUM_ITEMWISE(type) itemwise<CPRIM_EXTREMUM_FOLD(type)>
#define CPRIM_ANY_ITEMWISE(type) itemwise<CPRIM_ANY_FOLD(type)>
#define CPRIM_INDEX_FOLD(type) index_fold<type>

/* Products, and all but the common conversions, share kernels that decide at run time. */
#define CPRIM_FOLDS(X, family)                                                                               \
    CPRIM_BY_TYPE(X, family, sum_, CPRIM_SUM_FOLD)                                                           \
    X(family, sum_8_to_32, sum_fold<uint8_t, uint32_t>)                                                      \
    X(family, sum_8_to_64, sum_fold<uint8_t, uint64_t>)                                                      \
    X(family, sum_32_to_64, sum_fold<uint32_t, uint64_t>)                                                    \
    X(family, sum_f16_to_f32, sum_fold<cprim_f16, float>)                                                    \
    X(family, sum_bf16_to_f32, sum_fold<cprim_bf16, float>)                                                  \
    X(family, sum_f32_to_f64, sum_fold<float, double>)                                                       \
    CPRIM_BY_WIDTH(X, family, extremum_, CPRIM_EXTREMUM_FOLD)                                                \
    CPRIM_BY_WIDTH(X, family, bitwise_, CPRIM_BITWISE_FOLD)                                                  \
    CPRIM_BY_TYPE(X, family, any_, CPRIM_ANY_FOLD)

#define CPRIM_REDUCTIONS(X, family) CPRIM_FOLDS(X, family) CPRIM_BY_WIDTH(X, family, index_, CPRIM_INDEX_FOLD)

#define CPRIM_ELEMENTWISE(X, family)                                                                         \
    CPRIM_BY_TYPE(X, family, same_, CPRIM_FROM_SAME) CPRIM_BY_TYPE(X, family, any_, CPRIM_FROM_ANY)

#define CPRIM_BY_UNIT(X, family) CPRIM_BY_WIDTH(X, family, unit_, CPRIM_AS_IS) X(family, unit_128, unit_128)

#define CPRIM_ONE_TEST(type) type, 1
#define CPRIM_TWO_TESTS(type) type, 2

#define CPRIM_ALONE(type) sorting<type, false>
#define CPRIM_STABLE(type) sorting<type, true>
#define CPRIM_SORTINGS(X, family)                                                                            \
    CPRIM_BY_WIDTH(X, family, alone_, CPRIM_ALONE) CPRIM_BY_WIDTH(X, family, stable_, CPRIM_STABLE)

#define CPRIM_BASIC(type) type, true
#define CPRIM_FULL(type) type, false
#define CPRIM_BINNINGS(X, family)                                                                            \
    CPRIM_BY_TYPE(X, family, basic_, CPRIM_BASIC) CPRIM_BY_TYPE(X, family, full_, CPRIM_FULL)
#define CPRIM_HISTOGRAMS(X) CPRIM_BINNINGS(X, even_bins) CPRIM_BINNINGS(X, given_bins)

/* One list for each module: a .cu file, which is loaded when one of its kernels is first needed. */
#define CPRIM_KERNELS_reduce(X) CPRIM_REDUCTIONS(X, reduce)
#define CPRIM_KERNELS_segmented_reduce(X) CPRIM_REDUCTIONS(X, segmented_reduce)
#define CPRIM_KERNELS_reduce_ragged(X) CPRIM_REDUCTIONS(X, reduce_ragged)
#define CPRIM_KERNELS_reduce_rows(X) CPRIM_REDUCTIONS(X, reduce_rows)
#define CPRIM_KERNELS_sort_plan(X)                                                                           \
    CPRIM_SORTINGS(X, sort_plan) X(sort_place, alone, false) X(sort_place, stable, true)
#define CPRIM_KERNELS_sort_scatter(X) CPRIM_SORTINGS(X, sort_count) CPRIM_SORTINGS(X, sort_scatter)
#define CPRIM_KERNELS_sort_ranks(X) CPRIM_SORTINGS(X, sort_compare) CPRIM_SORTINGS(X, sort_join)
#define CPRIM_KERNELS_sort_patterns(X)                                                                       \
    X(sort_patterns, alone_8, CPRIM_ALONE(uint8_t)) X(sort_patterns, alone_16, CPRIM_ALONE(uint16_t))
#define CPRIM_KERNELS_sort_finish(X) CPRIM_SORTINGS(X, sort_finish)
#define CPRIM_KERNELS_sort_segments(X) CPRIM_SORTINGS(X, sort_segments) X(sort_windows, starts, uint64_t)
#define CPRIM_KERNELS_scan(X) CPRIM_FOLDS(X, scan)
#define CPRIM_KERNELS_select(X)                                                                              \
    CPRIM_BY_WIDTH(X, select, one_test_, CPRIM_ONE_TEST)                                                     \
    CPRIM_BY_WIDTH(X, select, two_tests_, CPRIM_TWO_TESTS)
#define CPRIM_KERNELS_run_length(X) CPRIM_BY_WIDTH(X, run_length, key_, CPRIM_AS_IS)
#define CPRIM_KERNELS_stretches(X) X(find_stretches, of_segments, cprim_stretch)
#define CPRIM_KERNELS_by_key(X)                                                                              \
    CPRIM_BY_TYPE(X, by_key, sum_, CPRIM_SUM_ITEMWISE)                                                       \
    CPRIM_BY_WIDTH(X, by_key, extremum_, CPRIM_EXTREMUM_ITEMWISE)                                            \
    CPRIM_BY_TYPE(X, by_key, any_, CPRIM_ANY_ITEMWISE)
#define CPRIM_KERNELS_adjacent_difference(X) CPRIM_ELEMENTWISE(X, adjacent_difference)
#define CPRIM_KERNELS_merge(X)                                                                               \
    CPRIM_BY_WIDTH(X, merge, key_, CPRIM_AS_IS) CPRIM_BY_WIDTH(X, split, key_, CPRIM_AS_IS)
#define CPRIM_KERNELS_search(X) CPRIM_BY_WIDTH(X, search, key_, CPRIM_AS_IS)
#define CPRIM_DECODE_UNITS(type) decode_units<type>
#define CPRIM_KERNELS_decode(X)                                                                              \
    CPRIM_BY_WIDTH(X, decode, unit_, CPRIM_DECODE_UNITS) X(decode, any, decode_items)
#define CPRIM_KERNELS_batch_copy(X) X(batch, copy, copy_pieces)
#define CPRIM_KERNELS_topk(X)                                                                                \
    CPRIM_BY_WIDTH(X, topk_rows, key_, CPRIM_AS_IS)                                                          \
    CPRIM_BY_WIDTH(X, topk_offsets, key_, CPRIM_AS_IS) CPRIM_BY_WIDTH(X, topk_short, key_, CPRIM_AS_IS)
#define CPRIM_KERNELS_topk_radix(X)                                                                          \
    CPRIM_BY_WIDTH(X, topk_radix, key_, CPRIM_AS_IS) CPRIM_BY_WIDTH(X, topk_results, key_, CPRIM_AS_IS)
#define CPRIM_KERNELS_find(X) CPRIM_BY_WIDTH(X, find, of_, CPRIM_AS_IS)
#define CPRIM_KERNELS_histogram(X) CPRIM_HISTOGRAMS(X) X(histogram, bounds, void)
#define CPRIM_KERNELS_transform(X) CPRIM_ELEMENTWISE(X, transform)
#define CPRIM_KERNELS_fill(X) X(fill, bytes, unit_128) CPRIM_BY_TYPE(X, iota, of_, CPRIM_AS_IS)
#define CPRIM_KERNELS_move(X)                                                                                \
    CPRIM_BY_UNIT(X, gather)                                                                                 \
    CPRIM_BY_UNIT(X, scatter) CPRIM_BY_UNIT(X, move_single) X(claim, owners, uint64_t)

// clang-format off
#define CPRIM_MODULES(X) \
    X(search) X(decode) X(batch_copy) \
    X(sort_plan) X(sort_scatter) X(sort_finish) X(sort_segments) X(sort_ranks) X(sort_patterns) \
    X(select) X(run_length) X(by_key) X(stretches) \
    X(find) X(histogram) \
    X(reduce) X(segmented_reduce) X(reduce_ragged) X(reduce_rows) X(scan) X(adjacent_difference) \
    X(merge) X(topk) X(topk_radix) X(transform) X(fill) X(move)
// clang-format on

#endif
