# Differential fuzzing: from a seed in make check, and from libFuzzer's bytes in make fuzzer.

fuzz_sources = tests/fuzz/cases.c tests/fuzz/draw.c tests/fuzz/fuzz.h tests/fuzz/spoil.c

check_PROGRAMS += tests/fuzz.test
TESTS += tests/fuzz.test
tests_fuzz_test_SOURCES = tests/fuzz/seeded.c $(fuzz_sources)
tests_fuzz_test_LDADD = $(api_test_libs)

EXTRA_PROGRAMS += cprim-fuzzer
cprim_fuzzer_SOURCES = tests/fuzz/libfuzzer.c $(fuzz_sources)
cprim_fuzzer_LDADD = $(api_test_libs)
cprim_fuzzer_LDFLAGS = -fsanitize=fuzzer,undefined

# It is built from a copy of the sources, as they may be configured in place. Only the library guides libFuzzer, and
# not by its comparisons: the input is a list of choices, which never reaches the library.
FUZZER_CC = clang-22
fuzzer_cflags = -O1 -gline-tables-only -fsanitize=address
fuzzer_library_cflags = $(fuzzer_cflags) -fsanitize=undefined,fuzzer-no-link -fno-sanitize-recover=all \
	-fno-sanitize-coverage=trace-cmp

.PHONY: fuzzer clean-fuzzer
fuzzer:
	$(MKDIR_P) build-fuzzer && $(MAKE) distdir distdir=build-fuzzer/source
	cd build-fuzzer && { test -f Makefile || source/configure --without-cuda --disable-fortran --disable-shared CC='$(FUZZER_CC)'; }
	$(MAKE) -C build-fuzzer libcprim.la CFLAGS='$(fuzzer_library_cflags)'
	$(MAKE) -C build-fuzzer cprim-fuzzer$(EXEEXT) CFLAGS='$(fuzzer_cflags)'

distclean-local: clean-fuzzer
clean-fuzzer:
	rm -rf build-fuzzer
