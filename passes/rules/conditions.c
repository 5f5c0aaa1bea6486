/* conditions.c: what a rule asks of the code that it has matched. */
#include "passes/analysis/affine.h"
#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/normalize/bases.h"
#include "passes/rules/builder.h"
#include "passes/rules/stand_in.h"

/* The number of the iteration of the loop K around SCOPE, whose counters start at OFFSET in PAIRS.
 */
static isl_pw_aff *iteration_in(isl_set *pairs, const struct scope *scope, int k, int offset)
{
    isl_pw_aff *counter = isl_pw_aff_var_on_domain(
        isl_local_space_from_space(isl_set_get_space(pairs)), isl_dim_set, (unsigned)(offset + k));
    return scope->loops[k]->step > 0 ? counter : isl_pw_aff_neg(counter);
}

/* Keep those PAIRS of instances of A and B that have DIRECTION in loop K.  Where one is not in so
   many loops, they count as being in the same iteration. */
static isl_set *in_direction(isl_set *pairs, const struct scope *a, const struct scope *b, int k,
                             const struct node *direction)
{
    isl_set *all = isl_set_universe(isl_set_get_space(pairs));
    isl_pw_aff *distance = isl_pw_aff_val_on_domain(
        isl_set_copy(all), isl_val_int_from_si(isl_set_get_ctx(all), direction->integer));
    isl_pw_aff *gap = isl_pw_aff_val_on_domain(all, isl_val_zero(isl_set_get_ctx(all)));
    if (k < a->depth && k < b->depth)
        gap = isl_pw_aff_add(
            gap, isl_pw_aff_sub(iteration_in(pairs, b, k, a->depth), iteration_in(pairs, a, k, 0)));
    return isl_set_intersect(pairs, affine_comparison(direction->op, gap, distance));
}

static int kind_of(const struct access *first, const struct access *second)
{
    return !first->is_store   ? DEPENDENCE_ANTI
           : second->is_store ? DEPENDENCE_OUTPUT
                              : DEPENDENCE_FLOW;
}

/* Do FROM and TO conflict in the directions of NODE?  FROM runs first, unless IS_BACKWARDS. */
static bool depends(struct builder *b, const struct node *node, const struct access *from,
                    const struct access *to, bool is_backwards)
{
    const struct access *first = is_backwards ? to : from, *second = is_backwards ? from : to;
    const struct stmt *private_from = from->array->private_from;
    const int outer = twin_of(b->trial, b->m->run.first)->scope->depth;
    isl_map *pairs =
        kind_of(first, second) & node->number && budget_held(b->r)
            ? instances_in_conflict(first, second, private_from ? private_from->scope->depth : 0)
            : NULL;
    if (!pairs)
        return false;
    pairs =
        isl_map_intersect(pairs, instances_in_order(first->scope, first->stmt->number,
                                                    second->scope, second->stmt->number, outer));
    isl_set *flat = isl_set_flatten(isl_map_wrap(is_backwards ? isl_map_reverse(pairs) : pairs));
    for (int i = 2; i < node->kids.count && flat; i++)
        if (kid(node, i)->op != ANY_DIRECTION)
            flat = in_direction(flat, from->scope, to->scope, outer + i - 2, kid(node, i));
    if (set_was_empty(flat))
        return false;
    b->dependence = describe_conflict(b->r, first, second);
    return true;
}

/* Does the first direction of NODE that is not "=" say that its second end may run earlier? */
static bool may_go_backwards(const struct node *node)
{
    for (int i = 2; i < node->kids.count; i++) {
        const struct node *direction = kid(node, i);
        if (direction->op != OP_EQUAL || direction->integer)
            return direction->op == OP_LESS || direction->op == OP_LESS_EQUAL ||
                   direction->integer < 0;
    }
    return false;
}

static bool has_dependence(struct builder *b, const struct node *node)
{
    const struct list sources = accesses_in(b->trial, binding_for(b->m, kid(node, 0))->run);
    const struct list sinks = accesses_in(b->trial, binding_for(b->m, kid(node, 1))->run);
    FOR_EACH_ITEM (struct access, from, sources)
        FOR_EACH_ITEM (struct access, to, sinks)
            if (depends(b, node, from, to, false) ||
                (may_go_backwards(node) && depends(b, node, from, to, true)))
                return true;
    return false;
}

static bool is_call(const struct expr *e, const void *data)
{
    (void)data;
    return e->function || e->callee;
}

static bool has_effect(const struct expr *e, const void *r)
{
    return expr_has_effect(r, e);
}

struct wanted {
    struct region *r;
    struct expr *value;
};

static bool is_wanted(const struct expr *e, const void *data)
{
    const struct wanted *wanted = data;
    return same_value(wanted->r, (struct expr *)e, wanted->value);
}

static bool code_passes(struct builder *b, const struct node *node, expr_test *test,
                        const void *data)
{
    const struct run run = binding_for(b->m, kid(node, 0))->run;
    bool is_found = false;
    FOR_EACH_IN_RUN (s, run)
        is_found |= node->test == TEST_NO_UNSAFE_JUMPS ? stmt_jumps_out(s) || stmt_may_fail(s)
                    : node->test == TEST_NO_LOOPS      ? stmt_has_loop(s)
                                                       : stmt_any_expr(s, test, data);
    const struct list accesses =
        node->test == TEST_NO_SIDE_EFFECTS ? accesses_in(b->trial, run) : (struct list){0};
    FOR_EACH_ITEM (struct access, access, accesses)
        is_found |= is_seen_outside(access, run);
    return is_found == (node->test == TEST_USES);
}

/* The tests that look for something in statements or in an expression. */
static bool search_passes(struct builder *b, const struct node *node)
{
    const bool is_use = node->test == TEST_USES;
    const struct wanted wanted = {b->r, is_use ? build_value(b, kid(node, 1)) : NULL};
    expr_test *test = is_use ? is_wanted : node->test == TEST_NO_CALLS ? is_call : has_effect;
    const void *data = is_use ? (const void *)&wanted : b->r;
    if (node_is_code(kid(node, 0)))
        return code_passes(b, node, test, data);
    return expr_any(build_value(b, kid(node, 0)), test, data) == is_use;
}

/* Something that is the same for two pointers if the entry does not test them for overlap. */
static const void *identity_of(struct builder *b, const struct node *node)
{
    struct expr *pointer = build_value(b, node);
    if (pointer->op == OP_LOAD && node->kind != NODE_NAME)
        pointer = pointer->args[0];
    const void *array = array_pointed_into(b->r, pointer);
    const void *identity = array ? array : base_of(bases_find(b->r), pointer);
    if (!identity)
        give_up(b, "line %d needs an array", node->line);
    return identity;
}

static bool is_unknown(const struct expr *e, const void *data)
{
    (void)data;
    return e->var || e->op == OP_LOAD || e->callee;
}

bool test_holds(struct builder *b, const struct node *node)
{
    if (node->kind == NODE_DEPENDENCE)
        return has_dependence(b, node);
    const struct node *subject = kid(node, 0);
    switch (node->test) {
    case TEST_CONSTANT:
        return !expr_any(build_value(b, subject), is_unknown, NULL);
    case TEST_INVARIANT:
        return !varies_in_match(b->m, build_value(b, subject));
    case TEST_INTEGER:
        return type_of_node(b, subject) < TYPE_POINTER;
    case TEST_FLOATING:
        return type_is_float(type_of_node(b, subject));
    case TEST_TYPE:
        return type_of_node(b, subject) == type_of_node(b, kid(node, 1));
    case TEST_EQUAL:
        return same_value(b->r, build_value(b, subject), build_value(b, kid(node, 1)));
    case TEST_DISTINCT:
        return identity_of(b, subject) != identity_of(b, kid(node, 1));
    default:
        return search_passes(b, node);
    }
}

struct list build_conditions(struct builder *b)
{
    struct region *r = b->r;
    struct list assumptions = {0};
    b->is_in_conditions = true;
    FOR_EACH_KID (node, b->m->rule->conditions) {
        b->dependence = NULL;
        struct expr *holds = converted(b, TYPE_BOOL, build_number(b, node));
        struct assumption *assumption = NEW(r->arena, struct assumption);
        *assumption = (struct assumption){
            .holds = holds,
            .reason = arena_printf(r->arena, "a rule's condition '%s' is false", node->text)};
        list_add(r->arena, &assumptions, assumption);
        if (expr_is_integer(holds, 0))
            give_up(b, "its condition '%s' is false%s%s", node->text, b->dependence ? ", as " : "",
                    b->dependence ? b->dependence : "");
        else if (!expr_is_invariant(r, holds))
            give_up(b, "its condition '%s' cannot be tested before the loops run", node->text);
        if (b->obstacle)
            break;
    }
    b->is_in_conditions = false;
    return assumptions;
}
