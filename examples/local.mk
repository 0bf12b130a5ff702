noinst_PROGRAMS += examples/pagerank examples/group_by
examples_pagerank_SOURCES = examples/pagerank.c examples/graph.c examples/graph.h \
	examples/context.c examples/context.h examples/edge_list.c examples/edge_list.h
examples_pagerank_LDADD = libcprim.la
examples_group_by_SOURCES = examples/group_by.c examples/capture.c examples/capture.h \
	examples/context.c examples/context.h
examples_group_by_LDADD = libcprim.la -ldl

TESTS += examples/pagerank-test.sh examples/group_by-test.sh
EXTRA_DIST += examples/pagerank-test.sh examples/group_by-test.sh

.PHONY: demo
demo: all
	examples/pagerank$(EXEEXT)
