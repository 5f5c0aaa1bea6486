/* key.c: what a region is known by in a tuning file.

   Variables count only by their kind and type, and counters by their depth, since the compiler's
   numbering follows the rest of the function.  So does the order of the operands of a sum.  Two
   regions that share a key share a plan, which can cost speed but never an answer.

   A change here makes every file's winners miss their regions. */
#include <string.h>

#include "passes/analysis/analysis.h"
#include "passes/ir/print.h"
#include "passes/ir/walk.h"
#include "passes/tuning/tuning.h"
#include "runtime/text.h"

/* The counted loops around some code, from the innermost. */
struct around {
    const struct var *counter;
    const struct around *outer;
};

enum {
    DEFINITIONS_FOLLOWED = 3
};

static uint64_t mixed(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return hash ^ hash >> 29;
}

static uint64_t with_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text));
}

/* Spellings outlast the numbers of enumerations. */
static const char *operation_name(enum op op)
{
    static const char *const names[] = {
        [OP_LOAD] = "load",  [OP_CONVERT] = "convert", [OP_BITCAST] = "bitcast",
        [OP_ABS] = "abs",    [OP_MIN] = "min",         [OP_MAX] = "max",
        [OP_SELECT] = "?",   [OP_REVERSE] = "reverse", [OP_FLOOR_DIVIDE] = "floor",
        [OP_ARGUMENTS] = ","};
    return op_symbol(op) ? op_symbol(op) : op < COUNT(names) && names[op] ? names[op] : "";
}

static bool commutes(enum op op)
{
    return op == OP_ADD || op == OP_MULTIPLY || op == OP_MIN || op == OP_MAX || op == OP_BIT_AND ||
           op == OP_BIT_OR || op == OP_BIT_XOR || op == OP_EQUAL || op == OP_NOT_EQUAL;
}

static uint64_t hash_expr(const struct expr *e, const struct around *around, int definitions);

static uint64_t hash_var(const struct var *var, const struct around *around, int definitions)
{
    if (var->kind == VAR_DERIVED && var->definition && definitions)
        return hash_expr(var->definition, NULL, definitions - 1);
    uint64_t hash = with_text(var_is_constant(var), type_name(var->type));
    for (; var->kind == VAR_COUNTER && around; around = around->outer)
        hash = mixed(hash, around->counter == var);
    return hash;
}

static uint64_t hash_expr(const struct expr *e, const struct around *around, int definitions)
{
    if (!e || (e->callee && e->callee->kind != CALLEE_PURE)) /* An assertion holds its line. */
        return 0;
    if (e->op == OP_VAR)
        return hash_var(e->var, around, definitions);
    if (e->op == OP_MEMBER)
        return hash_expr(e->args[0], around, definitions);

    /* "a > b" is "b < a". */
    const bool is_mirrored = e->op == OP_GREATER || e->op == OP_GREATER_EQUAL;
    uint64_t hash = with_text(FIRST_HASH, operation_name(is_mirrored ? op_mirrored(e->op) : e->op));
    hash = with_text(with_text(hash, type_name(e->type)), e->function ? e->function->name : "");
    hash = mixed(hash, e->op == OP_INTEGER ? (uint64_t)e->integer : 0);
    uint64_t operands = 0;
    for (int i = 0; i < e->arity; i++) {
        const uint64_t own = hash_expr(e->args[is_mirrored ? 1 - i : i], around, definitions);
        operands = commutes(e->op) ? operands + own : mixed(operands, own);
    }
    return e->op == OP_ADD && !type_is_float(e->type) ? operands : mixed(hash, operands);
}

static uint64_t hash_stmts(const struct stmt *first, const struct around *around)
{
    uint64_t hash = FIRST_HASH;
    for (const struct stmt *s = first; s; s = s->next) {
        const struct expr *const parts[] = {s->target, s->value, s->first, s->last};
        const struct around inside = {s->var, around};
        for (size_t i = 0; i < COUNT(parts); i++)
            hash = mixed(hash, hash_expr(parts[i], around, DEFINITIONS_FOLLOWED));
        hash = mixed(hash, (uint64_t)s->step * 4 + stmt_is_loop(s) * 2 + stmt_is_jump(s));
        hash = mixed(hash, s->loop && s->loop->why == WHY_NONE);
        hash = mixed(hash, hash_stmts(s->body, s->kind == STMT_FOR ? &inside : around));
        hash = mixed(hash, hash_stmts(s->otherwise, around));
    }
    return hash;
}

uint64_t region_key(const struct region *r)
{
    uint64_t arrays = 0;
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->kind == ARRAY_MEMORY)
            arrays += mixed((uint64_t)array->accesses.count << 1, array->is_stored);
    return mixed(hash_stmts(r->body, NULL), arrays);
}
