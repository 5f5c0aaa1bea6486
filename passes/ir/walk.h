/* walk.h: searching, rewriting and copying expressions and statements.

   A function named stmt_ covers one statement and what it contains; one named stmts_ covers the
   statements after it too. */
#ifndef C2CUDA_WALK_H
#define C2CUDA_WALK_H

#include "passes/ir/region.h"

typedef bool expr_test(const struct expr *e, const void *data);
typedef void expr_visitor(struct expr *e, void *data);
/* Return what replaces E, whose operands have been rewritten already. */
typedef struct expr *expr_rewriter(struct region *r, struct expr *e, void *data);
typedef bool stmt_test(const struct stmt *s, const void *data);
typedef void stmt_visitor(struct stmt *s, void *data);

bool expr_any(const struct expr *e, expr_test *test, const void *data);
void expr_visit(struct expr *e, expr_visitor *visit, void *data);
struct expr *expr_map(struct region *r, struct expr *e, expr_rewriter *rewrite, void *data);
struct expr *expr_replace(struct region *r, struct expr *e, struct var *var, struct expr *value);

bool expr_is_var(const struct expr *e, const void *var);
/* Tests for expr_any, which need no DATA. */
bool expr_is_local(const struct expr *e, const void *data);
bool expr_is_counter(const struct expr *e, const void *data);
bool expr_is_data(const struct expr *e, const void *data); /* A local or a load. */
bool expr_is_pointer(const struct expr *e, const void *data);
bool expr_is_real(const struct expr *e, const void *data);
bool expr_acts(const struct expr *e, const void *data); /* See struct callee. */
/* These look at S itself, and not at the statements inside it. */
bool stmt_is(const struct stmt *s, const void *other);
bool stmt_assigns(const struct stmt *s, const void *var);
bool stmt_is_bounded_by(const struct stmt *s, const void *var);
bool stmt_repeats(const struct stmt *s, const void *loop);
bool stmt_is_long_loop(const struct stmt *s, const void *data); /* It needs no DATA. */
bool stmt_reads(const struct stmt *s, const struct var *var);

/* May E be evaluated without its operand I? */
bool may_skip_operand(const struct expr *e, int i);
bool expr_has_op(const struct expr *e, enum op op);
bool expr_uses(const struct expr *e, const struct var *var);

enum trend {
    TREND_NONE,
    TREND_RISES,
    TREND_FALLS,
    TREND_UNKNOWN = TREND_RISES | TREND_FALLS
};

/* How E changes as VAR grows.  True is above false. */
enum trend expr_trend(const struct expr *e, const struct var *var);
/* The number of nodes, or something above LIMIT if there are more than that. */
int expr_size(const struct expr *e, int limit);
/* Like expr_equal, for two places in the code: they may be different accesses. */
bool expr_same_value(const struct expr *a, const struct expr *b);
/* Could the operation of E itself fault? */
bool op_may_fault(const struct expr *e);
/* Could evaluating E fault, through a load or a division? */
bool expr_may_fault(const struct expr *e);
/* Does E call a function that sets errno in R? */
bool expr_sets_errno(const struct region *r, const struct expr *e);
/* Must E be evaluated where it stands, since it sets errno, prints or ends the program? */
bool expr_has_effect(const struct region *r, const struct expr *e);
/* Does S itself make a call that is put off until after the region? */
bool stmt_is_deferred(const struct stmt *s);
bool stmts_have_deferred(const struct stmt *first);
/* Has E one value for the whole region, which can be computed on entry? */
bool expr_is_invariant(const struct region *r, const struct expr *e);
/* Does E depend on nothing but constants and counters? */
bool expr_is_stable(const struct region *r, const struct expr *e);

/* Return a constant variable for the invariant E.  NAME, if not null, names a new one. */
struct var *var_derived(struct region *r, struct expr *e, const char *name);
/* Return the invariant E, as such a variable if it takes any computing. */
struct expr *expr_once(struct region *r, struct expr *e, const char *name);

/* The variable that S assigns directly, or null. */
struct var *stmt_assigned(const struct stmt *s);
/* Add one to the entry of USES, which goes by variable, for each read of one in those statements.
 */
void stmts_count_reads(struct stmt *first, int *uses);
void expr_count_reads(struct expr *e, int *uses);
bool stmt_is_loop(const struct stmt *s);
/* Has the STMT_FOR LOOP so few iterations that the compiler unrolls it? */
bool loop_is_short(const struct stmt *loop);
/* Narrow the STMT_FOR LOOP to the parts FIRST to LAST of COUNT that are about as long each. */
void loop_cut(struct region *r, struct stmt *loop, struct expr *first, struct expr *last,
              struct expr *count);
/* How often the STMT_FOR LOOP, whose step is 1 or -1, runs its body. */
struct expr *loop_length(struct region *r, const struct stmt *loop);
/* Give the STMT_FOR LOOP, whose step is -1, a new counter that is the old one negated. */
void loop_count_upwards(struct region *r, struct stmt *loop);
/* Does the STMT_FOR LOOP run its body at all? */
struct expr *loop_runs(struct region *r, const struct stmt *loop);
bool stmt_is_jump(const struct stmt *s);

bool stmt_any(const struct stmt *s, stmt_test *test, const void *data);
bool stmts_any(const struct stmt *first, stmt_test *test, const void *data);
void stmt_visit(struct stmt *s, stmt_visitor *visit, void *data);
void stmts_visit(struct stmt *first, stmt_visitor *visit, void *data);

/* These see every node of every expression, the targets of assignments included. */
bool stmt_any_expr(const struct stmt *s, expr_test *test, const void *data);
void stmt_visit_exprs(struct stmt *s, expr_visitor *visit, void *data);
void stmts_visit_exprs(struct stmt *first, expr_visitor *visit, void *data);
void stmts_map_exprs(struct region *r, struct stmt *first, expr_rewriter *rewrite, void *data);
void stmts_replace(struct region *r, struct stmt *first, struct var *var, struct expr *value);

/* These leave out the statements inside S, and the target itself but not its address. */
void stmt_visit_reads(struct stmt *s, expr_visitor *visit, void *data);
void stmt_map_reads(struct region *r, struct stmt *s, expr_rewriter *rewrite, void *data);

bool stmts_use(const struct stmt *first, const struct var *var);
bool stmt_has_loop(const struct stmt *s);
bool stmts_have_loop(const struct stmt *first);
bool stmts_have_uncounted_loop(const struct stmt *first);
bool stmts_declare(const struct stmt *first, const struct var *var);
/* The number of nodes in their expressions. */
int stmt_size(struct stmt *s);
int stmts_size(struct stmt *first);
bool stmts_jump_to(const struct stmt *first, const struct stmt *label);
/* Does a jump in S leave it? */
bool stmt_jumps_out(const struct stmt *s);
void stmts_retarget(struct stmt *first, const struct stmt *from, struct stmt *to);
/* Add the variables that S assigns to VARS, once each. */
void stmt_collect_assigned(struct region *r, struct stmt *s, struct list *vars);

/* The copies share their variables with the originals. */
struct stmt *stmt_copy(struct region *r, const struct stmt *s);
struct stmt *stmts_copy(struct region *r, const struct stmt *first);
/* Give each loop of the source in the copy FIRST a struct loop of its own, with no verdict. */
void stmts_give_own_loops(struct region *r, struct stmt *first);
/* Put SECOND after the last of FIRST, either of which may be null, and return the whole. */
struct stmt *stmts_join(struct stmt *first, struct stmt *second);

struct stmt *stmt_set(struct region *r, struct location location, struct var *var,
                      struct expr *value);
struct stmt *stmt_if(struct region *r, struct location location, struct expr *condition,
                     struct stmt *body, struct stmt *otherwise);
struct stmt *stmt_jump(struct region *r, enum stmt_kind kind, struct stmt *label);
struct stmt *stmt_for(struct region *r, struct var *counter, struct expr *first, struct expr *last,
                      struct stmt *body);
struct stmt *stmt_block(struct region *r, struct stmt *body);

/* Have BLOCK end by giving VALUE to a new variable of its own, and return that.  A constant or a
   variable is returned as it is. */
struct expr *block_value(struct region *r, struct stmt *block, const char *name,
                         struct expr *value);
/* Likewise for VAR, which code that is made already may use. */
void block_declare(struct region *r, struct stmt *block, struct var *var, struct expr *value);

#endif
