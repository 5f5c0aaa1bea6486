/* tiles.c: blocks that work on windows of their arrays.

   An array gets a window if a warp's accesses to it would be scattered, as in a transpose or an
   array of structures, or if neighbouring points share most of their loads, as in a filter. */
#include <stdlib.h>

#include "passes/analysis/affine.h"
#include "passes/analysis/context.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"
#include "passes/gpu/windows.h"
#include "passes/transform/generate.h"

enum {
    THREADS = 256,
    MOST_TURNS = 4,      /* How many points a thread takes, one after another. */
    USUAL_BYTES = 16384, /* With more for a block, a multiprocessor holds too few threads. */
    LEAST_ROOM = 4096,   /* For a window whose size depends on parameters. */
    /* The distinct loads that repay a window: of narrow elements, and of others along one axis. */
    NARROW_LOADS = 3,
    LINE_LOADS = 5
};

/* How the points of a kernel reach an array. */
struct usage {
    struct array *array;
    struct list places; /* struct expr: one access for each distinct index. */
    int64_t step;       /* From one thread to the next, where that is a few elements. */
    int across;         /* An axis along which it is contiguous, if x is not one; or 0. */
    bool slides;        /* A loop takes each point over what its neighbours reach too. */
    bool has_own_row;   /* A loop takes it along a row that its neighbours are far from. */
};

struct tiler {
    struct region *r;
    const struct origin *origin;
    struct point point;
    int rank;
    struct list usages, loops;
    int second; /* The axis beside x that a block spans; 0 if there is only x. */
};

static bool has_var(const struct expr *e, const void *var)
{
    return expr_uses(e, var);
}

static int counters_in(const struct access *access, struct poly subscript)
{
    int count = 0;
    for (int k = 0; k < access->scope->depth; k++)
        count += poly_any_atom(subscript, has_var, access->scope->loops[k]->var);
    return count;
}

static bool slides(const struct tiler *t, const struct expr *e)
{
    const struct access *access = e->access;
    const struct var *x = t->point.at[0];
    bool is_in_loop = false, has_sum = false;
    FOR_EACH_ITEM (struct stmt, loop, t->loops) {
        is_in_loop |= expr_uses(e, loop->var) && expr_uses(e, x);
        if (expr_uses(e, loop->var) && expr_uses(loop->first, x) && expr_uses(loop->last, x))
            return !access->is_store;
    }
    for (int d = 0; access->scope && d < access->array->rank; d++)
        has_sum |= counters_in(access, access->subscripts[d]) > 1;
    return is_in_loop && has_sum && !access->is_store;
}

static struct usage *usage_of(struct tiler *t, struct array *array)
{
    FOR_EACH_ITEM (struct usage, usage, t->usages)
        if (usage->array == array)
            return usage;
    struct usage *usage = NEW(t->r->arena, struct usage);
    *usage = (struct usage){.array = array, .step = 1};
    list_add(t->r->arena, &t->usages, usage);
    return usage;
}

static void note_access(struct expr *e, void *data)
{
    struct tiler *t = data;
    struct region *r = t->r;
    struct var *x = t->point.at[0];
    if (e->op != OP_LOAD || e->access->array->kind != ARRAY_MEMORY ||
        (!expr_uses(e, x) && !slides(t, e)))
        return;
    struct usage *usage = usage_of(t, e->access->array);
    bool is_new = true;
    FOR_EACH_ITEM (struct expr, place, usage->places)
        is_new &= !expr_same_value(place, e);
    if (is_new)
        list_add(r->arena, &usage->places, e);
    usage->slides |= slides(t, e);

    const int64_t step = llabs(element_step(r, e, x));
    if (step > 1 && step * usage->array->unit <= SHORT_ROW_BYTES)
        usage->step = step;
    for (int d = 1; d < t->rank && step * usage->array->unit > SHORT_ROW_BYTES; d++)
        if (element_step(r, e, t->point.at[d]) && stays_near(r, e, t->point.at[d]))
            usage->across = d;
    FOR_EACH_ITEM (struct stmt, loop, t->loops)
        usage->has_own_row |= t->rank == 1 && step * usage->array->unit > SHORT_ROW_BYTES &&
                              llabs(element_step(r, e, loop->var)) == 1;
}

static void note_loop(struct stmt *s, void *data)
{
    struct tiler *t = data;
    if (s->kind == STMT_FOR)
        list_add(t->r->arena, &t->loops, s);
}

/* Do the points reach most members of one structure each? */
static bool fills_structures(const struct tiler *t, const struct usage *usage)
{
    const struct expr *first = usage->places.items[0];
    FOR_EACH_ITEM (struct stmt, loop, t->loops)
        if (expr_uses(first, loop->var))
            return true;
    FOR_EACH_ITEM (struct expr, place, usage->places)
        if (poly_degree(elements_between(t->r, first, place)) > 0)
            return false;
    return (int64_t)2 * usage->places.count > usage->step;
}

/* Stencils of wider elements over several axes go better through registers. */
static bool wants_window(const struct tiler *t, const struct usage *usage)
{
    const int count = usage->places.count;
    if (usage->slides || usage->has_own_row || (usage->array->unit < 4 && count >= NARROW_LOADS))
        return true;
    if (usage->step > 1)
        return fills_structures(t, usage);
    return usage->across ? usage->across == t->second : t->rank == 1 && count >= LINE_LOADS;
}

/* Take CONTEXT, and return it with what a block knows of the corners of AXIS. */
static isl_set *with_corners(struct region *r, isl_set *context, const struct axis *axis)
{
    isl_set *all = isl_set_universe(isl_space_params_alloc(r->analysis->ctx, 0));
    isl_pw_aff *low = isl_pw_aff_param_on_domain_id(isl_set_copy(all), var_id(r, axis->low));
    isl_pw_aff *span =
        isl_pw_aff_sub(isl_pw_aff_param_on_domain_id(all, var_id(r, axis->high)), low);
    context = isl_set_intersect(context, isl_pw_aff_nonneg_set(isl_pw_aff_copy(span)));
    isl_val *most = isl_val_int_from_si(r->analysis->ctx, axis->size - 1);
    return isl_set_intersect(
        context, isl_pw_aff_nonneg_set(isl_pw_aff_add_constant_val(isl_pw_aff_neg(span), most)));
}

static struct block_work work_of(const struct tiler *t, const struct kernel *kernel)
{
    struct region *r = t->r;
    isl_union_set *instances = isl_union_set_copy(t->origin->site->instances);
    isl_set *context = isl_set_copy(t->origin->site->context);
    for (int d = 0; d < kernel->rank; d++) {
        const struct axis *axis = &kernel->axes[d];
        isl_multi_union_pw_aff *time =
            isl_multi_union_pw_aff_from_union_map(isl_union_map_copy(t->origin->times[d]));
        instances = instances_between(r, instances, isl_multi_union_pw_aff_get_at(time, 0),
                                      axis->low, axis->high);
        isl_multi_union_pw_aff_free(time);
        context = isl_set_intersect(with_corners(r, context, axis), axis_range(r, axis, axis->low));
        context = isl_set_intersect(context, axis_range(r, axis, axis->high));
    }
    return (struct block_work){kernel->statements, keep_union_set(r, instances),
                               keep_set(r, context)};
}

static void shape_blocks(const struct tiler *t, struct kernel *kernel, int turns)
{
    const int width = t->second ? WARP : THREADS;
    make_blockwise(t->r, kernel, width, THREADS / width);
    for (int d = 0; d < kernel->rank; d++) {
        const int threads = d == 0 ? width : d == t->second ? THREADS / width : 1;
        widen_axis(t->r, &kernel->axes[d], (int64_t)threads * (d == t->second ? turns : 1));
    }
}

/* The windows that fit together. */
struct choice {
    struct list windows;
    int64_t fixed_bytes;
    int open_count; /* Of those whose size depends on parameters. */
    bool lacks_some;
};

static struct choice choose_windows(const struct tiler *t, const struct kernel *kernel,
                                    int64_t room)
{
    struct region *r = t->r;
    const struct block_work work = work_of(t, kernel);
    struct choice choice = {0};
    FOR_EACH_ITEM (struct usage, usage, t->usages) {
        struct window *window =
            wants_window(t, usage) ? window_find(r, &work, usage->array, usage->step) : NULL;
        const int64_t bytes = window ? window_bytes(r, window) : 0;
        if (!window || (!bytes && !usage->slides && !usage->has_own_row))
            continue;
        const int64_t taken = choice.fixed_bytes + (int64_t)choice.open_count * LEAST_ROOM;
        if (taken + (bytes ? bytes : LEAST_ROOM) + WIDEST_MOVE > room) {
            choice.lacks_some = true;
            continue;
        }
        list_add(r->arena, &choice.windows, window);
        choice.fixed_bytes += bytes + WIDEST_MOVE;
        choice.open_count += !bytes;
    }
    return choice;
}

/* Have each thread run BODY for its points. */
static struct stmt *for_points(const struct tiler *t, const struct kernel *kernel,
                               struct stmt *body)
{
    struct region *r = t->r;
    const struct axis *axis = &kernel->axes[t->second];
    const int side = t->second > 0;
    struct expr *first = expr_plus(r, expr_var(r, axis->low), thread_place(r, kernel, side));
    struct stmt *loop = stmt_for(r, t->point.at[t->second], first, expr_var(r, axis->high), body);
    loop->step = kernel->block[side];
    if (!side)
        return loop;
    struct stmt *block = stmt_block(r, NULL);
    append(block,
           at_place(r, block, kernel->axes, t->point.at[0], thread_place(r, kernel, 0), loop));
    return block;
}

static struct stmt *move_all(struct region *r, const struct kernel *kernel, struct list windows,
                             enum direction way)
{
    struct stmt *moves = NULL;
    FOR_EACH_ITEM (struct window, window, windows)
        moves = stmts_join(moves, window_move(r, window, kernel, way));
    return moves ? stmts_join(moves, barrier(r)) : NULL;
}

static void build(const struct tiler *t, struct kernel *kernel, struct choice choice)
{
    struct region *r = t->r;
    struct stmt *block = stmt_block(r, NULL);
    struct expr *fits = expr_integer(r, TYPE_BOOL, 1);
    const int64_t share =
        choice.open_count ? (BLOCK_BYTES - choice.fixed_bytes) / choice.open_count : 0;
    FOR_EACH_ITEM (struct window, window, choice.windows)
        fits = expr_and(
            r, fits,
            window_place(r, window, kernel, share < USUAL_BYTES ? share : USUAL_BYTES, block));

    struct stmt *body = generate_rewritten(r, isl_schedule_copy(t->origin->schedule),
                                           t->origin->context, use_windows, &choice.windows);
    hold_elements(r, &body);
    struct stmt *staged =
        stmts_join(move_all(r, kernel, choice.windows, INWARDS), for_points(t, kernel, body));
    stmts_join(staged, stmts_join(barrier(r), move_all(r, kernel, choice.windows, OUTWARDS)));
    append(block, choice.open_count ? stmt_if(r, nowhere, fits, staged,
                                              for_points(t, kernel, stmts_copy(r, kernel->body)))
                                    : staged);
    kernel->body = block;
}

bool stage_windows(struct region *r, const struct origin *origin, struct kernel *kernel)
{
    struct tiler t = {r, origin, point_of(r, kernel), kernel->rank, .second = kernel->rank > 1};
    stmts_visit(kernel->body, note_loop, &t);
    stmts_visit_exprs(kernel->body, note_access, &t);
    bool is_wanted = false;
    int turns = MOST_TURNS;
    FOR_EACH_ITEM (struct usage, usage, t.usages)
        t.second = usage->across ? usage->across : t.second;
    FOR_EACH_ITEM (struct usage, usage, t.usages) {
        is_wanted |= wants_window(&t, usage);
        turns = usage->has_own_row ? 1 : turns;
    }

    struct kernel tiled = *kernel;
    struct choice choice = {.lacks_some = is_wanted};
    for (; turns && choice.lacks_some; turns /= MOST_TURNS) {
        budget_renew(r);
        tiled = *kernel;
        shape_blocks(&t, &tiled, turns);
        choice = choose_windows(&t, &tiled, turns > 1 && !t.second ? USUAL_BYTES : BLOCK_BYTES);
    }
    if (choice.windows.count && budget_held(r))
        build(&t, &tiled, choice);
    const bool is_done = choice.windows.count && budget_held(r);
    if (is_done)
        *kernel = tiled;
    if (is_wanted)
        budget_renew(r);
    return is_done;
}
