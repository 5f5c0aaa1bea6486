/* distances.c: sums of the absolute differences of bytes, over a block.

   One instruction does 16 of them.  GCC knows it, but adds up its lanes at the end of each row.
   Here they are added up once for the whole nest. */
#include "passes/analysis/model.h"
#include "passes/cpu/widen.h"
#include "passes/tuning/tuning.h"

enum {
    ROWS_UNROLLED = 4 /* If GCC unrolls them all, it multiplies for the address of each. */
};

struct nest {
    struct region *r;
    struct stmt *rows, *row; /* The two innermost loops. */
    struct var *sum;
    struct expr *bytes[2];
};

static struct expr *without_widening(struct expr *e)
{
    while (e->op == OP_CONVERT && type_holds(e->type, e->args[0]->type))
        e = e->args[0];
    return e;
}

static bool is_byte_of_row(const struct nest *nest, const struct expr *e)
{
    if (e->op != OP_LOAD || e->type != TYPE_U8 || expr_has_op(e->args[0], OP_LOAD))
        return false;
    const struct expr *step = step_along(nest->r, e, nest->row->var);
    return step && expr_is_integer(step, 1) && !expr_uses(e, nest->sum);
}

/* Is E the difference of two such bytes, in a type that holds it? */
static bool find_bytes(struct nest *nest, struct expr *e)
{
    e = without_widening(e);
    if (e->op != OP_SUBTRACT || !type_holds(e->type, TYPE_I16))
        return false;
    for (int i = 0; i < 2; i++)
        nest->bytes[i] = without_widening(e->args[i]);
    return is_byte_of_row(nest, nest->bytes[0]) && is_byte_of_row(nest, nest->bytes[1]);
}

/* "a > b ? a - b : b - a", or the same with another comparison. */
static bool is_larger_minus_smaller(struct nest *nest, struct expr *e)
{
    const struct expr *test = e->args[0];
    if (test->op < OP_LESS || test->op > OP_GREATER_EQUAL || !find_bytes(nest, e->args[2]))
        return false;
    const struct nest otherwise = *nest;
    const int larger = test->op <= OP_LESS_EQUAL;
    bool is_distance = find_bytes(nest, e->args[1]);
    for (int i = 0; i < 2; i++)
        is_distance = is_distance && expr_same_value(nest->bytes[i], otherwise.bytes[!i]) &&
                      expr_same_value(nest->bytes[i], without_widening(test->args[larger ^ i]));
    return is_distance;
}

static bool find_distance(struct nest *nest, struct expr *e)
{
    while (e->op == OP_CONVERT && !type_is_float(e->args[0]->type))
        e = type_holds(e->type, TYPE_U8) ? e->args[0] : expr_index(nest->r, 0);
    return e->op == OP_ABS ? find_bytes(nest, e->args[0])
                           : e->op == OP_SELECT && is_larger_minus_smaller(nest, e);
}

static bool bounds_use(const struct stmt *s, const void *var)
{
    return s->kind == STMT_FOR && stmt_reads(s, var);
}

/* Is S two or more counted loops around nothing but such a sum? */
static bool find_nest(struct nest *nest, struct stmt *s)
{
    for (nest->row = s;
         nest->row->body && !nest->row->body->next && nest->row->body->kind == STMT_FOR;
         nest->row = nest->row->body)
        nest->rows = nest->row;
    const struct stmt *update = nest->row->body;
    if (nest->row == s || nest->row->step != 1 || !update || update->next || !stmt_assigned(update))
        return false;
    nest->sum = stmt_assigned(update);
    const struct expr *value = update->value;
    if (value->op != OP_ADD || type_is_float(value->type) || value->type == TYPE_POINTER ||
        (nest->sum->array && array_is_shared(nest->sum->array)) ||
        stmt_any(s, bounds_use, nest->sum))
        return false;
    const int side = value->args[1]->var == nest->sum;
    return value->args[side]->var == nest->sum && find_distance(nest, value->args[!side]);
}

/* Have the index of the load *BYTE follow the rows in a variable, which is declared by BLOCK and
   moved on at the end of ROW. */
static void follow_rows(const struct nest *nest, struct expr **byte, struct stmt *block,
                        struct stmt *row)
{
    struct region *r = nest->r;
    struct expr *index = (*byte)->args[0], *step = step_along(r, *byte, nest->rows->var);
    if (!step || nest->rows->step != 1 || (*byte)->access->array->table_depth ||
        expr_may_fault(index))
        return;
    index = expr_replace(r, index, nest->row->var, expr_index(r, 0));
    struct expr *start =
        name_value(r, block, "start", expr_replace(r, index, nest->rows->var, nest->rows->first));
    row->body = stmts_join(
        row->body, stmt_assign(r, row->location, start, expr_binary(r, OP_ADD, start, step)));
    *byte = expr_rebuild(
        r, *byte, (struct expr *[]){expr_binary(r, OP_ADD, start, expr_var(r, nest->row->var))});
}

/* Return a loop that adds to TOTAL the whole groups of WIDTH bytes from FIRST. */
static struct stmt *add_groups(const struct nest *nest, struct var *total, struct expr *first,
                               int width)
{
    struct region *r = nest->r;
    struct stmt *loop =
        loop_over(r, nest->row->var, first, offset_by(r, nest->row->last, 1 - width), width);
    struct expr *rows[2];
    for (int i = 0; i < 2; i++) {
        struct expr *index =
            expr_replace(r, nest->bytes[i]->args[0], nest->row->var, expr_var(r, loop->var));
        rows[i] = expr_vector(r, OP_LOAD, TYPE_U8, width, index, expr_index(r, 1), NULL);
        rows[i]->access = nest->bytes[i]->access;
    }
    struct expr *sums = expr_vector(r, OP_DISTANCES, TYPE_I64, 2, rows[0], rows[1], NULL);
    loop->body = stmt_assign(r, nest->row->body->location, whole_var(r, total),
                             expr_vector(r, OP_ADD, TYPE_I64, 2, whole_var(r, total), sums, NULL));
    return loop;
}

/* Rewrite the two innermost loops of NEST so that they add most of their terms to TOTAL. */
static void add_to_lanes(struct nest *nest, struct var *total)
{
    struct region *r = nest->r;
    struct stmt *rest = stmt_copy(r, nest->row), *rows = stmt_block(r, NULL);
    struct stmt *steps = stmt_block(r, NULL), *row = NULL;
    for (int i = 0; i < 2; i++)
        follow_rows(nest, &nest->bytes[i], rows, steps);
    for (int width = 16; width >= 8; width /= 2) {
        row = stmts_join(row, add_groups(nest, total, rest->first, width));
        rest->first = after_groups(r, rest->first, rest->last, width);
    }
    const struct stmt *like = nest->rows;
    struct stmt *loop = loop_over(r, like->var, like->first, like->last, like->step);
    loop->body = stmts_join(stmts_join(row, rest), steps->body);
    loop->var->unroll = (int)choose(r, CHOICE_UNROLL, ROWS_UNROLLED);
    stmts_replace(r, loop->body, like->var, expr_var(r, loop->var));
    rows->body = stmts_join(rows->body, loop);
    *nest->rows = *rows;
}

struct stmt *sum_distances(struct region *r, const struct stmt *s)
{
    struct nest nest = {.r = r};
    struct stmt *loops = s->kind == STMT_FOR && r->options.is_x86 ? stmt_copy(r, s) : NULL;
    if (!loops || !find_nest(&nest, loops) || expected_trips(nest.row) < 6)
        return NULL;
    struct var *total = var_new(r, VAR_LOCAL, TYPE_I64, nest.sum->name);
    total->lanes = 2;
    add_to_lanes(&nest, total);

    const enum type type = type_integer(type_size(nest.sum->type), false);
    struct expr *all = expr_binary(r, OP_ADD, lane_of(r, total, 0), lane_of(r, total, 1));
    all = expr_binary(r, OP_ADD, expr_convert(r, type, expr_var(r, nest.sum)),
                      expr_convert(r, type, all));
    loops->next = stmt_set(r, s->location, nest.sum, expr_convert(r, nest.sum->type, all));
    struct stmt *block =
        stmt_block(r, stmt_assign(r, s->location, whole_var(r, total), expr_index(r, 0)));
    block->body->next = loops;
    list_add(r->arena, &block->locals, total);
    return block;
}
