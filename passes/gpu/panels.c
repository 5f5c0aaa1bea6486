/* panels.c: filling a panel.

   Its loads go to registers before the work on the chunk before.  Whatever is computed from them
   waits until after that work, so that no thread stalls for memory.  A panel that lacks some values
   is filled in one go, with tests. */
#include "passes/gpu/panels.h"

#include "passes/gpu/points.h"
#include "passes/transform/bindings.h"

struct chunks chunks_of(struct region *r, const struct kernel *kernel, const struct stmt *loop,
                        int length)
{
    struct var *number = var_new(r, VAR_COUNTER, TYPE_I64, "chunk");
    number->unroll = 1;
    return (struct chunks){kernel, loop->var, loop->first, loop->last, length, number, {0}};
}

struct expr *chunk_first(struct region *r, const struct chunks *chunks)
{
    return expr_plus(r, chunks->first, expr_times(r, expr_var(r, chunks->number), chunks->length));
}

struct expr *chunk_last(struct region *r, const struct chunks *chunks)
{
    return expr_binary(r, OP_MIN, expr_shifted(r, chunk_first(r, chunks), chunks->length - 1),
                       chunks->last);
}

/* A warp that follows the steps stores a whole chunk for this many points.  With as many spare
   elements after each step, those all fall in different banks. */
static int padding(enum type type, int length)
{
    const int points = BANK_ROW_BYTES / (length * type_size(type));
    return points ? points : 1;
}

int64_t panel_bytes(enum type type, int width, int length)
{
    return (int64_t)2 * length * (width + padding(type, length)) * type_size(type);
}

/* Return E with a variable for each part that is worth fetching ahead. */
static struct expr *take_loads(struct region *r, struct panel *panel, struct var *counter,
                               struct expr *e)
{
    if (!expr_uses(e, counter) || !expr_may_fault(e))
        return e;
    if (op_may_fault(e) || may_skip_operand(e, e->arity - 1)) {
        FOR_EACH_ITEM (struct binding, load, panel->loads)
            if (expr_same_value(load->value, e))
                return expr_var(r, load->var);
        struct var *var = var_new(r, VAR_LOCAL, e->type, NULL);
        return expr_var(r, set_binding(r, &panel->loads, var, e)->var);
    }
    struct expr *args[COUNT(e->args)] = {NULL};
    for (int i = 0; i < e->arity; i++)
        args[i] = take_loads(r, panel, counter, e->args[i]);
    return expr_rebuild(r, e, args);
}

static bool lies_along_steps(struct region *r, const struct panel *panel, struct var *counter)
{
    struct list loads = {0};
    int votes = 0;
    collect_sure_loads(r, stmt_if(r, nowhere, panel->value, NULL, NULL), &loads);
    FOR_EACH_ITEM (struct expr, load, loads)
        votes += stays_near(r, load, counter) - stays_near(r, load, panel->point);
    return votes > 0;
}

static const char *name_of(struct region *r, const struct expr *e, const char *kind)
{
    while (!e->access && e->arity)
        e = e->args[expr_may_fault(e->args[0]) ? 0 : e->arity - 1];
    return e->access ? arena_printf(r->arena, "%s %s", e->access->array->name, kind) : kind;
}

struct panel *add_panel(struct region *r, struct kernel *kernel, struct chunks *chunks,
                        struct panel wanted)
{
    struct panel *panel = NEW(r->arena, struct panel);
    const enum type type = wanted.value->type;
    *panel = wanted;
    panel->follows_steps = lies_along_steps(r, panel, chunks->counter);
    panel->pitch = (int)panel->axis->size + panel->follows_steps * padding(type, chunks->length);
    if (!panel->buffers)
        panel->buffers = shared_array(r, kernel, name_of(r, panel->value, "panel"), type,
                                      (int64_t)2 * chunks->length * panel->pitch);
    if (!panel->is_output)
        panel->value = take_loads(r, panel, chunks->counter, panel->value);
    list_add(r->arena, &chunks->panels, panel);
    return panel;
}

static struct expr *in_buffer(struct region *r, const struct chunks *chunks,
                              const struct panel *panel, struct expr *chunk, struct expr *step,
                              struct expr *place, bool is_store)
{
    struct expr *buffer = expr_binary(r, OP_BIT_AND, chunk, expr_index(r, 1));
    struct expr *line = expr_plus(r, expr_times(r, buffer, chunks->length), step);
    return array_element(r, panel->buffers, expr_plus(r, expr_times(r, line, panel->pitch), place),
                         is_store);
}

struct expr *panel_value(struct region *r, const struct chunks *chunks, const struct panel *panel,
                         struct expr *step, struct expr *place)
{
    return in_buffer(r, chunks, panel, expr_var(r, chunks->number), step, place, false);
}

/* One panel for the next chunk, which starts at the step START. */
struct filler {
    struct region *r;
    const struct chunks *chunks;
    const struct panel *panel;
    struct expr *start, *thread;
    struct var *fast, *slow; /* The point and the step, by how memory lies. */
    int share;               /* How many values each thread brings. */
    struct list fetched;     /* struct array: one for each of the panel's loads. */
};

/* A value of a panel, counted from its corner. */
struct slot {
    struct expr *step, *place;
};

/* Neighbouring threads take neighbouring runs of WIDTH values.  This is value MEMBER of a thread's
   run number RUN. */
static struct slot slot_of(const struct filler *f, int width, struct expr *run, struct expr *member)
{
    struct region *r = f->r;
    const struct panel *panel = f->panel;
    const int64_t across = (panel->follows_steps ? f->chunks->length : panel->axis->size) / width;
    struct expr *fast = expr_binary(r, OP_REMAINDER, f->thread, expr_index(r, across));
    struct expr *slow = expr_binary(r, OP_DIVIDE, f->thread, expr_index(r, across));
    fast = expr_plus(r, expr_times(r, fast, width), member);
    slow = expr_plus(r, slow, expr_times(r, run, block_threads(f->chunks->kernel) / across));
    return panel->follows_steps ? (struct slot){fast, slow} : (struct slot){slow, fast};
}

static struct expr *at_slot(const struct filler *f, struct expr *e, struct slot slot)
{
    struct region *r = f->r;
    e = expr_replace(r, e, f->panel->point,
                     expr_plus(r, expr_var(r, f->panel->axis->low), slot.place));
    return expr_replace(r, e, f->chunks->counter, expr_plus(r, f->start, slot.step));
}

static struct expr *next_buffer(const struct filler *f, struct slot slot)
{
    struct expr *next = expr_shifted(f->r, expr_var(f->r, f->chunks->number), 1);
    return in_buffer(f->r, f->chunks, f->panel, next, slot.step, slot.place, true);
}

static bool can_move(const struct filler *f, const struct expr *e)
{
    return e->op == OP_LOAD && e->access->array->is_uniform && !e->access->array->table_depth &&
           type_size(e->type) == f->panel->buffers->unit && element_step(f->r, e, f->fast) == 1 &&
           !poly_is_nonlinear_in(poly_of(f->r, e->args[0]), f->slow);
}

/* Return whether each run of the next chunk is aligned, or null if runs cannot be loaded whole. */
static struct expr *is_aligned(const struct filler *f, int width)
{
    struct region *r = f->r;
    struct expr *zero = expr_index(r, 0), *one = expr_index(r, 1), *bits = NULL;
    const struct slot corner = {zero, zero};
    const struct slot below = {f->panel->follows_steps ? zero : one,
                               f->panel->follows_steps ? one : zero};
    if (f->panel->buffers->unit < 4 || f->share % width)
        return NULL;
    FOR_EACH_ITEM (struct binding, load, f->panel->loads) {
        if (!expr_uses(load->value, f->fast))
            continue;
        if (!can_move(f, load->value))
            return NULL;
        struct expr *own = expr_plus(r, expr_misalignment(r, at_slot(f, load->value, corner)),
                                     expr_misalignment(r, at_slot(f, load->value, below)));
        bits = bits ? expr_plus(r, bits, own) : own;
    }
    return bits ? expr_binary(r, OP_EQUAL, bits, zero) : NULL;
}

static struct expr *is_whole(const struct filler *f)
{
    struct region *r = f->r;
    const struct panel *panel = f->panel;
    struct expr *worst =
        corner_of(r, panel->axis, expr_trend(panel->is_needed, panel->point), false);
    struct expr *is_needed = expr_replace(r, panel->is_needed, panel->point, worst);
    struct expr *end = expr_shifted(r, f->start, f->chunks->length - 1);
    return expr_and(r, axis_is_full(r, panel->axis),
                    expr_and(r, expr_replace(r, is_needed, f->chunks->counter, f->start),
                             expr_replace(r, is_needed, f->chunks->counter, end)));
}

/* The loops over a thread's values. */
struct runs {
    int width;
    struct stmt *outer, *inner; /* INNER is OUTER if a run is one value. */
    struct expr *run, *member, *index;
};

static struct runs runs_of(const struct filler *f, int width)
{
    struct region *r = f->r;
    struct stmt *outer = unrolled_loop(r, "run", f->share / width);
    struct stmt *inner = width > 1 ? unrolled_loop(r, "member", width) : outer;
    struct expr *run = expr_var(r, outer->var);
    struct expr *member = width > 1 ? expr_var(r, inner->var) : expr_index(r, 0);
    return (struct runs){width, outer,  inner,
                         run,   member, expr_plus(r, expr_times(r, run, width), member)};
}

static struct stmt *close_runs(struct runs runs)
{
    if (runs.inner != runs.outer && runs.inner->body)
        runs.outer->body = stmts_join(runs.inner, runs.outer->body);
    return runs.outer;
}

static struct stmt *fetch(const struct filler *f, int width)
{
    struct region *r = f->r;
    const struct runs runs = runs_of(f, width);
    for (int i = 0; i < f->panel->loads.count; i++) {
        struct expr *load = ((const struct binding *)f->panel->loads.items[i])->value;
        const bool moves = width > 1 && expr_uses(load, f->fast);
        const struct slot slot =
            slot_of(f, width, runs.run, moves ? expr_index(r, 0) : runs.member);
        struct expr *own = array_element(r, f->fetched.items[i],
                                         moves ? expr_times(r, runs.run, width) : runs.index, true);
        append(moves ? runs.outer : runs.inner,
               move_elements(r, own, at_slot(f, load, slot), moves ? width : 1));
    }
    return close_runs(runs);
}

static struct stmt *stash(const struct filler *f, int width)
{
    struct region *r = f->r;
    const struct runs runs = runs_of(f, width);
    const struct slot slot = slot_of(f, width, runs.run, runs.member);
    struct expr *value = at_slot(f, f->panel->value, slot);
    for (int i = 0; i < f->panel->loads.count; i++)
        value = expr_replace(r, value, ((const struct binding *)f->panel->loads.items[i])->var,
                             array_element(r, f->fetched.items[i], runs.index, false));
    if (width == 1 || f->panel->follows_steps) {
        append(runs.inner, move_elements(r, next_buffer(f, slot), value, 1));
        return close_runs(runs);
    }
    struct array *piece = thread_array(r, runs.outer, "piece", value->type, width);
    struct expr *zero = expr_index(r, 0);
    append(runs.inner, move_elements(r, array_element(r, piece, runs.member, true), value, 1));
    append(runs.outer, move_elements(r, next_buffer(f, slot_of(f, width, runs.run, zero)),
                                     array_element(r, piece, zero, false), width));
    return close_runs(runs);
}

static struct expr *is_in_panel(struct region *r, const struct panel *panel)
{
    struct expr *is_there =
        expr_at_most(r, expr_var(r, panel->point), expr_var(r, panel->axis->high));
    return expr_and(r, is_there, panel->is_needed);
}

/* Store the output of the chunk that has been worked on. */
static struct stmt *drain(struct filler f)
{
    struct region *r = f.r;
    f.start = chunk_first(r, f.chunks);
    const struct runs runs = runs_of(&f, 1);
    const struct slot slot = slot_of(&f, 1, runs.run, runs.member);
    struct stmt *store = move_elements(r, at_slot(&f, f.panel->value, slot),
                                       panel_value(r, f.chunks, f.panel, slot.step, slot.place), 1);
    append(runs.inner, only_if(r, at_slot(&f, is_in_panel(r, f.panel), slot), store));
    return close_runs(runs);
}

static struct stmt *fill_with_tests(const struct filler *f)
{
    struct region *r = f->r;
    const struct panel *panel = f->panel;
    const struct runs runs = runs_of(f, 1);
    const struct slot slot = slot_of(f, 1, runs.run, runs.member);
    struct expr *value =
        expr_select(r, is_in_panel(r, panel), with_bindings(r, panel->value, panel->loads),
                    expr_zero(r, panel->value->type));
    append(runs.inner, move_elements(r, next_buffer(f, slot), at_slot(f, value, slot), 1));
    return close_runs(runs);
}

/* Have TURN fetch the panel, and return the code that stores it. */
static struct stmt *fill(struct filler f, struct stmt *turn)
{
    struct region *r = f.r;
    const struct panel *panel = f.panel;
    const int width = WIDEST_MOVE / panel->buffers->unit;
    f.fast = panel->follows_steps ? f.chunks->counter : panel->point;
    f.slow = panel->follows_steps ? panel->point : f.chunks->counter;
    FOR_EACH_ITEM (struct binding, load, panel->loads)
        list_add(r->arena, &f.fetched,
                 thread_array(r, turn, name_of(r, load->value, "ahead"), load->var->type, f.share));

    struct expr *whole = block_value(r, turn, "is_whole", is_whole(&f));
    struct stmt *loads = panel->loads.count ? fetch(&f, 1) : NULL, *stores = stash(&f, 1);
    struct expr *aligned = is_aligned(&f, width);
    if (aligned) {
        /* An address may take a load, which only a panel that is needed may make. */
        aligned = block_value(r, turn, "is_aligned", expr_and(r, whole, aligned));
        loads = stmt_if(r, nowhere, aligned, fetch(&f, width), loads);
        stores = stmt_if(r, nowhere, aligned, stash(&f, width), stores);
    }
    append(turn, only_if(r, whole, loads));
    return stmt_if(r, nowhere, whole, stores,
                   only_if(r, expr_at_most(r, f.start, f.chunks->last), fill_with_tests(&f)));
}

struct stmt *for_chunks(struct region *r, const struct chunks *chunks, struct stmt *work)
{
    struct expr *last = expr_binary(r, OP_FLOOR_DIVIDE, expr_minus(r, chunks->last, chunks->first),
                                    expr_index(r, chunks->length));
    struct stmt *turn = stmt_for(r, chunks->number, expr_index(r, -1), last, NULL);
    struct filler filler = {.r = r, .chunks = chunks};
    filler.thread = block_value(r, turn, "thread", thread_number(r, chunks->kernel));
    filler.start =
        block_value(r, turn, "next", expr_shifted(r, chunk_first(r, chunks), chunks->length));
    struct stmt *stores = NULL, *drains = NULL;
    FOR_EACH_ITEM (struct panel, panel, chunks->panels) {
        filler.panel = panel;
        filler.share = (int)panel->axis->size * chunks->length / block_threads(chunks->kernel);
        if (panel->is_output)
            drains = stmts_join(drains, drain(filler));
        else
            stores = stmts_join(stores, fill(filler, turn));
    }
    struct expr *has_begun = expr_at_most(r, expr_index(r, 0), expr_var(r, chunks->number));
    append(turn, only_if(r, has_begun, work));
    append(turn, stores);
    append(turn, barrier(r));
    append(turn, only_if(r, has_begun, drains));
    return drains ? stmts_join(turn, barrier(r)) : turn;
}
