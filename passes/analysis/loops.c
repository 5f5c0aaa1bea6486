/* loops.c: can the iterations of each loop, as it is written, conflict? */
#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/inspect.h"
#include "passes/analysis/model.h"
#include "passes/analysis/partners.h"
#include "passes/analysis/quick_tests.h"
#include "passes/analysis/scatter.h"
#include "passes/analysis/scratch.h"
#include "passes/analysis/updates.h"
#include "passes/rules/stand_in.h"

/* A dependence is assumed away only if that leaves loops at least this long. */
enum {
    USEFUL_LENGTH = 16
};

/* FIRST, in one iteration, reaches what SECOND reaches in a later one. */
struct conflict {
    const struct access *first, *second;
    isl_map *iterations;
};

static isl_map *conflicting_iterations(const struct access *first, const struct access *second,
                                       const struct stmt *loop)
{
    const int depth = loop->scope->depth;
    isl_map *pairs =
        isl_map_apply_range(access_reach(first), isl_map_reverse(access_reach(second)));
    for (int k = 0; k < depth; k++)
        pairs = isl_map_equate(pairs, isl_dim_in, k, isl_dim_out, k);
    return (loop->step > 0 ? isl_map_order_lt : isl_map_order_gt)(pairs, isl_dim_in, depth,
                                                                  isl_dim_out, depth);
}

/* From the cheapest test to the exact one.  Return null if there is no conflict. */
static isl_map *test_pair(struct region *r, const struct access *first, const struct access *second,
                          const struct stmt *loop)
{
    struct analysis *analysis = r->analysis;
    if (analysis->decided_by_gcd + analysis->decided_by_banerjee + analysis->decided_by_isl >=
        MAX_PAIRS_TESTED) {
        budget_exhaust(r);
        return NULL;
    }
    if (gcd_test_separates(r, first, second, loop->scope->depth)) {
        analysis->decided_by_gcd++;
        return NULL;
    }
    if (banerjee_test_separates(r, first, second, loop->scope->depth)) {
        analysis->decided_by_banerjee++;
        return NULL;
    }
    analysis->decided_by_isl++;
    isl_map *pairs = isl_map_intersect_params(conflicting_iterations(first, second, loop),
                                              isl_set_copy(analysis->context));
    return isl_map_is_empty(pairs) == isl_bool_false ? keep_map(r, pairs) : isl_map_free(pairs);
}

static bool is_inside(const struct stmt *loop, const struct stmt *s)
{
    return s && s->number != loop->number && stmt_encloses(loop, s);
}

/* Do the accesses differ only by an amount that is known on entry, like a[i] and a[i+k]? */
static bool differ_by_parameter(struct region *r, const struct access *a, const struct access *b)
{
    bool differ = false;
    for (int d = 0; d < a->array->rank; d++) {
        const struct poly gap = poly_subtract(r, a->subscripts[d], b->subscripts[d]);
        if (!expr_is_invariant(r, poly_to_expr(r, gap)) || (gap.count && !poly_degree(gap)))
            return false;
        differ |= gap.count > 0;
    }
    return differ && a->is_exact && b->is_exact;
}

/* How plainly a conflict shows why a loop is sequential. */
static int weight(struct region *r, const struct access *first, const struct access *second)
{
    if (differ_by_parameter(r, first, second))
        return 1;
    return second->is_store ? 2 : 3;
}

enum {
    GREATEST_WEIGHT = 3
};

struct search {
    struct region *r;
    const struct stmt *loop;
    struct conflict plainest;
    int weight;
    isl_set *avoidable; /* The parameters that give the conflicts of weight 1. */
};

static void search_pair(struct search *s, const struct access *first, const struct access *second)
{
    if ((!first->is_store && !second->is_store) || !budget_held(s->r))
        return;
    const int own = weight(s->r, first, second);
    if (own < s->weight || (own == s->weight && own > 1))
        return;
    isl_map *pairs = test_pair(s->r, first, second, s->loop);
    if (!pairs)
        return;
    s->plainest = (struct conflict){first, second, pairs};
    s->weight = own;
    if (own == 1)
        s->avoidable = isl_set_union(s->avoidable, isl_map_params(isl_map_copy(pairs)));
}

static bool are_alike(const struct access *a, const struct access *b)
{
    return a->is_exact && b->is_exact && a->scope == b->scope && a->is_store == b->is_store &&
           a->type == b->type && poly_equal(a->offset, b->offset);
}

/* The accesses to ARRAY inside LOOP, with only the first of those that are alike. */
static struct list accesses_inside(struct region *r, const struct stmt *loop,
                                   const struct array *array)
{
    struct list found = {0};
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        bool is_new = is_inside(loop, access->stmt);
        for (int i = 0; i < found.count && is_new; i++)
            is_new = !are_alike(found.items[i], access);
        if (is_new)
            list_add(r->arena, &found, access);
    }
    return found;
}

static void search_array(struct search *s, const struct array *array)
{
    if (!array->is_stored || is_inside(s->loop, array->private_from))
        return;
    const struct list accesses = accesses_inside(s->r, s->loop, array);
    FOR_EACH_ITEM (struct access, first, accesses)
        FOR_EACH_ITEM (struct access, second, accesses)
            if (s->weight < GREATEST_WEIGHT)
                search_pair(s, first, second);
}

bool conflicts_in(struct region *r, const struct stmt *loop, const struct array *array)
{
    struct search search = {.r = r, .loop = loop};
    search_array(&search, array);
    isl_set_free(search.avoidable);
    return search.weight > 0;
}

bool is_vouched_for(const struct region *r, const struct stmt *s)
{
    return r->options.independent && s->kind == STMT_FOR && s->is_affine && !s->parent;
}

bool has_parallel_ancestor(const struct stmt *s)
{
    for (s = s->parent; s; s = s->parent)
        if (s->kind == STMT_FOR && s->is_affine && s->loop->why == WHY_NONE)
            return true;
    return false;
}

/* The parameters for which ACCESS runs in two iterations of LOOP that are far apart. */
static isl_set *where_long(const struct access *access, const struct stmt *loop)
{
    isl_set *domain = access->scope->domain;
    isl_set *gaps =
        isl_map_deltas(isl_map_from_domain_and_range(isl_set_copy(domain), isl_set_copy(domain)));
    return isl_set_params(
        isl_set_lower_bound_si(gaps, isl_dim_set, (unsigned)loop->scope->depth, USEFUL_LENGTH));
}

/* Have the entry checks rule out the conflicts of S, if some calls could pass. */
static bool assume_away(struct search *s)
{
    struct region *r = s->r;
    const struct conflict *conflict = &s->plainest;
    if (s->weight != 1 || has_parallel_ancestor(s->loop))
        return false;
    isl_set *useful = isl_set_intersect(where_long(conflict->first, s->loop),
                                        where_long(conflict->second, s->loop));
    if (set_was_empty(isl_set_subtract(useful, isl_set_copy(s->avoidable))))
        return false;

    s->loop->loop->condition =
        arena_printf(r->arena, "'%s' meets '%s'", conflict->first->text, conflict->second->text);
    assume_outside(r, isl_set_copy(s->avoidable), s->loop->loop->condition);
    r->analysis->context =
        keep_set(r, isl_set_coalesce(isl_set_subtract(isl_set_copy(r->analysis->context),
                                                      isl_set_copy(s->avoidable))));
    return true;
}

static char direction_at(isl_map *pairs, int k, int64_t step)
{
    const bool rises = !set_was_empty(
        isl_map_wrap(isl_map_order_lt(isl_map_copy(pairs), isl_dim_in, k, isl_dim_out, k)));
    const bool falls = !set_was_empty(
        isl_map_wrap(isl_map_order_gt(isl_map_copy(pairs), isl_dim_in, k, isl_dim_out, k)));
    const bool stays = !set_was_empty(
        isl_map_wrap(isl_map_equate(isl_map_copy(pairs), isl_dim_in, k, isl_dim_out, k)));
    if (rises + falls + stays > 1)
        return '*';
    return stays ? '=' : rises == (step > 0) ? '<' : '>';
}

/* One direction for each loop around both accesses, such as "<,=". */
static const char *direction_vector(struct region *r, const struct conflict *conflict)
{
    const struct scope *a = conflict->first->scope, *b = conflict->second->scope;
    const char *text = "";
    for (int k = 0; k < a->depth && k < b->depth && a->loops[k] == b->loops[k]; k++)
        text = arena_printf(r->arena, "%s%s%c", text, k ? "," : "",
                            direction_at(conflict->iterations, k, a->loops[k]->step));
    return text;
}

static bool is_term_of_sum(const struct expr *sum, const struct access *access)
{
    if (sum->op != OP_ADD && sum->op != OP_SUBTRACT)
        return sum->access == access;
    return is_term_of_sum(sum->args[0], access) ||
           (sum->op == OP_ADD && is_term_of_sum(sum->args[1], access));
}

/* Is CONFLICT that of "x += ..." with itself, in floating point? */
static bool is_floating_sum(const struct conflict *conflict)
{
    const struct access *store = conflict->first, *load = conflict->second;
    return type_is_float(store->type) && store->is_exact && !load->is_store &&
           store->stmt == load->stmt && poly_equal(store->offset, load->offset) &&
           is_term_of_sum(store->stmt->value, load);
}

static bool may_regroup_array(const struct region *r, const struct array *array)
{
    return r->options.may_reassociate || is_named_in_clause(r, array);
}

/* Are the updates of ARRAY in S a reduction but for their rounding? */
static bool is_floating_tally(struct region *r, const struct stmt *s, struct array *array)
{
    return array->kind == ARRAY_MEMORY && !may_regroup_array(r, array) &&
           !find_tallies(r, s, array, false, &(struct list){0}) &&
           find_tallies(r, s, array, true, &(struct list){0});
}

static void explain(struct region *r, const struct stmt *s, const struct conflict *conflict)
{
    const struct access *first = conflict->first, *second = conflict->second;
    struct loop *loop = s->loop;
    const struct var *var = first->array->var; /* A member has none. */
    const bool is_free = var ? may_regroup(r, var) : may_regroup_array(r, first->array);
    if (is_floating_sum(conflict) ? !is_free : is_floating_tally(r, s, first->array)) {
        loop->why = WHY_FLOAT_ORDER;
        loop->cause = arena_printf(
            r->arena, "reordering the sum into '%s' would change its rounding", first->text);
    } else if (first->array->kind == ARRAY_SCALAR) {
        loop->why = WHY_SCALAR;
        loop->carried = var;
        loop->cause = arena_printf(r->arena, "'%s' carries a value from one iteration to the next",
                                   first->text);
    } else {
        const bool is_sure = first->is_exact && second->is_exact;
        const char *verb = second->is_store ? "overwrite" : "read";
        loop->why = WHY_DEPENDENCE;
        loop->cause =
            arena_printf(r->arena, "'%s' %s%s%s what '%s' %s, direction (%s)", second->text,
                         is_sure ? "" : "may ", verb, is_sure ? "s" : "", first->text,
                         first->is_store ? "wrote" : "read", direction_vector(r, conflict));
    }
}

/* A reduction takes launches of its own, which a short or deeply nested loop would not repay.  A
   plan cannot see one inside code that is not affine, but a port can. */
static bool may_be_reduction(const struct region *r, const struct stmt *s)
{
    bool is_visible =
        s->is_affine && !loop_is_short(s) && s->scope->depth <= 1 && !has_parallel_ancestor(s);
    for (const struct stmt *outer = s->parent; outer; outer = outer->parent)
        is_visible &= outer->is_affine || r->options.is_port;
    return is_visible;
}

/* Could each loop directly inside LOOP supply threads? */
static bool has_independent_insides(struct region *r, const struct stmt *loop)
{
    FOR_EACH_STMT (s, loop->body) {
        struct search search = {.r = r, .loop = s};
        FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
            if (s->kind == STMT_FOR && !search.weight)
                search_array(&search, array);
        isl_set_free(search.avoidable);
        if (search.weight || (stmt_has_loop(s) && !s->is_affine))
            return false;
    }
    return true;
}

static bool add_scratch(struct region *r, struct list *plans, struct array *array,
                        const struct stmt *s)
{
    if (!s->is_affine || loop_is_short(s))
        return false;
    struct scratch *plan = plan_scratch(r, array, s);
    if (!plan || (may_be_image(plan) && has_independent_insides(r, s)))
        return false;
    list_add(r->arena, plans, plan);
    return true;
}

/* What would free the iterations of a loop. */
struct remedies {
    struct list reductions, scratch, tallies;
    struct list scattered, surveys; /* Arrays, and the check of each. */
    struct list premises;           /* struct expr: what keeps partners apart. */
    struct list vouched;            /* Arrays. */
    enum warrant warrant;
};

static bool has_sure_conflict(struct region *r, const struct stmt *s, const struct array *array)
{
    struct search search = {.r = r, .loop = s};
    const struct list accesses = accesses_inside(r, s, array);
    FOR_EACH_ITEM (struct access, first, accesses)
        FOR_EACH_ITEM (struct access, second, accesses)
            if (first->is_exact && second->is_exact)
                search_pair(&search, first, second);
    return search.weight > 0;
}

/* Sums into a range that is known beforehand are a histogram, whose iterations surely meet. */
static bool add_scatter_check(struct region *r, struct remedies *remedies, const struct stmt *s,
                              const struct conflict *conflict)
{
    struct array *array = conflict->first->array;
    if (has_sure_conflict(r, s, array) ||
        (!conflict->first->is_inspected && is_floating_tally(r, s, array)))
        return false;
    struct survey *survey = plan_scatter_check(r, s, array);
    if (!survey)
        return false;
    list_add(r->arena, &remedies->scattered, array);
    list_add(r->arena, &remedies->surveys, survey);
    remedies->warrant = WARRANT_SURVEY;
    return true;
}

static bool add_remedy(struct region *r, struct remedies *remedies, const struct stmt *s,
                       const struct conflict *conflict)
{
    struct array *array = conflict->first->array;
    struct reduction *reduction = array->kind == ARRAY_SCALAR && may_be_reduction(r, s)
                                      ? reduction_of_var(r, s, array->var)
                                      : NULL;
    if (reduction)
        list_add(r->arena, &remedies->reductions, reduction);
    if (reduction || add_scratch(r, &remedies->scratch, array, s))
        return true;
    if (array->kind != ARRAY_MEMORY)
        return false;
    if (is_vouched_for(r, s) && !is_named_in_clause(r, array)) {
        list_add(r->arena, &remedies->vouched, array);
        remedies->warrant = WARRANT_CLAUSE;
        return true;
    }
    struct expr *premise = s->is_affine ? partners_are_apart(r, s, array) : NULL;
    if (premise) {
        list_add(r->arena, &remedies->premises, premise);
        remedies->warrant = WARRANT_PARTNERS;
        return true;
    }
    return may_be_reduction(r, s) &&
           (find_tallies(r, s, array, may_regroup_array(r, array), &remedies->tallies) ||
            add_scatter_check(r, remedies, s, conflict));
}

/* If every conflict among the iterations of S has a remedy, apply them all and return true.
   Otherwise store the first conflict that has none in OBSTACLE. */
static bool remove_conflicts(struct region *r, const struct stmt *s, struct conflict *obstacle)
{
    struct remedies remedies = {0};
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        if (array->kind == ARRAY_SCALAR && reductions_have(remedies.reductions, array->var))
            continue;
        struct search search = {.r = r, .loop = s};
        search_array(&search, array);
        if (!search.weight)
            continue;
        *obstacle = search.plainest;
        if (!add_remedy(r, &remedies, s, obstacle))
            return false;
    }
    s->loop->reductions = remedies.reductions;
    FOR_EACH_ITEM (struct reduction, reduction, remedies.reductions)
        FOR_EACH_ITEM (struct array, array, reduction->speculated)
            array->must_be_mapped = true;
    s->loop->tallies = remedies.tallies;
    s->loop->warrant = remedies.warrant;
    s->loop->vouched = remedies.vouched;
    FOR_EACH_ITEM (struct expr, premise, remedies.premises)
        assume(r, premise, "a counter has more bits than are reversed");
    for (int i = 0; i < remedies.surveys.count; i++)
        assume_no_clash(r, s, remedies.scattered.items[i], remedies.surveys.items[i]);
    FOR_EACH_ITEM (struct scratch, plan, remedies.scratch)
        privatise_scratch(r, plan);
    return true;
}

static void test_counted_loop(struct region *r, const struct stmt *s)
{
    struct search search = {
        .r = r, .loop = s, .avoidable = isl_set_empty(isl_set_get_space(r->analysis->context))};
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        search_array(&search, array);
    if (search.weight && !assume_away(&search) && !remove_conflicts(r, s, &search.plainest))
        explain(r, s, &search.plainest);
    isl_set_free(search.avoidable);
}

const char *why_uncounted(const struct stmt *loop)
{
    if (loop->kind != STMT_FOR)
        return "its number of iterations is not known when it starts";
    return stmt_jumps_out(loop) ? "a test in its body can end it early" : NULL;
}

static void test_loop(struct stmt *s, void *r)
{
    if (!stmt_is_loop(s))
        return;
    if (s->loop->is_replaced || (((struct region *)r)->is_rewritten && stmt_acts(s))) {
        s->loop->why = WHY_RULE;
        s->loop->cause = "the calls that a rule has put in it keep their order";
        return;
    }
    if (!why_uncounted(s)) {
        test_counted_loop(r, s);
        return;
    }
    s->loop->why = WHY_UNCOUNTED;
    s->loop->cause = why_uncounted(s);
}

/* An update holds expressions of the loop, which privatising may have replaced since. */
static void renew_tallies(struct stmt *s, void *data)
{
    struct region *r = data;
    if (s->kind != STMT_FOR)
        return;
    struct list arrays = {0};
    FOR_EACH_ITEM (struct tally, tally, s->loop->tallies)
        list_add_once(r->arena, &arrays, tally->cover.array);
    s->loop->tallies = (struct list){0};
    FOR_EACH_ITEM (struct array, array, arrays)
        if (!find_tallies(r, s, array, may_regroup_array(r, array), &s->loop->tallies))
            refuse(r, WHY_DEPENDENCE, s->location, "its iterations update '%s'", array->name);
    FOR_EACH_ITEM (struct tally, tally, s->loop->tallies)
        assume_tally(r, tally);
}

bool test_loops(struct region *r)
{
    stmts_visit(r->body, test_loop, r);
    stmts_visit(r->body, renew_tallies, r);
    return !r->refusal && (r->options.is_port || check_inspected_loops(r));
}
