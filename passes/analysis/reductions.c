#include "passes/analysis/reductions.h"

#include <string.h>

bool may_regroup(const struct region *r, const struct var *var)
{
    if (r->options.may_reassociate || list_find(&r->regrouped, var) >= 0)
        return true;
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        FOR_EACH_ITEM (struct var, object, r->regrouped)
            if (cell->current == var && expr_uses(cell->address, object))
                return true;
    return false;
}

/* The accesses to VAR in LOOP. */
static struct list accesses_in(struct region *r, const struct stmt *loop, const struct var *var)
{
    struct list found = {0};
    FOR_EACH_ITEM (struct access, access, var->array->accesses)
        if (stmt_encloses(loop, access->stmt))
            list_add(r->arena, &found, access);
    return found;
}

static bool wraps_alike(enum op op)
{
    return op == OP_ADD || op == OP_MULTIPLY || op == OP_BIT_AND || op == OP_BIT_OR ||
           op == OP_BIT_XOR;
}

/* Record that E combines the variable with OTHER; return false if that is not associative. */
static bool adopt_operator(const struct region *r, struct reduction *reduction,
                           const struct expr *e, const struct expr *other)
{
    const struct var *var = reduction->vars.items[0];
    const enum op op = e->op == OP_SUBTRACT && other == e->args[1] ? OP_ADD : e->op;
    if (reduction->op != OP_VAR && (reduction->op != op || reduction->function != e->function))
        return false;
    reduction->op = op;
    reduction->function = e->function;

    /* Which zero fmax returns for two of unlike sign would depend on the grouping. */
    if (op == OP_CALL)
        return other->op == OP_ABS &&
               (strcmp(e->function->name, "fmax") == 0 || strcmp(e->function->name, "fmin") == 0);
    if (type_is_float(e->type) != type_is_float(var->type))
        return false;
    if (type_is_float(var->type))
        return (op == OP_ADD || op == OP_MULTIPLY) && may_regroup(r, var);
    return wraps_alike(op) || ((op == OP_MIN || op == OP_MAX) && e->type == var->type);
}

/* Is E the variable of REDUCTION, combined with other values by its one operator? */
static bool is_accumulated(const struct region *r, struct reduction *reduction,
                           const struct expr *e)
{
    const struct var *var = reduction->vars.items[0];
    if (e->op == OP_VAR)
        return e->var == var;
    if (e->op == OP_CONVERT)
        return !type_is_float(e->type) && !type_is_float(e->args[0]->type) &&
               type_bits(e->args[0]->type) >= type_bits(var->type) &&
               type_bits(e->type) >= type_bits(var->type) &&
               is_accumulated(r, reduction, e->args[0]) && wraps_alike(reduction->op);
    if (e->op == OP_SELECT)
        return !expr_uses(e->args[0], var) && is_accumulated(r, reduction, e->args[1]) &&
               is_accumulated(r, reduction, e->args[2]);
    if (e->arity != 2 || expr_uses(e->args[0], var) == expr_uses(e->args[1], var))
        return false;
    const int side = expr_uses(e->args[1], var);
    return adopt_operator(r, reduction, e, e->args[!side]) &&
           is_accumulated(r, reduction, e->args[side]);
}

static bool find_accumulation(struct region *r, struct reduction *reduction, struct list accesses)
{
    const struct var *var = reduction->vars.items[0];
    reduction->op = OP_VAR;
    FOR_EACH_ITEM (struct access, access, accesses)
        if (stmt_assigned(access->stmt) != var ||
            !is_accumulated(r, reduction, access->stmt->value))
            return false;
    return reduction->op != OP_VAR && var->type != TYPE_BOOL && var->type != TYPE_POINTER;
}

/* Does CONDITION hold only if CANDIDATE beats KEY, and use KEY for nothing else?  The comparison
   must come last, so that it cannot be what keeps another operand from being evaluated. */
static bool find_test(struct reduction *reduction, const struct expr *condition,
                      const struct expr *candidate, const struct var *key)
{
    static const enum op mirrored[] = {[OP_LESS] = OP_GREATER,
                                       [OP_LESS_EQUAL] = OP_GREATER_EQUAL,
                                       [OP_GREATER] = OP_LESS,
                                       [OP_GREATER_EQUAL] = OP_LESS_EQUAL};
    if (condition->op == OP_AND)
        return !expr_uses(condition->args[0], key) &&
               find_test(reduction, condition->args[1], candidate, key);
    if (condition->op < OP_LESS || condition->op > OP_GREATER_EQUAL || expr_uses(candidate, key))
        return false;
    const int side = condition->args[1]->var == key;
    reduction->op = OP_SELECT;
    reduction->has_key = true;
    reduction->test = side ? condition->op : mirrored[condition->op];
    return condition->args[side]->var == key && expr_same_value(condition->args[!side], candidate);
}

/* "key = x < key ? x : key", as the only statement with the key. */
static bool find_selection(struct reduction *reduction, struct list accesses)
{
    const struct var *key = reduction->vars.items[0];
    const struct stmt *s = ((struct access *)accesses.items[0])->stmt;
    return accesses.count == 3 && stmt_assigned(s) == key && s->value->op == OP_SELECT &&
           s->value->args[2]->var == key &&
           find_test(reduction, s->value->args[0], s->value->args[1], key);
}

/* "if (x < key) { key = x; at = i; }", where the loop does nothing else with those variables.  A
   part of the loop may choose a candidate that the whole would pass over, and must not fault. */
static bool find_choice(struct region *r, struct reduction *reduction, const struct stmt *loop,
                        const struct stmt *branch)
{
    if (!branch || branch->kind != STMT_IF || branch->otherwise)
        return false;
    reduction->vars = (struct list){0};
    struct list companions = {0};
    FOR_EACH_STMT (s, branch->body) {
        struct var *var = stmt_assigned(s);
        if (!var || expr_has_effect(r, s->value))
            return false;
        const int uses = accesses_in(r, loop, var).count;
        if (uses == 2 && !reduction->vars.count &&
            find_test(reduction, branch->value, s->value, var))
            list_add(r->arena, &reduction->vars, var);
        else if (uses == 1 && !expr_may_fault(s->value))
            list_add(r->arena, &companions, var);
        else
            return false;
    }
    const bool has_key = reduction->vars.count > 0;
    FOR_EACH_ITEM (struct var, var, companions)
        list_add(r->arena, &reduction->vars, var);
    return has_key;
}

static bool is_only_assigned(struct list accesses)
{
    FOR_EACH_ITEM (struct access, access, accesses)
        if (!access->is_store)
            return false;
    return true;
}

struct reduction *reduction_of_var(struct region *r, const struct stmt *loop, struct var *var)
{
    const struct list accesses = accesses_in(r, loop, var);
    if (!accesses.count)
        return NULL;
    const struct access *last = accesses.items[accesses.count - 1];
    struct reduction *reduction = NEW(r->arena, struct reduction);
    if (last->is_store && find_choice(r, reduction, loop, last->stmt->parent))
        return reduction;

    *reduction = (struct reduction){.op = OP_SELECT};
    list_add(r->arena, &reduction->vars, var);
    if (is_only_assigned(accesses) || find_accumulation(r, reduction, accesses))
        return reduction;
    reduction->function = NULL;
    return find_selection(reduction, accesses) ? reduction : NULL;
}
