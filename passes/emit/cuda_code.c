/* cuda_code.c: a region's CUDA kernels, and the host function that launches them.

   A kernel's parameters are, in order: the bounds of each axis, its constants, its arrays each
   followed by its mask if it has one, the word for library errors, and the log of output. */
#include "passes/analysis/footprint.h"
#include "passes/emit/emit.h"

static bool needs_mask(const struct needs *needs, const struct array *array)
{
    return list_find(&needs->stored, array) >= 0 && array->footprint && array->footprint->is_masked;
}

static bool is_selection(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_SELECT;
}

/* The tests that only keep a thread within the loop bounds have no location. */
static bool is_choice(const struct stmt *s, const void *data)
{
    if (s->kind == STMT_IF && (s->otherwise || s->location.file))
        return true;
    return s->kind == STMT_ASSIGN && stmt_any_expr(s, is_selection, data);
}

static bool is_load_of_stored(const struct expr *e, const void *data)
{
    const struct needs *needs = data;
    return e->access && !e->access->is_store && list_find(&needs->stored, e->access->array) >= 0;
}

static bool loads_stored(const struct stmt *s, const void *needs)
{
    return stmt_any_expr(s, is_load_of_stored, needs);
}

/* nvcc 13 can turn a choice between two loads into one load through the read-only cache, although
   only one of the arrays is read-only.  Without __restrict__ it does not use that cache. */
static const char *qualifier(const struct kernel *kernel, const struct needs *needs)
{
    const bool is_risky =
        stmts_any(kernel->body, is_choice, NULL) && stmts_any(kernel->body, loads_stored, needs);
    return is_risky ? "" : "__restrict__ ";
}

static void emit_parameters(struct emitter *e, const struct kernel *kernel,
                            const struct needs *needs)
{
    const char *separator = "\n    ", *restriction = qualifier(kernel, needs);
    for (int d = 0; d < kernel->rank; d++, separator = ",\n    ")
        text(e, "%slong %Vfirst, long %Vlast", separator, kernel->axes[d].low, kernel->axes[d].low);
    FOR_EACH_ITEM (struct var, var, needs->vars) {
        text(e, "%s%s %V", separator, type_name(var->type), var);
        separator = ",\n    ";
    }
    FOR_EACH_ITEM (struct array, array, needs->arrays) {
        text(e, "%s%s%s %s%s%A", separator, list_find(&needs->stored, array) < 0 ? "const " : "",
             element_type(array), stars(e, array), restriction, array);
        separator = ",\n    ";
        if (needs_mask(needs, array))
            text(e, ", unsigned char %s%s%Amask", stars(e, array), restriction, array);
    }
    if (needs->sets_errno)
        text(e, "%sunsigned *errors", separator);
    if (needs->has_output)
        text(e, "%slong *output", needs->sets_errno ? ",\n    " : separator);
}

static void emit_kernel(struct emitter *e, const struct kernel *kernel)
{
    const struct needs needs = kernel_needs(e->r, kernel);
    e->named = e->names = e->labels = (struct list){0};
    FOR_EACH_ITEM (struct array, array, needs.arrays)
        spelling(e, array, array->name);

    text(e, "extern \"C\" __global__ void %P_kernel%d(", kernel->number);
    emit_parameters(e, kernel, &needs);
    text(e, ")\n");
    line(e, "{");
    FOR_EACH_ITEM (struct array, array, kernel->block_arrays)
        line(e, "__shared__ __align__(16) %s %A[%E];", element_type(array), array, array->length);
    emit_stmts(e, kernel->before);
    if (kernel->before)
        line(e, "__syncthreads();");
    for (int d = kernel->rank - 1; d >= 0; d--) {
        const struct var *counter = kernel->axes[d].low;
        const char *name = d == 0 ? "x" : d == 1 ? "y" : "z";
        emit_unrolling(e, counter->unroll);
        line(e, "for (long %V = %Vfirst + thread(%s); %V <= %Vlast; %V += threads(%s)) {", counter,
             counter, name, counter, counter, counter, name);
    }
    emit_stmts(e, kernel->body);
    for (int d = 0; d < kernel->rank; d++)
        line(e, "}");
    if (kernel->after)
        line(e, "__syncthreads();");
    emit_stmts(e, kernel->after);
    line(e, "}");
    line(e, "");
}

void emit_cuda_kernels(struct emitter *e)
{
    e->dialect = DIALECT_CUDA;
    FOR_EACH_ITEM (struct kernel, kernel, e->r->gpu_plan->kernels)
        emit_kernel(e, kernel);
}

static void emit_arguments(struct emitter *e, const struct kernel *kernel)
{
    const struct needs needs = kernel_needs(e->r, kernel);
    line(e, "const struct c2cuda_argument arguments[] = {");
    for (int d = 0; d < kernel->rank; d++)
        line(e, "by_value(first[%d]), by_value(last[%d]),", d, d);
    FOR_EACH_ITEM (struct var, var, needs.vars)
        line(e, "by_value(environment->%V),", var);
    FOR_EACH_ITEM (struct array, array, needs.arrays) {
        line(e, "{C2CUDA_ARGUMENT_ARRAY, %d},", array_number(e->r, array));
        if (needs_mask(&needs, array))
            line(e, "{C2CUDA_ARGUMENT_MASK, %d},", array_number(e->r, array));
    }
    if (needs.sets_errno)
        line(e, "{C2CUDA_ARGUMENT_ERRORS},");
    if (needs.has_output)
        line(e, "{C2CUDA_ARGUMENT_OUTPUT},");
    line(e, "};");
}

static void emit_launch(struct emitter *e, const struct stmt *launch)
{
    const struct kernel *kernel = launch->kernel;
    long block[3] = {1, 1, 1};
    line(e, "{");
    emit_outer_counters(e, launch);
    emit_unpacking(e, kernel->outer);
    line(e, "long first[3] = {0}, last[3] = {0};");
    for (int d = 0; d < kernel->rank; d++) {
        line(e, "first[%d] = %E;", d, kernel->axes[d].first);
        line(e, "last[%d] = %E;", d, kernel->axes[d].last);
        block[d] = kernel->axes[d].size;
    }
    emit_arguments(e, kernel);
    line(e, "if (!launch_kernel(%d, %ld, %ld, %ld))", kernel->number, block[0], block[1], block[2]);
    line(e, "    return;");
    line(e, "}");
}

void emit_device_driver(struct emitter *e)
{
    const struct plan *plan = e->r->gpu_plan;
    line(e, "static const char *const %P_kernel_names[] = {");
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels)
        line(e, "\"%P_kernel%d\",", kernel->number);
    line(e, "};");
    line(e, "");

    e->dialect = DIALECT_C;
    e->emit_launch = emit_launch;
    emit_driver_start(e, "on_device", plan);
    emit_stmts(e, plan->host);
    line(e, "}");
    line(e, "");
}
