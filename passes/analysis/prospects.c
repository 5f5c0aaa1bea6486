#include "passes/analysis/prospects.h"

#include "passes/analysis/analysis.h"
#include "passes/ir/loop.h"
#include "passes/ir/walk.h"
#include "passes/transform/work.h"

/* About a microsecond.  What could be saved of less does not repay the code. */
enum {
    LEAST_FIXED_WORK = 4000
};

static const struct stmt *outermost_loop(const struct stmt *first)
{
    for (const struct stmt *s = first; s; s = s->next)
        if (stmt_has_loop(s))
            return stmt_is_loop(s)
                       ? s
                       : outermost_loop(stmts_have_loop(s->body) ? s->body : s->otherwise);
    return NULL;
}

static bool is_long_counted_loop(const struct stmt *s, const void *data)
{
    return s->kind == STMT_FOR && stmt_is_long_loop(s, data);
}

/* Does S do more than store one value everywhere? */
static bool varies(const struct stmt *s, const void *r)
{
    return s->value && !expr_is_invariant(r, s->value);
}

static bool computes(const struct stmt *s, const void *r)
{
    return stmt_is_loop(s) || (varies(s, r) && (s->kind != STMT_ASSIGN || s->value->op != OP_LOAD));
}

static bool has_little_work(struct region *r)
{
    return !is_work_guessed(r) && work_at(work_within(r, 0), LEAST_FIXED_WORK) < LEAST_FIXED_WORK;
}

bool screen_form(struct region *r)
{
    if (!r->options.is_automatic)
        return true;
    const struct stmt *loop = outermost_loop(r->body);
    if (loop && why_uncounted(loop))
        return refuse(r, WHY_UNCOUNTED, r->location, "%s", why_uncounted(loop));
    if (!stmts_any(r->body, is_long_counted_loop, NULL) || has_little_work(r))
        return refuse(r, WHY_NO_GAIN, r->location, "it has too little work to gain");
    if (!stmts_any(loop->body, computes, r) || !stmts_any(loop->body, varies, r))
        return refuse(r, WHY_NO_GAIN, r->location, "it only copies or fills memory");
    return true;
}

/* Reordering may still free a nest whose loops all have conflicts, but not a lone loop. */
bool screen_conflicts(struct region *r)
{
    const struct stmt *loop = r->options.is_automatic ? outermost_loop(r->body) : NULL;
    if (!loop || loop->loop->why == WHY_NONE || stmts_any(loop->body, is_long_counted_loop, NULL) ||
        stmts_have_loop(loop->next))
        return true;
    return refuse(r, loop->loop->why, r->location, "%s", loop->loop->cause);
}
