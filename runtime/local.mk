## libc2cuda, which compiled programs load at run time.

## The unit tests link its parts, which the installed library hides.
noinst_LTLIBRARIES += runtime/libparts.la
runtime_libparts_la_SOURCES = \
  runtime/abi.h \
  runtime/backend.h \
  runtime/batch.c \
  runtime/cache.c runtime/cache.h \
  runtime/call.c runtime/call.h \
  runtime/cgroup.c runtime/cgroup.h \
  runtime/channel.c runtime/channel.h \
  runtime/choice.c runtime/choice.h \
  runtime/commit.c \
  runtime/crew.c runtime/crew.h \
  runtime/contract.c runtime/contract.h \
  runtime/cuda.c runtime/cuda-structures.h runtime/modules.c runtime/modules.h \
  runtime/cuda-driver.h runtime/cuda-hand.c \
  runtime/device.c runtime/device.h \
  runtime/fetch.c \
  runtime/grid.c runtime/grid.h \
  runtime/hand.h runtime/hand-buffer.c runtime/hand-call.c runtime/hand-errand.c \
  runtime/hand-module.c \
  runtime/history.c runtime/history.h \
  runtime/host.c runtime/host.h \
  runtime/journal.c runtime/journal.h \
  runtime/launch.c \
  runtime/ledger.c runtime/ledger.h \
  runtime/lesson.c runtime/lesson.h \
  runtime/libgomp.h runtime/text.h \
  runtime/library.c runtime/library.h \
  runtime/lodge.c \
  runtime/memory.c runtime/memory.h \
  runtime/merge.c runtime/merge.h \
  runtime/mirror.c \
  runtime/offload.c runtime/offload.h \
  runtime/opencl.c runtime/opencl.h \
  runtime/opencl-cache.c runtime/opencl-cache.h \
  runtime/opencl-device.c \
  runtime/opencl-hand.c \
  runtime/opencl-program.c \
  runtime/overlap.c runtime/overlap.h \
  runtime/pace.c runtime/pace.h \
  runtime/pipeline.c \
  runtime/policy.c runtime/policy.h \
  runtime/pool.c runtime/pool.h \
  runtime/probe.c runtime/probe.h \
  runtime/process.c runtime/process.h runtime/processor.h \
  runtime/profile.c runtime/profile.h \
  runtime/reentry.c runtime/reentry.h \
  runtime/report.c \
  runtime/residence.c runtime/residence.h \
  runtime/roster.c runtime/roster.h \
  runtime/rows.c runtime/rows.h \
  runtime/runtime.c \
  runtime/settings.c runtime/settings.h \
  runtime/share.c \
  runtime/slabs.c runtime/slabs.h \
  runtime/stay.c runtime/stay.h \
  runtime/team.c runtime/team.h \
  runtime/tiles.c runtime/tiles.h \
  runtime/transfer.c \
  runtime/util.h \
  runtime/script.h runtime/verify.c runtime/verify.h \
  runtime/verify-copy.c runtime/verify-copy.h \
  runtime/verify-judge.c runtime/verify-judge.h \
  runtime/verify-name.c runtime/verify-name.h \
  runtime/verify-replay.c runtime/verify-replay.h \
  runtime/verify-shadow.c runtime/verify-shadow.h \
  runtime/verify-value.c runtime/verify-value.h \
  runtime/window.c \
  runtime/workspace.c runtime/workspace.h
## Other models allocate a thread's variables on first use, and abort if memory has run out.
runtime_libparts_la_CFLAGS = -std=gnu11 $(WARNING_FLAGS) -fopenmp -fvisibility=hidden \
  -ftls-model=initial-exec
runtime_libparts_la_LIBADD = -lgomp -lpthread -ldl -lm

## Its threads and its fork handlers outlive any object that loaded it.
lib_LTLIBRARIES += libc2cuda.la
libc2cuda_la_SOURCES =
libc2cuda_la_LIBADD = runtime/libparts.la
## A run path that the compiler adds, as conda's does, must not override LD_LIBRARY_PATH.
libc2cuda_la_LDFLAGS = -version-info 1:0:0 -Wl,-z,nodelete -Wl,-z,defs -Wl,--enable-new-dtags

include_HEADERS = runtime/c2cuda.h

EXTRA_DIST += runtime/cuda-hand.def runtime/opencl-hand.def
## For "-static -lc2cuda".  Objects refer to the runtime weakly, which takes nothing out of an
## archive, so libc2cuda.a is a linker script that asks for it by another name.  The archive has one
## member, in which the parts' own names are local and cannot clash with a program's.
static_execdir = $(libdir)
static_exec_DATA = libc2cuda.a libc2cuda-static.a
CLEANFILES += $(static_exec_DATA) runtime/whole.o
libc2cuda.a: Makefile
	$(AM_V_GEN)printf '%s\n' 'EXTERN(c2cuda_static_runtime)' \
	    'INPUT(libc2cuda-static.a $(runtime_libparts_la_LIBADD))' >$@
libc2cuda-static.a: runtime/libparts.la Makefile
	$(AM_V_GEN)$(CC) -r -nostdlib -flinker-output=nolto-rel -o runtime/whole.o \
	    -Wl,--whole-archive runtime/.libs/libparts.a -Wl,--no-whole-archive && \
	    $(OBJCOPY) --localize-hidden --add-symbol c2cuda_static_runtime=.text:0,global \
	    runtime/whole.o && rm -f $@ && $(AR) crs $@ runtime/whole.o

EXTRA_DIST += runtime/bootstrap.h runtime/cuda-constants.def runtime/cuda-driver.def
EXTRA_DIST += runtime/opencl-constants.def runtime/opencl-functions.def
