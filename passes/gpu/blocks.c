#include "passes/gpu/blocks.h"

enum {
    SHARED_ALIGNMENT = 16
};

void make_blockwise(struct region *r, struct kernel *kernel, int x, int y)
{
    static const char *const names[GRID_RANK] = {"thread x", "thread y", "thread z"};
    const int shape[GRID_RANK] = {x, y, 1};
    kernel->is_blockwise = true;
    for (int d = 0; d < GRID_RANK; d++) {
        kernel->block[d] = shape[d];
        kernel->threads[d] = var_new(r, VAR_COUNTER, TYPE_I64, names[d]);
    }
}

struct expr *thread_place(struct region *r, const struct kernel *kernel, int d)
{
    return kernel->block[d] > 1 ? expr_var(r, kernel->threads[d]) : expr_index(r, 0);
}

struct expr *thread_number(struct region *r, const struct kernel *kernel)
{
    return expr_plus(r, expr_times(r, thread_place(r, kernel, 1), kernel->block[0]),
                     thread_place(r, kernel, 0));
}

int block_threads(const struct kernel *kernel)
{
    return kernel->block[0] * kernel->block[1] * kernel->block[2];
}

struct array *shared_array(struct region *r, struct kernel *kernel, const char *name,
                           enum type type, int64_t length)
{
    struct array *array = array_of_length(r, ARRAY_BLOCK, name, type, expr_index(r, length));
    list_add(r->arena, &kernel->block_arrays, array);
    return array;
}

int64_t shared_bytes(const struct kernel *kernel)
{
    int64_t bytes = 0;
    FOR_EACH_ITEM (struct array, array, kernel->block_arrays)
        bytes += (array->length->integer * array->unit + SHARED_ALIGNMENT - 1) / SHARED_ALIGNMENT *
                 SHARED_ALIGNMENT;
    return bytes;
}

int64_t shared_room(const struct kernel *kernel)
{
    return SHARED_BYTES - shared_bytes(kernel);
}

struct array *thread_array(struct region *r, struct stmt *block, const char *name, enum type type,
                           int64_t length)
{
    struct array *array = array_of_length(r, ARRAY_STORAGE, name, type, expr_index(r, length));
    array->var = var_new(r, VAR_STORAGE, TYPE_POINTER, name);
    array->var->array = array;
    array->var->object_size = length * array->unit;
    array->private_from = array->private_to = block;
    list_add(r->arena, &block->locals, array->var);
    return array;
}

void append(struct stmt *compound, struct stmt *more)
{
    compound->body = stmts_join(compound->body, more);
}

struct stmt *move_elements(struct region *r, struct expr *to, struct expr *from, int count)
{
    struct stmt *s = stmt_assign(r, nowhere, to, from);
    s->kind = count > 1 ? STMT_MOVE : STMT_ASSIGN;
    s->step = count;
    return s;
}

struct stmt *barrier(struct region *r)
{
    return stmt_new(r, STMT_BARRIER, nowhere);
}

struct stmt *unrolled_loop(struct region *r, const char *name, int64_t count)
{
    struct var *counter = var_new(r, VAR_COUNTER, TYPE_I64, name);
    counter->unroll = UNROLL_FULLY;
    return stmt_for(r, counter, expr_index(r, 0), expr_index(r, count - 1), NULL);
}
