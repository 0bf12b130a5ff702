# The tests that put every primitive through bad data, faults, other programs' company and huge sizes.

api_tests += tests/repeats.test
tests_repeats_test_SOURCES = tests/repeats.c
tests_repeats_test_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
tests_repeats_test_LDADD = $(api_test_libs)
