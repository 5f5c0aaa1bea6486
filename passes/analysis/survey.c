#include "passes/analysis/survey.h"

#include "passes/analysis/footprint.h"
#include "passes/analysis/slice.h"
#include "passes/analysis/streams.h"
#include "passes/transform/work.h"

struct survey *survey_new(struct region *r, const char *failure)
{
    struct survey *survey = NEW(r->arena, struct survey);
    survey->failure = failure;
    survey->first_part = var_new(r, VAR_COUNTER, TYPE_I64, "first part");
    survey->last_part = var_new(r, VAR_COUNTER, TYPE_I64, "last part");
    return survey;
}

struct finding *survey_add_finding(struct region *r, struct survey *survey, enum op op,
                                   enum type type, const char *name)
{
    struct finding *finding = NEW(r->arena, struct finding);
    *finding = (struct finding){op, var_new(r, VAR_LOCAL, type, name),
                                var_new(r, VAR_DERIVED, TYPE_I64, name)};
    finding->value->survey = survey;
    list_add(r->arena, &survey->findings, finding);
    return finding;
}

struct stmt *finding_probe(struct region *r, const struct finding *finding, struct expr *value)
{
    return stmt_set(r, nowhere, finding->own,
                    expr_binary(r, finding->op, expr_var(r, finding->own),
                                expr_convert(r, finding->own->type, value)));
}

int last_survey_in(const struct expr *e)
{
    int last = e->var && e->var->survey ? e->var->survey->number : 0;
    if (e->var && e->var->definition)
        return last_survey_in(e->var->definition);
    for (int i = 0; i < e->arity; i++) {
        const int own = last_survey_in(e->args[i]);
        last = own > last ? own : last;
    }
    return last;
}

bool is_known_before(const struct array *array, int number)
{
    const struct span span = array->footprint->touched;
    return last_survey_in(span.begin) < number && last_survey_in(span.end) < number;
}

struct sweep {
    struct region *r;
    struct survey *survey;
    struct stmt *whole;
};

/* The locals of the sweep that LOOP assigns.  Findings are not among them. */
static struct list locals_of(const struct sweep *sweep, struct stmt *loop)
{
    struct list assigned = {0}, locals = {0};
    stmt_collect_assigned(sweep->r, loop, &assigned);
    FOR_EACH_ITEM (struct var, var, assigned)
        if (list_find(&sweep->whole->locals, var) >= 0)
            list_add(sweep->r->arena, &locals, var);
    return locals;
}

/* Does no iteration of LOOP depend on those before it? */
static bool has_free_iterations(const struct sweep *sweep, struct stmt *loop)
{
    const struct list locals = locals_of(sweep, loop);
    FOR_EACH_ITEM (struct var, var, locals)
        if (is_exposed(loop->body, NULL, var))
            return false;
    return loop->kind == STMT_FOR && !stmt_jumps_out(loop) && !stmts_jump_to(loop->body, loop);
}

static bool is_probe(const struct sweep *sweep, const struct stmt *s)
{
    return stmt_assigned(s) && list_find(&sweep->whole->locals, stmt_assigned(s)) < 0;
}

/* Those of PROBES whose values S does not change. */
static struct list unchanged_by(const struct sweep *sweep, struct list probes, struct stmt *s)
{
    const struct list locals = locals_of(sweep, s);
    struct list kept = {0};
    FOR_EACH_ITEM (struct stmt, probe, probes) {
        bool is_changed = false;
        FOR_EACH_ITEM (struct var, var, locals)
            is_changed |= expr_uses(probe->value, var);
        if (!is_changed)
            list_add(sweep->r->arena, &kept, probe);
    }
    return kept;
}

/* Remove the probes that say what one of MADE, which have run, has said. */
static void remove_repeats(const struct sweep *sweep, struct stmt **at, struct list made)
{
    while (*at) {
        struct stmt *s = *at;
        made = unchanged_by(sweep, made, s);
        remove_repeats(sweep, &s->body, made);
        remove_repeats(sweep, &s->otherwise, made);
        bool is_needless = s->kind == STMT_IF && !s->body && !s->otherwise;
        FOR_EACH_ITEM (struct stmt, probe, made)
            is_needless |= is_probe(sweep, s) && expr_same_value(probe->value, s->value);
        if (is_probe(sweep, s))
            list_add(sweep->r->arena, &made, s);
        if (is_needless)
            *at = s->next;
        else
            at = &s->next;
    }
}

static bool is_linear(const struct sweep *sweep, struct stmt *loop, struct expr *e)
{
    const struct list locals = locals_of(sweep, loop);
    FOR_EACH_ITEM (struct var, var, locals)
        if (expr_uses(e, var))
            return false;
    return !poly_is_nonlinear_in(
        poly_modular(sweep->r, expr_convert(sweep->r, TYPE_I64, e), NULL, NULL), loop->var);
}

/* Is S a probe whose extremes are at the ends of LOOP? */
static bool is_linear_probe(const struct sweep *sweep, struct stmt *loop, const struct stmt *s)
{
    return is_probe(sweep, s) && is_linear(sweep, loop, s->value->args[1]);
}

/* Narrow RANGE, a copy of LOOP, to the iterations in which TEST holds, if it compares the counter
   with something that they share. */
static bool narrow_by(const struct sweep *sweep, struct stmt *loop, struct stmt *range,
                      const struct expr *test)
{
    struct region *r = sweep->r;
    if (test->op < OP_LESS || test->op > OP_GREATER_EQUAL || loop->step != 1 ||
        !type_holds(TYPE_I32, test->args[0]->type) || !is_linear(sweep, loop, test->args[0]) ||
        !is_linear(sweep, loop, test->args[1]))
        return false;
    const bool is_less = test->op == OP_LESS || test->op == OP_LESS_EQUAL;
    struct expr *slack = expr_binary(r, OP_SUBTRACT, expr_convert(r, TYPE_I64, test->args[is_less]),
                                     expr_convert(r, TYPE_I64, test->args[!is_less]));
    const struct poly spare =
        poly_subtract(r, poly_modular(r, slack, NULL, NULL),
                      poly_constant(r, test->op == OP_LESS || test->op == OP_GREATER));
    struct expr *counter = expr_var(r, loop->var);
    const struct poly slope = poly_coefficient(r, spare, counter);
    if (poly_degree(slope) > 0 || poly_content(slope) != 1)
        return false;
    const int64_t sign = poly_constant_part(slope);
    struct expr *limit =
        poly_to_expr(r, poly_subtract(r, poly_atom(r, counter), poly_scale(r, spare, sign)));
    struct expr **end = sign > 0 ? &range->first : &range->last;
    *end = expr_binary(r, sign > 0 ? OP_MAX : OP_MIN, *end, limit);
    return true;
}

/* Return the iterations of LOOP in which S runs linear probes and nothing else, with those for a
   body; or null. */
static struct stmt *guarded_range(const struct sweep *sweep, struct stmt *loop,
                                  const struct stmt *s)
{
    if (s->kind != STMT_IF || s->otherwise)
        return NULL;
    FOR_EACH_STMT (probe, s->body)
        if (!is_linear_probe(sweep, loop, probe))
            return NULL;
    struct stmt *range = stmt_for(sweep->r, loop->var, loop->first, loop->last, s->body);
    return narrow_by(sweep, loop, range, s->value) ? range : NULL;
}

static struct stmt *probe_at(struct region *r, const struct stmt *probe, struct var *counter,
                             struct expr *value)
{
    return stmt_assign(r, probe->location, probe->target,
                       expr_replace(r, probe->value, counter, value));
}

/* Return what does the work of LOOP in fewer iterations. */
static struct stmt *shortened(const struct sweep *sweep, struct stmt *loop)
{
    struct region *r = sweep->r;
    struct expr *runs = loop_runs(r, loop);
    if (!stmts_use(loop->body, loop->var))
        return stmt_if(r, loop->location, runs, loop->body, NULL);

    struct stmt *ends = NULL;
    for (struct stmt **at = &loop->body; *at;) {
        struct stmt *range = guarded_range(sweep, loop, *at);
        if (range) {
            ends = stmts_join(shortened(sweep, range), ends);
        } else if (is_linear_probe(sweep, loop, *at)) {
            ends = stmts_join(probe_at(r, *at, loop->var, loop->first),
                              stmts_join(probe_at(r, *at, loop->var, loop->last), ends));
        } else {
            at = &(*at)->next;
            continue;
        }
        *at = (*at)->next;
    }
    return stmts_join(ends ? stmt_if(r, loop->location, runs, ends, NULL) : NULL,
                      loop->body ? loop : NULL);
}

static struct stmt *shorten_loops(const struct sweep *sweep, struct stmt *s)
{
    if (!s)
        return NULL;
    struct stmt *rest = shorten_loops(sweep, s->next);
    s->next = NULL;
    s->body = shorten_loops(sweep, s->body);
    s->otherwise = shorten_loops(sweep, s->otherwise);
    const bool is_free = s->kind == STMT_FOR && has_free_iterations(sweep, s);
    return stmts_join(is_free ? shortened(sweep, s) : s, rest);
}

static bool can_be_cut(const struct sweep *sweep, struct stmt *loop)
{
    struct region *r = sweep->r;
    int *all = NEW_ARRAY(r->arena, int, r->vars.count);
    int *inside = NEW_ARRAY(r->arena, int, r->vars.count);
    stmts_count_reads(sweep->whole, all);
    stmts_count_reads(loop->body, inside);
    const struct list locals = locals_of(sweep, loop);
    FOR_EACH_ITEM (struct var, var, locals)
        if (all[var->id] != inside[var->id])
            return false;
    return has_free_iterations(sweep, loop);
}

struct renaming {
    struct var *old, *new;
};

static struct expr *renamed(struct region *r, struct expr *e, void *data)
{
    const struct renaming *renaming = data;
    return e->var == renaming->old ? expr_var(r, renaming->new) : e;
}

static void give_own_locals(const struct sweep *sweep, struct stmt *code)
{
    struct region *r = sweep->r;
    const struct list locals = locals_of(sweep, code);
    FOR_EACH_ITEM (struct var, var, locals) {
        struct renaming renaming = {var, var_new(r, VAR_LOCAL, var->type, var->name)};
        list_add(r->arena, &sweep->whole->locals, renaming.new);
        stmts_map_exprs(r, code, renamed, &renaming);
    }
}

/* Does INNER, a statement in the body of ROWS, use only locals that it assigns itself? */
static bool stands_alone(const struct sweep *sweep, struct stmt *rows, struct stmt *inner)
{
    const struct list own = locals_of(sweep, inner), all = locals_of(sweep, rows);
    FOR_EACH_ITEM (struct var, var, all)
        if (list_find(&own, var) < 0 && stmts_use(stmt_copy(sweep->r, inner), var))
            return false;
    return can_be_cut(sweep, inner);
}

static void join_all_rows(const struct sweep *sweep, struct stmt **list)
{
    for (struct stmt *rows; (rows = *list); list = &rows->next) {
        join_all_rows(sweep, &rows->body);
        join_all_rows(sweep, &rows->otherwise);
        if (rows->kind != STMT_FOR || !stmts_use(rows->body, rows->var) ||
            !has_free_iterations(sweep, rows))
            continue;
        FOR_EACH_STMT (s, rows->body) {
            struct stmt *all = s->kind == STMT_FOR && stands_alone(sweep, rows, s)
                                   ? join_rows(sweep->r, rows, s)
                                   : NULL;
            if (all)
                give_own_locals(sweep, all);
            *list = stmts_join(all, *list);
        }
    }
}

static void collect_outermost_loops(struct region *r, struct stmt *first, struct list *loops)
{
    FOR_EACH_STMT (s, first) {
        if (stmt_is_loop(s)) {
            list_add(r->arena, loops, s);
        } else {
            collect_outermost_loops(r, s->body, loops);
            collect_outermost_loops(r, s->otherwise, loops);
        }
    }
}

static bool moves_with(const struct expr *e, const void *counter)
{
    if (e->op != OP_LOAD || e->access->array->kind != ARRAY_MEMORY)
        return false;
    for (int i = 0; i < e->access->offset.count; i++) {
        const struct term *term = &e->access->offset.terms[i];
        if (term->degree == 1 && term->atoms[0]->var == counter)
            return true;
    }
    return false;
}

/* Could the loop S go on for very long, given values that the original would not see?  One that
   walks through memory soon meets its end. */
static bool may_run_away(const struct stmt *s, const void *data)
{
    (void)data;
    if (s->kind != STMT_FOR || s->is_affine || loop_is_short(s))
        return s->kind == STMT_LOOP;
    FOR_EACH_STMT (inner, s->body)
        if (inner->value && expr_any(inner->value, moves_with, s->var))
            return false;
    return true;
}

static bool may_run_away_blindly(const struct stmt *s, const void *data)
{
    return s->is_blind && may_run_away(s, data);
}

bool survey_may_run_away(const struct survey *survey)
{
    FOR_EACH_ITEM (struct stmt, sweep, survey->sweeps)
        if (stmt_any(sweep, may_run_away, NULL))
            return true;
    return false;
}

bool survey_add_sweep(struct region *r, struct survey *survey, struct list accesses,
                      probe_builder *build, void *data)
{
    const struct sweep sweep = {r, survey, slice_region(r, accesses, build, data)};
    if (!sweep.whole)
        return false;
    remove_repeats(&sweep, &sweep.whole->body, (struct list){0});
    join_all_rows(&sweep, &sweep.whole->body);
    sweep.whole->body = shorten_loops(&sweep, sweep.whole->body);
    list_add(r->arena, &survey->sweeps, sweep.whole);
    /* Nor would the original run what comes after a failure. */
    bool may_fail = false;
    FOR_EACH_STMT (s, r->body)
        may_fail |= stmt_may_fail(s);
    return !stmt_any(sweep.whole, may_fail ? may_run_away : may_run_away_blindly, NULL);
}

static void cut_sweep(const struct sweep *sweep)
{
    struct region *r = sweep->r;
    struct survey *survey = sweep->survey;
    struct list loops = {0};
    collect_outermost_loops(r, sweep->whole, &loops);
    FOR_EACH_ITEM (struct stmt, loop, loops) {
        if (can_be_cut(sweep, loop))
            loop_cut(r, loop, expr_var(r, survey->first_part), expr_var(r, survey->last_part),
                     expr_index(r, SURVEY_PARTS));
        else
            survey->is_serial = true;
    }
}

static bool is_real_product(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_MULTIPLY && type_is_float(e->type);
}

void survey_adopt(struct region *r, struct survey *survey)
{
    list_add(r->arena, &r->analysis->surveys, survey);
    survey->number = r->analysis->surveys.count;
    survey->work = expr_real(r, TYPE_F64, 0);
    FOR_EACH_ITEM (struct stmt, whole, survey->sweeps) {
        survey->work = expr_binary(r, OP_ADD, survey->work, work_of(r, whole));
        if (r->options.is_port) /* Its sweeps run on one thread, and probe nothing. */
            continue;
        cut_sweep(&(struct sweep){r, survey, whole});
        probe_ahead(r, &whole->body);
        /* Kernels must round their subscripts as the survey does. */
        r->options.may_fuse &= !stmt_any_expr(whole, is_real_product, NULL);
    }
}
