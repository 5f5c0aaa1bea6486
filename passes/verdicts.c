#include "passes/verdicts.h"

#include <string.h>

#include "passes/analysis/updates.h"
#include "passes/transform/plan.h"

/* A verdict names at most this many possible overlaps. */
enum {
    MAX_NAMED = 2
};

static bool may_be_anywhere(const struct array *array)
{
    return !array->var || !array->var->is_object;
}

static bool is_used_in(const struct array *array, const struct stmt *loop, bool by_store)
{
    FOR_EACH_ITEM (struct access, access, array->accesses)
        if (array->kind == ARRAY_MEMORY && (access->is_store || !by_store) &&
            stmt_encloses(loop, access->stmt))
            return true;
    return false;
}

/* Return " unless ..." for the entry checks that matter most to LOOP, or "". */
static const char *conditions(struct region *r, const struct stmt *loop)
{
    const char *text = "";
    int count = 0;
    if (loop->loop->condition) {
        text = arena_printf(r->arena, " unless %s", loop->loop->condition);
        count++;
    }
    struct list done = {0};
    FOR_EACH_ITEM (struct array, stored, r->analysis->arrays) {
        if (!is_used_in(stored, loop, true))
            continue;
        list_add(r->arena, &done, stored);
        FOR_EACH_ITEM (struct array, other, r->analysis->arrays) {
            if (list_find(&done, other) >= 0 || !is_used_in(other, loop, false) ||
                !(may_be_anywhere(stored) || may_be_anywhere(other)))
                continue;
            if (count == MAX_NAMED)
                return arena_printf(r->arena, "%s or other arrays overlap", text);
            text = arena_printf(r->arena, "%s %s '%s' overlaps '%s'", text,
                                count++ ? "or" : "unless", stored->name, other->name);
        }
    }
    return text;
}

static bool is_tree_of(const struct stmt *s, const void *data)
{
    const struct stmt **found = (const struct stmt **)data;
    if (!stmt_is_loop(s) || s->loop != found[0]->loop)
        return false;
    found[0] = s;
    return true;
}

static const struct stmt *tree_of(const struct region *r, struct loop *loop)
{
    const struct stmt key = {.loop = loop}, *found = &key;
    return stmts_any(r->body, is_tree_of, &found) ? found : NULL;
}

static bool is_spread_loop(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_loop(s) && s->loop->spread != SPREAD_NONE;
}

static bool is_inside_spread_loop(const struct stmt *s)
{
    for (s = s->parent; s; s = s->parent)
        if (is_spread_loop(s, NULL))
            return true;
    return false;
}

/* Is the variable that S carries one that a parallel loop around it reduces? */
static bool is_inside_reduction(const struct stmt *s)
{
    if (s->loop->why != WHY_SCALAR)
        return false;
    for (const struct stmt *outer = s->parent; outer; outer = outer->parent)
        if (is_spread_loop(outer, NULL) &&
            reductions_have(outer->loop->reductions, s->loop->carried))
            return true;
    return false;
}

/* Return "; but ..." if reordering has left a statement of LOOP to one thread, or "". */
static const char *remainder_of(struct region *r, const struct stmt *loop)
{
    if (loop->loop->why == WHY_NONE)
        return "";
    const struct plan *plan = r->cpu_plan ? r->cpu_plan : r->gpu_plan;
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels)
        FOR_EACH_ITEM (struct statement, statement, kernel->statements)
            if (!kernel->rank && !statement->reduces && stmt_encloses(loop, statement->stmt))
                return arena_printf(r->arena, "; but a part stays sequential: %s",
                                    loop->loop->cause);
    return "";
}

/* Does S only cut the range of a parallel loop into tiles? */
static bool is_made_of_spread_loop(const struct stmt *s)
{
    return s->kind == STMT_FOR && !expr_equal(s->first, s->last) && !loop_reduces(s->loop) &&
           stmts_any(s->body, is_spread_loop, NULL);
}

/* The members of a structure, or the parts of a complex number, share a name. */
static const char *with_target(struct region *r, const char *text, const struct array *target)
{
    const char *name = arena_printf(r->arena, "'%s'", target->name);
    if (strstr(text, name))
        return text;
    return arena_printf(r->arena, "%s%s%s", text, *text ? ", " : " as a reduction into ", name);
}

static const char *manner(struct region *r, const struct loop *loop)
{
    if (loop->why != WHY_NONE)
        return loop->spread == SPREAD_WAVEFRONT ? " as a wavefront" : " once reordered";
    const char *text = "";
    FOR_EACH_ITEM (struct reduction, reduction, loop->reductions)
        FOR_EACH_ITEM (struct var, var, reduction->vars)
            text = with_target(r, text, var->array);
    FOR_EACH_ITEM (struct tally, tally, loop->tallies)
        text = with_target(r, text, tally->cover.array);
    return loop->warrant == WARRANT_CLAUSE ? arena_printf(r->arena, "%s on your word", text) : text;
}

static void give_verdict(struct region *r, struct loop *loop)
{
    const struct stmt *s = tree_of(r, loop);
    const bool has_plan = r->cpu_plan || r->gpu_plan;
    const char *subject =
        loop->name ? arena_printf(r->arena, "loop over '%s'", loop->name) : "loop";
    enum why why = WHY_NONE;
    const char *verdict;
    if (s && has_plan && loop->spread != SPREAD_NONE) {
        verdict = arena_printf(r->arena, "runs in parallel%s%s%s", manner(r, loop),
                               conditions(r, s), remainder_of(r, s));
    } else if (s && has_plan && is_inside_reduction(s)) {
        verdict = "is part of the reduction of a loop around it";
    } else if (s && loop->why != WHY_NONE) {
        why = loop->why;
        verdict = arena_printf(r->arena, "stays sequential: %s", loop->cause);
    } else if (s && has_plan && is_inside_spread_loop(s) && !loop_reduces(loop)) {
        verdict = "is independent, and runs within each thread of the loop around it";
    } else if (s && has_plan && is_made_of_spread_loop(s)) {
        verdict = "runs in parallel, as one with the loop inside it";
    } else if (has_plan && loop->is_reversal) {
        verdict = "reverses bits, and is replaced by a formula";
    } else if (has_plan && !s && loop->is_replaced) {
        verdict = "is replaced by the result of a rule";
    } else {
        why = WHY_NO_GAIN;
        verdict = "stays sequential: it has no work to share among threads";
    }
    remark_add(r, why, loop, arena_printf(r->arena, "%s %s", subject, verdict));
}

bool give_verdicts(struct region *r)
{
    FOR_EACH_ITEM (struct loop, loop, r->loops)
        give_verdict(r, loop);
    return true;
}
