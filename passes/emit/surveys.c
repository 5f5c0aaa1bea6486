/* surveys.c: the functions that run the sweeps of a region's surveys.

   The entry gives them constants and arrays in a structure, PREFIX_surveyN, and gets the findings
   back in it. */
#include "passes/analysis/footprint.h"
#include "passes/emit/emit.h"

struct needs survey_needs(struct region *r, const struct survey *survey)
{
    struct needs needs = {0};
    FOR_EACH_ITEM (struct stmt, sweep, survey->sweeps)
        needs_add_stmts(r, &needs, sweep);
    needs.vars = constants_in(r, needs.vars);
    return needs;
}

static struct expr *far_end(struct region *r, const struct finding *finding)
{
    const enum type type = finding->own->type;
    return expr_index(r, finding->op == OP_MIN ? type_max(type) : type_min(type));
}

static void emit_structure(struct emitter *e, const struct survey *survey,
                           const struct needs *needs)
{
    line(e, "struct %P_survey%d {", survey->number);
    line(e, "const struct c2cuda_runtime *runtime;");
    line(e, "int has_failed;");
    FOR_EACH_ITEM (struct var, var, needs->vars)
        line(e, "%s %V;", type_name(var->type), var);
    FOR_EACH_ITEM (struct array, array, needs->arrays)
        line(e, "%s %s%A;", element_type(e, array), stars(array), array);
    FOR_EACH_ITEM (struct finding, finding, survey->findings)
        line(e, "long %V;", finding->value);
    line(e, "};");
    line(e, "");
}

static void emit_sweep(struct emitter *e, const struct survey *survey, const struct needs *needs,
                       int number, bool is_wide)
{
    line(e, "%sSWEEP void %P_sweep%d_%d%s(void *data, long %V, long %V)",
         is_wide ? "FOR_AVX2 " : "", survey->number, number, is_wide ? "_avx2" : "",
         survey->first_part, survey->last_part);
    line(e, "{");
    line(e, "struct %P_survey%d *const environment = data;", survey->number);
    emit_unpacking(e, needs->vars);
    FOR_EACH_ITEM (struct array, array, needs->arrays) {
        line(e, "%s %sconst %A = environment->%A;", element_type(e, array), stars(array), array,
             array);
        line(e, "struct window %Awindow[%d] = {0};", array, array->table_depth + 1);
    }
    FOR_EACH_ITEM (struct finding, finding, survey->findings)
        line(e, "%s %V = %E;", type_name(finding->own->type), finding->own, far_end(e->r, finding));
    if (survey->is_serial)
        line(e, "%V = %d;", survey->last_part, SURVEY_PARTS - 1);
    e->labels = (struct list){0};
    emit_stmts(e, survey->sweeps.items[number]);
    FOR_EACH_ITEM (struct finding, finding, survey->findings)
        line(e, "report(%s, environment->%V, %V);", finding->op == OP_MIN ? "<" : ">",
             finding->value, finding->own);
    line(e, "}");
    line(e, "");
}

/* The baseline of x86-64 has no least or greatest of vectors of ints.  Vectors wider than those of
   AVX2 would only wait for memory, and a table's sweeps have none. */
static bool has_sweeps(const struct region *r, const struct survey *survey, bool is_wide)
{
    const bool gains = r->options.is_x86 && !survey->table;
    return is_wide ? gains : !gains || r->options.least_isa == C2CUDA_ISA_BASELINE;
}

void emit_sweeps(struct emitter *e)
{
    e->dialect = DIALECT_ENTRY;
    FOR_EACH_ITEM (struct survey, survey, e->r->analysis->surveys) {
        const struct needs needs = survey_needs(e->r, survey);
        emit_structure(e, survey, &needs);
        for (int i = 0; i < survey->sweeps.count; i++)
            for (int is_wide = 0; is_wide < 2; is_wide++)
                if (has_sweeps(e->r, survey, is_wide))
                    emit_sweep(e, survey, &needs, i, is_wide);
    }
}

static void emit_setup(struct emitter *e, const struct survey *survey, struct needs needs)
{
    line(e, "struct %P_survey%d survey%d = {", survey->number, survey->number);
    line(e, ".runtime = runtime,");
    FOR_EACH_ITEM (struct var, var, needs.vars)
        line(e, ".%V = %V,", var, var);
    FOR_EACH_ITEM (struct array, array, needs.arrays) {
        if (array == survey->table)
            line(e, ".%A = new_table(%E, %d),", array, array->length, array->unit);
        else
            line(e, ".%A = (void *)(%E),", array, array->base);
    }
    FOR_EACH_ITEM (struct finding, finding, survey->findings)
        line(e, ".%V = %E,", finding->value, far_end(e->r, finding));
    line(e, "};");
}

static void emit_with_range(struct emitter *e, const char *format, const struct array *array)
{
    const struct span span = array->footprint->touched;
    line(e, format, array->base, span.begin, span.end, span.begin);
}

/* Have a device give back what SURVEY reads and no more, as far as that can be told yet. */
static void emit_fetches(struct emitter *e, const struct survey *survey, struct list arrays)
{
    FOR_EACH_ITEM (struct array, array, arrays) {
        if (!array->footprint)
            continue;
        if (!array->table_depth && is_known_before(array, survey->number)) {
            emit_with_range(e, "will(READ, (%E) + (%E), (%E) - (%E));", array);
        } else if (array->table_depth || survey_may_run_away(survey)) {
            line(e, "will(READ_ANY, 0, 0);");
        } else {
            line(e, "if (is_stale(%E, 1))", array->base);
            line(e, "    will(READ_ANY, 0, 0);");
        }
    }
}

void emit_freshness_check(struct emitter *e, const struct survey *survey)
{
    const struct list arrays = survey_needs(e->r, survey).arrays;
    FOR_EACH_ITEM (struct array, array, arrays) {
        if (array->table_depth || !array->footprint || is_known_before(array, survey->number))
            continue;
        emit_with_range(e, "if (is_stale((%E) + (%E), (%E) - (%E)))", array);
        line(e, "    return will(READ_ANY, 0, 0), %P(slots, stay);");
    }
}

static const char *sweep_to_run(const struct emitter *e, const struct survey *survey, int number)
{
    const struct region *r = e->r;
    const char *name = arena_printf(r->arena, "%s_sweep%d_%d", e->prefix, survey->number, number);
    if (!has_sweeps(r, survey, true))
        return name;
    return arena_printf(r->arena, has_sweeps(r, survey, false) ? "widest(%s)" : "%s_avx2", name);
}

void emit_survey(struct emitter *e, const struct survey *survey, struct needs needs)
{
    const int number = survey->number;
    emit_fetches(e, survey, needs.arrays);
    emit_setup(e, survey, needs);
    if (survey->table) {
        line(e, "if (!survey%d.%A)", number, survey->table);
        line(e, "    return give_up(&%P_region, \"there is no memory to check its subscripts\");");
    }
    for (int i = 0; i < survey->sweeps.count; i++)
        line(e, "sweep(%s, survey%d, %d, %E);", sweep_to_run(e, survey, i), number,
             survey->is_serial ? 1 : SURVEY_PARTS, survey->work);
    if (survey->table)
        line(e, "runtime->release(survey%d.%A);", number, survey->table);
    line(e, "if (survey%d.has_failed)", number);
    line(e, "    return give_up(&%P_region, %Q);", survey->failure);
    FOR_EACH_ITEM (struct finding, finding, survey->findings)
        line(e, "const long %V = survey%d.%V;", finding->value, number, finding->value);
}
