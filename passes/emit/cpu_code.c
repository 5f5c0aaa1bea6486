/* cpu_code.c: the C functions that run a region's tiles. */
#include "passes/cpu/cpu.h"
#include "passes/emit/emit.h"
#include "passes/tuning/tuning.h"

const struct instruction_set instruction_sets[C2CUDA_ISA_COUNT] = {
    {"baseline", ""}, {"avx2", "FOR_AVX2 "}, {"avx512", "FOR_AVX512 "}};

static void emit_corners(struct emitter *e, const struct kernel *kernel, int count, const char *box)
{
    for (int d = 0; d < count; d++)
        line(e, "const long %V = %s[%d].first, %V = %s[%d].last;", kernel->axes[d].low, box, d,
             kernel->axes[d].high, box, d);
}

void emit_function_body(struct emitter *e, int isa, const struct needs *needs, struct stmt *body)
{
    const enum errno_use use = needs->sets_errno ? e->errno_use : ERRNO_UNUSED;
    if (use != ERRNO_UNUSED)
        line(e,
             use == ERRNO_BY_SQRT ? "int is_negative = 0;" : "int *const error = cleared_errno();");
    e->labels = (struct list){0};
    e->isa = isa;
    emit_stmts(e, body);
    if (use == ERRNO_BY_SQRT)
        line(e, "pass_on_domain_error();");
    line(e, "}");
    line(e, "");
}

void emit_array_parameters(struct emitter *e, const struct needs *needs)
{
    FOR_EACH_ITEM (struct array, array, needs->arrays)
        text(e, ",\n    %s%s %srestrict %A", list_find(&needs->stored, array) < 0 ? "const " : "",
             element_type(e, array), stars(array), array);
    text(e, ")\n");
}

void emit_array_arguments(struct emitter *e, const struct needs *needs)
{
    FOR_EACH_ITEM (struct array, array, needs->arrays)
        text(e, ", %senvironment->%A", array->table_depth ? "(void *)" : "", array);
    text(e, ");\n");
}

static void emit_loops(struct emitter *e, const struct kernel *kernel, const struct needs *needs,
                       const char *name, int isa)
{
    text(e, "%sINLINE void %P_loops%d_%s(\n", instruction_sets[isa].target, kernel->number, name);
    text(e, "    struct %P_environment *environment, const struct c2cuda_range *tile");
    emit_array_parameters(e, needs);
    line(e, "{");
    emit_unpacking(e, needs->vars);
    emit_corners(e, kernel, kernel->rank, "tile");
    emit_function_body(e, isa, needs, kernel->variants[isa] ? kernel->variants[isa] : kernel->body);
}

static void emit_tile_function(struct emitter *e, const struct kernel *kernel,
                               const struct needs *needs, const char *loops, int isa)
{
    line(e, "%sstatic void %P_tile%d_%s(const void *data, const struct c2cuda_range *tile)",
         instruction_sets[isa].target, kernel->number, instruction_sets[isa].name);
    line(e, "{");
    line(e, "struct %P_environment *environment = (void *)data;");
    indent(e);
    text(e, "%P_loops%d_%s(environment, tile", kernel->number, loops);
    emit_array_arguments(e, needs);
    line(e, "}");
    line(e, "");
}

/* Start a function of KERNEL that has NEEDS, some of which are corners of a tile. */
static void emit_opening(struct emitter *e, const struct kernel *kernel, const struct needs *needs)
{
    struct list given = {0};
    FOR_EACH_ITEM (struct var, var, needs->vars)
        if (var->kind != VAR_COUNTER || list_find(&kernel->outer, var) >= 0)
            list_add(e->r->arena, &given, var);
    line(e, "{");
    line(e, "const struct %P_environment *environment = data;");
    emit_unpacking(e, given);
}

static void emit_regularity(struct emitter *e, const struct kernel *kernel)
{
    struct needs needs = {0};
    needs_add_expr(e->r, &needs, kernel->is_regular);
    line(e, "static int %P_is_regular%d(const void *data, const struct c2cuda_range *tile)",
         kernel->number);
    emit_opening(e, kernel, &needs);
    emit_corners(e, kernel, kernel->rank, "tile");
    line(e, "return %E;", kernel->is_regular);
    line(e, "}");
    line(e, "");
}

static void emit_narrowing(struct emitter *e, const struct kernel *kernel)
{
    struct needs needs = {0};
    for (int d = 0; d < kernel->rank; d++) {
        needs_add_expr(e->r, &needs, kernel->axes[d].first);
        needs_add_expr(e->r, &needs, kernel->axes[d].last);
    }
    line(e, "static void %P_narrow%d(const void *data, int axis, struct c2cuda_range *box)",
         kernel->number);
    emit_opening(e, kernel, &needs);
    for (int d = 0; d < kernel->rank; d++) {
        line(e, d ? "} else if (axis == %d) {" : "if (axis == %d) {", d);
        emit_corners(e, kernel, d, "box");
        line(e, "box[%d].first = %E;", d, kernel->axes[d].first);
        line(e, "box[%d].last = %E;", d, kernel->axes[d].last);
    }
    line(e, "}");
    line(e, "}");
    line(e, "");
}

int isa_in_use(const struct region *r, int isa)
{
    const int least = (int)r->options.least_isa;
    return !r->options.is_x86 ? C2CUDA_ISA_BASELINE : isa > least ? isa : least;
}

static int variant_for(const struct region *r, const struct kernel *kernel, int isa)
{
    const int widest = kernel->rank && !kernel->is_brief ? widest_variant(r) : C2CUDA_ISA_BASELINE;
    return isa_in_use(r, isa < widest ? isa : widest);
}

static void emit_tiling(struct emitter *e, const struct kernel *kernel)
{
    line(e, "static const struct c2cuda_tiling %P_tiling%d = {", kernel->number);
    line(e, ".rank = %d, .independent = %d, .uneven = %d,", kernel->rank, kernel->independent,
         kernel->is_uneven);
    for (int d = 0; d < kernel->rank; d++)
        line(e, ".size[%d] = %ld, .multiple[%d] = %ld,", d, (long)kernel->axes[d].size, d,
             (long)kernel->axes[d].multiple);
    line(e, ".elastic = %d, .narrow = %P_narrow%d,", (int)kernel->elastic, kernel->number);
    if (kernel->packs)
        line(e, ".packs = 1,");
    if (kernel->is_regular)
        line(e, ".is_regular = %P_is_regular%d,", kernel->number);
    for (int isa = 0; isa < C2CUDA_ISA_COUNT; isa++)
        line(e, ".run[%d] = %P_tile%d_%s,", isa, kernel->number,
             instruction_sets[variant_for(e->r, kernel, isa)].name);
    line(e, "};");
    line(e, "");
}

void emit_cpu_kernel(struct emitter *e, const struct kernel *kernel)
{
    const struct needs needs = kernel_needs(e->r, kernel);
    const int least = variant_for(e->r, kernel, C2CUDA_ISA_BASELINE);
    emit_contraction_routines(e, kernel->body);
    if (kernel->is_regular)
        emit_regularity(e, kernel);
    for (int isa = least; isa <= variant_for(e->r, kernel, C2CUDA_ISA_COUNT - 1); isa++) {
        const bool has_own_loops = kernel->variants[isa] || isa == least;
        const char *loops = instruction_sets[has_own_loops ? isa : least].name;
        if (has_own_loops)
            emit_loops(e, kernel, &needs, loops, isa);
        emit_tile_function(e, kernel, &needs, loops, isa);
    }
    if (kernel->rank) {
        emit_narrowing(e, kernel);
        emit_tiling(e, kernel);
    }
}

/* The runtime gives threads to a launch by its work. */
static const char *weight_of_launches(struct region *r)
{
    const int percent = (int)choose(r, CHOICE_LAUNCH_WORK, UNSCALED);
    return percent == UNSCALED ? "" : arena_printf(r->arena, " * %de-2", percent);
}

static void emit_launch(struct emitter *e, const struct stmt *launch)
{
    const struct kernel *kernel = launch->kernel;
    emit_outer_counters(e, launch);
    if (kernel->rank)
        line(e, "call->runtime->run_tiles(call, &%P_tiling%d, environment, environment->%E%s);",
             kernel->number, kernel->work, weight_of_launches(e->r));
    else
        line(e, "%P_tile%d_%s(environment, 0);", kernel->number,
             instruction_sets[variant_for(e->r, kernel, C2CUDA_ISA_BASELINE)].name);
}

static void emit_scratch_division(struct emitter *e)
{
    const struct array *before = NULL;
    FOR_EACH_ITEM (struct array, array, e->r->analysis->arrays) {
        if (array->kind != ARRAY_COPIES)
            continue;
        if (before)
            line(e, "environment->%A = (void *)(environment->%A + environment->%E);", array, before,
                 before->length);
        else
            line(e, "environment->%A = call->scratch;", array);
        before = array;
    }
}

void emit_cpu_code(struct emitter *e)
{
    const struct plan *plan = e->r->cpu_plan;
    e->dialect = DIALECT_C;
    FOR_EACH_ITEM (struct kernel, kernel, plan->kernels)
        emit_cpu_kernel(e, kernel);

    e->emit_launch = emit_launch;
    emit_driver_start(e, "on_cpu", plan);
    emit_scratch_division(e);
    emit_stmts(e, plan->host);
    line(e, "}");
    line(e, "");
}
