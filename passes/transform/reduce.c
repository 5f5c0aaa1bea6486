#include "passes/transform/reduce.h"

#include "passes/transform/generate.h"
#include "passes/transform/work.h"

enum {
    WORK_FOR_EACH_BIN = 32, /* Of the loop, for each bin that the parts clear and merge. */
    MOST_BINS = 1 << 25
};

struct reducer reducer_new(struct region *r, struct kernel *kernel)
{
    const struct stmt *whole = ((struct statement *)kernel->statements.items[0])->stmt;
    struct reducer c = {.r = r, .loop = whole->loop ? whole : whole->body, .first = kernel};
    c.part = var_new(r, VAR_COUNTER, TYPE_I64, "part");
    c.loop->loop->spread = SPREAD_PARALLEL;
    return c;
}

static bool has_own_bins(const struct tally *tally, bool is_device)
{
    return !is_device || !tally_is_atomic(tally);
}

struct expr *own_bins(const struct reducer *c, bool is_device)
{
    struct expr *total = NULL;
    FOR_EACH_ITEM (struct tally, tally, c->loop->loop->tallies) {
        struct expr *length = expr_convert(c->r, TYPE_F64, tally->cover.length);
        if (has_own_bins(tally, is_device))
            total = total ? expr_binary(c->r, OP_ADD, total, length) : length;
    }
    return total;
}

struct expr *parts_for_bins(const struct reducer *c, struct expr *bins)
{
    struct region *r = c->r;
    struct expr *all =
        expr_binary(r, OP_DIVIDE, work_of(r, c->loop), expr_real(r, TYPE_F64, WORK_FOR_EACH_BIN));
    all = expr_binary(r, OP_MIN, all, expr_real(r, TYPE_F64, MOST_BINS));
    struct expr *parts =
        expr_binary(r, OP_DIVIDE, all, expr_binary(r, OP_MAX, bins, expr_real(r, TYPE_F64, 1)));
    return expr_binary(r, OP_MAX, expr_convert(r, TYPE_I64, parts), expr_index(r, 2));
}

static void use_bins(struct region *r, struct stmt **copy, const void *reducer)
{
    const struct reducer *c = reducer;
    FOR_EACH_ITEM (struct bins, bins, c->bins)
        bins_take_updates(r, bins, *copy, expr_var(r, c->part));
}

/* Return the code of SITE, with the updates of arrays going to the bins of the part. */
static struct stmt *generate_loop(const struct reducer *c, const struct site *site)
{
    return generate_rewritten(c->r, isl_schedule_from_domain(isl_union_set_copy(site->instances)),
                              site->context, use_bins, c);
}

void reducer_prepare(struct reducer *c, const struct site *site, bool is_device, int results)
{
    struct region *r = c->r;
    const struct loop *loop = c->loop->loop;
    c->results =
        partials_shelves(c->partials, is_device ? ARRAY_DEVICE_PARTS : ARRAY_PARTS, results);
    FOR_EACH_ITEM (struct array, shelf, c->results)
        list_add(r->arena, &r->analysis->arrays, shelf);
    FOR_EACH_ITEM (struct tally, tally, loop->tallies)
        list_add(r->arena, &c->bins,
                 bins_new(r, tally, is_device, has_own_bins(tally, is_device) ? c->parts : NULL,
                          BLOCK_BYTES / loop->tallies.count));
    c->code = generate_loop(c, site);
}

struct kernel *reducer_add_kernel(struct reducer *c)
{
    struct kernel *kernel = c->last ? c->last->next = NEW(c->r->arena, struct kernel) : c->first;
    kernel->outer = c->first->outer;
    return c->last = kernel;
}

static void rewrite_loops(const struct reducer *c, struct stmt **list, loop_rewriter *rewrite,
                          void *data)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *s = *at, *next = s->next;
        if (s->loop == c->loop->loop) {
            s->next = NULL;
            *at = rewrite(c, s, data);
            (*at)->next = next;
        } else {
            rewrite_loops(c, &s->body, rewrite, data);
            rewrite_loops(c, &s->otherwise, rewrite, data);
        }
    }
}

struct stmt *reducer_rewrite(const struct reducer *c, loop_rewriter *rewrite, void *data)
{
    struct stmt *whole = stmts_copy(c->r, c->code);
    rewrite_loops(c, &whole, rewrite, data);
    return whole;
}

static struct stmt *other_code(const struct reducer *c, struct stmt *loop, void *code)
{
    (void)loop;
    return stmt_block(c->r, stmts_copy(c->r, code));
}

struct stmt *in_place_of_loop(const struct reducer *c, struct stmt *code)
{
    return reducer_rewrite(c, other_code, code);
}
