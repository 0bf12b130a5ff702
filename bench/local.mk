# `make bench` builds bench/cprim-bench, which carries libcprim and the CUDA runtime inside it.
#   CCCL_INCLUDE=DIR   also race the copy of CUB in DIR
#   BENCH_GENCODE=...  the GPUs that peers are built for, such as -arch=sm_90; by default the library's
#   BENCH_MARCH=...    the CPU that peers are built for; by default this one
#   BENCH_TBB=1        also race CPU peers that run on TBB
#   BENCH_THRUST=DIR   also race the copy of Thrust in DIR on the CPU; by default CCCL_INCLUDE's
#   BENCH_HIGHWAY=DIR  also race Highway's VQSort, from DIR/include and DIR/lib; CPRIM_ISA=avx2 caps it too
BENCH_THRUST = $(CCCL_INCLUDE)
BENCH_GENCODE = $(NVCC_GENCODE)
BENCH_MARCH = native

bench_headers = bench/bench.h bench/rows.h bench/shapes.h bench/peers.hh bench/typed.hh
bench_headers += bench/functions.h bench/functors.hh
bench_cpu_objects = bench/machine_cpu.o bench/cpu_loops.o bench/cpu_gnu_parallel.o bench/cpu_sort.o
bench_optional_objects = $(BENCH_TBB:%=bench/cpu_par_unseq.o) $(BENCH_THRUST:%=bench/cpu_thrust.o)
bench_cpu_objects += bench/cpu_compact.o
bench_cpu_objects += bench/cpu_user.o
bench_optional_objects += $(BENCH_THRUST:%=bench/cpu_thrust_compact.o)
bench_optional_flags = $(BENCH_TBB:%=-DBENCH_TBB) $(BENCH_THRUST:%=-isystem % -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP)
bench_optional_libs = $(BENCH_TBB:%=-ltbb)
bench_optional_objects += $(BENCH_TBB:%=bench/cpu_tbb_sort.o) $(BENCH_THRUST:%=bench/cpu_thrust_merge.o) \
	$(BENCH_HIGHWAY:%=bench/cpu_vqsort.o)
bench_optional_flags += $(BENCH_HIGHWAY:%=-isystem %/include)
bench_optional_libs += $(BENCH_HIGHWAY:%=%/lib/libhwy_contrib.so) $(BENCH_HIGHWAY:%=%/lib/libhwy.so) \
	$(BENCH_HIGHWAY:%=-R%/lib)
bench_cpu_objects += bench/cpu_search.o
bench_cuda_objects = bench/machine_cuda.o bench/cub_reduce.o bench/cub_scan.o bench/cub_merge.o bench/cub_move.o
bench_cuda_objects += bench/cusparse.o
bench_cpu_objects += bench/cpu_find.o bench/cpu_histogram.o
bench_cuda_objects += bench/cub_find.o bench/cub_histogram.o
bench_cccl_objects = \
	$(CCCL_INCLUDE:%=bench/cub_reduce.2.o bench/cub_scan.2.o bench/cub_merge.2.o bench/cub_move.2.o)
bench_cccl_objects += $(CCCL_INCLUDE:%=bench/cub_find.2.o bench/cub_histogram.2.o)
# These are slow to build, so they race only one copy of CUB: the second, if there is one.
bench_sort_objects = bench/cub_sort.o bench/cub_segmented_sort.o
bench_sort_objects += bench/cub_select.o bench/cub_by_key.o
bench_sort_objects += bench/cub_user.o
bench_sort_objects += bench/cub_search.o bench/cub_expand.o
bench_sort_copy = $(CCCL_INCLUDE:%=.2)

bench/machine_cpu.o: bench/machine_cpu.cc
bench/cpu_loops.o: bench/cpu_loops.cc
bench/cpu_gnu_parallel.o: bench/cpu_gnu_parallel.cc
bench/cpu_sort.o: bench/cpu_sort.cc bench/entries.hh
bench/cpu_tbb_sort.o: bench/cpu_tbb_sort.cc bench/entries.hh
bench/cpu_thrust_merge.o: bench/cpu_thrust_merge.cc
bench/cpu_vqsort.o: bench/cpu_vqsort.cc bench/entries.hh
bench/cpu_find.o: bench/cpu_find.cc
bench/cpu_histogram.o: bench/cpu_histogram.cc
bench/cpu_par_unseq.o: bench/cpu_par_unseq.cc bench/cpu_library.hh
bench/cpu_thrust.o: bench/cpu_thrust.cc bench/cpu_library.hh
bench/cpu_compact.o: bench/cpu_compact.cc
bench/cpu_thrust_compact.o: bench/cpu_thrust_compact.cc
bench/cpu_user.o: bench/cpu_user.cc
bench/cusparse.o: bench/cusparse.cu
bench/cub_user.o bench/cub_user.2.o: bench/cub_user.cu
bench/cpu_search.o: bench/cpu_search.cc
bench/machine_cuda.o: bench/machine_cuda.cu
bench/cub_reduce.o bench/cub_reduce.2.o: bench/cub_reduce.cu
bench/cub_scan.o bench/cub_scan.2.o: bench/cub_scan.cu
bench/cub_find.o bench/cub_find.2.o: bench/cub_find.cu
bench/cub_histogram.o bench/cub_histogram.2.o: bench/cub_histogram.cu
bench/cub_merge.o bench/cub_merge.2.o: bench/cub_merge.cu
bench/cub_move.o bench/cub_move.2.o: bench/cub_move.cu
bench/cub_search.o bench/cub_search.2.o: bench/cub_search.cu
bench/cub_expand.o bench/cub_expand.2.o: bench/cub_expand.cu
bench/cub_sort.o bench/cub_sort.2.o: bench/cub_sort.cu
bench/cub_segmented_sort.o bench/cub_segmented_sort.2.o: bench/cub_segmented_sort.cu
bench/cub_select.o bench/cub_select.2.o: bench/cub_select.cu
bench/cub_by_key.o bench/cub_by_key.2.o: bench/cub_by_key.cu

# These have their own rules so that the user's CXXFLAGS cannot slow a peer down.
bench_compile = -O3 -I$(srcdir)/include -c -o $@
bench_nvcc = $(NVCC) $(NVCC_DIALECT) $(filter -ccbin=%,$(NVCCFLAGS)) $(BENCH_GENCODE) $(bench_compile) -DCCCL_DISABLE_NVTX -DCCCL_IGNORE_DEPRECATED_API

$(bench_cpu_objects) $(bench_optional_objects): $(bench_headers) bench/loops.hh
	@$(MKDIR_P) bench
	$(AM_V_GEN)$(CXX) -std=c++23 $(bench_compile) -march=$(BENCH_MARCH) $(OPENMP_CFLAGS) -Wall -Wextra \
		$(bench_optional_flags) $(srcdir)/$(@:.o=.cc)

$(bench_cuda_objects) $(bench_sort_objects): $(bench_headers) bench/cub.cuh
	@$(MKDIR_P) bench
	$(AM_V_GEN)$(bench_nvcc) -DTHRUST_CUB_WRAPPED_NAMESPACE=first_copy $(srcdir)/$(@:.o=.cu)

$(bench_cccl_objects) $(bench_sort_objects:.o=.2.o): $(bench_headers) bench/cub.cuh
	@$(MKDIR_P) bench
	$(AM_V_GEN)$(bench_nvcc) -I$(CCCL_INCLUDE) -DTHRUST_CUB_WRAPPED_NAMESPACE=second_copy \
		-D_LIBCUDACXX_ABI_NAMESPACE=second_abi $(srcdir)/$(@:.2.o=.cu)

if WITH_CUDA
bench_gpu_objects = $(bench_cuda_objects) $(bench_cccl_objects) \
	bench/cub_sort$(bench_sort_copy).o bench/cub_segmented_sort$(bench_sort_copy).o
bench_gpu_objects += bench/cub_select$(bench_sort_copy).o bench/cub_by_key$(bench_sort_copy).o
bench_gpu_objects += bench/cub_user$(bench_sort_copy).o
bench_gpu_objects += bench/cub_search$(bench_sort_copy).o bench/cub_expand$(bench_sort_copy).o
bench_gpu_cppflags = -DBENCH_CUDA
bench_gpu_libs = -L$(CUDA_LIBDIR) -lcudart_static -ldl -lrt -lpthread
endif

EXTRA_PROGRAMS += bench/cprim-bench
bench_cprim_bench_SOURCES = bench/host.c bench/live.c bench/main.c bench/measure.c bench/primitives.c bench/report.c \
	bench/tune.c bench/user.c bench/driver.h $(bench_headers)
bench_cprim_bench_CPPFLAGS = $(AM_CPPFLAGS) $(bench_gpu_cppflags)
bench_cprim_bench_LDFLAGS = -static-libtool-libs $(OPENMP_CFLAGS)
# The linker keeps the first copy of an inline function. The CPU's come last, as only they need BENCH_MARCH.
bench_cprim_bench_DEPENDENCIES = $(bench_gpu_objects) $(bench_cpu_objects) $(bench_optional_objects) libcprim.la
bench_cprim_bench_LDADD = $(bench_cprim_bench_DEPENDENCIES) $(bench_gpu_libs) $(bench_optional_libs) -lstdc++ -lm

EXTRA_DIST += bench/loops.hh bench/cub.cuh $(bench_cpu_objects:.o=.cc) $(bench_cuda_objects:.o=.cu) \
	$(bench_sort_objects:.o=.cu) bench/topk_rows.py bench/cpu_library.hh bench/cpu_par_unseq.cc bench/cpu_thrust.cc
EXTRA_DIST += bench/chart.py bench/cpu_thrust_compact.cc
EXTRA_DIST += bench/entries.hh bench/cpu_tbb_sort.cc bench/cpu_thrust_merge.cc bench/cpu_vqsort.cc
CLEANFILES += bench/cprim-bench$(EXEEXT)

.PHONY: bench tune
bench: bench/cprim-bench$(EXEEXT)
tune: bench
	bench/cprim-bench$(EXEEXT) --backend cuda --tune
