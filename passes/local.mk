# The plugin links the IR too, to build regions.  Only the shared object may use isl.
noinst_LTLIBRARIES += libc2cuda-ir.la
libc2cuda_ir_la_CFLAGS = -std=gnu11 $(WARNING_FLAGS) -fvisibility=hidden
libc2cuda_ir_la_SOURCES = \
	passes/ir/access.h passes/ir/arena.c passes/ir/arena.h passes/ir/expr.c passes/ir/expr.h \
	passes/ir/libm.def passes/ir/print.c passes/ir/print.h passes/ir/reasons.def \
	passes/ir/region.c passes/ir/region.h passes/ir/remark.c passes/ir/remark.h \
	passes/ir/stmt.c passes/ir/stmt.h passes/ir/type.c passes/ir/type.h passes/passes.h
