/* partial.c: a chosen value carries the time at which it was chosen, which settles ties as the
   original order would. */
#include "passes/transform/partial.h"

#include <math.h>

static const int64_t NEVER = INT64_MIN;
/* A key that forgets has, in place of a time, whether one of its candidates was a NaN. */
enum {
    HAS_FORGOTTEN = 1
};

/* The bits of a copy in a reduction by && or ||.  Any update leaves 0 or 1 in the variable. */
enum {
    IS_UPDATED = 1,
    IS_DECIDED = 2
};

/* A value that each part keeps: its copy of VAR or, if that is null, the time of its choice in the
   loop at LEVEL of the nest. */
struct field {
    const struct reduction *reduction;
    struct var *var, *copy;
    struct var *theirs; /* The same of the part that is being merged in. */
    int level;
};

struct partials {
    struct region *r;
    /* Those of one reduction are together, its times last from the innermost. */
    struct list fields;
    int depth;
};

static void add_field(struct partials *p, const struct reduction *reduction, struct var *var,
                      int level)
{
    struct region *r = p->r;
    const enum type type = var ? accumulator_type(reduction, var->type) : TYPE_I64;
    const char *name = !var ? "when" : var->name ? var->name : "t";
    struct field *field = NEW(r->arena, struct field);
    *field = (struct field){reduction, var, var_new(r, VAR_LOCAL, type, name),
                            var_new(r, VAR_LOCAL, type, arena_printf(r->arena, "their %s", name)),
                            level};
    list_add(r->arena, &p->fields, field);
    if (reduction->may_regroup)
        list_add(r->arena, &r->regrouped, field->copy);
}

struct partials *partials_new(struct region *r, struct list reductions, int depth)
{
    struct partials *p = NEW(r->arena, struct partials);
    *p = (struct partials){.r = r, .depth = depth};
    FOR_EACH_ITEM (struct reduction, reduction, reductions) {
        FOR_EACH_ITEM (struct var, var, reduction->vars)
            add_field(p, reduction, var, 0);
        for (int level = depth - 1; level >= 0 && reduction->op == OP_SELECT; level--)
            add_field(p, reduction, NULL, level);
    }
    return p;
}

struct list partials_shelves(const struct partials *p, enum array_kind kind, int length)
{
    struct region *r = p->r;
    struct list shelves = {0};
    FOR_EACH_ITEM (struct field, field, p->fields)
        list_add(r->arena, &shelves,
                 array_of_length(r, kind, arena_printf(r->arena, "%s parts", field->copy->name),
                                 field->copy->type, expr_index(r, length)));
    return shelves;
}

bool partials_are_exact(const struct partials *p)
{
    FOR_EACH_ITEM (struct field, field, p->fields)
        if (field->reduction->op != OP_SELECT && type_is_float(field->copy->type))
            return false;
    return true;
}

/* The field for VAR, or for the outermost time of REDUCTION if VAR is null. */
static const struct field *field_of(const struct partials *p, const struct reduction *reduction,
                                    const struct var *var)
{
    FOR_EACH_ITEM (struct field, field, p->fields)
        if (field->var == var && !field->level && (var || field->reduction == reduction))
            return field;
    return NULL;
}

static struct expr *original(struct region *r, const struct field *field, bool is_store)
{
    struct expr *e = expr_var(r, field->var);
    return field->var->array ? as_access(r, e, field->var->array, is_store) : e;
}

static bool is_logical(const struct reduction *reduction)
{
    return reduction->op == OP_AND || reduction->op == OP_OR;
}

static bool is_less(enum op test)
{
    return test == OP_LESS || test == OP_LESS_EQUAL;
}

static struct expr *starting_value(struct region *r, const struct field *field)
{
    const struct reduction *reduction = field->reduction;
    if (!field->var)
        return expr_index(r, NEVER);
    if (reduction->forgets)
        return expr_real(r, field->copy->type, is_less(reduction->test) ? -INFINITY : INFINITY);
    if (reduction->op == OP_MIN || reduction->op == OP_MAX ||
        (reduction->has_key && field->var == reduction->vars.items[0]))
        return original(r, field, false);
    return identity_of(r, is_logical(reduction) ? OP_BIT_OR : reduction->op, field->copy->type);
}

struct stmt *partials_start(const struct partials *p)
{
    struct region *r = p->r;
    struct stmt *block = stmt_block(r, NULL);
    FOR_EACH_ITEM (struct field, field, p->fields) {
        list_add(r->arena, &block->locals, field->copy);
        block->body =
            stmts_join(block->body, stmt_set(r, nowhere, field->copy, starting_value(r, field)));
    }
    return block;
}

static struct expr *use_copy(struct region *r, struct expr *e, void *data)
{
    const struct field *field = e->var ? field_of(data, NULL, e->var) : NULL;
    return field ? expr_var(r, field->copy) : e;
}

/* Return the statement that notes TIME in WHEN, where S makes a choice for FIELD. */
static struct stmt *note_time(struct region *r, const struct field *field, const struct stmt *s,
                              struct var *when, struct expr *time)
{
    struct expr *before = expr_var(r, when);
    if (field->reduction->forgets) {
        struct expr *candidate = as_selection(r, s->value)->args[2];
        struct expr *is_nan = expr_binary(r, OP_NOT_EQUAL, candidate, candidate);
        time = expr_binary(r, OP_MAX, before, expr_convert(r, TYPE_I64, is_nan));
    } else if (field->reduction->has_key && expr_uses(s->value, field->var)) {
        time = expr_select(r, as_selection(r, s->value)->args[0], time, before);
    }
    return stmt_set(r, s->location, when, time);
}

static struct stmt *note_times(const struct partials *p, const struct field *field,
                               const struct stmt *s, struct expr **times)
{
    struct stmt *code = NULL;
    FOR_EACH_ITEM (struct field, time, p->fields)
        if (time->reduction == field->reduction && !time->var)
            code = stmts_join(code, note_time(p->r, field, s, time->copy, times[time->level]));
    return code;
}

static struct expr *logical_update(struct region *r, const struct field *field, struct expr *value)
{
    const bool decisive = field->reduction->op == OP_OR;
    struct expr *term = expr_convert(r, TYPE_BOOL, truth_given(r, value, field->var, !decisive));
    struct expr *bits = expr_select(r, decisive ? term : expr_unary(r, OP_NOT, term),
                                    expr_integer(r, TYPE_U8, IS_UPDATED | IS_DECIDED),
                                    expr_integer(r, TYPE_U8, IS_UPDATED));
    return expr_binary(r, OP_BIT_OR, expr_var(r, field->copy), bits);
}

static void work_on_copies(const struct partials *p, struct stmt **list, struct expr **times)
{
    struct region *r = p->r;
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *s = *at;
        work_on_copies(p, &s->body, times);
        work_on_copies(p, &s->otherwise, times);
        if (s->times.count)
            list_add(r->arena, &s->times, times[0]);

        const struct field *field = stmt_assigned(s) ? field_of(p, NULL, stmt_assigned(s)) : NULL;
        if (field && is_logical(field->reduction)) {
            s->value = logical_update(r, field, s->value);
        } else if (field && field->reduction->op != OP_SELECT) {
            s->value = accumulation_into(r, s->value, field->var, expr_var(r, field->copy));
        } else if (field && field->var == field->reduction->vars.items[0]) {
            *at = stmts_join(note_times(p, field, s, times), s);
            while (*at != s)
                at = &(*at)->next;
        }
    }
}

void partials_take_over(const struct partials *p, struct stmt *const *loops)
{
    struct region *r = p->r;
    struct expr **times = NEW_ARRAY(r->arena, struct expr *, p->depth);
    for (int level = 0; level < p->depth; level++)
        times[level] = expr_times(r, expr_var(r, loops[level]->var), loops[level]->step);
    work_on_copies(p, &loops[0]->body, times);
    stmts_map_exprs(r, loops[0]->body, use_copy, (void *)p);
}

struct stmt *partials_store(const struct partials *p, struct list shelves, struct expr *index)
{
    struct region *r = p->r;
    struct stmt *code = NULL;
    for (int i = 0; i < shelves.count; i++) {
        const struct field *field = p->fields.items[i];
        code = stmts_join(code,
                          stmt_assign(r, nowhere, array_element(r, shelves.items[i], index, true),
                                      expr_var(r, field->copy)));
    }
    return code;
}

/* Does their time for REDUCTION stand in the strict ORDER to ours? */
static struct expr *compare_times(const struct partials *p, const struct reduction *reduction,
                                  enum op order)
{
    struct region *r = p->r;
    struct expr *holds = NULL;
    FOR_EACH_ITEM (struct field, time, p->fields) {
        if (time->reduction != reduction || time->var)
            continue;
        struct expr *theirs = expr_var(r, time->theirs), *ours = expr_var(r, time->copy);
        struct expr *own = expr_binary(r, order, theirs, ours);
        holds = holds ? expr_select(r, expr_binary(r, OP_EQUAL, theirs, ours), holds, own) : own;
    }
    return holds;
}

/* Does a part whose key is CANDIDATE and whose TIME is given replace a key that forgets? */
static struct expr *replaces(struct region *r, const struct reduction *reduction,
                             struct expr *candidate, struct expr *time, struct expr *key)
{
    return expr_binary(r, OP_OR, expr_binary(r, OP_EQUAL, time, expr_index(r, HAS_FORGOTTEN)),
                       expr_unary(r, OP_NOT, expr_binary(r, reduction->test, candidate, key)));
}

/* Would the original order prefer their choice to the one in the copies? */
static struct expr *is_preferred(const struct partials *p, const struct field *time)
{
    struct region *r = p->r;
    const struct reduction *reduction = time->reduction;
    struct expr *theirs = expr_var(r, time->theirs), *ours = expr_var(r, time->copy);
    struct expr *never = expr_index(r, NEVER), *wins;
    if (!reduction->has_key)
        return compare_times(p, reduction, OP_GREATER);

    const struct field *key = field_of(p, NULL, reduction->vars.items[0]);
    struct expr *candidate = expr_var(r, key->theirs), *best = expr_var(r, key->copy);
    if (reduction->forgets) {
        wins = replaces(r, reduction, candidate, theirs, best);
    } else {
        const bool is_strict = reduction->test == OP_LESS || reduction->test == OP_GREATER;
        struct expr *wins_tie =
            expr_binary(r, OP_OR, expr_binary(r, OP_EQUAL, ours, never),
                        compare_times(p, reduction, is_strict ? OP_LESS : OP_GREATER));
        wins = expr_select(r, expr_binary(r, OP_EQUAL, candidate, best), wins_tie,
                           expr_binary(r, reduction->test, candidate, best));
    }
    return expr_binary(r, OP_AND, expr_binary(r, OP_NOT_EQUAL, theirs, never), wins);
}

/* Return the statements that take their values into the copies. */
static struct stmt *merge_theirs(const struct partials *p)
{
    struct region *r = p->r;
    struct stmt *merges = NULL, *choice = NULL;
    FOR_EACH_ITEM (struct field, field, p->fields) {
        struct expr *ours = expr_var(r, field->copy), *value = expr_var(r, field->theirs);
        if (field->reduction->op != OP_SELECT) {
            value = is_logical(field->reduction) ? expr_binary(r, OP_BIT_OR, ours, value)
                                                 : combined(r, field->reduction, ours, value);
            merges = stmts_join(merges, stmt_set(r, nowhere, field->copy, value));
        } else if (field->var || field->level) {
            choice = stmts_join(choice, stmt_set(r, nowhere, field->copy, value));
        } else {
            const bool forgets = field->reduction->forgets;
            struct stmt *when = stmt_set(r, nowhere, field->copy,
                                         forgets ? expr_binary(r, OP_MAX, ours, value) : value);
            struct stmt *branch = stmt_if(r, nowhere, is_preferred(p, field), choice, NULL);
            stmts_join(forgets ? branch : choice, when);
            merges = stmts_join(merges, branch);
            choice = NULL;
        }
    }
    return merges;
}

struct stmt *partials_merge(const struct partials *p, struct list shelves, struct expr *where)
{
    struct region *r = p->r;
    struct stmt *block = stmt_block(r, NULL);
    for (int i = 0; i < p->fields.count; i++) {
        const struct field *field = p->fields.items[i];
        struct expr *value = shelves.count
                                 ? array_element(r, shelves.items[i], where, false)
                                 : expr_binary(r, OP_SHUFFLE, expr_var(r, field->copy), where);
        list_add(r->arena, &block->locals, field->theirs);
        block->body = stmts_join(block->body, stmt_set(r, nowhere, field->theirs, value));
    }
    block->body = stmts_join(block->body, merge_theirs(p));
    return block;
}

static struct stmt *finish_logical(struct region *r, const struct field *field)
{
    const enum op op = field->reduction->op;
    struct expr *bits = expr_var(r, field->copy);
    struct expr *terms = expr_binary(r, op == OP_OR ? OP_GREATER : OP_EQUAL, bits,
                                     expr_integer(r, TYPE_U8, IS_UPDATED));
    struct expr *value =
        expr_binary(r, op, expr_convert(r, TYPE_BOOL, original(r, field, false)), terms);
    return stmt_if(
        r, nowhere, expr_convert(r, TYPE_BOOL, bits),
        stmt_assign(r, nowhere, original(r, field, true), expr_convert(r, field->var->type, value)),
        NULL);
}

static struct stmt *finish_field(const struct partials *p, const struct field *field)
{
    struct region *r = p->r;
    if (is_logical(field->reduction))
        return finish_logical(r, field);
    const struct field *time = field_of(p, field->reduction, NULL);
    struct expr *value = expr_var(r, field->copy), *before = original(r, field, false);
    if (!time)
        value = combined(r, field->reduction, expr_convert(r, value->type, before), value);
    struct stmt *store =
        stmt_assign(r, nowhere, original(r, field, true), expr_convert(r, field->var->type, value));
    if (!time)
        return store;

    struct expr *when = expr_var(r, time->copy);
    struct expr *is_chosen = expr_binary(r, OP_NOT_EQUAL, when, expr_index(r, NEVER));
    if (field->reduction->forgets)
        is_chosen =
            expr_binary(r, OP_AND, is_chosen, replaces(r, field->reduction, value, when, before));
    return stmt_if(r, nowhere, is_chosen, store, NULL);
}

struct stmt *partials_finish(const struct partials *p)
{
    struct stmt *code = NULL;
    FOR_EACH_ITEM (struct field, field, p->fields)
        if (field->var)
            code = stmts_join(code, finish_field(p, field));
    return code;
}
