/* splits.c: the body is cut into steps that every thread reaches, each under a guard.

   The team shares out each long loop.  All its threads compute the variables that those loops need,
   and its first does the rest.  The entry chooses the size of a team: enough for whole sectors, and
   more if the points are too few to fill a device. */
#include "passes/gpu/splits.h"

#include "passes/analysis/model.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"
#include "passes/transform/unroll.h"

enum {
    SECTOR_BITS = 3,   /* So many lanes fill a sector with floats. */
    IN_ORDER_BITS = 4, /* With more, a team would mostly wait for its first thread to add. */
    IN_ORDER_DEVICE_BITS = DEVICE_BITS - 2 /* Barriers only pay on a device that is mostly idle. */
};

struct step {
    struct stmt *code;
    struct expr *guard;
    struct nest nest;       /* Of depth 0 unless CODE is a loop to share out. */
    struct list reductions; /* Those that may be split. */
    struct list sums;       /* Floating ones that must keep their order. */
    bool is_for_all;        /* And not for the first thread alone. */
};

struct splitter {
    struct region *r;
    struct kernel *kernel;
    struct stmt *block; /* The new body, which declares the variables of all steps. */
    struct list steps;
    struct var *point;
    struct list needed; /* The variables that all threads read after the step at hand. */
    struct expr *bits, *lane;
};

static struct step *add_step(struct splitter *s, struct stmt *code, struct expr *guard)
{
    struct step *step = NEW(s->r->arena, struct step);
    *step = (struct step){.code = code, .guard = guard};
    list_add(s->r->arena, &s->steps, step);
    return step;
}

static struct expr *add_guard(struct splitter *s, struct expr *condition)
{
    struct region *r = s->r;
    struct var *var = var_new(r, VAR_LOCAL, TYPE_BOOL, "runs");
    list_add(r->arena, &s->block->locals, var);
    add_step(s, stmt_set(r, nowhere, var, condition), expr_integer(r, TYPE_BOOL, 1));
    return expr_var(r, var);
}

/* Does S use the variable of REDUCTION for anything but to accumulate into it? */
static bool spoils(const struct stmt *s, const void *data)
{
    struct reduction *reduction = (struct reduction *)data;
    const struct var *var = reduction->vars.items[0];
    return stmt_assigned(s) == var ? !is_accumulated(reduction, s->value) : stmt_reads(s, var);
}

/* Respell "a > b ? a : b" of integers as an operator, which can accumulate. */
static struct expr *as_extreme(struct region *r, struct expr *e, void *data)
{
    (void)data;
    const struct expr *test = e->op == OP_SELECT ? e->args[0] : NULL;
    if (!test || test->op < OP_LESS || test->op > OP_GREATER_EQUAL || type_is_float(e->type))
        return e;
    const bool is_less = test->op == OP_LESS || test->op == OP_LESS_EQUAL;
    for (int side = 0; side < 2; side++)
        if (expr_same_value(test->args[side], e->args[1]) &&
            expr_same_value(test->args[!side], e->args[2]))
            return expr_binary(r, is_less == !side ? OP_MIN : OP_MAX, e->args[1], e->args[2]);
    return e;
}

struct respelling {
    struct region *r;
    const struct var *var;
};

static void respell_extreme(struct stmt *s, void *data)
{
    const struct respelling *respelling = data;
    if (stmt_assigned(s) == respelling->var)
        s->value = expr_map(respelling->r, s->value, as_extreme, NULL);
}

/* Return the reduction into VAR, which LOOP assigns; null if it is none. */
static struct reduction *reduction_into(struct region *r, struct stmt *loop, struct var *var)
{
    if (var->array) {
        const bool is_carried = loop->loop && conflicts_in(r, loop, var->array);
        struct reduction *found = is_carried ? reduction_of_var(r, loop, var) : NULL;
        return found && !found->speculated.count ? found : NULL;
    }
    /* It holds an element, or a partial result of the loop around. */
    stmt_visit(loop, respell_extreme, &(struct respelling){r, var});
    struct reduction *reduction = NEW(r->arena, struct reduction);
    *reduction = (struct reduction){.op = OP_VAR, .may_regroup = may_regroup(r, var)};
    list_add(r->arena, &reduction->vars, var);
    const bool is_number = var->type != TYPE_BOOL && var->type != TYPE_POINTER;
    return is_number && !stmt_any(loop, spoils, reduction) && reduction->op != OP_VAR ? reduction
                                                                                      : NULL;
}

/* Is E the real VAR with at most one term added, whichever way its selections go? */
static bool adds_once(const struct expr *e, const struct var *var)
{
    if (e->op == OP_SELECT)
        return !expr_uses(e->args[0], var) && adds_once(e->args[1], var) &&
               adds_once(e->args[2], var);
    if (e->op != OP_ADD && e->op != OP_SUBTRACT)
        return e->var == var;
    const int side = e->op == OP_ADD && e->args[1]->var == var;
    return e->args[side]->var == var && !expr_uses(e->args[!side], var);
}

/* The most terms that a run of the list FIRST adds to VAR; 2 if it does anything else with it. */
static int count_terms(const struct stmt *first, const struct var *var)
{
    int count = 0;
    for (const struct stmt *s = first; s; s = s->next) {
        const int inside = count_terms(s->body, var), otherwise = count_terms(s->otherwise, var);
        if (stmt_assigned(s) == var)
            count += adds_once(s->value, var) ? 1 : 2;
        else if (stmt_reads(s, var) || (stmt_is_loop(s) && inside))
            return 2;
        count += inside > otherwise ? inside : otherwise;
    }
    return count;
}

/* Return the sum into VAR if each iteration of LOOP has one term of it, and all teams of a block
   take as many turns at those; or null. */
static struct reduction *sum_into(const struct splitter *s, struct stmt *loop, struct var *var)
{
    struct region *r = s->r;
    struct expr *length = loop_length(r, loop);
    if (!type_is_float(var->type) || count_terms(loop->body, var) != 1 ||
        !expr_is_stable(r, length) || expr_may_fault(length) || expr_uses(length, s->point))
        return NULL;
    struct reduction *sum = NEW(r->arena, struct reduction);
    sum->op = OP_ADD;
    list_add(r->arena, &sum->vars, var);
    return sum;
}

/* A variable that outlives the kernel is one for all threads. */
static bool is_in_memory(const struct reduction *reduction)
{
    FOR_EACH_ITEM (struct var, var, reduction->vars)
        if (var->array && array_is_shared(var->array))
            return true;
    return false;
}

/* Small arrays that each iteration of LOOP fills for itself become its variables.  What is left in
   them is lost, which is safe since no step or guard may use a thread's own arrays. */
static void dissolve_scratch(struct region *r, struct stmt *loop)
{
    struct stmt *body = stmts_copy(r, loop->body), independent = *loop;
    independent.role = ROLE_BLOCK;
    if (dissolve_storage(r, &body, NULL, &independent, false))
        loop->body = body;
}

static bool is_outer_storage(const struct expr *e, const void *loop)
{
    return e->access && e->access->array->kind == ARRAY_STORAGE &&
           !is_private_to(e->access->array, loop);
}

static bool add_nest(struct splitter *s, struct stmt *loop, struct expr *guard)
{
    struct region *r = s->r;
    struct step *step = add_step(s, loop, guard);
    struct list assigned = {0}, all = {0};
    dissolve_scratch(r, loop);
    stmt_collect_assigned(r, loop, &assigned);
    FOR_EACH_ITEM (struct var, var, assigned) {
        if (stmts_declare(loop->body, var) || reductions_have(all, var))
            continue;
        struct reduction *split = reduction_into(r, loop, var);
        struct reduction *reduction = split ? split : sum_into(s, loop, var);
        if (!reduction || is_in_memory(reduction))
            continue;
        list_add(r->arena, split ? &step->reductions : &step->sums, reduction);
        list_add(r->arena, &all, reduction);
    }
    if (stmt_any_expr(loop, is_outer_storage, loop) || !may_be_dealt(r, loop, all))
        return false;
    step->nest = step->sums.count ? nest_of_loop(r, loop) : nest_find(r, loop, all);
    return true;
}

static bool is_private_storage(const struct expr *e, const void *data)
{
    (void)data;
    return (e->var && e->var->kind == VAR_STORAGE) ||
           (e->access && e->access->array->kind == ARRAY_STORAGE);
}

static bool add_steps(struct splitter *s, struct stmt *first, struct expr *guard);

static bool add_branch(struct splitter *s, const struct stmt *branch, struct expr *guard)
{
    struct region *r = s->r;
    if (expr_any(branch->value, is_private_storage, NULL))
        return false;
    struct expr *taken = add_guard(s, expr_and(r, guard, branch->value));
    return add_steps(s, branch->body, taken) &&
           add_steps(s, branch->otherwise, expr_and(r, guard, expr_unary(r, OP_NOT, taken)));
}

static bool add_statement(struct splitter *s, struct stmt *code, struct expr *guard)
{
    if (stmt_jumps_out(code))
        return false;
    if (!stmt_any(code, stmt_is_long_loop, NULL))
        return !stmt_any_expr(code, is_private_storage, NULL) && add_step(s, code, guard);
    if (code->kind == STMT_FOR)
        return add_nest(s, code, guard);
    if (code->kind == STMT_IF)
        return add_branch(s, code, guard);
    FOR_EACH_ITEM (struct var, var, code->locals)
        list_add_once(s->r->arena, &s->block->locals, var);
    return code->kind == STMT_BLOCK && add_steps(s, code->body, guard);
}

/* Take apart the list FIRST.  Return false if it has a long loop that cannot be shared out. */
static bool add_steps(struct splitter *s, struct stmt *first, struct expr *guard)
{
    for (struct stmt *code = first, *next; code; code = next) {
        next = code->next;
        code->next = NULL;
        if (!add_statement(s, code, guard))
            return false;
    }
    return true;
}

struct splitter *splitter_new(struct region *r, const struct stmt *body, struct var *point,
                              struct expr *exists)
{
    struct splitter *s = NEW(r->arena, struct splitter);
    *s = (struct splitter){.r = r, .block = stmt_block(r, NULL), .point = point};
    return !stmts_have_deferred(body) && add_steps(s, stmts_copy(r, body), add_guard(s, exists))
               ? s
               : NULL;
}

/* The sectors that a warp needs in all loops, if its lanes differ in this or that. */
struct traffic {
    int by_points, by_iterations, by_nothing;
    const struct nest *deepest;
    bool has_sums, are_sums_costly;
};

static bool is_slow(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_CALL || (e->op == OP_DIVIDE && type_is_float(e->type));
}

static struct traffic traffic_of(const struct splitter *s)
{
    struct traffic t = {0};
    FOR_EACH_ITEM (struct step, step, s->steps) {
        const struct nest *nest = &step->nest;
        if (!nest->depth)
            continue;
        t.deepest = !t.deepest || nest->depth > t.deepest->depth ? nest : t.deepest;
        t.by_points += sectors_along(s->r, step->code, s->point);
        t.by_iterations += sectors_along(s->r, step->code, nest->loops[nest->order[0]]->var);
        t.by_nothing += sectors_along(s->r, step->code, NULL);
        t.has_sums |= step->sums.count > 0;
        t.are_sums_costly |= step->sums.count && stmt_any_expr(step->code, is_slow, NULL);
    }
    return t;
}

bool splitter_is_free(const struct splitter *s)
{
    const struct traffic t = traffic_of(s);
    return t.deepest && !t.has_sums;
}

struct expr *splitter_bits(const struct splitter *s, struct prospects prospects)
{
    struct region *r = s->r;
    const struct traffic t = traffic_of(s);
    if (!t.deepest)
        return NULL;
    struct expr *length = t.deepest->lengths[t.deepest->order[0]];
    const bool has_rows = t.by_iterations < t.by_points && !(t.has_sums && prospects.may_be_staged);
    const bool is_all_pairs = prospects.are_in_line && t.by_points == t.by_nothing &&
                              length->op != OP_INTEGER && t.has_sums == t.are_sums_costly;
    if (!has_rows && !is_all_pairs)
        return NULL;

    struct expr *bits = expr_minus(
        r, expr_index(r, t.has_sums ? IN_ORDER_DEVICE_BITS : DEVICE_BITS), prospects.bits);
    bits = expr_binary(r, OP_MIN, bits, nest_most_bits(r, t.deepest));
    if (has_rows) {
        struct expr *least =
            bits_between(r, expr_shifted(r, length, -LIGHT_POINT_BITS), SECTOR_BITS, WARP_BITS);
        bits = expr_binary(r, OP_MAX, bits, expr_binary(r, OP_MIN, least, length));
    }
    return expr_once(r, bits_between(r, bits, 0, t.has_sums ? IN_ORDER_BITS : BLOCK_BITS),
                     "team bits");
}

static void note_needed(struct expr *e, void *data)
{
    struct splitter *s = data;
    if (e->var && e->var->kind == VAR_LOCAL)
        list_add_once(s->r->arena, &s->needed, e->var);
}

/* Return the code that gives all threads those results of STEP that they need. */
static struct stmt *broadcast(const struct splitter *s, const struct step *step)
{
    struct region *r = s->r;
    struct expr *team = expr_binary(r, OP_SHIFT_RIGHT, thread_place(r, s->kernel, 0), s->bits);
    struct stmt *stores = NULL, *loads = NULL;
    FOR_EACH_ITEM (struct var, var, s->needed) {
        if (!reductions_have(step->reductions, var) && !reductions_have(step->sums, var))
            continue;
        const char *name = arena_printf(r->arena, "%s of team", var->name ? var->name : "t");
        struct array *array = shared_array(r, s->kernel, name, var->type, s->kernel->block[0]);
        stores = stmts_join(
            stores, stmt_assign(r, nowhere, array_element(r, array, team, true), expr_var(r, var)));
        loads = stmts_join(loads, stmt_set(r, nowhere, var, array_element(r, array, team, false)));
    }
    if (!stores)
        return NULL;
    return stmts_join(stmts_join(for_leader(r, s->lane, stores), barrier(r)),
                      stmts_join(loads, barrier(r)));
}

/* A team without a point merges too, and needs something to start from.  Variables from outside the
   body have a value, unless they are the source's own. */
static void clear_results(const struct splitter *s, struct list reductions)
{
    FOR_EACH_ITEM (struct reduction, reduction, reductions)
        FOR_EACH_ITEM (struct var, var, reduction->vars)
            if (var->array || list_find(&s->block->locals, var) >= 0)
                append(s->block, stmt_set(s->r, nowhere, var, expr_zero(s->r, var->type)));
}

/* Return the code with which a team's first thread adds the TERMS of each lane, in order. */
static struct stmt *add_in_order(const struct splitter *s, const struct partials *terms,
                                 struct expr *guard)
{
    struct region *r = s->r;
    const struct list shelves = shared_shelves(r, s->kernel, terms, s->kernel->block[0]);
    struct expr *thread = thread_place(r, s->kernel, 0);
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "lane"), expr_index(r, 0),
                                 expr_shifted(r, count_of(r, s->bits), -1), partials_start(terms));
    append(loop->body,
           partials_merge(terms, shelves, expr_plus(r, thread, expr_var(r, loop->var))));
    append(loop->body, partials_finish(terms));
    struct stmt *code = stmts_join(partials_store(terms, shelves, thread), barrier(r));
    return stmts_join(code,
                      stmts_join(for_leader(r, s->lane, only_if(r, guard, loop)), barrier(r)));
}

/* Each lane adds its term to a negative zero, which leaves any real as it is.  So does a lane that
   has no term to what it is added to. */
static struct stmt *compute_terms(const struct splitter *s, const struct step *step)
{
    struct region *r = s->r;
    struct stmt *loop = step->code, *alone = only_if(r, step->guard, stmt_copy(r, loop));
    const struct partials *terms = partials_new(r, step->sums, 1);
    struct stmt *turns = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "turn"), expr_index(r, 0),
                                  last_turn(r, loop, s->bits), partials_start(terms));
    struct expr *number = number_at_turn(r, turns, s->lane, s->bits);
    partials_take_over(terms, &loop);
    stmts_replace(r, loop->body, loop->var,
                  block_value(r, turns->body, loop->var->name, counter_at(r, loop, number)));
    struct expr *has_term = expr_binary(r, OP_LESS, number, loop_length(r, loop));
    append(turns->body, only_if(r, expr_and(r, step->guard, has_term), loop->body));
    append(turns->body, add_in_order(s, terms, step->guard));
    return stmt_if(r, nowhere, expr_binary(r, OP_EQUAL, s->bits, expr_index(r, 0)), alone, turns);
}

static struct stmt *share_out(struct splitter *s, struct step *step)
{
    struct region *r = s->r;
    const struct partials *partials = team_partials(r, step->reductions, &step->nest);
    struct stmt *results = broadcast(s, step), *block = partials_start(partials);
    give_up_at_nans(r, step->reductions, step->code);
    partials_take_over(partials, step->nest.loops);
    if (step->sums.count) {
        step->code = compute_terms(s, step);
    } else {
        nest_deal(r, &step->nest, s->lane, s->bits);
        step->code = only_if(r, step->guard, step->code);
    }
    append(block, step->code);
    stmt_visit_exprs(block, note_needed, s);
    clear_results(s, step->reductions);
    clear_results(s, step->sums);
    if (step->reductions.count) {
        append(block, team_merge(r, s->kernel, partials, s->bits));
        append(block, for_leader(r, s->lane, only_if(r, step->guard, partials_finish(partials))));
    }
    append(block, results);
    return block;
}

static bool assigns_needed(const struct stmt *code, const void *needed)
{
    return stmt_assigned(code) && list_find(needed, stmt_assigned(code)) >= 0;
}

static bool is_store(const struct expr *e, const void *data)
{
    (void)data;
    return e->access && e->access->is_store && array_is_shared(e->access->array);
}

/* Return the code of STEP, or null if all threads would have to make one store. */
static struct stmt *code_of(struct splitter *s, struct step *step)
{
    struct region *r = s->r;
    expr_visit(step->guard, note_needed, s);
    step->is_for_all = step->nest.depth || stmt_any(step->code, assigns_needed, &s->needed);
    if (step->nest.depth)
        return share_out(s, step);
    if (!step->is_for_all)
        return for_leader(r, s->lane, only_if(r, step->guard, step->code));
    stmt_visit_exprs(step->code, note_needed, s);
    return stmt_any_expr(step->code, is_store, NULL) ? NULL : only_if(r, step->guard, step->code);
}

/* May a thread in STEP meet another in memory in one of the steps LATER? */
static bool needs_barrier(const struct step *step, struct list later)
{
    FOR_EACH_ITEM (struct step, other, later)
        if ((step->is_for_all || other->is_for_all) && stmts_share_stores(step->code, other->code))
            return true;
    return false;
}

/* From the last step to the first, since that shows which variables all threads need. */
static struct stmt *join_steps(struct splitter *s)
{
    struct stmt *rest = NULL;
    struct list later = {0}; /* As far as the next barrier. */
    for (int i = s->steps.count - 1; i >= 0; i--) {
        struct step *step = s->steps.items[i];
        struct stmt *code = code_of(s, step);
        if (!code)
            return NULL;
        if (needs_barrier(step, later)) {
            rest = stmts_join(barrier(s->r), rest);
            later = (struct list){0};
        }
        list_add(s->r->arena, &later, step);
        rest = stmts_join(stmt_block(s->r, code), rest);
    }
    return rest;
}

struct stmt *splitter_code(struct splitter *s, struct kernel *kernel, struct expr *bits,
                           struct expr *value)
{
    struct region *r = s->r;
    const struct list arrays = kernel->block_arrays;
    s->kernel = kernel;
    s->bits = bits;
    s->lane = block_value(r, s->block, "lane", low_bits(r, thread_place(r, kernel, 0), bits));
    value = block_value(r, s->block, s->point->name, value);
    struct stmt *code = join_steps(s);
    if (!code || shared_room(kernel) < SHARED_BYTES - BLOCK_BYTES) {
        kernel->block_arrays = arrays;
        return NULL;
    }
    stmts_replace(r, code, s->point, value);
    append(s->block, code);
    return s->block;
}

/* The bits of the number of points; those of a whole device if they differ between launches. */
static struct expr *point_bits(struct region *r, const struct kernel *kernel)
{
    struct expr *count = expr_real(r, TYPE_F64, 1);
    for (int d = 0; d < kernel->rank; d++) {
        struct expr *length =
            expr_shifted(r, expr_minus(r, kernel->axes[d].last, kernel->axes[d].first), 1);
        if (!expr_is_invariant(r, length))
            return expr_index(r, DEVICE_BITS);
        count = expr_binary(r, OP_MULTIPLY, count, expr_convert(r, TYPE_F64, length));
    }
    return bits_for(r, count);
}

/* Have a block take as many points of the first axis as it has teams.  Return a thread's point. */
static struct expr *group_points(struct region *r, struct kernel *kernel, struct expr *bits)
{
    const struct axis points = kernel->axes[0];
    struct var *group = var_new(r, VAR_COUNTER, TYPE_I64, "group");
    struct expr *teams = expr_minus(r, expr_index(r, BLOCK_BITS), bits);
    struct expr *last =
        expr_binary(r, OP_SHIFT_RIGHT, expr_minus(r, points.last, points.first), teams);
    kernel->axes[0] =
        (struct axis){.low = group, .high = group, .first = expr_index(r, 0), .last = last};
    for (int d = 0; d < kernel->rank; d++)
        kernel->axes[d].size = 1;
    make_blockwise(r, kernel, 1 << BLOCK_BITS, 1);
    struct expr *team = expr_binary(r, OP_SHIFT_RIGHT, thread_place(r, kernel, 0), bits);
    struct expr *before = expr_binary(r, OP_MULTIPLY, expr_var(r, group), count_of(r, teams));
    return expr_plus(r, points.first, expr_plus(r, before, team));
}

bool split_points(struct region *r, struct kernel *kernel)
{
    const struct point point = point_of(r, kernel);
    struct expr *is_inside = expr_at_most(r, expr_var(r, point.at[0]), kernel->axes[0].last);
    struct splitter *s =
        splitter_new(r, point.body, point.at[0], expr_and(r, is_inside, point.exists));
    struct expr *bits =
        s ? splitter_bits(s, (struct prospects){point_bits(r, kernel), kernel->rank == 1, true})
          : NULL;
    if (!bits)
        return false;
    struct kernel trial = *kernel;
    struct expr *own = group_points(r, &trial, bits);
    trial.body = splitter_code(s, &trial, bits, own);
    if (trial.body)
        *kernel = trial;
    return trial.body != NULL;
}
