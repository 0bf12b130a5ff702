lib_LTLIBRARIES = libcprim.la
libcprim_la_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) $(HIP_CPPFLAGS) --embed-dir=. -DCPRIM_CUDA_LIBDIR='"$(CUDA_LIBDIR)"'
library_cflags = $(AM_CFLAGS) $(OPENMP_CFLAGS) -fvisibility=hidden
# For small calls: a vector load of two fields that were just stored one by one stalls the processor.
libcprim_la_CFLAGS = $(library_cflags) -fno-tree-slp-vectorize $(MEMSET_CFLAGS)
# dlclose must not unmap OpenMP's runtime under its waiting threads.
libcprim_la_LDFLAGS = -version-info 0:0:0 -no-undefined -Wl,-z,nodelete
libcprim_la_SOURCES = \
	src/backend_cpu/adjacent_difference.c \
	src/backend_cpu/arithmetic.c \
	src/backend_cpu/arithmetic.h \
	src/backend_cpu/backend.c \
	src/backend_cpu/backend.h \
	src/backend_cpu/by_key.c \
	src/backend_cpu/batch.h \
	src/backend_cpu/buckets.h \
	src/backend_cpu/counting.c \
	src/backend_cpu/groups.c \
	src/backend_cpu/bins.h \
	src/backend_cpu/find.c \
	src/backend_cpu/histogram.c \
	src/backend_cpu/expand.c \
	src/backend_cpu/expand.h \
	src/backend_cpu/isa.c \
	src/backend_cpu/isa.h \
	src/backend_cpu/loops.h \
	src/backend_cpu/mark_loops.h \
	src/backend_cpu/marks.c \
	src/backend_cpu/marks.h \
	src/backend_cpu/merge.c \
	src/backend_cpu/merge_items.c \
	src/backend_cpu/merge_tile.h \
	src/backend_cpu/move.c \
	src/backend_cpu/network.h \
	src/backend_cpu/order_vector.h \
	src/backend_cpu/ordered.c \
	src/backend_cpu/pool.h \
	src/backend_cpu/radix.c \
	src/backend_cpu/rank_vector.h \
	src/backend_cpu/ranks.c \
	src/backend_cpu/ranks.h \
	src/backend_cpu/reduce.c \
	src/backend_cpu/run_length.c \
	src/backend_cpu/scan.c \
	src/backend_cpu/search.c \
	src/backend_cpu/segments.c \
	src/backend_cpu/select.c \
	src/backend_cpu/sort.c \
	src/backend_cpu/sorter.c \
	src/backend_cpu/sorter.h \
	src/backend_cpu/topk.c \
	src/backend_cpu/topk.h \
	src/backend_cpu/topk_digits.c \
	src/backend_cpu/topk_pools.c \
	src/backend_cpu/threads.c \
	src/backend_cpu/transform.c \
	src/backend_cpu/typed_folds.h \
	src/backend_cpu/typed_loops.h \
	src/backend_cpu/typed_operators.h \
	src/backend_cpu/typed_runs.h \
	src/backend_cpu/user.c \
	src/backend_cpu/user.h \
	src/backend_cpu/user_fold.c \
	src/backend_cpu/user_map.c \
	src/backend_cpu/user_order.c \
	src/backend_cpu/vector.c \
	src/backend_cpu/vector.h \
	src/backend_cpu/vector_math.h \
	src/backend_cpu/words.h \
	src/backend_cpu/writer.c \
	src/backend_cpu/writer.h \
	src/core/backend.h \
	src/core/bins.h \
	src/core/batch_copy.c \
	src/core/by_key.c \
	src/core/call.c \
	src/core/call.h \
	src/core/check.c \
	src/core/check.h \
	src/core/compact.c \
	src/core/compact_view.h \
	src/core/compile.c \
	src/core/context.c \
	src/core/context.h \
	src/core/edge_table.h \
	src/core/error.c \
	src/core/exact.h \
	src/core/fault.h \
	src/core/function.c \
	src/core/function.h \
	src/core/half.h \
	src/core/histogram.c \
	src/core/item.h \
	src/core/length_view.h \
	src/core/live.h \
	src/core/memory.c \
	src/core/merge.c \
	src/core/move.c \
	src/core/one_based.c \
	src/core/one_based.h \
	src/core/order.h \
	src/core/poison.h \
	src/core/reduce.c \
	src/core/route.c \
	src/core/route.h \
	src/core/scalar.c \
	src/core/scalar.h \
	src/core/scan.c \
	src/core/search.c \
	src/core/segment_view.h \
	src/core/sort.c \
	src/core/stage.c \
	src/core/stage.h \
	src/core/trace.c \
	src/core/trace.h \
	src/core/unsorted.c \
	src/core/unsorted.h \
	src/core/vendors.c \
	src/core/vendors.h \
	src/core/verify.c \
	src/core/verify_user.c \
	src/core/verify_user.h \
	src/core/version.c \
	src/core/workspace.c \
	src/core/workspace.h

# These are compiled once for each instruction set: see src/backend_cpu/isa.h.
per_isa_sources = \
	src/backend_cpu/batch.c \
	src/backend_cpu/bucket_map.c \
	src/backend_cpu/buckets.c \
	src/backend_cpu/merge_tile.c \
	src/backend_cpu/pool.c \
	src/backend_cpu/rank_loops.c \
	src/backend_cpu/words.c \
	src/backend_cpu/bins.c \
	src/backend_cpu/expand_loops.c \
	src/backend_cpu/loops.c \
	src/backend_cpu/mark_loops.c \
	src/backend_cpu/stores.c

per_isa_cflags = $(library_cflags) -fopenmp-simd -fno-trapping-math -Wno-psabi
# Even the static library takes a part's shared objects, so there is no need to compile each twice.
compile_once = --tag=disable-static
noinst_LTLIBRARIES = libbaseline.la
libbaseline_la_LIBTOOLFLAGS = $(compile_once)
libbaseline_la_SOURCES = $(per_isa_sources)
libbaseline_la_CFLAGS = $(per_isa_cflags)
if WITH_AVX
noinst_LTLIBRARIES += libavx2.la libavx512.la
libavx2_la_LIBTOOLFLAGS = $(compile_once)
libavx2_la_SOURCES = $(per_isa_sources)
libavx2_la_CFLAGS = $(per_isa_cflags) $(AVX2_CFLAGS) -DCPRIM_BUILD_AVX2
libavx512_la_LIBTOOLFLAGS = $(compile_once)
libavx512_la_SOURCES = $(per_isa_sources)
libavx512_la_CFLAGS = $(per_isa_cflags) $(AVX512_CFLAGS) -DCPRIM_BUILD_AVX512
endif
libcprim_la_LIBADD = $(noinst_LTLIBRARIES)

kernel_files = \
	src/backend_cuda/kernels/adjacent_difference.cu \
	src/backend_cuda/kernels/by_key.cu \
	src/backend_cuda/kernels/batch_copy.cu \
	src/backend_cuda/kernels/decode.cu \
	src/backend_cuda/kernels/fill.cu \
	src/backend_cuda/kernels/find.cu \
	src/backend_cuda/kernels/histogram.cu \
	src/backend_cuda/kernels/merge.cu \
	src/backend_cuda/kernels/move.cu \
	src/backend_cuda/kernels/reduce.cu \
	src/backend_cuda/kernels/reduce_ragged.cu \
	src/backend_cuda/kernels/reduce_rows.cu \
	src/backend_cuda/kernels/run_length.cu \
	src/backend_cuda/kernels/scan.cu \
	src/backend_cuda/kernels/search.cu \
	src/backend_cuda/kernels/segmented_reduce.cu \
	src/backend_cuda/kernels/select.cu \
	src/backend_cuda/kernels/sort_finish.cu \
	src/backend_cuda/kernels/sort_patterns.cu \
	src/backend_cuda/kernels/sort_plan.cu \
	src/backend_cuda/kernels/sort_ranks.cu \
	src/backend_cuda/kernels/sort_scatter.cu \
	src/backend_cuda/kernels/sort_segments.cu \
	src/backend_cuda/kernels/stretches.cu \
	src/backend_cuda/kernels/topk.cu \
	src/backend_cuda/kernels/topk_radix.cu \
	src/backend_cuda/kernels/transform.cu
kernel_includes = \
	src/backend_cuda/kernels/args.h \
	src/backend_cuda/kernels/compact_args.h \
	src/backend_cuda/kernels/computed_fold.cuh \
	src/backend_cuda/kernels/bisect.cuh \
	src/backend_cuda/kernels/elementwise.cuh \
	src/backend_cuda/kernels/extras.cuh \
	src/backend_cuda/kernels/find_args.h \
	src/backend_cuda/kernels/expand.cuh \
	src/backend_cuda/kernels/expand_args.h \
	src/backend_cuda/kernels/fold.cuh \
	src/backend_cuda/kernels/histogram_args.h \
	src/backend_cuda/kernels/histogram_bins.cuh \
	src/backend_cuda/kernels/histogram_tally.cuh \
	src/backend_cuda/kernels/instances.h \
	src/backend_cuda/kernels/kernel.cuh \
	src/backend_cuda/kernels/mark_list.cuh \
	src/backend_cuda/kernels/marks.cuh \
	src/backend_cuda/kernels/merge_runs.cuh \
	src/backend_cuda/kernels/number.cuh \
	src/backend_cuda/kernels/segment_marks.cuh \
	src/backend_cuda/kernels/segment_path.cuh \
	src/backend_cuda/kernels/search_args.h \
	src/backend_cuda/kernels/segment_window.cuh \
	src/backend_cuda/kernels/sort.cuh \
	src/backend_cuda/kernels/sort_tile.cuh \
	src/backend_cuda/kernels/sort_args.h \
	src/backend_cuda/kernels/topk.cuh \
	src/backend_cuda/kernels/user_fold.cuh \
	src/backend_cuda/kernels/team_fold.cuh \
	src/backend_cuda/kernels/tiling.h \
	src/backend_cuda/kernels/topk_args.h \
	src/backend_cuda/kernels/topk_pool.cuh
# These are only ever compiled at run time, with users' functions.
user_kernel_files = \
	src/backend_cuda/kernels/items.cuh \
	src/backend_cuda/kernels/libc.cuh \
	src/backend_cuda/kernels/map.cu \
	src/backend_cuda/kernels/map_args.h \
	src/backend_cuda/kernels/prelude.cuh \
	src/backend_cuda/kernels/user.cuh \
	src/backend_cuda/kernels/user_args.h \
	src/backend_cuda/kernels/user_merge.cu \
	src/backend_cuda/kernels/user_order.cuh \
	src/backend_cuda/kernels/user_order_args.h \
	src/backend_cuda/kernels/user_search.cu \
	src/backend_cuda/kernels/user_sort.cu
EXTRA_DIST += $(kernel_files) $(kernel_includes) $(user_kernel_files)

if WITH_GPU
libcprim_la_SOURCES += \
	src/backend_cuda/backend.c \
	src/backend_cuda/board.c \
	src/backend_cuda/by_key.c \
	src/backend_cuda/device.c \
	src/backend_cuda/device.h \
	src/backend_cuda/driver.c \
	src/backend_cuda/driver.h \
	src/backend_cuda/elementwise.c \
	src/backend_cuda/find.c \
	src/backend_cuda/expand.c \
	src/backend_cuda/fold.c \
	src/backend_cuda/histogram.c \
	src/backend_cuda/launch.c \
	src/backend_cuda/marking.c \
	src/backend_cuda/marking.h \
	src/backend_cuda/map.c \
	src/backend_cuda/merge.c \
	src/backend_cuda/move.c \
	src/backend_cuda/plan.h \
	src/backend_cuda/program.c \
	src/backend_cuda/program.h \
	src/backend_cuda/reduce.c \
	src/backend_cuda/run_length.c \
	src/backend_cuda/scan.c \
	src/backend_cuda/select.c \
	src/backend_cuda/search.c \
	src/backend_cuda/sort.c \
	src/backend_cuda/sort.h \
	src/backend_cuda/sort_buckets.c \
	src/backend_cuda/sort_counts.c \
	src/backend_cuda/sort_ranks.c \
	src/backend_cuda/topk.c \
	src/backend_cuda/transfer.c \
	src/backend_cuda/tuning.c \
	src/backend_cuda/tuning.h \
	src/backend_cuda/tuning_table.h \
	src/backend_cuda/user_kernel.c \
	src/backend_cuda/user_order.c
endif

SUFFIXES = .cu .fatbin .hsaco

if WITH_CUDA
libcprim_la_SOURCES += src/backend_cuda/cuda_driver.c src/backend_cuda/nvrtc.c src/backend_cuda/nvrtc.h

# Kernels are data: nvcc only makes fatbins, which the driver table embeds.
FATBINS = $(kernel_files:.cu=.fatbin)
CLEANFILES += $(FATBINS) $(FATBINS:.fatbin=.d)
# Behind a variable, because Automake drops its own rule for a target that it sees named.
embedding_object = src/backend_cuda/libcprim_la-cuda_driver.lo
$(embedding_object): $(FATBINS)
-include $(FATBINS:.fatbin=.d)

# nvrtc.c embeds the kernels' sources, each under the name by which it is included.
embedded_sources = $(kernel_files) $(kernel_includes) $(user_kernel_files) $(device_HEADERS) include/cprim/types.h \
	$(filter src/core/%.h,$(libcprim_la_SOURCES))
CLEANFILES += src/backend_cuda/kernels/sources.bin
src/backend_cuda/kernels/sources.bin: $(embedded_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for file in $(embedded_sources); do \
		printf '%s\0' "$${file#*/}" && cat "$(srcdir)/$$file" && printf '\0' || exit; \
	done >$@.tmp && mv $@.tmp $@
source_embedding_object = src/backend_cuda/libcprim_la-nvrtc.lo
$(source_embedding_object): src/backend_cuda/kernels/sources.bin

.cu.fatbin:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) $(KERNEL_FLAGS) $(NVCCFLAGS) -MMD -MP -MF $*.d -fatbin $< -o $@
endif

if WITH_HIP
libcprim_la_SOURCES += src/backend_hip/hip_driver.c

HSACOS = $(kernel_files:.cu=.hsaco)
CLEANFILES += $(HSACOS)
hip_embedding_object = src/backend_hip/libcprim_la-hip_driver.lo
$(hip_embedding_object): $(HSACOS)

# A loop that cannot be unrolled as asked costs only speed.
HIP_KERNEL_FLAGS = -std=c++20 -ffp-contract=off -fno-gpu-flush-denormals-to-zero -fno-strict-aliasing $(HIP_TARGETS) \
	$(filter -Werror,$(WARNINGS)) -Wno-pass-failed -I$(srcdir)/include -I$(srcdir)/src
$(HSACOS): $(kernel_includes) $(device_HEADERS) include/cprim/types.h $(filter src/core/%.h,$(libcprim_la_SOURCES))
.cu.hsaco:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && HIP_PLATFORM=amd $(HIPCC) $(HIP_KERNEL_FLAGS) $(HIPCCFLAGS) --genco $< -o $@
endif
