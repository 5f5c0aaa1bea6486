#include "passes/rules/stand_in.h"

#include "passes/analysis/analysis.h"
#include "passes/normalize/bases.h"

static const struct callee unknown = {CALLEE_PURE, "stand_in", -1, false, false};

static void retire_loop(struct stmt *s, void *data)
{
    (void)data;
    s->requirement = NULL;
    if (s->loop)
        s->loop->is_replaced = true;
}

struct stmt *with_stand_in(struct region *r, struct stmt *result, struct run run, struct var *turn)
{
    const struct location location = run.first->location;
    struct stmt *code = turn ? stmt_set(r, location, turn, expr_integer(r, turn->type, 1)) : NULL;
    FOR_EACH_IN_RUN (s, run)
        code = stmts_join(code, stmt_copy(r, s));
    stmts_give_own_loops(r, code);
    stmts_visit(code, retire_loop, NULL);
    struct expr *argument = turn ? expr_var(r, turn) : NULL;
    struct expr *test =
        expr_invoke(r, TYPE_BOOL, &unknown, expr_zero(r, TYPE_POINTER), &argument, turn != NULL);
    result = stmts_join(result, stmt_if(r, location, test, stmt_block(r, code), NULL));
    return turn ? stmt_block(r, result) : result;
}

bool stmt_acts(const struct stmt *s)
{
    return stmt_any_expr(s, expr_acts, NULL);
}

bool stmt_is_stand_in(const struct stmt *s)
{
    if (s->kind == STMT_IF)
        return s->value->callee && s->value->args[0]->op == OP_INTEGER;
    return s->kind == STMT_BLOCK && s->rules && stmt_acts(s);
}

struct array *array_pointed_into(struct region *r, struct expr *pointer)
{
    const struct var *base = base_of(bases_find(r), pointer);
    const struct expr *member = member_of(r, pointer);
    struct array *found = NULL;
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (base && array->kind == ARRAY_MEMORY && !array->table_depth &&
            (array->base->var == base || (member && expr_equal(array->base, member))))
            found = array;
    return found;
}

/* Under C2CUDA_VERIFY a kernel's array is a copy, somewhere else than its base. */
static struct expr *in_kernel(struct region *r, struct expr *pointer)
{
    struct array *array = array_pointed_into(r, pointer);
    if (!array) {
        refuse(r, WHY_RULE, r->location, "a rule passes a pointer to what no statement reaches");
        return pointer;
    }
    struct expr *start = NEW(r->arena, struct expr);
    *start = (struct expr){OP_ADDRESS, TYPE_POINTER, 1,
                           .args = {array_element(r, array, expr_index(r, 0), array->is_stored)}};
    return expr_plus(
        r, start,
        expr_minus(r, expr_convert(r, TYPE_U64, pointer), expr_convert(r, TYPE_U64, array->base)));
}

static struct expr *with_kernel_pointers(struct region *r, struct expr *e, void *data)
{
    if (!expr_acts(e, data))
        return e;
    const struct list arguments = invoke_arguments(r, e);
    struct expr **items = (struct expr **)arguments.items;
    for (int i = 0; i < arguments.count; i++)
        if (items[i]->type == TYPE_POINTER && items[i]->op != OP_INTEGER)
            items[i] = in_kernel(r, items[i]);
    return expr_invoke(r, e->type, e->callee, e->args[0], items, arguments.count);
}

static void empty_stand_in(struct stmt *s, void *r)
{
    if (s->kind != STMT_IF || !stmt_is_stand_in(s))
        return;
    s->value = expr_integer(r, TYPE_BOOL, 0);
    s->body = NULL;
}

bool settle_stand_ins(struct region *r)
{
    if (!r->is_rewritten)
        return true;
    stmts_visit(r->body, empty_stand_in, r);
    stmts_map_exprs(r, r->body, with_kernel_pointers, NULL);
    return !r->refusal;
}
