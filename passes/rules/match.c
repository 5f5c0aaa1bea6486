/* match.c: bindings, and the matching of statements. */
#include <string.h>

#include "passes/normalize/bases.h"
#include "passes/rules/goal.h"

bool pursue(struct match *m, const struct goal *g)
{
    return --m->fuel > 0 && g->meet(m, g);
}

bool pursue_with(struct match *m, struct binding binding, const struct goal *next)
{
    binding.earlier = m->bindings;
    m->bindings = &binding;
    const bool is_met = pursue(m, next);
    m->bindings = binding.earlier;
    return is_met;
}

const struct binding *matched_by(const struct match *m, const struct node *key)
{
    const bool is_shared =
        key->kind == NODE_NAME || key->kind == NODE_STRIDE || placeholder_word(key->kind);
    FOR_EACH_BINDING (binding, m)
        if (is_shared ? node_same_key(binding->key, key) : binding->key == key)
            return binding;
    return NULL;
}

const struct binding *binding_named(const struct match *m, const char *name)
{
    return matched_by(m, &(struct node){.kind = NODE_NAME, .name = name});
}

const struct binding *binding_for(const struct match *m, const struct node *node)
{
    return matched_by(m, node_definition(m->rule->pattern, node));
}

const struct binding *matched_loop(const struct match *m, const char *name)
{
    const struct binding *first = NULL;
    FOR_EACH_BINDING (binding, m)
        if (binding->key->kind == NODE_FOR && strcmp(binding->key->name, name) == 0)
            first = binding;
    return first;
}

bool run_any(struct run run, stmt_test *test, const void *data)
{
    FOR_EACH_IN_RUN (s, run)
        if (stmt_any(s, test, data))
            return true;
    return false;
}

static bool is_assigned_in(const struct expr *e, const void *run)
{
    return e->var && run_any(*(const struct run *)run, stmt_assigns, e->var);
}

bool is_changed_in_match(const struct match *m, const struct expr *e)
{
    const struct bases *bases = expr_has_op(e, OP_LOAD) ? bases_find(m->r) : NULL;
    FOR_EACH_IN_RUN (s, m->run) {
        struct stmt alone = *s;
        alone.next = NULL;
        if (bases && may_store_to(bases, &alone, e))
            return true;
    }
    return expr_any(e, is_assigned_in, &m->run);
}

bool varies_in_match(const struct match *m, const struct expr *e)
{
    FOR_EACH_BINDING (binding, m)
        if (binding->key->kind == NODE_FOR && uses_counters(e, binding))
            return true;
    return is_changed_in_match(m, e);
}

static bool meet_block(struct match *m, const struct goal *g);

static struct goal block_goal(const struct goal *g, const struct node *block, struct stmt *first,
                              const struct goal *next)
{
    return (struct goal){meet_block, block, g->loop, next, .stmt = first};
}

/* What is left of the block at G, once its next kid has matched up to LAST. */
static struct goal rest_of(const struct goal *g, const struct stmt *last)
{
    struct goal rest = *g;
    rest.index++;
    rest.stmt = last ? last->next : g->stmt;
    return rest;
}

static struct binding code_binding(const struct goal *g, struct stmt *first, struct stmt *last)
{
    return (struct binding){kid(g->node, g->index), g->loop, .run = {last ? first : NULL, last}};
}

/* NODE, a BOUND or a STEP_EXPR, is that of the loop at G. */
static bool meet_direction(struct match *m, const struct goal *g)
{
    const struct binding *known = matched_by(m, g->node);
    const struct stmt *loop = g->stmt;
    if (!known)
        return pursue_with(
            m, (struct binding){g->node, g->loop->loop, .value = loop->last, .step = loop->step},
            g->next);
    return known->step == loop->step &&
           (g->node->kind != NODE_BOUND ||
            same_value(m->r, known_value(m, g, g->node), loop->last)) &&
           pursue(m, g->next);
}

/* The loop at G, whose binding is the latest, has the header and the body of NODE. */
static bool meet_loop(struct match *m, const struct goal *g)
{
    const struct node *test = kid(g->node, FOR_TEST), *step = kid(g->node, FOR_STEP);
    struct stmt *loop = g->stmt;
    struct goal inside = *g;
    inside.loop = m->bindings;
    const struct goal body = block_goal(&inside, kid(g->node, FOR_BODY), loop->body, g->next);
    if (loop->kind == STMT_LOOP)
        return pursue(m, &body);
    if (step->kind == NODE_INTEGER && step->integer != loop->step)
        return false;

    const struct goal stepping = {meet_direction, step, inside.loop, &body, loop, .index = 0};
    struct goal bound = {meet_direction, test,
                         inside.loop,    step->kind == NODE_INTEGER ? &body : &stepping,
                         loop,           .index = 0};
    if (test->kind != NODE_BOUND) {
        const enum op op = loop->step > 0 ? test->op : op_mirrored(test->op);
        if (op == OP_GREATER || op == OP_GREATER_EQUAL)
            return false;
        struct expr *limit = expr_shifted(m->r, loop->last, op == OP_LESS_EQUAL ? 0 : loop->step);
        bound = sum_goal(g, kid(test, 1), poly_of(m->r, limit), bound.next);
    }
    const struct goal start =
        sum_goal(g, kid(g->node, FOR_FIRST), poly_of(m->r, loop->first), &bound);
    return pursue(m, &start);
}

/* A loop that can end early matches too, with the block that its jumps leave, so that the rule can
   be declined with a reason.  So does one that is not counted. */
static bool meet_for(struct match *m, const struct goal *g, const struct goal *rest)
{
    struct stmt *s = g->stmt;
    if (s->kind == STMT_BLOCK && s->body && stmts_jump_to(s->body->body, s))
        s = s->body;
    const struct goal loop = {meet_loop, kid(g->node, g->index), g->loop, rest, s, .index = 0};
    return stmt_is_loop(s) && pursue_with(m, code_binding(g, s, s), &loop);
}

static bool meet_if(struct match *m, const struct goal *g, const struct goal *rest)
{
    const struct node *node = kid(g->node, g->index);
    struct stmt *s = g->stmt;
    for (int is_flipped = 0; s->kind == STMT_IF && is_flipped <= 1; is_flipped++) {
        const struct goal no =
            block_goal(g, kid(node, 2), is_flipped ? s->body : s->otherwise, rest);
        const struct goal yes =
            block_goal(g, kid(node, 1), is_flipped ? s->otherwise : s->body, &no);
        const struct goal test = value_goal(
            g, kid(node, 0), is_flipped ? expr_unary(m->r, OP_NOT, s->value) : s->value, &yes);
        if (pursue_with(m, code_binding(g, s, s), &test))
            return true;
    }
    return false;
}

static bool meet_assignment(struct match *m, const struct goal *g, const struct goal *rest)
{
    const struct node *node = kid(g->node, g->index);
    struct stmt *s = g->stmt;
    if (s->kind != STMT_ASSIGN || stmt_is_deferred(s))
        return false;
    struct goal value = value_goal(g, kid(node, 1), s->value, rest);
    value.kept = bytes_kept_by(s->target->type);
    const struct goal target = value_goal(g, kid(node, 0), s->target, &value);
    if (pursue_with(m, code_binding(g, s, s), &target))
        return true;
    /* The conversion to the target's type need not be written. */
    value.value = s->value->args[0];
    value.meet = meet_unconverted;
    return s->value->op == OP_CONVERT && value.node->kind != NODE_NAME &&
           value.node->kind != NODE_EXPR && pursue_with(m, code_binding(g, s, s), &target);
}

static const struct call_site *call_of(const struct stmt *s)
{
    return s->kind == STMT_BLOCK && s->body ? call_of(s->body) : s->location.call;
}

/* The assignments on the line of CALL count too, since they make its arguments and use its result.
 */
static bool is_part_of(const struct stmt *s, const struct call_site *call)
{
    for (const struct call_site *own = call_of(s); own; own = own->caller)
        if (own == call)
            return true;
    return s->kind == STMT_ASSIGN && call_of(s) == call->caller && s->location.line == call->line;
}

static bool precedes_in_call(const struct stmt *s, const void *data)
{
    const struct binding *binding = data;
    return s->next == binding->run.first && is_part_of(s, binding->call);
}

static bool declares(const struct node *node, const struct node *wanted)
{
    return node->kind == NODE_DECLARE && strcmp(node->name, wanted->name) == 0;
}

static bool may_name(const struct match *m, const struct node *node, const char *callee)
{
    struct declaration found;
    const bool is_literal =
        node->is_quoted || (!node_find(m->rule->pattern, declares, node) &&
                            m->r->options.rules->find(node->name, &found) && found.is_function);
    FOR_EACH_BINDING (binding, m)
        if (binding->call && *node->name && strcmp(binding->key->name, node->name) == 0)
            return strcmp(binding->call->callee, callee) == 0;
    return !is_literal || strcmp(node->name, callee) == 0;
}

/* The next kid at G is all of CALL. */
static bool meet_call(struct match *m, const struct goal *g, const struct call_site *call)
{
    struct stmt *first = g->stmt, *last = first;
    while (last->next != g->end && is_part_of(last->next, call))
        last = last->next;
    struct binding binding = code_binding(g, first, last);
    binding.call = call;
    FOR_EACH_BINDING (other, m)
        if (other->call == call)
            return false;
    if (!is_part_of(first, call) || (first->parent && is_part_of(first->parent, call)) ||
        stmts_any(m->r->body, precedes_in_call, &binding) ||
        !may_name(m, binding.key, call->callee))
        return false;

    const struct goal rest = rest_of(g, last);
    if (!binding.key->kids.count)
        return pursue_with(m, binding, &rest);
    struct goal body = block_goal(g, kid(binding.key, 0), first, &rest);
    body.end = last->next;
    return pursue_with(m, binding, &body);
}

/* Try CALL and the calls that lead to it, outermost first. */
static bool meet_any_call(struct match *m, const struct goal *g, const struct call_site *call)
{
    return call && (meet_any_call(m, g, call->caller) || meet_call(m, g, call));
}

static bool meet_proccall(struct match *m, const struct goal *g)
{
    const struct stmt *first = g->stmt, *s = first;
    while (s->kind == STMT_ASSIGN && s->next != g->end && call_of(s) == call_of(first) &&
           s->location.line == first->location.line)
        s = s->next;
    return meet_any_call(m, g, call_of(first)) ||
           (call_of(s) != call_of(first) && meet_any_call(m, g, call_of(s)));
}

/* The nearest statement of BLOCK from INDEX on, in the direction STEP; or null. */
static const struct node *statement_from(const struct node *block, int index, int step)
{
    for (; index >= 0 && index < block->kids.count; index += step)
        if (kid(block, index)->kind != NODE_DECLARE)
            return kid(block, index);
    return NULL;
}

static bool is_wildcard(const struct node *node)
{
    return node && (node->kind == NODE_STMT || node->kind == NODE_STMTLIST);
}

/* The shortest list is tried first, but the last of a block takes all that is left. */
static bool meet_list(struct match *m, const struct goal *g)
{
    const struct node *before = statement_from(g->node, g->index - 1, -1);
    const struct node *after = statement_from(g->node, g->index + 1, 1);
    const bool may_be_empty = (before || after) && !is_wildcard(before) && !is_wildcard(after);
    for (struct stmt *last = NULL, *next = g->stmt;; last = next, next = next->next) {
        const struct goal rest = rest_of(g, last);
        if ((last || may_be_empty) && (after || next == g->end) &&
            pursue_with(m, code_binding(g, g->stmt, last), &rest))
            return true;
        if (next == g->end)
            return false;
    }
}

static bool has_declared_type(const struct match *m, const struct node *declaration)
{
    const struct binding *binding = binding_named(m, declaration->name);
    return !declaration->kids.count || !binding ||
           kid(declaration, 0)->type ==
               (binding->rank ? binding->element : without_promotions(binding->value)->type);
}

/* The whole pattern has matched the statements before END. */
static bool finish(struct match *m, const struct stmt *end)
{
    if (end == m->run.first)
        return false;
    for (m->run.last = m->run.first; m->run.last->next != end;)
        m->run.last = m->run.last->next;
    FOR_EACH_BINDING (binding, m) {
        const enum node_kind kind = binding->key->kind;
        if (((binding->rank || kind == NODE_STRIDE) && varies_in_match(m, binding->value)) ||
            (kind == NODE_DECLARE && !has_declared_type(m, binding->key)))
            return false;
    }
    return m->accept(m);
}

static bool meet_block(struct match *m, const struct goal *g)
{
    if (g->index == g->node->kids.count)
        return g->next ? g->stmt == g->end && pursue(m, g->next) : finish(m, g->stmt);
    const enum node_kind kind = kid(g->node, g->index)->kind;
    const struct goal rest = rest_of(g, kind == NODE_DECLARE ? NULL : g->stmt);
    if (kind == NODE_DECLARE)
        return pursue_with(m, code_binding(g, NULL, NULL), &rest);
    if (kind == NODE_STMTLIST)
        return meet_list(m, g);
    if (g->stmt == g->end)
        return false;
    switch (kind) {
    case NODE_FOR:
        return meet_for(m, g, &rest);
    case NODE_IF:
        return meet_if(m, g, &rest);
    case NODE_ASSIGN:
        return meet_assignment(m, g, &rest);
    case NODE_PROCCALL:
        return meet_proccall(m, g);
    default:
        return pursue_with(m, code_binding(g, g->stmt, g->stmt), &rest);
    }
}

bool match_at(struct match *m, struct stmt *first)
{
    m->run.first = first;
    return pursue(m, &(struct goal){meet_block, m->rule->pattern, .stmt = first});
}
