/* dependences.c: the pairs of accesses that reach one element, and the loops that carry them. */
#include <isl/ilp.h>
#include <string.h>

#include "passes/analysis/context.h"
#include "passes/analysis/model.h"
#include "passes/analysis/reductions.h"
#include "passes/analysis/updates.h"
#include "passes/report/report.h"
#include "passes/report/wording.h"

/* For one piece.  Their number grows with the square of that of the accesses. */
enum {
    MOST_DEPENDENCES = 200
};

struct lister {
    struct json *j;
    struct region *r;
    struct list listed; /* char: what tells each from the others. */
    bool is_complete;
};

struct dependence {
    const struct access *source, *sink;
    int depth;                  /* How many loops are around both. */
    const struct stmt *carrier; /* Null within one iteration of those. */
    struct list directions, distances;
};

static int common_depth(const struct scope *a, const struct scope *b)
{
    int depth = 0;
    while (depth < a->depth && depth < b->depth && a->loops[depth] == b->loops[depth])
        depth++;
    return depth;
}

/* Add to D what GAPS, between values of the counters, come to in the loop at LEVEL. */
static void measure(struct region *r, struct dependence *d, isl_set *gaps, int level)
{
    const long step = (long)d->source->scope->loops[level]->step;
    isl_val *least = isl_set_dim_min_val(isl_set_copy(gaps), level);
    isl_val *most = isl_set_dim_max_val(isl_set_copy(gaps), level);
    const char *direction = "*", *distance = "*";
    if (isl_val_is_pos(least) == isl_bool_true || isl_val_is_neg(most) == isl_bool_true)
        direction = (isl_val_is_pos(least) == isl_bool_true) == (step > 0) ? "<" : ">";
    if (isl_val_is_int(least) == isl_bool_true && isl_val_eq(least, most) == isl_bool_true) {
        distance = arena_printf(r->arena, "%ld", isl_val_get_num_si(least) / step);
        direction = isl_val_is_zero(least) == isl_bool_true ? "=" : direction;
    }
    list_add(r->arena, &d->directions, (void *)direction);
    list_add(r->arena, &d->distances, (void *)distance);
    isl_val_free(least);
    isl_val_free(most);
}

/* Why the loop S runs in parallel although it carries a dependence in ARRAY, or null. */
static const char *resolution(const struct stmt *s, const struct array *array)
{
    static const char *const warrants[] = {[WARRANT_CLAUSE] = "clause",
                                           [WARRANT_SURVEY] = "entry-check",
                                           [WARRANT_PARTNERS] = "partners"};
    if (s->loop->why != WHY_NONE)
        return NULL;
    FOR_EACH_ITEM (struct tally, tally, s->loop->tallies)
        if (tally->cover.array == array)
            return "reduction";
    return reductions_have(s->loop->reductions, array->var) ? "reduction"
                                                            : warrants[s->loop->warrant];
}

static void report_end(struct json *j, const char *key, const struct access *access)
{
    json_open_flat(j, key, '{');
    json_string(j, "text", access->text);
    json_location(j, access->stmt->location);
    json_close(j, '}');
}

static const char *kind_of(const struct dependence *d)
{
    if (!d->source->is_store)
        return "anti";
    return d->sink->is_store ? "output" : "flow";
}

static bool is_sure(const struct access *access)
{
    return access->is_exact && access->scope->is_certain;
}

static void report_dependence(struct lister *l, const struct dependence *d)
{
    struct json *j = l->j;
    json_open_flat(j, NULL, '{');
    json_string(j, "kind", kind_of(d));
    json_string(j, "array", d->source->array->name);
    report_end(j, "source", d->source);
    report_end(j, "sink", d->sink);
    json_truth(j, "certain", is_sure(d->source) && is_sure(d->sink));
    json_string(j, "direction", joined(l->r, d->directions, ","));
    json_string(j, "distance", joined(l->r, d->distances, ","));
    if (d->carrier) {
        json_open(j, "carried_by", '{');
        json_string(j, "counter", counter_name(d->carrier));
        json_location(j, d->carrier->loop->location);
        json_close(j, '}');
        json_string(j, "resolved_by", resolution(d->carrier, d->source->array));
    } else {
        json_string(j, "carried_by", NULL);
    }
    json_close(j, '}');
}

/* A statement may make one access several times. */
static bool is_new(struct lister *l, const struct dependence *d)
{
    char *key =
        arena_printf(l->r->arena, "%s %d %s %d %s %d", kind_of(d), d->source->stmt->location.line,
                     d->source->text, d->sink->stmt->location.line, d->sink->text,
                     d->carrier ? d->carrier->scope->depth : -1);
    FOR_EACH_ITEM (const char, other, l->listed)
        if (strcmp(key, other) == 0)
            return false;
    list_add(l->r->arena, &l->listed, key);
    return true;
}

/* List D if there are PAIRS of iterations. */
static void add(struct lister *l, struct dependence d, isl_map *pairs)
{
    isl_set *gaps = isl_map_deltas(pairs);
    const bool exists = isl_set_is_empty(gaps) == isl_bool_false;
    for (int level = 0; exists && level < d.depth; level++)
        measure(l->r, &d, gaps, level);
    isl_set_free(gaps);
    l->is_complete &= budget_held(l->r) && !(exists && l->listed.count == MOST_DEPENDENCES);
    if (exists && l->is_complete && is_new(l, &d))
        report_dependence(l, &d);
}

/* From the first DEPTH counters around ACCESS to what it reaches. */
static isl_map *reach_within(const struct access *access, int depth)
{
    return isl_map_project_out(access_reach(access), isl_dim_in, (unsigned)depth,
                               (unsigned)(access->scope->depth - depth));
}

static bool has_own_copies(const struct stmt *loop, const struct array *array)
{
    const struct stmt *first = array->private_from;
    return first && first->number != loop->number && stmt_encloses(loop, first);
}

/* Does SOURCE come before SINK in one iteration, and not in the other arm of a branch? */
static bool leads_to(const struct stmt *source, const struct stmt *sink)
{
    for (const struct stmt *s = source->parent; s; s = s->parent)
        if (s->otherwise && stmt_encloses(s, sink) && source->number < s->otherwise->number &&
            sink->number >= s->otherwise->number)
            return false;
    return source->number < sink->number;
}

static void list_pair(struct lister *l, const struct access *source, const struct access *sink,
                      bool wants_carried)
{
    const struct array *array = source->array;
    struct dependence d = {source, sink, common_depth(source->scope, sink->scope), NULL, {0}, {0}};
    if (wants_carried ? !d.depth || has_own_copies(source->scope->loops[d.depth - 1], array)
                      : array->kind != ARRAY_MEMORY || !leads_to(source->stmt, sink->stmt))
        return;
    isl_map *pairs = isl_map_apply_range(reach_within(source, d.depth),
                                         isl_map_reverse(reach_within(sink, d.depth)));
    pairs = isl_map_intersect_params(pairs, isl_set_copy(l->r->analysis->context));
    for (int level = 0; level < d.depth; level++) {
        const struct stmt *loop = source->scope->loops[level];
        d.carrier = loop;
        if (wants_carried && !has_own_copies(loop, array))
            add(l, d,
                (loop->step > 0 ? isl_map_order_lt : isl_map_order_gt)(
                    isl_map_copy(pairs), isl_dim_in, level, isl_dim_out, level));
        pairs = isl_map_equate(pairs, isl_dim_in, level, isl_dim_out, level);
    }
    d.carrier = NULL;
    if (wants_carried)
        isl_map_free(pairs);
    else
        add(l, d, pairs);
}

static void list_all(struct lister *l, bool wants_carried)
{
    FOR_EACH_ITEM (struct array, array, l->r->analysis->arrays) {
        if (array->kind != ARRAY_MEMORY &&
            !((array->kind == ARRAY_SCALAR || array->kind == ARRAY_STORAGE) && array->var->name))
            continue;
        FOR_EACH_ITEM (struct access, source, array->accesses)
            FOR_EACH_ITEM (struct access, sink, array->accesses)
                if (l->is_complete && (source->is_store || sink->is_store))
                    list_pair(l, source, sink, wants_carried);
    }
}

void report_dependences(struct json *j, struct region *r)
{
    struct lister l = {j, r, {0}, true};
    budget_renew(r);
    json_open(j, "dependences", '[');
    list_all(&l, true);
    list_all(&l, false);
    json_close(j, ']');
    json_truth(j, "has_all_dependences", l.is_complete);
}
