/* calls.c: calls to functions whose bodies the region does not have.

   One that is put off is a record: its time, padded with zeroes, the number of its place in the
   source, the function's address, and the arguments. */
#include "passes/analysis/model.h"
#include "passes/emit/emit.h"

struct search {
    struct region *r;
    struct output *output;
    int order; /* Of the statement of the model that is being searched. */
};

static int words_for(enum type type)
{
    return (type_size(type) + type_size(TYPE_I64) - 1) / type_size(TYPE_I64);
}

static int site_number(const struct output *output, const struct expr *call)
{
    for (int i = 0; i < output->sites.count; i++)
        if (((struct expr *)output->sites.items[i])->callee == call->callee)
            return i;
    return -1;
}

static void note_site(struct stmt *s, void *data)
{
    const struct search *search = data;
    struct output *output = search->output;
    if (!stmt_is_deferred(s))
        return;
    if (site_number(output, s->value) < 0)
        list_add(search->r->arena, &output->sites, s->value);

    int words = 2;
    const struct list arguments = invoke_arguments(search->r, s->value);
    FOR_EACH_ITEM (struct expr, argument, arguments)
        words += words_for(argument->type);
    output->order = search->order > output->order ? search->order : output->order;
    output->words = words > output->words ? words : output->words;
}

struct output find_output(struct region *r)
{
    struct output output = {0};
    FOR_EACH_ITEM (struct statement, statement, r->analysis->statements) {
        const int order = 2 * statement->stmt->scope->depth + 1 + (statement->reduces != NULL);
        stmt_visit(statement->stmt, note_site, &(struct search){r, &output, order});
    }
    output.words += output.order;
    return output;
}

/* The cast that makes an address the function of CALL. */
static void emit_function_cast(struct emitter *e, const struct expr *call)
{
    const struct list arguments = invoke_arguments(e->r, call);
    const bool is_variadic = call->callee->fixed_count >= 0;
    const int count = is_variadic ? call->callee->fixed_count : arguments.count;
    const bool has_result = call->callee->kind == CALLEE_PURE && !call->callee->is_void;
    text(e, "(%s (*)(", has_result ? type_name(call->type) : "void");
    for (int i = 0; i < count; i++)
        text(e, i ? ", %s" : "%s", type_name(((struct expr *)arguments.items[i])->type));
    text(e, is_variadic ? ", ...))" : count ? "))" : "void))");
}

void emit_invocation(struct emitter *e, const struct expr *call)
{
    const struct list arguments = invoke_arguments(e->r, call);
    text(e, call->callee->is_void ? "((" : "(");
    emit_function_cast(e, call);
    text(e, "(%E))(", call->args[0]);
    for (int i = 0; i < arguments.count; i++)
        text(e, i ? ", %E" : "%E", arguments.items[i]);
    text(e, call->callee->is_void ? "), 0)" : ")");
}

void emit_record(struct emitter *e, const struct stmt *s)
{
    const struct output *output = &e->output;
    if (s->value->callee->kind == CALLEE_FAILURE && e->dialect == DIALECT_C)
        line(e, "report(<, environment->failure, (%E));", e->iteration->value);
    line(e, "with_record(%d) {", output->words);
    int at = 0;
    FOR_EACH_ITEM (struct expr, time, s->times)
        line(e, "record[%d] = %E;", at++, time);
    while (at < output->order)
        line(e, "record[%d] = 0;", at++);
    line(e, "record[%d] = %d;", at++, site_number(output, s->value));
    line(e, "record[%d] = %E;", at++, s->value->args[0]);

    const struct list arguments = invoke_arguments(e->r, s->value);
    FOR_EACH_ITEM (struct expr, argument, arguments) {
        line(e, "put_argument(%s, %d, %E);", stored_type(e, argument->type), at, argument);
        at += words_for(argument->type);
    }
    line(e, "}");
}

static void emit_recorded_call(struct emitter *e, const struct expr *call)
{
    const struct list arguments = invoke_arguments(e->r, call);
    int at = e->output.order + 1;
    indent(e);
    text(e, "(");
    emit_function_cast(e, call);
    text(e, "record[%d])(", at++);
    for (int i = 0; i < arguments.count; i++) {
        const enum type type = ((struct expr *)arguments.items[i])->type;
        text(e, "%sget_argument(%s, %d)", i ? ", " : "", type_name(type), at);
        at += words_for(type);
    }
    text(e, ");\n");
}

void emit_performer(struct emitter *e)
{
    line(e, "static void %P_perform(const void *environment, const long *record)");
    line(e, "{");
    line(e, "switch (record[%d]) {", e->output.order);
    FOR_EACH_ITEM (struct expr, call, e->output.sites) {
        line(e, "case %d:", site_number(&e->output, call));
        emit_recorded_call(e, call);
        line(e, "break;");
    }
    line(e, "}");
    line(e, "}");
    line(e, "");
}
