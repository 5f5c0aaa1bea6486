/* butterflies.c: the stages of a butterfly network whose rows are shorter than a vector.

   Such rows cost more to start than to run, so the loop over them goes inside. */
#include "passes/cpu/cpu.h"

enum {
    SHORT_ROW = 4
};

struct search {
    struct region *r;
    const struct stmt *body;
    const struct expr *store;
};

/* Is S a store at a distance from the one of the search that only the call knows? */
static bool stores_to_other_half(const struct stmt *s, const void *data)
{
    const struct search *search = data;
    struct region *r = search->r;
    if (!s->target || s->target->op != OP_LOAD ||
        s->target->access->array != search->store->access->array)
        return false;
    const struct poly gap = poly_subtract(r, poly_modular(r, s->target->args[0], NULL, NULL),
                                          poly_modular(r, search->store->args[0], NULL, NULL));
    return poly_degree(gap) > 0 && expr_is_invariant(r, poly_to_expr(r, gap));
}

static bool stores_to_both_halves(const struct stmt *s, const void *data)
{
    struct search search = *(const struct search *)data;
    search.store = s->target;
    return s->target && s->target->op == OP_LOAD &&
           stmts_any(search.body, stores_to_other_half, &search);
}

/* Calls are better made once for all rows, as tabulate_columns does. */
static bool is_call(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_INVOKE || (e->function && !e->function->is_exact);
}

struct stmt *when_rows_are_short(struct region *r, const struct kernel *kernel)
{
    if (kernel->rank != 2 || row_axis(kernel) < 0)
        return NULL;
    struct stmt *rows = stmt_copy(r, kernel->body), *columns = rows->body;
    if (stmts_have_loop(columns->body) || stmt_any_expr(columns, is_call, NULL) ||
        !stmts_any(columns->body, stores_to_both_halves, &(struct search){r, columns->body, NULL}))
        return NULL;
    rows->body = columns->body;
    columns->body = rows;
    rows->role = ROLE_VECTOR;
    columns->role = ROLE_PLAIN;
    return stmt_if(r, rows->location,
                   expr_binary(r, OP_LESS, loop_length(r, columns), expr_index(r, SHORT_ROW)),
                   columns, NULL);
}
