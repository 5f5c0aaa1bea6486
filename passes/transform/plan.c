#include "passes/transform/plan.h"

#include <stdlib.h>

#include "passes/analysis/affine.h"
#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/from_isl.h"
#include "passes/analysis/model.h"
#include "passes/ir/print.h"
#include "passes/transform/generate.h"
#include "passes/transform/times.h"
#include "passes/transform/work.h"

struct planner {
    struct region *r;
    const struct mapping *mapping;
    struct plan *plan;
    bool has_wavefronts; /* In the subtree at hand. */
};

static isl_union_pw_aff *parameter_on(struct region *r, isl_union_set *instances, struct var *var)
{
    return isl_union_pw_aff_param_on_domain_id(
        isl_union_set_universe(isl_union_set_copy(instances)), var_id(r, var));
}

/* Where A is not less than B. */
static isl_union_set *not_below(isl_union_pw_aff *a, isl_union_pw_aff *b)
{
    isl_union_map *gaps = isl_union_map_from_union_pw_aff(isl_union_pw_aff_sub(a, b));
    isl_set *natural = isl_set_nat_universe(isl_space_set_alloc(isl_union_map_get_ctx(gaps), 0, 1));
    return isl_union_map_domain(
        isl_union_map_intersect_range(gaps, isl_union_set_from_set(natural)));
}

/* Those of INSTANCES for which TIME is from the parameter LOW to HIGH plus EXTRA. */
static isl_union_set *instances_within(struct region *r, isl_union_set *instances,
                                       isl_union_pw_aff *time, struct var *low, struct var *high,
                                       int extra)
{
    if (!instances || !time) {
        isl_union_pw_aff_free(time);
        return isl_union_set_free(instances);
    }
    isl_union_pw_aff *last = parameter_on(r, instances, high);
    if (extra)
        last = isl_union_pw_aff_add(last, isl_union_pw_aff_val_on_domain(
                                              isl_union_set_universe(isl_union_set_copy(instances)),
                                              isl_val_int_from_si(r->analysis->ctx, extra)));
    isl_union_set *above = not_below(isl_union_pw_aff_copy(time), parameter_on(r, instances, low));
    return isl_union_set_intersect(instances,
                                   isl_union_set_intersect(above, not_below(last, time)));
}

isl_union_set *instances_between(struct region *r, isl_union_set *instances, isl_union_pw_aff *time,
                                 struct var *low, struct var *high)
{
    return instances_within(r, instances, time, low, high, 0);
}

isl_union_set *instances_from(struct region *r, isl_union_set *instances, isl_union_pw_aff *time,
                              struct var *low, int count)
{
    return instances_within(r, instances, time, low, low, count - 1);
}

isl_union_pw_aff *coordinate_on(isl_union_set *points, int d)
{
    isl_union_pw_aff *coordinate = isl_union_pw_aff_empty(isl_union_set_get_space(points));
    isl_set_list *sets = isl_union_set_get_set_list(points);
    for (int i = 0; i < isl_set_list_size(sets); i++) {
        isl_set *set = isl_set_list_get_at(sets, i);
        coordinate = isl_union_pw_aff_add_pw_aff(
            coordinate, isl_pw_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(set)),
                                                 isl_dim_set, (unsigned)d));
        isl_set_free(set);
    }
    isl_set_list_free(sets);
    return coordinate;
}

/* One statement at a time, since the bounds of a union can have very many cases. */
void axis_set_bounds(struct region *r, struct axis *axis, isl_union_set *instances,
                     isl_union_pw_aff *time)
{
    const int64_t far = (int64_t)1 << 60;
    isl_map_list *maps =
        times_by_statement(instances, isl_multi_union_pw_aff_from_union_pw_aff(time));
    struct list seen = {0};
    axis->first = expr_index(r, far);
    axis->last = expr_index(r, -far);
    for (int i = 0; i < isl_map_list_size(maps); i++) {
        isl_set *values = isl_map_range(isl_map_list_get_at(maps, i));
        values = keep_set(r, isl_set_coalesce(isl_set_remove_divs(values)));
        bool is_covered = false;
        FOR_EACH_ITEM (isl_set, other, seen)
            is_covered = is_covered || isl_set_is_subset(values, other) == isl_bool_true;
        if (is_covered || isl_set_is_empty(values) != isl_bool_false)
            continue;

        struct expr *runs = expr_from_set(r, isl_set_params(isl_set_copy(values)), NULL);
        struct expr *first = expr_from_function(r, isl_set_dim_min(isl_set_copy(values), 0));
        struct expr *last = expr_from_function(r, isl_set_dim_max(isl_set_copy(values), 0));
        first = expr_select(r, runs, first, expr_index(r, far));
        last = expr_select(r, runs, last, expr_index(r, -far));
        axis->first = seen.count ? expr_binary(r, OP_MIN, axis->first, first) : first;
        axis->last = seen.count ? expr_binary(r, OP_MAX, axis->last, last) : last;
        list_add(r->arena, &seen, values);
    }
    axis->ranges = seen;
    isl_map_list_free(maps);
}

/* The loops around STATEMENT whose counters TIME depends on, outermost first. */
static struct list loops_of(struct region *r, const struct statement *statement,
                            isl_union_pw_aff *time)
{
    const struct scope *scope = statement->stmt->scope;
    isl_pw_aff *own = statement_time(statement, time);
    struct list loops = {0};
    for (int k = 0; k < scope->depth; k++)
        if (isl_pw_aff_involves_dims(own, isl_dim_in, (unsigned)k, 1) == isl_bool_true)
            list_add(r->arena, &loops, scope->loops[k]);
    isl_pw_aff_free(own);
    return loops;
}

/* Does each launch of KERNEL have just one iteration of LOOP, which is around STATEMENT?  Its
   counter may still show in the other dimensions. */
static bool is_on_host(struct region *r, const struct kernel *kernel,
                       const struct statement *statement, const struct stmt *loop)
{
    FOR_EACH_ITEM (struct dimension, dimension, kernel->dimensions) {
        const struct list loops =
            dimension->is_on_host ? loops_of(r, statement, dimension->time) : (struct list){0};
        if (loops.count == 1 && loops.items[0] == loop)
            return true;
    }
    return false;
}

static void raise_spread(struct region *r, const struct kernel *kernel,
                         const struct dimension *dimension)
{
    FOR_EACH_ITEM (struct statement, statement, kernel->statements) {
        const struct list loops = loops_of(r, statement, dimension->time);
        FOR_EACH_ITEM (struct stmt, s, loops)
            if (s->loop->spread < dimension->spread && !is_on_host(r, kernel, statement, s))
                s->loop->spread = dimension->spread;
    }
}

struct dimension *add_dimension(struct region *r, struct kernel *kernel, isl_union_pw_aff *time,
                                enum spread how)
{
    struct dimension *dimension = NEW(r->arena, struct dimension);
    dimension->time = keep_time(r, isl_union_pw_aff_copy(time));
    dimension->spread = how;
    list_add(r->arena, &kernel->dimensions, dimension);
    if (how != SPREAD_NONE)
        raise_spread(r, kernel, dimension);
    return dimension;
}

const char *time_name(struct region *r, const struct kernel *kernel, isl_union_pw_aff *time)
{
    const char *name = NULL;
    FOR_EACH_ITEM (struct statement, statement, kernel->statements) {
        const struct list loops = loops_of(r, statement, time);
        FOR_EACH_ITEM (struct stmt, s, loops)
            name = s->var->name;
    }
    return name;
}

/* The instances at NODE for one value of the counters that become KERNEL's outer ones. */
static isl_union_set *bind_outer(struct region *r, isl_schedule_node *node, struct kernel *kernel)
{
    isl_union_set *instances = isl_schedule_node_get_domain(node);
    isl_multi_union_pw_aff *prefix = isl_schedule_node_get_prefix_schedule_multi_union_pw_aff(node);
    for (int d = 0; d < isl_multi_union_pw_aff_size(prefix); d++) {
        isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(prefix, d);
        struct var *counter = var_new(r, VAR_COUNTER, TYPE_I64, time_name(r, kernel, time));
        list_add(r->arena, &kernel->outer, counter);
        add_dimension(r, kernel, time, SPREAD_NONE)->is_on_host = true;
        instances = instances_between(r, instances, time, counter, counter);
    }
    isl_multi_union_pw_aff_free(prefix);
    return instances;
}

/* The values of the host loops for which NODE has instances, or somewhat more. */
static isl_set *launch_points(isl_schedule_node *node)
{
    isl_union_set *points =
        isl_union_map_range(isl_schedule_node_get_prefix_schedule_relation(node));
    isl_space *space =
        isl_space_add_dims(isl_space_set_from_params(isl_union_set_get_space(points)), isl_dim_set,
                           (unsigned)isl_schedule_node_get_schedule_depth(node));
    isl_set *exact = isl_union_set_extract_set(points, space);
    isl_union_set_free(points);
    isl_set *simple = isl_set_coalesce(isl_set_remove_divs(isl_set_copy(exact)));
    const bool is_bounded = isl_set_is_bounded(simple) == isl_bool_true;
    isl_set_free(is_bounded ? exact : simple);
    return is_bounded ? simple : exact;
}

static bool is_reduction_site(struct region *r, isl_schedule_node *node)
{
    if (isl_schedule_node_get_type(node) != isl_schedule_node_leaf)
        return false;
    const struct list statements =
        statements_in(r, keep_union_set(r, isl_schedule_node_get_domain(node)));
    return statements.count == 1 && ((struct statement *)statements.items[0])->reduces;
}

/* Threads visit the whole box around a kernel's points.  It can be vast and nearly empty if
   statements share an axis whose counters start far apart. */
static void assume_compact(struct region *r, const struct site *site)
{
    const long double slack = 1 << 24, points_for_each_operation = 64;
    isl_union_set *instances = isl_schedule_node_get_domain(site->node);
    isl_multi_union_pw_aff *band = isl_schedule_node_band_get_partial_schedule(site->node);
    struct expr *most =
        expr_binary(r, OP_ADD, expr_real(r, TYPE_F64, slack),
                    expr_binary(r, OP_MULTIPLY, expr_var(r, var_derived(r, r->work, "work")),
                                expr_real(r, TYPE_F64, points_for_each_operation)));
    for (int i = 0; i < site->count && budget_held(r); i++) {
        struct axis axis;
        axis_set_bounds(r, &axis, instances, isl_multi_union_pw_aff_get_at(band, site->members[i]));
        struct expr *span = expr_binary(r, OP_SUBTRACT, axis.last, axis.first);
        if (budget_held(r))
            assume(r, expr_binary(r, OP_LESS, expr_convert(r, TYPE_F64, span), most),
                   "the counters of its loops are too far apart");
    }
    isl_multi_union_pw_aff_free(band);
    isl_union_set_free(instances);
}

static bool is_parameter(const struct expr *e, const void *data)
{
    (void)data;
    return e->var && var_is_constant(e->var);
}

static bool starts_anywhere(const struct statement *statement)
{
    const struct scope *scope = statement->stmt->scope;
    for (int k = 0; k < scope->depth; k++) {
        const struct stmt *loop = scope->loops[k];
        const struct expr *least = loop->step > 0 ? loop->first : loop->last;
        if (expr_any(least, is_parameter, NULL))
            return true;
    }
    return false;
}

static bool may_be_sparse(const struct kernel *kernel)
{
    FOR_EACH_ITEM (struct statement, statement, kernel->statements)
        if (kernel->statements.count > 1 && starts_anywhere(statement))
            return true;
    return false;
}

/* Tuning gains most where data are used many times, as in a product of matrices. */
static bool may_tune(const struct planner *p, const struct kernel *kernel)
{
    int size = 0;
    FOR_EACH_ITEM (struct statement, statement, kernel->statements)
        size += stmt_size(statement->stmt);
    if (size > MAX_TUNED_SIZE)
        return false;
    if (!p->r->options.is_brief)
        return true;
    if (!*p->mapping->allowance ||
        statement_depth(heaviest(kernel->statements)) - kernel->outer.count < 3)
        return false;
    --*p->mapping->allowance;
    return true;
}

/* Make a kernel of the subtree at SITE, and return the host's schedule for its launches. */
static isl_schedule *add_kernel(struct planner *p, struct site site, isl_union_map *dependences)
{
    struct region *r = p->r;
    struct kernel *kernel = NEW(r->arena, struct kernel);
    kernel->statements =
        statements_in(r, keep_union_set(r, isl_schedule_node_get_domain(site.node)));
    if (!kernel->statements.count)
        return NULL;
    kernel->number = p->plan->kernels.count;
    list_add(r->arena, &p->plan->kernels, kernel);
    if (site.count && may_be_sparse(kernel))
        assume_compact(r, &site);

    isl_set *points = launch_points(site.node);
    site.instances = keep_union_set(r, bind_outer(r, site.node, kernel));
    kernel->is_brief = !may_tune(p, kernel);
    site.dependences = dependences;
    site.context = keep_set(
        r, isl_set_params(set_bind_dimensions(
               r, isl_set_copy(points), (struct var **)kernel->outer.items, kernel->outer.count)));
    if (budget_held(r) && is_reduction_site(r, site.node))
        p->mapping->reduce(r, &site, kernel);
    else if (budget_held(r))
        p->mapping->map(r, &site, kernel);
    for (struct kernel *follower = kernel->next; follower; follower = follower->next) {
        follower->is_brief = kernel->is_brief;
        follower->number = p->plan->kernels.count;
        list_add(r->arena, &p->plan->kernels, follower);
    }
    points = isl_set_set_tuple_id(points, isl_id_alloc(r->analysis->ctx, LAUNCH_NAME, kernel));
    return isl_schedule_from_domain(isl_union_set_from_set(points));
}

/* Fill in the members of SITE, and return whether they make a kernel. */
static bool find_members(const struct planner *p, struct site *site, isl_union_map *dependences)
{
    isl_multi_union_pw_aff *band = isl_schedule_node_band_get_partial_schedule(site->node);
    const bool is_permutable = isl_schedule_node_band_get_permutable(site->node) == isl_bool_true;
    const int size = is_permutable ? isl_multi_union_pw_aff_size(band) : 1;
    for (int m = 0; m < size && site->count < MAX_KERNEL_RANK; m++) {
        isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(band, m);
        if (takes_several_values(site->node, NULL, time)) {
            int at = site->count++;
            if (!time_carries(time, dependences))
                for (site->independent++; at >= site->independent; at--)
                    site->members[at] = site->members[at - 1];
            site->members[at] = m;
        }
        isl_union_pw_aff_free(time);
    }
    isl_multi_union_pw_aff_free(band);
    return site->independent > 0 || (p->has_wavefronts && site->count > 1);
}

static isl_schedule *plan_subtree(struct planner *p, isl_schedule_node *node,
                                  isl_union_map *dependences);

/* Put a host loop over dimension DEPTH of the launch points around BODY. */
static isl_schedule *in_host_loop(isl_schedule *body, int depth)
{
    isl_union_set *points = isl_schedule_get_domain(body);
    isl_union_pw_aff *time = coordinate_on(points, depth);
    isl_union_set_free(points);
    return isl_schedule_insert_partial_schedule(body,
                                                isl_multi_union_pw_aff_from_union_pw_aff(time));
}

/* Does the first member of the band at NODE run along the diagonals of the nest around STATEMENT,
   for want of a loop that is parallel by itself? */
static bool is_diagonal(struct region *r, isl_schedule_node *node, struct statement *statement)
{
    const struct scope *scope = statement->stmt->scope;
    int depth = scope->depth;
    while (depth && loop_is_short(scope->loops[depth - 1]))
        depth--;
    if (!depth || scope->loops[depth - 1]->loop->why == WHY_NONE)
        return false;
    isl_multi_union_pw_aff *band = isl_schedule_node_band_get_partial_schedule(node);
    isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(band, 0);
    const int loops = loops_of(r, statement, time).count;
    isl_union_pw_aff_free(time);
    isl_multi_union_pw_aff_free(band);
    return loops > 1;
}

/* Is the outermost band around STATEMENT in the subtree at NODE one for a wavefront? */
static bool is_in_wavefront(const struct planner *p, isl_schedule_node *node,
                            const struct statement *statement, isl_union_map *dependences)
{
    isl_union_set *instances = keep_union_set(p->r, isl_schedule_node_get_domain(node));
    const struct list statements = statements_in(p->r, instances);
    if (list_find(&statements, statement) < 0)
        return false;
    if (isl_schedule_node_get_type(node) == isl_schedule_node_band) {
        struct site site = {.node = node};
        dependences = dependences_among(dependences, isl_union_set_copy(instances));
        return find_members(p, &site, keep_union_map(p->r, dependences)) && !site.independent;
    }
    bool is_found = false;
    for (int i = 0; i < isl_schedule_node_n_children(node) && !is_found; i++) {
        isl_schedule_node *child = isl_schedule_node_get_child(node, i);
        is_found = is_in_wavefront(p, child, statement, dependences);
        isl_schedule_node_free(child);
    }
    return is_found;
}

/* Return the top of SCHEDULE, having put it inside the host loops that are around NODE. */
static isl_schedule_node *in_place_of(isl_schedule_node *node, isl_schedule *schedule)
{
    isl_schedule_node *top = isl_schedule_node_child(isl_schedule_get_root(schedule), 0);
    isl_schedule_free(schedule);
    if (isl_schedule_node_get_schedule_depth(node) <= 0)
        return top;
    top = isl_schedule_node_insert_partial_schedule(
        top, isl_schedule_node_get_prefix_schedule_multi_union_pw_aff(node));
    return isl_schedule_node_child(top, 0);
}

/* If the band at NODE would cost a launch for each diagonal, plan its instances as a few stages or
   as a wavefront of tiles.  Return null if it stays as it is. */
static isl_schedule *plan_diagonals(const struct planner *p, isl_schedule_node *node,
                                    isl_union_map *dependences)
{
    struct region *r = p->r;
    isl_union_set *instances = keep_union_set(r, isl_schedule_node_get_domain(node));
    const struct list statements = statements_in(r, instances);
    if (!statements.count || !is_diagonal(r, node, heaviest(statements)) || !budget_held(r))
        return NULL;
    isl_schedule *stages = schedule_in_stages(r, instances, dependences);
    isl_schedule *schedule =
        stages || r->options.block[0] ? stages : schedule_for_tiles(r, instances, dependences);
    if (!schedule)
        return NULL;

    struct planner inner = {r, p->mapping, p->plan, true};
    isl_schedule_node *top = in_place_of(node, schedule);
    isl_schedule *host = NULL;
    if (stages || is_in_wavefront(&inner, top, heaviest(statements), dependences))
        host = plan_subtree(&inner, top, dependences);
    isl_schedule_node_free(top);
    return host;
}

/* Make SITE a wavefront if it has one, and only a few independent points such as an image's
   channels.  Each thread then runs those in order. */
static void prefer_wavefront(struct region *r, struct site *site)
{
    if (!site->independent || site->count < site->independent + 2 || r->options.block[0])
        return;
    const struct list statements =
        statements_in(r, keep_union_set(r, isl_schedule_node_get_domain(site->node)));
    isl_multi_union_pw_aff *band = isl_schedule_node_band_get_partial_schedule(site->node);
    bool is_wide = !statements.count;
    for (int d = 0; d < site->independent && !is_wide; d++) {
        isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(band, site->members[d]);
        const struct list loops = loops_of(r, heaviest(statements), time);
        FOR_EACH_ITEM (struct stmt, loop, loops)
            is_wide |= !loop_is_short(loop);
        isl_union_pw_aff_free(time);
    }
    isl_multi_union_pw_aff_free(band);
    if (is_wide)
        return;
    site->count -= site->independent;
    for (int d = 0; d < site->count; d++)
        site->members[d] = site->members[d + site->independent];
    site->independent = 0;
}

/* Like add_kernel.  The borders of a box get a grid of fewer dimensions, and not the whole box. */
static isl_schedule *plan_site(struct planner *p, struct site site, isl_union_map *dependences)
{
    struct region *r = p->r;
    if (p->mapping->may_reshape)
        prefer_wavefront(r, &site);
    bool may_fold = p->mapping->may_reshape && site.independent > 1;
    const struct list statements =
        may_fold ? statements_in(r, keep_union_set(r, isl_schedule_node_get_domain(site.node)))
                 : (struct list){0};
    FOR_EACH_ITEM (struct statement, statement, statements)
        may_fold &= !starts_anywhere(statement);
    isl_schedule *sides = may_fold ? schedule_by_sides(r, &site, dependences) : NULL;
    if (!sides)
        return add_kernel(p, site, dependences);
    isl_schedule_node *top = in_place_of(site.node, sides);
    isl_schedule *host = plan_subtree(p, top, dependences);
    isl_schedule_node_free(top);
    return host;
}

static isl_schedule *plan_band(struct planner *p, isl_schedule_node *node,
                               isl_union_map *dependences)
{
    struct site site = {.node = node};
    if (find_members(p, &site, dependences))
        return plan_site(p, site, dependences);
    if (p->mapping->may_reshape && !p->has_wavefronts) {
        isl_schedule *host = plan_diagonals(p, node, dependences);
        if (host)
            return host;
    }

    isl_schedule_node *first = isl_schedule_node_copy(node);
    if (isl_schedule_node_band_n_member(first) > 1)
        first = isl_schedule_node_band_split(first, 1);
    isl_union_map *uncarried = isl_union_map_eq_at_multi_union_pw_aff(
        isl_union_map_copy(dependences), isl_schedule_node_band_get_partial_schedule(first));
    isl_schedule_node *rest = isl_schedule_node_child(first, 0);
    isl_schedule *body = plan_subtree(p, rest, keep_union_map(p->r, uncarried));
    isl_schedule_node_free(rest);
    return body ? in_host_loop(body, isl_schedule_node_get_schedule_depth(node)) : NULL;
}

/* Those of DEPENDENCES that are within NODE.  Stages are the only siblings that share statements.
 */
static isl_union_map *dependences_at(const struct planner *p, isl_schedule_node *node,
                                     isl_union_map *dependences)
{
    isl_union_set *instances = isl_schedule_node_get_domain(node);
    if (!p->mapping->may_reshape || !p->has_wavefronts)
        return dependences_among(dependences, instances);
    return isl_union_map_intersect_range(
        isl_union_map_intersect_domain(isl_union_map_copy(dependences),
                                       isl_union_set_copy(instances)),
        instances);
}

/* If some children have parallelism, each of the others is a kernel for one thread. */
static isl_schedule *plan_children(struct planner *p, isl_schedule_node *node,
                                   isl_union_map *dependences)
{
    struct region *r = p->r;
    const int count = isl_schedule_node_n_children(node);
    struct child {
        isl_schedule_node *node;
        isl_union_map *dependences;
        isl_schedule *host;
    } *children = NEW_ARRAY(r->arena, struct child, count > 0 ? count : 0);

    bool has_parallelism = false;
    for (struct child *c = children; c < children + count; c++) {
        c->node =
            isl_schedule_node_child(isl_schedule_node_get_child(node, (int)(c - children)), 0);
        c->dependences = keep_union_map(r, dependences_at(p, c->node, dependences));
        c->host = plan_subtree(p, c->node, c->dependences);
        has_parallelism |= c->host != NULL;
    }

    isl_schedule *whole = NULL;
    for (struct child *c = children; c < children + count; c++) {
        if (has_parallelism && !c->host)
            c->host = add_kernel(p, (struct site){.node = c->node}, c->dependences);
        if (c->host)
            whole = whole ? isl_schedule_sequence(whole, c->host) : c->host;
        isl_schedule_node_free(c->node);
    }
    return whole;
}

/* Return the host's schedule for NODE, or null if it has no parallelism. */
static isl_schedule *plan_subtree(struct planner *p, isl_schedule_node *node,
                                  isl_union_map *dependences)
{
    /* Each outermost nest has a budget of its own. */
    if (isl_schedule_node_get_schedule_depth(node) == 0 && budget_held(p->r))
        budget_renew(p->r);
    switch (isl_schedule_node_get_type(node)) {
    case isl_schedule_node_band:
        return plan_band(p, node, dependences);
    case isl_schedule_node_sequence:
    case isl_schedule_node_set:
        return plan_children(p, node, dependences);
    default:
        if (!is_reduction_site(p->r, node))
            return NULL;
        return add_kernel(p, (struct site){.node = node}, dependences);
    }
}

/* Put each launch in LIST that has waves in a loop over them. */
static void add_wave_loops(struct region *r, struct stmt **list)
{
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct stmt *s = *at;
        add_wave_loops(r, &s->body);
        add_wave_loops(r, &s->otherwise);
        const struct axis *waves = s->kind == STMT_LAUNCH ? &s->kernel->waves : NULL;
        if (!waves || !waves->low)
            continue;
        struct stmt *loop =
            stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, "wave"), waves->first, waves->last, NULL);
        for (int k = 0; k < s->times.count; k++)
            stmts_replace(r, loop, s->kernel->outer.items[k], s->times.items[k]);
        list_add(r->arena, &s->times, expr_var(r, loop->var));
        loop->body = s;
        loop->next = s->next;
        s->next = NULL;
        *at = loop;
    }
}

static struct plan *plan_whole(struct region *r, isl_schedule *schedule,
                               const struct mapping *mapping, bool is_one_kernel)
{
    struct planner p = {r, mapping, NEW(r->arena, struct plan), mapping->has_wavefronts};
    isl_schedule_node *top = isl_schedule_node_child(isl_schedule_get_root(schedule), 0);
    isl_schedule *host = is_one_kernel
                             ? add_kernel(&p, (struct site){.node = top}, r->analysis->dependences)
                             : plan_subtree(&p, top, r->analysis->dependences);
    isl_schedule_node_free(top);
    if (!host)
        return NULL;
    p.plan->host = generate_code(r, host, NULL);
    add_wave_loops(r, &p.plan->host);
    estimate_launches(r, p.plan);
    return p.plan;
}

struct plan *plan_new(struct region *r, isl_schedule *schedule, const struct mapping *mapping)
{
    return plan_whole(r, schedule, mapping, false);
}

struct plan *plan_on_one_thread(struct region *r, const struct mapping *mapping)
{
    return plan_whole(r, r->analysis->original, mapping, true);
}

void plan_print(FILE *out, const struct plan *plan)
{
    if (!plan)
        return;
    stmts_print(out, plan->host, 1);
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels) {
        fprintf(out, "  kernel %d, %d of %d axes independent, sizes", kernel->number,
                kernel->independent, kernel->rank);
        for (int d = 0; d < kernel->rank; d++)
            fprintf(out, " %ld", (long)kernel->axes[d].size);
        fputc('\n', out);
        stmts_print(out, kernel->body, 2);
    }
}
