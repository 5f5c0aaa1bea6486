/* nests.c: which loops get threads.

   That is the outermost parallel loop of each nest, as it is written.  A device also takes the
   loops of a perfect nest that can move outwards, and a table with no parallel loop goes by
   diagonals. */
#include "passes/port/routine.h"

enum {
    PARTS_FOR_THREADS = 256,
    PARTS_FOR_DEVICE = 4096,
    LONGEST_CHAIN = 6,
    TILE = 64
};

struct mapper {
    struct region *r;
    enum language language;
    struct mapped_code code;
};

struct nest *nest_new(struct region *r, struct mapped_code *code, struct stmt *body)
{
    struct nest *nest = NEW(r->arena, struct nest);
    nest->block = stmt_block(r, body);
    list_add(r->arena, &code->nests, nest);
    return nest;
}

const struct nest *nest_at(const struct mapped_code *code, const struct stmt *block)
{
    FOR_EACH_ITEM (struct nest, nest, code->nests)
        if (nest->block == block)
            return nest;
    return NULL;
}

static bool loads_stored(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_LOAD && e->access->array->is_stored;
}

static bool changes_in(const struct expr *e, const void *loop)
{
    return loads_stored(e, NULL) || (e->var && stmt_any(loop, stmt_assigns, e->var));
}

bool bound_may_change(const struct stmt *loop, const struct expr *e)
{
    return expr_any(e, changes_in, loop);
}

/* Return the statement that gives *E to a new variable, which takes its place. */
static struct stmt *take_value(struct region *r, const struct stmt *s, struct expr **e,
                               const char *name)
{
    struct var *var = var_new(r, VAR_LOCAL, (*e)->type, name);
    struct stmt *assignment = stmt_set(r, s->location, var, *e);
    *e = expr_var(r, var);
    return assignment;
}

/* Return the statements that work out those parts of the heading of S that pass TEST. */
static struct stmt *take_heading(struct region *r, struct stmt *s, expr_test *test)
{
    struct stmt *before = NULL;
    if (s->kind == STMT_IF && expr_any(s->value, test, s))
        before = take_value(r, s, &s->value, "holds");
    if (s->kind == STMT_FOR && expr_any(s->first, test, s))
        before = take_value(r, s, &s->first, "first");
    if (s->kind == STMT_FOR && expr_any(s->last, test, s))
        before = stmts_join(before, take_value(r, s, &s->last, "last"));
    return before;
}

static bool is_parallel(const struct stmt *s)
{
    return s->kind == STMT_FOR && s->loop->why == WHY_NONE && has_atomic_updates(s->loop);
}

static bool is_long_and_parallel(const struct stmt *s, const void *data)
{
    (void)data;
    return is_parallel(s) && !loop_is_short(s);
}

/* A few iterations do if each is long, and has nothing better in it. */
static bool gets_threads(const struct stmt *s)
{
    return is_parallel(s) &&
           (!loop_is_short(s) || (stmts_any(s->body, stmt_is_long_loop, NULL) &&
                                  !stmts_any(s->body, is_long_and_parallel, NULL)));
}

/* Could the only statement in LOOP change places with it, as far as control goes? */
static bool nests_perfectly(const struct stmt *root, const struct stmt *loop)
{
    const struct stmt *s = loop->body;
    return s && !s->next && s->kind == STMT_FOR && !stmt_jumps_out(s) &&
           !stmts_jump_to(s->body, s) && !bound_may_change(root, s->first) &&
           !bound_may_change(root, s->last) && !expr_may_fault(s->first) &&
           !expr_has_op(s->last, OP_LOAD) && !expr_has_op(s->last, OP_INVOKE);
}

static bool depends_on(const struct stmt *loop, const struct stmt *outer)
{
    return stmt_is_bounded_by(loop, outer->var);
}

/* The loops of a perfect nest, and as bits those that get threads. */
struct chain {
    struct stmt *loops[LONGEST_CHAIN];
    int count, rank;
    unsigned chosen;
};

static bool may_move_out(const struct chain *chain, int k)
{
    for (int outer = 0; outer < k; outer++)
        if (!(chain->chosen >> outer & 1) && (depends_on(chain->loops[k], chain->loops[outer]) ||
                                              expr_may_fault(chain->loops[k]->last)))
            return false;
    return !loop_is_short(chain->loops[k]);
}

/* The threads of a CPU need a second loop only if the first may have few iterations, as when it
   steps by a variable. */
static int most_loops(const struct mapper *m, const struct stmt *root)
{
    if (root->loop->tallies.count)
        return 1;
    if (m->language == LANGUAGE_CUDA)
        return MAX_THREAD_LOOPS;
    const bool has_wide_steps =
        root->last->op == OP_FLOOR_DIVIDE && root->last->args[1]->op != OP_INTEGER;
    return gets_threads(root) && has_wide_steps && nests_perfectly(root, root) &&
                   !depends_on(root->body, root)
               ? 2
               : 1;
}

static struct chain choose_loops(const struct mapper *m, struct stmt *root)
{
    const bool is_taken = gets_threads(root);
    const int most = most_loops(m, root);
    struct chain chain = {{root}, 1, is_taken, is_taken};
    if (most == 1 ||
        (!is_taken && (loop_reduces(root->loop) || stmt_jumps_out(root) ||
                       bound_may_change(root, root->first) || bound_may_change(root, root->last))))
        return chain;
    const int longest = m->language == LANGUAGE_CUDA ? LONGEST_CHAIN : most;
    for (; chain.count < longest && nests_perfectly(root, chain.loops[chain.count - 1]);
         chain.count++)
        chain.loops[chain.count] = chain.loops[chain.count - 1]->body;

    isl_map *pairs = chain.count > 1 ? conflicting_points(m->r, root, chain.count) : NULL;
    for (int k = 1; k < chain.count && chain.rank < most; k++) {
        if (may_move_out(&chain, k) && stay_together(pairs, chain.chosen, k)) {
            chain.chosen |= 1U << k;
            chain.rank++;
        }
    }
    return chain;
}

/* Return a nest with the chosen loops of CHAIN around the others. */
static struct nest *reorder(struct mapper *m, const struct chain *chain)
{
    struct stmt *const body = chain->loops[chain->count - 1]->body;
    struct nest *nest = nest_new(m->r, &m->code, NULL);
    struct stmt **at = &nest->block->body;
    nest->block->location = chain->loops[0]->location;
    for (int wanted = 1; wanted >= 0; wanted--) {
        for (int k = 0; k < chain->count; k++) {
            if ((int)(chain->chosen >> k & 1) != wanted)
                continue;
            *at = chain->loops[k];
            at = &(*at)->body;
            if (wanted)
                nest->loops[nest->rank++] = chain->loops[k];
        }
    }
    *at = body;
    return nest;
}

/* Put LOOP, which is in the list at AT, in a nest of its own. */
static void wrap_loop(struct mapper *m, struct stmt **at, struct stmt *loop)
{
    while (*at != loop)
        at = &(*at)->next;
    struct nest *nest = nest_new(m->r, &m->code, loop);
    nest->loops[nest->rank++] = loop;
    nest->block->next = loop->next;
    loop->next = NULL;
    *at = nest->block;
}

static struct stmt *as_parts(struct mapper *m, struct stmt *loop)
{
    struct stmt *parts = NULL;
    struct stmt *block = reduce_in_parts(
        m->r, loop, m->language == LANGUAGE_CUDA ? PARTS_FOR_DEVICE : PARTS_FOR_THREADS, &parts);
    wrap_loop(m, &block->body, parts);
    return block;
}

static struct expr *floor_of(struct region *r, struct expr *e, int divisor)
{
    return expr_binary(r, OP_FLOOR_DIVIDE, e, expr_index(r, divisor));
}

/* Return a loop over the lines on which WEIGHT * I + J is the same, for the two loops from ROWS. */
static struct stmt *as_wavefront(struct mapper *m, struct stmt *rows, int weight)
{
    struct region *r = m->r;
    struct stmt *columns = rows->body;
    if (rows->step < 0)
        loop_count_upwards(r, rows);
    if (columns->step < 0)
        loop_count_upwards(r, columns);
    struct stmt *waves =
        stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "diagonal"),
                 expr_plus(r, expr_times(r, rows->first, weight), columns->first),
                 expr_plus(r, expr_times(r, rows->last, weight), columns->last), rows);
    struct expr *wave = expr_var(r, waves->var);
    struct expr *lowest = expr_shifted(r, expr_minus(r, wave, columns->last), weight - 1);
    rows->first = expr_binary(r, OP_MAX, rows->first, floor_of(r, lowest, weight));
    rows->last = expr_binary(r, OP_MIN, rows->last,
                             floor_of(r, expr_minus(r, wave, columns->first), weight));

    struct expr *column = expr_minus(r, wave, expr_times(r, expr_var(r, rows->var), weight));
    rows->body = stmts_join(stmt_set(r, columns->location, columns->var, column), columns->body);
    wrap_loop(m, &waves->body, rows);
    return waves;
}

/* Narrow LOOP to one of its tiles, and return a loop over those around BODY. */
static struct stmt *over_tiles(struct region *r, struct stmt *loop, struct stmt *body)
{
    if (loop->step < 0)
        loop_count_upwards(r, loop);
    const char *name = arena_printf(r->arena, "%s tile", loop->var->name ? loop->var->name : "");
    struct stmt *tiles = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, name), expr_index(r, 0),
                                  floor_of(r, expr_minus(r, loop->last, loop->first), TILE), body);
    tiles->location = loop->location;
    loop->first = expr_plus(r, expr_times(r, expr_var(r, tiles->var), TILE), loop->first);
    loop->last = expr_binary(r, OP_MIN, expr_shifted(r, loop->first, TILE - 1), loop->last);
    return tiles;
}

/* Return the STMT_FOR S as a loop over diagonals if it is a table that allows that, or else as it
 * is. */
static struct stmt *by_diagonals(struct mapper *m, struct stmt *s)
{
    struct region *r = m->r;
    const bool is_table = !stmt_jumps_out(s) && !loop_is_short(s) && nests_perfectly(s, s) &&
                          !loop_is_short(s->body) && !depends_on(s->body, s) &&
                          !expr_may_fault(s->body->last) && !bound_may_change(s, s->first) &&
                          !bound_may_change(s, s->last) && !loop_reduces(s->loop) &&
                          !stmts_any(s->body, is_long_and_parallel, NULL);
    isl_map *pairs = is_table ? conflicting_points(r, s, 2) : NULL;
    if (m->language == LANGUAGE_OPENMP && allows_tiles(pairs, s))
        return as_wavefront(m, over_tiles(r, s, over_tiles(r, s->body, s)), 1);
    const int weight = wave_weight(pairs, s);
    return weight ? as_wavefront(m, s, weight) : s;
}

/* Return what takes the place of the STMT_FOR S, which is in no list; or null if it stays. */
static struct stmt *map_loop(struct mapper *m, struct stmt *s)
{
    struct region *r = m->r;
    const bool needs_parts = gets_threads(s) && !reduces_by_operators(s->loop);
    const struct chain chain = needs_parts ? (struct chain){.rank = 1} : choose_loops(m, s);
    if (!chain.rank)
        return NULL;
    struct stmt *before = take_heading(r, s, changes_in);
    make_updates_atomic(r, s, m->language);
    if (needs_parts)
        return stmts_join(before, as_parts(m, s));
    struct nest *nest = reorder(m, &chain);
    nest->reductions = s->loop->reductions;
    return stmts_join(before, nest->block);
}

static void map_list(struct mapper *m, struct stmt **at)
{
    for (struct stmt *s; (s = *at);) {
        struct stmt *const next = s->next;
        const int older = m->code.nests.count;
        s->next = NULL;
        struct stmt *mapped = s->kind == STMT_FOR ? map_loop(m, s) : NULL;
        if (!mapped) {
            map_list(m, &s->body);
            map_list(m, &s->otherwise);
        }
        if (s->kind == STMT_FOR && m->code.nests.count == older)
            mapped = by_diagonals(m, s);
        *at = stmts_join(mapped ? mapped : s, next);
        while (*at != next)
            at = &(*at)->next;
    }
}

/* A device holds every array that is stored to. */
static bool is_on_device(const struct expr *e, const void *data)
{
    return loads_stored(e, data) && e->access->array->kind == ARRAY_MEMORY;
}

bool is_nest(const struct stmt *s, const void *code)
{
    return nest_at(code, s) != NULL;
}

static bool must_stay_on_host(const struct mapper *m, const struct stmt *s)
{
    return stmt_any(s, is_nest, &m->code) || stmt_jumps_out(s);
}

/* Give one thread of the device the sequential code that uses its arrays. */
static void move_to_device(struct mapper *m, struct stmt **at)
{
    for (struct stmt *s; (s = *at); at = &(*at)->next) {
        if (nest_at(&m->code, s))
            continue;
        if (must_stay_on_host(m, s)) {
            s = *at = stmts_join(take_heading(m->r, s, is_on_device), s);
            move_to_device(m, &s->body);
            move_to_device(m, &s->otherwise);
        }
        struct stmt *last = NULL;
        for (struct stmt *more = s; more && !must_stay_on_host(m, more) && (last || more == s);
             more = more->next)
            last = stmt_any_expr(more, is_on_device, NULL) ? more : last;
        if (!last)
            continue;
        *at = nest_new(m->r, &m->code, s)->block;
        (*at)->next = last->next;
        last->next = NULL;
    }
}

struct mapped_code map_nests(struct region *r, enum language language)
{
    struct mapper m = {r, language, {stmts_copy(r, r->body), {0}}};
    map_list(&m, &m.code.body);
    if (language == LANGUAGE_CUDA)
        move_to_device(&m, &m.code.body);
    return m.code;
}
