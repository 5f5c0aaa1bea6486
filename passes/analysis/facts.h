/* facts.h: what is known about integers at one point of the code.

   Facts are an isl set with no dimensions.  Its parameters are symbols: variables, and expressions
   that are not linear, such as loads and quotients.  A symbol stands for the value that its
   expression would have at that point, so it is forgotten when that may change. */
#ifndef C2CUDA_FACTS_H
#define C2CUDA_FACTS_H

#include "passes/analysis/analysis.h"

struct symbol {
    struct expr *e; /* Null for a copy of some earlier value. */
};

struct symbols {
    struct region *r;
    struct list all;      /* struct symbol, but for copies. */
    struct list relevant; /* struct expr: a comparison that has none of these leaves is ignored. */
    /* What their types say.  A 64-bit invariant is taken to be moderate, and to be below 2^63. */
    isl_set *limits;
};

typedef bool symbol_test(const struct symbol *symbol, const void *data);

/* Call VISIT on the variables and opaque expressions that the value of E is made of. */
void visit_leaves(struct expr *e, expr_visitor *visit, void *data);
bool is_relevant(const struct symbols *symbols, const struct expr *leaf);
bool has_relevant_leaf(const struct symbols *symbols, struct expr *e);

__isl_give isl_set *facts_none(const struct region *r);
struct symbol *symbol_of(struct symbols *symbols, struct expr *e);
__isl_give isl_id *symbol_id(const struct region *r, struct symbol *symbol);
__isl_give isl_pw_aff *symbol_value(const struct region *r, struct symbol *symbol);
/* The symbol that is parameter POSITION of FACTS. */
struct symbol *symbol_at(__isl_keep isl_set *facts, int position);

/* Return the value of the integer E, and add to FACTS what defines the symbols in it. */
__isl_give isl_pw_aff *facts_evaluate(struct symbols *symbols, isl_set **facts, struct expr *e);
/* Add that SYMBOL has the value of E. */
__isl_give isl_set *facts_equate(struct symbols *symbols, __isl_take isl_set *facts,
                                 struct symbol *symbol, struct expr *e);
/* Add that CONDITION has the value WANTED. */
__isl_give isl_set *facts_given(struct symbols *symbols, __isl_take isl_set *facts,
                                struct expr *condition, bool wanted);
/* Keep only what FACTS imply about the symbols that fail TEST. */
__isl_give isl_set *facts_forget(__isl_take isl_set *facts, symbol_test *test, const void *data);
/* Return FACTS or something weaker, in a few pieces. */
__isl_give isl_set *facts_simplify(__isl_take isl_set *facts);

#endif
