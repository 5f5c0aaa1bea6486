/* script.c: the lifted flow graph as steps, which the runtime can replay.

   A variable's register is its number.  Those of temporaries come after all the lifted ones. */
#include "passes/emit/script.h"

#include <string.h>

#include "runtime/script.h"

struct writer {
    struct region *r;
    struct list steps;   /* struct c2cuda_step */
    struct list texts;   /* char: no two are equal. */
    struct list reals;   /* struct expr */
    struct list invoked; /* struct expr */
    struct list vouched; /* struct loop */
    struct location location;
    int first_temporary, register_count;
    unsigned flags;
};

int script_type(enum type type)
{
    return type_size(type) | (type == TYPE_BOOL      ? SCRIPT_BOOL
                              : type_is_float(type)  ? SCRIPT_REAL
                              : type_is_signed(type) ? SCRIPT_SIGNED
                                                     : 0);
}

struct list vouched_loops(struct region *r)
{
    struct list loops = {0};
    FOR_EACH_ITEM (struct block, block, r->blocks)
        if (block->loop && block->loop->vouched.count)
            list_add(r->arena, &loops, block->loop);
    return loops;
}

/* Null stands for the empty text, which comes first. */
static int text_offset(struct writer *w, const char *wanted)
{
    int offset = 0;
    FOR_EACH_ITEM (const char, known, w->texts) {
        if (strcmp(known, wanted ? wanted : "") == 0)
            return offset;
        offset += (int)strlen(known) + 1;
    }
    list_add(w->r->arena, &w->texts, (void *)wanted);
    return offset;
}

static struct c2cuda_step *add_step(struct writer *w, enum script_op op, int to, int left)
{
    struct c2cuda_step *step = NEW(w->r->arena, struct c2cuda_step);
    *step = (struct c2cuda_step){.op = (unsigned char)op, .to = to, .left = left};
    list_add(w->r->arena, &w->steps, step);
    return step;
}

static struct c2cuda_step *typed(struct c2cuda_step *step, enum type type)
{
    step->type = (unsigned char)script_type(type);
    return step;
}

/* Make STEP one that a message can speak of. */
static struct c2cuda_step *placed(struct writer *w, struct c2cuda_step *step, const char *text)
{
    const struct location location = w->location.file ? w->location : w->r->location;
    step->line = location.line;
    step->file = text_offset(w, location.name);
    step->text = text_offset(w, text);
    return step;
}

static void add_flags(struct writer *w, struct c2cuda_step *step, unsigned flags)
{
    step->flags |= (unsigned char)flags;
    w->flags |= flags;
}

static unsigned liberties_of(const struct region *r, const struct expr *e)
{
    const char *name = e->function ? e->function->name : "";
    const bool may_multiply = e->op == OP_MULTIPLY || e->callee || strcmp(name, "pow") == 0;
    if (!type_is_float(e->type))
        return 0;
    return (r->options.original_may_fuse && may_multiply ? SCRIPT_FUSES : 0) |
           (r->options.is_loose ? SCRIPT_LOOSE : 0) |
           (e->function && !e->function->is_exact ? SCRIPT_VENDOR : 0) |
           (e->function && math_function_is_extreme(e->function) ? SCRIPT_ANY_ZERO : 0);
}

static int compute(struct writer *w, struct expr *e, int to);

static void compute_into(struct writer *w, struct expr *e, int to)
{
    const int found = compute(w, e, to);
    if (found != to)
        add_step(w, SCRIPT_MOVE, to, found);
}

static struct c2cuda_step *add_test(struct writer *w, struct expr *condition, int spare)
{
    const int truth = compute(w, condition, spare);
    return placed(w, add_step(w, SCRIPT_UNLESS, 0, truth), NULL);
}

static void compute_choice(struct writer *w, struct expr *condition, struct expr *if_true,
                           struct expr *if_false, int to)
{
    struct c2cuda_step *test = add_test(w, condition, to);
    compute_into(w, if_true, to);
    struct c2cuda_step *jump = add_step(w, SCRIPT_JUMP, 0, 0);
    test->to = w->steps.count;
    compute_into(w, if_false, to);
    jump->to = w->steps.count;
}

/* The address of its function, and then its arguments. */
static struct list operands_of(struct region *r, const struct expr *call)
{
    struct list operands = {0};
    for (int i = 0; i < (call->callee ? 1 : call->arity); i++)
        list_add(r->arena, &operands, call->args[i]);
    const struct list arguments = call->callee ? invoke_arguments(r, call) : (struct list){0};
    FOR_EACH_ITEM (struct expr, argument, arguments)
        list_add(r->arena, &operands, argument);
    return operands;
}

static struct c2cuda_step *compute_call(struct writer *w, struct expr *call, int to)
{
    static const enum script_op ops[] = {[CALLEE_PURE] = SCRIPT_INVOKE,
                                         [CALLEE_OUTPUT] = SCRIPT_PRINT,
                                         [CALLEE_FAILURE] = SCRIPT_FAIL};
    const struct list operands = operands_of(w->r, call);
    int *registers = NEW_ARRAY(w->r->arena, int, operands.count);
    for (int i = 0; i < operands.count; i++)
        registers[i] = compute(w, operands.items[i], to + i);
    for (int i = 0; i < operands.count; i++)
        typed(add_step(w, SCRIPT_ARGUMENT, 0, registers[i]),
              ((struct expr *)operands.items[i])->type);
    if (!call->callee)
        return placed(
            w, add_step(w, SCRIPT_LIBRARY, to, 0),
            arena_printf(w->r->arena, "%s%s", call->function->name, real_suffix(call->type)));

    struct c2cuda_step *step = add_step(w, ops[call->callee->kind], to, w->invoked.count);
    if (step->op == SCRIPT_INVOKE)
        list_add(w->r->arena, &w->invoked, call);
    add_flags(w, step, step->op == SCRIPT_PRINT ? SCRIPT_PRINTS : 0);
    return placed(w, step, call->callee->name);
}

static struct c2cuda_step *compute_operation(struct writer *w, struct expr *e, int to)
{
    // clang-format off
    static const enum script_op ops[] = {
        [OP_LOAD] = SCRIPT_LOAD, [OP_CONVERT] = SCRIPT_CONVERT, [OP_BITCAST] = SCRIPT_BITCAST,
        [OP_NEGATE] = SCRIPT_NEGATE, [OP_COMPLEMENT] = SCRIPT_COMPLEMENT, [OP_NOT] = SCRIPT_NOT,
        [OP_ABS] = SCRIPT_ABS, [OP_ADD] = SCRIPT_ADD, [OP_SUBTRACT] = SCRIPT_SUBTRACT,
        [OP_MULTIPLY] = SCRIPT_MULTIPLY, [OP_DIVIDE] = SCRIPT_DIVIDE,
        [OP_REMAINDER] = SCRIPT_REMAINDER, [OP_FLOOR_DIVIDE] = SCRIPT_FLOOR_DIVIDE,
        [OP_MIN] = SCRIPT_MIN, [OP_MAX] = SCRIPT_MAX, [OP_BIT_AND] = SCRIPT_AND,
        [OP_BIT_OR] = SCRIPT_OR, [OP_BIT_XOR] = SCRIPT_XOR, [OP_SHIFT_LEFT] = SCRIPT_SHIFT_LEFT,
        [OP_SHIFT_RIGHT] = SCRIPT_SHIFT_RIGHT, [OP_LESS] = SCRIPT_LESS,
        [OP_LESS_EQUAL] = SCRIPT_LESS_EQUAL, [OP_GREATER] = SCRIPT_GREATER,
        [OP_GREATER_EQUAL] = SCRIPT_GREATER_EQUAL, [OP_EQUAL] = SCRIPT_EQUAL,
        [OP_NOT_EQUAL] = SCRIPT_NOT_EQUAL};
    // clang-format on
    const int left = compute(w, e->args[0], to);
    const int right = e->arity > 1 ? compute(w, e->args[1], to + 1) : left;
    struct c2cuda_step *step = add_step(w, ops[e->op], to, left);
    step->right = right;
    step->from = (unsigned char)script_type(e->args[0]->type);
    return step;
}

static struct c2cuda_step *compute_constant(struct writer *w, struct expr *e, int to)
{
    if (e->op == OP_REAL) {
        list_add(w->r->arena, &w->reals, e);
        return add_step(w, SCRIPT_CONSTANT, to, w->reals.count - 1);
    }
    struct c2cuda_step *step = add_step(w, SCRIPT_INTEGER, to, (int)e->integer);
    step->right = (int)(e->integer >> 32);
    return step;
}

/* Return the register that gets E, which is TO unless E is a variable.  Those above TO are free. */
static int compute(struct writer *w, struct expr *e, int to)
{
    if (e->op == OP_VAR)
        return e->var->id;
    if (e->op == OP_MEMBER)
        return compute(w, e->args[0], to);
    w->register_count = to < w->register_count ? w->register_count : to + 1;
    if (e->op == OP_SELECT)
        compute_choice(w, e->args[0], e->args[1], e->args[2], to);
    else if (e->op == OP_AND)
        compute_choice(w, e->args[0], e->args[1], expr_integer(w->r, TYPE_BOOL, 0), to);
    else if (e->op == OP_OR)
        compute_choice(w, e->args[0], expr_integer(w->r, TYPE_BOOL, 1), e->args[1], to);
    else if (!e->arity)
        typed(compute_constant(w, e, to), e->type);
    else
        add_flags(
            w,
            typed(e->function || e->callee ? compute_call(w, e, to) : compute_operation(w, e, to),
                  e->type),
            liberties_of(w->r, e));
    return to;
}

static void add_assignment(struct writer *w, const struct stmt *s)
{
    const int spare = w->first_temporary;
    const struct var *var = stmt_assigned(s);
    w->location = s->location;
    const int value = compute(w, s->value, spare);
    if (!var) {
        const int address = compute(w, s->target->args[0], spare + 1);
        typed(placed(w, add_step(w, SCRIPT_STORE, 0, address), s->layout), s->target->type)->right =
            value;
        return;
    }
    struct c2cuda_step *step =
        add_step(w, s->is_undefined ? SCRIPT_UNDEFINED : SCRIPT_MOVE, var->id, value);
    if (var->slot >= 0)
        placed(w, step, NULL);
    if (type_is_float(var->type) && list_find(&w->r->regrouped, var) >= 0)
        add_flags(w, step, SCRIPT_REGROUPS);
}

/* What is known of each block. */
struct node {
    struct block *block;
    struct list sources; /* struct node: the blocks that lead to it. */
    struct list jumps;   /* struct c2cuda_step: those that go to it. */
    int order;           /* In reverse postorder, from 1.  It is 0 if nothing leads there. */
    int start;           /* Its first step. */
    struct node *header; /* Of the vouched loop that it is in, or null. */
};

static void search(struct region *r, struct node *nodes, struct node *node, struct list *postorder)
{
    node->order = 1;
    for (int side = 1; side >= 0; side--) {
        struct node *next = node->block->next[side] ? &nodes[node->block->next[side]->id] : NULL;
        if (next)
            list_add(r->arena, &next->sources, node);
        if (next && !next->order)
            search(r, nodes, next, postorder);
    }
    node->order = r->blocks.count - postorder->count;
    list_add(r->arena, postorder, node);
}

static void add_to_loop(struct node *header, struct node *node)
{
    if (node->header || node->order < header->order)
        return;
    node->header = header;
    FOR_EACH_ITEM (struct node, source, node->sources)
        add_to_loop(header, source);
}

/* The variable of the source that counts the iterations of HEADER's loop, or null. */
static const struct var *counter_of(const struct node *header)
{
    const char *name = header->block->loop->name;
    const struct var *found = NULL;
    FOR_EACH_ITEM (struct node, latch, header->sources)
        FOR_EACH_STMT (s, latch->header == header && name ? latch->block->first : NULL) {
            const struct var *var = stmt_assigned(s);
            if (var && var->name && strcmp(var->name, name) == 0 && var->type < TYPE_POINTER)
                found = var;
        }
    return found;
}

static void add_loop_marks(struct writer *w, const struct node *node)
{
    if (node->header == node) {
        const struct var *counter = counter_of(node);
        w->location = node->block->loop->location;
        struct c2cuda_step *step = add_step(w, SCRIPT_ITERATE, 0, counter ? counter->id : 0);
        step->right = list_find(&w->vouched, node->block->loop);
        add_flags(w, placed(w, step, counter ? counter->name : NULL), SCRIPT_VOUCHES);
    }
    FOR_EACH_ITEM (struct node, source, node->sources)
        if (source->header && !node->header)
            add_step(w, SCRIPT_LEAVE, 0, 0);
}

static void add_block(struct writer *w, struct node *nodes, struct node *node,
                      const struct node *following)
{
    const struct block *block = node->block;
    node->start = w->steps.count;
    add_loop_marks(w, node);
    FOR_EACH_STMT (s, block->first)
        if (s->kind == STMT_ASSIGN)
            add_assignment(w, s);
    w->location = block->location;
    if (block->condition)
        list_add(w->r->arena, &nodes[block->next[1]->id].jumps,
                 add_test(w, block->condition, w->first_temporary));
    if (!block->next[0])
        add_step(w, SCRIPT_END, 0, 0);
    else if (&nodes[block->next[0]->id] != following)
        list_add(w->r->arena, &nodes[block->next[0]->id].jumps, add_step(w, SCRIPT_JUMP, 0, 0));
}

static void add_blocks(struct writer *w)
{
    struct region *r = w->r;
    struct node *nodes = NEW_ARRAY(r->arena, struct node, r->blocks.count);
    struct list postorder = {0};
    FOR_EACH_ITEM (struct block, block, r->blocks)
        nodes[block->id].block = block;
    search(r, nodes, nodes, &postorder);
    FOR_EACH_ITEM (struct node, node, postorder)
        if (list_find(&w->vouched, node->block->loop) >= 0)
            add_to_loop(node, node);
    for (int i = postorder.count - 1; i >= 0; i--)
        add_block(w, nodes, postorder.items[i], i ? postorder.items[i - 1] : NULL);
    FOR_EACH_ITEM (struct node, node, postorder)
        FOR_EACH_ITEM (struct c2cuda_step, jump, node->jumps)
            jump->to = node->start;
}

static void note_variable(struct expr *e, void *data)
{
    struct writer *w = data;
    if (e->var && e->var->id >= w->first_temporary)
        w->register_count = w->first_temporary = e->var->id + 1;
}

static void add_inputs(struct writer *w)
{
    FOR_EACH_ITEM (struct block, block, w->r->blocks) {
        stmts_visit_exprs(block->first, note_variable, w);
        if (block->condition)
            expr_visit(block->condition, note_variable, w);
    }
    FOR_EACH_VAR (var, w->r) {
        if (var->id < w->first_temporary && var->kind == VAR_INPUT)
            typed(add_step(w, SCRIPT_INPUT, var->id, var->slot), var->type);
        else if (var->id < w->first_temporary && var->kind == VAR_STORAGE)
            add_step(w, SCRIPT_STORAGE, var->id, 0);
    }
}

static void emit_invoker(struct emitter *e, struct list invoked)
{
    struct region *r = e->r;
    line(e, "static void %P_invoke(int number, long *record)");
    line(e, "{");
    for (int number = 0; number < invoked.count; number++) {
        const struct expr *call = invoked.items[number];
        const struct list operands = operands_of(r, call);
        struct expr **given = NEW_ARRAY(r->arena, struct expr *, operands.count);
        line(e, "if (number == %d) {", number);
        for (int i = 0; i < operands.count; i++) {
            const enum type type = ((struct expr *)operands.items[i])->type;
            given[i] = expr_var(r, var_new(r, VAR_LOCAL, type, "operand"));
            line(e, "const %s %E = get_argument(%s, %d);", type_name(type), given[i],
                 type_name(type), 2 * i);
        }
        line(e, "put_argument(%s, 0, %E);", type_name(call->type),
             expr_invoke(r, call->type, call->callee, given[0], given + 1, operands.count - 1));
        line(e, "}");
    }
    line(e, "}");
    line(e, "");
}

static void emit_steps(struct emitter *e, struct list steps)
{
    line(e, ".step_count = %d, .steps = (const struct c2cuda_step[]){", steps.count);
    FOR_EACH_ITEM (struct c2cuda_step, s, steps)
        line(
            e,
            s->line ? "{%d, %d, %d, %d, %d, %d, %d, %d, %d, %d}," : "{%d, %d, %d, %d, %d, %d, %d},",
            s->op, s->type, s->from, s->flags, s->to, s->left, s->right, s->line, s->file, s->text);
    line(e, "},");
}

void emit_script(struct emitter *e)
{
    struct writer w = {.r = e->r, .vouched = vouched_loops(e->r)};
    list_add(e->r->arena, &w.texts, "");
    add_inputs(&w);
    add_blocks(&w);

    e->dialect = DIALECT_C;
    if (w.invoked.count)
        emit_invoker(e, w.invoked);
    line(e, "/* The original loops, for C2CUDA_VERIFY to replay. */");
    line(e, "static const struct c2cuda_script %P_script = {");
    line(e, ".flags = %d, .register_count = %d,", (int)w.flags, w.register_count);
    if (w.invoked.count)
        line(e, ".invoke = %P_invoke,");
    line(e, ".reals = (const long double[]){");
    FOR_EACH_ITEM (struct expr, real, w.reals)
        line(e, "%E,", real);
    line(e, "},");
    line(e, ".text =");
    FOR_EACH_ITEM (const char, text, w.texts)
        line(e, "    %Q \"\\0\"", text);
    line(e, ",");
    emit_steps(e, w.steps);
    line(e, "};");
    line(e, "");
}
