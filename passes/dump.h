/* dump.h: what each pass has found, for the dump argument. */
#ifndef C2CUDA_DUMP_H
#define C2CUDA_DUMP_H

#include "passes/ir/region.h"

void dump_graph(FILE *out, const struct region *r);
void dump_tree(FILE *out, const struct region *r);
void dump_assumptions(FILE *out, const struct region *r);
void dump_arrays(FILE *out, const struct region *r);
void dump_surveys(FILE *out, const struct region *r);
void dump_loops(FILE *out, const struct region *r);
void dump_model(FILE *out, const struct region *r);
void dump_dependences(FILE *out, const struct region *r);
void dump_work(FILE *out, const struct region *r);
void dump_cpu_plan(FILE *out, const struct region *r);
void dump_gpu_plan(FILE *out, const struct region *r);
void dump_appraisal(FILE *out, const struct region *r);
void dump_verdicts(FILE *out, const struct region *r);

#endif
