/* statements.c: mapped code as C.  A variable is declared as late and as deep as can be, which is
   also what makes it private to a thread. */
#include <string.h>

#include "passes/ir/print.h"
#include "passes/port/writer.h"

enum {
    LARGEST_IN_KERNEL = 1 << 14
};

struct label {
    const struct stmt *stmt;
    const char *end, *again; /* Each is null until a jump needs it. */
};

struct collection {
    struct region *r;
    struct list vars;
};

static struct var *variable_of(const struct expr *e)
{
    const struct array *array = e->op == OP_LOAD ? e->access->array : NULL;
    return array && array->kind != ARRAY_MEMORY ? array->var : e->var;
}

static void collect(struct expr *e, void *data)
{
    struct collection *collection = data;
    if (variable_of(e))
        list_add_once(collection->r->arena, &collection->vars, variable_of(e));
}

struct list variables_in(struct region *r, const struct stmt *s)
{
    struct collection collection = {r, {0}};
    stmt_visit_exprs((struct stmt *)s, collect, &collection);
    return collection.vars;
}

static bool is_use(const struct expr *e, const void *var)
{
    return variable_of(e) == var;
}

/* It looks at S itself, and not at the statements inside. */
static bool mentions(const struct stmt *s, const void *var)
{
    struct stmt heading = *s;
    heading.body = heading.otherwise = NULL;
    return s->var == var || stmt_any_expr(&heading, is_use, var);
}

static bool binds(const struct stmt *s, const void *var)
{
    return s->kind != STMT_FORGET && s->var == var;
}

/* Can VAR, which nothing before S mentions, be declared somewhere inside S? */
static bool belongs_inside(const struct stmt *s, const struct var *var)
{
    return !mentions(s, var) && !stmts_any(s->next, mentions, var) &&
           (!stmt_is_loop(s) || var->kind == VAR_STORAGE || !is_exposed(s->body, NULL, var));
}

static bool reaches(const struct stmt *s, const void *var)
{
    return s->kind != STMT_FORGET && mentions(s, var);
}

static void put_storage(struct writer *w, const struct var *var)
{
    const struct array *array = var->array;
    if (is_in_kernel(w) && var->object_size > LARGEST_IN_KERNEL)
        w->obstacle = FORMAT(w, "'%s' is too large for each GPU thread", array->name);
    put(w, "%s %s[%ld]%s;", unit_of(array), declare(w, var, array->name), (long)length_of(array),
        array->is_uniform ? "" : " __attribute__((aligned(16)))");
}

/* Declare what S is the first to need, but for the variable that it can declare itself. */
static void put_declarations(struct writer *w, const struct stmt *s)
{
    struct list vars = variables_in(w->r, s);
    FOR_EACH_ITEM (struct array, array, w->r->analysis->arrays)
        if (array->kind == ARRAY_STORAGE && stmts_any(s, reaches, array->var) &&
            stmt_any(s, mentions, array->var))
            list_add_once(w->r->arena, &vars, array->var);
    FOR_EACH_ITEM (struct var, var, vars) {
        if (name_of(w, var) || stmt_any(s, binds, var) || belongs_inside(s, var) ||
            (stmt_assigned(s) == var && !stmt_reads(s, var)))
            continue;
        if (var->kind == VAR_STORAGE)
            put_storage(w, var);
        else if (var->kind == VAR_LOCAL)
            put(w, "%s %s = 0;", c_type(var->type), declare(w, var, var->name));
    }
}

/* Write "x += y" if that is what S does. */
static bool put_update(struct writer *w, const struct stmt *s, const char *target)
{
    const struct expr *value = s->value;
    const enum op op = value->op;
    const bool commutes =
        op == OP_ADD || op == OP_MULTIPLY || (op >= OP_BIT_AND && op <= OP_BIT_XOR);
    if ((!commutes && op != OP_SUBTRACT && op != OP_DIVIDE) || type_size(value->type) < 4)
        return false;
    for (int side = 0; side <= commutes; side++) {
        const struct expr *other = value->args[!side];
        if (value->args[side]->op != s->target->op ||
            strcmp(code_of(w, value->args[side]), target) != 0)
            continue;
        if (op == OP_ADD && *target != '*' &&
            (expr_is_integer(other, 1) || expr_is_integer(other, -1)))
            put(w, "%s%s;", target, other->integer > 0 ? "++" : "--");
        else if (op == OP_DIVIDE && !type_is_float(value->type))
            return false;
        else
            put(w, "%s %s= %s;", target, op_symbol(op), code_of(w, other));
        return true;
    }
    return false;
}

static void put_assignment(struct writer *w, const struct stmt *s)
{
    const struct var *var = stmt_assigned(s);
    if (s->op != OP_INTEGER) {
        (w->language == LANGUAGE_CUDA ? put_cuda_atomic : put_openmp_atomic)(w, s);
        return;
    }
    const char *value = code_of(w, s->value);
    if (var && !name_of(w, var)) {
        put(w, "%s %s = %s;", c_type(var->type), declare(w, var, var->name), value);
        return;
    }
    const char *target = code_of(w, s->target);
    if (strcmp(target, value) != 0 && !put_update(w, s, target))
        put(w, "%s = %s;", target, value);
}

static void put_scope(struct writer *w, const struct stmt *first)
{
    const int scope = w->scope.count;
    put_statements(w, first);
    w->scope.count = scope;
}

static const char *opposite(struct writer *w, struct expr *condition)
{
    return code_of(w, expr_unary(w->r, OP_NOT, condition));
}

static void put_branch(struct writer *w, const struct stmt *s)
{
    if (!s->body) {
        put(w, "if (%s) {", opposite(w, s->value));
        put_scope(w, s->otherwise);
        put(w, "}");
        return;
    }
    put(w, "if (%s) {", code_of(w, s->value));
    put_scope(w, s->body);
    if (s->otherwise) {
        put(w, "} else {");
        put_scope(w, s->otherwise);
    }
    put(w, "}");
}

static struct label *label_of(struct writer *w, const struct stmt *s)
{
    FOR_EACH_ITEM (struct label, label, w->labels)
        if (label->stmt == s)
            return label;
    struct label *label = NEW(w->r->arena, struct label);
    label->stmt = s;
    list_add(w->r->arena, &w->labels, label);
    return label;
}

static void put_jump(struct writer *w, const struct stmt *s)
{
    const bool leaves = s->kind == STMT_LEAVE;
    if (s->label == w->loop) {
        put(w, leaves ? "break;" : "continue;");
        return;
    }
    struct label *label = label_of(w, s->label);
    if (leaves && !label->end)
        label->end = declare_lasting(w, &label->end, "done");
    put(w, "goto %s;", leaves ? label->end : label->again);
}

static void put_end(struct writer *w, const struct stmt *s)
{
    put(w, "}");
    if (label_of(w, s)->end)
        put(w, "%s:;", label_of(w, s)->end);
}

static void put_loop_body(struct writer *w, const struct stmt *loop, const struct stmt *first)
{
    const struct stmt *outer = w->loop;
    w->loop = loop;
    put_scope(w, first);
    w->loop = outer;
    put_end(w, loop);
}

void put_body(struct writer *w, const struct stmt *loop, int scope)
{
    put_loop_body(w, loop, loop->body);
    w->scope.count = scope;
}

/* LAST + STEP, within any minimum or maximum. */
static struct expr *beyond(struct region *r, struct expr *last, int64_t step)
{
    if (last->op != OP_MIN && last->op != OP_MAX)
        return tidy(r, expr_shifted(r, last, step));
    return expr_binary(r, last->op, beyond(r, last->args[0], step), beyond(r, last->args[1], step));
}

static bool ends_before(struct region *r, const struct stmt *loop)
{
    const int size = expr_size(loop->last, INT16_MAX);
    return loop->step > 0 && expr_size(beyond(r, loop->last, 1), size) <= size;
}

static struct expr *loop_bound(struct region *r, const struct stmt *loop)
{
    return ends_before(r, loop) ? beyond(r, loop->last, 1) : loop->last;
}

static const char *test_against(struct writer *w, const struct stmt *loop, struct expr *bound)
{
    const enum op op = loop->step < 0            ? OP_GREATER_EQUAL
                       : ends_before(w->r, loop) ? OP_LESS
                                                 : OP_LESS_EQUAL;
    return FORMAT(w, "%s %s %s", name_of(w, loop->var), op_symbol(op), operand_of(w, bound, op));
}

const char *loop_test(struct writer *w, const struct stmt *loop)
{
    return test_against(w, loop, loop_bound(w->r, loop));
}

void put_for(struct writer *w, const struct stmt *loop)
{
    struct expr *bound = loop_bound(w->r, loop);
    const char *start = code_of(w, loop->first);
    const char *name = declare(w, loop->var, loop->var->name ? loop->var->name : "i");
    if (bound_may_change(loop, bound)) {
        struct var *end = var_new(w->r, VAR_LOCAL, TYPE_I64, NULL);
        start = FORMAT(w, "%s, %s = %s", start, declare(w, end, FORMAT(w, "%s end", name)),
                       code_of(w, bound));
        bound = expr_var(w->r, end);
    }
    put(w, "for (long %s = %s; %s; %s%s) {", name, start, test_against(w, loop, bound), name,
        loop->step > 0 ? "++" : "--");
}

static bool repeats_outer(const struct stmt *s, const void *loop)
{
    return s != loop && stmt_is_loop(s) && stmts_any(s->body, stmt_repeats, loop);
}

static void put_uncounted(struct writer *w, const struct stmt *s)
{
    if (stmt_any(s, repeats_outer, s))
        put(w, "%s:", label_of(w, s)->again = declare_lasting(w, &label_of(w, s)->again, "again"));
    const struct stmt *test = s->body;
    const bool has_test = test && test->kind == STMT_IF && !test->otherwise && test->body &&
                          test->body->kind == STMT_LEAVE && test->body->label == s;
    if (has_test)
        put(w, "while (%s) {", opposite(w, test->value));
    else
        put(w, "for (;;) {");
    put_loop_body(w, s, has_test ? test->next : s->body);
}

static void put_statement(struct writer *w, const struct stmt *s)
{
    const struct nest *nest = nest_at(w->code, s);
    const int scope = w->scope.count;
    if (s->loop && s->loop->cause && stmts_any(s->body, is_nest, w->code) && s->kind == STMT_FOR)
        put_comment(w, FORMAT(w, "In order, since %s.", s->loop->cause));
    if (nest) {
        (w->language == LANGUAGE_CUDA ? put_cuda_nest : put_openmp_nest)(w, nest);
    } else if (s->kind == STMT_ASSIGN) {
        put_assignment(w, s);
    } else if (s->kind == STMT_IF) {
        put_branch(w, s);
    } else if (s->kind == STMT_FOR) {
        put_for(w, s);
        put_body(w, s, scope);
    } else if (s->kind == STMT_LOOP) {
        put_uncounted(w, s);
    } else if (s->kind == STMT_BLOCK) {
        put(w, "{");
        put_scope(w, s->body);
        put_end(w, s);
    } else if (stmt_is_jump(s)) {
        put_jump(w, s);
    }
}

void put_statements(struct writer *w, const struct stmt *first)
{
    for (const struct stmt *s = first; s; s = s->next) {
        put_declarations(w, s);
        put_statement(w, s);
    }
}
