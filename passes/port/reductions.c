/* reductions.c: loops whose iterations meet in sums, choices and histograms. */
#include "passes/port/routine.h"
#include "passes/transform/partial.h"
#include "passes/transform/tally.h"

/* Which of two equal zeros a real minimum keeps depends on the order. */
bool has_atomic_updates(const struct loop *loop)
{
    FOR_EACH_ITEM (struct tally, tally, loop->tallies)
        if (tally->kind == TALLY_OPERATOR && type_is_float(old_value(tally)->type) &&
            tally->how.op != OP_ADD && tally->how.op != OP_MULTIPLY)
            return false;
    return true;
}

static bool has_instruction(enum language language, enum op op, enum type type)
{
    const bool is_bitwise = op == OP_BIT_AND || op == OP_BIT_OR || op == OP_BIT_XOR;
    if (language == LANGUAGE_OPENMP)
        return is_bitwise || op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY;
    if (type == TYPE_I32 || type == TYPE_U32)
        return is_bitwise || op == OP_ADD || op == OP_SUBTRACT || op == OP_MIN || op == OP_MAX;
    return op == OP_ADD && type_size(type) >= 4;
}

/* Return the atomic form of S, an assignment of an update of TALLY. */
static struct stmt *atomic_assignment(struct region *r, const struct tally *tally,
                                      const struct stmt *s, enum language language)
{
    struct var *const old = old_value(tally);
    struct stmt *atomic = stmt_assign(r, s->location, s->target, s->value);
    const struct expr *value = s->value;
    for (int side = 0; tally->kind == TALLY_OPERATOR && value->arity == 2 && side < 2; side++) {
        if (value->args[side]->var == old && !expr_uses(value->args[!side], old) &&
            has_instruction(language, value->op, old->type)) {
            atomic->op = value->op;
            atomic->value = value->args[!side];
            return atomic;
        }
    }
    atomic->op = OP_VAR;
    atomic->var = var_new(r, VAR_COUNTER, old->type, "old");
    struct expr *before = expr_var(r, atomic->var);
    if (tally->kind == TALLY_OPERATOR) {
        atomic->value = expr_replace(r, s->value, old, before);
        return atomic;
    }
    struct expr *term = expr_convert(r, TYPE_I64, s->value);
    atomic->value = tally_settled(r, tally, before, term);
    if (tally->kind == TALLY_MARKING || (term->op == OP_INTEGER && term->integer))
        return atomic;
    return stmt_if(r, s->location, expr_convert(r, TYPE_BOOL, term), atomic, NULL);
}

static struct stmt *atomic_code(struct region *r, const struct tally *tally, const struct stmt *s,
                                enum language language)
{
    if (!s || s->kind == STMT_ASSIGN)
        return s ? atomic_assignment(r, tally, s, language) : NULL;
    return stmt_if(r, s->location, s->value, atomic_code(r, tally, s->body, language),
                   atomic_code(r, tally, s->otherwise, language));
}

void make_updates_atomic(struct region *r, struct stmt *loop, enum language language)
{
    FOR_EACH_ITEM (struct tally, tally, loop->loop->tallies)
        FOR_EACH_ITEM (struct update, update, tally->updates)
            update_replace(update, &loop->body, atomic_code(r, tally, update->code, language));
}

static bool is_operator(const struct reduction *reduction)
{
    const enum op op = reduction->op;
    return op != OP_SELECT && op != OP_AND && op != OP_OR && op != OP_CALL;
}

bool reduces_by_operators(const struct loop *loop)
{
    FOR_EACH_ITEM (struct reduction, reduction, loop->reductions)
        if (!is_operator(reduction))
            return false;
    return true;
}

/* Can the parts' results be taken in as the loop takes in its own values?  A part that chooses
   nothing then leaves the key as it was, which beats nothing. */
static bool merges_like_loop(const struct loop *loop)
{
    FOR_EACH_ITEM (struct reduction, reduction, loop->reductions)
        if (!is_operator(reduction) && reduction->op != OP_CALL &&
            !(reduction->has_key && !reduction->forgets &&
              (reduction->test == OP_LESS || reduction->test == OP_GREATER)))
            return false;
    return true;
}

/* The two loops over the parts, and what surrounds the second. */
struct parting {
    struct region *r;
    struct stmt *loop, *work, *merge;
    int most;
};

static struct array *as_storage(struct region *r, struct array *shelf, int length)
{
    shelf->var = var_new(r, VAR_STORAGE, TYPE_POINTER, shelf->name);
    shelf->var->array = shelf;
    shelf->var->object_size = length * shelf->unit;
    return shelf;
}

/* Have each part work on a copy of VAR, and return that of the part which is being merged. */
static struct expr *give_copies(const struct parting *p, const struct reduction *reduction,
                                struct var *var)
{
    struct region *r = p->r;
    const char *name = var->name ? var->name : "value";
    struct var *copy = var_new(r, VAR_LOCAL, var->type, arena_printf(r->arena, "my %s", name));
    struct array *shelf = array_of_length(r, ARRAY_PARTS, arena_printf(r->arena, "%s parts", name),
                                          var->type, expr_index(r, p->most));
    as_storage(r, shelf, p->most);
    const enum op op = reduction->op;
    struct expr *start = op == OP_SELECT || op == OP_MIN || op == OP_MAX
                             ? expr_var(r, var)
                             : identity_of(r, op, var->type);
    stmts_replace(r, p->loop->body, var, expr_var(r, copy));
    struct stmt **at = &p->work->body;
    while (*at != p->loop)
        at = &(*at)->next;
    *at = stmts_join(stmt_set(r, nowhere, copy, start), p->loop);
    stmts_join(p->loop,
               stmt_assign(r, nowhere, array_element(r, shelf, expr_var(r, p->work->var), true),
                           expr_var(r, copy)));
    return array_element(r, shelf, expr_var(r, p->merge->var), false);
}

static void add_merge(const struct parting *p, const struct reduction *reduction)
{
    struct region *r = p->r;
    struct stmt *code = NULL;
    FOR_EACH_ITEM (struct var, var, reduction->vars) {
        struct expr *value = give_copies(p, reduction, var);
        if (reduction->op != OP_SELECT)
            value = combined(r, reduction, expr_var(r, var), value);
        code = stmts_join(code, stmt_set(r, nowhere, var, value));
    }
    if (code && reduction->op == OP_SELECT)
        code = stmt_if(r, nowhere, expr_binary(r, reduction->test, code->value, code->target), code,
                       NULL);
    p->merge->body = stmts_join(p->merge->body, code);
}

/* Return the merge, with the copies that know when they were chosen or updated. */
static struct stmt *use_partials(const struct parting *p)
{
    struct region *r = p->r;
    const struct list reductions = p->loop->loop->reductions;
    const struct partials *own = partials_new(r, reductions, 1),
                          *all = partials_new(r, reductions, 1);
    const struct list shelves = partials_shelves(own, ARRAY_PARTS, p->most);
    FOR_EACH_ITEM (struct array, shelf, shelves)
        as_storage(r, shelf, p->most);
    partials_take_over(own, &p->loop);
    p->work->body = stmts_join(stmts_join(partials_start(own)->body, p->loop),
                               partials_store(own, shelves, expr_var(r, p->work->var)));
    p->merge->body = partials_merge(all, shelves, expr_var(r, p->merge->var));
    return stmts_join(stmts_join(partials_start(all)->body, p->merge), partials_finish(all));
}

static struct stmt *over_parts(struct region *r, struct expr *count, struct stmt *body)
{
    return stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "part"), expr_index(r, 0),
                    expr_shifted(r, count, -1), body);
}

struct stmt *reduce_in_parts(struct region *r, struct stmt *loop, int most, struct stmt **parts)
{
    struct stmt *block = stmt_block(r, NULL);
    struct expr *length = block_value(r, block, "iterations", tidy(r, loop_length(r, loop)));
    struct expr *count =
        block_value(r, block, "parts", expr_binary(r, OP_MIN, length, expr_index(r, most)));
    const struct parting p = {r, loop, over_parts(r, count, loop), over_parts(r, count, NULL),
                              most};
    struct stmt *merge = p.merge;
    if (merges_like_loop(loop->loop))
        FOR_EACH_ITEM (struct reduction, reduction, loop->loop->reductions)
            add_merge(&p, reduction);
    else
        merge = use_partials(&p);

    struct expr *ends[2];
    for (int end = 0; end < 2; end++) {
        struct expr *done = expr_shifted(r, expr_var(r, p.work->var), end);
        done = expr_binary(r, OP_DIVIDE, expr_binary(r, OP_MULTIPLY, done, length), count);
        ends[end] = expr_binary(r, loop->step > 0 ? OP_ADD : OP_SUBTRACT, loop->first, done);
    }
    loop->first = ends[0];
    loop->last = expr_shifted(r, ends[1], -loop->step);
    p.work->location = loop->location;
    p.work->next = merge;
    block->body = stmts_join(block->body, *parts = p.work);
    return block;
}
