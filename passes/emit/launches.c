/* launches.c: the host function that launches a region's kernels on a device. */
#include "passes/emit/emit.h"
#include "passes/gpu/gpu.h"
#include "passes/gpu/slabs.h"

static void emit_arguments(struct emitter *e, const struct kernel *kernel)
{
    const struct needs needs = kernel_needs(e->r, kernel);
    line(e, "const struct c2cuda_argument arguments[] = {");
    for (int d = 0; d < kernel->rank; d++)
        line(e, "by_value(first[%d]), by_value(last[%d]),", d, d);
    FOR_EACH_ITEM (struct var, var, needs.vars)
        line(e, "by_value(environment->%V),", var);
    FOR_EACH_ITEM (struct table, table, kernel->tables)
        line(e, "table_by_value(%d, %ld, %ld),", array_number(e->r, table->array),
             (long)table->first * table->array->unit,
             (long)table->copy->length->integer * table->array->unit);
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

/* Define "fill", which is null unless KERNEL is one. */
static void emit_fill(struct emitter *e, const struct kernel *kernel)
{
    struct fill fill;
    if (!find_fill(e->r, kernel, &fill)) {
        line(e, "const struct c2cuda_fill *fill = 0;");
        return;
    }
    const struct expr *target = fill.store->target;
    const struct array *array = target->access->array;
    emit_unpacking(e, constants_in(e->r, kernel_needs(e->r, kernel).vars));
    line(e, "struct c2cuda_fill fill[] = {{%d, %d, &(%s){%E}, %E}};", array_number(e->r, array),
         type_size(target->type), type_name(target->type), fill.store->value,
         expr_times(e->r, fill.origin, array->unit));
    for (int d = 0; d < kernel->rank; d++)
        line(e, "fill->start += first[%d] * (fill->stride[%d] = %E);", d, d,
             expr_times(e->r, fill.steps[d], array->unit));
}

static void emit_start(struct emitter *e, const struct kernel *kernel)
{
    long block[GRID_RANK] = {1, 1, 1}, tile[GRID_RANK] = {0};
    for (int d = 0; d < kernel->rank; d++)
        block[d] = kernel->axes[d].size;
    for (int d = 0; d < GRID_RANK && kernel->is_blockwise; d++) {
        tile[d] = block[d];
        block[d] = kernel->block[d];
    }
    emit_fill(e, kernel);
    emit_arguments(e, kernel);
    line(e, "if (!launch_kernel(%d, {%ld, %ld, %ld}, {%ld, %ld, %ld}))", kernel->number, block[0],
         block[1], block[2], tile[0], tile[1], tile[2]);
    line(e, "    return;");
}

static void emit_launch(struct emitter *e, const struct stmt *launch)
{
    const struct kernel *kernel = launch->kernel;
    const struct slabs *slabs = e->r->gpu_plan->slabs;
    line(e, "{");
    emit_outer_counters(e, launch);
    emit_unpacking(e, kernel->outer);
    line(e, "long first[3] = {0}, last[3] = {0};");
    for (int d = 0; d < kernel->rank; d++) {
        line(e, "first[%d] = %E;", d, kernel->axes[d].first);
        line(e, "last[%d] = %E;", d, kernel->axes[d].last);
    }
    for (int c = 0; slabs && c < slabs->rank; c++)
        line(e, "keep_to_slab(%d, %d);", slabs->axes[kernel->number][c], c);
    if (kernel->untiled) {
        const struct axis *axes = kernel->axes;
        line(e, "if (are_tiles_empty(%ld, %ld, %ld)) {", (long)axes[0].size, (long)axes[1].size,
             kernel->rank > 2 ? (long)axes[2].size : 1);
        emit_start(e, kernel->untiled);
        line(e, "} else {");
    }
    emit_start(e, kernel);
    if (kernel->untiled)
        line(e, "}");
    line(e, "}");
}

void emit_device_driver(struct emitter *e)
{
    const struct plan *plan = e->r->gpu_plan;
    line(e, "static const char *const %P_kernel_names[] = {");
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels)
        line(e, "\"%K%d\",", kernel->number);
    line(e, "};");
    line(e, "");

    e->dialect = DIALECT_C;
    e->emit_launch = emit_launch;
    emit_driver_start(e, "on_device", plan);
    emit_stmts(e, plan->host);
    line(e, "}");
    line(e, "");
}
