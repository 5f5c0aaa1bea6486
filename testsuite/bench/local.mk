## Benchmarks.  "make bench OPTIONS=-help" lists the options.

EXTRA_DIST += testsuite/bench/bench.exp testsuite/bench/bench.tcl testsuite/bench/chart.tcl \
  testsuite/bench/choice.tcl testsuite/bench/sizes.c testsuite/bench/tune.tcl \
  testsuite/bench/compile.tcl testsuite/bench/gpu-limits.c testsuite/bench/repeat.h \
  testsuite/bench/limits.c testsuite/bench/measure.tcl testsuite/bench/observe.h \
  testsuite/bench/product.c testsuite/bench/report.tcl testsuite/bench/workloads.tcl

BENCH = expect -- $(srcdir)/testsuite/bench/bench.tcl

.PHONY: bench bench-page
bench: all testsuite/site.exp
	@$(BENCH) $(OPTIONS)

bench-page: all testsuite/site.exp
	@$(BENCH) -parts 'workloads blas scaling choice' -power 8 -page $(srcdir)/doc/performance.md $(OPTIONS)

.PHONY: bench-tune
bench-tune: all testsuite/site.exp
	@expect -- $(srcdir)/testsuite/bench/tune.tcl $(OPTIONS)

.PHONY: bench-compile
bench-compile: all testsuite/site.exp
	@expect -- $(srcdir)/testsuite/bench/compile.tcl $(OPTIONS)
