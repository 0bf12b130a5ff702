# cprim-info, the log and NVTX ranges.

check_PROGRAMS += tests/faulty-info
TESTS += tests/diagnostics/info.sh
EXTRA_DIST += tests/diagnostics/info.sh
tests_faulty_info_SOURCES = $(cprim_info_SOURCES) tests/diagnostics/faulty_info.c
tests_faulty_info_LDFLAGS = -Wl,--wrap=cprim_merge,--wrap=cprim_device_count
tests_faulty_info_LDADD = libcprim.la -ldl
