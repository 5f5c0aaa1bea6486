/* model.c: the polyhedral view of the tree, and its dependences.

   Affine loops and branches become the domains of the statements inside them.  Anything else is
   one statement with what it may read and write, and so is a run of statements that share a
   private variable. */
#include "passes/analysis/model.h"

#include <isl/flow.h>
#include <isl/schedule_node.h>

#include "passes/analysis/context.h"
#include "passes/rules/stand_in.h"

/* Larger objects do not belong on a worker's stack. */
enum {
    LARGEST_STORAGE = 1 << 18
};

isl_map *access_reach(const struct access *access)
{
    if (access->relation)
        return isl_map_copy(access->relation);
    return isl_map_add_dims(isl_map_from_domain(isl_set_copy(access->scope->domain)), isl_dim_out,
                            (unsigned)access->array->rank);
}

bool array_is_shared(const struct array *array)
{
    return array->kind != ARRAY_VALUES && array->kind != ARRAY_BLOCK &&
           array->kind != ARRAY_CONSTANT && array->kind != ARRAY_PANEL && !array->private_from;
}

isl_id *array_id(struct region *r, struct array *array)
{
    return isl_id_alloc(r->analysis->ctx, array->name, array);
}

struct statement *statement_of(isl_set *instances)
{
    isl_id *id = isl_set_get_tuple_id(instances);
    struct statement *statement = isl_id_get_user(id);
    isl_id_free(id);
    return statement;
}

isl_space *statement_space(const struct statement *statement)
{
    return isl_space_set_tuple_id(isl_set_get_space(statement->stmt->scope->domain), isl_dim_set,
                                  isl_id_copy(statement->id));
}

struct list statements_in(struct region *r, isl_union_set *instances)
{
    struct list found = {0}, ordered = {0};
    isl_set_list *sets = isl_union_set_get_set_list(instances);
    for (int i = 0; i < isl_set_list_size(sets); i++) {
        isl_set *set = isl_set_list_get_at(sets, i);
        if (isl_set_is_empty(set) == isl_bool_false)
            list_add(r->arena, &found, statement_of(set));
        isl_set_free(set);
    }
    isl_set_list_free(sets);
    FOR_EACH_ITEM (struct statement, statement, r->analysis->statements)
        if (list_find(&found, statement) >= 0)
            list_add(r->arena, &ordered, statement);
    return ordered;
}

static const struct stmt *nest_of(const struct statement *statement)
{
    const struct scope *scope = statement->stmt->scope;
    return scope->depth ? scope->loops[0] : statement->stmt;
}

int end_of_nest(const struct analysis *analysis, int end)
{
    void *const *statements = analysis->statements.items;
    while (end < analysis->statements.count &&
           nest_of(statements[end]) == nest_of(statements[end - 1]))
        end++;
    return end < analysis->statements.count ? end : analysis->statements.count;
}

static bool has_reductions(const struct stmt *s)
{
    return s->kind == STMT_FOR && loop_reduces(s->loop);
}

static bool is_independent_loop(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_FOR && s->loop->why == WHY_NONE;
}

static bool range_any(const struct array *array, stmt_test *test)
{
    for (const struct stmt *s = array->private_from; s != array->private_to->next; s = s->next)
        if (stmt_any(s, test, NULL))
            return true;
    return false;
}

/* Would one statement for the private range of ARRAY hide the only parallel loops there are? */
static bool hides_parallelism(const struct array *array)
{
    return !has_parallel_ancestor(array->private_from) && range_any(array, is_independent_loop);
}

static bool is_counted_loop(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_FOR;
}

bool refuse_around(struct region *r, const struct stmt *s)
{
    const struct loop *outermost = NULL;
    for (const struct stmt *outer = s; outer; outer = outer->parent)
        if (stmt_is_loop(outer))
            outermost = outer->loop;
    if (outermost && outermost->cause)
        return refuse(r, outermost->why, s->location, "%s", outermost->cause);
    return refuse(r, WHY_UNCOUNTED, s->location, "its bounds depend on data that it may change");
}

static bool choose_sharing(struct region *r, struct array *array)
{
    if (!array->private_from)
        return true;
    if (array->kind == ARRAY_SCALAR) {
        if (hides_parallelism(array))
            array->private_from = array->private_to = NULL;
        return true;
    }
    if (array->var->object_size > LARGEST_STORAGE)
        return refuse(r, WHY_TOO_COMPLEX, array->private_from->location,
                      "'%s' is too large to copy for each thread", array->name);
    return !hides_parallelism(array) || refuse_around(r, array->private_from);
}

/* Add to LOCALS the variables that are private to statements from FIRST to LAST. */
static void list_private(struct region *r, const struct stmt *first, const struct stmt *last,
                         struct list *locals)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->private_from && array->private_from->number >= first->number &&
            array->private_from->number <= last->last_number)
            list_add(r->arena, locals, array->var);
}

/* Return the last statement that must stay with FIRST, and list their private variables. */
static struct stmt *end_of_group(struct region *r, struct stmt *first, struct list *locals)
{
    struct stmt *last = first;
    bool is_opaque = !first->is_affine || has_reductions(first);
    for (struct stmt *s = first; s != last->next; s = s->next) {
        FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
            if (array->private_from != s)
                continue;
            is_opaque = true;
            if (array->private_to->number > last->number)
                last = array->private_to;
        }
    }
    if (is_opaque)
        list_private(r, first, last, locals);
    return last;
}

static bool hides_loop(const struct stmt *s, const void *data)
{
    return !s->is_affine &&
           (is_independent_loop(s, data) || stmts_any(s->body, is_counted_loop, data) ||
            stmts_any(s->otherwise, is_counted_loop, data));
}

static void add_access(struct expr *e, void *data)
{
    struct region *r = data;
    struct statement *statement = r->analysis->statements.items[r->analysis->statements.count - 1];
    if (e->access && array_is_shared(e->access->array))
        list_add_once(r->arena, &statement->accesses, e->access);
}

static isl_schedule *add_statement(struct region *r, struct stmt *s)
{
    struct analysis *analysis = r->analysis;
    const struct stmt *core = s->kind == STMT_BLOCK && s->body && !s->body->next ? s->body : s;
    if (!has_reductions(core) && !has_parallel_ancestor(s) && !stmt_is_stand_in(core) &&
        (stmt_any(s, hides_loop, NULL) || stmt_may_fail(s)))
        refuse_around(r, s);

    struct statement *statement = NEW(r->arena, struct statement);
    const char *name = arena_printf(r->arena, "S%d", analysis->statements.count);
    statement->stmt = s;
    statement->reduces = has_reductions(core) ? core->loop : NULL;
    statement->id = keep_id(r, isl_id_alloc(analysis->ctx, name, statement));
    list_add(r->arena, &analysis->statements, statement);
    stmt_visit_exprs(s, add_access, r);

    isl_set *instances =
        isl_set_set_tuple_id(isl_set_copy(s->scope->domain), isl_id_copy(statement->id));
    return isl_schedule_from_domain(isl_union_set_from_set(instances));
}

/* Put the statements from *AT to LAST in a block that declares LOCALS. */
static void wrap_group(struct region *r, struct stmt **at, struct stmt *last, struct list locals)
{
    struct stmt *first = *at, *block = stmt_block(r, first);
    block->locals = locals;
    block->scope = first->scope;
    block->is_affine = true; /* It hides nothing by itself. */
    block->parent = first->parent;
    block->number = first->number;
    block->last_number = last->last_number;
    block->next = last->next;
    last->next = NULL;
    *at = block;
}

static isl_schedule *in_sequence(isl_schedule *first, isl_schedule *second)
{
    return first && second ? isl_schedule_sequence(first, second) : first ? first : second;
}

static isl_schedule *in_loop(struct region *r, const struct stmt *loop, isl_schedule *body)
{
    if (!body)
        return NULL;
    isl_union_set *instances = isl_schedule_get_domain(body);
    isl_union_pw_aff *time = isl_union_pw_aff_empty(isl_union_set_get_space(instances));
    isl_union_set_free(instances);
    FOR_EACH_ITEM (struct statement, statement, r->analysis->statements) {
        if (!stmt_encloses(loop, statement->stmt))
            continue;
        isl_aff *counter =
            isl_aff_var_on_domain(isl_local_space_from_space(statement_space(statement)),
                                  isl_dim_set, (unsigned)loop->scope->depth);
        time = isl_union_pw_aff_add_pw_aff(
            time, isl_pw_aff_from_aff(loop->step > 0 ? counter : isl_aff_neg(counter)));
    }
    return isl_schedule_insert_partial_schedule(body,
                                                isl_multi_union_pw_aff_from_union_pw_aff(time));
}

static bool is_transparent(const struct stmt *s)
{
    return s->is_affine && (s->kind == STMT_IF || (s->kind == STMT_FOR && !has_reductions(s)));
}

static isl_schedule *model_list(struct region *r, struct stmt **list);

/* Make one statement of all that LOOP holds, unless that is just another parallel loop. */
static isl_schedule *model_as_one(struct region *r, struct stmt *loop)
{
    struct stmt *last = loop->body;
    if (!last || (!last->next && is_independent_loop(last, NULL)))
        return model_list(r, &loop->body);
    while (last->next)
        last = last->next;
    struct list locals = {0};
    list_private(r, loop->body, last, &locals);
    wrap_group(r, &loop->body, last, locals);
    return add_statement(r, loop->body);
}

/* Return null if there are no statements. */
static isl_schedule *model_list(struct region *r, struct stmt **list)
{
    isl_schedule *whole = NULL;
    for (struct stmt **at = list; *at; at = &(*at)->next) {
        struct list locals = {0};
        struct stmt *last = end_of_group(r, *at, &locals);
        if (locals.count)
            wrap_group(r, at, last, locals);

        struct stmt *s = *at;
        if (s->kind == STMT_FOR && is_transparent(s)) {
            const bool is_one = r->analysis->is_coarse && is_independent_loop(s, NULL);
            whole = in_sequence(
                whole, in_loop(r, s, is_one ? model_as_one(r, s) : model_list(r, &s->body)));
        } else if (is_transparent(s)) {
            whole = in_sequence(whole, model_list(r, &s->body));
            whole = in_sequence(whole, model_list(r, &s->otherwise));
        } else if (s->kind != STMT_FORGET) {
            whole = in_sequence(whole, add_statement(r, s));
        }
    }
    return whole;
}

static int count_nests(const struct stmt *first)
{
    int count = 0;
    for (const struct stmt *s = first; s; s = s->next) {
        const int inside =
            is_independent_loop(s, NULL) ? 0 : count_nests(s->body) + count_nests(s->otherwise);
        count += inside ? inside : stmt_is_loop(s);
    }
    return count;
}

/* How many statements model_list would make of these. */
static int count_statements(struct region *r, struct stmt *first)
{
    int count = 0;
    FOR_EACH_STMT (s, first) {
        struct list locals = {0};
        s = end_of_group(r, s, &locals);
        count += locals.count || !is_transparent(s)
                     ? 1
                     : count_statements(r, s->body) + count_statements(r, s->otherwise);
    }
    return count;
}

bool build_model(struct region *r)
{
    struct analysis *analysis = r->analysis;
    r->nest_count = count_nests(r->body);
    if (r->nest_count > MAX_NESTS)
        return refuse(r, WHY_TOO_LONG, r->location, "it has more than %d loop nests", MAX_NESTS);
    int arrays = 0;
    FOR_EACH_ITEM (struct array, array, analysis->arrays) {
        if (!choose_sharing(r, array))
            return false;
        arrays += array->kind == ARRAY_MEMORY;
    }
    if (arrays > MAX_ARRAYS)
        return refuse(r, WHY_TOO_COMPLEX, r->location, "it has more than %d arrays", MAX_ARRAYS);

    analysis->is_coarse = count_statements(r, r->body) > MAX_MODEL_STATEMENTS;
    isl_schedule *original = model_list(r, &r->body);
    if (!original)
        original = isl_schedule_empty(isl_space_params_alloc(analysis->ctx, 0));
    analysis->original = keep_schedule(r, original);
    analysis->instances = keep_union_set(r, isl_schedule_get_domain(original));
    return !r->refusal;
}

isl_union_map *statement_reach(struct region *r, const struct statement *statement,
                               const struct access *access)
{
    const int depth = statement->stmt->scope->depth;
    isl_map *reach = isl_map_project_out(access_reach(access), isl_dim_in, (unsigned)depth,
                                         (unsigned)(access->scope->depth - depth));
    reach = isl_map_set_tuple_id(reach, isl_dim_in, isl_id_copy(statement->id));
    return isl_union_map_from_map(
        isl_map_set_tuple_id(reach, isl_dim_out, array_id(r, access->array)));
}

static isl_union_flow *flow_into(const struct analysis *analysis, isl_union_map *sinks,
                                 isl_union_map *may_sources, isl_union_map *must_sources)
{
    isl_union_access_info *info = isl_union_access_info_from_sink(sinks);
    info = isl_union_access_info_set_may_source(info, may_sources);
    info = isl_union_access_info_set_must_source(info, must_sources);
    info = isl_union_access_info_set_schedule(info, isl_schedule_copy(analysis->original));
    return isl_union_access_info_compute_flow(info);
}

/* The pairs of instances in different iterations of a loop that is free without proof. */
static isl_union_map *vouched_pairs(const struct analysis *analysis)
{
    isl_union_map *pairs = isl_union_map_empty_ctx(analysis->ctx);
    FOR_EACH_ITEM (struct statement, first, analysis->statements) {
        const struct scope *scope = first->stmt->scope;
        if (!scope->depth || scope->loops[0]->loop->warrant == WARRANT_PROOF)
            continue;
        FOR_EACH_ITEM (struct statement, second, analysis->statements) {
            if (!stmt_encloses(scope->loops[0], second->stmt))
                continue;
            isl_map *all = isl_map_from_domain_and_range(isl_set_universe(statement_space(first)),
                                                         isl_set_universe(statement_space(second)));
            isl_map *same = isl_map_equate(isl_map_copy(all), isl_dim_in, 0, isl_dim_out, 0);
            pairs = isl_union_map_add_map(pairs, isl_map_subtract(all, same));
        }
    }
    return pairs;
}

/* Finding the last store before a load is an integer program, whose numbers grow beyond any budget
   once there are divisions.  Without it, every earlier store counts: more dependences, as true. */
static bool has_division(const struct array *array)
{
    FOR_EACH_ITEM (struct access, access, array->accesses) {
        isl_set *points = isl_map_wrap(access_reach(access));
        const bool divides = isl_set_involves_locals(points) != isl_bool_false;
        isl_set_free(points);
        if (divides)
            return true;
    }
    return false;
}

static struct list arrays_with_division(struct region *r)
{
    struct list arrays = {0};
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->is_stored && array_is_shared(array) && has_division(array))
            list_add(r->arena, &arrays, array);
    return arrays;
}

/* Add what holds among the statements from FIRST to before END to DEPENDENCES and LIVE_IN. */
static void add_flow(struct region *r, int first, int end, struct list divided,
                     isl_union_map **dependences, isl_union_map **live_in)
{
    const struct analysis *analysis = r->analysis;
    isl_union_map *loads = isl_union_map_empty_ctx(analysis->ctx);
    isl_union_map *stores = isl_union_map_copy(loads), *sure_stores = isl_union_map_copy(loads);
    for (int i = first; i < end; i++) {
        const struct statement *statement = analysis->statements.items[i];
        FOR_EACH_ITEM (struct access, access, statement->accesses) {
            if (!access->array->is_stored)
                continue;
            isl_union_map *reach = statement_reach(r, statement, access);
            if (access->is_store && access->is_exact && access->scope->is_certain &&
                list_find(&divided, access->array) < 0)
                sure_stores = isl_union_map_union(sure_stores, isl_union_map_copy(reach));
            if (access->is_store)
                stores = isl_union_map_union(stores, reach);
            else
                loads = isl_union_map_union(loads, reach);
        }
    }

    /* Nothing is coalesced: a stencil's points would merge into a shape that is slow to schedule.
     */
    isl_union_flow *values = flow_into(analysis, isl_union_map_copy(loads),
                                       isl_union_map_copy(stores), isl_union_map_copy(sure_stores));
    isl_union_map *earlier = isl_union_map_union(loads, isl_union_map_copy(stores));
    isl_union_flow *reuses = flow_into(analysis, stores, earlier, sure_stores);

    isl_union_map *all = isl_union_map_union(isl_union_flow_get_may_dependence(values),
                                             isl_union_flow_get_may_dependence(reuses));
    *dependences = isl_union_map_union(*dependences, all);
    *live_in = isl_union_map_union(*live_in, isl_union_flow_get_may_no_source(values));
    isl_union_flow_free(values);
    isl_union_flow_free(reuses);
}

/* The nests of a brief piece keep their order, so each is taken by itself. */
bool compute_dependences(struct region *r)
{
    struct analysis *analysis = r->analysis;
    const struct list divided = arrays_with_division(r);
    isl_union_map *all = isl_union_map_empty_ctx(analysis->ctx), *live_in = isl_union_map_copy(all);
    for (int first = 0, end = 0; first < analysis->statements.count; first = end) {
        end = r->options.is_brief ? end_of_nest(analysis, first + 1) : analysis->statements.count;
        add_flow(r, first, end, divided, &all, &live_in);
    }
    all = isl_union_map_subtract(all, vouched_pairs(analysis));
    all = isl_union_map_intersect_params(all, isl_set_copy(analysis->context));
    analysis->dependences = keep_union_map(r, all);
    analysis->live_in = keep_union_map(r, live_in);
    return true;
}

isl_union_map *loads_from_outside(struct region *r, isl_union_map *loads,
                                  isl_union_map *sure_stores)
{
    isl_union_flow *flow =
        flow_into(r->analysis, loads, isl_union_map_copy(sure_stores), sure_stores);
    loads = isl_union_flow_get_may_no_source(flow);
    isl_union_flow_free(flow);
    return loads;
}
