/* reduce.c: a loop with reductions, as a fixed number of parts.

   The number does not depend on the threads, so neither does a regrouped sum.  A chosen value
   carries the time at which it was chosen, which settles ties as the original order would. */
#include "passes/transform/reduce.h"

#include <math.h>

#include "passes/analysis/reductions.h"
#include "passes/transform/generate.h"

static const int64_t NEVER = INT64_MIN;

enum {
    THREADS_IN_BLOCK = 256,
    PARTS_IN_TILE = 8
};

/* A value that each part keeps: its copy of VAR or, if that is null, the time of its choice. */
struct field {
    const struct reduction *reduction;
    struct var *var, *copy;
    struct array *parts, *groups;
};

struct reducer {
    struct region *r;
    const struct mapping *mapping;
    const struct loop *loop;
    struct list fields; /* Those of one reduction are together, its time last. */
    struct expr *time;  /* Of the current iteration. */
};

/* Partial sums of signed numbers may overflow where the whole does not. */
static enum type copy_type(const struct reduction *reduction, enum type type)
{
    const enum op op = reduction->op;
    const bool wraps = !type_is_float(type) && op != OP_SELECT && op != OP_MIN && op != OP_MAX;
    return wraps ? type_integer(type_size(type), false) : type;
}

static struct array *new_results(const struct reducer *c, const struct var *copy, int length)
{
    struct arena *arena = c->r->arena;
    struct array *array = NEW(arena, struct array);
    *array = (struct array){.kind = c->mapping->is_device ? ARRAY_DEVICE_PARTS : ARRAY_PARTS,
                            .name = arena_printf(arena, "%s parts", copy->name ? copy->name : "t"),
                            .length = length,
                            .unit = type_size(copy->type),
                            .type = copy->type,
                            .is_uniform = true};
    list_add(arena, &c->r->analysis->arrays, array);
    return array;
}

static void add_field(struct reducer *c, const struct reduction *reduction, struct var *var)
{
    struct field *field = NEW(c->r->arena, struct field);
    field->reduction = reduction;
    field->var = var;
    field->copy = var ? var_new(c->r, VAR_LOCAL, copy_type(reduction, var->type), var->name)
                      : var_new(c->r, VAR_LOCAL, TYPE_I64, "when");
    field->parts = new_results(c, field->copy, c->mapping->parts);
    if (c->mapping->groups)
        field->groups = new_results(c, field->copy, c->mapping->groups);
    list_add(c->r->arena, &c->fields, field);
}

/* The field for VAR, or for the time of REDUCTION if VAR is null. */
static const struct field *field_of(const struct reducer *c, const struct reduction *reduction,
                                    const struct var *var)
{
    FOR_EACH_ITEM (struct field, field, c->fields)
        if (field->var == var && (var || field->reduction == reduction))
            return field;
    return NULL;
}

static struct expr *accessing(struct region *r, struct expr *e, struct array *array, bool is_store)
{
    e->access = NEW(r->arena, struct access);
    *e->access = (struct access){.array = array, .type = e->type, .is_store = is_store};
    return e;
}

static struct expr *element(struct region *r, struct array *array, struct expr *index,
                            bool is_store)
{
    return accessing(r, expr_load(r, array->type, index), array, is_store);
}

static struct expr *original(struct region *r, const struct field *field, bool is_store)
{
    return accessing(r, expr_var(r, field->var), field->var->array, is_store);
}

static struct expr *starting_value(struct region *r, const struct field *field)
{
    const struct reduction *reduction = field->reduction;
    const enum type type = field->copy->type;
    if (!field->var)
        return expr_index(r, NEVER);
    if (reduction->op == OP_MIN || reduction->op == OP_MAX ||
        (reduction->has_key && field->var == reduction->vars.items[0]))
        return original(r, field, false);
    if (type_is_float(type))
        return expr_real(r, type,
                         reduction->op == OP_CALL       ? NAN
                         : reduction->op == OP_MULTIPLY ? 1
                                                        : -0.0);
    return expr_integer(r, type, reduction->op == OP_BIT_AND ? -1 : reduction->op == OP_MULTIPLY);
}

static struct expr *combined(struct region *r, const struct reduction *reduction, struct expr *a,
                             struct expr *b)
{
    if (reduction->op == OP_CALL)
        return expr_call(r, reduction->function, (struct expr *[]){a, b});
    return expr_binary(r, reduction->op, a, b);
}

static void append(struct stmt *block, struct stmt *s)
{
    block->body = stmts_join(block->body, s);
}

/* Return a block that declares the copies and gives them their starting values. */
static struct stmt *start_copies(const struct reducer *c)
{
    struct stmt *block = stmt_block(c->r, NULL);
    FOR_EACH_ITEM (struct field, field, c->fields) {
        list_add(c->r->arena, &block->locals, field->copy);
        append(block, stmt_set(c->r, block->location, field->copy, starting_value(c->r, field)));
    }
    return block;
}

static void store_copies(const struct reducer *c, struct stmt *block, struct expr *index,
                         bool in_groups)
{
    FOR_EACH_ITEM (struct field, field, c->fields)
        append(block,
               stmt_assign(c->r, block->location,
                           element(c->r, in_groups ? field->groups : field->parts, index, true),
                           expr_var(c->r, field->copy)));
}

/* Return the accumulation E, done in the type of the FIELD's copy. */
static struct expr *retyped(struct region *r, const struct field *field, struct expr *e)
{
    if (!expr_uses(e, field->var))
        return expr_convert(r, field->copy->type, e);
    if (e->op == OP_VAR)
        return expr_var(r, field->copy);
    if (e->op == OP_CONVERT)
        return retyped(r, field, e->args[0]);
    struct expr *args[COUNT(e->args)] = {e->args[0]};
    for (int i = e->op == OP_SELECT; i < e->arity; i++)
        args[i] = retyped(r, field, e->args[i]);
    return expr_rebuild(r, e, args);
}

static struct expr *use_copy(struct region *r, struct expr *e, void *data)
{
    const struct field *field = e->var ? field_of(data, NULL, e->var) : NULL;
    return field ? expr_var(r, field->copy) : e;
}

/* Return the statement that notes the time, when S makes a choice for FIELD. */
static struct stmt *note_time(const struct reducer *c, const struct field *field,
                              const struct stmt *s)
{
    struct region *r = c->r;
    struct var *when = field_of(c, field->reduction, NULL)->copy;
    const bool is_selection = field->reduction->has_key && expr_uses(s->value, field->var);
    return stmt_set(r, s->location, when,
                    is_selection ? expr_select(r, s->value->args[0], c->time, expr_var(r, when))
                                 : c->time);
}

static void work_on_copies(const struct reducer *c, struct stmt **list)
{
    struct region *r = c->r;
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *s = *at;
        work_on_copies(c, &s->body);
        work_on_copies(c, &s->otherwise);
        if (s->times.count)
            list_add(r->arena, &s->times, c->time);

        const struct field *field = stmt_assigned(s) ? field_of(c, NULL, stmt_assigned(s)) : NULL;
        if (field && field->reduction->op != OP_SELECT) {
            s->value = retyped(r, field, s->value);
        } else if (field && field->var == field->reduction->vars.items[0]) {
            *at = stmts_join(note_time(c, field, s), s);
            at = &(*at)->next;
        }
    }
}

/* Narrow LOOP to the iterations of PART. */
static void cut_loop(const struct reducer *c, struct stmt *loop, struct expr *part)
{
    struct region *r = c->r;
    struct expr *first = loop->first, *step = expr_index(r, loop->step);
    if (c->mapping->is_device) {
        loop->first = expr_binary(r, OP_ADD, first, expr_binary(r, OP_MULTIPLY, part, step));
        loop->step *= c->mapping->parts;
        return;
    }
    struct expr *one = expr_index(r, 1), *ends[2];
    struct expr *span =
        expr_binary(r, OP_MULTIPLY, expr_binary(r, OP_SUBTRACT, loop->last, first), step);
    struct expr *count =
        expr_binary(r, OP_MAX, expr_binary(r, OP_ADD, span, one), expr_index(r, 0));
    for (int i = 0; i < 2; i++) {
        struct expr *share =
            expr_binary(r, OP_MULTIPLY, expr_binary(r, OP_ADD, part, expr_index(r, i)), count);
        share = expr_binary(r, OP_DIVIDE, share, expr_index(r, c->mapping->parts));
        ends[i] = expr_binary(r, OP_ADD, first, expr_binary(r, OP_MULTIPLY, share, step));
    }
    loop->first = ends[0];
    loop->last = expr_binary(r, OP_SUBTRACT, ends[1], step);
}

static struct stmt *run_part(struct reducer *c, const struct stmt *loop, struct expr *part)
{
    struct region *r = c->r;
    struct stmt *own = stmt_copy(r, loop), *block = start_copies(c);
    c->time = expr_binary(r, OP_MULTIPLY, expr_var(r, loop->var), expr_index(r, loop->step));
    work_on_copies(c, &own->body);
    stmts_map_exprs(r, own->body, use_copy, c);
    cut_loop(c, own, part);
    append(block, own);
    store_copies(c, block, part, false);
    return block;
}

struct source {
    struct expr *index;
    bool is_group;
};

static struct expr *result_of(struct region *r, const struct field *field, struct source source)
{
    return element(r, source.is_group ? field->groups : field->parts, source.index, false);
}

/* Would the original order prefer the choice at SOURCE to the one in the copies? */
static struct expr *is_preferred(const struct reducer *c, const struct field *time,
                                 struct source source)
{
    struct region *r = c->r;
    const struct reduction *reduction = time->reduction;
    struct expr *theirs = result_of(r, time, source), *ours = expr_var(r, time->copy);
    struct expr *never = expr_index(r, NEVER);
    if (!reduction->has_key)
        return expr_binary(r, OP_GREATER, theirs, ours);

    const struct field *key = field_of(c, NULL, reduction->vars.items[0]);
    struct expr *candidate = result_of(r, key, source), *best = expr_var(r, key->copy);
    const bool is_strict = reduction->test == OP_LESS || reduction->test == OP_GREATER;
    struct expr *wins_tie =
        expr_binary(r, OP_OR, expr_binary(r, OP_EQUAL, ours, never),
                    expr_binary(r, is_strict ? OP_LESS : OP_GREATER, theirs, ours));
    struct expr *wins = expr_select(r, expr_binary(r, OP_EQUAL, candidate, best), wins_tie,
                                    expr_binary(r, reduction->test, candidate, best));
    return expr_binary(r, OP_AND, expr_binary(r, OP_NOT_EQUAL, theirs, never), wins);
}

/* Return the statements that take the results at SOURCE into the copies. */
static struct stmt *merge(const struct reducer *c, struct source source)
{
    struct region *r = c->r;
    const struct location nowhere = {0};
    struct stmt *merges = NULL, *choice = NULL;
    FOR_EACH_ITEM (struct field, field, c->fields) {
        struct expr *value = result_of(r, field, source);
        if (field->reduction->op != OP_SELECT) {
            value = combined(r, field->reduction, expr_var(r, field->copy), value);
            merges = stmts_join(merges, stmt_set(r, nowhere, field->copy, value));
            continue;
        }
        choice = stmts_join(choice, stmt_set(r, nowhere, field->copy, value));
        if (!field->var) {
            merges = stmts_join(merges,
                                stmt_if(r, nowhere, is_preferred(c, field, source), choice, NULL));
            choice = NULL;
        }
    }
    return merges;
}

/* Return a block that merges the results FIRST, FIRST + STEP and so on, below COUNT. */
static struct stmt *merge_all(const struct reducer *c, struct expr *first, int step, int count,
                              bool of_groups)
{
    struct region *r = c->r;
    struct stmt *block = start_copies(c);
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "part"), first,
                                 expr_index(r, count - 1), NULL);
    loop->step = step;
    loop->body = merge(c, (struct source){expr_var(r, loop->var), of_groups});
    append(block, loop);
    return block;
}

static struct stmt *merge_group(struct reducer *c, const struct stmt *loop, struct expr *group)
{
    (void)loop;
    struct stmt *block = merge_all(c, group, c->mapping->groups, c->mapping->parts, false);
    store_copies(c, block, group, true);
    return block;
}

static struct stmt *finish(struct reducer *c, const struct stmt *loop, struct expr *zero)
{
    struct region *r = c->r;
    const int groups = c->mapping->groups;
    struct stmt *block = merge_all(c, zero, 1, groups ? groups : c->mapping->parts, groups > 0);
    FOR_EACH_ITEM (struct field, field, c->fields) {
        if (!field->var)
            continue;
        struct expr *value = expr_var(r, field->copy);
        const struct field *time = field_of(c, field->reduction, NULL);
        if (!time)
            value = combined(r, field->reduction,
                             expr_convert(r, value->type, original(r, field, false)), value);
        struct stmt *store = stmt_assign(r, loop->location, original(r, field, true),
                                         expr_convert(r, field->var->type, value));
        if (time)
            store =
                stmt_if(r, loop->location,
                        expr_binary(r, OP_NOT_EQUAL, expr_var(r, time->copy), expr_index(r, NEVER)),
                        store, NULL);
        append(block, store);
    }
    return block;
}

typedef struct stmt *step_builder(struct reducer *c, const struct stmt *loop, struct expr *index);

static void replace_loop(struct reducer *c, struct stmt **list, step_builder *build,
                         struct expr *index)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        if ((*at)->loop == c->loop) {
            struct stmt *next = (*at)->next;
            *at = build(c, *at, index);
            (*at)->next = next;
        } else {
            replace_loop(c, &(*at)->body, build, index);
            replace_loop(c, &(*at)->otherwise, build, index);
        }
    }
}

/* Make KERNEL run CODE for each of COUNT indices, with what BUILD makes in place of the loop.  A
   count of 0 is once, on one thread. */
static void fill_kernel(struct reducer *c, struct kernel *kernel, const struct stmt *code,
                        step_builder *build, int count)
{
    struct region *r = c->r;
    struct var *index = var_new(r, VAR_COUNTER, TYPE_I64, "part");
    kernel->body = stmts_copy(r, code);
    replace_loop(c, &kernel->body, build, count ? expr_var(r, index) : expr_index(r, 0));
    if (!count)
        return;

    struct axis *axis = kernel->axes;
    *axis = (struct axis){
        index, index, expr_index(r, 0), expr_index(r, count - 1), THREADS_IN_BLOCK, 1};
    kernel->rank = kernel->independent = 1;
    if (c->mapping->is_device)
        return;
    axis->low = var_new(r, VAR_COUNTER, TYPE_I64, "first part");
    axis->high = var_new(r, VAR_COUNTER, TYPE_I64, "last part");
    axis->size = PARTS_IN_TILE;
    kernel->is_uneven = true;
    kernel->body =
        stmt_for(r, index, expr_var(r, axis->low), expr_var(r, axis->high), kernel->body);
}

static struct kernel *add_follower(struct region *r, struct kernel *kernel)
{
    kernel->next = NEW(r->arena, struct kernel);
    kernel->next->outer = kernel->outer;
    return kernel->next;
}

void map_reduction(struct region *r, const struct mapping *mapping, const struct site *site,
                   struct kernel *kernel)
{
    struct loop *loop = ((struct statement *)kernel->statements.items[0])->reduces;
    struct reducer c = {.r = r, .mapping = mapping, .loop = loop};
    FOR_EACH_ITEM (struct reduction, reduction, loop->reductions) {
        FOR_EACH_ITEM (struct var, var, reduction->vars)
            add_field(&c, reduction, var);
        if (reduction->op == OP_SELECT)
            add_field(&c, reduction, NULL);
    }

    /* Each kernel keeps the tests around the loop, so that all of them run or none. */
    const struct stmt *code = generate_code(
        r, isl_schedule_from_domain(isl_union_set_copy(site->instances)), site->context);
    fill_kernel(&c, kernel, code, run_part, mapping->parts);
    if (mapping->groups) {
        kernel = add_follower(r, kernel);
        fill_kernel(&c, kernel, code, merge_group, mapping->groups);
    }
    fill_kernel(&c, add_follower(r, kernel), code, finish, 0);
    loop->spread = SPREAD_PARALLEL;
}
