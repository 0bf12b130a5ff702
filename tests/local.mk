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

machine_sources = tests/standin/machine.cc tests/standin/scheduler.cc
EXTRA_DIST += tests/run tests/expect.sh $(machine_sources) tests/standin/cuda.cc tests/standin/hip.cc tests/standin/nvrtc.cc \
	tests/standin/hooks.h tests/standin/machine.hh tests/standin/platform.hh tests/standin/scheduler.hh \
	tests/device/checks.cu tests/unusable_gpu.sh

# One run tests one GPU backend. The stand-ins are not libtool libraries: they must be shared even when cprim is
# only static.
if WITH_CUDA
CPRIM_TEST_BACKEND ?= cuda
else
CPRIM_TEST_BACKEND ?= hip
endif
export CPRIM_TEST_BACKEND
check_DATA = $($(CPRIM_TEST_BACKEND)_test_data)
CLEANFILES += $(cuda_test_data) $(hip_test_data)

if WITH_GPU
standin_stems = $(machine_sources:.cc=) $(kernel_files:.cu=) tests/device/checks
standin_flags = -fPIC -fvisibility=hidden -ffp-contract=off -fno-strict-aliasing
standin_compile = $(MKDIR_P) $(@D) && $(CXX) -std=c++23 $(standin_flags) $(standin_defines) \
	$(WARNINGS) $(AM_CPPFLAGS) -I. -I$(srcdir)/tests/standin \
	-DCPRIM_PLATFORM_HEADER='"platform.hh"' $(CPPFLAGS) $(CXXFLAGS) $(standin_speed) -MMD -MP -x c++ -c $< -o $@
standin_link = $(MKDIR_P) $(@D) && $(CXX) -shared -Wl,-soname,$(@F) -Wl,-Bsymbolic $(CXXFLAGS) $(LDFLAGS) \
	$(filter %.o,$^) $(LIBS) -o $@

# Whatever CXXFLAGS says, as the tests spend most of their time here.
tests/standin/scheduler.%.o: standin_speed = -O2

check_PROGRAMS += tests/building_blocks.test tests/faults.test
tests_building_blocks_test_SOURCES = tests/building_blocks.c tests/device/checks.h
tests_building_blocks_test_LDADD = $(api_test_libs)
tests_faults_test_SOURCES = tests/faults.c
tests_faults_test_LDADD = $(api_test_libs)
TESTS += tests/building_blocks.test tests/faults.test tests/unusable_gpu.sh
endif

if WITH_HIP
hip_standin = tests/standin/hip/libamdhip64.so.$(HIP_MAJOR)
hip_test_data = $(hip_standin) tests/device/checks.hsaco
hip_standin_objects = $(standin_stems:=.amd.o) tests/standin/hip.amd.o
CLEANFILES += $(hip_standin_objects) $(hip_standin_objects:.o=.d)
-include $(hip_standin_objects:.o=.d)

%.amd.o: %.cu
	$(AM_V_GEN)$(standin_compile) -DSTANDIN_AMD=1
%.amd.o: %.cc
	$(AM_V_GEN)$(standin_compile) -DSTANDIN_AMD=1 $(HIP_CPPFLAGS)
$(hip_standin): $(hip_standin_objects)
	$(AM_V_GEN)$(standin_link)
tests/device/checks.hsaco: tests/device/checks.h $(device_HEADERS)
endif

if WITH_CUDA
cuda_test_data = tests/standin/libcuda.so.1 tests/device/checks.fatbin
standin_objects = $(standin_stems:=.host.o) tests/standin/cuda.host.o tests/standin/nvrtc.host.o
CLEANFILES += $(standin_objects) $(standin_objects:.o=.d) tests/device/checks.d
-include $(standin_objects:.o=.d) tests/device/checks.d

%.host.o: %.cu
	$(AM_V_GEN)$(standin_compile)
%.host.o: %.cc
	$(AM_V_GEN)$(standin_compile) $(CUDA_CPPFLAGS)

# How the stand-in for NVRTC builds a program, and where it keeps the results.
standin_programs = $(abs_builddir)/tests/standin/programs
standin_program_flags = -std=c++20 $(standin_flags) $(CPPFLAGS) $(CXXFLAGS) -O0 -g0 -w -fpermissive -Wno-narrowing \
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
	$(AM_V_GEN)$(standin_link)

if WITH_HIP
check_PROGRAMS += tests/vendors.test
TESTS += tests/vendors.test
tests_vendors_test_SOURCES = tests/vendors.c
tests_vendors_test_LDADD = $(api_test_libs)
EXTRA_tests_vendors_test_DEPENDENCIES = tests/standin/libcuda.so.1 $(hip_standin)
endif
endif
