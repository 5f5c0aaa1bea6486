/* failures.c: assertions, and other calls that end the program.

   One that the counters and constants decide is ruled out on entry.  Any other ends its iteration
   of the outermost loop, so that nothing runs that counts on the test having passed. */
#include "passes/analysis/assume.h"
#include "passes/analysis/context.h"
#include "passes/analysis/scopes.h"
#include "passes/normalize/normalize.h"

static bool is_failure(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_deferred(s) && s->value->callee->kind == CALLEE_FAILURE;
}

bool stmt_may_fail(const struct stmt *s)
{
    return stmt_any(s, is_failure, NULL);
}

static bool is_ruled_out(struct region *r, const struct stmt *failure)
{
    isl_set *domain = failure->scope->domain;
    if (!failure->scope->is_certain)
        return set_was_empty(isl_set_copy(domain));
    assume_outside(r, isl_set_params(isl_set_copy(domain)),
                   arena_printf(r->arena, "line %d ends the program", failure->location.line));
    return true;
}

static void remove_ruled_out(struct region *r, struct stmt **at)
{
    while (*at) {
        remove_ruled_out(r, &(*at)->body);
        remove_ruled_out(r, &(*at)->otherwise);
        if (is_failure(*at, NULL) && is_ruled_out(r, *at))
            *at = (*at)->next;
        else
            at = &(*at)->next;
    }
}

struct iteration {
    struct region *r;
    struct stmt *block;
};

static void leave_after_failure(struct stmt *s, void *data)
{
    const struct iteration *iteration = data;
    if (is_failure(s, NULL))
        s->next = stmts_join(stmt_jump(iteration->r, STMT_LEAVE, iteration->block), s->next);
}

static bool is_unsafe_after_failure(const struct stmt *s, const void *data)
{
    (void)data;
    return stmt_is_loop(s) || (s->target && !s->target->var) ||
           (s->value && expr_may_fault(s->value));
}

static bool confine(struct region *r, struct stmt *first)
{
    FOR_EACH_STMT (s, first) {
        if (!stmt_may_fail(s))
            continue;
        if (s->kind == STMT_ASSIGN || stmts_any(s->next, is_unsafe_after_failure, NULL))
            return refuse(r, WHY_JUMP, s->location, "line %d may end the program before the rest",
                          s->location.line);
        if (!stmt_is_loop(s))
            return confine(r, s->body) && confine(r, s->otherwise);
        s->body = stmt_block(r, s->body);
        if (s->kind == STMT_FOR)
            s->body->value =
                expr_binary(r, OP_MULTIPLY, expr_var(r, s->var), expr_index(r, s->step));
        stmts_visit(s->body, leave_after_failure, &(struct iteration){r, s->body});
    }
    return true;
}

bool confine_failures(struct region *r)
{
    if (!stmts_any(r->body, is_failure, NULL))
        return true;
    remove_ruled_out(r, &r->body);
    remove_dead_code(r);
    /* Later iterations would run before the program ends, which only a user can permit. */
    if (r->options.is_automatic && stmts_any(r->body, is_failure, NULL))
        return refuse(r, WHY_UNMARKED, r->location, "its data may make it end the program");
    return confine(r, r->body) && find_scopes(r);
}
