/* features.c: a region as the network sees it.  Most counts are of its deepest statement. */
#include "passes/analysis/survey.h"
#include "passes/ir/walk.h"
#include "passes/transform/times.h"
#include "passes/tuning/tuning.h"

struct census {
    int reals, integers, divisions, calls, selections;
    int loads, stores, gathers, element;
    int branches, loops, uncounted;
};

static void count_expr(struct expr *e, void *data)
{
    struct census *census = data;
    const bool computes = e->op >= OP_NEGATE && e->op <= OP_SHIFT_RIGHT;
    census->reals += computes && type_is_float(e->type);
    census->integers += computes && type_size(e->type) < 8 && !type_is_float(e->type);
    census->divisions += e->op == OP_DIVIDE || e->op == OP_REMAINDER;
    census->calls += e->op == OP_CALL || e->op == OP_INVOKE;
    census->selections += e->op == OP_SELECT || e->op == OP_MIN || e->op == OP_MAX;
    if (e->op != OP_LOAD)
        return;
    census->loads++;
    census->gathers += expr_any(e->args[0], expr_is_data, NULL);
    census->element = type_size(e->type) > census->element ? type_size(e->type) : census->element;
}

static void count_stmt(struct stmt *s, void *data)
{
    struct census *census = data;
    census->stores += s->kind == STMT_ASSIGN && s->target->op == OP_LOAD;
    census->branches += s->kind == STMT_IF || stmt_is_jump(s);
    census->loops += stmt_is_loop(s);
    census->uncounted += s->kind == STMT_LOOP;
}

static bool conflicts(const struct stmt *loop)
{
    return loop->loop && loop->loop->why != WHY_NONE;
}

static void add_nest(struct region *r, struct list *features, const struct statement *statement)
{
    const struct scope *scope = statement->stmt->scope;
    int carrying = 0;
    for (int k = 0; k < scope->depth; k++)
        carrying += conflicts(scope->loops[k]);
    const struct number numbers[] = {
        {"depth", statement_depth(statement)},
        {"loops-around", scope->depth},
        {"carrying-loops", carrying},
        {"outermost-carries", scope->depth && conflicts(scope->loops[0])},
        {"innermost-carries", scope->depth && conflicts(scope->loops[scope->depth - 1])},
        {"reduces", statement->reduces != NULL}};
    for (size_t i = 0; i < COUNT(numbers); i++)
        numbers_add(r->arena, features, numbers[i].name, numbers[i].value);
}

struct list region_features(struct region *r)
{
    const struct analysis *analysis = r->analysis;
    struct list features = {0};
    struct census c = {0};
    if (analysis->statements.count) {
        const struct statement *statement = heaviest(analysis->statements);
        stmt_visit_exprs(statement->stmt, count_expr, &c);
        stmt_visit(statement->stmt, count_stmt, &c);
        add_nest(r, &features, statement);
    }
    int arrays = 0;
    FOR_EACH_ITEM (struct array, array, analysis->arrays)
        arrays += array->kind == ARRAY_MEMORY;
    const struct number numbers[] = {{"statements", analysis->statements.count},
                                     {"arrays", arrays},
                                     {"surveys", analysis->surveys.count},
                                     {"real-operations", c.reals},
                                     {"integer-operations", c.integers},
                                     {"divisions", c.divisions},
                                     {"calls", c.calls},
                                     {"selections", c.selections},
                                     {"loads", c.loads - c.stores},
                                     {"stores", c.stores},
                                     {"gathers", c.gathers},
                                     {"element-bytes", c.element},
                                     {"branches", c.branches},
                                     {"loops-inside", c.loops},
                                     {"uncounted-loops", c.uncounted},
                                     {"fused-multiply-add", r->options.may_fuse}};
    for (size_t i = 0; i < COUNT(numbers); i++)
        numbers_add(r->arena, &features, numbers[i].name, numbers[i].value);
    return features;
}
