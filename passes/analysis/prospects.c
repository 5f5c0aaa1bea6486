#include "passes/analysis/prospects.h"

#include "passes/analysis/analysis.h"
#include "passes/ir/loop.h"
#include "passes/ir/walk.h"
#include "passes/transform/work.h"

/* In operations. */
enum {
    LEAST_FIXED_WORK = 4000, /* About a microsecond, of which too little could be saved. */
    WORK_OF_ROW_CHECK = 40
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
    return stmt_is_loop(s) ||
           (varies(s, r) && (s->kind != STMT_ASSIGN || !expr_is_data(s->value, NULL)));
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
    if (!loop || !stmts_any(r->body, is_long_counted_loop, NULL) || has_little_work(r))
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

/* The pointer of which ADDRESS is a member, or ADDRESS itself. */
static const struct expr *holder_of(const struct expr *address)
{
    while (address->op == OP_MEMBER ||
           (address->op == OP_ADD && address->args[1]->op == OP_INTEGER))
        address = address->args[0];
    return address;
}

struct probing {
    struct region *r;
    struct list holders; /* struct expr: those of the cells that are read without a probe. */
    const struct var *probed;
};

/* A cell is taken to share a page with an earlier one of the same structure. */
static void find_probe(struct expr *e, void *data)
{
    struct probing *p = data;
    if (!e->var || !e->var->definition)
        return;
    expr_visit(e->var->definition, find_probe, p);
    const struct cell *cell = region_cell(p->r, e->var);
    if (!cell)
        return;
    if (cell->read_if)
        expr_visit(cell->read_if, find_probe, p);
    FOR_EACH_ITEM (struct expr, holder, p->holders)
        if (expr_equal(holder, holder_of(cell->address)))
            return;
    if (cell->is_mapped || cell->read_if)
        list_add(p->r->arena, &p->holders, (void *)holder_of(cell->address));
    else
        p->probed = e->var;
}

static bool has_row_for_each_iteration(const struct region *r)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->table_depth && r->loops.count == 1)
            return true;
    return false;
}

bool screen_checks(struct region *r)
{
    if (!r->options.is_automatic)
        return true;
    if (has_row_for_each_iteration(r) && work_at(work_within(r, 1), 1) < WORK_OF_ROW_CHECK)
        return refuse(r, WHY_NO_GAIN, r->location,
                      "checking its rows for overlap would take longer than it does");
    struct probing probing = {.r = r};
    expr_visit(r->work, find_probe, &probing);
    return !probing.probed ||
           refuse(r, WHY_UNMARKED, r->location,
                  "even a short call would have to ask the system whether '%s' can be read",
                  probing.probed->name);
}
