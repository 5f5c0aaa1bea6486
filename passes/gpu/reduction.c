/* reduction.c: each part of a nest with reductions is a thread, and the grid is one team.

   A block merges the results of its threads, and then a kernel of one block merges those of the
   blocks.  Blocks have a fixed size and a number of their own, so the grid does not show. */
#include "passes/gpu/gpu.h"
#include "passes/gpu/points.h"
#include "passes/gpu/splits.h"
#include "passes/transform/reduce.h"

enum {
    HEAVY_BLOCK_BITS = 6 /* Points that run loops may be few, and should still reach every SM. */
};

struct layout {
    struct nest nest; /* In a copy of the source. */
    bool is_ordered;  /* Each part is a stretch of the outermost loop. */
    int block_bits;
    struct expr *bits;      /* Of the whole grid. */
    struct expr *team_bits; /* If not null, each iteration has a team. */
    struct kernel *kernel;
};

/* Does the order in which the bins of parts are merged matter, beyond rounding? */
static bool has_ordered_bins(const struct loop *loop)
{
    FOR_EACH_ITEM (struct tally, tally, loop->tallies)
        if (!tally_is_atomic(tally) && tally->how.op != OP_ADD && tally->how.op != OP_MULTIPLY)
            return true;
    return false;
}

static bool forgets(const struct loop *loop)
{
    FOR_EACH_ITEM (struct reduction, reduction, loop->reductions)
        if (reduction->forgets)
            return true;
    return false;
}

/* Stretches of one loop are good enough to keep a NaN on the device.  Those of a nest are not. */
static struct layout choose_nest(const struct reducer *c)
{
    struct region *r = c->r;
    const struct loop *loop = c->loop->loop;
    struct stmt *copy = stmt_copy(r, c->loop);
    struct layout s = {.is_ordered = has_ordered_bins(loop)};
    s.nest = s.is_ordered || r->options.is_gpu_plain ? nest_of_loop(r, copy)
                                                     : nest_find(r, copy, loop->reductions);
    s.is_ordered |= s.nest.depth == 1 && forgets(loop);
    return s;
}

/* Return BITS, or fewer so that a block has a point for each bin that it clears and passes on. */
static struct expr *bits_for_block_bins(const struct reducer *c, const struct tally *tally,
                                        struct expr *points, struct expr *bits)
{
    struct region *r = c->r;
    struct expr *length = tally->cover.length;
    struct expr *most = expr_minus(r, expr_shifted(r, points, BLOCK_BITS), bits_for(r, length));
    const int room = tally_room(tally, BLOCK_BYTES / c->loop->loop->tallies.count);
    return expr_select(r, expr_at_most(r, length, expr_index(r, room)),
                       expr_binary(r, OP_MIN, bits, most), bits);
}

/* Have the loops of NEST, which are in a copy, work on the partial results. */
static void take_over(const struct reducer *c, const struct layout *s, const struct nest *nest)
{
    if (!s->is_ordered)
        give_up_at_nans(c->r, c->loop->loop->reductions, nest->loops[0]);
    partials_take_over(c->partials, nest->loops);
    hold_elements(c->r, &nest->loops[nest->depth - 1]->body);
}

static struct splitter *split_iteration(struct region *r, const struct stmt *loop)
{
    struct expr *counter = expr_var(r, loop->var);
    struct expr *exists = loop->step > 0 ? expr_at_most(r, counter, loop->last)
                                         : expr_at_most(r, loop->last, counter);
    return splitter_new(r, loop->body, loop->var, exists);
}

static struct expr *choose_teams(const struct reducer *c, const struct layout *s)
{
    struct region *r = c->r;
    if (s->nest.depth > 1 || s->is_ordered || c->loop->loop->tallies.count ||
        r->options.is_gpu_plain)
        return NULL;
    struct nest nest = s->nest;
    nest.loops[0] = stmt_copy(r, c->loop);
    take_over(c, s, &nest);
    const struct splitter *splitter = split_iteration(r, nest.loops[0]);
    return splitter ? splitter_bits(splitter, (struct prospects){nest.lengths[0], true, false})
                    : NULL;
}

/* Each thread takes twice the points for twice the results to merge. */
static int merging_bits(const struct loop *loop)
{
    int bits = 0, results = 0;
    FOR_EACH_ITEM (struct reduction, reduction, loop->reductions)
        results += reduction->vars.count;
    while (results > 1 << bits && bits < LIGHT_POINT_BITS)
        bits++;
    return bits;
}

static void choose_threads(const struct reducer *c, struct layout *s)
{
    struct region *r = c->r;
    const struct list tallies = c->loop->loop->tallies;
    const bool is_heavy = nest_is_heavy(&s->nest);
    struct expr *bins = own_bins(c, true), *points = bits_for(r, s->nest.points);
    struct expr *bits = nest_most_bits(r, &s->nest);
    if (!is_heavy)
        bits = expr_shifted(r, bits, -merging_bits(c->loop->loop));
    FOR_EACH_ITEM (struct tally, tally, tallies)
        if (!is_heavy && tally_is_atomic(tally))
            bits = bits_for_block_bins(c, tally, points, bits);
    if (bins) {
        struct expr *half = expr_binary(r, OP_DIVIDE, parts_for_bins(c, bins), expr_index(r, 2));
        bits = expr_binary(r, OP_MIN, bits, bits_for(r, half));
    }
    if (s->team_bits)
        bits = expr_plus(r, bits, s->team_bits);
    s->block_bits = bins ? WARP_BITS : is_heavy && !s->team_bits ? HEAVY_BLOCK_BITS : BLOCK_BITS;
    s->bits = expr_once(r, bits_between(r, bits, s->block_bits, DEVICE_BITS), "part bits");
}

/* Add a kernel that has a thread for each INDEX below COUNT, or a block of BLOCK_BITS if not 0. */
static struct kernel *add_kernel(struct reducer *c, struct var *index, struct expr *count,
                                 int block_bits)
{
    struct region *r = c->r;
    struct kernel *kernel = reducer_add_kernel(c);
    kernel->rank = kernel->independent = 1;
    kernel->axes[0] = (struct axis){.low = index,
                                    .high = index,
                                    .first = expr_index(r, 0),
                                    .last = expr_minus(r, count, expr_index(r, 1)),
                                    .size = block_bits ? 1 : 1 << BLOCK_BITS};
    if (block_bits)
        make_blockwise(r, kernel, 1 << block_bits, 1);
    return kernel;
}

static void take_loop(struct stmt *s, void *data)
{
    struct nest *nest = data;
    for (int level = 0; level < nest->depth; level++)
        if (s->loop == nest->loops[level]->loop)
            nest->loops[level] = s;
}

/* Return the code in which teams take turns at LOOP, or null.  Only the first thread of each has
   results, so the others then start afresh. */
static struct stmt *run_in_teams(const struct reducer *c, const struct layout *s,
                                 const struct stmt *loop)
{
    struct region *r = c->r;
    struct expr *part = expr_var(r, c->part), *teams = expr_minus(r, s->bits, s->team_bits);
    struct stmt *turns = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "turn"), expr_index(r, 0),
                                  last_turn(r, loop, teams), NULL);
    struct expr *number =
        number_at_turn(r, turns, expr_binary(r, OP_SHIFT_RIGHT, part, s->team_bits), teams);
    struct splitter *splitter = split_iteration(r, loop);
    turns->body =
        splitter ? splitter_code(splitter, s->kernel, s->team_bits, counter_at(r, loop, number))
                 : NULL;
    turns->next = only_if(r, expr_convert(r, TYPE_BOOL, low_bits(r, part, s->team_bits)),
                          partials_start(c->partials)->body);
    return turns->body ? turns : NULL;
}

static struct stmt *run_part(const struct reducer *c, struct stmt *loop, void *data)
{
    struct region *r = c->r;
    const struct layout *s = data;
    struct nest nest = s->nest;
    stmt_visit(loop, take_loop, &nest);
    take_over(c, s, &nest);
    struct expr *part = expr_var(r, c->part);
    struct stmt *block = partials_start(c->partials),
                *teams = s->team_bits ? run_in_teams(c, s, loop) : NULL;
    if (s->is_ordered)
        loop_cut(r, loop, part, part, c->parts);
    else if (!teams)
        nest_deal(r, &nest, part, s->bits);
    append(block, teams ? teams : loop);
    if (!c->results.count)
        return block;
    struct stmt *store =
        partials_store(c->partials, c->results, expr_var(r, s->kernel->axes[0].low));
    append(block, team_merge(r, s->kernel, c->partials, expr_index(r, s->block_bits)));
    append(block, for_leader(r, thread_place(r, s->kernel, 0), store));
    return block;
}

static struct expr *blocks_of(const struct reducer *c, const struct layout *s)
{
    return expr_binary(c->r, OP_SHIFT_RIGHT, c->parts, expr_index(c->r, s->block_bits));
}

static void add_parts(struct reducer *c, struct layout *s)
{
    struct region *r = c->r;
    struct var *group = var_new(r, VAR_COUNTER, TYPE_I64, "group");
    struct kernel *kernel = s->kernel = add_kernel(c, group, blocks_of(c, s), s->block_bits);
    kernel->technique = s->team_bits ? TECHNIQUE_TEAMS : TECHNIQUE_NONE;
    for (int k = 0; k < s->nest.depth; k++)
        list_add(r->arena, &kernel->dealt, s->nest.loops[k]);
    struct expr *first =
        expr_binary(r, OP_MULTIPLY, expr_var(r, group), expr_index(r, kernel->block[0]));
    struct stmt *code = reducer_rewrite(c, run_part, s);
    struct var *part = var_new(r, VAR_LOCAL, TYPE_I64, "part");
    stmts_replace(r, code, c->part, expr_var(r, part));
    kernel->body = stmt_block(r, NULL);
    block_declare(r, kernel->body, part, expr_plus(r, first, thread_place(r, kernel, 0)));
    append(kernel->body, code);
    FOR_EACH_ITEM (struct bins, bins, c->bins)
        bins_give_to_blocks(r, bins, kernel);
}

static void add_finish(struct reducer *c, const struct layout *s)
{
    struct region *r = c->r;
    struct kernel *kernel =
        add_kernel(c, var_new(r, VAR_COUNTER, TYPE_I64, "only"), expr_index(r, 1), BLOCK_BITS);
    struct expr *thread = thread_place(r, kernel, 0);
    struct stmt *loop = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "group"), expr_index(r, 0),
                                 expr_minus(r, blocks_of(c, s), expr_index(r, 1)), NULL);
    loop->body = partials_merge(c->partials, c->results, expr_var(r, loop->var));
    if (s->is_ordered) {
        loop_cut(r, loop, thread, thread, expr_index(r, kernel->block[0]));
    } else {
        loop->first = thread;
        loop->step = kernel->block[0];
    }
    struct stmt *block = partials_start(c->partials);
    append(block, loop);
    append(block, team_merge(r, kernel, c->partials, expr_index(r, BLOCK_BITS)));
    append(block, for_leader(r, thread, partials_finish(c->partials)));
    kernel->body = in_place_of_loop(c, block);
    kernel->is_finish = true;
}

typedef struct stmt *slot_step(struct region *r, const struct bins *bins, struct expr *slot);

static void add_step(struct reducer *c, const struct bins *bins, struct expr *slots,
                     slot_step *step)
{
    struct region *r = c->r;
    struct var *slot = var_new(r, VAR_COUNTER, TYPE_I64, "slot");
    struct kernel *kernel = add_kernel(c, slot, slots, 0);
    kernel->body = in_place_of_loop(c, step(r, bins, expr_var(r, slot)));
    kernel->work = bins_work(r, bins);
}

/* A thread has one slot of one run, and neighbours have neighbouring slots. */
static struct stmt *fold_run(struct region *r, const struct bins *bins, struct expr *thread)
{
    struct expr *slots = bins->tally->cover.length;
    return bins_fold(r, bins, expr_binary(r, OP_REMAINDER, thread, slots),
                     expr_binary(r, OP_DIVIDE, thread, slots));
}

/* Copies are many and slots may be few, so they are merged in two rounds of about one length. */
static void add_settling(struct reducer *c, const struct layout *s, struct bins *bins)
{
    struct region *r = c->r;
    struct expr *slots = bins->tally->cover.length;
    if (bins->parts) {
        bins->run =
            expr_once(r, count_of(r, expr_binary(r, OP_DIVIDE, s->bits, expr_index(r, 2))), "run");
        struct expr *runs = expr_binary(r, OP_DIVIDE, bins->parts, bins->run);
        add_step(c, bins, expr_binary(r, OP_MULTIPLY, runs, slots), fold_run);
    }
    add_step(c, bins, slots, bins_settle);
}

void map_gpu_reduction(struct region *r, const struct site *site, struct kernel *kernel)
{
    struct reducer c = reducer_new(r, kernel);
    struct layout s = choose_nest(&c);
    c.partials = s.is_ordered ? partials_new(r, c.loop->loop->reductions, 1)
                              : team_partials(r, c.loop->loop->reductions, &s.nest);
    s.team_bits = choose_teams(&c, &s);
    choose_threads(&c, &s);
    c.parts = expr_once(r, count_of(r, s.bits), "parts");
    reducer_prepare(&c, site, true, 1 << (DEVICE_BITS - s.block_bits));

    FOR_EACH_ITEM (struct bins, bins, c.bins)
        add_step(&c, bins, bins->array->length, bins_clear_slot);
    add_parts(&c, &s);
    if (c.results.count)
        add_finish(&c, &s);
    FOR_EACH_ITEM (struct bins, bins, c.bins)
        add_settling(&c, &s, bins);
}
