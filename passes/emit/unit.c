/* unit.c: the generated files of a source file. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "passes/emit/emit.h"
#include "passes/emit/script.h"

/* The build makes these arrays of lines from the files that they are named after. */
#include "passes/emit/preludes.inc"

static void write_lines(FILE *out, const char *const *lines)
{
    for (; *lines; lines++)
        fprintf(out, "%s\n", *lines);
    fputc('\n', out);
}

struct emitter emitter_for(struct region *r, FILE *out)
{
    return (struct emitter){.r = r,
                            .out = out,
                            .prefix = r->symbol,
                            .output = find_output(r),
                            .errno_use = errno_use(r)};
}

void write_kernels(const struct unit *unit, enum c2cuda_target target, FILE *out)
{
    bool has_prelude = false;
    for (int i = 0; i < unit->region_count; i++) {
        struct emitter e = emitter_for(unit->regions[i], out);
        if (!e.r->gpu_plan)
            continue;
        e.dialect = target == C2CUDA_TARGET_CUDA ? DIALECT_CUDA : DIALECT_OPENCL;
        if (!has_prelude)
            write_lines(out, e.dialect == DIALECT_CUDA ? cuda_prelude : opencl_prelude);
        has_prelude = true;
        emit_kernels(&e);
    }
}

struct declarations {
    struct emitter *e;
    struct list done; /* struct expr: a call of each function and type. */
};

/* Under a name of our own the compiler does not know the function, and so lets it set errno. */
static void declare_function(struct expr *call, void *data)
{
    struct declarations *declarations = data;
    if (!call->function || !call->function->errors)
        return;
    FOR_EACH_ITEM (struct expr, done, declarations->done)
        if (done->function == call->function && done->type == call->type)
            return;
    list_add(declarations->e->r->arena, &declarations->done, call);

    const char *type = type_name(call->type), *name = call->function->name;
    const char *suffix = call->type == TYPE_F32 ? "f" : call->type == TYPE_F64 ? "" : "l";
    line(declarations->e, "%s C2CUDA_LOCAL(%s%s)(%s%s%s) __asm__(\"%s%s\");", type, name, suffix,
         type, call->arity > 1 ? ", " : "", call->arity > 1 ? type : "", name, suffix);
}

static struct device_code device_code_of(const struct unit *unit, const struct region *r,
                                         const char *why_no_cuda)
{
    if (!r->gpu_plan)
        return (struct device_code){.why_absent = r->why_no_gpu};
    return (struct device_code){why_no_cuda ? NULL : unit->cuda_symbol,
                                unit->wants_opencl ? unit->opencl_symbol : NULL, why_no_cuda};
}

static void write_region(const struct unit *unit, struct region *r, const char *why_no_cuda,
                         FILE *out)
{
    struct emitter e = emitter_for(r, out);
    struct declarations declarations = {&e, {0}};
    if (r->options.sets_errno) {
        stmts_visit_exprs(r->body, declare_function, &declarations);
        FOR_EACH_ITEM (struct var, var, r->derived)
            expr_visit(var->definition, declare_function, &declarations);
    }

    const struct device_code code = device_code_of(unit, r, why_no_cuda);
    const bool has_device = has_kernels(&code);
    emit_environment(&e, has_device);
    if (e.output.words)
        emit_performer(&e);
    if (r->cpu_plan)
        emit_cpu_code(&e);
    if (has_device)
        emit_device_driver(&e);
    emit_sweeps(&e);
    emit_script(&e);
    emit_entry(&e, &code);
}

void write_host(const struct unit *unit, const char *why_no_cuda, FILE *out)
{
    struct emitter e = emitter_for(unit->regions[0], out);
    line(&e, "#define C2CUDA_LOCAL(name) c2cuda_%s_##name", unit->tag);
    line(&e, "#define C2CUDA_RUNTIME_PATH %Q", unit->runtime_path);
    line(&e, "#define C2CUDA_EDOM %d", EDOM);
    write_lines(out, abi);
    write_lines(out, bootstrap);
    write_lines(out, host_prelude);
    write_lines(out, vector_prelude);
    line(&e, "extern const char %s[] __attribute__((visibility(\"hidden\")));", unit->cuda_symbol);
    line(&e, "extern const char %s[] __attribute__((visibility(\"hidden\")));\n",
         unit->opencl_symbol);
    for (int i = 0; i < unit->region_count; i++)
        write_region(unit, unit->regions[i], why_no_cuda, out);
}

static void name_regions(struct unit *unit)
{
    snprintf(unit->stay_symbol, sizeof unit->stay_symbol, "c2cuda_%s_visit", unit->tag);
    snprintf(unit->cuda_symbol, sizeof unit->cuda_symbol, "c2cuda_%s_image", unit->tag);
    snprintf(unit->opencl_symbol, sizeof unit->opencl_symbol, "c2cuda_%s_opencl", unit->tag);
    for (int i = 0; i < unit->region_count; i++) {
        struct emitter e = emitter_for(unit->regions[i], NULL);
        e.r->symbol = arena_printf(e.r->arena, "%sc2cuda%d_%s", spelling(&e, e.r, e.r->function), i,
                                   unit->tag);
    }
}

static bool is_truncation(const struct expr *e, const void *data)
{
    (void)data;
    return e->op == OP_CONVERT && !type_is_float(e->type) && type_is_float(e->args[0]->type);
}

static bool truncates_reals(const struct region *r)
{
    bool truncates = false;
    FOR_EACH_STMT (s, r->body)
        truncates |= stmt_any_expr(s, is_truncation, NULL);
    FOR_EACH_ITEM (struct var, var, r->derived)
        truncates |= expr_any(var->definition, is_truncation, NULL);
    return truncates;
}

void name_unit(struct unit *unit)
{
    unit->truncates_reals = false;
    for (int i = 0; i < unit->region_count; i++)
        unit->truncates_reals |= truncates_reals(unit->regions[i]);
    name_kernels(unit);
    name_regions(unit);

    char *code = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&code, &size);
    if (!out)
        abort();
    write_host(unit, NULL, out);
    write_kernels(unit, C2CUDA_TARGET_CUDA, out);
    for (int i = 0; i < unit->region_count; i++)
        fprintf(out, "%d", unit->regions[i]->options.may_fuse);
    fclose(out);

    const uint64_t hash = hash_without_places(code);
    free(code);
    snprintf(unit->tag, sizeof unit->tag, "%016" PRIx64, hash);
    name_regions(unit);
}
