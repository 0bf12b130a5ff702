noinst_PROGRAMS += examples/pagerank examples/group_by
examples_pagerank_SOURCES = examples/pagerank.c examples/graph.c examples/graph.h \
	examples/context.c examples/context.h examples/edge_list.c examples/edge_list.h
examples_pagerank_LDADD = libcprim.la
examples_group_by_SOURCES = examples/group_by.c examples/capture.c examples/capture.h \
	examples/context.c examples/context.h
examples_group_by_LDADD = libcprim.la -ldl

TESTS += examples/pagerank-test.sh examples/group_by-test.sh
EXTRA_DIST += examples/pagerank-test.sh examples/group_by-test.sh examples/python/cprim.py examples/python/topk.py

EXTRA_DIST += examples/own_kernel.cu examples/own_kernel-test.sh tests/runtime/cuda_runtime.h
if WITH_CUDA
TESTS += examples/own_kernel-test.sh
check_PROGRAMS += tests/runtime/own_kernel
if NVCC_HAS_HOST
check_PROGRAMS += examples/own_kernel
endif
own_kernel_objects = examples/own_kernel.o tests/runtime/own_kernel.host.o
CLEANFILES += $(own_kernel_objects) $(own_kernel_objects:.o=.d) tests/runtime/own_kernel.cc
-include $(own_kernel_objects:.o=.d)

examples_own_kernel_SOURCES =
examples_own_kernel_DEPENDENCIES = examples/own_kernel.o libcprim.la
examples_own_kernel_LDADD = $(examples_own_kernel_DEPENDENCIES) -L$(CUDA_LIBDIR) -lcudart_static -ldl -lrt -lpthread -lstdc++
examples/own_kernel.o: examples/own_kernel.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) $(KERNEL_FLAGS) $(NVCCFLAGS) -MMD -MP -MF $*.d -c $< -o $@

# The same source for the stand-in.
tests_runtime_own_kernel_SOURCES =
tests_runtime_own_kernel_DEPENDENCIES = tests/runtime/own_kernel.host.o tests/standin/libcuda.so.1 libcprim.la
tests_runtime_own_kernel_LDADD = $(tests_runtime_own_kernel_DEPENDENCIES) -lstdc++
tests/runtime/own_kernel.host.o: standin_defines = -I$(srcdir)/tests/runtime
tests/runtime/own_kernel.cc: examples/own_kernel.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's/\([a-z_]*\)<<<\(.*\)>>>(/launch(\1_entry, \2, /' $< >$@
endif

.PHONY: demo
demo: all
	examples/pagerank$(EXEEXT)
