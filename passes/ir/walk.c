#include "passes/ir/walk.h"

#include "passes/ir/access.h"
#include "passes/ir/loop.h"

bool expr_any(const struct expr *e, expr_test *test, const void *data)
{
    if (test(e, data))
        return true;
    for (int i = 0; i < e->arity; i++)
        if (expr_any(e->args[i], test, data))
            return true;
    return false;
}

void expr_visit(struct expr *e, expr_visitor *visit, void *data)
{
    for (int i = 0; i < e->arity; i++)
        expr_visit(e->args[i], visit, data);
    visit(e, data);
}

static struct expr *map_operands(struct region *r, struct expr *e, expr_rewriter *rewrite,
                                 void *data)
{
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = expr_map(r, e->args[i], rewrite, data);
    return expr_rebuild(r, e, args);
}

struct expr *expr_map(struct region *r, struct expr *e, expr_rewriter *rewrite, void *data)
{
    struct expr *rebuilt = map_operands(r, e, rewrite, data);
    /* Folding may have left an operand, which must not be rewritten twice. */
    return rebuilt->op == e->op ? rewrite(r, rebuilt, data) : rebuilt;
}

struct replacement {
    struct var *var;
    struct expr *value;
};

static struct expr *replace_var(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct replacement *replacement = data;
    return e->var == replacement->var ? replacement->value : e;
}

struct expr *expr_replace(struct region *r, struct expr *e, struct var *var, struct expr *value)
{
    return expr_map(r, e, replace_var, &(struct replacement){var, value});
}

bool expr_is_local(const struct expr *e, const void *data)
{
    (void)data;
    return e->var && e->var->kind == VAR_LOCAL;
}

bool expr_is_pointer(const struct expr *e, const void *data)
{
    (void)data;
    return e->type == TYPE_POINTER;
}

bool expr_is_real(const struct expr *e, const void *data)
{
    (void)data;
    return type_is_float(e->type);
}

bool expr_is_counter(const struct expr *e, const void *data)
{
    (void)data;
    return e->var && e->var->kind == VAR_COUNTER;
}

bool expr_is_data(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_LOAD || (e->var && e->var->kind == VAR_LOCAL);
}

bool stmt_assigns(const struct stmt *s, const void *var)
{
    return stmt_assigned(s) == var;
}

bool stmt_is_bounded_by(const struct stmt *s, const void *var)
{
    return s->kind == STMT_FOR && (expr_uses(s->first, var) || expr_uses(s->last, var));
}

bool stmt_repeats(const struct stmt *s, const void *loop)
{
    return s->kind == STMT_REPEAT && s->label == loop;
}

bool stmt_reads(const struct stmt *s, const struct var *var)
{
    const struct expr *const exprs[] = {s->value, s->target ? s->target->args[0] : NULL, s->first,
                                        s->last};
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (exprs[i] && expr_uses(exprs[i], var))
            return true;
    return false;
}

bool may_skip_operand(const struct expr *e, int i)
{
    return i > 0 && (e->op == OP_AND || e->op == OP_OR || e->op == OP_SELECT);
}

static bool has_op(const struct expr *e, const void *op)
{
    return e->op == *(const enum op *)op;
}

bool expr_has_op(const struct expr *e, enum op op)
{
    return expr_any(e, has_op, &op);
}

bool expr_is_var(const struct expr *e, const void *var)
{
    return e->var == var;
}

bool expr_uses(const struct expr *e, const struct var *var)
{
    return expr_any(e, expr_is_var, var);
}

enum trend expr_trend(const struct expr *e, const struct var *var)
{
    static const enum trend opposite[] = {TREND_NONE, TREND_FALLS, TREND_RISES, TREND_UNKNOWN};
    if (!expr_uses(e, var))
        return TREND_NONE;
    switch (e->op) {
    case OP_VAR:
        return TREND_RISES;
    case OP_ADD:
    case OP_MIN:
    case OP_MAX:
    case OP_AND:
    case OP_OR:
        return expr_trend(e->args[0], var) | expr_trend(e->args[1], var);
    case OP_SUBTRACT:
    case OP_GREATER:
    case OP_GREATER_EQUAL:
        return expr_trend(e->args[0], var) | opposite[expr_trend(e->args[1], var)];
    case OP_LESS:
    case OP_LESS_EQUAL:
        return opposite[expr_trend(e->args[0], var)] | expr_trend(e->args[1], var);
    case OP_NEGATE:
        return opposite[expr_trend(e->args[0], var)];
    default:
        return e->op == OP_CONVERT && e->fits ? expr_trend(e->args[0], var) : TREND_UNKNOWN;
    }
}

int expr_size(const struct expr *e, int limit)
{
    int size = 1;
    for (int i = 0; i < e->arity && size <= limit; i++)
        size += expr_size(e->args[i], limit - size);
    return size;
}

bool expr_same_value(const struct expr *a, const struct expr *b)
{
    if (a->op != b->op || a->type != b->type || a->var != b->var || a->function != b->function ||
        a->callee != b->callee)
        return false;
    if (a->arity == 0)
        return a->var || expr_equal(a, b);
    bool is_same = a->arity == b->arity && (!a->access || a->access->array == b->access->array);
    for (int i = 0; i < a->arity; i++)
        is_same = is_same && expr_same_value(a->args[i], b->args[i]);
    return is_same;
}

bool op_may_fault(const struct expr *e)
{
    const bool divides = (e->op == OP_DIVIDE || e->op == OP_REMAINDER) && !type_is_float(e->type);
    /* Unrolling can leave a constant zero in a division that is never reached. */
    return e->op == OP_LOAD || e->op == OP_INVOKE ||
           (divides && (e->args[1]->op != OP_INTEGER || e->args[1]->integer == 0));
}

static bool is_hazard(const struct expr *e, const void *data)
{
    (void)data;
    return op_may_fault(e);
}

bool expr_may_fault(const struct expr *e)
{
    return expr_any(e, is_hazard, NULL);
}

static bool can_fail(const struct expr *e, const void *data)
{
    (void)data;
    return e->function && e->function->errors;
}

bool expr_sets_errno(const struct region *r, const struct expr *e)
{
    return r->options.sets_errno && expr_any(e, can_fail, NULL);
}

static bool is_deferred(const struct expr *e)
{
    return e->callee && e->callee->kind != CALLEE_PURE;
}

bool expr_acts(const struct expr *e, const void *data)
{
    (void)data;
    return e->callee && e->callee->acts;
}

bool expr_has_effect(const struct region *r, const struct expr *e)
{
    return is_deferred(e) || (r->rule_functions.count && expr_any(e, expr_acts, NULL)) ||
           expr_sets_errno(r, e);
}

bool stmt_is_deferred(const struct stmt *s)
{
    return s->kind == STMT_ASSIGN && is_deferred(s->value);
}

static bool changes(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_LOAD || e->op == OP_INVOKE || (e->var && e->var->kind == VAR_LOCAL);
}

bool expr_is_stable(const struct region *r, const struct expr *e)
{
    return !expr_any(e, changes, NULL) && !expr_sets_errno(r, e);
}

static bool is_unknown_on_entry(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_LOAD || e->op == OP_INVOKE ||
           (e->var && e->var->kind != VAR_INPUT && e->var->kind != VAR_DERIVED);
}

bool expr_is_invariant(const struct region *r, const struct expr *e)
{
    return !expr_any(e, is_unknown_on_entry, NULL) && !expr_sets_errno(r, e);
}

struct var *var_derived(struct region *r, struct expr *e, const char *name)
{
    if (e->op == OP_VAR)
        return e->var;
    FOR_EACH_ITEM (struct var, var, r->derived)
        if (expr_equal(var->definition, e))
            return var;
    struct var *var = var_new(r, VAR_DERIVED, e->type, name);
    var->definition = e;
    list_add(r->arena, &r->derived, var);
    return var;
}

struct expr *expr_once(struct region *r, struct expr *e, const char *name)
{
    return e->arity ? expr_var(r, var_derived(r, e, name)) : e;
}

struct var *stmt_assigned(const struct stmt *s)
{
    return s->kind == STMT_ASSIGN ? s->target->var : NULL;
}

static void count_read(struct expr *e, void *uses)
{
    if (e->var)
        ((int *)uses)[e->var->id]++;
}

static void count_reads(struct stmt *s, void *uses)
{
    stmt_visit_reads(s, count_read, uses);
}

void stmts_count_reads(struct stmt *first, int *uses)
{
    stmts_visit(first, count_reads, uses);
}

void expr_count_reads(struct expr *e, int *uses)
{
    expr_visit(e, count_read, uses);
}

bool stmt_is_loop(const struct stmt *s)
{
    return s->kind == STMT_LOOP || s->kind == STMT_FOR;
}

bool loop_is_short(const struct stmt *loop)
{
    enum {
        FEW_ITERATIONS = 16
    };
    return loop->first->op == OP_INTEGER && loop->last->op == OP_INTEGER &&
           (loop->last->integer - loop->first->integer) * loop->step < FEW_ITERATIONS;
}

void loop_count_upwards(struct region *r, struct stmt *loop)
{
    struct var *step = var_new(r, VAR_COUNTER, TYPE_I64, loop->var->name);
    stmts_replace(r, loop->body, loop->var, expr_unary(r, OP_NEGATE, expr_var(r, step)));
    loop->var = step;
    loop->first = expr_unary(r, OP_NEGATE, loop->first);
    loop->last = expr_unary(r, OP_NEGATE, loop->last);
    loop->step = 1;
}

struct expr *loop_runs(struct region *r, const struct stmt *loop)
{
    return expr_binary(r, loop->step > 0 ? OP_LESS_EQUAL : OP_GREATER_EQUAL, loop->first,
                       loop->last);
}

bool stmt_is_long_loop(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_LOOP || (s->kind == STMT_FOR && !loop_is_short(s));
}

struct expr *loop_length(struct region *r, const struct stmt *loop)
{
    struct expr *span = expr_binary(r, OP_SUBTRACT, loop->step > 0 ? loop->last : loop->first,
                                    loop->step > 0 ? loop->first : loop->last);
    return expr_binary(r, OP_MAX, expr_binary(r, OP_ADD, span, expr_index(r, 1)), expr_index(r, 0));
}

/* The counter's value where PART of COUNT starts. */
static struct expr *start_of_part(struct region *r, const struct stmt *loop, struct expr *part,
                                  struct expr *count)
{
    struct expr *before =
        expr_binary(r, OP_DIVIDE, expr_binary(r, OP_MULTIPLY, part, loop_length(r, loop)), count);
    return expr_binary(r, loop->step > 0 ? OP_ADD : OP_SUBTRACT, loop->first, before);
}

void loop_cut(struct region *r, struct stmt *loop, struct expr *first, struct expr *last,
              struct expr *count)
{
    struct expr *end =
        start_of_part(r, loop, expr_binary(r, OP_ADD, last, expr_index(r, 1)), count);
    loop->first = start_of_part(r, loop, first, count);
    loop->last = expr_binary(r, OP_SUBTRACT, end, expr_index(r, loop->step));
}

bool stmts_have_deferred(const struct stmt *first)
{
    for (const struct stmt *s = first; s; s = s->next)
        if (stmt_is_deferred(s) || stmts_have_deferred(s->body) ||
            stmts_have_deferred(s->otherwise))
            return true;
    return false;
}

bool stmt_is_jump(const struct stmt *s)
{
    return s->kind == STMT_LEAVE || s->kind == STMT_REPEAT;
}

bool stmt_any(const struct stmt *s, stmt_test *test, const void *data)
{
    return test(s, data) || stmts_any(s->body, test, data) || stmts_any(s->otherwise, test, data);
}

bool stmts_any(const struct stmt *first, stmt_test *test, const void *data)
{
    for (const struct stmt *s = first; s; s = s->next)
        if (stmt_any(s, test, data))
            return true;
    return false;
}

void stmt_visit(struct stmt *s, stmt_visitor *visit, void *data)
{
    visit(s, data);
    stmts_visit(s->body, visit, data);
    stmts_visit(s->otherwise, visit, data);
}

void stmts_visit(struct stmt *first, stmt_visitor *visit, void *data)
{
    FOR_EACH_STMT (s, first)
        stmt_visit(s, visit, data);
}

/* What to do to each expression; only one of the three functions is set. */
struct expr_walk {
    expr_test *test;
    expr_visitor *visit;
    expr_rewriter *rewrite;
    struct region *r;
    const void *test_data;
    void *data;
};

static bool test_exprs(const struct stmt *s, const void *data)
{
    const struct expr_walk *walk = data;
    const struct expr *const exprs[] = {s->value, s->target, s->first, s->last};
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (exprs[i] && expr_any(exprs[i], walk->test, walk->test_data))
            return true;
    return false;
}

bool stmt_any_expr(const struct stmt *s, expr_test *test, const void *data)
{
    return stmt_any(s, test_exprs, &(struct expr_walk){.test = test, .test_data = data});
}

void stmt_visit_reads(struct stmt *s, expr_visitor *visit, void *data)
{
    struct expr *const exprs[] = {s->value, s->target ? s->target->args[0] : NULL, s->first,
                                  s->last};
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (exprs[i])
            expr_visit(exprs[i], visit, data);
    FOR_EACH_ITEM (struct expr, time, s->times)
        expr_visit(time, visit, data);
}

void stmt_map_reads(struct region *r, struct stmt *s, expr_rewriter *rewrite, void *data)
{
    struct expr **const exprs[] = {&s->value, &s->first, &s->last, &s->requirement};
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (*exprs[i])
            *exprs[i] = expr_map(r, *exprs[i], rewrite, data);
    if (s->target)
        s->target = map_operands(r, s->target, rewrite, data);

    const struct list times = s->times;
    s->times = (struct list){0};
    FOR_EACH_ITEM (struct expr, time, times)
        list_add(r->arena, &s->times, expr_map(r, time, rewrite, data));
}

static void visit_exprs(struct stmt *s, void *data)
{
    const struct expr_walk *walk = data;
    stmt_visit_reads(s, walk->visit, walk->data);
    if (s->target)
        walk->visit(s->target, walk->data);
}

void stmt_visit_exprs(struct stmt *s, expr_visitor *visit, void *data)
{
    stmt_visit(s, visit_exprs, &(struct expr_walk){.visit = visit, .data = data});
}

void stmts_visit_exprs(struct stmt *first, expr_visitor *visit, void *data)
{
    stmts_visit(first, visit_exprs, &(struct expr_walk){.visit = visit, .data = data});
}

static void map_exprs(struct stmt *s, void *data)
{
    const struct expr_walk *walk = data;
    stmt_map_reads(walk->r, s, walk->rewrite, walk->data);
    if (s->target)
        s->target = walk->rewrite(walk->r, s->target, walk->data);
}

void stmts_map_exprs(struct region *r, struct stmt *first, expr_rewriter *rewrite, void *data)
{
    stmts_visit(first, map_exprs, &(struct expr_walk){.rewrite = rewrite, .r = r, .data = data});
}

void stmts_replace(struct region *r, struct stmt *first, struct var *var, struct expr *value)
{
    stmts_map_exprs(r, first, replace_var, &(struct replacement){var, value});
}

static bool uses_var(const struct stmt *s, const void *var)
{
    return test_exprs(s, &(struct expr_walk){.test = expr_is_var, .test_data = var});
}

bool stmts_use(const struct stmt *first, const struct var *var)
{
    return stmts_any(first, uses_var, var);
}

static bool is_loop(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_loop(s);
}

bool stmt_has_loop(const struct stmt *s)
{
    return stmt_any(s, is_loop, NULL);
}

bool stmts_have_loop(const struct stmt *first)
{
    return stmts_any(first, is_loop, NULL);
}

static bool declares(const struct stmt *s, const void *var)
{
    return list_find(&s->locals, var) >= 0;
}

bool stmts_declare(const struct stmt *first, const struct var *var)
{
    return stmts_any(first, declares, var);
}

static void count_node(struct expr *e, void *count)
{
    (void)e;
    ++*(int *)count;
}

int stmt_size(struct stmt *s)
{
    int size = 0;
    stmt_visit_exprs(s, count_node, &size);
    return size;
}

int stmts_size(struct stmt *first)
{
    int size = 0;
    stmts_visit_exprs(first, count_node, &size);
    return size;
}

static bool is_uncounted_loop(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_LOOP;
}

bool stmts_have_uncounted_loop(const struct stmt *first)
{
    return stmts_any(first, is_uncounted_loop, NULL);
}

static bool has_label(const struct stmt *s, const void *label)
{
    return s->label == label;
}

bool stmts_jump_to(const struct stmt *first, const struct stmt *label)
{
    return stmts_any(first, has_label, label);
}

bool stmt_is(const struct stmt *s, const void *other)
{
    return s == other;
}

static bool jumps_out_of(const struct stmt *s, const void *outer)
{
    return s->label && !stmt_any(outer, stmt_is, s->label);
}

bool stmt_jumps_out(const struct stmt *s)
{
    return stmt_any(s, jumps_out_of, s);
}

void stmts_retarget(struct stmt *first, const struct stmt *from, struct stmt *to)
{
    FOR_EACH_STMT (s, first) {
        if (s->label == from)
            s->label = to;
        stmts_retarget(s->body, from, to);
        stmts_retarget(s->otherwise, from, to);
    }
}

void stmt_collect_assigned(struct region *r, struct stmt *s, struct list *vars)
{
    if (stmt_assigned(s))
        list_add_once(r->arena, vars, stmt_assigned(s));
    FOR_EACH_STMT (inner, s->body)
        stmt_collect_assigned(r, inner, vars);
    FOR_EACH_STMT (inner, s->otherwise)
        stmt_collect_assigned(r, inner, vars);
}

struct stmt *stmt_copy(struct region *r, const struct stmt *s)
{
    struct stmt *copy = NEW(r->arena, struct stmt);
    *copy = *s;
    copy->next = NULL;
    copy->locals.capacity = copy->locals.count; /* So that adding to one list spares the other. */
    copy->body = stmts_copy(r, s->body);
    copy->otherwise = stmts_copy(r, s->otherwise);
    if (s->kind != STMT_IF)
        stmts_retarget(copy->body, s, copy);
    return copy;
}

struct stmt *stmts_copy(struct region *r, const struct stmt *first)
{
    struct stmt *copy = NULL, **end = &copy;
    for (const struct stmt *s = first; s; s = s->next) {
        *end = stmt_copy(r, s);
        end = &(*end)->next;
    }
    return copy;
}

static void give_own_loop(struct stmt *s, void *r)
{
    if (!s->loop)
        return;
    struct loop *copy = NEW(((struct region *)r)->arena, struct loop);
    *copy = *s->loop;
    copy->original = s->loop->original ? s->loop->original : s->loop;
    s->loop = copy;
}

void stmts_give_own_loops(struct region *r, struct stmt *first)
{
    stmts_visit(first, give_own_loop, r);
}

struct stmt *stmts_join(struct stmt *first, struct stmt *second)
{
    struct stmt **end = &first;
    while (*end)
        end = &(*end)->next;
    *end = second;
    return first;
}

struct stmt *stmt_set(struct region *r, struct location location, struct var *var,
                      struct expr *value)
{
    return stmt_assign(r, location, expr_var(r, var), value);
}

struct stmt *stmt_if(struct region *r, struct location location, struct expr *condition,
                     struct stmt *body, struct stmt *otherwise)
{
    struct stmt *s = stmt_new(r, STMT_IF, location);
    s->value = condition;
    s->body = body;
    s->otherwise = otherwise;
    return s;
}

struct stmt *stmt_jump(struct region *r, enum stmt_kind kind, struct stmt *label)
{
    struct stmt *s = stmt_new(r, kind, nowhere);
    s->label = label;
    return s;
}

struct stmt *stmt_for(struct region *r, struct var *counter, struct expr *first, struct expr *last,
                      struct stmt *body)
{
    struct stmt *s = stmt_new(r, STMT_FOR, nowhere);
    s->var = counter;
    s->first = first;
    s->last = last;
    s->step = 1;
    s->body = body;
    return s;
}

struct stmt *stmt_block(struct region *r, struct stmt *body)
{
    struct stmt *s = stmt_new(r, STMT_BLOCK, body ? body->location : nowhere);
    s->body = body;
    return s;
}

struct expr *block_value(struct region *r, struct stmt *block, const char *name, struct expr *value)
{
    if (!value->arity)
        return value;
    struct var *var = var_new(r, VAR_LOCAL, value->type, name);
    block_declare(r, block, var, value);
    return expr_var(r, var);
}

void block_declare(struct region *r, struct stmt *block, struct var *var, struct expr *value)
{
    list_add(r->arena, &block->locals, var);
    block->body = stmts_join(block->body, stmt_set(r, block->location, var, value));
}
