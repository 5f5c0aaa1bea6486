/* kernels.c: a region's kernels, for CUDA or OpenCL.

   A kernel's parameters are, in order: the bounds of each axis, its constants, its tables, its
   arrays each followed by its mask if it has one, the word for library errors, and the log of
   output. OpenCL takes a pointer as a buffer and an offset, and after a table the buffer of its
   rows and the address that that stands for. */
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
static bool may_restrict(const struct kernel *kernel, const struct needs *needs)
{
    return !stmts_any(kernel->body, is_choice, NULL) ||
           !stmts_any(kernel->body, loads_stored, needs);
}

/* A parameter that points to a device's memory. */
struct pointer {
    const char *name, *type;
    bool is_table, is_stored, is_restricted;
};

static void add_pointer(struct emitter *e, struct list *pointers, struct pointer pointer)
{
    struct pointer *copy = NEW(e->r->arena, struct pointer);
    *copy = pointer;
    list_add(e->r->arena, pointers, copy);
}

static bool is_barrier(const struct stmt *s, const void *data)
{
    (void)data;
    return s->kind == STMT_BARRIER;
}

/* A compiler may move the accesses through a restricted pointer past a barrier. */
static struct list list_pointers(struct emitter *e, const struct kernel *kernel,
                                 const struct needs *needs)
{
    const bool is_restricted = may_restrict(kernel, needs);
    const bool has_barriers = stmts_any(kernel->body, is_barrier, NULL);
    struct list pointers = {0};
    e->cached = (struct list){0};
    FOR_EACH_ITEM (struct array, array, needs->arrays) {
        const bool is_stored = list_find(&needs->stored, array) >= 0;
        struct pointer pointer = {spelling(e, array, array->name), element_type(e, array),
                                  array->table_depth > 0, is_stored,
                                  is_restricted && !(is_stored && has_barriers)};
        add_pointer(e, &pointers, pointer);
        if (e->dialect == DIALECT_CUDA && !is_stored && (!is_restricted || pointer.is_table))
            list_add(e->r->arena, &e->cached, array);
        pointer.name = arena_printf(e->r->arena, "%smask", pointer.name);
        pointer.type = stored_type(e, TYPE_U8);
        if (needs_mask(needs, array))
            add_pointer(e, &pointers, pointer);
    }
    if (needs->sets_errno)
        add_pointer(e, &pointers, (struct pointer){"errors", "unsigned", .is_stored = true});
    if (needs->has_output)
        add_pointer(e, &pointers, (struct pointer){"output", "long", .is_stored = true});
    return pointers;
}

static void emit_pointer(struct emitter *e, const struct pointer *p)
{
    const char *constness = p->is_stored ? "" : "const ";
    if (e->dialect == DIALECT_CUDA) {
        text(e, "%s%s %s%s%s", constness, p->type, p->is_table ? "*const *" : "*",
             p->is_restricted ? "__restrict__ " : "", p->name);
        return;
    }
    if (p->is_table)
        text(e, "const __global char *%sbuffer, long %soffset, ", p->name, p->name);
    text(e, "%s__global char *%s", constness, p->is_restricted ? "restrict " : "");
    text(e, p->is_table ? "%srows, ulong %sorigin" : "%sbuffer, long %soffset", p->name, p->name);
}

static void emit_parameters(struct emitter *e, const struct kernel *kernel, struct list vars,
                            struct list pointers)
{
    const char *separator = "\n    ";
    for (int d = 0; d < kernel->rank; d++, separator = ",\n    ")
        text(e, "%slong %Vfirst, long %Vlast", separator, kernel->axes[d].low, kernel->axes[d].low);
    FOR_EACH_ITEM (struct var, var, vars) {
        text(e, "%s%s %V", separator, stored_type(e, var->type), var);
        separator = ",\n    ";
    }
    FOR_EACH_ITEM (struct table, table, kernel->tables)
        text(e, ",\n    by_value(%K%d_%A) %A", kernel->number, table->copy, table->copy);
    FOR_EACH_ITEM (struct pointer, pointer, pointers) {
        text(e, separator);
        emit_pointer(e, pointer);
        separator = ",\n    ";
    }
}

/* The runtime may shrink a block that is not exact, but never adds to its threads. */
static int most_threads(const struct kernel *kernel)
{
    int threads = 1;
    for (int d = 0; d < (kernel->is_blockwise ? GRID_RANK : kernel->rank); d++)
        threads *= kernel->is_blockwise ? kernel->block[d] : (int)kernel->axes[d].size;
    return threads;
}

/* The plugin looks for the launch bounds right before the name; see relax_launch_bounds. */
static void emit_attributes(struct emitter *e, const struct kernel *kernel)
{
    text(e, e->dialect == DIALECT_CUDA ? "extern \"C\" __global__ void " : "__kernel void ");
    if (e->dialect == DIALECT_CUDA && kernel->rank)
        text(e, "__launch_bounds__(%d) ", most_threads(kernel));
    else if (e->dialect == DIALECT_OPENCL && kernel->is_blockwise)
        text(e, "__attribute__((reqd_work_group_size(%d, %d, %d))) ", kernel->block[0],
             kernel->block[1], kernel->block[2]);
}

/* What CUDA has without asking. */
static void emit_opencl_start(struct emitter *e, const struct kernel *kernel, struct list pointers)
{
    const int lanes = shuffled_lanes(kernel);
    if (lanes)
        line(e, "__local long lanes[%d];", lanes);
    FOR_EACH_ITEM (struct pointer, p, pointers)
        line(e, "find_array(%s%s, %s);", p->is_table || !p->is_stored ? "const " : "",
             p->is_table ? "ulong" : p->type, p->name);
}

static const char *axis_name(int d)
{
    return d == 0 ? "x" : d == 1 ? "y" : "z";
}

static void open_axis(struct emitter *e, const struct kernel *kernel, int d)
{
    const struct axis *axis = &kernel->axes[d];
    const struct var *low = axis->low;
    const char *name = axis_name(d);
    if (!kernel->is_blockwise) {
        emit_unrolling(e, low->unroll ? low->unroll : kernel->is_brief);
        line(e, "for (long %V = %Vfirst + thread(%s); %V <= %Vlast; %V += threads(%s)) {", low, low,
             name, low, low, low, name);
        return;
    }
    const long size = (long)axis->size;
    emit_unrolling(e, kernel->is_brief);
    line(e, "for (long %V = %Vfirst + block(%s) * %ld; %V <= %Vlast; %V += blocks(%s) * %ld) {",
         low, low, name, size, low, low, low, name, size);
    if (axis->high != low)
        line(e, "const long %V = %s%V + %ld, %Vlast);", axis->high,
             generic_start(e, "least", TYPE_I64), low, size - 1, low);
}

void emit_device_kernel(struct emitter *e, const struct kernel *kernel)
{
    const struct needs needs = kernel_needs(e->r, kernel);
    e->named = e->names = e->labels = (struct list){0};
    e->stays_rolled = kernel->is_brief;
    const struct list pointers = list_pointers(e, kernel, &needs);

    FOR_EACH_ITEM (struct table, table, kernel->tables)
        line(e, "struct %K%d_%A { %s at[%E]; };", kernel->number, table->copy,
             element_type(e, table->copy), table->copy->length);
    emit_attributes(e, kernel);
    text(e, "%K%d(", kernel->number);
    emit_parameters(e, kernel, needs.vars, pointers);
    text(e, ")\n");
    line(e, "{");
    if (e->dialect == DIALECT_OPENCL)
        emit_opencl_start(e, kernel, pointers);
    FOR_EACH_ITEM (struct array, array, kernel->block_arrays)
        line(e, "__shared__ __align__(16) %s %A[%E];", element_type(e, array), array,
             array->length);
    for (int d = 0; d < GRID_RANK && kernel->is_blockwise; d++)
        if (kernel->block[d] > 1)
            line(e, "const long %V = place_in_block(%s, %d);", kernel->threads[d], axis_name(d),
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

void emit_kernels(struct emitter *e)
{
    if (e->dialect == DIALECT_OPENCL) {
        const struct c2cuda_capacity needed = capacity_needed(e->r);
        line(e, "#if device_has(%d, %d, %d, %d)", (int)needed.features, needed.local_bytes,
             needed.threads, needed.parameter_bytes);
        line(e, "#pragma OPENCL FP_CONTRACT %s", e->r->options.may_fuse ? "ON" : "OFF");
    }
    FOR_EACH_ITEM (struct kernel, kernel, e->r->gpu_plan->kernels)
        emit_device_kernel(e, kernel);
    if (e->dialect == DIALECT_OPENCL)
        line(e, "#endif\n");
}
