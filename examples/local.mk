noinst_PROGRAMS += examples/pagerank
examples_pagerank_SOURCES = examples/pagerank.c examples/graph.c examples/graph.h \
	examples/context.c examples/context.h examples/edge_list.c examples/edge_list.h
examples_pagerank_LDADD = libcprim.la

TESTS += examples/pagerank-test.sh
EXTRA_DIST += examples/pagerank-test.sh

.PHONY: demo
demo: examples/pagerank$(EXEEXT)
	examples/pagerank$(EXEEXT)
