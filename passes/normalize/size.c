/* size.c: keep a piece, and the code that is made of it, within the limits. */
#include "passes/ir/loop.h"
#include "passes/ir/walk.h"
#include "passes/normalize/normalize.h"

static void count_statement(struct stmt *s, void *count)
{
    *(int *)count += s->kind == STMT_ASSIGN || s->kind == STMT_IF;
}

static void count_access(struct expr *e, void *count)
{
    *(int *)count += e->op == OP_LOAD;
}

bool check_size(struct region *r)
{
    int statements = 0, accesses = 0;
    stmts_visit(r->body, count_statement, &statements);
    if (statements > MAX_STATEMENTS)
        return refuse(r, WHY_TOO_COMPLEX, r->location, "it has more than %d statements",
                      MAX_STATEMENTS);
    stmts_visit_exprs(r->body, count_access, &accesses);
    return accesses <= MAX_ACCESSES || refuse(r, WHY_TOO_COMPLEX, r->location,
                                              "it has more than %d loads and stores", MAX_ACCESSES);
}

/* How many copies of its body the loop S asks for. */
static double copies_of(const struct stmt *s)
{
    const int asked = s->loop->unroll ? s->loop->unroll : 1;
    if (s->kind != STMT_FOR || s->first->op != OP_INTEGER || s->last->op != OP_INTEGER)
        return asked == UNROLL_FULLY ? 1 : asked;
    const double trips =
        ((double)s->last->integer - (double)s->first->integer) / (double)s->step + 1;
    return trips < 1 ? 1 : asked == UNROLL_FULLY || trips < asked ? trips : asked;
}

static void count_node(struct expr *e, void *count)
{
    (void)e;
    ++*(double *)count;
}

/* Return the number of nodes that they have once they are unrolled.  Inner loops come first. */
static double limit_list(struct stmt *first)
{
    double total = 0;
    FOR_EACH_STMT (s, first) {
        const double inside = limit_list(s->body) + limit_list(s->otherwise);
        if (stmt_is_loop(s) && copies_of(s) > 1 && copies_of(s) * inside > MAX_UNROLLED_SIZE)
            s->loop->unroll = 0;
        total += stmt_is_loop(s) ? copies_of(s) * inside : inside;
        stmt_visit_reads(s, count_node, &total);
    }
    return total;
}

bool limit_unrolling(struct region *r)
{
    limit_list(r->body);
    return true;
}
