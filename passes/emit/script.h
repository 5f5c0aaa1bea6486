/* script.h: what C2CUDA_VERIFY needs of a region, beside its code. */
#ifndef C2CUDA_EMIT_SCRIPT_H
#define C2CUDA_EMIT_SCRIPT_H

#include "passes/emit/code.h"

/* Write PREFIX_script: the region as it was lifted, as a table of steps. */
void emit_script(struct emitter *e);

/* In the entry, once "call" is defined: define "outcome" by the runtime's run, or by its verify
   if it has one. */
void emit_run(struct emitter *e);

/* The expressions that it needs for ARRAY, beside those of its footprint. */
struct list pitch_operands(struct region *r, const struct array *array);

/* As in runtime/script.h. */
int script_type(enum type type);

/* The loops that rest on the independent clause, in the order of their numbers. */
struct list vouched_loops(struct region *r);

#endif
