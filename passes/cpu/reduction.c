/* reduction.c: each part of a loop with reductions is a stretch of it, and one thread merges them.
 */
#include "passes/analysis/assume.h"
#include "passes/cpu/cpu.h"
#include "passes/transform/reduce.h"
#include "passes/transform/work.h"

enum {
    MOST_PARTS = 256,
    LEAST_PARTS = 2,
    WORK_IN_PART = 2000, /* A tenth of what a thread is given. */
    PARTS_IN_TILE = 8,
    TRIPS_IN_PART = 200, /* At a guess. */
    SLOTS_IN_TILE = 4096
};

static bool may_be_long(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_loop(s) || (s->value && expr_has_op(s->value, OP_INVOKE));
}

/* Each part costs a little, even if it is empty.  Sizes alone decide, since parts show in sums. */
static struct expr *parts_for_size(const struct reducer *c)
{
    struct region *r = c->r;
    struct expr *length = typical_length(r, c->loop), *most = expr_real(r, TYPE_F64, MOST_PARTS);
    if (!length)
        return expr_index(r, MOST_PARTS);
    struct expr *parts =
        stmts_any(c->loop->body, may_be_long, NULL)
            ? length
            : expr_binary(r, OP_DIVIDE, work_of(r, c->loop), expr_real(r, TYPE_F64, WORK_IN_PART));
    parts = expr_convert(r, TYPE_I64, expr_binary(r, OP_MIN, parts, most));
    return expr_once(r, expr_binary(r, OP_MAX, parts, expr_index(r, LEAST_PARTS)), "parts");
}

static void choose_parts(struct reducer *c)
{
    struct region *r = c->r;
    struct expr *bins = own_bins(c, false);
    if (!bins) {
        c->parts = parts_for_size(c);
        return;
    }
    struct expr *most = expr_binary(r, OP_MIN, parts_for_bins(c, bins), expr_index(r, MOST_PARTS));
    c->parts = expr_once(r, parts_for_threads(r, c->loop->loop, most), "parts");

    const struct tally *tally = c->loop->loop->tallies.items[0];
    struct expr *visits = expr_binary(r, OP_MULTIPLY, bins, expr_convert(r, TYPE_F64, c->parts));
    assume_repaid(r, expr_binary(r, OP_MULTIPLY, runs_of(r, c->loop), visits),
                  arena_printf(r->arena, "copying '%s' for each thread costs more than it gains",
                               tally->cover.array->name));
}

/* Add a kernel with a loop that runs BODY for each INDEX of a TILE of those below COUNT. */
static struct kernel *add_tiled_kernel(struct reducer *c, struct stmt *body, struct var *index,
                                       struct expr *count, int tile)
{
    struct region *r = c->r;
    struct kernel *kernel = reducer_add_kernel(c);
    struct axis *axis = kernel->axes;
    *axis = (struct axis){.first = expr_index(r, 0), .size = tile, .multiple = 1};
    axis->low = var_new(r, VAR_COUNTER, TYPE_I64, "first");
    axis->high = var_new(r, VAR_COUNTER, TYPE_I64, "last");
    axis->last = expr_binary(r, OP_SUBTRACT, count, expr_index(r, 1));
    kernel->rank = kernel->independent = 1;
    kernel->body = stmt_for(r, index, expr_var(r, axis->low), expr_var(r, axis->high), body);
    return kernel;
}

/* Cut LOOP only between whole vectors, if it has enough iterations for them to pay. */
static void cut_for_lanes(const struct reducer *c, struct stmt *loop, struct expr *first,
                          struct expr *last)
{
    struct region *r = c->r;
    struct expr *lanes = expr_index(r, c->loop->loop->lanes), *one = expr_index(r, 1);
    struct expr *whole = expr_binary(r, OP_SUBTRACT, loop_length(r, loop), one);
    struct stmt vectors = {.first = expr_index(r, 0),
                           .last = expr_binary(r, OP_FLOOR_DIVIDE, whole, lanes),
                           .step = 1};
    loop_cut(r, &vectors, first, last, c->parts);
    struct expr *end =
        expr_binary(r, OP_MULTIPLY, expr_binary(r, OP_ADD, vectors.last, one), lanes);
    end = expr_binary(r, OP_SUBTRACT, expr_binary(r, OP_ADD, loop->first, end), one);
    loop->last = expr_binary(r, OP_MIN, end, loop->last);
    loop->first =
        expr_binary(r, OP_ADD, loop->first, expr_binary(r, OP_MULTIPLY, vectors.first, lanes));
}

/* Where grouping cannot show, the first part of a TILE does the work of all. */
static void cut_to_part(const struct reducer *c, struct stmt *loop, const struct axis *tile)
{
    struct region *r = c->r;
    struct expr *part = expr_var(r, c->part), *last = part;
    if (!c->bins.count && partials_are_exact(c->partials)) {
        struct expr *is_first = expr_binary(r, OP_EQUAL, part, expr_var(r, tile->low));
        last = expr_select(r, is_first, expr_var(r, tile->high),
                           expr_binary(r, OP_SUBTRACT, part, expr_index(r, 1)));
    }
    loop->trips = TRIPS_IN_PART;
    if (c->loop->loop->lanes)
        cut_for_lanes(c, loop, part, last);
    else
        loop_cut(r, loop, part, last, c->parts);
}

static struct stmt *run_part(const struct reducer *c, struct stmt *loop, void *tile)
{
    struct region *r = c->r;
    struct expr *part = expr_var(r, c->part);
    struct stmt *block = partials_start(c->partials);
    partials_take_over(c->partials, &loop);
    cut_to_part(c, loop, tile);
    FOR_EACH_ITEM (struct bins, bins, c->bins)
        block->body = stmts_join(block->body, bins_clear_part(r, bins, part));
    loop->next = partials_store(c->partials, c->results, part);
    block->body = stmts_join(block->body, loop);
    return block;
}

static void fill_parts(struct reducer *c, struct kernel *kernel)
{
    kernel->body->trips = 1; /* Parts are too few for lanes. */
    kernel->body->body = reducer_rewrite(c, run_part, kernel->axes);
    add_variants(c->r, kernel);
}

static void add_parts(struct reducer *c)
{
    struct kernel *kernel =
        add_tiled_kernel(c, NULL, c->part, c->parts, c->bins.count ? 1 : PARTS_IN_TILE);
    kernel->is_uneven = true;
    c->loop->loop->lanes = 0;
    fill_parts(c, kernel);
    /* Only tuning tells whether the loop itself goes in lanes. */
    if (c->loop->loop->lanes)
        fill_parts(c, kernel);
}

static void add_finish(struct reducer *c)
{
    struct region *r = c->r;
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "part"), expr_index(r, 0),
                                 expr_binary(r, OP_SUBTRACT, c->parts, expr_index(r, 1)), NULL);
    struct stmt *block = partials_start(c->partials);
    loop->body = partials_merge(c->partials, c->results, expr_var(r, loop->var));
    loop->next = partials_finish(c->partials);
    block->body = stmts_join(block->body, loop);
    reducer_add_kernel(c)->body = in_place_of_loop(c, block);
}

static void add_settling(struct reducer *c, const struct bins *bins)
{
    struct region *r = c->r;
    struct var *slot = var_new(r, VAR_COUNTER, TYPE_I64, "slot");
    struct stmt *body = in_place_of_loop(c, bins_settle(r, bins, expr_var(r, slot)));
    struct kernel *kernel =
        add_tiled_kernel(c, body, slot, bins->tally->cover.length, SLOTS_IN_TILE);
    kernel->work = bins_work(r, bins);
}

void map_cpu_reduction(struct region *r, const struct site *site, struct kernel *kernel)
{
    struct reducer c = reducer_new(r, kernel);
    choose_parts(&c);
    c.partials = partials_new(r, c.loop->loop->reductions, 1);
    reducer_prepare(&c, site, false, MOST_PARTS);
    add_parts(&c);
    if (c.results.count)
        add_finish(&c);
    FOR_EACH_ITEM (struct bins, bins, c.bins)
        add_settling(&c, bins);
}
