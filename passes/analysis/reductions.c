#include "passes/analysis/reductions.h"

#include <math.h>
#include <string.h>

static bool is_named_member(const struct region *r, const char *name)
{
    FOR_EACH_ITEM (char, member, r->regrouped_members)
        if (name && strcmp(member, name) == 0)
            return true;
    return false;
}

bool may_regroup(const struct region *r, const struct var *var)
{
    if (r->options.may_reassociate || list_find(&r->regrouped, var) >= 0 ||
        is_named_member(r, var->name))
        return true;
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        FOR_EACH_ITEM (struct var, object, r->regrouped)
            if (cell->current == var && expr_uses(cell->address, object))
                return true;
    return false;
}

bool is_named_in_clause(const struct region *r, const struct array *array)
{
    FOR_EACH_ITEM (struct var, object, r->regrouped) {
        if (expr_uses(array->base, object))
            return true;
        FOR_EACH_ITEM (struct cell, cell, r->cells)
            if (cell->initial == array->base->var && expr_uses(cell->address, object))
                return true;
    }
    return is_named_member(r, array->name);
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
static bool adopt_operator(struct reduction *reduction, const struct expr *e,
                           const struct expr *other)
{
    const struct var *var = reduction->vars.items[0];
    const enum op op = e->op == OP_SUBTRACT && other == e->args[1] ? OP_ADD : e->op;
    if (reduction->op != OP_VAR && (reduction->op != op || reduction->function != e->function))
        return false;
    reduction->op = op;
    reduction->function = e->function;

    if (op == OP_CALL)
        return strcmp(e->function->name, "fmax") == 0 || strcmp(e->function->name, "fmin") == 0;
    if (type_is_float(e->type) != type_is_float(var->type))
        return false;
    if (type_is_float(var->type))
        return (op == OP_ADD || op == OP_MULTIPLY) && reduction->may_regroup;
    return wraps_alike(op) || ((op == OP_MIN || op == OP_MAX) && e->type == var->type);
}

/* Does the conversion E lose nothing that a value of TYPE has? */
static bool is_wide_conversion(const struct expr *e, enum type type)
{
    const enum type from = e->args[0]->type;
    return type_is_float(e->type) == type_is_float(type) &&
           type_is_float(from) == type_is_float(type) && type_bits(from) >= type_bits(type) &&
           type_bits(e->type) >= type_bits(type);
}

bool is_accumulated(struct reduction *reduction, const struct expr *e)
{
    const struct var *var = reduction->vars.items[0];
    if (e->op == OP_VAR)
        return e->var == var;
    if (e->op == OP_CONVERT)
        return is_wide_conversion(e, var->type) && is_accumulated(reduction, e->args[0]) &&
               (wraps_alike(reduction->op) || reduction->op == OP_CALL);
    if (e->op == OP_SELECT)
        return !expr_uses(e->args[0], var) && is_accumulated(reduction, e->args[1]) &&
               is_accumulated(reduction, e->args[2]);
    if (e->arity != 2 || expr_uses(e->args[0], var) == expr_uses(e->args[1], var))
        return false;
    const int side = expr_uses(e->args[1], var);
    return adopt_operator(reduction, e, e->args[!side]) && is_accumulated(reduction, e->args[side]);
}

static bool find_accumulation(struct region *r, struct reduction *reduction, struct list accesses)
{
    const struct var *var = reduction->vars.items[0];
    reduction->op = OP_VAR;
    reduction->may_regroup = may_regroup(r, var);
    FOR_EACH_ITEM (struct access, access, accesses)
        if (stmt_assigned(access->stmt) != var || !is_accumulated(reduction, access->stmt->value))
            return false;
    return reduction->op != OP_VAR && var->type != TYPE_BOOL && var->type != TYPE_POINTER;
}

struct speculation {
    struct region *r;
    struct reduction *reduction;
    bool is_unsafe;
};

static void speculate(struct expr *e, void *data)
{
    struct speculation *speculation = data;
    const struct access *access = e->op == OP_LOAD ? e->access : NULL;
    if (!access) {
        speculation->is_unsafe |= op_may_fault(e);
    } else if (!access->is_exact || access->array->table_depth) {
        speculation->is_unsafe = true;
    } else if (access->array->kind == ARRAY_MEMORY) {
        list_add_once(speculation->r->arena, &speculation->reduction->speculated, access->array);
    }
}

/* May a part evaluate E where the whole loop would not, once the entry has found its arrays mapped?
 */
static bool can_speculate(struct region *r, struct reduction *reduction, struct expr *e)
{
    struct speculation speculation = {r, reduction, expr_has_effect(r, e)};
    expr_visit(e, speculate, &speculation);
    return !speculation.is_unsafe;
}

static bool is_truth_value(const struct expr *e)
{
    return e->type == TYPE_BOOL || (e->op == OP_CONVERT && is_truth_value(e->args[0])) ||
           expr_is_integer(e, 0) || expr_is_integer(e, 1);
}

/* Fold what one operand decides, although the other may be a load. */
static struct expr *absorb(struct region *r, struct expr *e, void *data)
{
    (void)r;
    (void)data;
    for (int side = 0; side < 2 && e->arity == 2; side++) {
        struct expr *operand = e->args[side];
        if ((e->op == OP_AND || e->op == OP_BIT_AND) && expr_is_integer(operand, 0))
            return operand;
        if ((e->op == OP_OR || e->op == OP_BIT_OR) && expr_is_integer(operand, 1) &&
            is_truth_value(e->args[!side]))
            return operand;
    }
    if (e->op == OP_SELECT && e->args[1]->op == OP_INTEGER && expr_equal(e->args[1], e->args[2]))
        return e->args[1];
    return e;
}

struct expr *truth_given(struct region *r, struct expr *e, struct var *var, bool truth)
{
    return expr_map(r, expr_replace(r, e, var, expr_integer(r, var->type, truth)), absorb, NULL);
}

static bool uses_only_truth(const struct expr *e, const struct var *var)
{
    if (e->var == var)
        return var->type == TYPE_BOOL;
    if ((e->op == OP_EQUAL || e->op == OP_NOT_EQUAL) && e->args[0]->var == var)
        return expr_is_integer(e->args[1], 0);
    for (int i = 0; i < e->arity; i++)
        if (!uses_only_truth(e->args[i], var))
            return false;
    return true;
}

/* "all = all && x > 0", or "any |= x > 0" for a truth value. */
static bool find_logic(struct region *r, struct reduction *reduction, struct list accesses,
                       enum op op)
{
    struct var *var = reduction->vars.items[0];
    const bool decisive = op == OP_OR;
    reduction->op = op;
    FOR_EACH_ITEM (struct access, access, accesses) {
        struct expr *value = access->stmt->value;
        if (stmt_assigned(access->stmt) != var || type_is_float(var->type) ||
            !uses_only_truth(value, var) || expr_has_effect(r, value) ||
            !expr_is_integer(truth_given(r, value, var, decisive), decisive))
            return false;
        struct expr *term = truth_given(r, value, var, !decisive);
        const bool is_lazy = expr_has_op(value, OP_AND) || expr_has_op(value, OP_OR) ||
                             expr_has_op(value, OP_SELECT);
        if (!is_truth_value(term) || (is_lazy && !can_speculate(r, reduction, term)))
            return false;
    }
    return true;
}

/* Does CONDITION hold only if CANDIDATE beats KEY, and use KEY for nothing else?  A part may
   evaluate what follows the comparison where the whole loop would not. */
static bool find_test(struct region *r, struct reduction *reduction, const struct expr *condition,
                      const struct expr *candidate, const struct var *key)
{
    if (condition->op == OP_AND) {
        const int side = expr_uses(condition->args[1], key);
        return !expr_uses(condition->args[!side], key) &&
               (side == 1 || can_speculate(r, reduction, condition->args[1])) &&
               find_test(r, reduction, condition->args[side], candidate, key);
    }
    if (condition->op < OP_LESS || condition->op > OP_GREATER_EQUAL || expr_uses(candidate, key))
        return false;
    const int side = condition->args[1]->var == key;
    reduction->op = OP_SELECT;
    reduction->has_key = true;
    reduction->test = side ? condition->op : op_mirrored(condition->op);
    return condition->args[side]->var == key && expr_same_value(condition->args[!side], candidate);
}

/* "key = x < key ? x : key", or a real "key = key < x ? key : x". */
static bool is_selection_of(struct region *r, struct reduction *reduction, const struct stmt *s)
{
    const struct var *key = reduction->vars.items[0];
    const struct expr *e = stmt_assigned(s) == key ? as_selection(r, s->value) : NULL;
    if (!e || e->op != OP_SELECT)
        return false;
    reduction->forgets = e->args[1]->var == key;
    if (reduction->forgets && (!type_is_float(key->type) || e->args[0]->op == OP_AND))
        return false;
    return e->args[2 - reduction->forgets]->var == key &&
           find_test(r, reduction, e->args[0], e->args[1 + reduction->forgets], key);
}

/* Are the only statements with the key such selections, all alike? */
static bool find_selection(struct region *r, struct reduction *reduction, struct list accesses)
{
    for (int i = 0; i < accesses.count; i++) {
        const struct reduction before = *reduction;
        if (!is_selection_of(r, reduction, ((struct access *)accesses.items[i])->stmt) ||
            (i > 0 && (before.test != reduction->test || before.forgets != reduction->forgets)))
            return false;
    }
    return true;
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
            find_test(r, reduction, branch->value, s->value, var))
            list_add(r->arena, &reduction->vars, var);
        else if (uses == 1 && can_speculate(r, reduction, s->value))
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
    if (find_logic(r, reduction, accesses, OP_AND) || find_logic(r, reduction, accesses, OP_OR))
        return reduction;
    return find_selection(r, reduction, accesses) ? reduction : NULL;
}

bool reductions_have(struct list reductions, const struct var *var)
{
    FOR_EACH_ITEM (struct reduction, reduction, reductions)
        if (list_find(&reduction->vars, var) >= 0)
            return true;
    return false;
}

enum type accumulator_type(const struct reduction *reduction, enum type type)
{
    const enum op op = reduction->op;
    if (op == OP_AND || op == OP_OR)
        return TYPE_U8;
    const bool wraps = !type_is_float(type) && op != OP_SELECT && op != OP_MIN && op != OP_MAX;
    return wraps ? type_integer(type_size(type), false) : type;
}

struct expr *accumulation_into(struct region *r, struct expr *e, struct var *var,
                               struct expr *accumulator)
{
    if (type_is_float(var->type))
        return expr_replace(r, e, var, accumulator);
    if (!expr_uses(e, var))
        return expr_convert(r, accumulator->type, e);
    if (e->op == OP_VAR)
        return accumulator;
    if (e->op == OP_CONVERT)
        return accumulation_into(r, e->args[0], var, accumulator);
    struct expr *args[COUNT(e->args)] = {e->args[0]};
    for (int i = e->op == OP_SELECT; i < e->arity; i++)
        args[i] = accumulation_into(r, e->args[i], var, accumulator);
    return expr_rebuild(r, e, args);
}

struct expr *identity_of(struct region *r, enum op op, enum type type)
{
    if (type_is_float(type))
        return expr_real(r, type, op == OP_CALL ? NAN : op == OP_MULTIPLY ? 1 : -0.0);
    return expr_integer(r, type, op == OP_BIT_AND ? -1 : op == OP_MULTIPLY);
}

struct expr *combined(struct region *r, const struct reduction *reduction, struct expr *a,
                      struct expr *b)
{
    if (reduction->op != OP_CALL)
        return expr_binary(r, reduction->op, a, b);
    return expr_call(r, reduction->function, (struct expr *[]){a, b});
}

struct expr *as_selection(struct region *r, struct expr *e)
{
    if (e->op != OP_MIN && e->op != OP_MAX)
        return e;
    struct expr *test =
        expr_binary(r, e->op == OP_MIN ? OP_LESS : OP_GREATER, e->args[0], e->args[1]);
    return expr_select(r, test, e->args[0], e->args[1]);
}
