# The Fortran module. It has a library of its own, so that libcprim needs no Fortran runtime.

EXTRA_DIST += fortran/bind.awk tests/fortran/binding.sh examples/particles-test.sh

if WITH_FORTRAN
AM_FCFLAGS = $(FC_MODOUT)fortran $(FC_MODINC)fortran $(fortran_warnings)
if WITH_GFORTRAN
fortran_warnings = -std=f2018 -Wall -Wextra -Wimplicit-interface $(filter -Werror,$(WARNINGS))
endif

lib_LTLIBRARIES += libcprim_fortran.la
libcprim_fortran_la_SOURCES = \
	fortran/cprim.f90 \
	fortran/cprim_arguments.f90 \
	fortran/cprim_compact.f90 \
	fortran/cprim_folds.f90 \
	fortran/cprim_move.f90 \
	fortran/cprim_order.f90 \
	fortran/cprim_runtime.f90 \
	fortran/describe.c
nodist_libcprim_fortran_la_SOURCES = fortran/cprim_c.f90
libcprim_fortran_la_CPPFLAGS = $(AM_CPPFLAGS) $(FORTRAN_CPPFLAGS)
libcprim_fortran_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
# A program's own run path is not searched for this library's dependencies.
libcprim_fortran_la_LDFLAGS = $(libcprim_la_LDFLAGS) -Wl,-rpath,'$$ORIGIN'
libcprim_fortran_la_LIBADD = libcprim.la

fortran/cprim_c.f90: fortran/bind.awk $(pkginclude_HEADERS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(AM_CPPFLAGS) -E $(srcdir)/include/cprim/cprim.h | \
		$(AWK) -f $(srcdir)/fortran/bind.awk >$@.tmp && mv $@.tmp $@

# A module is compiled after those that it uses. The targets are behind variables, because Automake drops its own
# rule for one that it sees named.
fortran_arguments = fortran/cprim_arguments.lo
fortran_runtime = fortran/cprim_runtime.lo
fortran_families = fortran/cprim_compact.lo fortran/cprim_folds.lo fortran/cprim_move.lo fortran/cprim_order.lo
fortran_whole = fortran/cprim.lo
$(fortran_arguments): fortran/cprim_c.lo
$(fortran_runtime): $(fortran_arguments)
$(fortran_families): $(fortran_runtime)
$(fortran_whole): $(fortran_families)

fortran_modules = $(patsubst %.lo,%.mod,$(fortran_arguments) $(fortran_runtime) $(fortran_families) $(fortran_whole)) \
	fortran/cprim_c.mod fortran/cprim_constants.mod
$(fortran_modules): $(fortran_whole) ;
fortrandir = $(pkglibdir)/fortran
fortran_DATA = $(fortran_modules)
CLEANFILES += fortran/cprim_c.f90 fortran/*.mod

noinst_PROGRAMS += examples/particles
examples_particles_SOURCES = examples/particles.f90
examples_particles_LDADD = libcprim_fortran.la libcprim.la

fortran_tests = tests/fortran/arrays.test tests/fortran/primitives.test
check_PROGRAMS += $(fortran_tests)
tests_fortran_arrays_test_SOURCES = tests/fortran/arrays.f90 tests/fortran/checks.f90
tests_fortran_arrays_test_LDADD = $(examples_particles_LDADD)
tests_fortran_primitives_test_SOURCES = tests/fortran/primitives.f90 tests/fortran/checks.f90
tests_fortran_primitives_test_LDADD = $(examples_particles_LDADD)

fortran_users = examples/particles.$(OBJEXT) tests/fortran/checks.$(OBJEXT)
$(fortran_users): $(fortran_whole)
$(fortran_tests:.test=.$(OBJEXT)): tests/fortran/checks.$(OBJEXT)

TESTS += $(fortran_tests) tests/fortran/binding.sh examples/particles-test.sh
binding_log = tests/fortran/binding.log
$(binding_log): export COMPILE_C = $(CC)
$(binding_log): export COMPILE_FORTRAN = $(FC) $(FC_MODINC)fortran
endif
