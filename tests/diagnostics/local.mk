# The log, NVTX ranges and cprim-info.

check_PROGRAMS += tests/trace.test tests/faulty-info
TESTS += tests/trace.test tests/diagnostics/info.sh
EXTRA_DIST += tests/diagnostics/info.sh tests/diagnostics/nvtx_recorder.c

tests_trace_test_SOURCES = tests/diagnostics/trace.c
tests_trace_test_LDADD = $(api_test_libs)

tests_faulty_info_SOURCES = $(cprim_info_SOURCES) tests/diagnostics/faulty_info.c
tests_faulty_info_LDFLAGS = -Wl,--wrap=cprim_merge,--wrap=cprim_device_count
tests_faulty_info_LDADD = libcprim.la -ldl

if WITH_NVTX
# Not a libtool library: it must be shared even when cprim is only static.
EXTRA_tests_trace_test_DEPENDENCIES = tests/diagnostics/nvtx_recorder.so
CLEANFILES += tests/diagnostics/nvtx_recorder.so
tests/diagnostics/nvtx_recorder.so: tests/diagnostics/nvtx_recorder.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(CUDA_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -shared -fPIC $< -o $@
endif
