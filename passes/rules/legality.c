/* legality.c: each use of matched statements maps its instances to theirs.  If those maps cover
   every instance once, the result is a reordering, and no pair of instances that it swaps may
   conflict.

   A loop or branch that is not affine has only an outline in those sets.  So it must be around the
   statements both before and after, and nothing may change what it tests.  Otherwise the result is
   the user's word, but it may still be a reordering, so the outlines must keep the dependences. */
#include "passes/rules/legality.h"

#include "passes/analysis/affine.h"
#include "passes/analysis/context.h"
#include "passes/analysis/scopes.h"

struct placement {
    const struct use *use;
    const struct stmt *before, *after; /* Its first statement, in the trial and in the result. */
    isl_map *origin;                   /* From the instances of AFTER to those of BEFORE. */
    struct list accesses;
    unsigned errors; /* The c2cuda_error bits that it can raise. */
    bool prints, fails;
};

struct judge {
    struct builder *b;
    const struct stmt *top; /* The first matched statement, in the trial. */
    struct list placements;
};

static bool run_holds(struct run run, const struct stmt *s)
{
    return run.first->number <= s->number && s->number <= run.last->last_number;
}

static bool same_run(struct run a, struct run b)
{
    return a.first == b.first && a.last == b.last;
}

/* Is S a simple statement that the result leaves out, or has in two different runs? */
static bool is_uncovered(const struct stmt *s, const void *data)
{
    const struct builder *b = data;
    const struct use *holder = NULL;
    FOR_EACH_ITEM (struct use, use, b->uses) {
        if (!run_holds(use->original, s))
            continue;
        if (holder && !same_run(holder->original, use->original))
            return true;
        holder = use;
    }
    return !holder && !s->body && !s->otherwise && s->kind != STMT_FOR;
}

static isl_map *origin_of(struct region *r, const struct placement *p, int outer)
{
    struct scope *scope = p->after->scope;
    isl_map *origin = isl_map_from_domain(isl_set_copy(scope->domain));
    for (int k = 0; k < p->before->scope->depth && origin; k++) {
        const struct interval value = interval_of(r, scope,
                                                  k < outer ? expr_var(r, scope->loops[k]->var)
                                                            : p->use->counters.items[k - outer]);
        origin = interval_is_exact(value)
                     ? isl_map_flat_range_product(origin,
                                                  isl_map_from_pw_aff(isl_pw_aff_copy(value.low)))
                     : isl_map_free(origin);
        interval_free(value);
    }
    return origin ? keep_map(r, origin) : NULL;
}

static void note_errors(struct expr *e, void *errors)
{
    if (e->function)
        *(unsigned *)errors |= e->function->errors;
}

static bool is_deferred(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_deferred(s);
}

static struct placement *place(const struct judge *j, const struct use *use)
{
    struct region *r = j->b->r;
    struct placement *p = NEW(r->arena, struct placement);
    *p = (struct placement){use, twin_of(j->b->trial, use->original.first), use->copy.first,
                            .accesses = accesses_in(j->b->trial, use->original),
                            .prints = run_any(use->original, is_deferred, NULL)};
    p->origin = origin_of(r, p, j->top->scope->depth);
    FOR_EACH_IN_RUN (s, use->original) {
        p->fails |= stmt_may_fail(s);
        if (r->options.sets_errno)
            stmt_visit_exprs(s, note_errors, &p->errors);
    }
    return p;
}

/* Do the uses of the statements of P run each of their instances once? */
static bool runs_each_once(const struct judge *j, const struct placement *p)
{
    isl_set *left = isl_set_copy(p->before->scope->domain);
    bool is_once = true;
    FOR_EACH_ITEM (struct placement, other, j->placements) {
        if (!is_once || other->before != p->before)
            continue;
        isl_set *run = other->origin ? isl_map_range(isl_map_copy(other->origin)) : NULL;
        is_once = run && isl_map_is_injective(other->origin) == isl_bool_true &&
                  isl_set_is_subset(run, left) == isl_bool_true;
        left = run ? isl_set_subtract(left, run) : left;
    }
    return set_was_empty(left) && is_once;
}

bool same_control(struct region *r, const struct stmt *a, const struct stmt *b)
{
    if (a->kind != b->kind || a->var != b->var || a->step != b->step)
        return false;
    if (a->kind == STMT_FOR)
        return same_value(r, a->first, b->first) && same_value(r, a->last, b->last);
    return a->kind != STMT_IF || same_value(r, a->value, b->value);
}

bool is_in_second_arm(const struct stmt *s)
{
    return list_around(s) == &s->parent->otherwise;
}

/* The matched loop or branch around INSIDE, with the counters that USE gives it. */
static struct stmt control_in_use(struct region *r, const struct use *use,
                                  const struct stmt *inside)
{
    struct stmt control = *inside->parent;
    control.body = control.otherwise = control.next = NULL;
    stmts_map_exprs(r, &control, rename_counter, (void *)use);
    if (control.var)
        control.var = rename_counter(r, expr_var(r, control.var), (void *)use)->var;
    return control;
}

/* TESTED is a bound or the test of CONTROL, or null. */
static void check_hoisting(struct builder *b, const struct stmt *control, struct expr *tested,
                           bool is_hoisted)
{
    const char *what = control->kind == STMT_IF ? "the test" : "a bound of the loop";
    if (tested && is_changed_in_match(b->m, tested))
        give_up(b, "the matched code may change %s at line %d, which decides what runs", what,
                control->location.line);
    else if (tested && is_hoisted && expr_may_fault(tested))
        give_up(b, "%s at line %d would be evaluated where the original may not", what,
                control->location.line);
}

static int levels_above(const struct stmt *s, const struct stmt *top)
{
    return s->parent == top ? 0 : 1 + levels_above(s->parent, top);
}

/* Is the control around INSIDE, which is not affine, around P in the result too? */
static bool keeps_control(const struct judge *j, const struct placement *p,
                          const struct stmt *inside)
{
    struct region *r = j->b->r;
    const struct stmt control = control_in_use(r, p->use, inside);
    const int levels = levels_above(inside->parent, j->b->m->run.first->parent);
    for (const struct stmt *s = p->after; s->parent; s = s->parent) {
        if (!same_control(r, &control, s->parent) ||
            is_in_second_arm(s) != is_in_second_arm(inside))
            continue;
        const bool is_hoisted = levels_above(s->parent, NULL) < levels;
        struct expr *const tested[] = {control.first, control.last, control.value};
        for (size_t i = 0; i < COUNT(tested); i++)
            check_hoisting(j->b, &control, tested[i], is_hoisted);
        return true;
    }
    return false;
}

static bool keeps_controls(const struct judge *j, const struct placement *p)
{
    int balance = 0;
    for (const struct stmt *s = p->after->parent; s; s = s->parent)
        balance += !s->is_affine;
    for (const struct stmt *s = p->use->original.first; s->parent != j->b->m->run.first->parent;
         s = s->parent) {
        if (twin_of(j->b->trial, s->parent)->is_affine)
            continue;
        if (!keeps_control(j, p, s))
            return false;
        balance--;
    }
    return !balance;
}

static bool touches(const struct placement *p, const struct array *array)
{
    FOR_EACH_ITEM (struct access, access, p->accesses)
        if (access->array == array)
            return true;
    return false;
}

/* Are the first DEPTH loops around P those around MODEL, and the same as before but for order? */
static bool has_loops_of(const struct judge *j, const struct placement *p,
                         const struct placement *model, int depth)
{
    const struct scope *scope = p->after->scope, *wanted = model->after->scope;
    const int outer = j->top->scope->depth;
    if (scope->depth < depth || wanted->depth < depth)
        return false;
    for (int k = outer; k < depth; k++) {
        const struct expr *counter = p->use->counters.items[k - outer];
        bool is_found = false;
        for (int own = outer; own < depth; own++)
            is_found |= counter->var == scope->loops[own]->var;
        if (!is_found || scope->loops[k] != wanted->loops[k] ||
            !expr_equal(counter, model->use->counters.items[k - outer]))
            return false;
    }
    return true;
}

/* How many loops have a copy of ARRAY for each iteration, before and after.  P touches it. */
static int private_depth(const struct judge *j, const struct placement *p,
                         const struct array *array)
{
    if (!array->private_from)
        return 0;
    const int depth = array->private_from->scope->depth;
    if (run_holds(p->use->original, array->private_from) &&
        run_holds(p->use->original, array->private_to))
        return depth;
    FOR_EACH_ITEM (struct placement, other, j->placements)
        if (touches(other, array) && !has_loops_of(j, other, p, depth))
            return 0;
    return depth;
}

static isl_map *without_inner_loops(isl_map *pairs, enum isl_dim_type side,
                                    const struct access *access, const struct placement *p)
{
    const int depth = p->before->scope->depth;
    return isl_map_project_out(pairs, side, (unsigned)depth,
                               (unsigned)(access->scope->depth - depth));
}

/* SWAPPED has the instances of P and Q that would change places. */
static void check_accesses(const struct judge *j, const struct placement *p,
                           const struct placement *q, isl_map *swapped)
{
    struct builder *b = j->b;
    FOR_EACH_ITEM (struct access, first, p->accesses) {
        const int shared = private_depth(j, p, first->array);
        FOR_EACH_ITEM (struct access, second, q->accesses) {
            isl_map *pairs = b->obstacle || !budget_held(b->r)
                                 ? NULL
                                 : instances_in_conflict(first, second, shared);
            if (!pairs)
                continue;
            pairs = without_inner_loops(pairs, isl_dim_in, first, p);
            pairs = without_inner_loops(pairs, isl_dim_out, second, q);
            if (isl_map_is_disjoint(pairs, swapped) == isl_bool_false)
                give_up(b, "it would break a dependence, as %s",
                        describe_conflict(b->r, first, second));
            isl_map_free(pairs);
        }
    }
}

/* Are P and Q in opposite arms of a branch that is outside all the loops of the result? */
static bool are_alternatives(const struct judge *j, const struct placement *p,
                             const struct placement *q)
{
    for (const struct stmt *s = p->after; s->parent; s = s->parent)
        for (const struct stmt *t = q->after; t->parent; t = t->parent)
            if (s->parent == t->parent && s->scope->depth == j->top->scope->depth &&
                is_in_second_arm(s) != is_in_second_arm(t))
                return true;
    return false;
}

/* Return whether the result runs some instance of Q before one of P that used to come first. */
static bool check_pair(const struct judge *j, const struct placement *p, const struct placement *q)
{
    const int outer = j->top->scope->depth;
    isl_map *swapped = isl_map_reverse(instances_in_order(
        q->after->scope, q->after->number, p->after->scope, p->after->number, outer));
    swapped = isl_map_apply_domain(swapped, isl_map_copy(p->origin));
    swapped = isl_map_apply_range(swapped, isl_map_copy(q->origin));
    swapped =
        isl_map_intersect(swapped, instances_in_order(p->before->scope, p->before->number,
                                                      q->before->scope, q->before->number, outer));
    if (isl_map_is_empty(keep_map(j->b->r, swapped)) != isl_bool_false)
        return false;
    const unsigned errors = p->errors && q->errors ? p->errors | q->errors : 0;
    if (p->fails || q->fails)
        give_up(j->b, "it would move code past a call that ends the program");
    if (p->prints && q->prints)
        give_up(j->b, "it would change the order of the output");
    check_accesses(j, p, q, swapped);
    if (errors & (errors - 1))
        give_up(j->b,
                "it would change which call sets 'errno' last, which -fno-math-errno permits");
    return true;
}

static void number_result(struct region *r, struct stmt *result)
{
    struct stmt *body = r->body;
    r->body = result;
    number_statements(r);
    r->body = body;
}

/* Is the result made of the pattern's own headers, with each statement once and in as many loops?
   Then it can only have been meant as a reordering. */
static bool is_meant_to_reorder(const struct judge *j)
{
    FOR_EACH_ITEM (struct placement, p, j->placements) {
        FOR_EACH_ITEM (struct placement, other, j->placements)
            if (other != p && other->before == p->before)
                return false;
        if (p->before->scope->depth != p->after->scope->depth)
            return false;
    }
    return !j->b->has_own_control;
}

/* Return whether the result is known to swap any instances. */
static bool check_order(const struct judge *j)
{
    bool is_reordered = false;
    FOR_EACH_ITEM (struct placement, p, j->placements)
        FOR_EACH_ITEM (struct placement, q, j->placements)
            is_reordered |= !j->b->obstacle && p->origin && q->origin &&
                            !are_alternatives(j, p, q) && check_pair(j, p, q);
    return is_reordered;
}

enum standing judge_result(struct builder *b, struct stmt *result)
{
    struct judge j = {b, twin_of(b->trial, b->m->run.first), {0}};
    number_result(b->r, result);
    if (b->is_novel || run_any(b->m->run, is_uncovered, b) ||
        !scope_statements(b->r, result, j.top->scope))
        return STANDING_TRUSTED;
    FOR_EACH_ITEM (struct use, use, b->uses)
        list_add(b->r->arena, &j.placements, place(&j, use));
    bool is_exact = true;
    const struct placement *odd = NULL; /* The first that may not run for the same iterations. */
    FOR_EACH_ITEM (struct placement, p, j.placements) {
        is_exact &= keeps_controls(&j, p);
        if (!odd && !(is_exact && runs_each_once(&j, p)))
            odd = p;
    }
    if (!odd)
        return check_order(&j) ? STANDING_REORDERED : STANDING_SAME_ORDER;
    if (is_meant_to_reorder(&j))
        give_up(b, "line %d might not run for the same iterations, as the bounds differ",
                odd->before->location.line);
    else if (!is_exact)
        check_order(&j);
    return STANDING_TRUSTED;
}
