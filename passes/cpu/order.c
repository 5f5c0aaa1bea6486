/* order.c: the order of the points inside a tile.

   A tile fits in cache, so statements get loops of their own wherever the dependences allow, in
   the manner of Allen and Kennedy, and each nest gets the innermost loop that suits it. */
#include <string.h>

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/transform/accumulate.h"
#include "passes/cpu/cpu.h"
#include "passes/transform/generate.h"
#include "passes/transform/times.h"
#include "passes/tuning/tuning.h"

enum {
    MAX_TIMES = 3 * MAX_DEPTH,
    PARALLEL_BONUS = 10,
    CHOSEN_BONUS = 1 << 20
};

struct orderer {
    struct region *r;
    isl_multi_union_pw_aff *times;
    const struct statement *heaviest;
    struct nest_shape *shape;
};

/* Some instances, and the dimensions that are left to order them, outermost first. */
struct nest {
    isl_union_set *instances;   /* Lent, like the dependences. */
    isl_union_map *dependences; /* Those that the loops around do not carry. */
    int depth, count;
    int dimensions[MAX_TIMES];
    enum role roles[MAX_TIMES];
};

static isl_union_pw_aff *time_at(const struct orderer *o, int dimension)
{
    return isl_multi_union_pw_aff_get_at(o->times, dimension);
}

static isl_multi_union_pw_aff *single_time(const struct orderer *o, int dimension)
{
    return isl_multi_union_pw_aff_from_union_pw_aff(time_at(o, dimension));
}

static bool was_empty(isl_union_map *map)
{
    const bool is_empty = isl_union_map_is_empty(map) == isl_bool_true;
    isl_union_map_free(map);
    return is_empty;
}

/* The DEPENDENCES that the first COUNT dimensions of NEST do not carry. */
static isl_union_map *uncarried(const struct orderer *o, const struct nest *nest,
                                isl_union_map *dependences, int count)
{
    dependences = isl_union_map_copy(dependences);
    for (int i = 0; i < count; i++)
        dependences = isl_union_map_eq_at_multi_union_pw_aff(dependences,
                                                             single_time(o, nest->dimensions[i]));
    return dependences;
}

static bool is_legal(const struct orderer *o, const struct nest *nest)
{
    isl_union_map *left = isl_union_map_copy(nest->dependences);
    bool is_forwards = true;
    for (int i = 0; i < nest->count && is_forwards; i++) {
        isl_multi_union_pw_aff *time = single_time(o, nest->dimensions[i]);
        is_forwards = was_empty(isl_union_map_lex_gt_at_multi_union_pw_aff(
            isl_union_map_copy(left), isl_multi_union_pw_aff_copy(time)));
        left = isl_union_map_eq_at_multi_union_pw_aff(left, time);
    }
    isl_union_map_free(left);
    return is_forwards;
}

/* Does the loop at POSITION carry none of DEPENDENCES? */
static bool is_parallel(const struct orderer *o, const struct nest *nest,
                        isl_union_map *dependences, int position)
{
    isl_union_map *left = uncarried(o, nest, dependences, position);
    isl_union_pw_aff *time = time_at(o, nest->dimensions[position]);
    const bool carries = time_carries(time, left);
    isl_union_pw_aff_free(time);
    isl_union_map_free(left);
    return !carries;
}

/* Return NEST with DIMENSION moved inwards to POSITION. */
static struct nest moved(struct nest nest, int dimension, int position)
{
    int from = 0;
    while (nest.dimensions[from] != dimension)
        from++;
    for (; from < position; from++)
        nest.dimensions[from] = nest.dimensions[from + 1];
    nest.dimensions[position] = dimension;
    return nest;
}

/* A statement, and how it moves along each dimension. */
struct subject {
    const struct statement *statement;
    isl_union_map *own_dependences;
    struct movement movements[MAX_TIMES];
};

/* Move to POSITION the dimension, from those up to it, that is best for neighbouring lanes.
   Return false if there is none, or if none is parallel there and that is REQUIRED. */
static bool place_best(const struct orderer *o, struct nest *nest, const struct subject *subject,
                       int position, bool required)
{
    const struct nest before = *nest;
    int best = INT32_MIN;
    for (int i = position; i >= 0; i--) {
        const struct movement *movement = &subject->movements[before.dimensions[i]];
        if (!movement->moves)
            continue;
        int rating = contiguity(o->r, subject->statement, movement);
        if (position > 0 && choose(o->r, CHOICE_INNER_LOOP, 0) == position - i + 1)
            rating += CHOSEN_BONUS;
        struct nest candidate = moved(before, before.dimensions[i], position);
        if (rating + PARALLEL_BONUS <= best || (i < position && !is_legal(o, &candidate)))
            continue;
        const bool is_free = is_parallel(o, &candidate, subject->own_dependences, position);
        rating += is_free ? PARALLEL_BONUS : 0;
        if (rating > best && (is_free || !required)) {
            best = rating;
            *nest = candidate;
            nest->roles[position] = is_free ? ROLE_VECTOR : ROLE_PLAIN;
        }
    }
    return best != INT32_MIN;
}

/* Does the statement, which is an accumulation, keep storing to one element along DIMENSION? */
static bool adds_terms(const struct orderer *o, const struct subject *subject, int dimension)
{
    const struct statement *statement = subject->statement;
    const struct movement *movement = &subject->movements[dimension];
    return movement->moves &&
           stride_of(o->r, statement, statement->stmt->target->access, movement) == STRIDE_NONE;
}

/* The innermost such dimension, or -1. */
static int reduction_of(const struct orderer *o, const struct nest *nest,
                        const struct subject *subject)
{
    const bool accumulates = is_accumulation(subject->statement);
    for (int i = nest->count - 1; i >= 0 && accumulates; i--)
        if (adds_terms(o, subject, nest->dimensions[i]))
            return nest->dimensions[i];
    return -1;
}

/* Does a load move along DIMENSION as it does from one result to the next, as in a convolution?
   Such a window is seldom wide. */
static bool is_window(const struct orderer *o, const struct nest *nest,
                      const struct subject *subject, int dimension)
{
    const struct statement *statement = subject->statement;
    FOR_EACH_ITEM (struct access, access, statement->accesses) {
        const enum stride stride =
            stride_of(o->r, statement, access, &subject->movements[dimension]);
        for (int i = 0; i < nest->count && stride != STRIDE_NONE && stride != STRIDE_FAR; i++)
            if (!adds_terms(o, subject, nest->dimensions[i]) &&
                stride_of(o->r, statement, access, &subject->movements[nest->dimensions[i]]) ==
                    STRIDE_UNIT)
                return true;
    }
    return false;
}

/* Move the REDUCTION dimension innermost.  If it has few terms, bring all the others with terms
   too, so that a sum stays in its register for longer.  Return the set of those that moved. */
static uint64_t sink_terms(const struct orderer *o, struct nest *nest,
                           const struct subject *subject, int reduction)
{
    const struct scope *scope = subject->statement->stmt->scope;
    const bool has_few =
        loop_is_short(scope->loops[scope->depth - 1]) || is_window(o, nest, subject, reduction);
    const struct nest before = *nest;
    uint64_t sunk = 0;
    for (int i = 0; i < before.count; i++) {
        const int dimension = before.dimensions[i];
        if (dimension == reduction || (has_few && adds_terms(o, subject, dimension))) {
            *nest = moved(*nest, dimension, nest->count - 1);
            sunk |= (uint64_t)1 << dimension;
        }
    }
    return sunk;
}

/* Do the rows along ROWS share a load that differs from lane to lane? */
static bool shares_operand(struct region *r, const struct subject *subject, int rows, int lanes)
{
    const struct statement *statement = subject->statement;
    FOR_EACH_ITEM (struct access, access, statement->accesses)
        if (!access->is_store &&
            stride_of(r, statement, access, &subject->movements[rows]) == STRIDE_NONE &&
            stride_of(r, statement, access, &subject->movements[lanes]) != STRIDE_NONE)
            return true;
    return false;
}

static void place_rows(const struct orderer *o, struct nest *nest, const struct subject *subject,
                       int position, struct nest_shape *shape)
{
    for (int i = position; i >= 0; i--) {
        const int rows = nest->dimensions[i];
        const struct nest candidate = moved(*nest, rows, position);
        if (subject->movements[rows].moves && shares_operand(o->r, subject, rows, shape->lanes) &&
            is_legal(o, &candidate) && is_parallel(o, &candidate, nest->dependences, position)) {
            *nest = candidate;
            nest->roles[position] = ROLE_ROWS;
            shape->rows = rows;
            return;
        }
    }
}

/* Is each of the busiest accesses of STATEMENT in an independent loop of its own, in which it stays
   or moves to the next element?  Then that loop is the one for vectors. */
static bool has_vector_loop(struct region *r, const struct statement *statement)
{
    const int depth = statement_depth(statement);
    FOR_EACH_ITEM (struct access, access, statement->accesses) {
        if (access->scope->depth < depth)
            continue;
        const struct stmt *loop = access->scope->loops[access->scope->depth - 1];
        const struct poly step = poly_coefficient(r, access->offset, expr_var(r, loop->var));
        if (loop->loop->why != WHY_NONE || loop_is_short(loop) || poly_degree(step) > 0 ||
            poly_content(step) * access->array->unit > type_size(access->type))
            return false;
    }
    return true;
}

/* Order NEST as rows, lanes, then the sequential work of each lane, if it has such work. */
static bool order_for_registers(const struct orderer *o, struct nest *nest,
                                const struct subject *subject, struct nest_shape *shape)
{
    const struct statement *statement = subject->statement;
    const int reduction = reduction_of(o, nest, subject);
    const bool has_loops = statement_depth(statement) > statement->stmt->scope->depth;
    if ((reduction < 0 && !has_loops) || !fits_in_lanes(o->r, statement))
        return false;

    struct nest candidate = *nest;
    const uint64_t terms = reduction < 0 ? 0 : sink_terms(o, &candidate, subject, reduction);
    const int position = nest->count - 1 - __builtin_popcountll(terms);
    if (!is_legal(o, &candidate) || !place_best(o, &candidate, subject, position, true))
        return false;
    *nest = candidate;
    nest->roles[position] = ROLE_LANES;
    shape->inner = shape->lanes = nest->dimensions[position];
    shape->terms = terms;
    place_rows(o, nest, subject, position - 1, shape);
    return true;
}

/* Is the innermost loop a chain that a sweep by diagonals would break? */
static bool allows_diagonals(const struct orderer *o, const struct nest *nest,
                             const struct subject *subject)
{
    if (nest->count < 2 || nest->roles[nest->count - 1] != ROLE_PLAIN ||
        stmt_has_loop(subject->statement->stmt))
        return false;
    const struct nest swapped = moved(*nest, nest->dimensions[nest->count - 2], nest->count - 1);
    return is_legal(o, &swapped);
}

/* Leave out the dimensions that the others decide, such as positions in sequences. */
static void drop_fixed(const struct orderer *o, struct nest *nest,
                       const struct statement *statement)
{
    isl_map *when = isl_map_from_multi_pw_aff(
        isl_multi_union_pw_aff_extract_multi_pw_aff(o->times, statement_space(statement)));
    isl_set *points =
        isl_set_apply(isl_union_set_extract_set(nest->instances, statement_space(statement)), when);
    points = isl_set_from_basic_set(isl_set_affine_hull(points));
    isl_map *pairs = isl_map_from_domain_and_range(isl_set_copy(points), points);

    bool is_left[MAX_TIMES] = {false};
    for (int i = 0; i < nest->count; i++)
        is_left[nest->dimensions[i]] = true;
    for (int d = 0; d < isl_multi_union_pw_aff_size(o->times); d++)
        if (!is_left[d])
            pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);

    int kept = 0;
    for (int i = 0; i < nest->count; i++) {
        const int d = nest->dimensions[i];
        if (!set_was_empty(
                isl_map_wrap(isl_map_order_lt(isl_map_copy(pairs), isl_dim_in, d, isl_dim_out, d))))
            nest->dimensions[kept++] = d;
        pairs = isl_map_equate(pairs, isl_dim_in, d, isl_dim_out, d);
    }
    nest->count = kept;
    isl_map_free(pairs);
}

/* Movements hold the other dimensions still, so those that were dropped must not count. */
static void find_movements(const struct orderer *o, const struct nest *all, const struct nest *kept,
                           struct subject *subject)
{
    bool is_dropped[MAX_TIMES] = {false};
    for (int i = 0; i < all->count; i++)
        is_dropped[all->dimensions[i]] = true;
    for (int i = 0; i < kept->count; i++)
        is_dropped[kept->dimensions[i]] = false;

    isl_multi_union_pw_aff *times = isl_multi_union_pw_aff_copy(o->times);
    for (int d = 0; d < MAX_TIMES; d++)
        if (is_dropped[d])
            times = isl_multi_union_pw_aff_set_at(
                times, d,
                isl_union_pw_aff_scale_val(time_at(o, d), isl_val_zero(o->r->analysis->ctx)));
    for (int i = 0; i < kept->count; i++)
        subject->movements[kept->dimensions[i]] =
            movement_along(subject->statement, times, kept->dimensions[i]);
    isl_multi_union_pw_aff_free(times);
}

static isl_schedule *order_statement(const struct orderer *o, struct nest nest,
                                     const struct statement *statement)
{
    struct subject subject = {.statement = statement, .own_dependences = nest.dependences};
    struct nest_shape shape = {.inner = -1, .lanes = -1, .rows = -1};
    const struct nest all = nest;
    if (nest.count)
        drop_fixed(o, &nest, statement);
    if (nest.count)
        find_movements(o, &all, &nest, &subject);

    const int last = nest.count - 1;
    const bool is_done = statement_depth(statement) > statement->stmt->scope->depth &&
                         has_vector_loop(o->r, statement);
    if (!is_done && !order_for_registers(o, &nest, &subject, &shape) &&
        place_best(o, &nest, &subject, last, false)) {
        shape.inner = nest.dimensions[last];
        shape.is_diagonal = allows_diagonals(o, &nest, &subject);
        if (shape.is_diagonal)
            nest.roles[last - 1] = ROLE_SWEEP;
    }
    if (statement == o->heaviest)
        *o->shape = shape;

    isl_schedule *schedule = isl_schedule_from_domain(isl_union_set_copy(nest.instances));
    for (int i = last; i >= 0; i--)
        schedule = schedule_in_loop(o->r, schedule, time_at(o, nest.dimensions[i]), nest.depth + i,
                                    nest.roles[i]);
    return schedule;
}

static isl_schedule *order_nest(const struct orderer *o, const struct nest *nest);

static isl_union_set *instances_of(const struct nest *nest, const struct statement *statement)
{
    return isl_union_set_from_set(
        isl_union_set_extract_set(nest->instances, statement_space(statement)));
}

/* Have STATEMENTS share the outermost loop that is left, as those in a cycle must. */
static isl_schedule *order_cycle(const struct orderer *o, struct nest nest, struct list statements)
{
    struct region *r = o->r;
    if (!nest.count) {
        isl_ctx_set_error(r->analysis->ctx, isl_error_internal);
        return NULL;
    }
    struct subject subject = {.statement = heaviest(statements)};
    subject.own_dependences = keep_union_map(
        r, dependences_among(nest.dependences, instances_of(&nest, subject.statement)));
    find_movements(o, &nest, &nest, &subject);
    place_best(o, &nest, &subject, nest.count - 1, false);

    struct nest inner = {.instances = nest.instances,
                         .dependences = keep_union_map(r, uncarried(o, &nest, nest.dependences, 1)),
                         .depth = nest.depth + 1,
                         .count = nest.count - 1};
    memcpy(inner.dimensions, nest.dimensions + 1, (size_t)inner.count * sizeof *inner.dimensions);
    return schedule_in_loop(r, order_nest(o, &inner), time_at(o, nest.dimensions[0]), nest.depth,
                            ROLE_PLAIN);
}

/* Return a matrix that says which of STATEMENTS must wait for which, directly or not. */
static bool *find_paths(struct region *r, struct list statements, isl_union_map *dependences)
{
    const int n = statements.count;
    bool *reaches = NEW_ARRAY(r->arena, bool, n *n);
    isl_map_list *maps = isl_union_map_get_map_list(dependences);
    for (int i = 0; i < isl_map_list_size(maps); i++) {
        isl_map *map = isl_map_list_get_at(maps, i);
        isl_id *source = isl_map_get_tuple_id(map, isl_dim_in);
        isl_id *sink = isl_map_get_tuple_id(map, isl_dim_out);
        const int from = list_find(&statements, isl_id_get_user(source));
        const int to = list_find(&statements, isl_id_get_user(sink));
        if (from >= 0 && to >= 0 && isl_map_is_empty(map) != isl_bool_true)
            reaches[from * n + to] = true;
        isl_id_free(source);
        isl_id_free(sink);
        isl_map_free(map);
    }
    isl_map_list_free(maps);

    for (int via = 0; via < n; via++)
        for (int from = 0; from < n; from++)
            for (int to = 0; to < n; to++)
                reaches[from * n + to] |= reaches[from * n + via] && reaches[via * n + to];
    return reaches;
}

/* The first statement that is not done and waits for none outside its own cycle; or N. */
static int first_ready(int n, const bool *reaches, const bool *is_done)
{
    for (int i = 0; i < n; i++) {
        bool is_ready = !is_done[i];
        for (int other = 0; other < n; other++)
            is_ready &= is_done[other] || !reaches[other * n + i] || reaches[i * n + other];
        if (is_ready)
            return i;
    }
    return n;
}

static isl_schedule *order_nest(const struct orderer *o, const struct nest *nest)
{
    struct region *r = o->r;
    const struct list statements = statements_in(r, nest->instances);
    const int n = statements.count;
    if (n > 1 && nest->count > 1 && nest->depth < choose(r, CHOICE_SHARED_LOOPS, 0))
        return order_cycle(o, *nest, statements);
    const bool *reaches = find_paths(r, statements, nest->dependences);
    bool *is_done = NEW_ARRAY(r->arena, bool, n);

    isl_schedule *whole = NULL;
    for (int first; (first = first_ready(n, reaches, is_done)) < n && budget_held(r);) {
        struct list cycle = {0};
        isl_union_set *instances = isl_union_set_empty_ctx(r->analysis->ctx);
        for (int i = first; i < n; i++) {
            if (i != first && !(reaches[first * n + i] && reaches[i * n + first]))
                continue;
            is_done[i] = true;
            list_add(r->arena, &cycle, statements.items[i]);
            instances = isl_union_set_union(instances, instances_of(nest, statements.items[i]));
        }
        struct nest part = *nest;
        part.dependences =
            keep_union_map(r, dependences_among(nest->dependences, isl_union_set_copy(instances)));
        part.instances = keep_union_set(r, instances);
        isl_schedule *order = cycle.count == 1 ? order_statement(o, part, cycle.items[0])
                                               : order_cycle(o, part, cycle);
        whole = whole ? isl_schedule_sequence(whole, order) : order;
    }
    return whole;
}

isl_schedule *order_tile(struct region *r, isl_union_set *instances, isl_union_map *dependences,
                         isl_multi_union_pw_aff *times, struct nest_shape *shape)
{
    const struct list statements = statements_in(r, keep_union_set(r, instances));
    struct nest nest = {.instances = instances,
                        .dependences = dependences,
                        .count = times ? isl_multi_union_pw_aff_size(times) : 0};
    *shape = (struct nest_shape){.inner = -1, .lanes = -1, .rows = -1};
    if (!statements.count || nest.count > MAX_TIMES) {
        isl_ctx_set_error(r->analysis->ctx, isl_error_unsupported);
        return NULL;
    }
    for (int d = 0; d < nest.count; d++)
        nest.dimensions[d] = d;
    return order_nest(&(struct orderer){r, times, heaviest(statements), shape}, &nest);
}
