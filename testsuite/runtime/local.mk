## The runtime's unit tests, which runtime.exp runs.

check_LTLIBRARIES += testsuite/runtime/libsupport.la
testsuite_runtime_libsupport_la_SOURCES = testsuite/runtime/job.c testsuite/runtime/job.h \
  testsuite/runtime/kernel.h testsuite/runtime/support.c testsuite/runtime/support.h
testsuite_runtime_libsupport_la_LIBADD = runtime/libparts.la

check_PROGRAMS += testsuite/runtime/device testsuite/runtime/output testsuite/runtime/parts \
  testsuite/runtime/profile testsuite/runtime/stays testsuite/runtime/threads \
  testsuite/runtime/tiles
check_PROGRAMS += testsuite/runtime/choice testsuite/runtime/policy
testsuite_runtime_choice_LDADD = testsuite/runtime/libsupport.la
testsuite_runtime_policy_LDADD = testsuite/runtime/libsupport.la
testsuite_runtime_device_LDADD = testsuite/runtime/libsupport.la
testsuite_runtime_output_LDADD = testsuite/runtime/libsupport.la
testsuite_runtime_parts_LDADD = testsuite/runtime/libsupport.la
testsuite_runtime_profile_LDADD = testsuite/runtime/libsupport.la
testsuite_runtime_stays_LDADD = testsuite/runtime/libsupport.la
testsuite_runtime_threads_CFLAGS = $(AM_CFLAGS) -fopenmp -frounding-math
testsuite_runtime_threads_LDADD = testsuite/runtime/libsupport.la
testsuite_runtime_tiles_LDADD = testsuite/runtime/libsupport.la

EXTRA_DIST += testsuite/runtime/client.c testsuite/runtime/kernel.cu \
  testsuite/runtime/mock-driver.c testsuite/runtime/prototypes.c testsuite/runtime/runtime.exp \
  testsuite/runtime/transfers.c testsuite/runtime/transfers.exp
EXTRA_DIST += testsuite/runtime/callers.c testsuite/runtime/callers.exp \
  testsuite/runtime/faults.exp testsuite/runtime/programs.tcl testsuite/runtime/shim.c \
  testsuite/runtime/subject.c testsuite/runtime/subject.h testsuite/runtime/sweep.c
EXTRA_DIST += testsuite/runtime/small-calls.c testsuite/runtime/small-calls.exp
EXTRA_DIST += testsuite/runtime/abi.exp testsuite/runtime/planted.c testsuite/runtime/sanitizers.exp
EXTRA_DIST += testsuite/runtime/opencl-cache.c testsuite/runtime/opencl-mock.c \
  testsuite/runtime/opencl-prototypes.c testsuite/runtime/opencl-regions.c \
  testsuite/runtime/opencl.exp
