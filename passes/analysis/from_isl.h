/* from_isl.h: isl's expressions as ours.  An identifier stands for the variable it points to.

   If isl has failed these return some constant, which the budget's failure keeps from use. */
#ifndef C2CUDA_FROM_ISL_H
#define C2CUDA_FROM_ISL_H

#include <isl/ast.h>
#include <isl/ast_build.h>

#include "passes/analysis/analysis.h"

/* The result has TYPE_I64 or TYPE_BOOL. */
struct expr *expr_from_ast(struct region *r, __isl_take isl_ast_expr *ast);

/* Whether the parameters are in SET, given that they are in CONTEXT, which may be null. */
struct expr *expr_from_set(struct region *r, __isl_take isl_set *set, __isl_keep isl_set *context);

/* A function of the parameters, where it is defined. */
struct expr *expr_from_function(struct region *r, __isl_take isl_pw_aff *function);

/* Turn the first COUNT dimensions of SET into the parameters that VARS stand for. */
__isl_give isl_set *set_bind_dimensions(struct region *r, __isl_take isl_set *set,
                                        struct var *const *vars, int count);

#endif
