# The plugin links the IR too, to build regions.  Only the shared object may use isl.
noinst_LTLIBRARIES += libc2cuda-ir.la
libc2cuda_ir_la_CFLAGS = -std=gnu11 $(WARNING_FLAGS) -fvisibility=hidden
libc2cuda_ir_la_SOURCES = \
	passes/ir/access.h passes/ir/arena.c passes/ir/arena.h passes/ir/expr.c passes/ir/expr.h \
	passes/ir/libm.def passes/ir/limits.h passes/ir/print.c passes/ir/print.h passes/ir/reasons.def \
	passes/ir/region.c passes/ir/region.h passes/ir/remark.c passes/ir/remark.h \
	passes/ir/stmt.c passes/ir/stmt.h passes/ir/type.c passes/ir/type.h passes/passes.h

# c2cuda-tune links these too.
noinst_LTLIBRARIES += libc2cuda-tuning.la
libc2cuda_tuning_la_CFLAGS = $(libc2cuda_ir_la_CFLAGS) -ffp-contract=off
libc2cuda_tuning_la_SOURCES = \
	passes/tuning/choices.def passes/tuning/network.c passes/tuning/network.h \
	passes/tuning/recipe.c passes/tuning/recipe.h passes/tuning/records.c passes/tuning/records.h

lib_LTLIBRARIES += libc2cuda-passes.la
libc2cuda_passes_la_CFLAGS = $(libc2cuda_ir_la_CFLAGS)
libc2cuda_passes_la_LDFLAGS = -module -avoid-version -no-undefined
libc2cuda_passes_la_LIBADD = libc2cuda-ir.la libc2cuda-tuning.la $(ISL_LIBS) -lm
libc2cuda_passes_la_SOURCES = \
	passes/analysis/accesses.c passes/analysis/affine.c passes/analysis/affine.h \
	passes/analysis/analysis.h passes/analysis/assume.c passes/analysis/assume.h \
	passes/analysis/context.c passes/analysis/context.h passes/analysis/facts.c \
	passes/analysis/facts.h passes/analysis/failures.c passes/analysis/footprint.c \
	passes/analysis/footprint.h passes/analysis/forms.c passes/analysis/forms.h \
	passes/analysis/from_isl.c passes/analysis/from_isl.h passes/analysis/inspect.c \
	passes/analysis/inspect.h passes/analysis/last.c passes/analysis/loops.c \
	passes/analysis/model.c passes/analysis/model.h passes/analysis/private.c \
	passes/analysis/quick_tests.c passes/analysis/quick_tests.h passes/analysis/ranges.c \
	passes/analysis/ranges.h passes/analysis/reductions.c passes/analysis/reductions.h \
	passes/analysis/scatter.c passes/analysis/scatter.h passes/analysis/scopes.c \
	passes/analysis/scopes.h passes/analysis/scratch.c passes/analysis/scratch.h \
	passes/analysis/sizes.c passes/analysis/slice.c passes/analysis/slice.h \
	passes/analysis/subscripts.c passes/analysis/survey.c passes/analysis/survey.h \
	passes/analysis/updates.c passes/analysis/updates.h passes/cpu/cpu.c passes/cpu/cpu.h \
	passes/cpu/lanes.c passes/cpu/order.c passes/cpu/registers.c passes/cpu/speculate.c \
	passes/cpu/carried.c passes/cpu/cost.c passes/cpu/flow.c passes/cpu/interior.c \
	passes/cpu/memory.c passes/cpu/outer.c passes/cpu/strips.c passes/transform/unroll.c passes/transform/unroll.h \
	passes/cpu/distances.c passes/cpu/values.c passes/cpu/widen.c passes/cpu/widen.h \
	passes/normalize/opening.c passes/normalize/opening.h \
	passes/analysis/prospects.c passes/analysis/prospects.h \
	passes/transform/appraisal.c passes/transform/appraisal.h \
	passes/dump.c passes/dump.h passes/emit/arrays.c passes/emit/calls.c passes/emit/code.c \
	passes/emit/code.h passes/emit/cpu_code.c passes/emit/kernels.c passes/emit/emit.h \
	passes/emit/entry.c passes/emit/environment.c passes/emit/needs.c passes/emit/surveys.c \
	passes/emit/text.c passes/emit/unit.c passes/emit/vectors.c passes/emit/features.c passes/emit/fingerprint.c \
	passes/emit/launches.c passes/emit/results.c passes/emit/script.c passes/emit/script.h \
	passes/gpu/blocks.c passes/gpu/blocks.h \
	passes/gpu/columns.c passes/gpu/scans.c passes/gpu/scans.h passes/gpu/tables.c passes/gpu/tiles.c passes/gpu/windows.c passes/gpu/windows.h \
	passes/gpu/elements.c passes/gpu/panels.c passes/gpu/panels.h passes/gpu/points.c \
	passes/gpu/points.h passes/gpu/products.c passes/gpu/rows.c \
	passes/gpu/fills.c passes/gpu/pitches.c passes/gpu/slabs.c passes/gpu/slabs.h \
	passes/gpu/boxes.c passes/gpu/boxes.h passes/gpu/wavefront.c passes/gpu/wavefront.h \
	passes/cpu/reduction.c passes/gpu/reduction.c passes/gpu/teams.c passes/gpu/teams.h \
	passes/gpu/fuse.c passes/gpu/splits.c passes/gpu/splits.h \
	passes/gpu/gpu.c passes/gpu/gpu.h \
	passes/gpu/stage.c passes/ir/access.c passes/ir/loop.h passes/ir/poly.c passes/ir/poly.h \
	passes/ir/walk.c passes/ir/walk.h passes/normalize/bases.c passes/normalize/bases.h \
	passes/normalize/branches.c passes/normalize/counted.c passes/normalize/dead.c \
	passes/normalize/expressions.c passes/normalize/forward.c passes/normalize/jumps.c \
	passes/normalize/normalize.h passes/normalize/promote.c passes/normalize/propagate.c \
	passes/normalize/inductions.c passes/normalize/inductions.h \
	passes/normalize/reversals.c passes/analysis/partners.c passes/analysis/partners.h \
	passes/analysis/streams.c passes/analysis/streams.h \
	passes/cpu/butterflies.c passes/cpu/columns.c passes/cpu/reversal.c \
	passes/normalize/rebase.c passes/normalize/size.c passes/normalize/structure.c passes/pipeline.c \
	passes/transform/extremes.c passes/transform/extremes.h passes/transform/generate.c \
	passes/transform/generate.h passes/transform/partial.c passes/transform/partial.h \
	passes/transform/plan.c passes/transform/plan.h passes/transform/reduce.c \
	passes/transform/reduce.h passes/transform/rotate.c passes/transform/rotate.h \
	passes/transform/schedule.c passes/transform/tally.c passes/transform/tally.h \
	passes/transform/times.c passes/transform/times.h passes/transform/work.c \
	passes/transform/work.h passes/verdicts.c passes/verdicts.h \
	passes/cpu/contraction.c passes/cpu/contraction.h passes/transform/folds.c passes/transform/folds.h \
	passes/transform/accumulate.c passes/transform/accumulate.h passes/cpu/hoist.c \
	passes/transform/bindings.c passes/transform/bindings.h passes/cpu/diagonals.c \
	passes/cpu/recurrence.c passes/cpu/recurrence.h passes/cpu/sizes.c \
	passes/emit/contractions.c passes/transform/homes.c passes/transform/homes.h \
	passes/analysis/revise.c passes/analysis/revise.h passes/transform/watchers.c \
	passes/transform/watchers.h
libc2cuda_passes_la_SOURCES += \
	passes/report/checks.c passes/report/dependences.c passes/report/json.c passes/report/json.h \
	passes/report/kernels.c passes/report/listings.c passes/report/report.c \
	passes/report/report.h passes/report/store.c passes/report/transformations.c \
	passes/report/transformations.h passes/report/variables.c passes/report/wording.c \
	passes/report/wording.h passes/report/dimensions.c passes/report/finder.c \
	passes/report/finder.h passes/report/tuning.c
libc2cuda_passes_la_SOURCES += \
	passes/tuning/features.c passes/tuning/key.c passes/tuning/trial.c passes/tuning/tuning.c \
	passes/tuning/tuning.h
libc2cuda_passes_la_SOURCES += passes/pipeline.h \
	passes/port/buffers.c passes/port/conflicts.c passes/port/cuda.c passes/port/expressions.c \
	passes/port/checks.c passes/port/frame.c passes/port/helpers.c passes/port/kernels.c passes/port/lines.c \
	passes/port/names.c passes/port/nests.c passes/port/openmp.c passes/port/parameters.c \
	passes/port/plain.c passes/port/port.c passes/port/port.h passes/port/records.c \
	passes/port/reductions.c passes/port/routine.c passes/port/routine.h \
	passes/port/share.c passes/port/statements.c passes/port/straighten.c passes/port/writer.h
libc2cuda_passes_la_SOURCES += \
	passes/rules/apply.c passes/rules/apply.h passes/rules/build_call.c \
	passes/rules/build_result.c passes/rules/build_value.c passes/rules/builder.h \
	passes/rules/conditions.c passes/rules/goal.h passes/rules/legality.c \
	passes/rules/legality.h passes/rules/lexer.c passes/rules/lexer.h passes/rules/match.c \
	passes/rules/match.h passes/rules/match_sum.c passes/rules/match_value.c \
	passes/rules/parser.c passes/rules/rulebook.h passes/rules/stand_in.c \
	passes/rules/stand_in.h passes/rules/syntax.c passes/rules/syntax.h passes/rules/tidy.c \
	passes/rules/tidy.h passes/rules/tiles.c passes/rules/tiles.h \
	passes/rules/trial.c passes/rules/trial.h passes/rules/trust.c \
	passes/rules/trust.h

# The text that starts every generated file, as an array of lines for each of these.
preludes = runtime/abi.h runtime/bootstrap.h passes/emit/host-prelude.h \
	passes/emit/vector-prelude.h passes/emit/cuda-prelude.cuh passes/emit/opencl-prelude.cl
EXTRA_DIST += passes/emit/host-prelude.h passes/emit/vector-prelude.h passes/emit/cuda-prelude.cuh \
	passes/emit/opencl-prelude.cl
BUILT_SOURCES += passes/emit/preludes.inc
CLEANFILES += passes/emit/preludes.inc
passes/emit/preludes.inc: $(preludes)
	$(AM_V_GEN)files='$(preludes)' && $(as_arrays)

EXTRA_DIST += passes/port/helpers.txt
BUILT_SOURCES += passes/port/helpers.inc
CLEANFILES += passes/port/helpers.inc
passes/port/helpers.inc: passes/port/helpers.txt
	$(AM_V_GEN)files=passes/port/helpers.txt && $(as_arrays)

as_arrays = $(MKDIR_P) $(@D) && for file in $$files; do \
	    name=$$(basename $$file | sed 's/\..*//; s/-/_/'); \
	    echo "static const char *const $$name[] = {"; \
	    sed 's/["\\?]/\\&/g; s/.*/    "&",/' $(srcdir)/$$file || exit 1; \
	    echo '    0};'; \
	done >$@.new && mv $@.new $@
