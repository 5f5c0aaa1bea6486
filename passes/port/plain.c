/* plain.c: expressions as a person would write them, with subscripts row by row and without the
   analysis's own constants. */
#include <stdlib.h>

#include "passes/analysis/survey.h"
#include "passes/port/routine.h"

enum {
    LARGEST_INLINED = 10,
    LARGEST_TIDIED = 200
};

/* What is written in the place of a constant. */
struct stand_in {
    const struct var *var;
    struct expr *value;
};

static struct expr *stand_in_for(const struct routine *routine, const struct var *var)
{
    FOR_EACH_ITEM (struct stand_in, stand_in, routine->stand_ins)
        if (stand_in->var == var)
            return stand_in->value;
    return NULL;
}

static struct expr *add_stand_in(struct routine *routine, const struct var *var, struct expr *value)
{
    struct stand_in *stand_in = NEW(routine->r->arena, struct stand_in);
    *stand_in = (struct stand_in){var, value};
    list_add(routine->r->arena, &routine->stand_ins, stand_in);
    return value;
}

static bool is_given(const struct region *r, const struct var *var)
{
    return var->kind == VAR_INPUT || region_cell(r, var);
}

static void sign_size(struct expr *e, void *data)
{
    struct routine *routine = data;
    struct region *r = routine->r;
    const struct var *var = e->op == OP_CONVERT && e->type == TYPE_I64 ? e->args[0]->var : NULL;
    if (var && var->type == TYPE_U64 && is_given(r, var) && !stand_in_for(routine, var))
        add_stand_in(
            routine, var,
            expr_convert(r, TYPE_U64, expr_var(r, var_new(r, VAR_INPUT, TYPE_I64, var->name))));
}

void sign_sizes(struct routine *routine)
{
    stmts_visit_exprs(routine->r->body, sign_size, routine);
}

struct var *plain_var(const struct routine *routine, struct var *var)
{
    const struct expr *stand_in = var->type == TYPE_U64 ? stand_in_for(routine, var) : NULL;
    return stand_in ? stand_in->args[0]->var : var;
}

struct expr *tidy(struct region *r, struct expr *e)
{
    if (e->op == OP_MIN || e->op == OP_MAX)
        return expr_binary(r, e->op, tidy(r, e->args[0]), tidy(r, e->args[1]));
    const int size = expr_size(e, LARGEST_TIDIED);
    if (e->type != TYPE_I64 || size > LARGEST_TIDIED)
        return e;
    struct expr *sum = poly_to_expr(r, poly_of(r, e));
    return expr_size(sum, size) < size ? sum : e;
}

struct expr *plain_constant(struct region *r, struct expr *e, const char *name)
{
    if (!e->arity || (e->op == OP_CONVERT && e->fits && !e->args[0]->arity))
        return e;
    struct var *var = var_new(r, VAR_DERIVED, e->type, name);
    var->definition = e;
    return expr_var(r, var);
}

/* A device has other addresses, so one that the code computes with is a number of its own. */
static struct expr *address_of(struct routine *routine, struct expr *pointer)
{
    struct region *r = routine->r;
    const char *name = pointer->var->name ? pointer->var->name : "pointer";
    struct var *var =
        var_new(r, VAR_DERIVED, TYPE_POINTER, arena_printf(r->arena, "%s address", name));
    var->definition = pointer;
    add_stand_in(routine, var, expr_var(r, var));
    return expr_var(r, var);
}

static struct expr *plain_derived(struct routine *routine, const struct var *var)
{
    const struct expr *e = var->definition;
    /* Findings start as an empty range, so they need no other value for one. */
    if (e->op == OP_SELECT && e->args[2]->var && e->args[2]->var->survey &&
        e->args[0]->op == OP_GREATER)
        return e->args[2];
    struct expr *value = plain(routine, var->definition);
    if (expr_size(value, LARGEST_INLINED) <= LARGEST_INLINED)
        return value;
    value = plain_constant(routine->r, value, var->name ? var->name : "bound");
    return value->var ? add_stand_in(routine, value->var, value) : value;
}

static struct expr *plain_variable(struct routine *routine, struct expr *e)
{
    const struct var *var = e->var;
    struct expr *known = stand_in_for(routine, var);
    if (known)
        return known;
    if (is_given(routine->r, var))
        return var->type == TYPE_POINTER ? add_stand_in(routine, var, address_of(routine, e)) : e;
    return var->definition ? add_stand_in(routine, var, plain_derived(routine, var)) : e;
}

/* Return the P for which P * INNER is OUTER, if both are single terms; or null. */
static struct expr *ratio(struct region *r, struct poly outer, struct poly inner)
{
    struct term quotient;
    if (poly_equal(inner, poly_constant(r, 1)))
        return poly_to_expr(r, outer);
    if (outer.count != 1 || inner.count != 1 ||
        !term_remove_atoms(outer.terms, inner.terms, &quotient) ||
        outer.terms->coefficient % inner.terms->coefficient)
        return NULL;
    quotient.coefficient = outer.terms->coefficient / inner.terms->coefficient;
    return poly_to_expr(r, poly_term(r, &quotient));
}

/* SUM + P, without parentheses around P. */
static struct expr *append(struct region *r, struct expr *sum, struct expr *p)
{
    if (p->op == OP_ADD || p->op == OP_SUBTRACT)
        return expr_binary(r, p->op, append(r, sum, p->args[0]), p->args[1]);
    return expr_plus(r, sum, p);
}

/* Return OFFSET, which ACCESS has in its row, as "(i * n + j) * m + k" if it can be. */
static struct expr *by_rows(struct region *r, const struct access *access, struct expr *offset)
{
    const struct array *array = access->array;
    const int first = array->table_depth;
    if (array->rank - first < 2)
        return offset;
    struct expr *index = poly_to_expr(r, access->subscripts[first]);
    for (int d = first + 1; d < array->rank; d++) {
        struct expr *length = ratio(r, array->strides[d - 1], array->strides[d]);
        if (!length)
            return offset;
        index = append(r, expr_binary(r, OP_MULTIPLY, index, length),
                       poly_to_expr(r, access->subscripts[d]));
    }
    return poly_equal(poly_of(r, index), poly_of(r, offset)) ? index : offset;
}

static struct expr *plain_load(struct routine *routine, const struct expr *e)
{
    struct region *r = routine->r;
    const struct array *array = e->access->array;
    const struct buffer *buffer = buffer_of(routine, array);
    struct expr *entries[MAX_TABLE_DEPTH], *load = NEW(r->arena, struct expr);
    struct expr *index = offset_in_row(r, array, e->args[0], entries);
    *load = *e;
    if (buffer && buffer->record) {
        struct poly offset = poly_of(r, index);
        if (!split_at_record(r, buffer, &offset, &load->integer))
            refuse(r, WHY_SUBSCRIPT, r->location, "a member of '%s' cannot be told", array->name);
        index = poly_to_expr(r, offset);
    } else {
        index = by_rows(r, e->access, index);
    }
    index = plain(routine, index);
    for (int level = array->table_depth - 1; level >= 0; level--)
        index =
            expr_vector(r, OP_ARGUMENTS, TYPE_I64, 0, plain(routine, entries[level]), index, NULL);
    load->args[0] = index;
    return load;
}

bool range_by_type(const struct expr *e, int64_t *range)
{
    const bool is_constant =
        e->op == OP_INTEGER && e->integer == (int)e->integer && type_is_signed(e->type);
    if (e->op == OP_CONVERT && e->fits)
        return range_by_type(e->args[0], range);
    if (is_constant || (type_size(e->type) <= 4 && !type_is_float(e->type))) {
        range[0] = is_constant ? e->integer : type_min(e->type);
        range[1] = is_constant ? e->integer : type_max(e->type);
        return true;
    }
    int64_t other[2] = {0, 0};
    const bool shrinks = e->op == OP_FLOOR_DIVIDE || e->op == OP_SHIFT_RIGHT;
    const bool adds = e->op == OP_ADD || e->op == OP_SUBTRACT;
    if (e->type != TYPE_I64 || !(shrinks || adds || e->op == OP_MIN || e->op == OP_MAX) ||
        !range_by_type(e->args[0], range) || (!shrinks && !range_by_type(e->args[1], other)))
        return false;
    for (int end = 0; end < 2; end++) {
        if (adds)
            range[end] += e->op == OP_ADD ? other[end] : -other[!end];
        else if (end ? other[end] > range[end] : other[end] < range[end])
            range[end] = other[end];
    }
    return true;
}

/* E compares an integer with a constant.  Compilers warn if the types decide that. */
static struct expr *plain_comparison(struct region *r, struct expr *e)
{
    struct expr *left = e->args[0], *right = e->args[1];
    int64_t range[2];
    if (left->op == OP_SUBTRACT && left->type == TYPE_I64 && left->args[1]->op == OP_INTEGER &&
        llabs(left->args[1]->integer / 2) < INT32_MAX && llabs(right->integer / 4) < INT32_MAX)
        return plain_comparison(
            r, expr_binary(r, e->op, left->args[0], expr_plus(r, right, left->args[1])));
    if (e->op < OP_EQUAL && range_by_type(left, range)) {
        struct expr *ends[2];
        for (int end = 0; end < 2; end++)
            ends[end] = expr_binary(r, e->op, expr_integer(r, left->type, range[end]), right);
        if (expr_equal(ends[0], ends[1]))
            return ends[0];
        if (left->op == OP_CONVERT && left->args[0]->type == TYPE_BOOL)
            return ends[1]->integer ? left->args[0] : expr_unary(r, OP_NOT, left->args[0]);
    }
    if ((e->op == OP_LESS || e->op == OP_GREATER_EQUAL) && !type_is_signed(left->type) &&
        !right->integer)
        return expr_integer(r, TYPE_BOOL, e->op == OP_GREATER_EQUAL);
    if (e->op == OP_GREATER_EQUAL && right->integer == 1)
        return expr_binary(r, OP_GREATER, left, expr_zero(r, left->type));
    if (e->op == OP_LESS_EQUAL && right->integer == -1 && type_is_signed(left->type))
        return expr_binary(r, OP_LESS, left, expr_zero(r, left->type));
    return e;
}

/* Return E, whose operands are plain, without what the analysis leaves behind. */
static struct expr *simpler(struct region *r, struct expr *e)
{
    if (e->op == OP_CONVERT && e->type == TYPE_I64 && e->args[0]->op == OP_CONVERT &&
        e->args[0]->type == TYPE_U64 && e->args[0]->args[0]->type == TYPE_I64)
        return e->args[0]->args[0];
    int64_t range[2];
    if (e->op == OP_MAX && expr_is_integer(e->args[0], 0))
        e = expr_binary(r, OP_MAX, e->args[1], e->args[0]);
    if (e->op == OP_MAX && expr_is_integer(e->args[1], 0) && range_by_type(e->args[0], range) &&
        range[0] >= 0)
        return e->args[0];
    if (e->op == OP_SELECT && e->args[1]->op == OP_SELECT &&
        expr_equal(e->args[0], e->args[1]->args[0]))
        return expr_select(r, e->args[0], e->args[1]->args[1], e->args[2]);
    if (op_compares(e->op) && !type_is_float(e->args[0]->type) &&
        expr_same_value(e->args[0], e->args[1]))
        return expr_binary(r, e->op, expr_index(r, 0), expr_index(r, 0));
    if (op_compares(e->op) && e->args[1]->op == OP_INTEGER)
        return plain_comparison(r, e);
    return e->op == OP_ADD || e->op == OP_SUBTRACT ? tidy(r, e) : e;
}

struct expr *plain(struct routine *routine, struct expr *e)
{
    struct region *r = routine->r;
    if (e->op == OP_VAR)
        return plain_variable(routine, e);
    if (e->op == OP_LOAD)
        return plain_load(routine, e);
    if (e->op == OP_MEMBER)
        return plain(routine, e->args[0]);
    struct expr *args[COUNT(e->args)] = {e->args[0]};
    for (int i = e->op == OP_INVOKE; i < e->arity; i++)
        args[i] = plain(routine, e->args[i]);
    return simpler(r, expr_rebuild(r, e, args));
}

static void make_statement_plain(struct stmt *s, void *routine)
{
    struct expr **const exprs[] = {&s->target, &s->value, &s->first, &s->last};
    for (size_t i = 0; i < COUNT(exprs); i++)
        if (*exprs[i])
            *exprs[i] = plain(routine, *exprs[i]);
}

void make_plain(struct routine *routine, struct stmt *first)
{
    stmts_visit(first, make_statement_plain, routine);
}
