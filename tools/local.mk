bin_PROGRAMS = cprim-info
cprim_info_SOURCES = tools/cprim-info.c tools/self_test.c tools/self_test.h tools/self_test_cases.c tools/self_test_cases.h
cprim_info_LDADD = libcprim.la

dist_man_MANS = tools/cprim-info.1 bench/cprim-bench.1
