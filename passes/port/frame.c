/* frame.c: what the two functions of a routine share: their parameters and their results. */
#include <string.h>

#include "passes/emit/code.h"
#include "passes/port/writer.h"

static void put_gap(struct writer *w, int from, int to, int alignment)
{
    if ((from + alignment - 1) / alignment * alignment < to)
        put(w, "char unused_at_%d[%d];", from, to - from);
}

void put_records(struct writer *w)
{
    FOR_EACH_ITEM (struct buffer, buffer, w->routine->buffers) {
        if (!buffer->record)
            continue;
        int end = 0, alignment = 1;
        put_comment(w, FORMAT(w, "The layout of an element of '%s'.", buffer->array->name));
        put(w, "%s {", element_of(w, buffer));
        FOR_EACH_ITEM (struct member, member, buffer->record->members) {
            const int size = type_size(member->type);
            put_gap(w, end, member->offset, size);
            put(w, "%s %s%s;", c_type(member->type), identifier(w->r->arena, member->path),
                member->length ? FORMAT(w, "[%d]", member->length) : "");
            end = member->offset + size * (member->length ? member->length : 1);
            alignment = size > alignment ? size : alignment;
        }
        put_gap(w, end, buffer->record->size, alignment);
        put(w, "};\n");
    }
}

static const char *function_parameter(struct writer *w, const struct parameter *parameter)
{
    const struct expr *call = parameter->call;
    const struct list arguments = invoke_arguments(w->r, call);
    const char *types = "";
    FOR_EACH_ITEM (struct expr, argument, arguments)
        types = spliced(w, types, ", ", c_type(argument->type));
    return FORMAT(w, "%s (*%s)(%s)", c_type(call->type),
                  declare(w, parameter->var, call->callee->name), *types ? types : "void");
}

const char *buffer_declaration(const struct writer *w, const struct buffer *buffer, bool is_stored)
{
    return FORMAT(w, "%s%s %s%s", is_stored ? "" : "const ", element_of(w, buffer),
                  stars(buffer->array), name_of(w, buffer));
}

static const char *declaration(struct writer *w, const struct parameter *parameter)
{
    const struct var *var = parameter->var;
    const struct buffer *buffer = parameter->buffer;
    if (buffer) {
        const char *name = declare(w, buffer, buffer->array->name);
        if (var)
            declare_alias(w, var, name);
        return buffer_declaration(w, buffer, buffer->array->is_stored);
    }
    if (parameter->call)
        return function_parameter(w, parameter);
    if (var_is_result(var))
        return FORMAT(w, "%s*%s",
                      var->type == TYPE_POINTER ? "void *" : FORMAT(w, "%s ", c_type(var->type)),
                      declare(w, parameter, FORMAT(w, "%s out", var->name ? var->name : "result")));
    return FORMAT(w, "%s%s",
                  var->type == TYPE_POINTER ? "const void *" : FORMAT(w, "%s ", c_type(var->type)),
                  declare(w, var, var->name ? var->name : "value"));
}

const char *signature(struct writer *w)
{
    const char *list = "";
    FOR_EACH_ITEM (struct parameter, parameter, w->routine->parameters)
        list = spliced(w, list, ", ", declaration(w, parameter));
    return FORMAT(w, "int %s(%s)", w->routine->name, *list ? list : "void");
}

static bool measures_with(const struct routine *routine, const struct var *var)
{
    FOR_EACH_ITEM (struct buffer, buffer, routine->buffers) {
        const struct stretch all[] = {buffer->rows[0], buffer->rows[1], buffer->in_row,
                                      buffer->elements, buffer->stored};
        for (size_t i = 0; i < COUNT(all); i++)
            if (all[i].first && (expr_uses(all[i].first, var) || expr_uses(all[i].count, var)))
                return true;
    }
    return false;
}

/* Return the parameter that is last used where S gives it to RESULT, and so can be that. */
static const struct var *starting_parameter(const struct routine *routine, const struct stmt *s,
                                            const struct var *result)
{
    const struct var *given = s->value->var;
    if (!given || !given->name || !result->name || strcmp(given->name, result->name) != 0 ||
        given->type == TYPE_POINTER ||
        (given->kind != VAR_INPUT && !region_cell(routine->r, given)))
        return NULL;
    return stmts_use(s->next, given) || measures_with(routine, given) ? NULL : given;
}

/* The first statement with VAR in it, if that gives it a value. */
static const struct stmt *first_assignment(const struct stmt *s, const struct var *var)
{
    while (s && !stmt_any_expr(s, expr_is_var, var))
        s = s->next;
    return s && stmt_assigned(s) == var && !stmt_reads(s, var) ? s : NULL;
}

void put_work(struct writer *w)
{
    FOR_EACH_ITEM (struct parameter, parameter, w->routine->parameters) {
        const struct var *var = parameter->var;
        if (parameter->buffer || !var_is_result(var))
            continue;
        const struct stmt *start = first_assignment(w->code->body, var);
        const struct var *given = start ? starting_parameter(w->routine, start, var) : NULL;
        if (given)
            declare_alias(w, var, name_of(w, given));
        else if (!start)
            put(w, "%s %s = 0;", c_type(var->type), declare(w, var, var->name));
    }
    put_statements(w, w->code->body);
    FOR_EACH_ITEM (struct parameter, parameter, w->routine->parameters)
        if (!parameter->buffer && var_is_result(parameter->var))
            put(w, "*%s = %s%s;", name_of(w, parameter),
                parameter->var->type == TYPE_POINTER ? "(void *)" : "", name_of(w, parameter->var));
}
