# The simulator must be a shared library called libcuda.so.1 that is never installed, and Libtool
# makes no such thing, so it is linked as a program.
check_PROGRAMS += testsuite/gpusim/libcuda.so.1
testsuite_gpusim_libcuda_so_1_SOURCES = \
	testsuite/gpusim/driver/allocate.c \
	testsuite/gpusim/driver/attributes.def \
	testsuite/gpusim/driver/calls.c \
	testsuite/gpusim/driver/calls.def \
	testsuite/gpusim/driver/context.c \
	testsuite/gpusim/driver/copy.c \
	testsuite/gpusim/driver/device.c \
	testsuite/gpusim/driver/driver.h \
	testsuite/gpusim/driver/errors.def \
	testsuite/gpusim/driver/graph.c \
	testsuite/gpusim/driver/image.c \
	testsuite/gpusim/driver/launch.c \
	testsuite/gpusim/driver/occupancy.c \
	testsuite/gpusim/driver/order.c \
	testsuite/gpusim/driver/order.h \
	testsuite/gpusim/driver/report.c \
	testsuite/gpusim/driver/report.h \
	testsuite/gpusim/driver/settings.c \
	testsuite/gpusim/driver/stream.c \
	testsuite/gpusim/driver/stream.h \
	testsuite/gpusim/machine/buffer.c \
	testsuite/gpusim/machine/buffer.h \
	testsuite/gpusim/machine/collective.c \
	testsuite/gpusim/machine/counters.c \
	testsuite/gpusim/machine/counters.def \
	testsuite/gpusim/machine/counters.h \
	testsuite/gpusim/machine/execute.c \
	testsuite/gpusim/machine/float.c \
	testsuite/gpusim/machine/footprint.c \
	testsuite/gpusim/machine/footprint.h \
	testsuite/gpusim/machine/integer.c \
	testsuite/gpusim/machine/kernel.h \
	testsuite/gpusim/machine/memory.c \
	testsuite/gpusim/machine/operation.h \
	testsuite/gpusim/machine/race.c \
	testsuite/gpusim/machine/race.h \
	testsuite/gpusim/machine/undefined.c \
	testsuite/gpusim/machine/undefined.h \
	testsuite/gpusim/machine/warp.h \
	testsuite/gpusim/ptx/decode.c \
	testsuite/gpusim/ptx/module.c \
	testsuite/gpusim/ptx/module.h \
	testsuite/gpusim/ptx/opcode.c \
	testsuite/gpusim/ptx/opcode.h \
	testsuite/gpusim/ptx/scope.c \
	testsuite/gpusim/ptx/scope.h \
	testsuite/gpusim/ptx/token.c \
	testsuite/gpusim/ptx/token.h \
	testsuite/gpusim/support.c \
	testsuite/gpusim/support.h
testsuite_gpusim_libcuda_so_1_CPPFLAGS = $(AM_CPPFLAGS) -D_DEFAULT_SOURCE
testsuite_gpusim_libcuda_so_1_CFLAGS = $(AM_CFLAGS) -std=c11 -pthread -fPIC -fvisibility=hidden \
	-frounding-math -ffp-contract=off -fno-math-errno -ftree-vectorize -funswitch-loops
# Its signal and exit handlers must outlive dlclose.
testsuite_gpusim_libcuda_so_1_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -shared \
	-Wl,-soname,libcuda.so.1,-z,nodelete,-z,defs -o $@
testsuite_gpusim_libcuda_so_1_LDADD = -lm

EXTRA_DIST += testsuite/gpusim/.clang-format testsuite/gpusim.test

.PHONY: gpusim
gpusim: testsuite/gpusim/libcuda.so.1$(EXEEXT)
