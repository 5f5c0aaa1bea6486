/* entry.c: the function that the rewritten program calls.

   It computes the region's constants, tests the assumptions, describes the arrays and hands the
   call to the runtime.  Until then it changes nothing. */
#include "passes/analysis/footprint.h"
#include "passes/analysis/model.h"
#include "passes/emit/emit.h"

/* A launch costs about as much as this many operations, even on one thread. */
enum {
    LAUNCH_WORK = 400
};

static bool is_given_to_runtime(const struct array *array)
{
    return array_is_shared(array) && array->kind != ARRAY_PARTS && array->kind != ARRAY_COPIES;
}

int array_number(const struct region *r, const struct array *array)
{
    int number = 0;
    FOR_EACH_ITEM (struct array, other, r->analysis->arrays) {
        if (other == array)
            break;
        number += is_given_to_runtime(other);
    }
    return number;
}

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

static struct list environment_constants(struct region *r, bool has_device)
{
    struct list constants = {0};
    add_plan_constants(r, &constants, r->cpu_plan);
    add_plan_constants(r, &constants, has_device ? r->gpu_plan : NULL);
    return constants;
}

static void emit_outer_fields(struct emitter *e, const struct plan *plan)
{
    if (!plan)
        return;
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels)
        for (int k = 0; k < kernel->outer.count && !kernel->next; k++)
            line(e, "long %V;", kernel->outer.items[k]);
}

void emit_environment(struct emitter *e, bool has_device)
{
    struct region *r = e->r;
    line(e, "struct %P_environment {");
    line(e, "struct c2cuda_call *call;");
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        if (array->kind == ARRAY_MEMORY || array->kind == ARRAY_COPIES)
            line(e, "%s %s%A;", element_type(array), stars(e, array), array);
        else if (array_is_shared(array) && array->kind != ARRAY_DEVICE_PARTS)
            line(e, "%s %A[%E];", element_type(array), array,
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

static bool is_real(const struct expr *e, const void *data)
{
    (void)data;
    return type_is_float(e->type);
}

static bool lists_rows(const struct region *r)
{
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (has_row_list(array))
            return true;
    return false;
}

static unsigned region_flags(struct region *r)
{
    bool has_reals = false;
    FOR_EACH_STMT (s, r->body)
        has_reals |= stmt_any_expr(s, is_real, NULL);
    return (r->options.fast_math ? C2CUDA_REGION_FAST_MATH : 0) |
           (lists_rows(r) ? C2CUDA_REGION_BORROWS : 0) | (has_reals ? 0 : C2CUDA_REGION_NO_FLOATS) |
           (errno_use(r) == ERRNO_UNUSED ? 0 : C2CUDA_REGION_RAISES_ERRORS);
}

static void emit_descriptor(struct emitter *e, const char *image, const char *why_no_image)
{
    struct region *r = e->r;
    line(e, "static struct c2cuda_region %P_region = {");
    line(e, ".version = C2CUDA_ABI_VERSION,");
    line(e, ".file = %Q, .line = %d, .function = %Q,", r->location.file ? r->location.file : "",
         r->location.line, r->function);
    line(e, ".flags = %d, .preferred = %d,", (int)region_flags(r), (int)r->options.preferred);
    if (e->output.words)
        line(e, ".output = {%d, %d, %P_perform},", e->output.order, e->output.words);
    if (r->cpu_plan)
        line(e, ".on_cpu = %P_on_cpu,");
    if (image) {
        line(e, ".on_device = %P_on_device, .cuda_image = %s,", image);
        line(e, ".kernel_count = %d, .kernel_names = %P_kernel_names,", r->gpu_plan->kernels.count);
    } else {
        line(e, ".why_no_device = %Q,", why_no_image);
    }
    line(e, "};");
    line(e, "");
}

/* Constants are defined just before they are first needed, so a small call leaves early. */
struct entry {
    struct emitter *e;
    bool *is_defined; /* By variable. */
};

static void define_operands(struct entry *entry, struct expr *e);

static const struct cell *cell_of(const struct region *r, const struct var *initial)
{
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        if (cell->initial == initial)
            return cell;
    return NULL;
}

static void define_var(struct entry *entry, struct var *var);

static void run_survey(struct entry *entry, const struct survey *survey)
{
    const struct needs needs = survey_needs(entry->e->r, survey);
    FOR_EACH_ITEM (struct var, var, needs.vars)
        define_var(entry, var);
    FOR_EACH_ITEM (struct array, array, needs.arrays)
        define_operands(entry, array == survey->table ? array->length : array->base);
    define_operands(entry, survey->work);
    emit_survey(entry->e, survey);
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

    if (var->survey) {
        run_survey(entry, var->survey);
        return;
    }

    define_operands(entry, var->definition);
    const struct cell *cell = cell_of(entry->e->r, var);
    if (!cell) {
        line(entry->e, "const %s %V = %E;", type, var, var->definition);
        return;
    }
    line(entry->e, "will(READ, %E, sizeof(%s));", cell->address, type);
    line(entry->e,
         cell->is_mapped ? "const %s %V = *(%s *)(%E);" : "const %s %V = if_readable(%s, %E);",
         type, var, type, cell->address);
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
}

static void emit_memory_array(struct emitter *e, const struct array *array)
{
    const struct footprint *f = array->footprint;
    line(e,
         has_row_list(array) ? ".name = %Q, .base = (char *)%Alist.rows,"
                             : ".name = %Q, .base = (char *)environment.%A,",
         array->name, array);
    line(e, ".flags = 0%s%s%s,", f->is_unsure ? " | C2CUDA_ARRAY_UNSURE" : "",
         f->is_masked ? " | C2CUDA_ARRAY_MASKED" : "",
         array->table_depth ? " | C2CUDA_ARRAY_ROWS" : "");
    line(e, ".alignment = %d, .grain = %d,", f->alignment, array->unit);
    if (has_row_list(array))
        line(e, ".rows = {0, %Alist.count - 1},", array);
    else if (array->table_depth)
        line(e, ".rows = {%E, %E},", f->first_entry[0], f->last_entry[0]);
    line(e, ".touched = {%E, %E},", f->touched.begin, f->touched.end);
    line(e, ".written = {%E, %E},", f->written.begin, f->written.end);
    line(e, ".needed = {%E, %E},", f->needed.begin, f->needed.end);
    if (!f->start)
        return;
    const int first = array->table_depth;
    line(e, ".stored.start = %E, .stored.run = %E, .stored.rank = %d,", f->start, f->run,
         array->rank - 1 - first);
    for (int d = first; d < array->rank - 1; d++)
        line(e, ".stored.count[%d] = %E, .stored.stride[%d] = %E,", d - first, f->count[d],
             d - first, f->stride[d]);
}

static void emit_scalar_array(struct emitter *e, const struct array *array)
{
    const int size = array->unit, kept = var_is_result(array->var) ? size : 0;
    line(e, ".name = %Q, .base = (char *)environment.%A,", array->name, array);
    line(e, ".flags = C2CUDA_ARRAY_APART, .alignment = %d, .grain = %d,", size, size);
    line(e, ".touched = {0, %d}, .needed = {0, %d}, .written = {0, %d}, .stored.run = %d,", size,
         size, kept, kept);
}

static void emit_device_array(struct emitter *e, const struct array *array)
{
    line(e, ".name = %Q, .flags = C2CUDA_ARRAY_APART,", array->name);
    line(e, ".alignment = %d, .grain = %d, .touched = {0, %d * (%E)},", array->unit, array->unit,
         array->unit, array->length);
}

/* The tables that the list of the rows of ARRAY was made from. */
static void emit_listed_tables(struct emitter *e, const struct array *array)
{
    const struct footprint *f = array->footprint;
    line(e, "{");
    line(e, ".name = %Q, .base = (char *)environment.%A,", array->name, array);
    line(e, ".flags = C2CUDA_ARRAY_ENTRY_ONLY | C2CUDA_ARRAY_ROWS | C2CUDA_ARRAY_UNSURE,");
    line(e, ".rows = {%E, %E},", f->first_entry[0], f->last_entry[0]);
    line(e, ".touched = {(%E) * sizeof(void *), (%E + 1) * sizeof(void *)},", f->first_entry[1],
         f->last_entry[1]);
    line(e, "},");
}

static void emit_arrays(struct emitter *e)
{
    line(e, "const struct c2cuda_array arrays[] = {");
    FOR_EACH_ITEM (struct array, array, e->r->analysis->arrays) {
        if (!is_given_to_runtime(array))
            continue;
        line(e, "{");
        if (array->kind == ARRAY_MEMORY)
            emit_memory_array(e, array);
        else
            (array->kind == ARRAY_SCALAR ? emit_scalar_array : emit_device_array)(e, array);
        line(e, "},");
    }
    FOR_EACH_ITEM (struct array, array, e->r->analysis->arrays)
        if (array->table_depth > 1)
            emit_listed_tables(e, array);
    FOR_EACH_ITEM (struct cell, cell, e->r->cells) {
        const int size = type_size(cell->initial->type);
        line(e, "{");
        line(e, ".name = %Q, .base = (char *)(%E),", cell->initial->name, cell->address);
        line(e, ".flags = C2CUDA_ARRAY_ENTRY_ONLY, .touched = {0, %d}, .written = {0, %d},", size,
             cell->current ? size : 0);
        line(e, "},");
    }
    line(e, "};");
}

static void emit_row_list(struct emitter *e, const struct array *array)
{
    const struct footprint *f = array->footprint;
    line(e, "will(READ_ANY, 0, 0);");
    if (array->member)
        line(e, "ROW_LIST %Alist = list_members(runtime, (void **)(%E) + %ld, %ld, %E, %E);", array,
             array->base, (long)array->first_entry, (long)array->entry_step, f->first_entry[0],
             f->last_entry[0]);
    else
        line(e, "ROW_LIST %Alist = list_rows(runtime, (void *)(%E), %E, %E, %E, %E);", array,
             array->base, f->first_entry[0], f->last_entry[0], f->first_entry[1], f->last_entry[1]);
    line(e, "if (!%Alist.rows)", array);
    line(e, "    return give_up(&%P_region, %Q);",
         arena_printf(e->r->arena, "'%s' has too many rows to list", array->name));
}

static void emit_mapping_check(struct emitter *e, const struct array *array)
{
    const struct span span = array->footprint->touched;
    line(e, "if (!runtime->readable((char *)(%E) + (%E), (%E) - (%E)))", array->base, span.begin,
         span.end, span.begin);
    line(e, "    return give_up(&%P_region, %Q);",
         arena_printf(e->r->arena, "'%s' is shorter than the loop", array->name));
}

static void emit_setup(struct entry *entry, bool has_device)
{
    struct emitter *e = entry->e;
    struct region *r = e->r;
    FOR_EACH_ITEM (struct cell, cell, r->cells)
        define_var(entry, cell->initial);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        define_array_operands(entry, array);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays) {
        if (array->must_be_mapped && array->footprint)
            emit_mapping_check(e, array);
        if (has_row_list(array))
            emit_row_list(e, array);
    }
    define_operands(entry, r->records);
    if (has_device)
        define_operands(entry, r->gpu_plan->launches);
    const struct list constants = environment_constants(r, has_device);
    FOR_EACH_ITEM (struct var, var, constants)
        define_var(entry, var);

    line(e, "struct %P_environment environment = {");
    FOR_EACH_ITEM (struct var, var, constants)
        line(e, ".%V = %V,", var, var);
    FOR_EACH_ITEM (struct array, array, r->analysis->arrays)
        if (array->footprint)
            line(e, ".%A = (void *)(%E),", array, array->base);
    line(e, "};");
    emit_arrays(e);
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

static void emit_checks(struct entry *entry)
{
    struct emitter *e = entry->e;
    struct region *r = e->r;
    define_operands(entry, r->work);
    line(e, "const double work = %E;", r->work);
    if (r->options.preferred == C2CUDA_TARGET_AUTO) {
        struct expr *launches = r->cpu_plan ? r->cpu_plan->launches : expr_real(r, TYPE_F64, 0);
        define_operands(entry, launches);
        line(e, "if (!is_held() && (work < runtime->least_work ||");
        line(e, "    (runtime->least_work > 0 && work < %d * (%E))))", LAUNCH_WORK, launches);
        line(e, "    return 0;");
    }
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

void emit_entry(struct emitter *e, const char *image, const char *why_no_image)
{
    struct region *r = e->r;
    struct entry entry = {e, NEW_ARRAY(r->arena, bool, r->vars.count)};
    emit_descriptor(e, image, why_no_image);

    e->dialect = DIALECT_ENTRY;
    emit_location(e, r->location);
    line(e, "ENTRY int %P(char *slots, struct c2cuda_stay *stay)");
    line(e, "{");
    line(e, "const struct c2cuda_runtime *const runtime = C2CUDA_LOCAL(runtime)();");
    line(e, "unsigned long readable_page = 1;");
    line(e, "if (!runtime)");
    line(e, "    return 0;");
    emit_checks(&entry);
    emit_setup(&entry, image != NULL);
    line(e, "struct c2cuda_call call = {");
    line(e, ".runtime = runtime, .region = &%P_region, .environment = &environment,");
    line(e, ".array_count = sizeof arrays / sizeof *arrays, .arrays = arrays,");
    line(e, ".environment_size = sizeof environment, .stay = stay,");
    line(e, ".work = work, .forked = C2CUDA_LOCAL(forked),");
    emit_scratch_size(e);
    if (e->output.words)
        line(e, ".records = %E,", r->records);
    if (image)
        line(e, ".launches = %E,", r->gpu_plan->launches);
    line(e, "};");
    line(e, "environment.call = &call;");
    line(e, "if (!runtime->run(&call))");
    line(e, "    return 0;");
    emit_results(e);
    line(e, "return 1;");
    line(e, "}");
    line(e, "");
}
