/* routine.c: from a lifted region to all that its two functions are written from. */
#include "passes/port/routine.h"

#include "passes/analysis/context.h"
#include "passes/analysis/footprint.h"
#include "passes/analysis/survey.h"
#include "passes/analysis/updates.h"
#include "passes/pipeline.h"

enum {
    LARGEST_STORAGE = 1 << 18
};

/* A function of the program can be passed in, as long as its type can be written. */
static void refuse_call(struct expr *e, void *data)
{
    struct region *r = data;
    if (!e->callee)
        return;
    bool is_simple = e->callee->kind == CALLEE_PURE && e->callee->fixed_count < 0 &&
                     e->type != TYPE_POINTER && e->args[0]->var;
    const struct list arguments = invoke_arguments(r, e);
    FOR_EACH_ITEM (struct expr, argument, arguments)
        is_simple &= argument->type != TYPE_POINTER;
    if (!is_simple)
        refuse(r, WHY_UNSUPPORTED, r->location, "it calls '%s'", e->callee->name);
}

/* An array is declared around all that mentions it, so have the start of its life do that. */
static void mark_storage(struct region *r, struct stmt **at)
{
    for (struct stmt *s; (s = *at); at = &s->next) {
        mark_storage(r, &s->body);
        mark_storage(r, &s->otherwise);
        FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
            if (array->kind != ARRAY_STORAGE || array->private_from != s)
                continue;
            if (array->var->object_size > LARGEST_STORAGE)
                refuse(r, WHY_TOO_COMPLEX, s->location, "'%s' is too large for a stack",
                       array->name);
            struct stmt *start = stmt_new(r, STMT_FORGET, s->location);
            start->var = array->var;
            start->next = *at;
            *at = start;
        }
    }
}

void add_check(struct routine *routine, struct expr *holds, const char *reason)
{
    struct region *r = routine->r;
    struct expr *fails = plain(routine, expr_unary(r, OP_NOT, holds));
    FOR_EACH_ITEM (struct check, check, routine->checks)
        if (expr_equal(check->fails, fails))
            return;
    struct check *check = NEW(r->arena, struct check);
    *check = (struct check){fails, reason};
    if (!expr_is_integer(fails, 0))
        list_add(r->arena, &routine->checks, check);
}

/* Is it the test that an integer is moderate, which is made apart, or that a tally is short enough
   to copy, which none is? */
static bool is_needless(const struct expr *holds)
{
    const struct expr *limit = holds->op == OP_LESS ? holds->args[1] : NULL;
    return limit && limit->op == OP_INTEGER && limit->integer >= LONGEST_COVER;
}

static void add_size(struct routine *routine, struct expr *size)
{
    int64_t range[2];
    size = plain(routine, size);
    if (!range_by_type(size, range))
        list_add(routine->r->arena, &routine->sizes, size);
}

struct probing {
    struct region *r;
    const struct survey *survey;
};

static void probe_into_value(struct stmt *s, void *data)
{
    const struct probing *probing = data;
    struct region *r = probing->r;
    FOR_EACH_ITEM (struct finding, finding, probing->survey->findings) {
        if (stmt_assigned(s) != finding->own)
            continue;
        struct expr *value = s->value->args[1];
        if (value->op == OP_CONVERT && value->args[0]->type == TYPE_I64)
            value = value->args[0];
        s->target = expr_var(r, finding->value);
        s->value = expr_binary(r, finding->op, s->target, expr_convert(r, TYPE_I64, value));
    }
}

static void add_sweeps(struct routine *routine, const struct survey *survey)
{
    struct region *r = routine->r;
    FOR_EACH_ITEM (struct stmt, sweep, survey->sweeps) {
        struct mapped_code code = {stmt_copy(r, sweep), {0}};
        stmts_visit(code.body, probe_into_value, &(struct probing){r, survey});
        make_plain(routine, code.body);
        straighten(&code);
        struct sweep_code *own = NEW(r->arena, struct sweep_code);
        *own = (struct sweep_code){survey, code.body};
        list_add(r->arena, &routine->sweeps, own);
    }
}

static bool has_threads(const struct mapped_code *code)
{
    FOR_EACH_ITEM (struct nest, nest, code->nests)
        if (nest->rank)
            return true;
    return false;
}

struct routine *routine_new(struct region *r, const char *name, const char *tag)
{
    if (r->refusal || !run_pipeline(r))
        return NULL;
    stmts_visit_exprs(r->body, refuse_call, r);
    mark_storage(r, &r->body);
    if (r->refusal)
        return NULL;

    struct routine *routine = NEW(r->arena, struct routine);
    *routine = (struct routine){.r = r, .name = name, .tag = tag};
    sign_sizes(routine);
    find_buffers(routine);
    for (int language = 0; language < LANGUAGE_COUNT; language++) {
        struct mapped_code *code = &routine->code[language];
        *code = map_nests(r, language);
        if (!has_threads(code)) {
            refuse(r, WHY_NO_GAIN, r->location, "none of its loops is parallel as it stands");
            return NULL;
        }
        make_plain(routine, code->body);
        straighten(code);
        share_subscripts(r, &code->body);
    }
    FOR_EACH_ITEM (struct survey, survey, r->analysis->surveys)
        add_sweeps(routine, survey);
    FOR_EACH_ITEM (struct var, var, r->analysis->parameters)
        if (type_size(var->type) == 8 && !last_survey_in(expr_var(r, var)))
            add_size(routine, expr_convert(r, TYPE_I64, expr_var(r, var)));
    FOR_EACH_ITEM (struct assumption, assumption, r->analysis->assumptions)
        if (assumption->holds && !is_needless(assumption->holds))
            add_check(routine, assumption->holds, assumption->reason);
    measure_buffers(routine);
    if (r->refusal)
        return NULL;
    find_parameters(routine);
    return routine;
}
