/* syntax.c: searching the tree of a rule, and the faults that its grammar lets through. */
#include "passes/rules/syntax.h"

#include <string.h>

bool node_equal(const struct node *a, const struct node *b)
{
    bool is_equal = node_same_key(a, b) && a->op == b->op && a->type == b->type &&
                    a->integer == b->integer && a->real == b->real &&
                    a->kids.count == b->kids.count;
    for (int i = 0; is_equal && i < a->kids.count; i++)
        is_equal = node_equal(kid(a, i), kid(b, i));
    return is_equal;
}

bool node_is_code(const struct node *node)
{
    return node->kind == NODE_STMT || node->kind == NODE_STMTLIST || node->kind == NODE_PROCCALL;
}

const struct node *node_find(const struct node *tree, node_test *test, const struct node *other)
{
    const struct node *found = test(tree, other) ? tree : NULL;
    for (int i = 0; !found && i < tree->kids.count; i++)
        found = node_find(kid(tree, i), test, other);
    return found;
}

bool node_same_key(const struct node *a, const struct node *b)
{
    return a->kind == b->kind && a->number == b->number &&
           (a->kind == NODE_PROCCALL || strcmp(a->name, b->name) == 0);
}

/* Where a pattern has no STMTLIST(N), that is the body of its PROCCALL(N). */
const struct node *node_definition(const struct node *pattern, const struct node *wanted)
{
    struct node key = {.kind = wanted->kind, .number = wanted->number, .name = ""};
    if (key.kind == NODE_LAST)
        key.kind = NODE_BOUND;
    const struct node *found = node_find(pattern, node_same_key, &key);
    if (found || key.kind != NODE_STMTLIST)
        return found;
    key.kind = NODE_PROCCALL;
    return node_find(pattern, node_same_key, &key);
}

const char *placeholder_word(enum node_kind kind)
{
    static const char *const words[NODE_DIRECTION + 1] = {
        [NODE_EXPR] = "EXPR",           [NODE_BOUND] = "BOUND", [NODE_LAST] = "LAST",
        [NODE_STEP_EXPR] = "STEP_EXPR", [NODE_STMT] = "STMT",   [NODE_STMTLIST] = "STMTLIST",
        [NODE_PROCCALL] = "PROCCALL"};
    return words[kind];
}

struct checker {
    struct arena *arena;
    const struct node *pattern, *culprit;
    const char *why;
};

/* The loops around a node. */
struct nesting {
    const struct node *loop;
    const struct nesting *outer;
};

static void expected(struct checker *c, const struct node *node, const char *what)
{
    if (c->culprit)
        return;
    c->culprit = node;
    c->why = arena_printf(c->arena, "expected %s", what);
}

static bool is_named(const struct node *node, const char *name)
{
    return node->kind == NODE_NAME && strcmp(node->name, name) == 0;
}

static bool is_counter(const struct nesting *nesting, const char *name)
{
    return nesting && (strcmp(nesting->loop->name, name) == 0 || is_counter(nesting->outer, name));
}

static void check_test(struct checker *c, const struct node *loop, const struct node *test,
                       bool may_join)
{
    if (may_join && test->kind == NODE_BINARY && test->op == OP_AND) {
        FOR_EACH_KID (part, test)
            check_test(c, loop, part, true);
        return;
    }
    const bool compares =
        test->kind == NODE_BINARY && op_compares(test->op) && test->op != OP_EQUAL;
    if ((test->kind != NODE_BOUND && !compares) || !is_named(kid(test, 0), loop->name))
        expected(c, test,
                 arena_printf(c->arena, "'BOUND(n, %s)' or a test such as '%s < n'", loop->name,
                              loop->name));
}

static void check_pattern_node(struct checker *c, const struct node *node,
                               const struct nesting *nesting)
{
    const struct node *step = node->kind == NODE_FOR ? kid(node, FOR_STEP) : NULL;
    if (step && step->kind == NODE_INTEGER && step->integer != 1 && step->integer != -1)
        expected(c, step, "a step of 1 or -1, or 'STEP_EXPR', in a pattern");
    if (node->kind == NODE_LAST || node->kind == NODE_STRIDE || node->kind == NODE_ADDRESS ||
        node->kind == NODE_SIZE || node->kind == NODE_EVALUATE ||
        (node->kind == NODE_TYPE && node->kids.count) ||
        (node->kind == NODE_BOUND && (!nesting || kid(nesting->loop, FOR_TEST) != node)))
        expected(c, node,
                 node->kind == NODE_EVALUATE ? "'PROCCALL(n, name)' for a call in a pattern"
                                             : "this only in the conditions or the result");
    if (node_is_code(node) && node_find(c->pattern, node_same_key, node) != node)
        expected(c, node, "a number that no other statement of the pattern has");
}

static bool binds_name(const struct node *node, const struct node *wanted)
{
    return (node->kind == NODE_NAME || node->kind == NODE_ELEMENT || node->kind == NODE_FOR) &&
           strcmp(node->name, wanted->name) == 0;
}

static void check_use(struct checker *c, const struct node *node)
{
    const char *word = placeholder_word(node->kind);
    if (word && !node_definition(c->pattern, node))
        expected(c, node,
                 arena_printf(c->arena, "a placeholder of the pattern, which has no '%s(%d)'",
                              node->kind == NODE_LAST ? "BOUND" : word, node->number));
    if ((node->kind == NODE_ELEMENT || node->kind == NODE_STRIDE) &&
        !node_find(c->pattern, binds_name, node))
        expected(c, node,
                 arena_printf(c->arena, "an array of the pattern, which has no '%s'", node->name));
}

static void check_tree(struct checker *c, const struct node *node, const struct nesting *nesting,
                       bool is_pattern)
{
    const struct nesting inside = {node, nesting};
    const struct node *changed = node->kind == NODE_ASSIGN ? kid(node, 0) : node;
    if ((node->kind == NODE_FOR || (changed != node && changed->kind == NODE_NAME)) &&
        is_counter(nesting, changed->name))
        expected(c, changed, "something other than the counter of a loop around this");
    if (node->kind == NODE_FOR)
        check_test(c, node, kid(node, FOR_TEST), !is_pattern);
    if (is_pattern)
        check_pattern_node(c, node, nesting);
    else
        check_use(c, node);
    FOR_EACH_KID (inner, node)
        check_tree(c, inner, node->kind == NODE_FOR ? &inside : nesting, is_pattern);
}

static bool is_statement(const struct node *node, const struct node *other)
{
    (void)other;
    return node->kind > NODE_DECLARE;
}

const struct node *rule_check(struct arena *arena, const struct rule *rule, const char **why)
{
    struct checker c = {.arena = arena, .pattern = rule->pattern};
    if (!node_find(rule->pattern, is_statement, NULL))
        expected(&c, rule->pattern, "a statement in this pattern");
    check_tree(&c, rule->pattern, NULL, true);
    check_tree(&c, rule->conditions, NULL, false);
    check_tree(&c, rule->result, NULL, false);
    *why = c.why;
    return c.culprit;
}
