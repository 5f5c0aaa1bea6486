/* rows.c: threads that each walk along a row of their own, in order.

   A warp's loads would all be in different sectors.  So the block fetches a piece of each of its
   rows with neighbouring threads at neighbouring elements, and the threads read those pieces. */
#include "passes/gpu/gpu.h"
#include "passes/gpu/panels.h"
#include "passes/gpu/points.h"
#include "passes/transform/bindings.h"

enum {
    MOST_ROWS = 64,
    CHUNK_BYTES = 128, /* Of one row of the widest array. */
    LONGEST_CHUNK = 32,
    VALUE_REGISTERS = 128, /* Those that a thread may fill with the next chunk. */
    STEPS_UNROLLED = 8
};

struct walker {
    struct region *r;
    struct point point;
    struct list locals;
    struct stmt *before, *loop, *after;
    struct list loads; /* struct expr: those that go through panels. */
    struct chunks chunks;
    struct expr *place; /* Of a thread's row in its block. */
};

static bool is_along_row(const struct walker *w, const struct expr *load)
{
    struct region *r = w->r;
    struct var *counter = w->loop->var;
    return load->access->array->kind == ARRAY_MEMORY && load->type != TYPE_BOOL &&
           expr_is_stable(r, load->args[0]) && element_step(r, load, counter) != 0 &&
           stays_near(r, load, counter) && !stays_near(r, load, w->point.at[0]) &&
           !stmts_store_to(w->point.body, load->access->array);
}

/* Take the loads along rows that LOOP has, if it is fit to be cut into chunks. */
static bool find_loads(struct walker *w, struct stmt *loop)
{
    struct region *r = w->r;
    if (loop->kind != STMT_FOR || loop->step != 1 || loop_is_short(loop) || stmt_jumps_out(loop) ||
        stmts_jump_to(loop->body, loop))
        return false;
    struct expr *takes_step = expr_and(r, w->point.exists, loop_has_step(r, loop));
    if (!expr_is_stable(r, takes_step) || expr_may_fault(takes_step) ||
        expr_trend(takes_step, w->point.at[0]) == TREND_UNKNOWN)
        return false;

    struct list sure = {0};
    collect_sure_loads(r, loop->body, &sure);
    w->loop = loop;
    int registers = 0;
    FOR_EACH_ITEM (struct expr, load, sure) {
        if (is_along_row(w, load) && registers + CHUNK_BYTES / 4 <= VALUE_REGISTERS) {
            list_add(r->arena, &w->loads, load);
            registers += CHUNK_BYTES / 4;
        }
    }
    return w->loads.count > 0;
}

static bool split_body(struct walker *w)
{
    w->before = without_blocks(w->r, stmts_copy(w->r, w->point.body), &w->locals);
    struct stmt **at = &w->before;
    while (*at && !find_loads(w, *at))
        at = &(*at)->next;
    if (!*at)
        return false;
    w->after = w->loop->next;
    w->loop->next = *at = NULL;
    return true;
}

static int chunk_length(const struct walker *w)
{
    int length = LONGEST_CHUNK;
    FOR_EACH_ITEM (struct expr, load, w->loads)
        if (CHUNK_BYTES / type_size(load->type) < length)
            length = CHUNK_BYTES / type_size(load->type);
    return length;
}

/* Drop the loads that have no room even in a block of one warp. */
static int choose_rows(struct walker *w, int length)
{
    for (int rows = MOST_ROWS;;) {
        int64_t bytes = 0;
        FOR_EACH_ITEM (struct expr, load, w->loads)
            bytes += panel_bytes(load->type, rows, length) + WIDEST_MOVE;
        if (bytes <= BLOCK_BYTES)
            return rows;
        if (rows > WARP)
            rows /= 2;
        else
            w->loads.count--;
    }
}

static struct expr *read_panel(struct region *r, struct expr *e, void *data)
{
    const struct walker *w = data;
    for (int i = 0; i < w->loads.count; i++) {
        if (!expr_same_value(e, w->loads.items[i]))
            continue;
        struct expr *step = expr_minus(r, expr_var(r, w->loop->var), chunk_first(r, &w->chunks));
        return panel_value(r, &w->chunks, w->chunks.panels.items[i], step, w->place);
    }
    return e;
}

static void add_panels(struct walker *w, struct kernel *kernel, int length)
{
    struct region *r = w->r;
    struct var *row = w->point.at[0];
    struct expr *takes_step = expr_and(r, w->point.exists, loop_has_step(r, w->loop));
    struct expr *best = corner_of(r, kernel->axes, expr_trend(takes_step, row), true);
    w->chunks = chunks_of(r, kernel, w->loop, length);
    w->chunks.first = expr_replace(r, w->chunks.first, row, best);
    w->chunks.last = expr_replace(r, w->chunks.last, row, best);
    FOR_EACH_ITEM (struct expr, load, w->loads)
        add_panel(r, kernel, &w->chunks,
                  (struct panel){
                      .value = load, .point = row, .axis = kernel->axes, .is_needed = takes_step});
}

bool stage_rows(struct region *r, struct kernel *kernel)
{
    struct walker w = {.r = r, .point = point_of(r, kernel)};
    if (!split_body(&w))
        return false;
    const int length = chunk_length(&w), rows = choose_rows(&w, length);
    for (int d = 0; d < kernel->rank; d++)
        widen_axis(r, &kernel->axes[d], d ? 1 : rows);
    make_blockwise(r, kernel, rows, 1);
    add_panels(&w, kernel, length);

    struct var *row = w.point.at[0];
    struct stmt *block = stmt_block(r, NULL), *loop = w.loop;
    block->locals = w.locals;
    w.place = thread_place(r, kernel, 0);
    struct expr *own =
        block_value(r, block, row->name, expr_plus(r, expr_var(r, kernel->axes[0].low), w.place));
    struct expr *exists = expr_and(r, expr_at_most(r, own, expr_var(r, kernel->axes[0].high)),
                                   expr_replace(r, w.point.exists, row, own));
    exists = block_value(r, block, "exists", exists);

    stmts_map_exprs(r, loop->body, read_panel, &w);
    struct expr *first = chunk_first(r, &w.chunks);
    loop->first = expr_binary(r, OP_MAX, loop->first, first);
    loop->last = expr_binary(r, OP_MIN, loop->last, expr_shifted(r, first, length - 1));
    loop->var->unroll =
        loop->var->unroll || stmts_have_loop(loop->body) ? loop->var->unroll : STEPS_UNROLLED;
    append(block, only_if(r, exists, w.before));
    append(block, for_chunks(r, &w.chunks, only_if(r, exists, loop)));
    append(block, only_if(r, exists, w.after));
    stmts_replace(r, block->body, row, own);
    kernel->body = block;
    return true;
}
