/* cuda_code.c: a region's CUDA kernels.

   A kernel's parameters are, in order: the bounds of each axis, its constants, its arrays each
   followed by its mask if it has one, the word for library errors, and the log of output. */
#include "passes/emit/emit.h"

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

static const char *const axis_names[GRID_RANK] = {"x", "y", "z"};

static void open_axis(struct emitter *e, const struct kernel *kernel, int d)
{
    const struct axis *axis = &kernel->axes[d];
    const struct var *low = axis->low;
    const char *name = axis_names[d];
    if (!kernel->is_blockwise) {
        emit_unrolling(e, low->unroll);
        line(e, "for (long %V = %Vfirst + thread(%s); %V <= %Vlast; %V += threads(%s)) {", low, low,
             name, low, low, low, name);
        return;
    }
    const long size = (long)axis->size;
    line(e, "for (long %V = %Vfirst + block(%s) * %ld; %V <= %Vlast; %V += blocks(%s) * %ld) {",
         low, low, name, size, low, low, low, name, size);
    if (axis->high != low)
        line(e, "const long %V = least(%V + %ld, %Vlast);", axis->high, low, size - 1, low);
}

static void emit_kernel(struct emitter *e, const struct kernel *kernel)
{
    const struct needs needs = kernel_needs(e->r, kernel);
    e->named = e->names = e->labels = (struct list){0};
    FOR_EACH_ITEM (struct array, array, needs.arrays)
        spelling(e, array, array->name);

    text(e, "extern \"C\" __global__ void ");
    if (kernel->is_blockwise)
        text(e, "__launch_bounds__(%d) ", kernel->block[0] * kernel->block[1] * kernel->block[2]);
    text(e, "%P_kernel%d(", kernel->number);
    emit_parameters(e, kernel, &needs);
    text(e, ")\n");
    line(e, "{");
    FOR_EACH_ITEM (struct array, array, kernel->block_arrays)
        line(e, "__shared__ __align__(16) %s %A[%E];", element_type(array), array, array->length);
    for (int d = 0; d < GRID_RANK && kernel->is_blockwise; d++)
        if (kernel->block[d] > 1)
            line(e, "const long %V = place_in_block(%s, %d);", kernel->threads[d], axis_names[d],
                 kernel->block[d]);
    emit_stmts(e, kernel->before);
    if (kernel->before)
        line(e, "__syncthreads();");
    for (int d = kernel->rank - 1; d >= 0; d--)
        open_axis(e, kernel, d);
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
