/* cuda_code.c: a region's CUDA kernels, and the host function that launches them.

   A kernel's parameters are, in order: the bounds of each axis, its constants, its arrays each
   followed by its mask if it has one, and the word for library errors. */
#include "passes/analysis/footprint.h"
#include "passes/emit/emit.h"

static const char *const axis_names[] = {"x", "y", "z"};

static bool needs_mask(const struct needs *needs, const struct array *array)
{
    return list_find(&needs->stored, array) >= 0 && array->footprint && array->footprint->is_masked;
}

static void emit_parameters(struct emitter *e, const struct kernel *kernel,
                            const struct needs *needs)
{
    const char *separator = "\n    ";
    for (int d = 0; d < kernel->rank; d++, separator = ",\n    ")
        text(e, "%slong %Vfirst, long %Vlast", separator, kernel->axes[d].low, kernel->axes[d].low);
    FOR_EACH_ITEM (struct var, var, needs->vars) {
        text(e, "%s%s %V", separator, type_name(var->type), var);
        separator = ",\n    ";
    }
    FOR_EACH_ITEM (struct array, array, needs->arrays) {
        text(e, "%s%s%s %s__restrict__ %A", separator,
             list_find(&needs->stored, array) < 0 ? "const " : "", element_type(array),
             stars(array), array);
        separator = ",\n    ";
        if (needs_mask(needs, array))
            text(e, ", unsigned char %s__restrict__ %Amask", stars(array), array);
    }
    if (needs->sets_errno)
        text(e, "%sunsigned *errors", separator);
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
    for (int d = kernel->rank - 1; d >= 0; d--) {
        const struct var *counter = kernel->axes[d].low;
        line(e, "for (long %V = %Vfirst + thread(%s); %V <= %Vlast; %V += threads(%s)) {", counter,
             counter, axis_names[d], counter, counter, counter, axis_names[d]);
    }
    emit_stmts(e, kernel->body);
    for (int d = 0; d <= kernel->rank; d++)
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
