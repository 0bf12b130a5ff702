ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/src
WARNINGS = -Wall -Wextra -Wshadow -Wno-unknown-pragmas
# No contraction, on either side: a fused multiply-add rounds differently.
AM_CFLAGS = -std=c23 -ffp-contract=off $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes $(CLANG_CFLAGS)
KERNEL_FLAGS = $(NVCC_DIALECT) --fmad=false $(NVCC_GENCODE) $(NVCC_COMPRESS) -I$(srcdir)/include -I$(srcdir)/src
if WERROR
WARNINGS += -Werror
KERNEL_FLAGS += --Werror=all-warnings
endif

check_LTLIBRARIES =
check_PROGRAMS =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
CLEANFILES =
EXTRA_DIST = LICENSE CHANGELOG.md bootstrap docs

pkginclude_HEADERS = \
	include/cprim/compact.h \
	include/cprim/count.h \
	include/cprim/cprim.h \
	include/cprim/define.h \
	include/cprim/function.h \
	include/cprim/host_loops.h \
	include/cprim/move.h \
	include/cprim/order.h \
	include/cprim/reduce.h \
	include/cprim/runtime.h \
	include/cprim/scan.h \
	include/cprim/types.h
devicedir = $(pkgincludedir)/device
device_HEADERS = \
	include/cprim/device/adjacent.cuh \
	include/cprim/device/block.cuh \
	include/cprim/device/board.h \
	include/cprim/device/load_store.cuh \
	include/cprim/device/look_back.cuh \
	include/cprim/device/merge_path.cuh \
	include/cprim/device/merge_sort.cuh \
	include/cprim/device/packet.cuh \
	include/cprim/device/platform.cuh \
	include/cprim/device/platform_hip.cuh \
	include/cprim/device/platform_portable.cuh \
	include/cprim/device/sort.cuh \
	include/cprim/device/warp.cuh

include src/local.mk
include fortran/local.mk
include package/local.mk
include tools/local.mk
include tests/local.mk
include tests/api.mk
include tests/diagnostics/local.mk
include tests/manual/local.mk
include tests/robustness.mk
include tests/fuzz/local.mk
include bench/local.mk
include examples/local.mk
