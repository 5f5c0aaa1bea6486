/* splits.c: a team of threads for each point, where the loops of a point may be split.

   The body is cut into steps that every thread reaches, each under a guard.  The team shares out
   each long loop.  All its threads compute the variables that those loops need, and its first does
   the rest.  The entry chooses the size of a team: enough for whole sectors, and more if the points
   are too few to fill a device. */
#include "passes/analysis/model.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"
#include "passes/gpu/teams.h"

enum {
    SECTOR_BITS = 3 /* So many lanes fill a sector with floats. */
};

static const struct location nowhere;

struct step {
    struct stmt *code;
    struct expr *guard;
    struct nest nest; /* Of depth 0 unless CODE is a loop to share out. */
    struct list reductions;
    bool is_for_all; /* And not for the first thread alone. */
};

struct splitter {
    struct region *r;
    struct kernel *kernel;
    struct stmt *block; /* The new body, which declares the variables of all steps. */
    struct list steps;
    struct list
        needed; /* The variables that all threads read in the steps after the one at hand. */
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

/* Return the reduction into VAR, which LOOP assigns; null if it is none. */
static struct reduction *reduction_into(struct region *r, struct stmt *loop, struct var *var)
{
    if (var->array) {
        const bool is_carried = loop->loop && conflicts_in(r, loop, var->array);
        struct reduction *found = is_carried ? reduction_of_var(r, loop, var) : NULL;
        return found && !found->speculated.count ? found : NULL;
    }
    /* It holds an element. */
    struct reduction *reduction = NEW(r->arena, struct reduction);
    *reduction = (struct reduction){.op = OP_VAR, .may_regroup = may_regroup(r, var)};
    list_add(r->arena, &reduction->vars, var);
    const bool is_number = var->type != TYPE_BOOL && var->type != TYPE_POINTER;
    return is_number && !stmt_any(loop, spoils, reduction) && reduction->op != OP_VAR ? reduction
                                                                                      : NULL;
}

static bool add_nest(struct splitter *s, struct stmt *loop, struct expr *guard)
{
    struct region *r = s->r;
    struct step *step = add_step(s, loop, guard);
    struct list assigned = {0};
    stmt_collect_assigned(r, loop, &assigned);
    FOR_EACH_ITEM (struct var, var, assigned) {
        const bool is_new =
            !stmts_declare(loop->body, var) && !reductions_have(step->reductions, var);
        struct reduction *reduction = is_new ? reduction_into(r, loop, var) : NULL;
        if (reduction)
            list_add(r->arena, &step->reductions, reduction);
    }
    if (!may_be_dealt(r, loop, step->reductions))
        return false;
    step->nest = nest_find(r, loop, step->reductions);
    return true;
}

static bool add_steps(struct splitter *s, struct stmt *first, struct expr *guard);

static bool add_branch(struct splitter *s, const struct stmt *branch, struct expr *guard)
{
    struct region *r = s->r;
    struct expr *taken = add_guard(s, expr_and(r, guard, branch->value));
    return add_steps(s, branch->body, taken) &&
           add_steps(s, branch->otherwise, expr_and(r, guard, expr_unary(r, OP_NOT, taken)));
}

static bool add_statement(struct splitter *s, struct stmt *code, struct expr *guard)
{
    if (stmt_jumps_out(code))
        return false;
    if (!stmt_any(code, stmt_is_long_loop, NULL))
        return add_step(s, code, guard) != NULL;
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

/* Return the bits of a team, or null if teams would gain nothing. */
static struct expr *choose_bits(const struct splitter *s, struct var *counter)
{
    struct region *r = s->r;
    const struct nest *main = NULL;
    int by_points = 0, by_lanes = 0, if_shared = 0;
    FOR_EACH_ITEM (struct step, step, s->steps) {
        const struct nest *nest = &step->nest;
        if (!nest->depth)
            continue;
        main = !main || nest->depth > main->depth ? nest : main;
        by_points += sectors_along(r, step->code, counter);
        by_lanes += sectors_along(r, step->code, nest->loops[nest->order[0]]->var);
        if_shared += sectors_along(r, step->code, NULL);
    }
    if (!main)
        return NULL;
    struct expr *length = main->lengths[main->order[0]];
    const bool is_all_pairs =
        s->kernel->rank == 1 && by_points == if_shared && length->op != OP_INTEGER;
    if (by_lanes >= by_points && !is_all_pairs)
        return NULL;

    struct expr *bits = expr_minus(r, expr_index(r, DEVICE_BITS), point_bits(r, s->kernel));
    bits = expr_binary(r, OP_MIN, bits, nest_most_bits(r, main));
    if (!is_all_pairs) {
        struct expr *least =
            bits_between(r, expr_shifted(r, length, -LIGHT_POINT_BITS), SECTOR_BITS, WARP_BITS);
        bits = expr_binary(r, OP_MAX, bits, expr_binary(r, OP_MIN, least, length));
    }
    return expr_once(r, bits_between(r, bits, 0, BLOCK_BITS), "team bits");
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
        if (!reductions_have(step->reductions, var))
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

/* A team without a point merges too, and needs something to start from. */
static void clear_results(const struct splitter *s, const struct step *step)
{
    FOR_EACH_ITEM (struct reduction, reduction, step->reductions)
        FOR_EACH_ITEM (struct var, var, reduction->vars)
            append(s->block, stmt_set(s->r, nowhere, var, expr_zero(s->r, var->type)));
}

static struct stmt *share_out(struct splitter *s, const struct step *step)
{
    struct region *r = s->r;
    const struct partials *partials = team_partials(r, step->reductions, &step->nest);
    struct stmt *results = broadcast(s, step), *block = partials_start(partials);
    give_up_at_nans(r, step->reductions, step->code);
    partials_take_over(partials, step->nest.loops);
    nest_deal(r, &step->nest, s->lane, s->bits);
    append(block, only_if(r, step->guard, step->code));
    stmt_visit_exprs(block, note_needed, s);
    if (!step->reductions.count)
        return block;
    clear_results(s, step);
    append(block, team_merge(r, s->kernel, partials, s->bits));
    append(block, for_leader(r, s->lane, only_if(r, step->guard, partials_finish(partials))));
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

/* Have a block take as many points of the first axis as it has teams.  Return a thread's point. */
static struct expr *group_points(const struct splitter *s)
{
    struct region *r = s->r;
    struct kernel *kernel = s->kernel;
    const struct axis points = kernel->axes[0];
    struct var *group = var_new(r, VAR_COUNTER, TYPE_I64, "group");
    struct expr *teams = expr_minus(r, expr_index(r, BLOCK_BITS), s->bits);
    struct expr *last =
        expr_binary(r, OP_SHIFT_RIGHT, expr_minus(r, points.last, points.first), teams);
    kernel->axes[0] =
        (struct axis){.low = group, .high = group, .first = expr_index(r, 0), .last = last};
    for (int d = 0; d < kernel->rank; d++)
        kernel->axes[d].size = 1;
    struct expr *team = expr_binary(r, OP_SHIFT_RIGHT, thread_place(r, kernel, 0), s->bits);
    struct expr *before = expr_binary(r, OP_MULTIPLY, expr_var(r, group), count_of(r, teams));
    return expr_plus(r, points.first, expr_plus(r, before, team));
}

static bool is_private_storage(const struct expr *e, const void *data)
{
    (void)data;
    return (e->var && e->var->kind == VAR_STORAGE) ||
           (e->access && e->access->array->kind == ARRAY_STORAGE);
}

static bool needs_one_thread(const struct stmt *s, const void *data)
{
    return stmt_is_deferred(s) || stmt_any_expr(s, is_private_storage, data);
}

bool split_points(struct region *r, struct kernel *kernel)
{
    struct kernel trial = *kernel;
    struct splitter s = {.r = r, .kernel = &trial, .block = stmt_block(r, NULL)};
    const struct point point = point_of(r, kernel);
    struct expr *is_inside = expr_at_most(r, expr_var(r, point.at[0]), kernel->axes[0].last);
    struct expr *exists = add_guard(&s, expr_and(r, is_inside, point.exists));
    if (stmts_any(point.body, needs_one_thread, NULL) ||
        !add_steps(&s, stmts_copy(r, point.body), exists))
        return false;
    s.bits = choose_bits(&s, point.at[0]);
    if (!s.bits)
        return false;

    make_blockwise(r, &trial, 1 << BLOCK_BITS, 1);
    s.lane = block_value(r, s.block, "lane", low_bits(r, thread_place(r, &trial, 0), s.bits));
    struct expr *own = block_value(r, s.block, point.at[0]->name, group_points(&s));
    struct stmt *code = join_steps(&s);
    if (!code || shared_room(&trial) < SHARED_BYTES - BLOCK_BYTES)
        return false;
    stmts_replace(r, code, point.at[0], own);
    append(s.block, code);
    trial.body = s.block;
    *kernel = trial;
    return true;
}
