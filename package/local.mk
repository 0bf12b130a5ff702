# What lets other builds find an installed cprim, and the checks of an installed copy.

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = package/cprim.pc
if WITH_FORTRAN
pkgconfig_DATA += package/cprim-fortran.pc
installed_fortran = $(FC)
endif

cmakedir = $(libdir)/cmake/cprim
cmake_DATA = package/cprim-config.cmake package/cprim-config-version.cmake

EXTRA_DIST += package/libcprim.sym tests/installed/check.sh tests/installed/CMakeLists.txt tests/installed/app.cc

PYTHON = python3
installcheck-local:
	$(AM_V_at)DESTDIR='$(DESTDIR)' bindir='$(bindir)' includedir='$(includedir)' libdir='$(libdir)' \
		has_shared=$(enable_shared) has_static=$(enable_static) version=$(PACKAGE_VERSION) \
		CC='$(CC)' CXX='$(CXX)' FC='$(installed_fortran)' PYTHON='$(PYTHON)' CUDA_LIBDIR='$(CUDA_LIBDIR)' \
		$(srcdir)/tests/installed/check.sh
