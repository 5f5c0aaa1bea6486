#include "passes/ir/print.h"

#include <inttypes.h>
#include <stdlib.h>

#include "passes/ir/access.h"

static const struct {
    const char *symbol;
    int precedence;
    const char *word;
} ops[OP_ARGUMENTS + 1] = {
    [OP_NEGATE] = {"-", 12, NULL},       [OP_COMPLEMENT] = {"~", 12, NULL},
    [OP_NOT] = {"!", 12, NULL},          [OP_MULTIPLY] = {"*", 11, NULL},
    [OP_DIVIDE] = {"/", 11, NULL},       [OP_REMAINDER] = {"%", 11, NULL},
    [OP_ADD] = {"+", 10, NULL},          [OP_SUBTRACT] = {"-", 10, NULL},
    [OP_SHIFT_LEFT] = {"<<", 9, NULL},   [OP_SHIFT_RIGHT] = {">>", 9, NULL},
    [OP_LESS] = {"<", 8, NULL},          [OP_LESS_EQUAL] = {"<=", 8, NULL},
    [OP_GREATER] = {">", 8, NULL},       [OP_GREATER_EQUAL] = {">=", 8, NULL},
    [OP_EQUAL] = {"==", 7, NULL},        [OP_NOT_EQUAL] = {"!=", 7, NULL},
    [OP_BIT_AND] = {"&", 6, NULL},       [OP_BIT_XOR] = {"^", 5, NULL},
    [OP_BIT_OR] = {"|", 4, NULL},        [OP_AND] = {"&&", 3, NULL},
    [OP_OR] = {"||", 2, NULL},           [OP_LOAD] = {NULL, 0, "load"},
    [OP_MEMBER] = {NULL, 0, "member"},   [OP_BITCAST] = {NULL, 0, "bits"},
    [OP_ABS] = {NULL, 0, "abs"},         [OP_FLOOR_DIVIDE] = {NULL, 0, "floor_div"},
    [OP_REVERSE] = {NULL, 0, "reverse"}, [OP_MIN] = {NULL, 0, "min"},
    [OP_MAX] = {NULL, 0, "max"},         [OP_SELECT] = {NULL, 0, "select"},
    [OP_LANES] = {NULL, 0, "lanes"},     [OP_ANY] = {NULL, 0, "any"},
    [OP_ARGUMENTS] = {NULL, 0, ""},      [OP_DISTANCES] = {NULL, 0, "distances"},
    [OP_SHUFFLE] = {NULL, 0, "shuffle"}, [OP_SLIDE] = {NULL, 0, "slide"},
    [OP_ADDRESS] = {NULL, 0, "address"}, [OP_MISALIGNMENT] = {NULL, 0, "misalignment"},
};

const char *op_symbol(enum op op)
{
    return ops[op].symbol;
}

int op_precedence(enum op op)
{
    return ops[op].precedence;
}

struct printer {
    FILE *out;
    bool is_dump; /* Show conversions, and tell variables of one name apart. */
};

static void print_expr(struct printer p, const struct expr *e, int context);

static void print_var(struct printer p, const struct var *var)
{
    if (p.is_dump)
        fprintf(p.out, "%s.%d", var->name ? var->name : "", var->id);
    else if (!var->name && var->definition)
        print_expr(p, var->definition, op_precedence(OP_NEGATE));
    else
        fputs(var->name ? var->name : "...", p.out);
}

static void print_application(struct printer p, const char *name, const struct expr *e)
{
    fprintf(p.out, "%s(", name);
    for (int i = 0; i < e->arity; i++) {
        fputs(i ? ", " : "", p.out);
        print_expr(p, e->args[i], 0);
    }
    fputc(')', p.out);
}

static void print_operation(struct printer p, const struct expr *e, int context)
{
    const int precedence = op_precedence(e->op);
    const struct expr *last = e->args[e->arity - 1];
    fputs(precedence < context ? "(" : "", p.out);
    if (e->arity == 2)
        print_expr(p, e->args[0], precedence);
    if (e->op == OP_ADD && last->op == OP_INTEGER && last->integer < 0) {
        fprintf(p.out, "%" PRId64, last->integer);
    } else {
        fprintf(p.out, p.is_dump && e->arity == 2 ? " %s " : "%s", op_symbol(e->op));
        print_expr(p, last, precedence + 1);
    }
    fputs(precedence < context ? ")" : "", p.out);
}

static void print_expr(struct printer p, const struct expr *e, int context)
{
    if (e->op == OP_INTEGER) {
        fprintf(p.out, "%" PRId64, e->integer);
    } else if (e->op == OP_REAL) {
        fprintf(p.out, "%Lg", e->real);
    } else if (e->op == OP_VAR) {
        print_var(p, e->var);
    } else if (e->op == OP_CONVERT) {
        if (p.is_dump)
            fprintf(p.out, "(%s)", type_name(e->type));
        print_expr(p, e->args[0], p.is_dump ? op_precedence(OP_NEGATE) : context);
    } else if (e->access && e->access->text && !p.is_dump) {
        fputs(e->access->text, p.out);
    } else if (e->access) {
        fprintf(p.out, "%s[", e->access->array->name);
        print_expr(p, e->args[0], 0);
        fputc(']', p.out);
    } else if (e->callee) {
        fprintf(p.out, "%s(", e->callee->name);
        for (const struct expr *rest = e->args[1]; rest; rest = rest->args[1]) {
            print_expr(p, rest->args[0], 0);
            fputs(rest->args[1] ? ", " : "", p.out);
        }
        fputc(')', p.out);
    } else if (op_symbol(e->op)) {
        print_operation(p, e, context);
    } else {
        print_application(p, e->function ? e->function->name : ops[e->op].word, e);
    }
}

const char *expr_describe(struct region *r, const struct expr *e)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return "...";
    print_expr((struct printer){out, false}, e, 0);
    fclose(out);
    const char *copy = arena_printf(r->arena, "%s", text);
    free(text);
    return copy;
}

static void print_after(struct printer p, const char *text, const struct expr *e)
{
    fputs(text, p.out);
    print_expr(p, e, 0);
}

static void print_heading(struct printer p, const struct stmt *s)
{
    switch (s->kind) {
    case STMT_ASSIGN:
    case STMT_ATOMIC:
    case STMT_MOVE:
        print_expr(p, s->target, 0);
        print_after(p, s->kind == STMT_ATOMIC ? " takes in " : " = ", s->value);
        break;
    case STMT_GIVE_UP:
        fputs("give up", p.out);
        break;
    case STMT_BARRIER:
        fputs("barrier", p.out);
        break;
    case STMT_FORGET:
        fputs("forget ", p.out);
        print_var(p, s->var);
        break;
    case STMT_IF:
        print_after(p, "if ", s->value);
        break;
    case STMT_FOR:
        fputs(s->role == ROLE_PLAIN ? "for " : "parallel for ", p.out);
        print_var(p, s->var);
        print_after(p, " from ", s->first);
        print_after(p, " to ", s->last);
        fprintf(p.out, " by %" PRId64, s->step);
        break;
    case STMT_LOOP:
    case STMT_BLOCK:
        fprintf(p.out, "%s @%d", s->kind == STMT_LOOP ? "loop" : "block", s->location.line);
        FOR_EACH_ITEM (struct var, local, s->locals) {
            fputc(' ', p.out);
            print_var(p, local);
        }
        break;
    case STMT_LEAVE:
    case STMT_REPEAT:
        fprintf(p.out, "%s @%d", s->kind == STMT_LEAVE ? "leave" : "repeat",
                s->label->location.line);
        break;
    case STMT_LAUNCH:
        fputs("launch", p.out);
        break;
    case STMT_PREFETCH:
        print_after(p, "prefetch ", s->value);
        break;
    case STMT_CONTRACT:
        fputs("packed contraction", p.out);
        break;
    }
}

void stmts_print(FILE *out, const struct stmt *first, int depth)
{
    for (const struct stmt *s = first; s; s = s->next) {
        fprintf(out, "%*s", 2 * depth, "");
        print_heading((struct printer){out, true}, s);
        fputc('\n', out);
        stmts_print(out, s->body, depth + 1);
        if (s->otherwise) {
            fprintf(out, "%*selse\n", 2 * depth, "");
            stmts_print(out, s->otherwise, depth + 1);
        }
    }
}

static void print_block(struct printer p, const struct block *block)
{
    fprintf(p.out, "  block %d\n", block->id);
    stmts_print(p.out, block->first, 2);
    if (block->condition) {
        print_after(p, "    if ", block->condition);
        fprintf(p.out, " goto %d else %d\n", block->next[0]->id, block->next[1]->id);
    } else if (block->next[0]) {
        fprintf(p.out, "    goto %d\n", block->next[0]->id);
    }
}

void region_print(FILE *out, const struct region *r)
{
    const struct printer p = {out, true};
    FOR_EACH_VAR (var, r) {
        if (var->slot < 0 && !var->definition)
            continue;
        fprintf(out, "  %s %s ", var_is_constant(var) ? "given" : "result", type_name(var->type));
        print_var(p, var);
        if (var->definition)
            print_after(p, " = ", var->definition);
        fputc('\n', out);
    }
    FOR_EACH_ITEM (struct block, block, r->blocks)
        print_block(p, block);
    stmts_print(out, r->body, 1);
}
