/* features.c: what a region's kernels need of an OpenCL device. */
#include <string.h>

#include "passes/emit/emit.h"

static bool is_shuffle(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_SHUFFLE;
}

static bool has_shuffle(const struct stmt *s, const void *data)
{
    return stmt_any_expr(s, is_shuffle, data);
}

static int fixed_threads(const struct kernel *kernel)
{
    return kernel->is_blockwise ? kernel->block[0] * kernel->block[1] * kernel->block[2] : 0;
}

int shuffled_lanes(const struct kernel *kernel)
{
    return stmts_any(kernel->body, has_shuffle, NULL) ? fixed_threads(kernel) : 0;
}

static int local_bytes(const struct kernel *kernel)
{
    const int alignment = 16;
    int bytes = shuffled_lanes(kernel) * type_size(TYPE_I64);
    FOR_EACH_ITEM (struct array, array, kernel->block_arrays)
        bytes += ((int)array->length->integer * array->unit + alignment - 1) & -alignment;
    return bytes;
}

/* At most: each scalar counts as a word. */
static int parameter_bytes(struct region *r, const struct kernel *kernel)
{
    const struct needs needs = kernel_needs(r, kernel);
    const int word = type_size(TYPE_I64);
    int words = 2 * (kernel->rank + needs.sets_errno + needs.has_output) + needs.vars.count;
    FOR_EACH_ITEM (struct array, array, needs.arrays)
        words += (array->table_depth ? 4 : 2) * (1 + needs_mask(&needs, array));
    FOR_EACH_ITEM (struct table, table, kernel->tables)
        words += ((int)table->copy->length->integer * table->copy->unit + word - 1) / word;
    return words * word;
}

static void raise_to(int *limit, int value)
{
    *limit = value > *limit ? value : *limit;
}

static void note_operation(struct expr *e, void *data)
{
    unsigned *features = data;
    if (e->type == TYPE_F64)
        *features |= C2CUDA_FEATURE_DOUBLES;
    if (e->type != TYPE_F32)
        return;
    *features |= C2CUDA_FEATURE_SUBNORMALS;
    if (e->op == OP_DIVIDE || (e->function && strcmp(e->function->name, "sqrt") == 0))
        *features |= C2CUDA_FEATURE_EXACT_DIVISION;
}

static void note_atomic(struct stmt *s, void *data)
{
    unsigned *features = data;
    if (s->kind == STMT_ATOMIC && type_size(s->target->type) == type_size(TYPE_I64))
        *features |= C2CUDA_FEATURE_LONG_ATOMICS;
}

struct c2cuda_capacity capacity_needed(struct region *r)
{
    struct c2cuda_capacity needed = {0};
    FOR_EACH_ITEM (struct kernel, kernel, r->gpu_plan->kernels) {
        struct stmt *const parts[] = {kernel->before, kernel->body, kernel->after};
        for (size_t i = 0; i < COUNT(parts); i++) {
            stmts_visit_exprs(parts[i], note_operation, &needed.features);
            stmts_visit(parts[i], note_atomic, &needed.features);
        }
        raise_to(&needed.local_bytes, local_bytes(kernel));
        raise_to(&needed.threads, fixed_threads(kernel));
        raise_to(&needed.parameter_bytes, parameter_bytes(r, kernel));
    }
    if (r->options.fast_math)
        needed.features &= ~(unsigned)(C2CUDA_FEATURE_SUBNORMALS | C2CUDA_FEATURE_EXACT_DIVISION);
    return needed;
}
