## What other projects' build systems find c2cuda by.
nodist_pkgconfig_DATA = c2cuda.pc libc2cuda.pc

aclocaldir = $(datadir)/aclocal
dist_aclocal_DATA = integration/ax_c2cuda.m4

cmakedir = $(libdir)/cmake/c2cuda
nodist_cmake_DATA = c2cuda-config.cmake c2cuda-config-version.cmake
