/* reversal.c: the order of a loop that reaches both an element and that at its reversed place.

   In the counter's order, each reversed place is on another page, and in the same set of the cache.
   So the loop goes through squares: runs of neighbours, for each value of the highest bits.  The
   reversed places of a square are as many runs. */
#include "passes/cpu/cpu.h"

enum {
    RUN_BITS = 4,
    RUN = 1 << RUN_BITS,
    SQUARE = RUN * RUN
};

static void note_size(struct expr *e, void *size)
{
    if (e->op == OP_REVERSE)
        *(struct expr **)size = e->args[1];
}

static struct expr *with(struct region *r, enum op op, struct expr *e, int64_t number)
{
    return expr_binary(r, op, e, expr_index(r, number));
}

/* Does AXIS have SIZE points from 0 on, in whole squares? */
static struct expr *has_squares(struct region *r, const struct axis *axis, struct expr *size)
{
    struct expr *is_whole =
        expr_binary(r, OP_AND, with(r, OP_EQUAL, axis->first, 0),
                    expr_binary(r, OP_EQUAL, axis->last, with(r, OP_SUBTRACT, size, 1)));
    return expr_once(r, expr_binary(r, OP_AND, is_whole, with(r, OP_GREATER_EQUAL, size, SQUARE)),
                     "has squares");
}

/* Where the run of this NUMBER starts. */
static struct expr *start_of_run(struct region *r, struct expr *number, struct expr *size)
{
    struct expr *row = expr_binary(r, OP_MULTIPLY, with(r, OP_BIT_AND, number, RUN - 1),
                                   with(r, OP_SHIFT_RIGHT, size, RUN_BITS));
    return expr_binary(r, OP_ADD, row, with(r, OP_BIT_AND, number, -RUN));
}

struct corners {
    const struct axis *axis;
    struct expr *low, *high;
};

static struct expr *at_corners(struct region *r, struct expr *e, void *data)
{
    (void)r;
    const struct corners *corners = data;
    return e->var == corners->axis->low    ? corners->low
           : e->var == corners->axis->high ? corners->high
                                           : e;
}

void order_reversal(struct region *r, struct kernel *kernel)
{
    struct axis *axis = kernel->axes;
    struct expr *size = NULL;
    stmts_visit_exprs(kernel->body, note_size, &size);
    if (!size || kernel->rank != 1 || !kernel->independent || kernel->outer.count)
        return;

    struct var *run = var_new(r, VAR_COUNTER, TYPE_I64, "run");
    struct expr *low = expr_var(r, axis->low), *high = expr_var(r, axis->high);
    struct expr *plain = with(r, OP_MULTIPLY, expr_var(r, run), RUN);
    struct expr *move =
        expr_select(r, has_squares(r, axis, size),
                    expr_binary(r, OP_SUBTRACT, start_of_run(r, expr_var(r, run), size), plain),
                    expr_index(r, 0));
    struct expr *last = expr_binary(r, OP_MIN, high, with(r, OP_ADD, plain, RUN - 1));
    struct corners corners = {axis,
                              expr_binary(r, OP_ADD, expr_binary(r, OP_MAX, low, plain), move),
                              expr_binary(r, OP_ADD, last, move)};
    stmts_map_exprs(r, kernel->body, at_corners, &corners);
    kernel->body = stmt_for(r, run, with(r, OP_SHIFT_RIGHT, low, RUN_BITS),
                            with(r, OP_SHIFT_RIGHT, high, RUN_BITS), kernel->body);
    axis->size = RUN * SQUARE;
    axis->multiple = SQUARE;
    kernel->is_uneven = true;
    kernel->technique = TECHNIQUE_SQUARES;
}
