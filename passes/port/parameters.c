/* parameters.c: what a routine takes, and what the region's own function would pass for it. */
#include <string.h>

#include "passes/analysis/survey.h"
#include "passes/ir/print.h"
#include "passes/port/routine.h"

static const char *value_in_source(struct region *r, const struct var *var);

static bool has_no_source(const struct expr *e, const void *r)
{
    if (!e->var)
        return e->op != OP_CONVERT || !e->fits;
    const char *text = value_in_source((struct region *)r, e->var);
    return !text || !e->var->name || strcmp(text, e->var->name) != 0;
}

static int count_cells(const struct region *r, const char *name)
{
    int count = 0;
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        count += name && strcmp(cell->initial->name, name) == 0;
    return count;
}

static const char *element_in_source(struct region *r, const struct var *var, const char *base,
                                     struct poly offset, enum type type)
{
    if (poly_content(offset) % type_size(type))
        return NULL;
    const char *index = expr_describe(r, poly_to_expr(r, poly_divide(r, offset, type_size(type))));
    if (var->layout && points_to(var, type) && *base != '&')
        return arena_printf(r->arena, "%s[%s]", base, index);
    if (type == TYPE_POINTER)
        return arena_printf(r->arena, "((void **)%s)[%s]", base, index);
    return arena_printf(r->arena, "((%s *)%s)[%s]", type == TYPE_BOOL ? "_Bool" : type_name(type),
                        base, index);
}

/* The object of TYPE at ADDRESS, or with IS_ARRAY that address, as the user could write it. */
static const char *object_in_source(struct region *r, struct expr *address, enum type type,
                                    bool is_array)
{
    struct expr *root = address;
    while (root->op == OP_ADD || root->op == OP_MEMBER)
        root = root->args[0];
    const char *base = root->var ? value_in_source(r, root->var) : NULL;
    const struct poly offset = poly_subtract(r, poly_of(r, address), poly_of(r, root));
    if (!base || poly_any_atom(offset, has_no_source, r))
        return NULL;

    const struct record *record = record_of(r, root->var);
    const int64_t bytes = poly_constant_part(offset);
    if (!poly_degree(offset) && bytes >= 0 && (!record || bytes < record->size)) {
        const char *start = *base == '&' ? arena_printf(r->arena, "%s.", base + 1)
                                         : arena_printf(r->arena, "%s->", base);
        const struct member *member =
            record && !is_array ? record_member(record, bytes, type) : NULL;
        if (member && !member->length)
            return arena_printf(r->arena, "%s%s", start, member->path);
        /* The name may be a callee's, or that of a bit-field or packed member with this byte. */
        const bool is_whole_member =
            is_array ||
            (record ? member != NULL : type_size(type) > 1 && count_cells(r, address->name) == 1);
        if (address->op == OP_MEMBER && is_whole_member &&
            strncmp(address->name, start, strlen(start)) == 0)
            return arena_printf(r->arena, is_array ? "&%s" : "%s", address->name);
    }
    if (is_array)
        return arena_printf(r->arena, "((char *)%s + %s)", base,
                            expr_describe(r, poly_to_expr(r, offset)));
    if (*base == '&' && root->var->object_size == type_size(type))
        return base + 1;
    return element_in_source(r, root->var, base, offset, type);
}

/* The value of the constant VAR, or null if the source has no one name for it. */
static const char *value_in_source(struct region *r, const struct var *var)
{
    const struct cell *cell = region_cell(r, var);
    if (cell)
        return object_in_source(r, cell->address, var->type, false);
    if (var->kind != VAR_INPUT || !var->name || (var->is_object && !var->layout))
        return NULL;
    FOR_EACH_VAR (other, r)
        if (other != var && other->kind == VAR_INPUT && other->slot >= 0 && other->name &&
            strcmp(other->name, var->name) == 0)
            return NULL;
    return var->is_object && *var->layout != '[' ? arena_printf(r->arena, "&%s", var->name)
                                                 : var->name;
}

static const char *cast_to(struct region *r, const char *type, const char *text)
{
    return text ? arena_printf(r->arena, "(%s)%s", type, text) : NULL;
}

static const char *buffer_in_source(struct region *r, const struct buffer *buffer)
{
    const struct array *array = buffer->array;
    const struct var *var = array->base->var;
    const char *text =
        var ? value_in_source(r, var) : object_in_source(r, array->base, array->type, true);
    const bool needs_no_cast = var && array->is_uniform && !buffer->record && !array->table_depth &&
                               points_to(var, array->type) &&
                               (var->layout || array->rank < 2 || poly_degree(array->strides[0]));
    return needs_no_cast ? text : cast_to(r, "void *", text);
}

static const char *result_in_source(struct region *r, const struct var *var)
{
    const char *text = var->name;
    FOR_EACH_VAR (other, r)
        if (text && other != var && other->kind == VAR_LOCAL && other->slot >= 0 && other->name &&
            strcmp(other->name, text) == 0)
            text = NULL;
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        if (cell->current == var)
            text = object_in_source(r, cell->address, var->type, false);
    text = text ? arena_printf(r->arena, "&%s", text) : NULL;
    if (var->type == TYPE_POINTER)
        return cast_to(r, "void **", text);
    return has_namesake(var->type)
               ? cast_to(r, arena_printf(r->arena, "%s *", type_name(var->type)), text)
               : text;
}

struct census {
    struct region *r;
    struct list vars, calls;
};

static void note_use(struct expr *e, void *data)
{
    struct census *census = data;
    if (e->callee)
        list_add(census->r->arena, &census->calls, e);
    if (!e->var || list_find(&census->vars, e->var) >= 0)
        return;
    list_add(census->r->arena, &census->vars, e->var);
    if (e->var->definition && !region_cell(census->r, e->var))
        expr_visit(e->var->definition, note_use, data);
}

static struct census take_census(const struct routine *routine)
{
    struct census census = {.r = routine->r};
    for (int language = 0; language < LANGUAGE_COUNT; language++)
        stmts_visit_exprs(routine->code[language].body, note_use, &census);
    FOR_EACH_ITEM (struct expr, size, routine->sizes)
        expr_visit(size, note_use, &census);
    FOR_EACH_ITEM (struct check, check, routine->checks)
        expr_visit(check->fails, note_use, &census);
    FOR_EACH_ITEM (struct buffer, buffer, routine->buffers) {
        expr_visit(buffer->elements.first, note_use, &census);
        expr_visit(buffer->elements.count, note_use, &census);
    }
    return census;
}

static struct parameter *add_parameter(struct routine *routine, struct var *var,
                                       const char *argument)
{
    struct parameter *parameter = NEW(routine->r->arena, struct parameter);
    *parameter = (struct parameter){.var = var, .argument = argument};
    list_add(routine->r->arena, &routine->parameters, parameter);
    return parameter;
}

static bool is_base(const struct routine *routine, const struct var *var)
{
    FOR_EACH_ITEM (struct buffer, buffer, routine->buffers)
        if (buffer->array->base->var == var)
            return true;
    return false;
}

static void add_scalars(struct routine *routine, const struct census *census, bool are_integers)
{
    struct region *r = routine->r;
    FOR_EACH_VAR (var, r) {
        const bool is_given = (var->kind == VAR_INPUT && var->slot >= 0) || region_cell(r, var);
        if (!is_given || (var->type < TYPE_POINTER) != are_integers || is_base(routine, var) ||
            list_find(&census->vars, plain_var(routine, var)) < 0)
            continue;
        struct parameter *parameter =
            add_parameter(routine, plain_var(routine, var), value_in_source(r, var));
        FOR_EACH_ITEM (struct expr, call, census->calls)
            if (call->args[0]->var == var)
                parameter->call = call;
        if (parameter->call)
            parameter->argument =
                var->is_object || !var->name ? parameter->call->callee->name : var->name;
    }
}

static void add_buffers(struct routine *routine, bool are_stored)
{
    FOR_EACH_ITEM (struct buffer, buffer, routine->buffers)
        if (buffer->array->is_stored == are_stored)
            add_parameter(routine, buffer->array->base->var, buffer_in_source(routine->r, buffer))
                ->buffer = buffer;
}

void find_parameters(struct routine *routine)
{
    struct region *r = routine->r;
    const struct census census = take_census(routine);
    add_scalars(routine, &census, true);
    add_scalars(routine, &census, false);
    add_buffers(routine, false);
    add_buffers(routine, true);
    FOR_EACH_VAR (var, r)
        if (var_is_result(var) && list_find(&census.vars, var) >= 0)
            add_parameter(routine, var, result_in_source(r, var));
}
