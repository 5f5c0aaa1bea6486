/* code.c: expressions and statements, with every type and conversion spelt out so that C,
   CUDA's C++ and OpenCL C give them one meaning. */
#include "passes/emit/code.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "passes/analysis/footprint.h"
#include "passes/analysis/model.h"
#include "passes/ir/print.h"

enum {
    CAST = 12,
    ARITHMETIC = 10
};

static void emit_operand(struct emitter *e, const struct expr *expr, int context);

const char *real_suffix(enum type type)
{
    return type == TYPE_F32 ? "f" : type == TYPE_F64 ? "" : "l";
}

static void emit_integer(struct emitter *e, const struct expr *expr, bool is_bare)
{
    static const char *const suffixes[TYPE_POINTER + 1] = {
        [TYPE_U32] = "u", [TYPE_I64] = "L", [TYPE_U64] = "uL", [TYPE_POINTER] = "uL"};
    const char *suffix = suffixes[expr->type] ? suffixes[expr->type] : "";
    if (is_bare && expr->type == TYPE_I64 && llabs(expr->integer / 2) < INT32_MAX / 2)
        suffix = "";
    if (!type_is_signed(expr->type))
        fprintf(e->out, "%lu%s", (unsigned long)expr->integer, suffix);
    else if (expr->integer == type_min(expr->type))
        fprintf(e->out, "(%ld%s - 1)", (long)expr->integer + 1, suffix);
    else
        fprintf(e->out, expr->integer < 0 ? "(%ld%s)" : "%ld%s", (long)expr->integer, suffix);
}

/* The fewest decimal digits that give the value back. */
static void format_real(char *digits, size_t size, const struct expr *expr)
{
    for (int precision = 6;; precision++) {
        snprintf(digits, size, "%.*Lg", precision, fabsl(expr->real));
        const long double parsed = expr->type == TYPE_F32   ? strtof(digits, NULL)
                                   : expr->type == TYPE_F64 ? strtod(digits, NULL)
                                                            : strtold(digits, NULL);
        if (parsed == fabsl(expr->real) || precision == 40)
            return;
    }
}

static void emit_real(struct emitter *e, const struct expr *expr)
{
    const char *suffix = real_suffix(expr->type);
    char digits[64];
    text(e, signbit(expr->real) ? "(-" : "");
    if (isnan(expr->real)) {
        text(e, "__builtin_nan%s(\"\")", suffix);
    } else if (isinf(expr->real)) {
        text(e, "__builtin_huge_val%s()", suffix);
    } else {
        format_real(digits, sizeof digits, expr);
        text(e, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", suffix);
    }
    text(e, signbit(expr->real) ? ")" : "");
}

static void emit_var(struct emitter *e, const struct var *var)
{
    if (var->kind == VAR_STORAGE)
        text(e, e->dialect == DIALECT_OPENCL ? "address_of(%A)" : "(unsigned long)%A", var->array);
    else if (var->array && array_is_shared(var->array))
        text(e, "%A[0]", var->array);
    else
        text(e, "%V", var);
}

/* A device has the list of rows in place of the user's tables. */
static struct expr *place_in_list(struct region *r, const struct array *array,
                                  struct expr *const *entries)
{
    struct expr *place = expr_index(r, 0);
    for (int level = 0; level < array->table_depth; level++) {
        struct expr *first = array->footprint->first_entry[level];
        struct expr *width =
            expr_binary(r, OP_SUBTRACT, array->footprint->last_entry[level], first);
        if (level)
            place =
                expr_binary(r, OP_MULTIPLY, place, expr_binary(r, OP_ADD, width, expr_index(r, 1)));
        place = expr_binary(r, OP_ADD, place, expr_binary(r, OP_SUBTRACT, entries[level], first));
    }
    return place;
}

static bool needs_probe(const struct emitter *e, const struct access *access)
{
    return e->dialect == DIALECT_ENTRY && may_be_unmapped(access);
}

/* The element of the array of ACCESS, or of its mask if that is the SUFFIX, at OFFSET. */
static void emit_element(struct emitter *e, const struct access *access, const char *suffix,
                         struct expr *offset)
{
    struct region *r = e->r;
    const struct array *array = access->array;
    struct expr *subscripts[MAX_TABLE_DEPTH + 1];
    int depth = array->table_depth;
    offset = offset_in_row(r, array, offset, subscripts);
    if (has_row_list(array) && is_for_device(e)) {
        subscripts[0] = place_in_list(r, array, subscripts);
        depth = 1;
    } else if (array->member) {
        subscripts[0] =
            expr_binary(r, OP_MULTIPLY, subscripts[0], expr_index(r, array->entry_step));
        subscripts[0] = expr_binary(r, OP_ADD, subscripts[0], expr_index(r, array->first_entry));
    }
    subscripts[depth] = offset;

    if (depth && e->dialect == DIALECT_OPENCL) {
        text(e, "row(%s, %A%s, %E)[%E]", *suffix ? "uchar" : element_type(e, array), array, suffix,
             subscripts[0], offset);
        return;
    }
    for (int level = depth; level >= 0 && needs_probe(e, access); level--)
        text(e, "probed(%Awindow[%d], %d, ", array, level,
             type_size(level == depth ? access->type : TYPE_POINTER));
    text(e, "%A%s", array, array->kind == ARRAY_CONSTANT ? ".at" : suffix);
    for (int level = 0; level <= depth; level++)
        text(e, needs_probe(e, access) ? "[%E])" : "[%E]", subscripts[level]);
}

static const char *address_space(const struct array *array)
{
    return array->kind == ARRAY_BLOCK ? "__local"
           : array_is_shared(array)   ? "__global"
                                      : "__private";
}

static void emit_load(struct emitter *e, const struct expr *load)
{
    const struct array *array = load->access->array;
    const bool is_plain = array->is_uniform;
    if (!is_plain && e->dialect == DIALECT_OPENCL)
        text(e, "(*(%s any_%s *)&", address_space(array), stored_type(e, load->type));
    else if (!is_plain)
        text(e, "(*(%s *)&", type_name(load->type));
    emit_element(e, load->access, "", load->args[0]);
    text(e, is_plain ? "" : ")");
}

static void emit_arguments(struct emitter *e, const struct expr *call)
{
    for (int i = 0; i < call->arity; i++)
        text(e, i ? ", %E" : "%E", call->args[i]);
}

static void emit_application(struct emitter *e, const char *name, const struct expr *call)
{
    text(e, "%s(", name);
    emit_arguments(e, call);
    text(e, ")");
}

const char *generic_start(const struct emitter *e, const char *name, enum type type)
{
    return e->dialect == DIALECT_OPENCL
               ? arena_printf(e->r->arena, "%s(%s, ", name, stored_type(e, type))
               : arena_printf(e->r->arena, "%s(", name);
}

/* OpenCL's library is overloaded. */
static const char *library_name(const struct emitter *e, const char *name, enum type type)
{
    return arena_printf(e->r->arena, "%s%s", name,
                        e->dialect == DIALECT_OPENCL ? "" : real_suffix(type));
}

static void emit_call(struct emitter *e, const struct expr *call)
{
    const struct math_function *function = call->function;
    const char *name = library_name(e, function->name, call->type);
    const bool sets_errno = e->r->options.sets_errno && function->errors;
    if (is_for_device(e) && sets_errno) {
        text(e, "%s%s, %s, ",
             generic_start(e, call->arity == 1 ? "checked1" : "checked2", call->type),
             function->underflows ? "true" : "false", name);
        emit_arguments(e, call);
        text(e, ")");
    } else if (is_for_device(e)) {
        emit_application(e, name, call);
    } else if (!sets_errno) {
        emit_application(e, arena_printf(e->r->arena, "__builtin_%s", name), call);
    } else if (e->dialect == DIALECT_C && e->errno_use == ERRNO_BY_SQRT) {
        text(e, "flagged_root(__builtin_%s, %E)", name, call->args[0]);
    } else {
        emit_application(e, arena_printf(e->r->arena, "C2CUDA_LOCAL(%s)", name), call);
    }
}

static bool is_division(const struct expr *expr)
{
    return !type_is_float(expr->type) &&
           (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER || expr->op == OP_FLOOR_DIVIDE);
}

/* The macro that stands for EXPR, or null.  An entry, or an iteration after a failure, may divide
   where the original would not. */
static const char *macro_for(const struct emitter *e, const struct expr *expr)
{
    if ((e->dialect == DIALECT_ENTRY || e->iteration) && is_division(expr) &&
        (expr->args[1]->op != OP_INTEGER || expr->args[1]->integer <= 0))
        return expr->op == OP_DIVIDE      ? "safe_divide"
               : expr->op == OP_REMAINDER ? "safe_remainder"
                                          : "safe_floor_divide";
    switch (expr->op) {
    case OP_MIN:
        return "least";
    case OP_MAX:
        return "greatest";
    case OP_SHUFFLE:
        return "from_lane_above";
    case OP_REVERSE:
        return "reverse_bits";
    case OP_FLOOR_DIVIDE:
        return "floor_divide";
    case OP_ABS:
        if (!type_is_float(expr->type))
            return "magnitude";
        return library_name(e, is_for_device(e) ? "fabs" : "__builtin_fabs", expr->type);
    default:
        return NULL;
    }
}

static void emit_macro(struct emitter *e, const char *name, const struct expr *expr)
{
    const bool is_generic = expr->op == OP_MIN || expr->op == OP_MAX || expr->op == OP_SHUFFLE ||
                            (expr->op == OP_ABS && !type_is_float(expr->type));
    if (is_generic)
        text(e, "%s", generic_start(e, name, expr->type));
    else
        text(e, "%s(", name);
    emit_arguments(e, expr);
    text(e, ")");
}

static void emit_operation(struct emitter *e, const struct expr *expr)
{
    const int precedence = op_precedence(expr->op);
    if (expr->arity == 1) {
        text(e, "%s", op_symbol(expr->op));
        emit_operand(e, expr->args[0], CAST + 1);
        return;
    }
    /* Few people remember how the looser operators bind. */
    const int inner = precedence >= ARITHMETIC                  ? precedence
                      : expr->op == OP_AND || expr->op == OP_OR ? op_precedence(OP_EQUAL)
                      : op_compares(expr->op)                   ? ARITHMETIC
                                                                : ARITHMETIC + 1;
    const bool has_constant = expr->args[0]->op == OP_INTEGER || expr->args[1]->op == OP_INTEGER;
    for (int i = 0; i < 2; i++) {
        const struct expr *operand = expr->args[i];
        text(e, i ? " %s " : "", op_symbol(expr->op));
        if (has_constant && operand->op == OP_INTEGER && expr->args[!i]->op != OP_INTEGER)
            emit_integer(e, operand, i == 1 || precedence >= ARITHMETIC);
        else
            emit_operand(e, operand, inner + (i == 1 && inner == precedence));
    }
}

/* C would do these in int, or shift a negative number. */
static bool needs_unsigned(const struct expr *expr)
{
    const bool is_arithmetic = op_symbol(expr->op) && expr->type != TYPE_BOOL;
    return (is_arithmetic && type_size(expr->type) < 4) ||
           (expr->op == OP_SHIFT_LEFT && type_is_signed(expr->type));
}

static void emit_through_unsigned(struct emitter *e, const struct expr *expr)
{
    text(e, "(%s)(", type_name(expr->type));
    if (expr->op == OP_SHIFT_LEFT || expr->op == OP_MULTIPLY) {
        text(e, type_size(expr->type) < 8 ? "(unsigned)" : "(unsigned long)");
        emit_operand(e, expr->args[0], CAST);
        text(e, " %s ", op_symbol(expr->op));
        emit_operand(e, expr->args[1], CAST);
    } else {
        emit_operation(e, expr);
    }
    text(e, ")");
}

static int precedence_of(const struct emitter *e, const struct expr *expr)
{
    if (macro_for(e, expr))
        return CAST + 1;
    if (expr->op == OP_SELECT)
        return 1;
    if (expr->op == OP_CONVERT || needs_unsigned(expr) ||
        (expr->var && expr->var->kind == VAR_STORAGE))
        return CAST;
    return op_symbol(expr->op) ? op_precedence(expr->op) : CAST + 1;
}

static void emit_operand(struct emitter *e, const struct expr *expr, int context)
{
    while (expr->op == OP_MEMBER)
        expr = expr->args[0];
    text(e, precedence_of(e, expr) < context ? "(%E)" : "%E", expr);
}

static void emit_selection(struct emitter *e, const struct expr *expr)
{
    emit_operand(e, expr->args[0], 2);
    text(e, " ? ");
    emit_operand(e, expr->args[1], 2);
    text(e, " : %E", expr->args[2]);
}

void emit_expr(struct emitter *e, const struct expr *expr)
{
    if (expr->lanes) {
        emit_vector(e, expr);
    } else if (expr->op == OP_ANY) {
        emit_any_lane(e, expr);
    } else if (macro_for(e, expr)) {
        emit_macro(e, macro_for(e, expr), expr);
    } else if (needs_unsigned(expr)) {
        emit_through_unsigned(e, expr);
    } else if (op_symbol(expr->op)) {
        emit_operation(e, expr);
    } else if (expr->op == OP_INTEGER) {
        emit_integer(e, expr, false);
    } else if (expr->op == OP_REAL) {
        emit_real(e, expr);
    } else if (expr->op == OP_VAR) {
        emit_var(e, expr->var);
        if (expr->arity)
            text(e, "[%E]", expr->args[0]);
    } else if (expr->op == OP_LOAD) {
        const bool is_cached =
            expr->type != TYPE_BOOL && list_find(&e->cached, expr->access->array) >= 0;
        text(e, is_cached ? "read_only(" : "");
        emit_load(e, expr);
        text(e, is_cached ? ")" : "");
    } else if (expr->op == OP_MISALIGNMENT) {
        text(e, "misalignment(");
        emit_load(e, expr->args[0]);
        text(e, ")");
    } else if (expr->op == OP_ADDRESS) {
        text(e, "(unsigned long)&%E", expr->args[0]);
    } else if (expr->op == OP_MEMBER) {
        emit_expr(e, expr->args[0]);
    } else if (expr->op == OP_CONVERT) {
        text(e, "(%s)", type_name(expr->type));
        emit_operand(e, expr->args[0], CAST);
    } else if (expr->op == OP_BITCAST) {
        text(e, "same_bits(%s, %s, %E)", stored_type(e, expr->type),
             stored_type(e, expr->args[0]->type), expr->args[0]);
    } else if (expr->op == OP_SELECT) {
        emit_selection(e, expr);
    } else if (expr->op == OP_INVOKE) {
        emit_invocation(e, expr);
    } else {
        emit_call(e, expr);
    }
}

/* The mask comes first, since the store may change what its own index is made of. */
static void emit_mask(struct emitter *e, const struct expr *target)
{
    const struct array *array = target->op == OP_LOAD ? target->access->array : NULL;
    if (!array || !array->footprint || !array->footprint->is_masked)
        return;
    for (int i = 0; i < type_size(target->type) / array->unit; i++) {
        indent(e);
        emit_element(e, target->access, "mask",
                     expr_binary(e->r, OP_ADD, target->args[0], expr_index(e->r, i)));
        text(e, " = 1;\n");
    }
}

static void emit_assignment(struct emitter *e, const struct stmt *s)
{
    emit_location(e, s->location);
    if (stmt_is_deferred(s)) {
        emit_record(e, s);
        return;
    }
    if (s->target->lanes) {
        emit_vector_assignment(e, s);
        return;
    }
    if (is_for_device(e))
        emit_mask(e, s->target);
    line(e, "%E = %E;", s->target, s->value);

    if (e->dialect == DIALECT_C && s->times.count && e->errno_use == ERRNO_BY_ANY) {
        indent(e);
        text(e, "pass_on_errno(%d", s->times.count);
        FOR_EACH_ITEM (struct expr, time, s->times)
            text(e, ", %E", time);
        text(e, ");\n");
    }
}

static void emit_atomic(struct emitter *e, const struct stmt *s)
{
    static const char *const names[] = {
        [OP_ADD] = "Add",     [OP_MIN] = "Min",   [OP_MAX] = "Max",
        [OP_BIT_AND] = "And", [OP_BIT_OR] = "Or", [OP_BIT_XOR] = "Xor"};
    const char *name = arena_printf(e->r->arena, "atomic%s", names[s->op]);
    line(e, "%sword(&%E), %E);", generic_start(e, name, s->target->type), s->target, s->value);
}

static void emit_move(struct emitter *e, const struct stmt *s)
{
    const bool is_shared = s->target->access->array->kind == ARRAY_BLOCK;
    indent(e);
    text(e, "%s_together(%ld, %E, ", is_shared ? "share" : "move", (long)s->step, s->target);
    emit_load(e, s->value);
    text(e, ");\n");
}

static void emit_branch(struct emitter *e, const struct stmt *s)
{
    line(e, s->is_rare ? "if (__builtin_expect(%E, 0)) {" : "if (%E) {", s->value);
    emit_stmts(e, s->body);
    for (; s->otherwise && s->otherwise->kind == STMT_IF && !s->otherwise->next; s = s->otherwise) {
        line(e, "} else if (%E) {", s->otherwise->value);
        emit_stmts(e, s->otherwise->body);
    }
    if (s->otherwise) {
        line(e, "} else {");
        emit_stmts(e, s->otherwise);
    }
    line(e, "}");
}

static bool is_storage(const struct expr *expr, const void *data)
{
    (void)data;
    return expr->access && expr->access->array->kind == ARRAY_STORAGE;
}

static bool is_changeable(const struct expr *expr, const void *data)
{
    (void)data;
    return expr->op == OP_LOAD || expr->access;
}

void emit_unrolling(struct emitter *e, int copies)
{
    enum {
        MOST_FOR_GCC = 64 /* It unrolls a shorter loop of constant length fully. */
    };
    if (copies && is_for_device(e))
        line(e, copies == UNROLL_FULLY ? "#pragma unroll" : "#pragma unroll %d", copies);
    else if (copies && e->dialect == DIALECT_C)
        line(e, "#pragma GCC unroll %d", copies == UNROLL_FULLY ? MOST_FOR_GCC : copies);
}

/* How many copies of the loop S a pragma asks for, if the compiler can make them. */
static int copies_of(const struct emitter *e, const struct stmt *s)
{
    const int copies = s->loop ? s->loop->unroll : s->var ? s->var->unroll : 0;
    if (is_for_device(e))
        return !copies && e->stays_rolled && stmt_is_long_loop(s, NULL) ? 1 : copies;
    const bool is_constant = s->first && s->first->op == OP_INTEGER && s->last->op == OP_INTEGER;
    return s->kind == STMT_FOR && (copies != UNROLL_FULLY || is_constant) ? copies : 0;
}

static void emit_for(struct emitter *e, const struct stmt *s)
{
    if (s->role == ROLE_BLOCK) {
        line(e, "for (long %V = %E + thread_in_block(); %V <= %E; %V += threads_in_block()) {",
             s->var, s->first, s->var, s->last, s->var);
        return;
    }
    /* The iterations would share their private storage in the compiler's eyes. */
    if (s->role == ROLE_VECTOR && e->dialect == DIALECT_C && !stmt_any_expr(s, is_storage, NULL) &&
        e->errno_use != ERRNO_BY_ANY)
        line(e, "#pragma GCC ivdep");
    const char *test = s->step > 0 ? "<=" : ">=";
    const char *step = s->step == 1    ? "++"
                       : s->step == -1 ? "--"
                                       : arena_printf(e->r->arena, " += %ld", (long)s->step);
    if (expr_any(s->last, is_changeable, NULL) || s->last->op == OP_SELECT ||
        s->last->op == OP_MIN || s->last->op == OP_MAX)
        line(e, "for (long %V = %E, %Vlast = %E; %V %s %Vlast; %V%s) {", s->var, s->first, s->var,
             s->last, s->var, test, s->var, s->var, step);
    else
        line(e, "for (long %V = %E; %V %s %E; %V%s) {", s->var, s->first, s->var, test, s->last,
             s->var, step);
}

static int label_number(struct emitter *e, const struct stmt *label)
{
    list_add_once(e->r->arena, &e->labels, (void *)label);
    return list_find(&e->labels, label);
}

static void emit_declarations(struct emitter *e, const struct stmt *block)
{
    FOR_EACH_ITEM (struct var, var, block->locals) {
        if (var->kind == VAR_STORAGE)
            line(e, "%s %A[%ld] __attribute__((aligned(16)));", element_type(e, var->array),
                 var->array, (long)(var->object_size + var->array->unit - 1) / var->array->unit);
        else
            line(e, "%s %V;", vector_type(e->r, var->type, var->lanes), var);
    }
}

/* Might S leave a real for the next iteration of LOOP? */
static bool carries_real(const struct stmt *s, const void *loop)
{
    const struct var *var = stmt_assigned(s);
    return s->kind == STMT_ASSIGN && type_is_float(s->target->type) && !s->target->lanes &&
           (!var || is_exposed(((const struct stmt *)loop)->body, NULL, var));
}

static bool is_independent(const struct stmt *s)
{
    return s->role != ROLE_PLAIN || (s->loop && s->loop->why == WHY_NONE && !loop_reduces(s->loop));
}

/* Might S be an innermost loop around a floating sum?  GCC's vectoriser gains little on those,
   and that of GCC 12 can add the wrong terms.  A short one inside a vector loop is unrolled. */
static bool must_stay_scalar(const struct emitter *e, const struct stmt *s)
{
    return e->dialect == DIALECT_C && stmt_is_loop(s) && !is_independent(s) &&
           !e->is_in_vector_loop && !stmts_any(s->body, stmt_is_long_loop, NULL) &&
           stmts_any(s->body, carries_real, s);
}

static void emit_compound(struct emitter *e, const struct stmt *s)
{
    emit_unrolling(e, copies_of(e, s));
    if (s->kind == STMT_FOR)
        emit_for(e, s);
    else
        line(e, s->kind == STMT_LOOP ? "for (;;) {" : "{");
    emit_declarations(e, s);
    if (s->value && e->dialect == DIALECT_C)
        e->iteration = s;
    if (e->iteration && (s->value || s->kind == STMT_LOOP)) {
        line(e, "if (!precedes_failure(%E))", e->iteration->value);
        line(e, "    goto done%d;", label_number(e, e->iteration));
    }
    if (must_stay_scalar(e, s))
        line(e, "stay_scalar();");
    const bool was_in_vector_loop = e->is_in_vector_loop;
    e->is_in_vector_loop |= is_independent(s) && !stmts_any(s->body, stmt_is_long_loop, NULL);
    emit_stmts(e, s->body);
    e->is_in_vector_loop = was_in_vector_loop;
    e->iteration = e->iteration == s ? NULL : e->iteration;

    const int label = list_find(&e->labels, s);
    if (label >= 0 && s->kind == STMT_LOOP)
        line(e, "again%d:;", label);
    line(e, "}");
    if (label >= 0)
        line(e, "done%d:;", label);
}

void emit_stmts(struct emitter *e, const struct stmt *first)
{
    for (const struct stmt *s = first; s; s = s->next) {
        if (s->kind == STMT_ASSIGN)
            emit_assignment(e, s);
        else if (s->kind == STMT_ATOMIC)
            emit_atomic(e, s);
        else if (s->kind == STMT_MOVE)
            emit_move(e, s);
        else if (s->kind == STMT_GIVE_UP)
            line(e, "%serrors, %du);", generic_start(e, "atomicOr", TYPE_U32), C2CUDA_ERROR_NAN);
        else if (s->kind == STMT_BARRIER)
            line(e, "__syncthreads();");
        else if (s->kind == STMT_IF)
            emit_branch(e, s);
        else if (stmt_is_jump(s))
            line(e, s->kind == STMT_LEAVE ? "goto done%d;" : "goto again%d;",
                 label_number(e, s->label));
        else if (s->kind == STMT_LAUNCH)
            e->emit_launch(e, s);
        else if (s->kind == STMT_PREFETCH)
            line(e, "__builtin_prefetch(&%E, 0, 2);", s->value);
        else if (s->kind == STMT_CONTRACT)
            emit_contraction(e, s);
        else if (s->kind != STMT_FORGET)
            emit_compound(e, s);
    }
}
