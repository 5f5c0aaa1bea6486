/* environment.c: the structure in which host code finds its constants and arrays. */
#include "passes/analysis/footprint.h"
#include "passes/analysis/model.h"
#include "passes/emit/emit.h"

/* The constants of PLAN's host loops and of the bounds of its kernels. */
static struct list driver_constants(struct region *r, const struct plan *plan)
{
    struct needs needs = {0};
    needs_add_stmts(r, &needs, plan->host);
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels) {
        for (int d = 0; d < kernel->rank; d++) {
            needs_add_expr(r, &needs, kernel->axes[d].first);
            needs_add_expr(r, &needs, kernel->axes[d].last);
        }
    }
    return constants_in(r, needs.vars);
}

static void add_plan_constants(struct region *r, struct list *constants, const struct plan *plan)
{
    if (!plan)
        return;
    struct needs needs = {.vars = driver_constants(r, plan)};
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels) {
        const struct list vars = kernel_needs(r, kernel).vars;
        FOR_EACH_ITEM (struct var, var, vars)
            list_add_once(r->arena, &needs.vars, var);
        if (plan == r->cpu_plan)
            needs_add_expr(r, &needs, kernel->work);
    }
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->kind == ARRAY_COPIES)
            needs_add_expr(r, &needs, array->length);
    const struct list own = constants_in(r, needs.vars);
    FOR_EACH_ITEM (struct var, var, own)
        list_add_once(r->arena, constants, var);
}

struct list environment_constants(struct region *r, bool has_device)
{
    struct list constants = {0};
    add_plan_constants(r, &constants, r->cpu_plan);
    add_plan_constants(r, &constants, has_device ? r->gpu_plan : NULL);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (has_device && array->footprint && array->footprint->pitch)
            list_add_once(r->arena, &constants, array->footprint->pitch);
    return constants;
}

static void emit_outer_fields(struct emitter *e, const struct plan *plan)
{
    if (!plan)
        return;
    struct list counters = {0};
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels)
        FOR_EACH_ITEM (struct var, counter, kernel->outer)
            list_add_once(e->r->arena, &counters, counter);
    FOR_EACH_ITEM (struct var, counter, counters)
        line(e, "long %V;", counter);
}

void emit_environment(struct emitter *e, bool has_device)
{
    struct region *r = e->r;
    line(e, "struct %P_environment {");
    line(e, "struct c2cuda_call *call;");
    if (e->output.words)
        line(e, "long failure; /* The first iteration that is known to end the program. */");
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        if (array->kind == ARRAY_MEMORY || array->kind == ARRAY_COPIES)
            line(e, "%s %s%A;", element_type(e, array), stars(array), array);
        else if (array_is_shared(array) && array->kind != ARRAY_DEVICE_PARTS)
            line(e, "%s %A[%E];", element_type(e, array), array,
                 array->length ? array->length : expr_index(r, 1));
    }
    const struct list constants = environment_constants(r, has_device);
    FOR_EACH_ITEM (struct var, var, constants)
        line(e, "%s %V;", type_name(var->type), var);
    emit_outer_fields(e, r->cpu_plan);
    emit_outer_fields(e, has_device ? r->gpu_plan : NULL);
    line(e, "};");
    line(e, "");
}

void emit_unpacking(struct emitter *e, struct list vars)
{
    FOR_EACH_ITEM (struct var, var, vars)
        line(e, "const %s %V = environment->%V;", type_name(var->type), var, var);
}

void emit_driver_start(struct emitter *e, const char *name, const struct plan *plan)
{
    line(e, "static void %P_%s(struct c2cuda_call *call)", name);
    line(e, "{");
    line(e, "struct %P_environment *environment = call->environment;");
    emit_unpacking(e, driver_constants(e->r, plan));
}

void emit_outer_counters(struct emitter *e, const struct stmt *launch)
{
    for (int k = 0; k < launch->times.count; k++)
        line(e, "environment->%V = %E;", launch->kernel->outer.items[k], launch->times.items[k]);
}
