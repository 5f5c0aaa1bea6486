EXTRA_DIST += testsuite/run-suites.sh testsuite/bundle testsuite/config testsuite/lib \
	testsuite/c2cuda.builds testsuite/c2cuda.cases testsuite/c2cuda.cpu testsuite/c2cuda.everyday \
	testsuite/c2cuda.gpu testsuite/c2cuda.report testsuite/c2cuda.port \
	testsuite/c2cuda.hand testsuite/c2cuda.harness testsuite/c2cuda.install testsuite/c2cuda.limits testsuite/c2cuda.sanitized \
	testsuite/c2cuda.lifting testsuite/c2cuda.passes testsuite/c2cuda.verify \
	testsuite/c2cuda.workloads
EXTRA_DIST += testsuite/c2cuda.auto testsuite/c2cuda.omp testsuite/c2cuda.rules testsuite/c2cuda.tune
CLEANFILES += testsuite/site.exp testsuite/c2cuda.sum testsuite/c2cuda.log

check_PROGRAMS += testsuite/c2cuda.random/generate
testsuite_c2cuda_random_generate_SOURCES = \
	testsuite/c2cuda.random/generate.h testsuite/c2cuda.random/mechanisms.def \
	testsuite/c2cuda.random/accesses.c testsuite/c2cuda.random/calls.c \
	testsuite/c2cuda.random/data.c testsuite/c2cuda.random/expressions.c \
	testsuite/c2cuda.random/helpers.c testsuite/c2cuda.random/idioms.c \
	testsuite/c2cuda.random/loops.c testsuite/c2cuda.random/main.c \
	testsuite/c2cuda.random/nests.c testsuite/c2cuda.random/prelude.c \
	testsuite/c2cuda.random/privates.c testsuite/c2cuda.random/program.c \
	testsuite/c2cuda.random/reductions.c testsuite/c2cuda.random/region.c \
	testsuite/c2cuda.random/searches.c testsuite/c2cuda.random/statements.c \
	testsuite/c2cuda.random/support.c testsuite/c2cuda.random/types.c \
	testsuite/c2cuda.random/large.h testsuite/c2cuda.random/large.c \
	testsuite/c2cuda.random/algebra.c testsuite/c2cuda.random/sweeps.c \
	testsuite/c2cuda.random/layouts.c \
	testsuite/c2cuda.random/lanes.c testsuite/c2cuda.random/irregular.c
EXTRA_DIST += testsuite/c2cuda.random/compare.sh testsuite/c2cuda.random/random.exp

testsuite/site.exp: Makefile
	$(AM_V_GEN)$(MKDIR_P) testsuite && printf 'set %s {%s}\n' \
		host_triplet '$(host)' build_triplet '$(build)' target_triplet '$(host)' \
		C2CUDA_SOURCE '$(abs_top_srcdir)' \
		C2CUDA_BUILD '$(abs_top_builddir)' \
		C2CUDA_PLUGIN '$(abs_top_builddir)/.libs/c2cuda.so' \
		C2CUDA_LIBDIR '$(libdir)' C2CUDA_PKGCONFIGDIR '$(pkgconfigdir)' \
		C2CUDA_FLAGS '{CPPFLAGS=$(CPPFLAGS)} {LDFLAGS=$(LDFLAGS)}' \
		GPUSIM_DIR '$(abs_top_builddir)/testsuite/gpusim' \
		CC '$(CC)' CXX '$(CXX)' MAKE '$(MAKE_COMMAND)' \
		ISL_FLAGS '$(CPPFLAGS) $(LDFLAGS) $(ISL_LIBS)' \
		GCC_PLUGIN_INCLUDE '$(GCC_PLUGIN_INCLUDE)' \
		NVCC '$(NVCC)' CUDA_INCLUDE '$(CUDA_INCLUDE)' >$@

RUN_SUITES = JOBS='$(JOBS)' OPENCL='$(OPENCL)' \
	$(SHELL) '$(abs_top_srcdir)/testsuite/run-suites.sh' '$(abs_top_srcdir)/testsuite'

check-local: all $(check_PROGRAMS) $(check_LTLIBRARIES) $(check_DATA) testsuite/site.exp
	@cd testsuite && ONLY='$(ONLY)' $(RUN_SUITES)

EXTRA_DIST += testsuite/installcheck
installcheck-local: testsuite/site.exp
	@cd testsuite && ONLY=installcheck $(RUN_SUITES)

MAKE_BUNDLE = expect -f $(srcdir)/testsuite/bundle/make-bundle.tcl

.PHONY: gpu-bundle bench-gpu
gpu-bundle: all gpusim testsuite/site.exp
	@$(MAKE_BUNDLE) $@ tests benchmarks
	@echo "Copy it to a machine with a GPU, and start its run.sh."

bench-gpu: all gpusim testsuite/site.exp
	@$(MAKE_BUNDLE) gpu-bench benchmarks >&2
	@gpu-bench/bench.sh $(OPTIONS)

clean-local:
	rm -rf testsuite/results gpu-bundle gpu-bench
