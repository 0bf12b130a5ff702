# How tests run, and the host stand-in for the CUDA driver.

TEST_EXTENSIONS = .test .sh
tap_driver = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER = $(tap_driver)
TEST_LOG_COMPILER = $(srcdir)/tests/run
SH_LOG_DRIVER = $(tap_driver)
SH_LOG_COMPILER = $(srcdir)/tests/run

vector_tests = tests/vector.test
tests_vector_test_SOURCES = tests/vector.c src/backend_cpu/vector.c
tests_vector_test_CFLAGS = $(libbaseline_la_CFLAGS)
if WITH_AVX
vector_tests += tests/vector_avx2.test tests/vector_avx512.test
tests_vector_avx2_test_SOURCES = $(tests_vector_test_SOURCES)
tests_vector_avx2_test_CFLAGS = $(libavx2_la_CFLAGS)
tests_vector_avx512_test_SOURCES = $(tests_vector_test_SOURCES)
tests_vector_avx512_test_CFLAGS = $(libavx512_la_CFLAGS)
endif
check_PROGRAMS += $(vector_tests)
TESTS += $(vector_tests)

standin_sources = tests/standin/driver.cc tests/standin/nvrtc.cc tests/standin/scheduler.cc
EXTRA_DIST += tests/run $(standin_sources) tests/standin/hooks.h tests/standin/platform.hh tests/standin/scheduler.hh \
	tests/device/checks.cu tests/no_driver.sh

if WITH_CUDA
# Not a libtool library: it must be shared even when cprim is only static.
check_DATA = tests/standin/libcuda.so.1 tests/device/checks.fatbin
standin_objects = $(standin_sources:.cc=.host.o) $(kernel_files:.cu=.host.o) tests/device/checks.host.o
CLEANFILES += $(check_DATA) $(standin_objects) $(standin_objects:.o=.d) tests/device/checks.d
-include $(standin_objects:.o=.d) tests/device/checks.d

standin_flags = -fPIC -fvisibility=hidden -ffp-contract=off -fno-strict-aliasing
standin_compile = $(MKDIR_P) $(@D) && $(CXX) -std=c++17 $(standin_flags) $(standin_defines) \
	$(WARNINGS) $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) -I$(srcdir)/tests/standin \
	-DCPRIM_PLATFORM_HEADER='"platform.hh"' $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -x c++ -c $< -o $@
%.host.o: %.cu
	$(AM_V_GEN)$(standin_compile)
%.host.o: %.cc
	$(AM_V_GEN)$(standin_compile)

# How the stand-in for NVRTC builds a program, and where it keeps the results.
standin_programs = $(abs_builddir)/tests/standin/programs
standin_program_flags = -std=c++17 $(standin_flags) $(CPPFLAGS) $(CXXFLAGS) -O0 -g0 -w -fpermissive -Wno-narrowing \
	-fno-exceptions -pipe
standin_program_compile = $(CXX) $(standin_program_flags) -shared -nodefaultlibs \
	-include $(abs_builddir)/tests/standin/standard.hh -I$(abs_srcdir)/include -I$(abs_srcdir)/src \
	-I$(abs_srcdir)/tests/standin -DCPRIM_PLATFORM_HEADER=\\<platform.hh\\>
nvrtc_standin_object = tests/standin/nvrtc.host.o
$(nvrtc_standin_object): standin_defines = -DSTANDIN_COMPILE='"$(standin_program_compile)"' \
	-DSTANDIN_LIBS='"$(abs_builddir)/tests/standin/libcuda.so.1 -lgcc"' -DSTANDIN_OBJECTS='"$(standin_programs)"' \
	-DCPRIM_CUDA_LIBDIR='"$(CUDA_LIBDIR)"'
CLEANFILES += tests/standin/programs/*.so tests/standin/standard.hh tests/standin/standard.hh.gch

# Reading the standard headers would be half of a program's compile time.
tests/standin/standard.hh.gch:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && printf '#include <%s>\n' algorithm numeric utility math.h stdlib.h string.h \
		>$(@:.gch=) && $(CXX) $(standin_program_flags) -x c++-header $(@:.gch=) -o $@

tests/standin/libcuda.so.1: $(standin_objects) tests/standin/standard.hh.gch
	$(AM_V_at)$(MKDIR_P) $(standin_programs) && rm -f $(standin_programs)/*.so
	$(AM_V_GEN)$(CXX) -shared -Wl,-soname,libcuda.so.1 -Wl,-Bsymbolic $(CXXFLAGS) $(LDFLAGS) $(standin_objects) $(LIBS) -o $@

check_PROGRAMS += tests/building_blocks.test tests/faults.test
tests_building_blocks_test_SOURCES = tests/building_blocks.c tests/device/checks.h
tests_building_blocks_test_LDADD = $(api_test_libs)
tests_faults_test_SOURCES = tests/faults.c
tests_faults_test_LDADD = $(api_test_libs)
TESTS += tests/building_blocks.test tests/faults.test tests/no_driver.sh
endif
