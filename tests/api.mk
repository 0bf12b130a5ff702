# The tests of the public API. tests/harness/harness.h says how to add one.

check_LTLIBRARIES += tests/libharness.la
tests_libharness_la_LIBTOOLFLAGS = $(compile_once)
tests_libharness_la_SOURCES = \
	tests/harness/array.c \
	tests/harness/by_key.c \
	tests/harness/call.c \
	tests/harness/compact.c \
	tests/harness/data.c \
	tests/harness/driver.c \
	tests/harness/exhaustion.c \
	tests/harness/expand.c \
	tests/harness/harness.h \
	tests/harness/histogram.c \
	tests/harness/keys.c \
	tests/harness/live.c \
	tests/harness/marked_sweeps.c \
	tests/harness/marks.c \
	tests/harness/merge.c \
	tests/harness/move.c \
	tests/harness/number.c \
	tests/harness/points.c \
	tests/harness/random.c \
	tests/harness/reduce.c \
	tests/harness/samples.c \
	tests/harness/scan.c \
	tests/harness/search.c \
	tests/harness/segments.c \
	tests/harness/sort.c \
	tests/harness/sweeps.c \
	tests/harness/user.h \
	tests/harness/user_compact.c \
	tests/harness/user_fold.c \
	tests/harness/user_functions.c \
	tests/harness/user_order.c \
	tests/harness/user_sweeps.c \
	tests/harness/worker.c \
	tests/harness/worker.h
tests_libharness_la_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) $(HIP_CPPFLAGS)
if WITH_CUDA
tests_libharness_la_SOURCES += tests/harness/cuda.c
endif
if WITH_HIP
tests_libharness_la_SOURCES += tests/harness/hip.c
endif
api_test_libs = tests/libharness.la libcprim.la -lm -ldl -lpthread

api_tests = \
	tests/adjacent_difference.test \
	tests/by_key.test \
	tests/compile.test \
	tests/contract.test \
	tests/errors.test \
	tests/live.test \
	tests/find.test \
	tests/histogram.test \
	tests/expand.test \
	tests/merge.test \
	tests/move.test \
	tests/one_based.test \
	tests/pipeline.test \
	tests/reduce.test \
	tests/routing.test \
	tests/runs.test \
	tests/scan.test \
	tests/search.test \
	tests/segmented_reduce.test \
	tests/segmented_sort.test \
	tests/select.test \
	tests/sort.test \
	tests/streams.test \
	tests/threads.test \
	tests/topk.test \
	tests/unsorted.test \
	tests/user_compact.test \
	tests/user_errors.test \
	tests/user_fold.test \
	tests/user_input.test \
	tests/user_order.test \
	tests/workspace.test
check_PROGRAMS += $(api_tests)
TESTS += $(api_tests)

tests_adjacent_difference_test_SOURCES = tests/adjacent_difference.c
tests_adjacent_difference_test_LDADD = $(api_test_libs)
tests_by_key_test_SOURCES = tests/by_key.c
tests_by_key_test_LDADD = $(api_test_libs)
tests_compile_test_SOURCES = tests/compile.c
tests_compile_test_LDADD = $(api_test_libs)
tests_contract_test_SOURCES = tests/contract.c
tests_contract_test_LDADD = $(api_test_libs)
tests_errors_test_SOURCES = tests/errors.c
tests_errors_test_LDADD = $(api_test_libs)
tests_live_test_SOURCES = tests/live.c
tests_live_test_LDADD = $(api_test_libs)
tests_find_test_SOURCES = tests/find.c
tests_find_test_LDADD = $(api_test_libs)
tests_histogram_test_SOURCES = tests/histogram.c
tests_histogram_test_LDADD = $(api_test_libs)
tests_expand_test_SOURCES = tests/expand.c
tests_expand_test_LDADD = $(api_test_libs)
tests_merge_test_SOURCES = tests/merge.c
tests_merge_test_LDADD = $(api_test_libs)
tests_move_test_SOURCES = tests/move.c
tests_move_test_LDADD = $(api_test_libs)
tests_one_based_test_SOURCES = tests/one_based.c
tests_one_based_test_LDADD = $(api_test_libs)
tests_pipeline_test_SOURCES = tests/pipeline.c
tests_pipeline_test_LDADD = $(api_test_libs)
tests_reduce_test_SOURCES = tests/reduce.c
tests_reduce_test_LDADD = $(api_test_libs)
tests_routing_test_SOURCES = tests/routing.c
tests_routing_test_LDADD = $(api_test_libs)
tests_runs_test_SOURCES = tests/runs.c
tests_runs_test_LDADD = $(api_test_libs)
tests_scan_test_SOURCES = tests/scan.c
tests_scan_test_LDADD = $(api_test_libs)
tests_search_test_SOURCES = tests/search.c
tests_search_test_LDADD = $(api_test_libs)
tests_segmented_reduce_test_SOURCES = tests/segmented_reduce.c
tests_segmented_reduce_test_LDADD = $(api_test_libs)
tests_segmented_sort_test_SOURCES = tests/segmented_sort.c
tests_segmented_sort_test_LDADD = $(api_test_libs)
tests_select_test_SOURCES = tests/select.c
tests_select_test_LDADD = $(api_test_libs)
tests_sort_test_SOURCES = tests/sort.c
tests_sort_test_LDADD = $(api_test_libs)
tests_streams_test_SOURCES = tests/streams.c
tests_streams_test_LDADD = $(api_test_libs)
tests_threads_test_SOURCES = tests/threads.c
tests_threads_test_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
tests_threads_test_LDADD = $(api_test_libs)
tests_topk_test_SOURCES = tests/topk.c
tests_topk_test_LDADD = $(api_test_libs)
tests_unsorted_test_SOURCES = tests/unsorted.c src/core/call.c src/core/unsorted.c
tests_unsorted_test_LDADD = $(api_test_libs)
tests_user_compact_test_SOURCES = tests/user_compact.c
tests_user_compact_test_LDADD = $(api_test_libs)
tests_user_errors_test_SOURCES = tests/user_errors.c
tests_user_errors_test_LDADD = $(api_test_libs)
tests_user_fold_test_SOURCES = tests/user_fold.c
tests_user_fold_test_LDADD = $(api_test_libs)
tests_user_input_test_SOURCES = tests/user_input.c
tests_user_input_test_LDADD = $(api_test_libs)
tests_user_order_test_SOURCES = tests/user_order.c
tests_user_order_test_LDADD = $(api_test_libs)
tests_workspace_test_SOURCES = tests/workspace.c
tests_workspace_test_LDADD = $(api_test_libs)

EXTRA_DIST += tests/macros.c
