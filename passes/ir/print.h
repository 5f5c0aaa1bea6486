/* print.h: the IR as text for people: dumps and verdicts. */
#ifndef C2CUDA_PRINT_H
#define C2CUDA_PRINT_H

#include "passes/ir/region.h"

/* Print the tree of R, or its flow graph if it has no tree yet. */
void region_print(FILE *out, const struct region *r);
void stmts_print(FILE *out, const struct stmt *first, int depth);

/* Return E roughly as the user would write it, without conversions. */
const char *expr_describe(struct region *r, const struct expr *e);

/* The C operator for a unary or binary OP and how tightly it binds, or null and 0. */
const char *op_symbol(enum op op);
int op_precedence(enum op op);

#endif
