/* expressions.c: plain expressions as C, with only the casts that change something.

   The text of an integer has the value of the expression.  Its type in C is the expression's own,
   or any signed one that holds the value, and an operation casts only if that could show. */
#include <math.h>

#include "passes/emit/code.h"
#include "passes/ir/print.h"
#include "passes/port/writer.h"

enum {
    SELECTION = 1,
    ARITHMETIC = 10,
    UNARY = 12,
    PRIMARY = 13,
    SMALL = 1 << 16
};

struct phrase {
    const char *text;
    int precedence;
    enum type type; /* In C, once promoted. */
};

static struct phrase phrase_of(struct writer *w, const struct expr *e);

const char *c_type(enum type type)
{
    return type == TYPE_POINTER ? "uintptr_t" : type_name(type);
}

static enum type promoted(enum type type)
{
    return type == TYPE_POINTER ? TYPE_U64 : type < TYPE_I32 ? TYPE_I32 : type;
}

static const char *within(struct writer *w, struct phrase p, int precedence)
{
    return p.precedence < precedence ? FORMAT(w, "(%s)", p.text) : p.text;
}

static struct phrase cast(struct writer *w, struct phrase p, enum type type)
{
    return (struct phrase){FORMAT(w, "(%s)%s", c_type(type), within(w, p, UNARY)), UNARY,
                           promoted(type)};
}

static struct phrase exactly(struct writer *w, struct phrase p, enum type type)
{
    return p.type == promoted(type) ? p : cast(w, p, promoted(type));
}

static struct phrase number(struct writer *w, const struct expr *e)
{
    if (e->type == TYPE_BOOL)
        return (struct phrase){e->integer ? "true" : "false", PRIMARY, TYPE_I32};
    if (e->op == OP_INTEGER && e->integer <= INT32_MAX &&
        e->integer > (type_is_signed(e->type) ? INT32_MIN : -1))
        return (struct phrase){FORMAT(w, "%d", (int)e->integer), e->integer < 0 ? UNARY : PRIMARY,
                               TYPE_I32};
    if (e->op == OP_REAL && signbit(e->real))
        return (struct phrase){FORMAT(w, "-%s", number(w, expr_real(w->r, e->type, -e->real)).text),
                               UNARY, e->type};
    if (e->op == OP_REAL && !isfinite(e->real))
        return exactly(w, (struct phrase){isnan(e->real) ? "NAN" : "INFINITY", PRIMARY, TYPE_F32},
                       e->type);
    struct draft draft;
    draft_open(&draft);
    emit_expr(&(struct emitter){.r = w->r, .out = draft.out, .dialect = DIALECT_C}, e);
    return (struct phrase){draft_close(&draft, w->r->arena), PRIMARY, promoted(e->type)};
}

static struct phrase variable(struct writer *w, const struct var *var)
{
    const char *name = name_of(w, var);
    if (!name) {
        w->obstacle = "a value that it needs cannot be named";
        name = "";
    }
    if (var->type == TYPE_POINTER && var->kind != VAR_LOCAL &&
        (!var->definition || region_cell(w->r, var)))
        return cast(w, (struct phrase){name, PRIMARY, TYPE_U64}, TYPE_POINTER);
    if (list_find(&w->indirect, var) >= 0)
        return (struct phrase){FORMAT(w, "*%s", name), UNARY, promoted(var->type)};
    return (struct phrase){name, PRIMARY, promoted(var->type)};
}

const char *unit_of(const struct array *array)
{
    return c_type(array->is_uniform ? array->type : type_integer(array->unit, false));
}

int64_t length_of(const struct array *array)
{
    return (array->var->object_size + array->unit - 1) / array->unit;
}

const char *element_of(const struct writer *w, const struct buffer *buffer)
{
    return buffer->record ? FORMAT(w, "struct %s_%s", name_of(w, buffer), w->routine->tag)
                          : unit_of(buffer->array);
}

/* The rows of a member are among the other members, except on a device. */
static const char *in_table(struct writer *w, const struct array *array, const char *table,
                            struct expr *row)
{
    if (array->member && !is_in_kernel(w))
        row = tidy(
            w->r, expr_shifted(w->r, expr_times(w->r, row, array->entry_step), array->first_entry));
    return FORMAT(w, "%s[%s]", table, code_of(w, row));
}

const char *host_row(struct writer *w, const struct buffer *buffer)
{
    const char *row = name_of(w, buffer);
    for (int level = 0; level < buffer->array->table_depth; level++)
        row = in_table(w, buffer->array, row, expr_var(w->r, buffer->row[level]));
    return row;
}

static struct phrase element(struct writer *w, const struct expr *load)
{
    const struct array *array = load->access->array;
    const struct buffer *buffer = buffer_of(w->routine, array);
    const void *owner = array->var ? (const void *)array->var : array;
    const char *text = name_of(w, buffer ? buffer : owner);
    struct expr *index = load->args[0];
    for (; index->op == OP_ARGUMENTS; index = index->args[1])
        text = in_table(w, array, text, index->args[0]);
    text = FORMAT(w, "%s[%s]", text, code_of(w, index));

    if (buffer && buffer->record) {
        const struct member *member = record_member(buffer->record, load->integer, load->type);
        text = FORMAT(w, "%s.%s", text, identifier(w->r->arena, member->path));
        if (member->length)
            text = FORMAT(w, "%s[%d]", text,
                          (int)(load->integer - member->offset) / type_size(load->type));
    } else if (!array->is_uniform) {
        text = FORMAT(w, "AS(%s, %s)", c_type(load->type), text);
    }
    return (struct phrase){text, PRIMARY, promoted(load->type)};
}

static struct phrase conversion(struct writer *w, const struct expr *e)
{
    const struct expr *from = e->args[0];
    const struct phrase p = phrase_of(w, from);
    if (e->type == TYPE_BOOL)
        return (struct phrase){FORMAT(w, "%s != 0", within(w, p, ARITHMETIC)),
                               op_precedence(OP_NOT_EQUAL), TYPE_I32};
    const bool keeps_value =
        e->fits || (promoted(from->type) == TYPE_U64 && promoted(e->type) == TYPE_U64);
    if (keeps_value && from->type != TYPE_BOOL &&
        (type_is_signed(p.type) || p.type == promoted(e->type)))
        return p;
    return cast(w, p, e->type);
}

/* Have C convert the two operands of TYPE in PAIR to a type that holds both, and return that.  With
   IS_EXACT it is no narrower than TYPE, and wraps as that does. */
static enum type balance(struct writer *w, struct phrase *pair, struct expr *const *exprs,
                         enum type type, bool is_exact)
{
    type = promoted(type);
    const enum type wider = pair[0].type > pair[1].type ? pair[0].type : pair[1].type;
    const bool are_signed = type_is_signed(pair[0].type) && type_is_signed(pair[1].type);
    if (are_signed && (!is_exact || (type_is_signed(type) && wider >= type)))
        return wider;
    if (are_signed && type == TYPE_I64 && exprs[1]->op == OP_INTEGER) {
        pair[1].text = FORMAT(w, "%sL", pair[1].text);
        return type;
    }
    for (int side = 0; side < 2; side++) {
        const bool is_literal = exprs[side]->op == OP_INTEGER && exprs[!side]->op != OP_INTEGER;
        if (!is_literal && !(side && type_is_signed(type) && pair[0].type == type))
            pair[side] = exactly(w, pair[side], type);
    }
    return type;
}

static struct phrase application(struct writer *w, const char *name, const struct phrase *operands,
                                 int count, enum type type)
{
    const char *list = "";
    for (int i = 0; i < count; i++)
        list = spliced(w, list, ", ", operands[i].text);
    return (struct phrase){FORMAT(w, "%s(%s)", name, list), PRIMARY, type};
}

/* The least precedence that an operand of OP needs.  Few people remember how the looser operators
   bind, and compilers warn of it. */
static int context_in(enum op op, bool is_right)
{
    const int own = op_precedence(op);
    if (own >= ARITHMETIC)
        return own + is_right;
    return op == OP_AND || op == OP_OR ? op_precedence(OP_EQUAL)
           : op_compares(op)           ? ARITHMETIC
                                       : UNARY;
}

static struct phrase infix(struct writer *w, enum op op, const struct phrase *pair, enum type type)
{
    const char *sides[2];
    for (int side = 0; side < 2; side++) {
        const bool continues =
            (op == OP_AND || op == OP_OR) && pair[side].precedence == op_precedence(op);
        const bool misleads = op_compares(op) && *pair[side].text == '!';
        sides[side] = within(w, pair[side],
                             continues  ? 0
                             : misleads ? PRIMARY
                                        : context_in(op, side));
    }
    return (struct phrase){FORMAT(w, "%s %s %s", sides[0], op_symbol(op), sides[1]),
                           op_precedence(op), type};
}

static const char *macro_for(const struct writer *w, const struct expr *e)
{
    const bool may_trap = w->is_early && !type_is_float(e->type) && e->args[1]->op != OP_INTEGER;
    switch (e->op) {
    case OP_MIN:
        return "MIN";
    case OP_MAX:
        return "MAX";
    case OP_REVERSE:
        return "reverse_bits";
    case OP_FLOOR_DIVIDE:
        return "floor_divide";
    case OP_DIVIDE:
        return may_trap ? "QUOTIENT" : NULL;
    case OP_REMAINDER:
        return may_trap ? "REMAINDER" : NULL;
    default:
        return NULL;
    }
}

static bool is_negative(const struct expr *e)
{
    const int64_t value = e->type == TYPE_U32 ? (int32_t)e->integer : e->integer;
    return e->op == OP_INTEGER && value < 0 && value > -SMALL;
}

/* Could the result of E depend on the width of the type that C does it in?  A quotient overflows
   only if its divisor is -1. */
static bool needs_own_type(const struct expr *e)
{
    if (e->op == OP_DIVIDE || e->op == OP_REMAINDER)
        return e->args[1]->op != OP_INTEGER || e->args[1]->integer == -1;
    return e->op == OP_ADD || e->op == OP_SUBTRACT || e->op == OP_MULTIPLY;
}

static struct phrase binary(struct writer *w, const struct expr *e)
{
    if (e->op == OP_ADD && is_negative(e->args[1]) && type_size(e->type) >= 4 &&
        e->type != TYPE_POINTER)
        return phrase_of(w, expr_minus(w->r, e->args[0], expr_unary(w->r, OP_NEGATE, e->args[1])));
    struct phrase pair[] = {phrase_of(w, e->args[0]), phrase_of(w, e->args[1])};
    enum type type = promoted(e->type);
    if (e->op == OP_SHIFT_LEFT || e->op == OP_SHIFT_RIGHT ||
        (e->type == TYPE_POINTER && e->op == OP_ADD))
        pair[0] = exactly(w, pair[0], e->type);
    else if (e->type == TYPE_U16 && e->op == OP_MULTIPLY)
        pair[0] = cast(w, pair[0], TYPE_U32);
    else
        type = balance(w, pair, e->args, e->args[0]->type, needs_own_type(e));

    const char *macro = macro_for(w, e);
    if (e->op == OP_FLOOR_DIVIDE || e->op == OP_REVERSE)
        type = TYPE_I64;
    return macro ? application(w, macro, pair, 2, type)
                 : infix(w, e->op, pair, e->type == TYPE_BOOL ? TYPE_I32 : type);
}

static struct phrase unary(struct writer *w, const struct expr *e)
{
    const struct phrase p = exactly(w, phrase_of(w, e->args[0]), e->type);
    if (e->op == OP_ABS)
        return application(
            w, type_is_float(e->type) ? FORMAT(w, "fabs%s", real_suffix(e->type)) : "ABS", &p, 1,
            p.type);
    return (struct phrase){
        FORMAT(w, "%s%s", op_symbol(e->op), within(w, p, *p.text == '-' ? PRIMARY : UNARY)), UNARY,
        p.type};
}

static struct phrase selection(struct writer *w, const struct expr *e)
{
    struct phrase pair[] = {phrase_of(w, e->args[1]), phrase_of(w, e->args[2])};
    const enum type type = balance(w, pair, e->args + 1, e->type, false);
    return (struct phrase){FORMAT(w, "%s ? %s : %s",
                                  within(w, phrase_of(w, e->args[0]), SELECTION + 1),
                                  within(w, pair[0], SELECTION + 1), pair[1].text),
                           SELECTION, type};
}

static struct phrase call(struct writer *w, const struct expr *e)
{
    const struct list arguments =
        e->callee ? invoke_arguments(w->r, e) : (struct list){(void **)e->args, e->arity, e->arity};
    struct phrase *operands = NEW_ARRAY(w->r->arena, struct phrase, arguments.count);
    for (int i = 0; i < arguments.count; i++)
        operands[i] = phrase_of(w, arguments.items[i]);
    if (e->callee && is_in_kernel(w))
        w->obstacle = FORMAT(w, "a GPU cannot call '%s'", e->callee->name);
    return application(w,
                       e->callee ? name_of(w, e->args[0]->var)
                                 : FORMAT(w, "%s%s", e->function->name, real_suffix(e->type)),
                       operands, arguments.count, promoted(e->type));
}

static struct phrase phrase_of(struct writer *w, const struct expr *e)
{
    if (e->type == TYPE_LONG_DOUBLE && is_in_kernel(w))
        w->obstacle = "a GPU has no long double";
    switch (e->op) {
    case OP_INTEGER:
    case OP_REAL:
        return number(w, e);
    case OP_VAR:
        return variable(w, e->var);
    case OP_LOAD:
        return element(w, e);
    case OP_CONVERT:
        return conversion(w, e);
    case OP_BITCAST:
        return (struct phrase){FORMAT(w, "SAME_BITS(%s, %s, %s)", c_type(e->type),
                                      c_type(e->args[0]->type), code_of(w, e->args[0])),
                               PRIMARY, promoted(e->type)};
    case OP_SELECT:
        return selection(w, e);
    case OP_CALL:
    case OP_INVOKE:
        return call(w, e);
    default:
        break;
    }
    const struct phrase p = e->arity == 1 ? unary(w, e) : binary(w, e);
    const bool may_leave_type =
        e->type != TYPE_BOOL && type_size(e->type) < 4 && e->op != OP_MIN && e->op != OP_MAX;
    return may_leave_type ? cast(w, p, e->type) : p;
}

const char *code_of(struct writer *w, const struct expr *e)
{
    return phrase_of(w, e).text;
}

const char *operand_of(struct writer *w, const struct expr *e, enum op op)
{
    return within(w, phrase_of(w, e), context_in(op, true));
}
