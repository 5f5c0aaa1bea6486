/* entry.c: the function that the rewritten program calls.

   It computes the region's constants, tests the assumptions, describes the arrays and hands the
   call to the runtime.  Until then it changes nothing. */
#include "passes/analysis/footprint.h"
#include "passes/emit/emit.h"
#include "passes/emit/script.h"
#include "passes/gpu/slabs.h"

static bool lists_rows(const struct region *r)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (has_row_list(array))
            return true;
    return false;
}

static bool raises_errors(struct region *r)
{
    for (int i = 0; r->gpu_plan && i < r->gpu_plan->kernels.count; i++)
        if (kernel_needs(r, r->gpu_plan->kernels.items[i]).sets_errno)
            return true;
    return errno_use(r) != ERRNO_UNUSED;
}

static unsigned region_flags(struct region *r)
{
    return (r->options.fast_math ? C2CUDA_REGION_FAST_MATH : 0) |
           (lists_rows(r) ? C2CUDA_REGION_BORROWS : 0) |
           (r->options.block[0] ? C2CUDA_REGION_OWN_BLOCKS : 0) | r->appraisal.flags |
           (raises_errors(r) ? C2CUDA_REGION_RAISES_ERRORS : 0);
}

static void emit_device_fields(struct emitter *e, const struct device_code *code)
{
    line(e, ".on_device = %P_on_device,");
    line(e, ".kernel_count = %d, .kernel_names = %P_kernel_names,", e->r->gpu_plan->kernels.count);
    if (code->cuda)
        line(e, ".cuda_image = %s,", code->cuda);
    if (!code->opencl)
        return;
    const struct c2cuda_capacity needed = capacity_needed(e->r);
    line(e, ".opencl_source = %s, .opencl_needs = {%d, %d, %d, %d},", code->opencl,
         (int)needed.features, needed.local_bytes, needed.threads, needed.parameter_bytes);
}

static void emit_descriptor(struct emitter *e, const struct device_code *code)
{
    struct region *r = e->r;
    line(e, "static struct c2cuda_region %P_region = {");
    line(e, ".version = C2CUDA_ABI_VERSION,");
    line(e, ".file = %Q, .line = %d, .function = %Q,", r->location.name ? r->location.name : "",
         r->location.line, r->function);
    line(e, ".flags = %d, .preferred = %d,", (int)region_flags(r), (int)r->options.preferred);
    line(e, ".least_work = %d,", r->appraisal.least_work);
    if (e->output.words)
        line(e, ".output = {%d, %d, %P_perform},", e->output.order, e->output.words);
    if (r->cpu_plan)
        line(e, ".on_cpu = %P_on_cpu,");
    if (has_kernels(code))
        emit_device_fields(e, code);
    if (!code->cuda)
        line(e, ".why_no_device = %Q,", code->why_absent);
    line(e, "};");
    line(e, "LIMIT %P_limit;");
    line(e, "");
}

/* Constants are defined just before they are first needed, so a small call leaves early. */
struct entry {
    struct emitter *e;
    bool *is_defined; /* By variable. */
    bool has_runtime;
};

/* Load the runtime as late as can be, but before the first thing that could trap. */
static void need_runtime(struct entry *entry)
{
    struct emitter *e = entry->e;
    if (entry->has_runtime)
        return;
    entry->has_runtime = true;
    line(e, "if (!(runtime = C2CUDA_LOCAL(runtime)()))");
    line(e, "    return 0;");
    line(e, "if (runtime->may_trap(&%P_region))");
    line(e, "    return give_up(&%P_region, \"floating-point traps are enabled\");");
}

/* Does E draw an integer from a real number?  An estimate of work never does, by itself. */
static bool reads_real(const struct expr *e, const void *data)
{
    if (e->op == OP_VAR)
        return e->var->definition && expr_any(e->var->definition, reads_real, data);
    return e->arity && !expr_is_real(e, data) && expr_is_real(e->args[0], data);
}

static void define_operands(struct entry *entry, struct expr *e);

static void define_var(struct entry *entry, struct var *var);

static void run_survey(struct entry *entry, const struct survey *survey)
{
    const struct needs needs = survey_needs(entry->e->r, survey);
    FOR_EACH_ITEM (struct var, var, needs.vars)
        define_var(entry, var);
    FOR_EACH_ITEM (struct array, array, needs.arrays) {
        define_operands(entry, array == survey->table ? array->length : array->base);
        if (array->footprint && is_known_before(array, survey->number)) {
            define_operands(entry, array->footprint->touched.begin);
            define_operands(entry, array->footprint->touched.end);
        }
    }
    define_operands(entry, survey->work);
    emit_survey(entry->e, survey, needs);
    FOR_EACH_ITEM (struct finding, finding, survey->findings)
        entry->is_defined[finding->value->id] = true;
}

static void define(struct expr *use, void *data)
{
    struct entry *entry = data;
    struct var *var = use->var;
    if (!var || !var_is_constant(var) || entry->is_defined[var->id])
        return;
    entry->is_defined[var->id] = true;
    const char *type = type_name(var->type);
    if (var->kind == VAR_INPUT) {
        line(entry->e, "const %s %V = slot(%s, %d);", type, var, type, var->slot);
        return;
    }

    if (var == entry->e->r->analysis->threads) {
        need_runtime(entry);
        line(entry->e, "const long %V = runtime->threads;", var);
        return;
    }
    if (var->survey) {
        need_runtime(entry);
        run_survey(entry, var->survey);
        return;
    }

    define_operands(entry, var->definition);
    const struct cell *cell = region_cell(entry->e->r, var);
    if (!cell) {
        line(entry->e, "const %s %V = %E;", type, var, var->definition);
        return;
    }
    define_operands(entry, cell->read_if);
    line(entry->e, "will(READ, %E, sizeof(%s));", cell->address, type);
    if (cell->is_mapped)
        line(entry->e, "const %s %V = mapped(%s, %E);", type, var, type, cell->address);
    else
        line(entry->e, "const %s %V = if_readable(%E, %s, %E);", type, var,
             cell->read_if ? cell->read_if : expr_index(entry->e->r, 0), type, cell->address);
}

static void define_operands(struct entry *entry, struct expr *e)
{
    if (e)
        expr_visit(e, define, entry);
}

static void define_var(struct entry *entry, struct var *var)
{
    define(expr_var(entry->e->r, var), entry);
}

static void define_array_operands(struct entry *entry, const struct array *array)
{
    const struct footprint *f = array->footprint;
    define_operands(entry, array->length);
    if (!f)
        return;
    struct expr *const exprs[] = {array->base,      f->touched.begin, f->touched.end,
                                  f->written.begin, f->written.end,   f->needed.begin,
                                  f->needed.end,    f->start,         f->run};
    for (size_t i = 0; i < COUNT(exprs); i++)
        define_operands(entry, exprs[i]);
    for (int level = 0; level < array->table_depth; level++) {
        define_operands(entry, f->first_entry[level]);
        define_operands(entry, f->last_entry[level]);
    }
    for (int d = 0; d < array->rank; d++) {
        define_operands(entry, f->count[d]);
        define_operands(entry, f->stride[d]);
    }
    const struct list pitches = pitch_operands(entry->e->r, array);
    FOR_EACH_ITEM (struct expr, operand, pitches)
        define_operands(entry, operand);
}

static void define_shape_operands(struct entry *entry, const struct array *array)
{
    const struct footprint *f = array->footprint;
    const struct extent *const extents[] = {f->touched_extent, f->needed_extent, f->written_extent};
    for (int d = 0; d < array->rank; d++) {
        define_operands(entry, f->strides[d]);
        for (size_t i = 0; i < COUNT(extents); i++) {
            define_operands(entry, extents[i] ? extents[i]->low[d] : NULL);
            define_operands(entry, extents[i] ? extents[i]->high[d] : NULL);
        }
    }
    for (int c = 0; c < C2CUDA_MAX_CUTS; c++) {
        define_operands(entry, f->cuts[c].low);
        define_operands(entry, f->cuts[c].high);
    }
}

static void define_device_operands(struct entry *entry)
{
    const struct region *r = entry->e->r;
    const struct slabs *slabs = r->gpu_plan->slabs;
    define_operands(entry, r->gpu_plan->launches);
    define_operands(entry, r->appraisal.chain);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->footprint && shape_matters(array))
            define_shape_operands(entry, array);
    for (int c = 0; slabs && c < slabs->rank; c++) {
        define_operands(entry, slabs->first[c]);
        define_operands(entry, slabs->last[c]);
    }
}

static void emit_setup(struct entry *entry, bool has_device)
{
    struct emitter *e = entry->e;
    struct region *r = e->r;
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        define_var(entry, cell->initial);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        define_array_operands(entry, array);
    FOR_EACH_ITEM (struct survey, survey, r->analysis->surveys)
        emit_freshness_check(e, survey);
    define_operands(entry, r->records);
    if (has_device)
        define_device_operands(entry);
    const struct list constants = environment_constants(r, has_device);
    FOR_EACH_ITEM (struct var, var, constants)
        define_var(entry, var);

    line(e, "struct %P_environment environment = {");
    if (e->output.words)
        line(e, ".failure = __LONG_MAX__,");
    FOR_EACH_ITEM (struct var, var, constants)
        line(e, ".%V = %V,", var, var);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->footprint)
            line(e, ".%A = (void *)(%E),", array, array->base);
    line(e, "};");
    emit_arrays(e, has_device);
}

static void emit_results(struct emitter *e)
{
    FOR_EACH_VAR (var, e->r)
        if (var->kind == VAR_LOCAL && var->slot >= 0 && var->array)
            line(e, "slot(%s, %d) = environment.%A[0];", type_name(var->type), var->slot,
                 var->array);
    FOR_EACH_ITEM (struct cell, cell, e->r->cells)
        if (cell->current && cell->current->array)
            line(e, "store_if_changed(%s, %E, %V, environment.%A[0]);",
                 type_name(cell->initial->type), cell->address, cell->initial,
                 cell->current->array);
}

static void emit_check(struct entry *entry, const struct assumption *assumption)
{
    struct emitter *e = entry->e;
    if (!assumption->holds && e->r->options.preferred != C2CUDA_TARGET_AUTO)
        return;
    define_operands(entry, assumption->holds);
    define_operands(entry, assumption->overhead);
    if (assumption->holds)
        line(e, "if (%E)", expr_unary(e->r, OP_NOT, assumption->holds));
    else
        line(e, "if (!threads_repay(%E))", assumption->overhead);
    line(e, "    return give_up(&%P_region, %Q);", assumption->reason);
}

/* Under auto, a call for which the variable CONDITION holds takes the original loops. */
static void emit_declining(struct emitter *e, const char *condition, const char *reason)
{
    line(e, "if (%s && runtime->is_choosing)", condition);
    line(e, "    return give_up(&%P_region, %Q);", reason);
}

/* A call that would not gain takes the original loops, as a rule without loading anything. */
static void emit_cost_test(struct entry *entry, bool has_device)
{
    struct emitter *e = entry->e;
    struct region *r = e->r;
    line(e, "const bool is_small = !is_held() && work < least_work(%P_region);");
    line(e, "if (is_small && C2CUDA_LOCAL(may_skip)())");
    line(e, "    return skip_below(%P_limit, %d);", r->appraisal.least_length);
    if (r->cpu_plan) {
        define_operands(entry, r->cpu_plan->is_futile);
        line(e, "const bool is_futile = !is_held() && (%E);", r->cpu_plan->is_futile);
        line(e, "if (is_futile && C2CUDA_LOCAL(may_skip)())");
        line(e, "    return 0;");
    }
    if (r->appraisal.flags & C2CUDA_REGION_SAME_ON_CPU &&
        !(r->appraisal.flags & C2CUDA_REGION_GUESSED) && !entry->has_runtime) {
        line(e, "if (!stay && C2CUDA_LOCAL(may_skip)() && C2CUDA_LOCAL(is_too_early)(work / %d))",
             r->appraisal.original_speed);
        line(e, "    return 0;");
    }
    need_runtime(entry);
    emit_declining(e, "is_small", "the call has too little work to gain");
    if (r->cpu_plan)
        emit_declining(e, "is_futile", "the parallel loops are too short to gain");

    struct expr *launches = has_device ? r->gpu_plan->launches : expr_real(r, TYPE_F64, 0);
    define_operands(entry, launches);
    line(e, "const char *objection =");
    line(e, "    runtime->is_choosing ? runtime->consider(&%P_region, stay, work, %E) : 0;",
         launches);
    line(e, "if (objection)");
    line(e, "    return give_up(&%P_region, objection);");
}

static void emit_checks(struct entry *entry, bool has_device)
{
    struct emitter *e = entry->e;
    struct region *r = e->r;
    if (expr_any(r->work, reads_real, NULL))
        need_runtime(entry);
    define_operands(entry, r->work);
    line(e, "const double work = %E;", r->work);
    if (r->options.preferred == C2CUDA_TARGET_AUTO)
        emit_cost_test(entry, has_device);
    need_runtime(entry);
    /* Calls from the start of the region, in their order, whether or not they are used. */
    FOR_EACH_ITEM (struct var, var, r->derived)
        if (expr_sets_errno(r, var->definition))
            define_var(entry, var);
    /* A survey counts on all that can be tested without it. */
    for (int surveys = 0; surveys <= r->analysis->surveys.count; surveys++)
        FOR_EACH_ITEM (struct assumption, assumption, r->analysis->assumptions)
            if (last_survey_in(assumption->holds ? assumption->holds : assumption->overhead) ==
                surveys)
                emit_check(entry, assumption);
}

static void emit_scratch_size(struct emitter *e)
{
    const char *start = ".scratch_size =";
    FOR_EACH_ITEM (struct array, array, e->r->analysis->arrays) {
        if (array->kind == ARRAY_COPIES) {
            line(e, "%s %d * (%E)", start, array->unit, array->length);
            start = "    +";
        }
    }
    if (*start == ' ')
        line(e, ",");
}

static void emit_device_demands(struct emitter *e)
{
    const struct slabs *slabs = e->r->gpu_plan->slabs;
    line(e, ".launches = %E,", e->r->gpu_plan->launches);
    line(e, ".chain = %E,", e->r->appraisal.chain);
    if (slabs)
        line(e, ".slabs.rank = %d, .slabs.block_points = %ld,", slabs->rank,
             (long)slabs->block_points);
    for (int c = 0; slabs && c < slabs->rank; c++)
        line(e, ".slabs.whole[%d] = {%E, %E}, .slabs.multiple[%d] = %ld,", c, slabs->first[c],
             slabs->last[c], c, (long)slabs->multiple[c]);
}

void emit_entry(struct emitter *e, const struct device_code *code)
{
    struct region *r = e->r;
    struct entry entry = {e, NEW_ARRAY(r->arena, bool, r->vars.count), false};
    emit_descriptor(e, code);

    e->dialect = DIALECT_ENTRY;
    emit_location(e, r->location);
    line(e, "ENTRY int %P(char *slots, struct c2cuda_stay *stay)");
    line(e, "{");
    line(e, "const struct c2cuda_runtime *runtime = is_held() ? C2CUDA_LOCAL(runtime)() : 0;");
    line(e, "unsigned long readable_page = 1, earlier_page = 1;");
    emit_checks(&entry, has_kernels(code));
    emit_setup(&entry, has_kernels(code));
    line(e, "struct c2cuda_call call = {");
    line(e, ".runtime = runtime, .region = &%P_region, .environment = &environment,");
    line(e, ".array_count = sizeof arrays / sizeof *arrays, .arrays = arrays,");
    line(e, ".environment_size = sizeof environment, .stay = stay,");
    line(e, ".work = work, .forked = C2CUDA_LOCAL(forked),");
    emit_scratch_size(e);
    if (e->output.words)
        line(e, ".records = %E,", r->records);
    if (has_kernels(code))
        emit_device_demands(e);
    line(e, "};");
    line(e, "environment.call = &call;");
    emit_run(e);
    line(e, "if (outcome != C2CUDA_DONE)");
    line(e, "    return outcome;");
    emit_results(e);
    line(e, "return C2CUDA_DONE;");
    line(e, "}");
    line(e, "");
    line(e, "FINISH(%P)");
    line(e, "");
}
