/* arrays.c: how an entry describes its arrays to the runtime. */
#include "passes/analysis/footprint.h"
#include "passes/analysis/model.h"
#include "passes/emit/emit.h"

bool is_given_to_runtime(const struct array *array)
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

static void emit_subscripts(struct emitter *e, const char *name, const struct extent *extent,
                            int rank)
{
    if (!extent)
        line(e, ".%s[0] = {0, -1},", name);
    for (int d = 0; extent && d < rank; d++)
        line(e, ".%s[%d] = {%E, %E},", name, d, extent->low[d], extent->high[d]);
}

static void emit_shape(struct emitter *e, const struct array *array)
{
    const struct footprint *f = array->footprint;
    line(e, ".shape = &(const struct c2cuda_shape){");
    line(e, ".rank = %d,", array->rank);
    for (int d = array->table_depth; d < array->rank; d++)
        line(e, ".stride[%d] = %E,", d, expr_times(e->r, f->strides[d], array->unit));
    emit_subscripts(e, "touched", f->touched_extent, array->rank);
    emit_subscripts(e, "needed", f->needed_extent, array->rank);
    emit_subscripts(e, "written", f->written_extent, array->rank);
    for (int c = 0; c < C2CUDA_MAX_CUTS; c++)
        if (f->cuts[c].scale)
            line(e, ".cuts[%d] = {%d, %ld, %E, %E},", c, f->cuts[c].dimension,
                 (long)f->cuts[c].scale, f->cuts[c].low, f->cuts[c].high);
    if (f->pitch)
        line(e, ".pitch = &environment.%V,", f->pitch);
    line(e, "},");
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

void emit_arrays(struct emitter *e, bool has_device)
{
    FOR_EACH_ITEM (struct array, array, e->r->analysis->arrays) {
        if (!array->footprint)
            continue;
        if (array->must_be_mapped)
            emit_mapping_check(e, array);
        if (has_row_list(array))
            emit_row_list(e, array);
        const struct span span = array->footprint->touched;
        if (array->is_passed_by_value)
            line(e, "will(READ, (char *)(%E) + (%E), (%E) - (%E));", array->base, span.begin,
                 span.end, span.begin);
    }
    line(e, "const struct c2cuda_array arrays[] = {");
    FOR_EACH_ITEM (struct array, array, e->r->analysis->arrays) {
        if (!is_given_to_runtime(array))
            continue;
        line(e, "{");
        if (array->kind == ARRAY_MEMORY)
            emit_memory_array(e, array);
        else
            (array->kind == ARRAY_SCALAR ? emit_scalar_array : emit_device_array)(e, array);
        if (has_device && array->footprint && shape_matters(array))
            emit_shape(e, array);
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
