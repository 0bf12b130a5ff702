# The tests that put every primitive through bad data, faults, other programs' company and huge sizes.

api_tests += tests/repeats.test
tests_repeats_test_SOURCES = tests/repeats.c
tests_repeats_test_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
tests_repeats_test_LDADD = $(api_test_libs)

api_tests += tests/bad_data.test tests/needs.test
tests_bad_data_test_SOURCES = tests/bad_data.c
tests_bad_data_test_LDADD = $(api_test_libs)
tests_needs_test_SOURCES = tests/needs.c
tests_needs_test_LDADD = $(api_test_libs)

api_tests += tests/host_memory.test tests/neighbours.test
tests_host_memory_test_SOURCES = tests/host_memory.c
tests_host_memory_test_LDFLAGS = $(OPENMP_CFLAGS) -Wl,--wrap=malloc,--wrap=calloc,--wrap=posix_memalign,--wrap=free
tests_host_memory_test_DEPENDENCIES = tests/libharness.la $(libcprim_la_OBJECTS) $(libcprim_la_LIBADD)
tests_host_memory_test_LDADD = $(tests_host_memory_test_DEPENDENCIES)
tests_neighbours_test_SOURCES = tests/neighbours.c
tests_neighbours_test_LDADD = $(api_test_libs)

check_PROGRAMS += tests/unload.test
tests_unload_test_SOURCES = tests/unload.c
TESTS += tests/unload.test

# These need 13 GB of memory and many minutes, so they are not part of make check.
large_tests = tests/large.test$(EXEEXT) tests/boundaries.test$(EXEEXT)
EXTRA_PROGRAMS += tests/large.test tests/boundaries.test
CLEANFILES += $(large_tests)
tests_large_test_SOURCES = tests/large.c
tests_large_test_LDADD = $(api_test_libs)
tests_boundaries_test_SOURCES = tests/boundaries.c tests/periodic.c tests/periodic.h
tests_boundaries_test_LDADD = $(api_test_libs)

.PHONY: check-large
check-large: $(large_tests) cprim-info$(EXEEXT)
	for test in $(large_tests); do $(srcdir)/tests/run $$test || exit; done
