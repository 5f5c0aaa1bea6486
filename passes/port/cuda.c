/* cuda.c: a routine's host function.  Arrays go to the device once, and come back at its end. */
#include "passes/port/writer.h"

struct collection {
    const struct writer *w;
    struct list buffers;
};

static void collect(struct expr *e, void *data)
{
    struct collection *collection = data;
    struct buffer *buffer =
        e->op == OP_LOAD ? buffer_of(collection->w->routine, e->access->array) : NULL;
    if (buffer)
        list_add_once(collection->w->r->arena, &collection->buffers, buffer);
}

struct list buffers_in(const struct writer *w, const struct stmt *s)
{
    struct collection collection = {w, {0}};
    stmt_visit_exprs((struct stmt *)s, collect, &collection);
    return collection.buffers;
}

static struct list device_buffers(const struct writer *w)
{
    struct collection collection = {w, {0}};
    FOR_EACH_ITEM (struct nest, nest, w->code->nests)
        stmt_visit_exprs(nest->block, collect, &collection);
    return collection.buffers;
}

static bool has_mixed_types(const struct buffer *buffer)
{
    return !buffer->record && !buffer->array->is_uniform;
}

static bool updates_part_of_word(const struct stmt *s, const void *array)
{
    return s->kind == STMT_ASSIGN && s->op != OP_INTEGER && s->target->access->array == array &&
           type_size(s->target->type) < 4;
}

/* Does the copy of BUFFER need the alignment of the original, or whole words around it? */
static bool needs_margins(const struct writer *w, const struct buffer *buffer)
{
    return has_mixed_types(buffer) || stmts_any(w->code->body, updates_part_of_word, buffer->array);
}

/* The pointer to element 0 or row 0, of which DATA has those from FIRST on. */
static const char *origin_of(struct writer *w, const char *data, struct expr *first)
{
    return first->op == OP_INTEGER ? start_of(w, data, expr_unary(w->r, OP_NEGATE, first))
                                   : FORMAT(w, "%s - %s", data, operand_of(w, first, OP_ADD));
}

const char *device_pointer(struct writer *w, const struct buffer *buffer)
{
    return buffer->array->table_depth
               ? origin_of(w, lasting_name_of(w, &buffer->row[0]), buffer->rows[0].first)
               : origin_of(w, lasting_name_of(w, buffer), buffer->elements.first);
}

/* How many rows the tables down to LEVEL lead to, times FACTOR. */
static struct expr *rows_down_to(struct region *r, const struct buffer *buffer, int level,
                                 struct expr *factor)
{
    for (; level >= 0; level--)
        factor = expr_binary(r, OP_MULTIPLY, buffer->rows[level].count, factor);
    return factor;
}

static void put_copy(struct writer *w, const struct buffer *buffer, bool is_upload)
{
    struct region *r = w->r;
    const int scope = w->scope.count, depth = buffer->array->table_depth;
    const struct stretch stretch = depth       ? open_rows(w, buffer)
                                   : is_upload ? buffer->elements
                                               : buffer->stored;
    struct expr *place = expr_index(r, 0);
    for (int level = 0; level < depth; level++) {
        struct expr *row =
            expr_minus(r, expr_var(r, buffer->row[level]), buffer->rows[level].first);
        place =
            level ? expr_plus(r, expr_binary(r, OP_MULTIPLY, place, buffer->rows[level].count), row)
                  : row;
    }
    if (depth)
        place = expr_binary(r, OP_MULTIPLY, place, buffer->elements.count);
    place = expr_plus(r, place, tidy(r, expr_minus(r, stretch.first, buffer->elements.first)));
    const char *host = start_of(w, host_row(w, buffer), stretch.first);
    const char *device = start_of(w, lasting_name_of(w, buffer), place);
    if (!is_upload && buffer->has_unsure_stores)
        put(w, "download_changes(%s, %s, %s, %s);", host, device,
            start_of(w, lasting_name_of(w, &buffer->stored), place), code_of(w, stretch.count));
    else
        put(w, "CHECK(cudaMemcpy(%s, %s, %s, cudaMemcpy%s));", is_upload ? device : host,
            is_upload ? host : device, bytes_of(w, buffer, stretch.count),
            is_upload ? "HostToDevice" : "DeviceToHost");
    close_rows(w, buffer, scope);
}

static void put_tables(struct writer *w, const struct buffer *buffer)
{
    const char *target = origin_of(w, lasting_name_of(w, buffer), buffer->elements.first);
    struct expr *pitch = buffer->elements.count;
    for (int level = buffer->array->table_depth - 1; level >= 0; level--) {
        const char *name =
            declare_lasting(w, &buffer->row[level], FORMAT(w, "d %s rows", name_of(w, buffer)));
        put(w, "%s %.*s%s = point_at_rows(%s, %s, %s);", element_of(w, buffer),
            buffer->array->table_depth - level + 1, "***", name, target,
            code_of(w, rows_down_to(w->r, buffer, level, expr_index(w->r, 1))), code_of(w, pitch));
        target = origin_of(w, name, buffer->rows[level].first);
        pitch = buffer->rows[level].count;
    }
}

static void put_allocation(struct writer *w, const struct buffer *buffer)
{
    const struct array *array = buffer->array;
    const char *name = declare_lasting(w, buffer, FORMAT(w, "d %s", name_of(w, buffer)));
    const char *type = element_of(w, buffer);
    struct expr *count = rows_down_to(w->r, buffer, array->table_depth - 1, buffer->elements.count);
    const char *bytes = bytes_of(w, buffer, count);
    if (buffer->is_jagged)
        w->obstacle = FORMAT(w, "only the data tell how long each row of '%s' is", array->name);
    if (has_mixed_types(buffer) && array->table_depth)
        w->obstacle = FORMAT(w, "the rows of '%s' hold values of several types", array->name);

    if (needs_margins(w, buffer)) {
        const char *host =
            array->table_depth ? "NULL" : start_of(w, name_of(w, buffer), buffer->elements.first);
        put(w, "%s *%s = (%s *)allocate_like(%s, %s);", type, name, type, host, bytes);
    } else {
        put(w, "%s *%s;", type, name);
        put(w, "CHECK(cudaMalloc(&%s, %s));", name, bytes);
    }
    if (!buffer->is_overwritten)
        put_copy(w, buffer, true);
    if (buffer->has_unsure_stores)
        put(w, "%s *%s = duplicate(%s, %s);", type,
            declare_lasting(w, &buffer->stored, FORMAT(w, "%s before", name)), name,
            code_of(w, count));
    put_tables(w, buffer);
}

static void put_release(struct writer *w, const struct buffer *buffer)
{
    put(w, needs_margins(w, buffer) ? "free_like(%s);" : "CHECK(cudaFree(%s));",
        lasting_name_of(w, buffer));
    if (buffer->has_unsure_stores)
        put(w, "CHECK(cudaFree(%s));", lasting_name_of(w, &buffer->stored));
    for (int level = 0; level < buffer->array->table_depth; level++)
        put(w, "CHECK(cudaFree(%s));", lasting_name_of(w, &buffer->row[level]));
}

/* The work comes after the memory that it turns out to need. */
static void put_work_with_mirrors(struct writer *w)
{
    FILE *const out = w->out;
    struct draft work;
    draft_open(&work);
    w->out = work.out;
    put_work(w);
    w->out = out;
    FOR_EACH_ITEM (struct mirror, mirror, w->mirrors) {
        put(w, "%s *%s;", mirror->type, mirror->name);
        put(w, "CHECK(cudaMalloc(&%s, %s));", mirror->name, mirror->bytes);
    }
    fprintf(out, "\n%s\n", draft_close(&work, w->r->arena));
}

void put_cuda_function(struct writer *w, const char *heading)
{
    const struct list buffers = device_buffers(w);
    put(w, "extern \"C\" %s", heading);
    put(w, "{");
    const long start = ftell(w->out);
    put_checks(w);
    FOR_EACH_ITEM (struct buffer, buffer, buffers)
        define_stretches(w, buffer, true);
    FOR_EACH_ITEM (struct buffer, buffer, buffers)
        if (buffer->has_unsure_elements && !buffer->array->must_be_mapped)
            put_readability_check(w, buffer);
    if (ftell(w->out) > start)
        put(w, "%s", "");

    FOR_EACH_ITEM (struct buffer, buffer, buffers)
        put_allocation(w, buffer);
    put_work_with_mirrors(w);
    put(w, "CHECK(cudaDeviceSynchronize());");
    FOR_EACH_ITEM (struct buffer, buffer, buffers)
        if (buffer->array->is_stored)
            put_copy(w, buffer, false);
    FOR_EACH_ITEM (struct buffer, buffer, buffers)
        put_release(w, buffer);
    FOR_EACH_ITEM (struct mirror, mirror, w->mirrors)
        put(w, "CHECK(cudaFree(%s));", mirror->name);
    put(w, "return 0;");
    put(w, "}");
}
