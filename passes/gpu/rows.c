/* rows.c: threads that each walk along a row of their own, in order.

   A warp's accesses would all be in different sectors.  So the block moves a piece of each of its
   rows with neighbouring threads at neighbouring elements, and the threads work on those pieces. */
#include "passes/gpu/gpu.h"
#include "passes/gpu/panels.h"
#include "passes/gpu/points.h"
#include "passes/gpu/scans.h"
#include "passes/transform/bindings.h"

enum {
    CHUNK_BYTES = 128, /* Of one row of the widest array. */
    LONGEST_CHUNK = 32,
    STEPS_UNROLLED = 8
};

/* A loop, and its accesses that go through panels. */
struct walk {
    struct stmt *before; /* What comes between the last such loop and this. */
    struct stmt *loop;
    struct list loads, stores; /* struct expr */
    struct chunks chunks;
};

struct walker {
    struct region *r;
    struct kernel *kernel;
    struct point point;
    struct list locals, walks;
    struct stmt *rest;
    int length;          /* Of a chunk. */
    struct list buffers; /* struct array: those of the panels so far. */
};

static struct expr *takes_step(const struct walker *w, const struct stmt *loop)
{
    return expr_and(w->r, w->point.exists, loop_has_step(w->r, loop));
}

static bool is_along_row(const struct walker *w, const struct stmt *loop, const struct expr *e)
{
    struct region *r = w->r;
    return e->op == OP_LOAD && e->access->array->kind == ARRAY_MEMORY && e->type != TYPE_BOOL &&
           expr_is_stable(r, e->args[0]) && element_step(r, e, loop->var) != 0 &&
           stays_near(r, e, loop->var) && !stays_near(r, e, w->point.at[0]);
}

static bool can_be_cut(const struct walker *w, struct stmt *loop)
{
    if (loop->kind != STMT_FOR || loop_is_short(loop) || stmt_jumps_out(loop) ||
        stmts_jump_to(loop->body, loop))
        return false;
    if (loop->step == -1)
        loop_count_upwards(w->r, loop);
    const struct expr *test = takes_step(w, loop);
    return loop->step == 1 && expr_is_stable(w->r, test) && !expr_may_fault(test) &&
           expr_trend(test, w->point.at[0]) != TREND_UNKNOWN;
}

static bool is_scanned(const struct walk *walk, const struct array *array)
{
    FOR_EACH_ITEM (struct expr, store, walk->stores)
        if (store->access->array == array)
            return true;
    return false;
}

/* A load goes ahead of the stores of its chunk, so it must not depend on them. */
static void find_accesses_along(struct walker *w, struct walk *walk)
{
    struct region *r = w->r;
    struct stmt *loop = walk->loop;
    loop->body = without_blocks(r, loop->body, &w->locals);
    FOR_EACH_STMT (s, loop->body) {
        struct expr *target = s->kind == STMT_ASSIGN ? s->target : NULL;
        if (target && is_along_row(w, loop, target) && !is_scanned(walk, target->access->array) &&
            make_scan(r, loop, s, &w->locals, &walk->before))
            list_add(r->arena, &walk->stores, target);
    }
    struct list sure = {0};
    collect_sure_loads(r, loop->body, &sure);
    FOR_EACH_ITEM (struct expr, load, sure)
        if (is_along_row(w, loop, load) && (is_scanned(walk, load->access->array) ||
                                            !stmts_store_to(loop->body, load->access->array)))
            list_add(r->arena, &walk->loads, load);
}

static void find_walks(struct walker *w)
{
    struct stmt *s = without_blocks(w->r, stmts_copy(w->r, w->point.body), &w->locals);
    while (s) {
        struct stmt *next = s->next;
        struct walk walk = {.before = w->rest, .loop = s};
        s->next = NULL;
        if (can_be_cut(w, s))
            find_accesses_along(w, &walk);
        w->rest = walk.loads.count + walk.stores.count ? NULL : stmts_join(w->rest, s);
        if (!w->rest) {
            struct walk *own = NEW(w->r->arena, struct walk);
            *own = walk;
            list_add(w->r->arena, &w->walks, own);
        }
        s = next;
    }
}

static void shorten_for(int *length, struct list accesses)
{
    FOR_EACH_ITEM (struct expr, e, accesses)
        if (CHUNK_BYTES / type_size(e->type) < *length)
            *length = CHUNK_BYTES / type_size(e->type);
}

static bool is_in_use(const struct chunks *chunks, const struct array *buffers)
{
    FOR_EACH_ITEM (struct panel, panel, chunks->panels)
        if (panel->buffers == buffers)
            return true;
    return false;
}

/* Return a panel for ELEMENT, or null if there is no room.  The loops share their buffers. */
static struct panel *panel_for(struct walker *w, struct walk *walk, struct expr *element,
                               bool is_output)
{
    struct panel wanted = {.value = element,
                           .point = w->point.at[0],
                           .axis = w->kernel->axes,
                           .is_needed = takes_step(w, walk->loop),
                           .is_output = is_output};
    FOR_EACH_ITEM (struct array, buffers, w->buffers)
        if (buffers->type == element->type && !is_in_use(&walk->chunks, buffers))
            wanted.buffers = buffers;
    const int64_t room = shared_room(w->kernel) - (SHARED_BYTES - BLOCK_BYTES);
    if (!wanted.buffers && panel_bytes(element->type, w->kernel->block[0], w->length) > room)
        return NULL;
    struct panel *panel = add_panel(w->r, w->kernel, &walk->chunks, wanted);
    list_add_once(w->r->arena, &w->buffers, panel->buffers);
    return panel;
}

struct detour {
    const struct expr *element;
    struct expr *in_panel;
};

static struct expr *take_detour(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct detour *detour = data;
    return expr_same_value(e, detour->element) &&
                   e->access->is_store == detour->element->access->is_store
               ? detour->in_panel
               : e;
}

static void add_detours(struct walker *w, struct walk *walk, struct list elements, bool is_output)
{
    struct region *r = w->r;
    struct expr *step = expr_minus(r, expr_var(r, walk->loop->var), chunk_first(r, &walk->chunks));
    FOR_EACH_ITEM (struct expr, element, elements) {
        const struct panel *panel = panel_for(w, walk, element, is_output);
        if (!panel)
            continue;
        struct detour detour = {
            element, panel_value(r, &walk->chunks, panel, step, thread_place(r, w->kernel, 0))};
        stmts_map_exprs(r, walk->loop->body, take_detour, &detour);
    }
}

/* Other threads move a thread's row, so they must first see what it has stored. */
static struct stmt *walk_code(struct walker *w, struct walk *walk, struct expr *exists)
{
    struct region *r = w->r;
    struct var *row = w->point.at[0];
    struct stmt *loop = walk->loop;
    struct expr *best = corner_of(r, w->kernel->axes, expr_trend(takes_step(w, loop), row), true);
    walk->chunks = chunks_of(r, w->kernel, loop, w->length);
    walk->chunks.first = expr_replace(r, loop->first, row, best);
    walk->chunks.last = expr_replace(r, loop->last, row, best);
    add_detours(w, walk, walk->stores, true);
    add_detours(w, walk, walk->loads, false);

    struct expr *first = chunk_first(r, &walk->chunks);
    loop->first = expr_binary(r, OP_MAX, loop->first, first);
    loop->last = expr_binary(r, OP_MIN, loop->last, expr_shifted(r, first, w->length - 1));
    if (!loop->var->unroll && !stmts_have_loop(loop->body))
        loop->var->unroll = STEPS_UNROLLED;
    struct stmt *code =
        walk->before ? stmts_join(only_if(r, exists, walk->before), barrier(r)) : NULL;
    return stmts_join(code, for_chunks(r, &walk->chunks, only_if(r, exists, loop)));
}

bool stage_rows(struct region *r, struct kernel *kernel)
{
    struct walker w = {r, kernel, point_of(r, kernel), .length = LONGEST_CHUNK};
    find_walks(&w);
    int most_panels = 0;
    FOR_EACH_ITEM (struct walk, walk, w.walks) {
        const int panels = walk->loads.count + walk->stores.count;
        most_panels = panels > most_panels ? panels : most_panels;
        shorten_for(&w.length, walk->loads);
        shorten_for(&w.length, walk->stores);
    }
    if (!most_panels)
        return false;
    /* Small blocks reach more multiprocessors, and shorter chunks leave room for more panels. */
    const int rows = most_panels > 1 ? WARP : 2 * WARP;
    w.length /= most_panels > 3 ? 2 : 1;
    for (int d = 0; d < kernel->rank; d++)
        widen_axis(r, &kernel->axes[d], d ? 1 : rows);
    make_blockwise(r, kernel, rows, 1);

    struct var *row = w.point.at[0];
    struct stmt *block = stmt_block(r, NULL);
    block->locals = w.locals;
    struct expr *own =
        block_value(r, block, row->name,
                    expr_plus(r, expr_var(r, kernel->axes[0].low), thread_place(r, kernel, 0)));
    struct expr *exists = block_value(
        r, block, "exists",
        expr_and(r, expr_at_most(r, own, expr_var(r, kernel->axes[0].high)), w.point.exists));
    FOR_EACH_ITEM (struct walk, walk, w.walks)
        append(block, walk_code(&w, walk, exists));
    append(block, only_if(r, exists, w.rest));
    stmts_replace(r, block->body, row, own);
    kernel->body = block;
    return true;
}
