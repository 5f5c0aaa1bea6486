#include "passes/transform/times.h"

#include <isl/point.h>
#include <stdlib.h>

#include "passes/analysis/model.h"

enum {
    NEAR_BYTES = 32
};

isl_multi_union_pw_aff *subtree_times(isl_schedule_node *node)
{
    if (isl_schedule_node_get_type(node) == isl_schedule_node_leaf)
        return NULL;
    return isl_multi_union_pw_aff_from_union_map(
        isl_schedule_node_get_subtree_schedule_union_map(node));
}

isl_map_list *times_by_statement(isl_union_set *instances, isl_multi_union_pw_aff *times)
{
    isl_union_map *all = isl_union_map_intersect_domain(
        isl_union_map_from_multi_union_pw_aff(times), isl_union_set_copy(instances));
    isl_map_list *maps = isl_union_map_get_map_list(all);
    isl_union_map_free(all);
    return maps;
}

isl_pw_aff *statement_time(const struct statement *statement, isl_union_pw_aff *time)
{
    isl_space *space =
        isl_space_add_dims(isl_space_from_domain(statement_space(statement)), isl_dim_out, 1);
    isl_pw_aff *own = isl_union_pw_aff_extract_pw_aff(time, space);
    return isl_pw_aff_gist(own, isl_pw_aff_domain(isl_pw_aff_copy(own)));
}

isl_union_map *dependences_among(isl_union_map *dependences, isl_union_set *instances)
{
    instances = isl_union_set_universe(instances);
    return isl_union_map_intersect_range(
        isl_union_map_intersect_domain(isl_union_map_copy(dependences),
                                       isl_union_set_copy(instances)),
        instances);
}

bool takes_several_values(isl_schedule_node *node, isl_union_set *piece, isl_union_pw_aff *time)
{
    isl_union_map *outer =
        isl_union_map_reverse(isl_schedule_node_get_prefix_schedule_relation(node));
    if (piece)
        outer = isl_union_map_intersect_range(outer, isl_union_set_copy(piece));
    outer = isl_union_map_apply_range(outer,
                                      isl_union_map_from_union_pw_aff(isl_union_pw_aff_copy(time)));
    const bool varies = isl_union_map_is_single_valued(outer) == isl_bool_false;
    isl_union_map_free(outer);
    return varies;
}

bool time_carries(isl_union_pw_aff *time, isl_union_map *dependences)
{
    isl_multi_union_pw_aff *at =
        isl_multi_union_pw_aff_from_union_pw_aff(isl_union_pw_aff_copy(time));
    isl_union_map *forwards = isl_union_map_lex_lt_at_multi_union_pw_aff(
        isl_union_map_copy(dependences), isl_multi_union_pw_aff_copy(at));
    isl_union_map *crossing = isl_union_map_union(
        forwards, isl_union_map_lex_gt_at_multi_union_pw_aff(isl_union_map_copy(dependences), at));
    const bool carries = isl_union_map_is_empty(crossing) != isl_bool_true;
    isl_union_map_free(crossing);
    return carries;
}

struct movement movement_along(const struct statement *statement, isl_multi_union_pw_aff *times,
                               int dimension)
{
    struct movement movement = {0};
    isl_set *instances = isl_set_set_tuple_id(isl_set_copy(statement->stmt->scope->domain),
                                              isl_id_copy(statement->id));
    isl_map *when = isl_map_from_multi_pw_aff(
        isl_multi_union_pw_aff_extract_multi_pw_aff(times, statement_space(statement)));
    when = isl_map_intersect_domain(when, instances);

    isl_multi_aff *next =
        isl_multi_aff_identity_on_domain_space(isl_space_range(isl_map_get_space(when)));
    next = isl_multi_aff_set_at(next, dimension,
                                isl_aff_add_constant_si(isl_multi_aff_get_at(next, dimension), 1));
    isl_map *later = isl_map_apply_range(isl_map_copy(when), isl_map_from_multi_aff(next));
    isl_point *step =
        isl_set_sample_point(isl_map_deltas(isl_map_apply_range(later, isl_map_reverse(when))));

    if (isl_point_is_void(step) == isl_bool_false) {
        movement.moves = true;
        for (int k = 0; k < statement->stmt->scope->depth; k++) {
            isl_val *value = isl_point_get_coordinate_val(step, isl_dim_set, k);
            movement.steps[k] = isl_val_get_num_si(value);
            isl_val_free(value);
        }
    }
    isl_point_free(step);
    return movement;
}

enum stride stride_of(struct region *r, const struct statement *statement,
                      const struct access *access, const struct movement *movement)
{
    const struct scope *scope = statement->stmt->scope;
    struct poly distance = {0};
    for (int k = 0; k < scope->depth; k++) {
        struct var *counter = scope->loops[k]->var;
        if (!movement->steps[k])
            continue;
        if (poly_is_nonlinear_in(access->offset, counter))
            return STRIDE_FAR;
        const struct poly factor = poly_coefficient(r, access->offset, expr_var(r, counter));
        distance = poly_add(r, distance, poly_scale(r, factor, movement->steps[k]));
    }
    const int64_t bytes = poly_constant_part(distance) * access->array->unit;
    if (poly_degree(distance) > 0 || llabs(bytes) > NEAR_BYTES)
        return STRIDE_FAR;
    return bytes == 0 ? STRIDE_NONE : bytes == type_size(access->type) ? STRIDE_UNIT : STRIDE_NEAR;
}

static int access_depth(const struct statement *statement, const struct access *access)
{
    int depth = statement->stmt->scope->depth;
    for (int k = depth; k < access->scope->depth; k++)
        depth += !loop_is_short(access->scope->loops[k]);
    return depth;
}

int statement_depth(const struct statement *statement)
{
    int depth = statement->stmt->scope->depth;
    FOR_EACH_ITEM (struct access, access, statement->accesses)
        if (access_depth(statement, access) > depth)
            depth = access_depth(statement, access);
    return depth;
}

int contiguity(struct region *r, const struct statement *statement, const struct movement *movement)
{
    static const int ratings[] = {
        [STRIDE_NONE] = 0, [STRIDE_UNIT] = 2, [STRIDE_NEAR] = 1, [STRIDE_FAR] = -6};
    enum {
        INNERMOST_WEIGHT = 4
    };
    const int depth = statement_depth(statement);
    int rating = 0;
    FOR_EACH_ITEM (struct access, access, statement->accesses)
        rating += ratings[stride_of(r, statement, access, movement)] *
                  (access_depth(statement, access) == depth ? INNERMOST_WEIGHT : 1);
    return rating;
}

struct statement *heaviest(struct list statements)
{
    struct statement *best = statements.items[0];
    FOR_EACH_ITEM (struct statement, statement, statements)
        if (statement_depth(statement) > statement_depth(best))
            best = statement;
    return best;
}
