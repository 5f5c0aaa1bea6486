/* checks.c: the start of a function, which measures its arrays and tests what its loops rely on.

   A constant is defined just before it is first needed, so that each language gets only its own. */
#include <string.h>

#include "passes/analysis/survey.h"
#include "passes/port/writer.h"

enum {
    MOST_IN_PAIRS = 5 /* Arrays, beyond which a list is shorter than a test of each pair. */
};

/* A finding is named after an access, of which the array is enough. */
static const char *finding_name(struct writer *w, const struct finding *finding)
{
    const char *name = finding->value->name, *subscript = strchr(name, '[');
    return subscript ? FORMAT(w, "%.*s %s", (int)(subscript - name), name,
                              finding->op == OP_MIN ? "least" : "greatest")
                     : name;
}

static void put_refusal(struct writer *w, const char *condition, const char *reason)
{
    put_comment(w, FORMAT(w, "Decline if %s.", reason));
    put(w, "if (%s)", condition);
    put(w, "    return 1;");
}

static void define(struct expr *use, void *data);

static void put_survey(struct writer *w, const struct survey *survey)
{
    const struct array *table = survey->table;
    struct expr *length = table ? plain(w->routine, table->length) : NULL;
    FOR_EACH_ITEM (struct finding, finding, survey->findings)
        declare(w, finding->value, finding_name(w, finding));
    FOR_EACH_ITEM (struct sweep_code, sweep, w->routine->sweeps)
        if (sweep->survey == survey)
            stmts_visit_exprs(sweep->code, define, w);
    if (table)
        define_constants(w, length);

    put_comment(w, table ? "Each iteration signs the elements that it stores, and then looks for "
                           "another's signature."
                         : "Only the data tell how far these subscripts go.");
    FOR_EACH_ITEM (struct finding, finding, survey->findings)
        put(w, "long %s = %s;", name_of(w, finding->value),
            table                   ? "0"
            : finding->op == OP_MIN ? "FAR"
                                    : "-FAR");
    if (table) {
        put(w, "unsigned *%s = (unsigned *)calloc(%s + 1, sizeof(unsigned));",
            declare(w, table, table->name), operand_of(w, length, OP_ADD));
        put_refusal(w, FORMAT(w, "!%s", name_of(w, table)), "there is no memory for that");
    }
    w->is_early = true;
    FOR_EACH_ITEM (struct sweep_code, sweep, w->routine->sweeps)
        if (sweep->survey == survey)
            put_statements(w, sweep->code);
    w->is_early = false;
    if (table)
        put(w, "free(%s);", name_of(w, table));
    put(w, "%s", "");
}

static const char *early_code(struct writer *w, const struct expr *e)
{
    w->is_early = true;
    const char *text = code_of(w, e);
    w->is_early = false;
    return text;
}

static void define(struct expr *use, void *data)
{
    struct writer *w = data;
    const struct var *var = use->var;
    if (!var || var->kind != VAR_DERIVED || name_of(w, var))
        return;
    if (var->survey) {
        put_survey(w, var->survey);
    } else if (var->definition) {
        define_constants(w, var->definition);
        const char *value = early_code(w, var->definition);
        put(w, "const %s %s = %s;", c_type(var->type), declare(w, var, var->name), value);
    }
}

void define_constants(struct writer *w, struct expr *e)
{
    if (e)
        expr_visit(e, define, w);
}

void define_stretches(struct writer *w, const struct buffer *buffer, bool for_device)
{
    const struct stretch all[] = {buffer->rows[0], buffer->rows[1], buffer->in_row,
                                  buffer->elements, buffer->stored};
    const size_t count = COUNT(all) - (for_device ? 0 : buffer->array->table_depth ? 2 : 1);
    for (size_t i = 0; i < count; i++) {
        define_constants(w, all[i].first);
        define_constants(w, all[i].count);
    }
}

const char *start_of(struct writer *w, const char *base, struct expr *first)
{
    if (first->op == OP_INTEGER && first->integer <= 0)
        return first->integer ? FORMAT(w, "%s - %ld", base, -(long)first->integer) : base;
    return FORMAT(w, "%s + %s", base, operand_of(w, first, OP_ADD));
}

const char *bytes_of(struct writer *w, const struct buffer *buffer, struct expr *count)
{
    return FORMAT(w, "%s * sizeof(%s)", operand_of(w, count, OP_ADD), element_of(w, buffer));
}

struct stretch open_rows(struct writer *w, const struct buffer *buffer)
{
    struct region *r = w->r;
    for (int level = 0; level < buffer->array->table_depth; level++) {
        const struct stretch rows = buffer->rows[level];
        struct expr *last = expr_shifted(r, expr_plus(r, rows.first, rows.count), -1);
        put_for(w, stmt_for(r, buffer->row[level], rows.first, tidy(r, last), NULL));
    }
    if (buffer->has_unsure_elements) {
        put(w, "if (!%s)", host_row(w, buffer));
        put(w, "    continue;");
    }
    const struct stretch in_row = {plain_constant(r, buffer->in_row.first, "first"),
                                   plain_constant(r, buffer->in_row.count, "count")};
    define_constants(w, in_row.first);
    define_constants(w, in_row.count);
    return in_row;
}

void close_rows(struct writer *w, const struct buffer *buffer, int scope)
{
    for (int level = 0; level < buffer->array->table_depth; level++)
        put(w, "}");
    w->scope.count = scope;
}

/* "start, count" for the STRETCH of BASE. */
static const char *span_of(struct writer *w, const char *base, struct stretch stretch)
{
    return FORMAT(w, "%s, %s", start_of(w, base, stretch.first),
                  operand_of(w, stretch.count, OP_LESS));
}

/* Some memory that the function reaches, as the arguments of OVERLAP. */
struct reach {
    const char *span;
    bool is_stored;
};

static void add_reach(const struct writer *w, struct list *reaches, const char *span,
                      bool is_stored)
{
    struct reach *reach = NEW(w->r->arena, struct reach);
    *reach = (struct reach){span, is_stored};
    list_add(w->r->arena, reaches, reach);
}

static void put_span_list(struct writer *w, struct list reaches, struct list tables)
{
    const char *spans = declare(w, &w->routine->buffers, "spans");
    put(w, "struct span_list %s = {NULL, 0, false};", spans);
    FOR_EACH_ITEM (struct reach, reach, reaches)
        put(w, "ADD_SPAN(&%s, %s, %s);", spans, reach->span, reach->is_stored ? "true" : "false");
    FOR_EACH_ITEM (struct buffer, buffer, tables) {
        const int scope = w->scope.count;
        const struct stretch stretch = open_rows(w, buffer);
        put(w, "ADD_SPAN(&%s, %s, %s);", spans, span_of(w, host_row(w, buffer), stretch),
            buffer->array->is_stored ? "true" : "false");
        close_rows(w, buffer, scope);
    }
    put_refusal(w, FORMAT(w, "spans_overlap(&%s)", spans),
                "a row or an array that is stored to overlaps another");
}

static void put_pairs(struct writer *w, struct list reaches)
{
    const char *tests = "";
    for (int i = 0; i < reaches.count; i++) {
        for (int j = 0; j < i; j++) {
            const struct reach *a = reaches.items[i], *b = reaches.items[j];
            if (a->is_stored || b->is_stored)
                tests = spliced(w, tests, " || ", FORMAT(w, "OVERLAP(%s, %s)", a->span, b->span));
        }
    }
    put_refusal(w, tests, "an array that is stored to overlaps another");
}

static bool is_checked(const struct parameter *parameter)
{
    return parameter->buffer ? !parameter->buffer->is_jagged : parameter->var->is_stored_back;
}

static bool is_stored(const struct parameter *parameter)
{
    return !parameter->buffer || parameter->buffer->array->is_stored;
}

static bool may_overlap(const struct routine *routine)
{
    int count = 0, stored = 0;
    FOR_EACH_ITEM (struct parameter, parameter, routine->parameters) {
        count += is_checked(parameter) *
                 (parameter->buffer && parameter->buffer->array->table_depth ? 2 : 1);
        stored += is_checked(parameter) && is_stored(parameter);
    }
    return stored && count > 1;
}

static void put_overlap_check(struct writer *w)
{
    struct list reaches = {0}, tables = {0};
    FOR_EACH_ITEM (struct parameter, parameter, w->routine->parameters) {
        struct buffer *buffer = parameter->buffer;
        if (!is_checked(parameter))
            continue;
        if (buffer)
            define_stretches(w, buffer, false);
        if (!buffer)
            add_reach(w, &reaches, FORMAT(w, "%s, 1", name_of(w, parameter)), true);
        else if (buffer->array->table_depth)
            list_add(w->r->arena, &tables, buffer);
        else
            add_reach(w, &reaches, span_of(w, name_of(w, buffer), buffer->elements),
                      is_stored(parameter));
    }
    if (tables.count || reaches.count > MOST_IN_PAIRS)
        put_span_list(w, reaches, tables);
    else
        put_pairs(w, reaches);
}

static void put_size_check(struct writer *w)
{
    const char *tests = "";
    FOR_EACH_ITEM (struct expr, size, w->routine->sizes) {
        define_constants(w, size);
        tests = spliced(w, tests, " || ", FORMAT(w, "IS_VAST(%s)", early_code(w, size)));
    }
    if (*tests)
        put_refusal(w, tests, "a size is so large that the checks could overflow");
}

void put_readability_check(struct writer *w, const struct buffer *buffer)
{
    const int scope = w->scope.count;
    const struct stretch stretch =
        buffer->array->table_depth ? open_rows(w, buffer) : buffer->elements;
    put_refusal(w, FORMAT(w, "!IS_READABLE(%s)", span_of(w, host_row(w, buffer), stretch)),
                FORMAT(w, "'%s' is shorter than the loops alone would need", buffer->array->name));
    close_rows(w, buffer, scope);
}

/* A survey counts on all that can be tested without it. */
void put_checks(struct writer *w)
{
    put_size_check(w);
    for (int surveys = 0; surveys <= w->r->analysis->surveys.count; surveys++) {
        FOR_EACH_ITEM (struct check, check, w->routine->checks) {
            if (last_survey_in(check->fails) != surveys)
                continue;
            define_constants(w, check->fails);
            put_refusal(w, early_code(w, check->fails), check->reason);
        }
    }
    if (may_overlap(w->routine))
        put_overlap_check(w);
    FOR_EACH_ITEM (struct buffer, buffer, w->routine->buffers) {
        if (!buffer->array->must_be_mapped)
            continue;
        define_stretches(w, buffer, false);
        put_readability_check(w, buffer);
    }
    stmts_visit_exprs(w->code->body, define, w);
}
