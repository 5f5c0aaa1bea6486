/* openmp.c: a routine as C with OpenMP's pragmas. */
#include "passes/analysis/reductions.h"
#include "passes/ir/print.h"
#include "passes/port/writer.h"

static bool varies_in_length(const struct stmt *s, const void *counter)
{
    return s->kind == STMT_LOOP ||
           (s->kind == STMT_FOR &&
            (stmt_jumps_out(s) || stmts_jump_to(s->body, s) || stmt_is_bounded_by(s, counter)));
}

static bool has_loop_in_loop(const struct stmt *s, const void *data)
{
    return stmt_is_long_loop(s, data) && stmts_any(s->body, stmt_is_long_loop, data);
}

/* Handing out iterations one by one pays only if they differ and are long. */
static bool is_uneven(const struct stmt *loop)
{
    return stmts_any(loop->body, varies_in_length, loop->var) &&
           stmts_any(loop->body, has_loop_in_loop, NULL);
}

void put_openmp_nest(struct writer *w, const struct nest *nest)
{
    const char *clauses = nest->rank > 1 ? FORMAT(w, " collapse(%d)", nest->rank) : "";
    if (is_uneven(nest->loops[nest->rank - 1]))
        clauses = FORMAT(w, "%s schedule(dynamic)", clauses);
    FOR_EACH_ITEM (struct reduction, reduction, nest->reductions) {
        const enum op op = reduction->op;
        clauses = FORMAT(w, "%s reduction(%s:%s)", clauses,
                         op == OP_MIN   ? "min"
                         : op == OP_MAX ? "max"
                                        : op_symbol(op),
                         name_of(w, reduction->vars.items[0]));
    }
    const int scope = w->scope.count;
    put(w, "#pragma omp parallel for%s", clauses);
    for (int k = 0; k < nest->rank; k++)
        put_for(w, nest->loops[k]);
    w->nest = nest;
    put_body(w, nest->loops[nest->rank - 1], scope);
    w->nest = NULL;
    for (int k = 1; k < nest->rank; k++)
        put(w, "}");
}

void put_openmp_atomic(struct writer *w, const struct stmt *s)
{
    const char *target = code_of(w, s->target);
    if (s->op != OP_VAR) {
        put(w, "#pragma omp atomic");
        put(w, "%s %s= %s;", target, op_symbol(s->op), code_of(w, s->value));
        return;
    }
    const char *old = declare(w, s->var, s->var->name);
    put(w, "UPDATE_ATOMICALLY(%s, %s, %s);", target, old, code_of(w, s->value));
    w->scope.count--;
}

void put_openmp_function(struct writer *w, const char *heading)
{
    put(w, "%s", heading);
    put(w, "{");
    const long start = ftell(w->out);
    put_checks(w);
    if (ftell(w->out) > start)
        put(w, "%s", "");
    put_work(w);
    put(w, "return 0;");
    put(w, "}");
}
