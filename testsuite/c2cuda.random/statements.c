/* statements.c: what a loop's body holds, besides loops.  */
#include "testsuite/c2cuda.random/generate.h"

static void emit_assignment(struct function *f, const char *target, const struct type *type,
                            bool update)
{
    const char *value = random_value(f, type, 1 + below(2));
    const char *sign = "";

    if (update)
        sign = chance(70) ? "+" : type->suffix ? "-" : "^";
    emit("%s %s= %s;\n", target, sign, value);
}

/* Most stores in deep loops accumulate, or only the last iteration would show.  */
void emit_store(struct function *f)
{
    const struct type *type;
    const char *target = stored_element(f, &type);

    emit_assignment(f, target, type, chance(f->depth > 2 ? 90 : 40));
}

static void emit_temporary(struct function *f)
{
    const struct type *type = chance(70) ? f->type : random_element_type();
    const char *name = text("t%d", f->names++);

    emit_assignment(f, text("%s %s", type->name, name), type, false);
    f->temporary = (struct variable){name, type};
}

static void emit_if(struct function *f)
{
    emit("if (%s) {\n", random_condition(f));
    emit_store(f);
    if (chance(40)) {
        emit("} else {\n");
        emit_store(f);
    }
    emit("}\n");
}

static void emit_switch(struct function *f)
{
    if (chance(50))
        emit("switch (%s %% 4) {\n", f->loops[below(f->depth)].counter);
    else
        emit("switch (quantise(%s) & 3) {\n", random_value(f, f->type, 0));
    for (int label = 0; label < 3; label++) {
        emit("%s:\n", label < 2 || chance(40) ? text("case %d", label) : "default");
        emit_store(f);
        if (chance(75))
            emit("break;\n");
    }
    emit("}\n");
}

static void emit_goto(struct function *f)
{
    int label = f->names++;

    emit("if (%s) goto skip%d;\n", random_condition(f), label);
    emit_store(f);
    emit("skip%d:;\n", label);
}

/* Only in a "for" does "continue" reach the step.  */
static void emit_jump(struct function *f)
{
    bool may_continue = f->loops[f->depth - 1].syntax == LOOP_FOR;
    bool may_break = f->depth > 1 || f->unruly;

    if (may_break && chance(40))
        emit("if (%s) break;\n", random_condition(f));
    else if (may_continue)
        emit("if (%s) continue;\n", random_condition(f));
}

static void emit_local_array(struct function *f)
{
    const char *name = text("local%d", f->names++);
    int length = 2 + below(4);

    emit("%s %s[%d];\n", f->type->name, name, length);
    emit("for (int e = 0; e < %d; e++) %s[e] = %s * (e + 1);\n", length, name,
         random_value(f, f->type, 1));
    f->temporary.name = text("%s[%s %% %d]", name, f->loops[below(f->depth)].counter, length);
    f->temporary.type = f->type;
}

/* The first scalar is never written.  The others are private and live out, or carried.  */
static void emit_scalar(struct function *f)
{
    const struct variable *scalar = &f->scalars[1 + below(SCALARS - 1)];

    if (f->unruly && chance(30))
        emit("if (%s) ", random_condition(f));
    emit_assignment(f, scalar->name, scalar->type, f->unruly && chance(60));
    f->temporary = *scalar;
}

static void emit_accumulation(struct function *f)
{
    if (f->depth == MAX_DEPTH)
        return;
    const char *name = text("sum%d", f->names++);
    emit("%s %s = 0;\n", f->type->name, name);
    open_loop(f, false);
    if (chance(20))
        emit_jump(f);
    emit_assignment(f, name, f->type, true);
    close_loop(f);
    f->temporary = (struct variable){name, f->type};
}

void emit_statement(struct function *f)
{
    static void (*const kinds[])(struct function *) = {
        emit_store, emit_temporary,   emit_if,     emit_switch,      emit_goto,
        emit_jump,  emit_local_array, emit_scalar, emit_accumulation};
    static const int weights[COUNT(kinds)] = {18, 20, 18, 5, 5, 9, 5, 11, 9};

    kinds[weighted(weights, COUNT(weights))](f);
}
