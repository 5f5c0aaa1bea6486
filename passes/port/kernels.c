/* kernels.c: a nest as a CUDA kernel and its launch.

   Threads stride by the size of the grid, so any grid gives the same result. */
#include "passes/analysis/reductions.h"
#include "passes/ir/print.h"
#include "passes/port/writer.h"

/* What a launch is made of, as far as it has been gathered. */
struct launch {
    const struct nest *nest;
    const char *parameters, *arguments;
    struct list uploads, downloads; /* char: whole statements. */
    const char *grid;
};

static void pass(struct writer *w, struct launch *launch, const char *parameter,
                 const char *argument)
{
    launch->parameters = spliced(w, launch->parameters, ", ", parameter);
    launch->arguments = spliced(w, launch->arguments, ", ", argument);
}

static const struct mirror *mirror_of(struct writer *w, const void *owner, const char *name,
                                      const char *type, const char *count)
{
    FOR_EACH_ITEM (struct mirror, mirror, w->mirrors)
        if (mirror->owner == owner)
            return mirror;
    struct mirror *mirror = NEW(w->r->arena, struct mirror);
    *mirror = (struct mirror){owner, declare_lasting(w, mirror, FORMAT(w, "d %s", name)), type,
                              spliced(w, count, " * ", FORMAT(w, "sizeof(%s)", type))};
    list_add(w->r->arena, &w->mirrors, mirror);
    return mirror;
}

static bool stores_to(const struct stmt *s, const void *array)
{
    return s->kind == STMT_ASSIGN && s->target->op == OP_LOAD && s->target->access->array == array;
}

/* A local array, or a variable that the kernel assigns, goes to the device and back. */
static void pass_by_copy(struct writer *w, struct launch *launch, struct var *var)
{
    const struct array *array = var->kind == VAR_STORAGE ? var->array : NULL;
    const char *name = name_of(w, var), *host = array ? name : FORMAT(w, "&%s", name);
    const struct mirror *mirror =
        mirror_of(w, var, name, array ? unit_of(array) : c_type(var->type),
                  array ? FORMAT(w, "%ld", (long)length_of(array)) : "");
    pass(w, launch, FORMAT(w, "%s *%s", mirror->type, name), mirror->name);
    if (!array || array->kind != ARRAY_PARTS)
        list_add(w->r->arena, &launch->uploads,
                 FORMAT(w, "CHECK(cudaMemcpy(%s, %s, %s, cudaMemcpyHostToDevice));", mirror->name,
                        host, mirror->bytes));
    if (!array || stmt_any(launch->nest->block, stores_to, array))
        list_add(w->r->arena, &launch->downloads,
                 FORMAT(w, "CHECK(cudaMemcpy(%s, %s, %s, cudaMemcpyDeviceToHost));", host,
                        mirror->name, mirror->bytes));
    if (!array)
        list_add(w->r->arena, &w->indirect, var);
    else if (stmt_any_expr(launch->nest->block, expr_is_var, var))
        w->obstacle = FORMAT(w, "the host and a kernel share pointers into '%s'", array->name);
}

static bool is_extreme(const struct reduction *reduction)
{
    return reduction->op == OP_MIN || reduction->op == OP_MAX;
}

static void pass_variables(struct writer *w, struct launch *launch)
{
    const struct nest *nest = launch->nest;
    const struct list vars = variables_in(w->r, nest->block);
    FOR_EACH_ITEM (struct var, var, vars) {
        const char *name = name_of(w, var);
        if (!name || reductions_have(nest->reductions, var))
            continue;
        if (var->kind == VAR_STORAGE || stmt_any(nest->block, stmt_assigns, var))
            pass_by_copy(w, launch, var);
        else
            pass(w, launch, FORMAT(w, "%s %s", c_type(var->type), name), name);
    }
    const struct list buffers = buffers_in(w, nest->block);
    FOR_EACH_ITEM (struct buffer, buffer, buffers)
        pass(w, launch,
             buffer_declaration(w, buffer, stmt_any(nest->block, stores_to, buffer->array)),
             device_pointer(w, buffer));
}

static const struct mirror *results_of(struct writer *w, const struct reduction *reduction)
{
    const struct var *var = reduction->vars.items[0];
    return mirror_of(w, reduction, FORMAT(w, "%s parts", name_of(w, var)), c_type(var->type),
                     "MOST_BLOCKS");
}

static void pass_reductions(struct writer *w, struct launch *launch)
{
    FOR_EACH_ITEM (struct reduction, reduction, launch->nest->reductions) {
        const struct var *var = reduction->vars.items[0];
        const char *name = name_of(w, var), *type = c_type(var->type);
        if (is_extreme(reduction))
            pass(w, launch, FORMAT(w, "%s %s", type, name), name);
        pass(w, launch,
             FORMAT(w, "%s *%s", type, declare(w, reduction, FORMAT(w, "%s parts", name))),
             results_of(w, reduction)->name);
    }
}

static const char *combination(struct writer *w, enum op op, const char *a, const char *b)
{
    return op_symbol(op) ? FORMAT(w, "%s %s %s", a, op_symbol(op), b)
                         : FORMAT(w, "%s(%s, %s)", op == OP_MIN ? "MIN" : "MAX", a, b);
}

static void put_thread_loops(struct writer *w, const struct nest *nest)
{
    const int scope = w->scope.count;
    for (int k = 0; k < nest->rank; k++) {
        const struct stmt *loop = nest->loops[k];
        const char axis = "xyz"[nest->rank - 1 - k], sign = loop->step > 0 ? '+' : '-';
        const char *start = expr_is_integer(loop->first, 0) && loop->step > 0
                                ? ""
                                : FORMAT(w, "%s %c ", operand_of(w, loop->first, OP_LESS), sign);
        const char *name = declare(w, loop->var, loop->var->name ? loop->var->name : "i");
        put(w, "for (long %s = %sTHREAD(%c); %s; %s %c= THREADS(%c)) {", name, start, axis,
            loop_test(w, loop), name, sign, axis);
    }
    put_body(w, nest->loops[nest->rank - 1], scope);
    for (int k = 1; k < nest->rank; k++)
        put(w, "}");
}

static void put_kernel_body(struct writer *w, const struct nest *nest)
{
    if (!nest->rank) {
        put_statements(w, nest->block->body);
        return;
    }
    FOR_EACH_ITEM (struct reduction, reduction, nest->reductions) {
        const struct var *var = reduction->vars.items[0];
        if (!is_extreme(reduction))
            put(w, "%s %s = %s;", c_type(var->type), name_of(w, var),
                code_of(w, identity_of(w->r, reduction->op, var->type)));
    }
    put_thread_loops(w, nest);
    FOR_EACH_ITEM (struct reduction, reduction, nest->reductions) {
        const struct var *var = reduction->vars.items[0];
        const char *type = c_type(var->type);
        put(w, "reduce_block(%s, %s, [](%s a, %s b) { return %s; });", name_of(w, var),
            name_of(w, reduction), type, type, combination(w, reduction->op, "a", "b"));
    }
}

/* Write the kernel with the others, and return its name. */
static const char *put_kernel(struct writer *w, const struct launch *launch)
{
    const struct nest *nest = launch->nest;
    const char *name = FORMAT(w, "%s_kernel%d", w->routine->name, ++w->kernel_count);
    FILE *const out = w->out;
    const int depth = w->depth, line = nest->block->location.line;
    w->out = w->kernels;
    w->depth = 0;
    w->nest = nest;
    if (line)
        put_comment(w, FORMAT(w,
                              nest->rank ? "The loop at line %d."
                                         : "The code from line %d, for one thread.",
                              line));
    put(w, "static __global__ void %s(%s)", name, launch->parameters);
    put(w, "{");
    put_kernel_body(w, nest);
    put(w, "}\n");
    w->nest = NULL;
    w->depth = depth;
    w->out = out;
    return name;
}

/* About how many iterations loop K of NEST has at most. */
static struct expr *length_at_most(struct region *r, const struct nest *nest, int k)
{
    const struct stmt *loop = nest->loops[k];
    struct expr *length = loop->step > 0 ? expr_minus(r, loop->last, loop->first)
                                         : expr_minus(r, loop->first, loop->last);
    length = tidy(r, expr_shifted(r, length, 1));
    for (int outer = k - 1; outer >= 0; outer--) {
        const struct stmt *around = nest->loops[outer];
        if (!expr_uses(length, around->var))
            continue;
        const bool grows = (expr_trend(length, around->var) == TREND_FALLS) != (around->step > 0);
        length =
            tidy(r, expr_replace(r, length, around->var, grows ? around->last : around->first));
    }
    return length;
}

/* Return what stands between the angle brackets. */
static const char *put_shape(struct writer *w, struct launch *launch)
{
    const struct nest *nest = launch->nest;
    if (!nest->rank)
        return "1, 1";
    const char *block = FORMAT(w, "BLOCK_%dD", nest->rank), *grid = block;
    for (int k = nest->rank - 1; k >= 0; k--)
        grid = spliced(w, grid, ", ", code_of(w, length_at_most(w->r, nest, k)));
    if (!nest->reductions.count)
        return FORMAT(w, "grid_for(%s), %s", grid, block);
    launch->grid = declare(w, launch, "grid");
    put(w, "const dim3 %s = few_blocks(grid_for(%s));", launch->grid, grid);
    return FORMAT(w, "%s, %s", launch->grid, block);
}

static void put_merges(struct writer *w, const struct launch *launch)
{
    const char *blocks = declare(w, &launch->grid, "blocks"),
               *b = declare(w, launch->nest->loops, "b");
    put(w, "const int %s = %s.x * %s.y * %s.z;", blocks, launch->grid, launch->grid, launch->grid);
    FOR_EACH_ITEM (struct reduction, reduction, launch->nest->reductions) {
        const struct mirror *results = results_of(w, reduction);
        const char *name = name_of(w, reduction->vars.items[0]), *parts = name_of(w, reduction);
        put(w, "%s %s[MOST_BLOCKS];", results->type, parts);
        put(w, "CHECK(cudaMemcpy(%s, %s, %s * sizeof(%s), cudaMemcpyDeviceToHost));", parts,
            results->name, blocks, results->type);
        put(w, "for (int %s = 0; %s < %s; %s++)", b, b, blocks, b);
        put(w, "    %s = %s;", name,
            combination(w, reduction->op, name, FORMAT(w, "%s[%s]", parts, b)));
    }
}

void put_cuda_nest(struct writer *w, const struct nest *nest)
{
    const int scope = w->scope.count;
    struct launch launch = {.nest = nest, .parameters = "", .arguments = ""};
    pass_variables(w, &launch);
    pass_reductions(w, &launch);
    const int passed = w->scope.count;
    const char *kernel = put_kernel(w, &launch);
    w->scope.count = passed;
    w->indirect.count = 0;

    if (nest->reductions.count)
        put(w, "{");
    const char *shape = put_shape(w, &launch);
    FOR_EACH_ITEM (char, upload, launch.uploads)
        put(w, "%s", upload);
    put(w, "%s<<<%s>>>(%s);", kernel, shape, launch.arguments);
    put(w, "CHECK(cudaGetLastError());");
    FOR_EACH_ITEM (char, download, launch.downloads)
        put(w, "%s", download);
    if (nest->reductions.count) {
        put_merges(w, &launch);
        put(w, "}");
    }
    w->scope.count = scope;
}

void put_cuda_atomic(struct writer *w, const struct stmt *s)
{
    static const char *const names[] = {
        [OP_ADD] = "Add",     [OP_SUBTRACT] = "Sub", [OP_MIN] = "Min",    [OP_MAX] = "Max",
        [OP_BIT_AND] = "And", [OP_BIT_OR] = "Or",    [OP_BIT_XOR] = "Xor"};
    const char *target = code_of(w, s->target);
    const enum type type = s->target->type;
    if (s->op != OP_VAR) {
        const bool is_long = type_size(type) == 8 && !type_is_float(type);
        put(w, "atomic%s(%s&%s, %s);", names[s->op], is_long ? "(unsigned long long *)" : "",
            target, code_of(w, s->value));
        return;
    }
    const char *old = expr_uses(s->value, s->var) ? declare(w, s->var, s->var->name) : NULL;
    put(w, "update_atomically(&%s, [&](%s) { return %s; });", target,
        spliced(w, c_type(type), " ", old ? old : ""), code_of(w, s->value));
    w->scope.count -= old != NULL;
}
