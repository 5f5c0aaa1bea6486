/* build_result.c: the statements of a result. */
#include <stdlib.h>
#include <string.h>

#include "passes/rules/builder.h"

enum {
    LARGEST_COUNTER = 200 /* In nodes.  A counter's value is copied to each of its uses. */
};

static struct stmt *build_block(struct builder *b, const struct node *block);

static struct stmt *made(struct builder *b, struct stmt *s)
{
    if (b->call)
        s->location.call = b->call;
    list_add(b->r->arena, &b->made, s);
    return s;
}

static struct location place_of(const struct builder *b)
{
    return b->m->run.first->location;
}

static struct local *declare(struct builder *b, const char *name, struct expr *value,
                             bool is_counter)
{
    struct local *local = NEW(b->r->arena, struct local);
    *local = (struct local){name, value, is_counter, false, b->locals};
    return b->locals = local;
}

static bool counts_with(const struct node *node, const struct node *name)
{
    return node->kind == NODE_FOR && strcmp(node->name, name->name) == 0;
}

static bool assigns_to(const struct node *node, const struct node *name)
{
    return node->kind == NODE_ASSIGN && node_same_key(kid(node, 0), name);
}

/* A counter is no variable but stands for an expression, to the end of the block that sets it.  So
   the names that CODE sets as counters have no known value after it, nor before it in a loop. */
static void outdate_counters(struct builder *b, const struct node *code)
{
    for (const struct local *local = b->locals; local; local = local->outer) {
        const struct node name = {.kind = NODE_NAME, .name = local->name};
        if (local->value && !local->is_stale && local == local_named(b, local->name) &&
            (node_find(code, counts_with, &name) ||
             (local->is_counter && node_find(code, assigns_to, &name))))
            declare(b, local->name, local->value, local->is_counter)->is_stale = true;
    }
}

static struct expr *new_temporary(struct builder *b, enum type type, const char *name)
{
    struct var *var = var_new(b->r, VAR_LOCAL, type, name);
    list_add(b->r->arena, &b->temporaries, var);
    return expr_var(b->r, var);
}

static void add_counters(struct builder *b, struct use *use, const struct binding *loop)
{
    if (!loop)
        return;
    add_counters(b, use, loop->loop);
    list_add(b->r->arena, &use->counters, counter_value(b, use->binding, loop));
}

struct expr *rename_counter(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct use *use = data;
    int k = use->counters.count;
    for (const struct binding *loop = use->binding->loop; loop && k--; loop = loop->loop)
        if (e->var == loop->run.first->var)
            return use->counters.items[k];
    return e;
}

static bool uses_counter_of(const struct stmt *s, const void *loop)
{
    struct stmt alone = *s;
    alone.next = NULL;
    return stmts_use(&alone, ((const struct stmt *)loop)->var);
}

/* Statements that are taken out of a loop need no value for its counter, unless they use it. */
static void excuse_unused_counters(struct builder *b, const struct binding *binding)
{
    for (const struct binding *loop = binding->loop; loop; loop = loop->loop) {
        struct builder probe = *b;
        probe.obstacle = NULL;
        counter_value(&probe, binding, loop);
        if (probe.obstacle && !run_any(binding->run, uses_counter_of, loop->run.first)) {
            declare(b, loop->key->name, expr_index(b->r, 0), true);
            b->is_novel = true;
        }
    }
}

static struct stmt *build_use(struct builder *b, const struct binding *binding)
{
    struct local *const locals = b->locals;
    struct use *use = NEW(b->r->arena, struct use);
    *use = (struct use){.original = binding->run, .binding = binding};
    if (!binding->run.first)
        return NULL;
    excuse_unused_counters(b, binding);
    add_counters(b, use, binding->loop);
    b->locals = locals;
    FOR_EACH_IN_RUN (s, binding->run) {
        use->copy.last = stmt_copy(b->r, s);
        use->copy.first = stmts_join(use->copy.first, use->copy.last);
    }
    stmts_map_exprs(b->r, use->copy.first, rename_counter, use);
    list_add(b->r->arena, &b->uses, use);
    return use->copy.first;
}

static bool mentions(const struct node *node, const struct node *name)
{
    return strcmp(node->name, name->name) == 0;
}

static bool is_used(const struct builder *b, const struct binding *binding)
{
    FOR_EACH_ITEM (struct use, use, b->uses)
        if (use->binding == binding)
            return true;
    return false;
}

/* The statement of the pattern that NODE repeats, or null. */
static const struct binding *repeated_by(const struct builder *b, const struct node *node)
{
    for (const struct local *local = b->locals; local; local = local->outer)
        if (!local->is_counter && node_find(node, mentions, &(struct node){.name = local->name}))
            return NULL;
    const struct binding *found = NULL;
    FOR_EACH_BINDING (binding, b->m)
        if (node_equal(binding->key, node) && (!found || !is_used(b, binding)))
            found = binding;
    return found;
}

static struct expr *counter_from(struct builder *b, const struct node *node, bool must_be_stable)
{
    struct expr *value = build_number(b, node);
    if (type_is_float(value->type))
        value = give_up(b, "line %d gives a counter a value that is not an integer", node->line);
    else if (must_be_stable &&
             (!expr_is_stable(b->r, value) || expr_size(value, LARGEST_COUNTER) > LARGEST_COUNTER))
        value =
            give_up(b, "line %d needs a short expression of counters and constants", node->line);
    return expr_convert(b->r, TYPE_I64, value);
}

static struct stmt *build_assignment(struct builder *b, const struct node *node)
{
    const struct node *left = kid(node, 0);
    struct local *local = left->kind == NODE_NAME ? local_named(b, left->name) : NULL;
    if (left->kind == NODE_NAME && matched_loop(b->m, left->name)) {
        declare(b, left->name, counter_from(b, kid(node, 1), true), true);
        b->has_own_control = true;
        return NULL;
    }
    b->is_novel = true;
    struct expr *value = build_value(b, kid(node, 1));
    if (local && array_of_node(b, kid(node, 1)))
        give_up(b, "line %d keeps a pointer into an array in '%s', which can only hold a number",
                node->line, local->name);
    if (local && !local->value)
        local->value = new_temporary(b, value->type, local->name);
    struct expr *target = build_value(b, left);
    if (target->op != OP_LOAD && !expr_is_local(target, NULL))
        give_up(b, "line %d assigns to what the matched code only reads", node->line);
    if (value->type == TYPE_POINTER && target->type != TYPE_POINTER)
        give_up(b, "line %d uses a pointer as a number", node->line);
    return made(b, stmt_assign(b->r, place_of(b), target, converted(b, target->type, value)));
}

static void build_declaration(struct builder *b, const struct node *node)
{
    if (matched_loop(b->m, node->name))
        return;
    if (node->kids.count)
        declare(b, node->name, new_temporary(b, type_of_node(b, kid(node, 0)), node->name), false);
    else if (!binding_named(b->m, node->name))
        declare(b, node->name, NULL, false);
}

/* The last value that passes TEST, for a counter that moves in DIRECTION. */
static struct expr *build_last(struct builder *b, const struct node *test, int64_t direction)
{
    struct region *r = b->r;
    if (test->kind == NODE_BINARY && test->op == OP_AND) {
        struct expr *first = build_last(b, kid(test, 0), direction);
        return expr_binary(r, direction > 0 ? OP_MIN : OP_MAX, first,
                           build_last(b, kid(test, 1), direction));
    }
    const struct node last = {.kind = NODE_LAST, .number = test->number};
    const bool is_bound = test->kind == NODE_BOUND;
    const enum op op = !is_bound                           ? test->op
                       : binding_for(b->m, test)->step > 0 ? OP_LESS_EQUAL
                                                           : OP_GREATER_EQUAL;
    const enum op upwards = direction > 0 ? op : op_mirrored(op);
    if (upwards == OP_GREATER || upwards == OP_GREATER_EQUAL)
        give_up(b, "the loop at line %d would step away from its bound", test->line);
    return expr_shifted(r, counter_from(b, is_bound ? &last : kid(test, 1), false),
                        upwards == OP_LESS_EQUAL ? 0 : -direction);
}

static bool same_header(const struct node *a, const struct node *b)
{
    return strcmp(a->name, b->name) == 0 && node_equal(kid(a, FOR_FIRST), kid(b, FOR_FIRST)) &&
           node_equal(kid(a, FOR_TEST), kid(b, FOR_TEST)) &&
           node_equal(kid(a, FOR_STEP), kid(b, FOR_STEP));
}

/* The matched loop that the loop NODE of the result is made from, or null. */
static const struct stmt *origin_of(struct builder *b, const struct node *node)
{
    const struct binding *origin = NULL;
    FOR_EACH_BINDING (binding, b->m)
        if (binding->key->kind == NODE_FOR && same_header(binding->key, node))
            origin = binding;
    b->has_own_control |= !origin && (kid(node, FOR_FIRST)->kind != NODE_EXPR ||
                                      kid(node, FOR_TEST)->kind != NODE_BOUND ||
                                      kid(node, FOR_STEP)->kind != NODE_STEP_EXPR);
    origin = origin ? origin : matched_loop(b->m, node->name);
    return origin ? origin->run.first : NULL;
}

static struct loop *new_loop(struct builder *b, const char *name)
{
    struct loop *loop = NEW(b->r->arena, struct loop);
    *loop = (struct loop){.name = name, .location = place_of(b)};
    return loop;
}

/* A longer step gets a counter that starts from 0, as in the source's own loops. */
static struct stmt *build_for(struct builder *b, const struct node *node)
{
    struct region *r = b->r;
    const struct node *stepping = kid(node, FOR_STEP);
    const int64_t step =
        stepping->kind == NODE_INTEGER ? stepping->integer : binding_for(b->m, stepping)->step;
    const int64_t direction = step > 0 ? 1 : -1;
    const bool is_unit = step == direction;
    const struct stmt *origin = origin_of(b, node);
    struct expr *first = counter_from(b, kid(node, FOR_FIRST), !is_unit);
    struct stmt *s =
        stmt_for(r, origin && is_unit ? origin->var : var_new(r, VAR_COUNTER, TYPE_I64, node->name),
                 first, build_last(b, kid(node, FOR_TEST), direction), NULL);
    struct expr *value = expr_var(r, s->var);
    s->loop = origin ? origin->loop : new_loop(b, node->name);
    s->location = s->loop->location;
    s->step = is_unit ? step : 1;
    if (!is_unit) {
        struct expr *span = expr_times(r, expr_minus(r, s->last, first), direction);
        s->first = expr_index(r, 0);
        s->last = expr_binary(r, OP_FLOOR_DIVIDE, span, expr_index(r, llabs(step)));
        value = expr_plus(r, first, expr_times(r, value, step));
    }
    made(b, s);
    struct local *const locals = b->locals;
    outdate_counters(b, kid(node, FOR_BODY));
    declare(b, node->name, value, true);
    s->body = build_block(b, kid(node, FOR_BODY));
    b->locals = locals;
    return s;
}

static bool same_condition(const struct node *node, const struct node *branch)
{
    return node->kind == NODE_IF && node_equal(kid(node, 0), kid(branch, 0));
}

static struct stmt *build_if(struct builder *b, const struct node *node)
{
    struct expr *condition = converted(b, TYPE_BOOL, build_number(b, kid(node, 0)));
    b->has_own_control |= !node_find(b->m->rule->pattern, same_condition, node);
    if (condition->op == OP_INTEGER)
        return build_block(b, kid(node, condition->integer ? 1 : 2));
    struct stmt *s = made(b, stmt_if(b->r, place_of(b), condition, NULL, NULL));
    s->body = build_block(b, kid(node, 1));
    s->otherwise = build_block(b, kid(node, 2));
    return s;
}

static struct stmt *build_callee(struct builder *b, const struct node *node)
{
    const struct call_site *const caller = b->call;
    b->call = binding_for(b->m, node)->call;
    struct stmt *body = build_block(b, kid(node, 0));
    b->call = caller;
    return body;
}

static struct stmt *build_statement(struct builder *b, const struct node *node)
{
    if (node_is_code(node))
        return node->kids.count ? build_callee(b, node) : build_use(b, binding_for(b->m, node));
    if (node->kind == NODE_FOR)
        return build_for(b, node);
    if (node->kind == NODE_BLOCK)
        return build_block(b, node);
    if (node->kind == NODE_DECLARE) {
        build_declaration(b, node);
        return NULL;
    }
    if (node->kind == NODE_EVALUATE) {
        struct expr *call = build_call(b, kid(node, 0), false);
        b->is_novel = true;
        return made(b, stmt_assign(b->r, place_of(b), new_temporary(b, call->type, NULL), call));
    }
    const struct binding *repeated = repeated_by(b, node);
    if (repeated)
        return made(b, build_use(b, repeated));
    return node->kind == NODE_IF ? build_if(b, node) : build_assignment(b, node);
}

static struct stmt *build_block(struct builder *b, const struct node *block)
{
    struct local *const locals = b->locals;
    struct stmt *code = NULL;
    FOR_EACH_KID (node, block) {
        code = stmts_join(code, build_statement(b, node));
        if (node->kind != NODE_ASSIGN)
            outdate_counters(b, node);
    }
    b->locals = locals;
    return code;
}

/* The trial has assumed them all. */
static void drop_requirement(struct stmt *s, void *data)
{
    (void)data;
    s->requirement = NULL;
}

struct stmt *build_result(struct builder *b)
{
    struct stmt *code = build_block(b, b->m->rule->result);
    stmts_visit(code, drop_requirement, NULL);
    FOR_EACH_ITEM (struct var, var, b->temporaries)
        if (stmts_use(code, var) && is_exposed(code, NULL, var))
            code = stmts_join(made(b, stmt_set(b->r, place_of(b), var, expr_zero(b->r, var->type))),
                              code);
    b->is_novel |= b->acts;
    return code;
}
