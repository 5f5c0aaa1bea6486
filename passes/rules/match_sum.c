/* match_sum.c: matching subscripts and bounds, as polynomials.

   The parts of the pattern that are known are taken from the sum, and what is left is divided among
   the unknowns, one at a time.  "a[i][k]" is "a[i * STRIDE(a) + k]", whose stride is one of them.
 */
#include "passes/rules/goal.h"

enum {
    MOST_TERMS = 64
};

struct goal sum_goal(const struct goal *g, const struct node *node, struct poly sum,
                     const struct goal *next)
{
    return (struct goal){meet_sum, node, g->loop, next, g->stmt, .sum = sum};
}

static bool multiply(struct region *r, struct poly a, struct poly b, struct poly *product)
{
    if (poly_degree(a) + poly_degree(b) > MAX_DEGREE || a.count * b.count > MOST_TERMS)
        return false;
    *product = poly_multiply(r, a, b);
    return true;
}

static bool is_operation(const struct node *node, enum op op)
{
    return (node->kind == NODE_UNARY || node->kind == NODE_BINARY) && node->op == op;
}

bool known_sum(const struct match *m, const struct goal *g, const struct node *node,
               struct poly *sum)
{
    struct region *r = m->r;
    struct expr *value =
        node->kind == NODE_INTEGER ? expr_index(r, node->integer) : known_value(m, g, node);
    if (value) {
        if (expr_is_real(value, NULL))
            return false;
        *sum = poly_of(r, value);
        return true;
    }
    struct poly left = {0}, right;
    const bool negates = is_operation(node, OP_NEGATE);
    if ((!negates && !is_operation(node, OP_ADD) && !is_operation(node, OP_SUBTRACT) &&
         !is_operation(node, OP_MULTIPLY)) ||
        (!negates && !known_sum(m, g, kid(node, 0), &left)) ||
        !known_sum(m, g, kid(node, !negates), &right))
        return false;
    if (node->op == OP_MULTIPLY)
        return multiply(r, left, right, sum);
    *sum = (node->op == OP_ADD ? poly_add : poly_subtract)(r, left, right);
    return true;
}

/* In the order that they are solved for, last first. */
enum urgency {
    URGENCY_NONE,
    URGENCY_ADDED,
    URGENCY_SCALED,
    URGENCY_MULTIPLIED,
    URGENCY_COUNTED, /* Its factor has a counter for a term. */
    URGENCY_PRODUCT  /* It is a product of two unknowns. */
};

struct equation {
    struct poly rest; /* The sum without what is known. */
    const struct node *unknown;
    struct poly factor; /* Of UNKNOWN. */
    enum urgency urgency;
};

static const struct term *counter_term(struct poly p)
{
    for (int i = 0; i < p.count; i++)
        if (p.terms[i].degree == 1 && expr_is_counter(p.terms[i].atoms[0], NULL))
            return &p.terms[i];
    return NULL;
}

static bool is_variable(const struct node *node)
{
    return node->kind == NODE_NAME || node->kind == NODE_EXPR || node->kind == NODE_STRIDE;
}

static enum urgency urgency_of(const struct node *node, struct poly factor)
{
    if (is_operation(node, OP_MULTIPLY) && (is_variable(kid(node, 0)) || is_variable(kid(node, 1))))
        return URGENCY_PRODUCT;
    return counter_term(factor)       ? URGENCY_COUNTED
           : poly_degree(factor)      ? URGENCY_MULTIPLIED
           : poly_content(factor) > 1 ? URGENCY_SCALED
                                      : URGENCY_ADDED;
}

/* Take FACTOR times NODE into E.  Return false if that is too large. */
static bool gather(const struct match *m, const struct goal *g, const struct node *node,
                   struct poly factor, struct equation *e)
{
    struct region *r = m->r;
    struct poly known;
    if (!factor.count)
        return true;
    if (known_sum(m, g, node, &known)) {
        if (!multiply(r, known, factor, &known))
            return false;
        e->rest = poly_subtract(r, e->rest, known);
        return true;
    }
    if (is_operation(node, OP_NEGATE))
        return gather(m, g, kid(node, 0), poly_scale(r, factor, -1), e);
    if (is_operation(node, OP_ADD) || is_operation(node, OP_SUBTRACT))
        return gather(m, g, kid(node, 0), factor, e) &&
               gather(m, g, kid(node, 1), poly_scale(r, factor, node->op == OP_ADD ? 1 : -1), e);
    for (int i = 0; i < 2 && is_operation(node, OP_MULTIPLY); i++)
        if (known_sum(m, g, kid(node, i), &known))
            return multiply(r, known, factor, &known) && gather(m, g, kid(node, !i), known, e);
    if (urgency_of(node, factor) > e->urgency)
        *e = (struct equation){e->rest, node, factor, urgency_of(node, factor)};
    return true;
}

/* The terms of P that are multiples of DIVISOR, divided by it. */
static struct poly quotient_of(struct region *r, struct poly p, const struct term *divisor)
{
    struct poly quotient = {0};
    for (int i = 0; i < p.count; i++) {
        struct term term;
        if (!term_remove_atoms(&p.terms[i], divisor, &term) || term.coefficient == INT64_MIN ||
            term.coefficient % divisor->coefficient != 0)
            continue;
        term.coefficient /= divisor->coefficient;
        quotient = poly_add(r, quotient, poly_term(r, &term));
    }
    return quotient;
}

/* What multiplies the counter that takes the longest steps in P, unless those are of 1. */
static struct poly longest_stride(struct region *r, struct poly p)
{
    struct poly longest = {0};
    for (int i = 0; i < p.count; i++) {
        for (int j = 0; j < p.terms[i].degree; j++) {
            const struct poly stride = poly_coefficient(r, p, p.terms[i].atoms[j]);
            if (expr_is_counter(p.terms[i].atoms[j], NULL) &&
                (poly_degree(stride) > poly_degree(longest) ||
                 (!poly_degree(longest) && poly_content(stride) > 1 &&
                  poly_content(stride) > poly_content(longest))))
                longest = stride;
        }
    }
    return longest;
}

/* NODE has been matched by its structure, and from now on is known to be VALUE. */
static bool meet_by_binding(struct match *m, const struct goal *g)
{
    return pursue_with(m, (struct binding){g->node, g->loop, .value = g->value}, g->next);
}

/* NODE, which is unknown in the sum at G, is VALUE; then G is pursued again. */
static bool suppose(struct match *m, const struct goal *g, const struct node *node,
                    struct poly value)
{
    struct goal binding = value_goal(g, node, poly_to_expr(m->r, value), g);
    binding.meet = meet_by_binding;
    const struct goal meaning =
        value_goal(g, node, binding.value, is_variable(node) ? g : &binding);
    return !known_value(m, g, node) && pursue(m, &meaning);
}

static bool meet_product(struct match *m, const struct goal *g, const struct equation *e)
{
    const struct poly stride = longest_stride(m->r, e->rest);
    for (int i = 1; i >= 0 && stride.count; i--)
        if (is_variable(kid(e->unknown, i)) && suppose(m, g, kid(e->unknown, i), stride))
            return true;
    return false;
}

static bool meet_remainder(struct match *m, const struct goal *g, struct poly rest)
{
    if (!g->array)
        return !rest.count && pursue(m, g->next);
    struct binding array = *g->array;
    const int size = type_size(array.is_table ? TYPE_POINTER : array.element);
    array.value = expr_plus(m->r, array.value, poly_to_expr(m->r, poly_scale(m->r, rest, size)));
    return !uses_counters(array.value, g->loop) && pursue_with(m, array, g->next);
}

bool meet_sum(struct match *m, const struct goal *g)
{
    struct equation e = {.rest = g->sum};
    if (!gather(m, g, g->node, poly_constant(m->r, 1), &e))
        return false;
    if (e.urgency == URGENCY_NONE)
        return meet_remainder(m, g, e.rest);
    if (e.urgency == URGENCY_PRODUCT)
        return meet_product(m, g, &e);
    const bool is_counted = e.urgency == URGENCY_COUNTED;
    const struct poly value =
        quotient_of(m->r, e.rest, is_counted ? counter_term(e.factor) : e.factor.terms);
    return (value.count || !is_counted) && suppose(m, g, e.unknown, value);
}

static struct node *node_like(struct region *r, enum node_kind kind, const struct node *element)
{
    struct node *node = NEW(r->arena, struct node);
    *node = (struct node){.kind = kind, .name = element->name};
    return node;
}

static const struct node *operation(struct region *r, enum op op, const struct node *left,
                                    const struct node *right)
{
    struct node *node = node_like(r, NODE_BINARY, left);
    node->op = op;
    list_add(r->arena, &node->kids, (void *)left);
    list_add(r->arena, &node->kids, (void *)right);
    return node;
}

static bool asks_for(const struct rule *rule, const struct node *stride)
{
    return node_find(rule->conditions, node_same_key, stride) ||
           node_find(rule->result, node_same_key, stride);
}

/* The last subscript has a stride of 1, unless the rule asks what it is. */
static const struct node *flat_subscript(const struct match *m, const struct node *element)
{
    const struct node *sum = NULL;
    for (int d = element->kids.count; d > 0; d--) {
        struct node *stride = node_like(m->r, NODE_STRIDE, element);
        stride->number = d;
        const struct node *term = kid(element, d - 1);
        if (sum || asks_for(m->rule, stride))
            term = operation(m->r, OP_MULTIPLY, term, stride);
        sum = sum ? operation(m->r, OP_ADD, term, sum) : term;
    }
    return sum;
}

struct expr *root_of(struct expr *address)
{
    while (address->op == OP_ADD)
        address = address->args[0];
    return address;
}

/* Store in INDEX how many elements LOAD is from BASE, and add to what PREMISE rests on. */
static bool index_from(struct region *r, const struct expr *load, struct expr *base,
                       struct binding *premise, struct poly *index)
{
    const int size = type_size(load->type);
    const struct poly bytes =
        poly_subtract(r, poly_modular(r, load->args[0], &premise->obligations, NULL),
                      poly_modular(r, base, &premise->obligations, NULL));
    *index = poly_divide(r, bytes, size);
    return poly_content(bytes) % size == 0 && !poly_any_atom(bytes, expr_is_pointer, NULL);
}

static bool meet_element_as(struct match *m, const struct goal *g, bool is_table)
{
    struct region *r = m->r;
    struct expr *load = without_promotions(g->value), *row = root_of(load->args[0]);
    struct binding premise = {node_like(r, NODE_ADDRESS, g->node), .run = {g->stmt, g->stmt}};
    struct goal column =
        sum_goal(g, kid(g->node, g->node->kids.count - 1), (struct poly){0}, g->next);
    if (is_table && (row->op != OP_LOAD || !index_from(r, load, row, &premise, &column.sum)))
        return false;

    const struct expr *indexed = is_table ? row : load;
    const struct binding array = {node_like(r, NODE_NAME, g->node),
                                  g->loop,
                                  .value = root_of(indexed->args[0]),
                                  .rank = g->node->kids.count,
                                  .element = load->type,
                                  .is_table = is_table};
    const struct binding *known = matched_by(m, array.key);
    if (known && (known->rank != array.rank || known->element != array.element ||
                  known->is_table != is_table))
        return false;
    struct goal index = sum_goal(g, is_table ? kid(g->node, 0) : flat_subscript(m, g->node),
                                 (struct poly){0}, is_table ? &column : g->next);
    index.array = known ? NULL : &array;
    return index_from(r, indexed, (known ? known : &array)->value, &premise, &index.sum) &&
           pursue_with(m, premise, &index);
}

bool meet_element(struct match *m, const struct goal *g)
{
    return meet_element_as(m, g, false) ||
           (g->node->kids.count == 2 && meet_element_as(m, g, true));
}
