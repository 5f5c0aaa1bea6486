#include "passes/transform/generate.h"

#include <isl/schedule_node.h>
#include <string.h>

#include "passes/analysis/affine.h"
#include "passes/analysis/from_isl.h"
#include "passes/transform/plan.h"

/* Sequences take up dimensions too. */
enum {
    MAX_ITERATORS = 3 * MAX_DEPTH
};

struct mark {
    int depth;
    enum role role;
};

struct generator {
    struct region *r;
    /* By depth: what isl's iterator stands for, the counter of the loop that is being generated,
       and that loop's role. */
    struct var *iterators[MAX_ITERATORS], *counters[MAX_ITERATORS];
    enum role roles[MAX_ITERATORS];
    statement_rewriter *rewrite; /* Or null. */
    const void *data;
};

isl_schedule *schedule_in_loop(struct region *r, isl_schedule *body, isl_union_pw_aff *time,
                               int depth, enum role role)
{
    body =
        isl_schedule_insert_partial_schedule(body, isl_multi_union_pw_aff_from_union_pw_aff(time));
    if (role == ROLE_PLAIN || !body)
        return body;

    struct mark *mark = NEW(r->arena, struct mark);
    *mark = (struct mark){depth, role};
    isl_schedule_node *band = isl_schedule_node_child(isl_schedule_get_root(body), 0);
    isl_schedule_free(body);
    band = isl_schedule_node_insert_mark(band, isl_id_alloc(r->analysis->ctx, "role", mark));
    body = isl_schedule_node_get_schedule(band);
    isl_schedule_node_free(band);
    return body;
}

static int depth_of(const struct generator *g, const struct var *iterator)
{
    const int depth = iterator ? iterator->id - g->iterators[0]->id : -1;
    return depth < MAX_ITERATORS ? depth : -1;
}

static struct expr *bind_iterator(struct region *r, struct expr *e, void *data)
{
    const struct generator *g = data;
    const int depth = depth_of(g, e->var);
    return depth >= 0 && g->counters[depth] ? expr_var(r, g->counters[depth]) : e;
}

static struct expr *expression(struct generator *g, isl_ast_expr *ast, enum type type)
{
    return expr_convert(g->r, type, expr_map(g->r, expr_from_ast(g->r, ast), bind_iterator, g));
}

struct instance {
    struct region *r;
    const struct stmt *stmt;
    struct list values; /* Of the counters around it. */
};

static struct expr *bind_counter(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct instance *instance = data;
    for (int k = 0; k < instance->values.count; k++)
        if (e->var == instance->stmt->scope->loops[k]->var)
            return instance->values.items[k];
    return e;
}

/* Record the place of the whole statement in the original order, if S prints or sets errno. */
static void add_time(struct stmt *s, void *data)
{
    const struct instance *instance = data;
    struct region *r = instance->r;
    if (s->kind != STMT_ASSIGN || !(stmt_is_deferred(s) || expr_sets_errno(r, s->value)))
        return;
    for (int k = 0; k < instance->values.count; k++) {
        const struct stmt *loop = instance->stmt->scope->loops[k];
        struct expr *value = instance->values.items[k];
        list_add(r->arena, &s->times, expr_index(r, loop->number));
        list_add(r->arena, &s->times, loop->step > 0 ? value : expr_unary(r, OP_NEGATE, value));
    }
    list_add(r->arena, &s->times, expr_index(r, instance->stmt->number));
}

static struct stmt *instantiate(const struct generator *g, const struct statement *statement,
                                struct list values)
{
    struct region *r = g->r;
    struct instance instance = {r, statement->stmt, values};
    struct stmt *copy = stmt_copy(r, statement->stmt);
    if (g->rewrite)
        g->rewrite(r, &copy, g->data);
    stmts_map_exprs(r, copy, bind_counter, &instance);
    stmts_visit(copy, add_time, &instance);
    for (int k = 0; k < values.count; k++) {
        struct var *counter = ((struct expr *)values.items[k])->var;
        const struct stmt *source = statement->stmt->scope->loops[k];
        if (!counter || counter->kind != VAR_COUNTER)
            continue;
        counter->name = counter->name ? counter->name : source->var->name;
        counter->unroll = counter->unroll ? counter->unroll : source->loop->unroll;
    }
    return copy;
}

static struct stmt *from_user(struct generator *g, isl_ast_node *node)
{
    isl_ast_expr *call = isl_ast_node_user_get_expr(node);
    isl_ast_expr *callee = isl_ast_expr_op_get_arg(call, 0);
    isl_id *id = isl_ast_expr_id_get_id(callee);
    struct list values = {0};
    for (int i = 1; i < isl_ast_expr_op_get_n_arg(call); i++)
        list_add(g->r->arena, &values, expression(g, isl_ast_expr_op_get_arg(call, i), TYPE_I64));

    struct stmt *s = NULL;
    if (id && strcmp(isl_id_get_name(id), LAUNCH_NAME) == 0) {
        s = stmt_new(g->r, STMT_LAUNCH, nowhere);
        s->kernel = isl_id_get_user(id);
        s->times = values;
        for (int k = 0; k < values.count; k++) {
            struct var *counter = ((struct expr *)values.items[k])->var;
            if (counter && !counter->name)
                counter->name = ((struct var *)s->kernel->outer.items[k])->name;
        }
        for (struct stmt *last = s; last->kernel->next; last = last->next) {
            last->next = stmt_copy(g->r, last);
            last->next->kernel = last->kernel->next;
        }
    } else if (id) {
        s = instantiate(g, isl_id_get_user(id), values);
    }
    isl_id_free(id);
    isl_ast_expr_free(callee);
    isl_ast_expr_free(call);
    return s;
}

static struct stmt *from_node(struct generator *g, isl_ast_node *node);

/* isl tests "counter <= bound" or "counter < bound". */
static struct expr *last_value(struct generator *g, isl_ast_expr *test)
{
    struct expr *bound = expression(g, isl_ast_expr_op_get_arg(test, 1), TYPE_I64);
    const enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(test);
    isl_ast_expr_free(test);
    if (type != isl_ast_expr_op_lt && type != isl_ast_expr_op_le)
        isl_ctx_set_error(g->r->analysis->ctx, isl_error_unsupported);
    return expr_binary(g->r, OP_SUBTRACT, bound, expr_index(g->r, type == isl_ast_expr_op_lt));
}

static struct stmt *from_for(struct generator *g, isl_ast_node *node)
{
    struct region *r = g->r;
    const int depth = depth_of(g, expr_from_ast(r, isl_ast_node_for_get_iterator(node))->var);
    if (depth < 0) {
        isl_ctx_set_error(r->analysis->ctx, isl_error_unsupported);
        return NULL;
    }
    struct expr *first = expression(g, isl_ast_node_for_get_init(node), TYPE_I64);
    struct stmt *s = stmt_for(r, var_new(r, VAR_COUNTER, TYPE_I64, NULL), first,
                              last_value(g, isl_ast_node_for_get_cond(node)), NULL);
    s->step = expression(g, isl_ast_node_for_get_inc(node), TYPE_I64)->integer;
    s->role = g->roles[depth];
    g->counters[depth] = s->var;
    s->body = from_node(g, isl_ast_node_for_get_body(node));
    return s;
}

static struct stmt *from_if(struct generator *g, isl_ast_node *node)
{
    struct expr *condition = expression(g, isl_ast_node_if_get_cond(node), TYPE_BOOL);
    struct stmt *s =
        stmt_if(g->r, nowhere, condition, from_node(g, isl_ast_node_if_get_then_node(node)), NULL);
    if (isl_ast_node_if_has_else_node(node) == isl_bool_true)
        s->otherwise = from_node(g, isl_ast_node_if_get_else_node(node));
    return s;
}

static struct stmt *from_block(struct generator *g, isl_ast_node *node)
{
    struct stmt *first = NULL;
    isl_ast_node_list *children = isl_ast_node_block_get_children(node);
    for (int i = 0; i < isl_ast_node_list_size(children); i++)
        first = stmts_join(first, from_node(g, isl_ast_node_list_get_at(children, i)));
    isl_ast_node_list_free(children);
    return first;
}

static struct stmt *from_mark(struct generator *g, isl_ast_node *node)
{
    isl_id *id = isl_ast_node_mark_get_id(node);
    const struct mark *mark = isl_id_get_user(id);
    isl_id_free(id);
    if (!mark || mark->depth >= MAX_ITERATORS)
        return from_node(g, isl_ast_node_mark_get_node(node));
    g->roles[mark->depth] = mark->role;
    struct stmt *s = from_node(g, isl_ast_node_mark_get_node(node));
    g->roles[mark->depth] = ROLE_PLAIN;
    return s;
}

static struct stmt *from_node(struct generator *g, isl_ast_node *node)
{
    static struct stmt *(*const convert[])(struct generator *,
                                           isl_ast_node *) = {[isl_ast_node_for] = from_for,
                                                              [isl_ast_node_if] = from_if,
                                                              [isl_ast_node_block] = from_block,
                                                              [isl_ast_node_mark] = from_mark,
                                                              [isl_ast_node_user] = from_user};
    struct stmt *s = node ? convert[isl_ast_node_get_type(node)](g, node) : NULL;
    isl_ast_node_free(node);
    return s;
}

struct stmt *generate_code(struct region *r, isl_schedule *schedule, isl_set *context)
{
    return generate_rewritten(r, schedule, context, NULL, NULL);
}

struct stmt *generate_rewritten(struct region *r, isl_schedule *schedule, isl_set *context,
                                statement_rewriter *rewrite, const void *data)
{
    isl_ctx *ctx = r->analysis->ctx;
    struct generator g = {.r = r, .rewrite = rewrite, .data = data};
    isl_id_list *iterators = isl_id_list_alloc(ctx, MAX_ITERATORS);
    for (int depth = 0; depth < MAX_ITERATORS; depth++) {
        g.iterators[depth] = var_new(r, VAR_COUNTER, TYPE_I64, NULL);
        iterators = isl_id_list_add(iterators, var_id(r, g.iterators[depth]));
    }

    isl_ast_build *build =
        context ? isl_ast_build_from_context(isl_set_copy(context)) : isl_ast_build_alloc(ctx);
    build = isl_ast_build_set_iterators(build, iterators);
    isl_ast_node *tree = isl_ast_build_node_from_schedule(build, schedule);
    isl_ast_build_free(build);
    return from_node(&g, tree);
}
