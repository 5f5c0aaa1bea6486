# Only these two libraries see GCC's headers.  The SONAME is what makes -fplugin=c2cuda.so work.
lib_LTLIBRARIES += libc2cuda-loader.la
libc2cuda_loader_la_CPPFLAGS = $(libc2cuda_plugin_la_CPPFLAGS)
libc2cuda_loader_la_CXXFLAGS = $(libc2cuda_plugin_la_CXXFLAGS)
# Libtool puts its own -soname after any flag, and the last one wins.  Only a spec comes later.
libc2cuda_loader_la_LINK = $(libc2cuda_plugin_la_LINK) -specs=$(srcdir)/plugin/soname.specs
libc2cuda_loader_la_LIBADD = -ldl
libc2cuda_loader_la_SOURCES = plugin/loader.cc plugin/plugin.h

CLEANFILES += plugin/checksum.inc
$(libc2cuda_loader_la_OBJECTS): plugin/checksum.inc
plugin/checksum.inc: libc2cuda-plugin.la libc2cuda-passes.la
	$(AM_V_GEN)echo "\"$$(cat .libs/libc2cuda-plugin.so .libs/libc2cuda-passes.so | cksum)\"" >$@

lib_LTLIBRARIES += libc2cuda-plugin.la
libc2cuda_plugin_la_CPPFLAGS = $(AM_CPPFLAGS) -isystem $(GCC_PLUGIN_INCLUDE) \
	-DC2CUDA_VERSION=$(PACKAGE_VERSION) -DC2CUDA_RULES_FOLDER='"$(rulesdir)"'
libc2cuda_plugin_la_CXXFLAGS = -std=gnu++17 -fno-rtti -fvisibility=hidden $(WARNING_FLAGS)
libc2cuda_plugin_la_LDFLAGS = -module -shared -avoid-version
EXTRA_DIST += plugin/soname.specs testsuite/c2cuda.plugin
# Libtool would add the shared C++ library if it knew that this is C++.
libc2cuda_plugin_la_LINK = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(CCLD) \
	$(CXXFLAGS) $(libc2cuda_plugin_la_LDFLAGS) $(LDFLAGS) -o $@
libc2cuda_plugin_la_LIBADD = libc2cuda-ir.la -ldl $(CXX_LIBRARY) -lm
libc2cuda_plugin_la_SOURCES = \
	plugin/clauses.cc plugin/clauses.h plugin/complex.cc plugin/complex.h \
	plugin/embed.cc plugin/embed.h plugin/flags.cc \
	plugin/flags.h plugin/front-end.h plugin/gcc.h plugin/library.cc plugin/library.h \
	plugin/lift-bit-field.cc plugin/lift-block.cc plugin/lift-complex.cc \
	plugin/lift-call.cc plugin/lift-flow-check.cc plugin/lift-memory.cc plugin/lift-operation.cc \
	plugin/c-library.cc plugin/c-library.h plugin/call-graph.cc plugin/call-graph.h \
	plugin/lift-builtin.cc plugin/lift-invoke.cc plugin/origins.cc plugin/origins.h \
	plugin/formulas.cc plugin/formulas.h plugin/lift-ctype.cc plugin/term.h \
	plugin/lift-allocation.cc plugin/lift-string.cc plugin/lift-wide.cc \
	plugin/lift-value.cc plugin/lift.cc plugin/lift.h plugin/lifter.h plugin/pass.cc \
	plugin/pass.h plugin/piece.cc plugin/piece.h plugin/plan.cc plugin/plan.h plugin/plugin.cc \
	plugin/planner.cc plugin/planner.h plugin/candidate.cc plugin/candidate.h \
	plugin/pragma.cc plugin/pragma.h plugin/rewrite.cc plugin/rewrite.h plugin/settings.cc \
	plugin/settings.h plugin/snapshot.cc plugin/snapshot.h \
	plugin/system.cc plugin/system.h plugin/toolchain.cc plugin/toolchain.h \
	plugin/effort.cc plugin/effort.h plugin/inline.cc plugin/inline.h \
	plugin/automatic.cc plugin/automatic.h \
	plugin/lines.cc plugin/lines.h plugin/near-miss.cc plugin/near-miss.h \
	plugin/small-calls.cc plugin/small-calls.h \
	plugin/layout.cc plugin/layout.h plugin/stay.cc plugin/stay.h \
	plugin/visits.cc plugin/visits.h \
	plugin/edited.cc plugin/edited.h plugin/keep.cc plugin/keep.h \
	plugin/port.cc plugin/port.h \
	plugin/depend.cc plugin/depend.h plugin/rules.cc plugin/rules.h \
	plugin/report.cc plugin/report.h plugin/omp-reduction.cc plugin/omp-reduction.h \
	plugin/omp.h plugin/omp-pragma.cc plugin/omp-twin.cc plugin/omp-body.cc plugin/omp-body.h \
	plugin/omp-fork.cc plugin/omp-fork.h plugin/omp-screen.cc plugin/omp-screen.h \
	plugin/dropped.cc plugin/dropped.h plugin/unroll.cc plugin/unroll.h \
	plugin/qualifiers.cc plugin/qualifiers.h \
	plugin/verdict.cc plugin/verdict.h
