/* reduce.c: a loop with reductions, as parts whose results are merged.

   The number of parts of a regrouped sum depends on sizes alone, and not on the threads, so neither
   does the sum.  On a device each part is a thread, and each warp merges its own by shuffles. */
#include "passes/transform/reduce.h"

#include "passes/analysis/assume.h"
#include "passes/transform/generate.h"
#include "passes/transform/partial.h"
#include "passes/transform/tally.h"
#include "passes/transform/work.h"

enum {
    THREADS_IN_BLOCK = 256,
    PARTS_IN_TILE = 8,
    TRIPS_IN_PART = 200, /* At a guess. */
    SLOTS_IN_TILE = 4096,
    WORK_FOR_EACH_BIN = 32, /* Of the loop, for each bin that the parts clear and merge. */
    MOST_BINS = 1 << 25
};

struct reducer {
    struct region *r;
    const struct mapping *mapping;
    const struct stmt *loop;
    struct partials *partials;
    struct list bins;
    struct expr *parts;
    bool is_interleaved;     /* Part P has the iterations P, P + the most parts, and so on. */
    const struct stmt *code; /* The loop, in the tests that say whether it runs. */
    struct kernel *first, *last;
    const struct axis *tile; /* On the CPU, the parts that run together. */
};

static struct expr *real(struct region *r, struct expr *e)
{
    return expr_convert(r, TYPE_F64, e);
}

static struct expr *in_whole_warps(struct region *r, struct expr *count)
{
    return expr_binary(r, OP_BIT_AND, expr_binary(r, OP_ADD, count, expr_index(r, WARP - 1)),
                       expr_index(r, -WARP));
}

static bool has_own_bins(const struct reducer *c, const struct tally *tally)
{
    return !c->mapping->is_device || !tally_is_atomic(tally);
}

/* How many bins each part has to itself, as TYPE_F64; null for none. */
static struct expr *own_bins(const struct reducer *c)
{
    struct expr *total = NULL;
    FOR_EACH_ITEM (struct tally, tally, c->loop->loop->tallies) {
        struct expr *length = real(c->r, tally->cover.length);
        if (has_own_bins(c, tally))
            total = total ? expr_binary(c->r, OP_ADD, total, length) : length;
    }
    return total;
}

/* As many parts as the loop's work pays for, if each has BINS of its own. */
static struct expr *parts_for_bins(const struct reducer *c, struct expr *bins)
{
    struct region *r = c->r;
    struct expr *all =
        expr_binary(r, OP_DIVIDE, work_of(r, c->loop), expr_real(r, TYPE_F64, WORK_FOR_EACH_BIN));
    all = expr_binary(r, OP_MIN, all, expr_real(r, TYPE_F64, MOST_BINS));
    struct expr *parts =
        expr_binary(r, OP_DIVIDE, all, expr_binary(r, OP_MAX, bins, expr_real(r, TYPE_F64, 1)));
    return expr_binary(r, OP_MAX, expr_convert(r, TYPE_I64, parts), expr_index(r, 2));
}

static void choose_parts(struct reducer *c)
{
    struct region *r = c->r;
    const bool is_device = c->mapping->is_device;
    struct expr *parts = expr_index(r, c->mapping->parts), *bins = own_bins(c);
    struct expr *length = loop_length(r, c->loop);
    if (bins)
        parts = expr_binary(r, OP_MIN, parts_for_bins(c, bins), parts);
    if (bins && !is_device)
        parts = parts_for_threads(r, c->loop->loop, parts);
    if (is_device && expr_is_invariant(r, length))
        parts = expr_binary(r, OP_MIN, expr_binary(r, OP_MAX, length, expr_index(r, 1)), parts);
    parts = is_device ? in_whole_warps(r, parts) : parts;
    c->parts = expr_once(r, parts, "parts");
    c->is_interleaved = is_device && !bins && !partials_need_order(c->partials);
    if (!bins || is_device)
        return;

    const struct tally *tally = c->loop->loop->tallies.items[0];
    struct expr *visits = expr_binary(r, OP_MULTIPLY, bins, real(r, c->parts));
    assume_repaid(r, expr_binary(r, OP_MULTIPLY, runs_of(r, c->loop), visits),
                  arena_printf(r->arena, "copying '%s' for each thread costs more than it gains",
                               tally->cover.array->name));
}

static void replace_loop(const struct reducer *c, struct stmt **list, struct stmt *code)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        if ((*at)->loop == c->loop->loop) {
            struct stmt *block = stmt_block(c->r, stmts_copy(c->r, code));
            block->next = (*at)->next;
            *at = block;
        } else {
            replace_loop(c, &(*at)->body, code);
            replace_loop(c, &(*at)->otherwise, code);
        }
    }
}

/* Return CODE in the tests around the loop, so that all of the kernels run or none. */
static struct stmt *in_place_of_loop(const struct reducer *c, struct stmt *code)
{
    struct stmt *whole = stmts_copy(c->r, c->code);
    replace_loop(c, &whole, code);
    return whole;
}

/* Add a kernel that runs BODY for each INDEX below COUNT, or once on one thread if that is null. */
static struct kernel *add_kernel(struct reducer *c, struct stmt *body, struct var *index,
                                 struct expr *count, int tile)
{
    struct region *r = c->r;
    struct kernel *kernel = c->last ? c->last->next = NEW(r->arena, struct kernel) : c->first;
    c->last = kernel;
    kernel->outer = c->first->outer;
    kernel->body = body;
    if (!count)
        return kernel;

    struct axis *axis = kernel->axes;
    struct expr *last = expr_binary(r, OP_SUBTRACT, count, expr_index(r, 1));
    *axis = (struct axis){index, index, expr_index(r, 0), last, THREADS_IN_BLOCK, 1, {0}, NULL};
    kernel->rank = kernel->independent = 1;
    if (c->mapping->is_device)
        return kernel;
    axis->low = var_new(r, VAR_COUNTER, TYPE_I64, "first");
    axis->high = var_new(r, VAR_COUNTER, TYPE_I64, "last");
    axis->size = tile;
    kernel->body = stmt_for(r, index, expr_var(r, axis->low), expr_var(r, axis->high), body);
    return kernel;
}

static struct stmt *in_first_lane(struct region *r, struct expr *thread, struct stmt *code)
{
    struct expr *lane = expr_binary(r, OP_BIT_AND, thread, expr_index(r, WARP - 1));
    return stmt_if(r, code->location, expr_binary(r, OP_EQUAL, lane, expr_index(r, 0)), code, NULL);
}

static struct stmt *keep_results(const struct reducer *c, struct expr *part)
{
    struct region *r = c->r;
    if (!c->loop->loop->reductions.count)
        return NULL;
    if (!c->mapping->is_device)
        return partials_store(c->partials, part);
    struct expr *warp = expr_binary(r, OP_DIVIDE, part, expr_index(r, WARP));
    return stmts_join(partials_merge_warp(c->partials),
                      in_first_lane(r, part, partials_store(c->partials, warp)));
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

/* Where grouping cannot show, the first part of a tile does the work of all. */
static void cut_to_part(const struct reducer *c, struct stmt *loop, struct expr *part)
{
    struct region *r = c->r;
    struct expr *last = part;
    if (!c->mapping->is_device && !c->bins.count && partials_are_exact(c->partials)) {
        struct expr *is_first = expr_binary(r, OP_EQUAL, part, expr_var(r, c->tile->low));
        last = expr_select(r, is_first, expr_var(r, c->tile->high),
                           expr_binary(r, OP_SUBTRACT, part, expr_index(r, 1)));
    }
    loop->trips = TRIPS_IN_PART;
    if (!c->mapping->is_device && c->loop->loop->lanes)
        cut_for_lanes(c, loop, part, last);
    else
        loop_cut(r, loop, part, last, c->parts);
}

/* Return what PART runs in place of LOOP, a copy of the loop. */
static struct stmt *run_part(const struct reducer *c, struct stmt *loop, struct expr *part)
{
    struct region *r = c->r;
    struct stmt *block = partials_start(c->partials);
    partials_take_over(c->partials, loop);
    if (c->is_interleaved) {
        loop->first = expr_binary(r, loop->step > 0 ? OP_ADD : OP_SUBTRACT, loop->first, part);
        loop->step *= c->mapping->parts;
    } else {
        cut_to_part(c, loop, part);
    }
    FOR_EACH_ITEM (struct bins, bins, c->bins)
        if (bins->parts)
            block->body = stmts_join(block->body, bins_clear_part(r, bins, part));
    loop->next = keep_results(c, part);
    block->body = stmts_join(block->body, loop);
    return block;
}

static void cut_loops(const struct reducer *c, struct stmt **list, struct expr *part)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        if ((*at)->loop == c->loop->loop) {
            struct stmt *next = (*at)->next;
            *at = run_part(c, *at, part);
            (*at)->next = next;
        } else {
            cut_loops(c, &(*at)->body, part);
            cut_loops(c, &(*at)->otherwise, part);
        }
    }
}

static void fill_parts(struct reducer *c, struct kernel *kernel, struct var *part)
{
    struct stmt **body = &kernel->body;
    if (!c->mapping->is_device && kernel->body) {
        kernel->body->trips = 1; /* Parts are too few for lanes. */
        body = &kernel->body->body;
    }
    *body = stmts_copy(c->r, c->code);
    cut_loops(c, body, expr_var(c->r, part));
    if (c->mapping->tune)
        c->mapping->tune(c->r, kernel);
}

static void add_parts(struct reducer *c, struct var *part)
{
    struct region *r = c->r;
    struct kernel *kernel = add_kernel(c, NULL, part, c->parts, c->bins.count ? 1 : PARTS_IN_TILE);
    kernel->is_uneven = true;
    c->tile = kernel->axes;
    c->loop->loop->lanes = 0;
    fill_parts(c, kernel, part);
    /* Only tuning tells whether the loop itself goes in lanes. */
    if (c->loop->loop->lanes)
        fill_parts(c, kernel, part);
    FOR_EACH_ITEM (struct bins, bins, c->bins)
        bins_give_to_blocks(r, bins, kernel);
}

/* One thread merges the results, or on a device one warp, each lane a stretch of them. */
static void add_finish(struct reducer *c)
{
    struct region *r = c->r;
    const bool is_device = c->mapping->is_device;
    struct var *lane = var_new(r, VAR_COUNTER, TYPE_I64, "lane");
    struct expr *count = expr_binary(r, OP_DIVIDE, c->parts, expr_index(r, is_device ? WARP : 1));
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "part"), expr_index(r, 0),
                                 expr_binary(r, OP_SUBTRACT, count, expr_index(r, 1)), NULL);
    struct stmt *block = partials_start(c->partials), *finish = partials_finish(c->partials);
    loop->body = partials_merge(c->partials, expr_var(r, loop->var));
    if (is_device) {
        loop_cut(r, loop, expr_var(r, lane), expr_var(r, lane), expr_index(r, WARP));
        finish = stmts_join(partials_merge_warp(c->partials),
                            in_first_lane(r, expr_var(r, lane), finish));
    }
    block->body = stmts_join(block->body, stmts_join(loop, finish));
    add_kernel(c, in_place_of_loop(c, block), lane, is_device ? expr_index(r, WARP) : NULL, 1);
}

typedef struct stmt *slot_step(struct region *r, const struct bins *bins, struct expr *slot);

static void add_step_for_each_slot(struct reducer *c, const struct bins *bins, slot_step *step)
{
    struct region *r = c->r;
    struct var *slot = var_new(r, VAR_COUNTER, TYPE_I64, "slot");
    struct stmt *body = in_place_of_loop(c, step(r, bins, expr_var(r, slot)));
    struct kernel *kernel = add_kernel(c, body, slot, bins->tally->cover.length, SLOTS_IN_TILE);
    kernel->work = expr_var(r, var_derived(r, real(r, bins->array->length), "work"));
}

/* Return the code of SITE, with the updates of arrays going to the bins of PART. */
static struct stmt *generate_loop(const struct reducer *c, const struct site *site,
                                  struct var *part)
{
    struct region *r = c->r;
    struct statement *statement = c->first->statements.items[0];
    struct stmt *original = statement->stmt;
    statement->stmt = stmt_copy(r, original);
    FOR_EACH_ITEM (struct bins, bins, c->bins)
        bins_take_updates(r, bins, statement->stmt, expr_var(r, part));
    struct stmt *code = generate_code(
        r, isl_schedule_from_domain(isl_union_set_copy(site->instances)), site->context);
    statement->stmt = original;
    return code;
}

void map_reduction(struct region *r, const struct mapping *mapping, const struct site *site,
                   struct kernel *kernel)
{
    const struct stmt *whole = ((struct statement *)kernel->statements.items[0])->stmt;
    struct reducer c = {
        .r = r, .mapping = mapping, .loop = whole->loop ? whole : whole->body, .first = kernel};
    struct loop *loop = c.loop->loop;
    c.partials =
        partials_new(r, loop, mapping->is_device, mapping->parts / (mapping->is_device ? WARP : 1));
    choose_parts(&c);
    FOR_EACH_ITEM (struct tally, tally, loop->tallies)
        list_add(r->arena, &c.bins,
                 bins_new(r, tally, mapping->is_device, has_own_bins(&c, tally) ? c.parts : NULL,
                          BLOCK_BYTES / loop->tallies.count));

    struct var *part = var_new(r, VAR_COUNTER, TYPE_I64, "part");
    c.code = generate_loop(&c, site, part);
    FOR_EACH_ITEM (struct bins, bins, c.bins)
        if (!bins->parts)
            add_step_for_each_slot(&c, bins, bins_clear_slot);
    add_parts(&c, part);
    if (loop->reductions.count)
        add_finish(&c);
    FOR_EACH_ITEM (struct bins, bins, c.bins)
        add_step_for_each_slot(&c, bins, bins_settle);
    loop->spread = SPREAD_PARALLEL;
}
