#include "passes/rules/tiles.h"

#include <isl/schedule_node.h>

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/transform/times.h"

static bool is_band(isl_schedule_node *node)
{
    return isl_schedule_node_get_type(node) == isl_schedule_node_band;
}

static bool has_whole_loop(struct region *r, isl_schedule_node *node)
{
    const struct list statements =
        statements_in(r, keep_union_set(r, isl_schedule_node_get_domain(node)));
    FOR_EACH_ITEM (struct statement, statement, statements)
        for (const struct stmt *s = statement->stmt; s; s = s->parent)
            if (s->loop && s->loop->stays_whole)
                return true;
    return false;
}

/* The dependences under NODE that no loop around it carries.  R keeps them. */
static isl_union_map *dependences_under(struct region *r, isl_schedule_node *node)
{
    isl_union_map *dependences =
        dependences_among(r->analysis->dependences, isl_schedule_node_get_domain(node));
    if (isl_schedule_node_get_schedule_depth(node) > 0)
        dependences = isl_union_map_eq_at_multi_union_pw_aff(
            dependences, isl_schedule_node_get_prefix_schedule_multi_union_pw_aff(node));
    return keep_union_map(r, dependences);
}

/* How many of the loops from BAND inwards can share tiles; 0 if none of those is parallel. */
static int count_tiled_loops(isl_schedule_node *band, isl_union_map *dependences)
{
    int count = 0;
    bool has_parallel_loop = false, is_forwards = true;
    for (band = isl_schedule_node_copy(band); is_forwards && is_band(band);
         band = isl_schedule_node_child(band, 0)) {
        isl_multi_union_pw_aff *times = isl_schedule_node_band_get_partial_schedule(band);
        isl_union_pw_aff *time = isl_multi_union_pw_aff_get_at(times, 0);
        isl_union_map *backwards =
            isl_union_map_lex_gt_at_multi_union_pw_aff(isl_union_map_copy(dependences), times);
        is_forwards = isl_union_map_is_empty(backwards) == isl_bool_true;
        has_parallel_loop |= is_forwards && !time_carries(time, dependences);
        count += is_forwards;
        isl_union_map_free(backwards);
        isl_union_pw_aff_free(time);
    }
    isl_schedule_node_free(band);
    return has_parallel_loop ? count : 0;
}

static isl_schedule_node *join_bands(isl_schedule_node *node, int count)
{
    isl_multi_union_pw_aff *times = NULL;
    for (int i = 0; i < count; i++) {
        isl_multi_union_pw_aff *own = isl_schedule_node_band_get_partial_schedule(node);
        times = i ? isl_multi_union_pw_aff_flat_range_product(times, own) : own;
        node = isl_schedule_node_delete(node);
    }
    return isl_schedule_node_band_set_permutable(
        isl_schedule_node_insert_partial_schedule(node, times), 1);
}

/* What is inside a parallel loop is one kernel already. */
static isl_schedule_node *join_from(struct region *r, isl_schedule_node *node)
{
    const int count = is_band(node) && !has_whole_loop(r, node)
                          ? count_tiled_loops(node, dependences_under(r, node))
                          : 0;
    if (count)
        return count > 1 ? join_bands(node, count) : node;
    for (int i = 0; i < isl_schedule_node_n_children(node); i++)
        node = isl_schedule_node_parent(join_from(r, isl_schedule_node_child(node, i)));
    return node;
}

isl_schedule *join_loops_for_tiles(struct region *r, isl_schedule *schedule)
{
    budget_renew(r);
    isl_schedule_node *root = join_from(r, isl_schedule_get_root(schedule));
    isl_schedule *joined = budget_held(r) ? isl_schedule_node_get_schedule(root) : NULL;
    isl_schedule_node_free(root);
    budget_renew(r);
    isl_schedule_free(joined ? schedule : NULL);
    return joined ? joined : schedule;
}
