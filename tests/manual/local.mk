# The C examples of the README and the manual, as a test.

manual_pages = README.md docs/api.md docs/functions.md docs/porting.md docs/workspace.md
tests/manual/examples.c: tests/manual/extract.awk $(manual_pages)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && (cd $(srcdir) && $(AWK) -f tests/manual/extract.awk $(manual_pages)) >$@.tmp && mv $@.tmp $@
CLEANFILES += tests/manual/examples.c
EXTRA_DIST += tests/manual/extract.awk

check_PROGRAMS += tests/manual.test
TESTS += tests/manual.test
tests_manual_test_SOURCES = tests/manual/run.c tests/manual/examples.h
nodist_tests_manual_test_SOURCES = tests/manual/examples.c
tests_manual_test_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tests
tests_manual_test_LDADD = $(api_test_libs)
