/* results.c: how an entry tells C2CUDA_VERIFY where its results are. */
#include "passes/analysis/footprint.h"
#include "passes/analysis/reductions.h"
#include "passes/emit/emit.h"
#include "passes/emit/script.h"
#include "passes/ir/print.h"

/* The arrays and variables that floating-point arithmetic can have a say in. */
struct taint {
    struct region *r;
    struct list arrays;
    struct list labels; /* struct stmt: such a value decides whether a jump leaves or repeats it. */
};

static bool is_tainted(const struct expr *e, const void *data)
{
    const struct taint *taint = data;
    if (e->access)
        return list_find(&taint->arrays, e->access->array) >= 0;
    if (e->var)
        return e->var->definition && expr_any(e->var->definition, is_tainted, data);
    return e->arity && e->op != OP_LOAD && type_is_float(e->type);
}

static void spread(struct taint *taint, struct stmt *first, bool is_steered)
{
    FOR_EACH_STMT (s, first) {
        struct expr *const exprs[] = {s->target, s->value, s->first, s->last};
        bool depends = is_steered || list_find(&taint->labels, s) >= 0;
        for (size_t i = 0; i < COUNT(exprs); i++)
            depends |= exprs[i] && expr_any(exprs[i], is_tainted, taint);
        if (depends && s->target && s->target->access)
            list_add_once(taint->r->arena, &taint->arrays, s->target->access->array);
        if (depends && stmt_is_jump(s))
            list_add_once(taint->r->arena, &taint->labels, s->label);
        spread(taint, s->body, depends);
        spread(taint, s->otherwise, depends);
    }
}

static struct list tainted_arrays(struct region *r)
{
    struct taint taint = {.r = r};
    for (int known = -1; known < taint.arrays.count + taint.labels.count;) {
        known = taint.arrays.count + taint.labels.count;
        spread(&taint, r->body, false);
    }
    return taint.arrays;
}

static void emit_opening(struct emitter *e, const char *kind, const struct array *array,
                         const struct list *tainted, bool is_regrouped)
{
    line(e, "{");
    line(e, ".kind = C2CUDA_RESULT_%s, .field = &environment.%A,", kind, array);
    line(e, ".may_round = %d, .may_regroup = %d,", list_find(tainted, array) >= 0, is_regrouped);
}

static void emit_table(struct emitter *e, const struct array *array)
{
    const struct footprint *f = array->footprint;
    line(e, ".first_row = %E, .first_entry = %ld, .entry_step = %ld,", f->first_entry[0],
         (long)array->first_entry, array->member ? (long)array->entry_step : 1L);
    if (array->table_depth > 1)
        line(e, ".is_nested = 1, .columns = {%E, %E},", f->first_entry[1], f->last_entry[1]);
}

/* A member is named from its structure, whose type is known. */
static void emit_naming(struct emitter *e, const struct array *array)
{
    struct expr *root = array->base;
    while (root->arity)
        root = root->args[0];
    if (array->table_depth || !root->var || !root->var->layout)
        line(e, ".name = %Q,", array->name);
    else
        line(e, ".name = %Q, .layout = %Q, .root = (char *)(%E), .is_member = %d,",
             expr_describe(e->r, root), root->var->layout, root, root != array->base);
}

/* The stride of dimension D without its constant factor, or null if that is all there is. */
static struct expr *varying_length(struct region *r, const struct array *array, int d)
{
    const struct poly stride = array->strides[d];
    if (d < array->table_depth || !poly_degree(stride) || !array->footprint->touched_extent)
        return NULL;
    return poly_to_expr(r, poly_divide(r, stride, poly_content(stride)));
}

static struct expr *reach_within(struct region *r, const struct array *array, int d)
{
    struct expr *reach = expr_index(r, 0);
    while (++d < array->rank)
        reach = expr_plus(r, reach,
                          expr_binary(r, OP_MULTIPLY, array->footprint->touched_extent->high[d],
                                      poly_to_expr(r, array->strides[d])));
    return expr_times(r, reach, array->unit);
}

struct list pitch_operands(struct region *r, const struct array *array)
{
    struct list operands = {0};
    for (int d = 0; array->is_stored && d < array->rank; d++) {
        if (varying_length(r, array, d)) {
            list_add(r->arena, &operands, varying_length(r, array, d));
            list_add(r->arena, &operands, reach_within(r, array, d));
        }
    }
    return operands;
}

static void emit_pitches(struct emitter *e, const struct array *array)
{
    const struct list operands = pitch_operands(e->r, array);
    for (int i = 0; i < operands.count; i += 2)
        line(e, ".pitches[%d] = {%E, %E},", i / 2, operands.items[i], operands.items[i + 1]);
}

/* Loops beyond the last bit share that. */
static unsigned long loops_vouching_for(struct list loops, const struct array *array)
{
    unsigned long bits = 0;
    for (int i = 0; i < loops.count; i++)
        if (list_find(&((struct loop *)loops.items[i])->vouched, array) >= 0)
            bits |= 1UL << (i < 63 ? i : 63);
    return bits;
}

static bool is_stand_in(const struct expr *e, const void *data)
{
    (void)data;
    return e->var && e->var->is_stand_in;
}

static void emit_array_results(struct emitter *e, const struct list *tainted)
{
    const struct list loops = vouched_loops(e->r);
    FOR_EACH_ITEM (struct array, array, e->r->analysis->arrays) {
        if (!array->footprint || !array->is_stored || !is_given_to_runtime(array) ||
            expr_any(array->base, is_stand_in, NULL))
            continue;
        emit_opening(e, "ARRAY", array, tainted, is_named_in_clause(e->r, array));
        line(e, ".number = %d, .type = %d, .vouched = %ld,", array_number(e->r, array),
             array->is_uniform ? script_type(array->type) : 0,
             (long)loops_vouching_for(loops, array));
        emit_naming(e, array);
        emit_pitches(e, array);
        if (array->table_depth)
            emit_table(e, array);
        line(e, "},");
    }
}

static void emit_scalar_results(struct emitter *e, const struct list *tainted)
{
    FOR_EACH_ITEM (struct cell, cell, e->r->cells) {
        const struct var *var = cell->current;
        if (!var || !var->array || expr_any(cell->address, is_stand_in, NULL))
            continue;
        emit_opening(e, "CELL", var->array, tainted, may_regroup(e->r, var));
        line(e, ".name = %Q, .type = %d, .root = (char *)(%E),", var->array->name,
             script_type(var->type), cell->address);
        line(e, "},");
    }
    FOR_EACH_VAR (var, e->r) {
        if (var->kind != VAR_LOCAL || var->slot < 0 || !var->array)
            continue;
        emit_opening(e, "VARIABLE", var->array, tainted, false);
        line(e, ".name = %Q, .type = %d, .root = slots + %d, .number = %d,", var->array->name,
             script_type(var->type), var->slot, var->id);
        line(e, "},");
    }
}

void emit_run(struct emitter *e)
{
    const struct list tainted = tainted_arrays(e->r);
    line(e, "int outcome;");
    line(e, "if (__builtin_expect(!runtime->verify, 1)) {");
    line(e, "outcome = runtime->run(&call);");
    line(e, "} else {");
    line(e, "const struct c2cuda_result results[] = {");
    emit_array_results(e, &tainted);
    emit_scalar_results(e, &tainted);
    line(e, "};");
    line(e, "outcome = runtime->verify(&call, &%P_script, slots, results, "
            "sizeof results / sizeof *results);");
    line(e, "}");
}
